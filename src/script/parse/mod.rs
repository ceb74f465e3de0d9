//! Text to syntax tree. Parsing returns all that it understood, and reports every problem that it met.

mod brackets;
mod definition;
mod expr;
mod input;
mod item;
mod lex;
mod mistakes;
mod statement;

use std::borrow::Cow;

use super::ast::{Expr, Script, Statement};
use super::vocabulary::continues_name;
use crate::source::{Diagnostics, Sources, Span};
use input::Input;
use lex::Lexer;
pub use lex::{Bracket, Kind, Token};
pub(super) use mistakes::split_number;

/// A script's tokens take four times the room of its text, so it is parsed about this many at a time.
const TOKENS_AT_A_TIME: usize = 4000;

/// The tokens and the comments of a text, however broken it is. Brackets are not paired.
pub fn tokens(sources: &Sources, span: Span) -> (Vec<Token>, Vec<Span>) {
    let mut lexer = Lexer::new(&sources.file(span.file).text, span);
    (lexer.remaining(&mut Diagnostics::default()), lexer.comments)
}

/// A path as it is written, less any spacing and comments within it.
pub(super) fn unspaced(sources: &Sources, span: Span) -> Cow<'_, str> {
    let text = sources.text(span);
    if text.chars().all(|character| character == '.' || continues_name(character)) {
        return text.into();
    }
    tokens(sources, span).0.iter().map(|token| sources.text(token.span)).collect()
}

/// A whole script.
pub fn script(sources: &Sources, span: Span, diagnostics: &mut Diagnostics) -> Script {
    let text = &sources.file(span.file).text;
    let (mut lexer, mut script) = (Lexer::new(text, span), Script::default());
    let (mut tokens, mut goes_on) = (Vec::new(), true);
    while goes_on {
        // Doubling keeps the search linear, however large one item is.
        let count = TOKENS_AT_A_TIME.max(2 * tokens.len());
        goes_on = lexer.fill(&mut tokens, count, diagnostics);
        let unfinished = tokens.split_off(if goes_on { brackets::whole_items(&tokens, text) } else { tokens.len() });
        let (items, damaged) = parse(&mut tokens, text, span, diagnostics, &mut script.created_kinds, item::items);
        script.items.extend(items);
        script.damaged |= damaged;
        tokens.splice(.., unfinished);
    }
    Script { comments: lexer.comments, ..script }
}

/// Statements with no braces around them, as in a scenario's action.
pub fn statements(sources: &Sources, span: Span, diagnostics: &mut Diagnostics) -> Vec<Statement> {
    snippet(sources, span, diagnostics, statement::statements)
}

/// One expression, as in a goal.
pub fn expression(sources: &Sources, span: Span, diagnostics: &mut Diagnostics) -> Expr {
    snippet(sources, span, diagnostics, expr::whole)
}

fn snippet<T>(sources: &Sources, span: Span, diagnostics: &mut Diagnostics, parser: fn(&mut Input) -> T) -> T {
    let text = &sources.file(span.file).text;
    parse(&mut Lexer::new(text, span).remaining(diagnostics), text, span, diagnostics, &mut Vec::new(), parser)
}

fn parse<T>(
    tokens: &mut Vec<Token>,
    text: &str,
    span: Span,
    diagnostics: &mut Diagnostics,
    created_kinds: &mut Vec<Span>,
    parser: fn(&mut Input) -> T,
) -> T {
    brackets::balance(tokens, text, diagnostics);
    parser(&mut input::over(tokens, text, span, diagnostics, created_kinds))
}
