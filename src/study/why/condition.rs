//! A condition as a tree of the parts that its author wrote, with the probes that read them.

use std::borrow::Cow;

use super::functions::without_local;
use super::reads::{Holder, ReadCollector, Thing, ValueRead, Want, constant, id_of, thing_of, type_of};
use crate::model::{
    Aggregate, Binary, EventOption, Expr, ExprKind, KindId, Model, Symbol, Target, Type, Unary, VariableId,
};
use crate::source::Span;
use crate::study::links::Links;

/// The entities that a scope leads to.
#[derive(Clone, Copy)]
pub enum ScopeMembers {
    /// The one that a probe names.
    One(usize, Option<KindId>),
    /// Those in the set that a probe gives.
    Set(usize),
    Existing(KindId),
}

/// A number or a text that is compared with a constant.
#[derive(Clone, Copy)]
pub struct ComparedValue {
    pub of_type: Type,
    /// Where it is written, unless one word holds both it and the comparison.
    pub span: Option<Span>,
    /// What it is, if it is just one variable or the year.
    pub thing: Option<Thing>,
}

#[derive(Clone, Copy)]
pub enum PartKind {
    All,
    Any,
    Not,
    /// Its one part is what a function says.
    Call,
    /// It is as wanted when the value of a probe is. If it compares a number or a text with a constant, the probe gives
    /// that.
    Test {
        probe: usize,
        want: Want,
        compared: Option<ComparedValue>,
    },
    /// `probe` gives the whole. Its one part is judged for each of the members for which `filter` holds.
    Scope {
        probe: usize,
        members: ScopeMembers,
        filter: Option<usize>,
    },
}

/// What a top clause is there for.
#[derive(Clone, Copy, PartialEq)]
pub enum ClauseRole {
    Plain,
    /// It is a weight, which has to be above 0.
    Weight,
    /// It is the condition of a factor of 0.
    Veto,
    /// It is the condition of an earlier branch.
    Branch,
    /// It is the scope of a statement.
    Scope,
}

/// A value that helps to explain a node.
#[derive(Clone)]
pub struct ShownValue {
    pub probe: usize,
    pub of_type: Type,
    /// Where it is written, if it is a piece of the node's text.
    pub span: Option<Span>,
}

#[derive(Clone)]
pub struct Part {
    pub span: Span,
    /// If not, it is part of what some word means, and `span` is that of the word.
    pub is_written: bool,
    /// The truth that it needs to have.
    pub wanted: bool,
    pub shape: PartKind,
    pub parts: Vec<usize>,
    pub operands: Vec<ShownValue>,
    pub reads: Vec<ValueRead>,
}

impl ComparedValue {
    /// Whether it is a count of days that a reader knows as a date.
    pub fn is_the_date(self, model: &Model) -> bool {
        model.game.today.is_some_and(|today| self.thing == Some(Thing::Variable(today)))
    }
}

impl Part {
    /// Whether all its parts have to be as wanted, and not just one.
    pub fn needs_all(&self) -> bool {
        matches!(
            (self.shape, self.wanted),
            (PartKind::All, true) | (PartKind::Any, false) | (PartKind::Not | PartKind::Call, _)
        )
    }
}

#[derive(Clone)]
pub struct Condition {
    /// Each comes after its parts. The last is the whole, and its parts are the top clauses.
    pub nodes: Vec<Part>,
    /// By top clause.
    roles: Vec<ClauseRole>,
}

impl Condition {
    pub fn root(&self) -> usize {
        self.nodes.len() - 1
    }

    pub fn role_of(&self, clause: usize) -> ClauseRole {
        self.clauses().iter().position(|&it| it == clause).map_or(ClauseRole::Plain, |place| self.roles[place])
    }

    pub fn clauses(&self) -> &[usize] {
        &self.nodes[self.root()].parts
    }
}

/// The expressions that a simulator has to be compiled with.
#[derive(Default)]
pub struct Probes(pub Vec<Expr>);

impl Probes {
    pub fn add(&mut self, expr: &Expr) -> usize {
        self.0.push(expr.clone());
        self.0.len() - 1
    }
}

fn unwritten(kind: ExprKind) -> Expr {
    Expr::new(kind, Span::default())
}

fn comparison(operator: Binary, left: Expr, limit: f64) -> Expr {
    let span = left.span;
    Expr::binary(operator, left, Expr::constant(limit, span), span)
}

/// Whether any of an expression has a place other than that of the word around it.
fn is_written(expr: &Expr, around: Span) -> bool {
    (expr.span != around && expr.span != Span::default()) || expr.parts().iter().any(|part| is_written(part, around))
}

/// The conditions under which a product is 0 by a factor, and its constants that are 0.
fn zeros<'e>(product: &'e Expr, found: &mut Vec<(ClauseRole, &'e Expr)>) {
    match &product.kind {
        ExprKind::Constant(0.0) => found.push((ClauseRole::Weight, product)),
        ExprKind::Binary(Binary::Multiply | Binary::Divide, a, b) => [a, b].into_iter().for_each(|it| zeros(it, found)),
        // A factor is lowered to `if when { value } else { 1 }`.
        ExprKind::If(parts) if parts[1].as_constant() == Some(0.0) && parts[0].span != product.span => {
            found.push((ClauseRole::Veto, &parts[0]))
        }
        _ => {}
    }
}

/// Puts a condition together from its top clauses.
pub struct ConditionBuilder<'a> {
    model: &'a Model,
    links: &'a Links<'a>,
    /// The entity in scope is known to be the one that has the event.
    pub is_at_this: bool,
    probes: &'a mut Probes,
    nodes: Vec<Part>,
    clauses: Vec<(usize, ClauseRole)>,
}

impl<'a> ConditionBuilder<'a> {
    pub fn new(links: &'a Links, probes: &'a mut Probes) -> Self {
        Self { model: links.model, links, is_at_this: true, probes, nodes: Vec::new(), clauses: Vec::new() }
    }

    pub fn finish(mut self) -> Condition {
        let (parts, roles) = std::mem::take(&mut self.clauses).into_iter().unzip();
        self.group(PartKind::All, Span::default(), true, parts);
        Condition { nodes: self.nodes, roles }
    }

    /// Adds what has to hold. `around` is where it lies, if it has no place of its own.
    pub fn require(&mut self, expr: &Expr, around: Span) {
        let span = if expr.span == Span::default() { around } else { expr.span };
        let is_a_clause = |part: &Expr| is_written(part, span) || part.as_constant() == Some(1.0);
        match &expr.kind {
            ExprKind::And(parts) if parts.iter().any(is_a_clause) && expr.called().is_none() => {
                parts.iter().for_each(|it| self.require(it, span))
            }
            ExprKind::Let(local, value, body)
                if let Some(unbound) = without_local(*local, value, body, self.is_at_this) =>
            {
                self.require(&unbound, span)
            }
            ExprKind::Constant(1.0) => {}
            _ if self.model.game.is_a_notice(expr) => {}
            ExprKind::Binary(Binary::Less, draw, chance) if !is_written(draw, span) && is_written(chance, span) => {
                self.require_luck(expr, chance, span)
            }
            _ => {
                let node = self.node(expr, around, true);
                self.clauses.push((node, ClauseRole::Plain));
            }
        }
    }

    /// Adds a draw against a chance, and as clauses of their own whatever makes that chance 0.
    fn require_luck(&mut self, draw: &Expr, chance: &Expr, span: Span) {
        let mut found = Vec::new();
        zeros(chance, &mut found);
        for (role, expr) in found {
            if role == ClauseRole::Weight { self.require_weight(expr) } else { self.forbid(expr, span, role) }
        }
        let won_or_void = unwritten(ExprKind::Or(vec![comparison(Binary::Equal, chance.clone(), 0.0), draw.clone()]));
        let shape = PartKind::Test { probe: self.probes.add(&won_or_void), want: Want::truth(true), compared: None };
        let node = self.group(shape, span, true, Vec::new());
        self.nodes[node].reads = vec![ValueRead { thing: Thing::Chance, holder: Holder::Own, want: Want::Change }];
        self.clauses.push((node, ClauseRole::Plain));
    }

    /// Adds what must not hold.
    pub fn forbid(&mut self, expr: &Expr, around: Span, role: ClauseRole) {
        let part = self.node(expr, around, false);
        let node = self.group(PartKind::Not, self.nodes[part].span, true, vec![part]);
        self.nodes[node].is_written = self.nodes[part].is_written;
        self.clauses.push((node, role));
    }

    /// Adds a decision's will. A front end negates the condition of a factor of 0 without a word of the author's for it.
    pub fn require_will(&mut self, willing: &Expr) {
        match &willing.kind {
            ExprKind::And(parts) if willing.called().is_none() => parts.iter().for_each(|part| self.require_will(part)),
            ExprKind::Unary(Unary::Not, when) if when.span == willing.span => {
                self.forbid(when, when.span, ClauseRole::Veto)
            }
            ExprKind::Binary(Binary::Greater, weight, zero)
                if weight.as_constant().is_some() && zero.span == willing.span =>
            {
                self.require_weight(weight)
            }
            _ => self.require(willing, Span::default()),
        }
    }

    pub fn require_weight(&mut self, weight: &Expr) {
        if constant(weight).is_none_or(|weight| weight <= 0.0) {
            let node = self.node(&comparison(Binary::Greater, weight.clone(), 0.0), Span::default(), true);
            self.clauses.push((node, ClauseRole::Weight));
        }
    }

    /// Adds all that an option needs to have a chance.
    pub fn require_offer(&mut self, option: &EventOption) {
        self.require(&option.when, Span::default());
        self.require_weight(&option.weight);
        for factor in &option.factors {
            match (constant(&factor.value), constant(&factor.when)) {
                (_, Some(1.0)) => self.require_weight(&factor.value),
                (Some(0.0), _) => self.forbid(&factor.when, factor.value.span, ClauseRole::Veto),
                (Some(_), _) => {}
                (None, _) => {
                    let idle = unwritten(ExprKind::Unary(Unary::Not, Box::new(factor.when.clone())));
                    self.require_weight(&Expr::binary(Binary::Add, factor.value.clone(), idle, factor.value.span));
                }
            }
        }
    }

    /// Adds that a statement's scope has to lead to an entity, or to the one that is `only` of interest.
    pub fn require_target(&mut self, target: &Target, only: Option<Symbol>, span: Span) {
        let (operator, id) = only.map_or((Binary::NotEqual, Symbol::NOBODY), |only| (Binary::Equal, only));
        let filter = comparison(operator, unwritten(ExprKind::Id), id.value());
        let whole = ExprKind::Within(target.clone(), Box::new(filter.clone()));
        self.require_scope(&Expr::new(whole, span), filter, &Expr::constant(1.0, span), only);
    }

    /// Adds that a loop with this condition and weight has to pick an entity, or the one that is `only` of interest.
    pub fn require_pick(
        &mut self,
        kind: KindId,
        among: Option<&Expr>,
        (limit, weight): (&Expr, Option<&Expr>),
        only: Option<Symbol>,
        span: Span,
    ) {
        let limit = among.map_or(Cow::Borrowed(limit), |set| Cow::Owned(self.asked_of_members(limit, set)));
        let (filter, body) = split_filter(&limit, span);
        let weighed = weight.map(|weight| {
            let asked = Some(body.clone()).filter(|body| body.as_constant() != Some(1.0));
            unwritten(ExprKind::And(
                asked.into_iter().chain([comparison(Binary::Greater, weight.clone(), 0.0)]).collect(),
            ))
        });
        let body = weighed.as_ref().unwrap_or(body);
        let is_it = only.map(|only| comparison(Binary::Equal, unwritten(ExprKind::Id), only.value()));
        let filter = unwritten(ExprKind::And(filter.cloned().into_iter().chain(is_it).collect()));
        let passes = Box::new(unwritten(ExprKind::And(vec![filter.clone(), body.clone()])));
        let whole = match among {
            Some(set) => ExprKind::Over(Aggregate::Any, Box::new(set.clone()), passes),
            None => ExprKind::Aggregate(Aggregate::Any, kind, passes),
        };
        self.require_scope(&Expr::new(whole, span), filter, body, only);
    }

    /// A group covers only those that exist. That test has the place of the set, but is no clause of the author's.
    fn asked_of_members(&self, body: &Expr, set: &Expr) -> Expr {
        fn unwrite(expr: &mut Expr, is_implied: &impl Fn(&Expr) -> bool) {
            if is_implied(expr) {
                expr.span = Span::default();
            }
            expr.for_each_part_mut(|part| unwrite(part, is_implied));
        }
        let (world, mut body) = (&self.model.world, body.clone());
        let is_exists = |id: VariableId| world.kind(world.variable(id).kind).exists == Some(id);
        unwrite(&mut body, &|it| it.span == set.span && matches!(it.kind, ExprKind::Variable(id) if is_exists(id)));
        body
    }

    fn require_scope(&mut self, whole: &Expr, filter: Expr, body: &Expr, only: Option<Symbol>) {
        let node = self.scope(whole, whole.span, true, Some(&filter), body, only);
        self.clauses.push((node, ClauseRole::Scope));
    }

    fn group(&mut self, shape: PartKind, span: Span, wanted: bool, parts: Vec<usize>) -> usize {
        self.nodes.push(Part { span, is_written: true, wanted, shape, parts, operands: Vec::new(), reads: Vec::new() });
        self.nodes.len() - 1
    }

    fn node(&mut self, expr: &Expr, around: Span, wanted: bool) -> usize {
        let span = if expr.span == Span::default() { around } else { expr.span };
        let (inner, negated) = bare(expr);
        let inner_span = if inner.span == Span::default() { span } else { inner.span };
        let is_open = |part: &Expr| is_written(part, inner_span);
        let unbound = match &inner.kind {
            ExprKind::Let(local, value, body) if is_open(body) => without_local(*local, value, body, self.is_at_this),
            _ => None,
        };
        let body = match &inner.kind {
            ExprKind::Within(_, body) | ExprKind::Aggregate(_, _, body) => Some(Cow::Borrowed(&**body)),
            ExprKind::Over(_, set, body) => Some(Cow::Owned(self.asked_of_members(body, set))),
            _ => None,
        };
        let is_a_group = matches!(&inner.kind, ExprKind::And(parts) | ExprKind::Or(parts) if parts.iter().any(is_open));
        let node = match (&inner.kind, body.as_deref().filter(|body| is_open(body))) {
            (_, body) if negated && (is_a_group || body.is_some() || unbound.is_some()) => {
                let part = self.node(inner, span, !wanted);
                self.group(PartKind::Not, span, wanted, vec![part])
            }
            _ if let Some(unbound) = &unbound => self.node(unbound, around, wanted),
            _ if let Some(said) = inner.called() => {
                let part = self.node(said, inner_span, wanted);
                self.group(PartKind::Call, span, wanted, vec![part])
            }
            (ExprKind::And(parts) | ExprKind::Or(parts), _) if is_a_group => {
                let parts = parts.iter().map(|part| self.node(part, inner_span, wanted)).collect();
                self.group(
                    if matches!(inner.kind, ExprKind::And(_)) { PartKind::All } else { PartKind::Any },
                    span,
                    wanted,
                    parts,
                )
            }
            (_, Some(body)) => {
                let (filter, body) = split_filter(body, inner_span);
                self.scope(inner, span, wanted, filter, body, None)
            }
            _ => self.test(inner, span, wanted, wanted != negated),
        };
        self.nodes[node].is_written = is_written(expr, around);
        node
    }

    /// `truth` is what `test` has to come out as.
    fn test(&mut self, test: &Expr, span: Span, wanted: bool, truth: bool) -> usize {
        let mut reader = ReadCollector::new(self.links);
        reader.read(test, Holder::Own, Want::truth(truth));
        let is_measured = |side: &Expr| {
            constant(side).is_none() && !matches!(side.kind, ExprKind::Id) && type_of(side, self.model) != Type::Boolean
        };
        let (probed, want, compared) = match &test.kind {
            ExprKind::Binary(operator, left, right)
                if is_measured(left)
                    && let Some(limit) = constant(right) =>
            {
                let span =
                    Some(left.span).filter(|&span| span != test.span && span != right.span && span != Span::default());
                let compared = ComparedValue { of_type: type_of(left, self.model), span, thing: thing_of(left) };
                (&**left, Want::Comparison(*operator, limit, truth), Some(compared))
            }
            ExprKind::Binary(_, left, right) => {
                reader.operands.extend([left, right].into_iter().filter(|it| is_measured(it)).map(|it| (**it).clone()));
                (test, Want::truth(truth), None)
            }
            _ => (test, Want::truth(truth), None),
        };
        let shape = PartKind::Test { probe: self.probes.add(probed), want, compared };
        let node = self.group(shape, span, wanted, Vec::new());
        self.attach(node, reader, test.span)
    }

    fn scope(
        &mut self,
        whole: &Expr,
        span: Span,
        wanted: bool,
        filter: Option<&Expr>,
        body: &Expr,
        only: Option<Symbol>,
    ) -> usize {
        let mut reader = ReadCollector::new(self.links);
        let members = match &whole.kind {
            ExprKind::Within(target, _) => {
                let id = id_of(target);
                let want = only.map_or(Want::truth(true), |only| Want::Comparison(Binary::Equal, only.value(), true));
                reader.read(&id, Holder::Own, want);
                reader.operands.extend(constant(&id).is_none().then(|| id.clone()));
                ScopeMembers::One(
                    self.probes.add(&id),
                    if let Target::Named(kind, _) = target { Some(*kind) } else { None },
                )
            }
            ExprKind::Over(_, set, _) => {
                reader.read(set, Holder::Own, Want::Member(only, true));
                ScopeMembers::Set(self.probes.add(set))
            }
            ExprKind::Aggregate(_, kind, _) => {
                let exists = self.model.world.kind(*kind).exists.zip(only);
                reader.reads.extend(exists.map(|(exists, only)| ValueRead {
                    thing: Thing::Variable(exists),
                    holder: Holder::Named(only),
                    want: Want::truth(true),
                }));
                ScopeMembers::Existing(*kind)
            }
            _ => unreachable!("only these have a body"),
        };
        let was_at_this =
            std::mem::replace(&mut self.is_at_this, matches!(whole.kind, ExprKind::Within(Target::This, _)));
        let part = self.node(body, whole.span, wanted);
        self.is_at_this = was_at_this;
        let shape =
            PartKind::Scope { probe: self.probes.add(whole), members, filter: filter.map(|it| self.probes.add(it)) };
        let node = self.group(shape, span, wanted, vec![part]);
        self.attach(node, reader, whole.span)
    }

    fn attach(&mut self, node: usize, reader: ReadCollector, around: Span) -> usize {
        let operand = |expr: &Expr| ShownValue {
            probe: self.probes.add(expr),
            of_type: type_of(expr, self.model),
            span: Some(expr.span).filter(|&span| span != around && span != Span::default()),
        };
        self.nodes[node].operands = reader.operands.iter().map(operand).collect();
        self.nodes[node].reads = reader.reads;
        node
    }
}

/// An expression without the `not`s in front of it, and whether there was an odd number of them.
fn bare(expr: &Expr) -> (&Expr, bool) {
    match &expr.kind {
        ExprKind::Unary(Unary::Not, inner) => {
            let (inner, negated) = bare(inner);
            (inner, !negated)
        }
        _ => (expr, false),
    }
}

/// Parts the body of a scope into what the scope's own word asks of a member, and what the author asks.
fn split_filter(body: &Expr, scope: Span) -> (Option<&Expr>, &Expr) {
    let is_implied = body.span == scope || body.span == Span::default();
    match &body.kind {
        ExprKind::And(parts)
            if is_implied
                && let [filter, rest] = &parts[..]
                && !is_written(filter, scope) =>
        {
            (Some(filter), rest)
        }
        ExprKind::Or(parts)
            if is_implied
                && let [Expr { kind: ExprKind::Unary(Unary::Not, filter), .. }, rest] = &parts[..]
                && !is_written(&parts[0], scope) =>
        {
            (Some(filter), rest)
        }
        _ => (None, body),
    }
}
