//! How a campaign left the nations and the world.

use std::io::{self, Write};

use indexmap::IndexMap;

use super::words::{Grid, paragraph};
use crate::source::number;
use crate::study::{Chronicle, NamedValue, NationEntry, Snapshot};

/// A nation or a world with more variables than this is told only by what has changed.
const FEW_VARIABLES: usize = 60;
/// More modifiers than this with one prefix, such as `knows:`, are then only counted.
const FEW_OF_A_FAMILY: usize = 20;

type NamedValues<'m> = IndexMap<&'m str, NamedValue<'m>>;

pub fn value(value: &NamedValue) -> String {
    match value {
        NamedValue::Number(amount) => number(*amount),
        NamedValue::Boolean(truth) => truth.to_string(),
        NamedValue::Text(text) => format!("\"{text}\""),
        NamedValue::Set(members) => format!("[{}]", members.join(" ")),
        NamedValue::PerEntity(values) => {
            let pairs = values.iter().map(|(id, held)| format!("{id}\u{a0}{}", self::value(held)));
            format!("{{{}}}", pairs.collect::<Vec<_>>().join(", "))
        }
    }
}

/// Leaves out those that are as in `before`.
fn variables(values: &NamedValues, before: Option<&NamedValues>) -> String {
    let changed = values.iter().filter(|(name, held)| before.is_none_or(|before| before[**name] != **held));
    changed.map(|(name, held)| format!("{name}\u{a0}{}", value(held))).collect::<Vec<_>>().join(", ")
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
    let start = (most > FEW_VARIABLES && !verbose).then(|| Snapshot::at_start(chronicle.model));
    let mut grid = Grid::plain();
    let world = variables(&chronicle.world, start.as_ref().map(|start| &start.world));
    if !world.is_empty() {
        grid.row(["world", &world]);
    }
    for nation in chronicle.nations() {
        let before = start.as_ref().and_then(|start| start.nations.iter().find(|it| it.id == nation.id));
        if nation.exists {
            grid.row([nation.id, &variables(&nation.variables, before.map(|it| &it.variables))]);
            let modifiers = modifiers(nation, before);
            if !modifiers.is_empty() {
                grid.row(["", &format!("modifiers: {modifiers}")]);
            }
        } else if before.is_none_or(|before| before.exists) {
            grid.row([nation.id, "does not exist"]);
        }
    }
    writeln!(out, "\n{}", chronicle.until.map_or("At the end".into(), |date| format!("As it stops, on {date}")))?;
    grid.write(out)?;
    let since = if chronicle.model.resumed.is_some() { "save" } else { "start" };
    let note = format!("This is only what has changed since the {since}. --verbose shows it all.");
    start.map_or(Ok(()), |_| paragraph(0, &note, out))
}
