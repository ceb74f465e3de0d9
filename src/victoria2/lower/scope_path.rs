//! The way from one scope to another, and how a condition or an effect is carried along it.

use super::Lowerer;
use super::value::Access;
use crate::model::{Aggregate, Expr, ExprKind, Target, VariableId};
use crate::paradox::syntax::ScriptEntry;
use crate::victoria2::assumptions::AssumptionId;
use crate::victoria2::fields::Field::{
    self, Actor, Exists, Location, Owner, PopSize, Pops, Population, Provinces, StateMates, States,
};
use crate::victoria2::fields::{NATION, one};
use crate::victoria2::shorthand::*;
use crate::victoria2::vocabulary::{Quantity, SCOPES, ScopeLink, ScopeType};

/// One step of a path.
#[derive(Clone)]
pub struct Hop {
    quantity: Quantity,
    to: ScopeType,
    /// An id, or else a set.
    target: Expr,
}

pub struct ScopePath {
    hops: Vec<Hop>,
    /// The scope at its end.
    pub scope: ScopeType,
    /// What an entity at its end must be.
    filter: Option<Expr>,
    /// A local that the filter reads, and its value where the path sets out.
    origin: Option<(VariableId, Expr)>,
    /// If it leads nowhere, though it may in the game: the assumption that has it so.
    pub dead_end: Option<AssumptionId>,
}

impl ScopePath {
    /// How a key that belongs to `to` is meant when it is written in `from`: of the owner, or of what lies within.
    pub fn between(from: ScopeType, to: ScopeType, quantity: Quantity) -> Self {
        use ScopeType::{Country, Pop, Province, State};
        let up = |to: ScopeType, field: Field| Hop { quantity: Quantity::The, to, target: field.expr() };
        let down = |to: ScopeType, field: Field| Hop { quantity, to, target: field.expr() };
        let hops = match (from, to) {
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
        Self { hops, scope: to, filter: None, origin: None, dead_end: None }
    }

    /// Whether a condition holds at the end of the path.
    pub fn ask(&self, condition: Expr) -> Expr {
        let wants_all = self.hops.last().is_some_and(|hop| hop.quantity == Quantity::All);
        let condition = match &self.filter {
            Some(filter) if wants_all => not(filter).or(condition),
            Some(filter) => filter.and(condition),
            None => condition,
        };
        let asked = ask(&self.hops, condition, Aggregate::All);
        match self.origin.clone() {
            Some((local, value)) => ExprKind::Let(local, Box::new(value), Box::new(asked)).expr(),
            None => asked,
        }
    }

    pub fn has_no_filter(&self) -> bool {
        self.filter.is_none()
    }

    /// Whether it leads to all the pops that pass, of one country.
    pub fn is_over_pops(&self) -> bool {
        let is_for_all = |hop: &Hop| matches!(hop.quantity, Quantity::Any | Quantity::All);
        self.scope == ScopeType::Pop && !self.hops.is_empty() && self.hops.iter().all(is_for_all)
    }

    /// How many people are in the pops at the end of the path for which `limit` holds.
    pub fn people(&self, limit: Option<&Expr>) -> Expr {
        let (hops, people) = match (all_of(self.filter.iter().chain(limit).cloned()), self.hops.split_last()) {
            (all, Some((_, to_provinces))) if all.as_constant() == Some(1.0) => (to_provinces, Population.expr()),
            (condition, _) => (&self.hops[..], either(condition, PopSize, 0.0)),
        };
        hops.iter().rev().fold(people, |people, hop| (&hop.target).sum(people))
    }

    /// Runs a body at the end of a path that leads to one entity.
    pub fn enter(&self, body: Statements) -> Statements {
        self.hops.iter().rev().fold(body, |body, hop| within(hop.to.kind(), &hop.target, [body]))
    }

    /// Runs a body at the end of the path, wherever `limit` holds.
    pub fn act(self, limit: Option<Expr>, body: Statements, lowerer: &mut Lowerer) -> Statements {
        let mut limit = Some(all_of(self.filter.into_iter().chain(limit))).filter(|it| it.as_constant() != Some(1.0));
        let (last_limit, mut body) = (limit.clone(), body);
        for (index, hop) in self.hops.iter().enumerate().rev() {
            let (kind, condition) = (hop.to.kind(), limit.take());
            let is_over = |set: Field| matches!(hop.target.kind, ExprKind::Variable(it) if it == set.id());
            // Without the bitmap, an author who names a neighbouring province knows better than the assumption.
            let is_open = is_over(Field::Tags) || (is_over(Field::Borders) && !lowerer.map.is_drawn);
            let only = condition.as_ref().filter(|_| is_open);
            body = match (hop.quantity, only.and_then(Expr::named_id).cloned()) {
                (Quantity::The, _) => within(kind, &hop.target, [guarded(condition, body)]),
                (_, Some(id)) => within(kind, id, [guarded(condition, body)]),
                (Quantity::Random, _)
                    if let Some(of_owner) =
                        condition.as_ref().and_then(about_the_owner).filter(|_| is_over(Provinces)) =>
                {
                    when(of_owner, [visit(kind, Some(hop.target.clone()), true, Some(lowerer.site()), body)])
                }
                (Quantity::Random, _) => {
                    // One is drawn only from among those from which the rest of the path can be finished.
                    let rest =
                        || ask(&self.hops[index + 1..], last_limit.clone().unwrap_or(true.expr()), Aggregate::Any);
                    visit(kind, Some(hop.target.clone()), condition.unwrap_or_else(rest), Some(lowerer.site()), body)
                }
                _ => visit(kind, Some(hop.target.clone()), condition.unwrap_or(true.expr()), None, body),
            };
        }
        steps([self.origin.map(|(local, value)| set(local, value)).unwrap_or_default(), guarded(limit, body)])
    }
}

/// A decision that looks for a country which does not exist would be taken every month if it could never reach one.
fn asks_for_missing_country(condition: &ScriptEntry) -> bool {
    match condition.name() {
        "exists" => condition.word().is_some_and(|word| word.text == "no"),
        "limit" | "and" | "or" => condition.entries().iter().any(asks_for_missing_country),
        _ => false,
    }
}

fn guarded(condition: Option<Expr>, body: Statements) -> Statements {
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

/// `all` is the fold for a hop that speaks of all.
fn ask(hops: &[Hop], condition: Expr, all: Aggregate) -> Expr {
    hops.iter().rev().fold(condition, |condition, Hop { quantity, to, target }| match quantity {
        Quantity::The if target.as_constant().is_some_and(|id| id != 0.0) => condition.at(to.kind(), target),
        Quantity::The => ID.names_someone().and(condition).at(to.kind(), target),
        Quantity::All => target.fold(all, condition),
        Quantity::Any | Quantity::Random => target.any(condition),
    })
}

impl Lowerer<'_> {
    /// Where a block leads, if its key is a scope.
    pub(super) fn scope_path(&mut self, entry: &ScriptEntry, from: ScopeType, access: Access) -> Option<ScopePath> {
        let direct = |to: ScopeType, target: Expr| ScopePath {
            hops: vec![Hop { quantity: Quantity::The, to, target }],
            ..ScopePath::between(to, to, Quantity::Any)
        };
        match entry.name() {
            _ if !entry.is_block() => return None,
            "this" => return Some(direct(self.context.this_scope, self.context.this.clone())),
            "from" => {
                let scope_path = direct(ScopeType::Country, self.country(&entry.key, from)?);
                return Some(ScopePath {
                    dead_end: self.context.from.is_none().then_some(AssumptionId::Hooks),
                    ..scope_path
                });
            }
            _ => {}
        }
        let key = self.key(&SCOPES, entry)?;
        let row = SCOPES.rows(key.spelling, from).next()?;
        let ScopeLink { quantity, to, target, filter } = row.meaning;
        let mut scope_path = ScopePath::between(
            from,
            row.native_scope,
            if quantity == Quantity::The { Quantity::Any } else { quantity },
        );
        let value = match (key.class, entry.name().strip_suffix("_strata")) {
            (Some(_), _) => self.key_value(key, &entry.key, access),
            (None, Some(strata)) => self.builder.world.symbol(strata).expr(),
            (None, None) if entry.name() == "any_country" => {
                self.other_countries(entry, from, access, &mut scope_path.origin)
            }
            (None, None) if entry.name() == "random_country" => self.countries_to_draw(entry),
            (None, None) if entry.name() == "any_existing_country_except_scoped" => {
                // A condition reads it again after those within it have run, so it cannot be shared.
                let local = self.builder.local("scoped", one(NATION));
                scope_path.origin = Some((local, ID.expr()));
                Exists.and(ID.differs(local))
            }
            (None, None) => NOBODY.expr(),
        };
        scope_path.filter = filter.map(|filter| filter(value.clone())).filter(|it| it.as_constant() != Some(1.0));
        let target = target(value);
        scope_path.hops.extend((!matches!(target.kind, ExprKind::Id)).then_some(Hop { quantity, to, target }));
        Some(ScopePath { scope: to, dead_end: row.assumption, ..scope_path })
    }

    /// Which tags `random_country` draws among. It is also how authors write an `if` about one tag, living or not.
    fn countries_to_draw(&self, entry: &ScriptEntry) -> Expr {
        let may_want_the_dead =
            entry.all("limit").any(|limit| limit.name_uses("tag") || asks_for_missing_country(limit));
        let is_living =
            self.env.assumptions.reads("any_country", "living") || (self.context.is_decision && !may_want_the_dead);
        if is_living { Exists.expr() } else { true.expr() }
    }

    /// Which tags `any_country` covers.
    fn other_countries(
        &self,
        entry: &ScriptEntry,
        from: ScopeType,
        access: Access,
        origin: &mut Option<(VariableId, Expr)>,
    ) -> Expr {
        let reads = |reading: &str| self.env.assumptions.reads("any_country", reading);
        if access == Access::Read {
            return Exists.expr();
        }
        *origin = Some((Actor.id(), if from == ScopeType::Country { ID.expr() } else { self.context.this_country() }));
        let is_another = ID.differs(Actor);
        match self.context.is_decision {
            _ if reads("living") => Exists.and(is_another),
            true if !entry.all("limit").any(asks_for_missing_country) => Exists.and(is_another),
            false if reads("all_tags") => true.expr(),
            _ => is_another,
        }
    }
}
