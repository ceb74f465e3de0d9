//! Follows a script word by word, to know who is in scope and which locals are in reach.

use super::declared::Declared;
use super::headings::Heading;
use crate::editor::words::{BracketContent, OPENS_BLOCK, Word};
use crate::model::KindId;
use crate::script::Kind;
use crate::script::vocabulary::{Operation, find_function};
use crate::source::Span;

/// A `let` or a parameter.
#[derive(Clone, Copy)]
pub struct Local<'t> {
    pub name: &'t str,
    /// Where it is defined.
    pub span: Span,
    /// The kind of entity that it holds, if that is known.
    pub kind: Option<KindId>,
}

/// What holds within one pair of brackets.
#[derive(Default)]
struct Scope<'t> {
    kind: KindId,
    /// How many locals were in reach outside.
    outer_locals: usize,
    /// Who is in scope for the rest of the present member, after its `where` or the like.
    member: Option<KindId>,
    /// The kind of entity that the latest value is, or is a set of.
    value: Option<KindId>,
    /// The present member has had an operator, so it is a condition and no group.
    is_compound: bool,
    /// A `let` whose value is still being read.
    pending: Option<Local<'t>>,
    /// The event, hook, function or procedure that these are the arguments of.
    callee: Option<&'t Heading>,
}

impl Scope<'_> {
    /// A condition that stands for a group is asked of the nations.
    fn group(&self) -> KindId {
        self.member.or(self.value.filter(|_| !self.is_compound)).unwrap_or(KindId::NATION)
    }
}

pub struct Scopes<'t> {
    /// The kind that the present item is for.
    subject: KindId,
    present: Scope<'t>,
    outer: Vec<Scope<'t>>,
    pub locals: Vec<Local<'t>>,
}

impl<'t> Scopes<'t> {
    /// At the start of an item, or of a scenario's string, which has no heading.
    pub fn new(heading: Option<&'t Heading>, declared: &'t Declared) -> Self {
        let subject = heading.map_or(KindId::NATION, |heading| declared.subject_of(heading));
        let parameters = heading.into_iter().flat_map(|heading| &declared.with_parameters(heading).parameters);
        let locals = parameters.map(|it| Local { name: &it.name, span: it.span, kind: declared.kind(&it.of_type) });
        let present = Scope { kind: subject, ..Scope::default() };
        Self { subject, present, outer: Vec::new(), locals: locals.collect() }
    }

    /// Whose variables a plain name stands for. With nobody in scope, it can only be meant as a nation's.
    pub fn kind(&self) -> KindId {
        self.present.member.unwrap_or(self.present.kind).max(KindId::NATION)
    }

    /// The kind of the value before a dot, or before an operator.
    pub fn value(&self) -> Option<KindId> {
        self.present.value
    }

    pub fn set_value(&mut self, kind: Option<KindId>) {
        self.present.value = kind;
    }

    pub fn callee(&self) -> Option<&'t Heading> {
        self.present.callee
    }

    pub fn set_callee(&mut self, heading: Option<&'t Heading>) {
        self.present.callee = heading;
    }

    pub fn local(&self, name: &str) -> Option<Local<'t>> {
        self.locals.iter().rev().find(|local| local.name == name).copied()
    }

    /// It comes in reach when its line ends.
    pub fn define(&mut self, word: &Word<'t>) {
        self.present.pending = Some(Local { name: word.text, span: word.span, kind: None });
    }

    /// Call before a word is looked up.
    pub fn pass(&mut self, before: &[Word], word: &Word) {
        let scope = &mut self.present;
        if word.starts_member || matches!(word.place, BracketContent::Group) {
            self.locals.extend(scope.pending.take().map(|local| Local { kind: scope.value, ..local }));
        }
        if word.starts_member {
            (scope.member, scope.value, scope.is_compound) = (None, None, false);
        }
        match (word.kind, word.place) {
            (Kind::Open(_), _) => self.enter(before, word),
            (Kind::Close(_), _) if word.holds.is_some() => self.leave(word),
            (Kind::Comma, BracketContent::Arguments { callee, .. }) => {
                match find_function(callee).map(|function| function.operation) {
                    Some(Operation::Aggregate(_)) => scope.member = Some(scope.group()),
                    Some(Operation::Nation) => scope.member = Some(KindId::NATION),
                    _ => {}
                }
                scope.is_compound = false;
            }
            (Kind::Operator(_) | Kind::And | Kind::Or | Kind::Not, _) => scope.is_compound = true,
            _ if word.is("where") || word.is("by") => scope.member = Some(scope.group()),
            _ => {}
        }
    }

    fn enter(&mut self, before: &[Word], word: &Word) {
        let scope = &self.present;
        let here = scope.member.unwrap_or(scope.kind);
        let is_a_body = word.kind == OPENS_BLOCK && matches!(word.holds, Some(BracketContent::Statements));
        let kind = match (word.holds, word.head, before) {
            (Some(BracketContent::Arguments { callee: "this", .. }), ..) => self.subject,
            (Some(BracketContent::Arguments { callee: "from", .. }), ..) => KindId::NATION,
            _ if !is_a_body || !matches!(word.place, BracketContent::Statements) => here,
            (_, "every" | "oneOf" | "with", _) => scope.group(),
            (.., [.., create, _]) if create.is("create") => scope.value.unwrap_or(here),
            (_, "", [.., call]) if matches!(call.holds, Some(BracketContent::Arguments { .. })) => KindId::NATION,
            _ => here,
        };
        let inner = Scope { kind, outer_locals: self.locals.len(), ..Scope::default() };
        self.outer.push(std::mem::replace(&mut self.present, inner));
    }

    fn leave(&mut self, word: &Word) {
        let Some(outer) = self.outer.pop() else { return };
        let inner = std::mem::replace(&mut self.present, outer);
        self.locals.truncate(inner.outer_locals);
        self.present.value = match word.holds {
            Some(BracketContent::Statements) => self.present.value,
            Some(BracketContent::Arguments { callee: "this" | "from" | "nation", .. } | BracketContent::Expression) => {
                inner.value
            }
            _ => None,
        };
    }
}
