//! The values that entities start with: the scenario's, and then those of `--set`.

use toml::Value as Toml;

use super::links::{self, StatedLink};
use super::{Description, WorldAssembler, kinds};
use crate::load::reader::Toml as TomlFile;
use crate::load::schema::{ScenarioFile, Table};
use crate::load::settings::{EXAMPLES, Setting};
use crate::load::values;
use crate::model::{Assumption, KindId, Symbol, Type, Unit, Value, VariableId};
use crate::source::{Diagnostic, Span, toml_key};

/// What a setting's name stands for.
struct Address<'s> {
    kind: KindId,
    /// `None` for every member of the kind.
    entity: Option<Symbol>,
    name: &'s str,
    /// For one value of a `per` variable: the id that it is for.
    key: Option<&'s str>,
}

impl WorldAssembler<'_> {
    pub(super) fn give_starting_values(&mut self, description: &Description, assumptions: &mut Vec<Assumption>) {
        let mut stated = Vec::new();
        for scenario in description.scenario.iter() {
            self.give_all(KindId::NATION, &scenario.content.nations, scenario, &mut stated);
            for (noun, members) in &scenario.content.entities {
                match kinds::named(noun.get_ref(), scenario.span(noun), &self.world) {
                    Ok(KindId::NATION) => {
                        let diagnostic = Diagnostic::error("name", "nations have headings of their own");
                        self.diagnostics.push(diagnostic.at(scenario.span(noun)).help("write `[nations.Austria]`"));
                    }
                    Ok(kind) => self.give_all(kind, members, scenario, &mut stated),
                    Err(problem) => self.diagnostics.push(problem),
                }
            }
        }
        links::apply(&stated, &mut self.world, self.diagnostics);

        let open = description.settings.unclaimed();
        let mut settings: Vec<_> = open.filter_map(|setting| Some((self.address(setting)?, setting))).collect();
        // One entity's value beats everyone's, whichever was given first.
        settings.sort_by_key(|(address, _)| (address.entity.is_some(), address.key.is_some()));
        for (address, setting) in settings {
            setting.claimed.set(true);
            let mut stated = Vec::new();
            self.change(&address, setting, description.constants, assumptions, &mut stated);
            links::apply(&stated, &mut self.world, self.diagnostics);
        }
    }

    fn give_all(
        &mut self,
        kind: KindId,
        members: &Table<Table>,
        scenario: &TomlFile<ScenarioFile>,
        stated: &mut Vec<StatedLink>,
    ) {
        for (id, entries) in members {
            let Some(entity) = values::find(&self.world, kind, id.get_ref()) else {
                let noun = &self.world.kind(kind).noun;
                let diagnostic = match (id.get_ref().as_str(), kind) {
                    ("", KindId::NATION) => Diagnostic::error("name", "a nation's id cannot be empty"),
                    ("", _) => Diagnostic::error("name", "an entity's id cannot be empty"),
                    (id, KindId::NATION) => {
                        Diagnostic::error("unknown-nation", format!("the mod has no country `{id}`"))
                    }
                    (id, _) => Diagnostic::error("unknown-entity", format!("the mod has no {noun} `{id}`")),
                };
                let known = values::listed(&self.world, kind).map(|member| self.world.text(member));
                self.diagnostics.unknown(diagnostic.at(scenario.span(id)), id.get_ref(), known);
                continue;
            };
            for (name, value) in entries {
                let spans = [scenario.span(name), scenario.span(value)];
                self.give(kind, entity, name.get_ref(), value.get_ref(), spans, stated);
            }
        }
    }

    /// `also` holds other words that could stand here.
    fn find(&mut self, kind: KindId, name: &str, span: Span, help: &str, also: &[&str]) -> Option<VariableId> {
        let found = self.variable_named(kind, name);
        if found.is_none() {
            let mut diagnostic = Diagnostic::error("unknown-variable", format!("there is no variable `{name}`"));
            let mut others = (KindId::NATION.index()..self.world.kinds.len()).map(KindId::new);
            if let Some(other) = others.find(|&other| self.variable_named(other, name).is_some()) {
                let [here, there] = [kind, other].map(|kind| &self.world.kind(kind).noun);
                diagnostic = diagnostic.note(format!("each {there} has one, but no {here} does"));
            }
            let known = self.world.variables_of(kind).map(|(_, variable)| variable.name.as_str());
            self.diagnostics.unknown(diagnostic.at(span).help(help), name, known.chain(also.iter().copied()));
        }
        found
    }

    pub(super) fn note_text(&mut self, variable: VariableId, written: Option<&Toml>, span: Span) {
        let text = written.and_then(Toml::as_str).map(|text| self.world.symbol(text));
        self.listed.texts.extend(text.map(|text| (variable, text, span)));
    }

    fn value(&mut self, variable: VariableId, written: &Toml, span: Span) -> Option<Value> {
        self.note_text(variable, Some(written), span);
        values::read(&self.world.variable(variable).clone(), written, span, &mut self.world, self.diagnostics)
    }

    /// One line under an entity's heading. The spans are those of its name and its value.
    fn give(
        &mut self,
        kind: KindId,
        entity: Symbol,
        name: &str,
        written: &Toml,
        [name_span, span]: [Span; 2],
        stated: &mut Vec<StatedLink>,
    ) -> Option<()> {
        let can_have_modifiers = name == "modifiers" && !self.world.kind(kind).is_passive;
        match values::strings(written) {
            Some(names) if can_have_modifiers => {
                for name in names {
                    let (known, modifier) = (self.world.modifiers.count(), self.world.modifier(name));
                    self.listed.modifiers.extend((modifier.index() == known).then_some((modifier, span)));
                    self.world.entities[entity.index()].modifiers.push(modifier);
                }
            }
            None if can_have_modifiers && self.variable_named(kind, name).is_none() => {
                let diagnostic = Diagnostic::error("type", "`modifiers` must be a list of names").at(span);
                self.diagnostics.push(diagnostic.help("write it like `[\"atWar\"]`"));
            }
            _ => {
                let help = match kind {
                    KindId::NATION => "declare it under `[variables]`".to_owned(),
                    _ => format!("declare it under `[kinds.{}.variables]`", self.world.kind(kind).noun),
                };
                let variable = self.find(kind, name, name_span, &help, &["modifiers"])?;
                if self.world.variable(variable).per.is_some() {
                    return self.give_elements(&[entity], variable, written, span);
                }
                let value = self.value(variable, written, span)?;
                match self.world.variable(variable).inverse {
                    Some(_) => stated.push(StatedLink { entity, link: variable, value, span }),
                    None => self.world.entities[entity.index()].values.push((variable, value)),
                }
            }
        }
        Some(())
    }

    /// Changes those values of a `per` variable that a table gives by id.
    fn give_elements(&mut self, entities: &[Symbol], id: VariableId, written: &Toml, span: Span) -> Option<()> {
        let variable = self.world.variable(id);
        let keys = variable.per?;
        let Some(table) = written.as_table() else {
            let (name, noun) = (&variable.name, &self.world.kind(keys).noun);
            let example = values::listed(&self.world, keys).last().map_or("ID", |member| self.world.text(member));
            let diagnostic = Diagnostic::error("type", format!("`{name}` has a value for each {noun}")).at(span);
            let key = toml_key(example);
            self.diagnostics.push(diagnostic.help(format!("say which, as in `{name}.{key} = {written}`")));
            return None;
        };
        let mut given = Vec::new();
        for (key, value) in table {
            let key = values::member(keys, key, span, &self.world, self.diagnostics);
            if let (Some(key), Some(Value::Scalar(value))) = (key, self.value(id, value, span)) {
                given.push((key, value));
            }
        }
        for entity in entities {
            let mut values = given.clone();
            if let Value::PerEntity { values: earlier } = self.world.starting_value(*entity, id) {
                values.extend(earlier);
            }
            values.sort_by_key(|element| element.0);
            values.dedup_by_key(|element| element.0);
            values.retain(|element| Value::Scalar(element.1) != self.world.variable(id).default);
            let held = &mut self.world.entities[entity.index()].values;
            held.retain(|given| given.0 != id);
            held.push((id, Value::PerEntity { values }));
        }
        Some(())
    }

    /// `None` if the setting is not about a variable, and so may be about an event.
    fn address<'s>(&self, setting: &'s Setting) -> Option<Address<'s>> {
        let whose = |owner: Option<&str>| {
            let Some(owner) = owner else { return Some((KindId::NATION, None)) };
            let entity = self.world.symbols.find(owner).map(Symbol::new);
            let kind = entity.and_then(|it| self.world.kind_of(it));
            let listed = kind.filter(|&kind| values::find(&self.world, kind, owner).is_some());
            let whole = if owner == "world" { Some(KindId::WORLD) } else { self.world.find_kind(owner) };
            listed.map(|kind| (kind, entity)).or(whole.map(|kind| (kind, None)))
        };
        let (owner, name) = (setting.owner.as_deref(), setting.name.as_str());
        if let Some((kind, entity)) = whose(owner) {
            let is_of_an_event = owner.is_some() && kind != KindId::WORLD && Unit::named(name).is_some();
            let address = Address { kind, entity, name, key: None };
            return (!is_of_an_event || self.variable_named(kind, name).is_some()).then_some(address);
        }
        let (owner, variable) = owner.map(|it| it.rsplit_once('.').map_or((None, it), |(a, b)| (Some(a), b)))?;
        let (kind, entity) = whose(owner)?;
        self.world.variable(self.variable_named(kind, variable)?).per?;
        Some(Address { kind, entity, name: variable, key: Some(name) })
    }

    fn change(
        &mut self,
        &Address { kind, entity, name, key }: &Address,
        setting: &Setting,
        constants: &[String],
        assumptions: &mut Vec<Assumption>,
        stated: &mut Vec<StatedLink>,
    ) -> Option<()> {
        let span = setting.span;
        let of_type = self.variable_named(kind, name).map(|id| self.world.variable(id).of_type);
        let written = match (of_type, setting.value()) {
            (Some(Type::String), value) if !value.is_str() => Toml::String(setting.text.clone()),
            (Some(Type::Set) | None, Toml::String(list)) => {
                let items = list.trim_matches(['[', ']']).split(',').map(str::trim).filter(|item| !item.is_empty());
                Toml::Array(items.map(Toml::from).collect())
            }
            (_, value) => value,
        };
        let written = match key {
            Some(key) => Toml::Table([(key.to_owned(), written)].into_iter().collect()),
            None => written,
        };
        if let Some(entity) = entity {
            return self.give(kind, entity, name, &written, [span; 2], stated);
        }
        let constants: Vec<&str> = constants.iter().map(String::as_str).collect();
        let id = self.find(kind, name, span, EXAMPLES, &constants)?;
        if key.is_some() {
            let members = self.world.kind(kind).members();
            let holders: Vec<Symbol> = if kind == KindId::WORLD { vec![Symbol::NOBODY] } else { members.collect() };
            return self.give_elements(&holders, id, &written, span);
        }
        let value = self.value(id, &written, span)?;
        if self.world.variable(id).inverse.is_some() {
            let members = values::listed(&self.world, kind);
            stated.extend(members.map(|entity| StatedLink { entity, link: id, value: value.clone(), span }));
            return Some(());
        }
        self.world.entities.iter_mut().for_each(|entity| entity.values.retain(|given| given.0 != id));
        self.world.variables[id.index()].default = value;
        assumptions.retain(|assumption| assumption.name != self.world.variable(id).full_name());
        Some(())
    }
}
