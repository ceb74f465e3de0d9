//! What values are, and what to say when one is not what is wanted.

use super::{Checker, Permissions};
use crate::model::{Expr, ExprKind, KindId, Symbol, Type, Value, Variable, VariableId, World};
use crate::script::ast;
use crate::script::vocabulary::{TYPES, meaning};
use crate::source::{Diagnostic, Diagnostics, Span, toml_key};

/// A type, and the kind of the entities that a text or a set is known to name.
#[derive(Clone, Copy, PartialEq)]
pub struct Typing {
    pub of_type: Type,
    pub kind: Option<KindId>,
}

impl Typing {
    pub fn entity(kind: KindId) -> Self {
        Self { of_type: Type::String, kind: Some(kind) }
    }

    pub fn of(variable: &Variable) -> Self {
        Self { of_type: variable.of_type, kind: variable.refers_to }
    }

    /// Plain text is taken for the id of a nation.
    pub fn kind_or_nation(self) -> KindId {
        self.kind.unwrap_or(KindId::NATION)
    }
}

impl From<Type> for Typing {
    fn from(of_type: Type) -> Self {
        Self { of_type, kind: None }
    }
}

pub type Typed = (Expr, Typing);
type Severity = fn(&'static str, String) -> Diagnostic;

impl<'a> Checker<'a> {
    pub(super) fn kinds(&self) -> impl Iterator<Item = KindId> + use<> {
        (0..self.world.kinds.len()).map(KindId::new)
    }

    pub(super) fn has_only_nations(&self) -> bool {
        self.world.kinds.len() == KindId::NATION.index() + 1
    }

    /// The kind that is named here, which may be the world. `others` are further words that could have been meant.
    pub(super) fn kind_named(&mut self, span: Span, others: &[&str]) -> Option<KindId> {
        let name = self.text(span);
        let found = if name == "world" { Some(KindId::WORLD) } else { self.world.find_kind(name) };
        if found.is_none() {
            let declare = format!("declare it with `[kinds.{}]` in mod.toml", toml_key(name));
            let (noun, help) = match others {
                [] => ("kind", declare),
                _ => ("type", format!("a type is `number`, `boolean`, `text` or a kind; if it is a kind, {declare}")),
            };
            let diagnostic = Diagnostic::error("unknown-kind", format!("there is no {noun} `{name}`")).at(span);
            let known = self.world.kinds.iter().map(|kind| &*kind.noun).chain(others.iter().copied());
            self.diagnostics.unknown(diagnostic.help(help), name, known);
        }
        found
    }

    /// The kind after a `for`, if there is one.
    pub(super) fn subject(&mut self, written: Option<Span>) -> Option<KindId> {
        written.map_or(Some(KindId::NATION), |span| self.kind_named(span, &[]))
    }

    pub(super) fn type_named(&mut self, span: Span) -> Option<Typing> {
        if let Some(of_type) = meaning(&TYPES, self.text(span)) {
            return Some(of_type.into());
        }
        match self.kind_named(span, &TYPES.map(|entry| entry.0))? {
            KindId::WORLD => {
                let diagnostic = Diagnostic::error("type", "the world is not a value").at(span);
                self.fail(diagnostic.help("remove this parameter: `world.x` can be read anywhere"))
            }
            kind => Some(Typing::entity(kind)),
        }
    }

    /// Such as "a ruler", "an army" or "the world".
    pub(super) fn a_member(&self, kind: KindId) -> String {
        let noun = &self.world.kind(kind).noun;
        match kind {
            KindId::WORLD => "the world".to_owned(),
            _ if noun.starts_with(['a', 'e', 'i', 'o', 'A', 'E', 'I', 'O']) => format!("an {noun}"),
            _ => format!("a {noun}"),
        }
    }

    fn described(&self, typing: Typing, shows_kind: bool) -> String {
        match (typing.of_type, typing.kind) {
            (Type::String, Some(kind)) if shows_kind => self.a_member(kind),
            (Type::Set, Some(kind)) if kind != KindId::NATION => {
                format!("a set of the kind `{}`", self.world.kind(kind).noun)
            }
            (of_type, _) => of_type.described().to_owned(),
        }
    }

    /// A value, if it can serve as what is wanted. Where that is an entity, nobody will do.
    pub(super) fn conform(&mut self, (value, found): Typed, wanted: Typing, setting: Permissions) -> Option<Expr> {
        let is_another_kind = wanted.kind.zip(found.kind).is_some_and(|(wanted, found)| wanted != found);
        if found.of_type != wanted.of_type || is_another_kind {
            let is_of_entities = wanted.kind.is_some();
            let [a, b] =
                [wanted, found].map(|it| self.described(it, is_of_entities || it.kind != Some(KindId::NATION)));
            let diagnostic = Diagnostic::error("type", format!("expected {a}, but this is {b}")).at(value.span);
            return self.fail(diagnostic.help(self.cure(&value, found, wanted, setting)));
        }
        if let (Type::String, Some(kind)) = (wanted.of_type, wanted.kind)
            && value.as_constant() != Some(Symbol::NOBODY.value())
        {
            self.known_entity(&value, kind, Diagnostic::error);
        }
        Some(value)
    }

    fn cure(&self, value: &Expr, found: Typing, wanted: Typing, setting: Permissions) -> String {
        let written = self.text(value.span);
        let variable = if let ExprKind::Variable(variable) = value.kind { Some(variable) } else { None };
        match (wanted.of_type, found.of_type) {
            (Type::Boolean, Type::Number) => "compare it with something, as in `literacy >= 50`".into(),
            (Type::Boolean, Type::String) if found.kind.is_some() => {
                format!("test it with `{written} != \"\"`, or put it in scope with `with {written} {{ ... }}`")
            }
            (Type::Boolean, Type::String) => "compare it with `==`, or test a modifier with `hasModifier`".into(),
            (Type::Boolean, Type::Set) => "ask what it holds, as in `has(neighbours, \"Austria\")`".into(),
            (Type::Number, Type::String) if found.kind.is_some() => "read one of its variables, after a dot".into(),
            (Type::Number, Type::String) => {
                let of_default = variable.and_then(|variable| self.quoted_default(variable));
                of_default.unwrap_or("a number is written without quotes").into()
            }
            (Type::Number, Type::Set) => format!("count its members with `count({written})`"),
            (Type::Set, Type::String) => format!("a set of one is `[{written}]`"),
            (Type::String, Type::Set) => format!("go through its members with `every {written} {{ ... }}`"),
            (Type::String, Type::String) => match self.link(found.kind_or_nation(), wanted.kind_or_nation()) {
                Some(link) if matches!(value.kind, ExprKind::Id) && found.kind == Some(setting.scope) => {
                    format!("did you mean `{link}`?")
                }
                Some(link) => format!("did you mean `{written}.{link}`?"),
                None => "an entity of one kind never stands for one of another".into(),
            },
            (Type::Set, Type::Set) => "a set holds entities of one kind".into(),
            (Type::String, Type::Number) if wanted.kind.is_some() => {
                "give an id in quotes, or a name that holds one".into()
            }
            (_, Type::Boolean) => "choose between two values with `if c { a } else { b }`".into(),
            _ if variable.is_some_and(|it| self.world.variable(it).is_local) => {
                "a parameter or a `let` keeps the type that it starts with".into()
            }
            _ => "a variable keeps the type of its default value".into(),
        }
    }

    /// The name of a link from a member of one kind to a single member of another.
    pub(super) fn link(&self, from: KindId, to: KindId) -> Option<&str> {
        let mut variables = self.world.variables_of(from).map(|(_, variable)| variable);
        variables.find(|it| Typing::of(it) == Typing::entity(to) && it.per.is_none()).map(|it| it.name.as_str())
    }

    /// The fix, if a variable is text only because its default is a number in quotes.
    pub(super) fn quoted_default(&self, variable: VariableId) -> Option<&'static str> {
        let &Variable { of_type: Type::String, default: Value::Scalar(text), .. } = self.world.variable(variable)
        else {
            return None;
        };
        let is_a_number = self.world.text(Symbol::from_value(text)).trim().parse::<f64>().is_ok();
        is_a_number.then_some("its default is in quotes, which makes it text; remove them where it is declared")
    }

    /// An id that has to name a member of a kind, if it is written out.
    pub(super) fn entity(&mut self, expr: &ast::Expr, kind: KindId, setting: Permissions) -> Option<Expr> {
        let id = self.value(expr, setting)?;
        self.member_of(Typing { of_type: Type::Set, kind: Some(kind) }, id, setting)
    }

    /// A value that a set could hold. A set of no stated kind may hold any entity.
    pub(super) fn member_of(&mut self, set: Typing, (id, found): Typed, setting: Permissions) -> Option<Expr> {
        let written = id.as_constant().filter(|_| found.of_type == Type::String).map(Symbol::from_value);
        let kind = set.kind.or(found.kind).or_else(|| self.world.kind_of(written?)).unwrap_or(KindId::NATION);
        if written == Some(Symbol::NOBODY) {
            self.known_entity(&id, kind, Diagnostic::error);
        }
        self.conform((id, found), Typing::entity(kind), setting)
    }

    /// Reports an id that is written out, and names no member of a kind.
    pub(super) fn known_entity(&mut self, id: &Expr, kind: KindId, severity: Severity) {
        if kind == KindId::NATION {
            self.uses.texts.use_as_id(id);
        }
        let of_kind = self.world.kind(kind);
        let Some(symbol) = id.as_constant().map(Symbol::from_value).filter(|it| !of_kind.members.contains(&it.0))
        else {
            return;
        };
        let name = self.world.text(symbol);
        if let Some(actual) = self.world.kind_of(symbol) {
            let message = format!("`{name}` is {}, not {}", self.a_member(actual), self.a_member(kind));
            return self.diagnostics.push(severity("type", message).at(id.span));
        }
        if kind == KindId::NATION {
            return unknown_nation(name, id.span, severity, self.world, self.diagnostics);
        }
        let mut diagnostic = severity("unknown-entity", format!("there is no {} `{name}`", of_kind.noun)).at(id.span);
        if !name.is_empty() && can_be_added_to(self.world) {
            let table = format!("entities.{}.{}", toml_key(&of_kind.noun), toml_key(name));
            diagnostic = diagnostic.help(format!("add `[{table}]` to the scenario"));
        }
        if of_kind.members.len() == of_kind.spares.as_ref().map_or(0, |spares| spares.members.len()) {
            self.uses.unlisted_entities.push(diagnostic);
        } else {
            self.diagnostics.unknown(diagnostic, name, of_kind.members().map(|member| self.world.text(member)));
        }
    }
}

/// A scenario cannot add entities to a world that comes from a game's files.
pub fn can_be_added_to(world: &World) -> bool {
    world.kinds.iter().all(|kind| !kind.is_passive)
}

pub fn unknown_nation(id: &str, span: Span, severity: Severity, world: &World, diagnostics: &mut Diagnostics) {
    let mut diagnostic = severity("unknown-nation", format!("there is no nation `{id}`")).at(span);
    if !id.is_empty() && can_be_added_to(world) {
        diagnostic = diagnostic.help(format!("add `[nations.{}]` to the scenario", toml_key(id)));
    }
    diagnostics.unknown(diagnostic, id, world.nation_ids());
}
