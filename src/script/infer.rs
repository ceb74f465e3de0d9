//! Works out the variables and nations of scripts that come with no declarations.

use foldhash::{HashMap, HashSet};
use indexmap::IndexMap;

use super::ast::{Argument, Block, Expr, ExprKind, FieldValue, Item, Path, Script, Statement, StatementKind, unescape};
use super::vocabulary::{BUILT_IN_VALUES, DECISION, EVENT, FieldShape, Parameter, Schema, find_function, is_reserved};
use crate::model::{Binary, KindId, Type, Unary};
use crate::source::{Sources, Span};

/// What scripts reveal by the way they use names.
pub struct Inference {
    /// Each with its first mention.
    pub nations: Vec<(String, Span)>,
    /// In the order of first use, with that use. A variable whose uses say nothing is a number.
    pub variables: Vec<(KindId, String, Type, Span)>,
    /// The places in `variables` of those that have a value for each nation.
    pub per_nation: HashSet<usize>,
}

impl Inference {
    pub fn of<'a>(scripts: impl IntoIterator<Item = &'a Script>, sources: &Sources) -> Self {
        let mut reader = UsageReader {
            sources,
            nations: IndexMap::new(),
            variables: IndexMap::new(),
            links: HashMap::default(),
            sums: Vec::new(),
        };
        for item in scripts.into_iter().flat_map(|script| &script.items) {
            match item {
                Item::Event(block) => reader.block(block, &EVENT),
                Item::Decision(block) => reader.block(block, &DECISION),
                Item::Rule { body, .. } => reader.statements(body),
            }
        }
        for (variable, added) in std::mem::take(&mut reader.sums) {
            let of_type = if reader.resolve(added) == Some(Type::String) { Type::Set } else { Type::Number };
            reader.unify(variable, Guess::Known(of_type));
        }
        let variables = reader.variables.into_iter();
        Self {
            per_nation: HashSet::default(),
            nations: reader.nations.into_iter().filter(|(id, _)| !id.is_empty()).collect(),
            variables: variables
                .map(|((kind, name), (of_type, span))| (kind, name.to_owned(), of_type.unwrap_or(Type::Number), span))
                .collect(),
        }
    }
}

#[derive(Clone, Copy)]
enum Guess {
    Known(Type),
    /// `nationId`, whoever's it is.
    NationId,
    /// Whatever this variable turns out to be.
    Like(usize),
    Nothing,
}

struct UsageReader<'s> {
    sources: &'s Sources,
    nations: IndexMap<String, Span>,
    variables: IndexMap<(KindId, &'s str), (Option<Type>, Span)>,
    /// Variables whose type is not known yet, and the others that must have the same.
    links: HashMap<usize, Vec<usize>>,
    /// The two sides of each `+=` and `-=`: both numbers, or a set and a nation.
    sums: Vec<(Guess, Guess)>,
}

impl UsageReader<'_> {
    fn resolve(&self, guess: Guess) -> Option<Type> {
        match guess {
            Guess::Known(of_type) => Some(of_type),
            Guess::NationId => Some(Type::String),
            Guess::Like(variable) => self.variables[variable].0,
            Guess::Nothing => None,
        }
    }

    /// The first use wins; the checker reports any that disagree.
    fn unify(&mut self, a: Guess, b: Guess) {
        let variables =
            [a, b].into_iter().filter_map(|guess| if let Guess::Like(at) = guess { Some(at) } else { None });
        let mut pending: Vec<usize> = variables.collect();
        match (self.resolve(a).or(self.resolve(b)), &pending[..]) {
            (Some(of_type), _) => {
                while let Some(variable) = pending.pop() {
                    self.variables[variable].0.get_or_insert(of_type);
                    pending.extend(self.links.remove(&variable).unwrap_or_default());
                }
            }
            (None, &[a, b]) => {
                self.links.entry(a).or_default().push(b);
                self.links.entry(b).or_default().push(a);
            }
            (None, _) => {}
        }
    }

    fn expect(&mut self, expr: &Expr, of_type: Type) {
        let guess = self.expr(expr);
        self.unify(guess, Guess::Known(of_type));
    }

    fn note_nation(&mut self, expr: &Expr) {
        if let ExprKind::Text(span) = expr.kind {
            self.nations.entry(unescape(self.sources.text(span)).into_owned()).or_insert(span);
        }
    }

    fn nation(&mut self, expr: &Expr) {
        self.note_nation(expr);
        self.expect(expr, Type::String);
    }

    fn block(&mut self, block: &Block, schema: &Schema) {
        for field in &block.fields {
            match (&field.value, schema.field(field.name)) {
                (FieldValue::Expr(expr), Some((_, FieldShape::Value(of_type)))) => self.expect(expr, of_type),
                (FieldValue::Statements(body), _) => self.statements(body),
                (FieldValue::Blocks(blocks), Some((_, FieldShape::Block(schema) | FieldShape::List(schema)))) => {
                    blocks.iter().for_each(|block| self.block(block, schema));
                }
                _ => {}
            }
        }
    }

    fn statements(&mut self, statements: &[Statement]) {
        for statement in statements {
            match &statement.kind {
                StatementKind::Assign(path, operator, value) => {
                    let (variable, guess) = (self.name(*path), self.expr(value));
                    match operator {
                        None => self.unify(variable, guess),
                        Some(Binary::Add | Binary::Subtract) => {
                            self.note_nation(value);
                            self.sums.push((variable, guess));
                        }
                        Some(_) => self.unify(variable, Guess::Known(Type::Number)),
                    }
                }
                StatementKind::Call(_, arguments) => {
                    for Argument { label, value } in arguments.iter().skip(1) {
                        self.expect(value, if label.is_some() { Type::Number } else { Type::Boolean });
                    }
                }
                StatementKind::If(branches, otherwise) => {
                    branches.iter().for_each(|(condition, body)| self.guarded(condition, body));
                    self.statements(otherwise);
                }
                StatementKind::Each { condition, body, .. } => self.guarded(condition, body),
                StatementKind::Within(id, body) => {
                    self.nation(id);
                    self.statements(body);
                }
            }
        }
    }

    fn guarded(&mut self, condition: &Expr, body: &[Statement]) {
        self.expect(condition, Type::Boolean);
        self.statements(body);
    }

    fn name(&mut self, path: Path) -> Guess {
        let name = self.sources.text(path.name);
        let kind = match path.owner.map(|owner| self.sources.text(owner)) {
            None if name == "nationId" => return Guess::NationId,
            None if name == "exists" => return Guess::Known(Type::Boolean),
            // Left undeclared, these get a message that says what was meant.
            None if ["yes", "no"].contains(&name.to_lowercase().as_str()) || is_miscased(name) => {
                return Guess::Nothing;
            }
            _ if is_reserved(name) => {
                return BUILT_IN_VALUES
                    .iter()
                    .find(|value| value.0 == name)
                    .map_or(Guess::Nothing, |value| Guess::Known(value.1));
            }
            None => KindId::NATION,
            Some("world") => KindId::WORLD,
            Some(_) => return Guess::Nothing,
        };
        let entry = self.variables.entry((kind, name));
        let index = entry.index();
        entry.or_insert((None, path.span()));
        Guess::Like(index)
    }

    fn expr(&mut self, expr: &Expr) -> Guess {
        let (operands, takes, gives): (Vec<&Expr>, Type, Type) = match &expr.kind {
            ExprKind::Number(_) => return Guess::Known(Type::Number),
            ExprKind::Boolean(_) => return Guess::Known(Type::Boolean),
            ExprKind::Text(_) | ExprKind::Key(_) => return Guess::Known(Type::String),
            ExprKind::Invalid => return Guess::Nothing,
            ExprKind::Name(path) => return self.name(*path),
            ExprKind::Call(path, arguments) => return self.call(*path, arguments),
            ExprKind::List(members) => {
                members.iter().for_each(|member| self.nation(member));
                return Guess::Known(Type::Set);
            }
            ExprKind::Binary(Binary::Equal | Binary::NotEqual, a, b) => return self.equality(a, b),
            ExprKind::Binary(operator, a, b) => (vec![a, b], Type::Number, operator.gives()),
            ExprKind::Unary(Unary::Not, inner) => (vec![inner], Type::Boolean, Type::Boolean),
            ExprKind::Unary(_, inner) => (vec![inner], Type::Number, Type::Number),
            ExprKind::And(parts) | ExprKind::Or(parts) => (parts.iter().collect(), Type::Boolean, Type::Boolean),
        };
        operands.into_iter().for_each(|operand| self.expect(operand, takes));
        Guess::Known(gives)
    }

    fn equality(&mut self, a: &Expr, b: &Expr) -> Guess {
        let first = self.expr(a);
        let lacks_quotes = matches!((first, &b.kind), (Guess::NationId, ExprKind::Name(_)))
            && self.sources.text(b.span).starts_with(char::is_uppercase);
        let guesses = (first, if lacks_quotes { Guess::Nothing } else { self.expr(b) });
        match guesses {
            (Guess::NationId, _) => self.note_nation(b),
            (_, Guess::NationId) => self.note_nation(a),
            _ => {}
        }
        self.unify(guesses.0, guesses.1);
        Guess::Known(Type::Boolean)
    }

    fn call(&mut self, path: Path, arguments: &[Argument]) -> Guess {
        let Some(function) = find_function(self.sources.text(path.span())) else { return Guess::Nothing };
        let mut passed_on = Guess::Nothing;
        for (parameter, Argument { value, .. }) in function.parameters.iter().zip(arguments) {
            match *parameter {
                Parameter::Of(of_type) => self.expect(value, of_type),
                Parameter::Nation => self.nation(value),
                Parameter::Anything => passed_on = self.expr(value),
                Parameter::Literal => {}
            }
        }
        function.gives.map_or(passed_on, Guess::Known)
    }
}

/// Whether a name is a built-in value in other capitals, such as `True` or `nationID`.
fn is_miscased(name: &str) -> bool {
    let mut words = BUILT_IN_VALUES.iter().map(|value| value.0).chain(["true", "false", "exists"]);
    words.any(|word| word != name && word.eq_ignore_ascii_case(name))
}
