//! The entities and variables: as declared, or else as the scripts imply.

mod kinds;
mod links;
mod size;
mod start;
mod variables;

use foldhash::{HashMap, HashSet};

use super::mods::{Mod, ScenarioSource};
use super::reader::Reader;
use super::schema::{KindEntry, Table};
use super::settings::Settings;
use super::values;
use crate::model::{Assumption, KindId, Type, VariableId, World};
use crate::script::ast::Script;
use crate::script::{Inference, Listed};
use crate::source::{Diagnostic, Diagnostics, FileId, Span, is_slip};
pub use size::too_large;

/// Stands for all the nations that the scripts do not name.
const ANY_OTHER_NATION: &str = "Other";

pub type Built = (World, Listed);

/// What a scenario, its mods and the command line say of a world.
pub struct Description<'a> {
    pub scenario: &'a ScenarioSource,
    pub mods: &'a [Mod],
    pub settings: &'a Settings,
    /// The names of the scripts' constants, which a misspelt setting may have meant.
    pub constants: &'a [String],
}

/// The tables of a mod.toml or a scenario that declare something.
struct Declarations<'a> {
    file: FileId,
    variables: &'a Table,
    world: &'a Table,
    kinds: &'a Table<KindEntry>,
}

impl Description<'_> {
    /// Those of each mod, and then the scenario's.
    fn declarations(&self) -> Vec<Declarations<'_>> {
        let manifests = self.mods.iter().filter_map(|found| found.manifest.as_ref());
        let of_mods = manifests.map(|it| (it.file, &it.content.variables, &it.content.world, &it.content.kinds));
        let own = self.scenario.iter().map(|it| (it.file, &it.content.variables, &it.content.world, &it.content.kinds));
        of_mods
            .chain(own)
            .map(|(file, variables, world, kinds)| Declarations { file, variables, world, kinds })
            .collect()
    }
}

/// `created` holds the kind's name in each `create`.
pub fn read(
    description: &Description,
    scripts: &[Vec<Script>],
    created: &[Span],
    assumptions: &mut Vec<Assumption>,
    reader: &mut Reader,
) -> Option<Built> {
    let (scenario, declarations) = (description.scenario, description.declarations());
    let listed = scenario.as_ref().filter(|scenario| !scenario.content.nations.is_empty());
    let inference = listed.is_none().then(|| Inference::of(scripts.iter().flatten(), &reader.sources));

    let mut nations: Vec<(&str, Span)> = Vec::new();
    if let Some(scenario) = listed {
        nations.extend(scenario.content.nations.keys().map(|id| (id.get_ref().as_str(), scenario.span(id))));
    }
    if let Some(inference) = &inference {
        let kinds = scenario.iter().flat_map(|scenario| scenario.content.entities.values());
        let others: HashSet<&str> = kinds.flat_map(|members| members.keys()).map(|id| id.get_ref().as_str()).collect();
        nations.extend(inference.nations.iter().map(|(id, span)| (id.as_str(), *span)));
        nations.retain(|(id, _)| !others.contains(id));
        reader.diagnostics.extend(misspelt_nations(&nations));
        nations.extend(declarations.iter().flat_map(nations_in_defaults));
        nations.push((ANY_OTHER_NATION, Span::default()));
        nations.retain(|(id, _)| !others.contains(id));
    }
    let world = kinds::build(nations, &declarations, scenario, created, reader)?;
    if inference.is_some() {
        let ids: Vec<&str> = values::listed(&world, KindId::NATION).map(|nation| world.text(nation)).collect();
        assumptions.push(Assumption { name: "nations".into(), value: ids.join(", ") });
    }

    let mut builder = WorldAssembler::new(world, inference.is_none(), &mut reader.diagnostics);
    builder.declare_all(&declarations);
    if let Some(inference) = inference.as_ref().filter(|_| declarations.is_empty()) {
        for (index, (kind, name, of_type, span)) in inference.variables.iter().enumerate() {
            builder.declare(*kind, name, *span, &values::declaration(*of_type, inference.per_nation.contains(&index)));
            let name = if *kind == KindId::WORLD { format!("world.{name}") } else { name.clone() };
            assumptions.push(Assumption { name, value: values::zero(*of_type).to_string() });
        }
    }
    Some(builder.finish(description, assumptions))
}

/// Adds to a world that a game's files have filled in.
pub fn adjust(world: World, description: &Description, reader: &mut Reader) -> Built {
    let mut builder = WorldAssembler::new(world, true, &mut reader.diagnostics);
    builder.declare_all(&description.declarations());
    builder.finish(description, &mut Vec::new())
}

fn nations_in_defaults<'a>(declarations: &Declarations<'a>) -> impl Iterator<Item = (&'a str, Span)> + use<'a> {
    let &Declarations { file, variables, world, kinds } = declarations;
    let tables = [variables, world].into_iter().chain(kinds.values().map(|kind| &kind.variables));
    tables.flat_map(|table| table.values()).flat_map(move |value| {
        let written = value.get_ref();
        let default = written.get("default").unwrap_or(written);
        let is_to_nations = |key: &str| written.get(key).map(|kind| kind.as_str() == Some("nation"));
        let ids = match (is_to_nations("link"), is_to_nations("links")) {
            (Some(true), _) => default.as_str().map(|id| vec![id]),
            (None, None | Some(true)) => values::strings(default),
            _ => None,
        };
        ids.into_iter().flatten().map(move |id| (id, Span::new(file, value.span())))
    })
}

/// Every id that scripts with no scenario mention becomes a nation, even a misspelt one.
fn misspelt_nations(ids: &[(&str, Span)]) -> impl Iterator<Item = Diagnostic> {
    // Each is held against all before it, and more than this many were not typed.
    const MOST_COMPARED: usize = 300;
    ids.iter().enumerate().take(MOST_COMPARED).filter_map(|(place, (id, span))| {
        let (other, first) = ids[..place].iter().find(|(other, _)| is_slip(id, other))?;
        let diagnostic =
            Diagnostic::warning("similar-nations", format!("`{id}` and `{other}` are taken for two nations"));
        let help = "correct one of them; or, if both are meant, list the nations in a scenario";
        Some(diagnostic.at(*span).related(*first, "the other").help(help))
    })
}

/// Adds variables and starting values to a world that has its entities, whoever made it.
struct WorldAssembler<'d> {
    world: World,
    /// With the place of each declaration. One that the world came with has none.
    by_name: HashMap<(KindId, String), (VariableId, Option<Span>)>,
    listed: Listed,
    diagnostics: &'d mut Diagnostics,
}

impl<'d> WorldAssembler<'d> {
    fn new(world: World, is_complete: bool, diagnostics: &'d mut Diagnostics) -> Self {
        // A number that reports do not list can still be set, as a share of a game's upper house can.
        let variables = (0..).map(VariableId).zip(&world.variables);
        let variables = variables.filter(|(_, it)| !it.is_internal || it.of_type == Type::Number && !it.is_local);
        let by_name = variables.map(|(id, variable)| ((variable.kind, variable.name.clone()), (id, None))).collect();
        Self { world, by_name, listed: Listed { is_complete, ..Listed::default() }, diagnostics }
    }

    fn finish(mut self, description: &Description, assumptions: &mut Vec<Assumption>) -> Built {
        self.give_starting_values(description, assumptions);
        kinds::keep_spares_out_of_play(&mut self.world);
        (self.world, self.listed)
    }

    fn variable_named(&self, kind: KindId, name: &str) -> Option<VariableId> {
        self.by_name.get(&(kind, name.to_owned())).map(|known| known.0)
    }
}
