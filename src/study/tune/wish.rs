//! A goal made from a few words: this event, this likely, by this date.

use crate::model::{
    Binary, Date, EventId, Expr, ExprKind, Goal, History, KindId, Measure, Model, Symbol, Target, Tunable,
};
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
        let whom = self.nation.map(|nation| format!(" for {}", model.world.text(nation))).unwrap_or_default();
        Goal {
            name: format!("{} of campaigns see {}{whom} before {date}", percent(self.chance), event.id),
            measure: Measure::Chance,
            expr: Expr::binary(Binary::Less, expr(first), Expr::constant(date.years(), event.span), event.span),
            nation: self.nation,
            given: None,
            between: Some(around(self.chance)),
            tune: vec![Tunable::Mtth(self.event)],
        }
    }
}

/// The range that a wish for a chance stands for.
pub fn around(chance: f64) -> [f64; 2] {
    let nearest_end = chance.min(1.0 - chance);
    let reach = if nearest_end == 0.0 { TOLERANCE / 2.0 } else { TOLERANCE.min(nearest_end / 2.0) };
    [-reach, reach].map(|side| (((chance + side) * 1e9).round() / 1e9).clamp(0.0, 1.0))
}

/// A goal that an option, counting from 0, is taken in a share of its event's firings. It tunes that option's
/// weight; and the others', if that is not a plain number or they are all 0.
pub fn for_an_option(id: EventId, option: u32, nation: Option<Symbol>, share: f64, model: &Model) -> Goal {
    let event = model.event(id);
    let nation = nation.filter(|_| event.kind == KindId::NATION);
    let history = |history: History| {
        let kind = if nation.is_some() { ExprKind::History(history, id) } else { ExprKind::WorldHistory(history, id) };
        Expr::new(kind, event.span)
    };
    let plain = |option: u32| event.options[option as usize].weight.as_constant();
    let others = || (0..event.options.len() as u32).filter(|&other| other != option);
    let is_alone = others().all(|other| plain(other) == Some(0.0));
    let mut tuned: Vec<u32> =
        others().filter(|&other| is_alone || plain(option).is_none() && plain(other) > Some(0.0)).collect();
    tuned.extend((tuned.is_empty() || plain(option) == Some(0.0)).then_some(option));
    let whose = nation.map(|nation| format!(" for {}", model.world.text(nation))).unwrap_or_default();
    Goal {
        name: format!("{} of firings of {}{whose} take option {}", percent(share), event.id, option + 1),
        measure: Measure::Chance,
        expr: history(History::Chose(option)),
        nation,
        given: Some(history(History::HasFired)),
        between: Some(around(share)),
        tune: tuned.into_iter().map(|option| Tunable::Weight(id, option)).collect(),
    }
}
