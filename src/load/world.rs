//! The nations and variables: as declared, or else as the scripts imply.

use foldhash::HashMap;
use toml::Value as Toml;

use super::mods::{Mod, ScenarioSource};
use super::reader::Reader;
use super::schema::Table;
use super::settings::{EXAMPLES, Setting, Settings};
use super::values;
use crate::model::limits::{HEAVY_LOAD, MAX_LOAD, MAX_NATIONS};
use crate::model::{Assumption, KindId, Model, Symbol, Type, Unit, Value, Variable, VariableId, World};
use crate::script::ast::Script;
use crate::script::{Inference, Listed, is_name, is_reserved};
use crate::source::{Diagnostic, Diagnostics, FileId, Span, count_of, grouped, is_slip, nearest};

/// Stands for all the nations that the scripts do not name.
const ANY_OTHER_NATION: &str = "Other";
const DECLARATION_KEYS: [&str; 3] = ["default", "min", "max"];

pub type Built = (World, Listed);

pub fn read(
    scenario: &ScenarioSource,
    mods: &[Mod],
    scripts: &[Vec<Script>],
    settings: &Settings,
    assumptions: &mut Vec<Assumption>,
    reader: &mut Reader,
) -> Option<Built> {
    let manifests = mods.iter().filter_map(|found| found.manifest.as_ref());
    let tables: Vec<(FileId, &Table, &Table)> = (manifests
        .map(|it| (it.file, &it.content.variables, &it.content.world)))
    .chain(scenario.iter().map(|it| (it.file, &it.content.variables, &it.content.world)))
    .collect();
    let listed = scenario.as_ref().filter(|scenario| !scenario.content.nations.is_empty());
    let inference = listed.is_none().then(|| Inference::of(scripts.iter().flatten(), &reader.sources));

    let mut ids: Vec<(&str, Span)> = Vec::new();
    if let Some(scenario) = listed {
        ids.extend(scenario.content.nations.keys().map(|id| (id.get_ref().as_str(), scenario.span(id))));
    }
    if let Some(inference) = &inference {
        ids.extend(inference.nations.iter().map(|(id, span)| (id.as_str(), *span)));
        for &(file, variables, world) in &tables {
            for value in variables.values().chain(world.values()) {
                let members = values::strings(value.get_ref().get("default").unwrap_or(value.get_ref()));
                ids.extend(members.into_iter().flatten().map(|id| (id, Span::new(file, value.span()))));
            }
        }
    }
    let world = World::of_nations(ids.iter().map(|id| id.0).chain(inference.as_ref().map(|_| ANY_OTHER_NATION)));
    if world.nations().len() > MAX_NATIONS {
        let message = format!("there are more than {} nations", grouped(MAX_NATIONS as u64));
        return reader.fail(Diagnostic::error("limit", message).at(ids[ids.len().min(MAX_NATIONS + 1) - 1].1));
    }
    if let Some(inference) = &inference {
        reader.diagnostics.extend(misspelt_nations(&inference.nations));
        assumptions
            .push(Assumption { name: "nations".into(), value: world.nation_ids().collect::<Vec<_>>().join(", ") });
    }

    let by_name = HashMap::from_iter([((KindId::NATION, "exists".to_owned()), (VariableId(0), None))]);
    let listed = Listed { is_complete: inference.is_none(), ..Listed::default() };
    let mut builder = WorldAssembler { world, by_name, listed, diagnostics: &mut reader.diagnostics };
    tables.iter().for_each(|&(file, variables, world)| builder.declare_all(file, variables, world));
    for (kind, name, of_type, span) in inference.iter().filter(|_| tables.is_empty()).flat_map(|it| &it.variables) {
        let zero = values::zero(*of_type);
        builder.declare(*kind, name, *span, &zero);
        let name = if *kind == KindId::WORLD { format!("world.{name}") } else { name.clone() };
        assumptions.push(Assumption { name, value: zero.to_string() });
    }
    Some(builder.finish(scenario, settings, assumptions))
}

/// Every id that scripts with no scenario mention becomes a nation, even a misspelt one.
fn misspelt_nations(ids: &[(String, Span)]) -> impl Iterator<Item = Diagnostic> {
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

/// Applies a scenario and the settings to a world that a mod's own history has filled in.
pub fn adjust(world: World, scenario: &ScenarioSource, settings: &Settings, reader: &mut Reader) -> Built {
    let variables = [KindId::WORLD, KindId::NATION].into_iter().flat_map(|kind| world.variables_of(kind));
    let by_name = variables.map(|(id, variable)| ((variable.kind, variable.name.clone()), (id, None))).collect();
    let listed = Listed { is_complete: true, ..Listed::default() };
    let mut builder = WorldAssembler { world, by_name, listed, diagnostics: &mut reader.diagnostics };
    scenario.iter().for_each(|it| builder.declare_all(it.file, &it.content.variables, &it.content.world));
    builder.finish(scenario, settings, &mut Vec::new())
}

struct WorldAssembler<'d> {
    world: World,
    /// With the place of each declaration.
    by_name: HashMap<(KindId, String), (VariableId, Option<Span>)>,
    listed: Listed,
    diagnostics: &'d mut Diagnostics,
}

impl WorldAssembler<'_> {
    fn declare_all(&mut self, file: FileId, variables: &Table, world: &Table) {
        for (kind, table) in [(KindId::NATION, variables), (KindId::WORLD, world)] {
            for (name, value) in table {
                self.declare(kind, name.get_ref(), Span::new(file, name.span()), value.get_ref());
            }
        }
    }

    /// Gives each nation what the scenario lists for it, and then applies the settings.
    fn finish(mut self, scenario: &ScenarioSource, settings: &Settings, assumptions: &mut Vec<Assumption>) -> Built {
        for scenario in scenario.iter() {
            for (id, entries) in &scenario.content.nations {
                let Some(nation) = self.world.find_nation(id.get_ref()) else {
                    let diagnostic = match id.get_ref().as_str() {
                        "" => Diagnostic::error("name", "a nation's id cannot be empty"),
                        id => Diagnostic::error("unknown-nation", format!("the mod has no country `{id}`")),
                    };
                    self.diagnostics.unknown(diagnostic.at(scenario.span(id)), id.get_ref(), self.world.nation_ids());
                    continue;
                };
                for (name, value) in entries {
                    self.give(nation, name.get_ref(), scenario.span(name), value.get_ref(), scenario.span(value));
                }
            }
        }
        settings.of_the_mods().filter(|it| !it.claimed.get()).for_each(|setting| self.change(setting, assumptions));
        (self.world, self.listed)
    }

    /// A second declaration gives a new default, and keeps any bound that it does not mention.
    fn declare(&mut self, kind: KindId, name: &str, span: Span, written: &Toml) {
        let earlier = self.by_name.get(&(kind, name.to_owned())).copied();
        let variable = self.shape(kind, name, span, written, earlier);
        let Ok(mut variable) = variable.map_err(|problem| self.diagnostics.push(problem)) else { return };
        let default = if written.is_table() { written.get("default") } else { Some(written) };
        variable.default = match (default, &variable.default) {
            (Some(value), blank) => {
                values::read(&variable, value, span, &mut self.world, self.diagnostics).unwrap_or(blank.clone())
            }
            (None, Value::Scalar(value)) => Value::Scalar(value.clamp(variable.min, variable.max)),
            (None, other) => other.clone(),
        };
        let id = earlier.map_or(VariableId::new(self.world.variables.len()), |known| known.0);
        self.note_text(id, default, span);
        match earlier {
            Some(_) => self.world.variables[id.index()] = variable,
            None => {
                self.by_name.insert((kind, name.to_owned()), (id, Some(span)));
                self.world.variables.push(variable);
            }
        }
    }

    /// The variable with its type and bounds, but not yet its default.
    fn shape(
        &self,
        kind: KindId,
        name: &str,
        span: Span,
        written: &Toml,
        earlier: Option<(VariableId, Option<Span>)>,
    ) -> Result<Variable, Diagnostic> {
        let refuse = |code: &'static str, message: String| Diagnostic::error(code, message).at(span);
        if is_reserved(name) || matches!(earlier, Some((_, None))) {
            return Err(refuse("name", format!("`{name}` is built into the language")).help("choose another name"));
        }
        if !is_name(name) {
            let help = "use letters, digits and `_`, starting with a letter";
            return Err(refuse("name", format!("a script could not spell `{name}`")).help(help));
        }
        let mut keys = written.as_table().into_iter().flat_map(|table| table.keys());
        if let Some(key) = keys.find(|key| !DECLARATION_KEYS.contains(&key.as_str())) {
            let diagnostic = refuse("unknown-key", format!("`{key}` means nothing in a variable"));
            let near = nearest(key, DECLARATION_KEYS);
            return Err(diagnostic.help("a variable can have `default`, `min` and `max`").did_you_mean(near));
        }
        let default = if written.is_table() { written.get("default") } else { Some(written) };
        let of_type = default.map_or(Some(Type::Number), values::type_of).ok_or_else(|| {
            refuse("type", format!("`{name}` must be a number, true or false, text, or a list of nations"))
        })?;
        let blank = if of_type == Type::Set { Value::Set(Vec::new()) } else { Value::Scalar(0.0) };
        let mut variable = match earlier.map(|(id, first)| (self.world.variable(id), first)) {
            Some((known, Some(first))) if known.of_type != of_type => {
                let message =
                    format!("`{name}` is {} here, but was {}", of_type.described(), known.of_type.described());
                return Err(refuse("type", message).related(first, "first declared here"));
            }
            Some((known, _)) => known.clone(),
            None => Variable::unbounded(name, kind, of_type, blank),
        };
        for (key, bound, no_bound) in
            [("min", &mut variable.min, f64::NEG_INFINITY), ("max", &mut variable.max, f64::INFINITY)]
        {
            match written.get(key).map(values::number) {
                None => {}
                Some(Some(limit)) if of_type == Type::Number && (limit.is_finite() || limit == no_bound) => {
                    *bound = limit
                }
                Some(_) => {
                    return Err(refuse("type", format!("`{key}` must be a number, and only a number can have one")));
                }
            }
        }
        match variable.min <= variable.max {
            true => Ok(variable),
            false => Err(refuse("out-of-range", format!("the `min` of `{name}` is above its `max`"))),
        }
    }

    /// `also` is another word that could stand here.
    fn find(&mut self, kind: KindId, name: &str, span: Span, help: &str, also: Option<&str>) -> Option<VariableId> {
        let found = self.by_name.get(&(kind, name.to_owned())).map(|known| known.0);
        if found.is_none() {
            let diagnostic = Diagnostic::error("unknown-variable", format!("there is no variable `{name}`")).at(span);
            let known = self.world.variables_of(kind).map(|(_, variable)| variable.name.as_str());
            self.diagnostics.unknown(diagnostic.help(help), name, known.chain(also));
        }
        found
    }

    fn note_text(&mut self, variable: VariableId, written: Option<&Toml>, span: Span) {
        let text = written.and_then(Toml::as_str).map(|text| self.world.symbol(text));
        self.listed.texts.extend(text.map(|text| (variable, text, span)));
    }

    fn value(&mut self, variable: VariableId, written: &Toml, span: Span) -> Option<Value> {
        self.note_text(variable, Some(written), span);
        values::read(&self.world.variable(variable).clone(), written, span, &mut self.world, self.diagnostics)
    }

    /// One line under a nation's heading.
    fn give(&mut self, nation: Symbol, name: &str, name_span: Span, written: &Toml, span: Span) -> Option<()> {
        let is_a_variable = self.by_name.contains_key(&(KindId::NATION, name.to_owned()));
        match values::strings(written) {
            Some(names) if name == "modifiers" => {
                for name in names {
                    let (known, modifier) = (self.world.modifiers.count(), self.world.modifier(name));
                    self.listed.modifiers.extend((modifier.index() == known).then_some((modifier, span)));
                    self.world.entities[nation.index()].modifiers.push(modifier);
                }
            }
            None if name == "modifiers" && !is_a_variable => {
                let diagnostic = Diagnostic::error("type", "`modifiers` must be a list of names").at(span);
                self.diagnostics.push(diagnostic.help("write it like `[\"atWar\"]`"));
            }
            _ => {
                let variable =
                    self.find(KindId::NATION, name, name_span, "declare it under `[variables]`", Some("modifiers"))?;
                let value = self.value(variable, written, span)?;
                self.world.entities[nation.index()].values.push((variable, value));
            }
        }
        Some(())
    }

    /// Applies a setting, unless it is about an event.
    fn change(&mut self, setting: &Setting, assumptions: &mut Vec<Assumption>) {
        let Setting { owner, name, span, .. } = setting;
        let nation = owner.as_deref().and_then(|id| self.world.find_nation(id));
        let kind = if owner.as_deref() == Some("world") && nation.is_none() { KindId::WORLD } else { KindId::NATION };
        let of_type = self.by_name.get(&(kind, name.clone())).map(|known| self.world.variable(known.0).of_type);
        let could_be_an_event = of_type.is_none() && Unit::named(name).is_some();
        if owner.is_some() && kind == KindId::NATION && (nation.is_none() || could_be_an_event) {
            return;
        }
        setting.claimed.set(true);
        let written = match (of_type, setting.value()) {
            (Some(Type::String), value) if !value.is_str() => Toml::String(setting.text.clone()),
            (Some(Type::Set) | None, Toml::String(list)) => {
                let items = list.trim_matches(['[', ']']).split(',').map(str::trim).filter(|item| !item.is_empty());
                Toml::Array(items.map(Toml::from).collect())
            }
            (_, value) => value,
        };
        if let Some(nation) = nation {
            self.give(nation, name, *span, &written, *span);
        } else if let Some(variable) = self.find(kind, name, *span, EXAMPLES, None)
            && let Some(value) = self.value(variable, &written, *span)
        {
            self.world.entities.iter_mut().for_each(|entity| entity.values.retain(|given| given.0 != variable));
            self.world.variables[variable.index()].default = value;
            assumptions.retain(|assumption| assumption.name != self.world.variable(variable).full_name());
        }
    }
}

/// Refuses a world whose state would not fit in memory.
pub fn too_large(model: &Model, scenario: &ScenarioSource) -> Option<Diagnostic> {
    let nations = model.world.nations().len();
    (model.load() > MAX_LOAD).then(|| {
        let message = format!(
            "{} times {} for the events, variables and modifiers is more than {}",
            count_of(nations, "nation"),
            grouped((model.load() / nations) as u64),
            grouped(MAX_LOAD as u64)
        );
        let span = scenario.as_ref().and_then(|it| Some(it.span(it.content.nations.last()?.0)));
        Diagnostic::error("limit", message)
            .at(span.unwrap_or_default())
            .note(format!("each event and each set counts as {HEAVY_LOAD}"))
            .help("leave out the nations that do not matter")
    })
}
