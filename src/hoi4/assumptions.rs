//! What stands in for the parts of the game that are not played, and the rules that sources dispute.

use crate::paradox::assumptions::{Assumptions, Table, topics};

topics! {
    Advisors "advisors" "only effects hire advisors and change laws",
    Countries "countries" "only effects and lost wars found and end countries",
    Decisions "decisions" "every few days the AI takes the decisions that it wants and can pay for, and looks at its missions and its focus",
    Diplomacy "diplomacy" "only effects change factions, subjects, guarantees and pacts",
    Economy "economy" "buildings are history's and those that effects add, and a value that the game computes is 0",
    Forces "forces" "strength follows the number of states, and stocks are always enough",
    Hooks "hooks" "of the game's hooks, only pulses, elections and those that effects and wars set off run, and nobody uses a scripted interface",
    Land "land" "only effects and lost wars move borders, cores and capitals",
    Map "map" "without map/provinces.bmp, the states of a strategic region border each other; every core is in the home area",
    Mood "mood" "stability and war support are moved only by effects and by the flat modifiers of ideas",
    Opinion "opinion" "an opinion is the sum of the modifiers that effects gave",
    Politics "politics" "only effects change governments, leaders, popularity and balances of power",
    Power "power" "political power comes at the base rate, and command power is always enough",
    Skipped "skipped" "an effect that cannot be read, such as one with a blank in a `meta_effect`, does nothing",
    Tech "tech" "a technology is known once an effect grants it, or its `start_year` has passed",
    Tension "tension" "world tension is the sum of the threat that effects added",
    Undefined "undefined" "a name that the mod does not define fails its test, though the base game may define it",
    War "war" "only effects start wars, allies join at once, and each side wins in proportion to its states",
}

/// The days from one look at decisions, missions and focuses to the next.
pub const POLL_DAYS: &str = "decisions.days";

/// `check_days` is the mod's own interval between looks at the triggers of events.
pub fn assumptions(check_days: u32) -> Assumptions {
    let rules: &[(&str, &[&str])] = &[
        ("hidden_option", &["first", "weighted"]),
        ("decision_pick", &["first", "chance"]),
        ("check_phase", &["random", "fixed"]),
        ("random_end", &["excluded", "included"]),
        ("history_order", &["tag", "file"]),
        ("historical", &["on", "off"]),
        ("dlc", &["all", "none"]),
    ];
    let table =
        Table { topics: AssumptionId::TOPICS, numbers: &[(POLL_DAYS, 7.0)], rules, check_days, manual: "docs/hoi4.md" };
    Assumptions::new(table, std::iter::empty())
}
