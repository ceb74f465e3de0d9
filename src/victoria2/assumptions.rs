//! What stands in for the parts of the game that are not played, and the rules that sources dispute.

use super::vocabulary::fixed_values;
pub use crate::paradox::assumptions::{AssumptionSet, Assumptions};
use crate::paradox::assumptions::{Table, topics};

topics! {
    Adjacency "adjacency" "without map/provinces.bmp, a region's provinces border each other and a naval base makes a port",
    Countries "countries" "only effects found and end countries, and change their cultures",
    Crisis "crisis" "no crisis ever breaks out",
    Diplomacy "diplomacy" "only effects change alliances, subjects, spheres and relations",
    Economy "economy" "income follows land, and the rest stands still",
    Government "government" "only effects change governments and reforms",
    Hooks "hooks" "of the game's hooks, only pulses, elections, rank and westernising fire",
    Influence "influence" "no country gains any influence",
    Inventions "inventions" "an invention is known some years after its limit holds",
    Land "land" "only effects move borders, cores and capitals",
    Literacy "literacy" "literacy grows steadily",
    Military "military" "forces follow land",
    Occupation "occupation" "only effects change who controls a province",
    Politics "politics" "only effects change the ruling party and the upper house",
    Pops "pops" "pops stay where history has them, and all grow alike",
    Prestige "prestige" "only effects and modifiers move prestige and infamy",
    Rank "rank" "countries are ranked each January by prestige and land",
    Revolts "revolts" "no rebels ever rise anywhere",
    Skipped "skipped" "an effect that cannot be read, or whose scope only the game has, does nothing",
    Slips "slips" "a misspelt condition is left out, and a value of the wrong kind is read as no or zero",
    Terrain "terrain" "a province has only the terrain that its history names",
    Tick "tick" "a trigger is looked at once a month, or every `check_days` if its mean time is in days",
    Undefined "undefined" "a name that the mod does not define fails its test, though the base game may define it",
    Unrest "unrest" "militancy wanders, consciousness grows, and effects on pops move both",
    War "war" "wars start and end by chance, and move no borders",
    Westernisation "westernisation" "progress is steady, and only effects westernise",
}

/// The numbers that drive the assumptions. Those that a key only compares with are in the vocabulary.
const NUMBERS: &[(&str, f64)] = &[
    ("economy.treasury", 5000.0),
    ("economy.income", 500.0),
    ("inventions.discovered", 1.0),
    ("inventions.years", 2.0),
    ("literacy.growth", 0.005),
    ("literacy.uncivilized_growth", 0.001),
    ("literacy.most", 0.95),
    ("military.armies_per_province", 0.2),
    ("military.ships_per_province", 0.5),
    ("politics.term", 4.0),
    ("politics.campaign_months", 6.0),
    ("politics.election_events", 0.2),
    ("politics.plurality_growth", 0.5),
    ("politics.reform_want_growth", 0.0025),
    ("pops.growth", 0.007),
    ("rank.industry_growth", 0.04),
    ("rank.land", 1.0),
    ("rank.lead", 0.25),
    ("rank.uncivilized_strength", 0.25),
    ("unrest.militancy", 2.0),
    ("unrest.spread", 1.5),
    ("unrest.months", 12.0),
    ("unrest.consciousness", 2.0),
    ("unrest.consciousness_growth", 0.04),
    ("war.outbreak", 0.01),
    ("war.peace", 0.055),
    ("war.lost", 0.5),
    ("war.truce_months", 60.0),
    ("westernisation.growth", 0.015),
];

/// Each disputed rule and its readings, of which the first is the default.
const RULES: &[(&str, &[&str])] = &[
    ("mtth_zero", &["at_once", "never"]),
    ("missing_ai_chance", &["equal", "first"]),
    ("fired_trigger", &["ignored", "checked"]),
    ("fired_once", &["ignored", "honoured"]),
    ("any_country", &["all_other_tags", "all_tags", "living"]),
    ("ai_will_do", &["chance", "positive"]),
    ("month_base", &["auto", "1", "0"]),
];

/// Each at its default.
pub fn assumptions() -> Assumptions {
    let table = Table {
        topics: AssumptionId::TOPICS,
        numbers: NUMBERS,
        rules: RULES,
        check_days: 1,
        manual: "docs/victoria2.md",
    };
    Assumptions::new(table, fixed_values())
}
