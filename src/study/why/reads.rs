//! What a comparison reads, whose it is, and which way each thing would have to go for the comparison to come out right.

use crate::model::{
    Aggregate, Binary, EventId, Expr, ExprKind, History, Model, ModifierId, Symbol, Target, Type, Unary, VariableId,
};
use crate::source::Span;

#[derive(Clone, Copy, PartialEq)]
pub enum Thing {
    Modifier(ModifierId),
    Variable(VariableId),
    History(History, EventId),
    /// Whether the entity in scope is this one.
    Identity(Symbol),
    Calendar,
    Journal,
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
        ExprKind::Variable(variable) => model.world.variable(*variable).of_type,
        ExprKind::Series(series) => model.series[series.index()].of_type,
        ExprKind::Id => Type::String,
        ExprKind::Within(_, inner) => type_of(inner, model),
        // A front end may choose among ids by adding them.
        ExprKind::Binary(Binary::Add, left, _) if type_of(left, model) == Type::String => Type::String,
        ExprKind::Binary(operator, ..) => operator.gives(),
        ExprKind::HasModifier(_)
        | ExprKind::History(History::HasFired | History::Chose(_), _)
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
#[derive(Default)]
pub struct ReadCollector {
    pub reads: Vec<ValueRead>,
    /// What a [`Holder::Operand`] counts in.
    pub operands: Vec<Expr>,
}

impl ReadCollector {
    pub fn read(&mut self, expr: &Expr, holder: Holder, want: Want) {
        let mut note = |thing: Thing| {
            let read = ValueRead { thing, holder, want };
            self.reads.extend((!self.reads.contains(&read)).then_some(read));
        };
        let as_truth = |rises: bool| want.as_truth().map_or(Want::Change, |truth| Want::truth(truth == rises));
        match &expr.kind {
            ExprKind::Constant(_) | ExprKind::Id | ExprKind::Element(..) => {}
            ExprKind::Variable(variable) => note(Thing::Variable(*variable)),
            ExprKind::HasModifier(modifier) => note(Thing::Modifier(*modifier)),
            ExprKind::History(history, event) => note(Thing::History(*history, *event)),
            ExprKind::Year => note(Thing::Calendar),
            ExprKind::Month | ExprKind::Day => {}
            ExprKind::WorldHistory(..) | ExprKind::If(_) | ExprKind::Let(..) => {}
            ExprKind::Series(_) => note(Thing::Journal),
            ExprKind::Random(_) | ExprKind::Normal(_) => note(Thing::Chance),
            ExprKind::Binary(..) if let Some(entity) = expr.named_entity() => note(Thing::Identity(entity)),
            ExprKind::Unary(Unary::Not, inner) => self.read(inner, holder, as_truth(false)),
            ExprKind::Unary(Unary::Abs, inner) => self.read(inner, holder, Want::Change),
            ExprKind::Unary(operator, inner) => self.read(inner, holder, want.of_part(*operator == Unary::Floor)),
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
                if id.span == expr.span && matches!(id.kind, ExprKind::Within(Target::From, _)) => {}
            ExprKind::Within(target, inner) => {
                let id = id_of(target);
                let is_named = matches!(target, Target::Named(..));
                let holder_within = match id.as_constant() {
                    Some(id) => Holder::Named(Symbol::from_value(id)),
                    None if is_named && holder != Holder::Own => Holder::Unknown,
                    None => Holder::Operand(self.operands.len()),
                };
                self.operands.extend(matches!(holder_within, Holder::Operand(_)).then(|| id.clone()));
                self.read(inner, holder_within, want);
                if is_named {
                    self.read(&id, holder, Want::Change);
                }
            }
            ExprKind::Aggregate(fold, _, body) | ExprKind::Over(fold, _, body) => {
                let of_body = if *fold == Aggregate::Sum { want.of_part(true) } else { as_truth(true) };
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
