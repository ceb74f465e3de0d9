//! Pairs up brackets before parsing, so that an error inside a pair never spills out of it.

use super::lex::{Bracket, Kind, Token};
use crate::model::limits::MAX_NESTING;
use crate::source::Diagnostic;
use crate::source::Diagnostics;

/// The tokens with each bracket tied to its partner. An item whose brackets do not pair up is reported and replaced
/// by one invalid token.
pub fn balanced(mut tokens: Vec<Token>, text: &str, diagnostics: &mut Diagnostics) -> Vec<Token> {
    if pair_up(&mut tokens, text).is_ok() {
        return tokens;
    }
    let mut kept = Vec::with_capacity(tokens.len());
    for item in tokens.chunk_by_mut(|before, token| !starts_item(before, token, text)) {
        match pair_up(item, text) {
            Ok(()) => kept.extend_from_slice(item),
            Err(diagnostic) => {
                // An unclosed quote or comment swallows brackets, and has been reported as the real cause.
                if item.iter().all(|token| token.kind != Kind::Invalid) {
                    diagnostics.push(diagnostic);
                }
                kept.push(Token { kind: Kind::Invalid, ..item[0] });
            }
        }
    }
    kept
}

/// A guess from the layout, used only when the brackets cannot be trusted: items start at the left margin.
fn starts_item(before: &Token, token: &Token, text: &str) -> bool {
    let opens = match token.kind {
        Kind::Open(Bracket::Curly) => {
            !matches!(before.kind, Kind::Assign(_) | Kind::Open(_) | Kind::Comma | Kind::Name)
        }
        _ => matches!(&text[token.span.range()], "decision" | "monthly"),
    };
    opens && token.starts_line && indentation(token, text) == 0
}

/// Of a token that starts its line.
fn indentation(token: &Token, text: &str) -> usize {
    text[..token.span.start as usize].bytes().rev().take_while(|byte| matches!(byte, b' ' | b'\t')).count()
}

fn pair_up(tokens: &mut [Token], text: &str) -> Result<(), Diagnostic> {
    // Each open bracket, with the indentation of its line.
    let mut open: Vec<(usize, usize)> = Vec::new();
    let mut margin = 0;
    // The first pair whose two ends are not aligned is likely where a bracket went missing.
    let mut suspect: Option<(Token, Token)> = None;
    for index in 0..tokens.len() {
        let token = tokens[index];
        if token.starts_line {
            margin = indentation(&token, text);
        }
        match token.kind {
            Kind::Open(_) if open.len() == MAX_NESTING => {
                return Err(Diagnostic::error("limit", format!("brackets are nested more than {MAX_NESTING} deep"))
                    .at(token.span)
                    .help("work out the inner part first, and keep it in a variable"));
            }
            Kind::Open(_) => open.push((index, margin)),
            Kind::Close(bracket) => {
                let Some((opener, opened_at)) = open.pop() else { return Err(stray(token, suspect, text)) };
                if tokens[opener].kind != Kind::Open(bracket) {
                    return Err(unclosed(tokens[opener], suspect, text).related(token.span, "this does not close it"));
                }
                tokens[opener].inside = (index - opener - 1) as u32;
                if token.starts_line && margin != opened_at {
                    suspect = suspect.or(Some((tokens[opener], token)));
                }
            }
            _ => {}
        }
    }
    open.pop().map_or(Ok(()), |(opener, _)| Err(unclosed(tokens[opener], suspect, text)))
}

fn unclosed(opener: Token, suspect: Option<(Token, Token)>, text: &str) -> Diagnostic {
    let closer = match opener.kind {
        Kind::Open(Bracket::Round) => ')',
        Kind::Open(Bracket::Square) => ']',
        _ => '}',
    };
    let message = format!("this `{}` is never closed", &text[opener.span.range()]);
    hint(Diagnostic::error("syntax", message).at(opener.span).help(format!("add the missing `{closer}`")), suspect)
}

fn stray(closer: Token, suspect: Option<(Token, Token)>, text: &str) -> Diagnostic {
    let message = format!("this `{}` has nothing to close", &text[closer.span.range()]);
    hint(Diagnostic::error("syntax", message).at(closer.span).help("remove it, or the extra one before it"), suspect)
}

fn hint(diagnostic: Diagnostic, suspect: Option<(Token, Token)>) -> Diagnostic {
    match suspect {
        Some((opener, closer)) => diagnostic
            .related(opener.span, "the mistake may be in here: this bracket...")
            .related(closer.span, "...is closed by this one, which is not in line with it"),
        None => diagnostic,
    }
}
