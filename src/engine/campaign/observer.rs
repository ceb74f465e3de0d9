//! How a study watches a campaign. A method that it leaves alone costs nothing.

use crate::engine::evaluate::{Evaluator, Frame, Scratch};
use crate::engine::program::{EntityAddr, Flag, Program};
use crate::engine::state::{Cause, Store};
use crate::model::{Date, EventId, KindId, ModifierId, Symbol, TextField, Type, Value, VariableId};
use crate::source::number;

/// An event that happens, or a decision that is taken.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Firing {
    /// Its index in the campaign's log, from 0.
    pub number: u64,
    /// When it happens.
    pub date: Date,
    /// The nation or the province that it happens to.
    pub entity: Symbol,
    /// For [`Model::event`](crate::model::Model::event).
    pub event: EventId,
    /// What brought it about.
    pub cause: Cause,
    /// The number of the firing that caused it.
    pub parent: Option<u64>,
    /// That firing's event.
    pub sender: Option<EventId>,
}

/// An event that came up or was fired, but was not allowed to happen.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Lapse {
    /// The nation or the province that it came to.
    pub entity: Symbol,
    /// For [`Model::event`](crate::model::Model::event).
    pub event: EventId,
    /// What made it due.
    pub cause: Cause,
    /// The entity that fired it, or else its own.
    pub from: Symbol,
    /// Something fired it, so it was checked as a fired event is.
    pub was_sent: bool,
}

/// What an effect did.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Change {
    /// A variable took a new value.
    Assigned {
        /// Its [`Type`] says how to read the two values.
        variable: VariableId,
        /// The value that it had.
        before: f64,
        /// The value that it has now.
        after: f64,
    },
    /// A variable that has a value for each entity of a kind took a new one for one of them.
    AssignedElement {
        /// Its [`Type`] says how to read the two values.
        variable: VariableId,
        /// The entity that the value is for.
        key: Symbol,
        /// The value that it had.
        before: f64,
        /// The value that it has now.
        after: f64,
    },
    /// The entity has been made.
    Created,
    /// A set gained or lost a member.
    Included {
        /// The variable that holds it.
        set: VariableId,
        /// The string that came or went.
        member: Symbol,
        /// It came, rather than went.
        included: bool,
    },
    /// With the number of monthly rolls that will see it, unless it stays for good.
    ModifierAdded(ModifierId, Option<u32>),
    /// It lasts for the rest of the day, and so many more.
    ModifierAddedForDays(ModifierId, u32),
    /// The entity no longer has the modifier.
    ModifierRemoved(ModifierId),
}

/// Hears of what happens in a campaign, in order.
#[allow(unused_variables)]
pub trait Observer {
    /// If this is false as a campaign starts, [`rolling`](Self::rolling) and [`month_ended`](Self::month_ended) need
    /// not be called, which saves time in a small world.
    fn watches_months(&self) -> bool {
        true
    }

    /// The month has opened, and the state is as the roll sees it.
    fn rolling(&mut self, view: &mut View) {}

    /// If this is true as a month opens, [`rolling_day`](Self::rolling_day) is called, and no quiet day can be skipped.
    fn watches_days(&self) -> bool {
        false
    }

    /// A day has opened, and the state is as the daily clocks' roll sees it. A mod with no such clock has no such roll.
    fn rolling_day(&mut self, view: &mut View) {}

    /// An event that was fired has come to an entity, and is about to be checked.
    fn arriving(&mut self, event: EventId, frame: &Frame, view: &mut View) {}

    /// An event was due, but its checks failed, so it does not happen.
    fn lapsed(&mut self, lapse: &Lapse, view: &mut View) {}

    /// Called before any of the firing's effects run.
    fn fired(&mut self, firing: &Firing) {}

    /// The firing's `immediate` has run, and its option is about to be chosen. `from` is as in a [`Lapse`].
    fn choosing(&mut self, firing: &Firing, from: Symbol, view: &mut View) {}

    /// `option` counts from 0. `overruled` says that the scenario pinned another, which was not available.
    fn chose(&mut self, firing: &Firing, option: u32, overruled: bool) {}

    /// An action of the scenario is about to run for a nation, or for [`Symbol::NOBODY`] if it needs none.
    fn acting(&mut self, action: usize, entity: Symbol) {}

    /// An effect of a firing, or else of the latest action, changed an entity. The world is [`Symbol::NOBODY`].
    /// Of a link and its inverse, only the one that the effect names is told.
    fn changed(&mut self, firing: Option<u64>, secret: bool, entity: Symbol, change: Change) {}

    /// An effect, an action or a rule has come to a [`Checkpoint`](crate::model::StatementKind::Checkpoint).
    #[doc(hidden)]
    fn reached(&mut self, checkpoint: u32, frame: &Frame, date: Date, view: &mut View) {}

    /// Everything that was due in the month has happened.
    fn month_ended(&mut self, view: &mut View) {}
}

/// Of what rules do, an observer hears only of checkpoints.
pub(super) struct OnlyCheckpoints<'a>(pub &'a mut dyn Observer);

impl Observer for OnlyCheckpoints<'_> {
    fn reached(&mut self, checkpoint: u32, frame: &Frame, date: Date, view: &mut View) {
        self.0.reached(checkpoint, frame, date, view);
    }
}

/// Watches nothing.
impl Observer for () {
    fn watches_months(&self) -> bool {
        false
    }
}

/// A look at a campaign's state.
pub struct View<'a> {
    pub(super) program: &'a Program,
    pub(super) store: &'a Store,
    pub(super) scratch: &'a mut Scratch,
}

impl View<'_> {
    /// The value of a goal's expression.
    pub fn goal(&mut self, goal: usize) -> f64 {
        let frame = self.frame_of(goal);
        Evaluator::new(self.program, self.store, self.scratch).value(self.program.goals[goal].0, &frame)
    }

    /// Whether a goal's `given` holds.
    pub fn counts_for(&mut self, goal: usize) -> bool {
        let frame = self.frame_of(goal);
        let mut evaluator = Evaluator::new(self.program, self.store, self.scratch);
        self.program.goals[goal].1.is_none_or(|given| evaluator.holds(given, &frame))
    }

    /// An entity as the one that has an event, which `from` sent.
    #[inline]
    #[doc(hidden)]
    pub fn frame(&self, entity: Symbol, from: Symbol) -> Frame {
        Frame { from: self.addr(from), ..Frame::of(self.addr(entity)) }
    }

    /// The value of one of the model's probes in each of several frames.
    #[inline(never)]
    #[doc(hidden)]
    pub fn probe(&mut self, probe: usize, frames: &[Frame], values: &mut [f64]) {
        let mut evaluator = Evaluator::new(self.program, self.store, self.scratch);
        evaluator.values(self.program.probes[probe], frames.iter().copied(), values);
    }

    /// The frame within the entity that a probe names, if it names one; with a `kind`, one of that kind.
    #[doc(hidden)]
    pub fn enter(&mut self, probe: usize, kind: Option<KindId>, frame: &Frame) -> Option<Frame> {
        let id = Evaluator::new(self.program, self.store, self.scratch).value(self.program.probes[probe], frame);
        let layout = &self.program.layout;
        Some(Frame { scope: kind.map_or_else(|| layout.find_any(id), |kind| layout.find(kind, id))?, ..*frame })
    }

    /// Adds the frame within each member of the set that a probe gives.
    #[doc(hidden)]
    pub fn visit_members(&mut self, probe: usize, frame: &Frame, visits: &mut Vec<Frame>) {
        let (program, mut evaluator) = (self.program, Evaluator::new(self.program, self.store, self.scratch));
        let set = evaluator.value(program.probes[probe], frame);
        let addrs = evaluator.members(set).iter().map(|member| program.layout.addrs[member.index()]);
        visits.extend(addrs.map(|addr| frame.visiting(addr, program)));
    }

    /// Adds the frame within each entity of a kind that exists.
    #[doc(hidden)]
    pub fn visit_existing(&self, kind: KindId, frame: &Frame, visits: &mut Vec<Frame>) {
        visits.extend(self.program.existing(kind, self.store).map(|addr| frame.visiting(addr, self.program)));
    }

    fn frame_of(&self, goal: usize) -> Frame {
        Frame::of(self.addr(self.program.model.goals[goal].nation.unwrap_or(Symbol::NOBODY)))
    }

    fn addr(&self, entity: Symbol) -> EntityAddr {
        self.program.layout.addrs[entity.index()]
    }

    /// A variable of an entity, or of the world if `entity` is [`Symbol::NOBODY`].
    pub fn value(&self, entity: Symbol, variable: VariableId) -> Value {
        let (world, layout, addr) = (&self.program.model.world, &self.program.layout, self.addr(entity));
        let (declared, column) = (world.variable(variable), layout.variables[variable.index()].column);
        let cell = match (declared.is_local, declared.of_type) {
            (true, Type::Set) => column.0.into(),
            (true, _) => self.scratch.locals[column.index()],
            _ => self.store.get(addr, column),
        };
        match (declared.per, declared.of_type) {
            (Some(keys), _) => {
                let element =
                    |key: Symbol| self.store.get(addr, layout.element(layout.elements(variable, keys), key.value()));
                let values = world.kind(keys).members().map(|key| (key, element(key)));
                Value::PerEntity { values: values.filter(|it| it.1 != cell).collect() }
            }
            (_, Type::List) => Value::List { items: self.store.lists[cell as usize].clone() },
            (_, Type::Set) => Value::Set(self.store.sets.members(cell).iter().collect()),
            _ => Value::Scalar(cell),
        }
    }

    /// One of the texts of the event that is happening, with the present values in place of its placeholders.
    #[doc(hidden)]
    pub fn text(&mut self, id: EventId, field: TextField, frame: &Frame) -> Option<String> {
        let (world, event) = (&self.program.model.world, self.program.model.event(id));
        let (written, mut text, mut done) = (event.text(field)?, String::new(), 0);
        let placeholders = event.placeholders.iter().zip(&self.program.placeholders[id.index()]);
        for (placeholder, &code) in placeholders.filter(|it| it.0.field == field) {
            let value = Evaluator::new(self.program, self.store, self.scratch).value(code, frame);
            let name = |symbol: Symbol| world.display_name(symbol, placeholder.form);
            text += &written[std::mem::replace(&mut done, placeholder.bytes.end)..placeholder.bytes.start];
            match placeholder.of_type {
                Type::Number | Type::List => text += &number(value),
                Type::Boolean => text += if value == 0.0 { "false" } else { "true" },
                Type::String => text += name(Symbol::from_value(value)),
                Type::Set => {
                    text += &self.store.sets.members(value.abs()).iter().map(name).collect::<Vec<_>>().join(", ")
                }
            }
        }
        Some(text + &written[done..])
    }

    /// Whether an entity has the modifier now.
    pub fn has_modifier(&self, entity: Symbol, modifier: ModifierId) -> bool {
        entity.index() < self.program.model.world.actors() && self.store.flags.get(entity, Flag::of(modifier))
    }
}
