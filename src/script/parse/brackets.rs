//! Pairs up brackets before parsing, so that an error inside a pair never spills out of it.

use super::lex::{Bracket, Kind, Token};
use crate::model::limits::MAX_NESTING;
use crate::script::vocabulary::{ITEMS, meaning};
use crate::source::{Diagnostic, Diagnostics};

/// Ties each bracket to its partner. An item whose brackets do not pair up is reported and replaced by one invalid
/// token.
pub fn balance(tokens: &mut Vec<Token>, text: &str, diagnostics: &mut Diagnostics) {
    if pair_up(tokens, text).is_ok() {
        return;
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
    *tokens = kept;
}

/// How many of the tokens make up items that are over, whatever follows them.
pub fn whole_items(tokens: &[Token], text: &str) -> usize {
    let (mut depth, mut length) = (0isize, 0);
    for (index, two) in tokens.windows(2).enumerate() {
        depth += isize::from(matches!(two[0].kind, Kind::Open(_))) - isize::from(matches!(two[0].kind, Kind::Close(_)));
        if depth == 0 && two[0].kind == Kind::Close(Bracket::Curly) && starts_item(&two[0], &two[1], text) {
            length = index + 1;
        }
    }
    length
}

/// A guess from the layout, used only when the brackets cannot be trusted: items start at the left margin.
fn starts_item(before: &Token, token: &Token, text: &str) -> bool {
    let opens = match token.kind {
        Kind::Open(Bracket::Curly) => {
            !matches!(before.kind, Kind::Assign(_) | Kind::Open(_) | Kind::Comma | Kind::Name)
        }
        _ => meaning(&ITEMS, &text[token.span.range()]).is_some(),
    };
    opens && token.starts_line && indentation(token, text) == 0
}

/// Of a token that starts its line.
fn indentation(token: &Token, text: &str) -> usize {
    text[..token.span.start as usize].bytes().rev().take_while(|byte| matches!(byte, b' ' | b'\t')).count()
}

fn pair_up(tokens: &mut [Token], text: &str) -> Result<(), Diagnostic> {
    let mut open: Vec<usize> = Vec::new();
    for index in 0..tokens.len() {
        match tokens[index].kind {
            Kind::Open(_) if open.len() == MAX_NESTING => {
                return Err(Diagnostic::error("limit", format!("brackets are nested more than {MAX_NESTING} deep"))
                    .at(tokens[index].span)
                    .help("work out the inner part first, and keep it in a variable"));
            }
            Kind::Open(_) => open.push(index),
            Kind::Close(bracket) => {
                let (before, closer) = (&tokens[..index], &tokens[index]);
                let Some(opener) = open.pop() else { return Err(hint(stray(closer, text), before, text)) };
                if tokens[opener].kind != Kind::Open(bracket) {
                    let diagnostic = hint(unclosed(&tokens[opener], text), before, text);
                    return Err(diagnostic.related(closer.span, "this does not close it"));
                }
                tokens[opener].inside = (index - opener - 1) as u32;
            }
            _ => {}
        }
    }
    open.pop().map_or(Ok(()), |opener| Err(hint(unclosed(&tokens[opener], text), tokens, text)))
}

fn unclosed(opener: &Token, text: &str) -> Diagnostic {
    let closer = match opener.kind {
        Kind::Open(Bracket::Round) => ')',
        Kind::Open(Bracket::Square) => ']',
        _ => '}',
    };
    let message = format!("this `{}` is never closed", &text[opener.span.range()]);
    Diagnostic::error("syntax", message).at(opener.span).help(format!("add the missing `{closer}`"))
}

fn stray(closer: &Token, text: &str) -> Diagnostic {
    let message = format!("this `{}` has nothing to close", &text[closer.span.range()]);
    Diagnostic::error("syntax", message).at(closer.span).help("remove it, or the extra one before it")
}

/// Points at the first pair whose two ends are not aligned, which is likely where a bracket went missing.
fn hint(diagnostic: Diagnostic, tokens: &[Token], text: &str) -> Diagnostic {
    // Each open bracket, with the indentation of its line.
    let mut open: Vec<(&Token, usize)> = Vec::new();
    let mut margin = 0;
    for token in tokens {
        if token.starts_line {
            margin = indentation(token, text);
        }
        if let Kind::Open(_) = token.kind {
            open.push((token, margin));
        } else if let Kind::Close(_) = token.kind
            && let Some((opener, _)) = open.pop().filter(|opener| token.starts_line && opener.1 != margin)
        {
            return diagnostic
                .related(opener.span, "the mistake may be in here: this bracket...")
                .related(token.span, "...is closed by this one, which is not in line with it");
        }
    }
    diagnostic
}
