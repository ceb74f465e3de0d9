//! The keys that put other entities in scope.

use std::sync::LazyLock;

use super::{Lazy, Row, Table, row};
use crate::hoi4::assumptions::AssumptionId::*;
use crate::hoi4::fields::Field::{self, *};
use crate::hoi4::fields::{CHARACTER, IDEOLOGY, NATION, STATE, WORLD};
use crate::model::{Expr, KindId};
use crate::paradox::shorthand::*;

/// The entities that a key goes through. It is spelt with `any_`, `all_`, `every_` or `random_`, or is the name of one
/// of the game's own arrays.
#[derive(Clone, Copy)]
pub struct Group {
    pub kind: KindId,
    /// A set of the entity in scope; or else all that exist.
    pub among: Option<fn() -> Expr>,
    /// Which of them count, given the entity in scope.
    pub filter: Option<fn(Expr) -> Expr>,
    /// Whether the filter reads that entity.
    pub is_relative: bool,
}

const fn all(kind: KindId) -> Group {
    Group { kind, among: None, filter: None, is_relative: false }
}

const fn among(kind: KindId, set: fn() -> Expr) -> Group {
    Group { among: Some(set), ..all(kind) }
}

impl Group {
    const fn that(self, filter: fn(Expr) -> Expr) -> Self {
        Self { filter: Some(filter), ..self }
    }

    const fn related(self, filter: fn(Expr) -> Expr) -> Self {
        Self { is_relative: true, ..self.that(filter) }
    }
}

const PEOPLE: Group = among(CHARACTER, || Characters.expr());

pub static GROUPS: Lazy<Group> = LazyLock::new(|| Table::new(ROWS));

#[rustfmt::skip]
const ROWS: &[Row<Group>] = &[
    row("country nation countries", WORLD, all(NATION)),
    row("other_country", WORLD, all(NATION).related(|us| ID.differs(us))),
    row("possible_country possible_countries", WORLD, among(NATION, || Tags.expr()).that(|_| not(IsDynamic).or(Exists))),
    row("majors", WORLD, all(NATION).that(|_| IsMajor.expr())),
    row("state states", WORLD, all(STATE)),
    row("ideology_groups", WORLD, all(IDEOLOGY)),
    row("owned_state owned_states", NATION, among(STATE, || States.expr())),
    row("owned_controlled_state owned_controlled_states", NATION, among(STATE, || States.expr()).that(|_| Controller.equals(Owner))),
    row("controlled_state controlled_states", NATION, among(STATE, || Controlled.expr())),
    row("core_state core_states", NATION, among(STATE, || Cores.expr())),
    row("neighbor_country home_area_neighbor_country neighbors neighbors_owned", NATION, among(NATION, || Neighbours.expr())),
    row("enemy_country enemies", NATION, among(NATION, || Enemies.expr())),
    row("potential_and_current_enemies", NATION, among(NATION, || Enemies.expr())).on(War),
    row("allied_country allies", NATION, among(NATION, || FactionMembers.of(FactionLeader)).related(|us| ID.differs(us))),
    row("faction_member faction_members", NATION, among(NATION, || FactionMembers.of(FactionLeader))),
    row("subject_country subject_countries subjects", NATION, among(NATION, || Subjects.expr())),
    row("guaranteed_country", NATION, among(NATION, || Guarantees.expr())),
    row("occupied_country occupied_countries", NATION, all(NATION).related(|us| ID.differs(&us).and(Cores.any(Controller.equals(us))))).on(War),
    row("exiles", NATION, among(NATION, || Subjects.expr()).that(|_| false.expr())).on(War),
    row("country_with_core", STATE, among(NATION, || CoreOf.expr())),
    row("claimant", STATE, among(NATION, || ClaimedBy.expr())),
    row("neighbor_state", STATE, among(STATE, || Borders.expr())),
    row("character", NATION, PEOPLE),
    row("unit_leader", NATION, PEOPLE.that(|_| IsGeneral.or(IsAdmiral))),
    row("army_leader army_leaders", NATION, PEOPLE.that(|_| IsGeneral.expr())),
    row("navy_leader navy_leaders", NATION, PEOPLE.that(|_| IsAdmiral.expr())),
];

/// Those that portent has no members for.
const UNMODELLED_GROUPS: &str = "country_division state_division operative operative_leader scientist scientists \
    active_scientist military_industrial_organization purchase_contract purchase_contracts collection_element \
    collection_elements";

/// Whether a key opens a scope that portent has no entity for.
pub fn is_unmodelled(key: &str) -> bool {
    let group = ["any_", "all_", "every_", "random_"].into_iter().find_map(|start| key.strip_prefix(start));
    key.starts_with("mio:") || key.starts_with("sp:") || UNMODELLED_GROUPS.split(' ').any(|it| Some(it) == group)
}

/// The keys that lead to one entity: the kind that it is of, and its id.
pub static LINKS: Lazy<(KindId, Field)> = LazyLock::new(|| Table::new(LINK_ROWS));

const LINK_ROWS: &[Row<(KindId, Field)>] = &[
    row("owner", STATE, (NATION, Owner)),
    row("owner", CHARACTER, (NATION, Nationality)),
    row("controller occupied", STATE, (NATION, Controller)),
    row("capital_scope capital", NATION, (STATE, Capital)),
    row("overlord", NATION, (NATION, Overlord)),
    row("faction_leader", NATION, (NATION, FactionLeader)),
    row("original_tag", NATION, (NATION, OriginalTag)),
];
