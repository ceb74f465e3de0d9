//! What a comparison reads, whose it is, and which way each thing would have to go for the comparison to come out right.

use crate::model::{
    Aggregate, Binary, EventId, Expr, ExprKind, History, Model, ModifierId, Symbol, Target, Type, Unary, VariableId,
};
use crate::source::Span;
use crate::study::links::Links;

/// A local is read through to what it is given, but no further back than this many.
const MAX_LOCALS: usize = 8;

#[derive(Clone, Copy, PartialEq)]
pub enum Thing {
    Modifier(ModifierId),
    Variable(VariableId),
    History(History, EventId),
    /// The same, of anyone.
    WorldHistory(History, EventId),
    /// Whether the entity in scope is this one.
    Identity(Symbol),
    Calendar,
    Day,
    /// With the variable that tells when it was started, if a script starts it.
    Journal(Option<VariableId>),
    Chance,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Holder {
    /// The entity that the condition is judged for.
    Own,
    Named(Symbol),
    /// The one that this operand names.
    Operand(usize),
    Unknown,
}

/// What a value would have to be or do.
#[derive(Clone, Copy, PartialEq)]
pub enum Want {
    /// Its comparison with a constant has to come out so.
    Comparison(Binary, f64, bool),
    /// It has to rise, or else to fall.
    Rise(bool),
    /// A set has to hold a member, or else to lack it.
    Member(Option<Symbol>, bool),
    Change,
}

impl Want {
    pub fn truth(wanted: bool) -> Self {
        Self::Comparison(Binary::NotEqual, 0.0, wanted)
    }

    /// Whether a value may be one that would do.
    pub fn accepts(self, value: f64) -> bool {
        match self {
            Self::Comparison(operator, limit, wanted) => (operator.apply(value, limit) != 0.0) == wanted,
            _ => true,
        }
    }

    /// For what is true or false: which it has to be, if that is known.
    pub fn as_truth(self) -> Option<bool> {
        Some(self.accepts(1.0)).filter(|&truth| truth != self.accepts(0.0)).or(self.rises())
    }

    pub fn rises(self) -> Option<bool> {
        match self {
            Self::Comparison(operator, _, wanted) => favours_the_left(operator).map(|rises| rises == wanted),
            Self::Rise(rises) | Self::Member(_, rises) => Some(rises),
            Self::Change => None,
        }
    }

    /// The one value that would do, if there is just one.
    pub fn only_value(self) -> Option<f64> {
        match self {
            Self::Comparison(Binary::Equal, value, true) | Self::Comparison(Binary::NotEqual, value, false) => {
                Some(value)
            }
            _ => None,
        }
    }

    /// What is wanted of a part with which the whole rises, or else falls.
    fn of_part(self, rises_with_it: bool) -> Self {
        self.rises().map_or(Self::Change, |rises| Self::Rise(rises == rises_with_it))
    }
}

/// For an ordering: whether it holds when the left side is the greater.
fn favours_the_left(operator: Binary) -> Option<bool> {
    match operator {
        Binary::Greater | Binary::GreaterOrEqual => Some(true),
        Binary::Less | Binary::LessOrEqual => Some(false),
        _ => None,
    }
}

#[derive(Clone, Copy, PartialEq)]
pub struct ValueRead {
    pub thing: Thing,
    pub holder: Holder,
    pub want: Want,
}

/// The value of an expression that reads nothing.
pub fn constant(expr: &Expr) -> Option<f64> {
    match &expr.kind {
        ExprKind::Unary(operator, inner) => Some(operator.apply(constant(inner)?)),
        ExprKind::Binary(operator, a, b) => Some(operator.apply(constant(a)?, constant(b)?)),
        _ => expr.as_constant(),
    }
}

pub fn type_of(expr: &Expr, model: &Model) -> Type {
    match &expr.kind {
        ExprKind::Variable(variable) | ExprKind::Element(variable, _) => model.world.variable(*variable).of_type,
        ExprKind::Series(series) => model.series[series.index()].of_type,
        ExprKind::Id => Type::String,
        ExprKind::Within(_, inner) | ExprKind::Let(_, _, inner) => type_of(inner, model),
        // A constant does not tell its type.
        ExprKind::If(parts) => type_of(&parts[1 + usize::from(parts[1].as_constant().is_some())], model),
        ExprKind::Binary(operator, ..) => operator.gives(),
        ExprKind::HasModifier(_)
        | ExprKind::History(History::HasFired | History::Chose(_), _)
        | ExprKind::WorldHistory(History::HasFired | History::Chose(_), _)
        | ExprKind::Has(..)
        | ExprKind::Unary(Unary::Not, _)
        | ExprKind::And(_)
        | ExprKind::Or(_)
        | ExprKind::Aggregate(Aggregate::Any | Aggregate::All, ..)
        | ExprKind::Over(Aggregate::Any | Aggregate::All, ..) => Type::Boolean,
        _ => Type::Number,
    }
}

/// What an expression is, if it is no more than one variable of some entity, or the year.
pub fn thing_of(expr: &Expr) -> Option<Thing> {
    match &expr.kind {
        ExprKind::Variable(variable) => Some(Thing::Variable(*variable)),
        ExprKind::Year => Some(Thing::Calendar),
        ExprKind::Within(_, inner) => thing_of(inner),
        _ => None,
    }
}

/// The id of the entity that a scope turns to.
pub fn id_of(target: &Target) -> Expr {
    let id = Expr::new(ExprKind::Id, Span::default());
    match target {
        Target::Named(_, id) => (**id).clone(),
        _ => Expr::new(ExprKind::Within(target.clone(), Box::new(id)), Span::default()),
    }
}

/// Gathers the reads of an expression.
pub struct ReadCollector<'a> {
    links: &'a Links<'a>,
    /// Those that have been read through.
    locals: Vec<VariableId>,
    /// Those that the expression in hand binds itself, whose values are read where they are given.
    bound: Vec<VariableId>,
    pub reads: Vec<ValueRead>,
    /// What a [`Holder::Operand`] counts in.
    pub operands: Vec<Expr>,
}

impl<'a> ReadCollector<'a> {
    pub fn new(links: &'a Links) -> Self {
        Self { links, locals: Vec::new(), bound: Vec::new(), reads: Vec::new(), operands: Vec::new() }
    }

    /// A probe of an operand is evaluated for the entity that the whole is judged for, and outside any `let`.
    fn can_probe(&self, holder: Holder) -> bool {
        holder == Holder::Own && self.bound.is_empty()
    }

    /// Goes on to the one value that an author's local is worked out from, if it has just one.
    fn read_through(&mut self, local: VariableId, want: Want) {
        let mut computed = self.links.given_to(local).iter().filter(|value| constant(value).is_none());
        let is_new = self.locals.len() < MAX_LOCALS && !self.locals.contains(&local);
        if let (Some(value), None) = (computed.next(), computed.next())
            && is_new
            && !self.links.model.game.variables.contains_key(&local)
        {
            self.locals.push(local);
            self.bound.push(local);
            self.read(value, Holder::Unknown, want);
            self.bound.pop();
        }
    }

    pub fn read(&mut self, expr: &Expr, holder: Holder, want: Want) {
        let model = self.links.model;
        let mut note = |thing: Thing| {
            let read = ValueRead { thing, holder, want };
            self.reads.extend((!self.reads.contains(&read)).then_some(read));
        };
        let as_truth = |rises: bool| want.as_truth().map_or(Want::Change, |truth| Want::truth(truth == rises));
        match &expr.kind {
            ExprKind::Constant(_) | ExprKind::Id => {}
            ExprKind::Variable(local) if self.bound.contains(local) => {}
            &ExprKind::Variable(variable) => {
                note(Thing::Variable(variable));
                self.read_through(variable, want);
            }
            ExprKind::Element(variable, _) if model.world.variable(*variable).is_internal => {}
            ExprKind::Element(variable, key) => {
                note(Thing::Variable(*variable));
                self.operands.extend((self.can_probe(holder) && constant(key).is_none()).then(|| (**key).clone()));
            }
            ExprKind::WorldHistory(history, event) => note(Thing::WorldHistory(*history, *event)),
            ExprKind::If(parts) => {
                self.read(&parts[0], holder, Want::Change);
                parts[1..].iter().for_each(|branch| self.read(branch, holder, want));
            }
            ExprKind::Let(local, value, body) => {
                self.read(value, holder, Want::Change);
                self.bound.push(*local);
                self.read(body, holder, want);
                self.bound.pop();
            }
            ExprKind::HasModifier(modifier) => note(Thing::Modifier(*modifier)),
            ExprKind::History(history, event) => note(Thing::History(*history, *event)),
            ExprKind::Year => note(Thing::Calendar),
            ExprKind::Month | ExprKind::Length(_) | ExprKind::Item(..) | ExprKind::Repeat(..) => {}
            ExprKind::Day => note(Thing::Day),
            ExprKind::Series(series) => note(Thing::Journal(model.series[series.index()].started_by)),
            ExprKind::Random(_) | ExprKind::Normal(_) => note(Thing::Chance),
            ExprKind::Binary(..) if let Some(entity) = expr.named_entity() => note(Thing::Identity(entity)),
            ExprKind::Unary(Unary::Not, inner) => self.read(inner, holder, as_truth(false)),
            ExprKind::Unary(Unary::Abs, inner) => self.read(inner, holder, Want::Change),
            ExprKind::Unary(operator, inner) => self.read(inner, holder, want.of_part(*operator != Unary::Negate)),
            ExprKind::And(parts) | ExprKind::Or(parts) => {
                parts.iter().for_each(|part| self.read(part, holder, as_truth(true)))
            }
            ExprKind::Has(set, member) => {
                let named = member.as_constant().map(Symbol::from_value);
                self.read(set, holder, want.as_truth().map_or(Want::Change, |truth| Want::Member(named, truth)));
                self.read(member, holder, Want::Change);
            }
            ExprKind::Binary(operator, left, right) => {
                let wants = Self::of_sides(*operator, [constant(left), constant(right)], want);
                [left, right].into_iter().zip(wants).for_each(|(side, want)| self.read(side, holder, want));
            }
            // A front end finds the country that sent an event by way of the sender's variables.
            ExprKind::Within(Target::Named(_, id), _)
                if id.span == expr.span
                    && matches!(id.kind, ExprKind::Within(Target::From, _))
                    && !model.game.is_absent() => {}
            ExprKind::Within(target, inner) => {
                let id = id_of(target);
                let is_named = matches!(target, Target::Named(..));
                let holder_within = match id.as_constant() {
                    Some(id) => Holder::Named(Symbol::from_value(id)),
                    None if is_named && !self.can_probe(holder) => Holder::Unknown,
                    None => Holder::Operand(self.operands.len()),
                };
                self.operands.extend(matches!(holder_within, Holder::Operand(_)).then(|| id.clone()));
                self.read(inner, holder_within, want);
                if is_named {
                    self.read(&id, holder, Want::Change);
                }
            }
            ExprKind::Aggregate(fold, _, body) | ExprKind::Over(fold, _, body) => {
                let is_a_test = matches!(fold, Aggregate::Any | Aggregate::All);
                let of_body = if is_a_test { as_truth(true) } else { want.of_part(true) };
                self.read(body, Holder::Unknown, of_body);
                if let ExprKind::Over(_, set, _) = &expr.kind {
                    self.read(set, holder, Want::Change);
                }
            }
        }
    }

    fn of_sides(operator: Binary, constants: [Option<f64>; 2], want: Want) -> [Want; 2] {
        let is_a_comparison = operator.gives() == Type::Boolean;
        match (operator, constants, want.as_truth().filter(|_| is_a_comparison)) {
            (_, [_, Some(limit)], Some(truth)) => [Want::Comparison(operator, limit, truth), Want::Change],
            (_, _, Some(truth)) if let Some(left) = favours_the_left(operator) => {
                [Want::Rise(left == truth), Want::Rise(left != truth)]
            }
            (_, [Some(limit), _], Some(truth)) => [Want::Change, Want::Comparison(operator, limit, truth)],
            (Binary::Add | Binary::Min | Binary::Max, ..) => [want.of_part(true); 2],
            (Binary::Subtract, ..) => [want.of_part(true), want.of_part(false)],
            (Binary::Multiply, [Some(factor), _], _) | (Binary::Multiply | Binary::Divide, [_, Some(factor)], _) => {
                [want.of_part(factor > 0.0); 2]
            }
            _ => [Want::Change; 2],
        }
    }
}
