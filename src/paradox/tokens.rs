//! Cuts the game's text into tokens. It goes by bytes, which is twice as fast as going by characters.
//!
//! Invariant: a token begins and ends between characters.

use std::ops::Range;

use winnow::combinator::{alt, dispatch, opt, peek, preceded};
use winnow::error::EmptyError;
use winnow::token::{any, take_till, take_while};
use winnow::{LocatingSlice, Parser};

#[derive(Clone, Copy, PartialEq)]
pub enum Token {
    Open,
    Close,
    Equals,
    Word,
    Quoted,
    /// Text whose line ends before its closing quote.
    Unclosed,
}

pub type Input<'t> = LocatingSlice<&'t [u8]>;
type Scanned<T> = Result<T, EmptyError>;

/// By byte: whether it is part of a word, whatever follows it.
const IS_PLAIN: [bool; 256] = {
    let (mut table, mut byte) = ([false; 256], 0);
    while byte < table.len() {
        table[byte] = !matches!(byte as u8, 0..=b' ' | b';' | b'{' | b'}' | b'=' | b'#' | b'"' | 0xc2 | 0xef);
        byte += 1;
    }
    table
};

/// A non-breaking space, or a byte order mark.
fn unicode_blank(input: &mut Input) -> Scanned<()> {
    alt(("\u{a0}", "\u{feff}")).void().parse_next(input)
}

fn gap(input: &mut Input) -> Scanned<()> {
    loop {
        take_while(0.., |byte: u8| byte <= b' ' || byte == b';').parse_next(input)?;
        match input.first().copied() {
            Some(b'#') => _ = take_till(0.., (b'\r', b'\n')).parse_next(input)?,
            Some(0x80..) if opt(unicode_blank).parse_next(input)?.is_some() => {}
            _ => return Ok(()),
        }
    }
}

fn word(input: &mut Input) -> Scanned<Token> {
    loop {
        take_while(0.., |byte: u8| IS_PLAIN[usize::from(byte)]).parse_next(input)?;
        match input.first().copied() {
            Some(0x80..) if peek(opt(unicode_blank)).parse_next(input)?.is_none() => _ = any.parse_next(input)?,
            _ => return Ok(Token::Word),
        }
    }
}

/// The next token and its bytes, or `None` at the end.
pub fn next(input: &mut Input) -> Option<(Token, Range<usize>)> {
    let token = dispatch! {peek(any);
        b'{' => any.value(Token::Open),
        b'}' => any.value(Token::Close),
        b'=' => any.value(Token::Equals),
        b'"' => (any, take_till(0.., (b'"', b'\r', b'\n')), opt(b'"'))
            .map(|(_, _, end)| if end.is_some() { Token::Quoted } else { Token::Unclosed }),
        _ => word,
    };
    preceded(gap, token.with_span()).parse_next(input).ok()
}
