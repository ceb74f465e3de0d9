//! Works out the variables and nations of scripts that come with no declarations.

mod expr;
mod statement;
mod types;

use std::borrow::Cow;

use foldhash::{HashMap, HashSet};
use indexmap::IndexMap;

use super::ast::{self, Block, Defined, Definition, Expr, ExprKind, FieldValue, Item, Script, unescape};
use super::check::MAX_LOCALS;
use super::parse::unspaced;
use super::vocabulary::{DECISION, EVENT, FieldShape, Schema, TYPES, meaning};
use crate::model::{KindId, Type};
use crate::source::{Sources, Span};
use types::{Guess, Types};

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
    pub fn of<'a>(scripts: impl IntoIterator<Item = &'a Script, IntoIter: Clone>, sources: &'a Sources) -> Self {
        let items = scripts.into_iter().flat_map(|script| &script.items);
        let mut reader = UsageReader {
            sources,
            types: Types::default(),
            uses: Uses::default(),
            locals: Vec::new(),
            ended: HashSet::default(),
        };
        items.clone().for_each(|item| reader.declare(item));
        items.for_each(|item| reader.item(item));
        let UsageReader { mut types, uses, .. } = reader;
        for (variable, added) in uses.sums {
            let of_type = if types.resolve(added) == Some(Type::String) { Type::Set } else { Type::Number };
            types.unify(variable, Guess::Known(of_type));
        }
        for group in uses.groups {
            types.unify(group, Guess::Known(Type::Boolean));
        }
        // A `day` that nothing sets is the day of the month.
        let used = uses.variables.into_iter().filter(|it| it.0 != (KindId::NATION, "day") || uses.sets_day);
        let mut inference = Self {
            nations: uses.nations.into_iter().filter(|(id, _)| !id.is_empty()).collect(),
            variables: Vec::new(),
            per_nation: HashSet::default(),
        };
        for ((kind, name), variable) in used {
            inference.per_nation.extend(variable.has_key.then_some(inference.variables.len()));
            inference.variables.push((
                kind,
                name.to_owned(),
                types.resolve(variable.guess).unwrap_or(Type::Number),
                variable.first,
            ));
        }
        inference
    }
}

struct Variable {
    guess: Guess,
    first: Span,
    has_key: bool,
}

#[derive(Default)]
struct Uses<'s> {
    nations: IndexMap<String, Span>,
    variables: IndexMap<(KindId, &'s str), Variable>,
    sets_day: bool,
    /// The two sides of each `+=` and `-=`: both numbers, or a set and a nation.
    sums: Vec<(Guess, Guess)>,
    /// Each is a condition, unless another use shows it to be a set.
    groups: Vec<Guess>,
    constants: HashMap<Cow<'s, str>, (Guess, &'s Expr)>,
    /// Functions, procedures and hooks, each with what it gives.
    callables: HashMap<&'s str, (Guess, &'s [ast::Parameter])>,
    /// The events that take values.
    events: HashMap<&'s str, &'s [ast::Parameter]>,
}

struct UsageReader<'s> {
    sources: &'s Sources,
    types: Types,
    uses: Uses<'s>,
    /// Those in reach.
    locals: Vec<(&'s str, Guess)>,
    /// Those of this item whose blocks are over. They are left undeclared, for the checker to explain.
    ended: HashSet<&'s str>,
}

impl<'s> UsageReader<'s> {
    fn text(&self, span: Span) -> &'s str {
        self.sources.text(span)
    }

    fn declare(&mut self, item: &'s Item) {
        match item {
            Item::Definition(definition) => {
                let (name, guess) = (self.text(definition.name), self.types.unknown());
                match &definition.body {
                    Defined::Constant(value) => {
                        _ = self.uses.constants.insert(unspaced(self.sources, definition.name), (guess, value))
                    }
                    _ => _ = self.uses.callables.insert(name, (guess, &definition.parameters)),
                }
            }
            Item::Event(block) if let (Some(id), [_, ..]) = (block.expr("id"), block.parameters()) => {
                self.uses.events.insert(self.text(id.span), block.parameters());
            }
            _ => {}
        }
    }

    fn item(&mut self, item: &'s Item) {
        let parameters = match item {
            Item::Event(block) => block.parameters(),
            Item::Definition(definition) => &definition.parameters,
            Item::Answer(answer) => self.uses.callables.get(self.text(answer.hook)).map_or(&[][..], |hook| hook.1),
            Item::Decision(_) | Item::Rule(_) => &[],
        };
        self.locals.clear();
        self.ended.clear();
        parameters.iter().for_each(|parameter| self.add_local(parameter.name, self.type_of(parameter)));
        match item {
            Item::Event(block) => self.block(block, &EVENT),
            Item::Decision(block) => self.block(block, &DECISION),
            Item::Rule(ast::Rule { body, .. }) | Item::Answer(ast::Answer { body, .. }) => self.statements(body),
            Item::Definition(definition) => self.definition(definition),
        }
    }

    fn definition(&mut self, Definition { name, body, .. }: &'s Definition) {
        let (declared, value) = match body {
            Defined::Constant(value) => (self.uses.constants[&unspaced(self.sources, *name)].0, value),
            Defined::Function(value) => (self.uses.callables[self.text(*name)].0, value),
            Defined::Procedure(body) => return self.statements(body),
            Defined::Hook => return,
        };
        let guess = self.expr(value);
        self.types.unify(declared, guess);
    }

    fn type_of(&self, parameter: &ast::Parameter) -> Guess {
        match self.text(parameter.of_type) {
            "nation" => Guess::NationId,
            name => Guess::Known(meaning(&TYPES, name).unwrap_or(Type::String)),
        }
    }

    fn add_local(&mut self, name: Span, guess: Guess) {
        // The checker refuses more, and each is compared with every name.
        if self.locals.len() <= MAX_LOCALS {
            self.locals.push((self.text(name), guess));
        }
    }

    fn end_locals(&mut self, kept: usize) {
        self.ended.extend(self.locals.drain(kept..).map(|local| local.0));
    }

    fn expect(&mut self, expr: &'s Expr, of_type: Type) {
        let guess = self.expr(expr);
        self.types.unify(guess, Guess::Known(of_type));
    }

    /// Takes an id that is written out, or is a constant, for a nation's.
    fn note_nation(&mut self, mut expr: &'s Expr) {
        if let ExprKind::Name(_) = expr.kind
            && let Some(constant) = self.constant(expr.span)
        {
            expr = constant.1;
        }
        if let ExprKind::Text(span) = expr.kind {
            self.uses.nations.entry(unescape(self.text(span)).into_owned()).or_insert(span);
        }
    }

    fn nation(&mut self, expr: &'s Expr) {
        self.note_nation(expr);
        self.expect(expr, Type::String);
    }

    fn constant(&self, name: Span) -> Option<(Guess, &'s Expr)> {
        if self.uses.constants.is_empty() {
            None
        } else {
            self.uses.constants.get(&unspaced(self.sources, name)).copied()
        }
    }

    fn block(&mut self, block: &'s Block, schema: &Schema) {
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
}
