//! What follows from the people and the cores of provinces, worked out anew in the month after it may have changed.

use super::env::Environment;
use super::fields::Field::*;
use super::fields::{Field, NATION, POP, PROVINCE};
use super::shorthand::*;
use crate::model::{Expr, KindId};

/// Only for the fields that some script reads.
pub fn take(env: &Environment) -> Statements {
    let (mut of_a_country, mut of_a_state, mut of_a_province) =
        (Statements::new(), Statements::new(), Statements::new());
    for (of_a_pop, national, local) in
        [(PopCulture, LargestCulture, StateCulture), (PopReligion, LargestReligion, StateReligion)]
    {
        if env.is_required(national) {
            of_a_country.extend(steps([set(Me, ID), largest(Provinces.of(Me), of_a_pop), update(national, Peer)]));
        }
        if env.is_required(local) {
            let note = each(PROVINCE, StateMates, true, [update(local, Peer)]);
            of_a_state.extend(steps([set(Land, ID), largest(StateMates.in_province(Land), of_a_pop), note]));
        }
    }
    if env.is_required(CoreCultures) {
        let gather = each(NATION, CoreOf, true, [include(Found, PrimaryCulture)]);
        of_a_province = steps([clear(Found), gather, set(CoreCultures, Found)]);
    }
    steps([
        refresh(NATION, Resized, true, of_a_country),
        refresh(PROVINCE, ResizedStates, StateCapital, of_a_state),
        refresh(PROVINCE, Reclaimed, true, of_a_province),
    ])
}

/// Runs a body for those that have `changed`, or in the first month for all that pass `at_first`.
fn refresh(kind: KindId, changed: Field, at_first: impl IntoExpr, body: Statements) -> Statements {
    if body.is_empty() {
        return body;
    }
    let body: Routine = body.into();
    let first = visit(kind, None, at_first, None, run(&body));
    steps([when_else(Started, [each(kind, changed, true, [run(&body)])], [first]), clear(changed)])
}

/// Puts in `Peer` the culture or religion that most people have. It stops once those not yet counted are too few to
/// change the answer: `Total` is their number, and `Pick` that of the largest so far.
fn largest(provinces: Expr, of_a_pop: Field) -> Statements {
    let count = [
        set(Other, of_a_pop),
        include(Found, Other),
        set(Count, (&provinces).sum(Pops.sum(PopSize.times(of_a_pop.equals(Other))))),
        set(Total, Total.minus(Count)),
        when(Count.above(Pick), [set(Pick, Count), set(Peer, Other)]),
    ];
    let is_new = all_of([Total.above(Pick), of_a_pop.names_someone(), not(Found.has(of_a_pop))]);
    let search = when(Total.above(Pick), [each(POP, Pops, true, [when(is_new, count)])]);
    steps([
        clear(Found),
        set(Peer, NOBODY),
        set(Pick, 0.0),
        set(Total, (&provinces).sum(Population)),
        each(PROVINCE, provinces, true, [search]),
    ])
}
