//! The names that scripts define and use.

use crate::editor::words::{Place, Word};
use crate::model::{Binary, KindId};
use crate::script::Kind;
use crate::script::ast::unescape;
use crate::script::vocabulary::{DECISION, EVENT, Operation, Parameter, find_function, is_reserved};
use crate::source::Span;

/// What a name is the name of.
#[derive(Clone, Copy, PartialEq)]
pub enum Subject {
    /// Decisions too, as the two share their ids.
    Event,
    Modifier,
    Variable(KindId),
    Nation,
    Journal,
    /// A key of the localization.
    Key,
}

pub struct Mention {
    pub subject: Subject,
    pub name: String,
    /// Without any quotes.
    pub span: Span,
    /// A modifier is defined wherever it is given.
    pub defines: bool,
    /// It is the `id` of a decision.
    pub is_decision: bool,
}

pub fn mentions(words: &[Word]) -> Vec<Mention> {
    let mention = |(index, word): (usize, &Word)| {
        let (before, after) = (&words[..index], words.get(index + 1));
        let (subject, (span, name)) = match word.kind {
            Kind::Name => (subject_of_name(before, word, after)?, (word.span, word.text.to_owned())),
            Kind::Text | Kind::Key => (subject_of_text(before, word)?, inside_quotes(word)?),
            _ => return None,
        };
        let defines = match word.place {
            Place::Fields(_) => subject == Subject::Event,
            place => {
                matches!(place, Place::Arguments { callee: "addModifier", position: 0 }) && word.kind == Kind::Text
            }
        };
        let is_decision = matches!(word.place, Place::Fields(schema) if std::ptr::eq(schema, &DECISION));
        Some(Mention { subject, name, span, defines, is_decision })
    };
    words.iter().enumerate().filter_map(mention).collect()
}

fn inside_quotes(word: &Word) -> Option<(Span, String)> {
    let inside = word.text.split_once('"')?.1.strip_suffix('"')?;
    let end = word.span.end - 1;
    Some((Span { start: end - inside.len() as u32, end, ..word.span }, unescape(inside).into_owned()))
}

fn subject_of_name(before: &[Word], word: &Word, after: Option<&Word>) -> Option<Subject> {
    match (before, word.place, after.map_or("", |it| it.text)) {
        ([.., owner, dot], ..) if dot.kind == Kind::Dot => {
            (owner.text == "world").then_some(Subject::Variable(KindId::WORLD))
        }
        (_, Place::Items, _) | (_, Place::Arguments { .. }, "=") | (.., "(") => None,
        (_, Place::Fields(_), _) if word.starts_member => None,
        _ if is_reserved(word.text) => None,
        (.., ".") => Some(Subject::Journal),
        _ => Some(Subject::Variable(KindId::NATION)),
    }
}

/// What text in quotes would name, if it stood where `word` does.
pub fn subject_of_text(before: &[Word], word: &Word) -> Option<Subject> {
    match (before, word.place) {
        _ if word.text.starts_with("L__\"") => Some(Subject::Key),
        ([.., left, sign], _) if matches!(sign.kind, Kind::Operator(Binary::Equal | Binary::NotEqual)) => {
            (left.text == "nationId").then_some(Subject::Nation)
        }
        (_, Place::Fields(schema)) if word.field == "id" => {
            (std::ptr::eq(schema, &EVENT) || std::ptr::eq(schema, &DECISION)).then_some(Subject::Event)
        }
        (_, Place::Arguments { callee: "addModifier" | "removeModifier", position: 0 }) => Some(Subject::Modifier),
        (_, Place::Arguments { callee: "fireEvent" | "takeDecision", position: 0 }) => Some(Subject::Event),
        (_, Place::Arguments { callee, position }) => {
            let function = find_function(callee)?;
            match (function.parameters.get(position)?, function.operation) {
                (Parameter::Nation, _) => Some(Subject::Nation),
                (_, Operation::HasModifier) => Some(Subject::Modifier),
                (_, Operation::History(_)) if position == 0 => Some(Subject::Event),
                _ => None,
            }
        }
        _ => None,
    }
}
