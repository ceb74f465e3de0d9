//! Advice in the game's own words.

use crate::model::{Marker, Spelling, Terms};

/// Sets a mod's own variables apart from those that the game keeps.
pub const VARIABLE_PREFIX: &str = "variable_";

pub fn terms() -> Terms {
    Terms {
        mtth: "`mean_time_to_happen`".into(),
        has_no_clock: "it is triggered only".into(),
        is_unsent: "no event, focus, decision, hook or history that is played sends it".into(),
        cure_for_unsent:
            "Send it from an effect, unless the game does: battles and scripted interfaces are not played.".into(),
        cure_for_spam:
            "Have it set a flag that its `trigger`, or its sender, rules out; or give it `fire_only_once = yes`.".into(),
        cure_for_conflict: "if either is enough, put them in `OR = { ... }`".into(),
        cure_for_endless_decision: "give it `fire_only_once = yes`, `days_re_enable` or a `cost`".into(),
        comment: "#".into(),
        remover: "effect".into(),
        rule: "what stands in for the game".into(),
        outsider: "a hook, history or the scenario".into(),
        spelling: Spelling {
            limit: "fire_only_once",
            global_limit: "fire_only_once",
            nation: "country",
            nothing: "Nothing that is played",
            world_marker: Some(Marker::Flag),
            world_prefix: "",
            variable_prefix: VARIABLE_PREFIX,
        },
    }
}
