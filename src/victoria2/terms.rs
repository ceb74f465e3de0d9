//! Advice in the game's own words.

use crate::model::{Marker, Spelling, Terms};

pub fn terms() -> Terms {
    Terms {
        mtth: "`mean_time_to_happen`".into(),
        has_no_clock: "it is triggered only".into(),
        is_unsent: "no event, decision or hook that is played sends it".into(),
        cure_for_unsent:
            "Send it from another event, unless the game does: battles, peace terms and rebels are not played.".into(),
        cure_for_spam:
            "Have it set a flag or a modifier that its conditions, or its sender's, rule out. An event that nothing \
                        sends can also fire only once."
                .into(),
        cure_for_conflict: "if either is enough, put them in `OR = { ... }`".into(),
        cure_for_endless_decision: "have it set a flag that its `potential` rules out, or give it a cost".into(),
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
            variable_prefix: "variable_",
        },
    }
}
