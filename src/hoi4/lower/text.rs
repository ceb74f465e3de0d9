//! The texts of events, focuses and decisions, with a placeholder for each word such as `[Root.GetName]`.

use super::{Lowerer, root};
use crate::hoi4::fields::Field::From;
use crate::model::{Event, Expr, NameForm, Placeholder, TextField, Type};
use crate::paradox::shorthand::*;
use crate::paradox::syntax::{ScriptEntry, Word};
use crate::paradox::texts::{comment_above, comment_after, plain};

impl<'a> Lowerer<'a> {
    pub(super) fn translated(&self, key: &str) -> Option<&'a str> {
        self.input.texts.get(key).map(|&span| self.input.sources.text(span))
    }

    /// The text of a field. Of several that each have a trigger, the first stands for all.
    pub(super) fn text_of(&self, block: &ScriptEntry, field: &str) -> Option<&'a str> {
        let key: &Word = block.all(field).find_map(|it| it.word().or_else(|| it.field("text")))?;
        let is_prose = key.text.contains(' ');
        self.translated(&key.text)
            .or_else(|| comment_after(self.input.sources, key.span).filter(|_| !is_prose))
            .or(Some(self.written(key)))
    }

    /// An event's title, or else its author's note on it.
    pub(super) fn title_of(&self, event: &ScriptEntry) -> Option<&'a str> {
        let title = self.text_of(event, "title");
        let is_a_key = title.is_none_or(|title| title.contains(['.', '_']) && !title.contains(' '));
        comment_above(self.input.sources, event.span).filter(|_| is_a_key).or(title)
    }

    /// The text as a list of events shows it. Each word that has a value gets a placeholder.
    pub(super) fn shown(&mut self, text: &str, field: TextField, event: &mut Event) -> String {
        let text = plain(&self.with_keys_replaced(text)).replace("\\\"", "\"");
        let (mut shown, mut rest) = (String::new(), text.as_str());
        while let Some((before, (word, after))) =
            rest.split_once('[').and_then(|it| Some((it.0, it.1.split_once(']')?)))
        {
            shown.push_str(before);
            let lower = word.to_ascii_lowercase();
            let (scope, property) = lower.rsplit_once('.').unwrap_or(("root", &lower));
            let form = match property {
                "getadjective" | "getadjectivecap" => Some(NameForm::Adjective),
                "getname" | "getnamedef" | "getnamedefcap" | "getnamewithflag" => Some(NameForm::Name),
                _ => None,
            };
            let fixed = self.builder.country(scope).or_else(|| self.builder.state(scope.parse().ok()?));
            match (form, fixed, self.shown_value(scope)) {
                (Some(form), Some(entity), _) => shown.push_str(self.builder.world.display_name(entity, form)),
                (Some(form), _, Some((label, value))) => {
                    let label = format!("[{label}{}]", if form == NameForm::Adjective { "'s" } else { "" });
                    let bytes = shown.len()..shown.len() + label.len();
                    event.placeholders.push(Placeholder { field, bytes, value, of_type: Type::String, form });
                    shown.push_str(&label);
                }
                _ => shown.push_str(&format!("[{word}]")),
            }
            rest = after;
        }
        shown + rest
    }

    fn shown_value(&self, scope: &str) -> Option<(&'static str, Expr)> {
        match scope {
            "root" | "this" => Some(("country", root())),
            "from" if self.context.parameters.contains(&From.id()) => Some(("other", From.expr())),
            "from" => Some(("other country", ID.seen_by(crate::model::Target::From))),
            _ => None,
        }
    }

    /// `$key$` stands for another text.
    fn with_keys_replaced(&self, text: &str) -> String {
        let part = |(index, part): (usize, &str)| match index % 2 {
            0 => part.to_owned(),
            _ => self.translated(&part.to_ascii_lowercase()).unwrap_or(part).to_owned(),
        };
        text.split('$').enumerate().map(part).collect()
    }

    /// The title and the description of a focus or a decision, which go by its name.
    pub(super) fn add_named_texts(&mut self, name: &str, event: &mut Event) {
        event.title = self.translated(name).map(|text| self.shown(text, TextField::Title, event));
        event.description =
            self.translated(&format!("{name}_desc")).map(|text| self.shown(text, TextField::Description, event));
    }
}
