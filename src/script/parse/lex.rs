//! Text to tokens. A habit from another language is reported, then read as what it was meant to be.

use winnow::ascii::{digit0, digit1};
use winnow::combinator::{alt, dispatch, empty, opt, peek, repeat};
use winnow::error::EmptyError;
use winnow::prelude::*;
use winnow::token::{any, none_of, one_of, rest, take_till, take_until, take_while};

use crate::model::Binary;
use crate::script::vocabulary::{continues_name, starts_name};
use crate::source::{Diagnostic, Diagnostics, Span};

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
    Comment,
    /// What to read it as, what is wrong, and the fix.
    Mistake(Option<Kind>, &'static str, &'static str),
}

type Lexed<T = Lexeme> = Result<T, EmptyError>;

const CURLY_QUOTES: [char; 8] = ['“', '”', '„', '‘', '’', '«', '»', '‚'];
const LINE_ENDS: [char; 2] = ['\n', '\r'];

/// The tokens and the comments of `span`, which lies in `text`.
pub fn tokens(text: &str, span: Span, diagnostics: &mut Diagnostics) -> (Vec<Token>, Vec<Span>) {
    let (mut tokens, mut comments) = (Vec::new(), Vec::new());
    let mut input = &text[span.range()];
    let mut starts_line = true;
    loop {
        let trimmed = input.trim_start_matches(|c: char| c.is_whitespace() || c == '\u{feff}');
        starts_line |= input[..input.len() - trimmed.len()].contains(LINE_ENDS);
        input = trimmed;
        let start = span.end as usize - input.len();
        let Ok(lexeme) = lexeme(&mut input) else { return (tokens, comments) };
        let span = Span::new(span.file, start..span.end as usize - input.len());
        let kind = match lexeme {
            Lexeme::Token(kind) => Some(kind),
            Lexeme::Comment => {
                comments.push(span);
                None
            }
            Lexeme::Mistake(kind, message, help) => {
                diagnostics.push(Diagnostic::error("syntax", message).at(span).help(help));
                kind
            }
        };
        if let Some(kind) = kind {
            tokens.push(Token { kind, span, starts_line: std::mem::take(&mut starts_line), inside: 0 });
        }
        if diagnostics.is_full() {
            return (Vec::new(), comments);
        }
    }
}

/// Fails only at the end of the text.
fn lexeme(input: &mut &str) -> Lexed {
    use Lexeme::{Comment, Mistake, Token};
    let operator = |operator: Binary| Token(Kind::Operator(operator));
    dispatch! {peek(any);
        '{' => any.value(Token(Kind::Open(Bracket::Curly))),
        '}' => any.value(Token(Kind::Close(Bracket::Curly))),
        '[' => any.value(Token(Kind::Open(Bracket::Square))),
        ']' => any.value(Token(Kind::Close(Bracket::Square))),
        '(' => any.value(Token(Kind::Open(Bracket::Round))),
        ')' => any.value(Token(Kind::Close(Bracket::Round))),
        ',' => any.value(Token(Kind::Comma)),
        '"' => quoted(Kind::Text),
        '0'..='9' => number,
        '.' => alt((number, any.value(Token(Kind::Dot)))),
        '+' => arithmetic(Binary::Add),
        '-' => arithmetic(Binary::Subtract),
        '*' => arithmetic(Binary::Multiply),
        '/' => alt((("//", take_till(0.., LINE_ENDS)).value(Comment), block_comment, arithmetic(Binary::Divide))),
        '%' => any.value(operator(Binary::Remainder)),
        '=' => alt((
            "==".value(operator(Binary::Equal)),
            "=>".value(Mistake(Some(Kind::Operator(Binary::GreaterOrEqual)), "`=>` is the wrong way round", "write `>=`")),
            "=<".value(Mistake(Some(Kind::Operator(Binary::LessOrEqual)), "`=<` is the wrong way round", "write `<=`")),
            any.value(Token(Kind::Assign(None))),
        )),
        '<' => alt(("<=".value(operator(Binary::LessOrEqual)), any.value(operator(Binary::Less)))),
        '>' => alt((">=".value(operator(Binary::GreaterOrEqual)), any.value(operator(Binary::Greater)))),
        '!' => alt((
            "!=".value(operator(Binary::NotEqual)),
            any.value(Mistake(Some(Kind::Not), "`!` is spelt as a word here", "write `not`")),
        )),
        '&' => take_while(1.., '&').value(Mistake(Some(Kind::And), "`&&` is spelt as a word here", "write `and`")),
        '|' => take_while(1.., '|').value(Mistake(Some(Kind::Or), "`||` is spelt as a word here", "write `or`")),
        '#' => take_till(1.., LINE_ENDS).value(Mistake(None, "`#` does not start a comment here", "write `//` instead")),
        ';' => any.value(Mistake(None, "statements do not end with `;`", "remove it")),
        ':' => any.value(Mistake(Some(Kind::Assign(None)), "a field takes its value with `=`, not `:`", "write `=`")),
        '\'' => misquoted("text goes in double quotes, not single ones", "write \"like this\""),
        c if CURLY_QUOTES.contains(&c) => misquoted(
            "these are curly quotes, which word processors put in",
            "type straight ones, \"like this\", in a plain text editor",
        ),
        '−' | '–' | '—' => any.value(Mistake(
            Some(Kind::Operator(Binary::Subtract)),
            "this is a dash, which word processors put in",
            "type a plain minus, `-`",
        )),
        c if starts_name(c) => alt((("L__", quoted(Kind::Key)).map(|(_, key)| key), word)),
        _ => any.value(Mistake(Some(Kind::Invalid), "this character has no meaning in a script", "remove it, or put it inside quotes")),
    }
    .parse_next(input)
}

fn word(input: &mut &str) -> Lexed {
    Ok(match take_while(1.., continues_name).parse_next(input)? {
        "and" => Lexeme::Token(Kind::And),
        "or" => Lexeme::Token(Kind::Or),
        "not" => Lexeme::Token(Kind::Not),
        _ => Lexeme::Token(Kind::Name),
    })
}

fn arithmetic<'t>(operator: Binary) -> impl Parser<&'t str, Lexeme, EmptyError> {
    (any, opt('=')).map(move |(_, assigns)| {
        Lexeme::Token(if assigns.is_some() { Kind::Assign(Some(operator)) } else { Kind::Operator(operator) })
    })
}

fn number(input: &mut &str) -> Lexed {
    alt(((digit1, opt(('.', digit0))).void(), ('.', digit1).void())).parse_next(input)?;
    opt((one_of(['e', 'E']), opt(one_of(['+', '-'])), digit1)).parse_next(input)?;
    Ok(match take_while(0.., |c: char| continues_name(c) || c == '.').parse_next(input)? {
        "" => Lexeme::Token(Kind::Number),
        _ => Lexeme::Mistake(
            Some(Kind::Invalid),
            "this is neither a number nor a name",
            "a number is written like `1500` or `0.25`, and a name starts with a letter",
        ),
    })
}

fn quoted<'t>(kind: Kind) -> impl Parser<&'t str, Lexeme, EmptyError> {
    let piece = alt((take_till(1.., ['"', '\\', '\n', '\r']).void(), ('\\', opt(none_of(LINE_ENDS))).void()));
    let unclosed = Lexeme::Mistake(
        Some(Kind::Invalid),
        "this text has no closing quote",
        "end it with a straight `\"` on the same line",
    );
    ('"', repeat::<_, _, (), _, _>(0.., piece), alt(('"'.value(Lexeme::Token(kind)), empty.value(unclosed))))
        .map(|(_, (), lexeme)| lexeme)
}

fn misquoted<'t>(message: &'static str, help: &'static str) -> impl Parser<&'t str, Lexeme, EmptyError> {
    let closes = |c: char| c == '\'' || c == '"' || CURLY_QUOTES.contains(&c);
    (any, take_till(0.., (closes, LINE_ENDS)), opt(one_of(closes))).value(Lexeme::Mistake(
        Some(Kind::Invalid),
        message,
        help,
    ))
}

fn block_comment(input: &mut &str) -> Lexed {
    "/*".parse_next(input)?;
    let unclosed = Lexeme::Mistake(Some(Kind::Invalid), "this comment never ends", "close it with `*/`");
    alt(((take_until(0.., "*/"), "*/").value(Lexeme::Comment), rest.value(unclosed))).parse_next(input)
}
