//! The first word of an entry: `[type]entry[target]`. Each kind of entry is a row of [`FORMS`].

use super::{OrRefusal, excerpt, keyword, unsupported};
use crate::source::{Diagnostic, list_of, nearest};

/// How a step came about.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum StepType {
    #[default]
    Active,
    Unintended,
    Imposed,
    Consequence,
    Pending,
}

impl StepType {
    /// In the order of the variants, as are the signs.
    const WORDS: [(&str, Self); 5] = [
        ("active", Self::Active),
        ("unintended", Self::Unintended),
        ("imposed", Self::Imposed),
        ("consequence", Self::Consequence),
        ("pending", Self::Pending),
    ];
    const SIGNS: &str = ".!>~?";

    pub fn word(self) -> &'static str {
        Self::WORDS[self as usize].0
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Start,
    Observe,
    Explore,
    Return,
    Retrace,
    Action,
    Wait,
    Warp,
    End,
    Requirement,
    Effect,
    Apply,
    Mechanism,
    Tag,
    Annotate,
    Zone,
    Status,
    Unify,
    Obviate,
    Extinguish,
    Complicate,
    Rename,
    Revert,
    Fulfills,
    Alias,
    Custom,
    Relative,
    Domain,
    Preference,
    Debug,
}

impl Kind {
    /// Whether it adds a step, outside relative mode.
    pub fn is_step(self) -> bool {
        use Kind::*;
        matches!(self, Start | Explore | Return | Retrace | Action | Wait | Warp | End | Revert)
    }
}

/// What an entry is aimed at.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Target {
    Default,
    Decision,
    Transition,
    Reciprocal,
    Both,
    /// With the level that is meant.
    Zone(i64),
    Action,
    Ending,
    Unfinished,
}

const TARGETS: [(&str, (char, Target)); 8] = [
    ("decision", ('d', Target::Decision)),
    ("transition", ('t', Target::Transition)),
    ("reciprocal", ('r', Target::Reciprocal)),
    ("both", ('b', Target::Both)),
    ("zone", ('z', Target::Zone(0))),
    ("action", ('a', Target::Action)),
    ("ending", ('E', Target::Ending)),
    ("unfinished", ('.', Target::Unfinished)),
];

/// A kind of entry: its long name, its sign, the letters of its targets, and how it is used.
type Form = (Kind, &'static str, char, &'static str, &'static str);

const FORMS: [Form; 30] = [
    (Kind::Start, "START", 'S', "", "`S DECISION`"),
    (Kind::Observe, "observe", 'o', "aE", "`o TRANSITION [DECISION [RECIPROCAL]]`, `oa ACTION` or `oE ENDING`"),
    (Kind::Explore, "explore", 'x', "t", "`x TRANSITION [DECISION [RECIPROCAL]]`"),
    (Kind::Return, "return", 'r', "", "`r TRANSITION DECISION [RECIPROCAL]`"),
    (Kind::Retrace, "retrace", 't', "a", "`t TRANSITION [DECISION]`"),
    (Kind::Action, "action", 'a', "", "`a ACTION`"),
    (Kind::Wait, "wait", 'w', "", "`w` alone"),
    (Kind::Warp, "warp", 'p', "d", "`p DECISION`"),
    (Kind::End, "END", 'E', "a", "`E ENDING`"),
    (Kind::Requirement, "requirement", 'q', "rb", "`q REQUIREMENT`, such as `q rope|coin*3`"),
    (Kind::Effect, "effect", 'e', "rb", "`e CONSEQUENCE`, such as `e gain coin*3`"),
    (Kind::Apply, "apply", 'A', "t", "`A CONSEQUENCE`, such as `A gain coin*3`"),
    (Kind::Mechanism, "mechanism", 'm', "", "`m NAME:STATE`"),
    (Kind::Tag, "tag", 'g', "dtrbz", "`g NAME [VALUE]`"),
    (Kind::Annotate, "annotate", 'n', "dtrbz", "`n TEXT`"),
    (Kind::Zone, "zone", 'z', "z", "`z ZONE`"),
    (Kind::Status, "status", '.', ".", "`. [STATUS]`"),
    (Kind::Unify, "unify", 'u', "tr", "`u [DECISION] DECISION` or `ut TRANSITION`"),
    (Kind::Obviate, "obviate", 'v', "", "`v TRANSITION DECISION RECIPROCAL`"),
    (Kind::Extinguish, "extinguish", 'X', "btrd", "`X TRANSITION` or `Xd DECISION`"),
    (Kind::Complicate, "complicate", 'C', "", "`C TRANSITION NEW-DECISION WAY-BACK WAY-ONWARD`"),
    (Kind::Rename, "rename", 'N', "dtrbz", "`N NAME` or `Nz OLD NEW`"),
    (Kind::Revert, "revert", 'R', "", "`R [SLOT [ASPECT...]]`"),
    (Kind::Fulfills, "fulfills", 'F', "", "`F REQUIREMENT GOAL`"),
    (Kind::Alias, "alias", '=', "", "`= NAME [PARAMETER...] [ ENTRIES ]`"),
    (Kind::Custom, "custom", '>', "", "`> ALIAS [ARGUMENT...]`"),
    (Kind::Relative, "relative", '@', "t", "`@ [DECISION [TRANSITION]]` or `@t TRANSITION`"),
    (Kind::Domain, "domain", 'd', "", "`d DOMAIN [singular]`, `d > DOMAIN` or `d - DOMAIN`"),
    (Kind::Preference, "preference", 'P', "", "`P NAME VALUE`"),
    (Kind::Debug, "DEBUG", '?', "", "`? TOPIC [ARGUMENT]`"),
];

/// Entries of the format that portent leaves out: long name, sign, and what to do instead.
const LEFT_OUT: [(&str, char, &str); 2] = [
    ("focus", 'f', "a domain has one position; give each party its own domain with `d NAME`"),
    ("context", 'c', "there is one explorer; give each other explorer a journal of their own"),
];

#[derive(Clone, Copy, Debug)]
pub struct Head {
    pub step_type: StepType,
    pub kind: Kind,
    pub target: Target,
    /// How such an entry is written, for messages.
    pub usage: &'static str,
}

impl Head {
    pub fn parse(text: &str) -> OrRefusal<Self> {
        let (step_type, rest) = split_step_type(text)?;
        let (&(kind, name, _, letters, usage), target) = split_form(rest)?;
        let target = match target {
            None => Target::Default,
            Some(written) => parse_target(kind, written, letters).ok_or_else(|| bad_target(name, written, letters))?,
        };
        let takes_type = match kind {
            Kind::Wait => step_type != StepType::Pending,
            _ => kind.is_step() || kind == Kind::Rename,
        };
        if step_type != StepType::Active && !takes_type {
            let message = format!("the `{name}` entry cannot be marked as {}", step_type.word());
            return Err(Diagnostic::error("journal-syntax", message).help(format!("write `{rest}` without the mark")));
        }
        Ok(Self { step_type, kind, target, usage })
    }
}

fn split_step_type(text: &str) -> OrRefusal<(StepType, &str)> {
    if let Some((word, rest)) = text.split_once('/') {
        return Ok((keyword(word, "a type of step", &StepType::WORDS)?, rest));
    }
    Ok(match StepType::SIGNS.chars().position(|sign| text.starts_with(sign)) {
        Some(index) if text.len() > 1 && text != ".." => (StepType::WORDS[index].1, &text[1..]),
        _ => (StepType::Active, text),
    })
}

/// The form, and the target as written.
fn split_form(text: &str) -> OrRefusal<(&'static Form, Option<&str>)> {
    let (long, long_target) = text.split_once('@').map_or((text, None), |(long, target)| (long, Some(target)));
    if let Some(form) = FORMS.iter().find(|form| form.1 == long) {
        return Ok((form, long_target));
    }
    let mut letters = text.chars();
    let (sign, target) = (letters.next(), letters.as_str());
    // `tga` is a slip for `tag`, not `t` with a strange target.
    let is_short = target.chars().count() <= 1 || target.chars().all(|c| c == 'z' || c.is_ascii_digit());
    if let Some(form) = FORMS.iter().find(|form| is_short && Some(form.2) == sign) {
        return Ok((form, Some(target).filter(|target| !target.is_empty())));
    }
    if let Some((name, _, instead)) = LEFT_OUT.iter().find(|row| row.0 == long || (is_short && Some(row.1) == sign)) {
        return Err(unsupported(&format!("the `{name}` entry"), instead));
    }
    Err(Diagnostic::error("journal-syntax", format!("`{}` is not a kind of entry", excerpt(text)))
        .help("a line starts with an entry such as `o` (observe), `x` (explore) or `n` (a note), or with `#`")
        .did_you_mean(nearest(long, FORMS.iter().map(|form| form.1))))
}

fn parse_target(kind: Kind, written: &str, allowed: &str) -> Option<Target> {
    let word = written.strip_suffix("Part").unwrap_or(written);
    let named = TARGETS.iter().find(|(name, (letter, _))| *name == word || written.chars().eq([*letter]));
    // The `z` entry spends no letter on level 0, so its first `z` target is already level 1.
    let first_level = i64::from(kind == Kind::Zone);
    let (letter, target) = match named {
        Some((_, ('z', _))) => ('z', Target::Zone(first_level)),
        Some(&(_, found)) => found,
        None if kind == Kind::Rename || written.is_empty() => return None,
        None if written.bytes().all(|c| c == b'z') => ('z', Target::Zone(first_level + written.len() as i64 - 1)),
        None => {
            let digits = written.strip_prefix('z').or((kind == Kind::Zone).then_some(written))?;
            ('z', Target::Zone(digits.parse().ok().filter(|_| digits.bytes().all(|c| c.is_ascii_digit()))?))
        }
    };
    allowed.contains(letter).then_some(target)
}

fn bad_target(entry: &str, written: &str, allowed: &str) -> Diagnostic {
    let targets = || TARGETS.iter().filter(|(_, (letter, _))| allowed.contains(*letter));
    let help = match allowed {
        "" => "it takes none; if this is its first argument, put a space before it".to_owned(),
        _ => format!("it takes {}", list_of(targets().map(|(name, (letter, _))| format!("`{letter}` ({name})")), "or")),
    };
    Diagnostic::error("journal-syntax", format!("`{}` is not a target of the `{entry}` entry", excerpt(written)))
        .help(help)
        .did_you_mean(nearest(written, targets().map(|&(name, _)| name)))
}
