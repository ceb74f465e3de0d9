//! The way from one scope to another, and how a condition or an effect is carried along it.

use super::Lowerer;
use super::value::Purpose;
use crate::model::{Aggregate, Binary, Expr, ExprKind, Target};
use crate::victoria2::assumptions::Topic;
use crate::victoria2::fields::Field::{self, Exists, Location, Owner, Pops, Provinces, StateMates, States};
use crate::victoria2::formula::*;
use crate::victoria2::read::syntax::Entry;
use crate::victoria2::vocabulary::{Passage, Quantity, SCOPES, Scope};

/// One step of a route.
#[derive(Clone)]
pub struct Leg {
    quantity: Quantity,
    to: Scope,
    /// An id, or else a set.
    target: Expr,
}

pub struct Route {
    legs: Vec<Leg>,
    /// The scope at its end.
    pub scope: Scope,
    /// What an entity at its end must be.
    filter: Option<Expr>,
    /// Must run before an effect sets out.
    pub prelude: Deeds,
    /// If it leads nowhere, though it may in the game: the assumption that has it so.
    pub dead_end: Option<Topic>,
}

impl Route {
    /// How a key that is at home in `to` is meant when it is written in `from`: of the owner, or of what lies within.
    pub fn between(from: Scope, to: Scope, quantity: Quantity) -> Self {
        use Scope::{Country, Pop, Province, State};
        let up = |to: Scope, field: Field| Leg { quantity: Quantity::The, to, target: field.expr() };
        let down = |to: Scope, field: Field| Leg { quantity, to, target: field.expr() };
        let legs = match (from, to) {
            (Country, State) => vec![down(State, States)],
            (Country, Province) => vec![down(Province, Provinces)],
            (Country, Pop) => vec![down(Province, Provinces), down(Pop, Pops)],
            (State | Province, Country) => vec![up(Country, Owner)],
            (State, Province) => vec![down(Province, StateMates)],
            (State, Pop) => vec![down(Province, StateMates), down(Pop, Pops)],
            (Province, Pop) => vec![down(Pop, Pops)],
            (Pop, Country) => vec![up(Province, Location), up(Country, Owner)],
            (Pop, State | Province) => vec![up(to, Location)],
            _ => Vec::new(),
        };
        Self { legs, scope: to, filter: None, prelude: Vec::new(), dead_end: None }
    }

    /// Whether a condition holds at the end of the route.
    pub fn ask(&self, condition: Expr) -> Expr {
        let wants_all = self.legs.last().is_some_and(|leg| leg.quantity == Quantity::All);
        let condition = match &self.filter {
            Some(filter) if wants_all => not(filter).or(condition),
            Some(filter) => filter.and(condition),
            None => condition,
        };
        ask(&self.legs, condition, Aggregate::All)
    }

    /// Runs a body at the end of the route, wherever `limit` holds.
    pub fn act(self, limit: Option<Expr>, body: Deeds, lowerer: &mut Lowerer) -> Deeds {
        let mut limit = Some(all_of(self.filter.into_iter().chain(limit))).filter(|it| it.as_constant() != Some(1.0));
        let (last_limit, mut body) = (limit.clone(), body);
        for (index, leg) in self.legs.iter().enumerate().rev() {
            let (kind, condition) = (leg.to.kind(), limit.take());
            let is_over = |set: Field| matches!(leg.target.kind, ExprKind::Variable(it) if it == set.id());
            // Without the bitmap, an author who names a neighbouring province knows better than the assumption.
            let is_open = is_over(Field::Tags) || (is_over(Field::Borders) && !lowerer.map.is_drawn);
            let only = condition.as_ref().filter(|_| is_open);
            body = match (leg.quantity, only.and_then(named_in).cloned()) {
                (Quantity::The, _) => within(kind, &leg.target, [guarded(condition, body)]),
                (_, Some(id)) => within(kind, id, [guarded(condition, body)]),
                (Quantity::Random, _)
                    if let Some(of_owner) =
                        condition.as_ref().and_then(about_the_owner).filter(|_| is_over(Provinces)) =>
                {
                    when(of_owner, [visit(kind, Some(leg.target.clone()), true, Some(lowerer.site()), body)])
                }
                (Quantity::Random, _) => {
                    // A lot is drawn only among those from which the rest of the route can be finished.
                    let rest =
                        || ask(&self.legs[index + 1..], last_limit.clone().unwrap_or(true.expr()), Aggregate::Any);
                    visit(kind, Some(leg.target.clone()), condition.unwrap_or_else(rest), Some(lowerer.site()), body)
                }
                _ => visit(kind, Some(leg.target.clone()), condition.unwrap_or(true.expr()), None, body),
            };
        }
        steps([self.prelude, guarded(limit, body)])
    }
}

/// A decision that looks for a country which does not exist would be taken every month if it could never reach one.
fn asks_for_the_dead(condition: &Entry) -> bool {
    match condition.name() {
        "exists" => condition.word().is_some_and(|word| word.text == "no"),
        "limit" | "and" | "or" => condition.entries().iter().any(asks_for_the_dead),
        _ => false,
    }
}

fn guarded(condition: Option<Expr>, body: Deeds) -> Deeds {
    match condition {
        Some(condition) => when(condition, [body]),
        None => body,
    }
}

/// The format has no `if`, so authors ask a question of a country through each of its provinces. Once is enough.
fn about_the_owner(condition: &Expr) -> Option<&Expr> {
    let ExprKind::Within(Target::Named(_, id), question) = &condition.kind else { return None };
    matches!(id.kind, ExprKind::Variable(it) if it == Owner.id()).then_some(question)
}

/// The one entity for which a condition can hold, if it names it outright.
fn named_in(condition: &Expr) -> Option<&Expr> {
    match &condition.kind {
        ExprKind::And(parts) => parts.iter().find_map(named_in),
        ExprKind::Binary(Binary::Equal, id, named) if matches!(id.kind, ExprKind::Id) => {
            named.as_constant().map(|_| &**named)
        }
        _ => None,
    }
}

/// `all` is the fold for a leg that speaks of all.
fn ask(legs: &[Leg], condition: Expr, all: Aggregate) -> Expr {
    legs.iter().rev().fold(condition, |condition, Leg { quantity, to, target }| match quantity {
        Quantity::The if target.as_constant().is_some_and(|id| id != 0.0) => condition.at(to.kind(), target),
        Quantity::The => ID.names_someone().and(condition).at(to.kind(), target),
        Quantity::All => target.fold(all, condition),
        Quantity::Any | Quantity::Random => target.any(condition),
    })
}

impl Lowerer<'_> {
    /// Where a block leads, if its key is a scope.
    pub(super) fn route(&mut self, entry: &Entry, from: Scope, purpose: Purpose) -> Option<Route> {
        let direct = |to: Scope, target: Expr| Route {
            legs: vec![Leg { quantity: Quantity::The, to, target }],
            ..Route::between(to, to, Quantity::Any)
        };
        match entry.name() {
            _ if !entry.is_block() => return None,
            "this" => return Some(direct(self.context.this_scope, self.context.this.clone())),
            "from" => {
                let route = direct(Scope::Country, self.country(&entry.key, from)?);
                return Some(Route { dead_end: self.context.from.is_none().then_some(Topic::Hooks), ..route });
            }
            _ => {}
        }
        let key = self.key(&SCOPES, entry)?;
        let row = SCOPES.rows(key.spelling, from).next()?;
        let Passage { quantity, to, target, filter } = row.meaning;
        let mut route =
            Route::between(from, row.home, if quantity == Quantity::The { Quantity::Any } else { quantity });
        let value = match (key.class, entry.name().strip_suffix("_strata")) {
            (Some(_), _) => self.key_value(key, &entry.key, purpose),
            (None, Some(strata)) => self.stage.world.symbol(strata).expr(),
            (None, None) if entry.name() == "any_country" => {
                self.other_countries(entry, from, purpose, &mut route.prelude)
            }
            (None, None) if entry.name() == "random_country" => self.countries_to_draw(entry),
            (None, None) if entry.name() == "any_existing_country_except_scoped" => {
                route.prelude = set(Field::Me, ID);
                Exists.and(ID.differs(Field::Me))
            }
            (None, None) => NOBODY.expr(),
        };
        route.filter = filter.map(|filter| filter(value.clone())).filter(|it| it.as_constant() != Some(1.0));
        let target = target(value);
        route.legs.extend((!matches!(target.kind, ExprKind::Id)).then_some(Leg { quantity, to, target }));
        Some(Route { scope: to, dead_end: row.topic, ..route })
    }

    /// Which tags `random_country` draws among. It is also how authors write an `if` about one tag, living or not.
    fn countries_to_draw(&self, entry: &Entry) -> Expr {
        let may_want_the_dead = entry.all("limit").any(|limit| limit.mentions("tag") || asks_for_the_dead(limit));
        let is_living =
            self.kit.assumptions.reads("any_country", "living") || (self.context.is_decision && !may_want_the_dead);
        if is_living { Exists.expr() } else { true.expr() }
    }

    /// Which tags `any_country` covers.
    fn other_countries(&self, entry: &Entry, from: Scope, purpose: Purpose, prelude: &mut Deeds) -> Expr {
        let reads = |reading: &str| self.kit.assumptions.reads("any_country", reading);
        if purpose == Purpose::Asking {
            return Exists.expr();
        }
        *prelude = set(Field::Me, if from == Scope::Country { ID.expr() } else { self.context.this_country() });
        let is_another = ID.differs(Field::Me);
        match self.context.is_decision {
            _ if reads("living") => Exists.and(is_another),
            true if !entry.all("limit").any(asks_for_the_dead) => Exists.and(is_another),
            false if reads("all_tags") => true.expr(),
            _ => is_another,
        }
    }
}
