//! Expressions, by precedence climbing.

use winnow::prelude::*;
use winnow::stream::Stream;

use super::input::{
    Gathered, Input, Parsed, Stop, accept, ahead, bracketed, equals, expected, fitted, here, is_equals, keyword, name,
    report, since, text, token,
};
use super::lex::{Bracket, Kind};
use crate::model::limits::{MAX_EXPRESSION_DEPTH, MAX_NESTING};
use crate::model::{Binary, Unary};
use crate::script::ast::{Argument, Expr, ExprKind, Owner, Path};
use crate::script::vocabulary::KEYWORDS;
use crate::source::{Diagnostic, Span, grouped};

/// How tightly an operator holds its operands.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Precedence {
    None,
    Or,
    And,
    Not,
    Comparison,
    Sum,
    Product,
}

/// Of the next token, if it is an operator that stands between two operands.
fn grip_ahead(input: &Input) -> Precedence {
    match ahead(input, 0) {
        Some(Kind::Or) => Precedence::Or,
        Some(Kind::And) => Precedence::And,
        Some(Kind::Operator(Binary::Add | Binary::Subtract)) => Precedence::Sum,
        Some(Kind::Operator(Binary::Multiply | Binary::Divide | Binary::Remainder)) => Precedence::Product,
        Some(Kind::Operator(_)) => Precedence::Comparison,
        _ => Precedence::None,
    }
}

/// An expression that fills the input.
pub fn whole(input: &mut Input) -> Expr {
    let span = here(input);
    let parsed = with_locals(input).and_then(|expr| match input.input.is_empty() {
        true => Ok(expr),
        false => Err(unfinished(input, "an operator", "join two conditions with `and` or `or`")),
    });
    parsed.unwrap_or(Expr { kind: ExprKind::Invalid, span, depth: 0 })
}

/// `{ expression }`
pub fn braced(input: &mut Input) -> Parsed<Expr> {
    match ahead(input, 0) {
        Some(Kind::Open(Bracket::Curly)) => bracketed(input, Bracket::Curly, whole),
        _ => Err(unfinished(input, "`{`", "the value goes between `{` and `}`")),
    }
}

/// An expression, after any `let` lines.
fn with_locals(input: &mut Input) -> Parsed<Expr> {
    let (start, mut locals) = (here(input), Vec::new());
    while ahead(input, 1) == Some(Kind::Name) && keyword(input, "let").is_some() {
        locals.push((local_name(input)?, expression(input)?));
        accept(input, Kind::Comma);
    }
    if locals.is_empty() {
        return expression(input);
    }
    if input.input.is_empty() {
        let help = "end with the value; if it begins with `(` or `-`, put a comma after the last `let`";
        return Err(expected(input, "a value", help));
    }
    let value = expression(input)?;
    let deepest = locals.iter().map(|local| local.1.depth).chain([value.depth]).max();
    enclosing(input, start, deepest, ExprKind::Let(locals, Box::new(value)))
}

/// What follows `let`, up to its value.
pub fn local_name(input: &mut Input) -> Parsed<Span> {
    let help = "it is written like `let cost = 2 * army`, and takes the type of its value";
    let span = name(input, "a name", help)?;
    accept(input, Kind::Assign(None)).map(|_| span).ok_or_else(|| expected(input, "`=`", help))
}

/// An expression, and any `where` after it.
pub fn group(input: &mut Input) -> Parsed<Expr> {
    let members = expression(input)?;
    if keyword(input, "where").is_none() {
        return Ok(members);
    }
    let condition = expression(input)?;
    let (start, deepest) = (members.span, members.depth.max(condition.depth));
    enclosing(input, start, Some(deepest), ExprKind::Where(Box::new(members), Box::new(condition)))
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
    tighter_than(input, Precedence::None)
}

/// An expression whose operators all hold tighter than `outer`.
fn tighter_than(input: &mut Input, outer: Precedence) -> Parsed<Expr> {
    let mut left = match ahead(input, 0) {
        Some(Kind::Not) if outer < Precedence::Not => {
            prefixed(input, Unary::Not, |input| tighter_than(input, Precedence::Not))
        }
        Some(Kind::Operator(Binary::Subtract)) => prefixed(input, Unary::Negate, primary),
        _ => primary(input),
    }?;
    loop {
        let grip = grip_ahead(input);
        left = match ahead(input, 0) {
            Some(Kind::Operator(operator)) if grip > outer => combined(input, left, operator, grip)?,
            Some(word) if grip > outer => joined(input, left, word, grip)?,
            _ => return Ok(left),
        };
    }
}

fn joined(input: &mut Input, first: Expr, word: Kind, grip: Precedence) -> Parsed<Expr> {
    let (start, mut depth, mut parts) = (first.span, first.depth, Gathered::new());
    parts.push(first);
    while accept(input, word).is_some() {
        let next = tighter_than(input, grip)?;
        depth = deeper(input, depth.max(next.depth), next.span)?;
        parts.push(next);
    }
    let join = if word == Kind::And { ExprKind::And } else { ExprKind::Or };
    Ok(Expr { kind: join(fitted(&mut parts)), span: since(input, start), depth })
}

fn combined(input: &mut Input, left: Expr, operator: Binary, grip: Precedence) -> Parsed<Expr> {
    input.next_token();
    let right = tighter_than(input, grip)?;
    if grip == Precedence::Comparison && grip_ahead(input) == grip {
        let diagnostic = Diagnostic::error("syntax", "comparisons cannot be chained").at(here(input));
        input.next_token();
        return Err(report(input, diagnostic.help("write `1 < x and x < 5` in place of `1 < x < 5`")));
    }
    let (span, depth) = (left.span.to(right.span), deeper(input, left.depth.max(right.depth), right.span)?);
    Ok(Expr { kind: ExprKind::Binary(operator, Box::new(left), Box::new(right)), span, depth })
}

/// A run of one sign, and its operand. However long the run, this does not recurse.
fn prefixed(input: &mut Input, operator: Unary, operand: fn(&mut Input) -> Parsed<Expr>) -> Parsed<Expr> {
    let length = input.input.iter().take_while(|token| Some(token.kind) == ahead(input, 0)).count();
    let signs = input.next_slice(length);
    signs.iter().rev().try_fold(operand(input)?, |inner, sign| {
        let (span, depth) = (sign.span.to(inner.span), deeper(input, inner.depth, sign.span)?);
        Ok(Expr { kind: ExprKind::Unary(operator, Box::new(inner)), span, depth })
    })
}

fn deeper(input: &mut Input, depth: u16, span: Span) -> Parsed<u16> {
    if usize::from(depth) < MAX_EXPRESSION_DEPTH {
        return Ok(depth + 1);
    }
    let message = format!("this expression is more than {} operators deep", grouped(MAX_EXPRESSION_DEPTH as u64));
    Err(report(input, Diagnostic::error("limit", message).at(span).help("split it up with brackets or a variable")))
}

fn primary(input: &mut Input) -> Parsed<Expr> {
    let start = here(input);
    let word = || text(input, start);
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
        Some(Kind::Name) if matches!(word(), "true" | "false") => ExprKind::Boolean(word() == "true"),
        Some(Kind::Name) if word() == "if" => return conditional(input),
        Some(Kind::Name) if !KEYWORDS.contains(&word()) => return named(input),
        Some(Kind::Number) => word().parse().map_or(ExprKind::Invalid, ExprKind::Number),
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

/// `if c { a } else if d { b } else { e }`
fn conditional(input: &mut Input) -> Parsed<Expr> {
    let mut branches = Vec::new();
    while let Some(start) = keyword(input, "if") {
        if input.state.open_conditions == MAX_NESTING {
            let diagnostic = Diagnostic::error("limit", format!("`if` is nested more than {MAX_NESTING} deep"));
            return Err(report(input, diagnostic.at(start).help("work out the inner part first, with `let`")));
        }
        input.state.open_conditions += 1;
        let condition = expression(input);
        input.state.open_conditions -= 1;
        branches.push((start, condition?, braced(input)?));
        if keyword(input, "else").is_none() {
            let diagnostic = Diagnostic::error("syntax", "this `if` has no value for when its condition fails");
            return Err(report(input, diagnostic.at(since(input, start)).help("add `else { ... }`")));
        }
    }
    branches.into_iter().try_rfold(braced(input)?, |otherwise, (start, condition, value)| {
        let parts = [condition, value, otherwise];
        enclosing(input, start, parts.iter().map(|part| part.depth).max(), ExprKind::If(Box::new(parts)))
    })
}

/// A name, a call or an element, and those that follow it after dots.
pub fn named(input: &mut Input) -> Parsed<Expr> {
    let start = token(Kind::Name).parse_next(input)?;
    let (mut path, mut depth) = (Path { owner: None, name: start }, None);
    loop {
        let expr = match ahead(input, 0) {
            Some(Kind::Open(Bracket::Round)) => {
                let arguments = arguments(input)?;
                let deepest = arguments.iter().map(|argument| argument.value.depth).max().max(depth);
                enclosing(input, start, deepest, ExprKind::Call(path, arguments))?
            }
            Some(Kind::Open(Bracket::Square)) => {
                let key = bracketed(input, Bracket::Square, whole)?;
                enclosing(input, start, depth.max(Some(key.depth)), ExprKind::Element(path, Box::new(key)))?
            }
            _ if depth.is_some() => enclosing(input, start, depth, ExprKind::Name(path))?,
            _ => Expr { span: start.to(path.name), kind: ExprKind::Name(path), depth: 0 },
        };
        if accept(input, Kind::Dot).is_none() {
            return Ok(expr);
        }
        let Some(name) = accept(input, Kind::Name) else {
            return Err(report(
                input,
                Diagnostic::error("syntax", "a name must follow the `.`").at(since(input, start)),
            ));
        };
        let owner = match expr.kind {
            ExprKind::Name(Path { owner: None, name }) => Owner::Name(name),
            _ => {
                depth = Some(expr.depth);
                Owner::Expr(Box::new(expr))
            }
        };
        path = Path { owner: Some(owner), name };
    }
}

fn arguments(input: &mut Input) -> Parsed<Vec<Argument>> {
    bracketed(input, Bracket::Round, |input| {
        separated(input, |input| {
            let label = if is_equals(input, 1) { accept(input, Kind::Name) } else { None };
            if label.is_some() {
                equals(input);
            }
            Ok(Argument { label, value: group(input)? })
        })
    })?
}

/// Items to the end of the input, with commas between them.
fn separated<T>(input: &mut Input, item: fn(&mut Input) -> Parsed<T>) -> Parsed<Vec<T>> {
    let mut items = Gathered::new();
    while !input.input.is_empty() {
        items.push(item(input)?);
        if !input.input.is_empty() && accept(input, Kind::Comma).is_none() {
            return Err(unfinished(input, "a comma", "put a comma between one value and the next"));
        }
    }
    Ok(fitted(&mut items))
}
