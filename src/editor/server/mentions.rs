//! The names that scripts define and use.

use crate::editor::words::{BracketContent, Word};
use crate::model::{Binary, KindId};
use crate::script::Kind;
use crate::script::ast::unescape;
use crate::script::vocabulary::{DECISION, EVENT, Operation, Parameter, find_function, is_reserved};
use crate::source::Span;

/// What a name is the name of.
#[derive(Clone, Copy, PartialEq)]
pub enum Named {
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
    pub subject: Named,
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
            BracketContent::Fields(_) => subject == Named::Event,
            place => {
                matches!(place, BracketContent::Arguments { callee: "addModifier", position: 0 })
                    && word.kind == Kind::Text
            }
        };
        let is_decision = matches!(word.place, BracketContent::Fields(schema) if std::ptr::eq(schema, &DECISION));
        Some(Mention { subject, name, span, defines, is_decision })
    };
    words.iter().enumerate().filter_map(mention).collect()
}

fn inside_quotes(word: &Word) -> Option<(Span, String)> {
    let inside = word.text.split_once('"')?.1.strip_suffix('"')?;
    let end = word.span.end - 1;
    Some((Span { start: end - inside.len() as u32, end, ..word.span }, unescape(inside).into_owned()))
}

fn subject_of_name(before: &[Word], word: &Word, after: Option<&Word>) -> Option<Named> {
    match (before, word.place, after.map_or("", |it| it.text)) {
        ([.., owner, dot], ..) if dot.kind == Kind::Dot => {
            (owner.text == "world").then_some(Named::Variable(KindId::WORLD))
        }
        (_, BracketContent::Items, _) | (_, BracketContent::Arguments { .. }, "=") | (.., "(") => None,
        (_, BracketContent::Fields(_), _) if word.starts_member => None,
        _ if is_reserved(word.text) => None,
        (.., ".") => Some(Named::Journal),
        _ => Some(Named::Variable(KindId::NATION)),
    }
}

/// What text in quotes would name, if it stood where `word` does.
pub fn subject_of_text(before: &[Word], word: &Word) -> Option<Named> {
    match (before, word.place) {
        _ if word.text.starts_with("L__\"") => Some(Named::Key),
        ([.., left, sign], _) if matches!(sign.kind, Kind::Operator(Binary::Equal | Binary::NotEqual)) => {
            (left.text == "nationId").then_some(Named::Nation)
        }
        (_, BracketContent::Fields(schema)) if word.field == "id" => {
            (std::ptr::eq(schema, &EVENT) || std::ptr::eq(schema, &DECISION)).then_some(Named::Event)
        }
        (_, BracketContent::Arguments { callee: "addModifier" | "removeModifier", position: 0 }) => {
            Some(Named::Modifier)
        }
        (_, BracketContent::Arguments { callee: "fireEvent" | "takeDecision", position: 0 }) => Some(Named::Event),
        (_, BracketContent::Arguments { callee, position }) => {
            let function = find_function(callee)?;
            match (function.parameters.get(position)?, function.operation) {
                (Parameter::Nation, _) => Some(Named::Nation),
                (_, Operation::HasModifier) => Some(Named::Modifier),
                (_, Operation::History(_)) if position == 0 => Some(Named::Event),
                _ => None,
            }
        }
        _ => None,
    }
}
