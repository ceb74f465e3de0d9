//! Text to tokens. A habit from another language is reported, then read as what it was meant to be.

use winnow::ascii::{digit0, digit1};
use winnow::combinator::{alt, dispatch, not, opt, peek, preceded, terminated};
use winnow::error::EmptyError;
use winnow::prelude::*;
use winnow::token::{any, none_of, one_of, rest, take_till, take_until, take_while};

use super::mistakes::{self, Mistake};
use crate::model::Binary;
use crate::model::limits::MAX_TOKENS;
use crate::script::vocabulary::{continues_name, starts_name};
use crate::source::{Diagnostic, Diagnostics, FileId, Span, grouped};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Bracket {
    Curly,
    Square,
    Round,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Name,
    Number,
    Text,
    Key,
    Open(Bracket),
    Close(Bracket),
    Operator(Binary),
    /// `=`, or `+=` and its like.
    Assign(Option<Binary>),
    And,
    Or,
    Not,
    Comma,
    Dot,
    /// Between a parameter and its type.
    Colon,
    /// Stands for something that has already been reported.
    Invalid,
}

#[derive(Clone, Copy, Debug)]
pub struct Token {
    pub kind: Kind,
    pub span: Span,
    /// Only spacing and comments stand before it on its line.
    pub starts_line: bool,
    /// For an opening bracket, how many tokens lie between it and its partner.
    pub inside: u32,
}

#[derive(Clone, Copy)]
enum Lexeme {
    Token(Kind),
    Space,
    Comment,
    Slip(&'static Mistake),
}

type Lexed<T = Lexeme> = Result<T, EmptyError>;

const CURLY_QUOTES: [char; 8] = ['“', '”', '„', '‘', '’', '«', '»', '‚'];
const LINE_ENDS: [char; 2] = ['\n', '\r'];

/// By byte: whether it is an ASCII character of a name.
static IN_A_NAME: [bool; 256] = {
    let (mut table, mut byte) = ([false; 256], 0u8);
    while byte < 128 {
        table[byte as usize] = byte.is_ascii_alphanumeric() || byte == b'_';
        byte += 1;
    }
    table
};

/// Reads the tokens of a span, some at a time, and keeps its comments.
///
/// Nearly all of a script is ASCII, so it is read as bytes, and decoded only where something unusual stands.
pub struct Lexer<'t> {
    /// Up to the end of the span.
    text: &'t str,
    rest: &'t [u8],
    file: FileId,
    starts_line: bool,
    pub comments: Vec<Span>,
}

impl<'t> Lexer<'t> {
    /// `span` lies in `text`.
    pub fn new(text: &'t str, span: Span) -> Self {
        let (text, rest) = (&text[..span.end as usize], text[span.range()].as_bytes());
        Self { text, rest, file: span.file, starts_line: true, comments: Vec::new() }
    }

    /// Adds tokens until there are `count`. Returns false if the text ends first, or is too long or too faulty to go on.
    pub fn fill(&mut self, tokens: &mut Vec<Token>, count: usize, diagnostics: &mut Diagnostics) -> bool {
        let (before, room) = (tokens.len(), MAX_TOKENS.saturating_sub(diagnostics.tokens));
        let goes_on = self.read(tokens, count.min(before + room + 1), diagnostics);
        diagnostics.tokens += tokens.len() - before;
        let Some(extra) = tokens.get(before + room) else { return goes_on };
        let message = format!("the scripts have more than {} words and signs in all", grouped(MAX_TOKENS as u64));
        diagnostics.give_up(Diagnostic::error("limit", message).at(extra.span).help("play fewer scripts at a time"));
        tokens.clear();
        false
    }

    fn read(&mut self, tokens: &mut Vec<Token>, count: usize, diagnostics: &mut Diagnostics) -> bool {
        let (mut rest, mut starts_line) = (self.rest, self.starts_line);
        while tokens.len() < count {
            while let [space @ (b' ' | b'\t' | b'\n' | b'\r'), after @ ..] = rest {
                (rest, starts_line) = (after, starts_line | matches!(space, b'\n' | b'\r'));
            }
            let start = self.text.len() - rest.len();
            let lexeme = match usual(&mut rest) {
                Ok(lexeme) => lexeme,
                Err(EmptyError) => {
                    let mut decoded = &self.text[start..];
                    let Ok(lexeme) = unusual(&mut decoded) else { return false };
                    rest = decoded.as_bytes();
                    lexeme
                }
            };
            let span = Span::new(self.file, start..self.text.len() - rest.len());
            let kind = match lexeme {
                Lexeme::Token(kind) => Some(kind),
                Lexeme::Space => None,
                Lexeme::Comment => {
                    self.comments.push(span);
                    None
                }
                Lexeme::Slip(_) if diagnostics.is_full() => return false,
                Lexeme::Slip(mistake) => {
                    diagnostics.push(Diagnostic::error("syntax", mistake.message).at(span).help(mistake.help));
                    mistake.read_as
                }
            };
            if let Some(kind) = kind {
                tokens.push(Token { kind, span, starts_line: std::mem::take(&mut starts_line), inside: 0 });
            }
        }
        (self.rest, self.starts_line) = (rest, starts_line);
        true
    }

    pub fn remaining(&mut self, diagnostics: &mut Diagnostics) -> Vec<Token> {
        let mut tokens = Vec::new();
        self.fill(&mut tokens, usize::MAX, diagnostics);
        tokens
    }
}

/// Brackets, text, and the words and numbers that end within ASCII.
#[inline(always)]
fn usual(input: &mut &[u8]) -> Lexed {
    let bytes = *input;
    let mut sign = |kind: Kind| any.value(Lexeme::Token(kind)).parse_next(&mut *input);
    match bytes {
        [b'L', b'_', b'_', b'"', ..] => preceded("L__\"", quoted(Kind::Key)).parse_next(input),
        [b'a'..=b'z' | b'A'..=b'Z' | b'_', ..] => {
            let word = take_while(1.., |byte: u8| IN_A_NAME[usize::from(byte)]);
            terminated(word, not(one_of(128..=255))).map(word_of).parse_next(input)
        }
        [b'"', ..] => preceded(any, quoted(Kind::Text)).parse_next(input),
        [b'0'..=b'9', ..] => {
            let runs_on = one_of(|byte: u8| IN_A_NAME[usize::from(byte)] || byte == b'.' || !byte.is_ascii());
            (digit1, opt((b'.', digit0)), not(runs_on)).value(Lexeme::Token(Kind::Number)).parse_next(input)
        }
        [b'{', b'\\', b'r', b't', b'f', ..] => rest.value(Lexeme::Slip(&mistakes::NOT_PLAIN_TEXT)).parse_next(input),
        [b'{', ..] => sign(Kind::Open(Bracket::Curly)),
        [b'}', ..] => sign(Kind::Close(Bracket::Curly)),
        [b'[', ..] => sign(Kind::Open(Bracket::Square)),
        [b']', ..] => sign(Kind::Close(Bracket::Square)),
        [b'(', ..] => sign(Kind::Open(Bracket::Round)),
        [b')', ..] => sign(Kind::Close(Bracket::Round)),
        [b',', ..] => sign(Kind::Comma),
        [b':', ..] => sign(Kind::Colon),
        [b'=', b' ', ..] => sign(Kind::Assign(None)),
        _ => Err(EmptyError),
    }
}

/// All else. Fails only at the end of the text.
#[inline(never)]
fn unusual(input: &mut &str) -> Lexed {
    use Lexeme::{Comment, Slip, Token};
    let plain = |operator: Binary| Token(Kind::Operator(operator));
    dispatch! {peek(any);
        '+' => arithmetic(Binary::Add),
        '-' => arithmetic(Binary::Subtract),
        '*' => arithmetic(Binary::Multiply),
        '/' => alt((("//", take_till(0.., LINE_ENDS)).value(Comment), block_comment, arithmetic(Binary::Divide))),
        '%' => any.value(plain(Binary::Remainder)),
        '=' => alt((
            "==".value(plain(Binary::Equal)),
            "=>".value(Slip(&mistakes::AT_LEAST)),
            "=<".value(Slip(&mistakes::AT_MOST)),
            any.value(Token(Kind::Assign(None))),
        )),
        '<' => alt((
            "<=".value(plain(Binary::LessOrEqual)),
            "<>".value(Slip(&mistakes::UNEQUAL)),
            any.value(plain(Binary::Less)),
        )),
        '>' => alt((">=".value(plain(Binary::GreaterOrEqual)), any.value(plain(Binary::Greater)))),
        '!' => alt(("!=".value(plain(Binary::NotEqual)), any.value(Slip(&mistakes::BANG)))),
        '0'..='9' => number,
        '.' => alt((number, any.value(Token(Kind::Dot)))),
        c if starts_name(c) => take_while(1.., continues_name).map(|word: &str| word_of(word.as_bytes())),
        c if c.is_whitespace() || c == '\u{feff}' => any.value(Lexeme::Space),
        _ => mistake.map(Slip),
    }
    .parse_next(input)
}

#[cold]
fn mistake(input: &mut &str) -> Lexed<&'static Mistake> {
    let closes = |c: char| c == '\'' || c == '"' || CURLY_QUOTES.contains(&c);
    let misquoted = || (any, take_till(0.., (closes, LINE_ENDS)), opt(one_of(closes)));
    dispatch! {peek(any);
        // UTF-16 with no byte order mark is full of these.
        '\0' => rest.value(&mistakes::NOT_PLAIN_TEXT),
        '&' => take_while(1.., '&').value(&mistakes::AMPERSANDS),
        '|' => take_while(1.., '|').value(&mistakes::BARS),
        '#' => take_till(1.., LINE_ENDS).value(&mistakes::HASH),
        '`' => alt((("```", take_till(0.., LINE_ENDS)).value(&mistakes::FENCE), any.value(&mistakes::STRAY))),
        ';' => any.value(&mistakes::SEMICOLON),
        '≥' => any.value(&mistakes::AT_LEAST),
        '≤' => any.value(&mistakes::AT_MOST),
        '≠' => any.value(&mistakes::UNEQUAL),
        '−' | '–' | '—' => any.value(&mistakes::DASH),
        '\'' => misquoted().value(&mistakes::SINGLE_QUOTES),
        c if CURLY_QUOTES.contains(&c) => misquoted().value(&mistakes::CURLY_QUOTES),
        '！'..='～' => any.value(&mistakes::FULL_WIDTH),
        '\u{ad}' | '\u{200b}'..='\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{2060}'..='\u{2069}' => any.value(&mistakes::INVISIBLE),
        c if c.is_control() => any.value(&mistakes::INVISIBLE),
        _ => any.value(&mistakes::STRAY),
    }
    .parse_next(input)
}

fn word_of(word: &[u8]) -> Lexeme {
    Lexeme::Token(match word {
        b"and" => Kind::And,
        b"or" => Kind::Or,
        b"not" => Kind::Not,
        _ => Kind::Name,
    })
}

fn arithmetic<'t>(operator: Binary) -> impl Parser<&'t str, Lexeme, EmptyError> {
    (any, opt('=')).map(move |(_, assigns)| {
        Lexeme::Token(if assigns.is_some() { Kind::Assign(Some(operator)) } else { Kind::Operator(operator) })
    })
}

fn number(input: &mut &str) -> Lexed {
    let digits = alt(((digit1, opt(('.', digit0))).void(), ('.', digit1).void())).take().parse_next(input)?;
    opt((one_of(['e', 'E']), opt(one_of(['+', '-'])), digit1)).parse_next(input)?;
    Ok(match take_while(0.., |c: char| continues_name(c) || c == '.').parse_next(input)? {
        "" => Lexeme::Token(Kind::Number),
        tail if digits.find('.') == Some(4) && tail.starts_with('.') => Lexeme::Slip(&mistakes::DATE),
        _ => Lexeme::Slip(&mistakes::BAD_NUMBER),
    })
}

/// What follows an opening quote.
fn quoted<'t>(kind: Kind) -> impl Parser<&'t [u8], Lexeme, EmptyError> {
    move |input: &mut &'t [u8]| loop {
        take_till(0.., |byte: u8| matches!(byte, b'"' | b'\\' | b'\n' | b'\r')).parse_next(input)?;
        match opt(none_of(b"\n\r")).parse_next(input)? {
            Some(b'"') => return Ok(Lexeme::Token(kind)),
            Some(_backslash) => opt(none_of(b"\n\r")).void().parse_next(input)?,
            None => return Ok(Lexeme::Slip(&mistakes::UNCLOSED_TEXT)),
        }
    }
}

fn block_comment(input: &mut &str) -> Lexed {
    "/*".parse_next(input)?;
    let unclosed = Lexeme::Slip(&mistakes::UNCLOSED_COMMENT);
    alt(((take_until(0.., "*/"), "*/").value(Lexeme::Comment), rest.value(unclosed))).parse_next(input)
}
