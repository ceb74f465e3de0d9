//! A checked program and the world it starts in. Front ends build one; nothing later knows which front end did.
//!
//! Every value is an `f64`: a boolean is 0 or 1, and a string is the number of its [`Symbol`].

mod calendar;
mod event;
mod experiment;
#[doc(hidden)]
mod expr;
#[doc(hidden)]
mod game;
#[doc(hidden)]
pub mod limits;
mod names;
#[doc(hidden)]
mod origin;
mod outlook;
mod owner;
mod progress;
mod range;
#[doc(hidden)]
mod statement;
mod terms;
mod tunable;
mod world;

pub use calendar::{Calendar, Date, Day, Month, TICKS_PER_MONTH, Unit};
pub use event::{Event, EventOption, Grade, Mtth, NameForm, Role, TextField, Through};
pub use experiment::{Annal, Assumption, Constant, Goal, Law, Measure};
pub use names::{EventId, KindId, ModifierId, Symbol, VariableId};
pub use outlook::{Supposed, Urgency};
pub use progress::{Cause, Resumed};
pub use tunable::Tunable;
pub use world::{Kind, Type, Value, Variable, World};
// The command line and the tests' simulator read these, but they change whenever the language does.
pub(crate) use {
    event::named,
    game::{Game, GameState, StandInId, Supplied, Unplayed},
    names::Names,
    origin::{Origin, Reload},
    outlook::{Need, Outlook, SUPPOSED, Supplier, Way, Ways},
    owner::Owner,
    progress::{Delivery, Instant, OpenChoice, Past, Progress, RESUMED, SavedClock},
    range::Range,
    statement::WriteKind,
    terms::{Spelling, Terms},
    world::Entity,
};
#[doc(hidden)]
pub use {
    event::{Admission, Factor, Placeholder, Trigger},
    experiment::{Action, Choice, NOT_STARTED, Series},
    expr::{Aggregate, Binary, Expr, ExprKind, History, Target, Unary},
    game::Basis,
    names::{SeriesId, Site, name_key},
    origin::quoted,
    outlook::{Allowance, Problem},
    statement::{Draw, Duration, Period, Rule, Statement, StatementKind},
    terms::Marker,
    world::Spares,
};

use std::sync::Arc;

use crate::source::{Diagnostic, Error, Sources, nearest};

/// Everything that a campaign depends on.
#[derive(Clone, Debug)]
pub struct Model {
    /// The files that it was read from, which spans point into.
    pub sources: Arc<Sources>,
    #[doc(hidden)]
    pub origin: Origin,
    /// When a campaign starts, and how long it runs.
    pub calendar: Calendar,
    /// With a campaign's number, it decides every draw.
    pub seed: u64,
    /// How a mean time to happen becomes a chance.
    pub law: Law,
    /// Daily clocks are rolled on the first day and then every so many, each time for that many days' hazard.
    pub days_between_rolls: u32,
    /// Those that the scripts declare.
    pub constants: Vec<Constant>,
    /// The entities and variables, as every campaign finds them at the start.
    pub world: World,
    /// Events and decisions, in byte order of their ids, which is the order that settles ties.
    pub events: Vec<Event>,
    #[doc(hidden)]
    pub rules: Vec<Rule>,
    #[doc(hidden)]
    pub choices: Vec<Choice>,
    #[doc(hidden)]
    pub actions: Vec<Action>,
    /// The scenario's own, and the questions that it was loaded with.
    pub goals: Vec<Goal>,
    /// Expressions that a study wants to evaluate for any entity at any time.
    #[doc(hidden)]
    pub probes: Vec<Expr>,
    #[doc(hidden)]
    pub series: Vec<Series>,
    /// In the order of their dates.
    pub annals: Vec<Annal>,
    /// What the author did not state, and portent had to suppose.
    pub assumptions: Vec<Assumption>,
    #[doc(hidden)]
    pub game: Arc<Game>,
    #[doc(hidden)]
    pub outlook: Arc<Outlook>,
    /// The save that campaigns start from, if any. The world then starts with the saved values and modifiers.
    pub resumed: Option<Arc<Resumed>>,
}

/// In a comment within an event, this says that it is meant to come again and again.
pub(crate) const REPEAT_MARK: &str = "portent: repeats";

impl Model {
    /// Panics if the id is of another model and out of range.
    pub fn event(&self, id: EventId) -> &Event {
        &self.events[id.index()]
    }

    /// A command that opens this scenario again with the same what-ifs and seed, such as `command("why", &[id])`.
    pub(crate) fn command(&self, verb: &str, arguments: &[&str]) -> String {
        self.origin.command(verb, self.seed, arguments)
    }

    /// A measure of the memory that a campaign needs.
    pub(crate) fn load(&self) -> usize {
        let world = &self.world;
        let members = |kind: KindId| world.kind(kind).members.len();
        let of_variable = |variable: &Variable| match variable.per {
            _ if matches!(variable.of_type, Type::Set | Type::List) => limits::HEAVY_LOAD,
            keys => keys.map_or(1, members),
        };
        let variables: usize = world.variables.iter().map(|it| members(it.kind).max(1) * of_variable(it)).sum();
        let of_event = |event: &Event| if event.has_a_clock() { limits::HEAVY_LOAD } else { 1 };
        let pairs: usize = self.events.iter().map(|event| members(event.kind) * of_event(event)).sum();
        variables + pairs + (world.actors() - 1) * world.modifiers.count()
    }

    /// The indexes of the actions that run at this very moment.
    pub(crate) fn actions_at(&self, date: Date) -> impl Iterator<Item = u32> {
        (0..).zip(&self.actions).filter(move |(_, action)| action.date == date).map(|(index, _)| index)
    }

    /// The statements of every event, rule and action.
    pub(crate) fn bodies(&self) -> impl Iterator<Item = &[Statement]> {
        Owner::played(self).flat_map(|owner| owner.bodies(self)).map(|(_, body)| body)
    }

    /// If a test is that of a branch of a `draw`: the sum of the weights up to that branch. Both of its sides then have
    /// the place of the branch's weight.
    pub(crate) fn drawn_below<'e>(&self, test: &'e Expr) -> Option<&'e Expr> {
        let ExprKind::Binary(Binary::Less, drawn, bound) = &test.kind else { return None };
        let is_unwritten = drawn.span == test.span && bound.span == test.span && self.game.is_absent();
        self.world.local_read_by(drawn).filter(|_| is_unwritten).map(|_| &**bound)
    }

    /// What to call any one of its rules.
    pub(crate) fn rule_noun(&self) -> &str {
        let is_monthly = |rule: &Rule| rule.period == Period::Month;
        if self.game.is_absent() && !self.rules.iter().all(is_monthly) { "a rule" } else { &self.world.terms.rule }
    }

    /// Whether an event holds the [`REPEAT_MARK`], in any capitals and spacing.
    pub(crate) fn is_meant_to_repeat(&self, id: EventId) -> bool {
        let bare = |text: &str| text.to_ascii_lowercase().replace([' ', '\t'], "");
        bare(self.sources.text(self.event(id).definition)).contains(&bare(REPEAT_MARK))
    }

    /// An error that can quote this model's files.
    pub fn error(&self, diagnostic: Diagnostic) -> Error {
        Error { diagnostics: vec![diagnostic], sources: self.sources.clone() }
    }

    /// The event with this id, or an error that offers the nearest.
    pub fn event_named(&self, id: &str) -> Result<EventId, Error> {
        let ids = self.events.iter().map(|event| event.id.as_str());
        self.find_event(id).ok_or_else(|| unknown("unknown-event", "event or decision", id, ids))
    }

    /// The nation with this id, or an error that offers the nearest.
    pub fn nation_named(&self, id: &str) -> Result<Symbol, Error> {
        self.world.find_nation(id).ok_or_else(|| unknown("unknown-nation", "nation", id, self.world.nation_ids()))
    }

    /// The event or decision with this id, if there is one.
    pub fn find_event(&self, id: &str) -> Option<EventId> {
        self.events.binary_search_by(|event| event.id.as_str().cmp(id)).ok().map(EventId::new)
    }
}

pub(crate) fn unknown<'a>(code: &'static str, noun: &str, id: &str, known: impl Iterator<Item = &'a str>) -> Error {
    Diagnostic::error(code, format!("there is no {noun} `{id}`")).did_you_mean(nearest(id, known)).into()
}
