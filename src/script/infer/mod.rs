//! Works out the variables and nations of scripts that come with no declarations.

mod types;

use std::borrow::Cow;

use foldhash::{HashMap, HashSet};
use indexmap::IndexMap;

use super::ast::{
    self, Argument, Assignment, Block, Defined, Definition, Expr, ExprKind, FieldValue, Item, Owner, Path, Script,
    Statement, StatementKind, dotted, unescape,
};
use super::check::MAX_LOCALS;
use super::vocabulary::{
    BUILT_IN_VALUES, DECISION, EVENT, FieldShape, Operation, Parameter, Schema, TYPES, find_function, is_reserved,
    meaning,
};
use crate::journal::Signature;
use crate::model::{Binary, KindId, Type, Unary};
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
                    Defined::Constant(value) => _ = self.uses.constants.insert(dotted(name), (guess, value)),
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
            Defined::Constant(value) => (self.uses.constants[&dotted(self.text(*name))].0, value),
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
        if self.uses.constants.is_empty() { None } else { self.uses.constants.get(&dotted(self.text(name))).copied() }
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

    fn statements(&mut self, statements: &'s [Statement]) {
        let outer = self.locals.len();
        for statement in statements {
            match &statement.kind {
                StatementKind::Assign(assignment) => self.assignment(assignment),
                StatementKind::Let(name, value) => {
                    let guess = self.expr(value);
                    self.add_local(*name, guess);
                }
                StatementKind::Call(path, arguments) | StatementKind::Raise(path, arguments) => {
                    self.command(path, arguments)
                }
                StatementKind::If(branches, otherwise) => {
                    branches.iter().for_each(|(condition, body)| self.guarded(condition, Type::Boolean, body));
                    self.statements(otherwise);
                }
                StatementKind::Draw(branches) => {
                    branches.iter().for_each(|(weight, body)| self.guarded(weight, Type::Number, body));
                }
                StatementKind::While(condition, body) => self.guarded(condition, Type::Boolean, body),
                StatementKind::Each { group, weight, body, .. } => {
                    self.group(group, false);
                    weight.iter().for_each(|weight| self.expect(weight, Type::Number));
                    self.statements(body);
                }
                StatementKind::Within(id, body) | StatementKind::With(id, body) => {
                    self.nation(id);
                    self.statements(body);
                }
                StatementKind::Create(_, body) => self.statements(body),
            }
        }
        self.end_locals(outer);
    }

    fn guarded(&mut self, head: &'s Expr, of_type: Type, body: &'s [Statement]) {
        self.expect(head, of_type);
        self.statements(body);
    }

    fn assignment(&mut self, Assignment { target, key, operator, value }: &'s Assignment) {
        let is_local = target.owner.is_none() && self.locals.iter().any(|local| local.0 == "day");
        self.uses.sets_day |= self.text(target.name) == "day" && !is_local && self.text(target.span()) != "world.day";
        let (variable, guess) = (self.name(target, key.as_deref()), self.expr(value));
        match operator {
            None => self.types.unify(variable, guess),
            Some(Binary::Add | Binary::Subtract) => {
                self.note_nation(value);
                self.uses.sums.push((variable, guess));
            }
            Some(_) => self.types.unify(variable, Guess::Known(Type::Number)),
        }
    }

    fn command(&mut self, path: &'s Path, arguments: &'s [Argument]) {
        self.holder(path);
        if let Some(&(_, parameters)) = self.uses.callables.get(self.text(path.name)) {
            return self.arguments(parameters, arguments);
        }
        let Some((first, rest)) = arguments.split_first() else { return };
        let parameters = self.uses.events.get(self.text(first.value.span)).copied().unwrap_or_default();
        for argument in rest {
            match argument.label {
                Some(_) => self.arguments(parameters, std::slice::from_ref(argument)),
                None => self.group(&argument.value, false),
            }
        }
    }

    /// A value that no parameter takes is a delay.
    fn arguments(&mut self, parameters: &[ast::Parameter], arguments: &'s [Argument]) {
        for (position, Argument { label, value }) in arguments.iter().enumerate() {
            let labelled = |label| parameters.iter().take(MAX_LOCALS).find(|it| self.text(it.name) == self.text(label));
            match label.map_or(parameters.get(position), labelled).map(|parameter| self.type_of(parameter)) {
                Some(Guess::Known(of_type)) => self.expect(value, of_type),
                Some(_) => self.nation(value),
                None => self.expect(value, Type::Number),
            }
        }
    }

    /// A name alone could be a set or a condition, unless a `where` or a second argument shows that it `is_a_set`.
    fn group(&mut self, group: &'s Expr, is_a_set: bool) {
        if let ExprKind::Where(members, filter) = &group.kind {
            self.group(members, true);
            return self.expect(filter, Type::Boolean);
        }
        match self.expr(group) {
            guess @ Guess::Like(_) if !is_a_set => self.uses.groups.push(guess),
            guess => self.types.unify(guess, Guess::Known(Type::Set)),
        }
    }

    /// The kind whose variable the last name of a path is. Before a dot stands a nation, if it is not `world`.
    fn holder(&mut self, path: &'s Path) -> Option<KindId> {
        let guess = match &path.owner {
            None => return Some(KindId::NATION),
            Some(Owner::Name(name)) if self.text(*name) == "world" => return Some(KindId::WORLD),
            Some(Owner::Name(name)) => {
                // A name that has no other use may be a journal's, or a nation's without its quotes.
                let owner = self.text(*name);
                let is_known = self.locals.iter().any(|local| local.0 == owner) || self.constant(*name).is_some();
                if !is_known
                    && (owner.starts_with(char::is_uppercase) || Signature::named(self.text(path.name)).is_some())
                {
                    return None;
                }
                self.plain_name(*name, false)
            }
            Some(Owner::Expr(owner)) => self.expr(owner),
        };
        self.types.unify(guess, Guess::Known(Type::String));
        Some(KindId::NATION)
    }

    fn name(&mut self, path: &'s Path, key: Option<&'s Expr>) -> Guess {
        let guess = match (&path.owner, self.constant(path.span())) {
            (None, _) => self.plain_name(path.name, key.is_some()),
            (_, Some((constant, _))) => constant,
            _ => self
                .holder(path)
                .map_or(Guess::Nothing, |kind| self.variable(kind, path.name, path.span(), key.is_some())),
        };
        key.into_iter().for_each(|key| self.nation(key));
        guess
    }

    fn plain_name(&mut self, span: Span, has_key: bool) -> Guess {
        let name = self.text(span);
        match self.locals.iter().find(|local| local.0 == name) {
            Some(local) => local.1,
            None if let Some((constant, _)) = self.constant(span) => constant,
            // Left undeclared, these get a message that says what was meant.
            None if ["yes", "no"].iter().any(|word| word.eq_ignore_ascii_case(name)) || is_miscased(name) => {
                Guess::Nothing
            }
            None if self.ended.contains(name) => Guess::Nothing,
            None => self.variable(KindId::NATION, span, span, has_key),
        }
    }

    fn variable(&mut self, kind: KindId, name: Span, whole: Span, has_key: bool) -> Guess {
        match self.text(name) {
            "nationId" => Guess::NationId,
            "exists" if kind == KindId::NATION => Guess::Known(Type::Boolean),
            name if is_reserved(name) => meaning(&BUILT_IN_VALUES, name).map_or(Guess::Nothing, Guess::Known),
            name => {
                let unknown = || Variable { guess: self.types.unknown(), first: whole, has_key };
                self.uses.variables.entry((kind, name)).or_insert_with(unknown).guess
            }
        }
    }

    fn expr(&mut self, expr: &'s Expr) -> Guess {
        Guess::Known(match &expr.kind {
            ExprKind::Number(_) => Type::Number,
            ExprKind::Boolean(_) => Type::Boolean,
            ExprKind::Text(_) | ExprKind::Key(_) => Type::String,
            ExprKind::Invalid | ExprKind::Where(..) => return Guess::Nothing,
            ExprKind::Name(path) => return self.name(path, None),
            ExprKind::Element(path, key) => return self.name(path, Some(key)),
            ExprKind::Call(path, arguments) => return self.call(path, arguments),
            ExprKind::List(members) => {
                members.iter().for_each(|member| self.nation(member));
                Type::Set
            }
            ExprKind::Binary(Binary::Equal | Binary::NotEqual, a, b) => self.equality(a, b),
            ExprKind::Binary(operator, a, b) => {
                [a, b].into_iter().for_each(|operand| self.expect(operand, Type::Number));
                operator.gives()
            }
            ExprKind::Unary(operator, inner) => {
                let of_type = if *operator == Unary::Not { Type::Boolean } else { Type::Number };
                self.expect(inner, of_type);
                of_type
            }
            ExprKind::And(parts) | ExprKind::Or(parts) => {
                parts.iter().for_each(|part| self.expect(part, Type::Boolean));
                Type::Boolean
            }
            ExprKind::If(parts) => {
                self.expect(&parts[0], Type::Boolean);
                let (first, second) = (self.expr(&parts[1]), self.expr(&parts[2]));
                self.types.unify(first, second);
                return first;
            }
            ExprKind::Let(lines, last) => {
                let outer = self.locals.len();
                for (name, value) in lines {
                    let guess = self.expr(value);
                    self.add_local(*name, guess);
                }
                let guess = self.expr(last);
                self.end_locals(outer);
                return guess;
            }
            ExprKind::Create(_, body) => {
                self.statements(body);
                Type::String
            }
        })
    }

    fn equality(&mut self, a: &'s Expr, b: &'s Expr) -> Type {
        let first = self.expr(a);
        let lacks_quotes = matches!((first, &b.kind), (Guess::NationId, ExprKind::Name(_)))
            && self.text(b.span).starts_with(char::is_uppercase);
        let guesses = (first, if lacks_quotes { Guess::Nothing } else { self.expr(b) });
        match guesses {
            (Guess::NationId, _) => self.note_nation(b),
            (_, Guess::NationId) => self.note_nation(a),
            _ => {}
        }
        self.types.unify(guesses.0, guesses.1);
        Type::Boolean
    }

    fn call(&mut self, path: &'s Path, arguments: &'s [Argument]) -> Guess {
        let (name, Some(_)) = (self.text(path.name), self.holder(path)) else { return Guess::Nothing };
        if let Some(&(result, parameters)) = self.uses.callables.get(name) {
            self.arguments(parameters, arguments);
            return result;
        }
        let Some(function) = find_function(name) else { return Guess::Nothing };
        let mut arguments = arguments;
        if let (Operation::Aggregate(_), [first, rest @ ..]) = (function.operation, arguments)
            && (!rest.is_empty() || function.parameters == [Parameter::Of(Type::Boolean)])
        {
            self.group(&first.value, !rest.is_empty());
            arguments = rest;
        }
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
    words.any(|word| word != name && word.eq_ignore_ascii_case(name) && word != "day")
}
