//! The names that scripts define and use.

use super::declared::Declared;
use super::headings::{Heading, dotted_name, items};
use super::scopes::Scopes;
use crate::editor::words::{BracketContent, Word, words};
use crate::model::{Binary, KindId};
use crate::script::ast::unescape;
use crate::script::vocabulary::{
    DECISION, EVENT, FieldShape, ID_SUFFIX, Operation, Parameter, find_function, is_built_in, is_reserved,
};
use crate::script::{self, Kind};
use crate::source::{Sources, Span};

/// What a name is the name of.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Named {
    /// Decisions too, as the two share their ids.
    Event,
    Modifier,
    Variable(KindId),
    Kind,
    Entity(KindId),
    Journal,
    /// A key of the localization.
    Key,
    Constant,
    Function,
    Procedure,
    Hook,
    /// The `let` or the parameter that is defined here.
    Local(Span),
}

pub struct Mention {
    pub subject: Named,
    pub name: String,
    /// Without any quotes.
    pub span: Span,
    /// A modifier is defined wherever it is given.
    pub defines: bool,
    /// It is the `id` of a decision.
    pub is_decision: bool,
}

pub fn mentions(words: &[Word], declared: &Declared, sources: &Sources) -> Vec<Mention> {
    let mut all = Vec::new();
    for item in items(words) {
        let heading = Heading::of(item);
        let mut resolver = Resolver::new(heading.as_ref(), declared, sources);
        resolver.read(item, item.len());
        all.append(&mut resolver.mentions);
    }
    all
}

pub fn inside_quotes(word: &Word) -> Option<(Span, String)> {
    let inside = word.text.split_once('"')?.1.strip_suffix('"')?;
    let end = word.span.end - 1;
    Some((Span { start: end - inside.len() as u32, end, ..word.span }, unescape(inside).into_owned()))
}

/// Works out what the names in one item stand for.
pub struct Resolver<'t> {
    heading: Option<&'t Heading>,
    declared: &'t Declared,
    sources: &'t Sources,
    pub scopes: Scopes<'t>,
    mentions: Vec<Mention>,
}

impl<'t> Resolver<'t> {
    pub fn new(heading: Option<&'t Heading>, declared: &'t Declared, sources: &'t Sources) -> Self {
        Self { heading, declared, sources, scopes: Scopes::new(heading, declared), mentions: Vec::new() }
    }

    /// Reads the first `count` words.
    pub fn read(&mut self, words: &[Word<'t>], count: usize) {
        for (index, word) in words.iter().enumerate().take(count) {
            let (before, rest) = words.split_at(index);
            self.scopes.pass(before, word);
            let is_read = self.mentions.last().is_some_and(|last| last.span.holds(word.span));
            match (word.kind, word.holds) {
                (Kind::Name, _) if !word.is_keyword && !is_read => self.name(before, rest),
                (Kind::Text | Kind::Key, _) => self.text(before, word),
                (Kind::Number, _) => self.scopes.set_value(None),
                (Kind::Open(_), Some(BracketContent::Arguments { .. })) => {
                    let callee = self.mentions.last().filter(|it| it.span == before[index - 1].span);
                    self.scopes.set_callee(callee.and_then(|it| self.declared.heading(it.subject, &it.name)));
                }
                _ => {}
            }
        }
    }

    fn note(&mut self, subject: Named, (span, name): (Span, String), defines: bool) {
        let is_decision = defines && self.heading.is_some_and(|heading| heading.keyword == "decision");
        self.mentions.push(Mention { subject, name, span, defines, is_decision });
    }

    /// `rest` begins with the name.
    fn name(&mut self, before: &[Word], rest: &[Word<'t>]) {
        let word = &rest[0];
        if let Some(heading) = self.heading
            && let Some(name) = heading.name.clone().filter(|name| name.0.holds(word.span))
        {
            return self.note(heading.defines().unwrap_or(Named::Hook), name, heading.defines().is_some());
        }
        let (dotted, length) = if follows_a_dot(before) { Default::default() } else { dotted_name(rest) };
        if length > 1 && self.declared.heading(Named::Constant, &dotted).is_some() {
            self.scopes.set_value(None);
            return self.note(Named::Constant, (word.span.to(rest[length - 1].span), dotted), false);
        }
        let (subject, value) = self.meaning(before, word, rest.get(1).map_or("", |next| next.text));
        self.scopes.set_value(value);
        if before.last().is_some_and(|last| last.is("let")) {
            self.scopes.define(word);
        }
        if let Some(subject) = subject {
            self.note(subject, (word.span, word.text.to_owned()), subject == Named::Local(word.span));
        }
    }

    /// What a name is the name of, and the kind of entity that it gives.
    fn meaning(&self, before: &[Word], word: &Word, next: &str) -> (Option<Named>, Option<KindId>) {
        let (declared, name) = (self.declared, word.text);
        let defined = |subject: Named| declared.heading(subject, name).map(|_| subject);
        let as_a_kind = declared.kind(name);
        let kind = (as_a_kind.filter(|&kind| kind > KindId::NATION).map(|_| Named::Kind), as_a_kind);
        let variable = |kind: KindId| declared.variable(kind, name).map(|it| (Some(Named::Variable(it.0)), it.1));
        let id = name.strip_suffix(ID_SUFFIX).and_then(|noun| declared.kind(noun));
        let follows = |keyword: &str| before.last().is_some_and(|last| last.is(keyword));
        match (word.place, next) {
            _ if names_a_kind(before, word) => kind,
            (BracketContent::Parameters, _) => (Some(Named::Local(word.span)), None),
            _ if follows("let") => (Some(Named::Local(word.span)), None),
            (BracketContent::Items, _) if word.head != "const" => (None, None),
            (BracketContent::Fields(_), _) if word.starts_member => (None, None),
            (BracketContent::Arguments { .. }, "=") => {
                let mut parameters = self.scopes.callee().into_iter().flat_map(|callee| &callee.parameters);
                (parameters.find(|it| it.name == name).map(|it| Named::Local(it.span)), None)
            }
            _ if next != "." && is_raised(before) => (Some(Named::Hook), None),
            (_, "(") => (defined(Named::Function).or(defined(Named::Procedure)), None),
            _ if follows_a_dot(before) => match self.scopes.value() {
                _ if before.iter().nth_back(1).is_some_and(|owner| declared.journals.contains(owner.text)) => {
                    (None, None)
                }
                Some(KindId::WORLD) => {
                    let links_to = declared.variable(KindId::WORLD, name).and_then(|it| it.1);
                    (Some(Named::Variable(KindId::WORLD)), links_to)
                }
                owner => variable(owner.unwrap_or(KindId::NATION)).unwrap_or((None, id)),
            },
            _ if name == "world" => kind,
            _ if is_reserved(name) => (None, id),
            _ => {
                let local = self.scopes.local(name).map(|local| (Some(Named::Local(local.span)), local.kind));
                let own = variable(self.scopes.kind()).filter(|_| declared.has_variable(self.scopes.kind(), name));
                local
                    .or(own)
                    .or(defined(Named::Constant).map(|constant| (Some(constant), None)))
                    .or(as_a_kind.map(|_| kind))
                    .or((next == "." && declared.journals.contains(name)).then_some((Some(Named::Journal), None)))
                    .or(variable(self.scopes.kind()))
                    .or((id.is_some() || is_built_in(name)).then_some((None, id)))
                    .unwrap_or((Some(Named::Variable(self.scopes.kind())), None))
            }
        }
    }

    fn text(&mut self, before: &[Word], word: &Word) {
        let Some((span, text)) = inside_quotes(word) else { return };
        let subject = match (self.subject_of_text(before, word), self.declared.entities.get(&text)) {
            (Some(Named::Entity(_)), Some(&kind)) => Some(Named::Entity(kind)),
            (None, Some(&kind)) if word.shape().is_none() => Some(Named::Entity(kind)),
            (subject, _) => subject,
        };
        self.scopes.set_value(if let Some(Named::Entity(kind)) = subject { Some(kind) } else { None });
        match (subject, word.place) {
            (Some(subject), BracketContent::Arguments { callee, position: 0 }) => {
                if callee == "fireEvent" {
                    self.scopes.set_callee(self.declared.heading(Named::Event, &text));
                }
                self.note(subject, (span, text), callee == "addModifier" && word.kind == Kind::Text)
            }
            (Some(subject), _) => self.note(subject, (span, text), subject == Named::Event),
            (None, _) if matches!(word.shape(), Some(FieldShape::Words)) => self.placeholders(span),
            (None, _) => {}
        }
    }

    /// Notes the declared names between the braces of a text that a player sees.
    fn placeholders(&mut self, span: Span) {
        let (text, first) = (self.sources.text(span), self.mentions.len());
        let mut open = None;
        for (at, sign) in text.match_indices(['{', '}', ':']) {
            match (sign, open.take()) {
                ("{", earlier) => open = (earlier != Some(at)).then_some(at + 1),
                (_, Some(start)) => {
                    let inside = Span { start: span.start + start as u32, end: span.start + at as u32, ..span };
                    let tokens = script::tokens(self.sources, inside).0;
                    let is_a_path = tokens.iter().all(|token| matches!(token.kind, Kind::Name | Kind::Dot));
                    let words = words(self.sources, &tokens, BracketContent::Expression);
                    self.read(&words, if is_a_path { words.len() } else { 0 });
                }
                _ => {}
            }
        }
        let declared = self.declared;
        let is_plain_text =
            |it: &mut Mention| matches!(it.subject, Named::Variable(kind) if !declared.has_variable(kind, &it.name));
        self.mentions.extract_if(first.., is_plain_text).for_each(drop);
    }

    /// What text in quotes would name, if it stood where `word` does.
    pub fn subject_of_text(&self, before: &[Word], word: &Word) -> Option<Named> {
        let entity = self.scopes.value().filter(|&kind| kind != KindId::WORLD).map(Named::Entity);
        match (before.last().map(|sign| sign.kind), word.place) {
            _ if word.text.starts_with("L__\"") => Some(Named::Key),
            (Some(Kind::Operator(Binary::Equal | Binary::NotEqual)), _) => entity,
            (Some(Kind::Assign(_)), BracketContent::Statements) => entity,
            (_, BracketContent::Fields(schema)) if word.head == "id" => {
                (std::ptr::eq(schema, &EVENT) || std::ptr::eq(schema, &DECISION)).then_some(Named::Event)
            }
            (_, BracketContent::Arguments { callee, position }) => match (callee, position) {
                ("addModifier" | "removeModifier", 0) => Some(Named::Modifier),
                ("fireEvent" | "takeDecision", 0) => Some(Named::Event),
                ("startJournal", 0) => Some(Named::Journal),
                _ => {
                    let function = find_function(callee)?;
                    match (function.parameters.get(position)?, function.operation) {
                        (Parameter::Nation, Operation::Has) => entity.or(Some(Named::Entity(KindId::NATION))),
                        (Parameter::Nation, _) => Some(Named::Entity(KindId::NATION)),
                        (_, Operation::HasModifier) => Some(Named::Modifier),
                        (_, Operation::History(_)) if position == 0 => Some(Named::Event),
                        _ => None,
                    }
                }
            },
            _ => None,
        }
    }
}

pub fn follows_a_dot(before: &[Word]) -> bool {
    before.last().is_some_and(|last| last.kind == Kind::Dot)
}

/// Whether the name that follows is a hook's, as in `raise alarm` and `raise foe.alarm`.
pub fn is_raised(before: &[Word]) -> bool {
    let is_owner = |pair: &&[Word]| pair.len() == 2 && [pair[0].kind, pair[1].kind] == [Kind::Name, Kind::Dot];
    before.rchunks(2).find(|pair| !is_owner(pair)).and_then(<[Word]>::last).is_some_and(|word| word.is("raise"))
}

/// Whether only a kind, or else a type, can stand where `word` does.
pub fn names_a_kind(before: &[Word], word: &Word) -> bool {
    before.last().is_some_and(|last| last.kind == Kind::Colon || last.is("for") || last.is("create"))
        || matches!(word.shape(), Some(FieldShape::Kind)) && !word.starts_member
}
