//! The words in which advice is given, so that it names what the author's own files have.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};

/// Each is a piece of a sentence. The default is those of portent's own language.
#[derive(Clone, Debug, Serialize, Deserialize)]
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
    /// What takes a modifier away.
    pub remover: Cow<'static, str>,
    /// What runs as each month opens.
    pub rule: Cow<'static, str>,
    /// What can fire an event, besides events and decisions.
    pub outsider: Cow<'static, str>,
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
            remover: "`removeModifier`".into(),
            rule: "a monthly rule".into(),
            outsider: "the scenario".into(),
        }
    }
}
