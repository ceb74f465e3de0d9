//! The grammar of requirements. Names are bound as they are read.

use winnow::combinator::{opt, separated};
use winnow::prelude::*;

use super::OrRefusal;
use super::words::{Parsed, Path, Snag, accept, demand, expect, integer, path_of, symbol, tight_name, value};
use crate::journal::world::{Fact, MechanismId, Name, Requirement, Role, Value};
use crate::model::limits::MAX_NESTING;
use crate::source::Diagnostic;

/// Gives names their meaning: a journal declares them, a query only looks them up.
pub trait Binder {
    fn name(&mut self, text: &str, role: Role) -> OrRefusal<Name>;
    fn text(&mut self, text: &str) -> Name;
    fn mechanism(&mut self, path: &Path) -> OrRefusal<MechanismId>;
}

/// A refusal, with the byte of the expression at which it arose.
pub type Located<T> = Result<T, (usize, Diagnostic)>;

pub fn requirement(text: &str, binder: &mut impl Binder) -> Located<Requirement> {
    let help = "join `rope`, `coin*3`, `skill^2`, `gate:open` and the like with `&` (and), `|` (or), `!` (not)";
    Grammar::parse_all(text, binder, help, Grammar::any)
}

pub(super) struct Grammar<'b, B> {
    pub binder: &'b mut B,
    depth: usize,
}

impl<'b, B: Binder> Grammar<'b, B> {
    /// `help` goes with any problem that has no better advice.
    pub fn parse_all<T>(
        text: &str,
        binder: &'b mut B,
        help: &str,
        rule: impl FnOnce(&mut Self, &mut &str) -> Parsed<T>,
    ) -> Located<T> {
        let mut input = text;
        let snag = match rule(&mut Self { binder, depth: 0 }, &mut input) {
            Ok(parsed) if input.trim().is_empty() => return Ok(parsed),
            Ok(_) => Snag::expected(input, "nothing more"),
            Err(snag) => snag,
        };
        let mut problem = snag.problem.unwrap_or_else(|| Diagnostic::error("journal-syntax", "this cannot be read"));
        problem.help.get_or_insert_with(|| help.to_owned());
        Err((text.len() - snag.rest, problem))
    }

    pub fn nested<T>(&mut self, input: &mut &str, rule: impl FnOnce(&mut Self, &mut &str) -> Parsed<T>) -> Parsed<T> {
        if self.depth == MAX_NESTING {
            let problem = Diagnostic::error("journal-limit", format!("this is nested more than {MAX_NESTING} deep"));
            return Err(Snag::at(input, problem.help("use fewer brackets, or name a part with an `F` entry")));
        }
        self.depth += 1;
        let parsed = rule(self, input);
        self.depth -= 1;
        parsed
    }

    pub fn any(&mut self, input: &mut &str) -> Parsed<Requirement> {
        let parts = separated(1.., |input: &mut &str| self.all(input), symbol("|")).parse_next(input)?;
        Ok(joined(parts, Requirement::Any))
    }

    fn all(&mut self, input: &mut &str) -> Parsed<Requirement> {
        let parts = separated(1.., |input: &mut &str| self.unit(input), symbol("&")).parse_next(input)?;
        Ok(joined(parts, Requirement::All))
    }

    fn unit(&mut self, input: &mut &str) -> Parsed<Requirement> {
        if accept(input, "!") {
            return Ok(Requirement::Not(Box::new(self.nested(input, Self::unit)?)));
        }
        if accept(input, "(") {
            let inner = self.nested(input, Self::any)?;
            return demand(input, ")").map(|()| inner);
        }
        let mut ahead = *input;
        match (tight_name(&mut ahead), ahead.trim_start().starts_with(['*', '^', ':', '~', '/'])) {
            (Ok(constant @ ("O" | "X")), false) => {
                *input = ahead;
                Ok(if constant == "O" { Requirement::Always } else { Requirement::Never })
            }
            _ => self.fact(input).map(Requirement::Fact),
        }
    }

    pub fn fact(&mut self, input: &mut &str) -> Parsed<Fact> {
        let start = *input;
        let path = expect("a name", |input: &mut _| path_of(input, tight_name, 2)).parse_next(input)?;
        let mut bind = |role| self.binder.name(path.name, role).map_err(|problem| Snag::at(start, problem));
        if !path.is_bare() || input.trim_start().starts_with(':') {
            demand(input, ":")?;
            let state = self.name(input, Role::State)?;
            Ok(Fact::Mechanism(self.binder.mechanism(&path).map_err(|problem| Snag::at(start, problem))?, state))
        } else if accept(input, "*") {
            Ok(Fact::Tokens(bind(Role::Token)?, integer(input)?))
        } else if accept(input, "^") {
            Ok(Fact::Skill(bind(Role::Skill)?, integer(input)?))
        } else if accept(input, "~") {
            let tag = bind(Role::Tag)?;
            let written = opt(tight_name).parse_next(input)?;
            Ok(Fact::Tag(tag, written.map_or(Value::DEFAULT, |text| value(text, |text| self.binder.text(text)))))
        } else {
            bind(Role::Capability).map(Fact::Capability)
        }
    }

    pub fn name(&mut self, input: &mut &str, role: Role) -> Parsed<Name> {
        let start = *input;
        let text = expect("a name", tight_name).parse_next(input)?;
        self.binder.name(text, role).map_err(|problem| Snag::at(start, problem))
    }
}

fn joined(parts: Vec<Requirement>, join: fn(Vec<Requirement>) -> Requirement) -> Requirement {
    <[Requirement; 1]>::try_from(parts).map_or_else(join, |[only]| only)
}
