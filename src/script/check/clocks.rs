//! Tells an author where a monthly clock is coarser than the script seems to expect.

use super::Checker;
use crate::model::{Event, ExprKind, Trigger, Unit};
use crate::source::Diagnostic;

/// In months. Up to this, the wait for the next month is a large part of the whole.
const SHORT_MTTH: f64 = 2.0;
/// A generated mod can have any number of short clocks, and the advice is the same for each.
const MOST_NOTES: usize = 1000;

impl Checker<'_> {
    pub(super) fn check_clocks(&mut self, events: &[Event]) {
        let monthly = events.iter().filter_map(Event::mtth).filter(|mtth| mtth.unit != Unit::Days);
        for mtth in monthly.filter(|mtth| mtth.amount > 0.0 && mtth.months() <= SHORT_MTTH).take(MOST_NOTES) {
            let message = "an `mtth` this short waits for the month, as its clock is rolled only when one opens";
            let days = (mtth.months() / Unit::Days.to_months(1.0)).round().max(1.0);
            let help = format!("one in days is rolled every day: `days = {days}`");
            self.diagnostics.push(Diagnostic::remark("short-mtth", message).at(mtth.span).help(help));
        }
        if self.uses.reads_day {
            events.iter().filter(|event| !event.is_daily()).for_each(|event| self.check_day(event));
        }
    }

    fn check_day(&mut self, event: &Event) {
        let mut conditions = vec![&event.eligibility];
        let (label, help) = match &event.trigger {
            Trigger::FiredOnly => return,
            Trigger::Mtth(mtth) => {
                conditions.extend(mtth.factors.iter().flat_map(|factor| [&factor.value, &factor.when]));
                ("its clock is rolled only on the 1st", "give the `mtth` in `days`, so that it is rolled every day")
            }
            Trigger::Decision { willing } => {
                conditions.push(willing);
                ("a decision is weighed only on the 1st", "take it from `on day { ... }`, with `takeDecision`")
            }
        };
        let mut first = None;
        for condition in conditions {
            condition.walk(&mut |part| first = first.or(matches!(part.kind, ExprKind::Day).then_some(part.span)));
        }
        if let Some(span) = first {
            let diagnostic =
                Diagnostic::warning("monthly-day", format!("`{}` reads `day`, but goes by the month", event.id));
            self.diagnostics.push(diagnostic.at(span).label(label).help(help));
        }
    }
}
