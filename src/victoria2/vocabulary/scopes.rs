//! Where each scope leads. `THIS` and `FROM` depend on the event, so the lowering has them.

use super::ScopeType::{Anywhere, Country, Pop, Province, State};
use super::*;
use crate::victoria2::assumptions::AssumptionId as On;
use crate::victoria2::fields::CULTURE;
use crate::victoria2::fields::Field::*;
use crate::victoria2::shorthand::*;

/// How many of the entities that a scope leads to it speaks of.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Quantity {
    /// There is only one, or none.
    The,
    /// Some, in a condition; all, in an effect.
    Any,
    All,
    /// One, drawn by lot.
    Random,
}

pub struct ScopeLink {
    pub quantity: Quantity,
    pub to: ScopeType,
    /// An id, or else a set; given what the key stands for.
    pub target: fn(Expr) -> Expr,
    /// What a member of the set must be.
    pub filter: Option<fn(Expr) -> Expr>,
}

use Quantity::*;

pub static SCOPES: Lazy<ScopeLink> = Lazy::new(|| RowIndex::new(ROWS));

const fn scope(
    keys: &'static str,
    native_scope: ScopeType,
    quantity: Quantity,
    to: ScopeType,
    target: fn(Expr) -> Expr,
) -> KeyRow<ScopeLink> {
    row(keys, native_scope, ANYTHING, ScopeLink { quantity, to, target, filter: None })
}

impl KeyRow<ScopeLink> {
    const fn only(mut self, filter: fn(Expr) -> Expr) -> Self {
        self.meaning.filter = Some(filter);
        self
    }
}

#[rustfmt::skip]
static ROWS: &[KeyRow<ScopeLink>] = &[
    scope("<tag>", Anywhere, The, Country, |key| key),
    scope("<province>", Anywhere, The, Province, |key| key),
    scope("<region>", Anywhere, All, Province, |key| key),
    scope("any_country", Anywhere, Any, Country, |_| Tags.expr()).only(|key| key),
    scope("random_country", Anywhere, Random, Country, |_| Tags.expr()).only(|key| key),
    scope("any_known_country", Anywhere, Any, Country, |_| Tags.expr()).only(|_| Exists.expr()),
    scope("every_country", Anywhere, All, Country, |_| Tags.expr()).only(|_| Exists.expr()),
    scope("any_defined_country", Anywhere, Any, Country, |_| Tags.expr()),
    scope("any_existing_country_except_scoped", Anywhere, Any, Country, |_| Tags.expr()).only(|key| key),
    scope("all_greater_power", Anywhere, All, Country, |_| GreatPowers.expr()),
    scope("random_greater_power", Anywhere, Random, Country, |_| GreatPowers.expr()),
    scope("any_greater_power", Anywhere, Any, Country, |_| GreatPowers.expr()),

    scope("flashpoint_tag_scope", Anywhere, The, Country, |_| CrisisClaimant.expr()),
    scope("crisis_state_scope", Anywhere, The, State, |_| CrisisState.expr()),
    scope("independence", Country, The, Country, |_| RebelNation.expr()),
    // Nothing at sea is played.
    scope("sea_zone", Anywhere, The, Province, |_| NOBODY.expr()).on(On::Military),

    scope("owner country", Country, The, Country, |_| ID.expr()),
    scope("overlord", Country, The, Country, |_| Overlord.expr()),
    scope("sphere_owner", Country, The, Country, |_| SphereOwner.expr()),
    scope("cultural_union", Country, The, Country, |_| Union.at(CULTURE, PrimaryCulture)),
    scope("any_substate", Country, Any, Country, |_| Subjects.expr()).only(|_| IsSubstate.expr()),
    scope("all_substate", Country, All, Country, |_| Subjects.expr()).only(|_| IsSubstate.expr()),
    scope("any_sphere_member", Country, Any, Country, |_| Sphere.expr()),
    scope("all_sphere_member", Country, All, Country, |_| Sphere.expr()),
    scope("random_neighbor_country", Country, Random, Country, |_| Neighbours.expr()),
    scope("any_neighbor_country", Country, Any, Country, |_| Neighbours.expr()),
    scope("all_war_countries", Country, All, Country, |_| Enemies.expr()),
    scope("war_countries any_war_countries", Country, Any, Country, |_| Enemies.expr()),
    scope("capital_scope", Country, The, Province, |_| Capital.expr()),
    scope("any_owned any_owned_province any_prov", Country, Any, Province, |_| Provinces.expr()),
    scope("random_owned random_province", Country, Random, Province, |_| Provinces.expr()),
    scope("any_core", Country, Any, Province, |_| Cores.expr()),
    scope("all_core", Country, All, Province, |_| Cores.expr()),
    scope("any_state", Country, Any, State, |_| States.expr()),
    scope("all_state", Country, All, State, |_| States.expr()),
    scope("random_state", Country, Random, State, |_| States.expr()),

    scope("any_owned any_owned_province any_prov", State, Any, Province, |_| StateMates.expr()),
    scope("random_owned random_province", State, Random, Province, |_| StateMates.expr()),
    scope("state_scope", State, The, State, |_| ID.expr()),

    scope("location any_owned any_owned_province any_prov random_owned random_province", Province, The, Province, |_| ID.expr()),
    scope("any_core", Province, Any, Country, |_| CoreOf.expr()),
    scope("all_core", Province, All, Country, |_| CoreOf.expr()),
    scope("controller", Province, The, Country, |_| Controller.expr()),
    scope("any_neighbor_province", Province, Any, Province, |_| Borders.expr()),
    scope("random_neighbor_province", Province, Random, Province, |_| Borders.expr()),
    scope("any_empty_neighbor_province", Province, Any, Province, |_| Borders.expr()).only(|_| not(Owned)),
    scope("random_empty_neighbor_province", Province, Random, Province, |_| Borders.expr()).only(|_| not(Owned)),

    scope("any_pop", Province, Any, Pop, |_| Pops.expr()),
    scope("all_pop", Province, All, Pop, |_| Pops.expr()),
    scope("random_pop", Province, Random, Pop, |_| Pops.expr()),
    scope("<pop_type>", Province, Any, Pop, |_| Pops.expr()).only(|key| PopType.equals(key)),
    scope("poor_strata middle_strata rich_strata", Province, Any, Pop, |_| Pops.expr()).only(|key| Strata.equals(key)),
    scope("<pop_type>", Pop, The, Pop, |key| either(PopType.equals(key), ID, NOBODY)),
    scope("cultural_union", Pop, The, Country, |_| Union.at(CULTURE, PopCulture)),
];
