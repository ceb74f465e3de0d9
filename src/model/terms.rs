//! The words in which advice is given, so that it names what the author's own files have.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};

use super::{KindId, Variable};

/// Each is a piece of a sentence. The default is those of portent's own language.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(default)]
pub struct Terms {
    /// The field that holds a mean time.
    pub mtth: Cow<'static, str>,
    /// Says of an event that it does not come up by itself.
    pub has_no_clock: Cow<'static, str>,
    /// Says that no script fires it.
    pub is_unsent: Cow<'static, str>,
    /// What to do about that.
    pub cure_for_unsent: Cow<'static, str>,
    /// What to do about an event that comes too often.
    pub cure_for_spam: Cow<'static, str>,
    /// What to do about two tests that exclude each other.
    pub cure_for_conflict: Cow<'static, str>,
    /// What to do about a decision that can be taken for ever.
    pub cure_for_endless_decision: Cow<'static, str>,
    /// What starts a comment.
    pub comment: Cow<'static, str>,
    /// What takes a modifier away.
    pub remover: Cow<'static, str>,
    /// What runs as each month opens.
    pub rule: Cow<'static, str>,
    /// What can fire an event, besides events and decisions.
    pub outsider: Cow<'static, str>,
    /// Only `why` needs these, so a shard does not keep them.
    #[serde(skip)]
    pub spelling: Spelling,
}

/// How an author's files spell what the model has names of its own for.
#[derive(Clone, Debug)]
pub struct Spelling {
    /// The field that limits an event's firings for one entity.
    pub limit: &'static str,
    /// The field that limits them in a campaign.
    pub global_limit: &'static str,
    /// What a nation is called.
    pub nation: &'static str,
    /// Opens a sentence which says that no script does something.
    pub nothing: &'static str,
    /// What a variable of the world that is true or false is, if not just that.
    pub world_marker: Option<Marker>,
    /// What the author writes before the name of a variable of the world.
    pub world_prefix: &'static str,
    /// What the model puts before the name of an author's own variable.
    pub variable_prefix: &'static str,
}

/// Something that an entity either has or lacks. The engine keeps a bit for each, whichever it is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[doc(hidden)]
pub enum Marker {
    Modifier,
    Flag,
    /// A technology or an invention.
    Knowledge,
    /// A national focus that is finished.
    Focus,
    /// A front end's own bookkeeping, which no observer is told of and no result lists.
    Internal,
}

impl Marker {
    /// Results list all of an entity's markers together, so each sort but modifiers has a prefix there.
    pub fn prefix(self) -> &'static str {
        ["", "flag:", "knows:", "focus:", "internal:"][self as usize]
    }

    pub fn qualified(self, name: &str) -> String {
        [self.prefix(), name].concat()
    }

    pub fn noun(self) -> &'static str {
        ["modifier", "flag", "technology or invention", "focus", "mark"][self as usize]
    }

    /// As in "nothing adds it".
    pub fn adds(self) -> &'static str {
        ["adds", "sets", "gives", "finishes", "sets"][self as usize]
    }

    /// As in "it is added by".
    pub fn added(self) -> &'static str {
        ["added", "set", "given", "finished", "set"][self as usize]
    }

    pub fn removed(self) -> &'static str {
        ["removed", "cleared", "taken away", "undone", "cleared"][self as usize]
    }
}

impl Spelling {
    /// Whether a game keeps a variable. Where there is a game, an author's own have the prefix, or are markers.
    pub fn is_of_the_game(&self, variable: &Variable) -> bool {
        variable.kind != KindId::WORLD && !variable.name.starts_with(self.variable_prefix)
    }

    pub fn variable(&self, variable: &Variable) -> String {
        match variable.kind {
            _ if variable.is_local => variable.name.clone(),
            KindId::WORLD => [self.world_prefix, &variable.name].concat(),
            _ => variable.name.strip_prefix(self.variable_prefix).unwrap_or(&variable.name).to_owned(),
        }
    }
}

impl Default for Spelling {
    fn default() -> Self {
        Self {
            limit: "eventRepetitionLimit",
            global_limit: "globalRepetitionLimit",
            nation: "nation",
            nothing: "Nothing",
            world_marker: None,
            world_prefix: "world.",
            variable_prefix: "",
        }
    }
}

impl Default for Terms {
    fn default() -> Self {
        Self {
            mtth: "`mtth`".into(),
            has_no_clock: "it has no `mtth`".into(),
            is_unsent: "nothing fires it".into(),
            cure_for_unsent: "Give it an `mtth`, or fire it from another event.".into(),
            cure_for_spam:
                "Give it an `eventRepetitionLimit`, or have it add a modifier that its `eligibility` rules out.".into(),
            cure_for_conflict: "if either is enough, join them with `or`".into(),
            cure_for_endless_decision: "lower its `eventRepetitionLimit`, or give it a cost".into(),
            comment: "//".into(),
            remover: "`removeModifier`".into(),
            rule: "a monthly rule".into(),
            outsider: "the scenario".into(),
            spelling: Spelling::default(),
        }
    }
}
