//! Advice in the game's own words.

use crate::model::{Marker, Spelling, Terms};

const FLAG: Marker = Marker { noun: "flag", adds: "sets", added: "set", removed: "cleared" };
const KNOWLEDGE: Marker =
    Marker { noun: "technology or invention", adds: "gives", added: "given", removed: "taken away" };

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
            markers: &[("flag:", FLAG), ("knows:", KNOWLEDGE)],
            world_marker: Some(FLAG),
            world_prefix: "",
            variable_prefix: "variable_",
        },
    }
}
