//! What a script is made of, and the fields within events and decisions.

use winnow::prelude::*;

use super::definition::{self, parameters};
use super::expr::{braced, expression, unfinished};
use super::input::{
    Gathered, Input, Parsed, Stop, ahead, bracketed, equals, expected, here, is_equals, keyword, name, report,
    sequence, since, text, token,
};
use super::lex::{Bracket, Kind};
use super::statement::body;
use crate::model::{Period, Type};
use crate::script::ast::{Block, Field, FieldValue, Item};
use crate::script::vocabulary::{DECISION, EVENT, FieldShape, ITEMS, SYNONYMS, Schema, meaning};
use crate::source::{Diagnostic, Span, list_of, nearest};

const OPENS_BLOCK: Option<Kind> = Some(Kind::Open(Bracket::Curly));

/// Also returns whether one could not be read.
pub fn items(input: &mut Input) -> (Vec<Item>, bool) {
    sequence(input, starts_item, item)
}

/// Where reading can go on after an error.
pub fn starts_item(input: &Input) -> bool {
    let Some(token) = input.input.first() else { return true };
    match text(input, token.span) {
        "{" => {
            let before = input.input.previous_tokens().next().map(|token| token.kind);
            // After a name or a `)` on the same line, it opens the body of what could not be read.
            before != Some(Kind::Assign(None))
                && (token.starts_line || !matches!(before, Some(Kind::Name | Kind::Close(Bracket::Round))))
        }
        "decision" | "monthly" => true,
        word => token.starts_line && meaning(&ITEMS, word).is_some(),
    }
}

fn item(input: &mut Input) -> Parsed<Item> {
    if ahead(input, 0) == OPENS_BLOCK {
        return Ok(Item::Event(block(input, &EVENT)?));
    }
    let word = text(input, here(input));
    let Some(example) = meaning(&ITEMS, word) else {
        let help = match nearest(word, ITEMS.map(|item| item.0)) {
            Some(near) => format!("did you mean `{near}`?"),
            None if word == "let" => "outside all brackets, a value is named with `const`".to_owned(),
            None => format!(
                "a script holds events `{{ ... }}`, and what begins with {}",
                list_of(ITEMS.map(|item| format!("`{}`", item.0)), "or")
            ),
        };
        return Err(expected(input, "an event, a decision, a rule or a definition", &help));
    };
    keyword(input, word);
    match word {
        "decision" => Ok(Item::Decision(block(input, &DECISION)?)),
        "monthly" => definition::rule(input, Period::Month, true),
        "daily" => definition::rule(input, Period::Day, true),
        "on" => definition::answer(input, example),
        _ => definition::named(input, word, example),
    }
}

fn block(input: &mut Input, schema: &Schema) -> Parsed<Block> {
    if ahead(input, 0) != OPENS_BLOCK {
        let help = format!("{} is written `{{ {} = ... }}`", schema.name, schema.fields[0].0);
        return Err(expected(input, "`{`", &help));
    }
    let start = here(input);
    let starts_field = |input: &Input| ahead(input, 0) == Some(Kind::Name) && is_equals(input, 1);
    let mut seen = Gathered::new();
    let (fields, damaged) = bracketed(input, Bracket::Curly, |input| {
        sequence(input, starts_field, |input| field(input, schema, &mut seen))
    })?;
    Ok(Block { span: since(input, start), fields, damaged })
}

fn field(input: &mut Input, schema: &Schema, seen: &mut Gathered<(&'static str, Span)>) -> Parsed<Field> {
    if ahead(input, 0) != Some(Kind::Name) {
        return Err(expected(input, "the name of a field", &fields_of(schema)));
    }
    let span = token(Kind::Name).parse_next(input)?;
    let word = text(input, span);
    let Some((name, shape)) = schema.field(word) else {
        if input.input.first().is_some_and(|next| next.kind == Kind::Text && next.span.start == span.end) {
            let diagnostic = Diagnostic::error("syntax", "a quote inside the text has ended it").at(span);
            return Err(report(input, diagnostic.help("write a quote inside text as `\\\"`")));
        }
        let diagnostic = Diagnostic::error("unknown-field", format!("{} has no field `{word}`", schema.name));
        let synonym = SYNONYMS.iter().find(|(foreign, own)| *foreign == word && schema.field(own).is_some());
        if let Some((_, own)) = synonym {
            return Err(report(input, diagnostic.at(span).did_you_mean(Some(own))));
        }
        let names = schema.fields.iter().map(|field| field.0);
        input.state.diagnostics.unknown(diagnostic.at(span).help(fields_of(schema)), word, names);
        return Err(Stop::Reported);
    };
    if let Some(&(_, first)) = seen.iter().find(|field| field.0 == name) {
        let diagnostic = Diagnostic::error("repeated-field", format!("`{name}` is given twice")).at(span);
        return Err(report(input, diagnostic.related(first, "first given here").help("keep one, or join the two")));
    }
    seen.push((name, span));
    if !equals(input) {
        return Err(expected(input, "`=`", &format!("write `{name} = ...`")));
    }
    let value = value(input, shape)?;
    if matches!(shape, FieldShape::Value(Type::Boolean)) && ahead(input, 0) == Some(Kind::Assign(None)) {
        return Err(unfinished(input, "another field", &fields_of(schema)));
    }
    Ok(Field { name, span, value })
}

fn fields_of(schema: &Schema) -> String {
    format!("{} can have {}", schema.name, list_of(schema.fields.iter().map(|field| format!("`{}`", field.0)), "and"))
}

fn value(input: &mut Input, shape: FieldShape) -> Parsed<FieldValue> {
    Ok(match shape {
        FieldShape::Value(_) if ahead(input, 0) == OPENS_BLOCK => FieldValue::Expr(braced(input)?),
        FieldShape::Words | FieldShape::Value(_) => FieldValue::Expr(expression(input)?),
        FieldShape::Statements => FieldValue::Statements(body(input)?),
        FieldShape::Kind => {
            FieldValue::Kind(name(input, "the name of a kind", "write it like `for = ruler`, with no quotes")?)
        }
        FieldShape::Parameters => {
            FieldValue::Parameters(parameters(input, Bracket::Square, "takes = [foe: nation, sum: number]")?)
        }
        FieldShape::Block(schema) => FieldValue::Blocks(vec![block(input, schema)?]),
        FieldShape::List(schema) if ahead(input, 0) == Some(Kind::Open(Bracket::Square)) => {
            let starts_block = |input: &Input| ahead(input, 0) == OPENS_BLOCK;
            let blocks = |input: &mut Input| sequence(input, starts_block, |input| block(input, schema)).0;
            FieldValue::Blocks(bracketed(input, Bracket::Square, blocks)?)
        }
        FieldShape::List(_) => {
            return Err(expected(input, "`[`", "a list is written `[ { ... }, { ... } ]`, even with one item"));
        }
    })
}
