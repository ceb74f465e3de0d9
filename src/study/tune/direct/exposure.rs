//! The chance that an event comes by a date, at every mean time at once.
//!
//! Until it first comes, nothing depends on its mean time M. So campaigns are played with its clock held back, and each
//! gives its *exposure* E: the hazard that the clock would have spent at an M of 1. The clock comes up with a chance of
//! 1 - exp(-E / M). It may then lapse, or come later in the month than the date. Copies of the event that do nothing
//! measure how often, and that is taken off.

use super::super::Technique;
use super::super::objective::Objective;
use super::Method;
use super::records::Records;
use crate::model::{
    Aggregate, Binary, Calendar, Date, Event, EventId, Expr, ExprKind, Factor, Goal, History, KindId, Measure, Model,
    Month, Role, Symbol, Target, Trigger, Tunable,
};
use crate::sim::{HAZARD_UNIT, Simulator};
use crate::source::Error;
use crate::study::record::{self, Plan};
use crate::study::stats::Bounded;
use crate::study::{Estimate, Sample, horizon};

const COPIES: usize = 16;
/// The mean time of the copy that measures the exposure. It hardly ever comes up, and its hazard still has many digits.
const METER_MONTHS: f64 = 65_536.0;
/// A factor that leaves no hazard.
const NEVER: f64 = 1e100;
/// Lapses that take no more than this off the chance are the same at any mean time, for all that a range can tell.
const FEW_LAPSES: f64 = 0.002;
const PACE_STEPS: usize = 8;

pub struct Exposure {
    /// With the event held back, then the meter, and then the copies.
    simulator: Simulator,
    event: EventId,
    nation: Option<Symbol>,
    /// In years.
    date: f64,
    /// Of a mean time that is written as 1.
    months: f64,
}

#[derive(PartialEq)]
pub struct Record {
    /// Something sent the event in time.
    is_sent: bool,
    /// For a mean time that is written as 1.
    exposure: f64,
    played_with: f64,
    /// The share of the copies that came up, but did not happen in time.
    lapses: f64,
    /// The event could come to others than the goal's nation, and what follows from that depends on its mean time.
    is_shared: bool,
}

/// If a goal asks just whether an event comes before a date: to which nation, if not to any, and that date.
fn question(goal: &Goal, event: EventId, model: &Model) -> Option<(Option<Symbol>, f64)> {
    fn read(expr: &Expr, whom: Option<Symbol>, of: (EventId, History), model: &Model) -> Option<(Option<Symbol>, f64)> {
        match &expr.kind {
            &ExprKind::WorldHistory(history, event) if (event, history) == of => Some((None, f64::INFINITY)),
            &ExprKind::History(history, event) if (event, history) == of => Some((whom, f64::INFINITY)),
            ExprKind::Within(Target::Named(KindId::NATION, id), inner) => {
                read(inner, Some(Symbol::from_value(id.as_constant()?)), of, model)
            }
            ExprKind::Binary(Binary::Less, first, date) if of.1 == History::HasFired => {
                Some((read(first, whom, (of.0, History::FirstFired), model)?.0, date.as_constant()?))
            }
            ExprKind::Aggregate(Aggregate::Any, kind, inner) if horizon::has_fixed_members(*kind, model) => {
                let all_exist = model.world.kind(*kind).members().all(|it| model.world.starts_existing(*kind, it));
                read(inner, None, of, model).filter(|it| all_exist && it.0.is_none())
            }
            _ => None,
        }
    }
    let is_plain = goal.measure == Measure::Chance && goal.given.is_none() && goal.between.is_some();
    let (nation, date) = read(&goal.expr, goal.nation, (event, History::HasFired), model).filter(|_| is_plain)?;
    (nation.is_none() || model.event(event).kind == KindId::NATION).then_some((nation, date))
}

impl Exposure {
    /// `None` unless one goal asks when an event first comes, and only its mean time may change.
    pub fn new(objective: &Objective) -> Option<Self> {
        let model = objective.simulator.model();
        let ([parameter], [goal]) = (objective.parameters, &model.goals[..]) else { return None };
        let Tunable::Mtth(id) = parameter.tunable else { return None };
        // A save from within a month holds that month's roll, which the copies had no part in.
        let (nation, date) = question(goal, id, model).filter(|_| model.progress().is_none_or(|it| !it.is_rolled))?;
        let (event, date) = (model.event(id), date.min(model.calendar.end_date().years()));
        let (mtth, span) = (event.mtth()?, event.span);
        let constant = |value: f64| Expr::constant(value, span);
        let all = |parts: Vec<Expr>| Expr::new(ExprKind::And(parts), span);
        let compared = |operator: Binary, kind: ExprKind, value: f64| {
            Expr::binary(operator, Expr::new(kind, span), constant(value), span)
        };

        // Whole months are played, so that every clock which spends hazard is also seen to come up.
        let end = Date { month: Month(model.calendar.end().0), tick: 0 };
        let mut held = Model { calendar: Calendar::between(model.calendar.start, end), ..model.clone() };
        let first = match nation {
            Some(nation) => {
                let target = Target::Named(KindId::NATION, Box::new(constant(nation.value())));
                ExprKind::Within(target, Box::new(Expr::new(ExprKind::History(History::FirstFired, id), span)))
            }
            None => ExprKind::WorldHistory(History::FirstFired, id),
        };
        held.goals[0].expr = compared(Binary::Less, first, date);
        match (nation, &mut held.events[id.index()].trigger) {
            (Some(nation), Trigger::Mtth(mtth)) => {
                for factor in &mut mtth.factors {
                    factor.when =
                        all(vec![compared(Binary::NotEqual, ExprKind::Id, nation.value()), factor.when.clone()]);
                }
                let when = compared(Binary::Equal, ExprKind::Id, nation.value());
                mtth.factors.push(Factor { value: constant(NEVER), when });
            }
            (_, trigger) => *trigger = Trigger::FiredOnly,
        }
        let limits = [
            event.limit.map(|it| compared(Binary::Less, ExprKind::History(History::TimesFired, id), it.into())),
            event
                .global_limit
                .map(|it| compared(Binary::Less, ExprKind::WorldHistory(History::TimesFired, id), it.into())),
        ];
        let whom = nation.map(|nation| compared(Binary::Equal, ExprKind::Id, nation.value()));
        let eligibility =
            all(whom.into_iter().chain(limits.into_iter().flatten()).chain([event.eligibility.clone()]).collect());
        held.events.extend((0..=COPIES).map(|copy| Event {
            id: format!("{}{copy:02} {}", char::MAX, event.id),
            role: Role::Internal,
            eligibility: eligibility.clone(),
            limit: None,
            global_limit: (copy > 0).then_some(1),
            placeholders: Vec::new(),
            immediate: Vec::new(),
            secret: Vec::new(),
            options: Vec::new(),
            ..event.clone()
        }));
        let months = mtth.unit.to_months(mtth.written_unit);
        Some(Self { simulator: Simulator::new(held), event: id, nation, date, months })
    }

    /// The share of its speed at which a clock that never lapsed would have happened as often. By Newton's method.
    fn pace(records: &Records<Record>) -> f64 {
        if records.distinct().all(|it| it.lapses == 0.0) {
            return 1.0;
        }
        let (happened, mut pace) = (records.sum(|it| it.comes_up(it.played_with) - it.lapses), 0.0);
        for _ in 0..PACE_STEPS {
            let rate = |it: &Record| if it.is_sent { 0.0 } else { it.exposure / it.played_with };
            let slope = records.sum(|it| rate(it) * libm::exp(-pace * rate(it)));
            pace += (happened - records.sum(|it| -libm::expm1(-pace * rate(it)))) / slope;
        }
        if pace > 0.0 { pace.min(1.0) } else { 1.0 }
    }

    fn lapse_share(records: &Records<Record>) -> f64 {
        let came_up = records.sum(|it| it.comes_up(it.played_with));
        if came_up > 0.0 { (records.sum(|it| it.lapses) / came_up).min(1.0) } else { 0.0 }
    }
}

impl Record {
    fn comes_up(&self, mean_time: f64) -> f64 {
        if self.is_sent { 0.0 } else { -libm::expm1(-self.exposure / mean_time) }
    }
}

impl Method for Exposure {
    type Record = Record;
    const TECHNIQUE: Technique = Technique::Exposure;

    fn play(&self, values: &[f64], sample: &Sample) -> Result<Option<Vec<Record>>, Error> {
        let mut parameters = self.simulator.parameters().clone();
        let meter = parameters.months.len() - COPIES - 1;
        parameters.months[meter..].fill(values[0] * self.months);
        parameters.months[self.event.index()] = values[0] * self.months;
        parameters.months[meter] = METER_MONTHS;
        let played =
            record::play(&self.simulator.with_parameters(parameters), sample, &Plan::default(), |recorder, ending| {
                let is_sent = recorder.answers()[0] == Some(1.0);
                let copies = (meter + 1..=meter + COPIES).map(EventId::new);
                let lapsed =
                    copies.filter(|&it| recorder.expiries(it, None) > 0 && recorder.first_date(it) >= self.date);
                Record {
                    is_sent,
                    exposure: ending.hazard_spent(EventId::new(meter), None) as f64 * HAZARD_UNIT * METER_MONTHS
                        / self.months,
                    played_with: values[0],
                    lapses: if is_sent { 0.0 } else { lapsed.count() as f64 / COPIES as f64 },
                    is_shared: ending.hazard_spent(self.event, None) > 0,
                }
            });
        Ok(Some(played?.1))
    }

    fn share(&self, records: &Records<Record>, values: &[f64], _: usize, _: f64) -> Bounded {
        // Each campaign's own lapses, and the change from there as if they only slowed the clock.
        let pace = Self::pace(records);
        records.share(|it| {
            let change = it.comes_up(values[0] / pace) - it.comes_up(it.played_with / pace);
            [f64::from(it.is_sent) + it.comes_up(it.played_with) - it.lapses + change, 1.0]
        })
    }

    fn is_portable(&self, records: &Records<Record>) -> bool {
        Self::lapse_share(records) <= FEW_LAPSES && !records.distinct().any(|it| it.is_shared)
    }

    fn event_chance(&self, records: &Records<Record>, values: &[f64]) -> Estimate {
        if self.nation.is_none() { self.share(records, values, 0, 1.0).estimate() } else { Estimate::UNKNOWN }
    }

    fn reached(&self, records: &Records<Record>) -> f64 {
        records.chance(|it| it.is_sent || it.exposure > 0.0).value
    }
}
