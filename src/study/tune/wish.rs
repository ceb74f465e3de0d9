//! A goal made from a few words: this event, this likely, by this date.

use crate::model::{Binary, Date, EventId, Expr, ExprKind, Goal, History, Measure, Model, Symbol, Target, Tunable};
use crate::source::percent;

/// The wanted range reaches this far to each side, or less near 0 and 1.
const TOLERANCE: f64 = 0.02;

/// A wish for an event to have happened by a date, in some share of campaigns.
#[derive(Clone, Copy, Debug)]
pub struct Wish {
    /// From [`Model::event_named`].
    pub event: EventId,
    /// To any nation, if `None`.
    pub nation: Option<Symbol>,
    /// From 0 to 1. A half makes the date the median.
    pub chance: f64,
    /// The end of the campaign, if `None`.
    pub before: Option<Date>,
}

impl Wish {
    /// A goal that tunes the event's own mean time.
    pub(crate) fn goal(&self, model: &Model) -> Goal {
        let (event, date) = (model.event(self.event), self.before.unwrap_or(model.calendar.end_date()));
        let expr = |kind: ExprKind| Expr::new(kind, event.span);
        let first = match self.nation {
            Some(nation) => {
                let target = Target::Named(event.kind, Box::new(Expr::constant(nation.value(), event.span)));
                ExprKind::Within(target, Box::new(expr(ExprKind::History(History::FirstFired, self.event))))
            }
            None => ExprKind::WorldHistory(History::FirstFired, self.event),
        };
        let nearest_end = self.chance.min(1.0 - self.chance);
        let reach = if nearest_end == 0.0 { TOLERANCE / 2.0 } else { TOLERANCE.min(nearest_end / 2.0) };
        let whom = self.nation.map(|nation| format!(" for {}", model.world.text(nation))).unwrap_or_default();
        Goal {
            name: format!("{} of campaigns see {}{whom} before {date}", percent(self.chance), event.id),
            measure: Measure::Chance,
            expr: Expr::binary(Binary::Less, expr(first), Expr::constant(date.years(), event.span), event.span),
            nation: self.nation,
            given: None,
            between: Some([-reach, reach].map(|side| (((self.chance + side) * 1e9).round() / 1e9).clamp(0.0, 1.0))),
            tune: vec![Tunable::Mtth(self.event)],
        }
    }
}
