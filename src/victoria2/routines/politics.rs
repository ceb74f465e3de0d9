//! The ruling party and the upper house.

use crate::model::{Expr, VariableId};
use crate::victoria2::env::ModVariables;
use crate::victoria2::fields::Field::*;
use crate::victoria2::fields::{Field, NUMBER, PARTY, TEXT};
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
