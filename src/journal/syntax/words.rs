//! Names, paths, numbers and tag values: the smallest parts, shared by arguments and expressions.

use winnow::ascii::{alphanumeric1, digit1};
use winnow::combinator::{alt, not, opt, repeat, separated, terminated};
use winnow::error::ParserError;
use winnow::prelude::*;
use winnow::token::{one_of, take_while};

use super::{OrRefusal, excerpt};
use crate::journal::world::{Name, Value};
use crate::source::{Diagnostic, grouped};

/// Labels repeat a name once for every transition that it has.
const MAX_NAME_BYTES: usize = 1000;
const RESERVED: &str = ":*=,;^~%/{}()<>&|!\"";
const RESERVED_PAIRS: (&str, &str, &str) = ("??", "+c", "+h");

/// Where parsing stopped. Without a `problem`, another alternative may still be tried.
#[derive(Debug)]
pub struct Snag {
    /// How many bytes were left.
    pub rest: usize,
    pub problem: Option<Diagnostic>,
}

pub type Parsed<T> = Result<T, Snag>;

impl ParserError<&str> for Snag {
    type Inner = Self;

    fn from_input(input: &&str) -> Self {
        Self { rest: input.len(), problem: None }
    }

    fn is_backtrack(&self) -> bool {
        self.problem.is_none()
    }

    fn into_inner(self) -> Result<Self, Self> {
        Ok(self)
    }
}

impl Snag {
    pub fn at(input: &str, problem: Diagnostic) -> Self {
        Self { rest: input.trim_start().len(), problem: Some(problem) }
    }

    pub fn expected(input: &str, what: &str) -> Self {
        let found = match input.split_whitespace().next() {
            Some(word) => format!("found `{}`", excerpt(word)),
            None => "nothing follows".to_owned(),
        };
        Self::at(input, Diagnostic::error("journal-syntax", format!("expected {what}, but {found}")))
    }
}

/// Makes the failure of a parser final.
pub fn expect<'a, T>(what: &str, mut parser: impl Parser<&'a str, T, Snag>) -> impl Parser<&'a str, T, Snag> {
    move |input: &mut &'a str| opt(parser.by_ref()).parse_next(input)?.ok_or_else(|| Snag::expected(input, what))
}

pub fn spaces(input: &mut &str) -> Parsed<()> {
    take_while(0.., char::is_whitespace).void().parse_next(input)
}

pub fn symbol<'a>(text: &'static str) -> impl Parser<&'a str, (), Snag> {
    (spaces, text).void()
}

/// Consumes a symbol if it is next.
pub fn accept(input: &mut &str, text: &'static str) -> bool {
    matches!(opt(symbol(text)).parse_next(input), Ok(Some(())))
}

pub fn demand(input: &mut &str, text: &'static str) -> Parsed<()> {
    if accept(input, text) { Ok(()) } else { Err(Snag::expected(input, &format!("`{text}`"))) }
}

pub fn integer(input: &mut &str) -> Parsed<i64> {
    spaces(input)?;
    let start = *input;
    let digits = terminated((opt(one_of(['-', '+'])), digit1).take(), not(name_character(|c| !c.is_whitespace())));
    expect("a whole number", digits).parse_next(input)?.parse().map_err(|_| {
        let help = format!("keep it between -{0} and {0}", grouped(i64::MAX as u64));
        Snag::at(start, Diagnostic::error("journal-limit", "this number is too large").help(help))
    })
}

pub fn is_integer(text: &str) -> bool {
    let digits = text.strip_prefix(['-', '+']).unwrap_or(text);
    !digits.is_empty() && digits.bytes().all(|c| c.is_ascii_digit())
}

fn name_character<'a>(allowed: fn(char) -> bool) -> impl Parser<&'a str, (), Snag> {
    let plain = move |c: char| allowed(c) && (c.is_alphanumeric() || !RESERVED.contains(c));
    (not(alt(RESERVED_PAIRS)), one_of(plain)).void()
}

fn name_of<'a>(input: &mut &'a str, allowed: fn(char) -> bool) -> Parsed<&'a str> {
    spaces(input)?;
    let start = *input;
    let piece = alt((alphanumeric1.void(), name_character(allowed)));
    let name = repeat::<_, _, (), _, _>(1.., piece).take().parse_next(input)?.trim_end();
    if name.len() > MAX_NAME_BYTES {
        let message = format!("this name is longer than {} bytes", grouped(MAX_NAME_BYTES as u64));
        return Err(Snag::at(start, Diagnostic::error("journal-limit", message).help("put long text in an `n` entry")));
    }
    Ok(name)
}

/// A name within an argument, which has spaces only if it was given as a block.
fn spaced_name<'a>(input: &mut &'a str) -> Parsed<&'a str> {
    name_of(input, |c| c != '\n')
}

/// A name within an expression, where one with spaces goes in brackets.
pub fn tight_name<'a>(input: &mut &'a str) -> Parsed<&'a str> {
    if accept(input, "[") {
        let name = expect("a name", |input: &mut _| name_of(input, |c| c != ']' && c != '\n')).parse_next(input)?;
        return demand(input, "]").map(|()| name);
    }
    name_of(input, |c| !c.is_whitespace() && c != '[' && c != ']')
}

/// `[domain//][prefix::]...name`, with at most a zone and a decision as prefixes.
#[derive(Clone, Debug)]
pub struct Path<'a> {
    pub domain: Option<&'a str>,
    pub prefixes: Vec<&'a str>,
    pub name: &'a str,
}

impl Path<'_> {
    pub fn is_bare(&self) -> bool {
        self.domain.is_none() && self.prefixes.is_empty()
    }

    /// The decision, or zone, that a mechanism's path starts with.
    pub fn parent(&self) -> Option<Self> {
        let (name, prefixes) = self.prefixes.split_last()?;
        Some(Self { domain: self.domain, prefixes: prefixes.to_vec(), name })
    }
}

impl std::fmt::Display for Path<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.domain.iter().try_for_each(|domain| write!(f, "{domain}//"))?;
        self.prefixes.iter().try_for_each(|prefix| write!(f, "{prefix}::"))?;
        f.write_str(self.name)
    }
}

pub fn path_of<'a>(
    input: &mut &'a str,
    name: fn(&mut &'a str) -> Parsed<&'a str>,
    most_prefixes: usize,
) -> Parsed<Path<'a>> {
    let domain = opt(terminated(name, symbol("//"))).parse_next(input)?;
    let mut prefixes: Vec<_> = separated(1..=most_prefixes + 1, name, symbol("::")).parse_next(input)?;
    let name = prefixes.pop().unwrap_or_default();
    Ok(Path { domain, prefixes, name })
}

/// Parses a whole argument. `shape` says what it should look like.
fn argument<'a, T>(text: &'a str, shape: &str, parser: impl Parser<&'a str, T, Snag>) -> OrRefusal<T> {
    terminated(parser, spaces).parse(text).map_err(|error| {
        error.into_inner().problem.unwrap_or_else(|| {
            Diagnostic::error("journal-syntax", format!("`{}` is not {shape}", excerpt(text)))
                .help(format!("a name cannot be empty or hold `??`, `+c`, `+h` or any of {RESERVED}"))
        })
    })
}

pub fn name(text: &str) -> OrRefusal<&str> {
    argument(text, "a valid name", spaced_name)
}

/// A decision has at most one prefix, a mechanism two.
pub fn path(text: &str, most_prefixes: usize) -> OrRefusal<Path<'_>> {
    let parser = |input: &mut _| path_of(input, spaced_name, most_prefixes);
    argument(text, "a valid name, with or without `Zone::` before it", parser)
}

pub fn mechanism_state(text: &str) -> OrRefusal<(Path<'_>, &str)> {
    let parser = (|input: &mut _| path_of(input, spaced_name, 2), symbol(":"), spaced_name);
    argument(text, "a mechanism with its state, such as `gate:shut`", parser).map(|(path, (), state)| (path, state))
}

pub fn value(text: &str, as_text: impl FnOnce(&str) -> Name) -> Value {
    // `inf` and `NaN` parse too, and stay text because they are not finite.
    let decimal = || text.parse().ok().filter(|number: &f64| number.is_finite()).map(f64::to_bits);
    match text {
        "True" => Value::Bool(true),
        "False" => Value::Bool(false),
        "None" => Value::None,
        _ => match text.parse() {
            Ok(number) => Value::Integer(number),
            Err(_) => decimal().map_or_else(|| Value::Text(as_text(text)), Value::Decimal),
        },
    }
}
