//! Statements.

use winnow::stream::Stream;

use super::expr::{expression, group, local_name, named, unfinished};
use super::input::{
    Input, Parsed, ahead, bracketed, equals, expected, here, keyword, name, report, sequence, since, text,
};
use super::lex::{Bracket, Kind};
use crate::model::Binary;
use crate::script::ast::{Argument, Assignment, Expr, ExprKind, Owner, Path, Statement, StatementKind};
use crate::script::vocabulary::{COMMANDS, KEYWORDS, STATEMENTS, meaning};
use crate::source::{Diagnostic, Span};

const OPENS_BLOCK: Option<Kind> = Some(Kind::Open(Bracket::Curly));

/// Statements to the end of the input.
pub fn statements(input: &mut Input) -> Vec<Statement> {
    sequence(input, starts_statement, statement).0
}

fn starts_statement(input: &Input) -> bool {
    let word = text(input, here(input));
    let assigns = ahead(input, 0) == Some(Kind::Name) && matches!(ahead(input, 1), Some(Kind::Assign(_)));
    ((assigns || meaning(&STATEMENTS, word).is_some()) && input.input[0].starts_line)
        || ["if", "every", "oneOf"].contains(&word)
        || meaning(&COMMANDS, word).is_some()
}

/// `{ statements }`
pub fn body(input: &mut Input) -> Parsed<Vec<Statement>> {
    match ahead(input, 0) {
        OPENS_BLOCK => bracketed(input, Bracket::Curly, statements),
        _ => Err(expected(input, "`{`", "statements go between `{` and `}`")),
    }
}

/// The body that follows an expression.
fn dependent_body(input: &mut Input) -> Parsed<Vec<Statement>> {
    if ahead(input, 0) != OPENS_BLOCK {
        return Err(unfinished(input, "`{`", "the statements that depend on a condition go between `{` and `}`"));
    }
    body(input)
}

fn guarded(input: &mut Input) -> Parsed<(Expr, Vec<Statement>)> {
    Ok((expression(input)?, dependent_body(input)?))
}

/// Takes the next token if it is a word that begins a statement here, and is not a variable or a procedure.
fn opening_word<'t>(input: &mut Input<'t>) -> Option<&'t str> {
    let word = text(input, here(input));
    let is_a_name = match (word, ahead(input, 1)) {
        ("if" | "every" | "oneOf", _) => false,
        (_, Some(Kind::Assign(_) | Kind::Dot | Kind::Open(Bracket::Square))) => true,
        ("with" | "while", _) => false,
        (_, next) => next == Some(Kind::Open(Bracket::Round)) || meaning(&STATEMENTS, word).is_none(),
    };
    if is_a_name { None } else { input.next_token().map(|_| word) }
}

fn statement(input: &mut Input) -> Parsed<Statement> {
    let start = here(input);
    let kind = match opening_word(input) {
        Some("if") => branches(input)?,
        Some(word @ ("every" | "oneOf")) => each(input, word == "oneOf")?,
        Some("let") => StatementKind::Let(local_name(input)?, right_side(input)?),
        Some("with") => StatementKind::With(expression(input)?, body(input)?),
        Some("while") => StatementKind::While(expression(input)?, dependent_body(input)?),
        Some("draw") => draw(input)?,
        Some("create") => StatementKind::Create(created_kind(input)?, body(input)?),
        Some(_raise) => raise(input)?,
        None if starts_path(input) => assignment_or_call(input)?,
        None => {
            let help = "a statement is like `prestige += 5` or `addModifier(\"atWar\")`";
            return Err(expected(input, "a statement", help));
        }
    };
    Ok(Statement { kind, span: since(input, start) })
}

fn starts_path(input: &Input) -> bool {
    ahead(input, 0) == Some(Kind::Name) && !KEYWORDS.contains(&text(input, here(input)))
}

fn branches(input: &mut Input) -> Parsed<StatementKind> {
    let mut branches = Vec::new();
    loop {
        branches.push(guarded(input)?);
        if keyword(input, "else").is_none() {
            return Ok(StatementKind::If(branches, Vec::new()));
        }
        if keyword(input, "if").is_none() {
            return Ok(StatementKind::If(branches, body(input)?));
        }
    }
}

fn each(input: &mut Input, only_one: bool) -> Parsed<StatementKind> {
    let group = group(input)?;
    let weight = match keyword(input, "by") {
        Some(_) if only_one => Some(Box::new(expression(input)?)),
        Some(by) => {
            let diagnostic =
                Diagnostic::error("syntax", "`every` takes them all, so it has no use for a weight").at(by);
            return Err(report(input, diagnostic.help("remove the `by`, or draw one of them with `oneOf`")));
        }
        None => None,
    };
    Ok(StatementKind::Each { only_one, group, weight, body: dependent_body(input)? })
}

fn draw(input: &mut Input) -> Parsed<StatementKind> {
    const HELP: &str = "it is written like `draw { weight 3 { ... } weight 1 { ... } }`";
    if ahead(input, 0) != OPENS_BLOCK {
        return Err(expected(input, "`{`", HELP));
    }
    let branch = |input: &mut Input| match keyword(input, "weight") {
        Some(_) if ahead(input, 0) == Some(Kind::Assign(None)) => Err(expected(input, "a weight", HELP)),
        Some(_) => Ok((expression(input)?, body(input)?)),
        None => Err(expected(input, "`weight`", HELP)),
    };
    let restarts = |input: &Input| text(input, here(input)) == "weight";
    bracketed(input, Bracket::Curly, |input| StatementKind::Draw(sequence(input, restarts, branch).0))
}

fn created_kind(input: &mut Input) -> Parsed<Span> {
    let kind = name(input, "the name of a kind", "it is written like `create ruler { ... }`")?;
    input.state.created_kinds.push(kind);
    Ok(kind)
}

fn raise(input: &mut Input) -> Parsed<StatementKind> {
    const HELP: &str = "it is written like `raise warDeclared(rival)`";
    if !starts_path(input) {
        return Err(expected(input, "the name of a hook", HELP));
    }
    let Expr { kind, span, .. } = named(input)?;
    match kind {
        ExprKind::Name(path) => Ok(StatementKind::Raise(path, Vec::new())),
        ExprKind::Call(path, arguments) => Ok(StatementKind::Raise(path, arguments)),
        _ => Err(report(input, Diagnostic::error("syntax", "this is not the name of a hook").at(span).help(HELP))),
    }
}

/// An expression, or a new entity.
fn right_side(input: &mut Input) -> Parsed<Expr> {
    if (ahead(input, 1), ahead(input, 2)) == (Some(Kind::Name), OPENS_BLOCK)
        && let Some(start) = keyword(input, "create")
    {
        let kind = ExprKind::Create(created_kind(input)?, body(input)?);
        return Ok(Expr { kind, span: since(input, start), depth: 0 });
    }
    expression(input)
}

fn assignment_or_call(input: &mut Input) -> Parsed<StatementKind> {
    let start = here(input);
    let (target, key) = match named(input)?.kind {
        ExprKind::Name(path) => (path, None),
        ExprKind::Element(path, key) => (path, Some(key)),
        ExprKind::Call(path, mut arguments) if names_a_nation(input, &path, &arguments) => {
            return Ok(StatementKind::Within(arguments.remove(0).value, body(input)?));
        }
        ExprKind::Call(path, arguments) => return Ok(StatementKind::Call(path, arguments)),
        _ => unreachable!("`named` gives nothing else"),
    };
    if let Some(Owner::Expr(owner)) = &target.owner
        && matches!(&owner.kind, ExprKind::Call(path, arguments) if names_a_nation(input, path, arguments))
    {
        let diagnostic = Diagnostic::error("syntax", "expected `{`, found `.`").at(since(input, start));
        return Err(report(input, diagnostic.help("write `nation(\"Austria\") { prestige += 1 }`")));
    }
    let operator = match ahead(input, 0) {
        Some(Kind::Assign(Some(operator))) => input.next_token().map(|_| operator),
        _ if equals(input) => None,
        Some(Kind::Operator(Binary::Equal)) => {
            return Err(expected(input, "`=`", "`==` compares; a single `=` sets a variable"));
        }
        _ => {
            let help = match text(input, start) {
                "for" | "foreach" => "go through a group with `every`, as in `every allies { ... }`",
                "var" | "const" | "local" => "within statements, a value is named with `let`",
                _ => "a statement sets a variable, or calls something like `fireEvent`",
            };
            return Err(expected(input, "`=`, `+=` or `(`", help));
        }
    };
    Ok(StatementKind::Assign(Assignment { target, key, operator, value: right_side(input)? }))
}

/// Whether a call is `nation(id)`.
fn names_a_nation(input: &Input, path: &Path, arguments: &[Argument]) -> bool {
    text(input, path.span()) == "nation" && matches!(arguments, [Argument { label: None, .. }])
}
