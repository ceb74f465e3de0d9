//! The ruling party, the upper house, and the influence of great powers.

use super::{COUNTRY, Procedure, can_deal_with};
use crate::model::{Expr, VariableId};
use crate::victoria2::env::ModVariables;
use crate::victoria2::fields::Field::*;
use crate::victoria2::fields::{Field, NATION, NUMBER, PARTY, TEXT};
use crate::victoria2::read::registry::Class;
use crate::victoria2::shorthand::*;
use crate::victoria2::start::{GameData, WorldBuilder};

/// Puts in power the first of the country's parties that is active and suits, if any does. `party` is a local.
pub fn seat_party(party: VariableId, suits: Expr) -> Statements {
    let suits = all_of([suits, PartyFrom.at_most(now()), PartyUntil.above(now())]);
    let seat = [update(RulingParty, party), update(RulingIdeology, PartyIdeology.at(PARTY, party))];
    let choose = each(PARTY, Parties, suits, [when(party.equals(NOBODY), [set(party, ID)])]);
    steps([set(party, NOBODY), choose, when(party.names_someone(), seat)])
}

pub fn reappoint(party: VariableId, GameData { registry, .. }: &GameData, builder: &mut WorldBuilder) -> Routine {
    let form = builder.local("government", TEXT);
    let mut forbids = |ideology: Field| {
        any_of(registry.all(Class::Government).filter_map(|(name, government)| {
            let entry = government.entry.as_ref()?;
            let allowed = registry.names(Class::Ideology).filter(|it| entry.says_yes(it));
            let is_not: Vec<Expr> = allowed.map(|it| ideology.differs(builder.world.symbol(it))).collect();
            (!is_not.is_empty()).then(|| form.equals(builder.world.symbol(name)).and(all_of(is_not)))
        }))
    };
    let replace = when(forbids(RulingIdeology), [seat_party(party, not(forbids(PartyIdeology)))]);
    steps([set(form, Government), replace]).into()
}

pub fn rescale_seats(vars: &ModVariables, builder: &mut WorldBuilder) -> Routine {
    let (total, seats) = (builder.local("total", NUMBER), || vars.seats.values().map(|seat| seat.1));
    let rescale = when(total.above(0.0), seats().map(|share| set(share, share.over(total))));
    steps([set(total, 0.0), steps(seats().map(|share| add(total, share))), rescale]).into()
}

/// In the game: two steps of opinion at 50 each, and 100 for the sphere itself.
const SPHERE_COST: f64 = 200.0;
/// The most that a power keeps, and what it costs to take a country out of a sphere.
const MOST_INFLUENCE: f64 = 100.0;

/// Gives the great power in scope influence on a country, which is in its sphere once there is enough.
pub struct Sway {
    amount: VariableId,
    sway: Procedure,
}

impl Sway {
    pub fn new(builder: &mut WorldBuilder) -> Self {
        let (amount, power) = (builder.local("influence", NUMBER), builder.local("power", COUNTRY));
        let as_owner = [
            set(OwnerInfluence, OwnerInfluence.plus(amount).capped_at(MOST_INFLUENCE)),
            when(OwnerInfluence.below(-MOST_INFLUENCE), [set(SphereOwner, NOBODY), set(OwnerInfluence, 0.0)]),
        ];
        let price = either(SphereOwner.names_someone(), OwnerInfluence.plus(MOST_INFLUENCE), 0.0).plus(SPHERE_COST);
        let win = [set(SphereOwner, power), set(Suitor, NOBODY), set(SuitorInfluence, 0.0), set(OwnerInfluence, 0.0)];
        // Only the leading suitor is remembered.
        let as_suitor = [
            when(
                Suitor.differs(power).and(amount.above(SuitorInfluence)),
                [set(Suitor, power), set(SuitorInfluence, 0.0)],
            ),
            set(
                SuitorInfluence,
                SuitorInfluence
                    .plus(either(Suitor.equals(power), amount, amount.raised_to(0.0).times(-0.5)))
                    .raised_to(0.0),
            ),
            when(Suitor.equals(power).and(SuitorInfluence.at_least(price)), win),
        ];
        let sway = Procedure::new("country", COUNTRY, builder, |country, _| {
            let receive = when_else(SphereOwner.equals(power), as_owner, as_suitor);
            let is_open = all_of([GreatPower.expr(), can_deal_with(country), not(GreatPower.of(country))]);
            when(is_open, [set(power, ID), within(NATION, country, [receive])])
        });
        Self { amount, sway }
    }

    pub fn call(&self, country: impl IntoExpr, amount: impl IntoExpr) -> Statements {
        steps([set(self.amount, amount), self.sway.call(country)])
    }
}
