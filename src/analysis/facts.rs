//! What may have happened by some time in some campaign. It only ever grows.

use foldhash::HashMap;

use super::values::Values;
use crate::model::{
    Allowance, EventId, Expr, ExprKind, Game, History, KindId, Model, ModifierId, Statement, StatementKind, Symbol,
    Value, Variable, VariableId, World, WriteKind,
};

/// After this many changes a range is widened.
const PATIENCE: u32 = 4;

/// Unless it says otherwise, its values are the entities that it may have happened to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Fact {
    /// Its values are those that the variable may have been given, or the members put into a set.
    Assigned(VariableId),
    Added(ModifierId),
    /// Or it ran out.
    Removed(ModifierId),
    /// Its values are the entities that may have traded modifiers.
    Swapped,
    Sent(EventId),
    Fired(EventId),
    Chose(EventId, u32),
    /// A procedure, by the address of its statements.
    Called(usize),
    /// Its values are the entities that had the event, or the rule, in which that procedure was called.
    CalledFor(usize),
    Granted(Allowance),
}

impl Fact {
    /// What a statement itself brings about, leaving out what the game could do anyway.
    /// The arguments of an event that it fires are left out too.
    pub fn written_by(statement: &Statement, model: &Model) -> impl Iterator<Item = Self> + use<> {
        let written = statement.write_kind().map(|kind| match kind {
            WriteKind::Sets(variable) => Self::Assigned(variable),
            WriteKind::Adds(modifier) => Self::Added(modifier),
            WriteKind::Removes(modifier) => Self::Removed(modifier),
            WriteKind::Fires(event) => Self::Sent(event),
        });
        let besides = match statement.kind {
            StatementKind::AddModifier(modifier, Some(_)) => Some(Self::Removed(modifier)),
            StatementKind::SwapModifiers(..) => Some(Self::Swapped),
            StatementKind::Routine(..) => statement.procedure().map(Self::called),
            _ => statement.also_sets(&model.world).map(Self::Assigned).filter(|&it| Some(it) != written),
        };
        [written, besides].map(|fact| fact.filter(|fact| !fact.is_free(&model.game))).into_iter().flatten()
    }

    pub fn called(procedure: &[Statement]) -> Self {
        Self::Called(procedure.as_ptr().addr())
    }

    /// What could turn this very expression towards `rises`, or either way if that is `None`.
    pub fn read_by(expr: &Expr, rises: Option<bool>, model: &Model) -> impl Iterator<Item = Self> + use<> {
        let unless = |direction: bool, fact: Self| (rises != Some(direction)).then_some(fact);
        let facts = match expr.kind {
            ExprKind::Variable(variable) | ExprKind::Element(variable, _) => [Some(Self::Assigned(variable)), None],
            ExprKind::Series(series) => [model.series[series.index()].started_by.map(Self::Assigned), None],
            ExprKind::HasModifier(it) => [unless(false, Self::Added(it)), unless(true, Self::Removed(it))],
            ExprKind::History(history, event) | ExprKind::WorldHistory(history, event) => match history {
                History::Chose(option) => [unless(false, Self::Chose(event, option)), None],
                History::HasFired => [unless(false, Self::Fired(event)), None],
                _ => [Some(Self::Fired(event)), None],
            },
            _ => [None; 2],
        };
        facts.map(|fact| fact.filter(|fact| !fact.is_free(&model.game))).into_iter().flatten()
    }

    /// That of its variable or modifier.
    pub fn name(self, model: &Model) -> &str {
        match self {
            Self::Added(it) | Self::Removed(it) => model.world.marker_of(it).1,
            Self::Assigned(variable) => &model.world.variable(variable).name,
            _ => "",
        }
    }

    pub fn is_local(self, model: &Model) -> bool {
        matches!(self, Self::Assigned(variable) if model.world.variable(variable).is_local)
    }

    fn is_free(self, game: &Game) -> bool {
        match self {
            Self::Assigned(it) => {
                game.variables.contains_key(&it) || game.untracked.contains(&it) || game.today == Some(it)
            }
            Self::Added(it) | Self::Removed(it) => {
                game.modifiers.contains_key(&it) || game.untracked_markers.contains(&it)
            }
            _ => false,
        }
    }
}

#[derive(Default)]
struct FactState {
    values: Values,
    changes: u32,
    /// The units to look at again when it grows.
    readers: Vec<u32>,
}

#[derive(Default)]
pub struct Facts {
    entries: HashMap<Fact, FactState>,
    /// The unit that is being looked at, if any.
    pub reader: Option<u32>,
    /// The units that have read something which has since grown.
    pub stale: Vec<u32>,
}

impl Facts {
    pub fn read(&mut self, fact: Fact) -> &Values {
        let entry = self.entries.entry(fact).or_default();
        entry.readers.extend(self.reader.filter(|reader| entry.readers.last() != Some(reader)));
        &entry.values
    }

    /// Adds all that the model's save holds, which an edit or a person may have put beyond what the scripts can do.
    pub fn add_saved(&mut self, model: &Model) {
        let Some(saved) = &model.resumed else { return };
        for (_, variable, value) in &saved.values {
            self.add(Fact::Assigned(*variable), &values_of(value, model.world.variable(*variable)));
        }
        let progress = &saved.progress;
        progress.under_way().for_each(|(event, _)| self.free_parameters(event, model));
        let modifiers = saved
            .modifiers
            .iter()
            .map(|&(entity, it, is_held)| (if is_held { Fact::Added(it) } else { Fact::Removed(it) }, entity));
        let expiries = progress.expiries.iter().map(|&(entity, modifier, _)| (Fact::Removed(modifier), entity));
        let history = progress.history.iter().flat_map(|past| {
            let chosen = past.chosen.iter().map(|&option| Fact::Chose(past.event, option));
            chosen.chain([Fact::Fired(past.event)]).map(|fact| (fact, past.entity))
        });
        let under_way = progress.under_way().map(|(event, entity)| (Fact::Sent(event), entity));
        for (fact, entity) in modifiers.chain(expiries).chain(history).chain(under_way) {
            self.add(fact, &Values::one(entity.value()));
        }
    }

    /// For an event that may come with arguments of which the scripts tell nothing.
    pub fn free_parameters(&mut self, event: EventId, model: &Model) {
        model.event(event).parameters.iter().for_each(|&it| self.add(Fact::Assigned(it), &Values::ANY));
    }

    pub fn holds(&self, fact: Fact) -> bool {
        self.entries.get(&fact).is_some_and(|entry| !entry.values.is_empty())
    }

    pub fn grants(&mut self, allowance: Allowance) -> bool {
        !self.read(Fact::Granted(allowance)).is_empty()
    }

    pub fn add(&mut self, fact: Fact, values: &Values) {
        let entry = self.entries.entry(fact).or_default();
        if entry.values == *values {
            return;
        }
        let grown = entry.values.clone().join(values);
        if grown != entry.values {
            entry.changes += 1;
            entry.values = if entry.changes > PATIENCE { grown.widened(&entry.values) } else { grown };
            self.stale.append(&mut entry.readers);
        }
    }
}

/// What the entities start with, all together.
pub struct Start {
    /// By variable.
    values: Vec<Values>,
    /// By modifier.
    holders: Vec<Values>,
}

impl Start {
    pub fn new(world: &World) -> Self {
        let mut values = vec![Values::default(); world.variables.len()];
        let mut holders = vec![Values::default(); world.modifiers.count()];
        // For each variable: how many entities have a value of their own, and the last that did.
        let mut given = vec![(0, usize::MAX); values.len()];
        for (index, entity) in world.entities.iter().enumerate() {
            for (variable, value) in entity.values.iter().rev() {
                let (count, last) = &mut given[variable.index()];
                if std::mem::replace(last, index) != index {
                    *count += 1;
                    let own = values_of(value, world.variable(*variable));
                    values[variable.index()] = std::mem::take(&mut values[variable.index()]).join(&own);
                }
            }
            for modifier in &entity.modifiers {
                let holders = &mut holders[modifier.index()];
                *holders = std::mem::take(holders).join(&Values::one(index as f64));
            }
        }
        for ((values, variable), (count, _)) in values.iter_mut().zip(&world.variables).zip(given) {
            if variable.kind == KindId::WORLD || count < world.kind(variable.kind).members.len() {
                *values = std::mem::take(values).join(&values_of(&variable.default, variable));
            }
        }
        Self { values, holders }
    }

    /// What a variable starts at, for some entities.
    pub fn of(&self, variable: VariableId, entities: &Values, world: &World) -> Values {
        let declared = world.variable(variable);
        let members = &world.kind(declared.kind).members;
        // An id that names no member reads the default, and does not exist.
        let of_strangers = || match world.kind(declared.kind).exists {
            Some(exists) if exists == variable => values_of(&declared.default, declared).join(&Values::one(0.0)),
            _ => values_of(&declared.default, declared),
        };
        match entities {
            _ if declared.kind == KindId::WORLD => self.values[variable.index()].clone(),
            Values::Listed(entities) => entities.iter().fold(Values::default(), |all, &entity| {
                all.join(&match Symbol::from_value(entity) {
                    member if members.contains(&member.0) => {
                        values_of(world.starting_value(member, variable), declared)
                    }
                    _ => of_strangers(),
                })
            }),
            Values::Between(range) if range.low < members.start.into() || range.high >= members.end.into() => {
                of_strangers().join(&self.values[variable.index()])
            }
            Values::Between(_) => self.values[variable.index()].clone(),
        }
    }

    pub fn holders(&self, modifier: ModifierId) -> &Values {
        &self.holders[modifier.index()]
    }
}

fn values_of(value: &Value, variable: &Variable) -> Values {
    match value {
        Value::Scalar(value) => Values::one(*value),
        Value::Set(members) => Values::of_symbols(members.iter().copied()),
        Value::List { .. } => Values::default(),
        Value::PerEntity { values } => {
            values.iter().fold(values_of(&variable.default, variable), |all, it| all.join(&Values::one(it.1)))
        }
    }
}
