//! What stands in for the parts of the game that are not played, and the rules that sources dispute.

use super::vocabulary::fixed_values;
pub use crate::paradox::assumptions::{AssumptionSet, Assumptions};
use crate::paradox::assumptions::{Table, topics};

topics! {
    Adjacency "adjacency" "without map/provinces.bmp, borders and ports are guessed from map/positions.txt, or else from regions",
    Countries "countries" "effects, wars and rebels found and end countries",
    Crisis "crisis" "now and then, a people without a country sets two great powers against each other",
    Diplomacy "diplomacy" "alliances are made and dropped by chance, among neighbours and great powers",
    Economy "economy" "income follows land, and needs and unemployment are drawn by country and year",
    Government "government" "a majority of the upper house passes reforms, and rebels change governments",
    Hooks "hooks" "the stand-ins set off the game's hooks, but for those of debt and nationalising",
    Influence "influence" "each great power courts one country at a time, its kin and neighbours first",
    Inventions "inventions" "research follows literacy, and an invention is known some years after its limit holds",
    Land "land" "effects, peace terms, rebels and colonists move borders",
    Literacy "literacy" "literacy grows steadily",
    Military "military" "forces follow land and people",
    Occupation "occupation" "the side that is ahead in a war occupies states, and so do rebels",
    Politics "politics" "the upper house drifts towards what pops want, and elections follow it",
    Pops "pops" "pops stay where history has them, and all grow alike",
    Prestige "prestige" "effects, modifiers and wars move prestige and infamy",
    Rank "rank" "countries are ranked each January by prestige, forces and industry",
    Revolts "revolts" "rebels rise where militancy is high, and are crushed or have their way",
    Skipped "skipped" "an effect that cannot be read, or whose scope only the game has, does nothing",
    Slips "slips" "a misspelt condition is left out, and a value of the wrong kind is read as no or zero",
    Terrain "terrain" "a province has only the terrain that its history names",
    Tick "tick" "a trigger is looked at once a month, or every `check_days` if its mean time is in days",
    Undefined "undefined" "a name that the mod does not define fails its test, though the base game may define it",
    Unrest "unrest" "each country's militancy wanders and its consciousness grows; effects and modifiers move both",
    War "war" "wars start by chance or for a claim, the stronger side usually wins, and it takes its goal",
    Westernisation "westernisation" "a country that is not civilised buys reforms with its research",
}

/// What a country starts with where history is silent. The numbers that a key only compares with are in the
/// vocabulary, and all the rest are constants of the stand-ins.
const NUMBERS: &[(&str, f64)] = &[("economy.treasury", 5000.0), ("unrest.consciousness", 2.0)];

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
