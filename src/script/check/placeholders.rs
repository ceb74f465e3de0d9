//! The parts of an event's texts that stand for values, such as `{rival}` and `{foe:adjective}`.

use super::Checker;
use super::names::{Holder, Meaning};
use super::types::{Typed, Typing};
use crate::model::limits::MAX_NESTING;
use crate::model::{Binary, Expr, ExprKind, KindId, NameForm, Placeholder, Symbol, TextField, Type};
use crate::script::vocabulary::{NAME_FORMS, continues_name, is_name, meaning};
use crate::source::{Diagnostic, Span, is_slip};

/// Where a text stands.
#[derive(Clone, Copy)]
pub struct Place {
    pub field: TextField,
    /// Of the event.
    pub kind: KindId,
    pub span: Span,
}

/// Why braces are left as they are, and the fix. `None` if they do not seem to be meant as a placeholder.
type Refusal = Option<(String, String)>;

impl Checker<'_> {
    /// A text with each `{{` made a brace. Its placeholders are added to `found`.
    pub(super) fn with_placeholders(
        &mut self,
        text: &str,
        place: Place,
        warns: bool,
        found: &mut Vec<Placeholder>,
    ) -> String {
        let (mut shown, mut rest) = (String::with_capacity(text.len()), text);
        while let Some((before, after)) = rest.split_once('{') {
            shown.extend([before, "{"]);
            rest = after.strip_prefix('{').unwrap_or(after);
            let length = after.find(|c: char| !continues_name(c) && !".: ".contains(c)).unwrap_or(after.len());
            if !after[length..].starts_with('}') {
                continue;
            }
            match self.placeholder(&after[..length], place) {
                Ok(((value, typing), form)) => {
                    let bytes = shown.len() - 1..shown.len() + length + 1;
                    found.push(Placeholder { field: place.field, bytes, value, of_type: typing.of_type, form });
                }
                Err(Some((cause, help))) if warns => {
                    let message = format!("`{{{}}}` will be shown as it is, as {cause}", &after[..length]);
                    self.diagnostics.push(Diagnostic::warning("placeholder", message).at(place.span).help(help));
                }
                Err(_) => {}
            }
        }
        shown + rest
    }

    fn placeholder(&mut self, written: &str, place: Place) -> Result<(Typed, NameForm), Refusal> {
        let (path, form) = written.split_once(':').map_or((written, "name"), |(path, form)| (path, form.trim()));
        let names: Vec<&str> = path.split('.').map(str::trim).collect();
        if names.len() > MAX_NESTING || !names.iter().all(|name| is_name(name)) || !is_name(form) {
            return Err(None);
        }
        let value = self.shown_value(&names, place)?;
        let Some(form) = meaning(&NAME_FORMS, form) else {
            return Err(Some((
                format!("a name has no form `{form}`"),
                "write `:adjective`, or nothing, after the name".into(),
            )));
        };
        Ok((self.by_name(value), form))
    }

    fn shown_value(&mut self, names: &[&str], Place { kind, span, .. }: Place) -> Result<Typed, Refusal> {
        let constant = self.definitions.constants.get(names.join(".").as_str()).copied().filter(|_| names.len() > 1);
        let ((read, typing), members) = match (names, self.lookup(names[0], kind)) {
            _ if let Some(constant) = constant => (self.constant(constant, span).ok_or(None)?, &[][..]),
            (["world", name, members @ ..], _) => (self.shown_member(KindId::WORLD, name)?, members),
            (_, Some(Meaning::Own(read, typing) | Meaning::Free(read, typing))) => ((read, typing), &names[1..]),
            (_, Some(Meaning::Constant(constant))) => (self.constant(constant, span).ok_or(None)?, &names[1..]),
            (_, Some(Meaning::Faulty)) => return Err(None),
            (_, None) => return Err(self.unknown_placeholder(names[0], kind)),
        };
        let mut value = (Expr::new(self.single(read, typing)?, span), typing);
        for name in members {
            if value.1.of_type != Type::String {
                let cause = format!("what is before `.{name}` is {}", value.1.of_type.described());
                return Err(Some((cause, "a dot can follow only an entity".into())));
            }
            let (read, typing) = self.shown_member(value.1.kind_or_nation(), name)?;
            value = (Expr::new(Holder::entity(value).reading(self.single(read, typing)?, span), span), typing);
        }
        Ok(value)
    }

    fn shown_member(&mut self, kind: KindId, name: &str) -> Result<(ExprKind, Typing), Refusal> {
        self.member(kind, name).ok_or_else(|| {
            let near = self.nearest_name(name, kind, false);
            let help = near.map_or("name one of its variables".into(), |near| format!("did you mean `{near}`?"));
            Some((format!("{} has no variable `{name}`", self.a_member(kind)), help))
        })
    }

    fn single(&self, read: ExprKind, typing: Typing) -> Result<ExprKind, Refusal> {
        match read {
            ExprKind::Variable(id) if typing.of_type == Type::Set || self.world.variable(id).per.is_some() => {
                let cause = format!("`{}` holds more than one value", self.world.variable(id).name);
                Err(Some((cause, "keep the one to show in a variable, or send it with the event".into())))
            }
            read => Ok(read),
        }
    }

    fn unknown_placeholder(&mut self, name: &str, kind: KindId) -> Refusal {
        if let Some(other) = self.kind_that_has(name) {
            let help = self
                .link(kind, other)
                .map_or("reach one with a dot".into(), |link| format!("did you mean `{link}.{name}`?"));
            return Some((format!("`{name}` belongs to {}", self.a_member(other)), help));
        }
        let near = match self.member(KindId::WORLD, name) {
            Some(_) => format!("world.{name}"),
            None => self.nearest_name(name, kind, true).filter(|near| is_slip(name, near))?,
        };
        Some((format!("nothing is called `{name}`"), format!("did you mean `{near}`? For a plain brace, write `{{{{`")))
    }

    /// An entity is shown by its `name`, if its kind has that variable and it is not blank.
    fn by_name(&self, (id, typing): Typed) -> Typed {
        let name = typing.kind.filter(|_| !matches!(id.kind, ExprKind::Id)).and_then(|kind| self.member(kind, "name"));
        let Some(Ok(name)) = name.filter(|it| it.1 == Type::String.into()).map(|it| self.single(it.0, it.1)) else {
            return (id, typing);
        };
        let span = id.span;
        let name = Expr::new(Holder::entity((id.clone(), typing)).reading(name, span), span);
        let is_blank = Expr::binary(Binary::Equal, name.clone(), Expr::constant(Symbol::NOBODY.value(), span), span);
        (Expr::new(ExprKind::If(Box::new([is_blank, id, name])), span), Type::String.into())
    }
}
