//! The values that an expression may have, given the facts.

use super::facts::{Fact, Facts, Start};
use super::shape::Domain;
use super::values::Values;
use crate::model::{
    Aggregate, Allowance, Basis, EventId, Expr, ExprKind, History, KindId, Model, ModifierId, NOT_STARTED, Range,
    Series, Symbol, Target, Type, Value, VariableId,
};

const FINITE: Range = Range::new(f64::MIN, f64::MAX);

pub struct RangeEvaluator<'m> {
    pub model: &'m Model,
    pub facts: Facts,
    start: Start,
    /// The entities that may have the event in hand.
    pub this: Values,
    /// Looks only at the state in which a campaign starts, though at every date.
    pub at_start: bool,
    /// What the expressions around the one in hand have given their locals, the innermost last.
    bindings: Vec<(VariableId, Values)>,
}

impl<'m> RangeEvaluator<'m> {
    pub fn new(model: &'m Model) -> Self {
        let (facts, start) = (Facts::default(), Start::new(&model.world));
        Self { model, facts, start, this: Values::ANY, at_start: false, bindings: Vec::new() }
    }

    /// Until [`unbind`](Self::unbind), a local holds a value.
    pub fn bind(&mut self, local: VariableId, value: &Expr, scope: &Values) {
        let values = self.values(value, scope);
        self.bindings.push((local, values));
    }

    pub fn unbind(&mut self) {
        self.bindings.pop();
    }

    /// Whether the game could make a test come out either way.
    pub fn is_open(&self, expr: &Expr) -> bool {
        match expr.basis {
            Basis::Exact => false,
            Basis::StandIn(_) => !self.at_start,
            Basis::Unknown => true,
        }
    }

    /// `scope` holds the entities that may be in scope.
    pub fn values(&mut self, expr: &Expr, scope: &Values) -> Values {
        match &expr.kind {
            _ if self.is_open(expr) => Values::BOOLEAN,
            &ExprKind::Constant(value) => Values::one(value),
            &ExprKind::Variable(variable) => self.variable(variable, scope),
            ExprKind::Id => scope.clone(),
            ExprKind::Year => self.years().into(),
            ExprKind::Month => Range::new(1.0, 12.0).into(),
            ExprKind::Day => Range::new(1.0, 31.0).into(),
            ExprKind::Series(series) => self.series(&self.model.series[series.index()]),
            &ExprKind::HasModifier(modifier) => {
                Values::outcomes(!self.holders(modifier).meet(scope).is_empty(), self.may_lack(modifier, scope))
            }
            &ExprKind::History(history, event) => self.history(history, event, Some(scope)),
            &ExprKind::WorldHistory(history, event) => self.history(history, event, None),
            ExprKind::Has(set, member) => {
                Values::outcomes(!self.values(set, scope).meet(&self.values(member, scope)).is_empty(), true)
            }
            ExprKind::Unary(operator, operand) => self.values(operand, scope).unary(*operator),
            ExprKind::Binary(operator, left, right) => {
                self.values(left, scope).binary(*operator, &self.values(right, scope))
            }
            ExprKind::And(parts) | ExprKind::Or(parts) => {
                let parts: Vec<Values> = parts.iter().map(|part| self.values(part, scope)).collect();
                let is_and = matches!(expr.kind, ExprKind::And(_));
                let all = parts.iter().all(|part| part.may_be(is_and));
                let any = parts.iter().any(|part| part.may_be(!is_and));
                if is_and { Values::outcomes(all, any) } else { Values::outcomes(any, all) }
            }
            ExprKind::Within(target, inner) => {
                let scope = self.target(target, scope);
                self.values(inner, &scope)
            }
            &ExprKind::Aggregate(fold, kind, ref body) => self.fold(fold, Domain::Kind(kind), body, scope),
            ExprKind::Over(fold, set, body) => self.fold(*fold, Domain::Set(set), body, scope),
            ExprKind::If(parts) => {
                let condition = self.values(&parts[0], scope);
                let taken = [true, false].into_iter().zip(&parts[1..]).filter(|branch| condition.may_be(branch.0));
                taken.fold(Values::default(), |all, branch| all.join(&self.values(branch.1, scope)))
            }
            ExprKind::Let(local, value, body) => {
                self.bind(*local, value, scope);
                let values = self.values(body, scope);
                self.unbind();
                values
            }
            // A key that names nobody reads the default.
            &ExprKind::Element(id, _) => match self.model.world.variable(id).default {
                Value::Scalar(default) => self.variable(id, scope).join(&Values::one(default)),
                _ => self.variable(id, scope),
            },
            ExprKind::Repeat(Aggregate::Any | Aggregate::All, ..) => Values::BOOLEAN,
            ExprKind::Repeat(..) => Range::ANY.into(),
            ExprKind::Normal(_) | ExprKind::Length(_) | ExprKind::Item(..) => FINITE.into(),
            ExprKind::Random(_) => Range::new(0.0, 1f64.next_down()).into(),
        }
    }

    pub fn variable(&mut self, id: VariableId, scope: &Values) -> Values {
        let (game, variable) = (&self.model.game, self.model.world.variable(id));
        if variable.is_local {
            return self.local(id);
        } else if game.today == Some(id) {
            return self.days().into();
        } else if game.untracked.contains(&id) {
            return if variable.of_type == Type::Boolean { Values::BOOLEAN } else { FINITE.into() };
        }
        if self.at_start {
            return self.start.of(id, scope, &self.model.world);
        }
        let is_the_games = [id].into_iter().chain(variable.inverse).any(|it| game.variables.contains_key(&it));
        let is_free =
            is_the_games || game.guesses_nations || game.is_ai == Some(id) && self.facts.grants(Allowance::Players);
        match variable.of_type {
            Type::Boolean if is_free => Values::BOOLEAN,
            // The bounds of the game's own state are only portent's guess.
            _ if is_the_games => FINITE.into(),
            _ if is_free => FINITE.clamped(variable.min, variable.max).into(),
            _ => {
                let assigned = self.facts.read(Fact::Assigned(id)).clamped(variable.min, variable.max);
                self.start.of(id, scope, &self.model.world).join(&assigned)
            }
        }
    }

    /// A local is set before it is read, so it starts with nothing.
    fn local(&mut self, id: VariableId) -> Values {
        if let Some((_, values)) = self.bindings.iter().rfind(|bound| bound.0 == id) {
            return values.clone();
        }
        if self.model.game.variables.contains_key(&id) {
            return Values::ANY;
        } else if self.model.game.untracked.contains(&id) {
            return FINITE.into();
        }
        // Once the facts are all in, one that has no value is being looked at apart from the expression that binds it.
        let may_be_unbound = self.facts.reader.is_none() && self.model.world.variable(id).of_type != Type::Set;
        match self.facts.read(Fact::Assigned(id)) {
            none if none.is_empty() && may_be_unbound => Values::ANY,
            values => values.clone(),
        }
    }

    /// Whether no script may have started a journal that waits for one to.
    pub fn is_unstarted(&mut self, series: &Series) -> bool {
        series.started_by.is_some_and(|start| self.variable(start, &Values::ANY) == Values::one(NOT_STARTED))
    }

    fn series(&mut self, series: &Series) -> Values {
        let reached = match self.is_unstarted(series) {
            true => 1,
            false if self.facts.grants(Allowance::LaterDates) => return Values::ANY,
            false => usize::MAX,
        };
        series.changes.iter().take(reached).fold(Values::default(), |all, change| all.join(&Values::one(change.1)))
    }

    fn years(&mut self) -> Range {
        let calendar = self.model.calendar;
        let is_guessed = self.model.game.guesses_start && !self.at_start;
        let first = if is_guessed { f64::MIN } else { calendar.start.year().into() };
        let last = calendar.month(calendar.months - 1).year().into();
        Range::new(first, if self.facts.grants(Allowance::LaterDates) { f64::MAX } else { last })
    }

    /// From the day before the first, which is what the date is until the first opens.
    fn days(&mut self) -> Range {
        let calendar = self.model.calendar;
        let last = calendar.day(calendar.days() - 1).0.into();
        Range::new(
            (calendar.day(0).0 - 1).into(),
            if self.facts.grants(Allowance::LaterDates) { f64::MAX } else { last },
        )
    }

    /// The entities that may have a modifier.
    pub fn holders(&mut self, modifier: ModifierId) -> Values {
        let first = self.start.holders(modifier).clone();
        match self.at_start {
            _ if self.model.game.untracked_markers.contains(&modifier) => Values::ANY,
            true => first,
            false if self.model.game.modifiers.contains_key(&modifier) => Values::ANY,
            false => match first.join(self.facts.read(Fact::Added(modifier))) {
                holders if holders.meet(self.facts.read(Fact::Swapped)).is_empty() => holders,
                holders => holders.join(self.facts.read(Fact::Swapped)),
            },
        }
    }

    fn may_lack(&mut self, modifier: ModifierId, scope: &Values) -> bool {
        let entities = &self.model.world.entities;
        let starts_with_it =
            |entity: &f64| entities.get(*entity as usize).is_some_and(|it| it.modifiers.contains(&modifier));
        if !scope.listed().is_some_and(|scope| scope.iter().all(starts_with_it)) {
            return true;
        }
        !self.at_start
            && (self.model.game.modifiers.contains_key(&modifier)
                || !self.facts.read(Fact::Removed(modifier)).meet(scope).is_empty()
                || !self.facts.read(Fact::Swapped).is_empty())
    }

    /// The entities that may remember an event, or an option of it.
    pub fn witnesses(&mut self, history: History, event: EventId) -> Values {
        match history {
            _ if self.at_start => Values::default(),
            History::Chose(option) => self.facts.read(Fact::Chose(event, option)).clone(),
            _ => self.facts.read(Fact::Fired(event)).clone(),
        }
    }

    /// With no `scope`, of all entities together.
    fn history(&mut self, history: History, id: EventId, scope: Option<&Values>) -> Values {
        let before = Values::one(history.before_firing());
        if self.witnesses(history, id).meet(scope.unwrap_or(&Values::ANY)).is_empty() {
            return before;
        }
        let event = self.model.event(id);
        let limit =
            scope.and(event.limit).into_iter().chain(event.global_limit).min().filter(|_| event.when_fired.limits);
        let after = match history {
            History::HasFired | History::Chose(_) => Range::BOOLEAN,
            // An event whose limit is 0 comes only once it is switched on, which lifts the limit.
            History::TimesFired => {
                let saved = self.model.past(id).iter().map(|past| f64::from(past.times));
                let saved = if scope.is_some() { saved.fold(0.0, f64::max) } else { saved.sum() };
                Range::new(0.0, limit.filter(|&it| it > 0).map_or(f64::MAX, f64::from).max(saved))
            }
            History::FirstFired | History::LastFired => Range::new(self.years().low, f64::MAX),
        };
        before.join(&after.into())
    }

    /// The entities that a scope may turn to, with nobody among them if it may miss.
    pub fn target(&mut self, target: &Target, scope: &Values) -> Values {
        match target {
            Target::This => self.this.clone(),
            Target::From => Values::ANY,
            Target::Named(kind, id) => {
                let ids = self.values(id, scope);
                self.named(*kind, &ids)
            }
        }
    }

    /// The members of a kind that some ids may name, and nobody if they may name anything else.
    pub fn named(&self, kind: KindId, ids: &Values) -> Values {
        let named = ids.meet(&Values::members_of(self.model.world.kind(kind)));
        if named == *ids { named } else { named.join(&Values::one(Symbol::NOBODY.value())) }
    }

    pub fn members(&mut self, domain: Domain, scope: &Values) -> Values {
        match domain {
            Domain::Kind(kind) => self.existing(kind, &Values::ANY),
            Domain::Set(set) => self.values(set, scope),
        }
    }

    /// Those of some entities that are of a kind, and may exist.
    pub fn existing(&mut self, kind: KindId, among: &Values) -> Values {
        let kind = self.model.world.kind(kind);
        let mut members = Values::members_of(kind).meet(among);
        match (kind.exists, &mut members) {
            (Some(exists), Values::Listed(members)) => {
                members.retain(|member| self.variable(exists, &Values::one(*member)).may_be(true))
            }
            (Some(exists), members) if !self.variable(exists, members).may_be(true) => *members = Values::default(),
            _ => {}
        }
        members
    }

    fn fold(&mut self, fold: Aggregate, domain: Domain, body: &Expr, scope: &Values) -> Values {
        let members = self.members(domain, scope);
        let Some(each) = (!members.is_empty()).then(|| self.values(body, &members)) else {
            return Values::one(fold.of_none());
        };
        let most = match domain {
            _ if self.model.game.guesses_nations => f64::MAX,
            Domain::Kind(kind) => self.model.world.kind(kind).members.len() as f64,
            Domain::Set(_) => self.model.world.entities.len() as f64,
        };
        match (fold, each.range().unwrap_or(Range::ANY)) {
            (Aggregate::Any, _) => Values::outcomes(each.may_be(true), true),
            (Aggregate::All, _) => Values::outcomes(true, each.may_be(false)),
            (Aggregate::Least | Aggregate::Greatest, _) => each.join(&Values::one(fold.of_none())),
            (Aggregate::Sum, Range { low, high, may_be_nan }) => {
                // Rounding can carry a sum past a product, but not past a count.
                let reach = |size: f64| match size {
                    ..=0.0 => 0.0,
                    ..=1.0 => most,
                    _ => f64::INFINITY,
                };
                let may_be_nan = may_be_nan || low < -1.0 && high > 1.0;
                Range { low: -reach(-low), high: reach(high), may_be_nan }.into()
            }
        }
    }
}
