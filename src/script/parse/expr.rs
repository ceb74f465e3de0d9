//! Expressions, from the loosest operator to the tightest.

use winnow::combinator::{opt, preceded, repeat, terminated};
use winnow::prelude::*;
use winnow::stream::Stream;
use winnow::token::any;

use super::input::{Input, Parsed, Stop, ahead, bracketed, expected, here, report, since, text, token};
use super::lex::{Bracket, Kind, Token};
use crate::model::limits::MAX_EXPRESSION_DEPTH;
use crate::model::{Binary, Unary};
use crate::script::ast::{Argument, Expr, ExprKind, Path};
use crate::script::vocabulary::KEYWORDS;
use crate::source::{Diagnostic, Span, grouped};

const SUMS: &[Binary] = &[Binary::Add, Binary::Subtract];
const PRODUCTS: &[Binary] = &[Binary::Multiply, Binary::Divide, Binary::Remainder];
const COMPARISONS: &[Binary] =
    &[Binary::Equal, Binary::NotEqual, Binary::Less, Binary::LessOrEqual, Binary::Greater, Binary::GreaterOrEqual];

/// An expression that fills the input.
pub fn whole(input: &mut Input) -> Expr {
    let span = here(input);
    let parsed = expression(input).and_then(|expr| match input.input.is_empty() {
        true => Ok(expr),
        false => Err(unfinished(input, "an operator", "join two conditions with `and` or `or`")),
    });
    parsed.unwrap_or(Expr { kind: ExprKind::Invalid, span, depth: 0 })
}

/// Reports what stands after an expression, where `what` should.
pub fn unfinished(input: &mut Input, what: &str, help: &str) -> Stop {
    if ahead(input, 0) == Some(Kind::Assign(None)) {
        let diagnostic = Diagnostic::error("syntax", "`=` sets a value, and cannot compare two").at(here(input));
        return report(input, diagnostic.help("write `==` to ask whether they are equal"));
    }
    expected(input, what, help)
}

pub fn expression(input: &mut Input) -> Parsed<Expr> {
    joined(input, Kind::Or, ExprKind::Or, |input| joined(input, Kind::And, ExprKind::And, negation))
}

fn joined(
    input: &mut Input,
    word: Kind,
    join: fn(Vec<Expr>) -> ExprKind,
    part: fn(&mut Input) -> Parsed<Expr>,
) -> Parsed<Expr> {
    let first = part(input)?;
    if ahead(input, 0) != Some(word) {
        return Ok(first);
    }
    let (start, mut depth, mut parts) = (first.span, first.depth, vec![first]);
    while let Some(next) = opt(preceded(token(word), part)).parse_next(input)? {
        depth = deeper(input, depth.max(next.depth), next.span)?;
        parts.push(next);
    }
    Ok(Expr { kind: join(parts), span: since(input, start), depth })
}

fn deeper(input: &mut Input, depth: u16, span: Span) -> Parsed<u16> {
    if usize::from(depth) < MAX_EXPRESSION_DEPTH {
        return Ok(depth + 1);
    }
    let message = format!("this expression is more than {} operators deep", grouped(MAX_EXPRESSION_DEPTH as u64));
    Err(report(input, Diagnostic::error("limit", message).at(span).help("split it up with brackets or a variable")))
}

fn negation(input: &mut Input) -> Parsed<Expr> {
    prefixed(input, Kind::Not, Unary::Not, comparison)
}

fn prefixed(input: &mut Input, sign: Kind, operator: Unary, operand: fn(&mut Input) -> Parsed<Expr>) -> Parsed<Expr> {
    let signs: Vec<Span> = repeat(0.., token(sign)).parse_next(input)?;
    signs.into_iter().rev().try_fold(operand(input)?, |inner, sign| {
        let (span, depth) = (sign.to(inner.span), deeper(input, inner.depth, sign)?);
        Ok(Expr { kind: ExprKind::Unary(operator, Box::new(inner)), span, depth })
    })
}

fn operator<'t>(allowed: &'static [Binary]) -> impl Parser<Input<'t>, Option<Binary>, Stop> {
    opt(any.verify_map(|token: &Token| match token.kind {
        Kind::Operator(operator) if allowed.contains(&operator) => Some(operator),
        _ => None,
    }))
}

fn combine(input: &mut Input, operator: Binary, left: Expr, right: Expr) -> Parsed<Expr> {
    let (span, depth) = (left.span.to(right.span), deeper(input, left.depth.max(right.depth), right.span)?);
    Ok(Expr { kind: ExprKind::Binary(operator, Box::new(left), Box::new(right)), span, depth })
}

fn comparison(input: &mut Input) -> Parsed<Expr> {
    let left = sum(input)?;
    let Some(comparator) = operator(COMPARISONS).parse_next(input)? else { return Ok(left) };
    let right = sum(input)?;
    let next = here(input);
    if operator(COMPARISONS).parse_next(input)?.is_some() {
        let diagnostic = Diagnostic::error("syntax", "comparisons cannot be chained").at(next);
        return Err(report(input, diagnostic.help("write `1 < x and x < 5` in place of `1 < x < 5`")));
    }
    combine(input, comparator, left, right)
}

fn sum(input: &mut Input) -> Parsed<Expr> {
    let signed = |input: &mut Input| prefixed(input, Kind::Operator(Binary::Subtract), Unary::Negate, primary);
    from_the_left(input, SUMS, |input| from_the_left(input, PRODUCTS, signed))
}

fn from_the_left(
    input: &mut Input,
    allowed: &'static [Binary],
    operand: impl Fn(&mut Input) -> Parsed<Expr>,
) -> Parsed<Expr> {
    let mut left = operand(input)?;
    while let Some(operator) = operator(allowed).parse_next(input)? {
        let right = operand(input)?;
        left = combine(input, operator, left, right)?;
    }
    Ok(left)
}

fn primary(input: &mut Input) -> Parsed<Expr> {
    let start = here(input);
    let word = text(input, start);
    let between_quotes = |opening: u32| Span { start: start.start + opening, end: start.end - 1, ..start };
    let kind = match ahead(input, 0) {
        Some(Kind::Open(Bracket::Round)) => {
            let inner = bracketed(input, Bracket::Round, whole)?;
            return Ok(Expr { span: since(input, start), ..inner });
        }
        Some(Kind::Open(Bracket::Square)) => {
            let items = bracketed(input, Bracket::Square, |input| separated(input, expression))??;
            return enclosing(input, start, items.iter().map(|item| item.depth).max(), ExprKind::List(items));
        }
        Some(Kind::Name) if word == "true" || word == "false" => ExprKind::Boolean(word == "true"),
        Some(Kind::Name) if !KEYWORDS.contains(&word) => return named(input),
        Some(Kind::Number) => word.parse().map_or(ExprKind::Invalid, ExprKind::Number),
        Some(Kind::Text) => ExprKind::Text(between_quotes(1)),
        Some(Kind::Key) => ExprKind::Key(between_quotes("L__\"".len() as u32)),
        Some(Kind::Invalid) => ExprKind::Invalid,
        _ => {
            return Err(expected(
                input,
                "a value",
                "a value is a number, \"text\", `true`, `false`, a variable or a call",
            ));
        }
    };
    input.next_token();
    Ok(Expr { kind, span: start, depth: 0 })
}

fn enclosing(input: &mut Input, start: Span, deepest: Option<u16>, kind: ExprKind) -> Parsed<Expr> {
    Ok(Expr { kind, span: since(input, start), depth: deeper(input, deepest.unwrap_or(0), start)? })
}

fn named(input: &mut Input) -> Parsed<Expr> {
    let path = path(input)?;
    match opt(arguments).parse_next(input)? {
        Some(arguments) => {
            let deepest = arguments.iter().map(|argument| argument.value.depth).max();
            enclosing(input, path.span(), deepest, ExprKind::Call(path, arguments))
        }
        None => Ok(Expr { kind: ExprKind::Name(path), span: path.span(), depth: 0 }),
    }
}

pub fn path(input: &mut Input) -> Parsed<Path> {
    let first = token(Kind::Name).parse_next(input)?;
    if opt(token(Kind::Dot)).parse_next(input)?.is_none() {
        return Ok(Path { owner: None, name: first });
    }
    match token(Kind::Name).parse_next(input) {
        Ok(name) => Ok(Path { owner: Some(first), name }),
        Err(_) => Err(report(input, Diagnostic::error("syntax", "a name must follow the `.`").at(since(input, first)))),
    }
}

pub fn arguments(input: &mut Input) -> Parsed<Vec<Argument>> {
    bracketed(input, Bracket::Round, |input| {
        separated(input, |input| {
            let label = opt(terminated(token(Kind::Name), token(Kind::Assign(None)))).parse_next(input)?;
            Ok(Argument { label, value: expression(input)? })
        })
    })?
}

/// Items to the end of the input, with commas between them.
fn separated<T>(input: &mut Input, item: fn(&mut Input) -> Parsed<T>) -> Parsed<Vec<T>> {
    let mut items = Vec::with_capacity(usize::from(!input.input.is_empty()));
    while !input.input.is_empty() {
        items.push(item(input)?);
        if !input.input.is_empty() && opt(token(Kind::Comma)).parse_next(input)?.is_none() {
            return Err(unfinished(input, "a comma", "put a comma between one value and the next"));
        }
    }
    Ok(items)
}
