//! The world before history's effects run: its entities, and the variables that are made as scripts name them.

use foldhash::HashMap;

use super::assumptions::AssumptionId;
use super::fields::{CHARACTER, COUNT, Field, IDEOLOGY, NATION, NO, NUMBER, STATE, Shape, WORLD};
use super::read::catalog::{Catalog, roles};
use super::read::listed;
use super::read::map::{Map, State};
use super::survey::Survey;
use crate::model::{
    Day, Entity, Game, GameState, Kind, KindId, Marker, ModifierId, Names, Symbol, Value, VariableId, World,
};
use crate::paradox::syntax::{ScriptEntry, Word};

/// The keys of a state's history that are no effects, or are worked out here.
pub const STATIC_HISTORY: [&str; 6] =
    ["owner", "controller", "add_core_of", "add_claim_by", "buildings", "victory_points"];

pub struct WorldBuilder {
    pub world: World,
    pub game: Game,
    by_name: HashMap<(KindId, String), VariableId>,
}

impl WorldBuilder {
    pub fn new(catalog: &Catalog, map: &Map, survey: &Survey, start: Day) -> Self {
        let mut builder =
            Self { world: entities(catalog, map, survey), game: Game::default(), by_name: HashMap::default() };
        for (id, variable) in (0..).map(VariableId).zip(&builder.world.variables) {
            builder.by_name.insert((variable.kind, variable.name.clone()), id);
        }
        Field::moved_by_the_game().for_each(|(field, assumption)| builder.leave_to_the_game(field.id(), assumption));
        builder.game.today = Some(Field::Today.id());
        builder.game.untracked.extend(Field::bookkeeping().map(Field::id));
        // The rules move the date on as the first day opens.
        builder.world.variables[Field::Today.id().index()].default =
            Value::Scalar((start.month().first_day().0 - 1).into());
        for field in [Field::LastElection, Field::IdleSince] {
            builder.world.variables[field.id().index()].default = Value::Scalar(start.0.into());
        }
        builder.place_countries(catalog);
        builder.place_states(catalog, map);
        builder.place_characters(catalog, survey);
        builder
    }

    fn place_countries(&mut self, catalog: &Catalog) {
        let tags: Vec<Symbol> = self.world.nations().collect();
        let first_ideology = self.world.symbol(catalog.ideologies[catalog.ideologies.len() - 1]);
        self.world.variables[Field::Government.id().index()].default = Value::Scalar(first_ideology.value());
        let mut laws: HashMap<&str, _> = HashMap::default();
        for (name, idea) in catalog.ideas.iter().filter(|it| it.1.is_law && it.1.entry.says_yes("default")) {
            laws.entry(idea.group).or_insert(name);
        }
        let laws: Vec<_> = catalog.ideas.iter().filter(|(name, idea)| laws.get(idea.group) == Some(name)).collect();
        let markers: Vec<ModifierId> = laws.iter().map(|(name, _)| self.world.modifier(name)).collect();
        for (index, field) in [Field::IdeaStability, Field::IdeaWarSupport].into_iter().enumerate() {
            let of_laws = laws.iter().fold(0.0, |sum, (_, law)| sum + law.mood()[index]);
            self.world.variables[field.id().index()].default = Value::Scalar(of_laws);
        }
        for &tag in &tags {
            self.give(tag, Field::OriginalTag.id(), tag.value());
            self.world.entities[tag.index()].values.push((Field::Kin.id(), Value::Set(vec![tag])));
            self.give(tag, Field::IsDynamic.id(), catalog.tags[&self.world.text(tag).to_ascii_lowercase()].into());
            self.world.entities[tag.index()].modifiers.clone_from(&markers);
        }
        self.world.variables[Field::Tags.id().index()].default = Value::Set(tags);
    }

    fn place_states(&mut self, catalog: &Catalog, map: &Map) {
        let mut sets: std::collections::BTreeMap<(Symbol, VariableId), Vec<Symbol>> = Default::default();
        let mut by_number = vec![0.0; map.states.keys().last().map_or(0, |&last| last as usize + 1)];
        let mut owners = HashMap::default();
        for (&number, state) in &map.states {
            let Some(id) = self.state(number) else { continue };
            by_number[number as usize] = id.value();
            self.describe_state(id, number, state, catalog);
            let history =
                |key: &'static str| state.entry.all("history").flat_map(move |it| it.all(key)).flat_map(listed);
            let tags = |key: &'static str| history(key).filter_map(|tag| self.country(&tag.text)).collect::<Vec<_>>();
            let (owner, controller) = (tags("owner").pop(), tags("controller").pop());
            for (field, back, tags) in [
                (Field::CoreOf, Field::Cores, tags("add_core_of")),
                (Field::ClaimedBy, Field::Claims, tags("add_claim_by")),
            ] {
                tags.iter().for_each(|&tag| sets.entry((tag, back.id())).or_default().push(id));
                sets.insert((id, field.id()), tags);
            }
            sets.insert((id, Field::Borders.id()), state.borders.iter().filter_map(|&it| self.state(it)).collect());
            let Some(owner) = owner else { continue };
            for (field, back, tag) in [
                (Field::Owner, Field::States, owner),
                (Field::Controller, Field::Controlled, controller.unwrap_or(owner)),
            ] {
                self.give(id, field.id(), tag.value());
                sets.entry((tag, back.id())).or_default().push(id);
            }
            if !self.world.starts_existing(NATION, owner) {
                self.give(owner, Field::Exists.id(), 1.0);
                self.give(owner, Field::Capital.id(), id.value());
            }
            owners.insert(number, owner);
        }
        for (number, state) in &map.states {
            let Some(&owner) = owners.get(number) else { continue };
            let others = state.borders.iter().filter_map(|it| owners.get(it)).filter(|&&other| other != owner);
            sets.entry((owner, Field::Neighbours.id())).or_default().extend(others);
        }
        for ((entity, variable), mut members) in sets {
            members.sort_unstable();
            members.dedup();
            self.world.entities[entity.index()].values.push((variable, Value::Set(members)));
        }
        self.world.entities[0].values.push((Field::StatesByNumber.id(), Value::List { items: by_number }));
    }

    fn describe_state(&mut self, id: Symbol, number: u64, state: &State, catalog: &Catalog) {
        let mut symbol = |text: Option<&str>| self.world.symbol(text.unwrap_or_default()).value();
        let values = [
            (Field::StateNumber, number as f64),
            (Field::Region, state.region as f64),
            (Field::Continent, symbol(state.continent.as_deref())),
            (Field::Category, symbol(state.entry.field("state_category").map(|word| word.text.as_str()))),
            (Field::IsCoastal, state.is_coastal.into()),
            (Field::IsImpassable, state.entry.says_yes("impassable").into()),
            (Field::Population, state.entry.field("manpower").and_then(Word::number).unwrap_or_default().max(0.0)),
        ];
        values.into_iter().for_each(|(field, value)| self.give(id, field.id(), value));
        let buildings = state.entry.all("history").flat_map(|it| it.all("buildings")).flat_map(ScriptEntry::entries);
        // Those of a province count as its state's.
        for building in buildings.flat_map(|it| it.entries().iter().chain([it])) {
            if let Some(level) =
                building.word().and_then(Word::number).filter(|_| catalog.buildings.contains(building.name()))
            {
                let variable = self.building(building.name());
                self.give(id, variable, level.max(0.0));
            }
        }
    }

    fn place_characters(&mut self, catalog: &Catalog, survey: &Survey) {
        for (&name, &entry) in &catalog.characters {
            let Some(id) = self.member(CHARACTER, name) else { continue };
            let mut parties = std::collections::BTreeMap::new();
            for subtype in roles(entry, "country_leader").filter_map(|role| role.field("ideology")) {
                let party = catalog.subtypes.get(&*subtype.text).and_then(|party| self.member(IDEOLOGY, party));
                parties.extend(party.map(|party| (party, self.world.symbol(&subtype.text).value())));
            }
            let has = |role: &'static str| roles(entry, role).next().is_some();
            let slot = roles(entry, "advisor").find_map(|role| role.field("slot"));
            let values = [
                (Field::IsPolitician, f64::from(!parties.is_empty())),
                (Field::IsGeneral, (has("corps_commander") || has("field_marshal")).into()),
                (Field::IsMarshal, has("field_marshal").into()),
                (Field::IsAdmiral, has("navy_leader").into()),
                (Field::Slot, self.world.symbol(slot.map_or("", |slot| &slot.text)).value()),
            ];
            values.into_iter().filter(|it| it.1 != 0.0).for_each(|(field, value)| self.give(id, field.id(), value));
            let leads = Some(parties.into_iter().collect::<Vec<_>>()).filter(|values| !values.is_empty());
            self.world.entities[id.index()]
                .values
                .extend(leads.map(|values| (Field::Leads.id(), Value::PerEntity { values })));
            let all_roles = ["country_leader", "advisor", "corps_commander", "field_marshal", "navy_leader"];
            let traits = all_roles.into_iter().flat_map(|role| roles(entry, role)).flat_map(|it| it.all("traits"));
            for name in traits.flat_map(listed).filter(|name| survey.tested_traits.contains(&*name.text)) {
                let variable = self.character_trait(&name.text);
                self.give(id, variable, 1.0);
            }
        }
    }

    pub fn give(&mut self, entity: Symbol, variable: VariableId, value: f64) {
        self.world.entities[entity.index()].values.push((variable, Value::Scalar(value)));
    }

    pub fn member(&self, kind: KindId, id: &str) -> Option<Symbol> {
        Some(Symbol::new(self.world.symbols.find(id)?)).filter(|it| self.world.kind(kind).members.contains(&it.0))
    }

    pub fn country(&self, tag: &str) -> Option<Symbol> {
        let tag: [u8; 3] = tag.as_bytes().try_into().ok()?;
        self.member(NATION, str::from_utf8(&tag.map(|byte| byte.to_ascii_uppercase())).ok()?)
    }

    pub fn state(&self, number: u64) -> Option<Symbol> {
        self.member(STATE, &number.to_string())
    }

    /// The variable of a kind that has this name, which is made if there is none yet.
    pub fn variable(&mut self, kind: KindId, name: String, shape: Shape) -> VariableId {
        let kind = if matches!(shape, Shape::Local(_)) { WORLD } else { kind };
        let made = |(_, name): &(KindId, String)| self.world.add_variable(shape.variable(name, kind));
        let variable = *self.by_name.entry((kind, name)).or_insert_with_key(made);
        self.game.untracked.extend(matches!(shape, Shape::Local(_)).then_some(variable));
        variable
    }

    /// A local that nothing else uses.
    pub fn local(&mut self, name: &str, shape: &'static Shape) -> VariableId {
        let local = self.world.add_variable(Shape::Local(shape).variable(name, WORLD));
        self.game.untracked.insert(local);
        local
    }

    pub fn number_local(&mut self) -> VariableId {
        self.local("value", &NUMBER)
    }

    pub fn building(&mut self, name: &str) -> VariableId {
        // No other field of a state may be taken for one.
        let is_a_field = matches!(name, "industrial_complex" | "arms_factory" | "dockyard");
        let variable =
            self.variable(STATE, if is_a_field { name.to_owned() } else { format!("building_{name}") }, COUNT);
        self.leave_to_the_game(variable, AssumptionId::Economy);
        variable
    }

    pub fn character_trait(&mut self, name: &str) -> VariableId {
        self.variable(CHARACTER, format!("trait_{name}"), NO)
    }

    /// A bit of a country's that only the lowering itself knows of.
    pub fn mark(&mut self, noun: &str, name: &str) -> ModifierId {
        self.world.marker(Marker::Internal, &format!("{noun} {name}"))
    }

    pub fn leave_to_the_game(&mut self, variable: VariableId, assumption: AssumptionId) {
        self.game.variables.insert(variable, GameState { stand_in: assumption.stand_in(), is_identity: false });
    }

    pub fn leave_marker_to_the_game(&mut self, marker: ModifierId, assumption: AssumptionId) {
        self.game.modifiers.insert(marker, GameState { stand_in: assumption.stand_in(), is_identity: false });
    }
}

fn entities(catalog: &Catalog, map: &Map, survey: &Survey) -> World {
    let generated = survey.generated.iter().filter(|name| !catalog.advisors.contains_key(*name));
    let characters = catalog.characters.keys().chain(generated).filter(|name| !catalog.ideologies.contains(*name));
    let members: [(&'static str, Vec<String>); 4] = [
        ("nation", catalog.tags.keys().map(|tag| tag.to_ascii_uppercase()).collect()),
        ("state", map.states.keys().map(u64::to_string).collect()),
        ("character", characters.map(|name| name.to_string()).collect()),
        ("ideology", catalog.ideologies.iter().map(|name| name.to_string()).collect()),
    ];
    let mut world = World { symbols: Names::default(), kinds: vec![Kind::WORLD], ..World::of_nations([]) };
    world.symbol("");
    for (noun, mut ids) in members {
        ids.sort_unstable();
        let first = world.symbols.count() as u32;
        ids.iter().for_each(|id| _ = world.symbol(id));
        let members = first..world.symbols.count() as u32;
        world.kinds.push(Kind { noun: noun.into(), members, is_passive: noun != "nation", ..Kind::WORLD });
    }
    world.kinds[NATION.index()].exists = Some(Field::Exists.id());
    world.kinds[STATE.index()].owner = Some(Field::Owner.id());
    world.kinds[CHARACTER.index()].owner = Some(Field::Nationality.id());
    world.entities = vec![Entity::default(); world.symbols.count()];
    world.variables = Field::variables();
    world.terms = super::terms::terms();
    world
}
