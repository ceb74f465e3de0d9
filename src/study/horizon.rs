//! The date after which nothing can change a goal's answer, so that a study need play no further.

use crate::model::{
    Binary, Calendar, Date, Day, Expr, ExprKind, History, KindId, Measure, Model, Month, Statement, StatementKind,
    Target, WriteKind,
};
use crate::sim::Simulator;

/// The same scenario, played only for as long as its goals can tell.
pub fn shortened(simulator: &Simulator) -> Simulator {
    match calendar(simulator.model()) {
        calendar if calendar == simulator.model().calendar => simulator.clone(),
        calendar => Simulator::new(Model { calendar, ..simulator.model().clone() })
            .with_parameters(simulator.parameters().clone()),
    }
}

/// The model's own, unless every goal is settled before that ends.
pub fn calendar(model: &Model) -> Calendar {
    let goals = model.goals.iter().map(|goal| {
        let parts = goal.given.iter().chain([&goal.expr]);
        latest(parts.map(|part| settled_by(part, model))).filter(|_| goal.measure != Measure::Always)
    });
    let (own, years) = (model.calendar, latest(goals).filter(|_| !model.goals.is_empty()));
    let Some(years) = years.filter(|&years| years < own.end_date().years()) else { return own };
    // A campaign has a month at least, and a resumed one the rest of its save's.
    let first = model.progress().map_or(own.start, |saved| Month(saved.at.0));
    let month = Month::containing(years.max(Month(first.0 + 1).years()));
    let days = (month.first_day().0..).map(|day| Day(day).opening());
    let end: Date = { days }.find(|date| date.years() >= years).unwrap_or(own.end_date());
    Calendar::between(own.start, end.min(own.end_date()))
}

fn latest(mut dates: impl Iterator<Item = Option<f64>>) -> Option<f64> {
    dates.try_fold(f64::NEG_INFINITY, |latest, date| Some(latest.max(date?)))
}

/// In years. `None` if its value may change until the end.
fn settled_by(expr: &Expr, model: &Model) -> Option<f64> {
    let of_parts = || latest(expr.parts().into_iter().map(|part| settled_by(part, model)));
    match &expr.kind {
        ExprKind::Constant(_) | ExprKind::Id => Some(f64::NEG_INFINITY),
        ExprKind::Binary(operator, left, right) => {
            let against = |operator: Binary, date: &Expr, bound: &Expr| {
                let bound = bound.as_constant().filter(|bound| !bound.is_nan() && is_a_first_date(date))?;
                Some(if matches!(operator, Binary::Less | Binary::GreaterOrEqual) { bound } else { bound.next_up() })
            };
            let compared = operator
                .mirrored()
                .and_then(|mirrored| against(*operator, left, right).or_else(|| against(mirrored, right, left)));
            compared.or_else(of_parts)
        }
        ExprKind::Unary(..) | ExprKind::And(_) | ExprKind::Or(_) | ExprKind::If(_) | ExprKind::Within(..) => of_parts(),
        ExprKind::Aggregate(_, kind, _) => of_parts().filter(|_| has_fixed_members(*kind, model)),
        _ => None,
    }
}

/// Whether it is a date that is infinite until it comes, and never changes after.
fn is_a_first_date(expr: &Expr) -> bool {
    match &expr.kind {
        ExprKind::History(History::FirstFired, _) | ExprKind::WorldHistory(History::FirstFired, _) => true,
        ExprKind::Within(Target::Named(_, id), inner) => id.as_constant().is_some() && is_a_first_date(inner),
        ExprKind::Binary(Binary::Min | Binary::Max, left, right) => is_a_first_date(left) && is_a_first_date(right),
        _ => false,
    }
}

/// Whether those of a kind that exist at the start, and no others, exist throughout.
pub fn has_fixed_members(kind: KindId, model: &Model) -> bool {
    let (exists, mut is_fixed) = (model.world.kind(kind).exists.map(WriteKind::Sets), true);
    Statement::walk_distinct(model.bodies(), |statement| {
        let is_made = matches!(statement.kind, StatementKind::Create(made, _) if made == kind);
        is_fixed &= !is_made && (exists.is_none() || statement.write_kind() != exists);
    });
    is_fixed
}
