//! Cuts the game's text into tokens. It goes by bytes, which is twice as fast as going by characters.
//!
//! Invariant: a token begins and ends between characters.

use std::ops::Range;

use winnow::combinator::{alt, dispatch, opt, peek, preceded};
use winnow::error::EmptyError;
use winnow::token::{any, take_till, take_while};
use winnow::{LocatingSlice, Parser};

use crate::model::Binary;

/// The generation of the games' text format.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dialect {
    /// In Windows-1252, with `=` for its only operator.
    Classic,
    /// In UTF-8, with comparisons, `\"` within quotes, and `@name` for a file's constants.
    Modern,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Token {
    Open,
    Close,
    Operator(Binary),
    Word,
    Quoted,
    /// Text whose line ends before its closing quote.
    Unclosed,
}

pub type Input<'t> = LocatingSlice<&'t [u8]>;
type Scanned<T> = Result<T, EmptyError>;

/// By dialect and byte: whether it is part of a word, whatever follows it.
static IS_PLAIN: [[bool; 256]; 2] = {
    let (mut tables, mut byte) = ([[false; 256]; 2], 0);
    while byte < 256 {
        tables[0][byte] = !matches!(byte as u8, 0..=b' ' | b';' | b'{' | b'}' | b'=' | b'#' | b'"' | 0xc2 | 0xef);
        tables[1][byte] = tables[0][byte] && !matches!(byte as u8, b'<' | b'>');
        byte += 1;
    }
    tables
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

fn word(input: &mut Input, dialect: Dialect) -> Scanned<Token> {
    let is_plain = &IS_PLAIN[dialect as usize];
    loop {
        take_while(0.., |byte: u8| is_plain[usize::from(byte)]).parse_next(input)?;
        match input.first().copied() {
            Some(0x80..) if peek(opt(unicode_blank)).parse_next(input)?.is_none() => _ = any.parse_next(input)?,
            _ => return Ok(Token::Word),
        }
    }
}

fn quoted(input: &mut Input, dialect: Dialect) -> Scanned<Token> {
    any.parse_next(input)?;
    loop {
        take_till(0.., (b'"', b'\r', b'\n', b'\\')).parse_next(input)?;
        if opt(b'\\').parse_next(input)?.is_none() {
            return opt(b'"').map(|end| if end.is_some() { Token::Quoted } else { Token::Unclosed }).parse_next(input);
        } else if dialect == Dialect::Modern {
            opt(alt((b'"', b'\\'))).parse_next(input)?;
        }
    }
}

/// The next token and its bytes, or `None` at the end.
pub fn next(input: &mut Input, dialect: Dialect) -> Option<(Token, Range<usize>)> {
    let comparison = alt((
        "<=".value(Binary::LessOrEqual),
        ">=".value(Binary::GreaterOrEqual),
        "<".value(Binary::Less),
        ">".value(Binary::Greater),
    ));
    let mut comparison = comparison.map(Token::Operator);
    let token = dispatch! {peek(any);
        b'{' => any.value(Token::Open),
        b'}' => any.value(Token::Close),
        b'=' => any.value(Token::Operator(Binary::Equal)),
        b'<' | b'>' if dialect == Dialect::Modern => comparison,
        b'"' => |input: &mut Input| quoted(input, dialect),
        _ => |input: &mut Input| word(input, dialect),
    };
    preceded(gap, token.with_span()).parse_next(input).ok()
}
