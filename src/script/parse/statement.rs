//! Statements.

use winnow::stream::Stream;

use super::expr::{arguments, expression, path, unfinished};
use super::input::{Input, Parsed, ahead, bracketed, expected, here, keyword, sequence, since, text};
use super::lex::{Bracket, Kind};
use crate::model::Binary;
use crate::script::ast::{Argument, Expr, Statement, StatementKind};
use crate::script::vocabulary::{COMMANDS, KEYWORDS};

/// Statements to the end of the input.
pub fn statements(input: &mut Input) -> Vec<Statement> {
    sequence(input, starts_statement, statement).0
}

fn starts_statement(input: &Input) -> bool {
    let word = text(input, here(input));
    let assigns = ahead(input, 0) == Some(Kind::Name) && matches!(ahead(input, 1), Some(Kind::Assign(_)));
    (assigns && input.input[0].starts_line)
        || ["if", "every", "oneOf"].contains(&word)
        || COMMANDS.iter().any(|command| command.0 == word)
}

/// `{ statements }`
pub fn body(input: &mut Input) -> Parsed<Vec<Statement>> {
    match ahead(input, 0) {
        Some(Kind::Open(Bracket::Curly)) => bracketed(input, Bracket::Curly, statements),
        _ => Err(expected(input, "`{`", "statements go between `{` and `}`")),
    }
}

fn guarded(input: &mut Input) -> Parsed<(Expr, Vec<Statement>)> {
    let condition = expression(input)?;
    if ahead(input, 0) != Some(Kind::Open(Bracket::Curly)) {
        return Err(unfinished(input, "`{`", "the statements that depend on a condition go between `{` and `}`"));
    }
    Ok((condition, body(input)?))
}

fn statement(input: &mut Input) -> Parsed<Statement> {
    let start = here(input);
    let kind = match text(input, start) {
        "if" => branches(input)?,
        word @ ("every" | "oneOf") => {
            input.next_token();
            let (condition, body) = guarded(input)?;
            StatementKind::Each { only_one: word == "oneOf", condition, body }
        }
        word if ahead(input, 0) == Some(Kind::Name) && !KEYWORDS.contains(&word) => assignment_or_call(input)?,
        _ => {
            return Err(expected(
                input,
                "a statement",
                "a statement is like `prestige += 5` or `addModifier(\"atWar\")`",
            ));
        }
    };
    Ok(Statement { kind, span: since(input, start) })
}

fn branches(input: &mut Input) -> Parsed<StatementKind> {
    let mut branches = Vec::new();
    while keyword(input, "if").is_some() {
        branches.push(guarded(input)?);
        if keyword(input, "else").is_none() {
            return Ok(StatementKind::If(branches, Vec::new()));
        }
    }
    Ok(StatementKind::If(branches, body(input)?))
}

fn assignment_or_call(input: &mut Input) -> Parsed<StatementKind> {
    let path = path(input)?;
    match ahead(input, 0) {
        Some(Kind::Assign(operator)) => {
            input.next_token();
            Ok(StatementKind::Assign(path, operator, expression(input)?))
        }
        Some(Kind::Open(Bracket::Round)) => {
            let mut arguments = arguments(input)?;
            let opens_a_scope =
                text(input, path.span()) == "nation" && matches!(arguments[..], [Argument { label: None, .. }]);
            match opens_a_scope {
                true if ahead(input, 0) == Some(Kind::Dot) => {
                    Err(expected(input, "`{`", "write `nation(\"Austria\") { prestige += 1 }`"))
                }
                true => Ok(StatementKind::Within(arguments.remove(0).value, body(input)?)),
                false => Ok(StatementKind::Call(path, arguments)),
            }
        }
        Some(Kind::Operator(Binary::Equal)) => {
            Err(expected(input, "`=`", "`==` compares; a single `=` sets a variable"))
        }
        _ => {
            Err(expected(input, "`=`, `+=` or `(`", "a statement sets a variable, or calls something like `fireEvent`"))
        }
    }
}
