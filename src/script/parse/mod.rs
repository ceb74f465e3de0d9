//! Text to syntax tree. Parsing returns all that it understood, and reports every problem that it met.

mod brackets;
mod expr;
mod input;
mod item;
mod lex;
mod statement;

use super::ast::{Expr, Script, Statement};
use crate::source::{Diagnostics, Sources, Span};
use input::Input;
pub use lex::{Bracket, Kind, Token};

/// The tokens and the comments of a text, however broken it is. Brackets are not paired.
pub fn tokens(sources: &Sources, span: Span) -> (Vec<Token>, Vec<Span>) {
    lex::tokens(&sources.file(span.file).text, span, &mut Diagnostics::default())
}

/// A whole script.
pub fn script(sources: &Sources, span: Span, diagnostics: &mut Diagnostics) -> Script {
    let (items, comments) = parse(sources, span, diagnostics, item::items);
    Script { items, comments }
}

/// Statements with no braces around them, as in a scenario's action.
pub fn statements(sources: &Sources, span: Span, diagnostics: &mut Diagnostics) -> Vec<Statement> {
    parse(sources, span, diagnostics, statement::statements).0
}

/// One expression, as in a goal.
pub fn expression(sources: &Sources, span: Span, diagnostics: &mut Diagnostics) -> Expr {
    parse(sources, span, diagnostics, expr::whole).0
}

fn parse<T>(
    sources: &Sources,
    span: Span,
    diagnostics: &mut Diagnostics,
    parser: impl FnOnce(&mut Input) -> T,
) -> (T, Vec<Span>) {
    let text = &sources.file(span.file).text;
    let (tokens, comments) = lex::tokens(text, span, diagnostics);
    let tokens = brackets::balanced(tokens, text, diagnostics);
    (parser(&mut input::over(&tokens, text, span, diagnostics)), comments)
}
