//! Rules, answers to hooks, and what a script gives names to.

use super::expr::{braced, expression};
use super::input::{
    Input, Parsed, Stop, accept, ahead, bracketed, expected, here, keyword, name, sequence, since, skip_until, text,
};
use super::item::starts_item;
use super::lex::{Bracket, Kind};
use super::statement::body;
use crate::model::Period;
use crate::script::ast::{Answer, Defined, Definition, Expr, ExprKind, Item, Parameter, Rule};
use crate::script::vocabulary::{PERIODS, meaning};
use crate::source::Span;

const OPENS_PARAMETERS: Option<Kind> = Some(Kind::Open(Bracket::Round));

/// `for kind`, if it is there. The world needs no `for`.
fn subject(input: &mut Input) -> Parsed<Option<Span>> {
    match keyword(input, "for") {
        Some(_) => name(input, "the name of a kind", "write it like `for ruler` or `for world`").map(Some),
        None => Ok(keyword(input, "world")),
    }
}

/// What follows `monthly`, `daily` or `on year` and its like.
pub fn rule(input: &mut Input, period: Period, is_simultaneous: bool) -> Parsed<Item> {
    let kind = subject(input)?;
    if kind.is_none() && ahead(input, 0) == Some(Kind::Name) && ahead(input, 1) == Some(Kind::Open(Bracket::Curly)) {
        let help = format!("if it names a kind, write `for {}`", text(input, here(input)));
        return Err(expected(input, "`{`", &help));
    }
    Ok(Item::Rule(Rule { period, is_simultaneous, kind, body: body(input)? }))
}

/// What follows `on`.
pub fn answer(input: &mut Input, example: &str) -> Parsed<Item> {
    let hook = name(input, "the name of a hook", &format!("it is written like `{example}`"))?;
    if ahead(input, 0) == OPENS_PARAMETERS {
        return Err(expected(input, "`{`", "leave out the parameters: those of the hook are in reach already"));
    }
    match meaning(&PERIODS, text(input, hook)) {
        Some(period) => rule(input, period, false),
        None => Ok(Item::Answer(Answer { hook, kind: subject(input)?, body: body(input)? })),
    }
}

/// What follows `word`, which is `const`, `function`, `procedure` or `hook`.
pub fn named(input: &mut Input, word: &str, example: &str) -> Parsed<Item> {
    let help = format!("it is written like `{example}`");
    let name = name(input, "a name", &help)?;
    if word == "const" {
        return constant(input, name, &help);
    }
    let parameters = match word {
        "hook" if ahead(input, 0) != OPENS_PARAMETERS => Vec::new(),
        _ => parameters(input, Bracket::Round, example)?,
    };
    let kind = subject(input)?;
    let body = match word {
        "function" => Defined::Function(braced(input)?),
        "procedure" => Defined::Procedure(body(input)?),
        _ if input.input.first().is_some_and(|it| it.kind == Kind::Open(Bracket::Curly) && !it.starts_line)
            && !opens_an_event(input) =>
        {
            let help = format!("a hook has no body; answer it with `on {} {{ ... }}`", text(input, name));
            return Err(expected(input, "the end of the hook", &help));
        }
        _ => Defined::Hook,
    };
    Ok(Item::Definition(Box::new(Definition { name, parameters, kind, body })))
}

/// Whether the block ahead has an `id` field, and so is an event.
fn opens_an_event(input: &Input) -> bool {
    let inside = &input.input[1..=input.input[0].inside as usize];
    inside.windows(2).any(|two| two[1].kind == Kind::Assign(None) && text(input, two[0].span) == "id")
}

fn constant(input: &mut Input, first: Span, help: &str) -> Parsed<Item> {
    while accept(input, Kind::Dot).is_some() {
        name(input, "a name", help)?;
    }
    let name = since(input, first);
    let value = match accept(input, Kind::Assign(None)) {
        Some(_) => expression(input),
        None => Err(expected(input, "`=`", help)),
    };
    // It is kept even so, or each use of it would be an error too.
    let value = value.unwrap_or_else(|_| {
        skip_until(input, starts_item);
        Expr { kind: ExprKind::Invalid, span: name, depth: 0 }
    });
    let body = Defined::Constant(value);
    Ok(Item::Definition(Box::new(Definition { name, parameters: Vec::new(), kind: None, body })))
}

/// `(name: type, ...)`, in round or square brackets.
pub fn parameters(input: &mut Input, bracket: Bracket, example: &str) -> Parsed<Vec<Parameter>> {
    let help = format!("it is written like `{example}`");
    if ahead(input, 0) != Some(Kind::Open(bracket)) {
        return Err(expected(input, if bracket == Bracket::Round { "`(`" } else { "`[`" }, &help));
    }
    let parameter = |input: &mut Input| {
        let span = name(input, "the name of a parameter", &help)?;
        let help = format!("give its type, as in `{}: number`; or `boolean`, `text` or `nation`", text(input, span));
        accept(input, Kind::Colon).ok_or_else(|| expected(input, "`:`", &help))?;
        Ok(Parameter { name: span, of_type: name(input, "a type", &help)? })
    };
    let restarts = |input: &Input| ahead(input, 1) == Some(Kind::Colon);
    let (parameters, is_damaged) = bracketed(input, bracket, |input| sequence(input, restarts, parameter))?;
    if is_damaged { Err(Stop::Reported) } else { Ok(parameters) }
}
