//! Run-time errors, and their messages.

use crate::engine::state::AgendaKey;
use crate::model::limits::{MAX_CHAIN_DEPTH, MAX_FIRINGS, MAX_ROUNDS};
use crate::model::{Date, EventId, Kind, Model, Symbol, VariableId};
use crate::source::{Diagnostic, Span, grouped};

/// A campaign that had to stop.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct RunError {
    /// Its number, counting from 0.
    pub campaign: u64,
    /// How far it had got.
    pub date: Date,
    /// Says what happened and where, and how to replay it.
    pub diagnostic: Diagnostic,
}

impl std::fmt::Display for RunError {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "campaign {} stopped on {}: {}", self.campaign, self.date, self.diagnostic)
    }
}

impl std::error::Error for RunError {}

/// A run error that does not yet know its campaign. It is one pointer wide, as every step can return one.
#[derive(Debug)]
pub struct Fault(Box<(Diagnostic, Symbol, Date)>);

/// A fault, with the index in its convoy of the campaign that it stopped.
pub type BatchFault = (usize, Fault);

/// The first mean time, by campaign and in the order of ids, that a roll found to be negative or not a number.
pub type FirstFault = Option<(usize, AgendaKey, Fault)>;

impl Fault {
    #[cold]
    pub fn new(diagnostic: Diagnostic, entity: Symbol, date: Date) -> Self {
        Self(Box::new((diagnostic, entity, date)))
    }

    /// Points at the first factor that is negative or not finite, if one is. `values` has each factor's value.
    pub fn bad_mtth(model: &Model, id: EventId, months: f64, values: &[f64], entity: Symbol, date: Date) -> Self {
        let event = model.event(id);
        let message = format!("the mean time to happen of `{}` came to {}", event.id, described(months));
        let mut diagnostic = Diagnostic::error("bad-mtth", message)
            .at(event.mtth().map_or(event.span, |mtth| mtth.span))
            .help("a factor must stay at 0 or more: give it a `when`, or write `max(0.1, ...)`");
        for (factor, &value) in event.mtth().iter().flat_map(|mtth| &mtth.factors).zip(values) {
            if value < 0.0 || !value.is_finite() {
                let written = diagnostic.span.unwrap_or(event.span);
                diagnostic = diagnostic.at(factor.value.span).label(format!("this factor was {}", described(value)));
                diagnostic = diagnostic.related(written, "it multiplies this");
                break;
            }
        }
        Self::new(diagnostic, entity, date)
    }

    pub fn in_campaign(self, model: &Model, seed: u64, campaign: u64) -> RunError {
        let replay = model.origin.command("run", seed, &["--campaign", &campaign.to_string()]);
        self.with_replay(model, seed, campaign, Some(replay))
    }

    /// `replay` is a command that comes to the same fault, if there is one.
    pub fn with_replay(self, model: &Model, seed: u64, campaign: u64, replay: Option<String>) -> RunError {
        let (diagnostic, entity, date) = *self.0;
        let whom = if entity == Symbol::NOBODY { "the world" } else { model.world.text(entity) };
        let mut diagnostic =
            diagnostic.note(format!("this happened to {whom} on {date}, in campaign {campaign} of seed {seed}"));
        diagnostic.notes.extend(replay.map(|replay| format!("`{replay}` plays that campaign again")));
        RunError { campaign, date, diagnostic }
    }
}

fn described(value: f64) -> String {
    match value {
        _ if value.is_nan() => "no number at all, as 0 / 0 does".into(),
        f64::INFINITY => "infinity".into(),
        f64::NEG_INFINITY => "minus infinity".into(),
        _ => value.to_string(),
    }
}

#[cold]
pub fn not_finite(model: &Model, variable: VariableId, value: f64, span: Span) -> Diagnostic {
    let message = format!("`{}` would become {}", model.world.variable(variable).full_name(), described(value));
    Diagnostic::error("not-finite", message).at(span).help(
        "look for a division by zero, a value that grows without end, or the date of an event that has not fired; \
         guard it with `if`",
    )
}

/// `what` is a weight, a delay or a duration.
#[cold]
pub fn negative(what: &str, value: f64, span: Span) -> Diagnostic {
    Diagnostic::error("negative", format!("this {what} came to {}", described(value)))
        .at(span)
        .help(format!("a {what} must be 0 or more: write `max(0, ...)`"))
}

#[cold]
pub fn endless_loop(span: Span) -> Diagnostic {
    let message = format!("this loop has gone round more than {} times", grouped(MAX_ROUNDS.into()));
    Diagnostic::error("endless-loop", message)
        .at(span)
        .note("the rounds of loops within one another count together")
        .help("have its body change something that its condition tests")
}

#[cold]
pub fn too_many_entities(kind: &Kind, span: Span) -> Diagnostic {
    let (noun, most) = (&kind.noun, kind.spares.as_ref().map_or(0, |spares| spares.members.len()));
    Diagnostic::error(
        "too-many-entities",
        format!("a campaign can create at most {} of `{noun}`", grouped(most as u64)),
    )
    .at(span)
    .label("this would be one more")
    .note("those that no longer exist count too")
    .help(format!("if that many are meant, raise `most` under `[kinds.{noun}]`"))
}

#[cold]
pub fn endless_chain(model: &Model, cycle: &[EventId], span: Span) -> Diagnostic {
    let message = format!("more than {} events fired one another with no delay", grouped(MAX_CHAIN_DEPTH.into()));
    with_cycle(Diagnostic::error("endless-chain", message).at(span), model, cycle)
}

/// `what` says where the events pile up.
#[cold]
pub fn too_many(model: &Model, what: &str, cycle: &[EventId], span: Span) -> Diagnostic {
    let message = format!("more than {} events {what}", grouped(MAX_FIRINGS as u64));
    with_cycle(Diagnostic::error("too-many-firings", message).at(span), model, cycle)
}

fn with_cycle(mut diagnostic: Diagnostic, model: &Model, cycle: &[EventId]) -> Diagnostic {
    if !cycle.is_empty() {
        let ids: Vec<&str> = cycle.iter().map(|&event| model.event(event).id.as_str()).collect();
        diagnostic = diagnostic.note(format!("the cycle is {}", ids.join(" -> ")));
    }
    diagnostic
        .help("give one of the events a delay such as `months = 1`, an `eventRepetitionLimit` or an `eligibility`")
}
