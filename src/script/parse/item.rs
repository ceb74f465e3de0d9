//! Events, decisions and rules, and the fields within them.

use winnow::prelude::*;
use winnow::stream::Stream;

use super::expr::{expression, unfinished, whole};
use super::input::{
    Gathered, Input, Parsed, Stop, ahead, bracketed, expected, here, keyword, report, sequence, since, text, token,
};
use super::lex::{Bracket, Kind};
use super::statement::body;
use crate::model::Type;
use crate::script::ast::{Block, Field, FieldValue, Item};
use crate::script::vocabulary::{DECISION, EVENT, FieldShape, SYNONYMS, Schema};
use crate::source::{Diagnostic, Span, list_of};

const OPENS_BLOCK: Option<Kind> = Some(Kind::Open(Bracket::Curly));

/// Also returns whether one could not be read.
pub fn items(input: &mut Input) -> (Vec<Item>, bool) {
    let restarts = |input: &Input| {
        let follows_a_field =
            input.input.previous_tokens().next().is_some_and(|token| token.kind == Kind::Assign(None));
        (ahead(input, 0) == OPENS_BLOCK && !follows_a_field)
            || matches!(text(input, here(input)), "decision" | "monthly")
    };
    sequence(input, restarts, item)
}

fn item(input: &mut Input) -> Parsed<Item> {
    if ahead(input, 0) == Some(Kind::Invalid) {
        return Err(Stop::Reported);
    }
    if keyword(input, "decision").is_some() {
        return Ok(Item::Decision(block(input, &DECISION)?));
    }
    if keyword(input, "monthly").is_some() {
        return Ok(Item::Rule { of_world: keyword(input, "world").is_some(), body: body(input)? });
    }
    if ahead(input, 0) != OPENS_BLOCK {
        let help = "a script holds events `{ ... }`, decisions `decision { ... }` and rules `monthly { ... }`";
        return Err(expected(input, "an event, a decision or a rule", help));
    }
    Ok(Item::Event(block(input, &EVENT)?))
}

fn block(input: &mut Input, schema: &Schema) -> Parsed<Block> {
    if ahead(input, 0) != OPENS_BLOCK {
        let help = format!("{} is written `{{ {} = ... }}`", schema.name, schema.fields[0].0);
        return Err(expected(input, "`{`", &help));
    }
    let start = here(input);
    let starts_field =
        |input: &Input| (ahead(input, 0), ahead(input, 1)) == (Some(Kind::Name), Some(Kind::Assign(None)));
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
    if ahead(input, 0) != Some(Kind::Assign(None)) {
        return Err(expected(input, "`=`", &format!("write `{name} = ...`")));
    }
    input.next_token();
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
        FieldShape::Value(_) if ahead(input, 0) == OPENS_BLOCK => {
            FieldValue::Expr(bracketed(input, Bracket::Curly, whole)?)
        }
        FieldShape::Words | FieldShape::Value(_) | FieldShape::Kind | FieldShape::Parameters => FieldValue::Expr(expression(input)?),
        FieldShape::Statements => FieldValue::Statements(body(input)?),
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
