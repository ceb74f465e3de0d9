//! What the compiler emits. It never changes, so every campaign on every thread shares one.

mod disassemble;
mod expression;
mod footprint;
mod kernel;
mod layout;
mod network;
mod selection;
mod statement;

pub use self::{expression::*, footprint::*, kernel::*, layout::*, network::*, selection::*, statement::*};
use crate::model::{Date, KindId, Model, Period, SeriesId, Symbol};
use crate::source::Span;

/// A [`Model`] and its bytecode.
#[derive(Debug)]
#[doc(hidden)]
pub struct Program {
    pub(crate) model: Model,
    pub(crate) layout: Layout,
    pub(crate) instructions: Vec<Instruction>,
    /// In order: where each piece of code is written. Only a program that is compiled for a profile has these.
    pub(crate) places: Vec<(Code, Span)>,
    pub(crate) scans: Vec<Scan>,
    pub(crate) rankings: Vec<RankingCode>,
    pub(crate) steps: Vec<Step>,
    pub(crate) selections: Vec<Selection>,
    pub(crate) constant_sets: Vec<ConstantSet>,
    pub(crate) memos: Vec<MemoCode>,
    pub(crate) loops: Vec<EntityLoop>,
    /// By step.
    pub(crate) step_spans: Vec<Span>,
    pub(crate) aggregate_slots: usize,
    /// The distinct ranges that columns are tested against.
    pub(crate) ranges: Vec<(f64, f64)>,
    /// By entity: its part in the key of a draw.
    pub(crate) entity_keys: Vec<u64>,
    pub(crate) events: Vec<EventCode>,
    /// By event: the same of each option, if the highest roll is taken.
    pub(crate) option_keys: Vec<Box<[u64]>>,
    /// Whether decisions go in any order but that of their ids.
    pub(crate) has_precedence: bool,
    /// For each kind of entity: one for its monthly clocks and one for its daily ones, if it has any.
    pub(crate) networks: Vec<Network>,
    /// In order: each month in which a world column that the calendar writes takes a new value.
    pub(crate) timeline: Vec<(u32, Column, f64)>,
    /// The series of journals that scripts start, each with its column. No timeline can hold these.
    pub(crate) started_series: Vec<(SeriesId, Column)>,
    /// The world's column for the day of the month, if anything reads it.
    pub(crate) day_column: Option<Column>,
    /// Something can happen as a day opens. If not, only months are opened.
    pub(crate) has_days: bool,
    /// The simultaneous rules of the world, and of the other kinds.
    pub(crate) world_rules: Vec<(Period, StepRange)>,
    pub(crate) rules: Vec<RuleCode>,
    /// The other rules, in the order in which they run.
    pub(crate) sequential_rules: Vec<(Period, KindId, StepRange)>,
    pub(crate) actions: Vec<StepRange>,
    /// By goal: its expression and its `given`.
    pub(crate) goals: Vec<(Code, Option<Code>)>,
    pub(crate) probes: Vec<Code>,
    /// By event: the code of each of its placeholders.
    pub(crate) placeholders: Vec<Box<[Code]>>,
    /// The modifiers that are ever added for a time.
    pub(crate) timed: Vec<Flag>,
    /// By flag: its index among those.
    pub(crate) timers: Vec<Option<u32>>,
}

impl Program {
    pub fn model(&self) -> &Model {
        &self.model
    }

    /// How many times a network is rolled in a campaign.
    pub(crate) fn rolls(&self, network: &Network) -> u32 {
        let Model { calendar, days_between_rolls, .. } = self.model;
        if network.is_daily { calendar.days().div_ceil(days_between_rolls) } else { calendar.months }
    }

    /// When one of those rolls is made, counting from 0.
    pub(crate) fn date_of_roll(&self, network: &Network, roll: u32) -> Date {
        let Model { calendar, days_between_rolls, .. } = self.model;
        match network.is_daily {
            true => calendar.day(roll * days_between_rolls).opening(),
            false => Date { month: calendar.month(roll), tick: 0 },
        }
    }
}

/// What happens when an event does.
#[derive(Debug, Default)]
#[repr(align(128))]
pub struct EventCode {
    /// Its part in the key of a draw.
    pub key: u64,
    /// Whether it may happen now.
    pub allowed: Option<Code>,
    /// The same, when something fires it.
    pub admitted: Option<Code>,
    pub once_a_day: bool,
    pub waits: bool,
    pub has_parameters: bool,
    pub forwarded_by: Option<Column>,
    /// `allowed` reads only its own entity and the world.
    pub self_contained: bool,
    /// What it reads of those.
    pub reads: [Footprint; 2],
    pub is_decision: bool,
    /// Added to an entity's symbol, the index of its count of firings. It is 0 if the event happens at most once, and
    /// so needs no count.
    pub counter: u32,
    /// The firing that reaches its limit, or 0; and the flag to set then.
    pub exhausts: (u32, Flag),
    /// It has `records`, or statements that run before its choice.
    pub has_prologue: bool,
    pub records: Box<[HistoryUpdate]>,
    pub immediate: StepRange,
    pub secret: StepRange,
    pub options: Box<[OptionCode]>,
    /// For prefetching: where its steps begin.
    pub first_step: u32,
    /// Every option is always available, with a weight that is known in advance.
    pub fixed_odds: bool,
    /// Pinned options, sorted by entity; [`Symbol::NOBODY`] stands for all the others.
    pub pins: Box<[(Symbol, u32)]>,
}

/// What to record when an event fires. Only history that something reads is kept.
#[derive(Clone, Copy, Debug)]
pub enum HistoryUpdate {
    Fired(Flag),
    Times(Column),
    First(Column),
    Last(Column),
    /// These three are columns of the world.
    Total(Column),
    FirstAnywhere(Column),
    LastAnywhere(Column),
}

#[derive(Debug)]
#[repr(align(64))]
pub struct OptionCode {
    pub when: Option<Code>,
    /// `None` if the weight is a plain number, which is a parameter of the run.
    pub weight: Option<Code>,
    pub factors: Box<[FactorCode]>,
    pub chosen: Option<Flag>,
    pub chosen_anywhere: Option<Column>,
    pub effect: StepRange,
    pub secret: StepRange,
}

#[derive(Clone, Copy, Debug)]
pub struct FactorCode {
    pub when: Option<Code>,
    pub value: Code,
}

/// The simultaneous rules of one kind of entity, monthly or daily.
#[derive(Debug)]
pub struct RuleCode {
    pub kind: KindId,
    pub period: Period,
    /// Values to work out once, before any rule has written.
    pub uniforms: Vec<Code>,
    /// Holds `exists` as the month opened, unless every member always exists.
    pub running: Option<Column>,
    pub stages: Vec<RuleStage>,
    /// A scalar stage looks at other entities, so it needs a copy of the state as the month opened.
    pub needs_snapshot: bool,
}

#[derive(Debug)]
pub enum RuleStage {
    Vector(Vec<RuleOp>),
    /// Statements that have no vector form, run for one entity after another.
    Scalar(StepRange),
}
