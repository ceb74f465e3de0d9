//! What each item of a script says of itself: its name, whom it is for, and its parameters.

use super::mentions::{Named, inside_quotes};
use crate::editor::words::{BracketContent, Word};
use crate::script::Kind;
use crate::script::vocabulary::{DECISION, EVENT};
use crate::source::Span;

#[derive(Clone)]
pub struct Heading {
    /// The keyword that begins the item. An event has none.
    pub keyword: String,
    /// Its id, its name, or the hook that it answers.
    pub name: Option<(Span, String)>,
    /// What follows `for`.
    pub kind: Option<String>,
    pub parameters: Vec<Parameter>,
    /// The whole item.
    pub span: Span,
    /// Of a constant that is written as a plain number.
    pub number: Option<f64>,
}

#[derive(Clone)]
pub struct Parameter {
    pub name: String,
    pub span: Span,
    pub of_type: String,
}

pub fn starts_item(word: &Word) -> bool {
    word.starts_member && matches!(word.place, BracketContent::Items)
}

/// The words of each item.
pub fn items<'w, 't>(words: &'w [Word<'t>]) -> impl Iterator<Item = &'w [Word<'t>]> {
    words.chunk_by(|_, next| !starts_item(next))
}

/// The name with dots that some words begin with, and how many words it takes.
pub fn dotted_name(words: &[Word]) -> (String, usize) {
    let pairs = words[1..].chunks_exact(2).take_while(|pair| [pair[0].kind, pair[1].kind] == [Kind::Dot, Kind::Name]);
    let length = 1 + 2 * pairs.count();
    (words[..length].iter().map(|word| word.text).collect(), length)
}

impl Heading {
    /// `None` if the words are not an item.
    pub fn of(item: &[Word]) -> Option<Self> {
        let first = item.first().filter(|first| starts_item(first) && (first.is_keyword || first.holds.is_some()))?;
        let span = first.span.to(item.last()?.span);
        let mut heading =
            Self { keyword: first.head.into(), name: None, kind: None, parameters: Vec::new(), span, number: None };
        for (index, word) in item.iter().enumerate().skip(1) {
            let (before, after) = (&item[index - 1], item.get(index + 1));
            let is_own_field = matches!(word.place, BracketContent::Fields(schema)
                if std::ptr::eq(schema, &EVENT) || std::ptr::eq(schema, &DECISION));
            match (word.kind, word.place) {
                (Kind::Text, _) if is_own_field && word.head == "id" => heading.name = inside_quotes(word),
                (Kind::Name, _) if is_own_field && word.head == "for" && !word.starts_member || before.is("for") => {
                    heading.kind = Some(word.text.into())
                }
                (Kind::Name, BracketContent::Items) if word.text == "world" => heading.kind = Some(word.text.into()),
                (Kind::Name, BracketContent::Items) if index == 1 && !word.is_keyword => {
                    let (name, length) = dotted_name(&item[1..]);
                    heading.name = Some((word.span.to(item[length].span), name));
                    if let [_, value] = &item[length + 1..] {
                        heading.number = value.text.parse().ok().filter(|_| value.kind == Kind::Number);
                    }
                }
                (Kind::Name, BracketContent::Parameters) if before.kind != Kind::Colon => {
                    let of_type = after.filter(|it| it.kind == Kind::Colon).and(item.get(index + 2));
                    let of_type = of_type.map_or("", |it| it.text).to_owned();
                    heading.parameters.push(Parameter { name: word.text.into(), span: word.span, of_type });
                }
                _ => {}
            }
        }
        Some(heading)
    }

    /// What its name is the name of. A rule and an answer to a hook define nothing.
    pub fn defines(&self) -> Option<Named> {
        match self.keyword.as_str() {
            "" | "decision" => Some(Named::Event),
            "const" => Some(Named::Constant),
            "function" => Some(Named::Function),
            "procedure" => Some(Named::Procedure),
            "hook" => Some(Named::Hook),
            _ => None,
        }
    }
}
