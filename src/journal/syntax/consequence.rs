//! The grammar of consequences: effects, conditions and challenges.

use winnow::combinator::{alt, opt, peek, separated, terminated};
use winnow::prelude::*;

use super::requirement::{Binder, Grammar, Located};
use super::words::{
    Parsed, Path, Snag, accept, demand, expect, integer, is_integer, path_of, spaces, symbol, tight_name,
};
use super::{OrRefusal, keyword, unsupported};
use crate::journal::world::{Action, Challenge, Effect, Fact, Item, Name, Place, Role, RuleId, Skills};
use crate::source::Diagnostic;

/// What a consequence needs beyond a requirement.
pub trait EffectBinder: Binder {
    fn place(&mut self, path: &Path) -> OrRefusal<Place>;
    fn new_rule(&mut self) -> RuleId;
}

#[derive(Clone, Copy)]
enum Verb {
    Gain,
    Lose,
    Set,
    Toggle,
    Deactivate,
    Goto,
    Bounce,
    Follow,
    Save,
}

const VERBS: [(&str, Verb); 9] = [
    ("gain", Verb::Gain),
    ("lose", Verb::Lose),
    ("set", Verb::Set),
    ("toggle", Verb::Toggle),
    ("deactivate", Verb::Deactivate),
    ("goto", Verb::Goto),
    ("bounce", Verb::Bounce),
    ("follow", Verb::Follow),
    ("save", Verb::Save),
];

pub fn consequence(text: &str, binder: &mut impl EffectBinder) -> Located<Vec<Item>> {
    let help = "write one effect, such as `gain coin*3`, or several as `{ gain rope; ??(lamp){ lose oil*1 }{} }`";
    Grammar::parse_all(text, binder, help, |grammar, input| {
        if input.trim_start().starts_with('{') { grammar.group(input) } else { Ok(vec![grammar.effect(input)?]) }
    })
}

fn mistake(input: &str, message: &str, help: &str) -> Snag {
    Snag::at(input, Diagnostic::error("journal-syntax", message).help(help))
}

fn at_name(mut input: &str) -> bool {
    !matches!(tight_name(&mut input), Err(Snag { problem: None, .. }))
}

impl<B: EffectBinder> Grammar<'_, B> {
    fn group(&mut self, input: &mut &str) -> Parsed<Vec<Item>> {
        demand(input, "{")?;
        if accept(input, "}") {
            return Ok(Vec::new());
        }
        let items = separated(1.., |input: &mut &str| self.nested(input, Self::item), symbol(";"));
        terminated(items, expect("`;` or `}`", symbol("}"))).parse_next(input)
    }

    fn item(&mut self, input: &mut &str) -> Parsed<Item> {
        if accept(input, "??") {
            demand(input, "(")?;
            let test = self.any(input)?;
            demand(input, ")")?;
            let then = self.group(input)?;
            expect("a second group, `{}` if nothing happens otherwise", peek(symbol("{"))).parse_next(input)?;
            Ok(Item::Condition { test, then, otherwise: self.group(input)? })
        } else if accept(input, "<") {
            self.challenge(input)
        } else {
            self.effect(input)
        }
    }

    fn challenge(&mut self, input: &mut &str) -> Parsed<Item> {
        let level = integer(input)?;
        demand(input, ">")?;
        let skills = self.skills(input)?;
        let (succeeded, success) = (accept(input, ">"), self.group(input)?);
        let between = *input;
        let (failed, failure) = (accept(input, ">"), self.group(input)?);
        if succeeded && failed {
            return Err(mistake(between, "both outcomes of this challenge are marked", "keep only one `>` mark"));
        }
        let marked = (succeeded || failed).then_some(succeeded);
        Ok(Item::Challenge(Box::new(Challenge { id: self.binder.new_rule(), level, skills, success, failure, marked })))
    }

    fn skills(&mut self, input: &mut &str) -> Parsed<Skills> {
        if accept(input, "~") {
            return Ok(Skills::Inverse(Box::new(self.nested(input, Self::skills)?)));
        }
        let function = alt(("best".value("best"), "worst".value("worst"), "sum".value("sum"), "if".value("if")));
        let skills = match opt((spaces, function, symbol("("))).parse_next(input)? {
            None if is_integer(expect("a skill", peek(tight_name)).parse_next(input)?) => {
                return integer(input).map(Skills::Level);
            }
            None => return self.name(input, Role::Skill).map(Skills::Skill),
            Some((_, "if", _)) => {
                let test = self.any(input)?;
                let mut branch = || demand(input, ",").and_then(|()| self.nested(input, Self::skills));
                Skills::If(test, Box::new([branch()?, branch()?]))
            }
            Some((_, word, _)) => {
                let part = |input: &mut &str| self.nested(input, Self::skills);
                Skills::Combined(word, separated(1.., part, symbol(",")).parse_next(input)?)
            }
        };
        demand(input, ")").map(|()| skills)
    }

    fn effect(&mut self, input: &mut &str) -> Parsed<Item> {
        let action = self.action(input)?;
        let mut effect = Effect::new(self.binder.new_rule(), action);
        loop {
            let start = *input;
            let repeated = match opt((spaces, alt((",", "=", "+h", "+c")))).parse_next(input)? {
                None => return Ok(Item::Effect(effect)),
                Some((_, ",")) => effect.delay.replace(uses(input)?).is_some(),
                Some((_, "=")) => effect.charges.replace(uses(input)?).is_some(),
                Some((_, "+h")) => std::mem::replace(&mut effect.hidden, true),
                Some(_) => std::mem::replace(&mut effect.common, true),
            };
            if repeated {
                return Err(mistake(start, "this effect has the same mark twice", "remove one of them"));
            }
        }
    }

    fn action(&mut self, input: &mut &str) -> Parsed<Action> {
        let start = *input;
        let verb = match expect("an effect", tight_name).parse_next(input)? {
            "edit" => Err(unsupported("the `edit` effect", "change the graph with entries such as `o`, `X` and `N`")),
            word => keyword(word, "an effect", &VERBS),
        };
        let operand = *input;
        let wrong = |help| mistake(operand, "this effect cannot be applied to that", help);
        Ok(match verb.map_err(|problem| Snag::at(start, problem))? {
            verb @ (Verb::Gain | Verb::Lose) => match self.fact(input)? {
                Fact::Mechanism(..) | Fact::Tag(..) => {
                    return Err(wrong("gain or lose `rope`, `coin*3` or `skill^1`; a mechanism takes `set`"));
                }
                fact if matches!(verb, Verb::Gain) => Action::Gain(fact),
                fact => Action::Lose(fact),
            },
            Verb::Set => match self.fact(input)? {
                Fact::Capability(_) | Fact::Tag(..) => {
                    return Err(wrong("set `coin*3`, `skill^1` or `gate:open`; a capability takes `gain`"));
                }
                fact => Action::Set(fact),
            },
            Verb::Toggle => match self.fact(input)? {
                Fact::Capability(first) => Action::ToggleCapabilities(self.cycle(input, first, Role::Capability)?),
                Fact::Mechanism(id, first) => Action::ToggleMechanism(id, self.cycle(input, first, Role::State)?),
                _ => return Err(wrong("toggle capabilities, as `day night`, or a mechanism, as `gate:open shut`")),
            },
            Verb::Deactivate => Action::Deactivate,
            Verb::Bounce => Action::Bounce,
            Verb::Goto => self.goto(input)?,
            Verb::Follow => Action::Follow(self.name(input, Role::Transition)?),
            Verb::Save if at_name(input) => Action::Save(self.name(input, Role::Text)?),
            Verb::Save => Action::Save(Name::FIRST_SLOT),
        })
    }

    fn cycle(&mut self, input: &mut &str, first: Name, role: Role) -> Parsed<Vec<Name>> {
        let rest = std::iter::from_fn(|| at_name(input).then(|| self.name(input, role)));
        std::iter::once(Ok(first)).chain(rest).collect()
    }

    fn goto(&mut self, input: &mut &str) -> Parsed<Action> {
        let start = *input;
        let path = expect("a decision", |input: &mut _| path_of(input, tight_name, 1)).parse_next(input)?;
        if at_name(input) {
            let instead = "give one decision; a name with spaces goes in brackets, as `goto [Side Room]`";
            return Err(Snag::at(input, unsupported("a `focus` as the second argument of `goto`", instead)));
        }
        self.binder.place(&path).map(Action::Goto).map_err(|problem| Snag::at(start, problem))
    }
}

fn uses(input: &mut &str) -> Parsed<i64> {
    let start = *input;
    match integer(input)? {
        ..0 => Err(mistake(start, "a number of uses cannot be negative", "write 0 or more")),
        uses => Ok(uses),
    }
}
