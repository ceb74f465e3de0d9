//! The kinds of entity and their members: those that are listed, and the spares that scripts can create.

use std::collections::BTreeMap;

use foldhash::HashMap;

use super::Declarations;
use crate::load::mods::ScenarioSource;
use crate::load::reader::Reader;
use crate::model::limits::{MAX_ACTORS, MAX_NATIONS};
use crate::model::{Entity, Kind, KindId, Spares, Type, Value, Variable, World};
use crate::script::{is_name, is_reserved};
use crate::source::{Diagnostic, Diagnostics, Span, grouped, nearest};

const NATION: &str = "nation";
const USUAL_SPARES: usize = 1000;
/// A parameter's type is one of these, or a kind.
const TYPE_NAMES: [&str; 3] = ["number", "boolean", "text"];

/// Who belongs to one kind.
#[derive(Default)]
struct Roster<'a> {
    listed: Vec<(&'a str, Span)>,
    most: Option<(usize, Span)>,
    /// The first `create` of the kind.
    created: Option<Span>,
}

impl Roster<'_> {
    /// How many, and the place that asks for them.
    fn spares(&self) -> Option<(usize, Span)> {
        self.created.map(|span| self.most.unwrap_or((USUAL_SPARES, span)))
    }

    /// All of one length, so that byte order is the order in which they are made.
    fn spare_ids(&self, noun: &str) -> Vec<String> {
        let count = self.spares().map_or(0, |spares| spares.0);
        let width = count.to_string().len().max(4);
        (1..=count).map(|number| format!("{noun}#{number:0width$}")).collect()
    }
}

/// A world with every entity, and no variables but `exists`. The nations come first, and then the kinds by name.
pub(super) fn build(
    nations: Vec<(&str, Span)>,
    declarations: &[Declarations],
    scenario: &ScenarioSource,
    created: &[Span],
    reader: &mut Reader,
) -> Option<World> {
    let mut rosters = declared(declarations, &mut reader.diagnostics);
    rosters.entry(NATION).or_default().listed = nations;
    for scenario in scenario.iter() {
        for (noun, members) in scenario.content.entities.iter().filter(|(noun, _)| noun.get_ref() != NATION) {
            // An unknown kind is reported with the starting values.
            if let Some(roster) = rosters.get_mut(noun.get_ref().as_str()) {
                roster.listed.extend(members.keys().map(|id| (id.get_ref().as_str(), scenario.span(id))));
            }
        }
    }
    for &span in created {
        if let Some(roster) = rosters.get_mut(reader.sources.text(span)) {
            roster.created.get_or_insert(span);
        }
    }
    let mut rosters: Vec<(&str, Roster)> = rosters.into_iter().collect();
    rosters.sort_by_key(|(noun, _)| *noun != NATION);
    check_ids(&mut rosters, &mut reader.diagnostics)?;
    if let Some(problem) = too_many(&rosters) {
        return reader.fail(problem);
    }

    let mut world = World::of_nations([]);
    for (noun, roster) in &rosters {
        add_kind(&mut world, noun, roster);
    }
    Some(world)
}

fn declared<'a>(declarations: &[Declarations<'a>], diagnostics: &mut Diagnostics) -> BTreeMap<&'a str, Roster<'a>> {
    let mut rosters: BTreeMap<&str, Roster> = BTreeMap::new();
    for &Declarations { file, kinds, .. } in declarations {
        for (name, entry) in kinds {
            let (noun, span) = (name.get_ref().as_str(), Span::new(file, name.span()));
            if !is_name(noun) || TYPE_NAMES.contains(&noun) || is_reserved(noun) && noun != NATION {
                let diagnostic = Diagnostic::error("name", format!("a script could not call a kind `{noun}`")).at(span);
                diagnostics.push(diagnostic.help("use letters, digits and `_`, and no word of the language"));
            }
            let roster = rosters.entry(noun).or_default();
            let Some(most) = &entry.most else { continue };
            let span = Span::new(file, most.span());
            match most.get_ref().as_integer().filter(|most| *most > 0) {
                Some(most) => roster.most = Some((usize::try_from(most).unwrap_or(usize::MAX), span)),
                None => {
                    let diagnostic = Diagnostic::error("type", "`most` must be a whole number, 1 or more").at(span);
                    diagnostics.push(diagnostic.help("say how many of the kind scripts may create in one campaign"));
                }
            }
        }
    }
    rosters
}

/// Leaves each id once. `None` if one is taken.
fn check_ids(rosters: &mut [(&str, Roster)], diagnostics: &mut Diagnostics) -> Option<()> {
    let with_spares: Vec<&str> = rosters.iter().filter(|it| it.1.created.is_some()).map(|it| it.0).collect();
    let (mut seen, mut problems) = (HashMap::default(), Vec::new());
    for (noun, roster) in rosters {
        roster.listed.retain(|&(id, span)| {
            if let Some((spare, _)) = id.split_once('#').filter(|(start, _)| with_spares.contains(start)) {
                let message = format!("an id that starts with `{spare}#` is kept for what `create {spare}` makes");
                problems.push(Diagnostic::error("name", message).at(span).help("choose another id"));
            }
            let earlier = seen.insert(id, (*noun, span));
            if let Some((other, first)) = earlier.filter(|earlier| earlier.0 != *noun && !id.is_empty()) {
                let diagnostic = Diagnostic::error("repeated-id", format!("two entities are called `{id}`")).at(span);
                let help = "give each an id of its own; `name.ID` in the localization can show both by one name";
                problems.push(diagnostic.related(first, format!("the {other}")).help(help));
            }
            earlier.is_none() && !id.is_empty()
        });
    }
    let is_sound = problems.is_empty();
    diagnostics.extend(problems);
    is_sound.then_some(())
}

fn too_many(rosters: &[(&str, Roster)]) -> Option<Diagnostic> {
    let limits = [(&rosters[..1], MAX_NATIONS, "nations"), (rosters, MAX_ACTORS, "entities")];
    limits.into_iter().find_map(|(rosters, limit, what)| {
        let refusal = Diagnostic::error("limit", format!("there are more than {} {what}", grouped(limit as u64)));
        if let Some(&(_, span)) = rosters.iter().flat_map(|it| &it.1.listed).nth(limit) {
            return Some(refusal.at(span));
        }
        let spares = || rosters.iter().filter_map(|(noun, roster)| Some((noun, roster.spares()?)));
        let counts = rosters.iter().map(|it| it.1.listed.len()).chain(spares().map(|(_, (count, _))| count));
        let (noun, (count, span)) = spares().max_by_key(|(_, (count, _))| *count)?;
        (counts.fold(0, usize::saturating_add) > limit).then(|| {
            let label = format!("this keeps room for {} that `create {noun}` can make", grouped(count as u64));
            refusal.at(span).label(label).help(format!("set a lower `most` under `[kinds.{noun}]`"))
        })
    })
}

/// Gives a kind its members. Every symbol so far must be an entity's.
fn add_kind(world: &mut World, noun: &str, roster: &Roster) {
    let spare_ids = roster.spare_ids(noun);
    let mut ids: Vec<&str> = roster.listed.iter().map(|it| it.0).chain(spare_ids.iter().map(String::as_str)).collect();
    ids.sort_unstable();
    let first = world.symbols.count() as u32;
    ids.iter().for_each(|id| _ = world.symbol(id));
    world.entities.resize(world.symbols.count(), Entity::default());

    let kind = world.find_kind(noun).unwrap_or_else(|| {
        let kind = KindId::new(world.kinds.len());
        let exists = world.add_variable(Variable::unbounded("exists", kind, Type::Boolean, Value::Scalar(1.0)));
        world.kinds.push(Kind { noun: noun.to_owned().into(), exists: Some(exists), ..Kind::WORLD });
        kind
    });
    world.kinds[kind.index()].members = first..world.symbols.count() as u32;
    if let Some(id) = spare_ids.first() {
        let first = world.symbol(id).0;
        let made = Variable::unbounded(&format!("created {noun}"), KindId::WORLD, Type::Number, Value::Scalar(0.0));
        let made = world.add_variable(Variable { is_internal: true, ..made });
        world.kinds[kind.index()].spares = Some(Spares { members: first..first + spare_ids.len() as u32, made });
    }
}

/// Call last, as a setting can change `exists` for a whole kind.
pub(super) fn keep_spares_out_of_play(world: &mut World) {
    for kind in &world.kinds {
        let (Some(spares), Some(exists)) = (&kind.spares, kind.exists) else { continue };
        for spare in spares.members.clone() {
            world.entities[spare as usize].values.push((exists, Value::Scalar(0.0)));
        }
    }
}

/// The kind of entity that a TOML file names.
pub(super) fn named(noun: &str, span: Span, world: &World) -> Result<KindId, Diagnostic> {
    world.find_kind(noun).ok_or_else(|| {
        let diagnostic = Diagnostic::error("unknown-kind", format!("there is no kind of entity `{noun}`")).at(span);
        let known = world.kinds[KindId::NATION.index()..].iter().map(|kind| &*kind.noun);
        diagnostic.help(format!("declare it with a heading `[kinds.{noun}]`")).did_you_mean(nearest(noun, known))
    })
}
