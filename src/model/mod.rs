//! A checked program and the world it starts in. Front ends build one; nothing later knows which front end did.
//!
//! Every value is an `f64`: a boolean is 0 or 1, and a string is the number of its [`Symbol`].

mod calendar;
mod event;
mod experiment;
mod expr;
mod game;
pub mod limits;
mod names;
mod origin;
mod outlook;
mod range;
mod statement;
mod terms;
mod world;

pub use calendar::{Calendar, Date, Month, TICKS_PER_MONTH, Unit};
pub use event::{Admission, Event, EventOption, Factor, Grade, Mtth, Through, Trigger, named};
pub use experiment::{Action, Annal, Assumption, Choice, Goal, Law, Measure, Series};
pub use expr::{Aggregate, Binary, Expr, ExprKind, Family, History, Target, Unary};
pub use game::{Basis, Game, GameState, StandInId, Unplayed};
pub use names::{EventId, KindId, ModifierId, Names, SeriesId, Site, Symbol, VariableId, name_key};
pub use origin::{Origin, quoted};
pub use outlook::{Allowance, Need, Outlook, Problem, SUPPOSED, Supplier, Supposed, Urgency, Way, Ways};
pub use range::Range;
pub use statement::{Duration, Rule, Statement, StatementKind};
pub use terms::{Marker, Spelling, Terms};
pub use world::{Entity, Kind, Type, Value, Variable, World};

use std::sync::Arc;

use crate::source::{Diagnostic, Error, Sources, nearest};

/// Everything that a campaign depends on.
#[derive(Clone, Debug)]
pub struct Model {
    pub sources: Arc<Sources>,
    pub origin: Origin,
    pub calendar: Calendar,
    pub seed: u64,
    pub law: Law,
    pub world: World,
    /// Events and decisions, in byte order of their ids, which is the order that settles ties.
    pub events: Vec<Event>,
    pub rules: Vec<Rule>,
    pub choices: Vec<Choice>,
    pub actions: Vec<Action>,
    pub goals: Vec<Goal>,
    /// Expressions that a study wants to evaluate for any entity at any time.
    pub probes: Vec<Expr>,
    pub series: Vec<Series>,
    /// In the order of their dates.
    pub annals: Vec<Annal>,
    /// What the author did not state, and portent had to suppose.
    pub assumptions: Vec<Assumption>,
    pub game: Arc<Game>,
    pub outlook: Arc<Outlook>,
}

/// In a comment within an event, this says that it is meant to come again and again.
pub const REPEAT_MARK: &str = "portent: repeats";

impl Model {
    pub fn event(&self, id: EventId) -> &Event {
        &self.events[id.index()]
    }

    /// A command that opens this scenario again with the same what-ifs and seed, such as `command("why", &[id])`.
    pub fn command(&self, verb: &str, arguments: &[&str]) -> String {
        self.origin.command(verb, self.seed, arguments)
    }

    /// A measure of the memory that a campaign needs.
    pub fn load(&self) -> usize {
        let World { variables, modifiers, .. } = &self.world;
        let sets = variables.iter().filter(|variable| variable.of_type == Type::Set).count();
        let heavy = (self.events.len() + sets) * limits::HEAVY_LOAD;
        self.world.nations().len() * (heavy + variables.len() - sets + modifiers.count())
    }

    /// The statements of every event, rule and action.
    pub fn bodies(&self) -> impl Iterator<Item = &[Statement]> {
        let others = self.rules.iter().map(|rule| &rule.body).chain(self.actions.iter().map(|action| &action.effect));
        self.events.iter().flat_map(Event::bodies).map(|body| body.1).chain(others.map(Vec::as_slice))
    }

    /// Whether an event holds the [`REPEAT_MARK`], in any capitals and spacing.
    pub fn is_meant_to_repeat(&self, id: EventId) -> bool {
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

    pub fn find_event(&self, id: &str) -> Option<EventId> {
        self.events.binary_search_by(|event| event.id.as_str().cmp(id)).ok().map(EventId::new)
    }
}

fn unknown<'a>(code: &'static str, noun: &str, id: &str, known: impl Iterator<Item = &'a str>) -> Error {
    Diagnostic::error(code, format!("there is no {noun} `{id}`")).did_you_mean(nearest(id, known)).into()
}
