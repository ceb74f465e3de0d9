//! What follows from land, people and cores, worked out anew for whatever has changed since the last time.

use super::env::Environment;
use super::fields::Field::*;
use super::fields::{CULTURE, Field, NAMES, NATION, NUMBER, POP, PROVINCE, TEXT, many, one};
use super::shorthand::*;
use super::start::WorldBuilder;
use crate::model::{Expr, ExprKind, KindId, StatementKind, VariableId};

/// For the world. Of the fields that are costly, it keeps up only those that some script reads.
pub fn rule(env: &Environment, builder: &mut WorldBuilder) -> Statements {
    let (country, state) = (builder.local("country", one(NATION)), builder.local("state", one(PROVINCE)));
    let mut of_a_country = steps([set(country, ID), redraw(country, builder)]);
    let (mut of_a_state, mut of_a_province) = (Statements::new(), Statements::new());
    let census = Census::new(builder);
    for (of_a_pop, national, local) in
        [(PopCulture, LargestCulture, StateCulture), (PopReligion, LargestReligion, StateReligion)]
    {
        if env.is_required(national) {
            of_a_country
                .extend(steps([census.take(Provinces.of(country), of_a_pop), update(national, census.largest)]));
        }
        if env.is_required(local) {
            let note = each(PROVINCE, StateMates, true, [update(local, census.largest)]);
            of_a_state.extend(steps([set(state, ID), census.take(StateMates.in_province(state), of_a_pop), note]));
        }
    }
    if env.is_required(CoreCultures) {
        let cultures = builder.local("cultures", many(CULTURE));
        let gather = each(NATION, CoreOf, true, [include(cultures, PrimaryCulture)]);
        of_a_province = steps([clear(cultures), gather, set(CoreCultures, cultures)]);
    }
    let refresh = |kind: KindId, changed: Field, body: Statements| {
        if body.is_empty() { clear(changed) } else { steps([each(kind, changed, true, [body]), clear(changed)]) }
    };
    steps([
        refresh(NATION, Redrawn, of_a_country),
        refresh(PROVINCE, ResizedStates, of_a_state),
        refresh(PROVINCE, Reclaimed, of_a_province),
        each(NATION, Renamed, Exists, [set(Successor, ID), exclude(Renamed, ID)]),
    ])
}

/// For the world, each month: the draw on which each country's `ai_will_do` chances depend, if any is a chance.
pub fn roll_for_decisions(env: &Environment) -> Statements {
    steps(env.is_required(DecisionRoll).then(|| countries(true, [set(DecisionRoll, ExprKind::Random(site("whim")))])))
}

/// Works out the neighbours and ports of the `country` in scope, and which of its provinces are overseas.
fn redraw(country: VariableId, builder: &mut WorldBuilder) -> Statements {
    let [frontier, mainland] = ["frontier", "mainland"].map(|name| builder.local(name, many(PROVINCE)));
    let (met, continent) = (builder.local("met", many(NATION)), builder.local("continent", TEXT));
    let spread = [
        exclude(frontier, ID),
        include(mainland, ID),
        each(PROVINCE, Borders, Owner.equals(country).and(not(mainland.has(ID))), [include(frontier, ID)]),
    ];
    let meet = each(PROVINCE, Borders, Owner.differs(country), [include(met, Owner)]);
    steps([
        steps([frontier, mainland, met].map(clear)),
        include(frontier, Capital),
        statement(StatementKind::While(frontier.any(true), each(PROVINCE, frontier, true, spread))),
        set(continent, Continent.in_province(Capital)),
        each(
            PROVINCE,
            Provinces,
            true,
            [update(Overseas, Continent.differs(continent).and(not(mainland.has(ID)))), meet],
        ),
        set(Neighbours, met),
        update(Ports, Provinces.sum(Coastal)),
        update(HomePorts, Provinces.sum(Coastal.and(not(Overseas)))),
    ])
}

/// The locals of a search for the culture or religion that most people have.
struct Census {
    largest: VariableId,
    /// How many have the largest so far.
    most: VariableId,
    uncounted: VariableId,
    counted: VariableId,
    candidate: VariableId,
    people: VariableId,
}

impl Census {
    fn new(builder: &mut WorldBuilder) -> Self {
        let [largest, candidate] = ["largest", "candidate"].map(|name| builder.local(name, TEXT));
        let [most, uncounted, people] = ["most", "uncounted", "people"].map(|name| builder.local(name, NUMBER));
        Self { largest, most, uncounted, counted: builder.local("counted", NAMES), candidate, people }
    }

    /// It stops once those not yet counted are too few to change the answer.
    fn take(&self, provinces: Expr, of_a_pop: Field) -> Statements {
        let Self { largest, most, uncounted, counted, candidate, people } = *self;
        let count = [
            set(candidate, of_a_pop),
            include(counted, candidate),
            set(people, (&provinces).sum(Pops.sum(either(of_a_pop.equals(candidate), PopSize, 0.0)))),
            set(uncounted, uncounted.minus(people)),
            when(people.above(most), [set(most, people), set(largest, candidate)]),
        ];
        let is_new = all_of([uncounted.above(most), of_a_pop.names_someone(), not(counted.has(of_a_pop))]);
        let search = when(uncounted.above(most), [each(POP, Pops, true, [when(is_new, count)])]);
        steps([
            clear(counted),
            set(largest, NOBODY),
            set(most, 0.0),
            set(uncounted, (&provinces).sum(Population)),
            each(PROVINCE, provinces, true, [search]),
        ])
    }
}
