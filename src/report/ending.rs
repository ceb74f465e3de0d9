//! How a campaign left the entities and the world.

use std::io::{self, Write};

use indexmap::IndexMap;

use super::words::{Grid, capitalised, paragraph, plural};
use crate::model::{KindId, Model};
use crate::source::{grouped, number};
use crate::study::{Chronicle, KindEntry, NamedValue, NationEntry, Snapshot};

/// A game, or a nation or a world with more variables than this, is told only by what has changed.
const FEW_VARIABLES: usize = 60;
/// More modifiers than this with one prefix, such as `knows:`, are then only counted.
const FEW_OF_A_FAMILY: usize = 20;
/// Of any kind but the nations, only so many are listed unasked.
const FEW_MEMBERS: usize = 30;

type NamedValues<'m> = IndexMap<&'m str, NamedValue<'m>>;

pub fn value(value: &NamedValue) -> String {
    match value {
        NamedValue::Number(amount) => number(*amount),
        NamedValue::Boolean(truth) => truth.to_string(),
        NamedValue::Text(text) => format!("\"{text}\""),
        NamedValue::Set(members) => format!("[{}]", members.join(" ")),
        NamedValue::PerEntity(values) => {
            let pairs = values.differing.iter().map(|(id, held)| format!("{id}\u{a0}{}", self::value(held)));
            let others = if values.differing.is_empty() { "all" } else { "others" };
            let rest = (values.differing.len() < values.ids.len())
                .then(|| format!("{others}\u{a0}{}", self::value(&values.default)));
            format!("{{{}}}", pairs.chain(rest).collect::<Vec<_>>().join(", "))
        }
    }
}

/// What a link to one entity holds.
pub fn linked(name: &str) -> &str {
    if name.is_empty() { "nobody" } else { name }
}

/// The names of a kind's links.
fn links_of<'m>(noun: &str, model: &'m Model) -> Vec<&'m str> {
    let links = model.world.variables.iter().filter(|it| it.refers_to.is_some());
    links.filter(|it| model.world.kind(it.kind).noun == noun).map(|it| it.name.as_str()).collect()
}

/// Leaves out those that are as in `before`.
fn variables(values: &NamedValues, before: Option<&NamedValues>, links: &[&str]) -> String {
    let shown = |name: &str, held: &NamedValue| match held {
        NamedValue::Text(id) if links.contains(&name) => linked(id).to_owned(),
        _ => value(held),
    };
    let changed = values.iter().filter(|(name, held)| before.is_none_or(|before| before[**name] != **held));
    changed.map(|(name, held)| format!("{name}\u{a0}{}", shown(name, held))).collect::<Vec<_>>().join(", ")
}

/// Likewise.
fn modifiers(nation: &NationEntry, before: Option<&NationEntry>) -> String {
    let Some(before) = before else { return nation.modifiers.join(", ") };
    let gained: Vec<&str> =
        nation.modifiers.iter().copied().filter(|it| before.modifiers.binary_search(it).is_err()).collect();
    let family = |name: &str| name.split_once(':').map(|it| it.0.to_owned());
    let listed = gained.chunk_by(|a, b| family(a) == family(b)).map(|names| match family(names[0]) {
        Some(prefix) if names.len() > FEW_OF_A_FAMILY => format!("{prefix}:*\u{a0}({})", names.len()),
        _ => names.join(", "),
    });
    listed.collect::<Vec<_>>().join(", ")
}

pub fn write(chronicle: &Chronicle, verbose: bool, out: &mut dyn Write) -> io::Result<()> {
    let most = chronicle.nations().map(|nation| nation.variables.len()).fold(chronicle.world.len(), usize::max);
    let is_much = most > FEW_VARIABLES || !chronicle.model.game.is_absent();
    let start = (is_much && !verbose).then(|| Snapshot::at_start(chronicle.model));
    let mut grid = Grid::plain();
    let model = chronicle.model;
    let [of_world, of_nations] = [KindId::WORLD, KindId::NATION].map(|it| links_of(&model.world.kind(it).noun, model));
    let world = variables(&chronicle.world, start.as_ref().map(|start| &start.world), &of_world);
    if !world.is_empty() {
        grid.row(["world", &world]);
    }
    for nation in chronicle.nations() {
        let before = start.as_ref().and_then(|start| start.nations.iter().find(|it| it.id == nation.id));
        add_entity(nation, before, &of_nations, &mut grid);
    }
    writeln!(out, "\n{}", chronicle.until.map_or("At the end".into(), |date| format!("As it stops, on {date}")))?;
    grid.write(out)?;
    // A game has thousands of provinces, which it moves itself.
    for kind in chronicle.kinds().filter(|_| verbose || chronicle.model.game.is_absent()) {
        let before = start.as_ref().and_then(|start| start.kinds.iter().find(|it| it.noun == kind.noun));
        write_kind(&kind, before, &links_of(kind.noun, model), verbose, out)?;
    }
    let since = if chronicle.model.resumed.is_some() { "save" } else { "start" };
    let note = format!("This is only what has changed since the {since}. --verbose shows it all.");
    start.map_or(Ok(()), |_| paragraph(0, &note, out))
}

fn add_entity(entity: &NationEntry, before: Option<&NationEntry>, links: &[&str], grid: &mut Grid) {
    let label =
        entity.name.map_or(entity.id.to_owned(), |name| format!("{} ({name})", entity.id).replace(' ', "\u{a0}"));
    if entity.exists {
        grid.row([&label, &variables(&entity.variables, before.map(|it| &it.variables), links)]);
        let modifiers = modifiers(entity, before);
        if !modifiers.is_empty() {
            grid.row(["", &format!("modifiers: {modifiers}")]);
        }
    } else if before.is_none_or(|before| before.exists) {
        grid.row([&label, "does not exist"]);
    }
}

/// Those that do not exist are only counted, as a campaign may have seen hundreds come and go.
fn write_kind(
    kind: &KindEntry,
    before: Option<&KindEntry>,
    links: &[&str],
    verbose: bool,
    out: &mut dyn Write,
) -> io::Result<()> {
    if kind.members.is_empty() {
        return Ok(());
    }
    let listed =
        kind.members.iter().filter(|it| verbose || it.exists).take(if verbose { usize::MAX } else { FEW_MEMBERS });
    let (mut grid, mut shown) = (Grid::plain(), 0);
    for member in listed {
        add_entity(
            member,
            before.and_then(|before| before.members.iter().find(|it| it.id == member.id)),
            links,
            &mut grid,
        );
        shown += 1;
    }
    writeln!(out)?;
    paragraph(0, &capitalised(&plural(kind.noun)), out)?;
    if shown > 0 {
        grid.write(out)?;
    }
    let gone = kind.members.iter().filter(|it| !verbose && !it.exists).count();
    let rest = [
        (kind.members.len() - shown - gone, "more"),
        (gone, if gone == 1 { "that does not exist" } else { "that do not exist" }),
    ];
    let rest: Vec<String> =
        rest.iter().filter(|it| it.0 > 0).map(|it| format!("{} {}", grouped(it.0 as u64), it.1)).collect();
    if rest.is_empty() { Ok(()) } else { writeln!(out, "...and {}; --verbose shows them all.", rest.join(", and ")) }
}
