//! What stands in for the parts of the game that are not played, and the rules that sources dispute.

use std::collections::BTreeSet;

use indexmap::IndexMap;

use super::vocabulary::fixed_values;
use crate::model::{Assumption, StandInId};
use crate::source::{Diagnostic, Diagnostics, Span, list_of};

macro_rules! topics {
    ($($assumption:ident $name:literal $summary:literal,)*) => {
        /// A named assumption.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum AssumptionId { $($assumption),* }

        const TOPICS: &[(AssumptionId, &str, &str)] = &[$((AssumptionId::$assumption, $name, $summary)),*];
    };
}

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

impl AssumptionId {
    pub fn name(self) -> &'static str {
        TOPICS[self as usize].1
    }

    pub fn all() -> impl Iterator<Item = Self> {
        TOPICS.iter().map(|assumption| assumption.0)
    }

    pub fn stand_in(self) -> StandInId {
        StandInId(self as u16)
    }
}

/// A set of assumptions.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct AssumptionSet(u32);

impl AssumptionSet {
    pub fn add(&mut self, assumption: AssumptionId) {
        self.0 |= 1 << assumption as u32;
    }

    fn has(self, assumption: AssumptionId) -> bool {
        self.0 >> assumption as u32 & 1 == 1
    }

    pub fn names(self) -> impl Iterator<Item = &'static str> {
        TOPICS.iter().filter(move |assumption| self.has(assumption.0)).map(|assumption| assumption.1)
    }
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
/// The days from one look at a mean time in days to the next.
const CHECK_DAYS: &str = "check_days";
const USUAL_CHECK_DAYS: u32 = 1;
const LARGEST_NUMBER: f64 = 1e9;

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

/// The value of every assumption and rule.
#[derive(Clone, Debug)]
pub struct Assumptions {
    /// With whether the user gave each.
    numbers: IndexMap<String, (f64, bool)>,
    rules: IndexMap<&'static str, &'static str>,
    pub check_days: u32,
}

impl Default for Assumptions {
    fn default() -> Self {
        let driving = NUMBERS.iter().map(|&(name, value)| (name.to_owned(), value));
        Self {
            numbers: driving.chain(fixed_values()).map(|(name, value)| (name, (value, false))).collect(),
            rules: RULES.iter().map(|&(name, readings)| (name, readings[0])).collect(),
            check_days: USUAL_CHECK_DAYS,
        }
    }
}

impl Assumptions {
    /// Every default, as the lines of a scenario's `[assumptions]`.
    pub fn template() -> String {
        let numbers = Self::default().numbers.into_iter().map(|(name, (value, _))| format!("{name} = {value}\n"));
        let rules =
            RULES.iter().map(|(name, all)| format!("{name} = \"{}\" # or {}\n", all[0], list_of(&all[1..], "or")));
        rules.chain([format!("{CHECK_DAYS} = {USUAL_CHECK_DAYS}\n")]).chain(numbers.collect::<BTreeSet<_>>()).collect()
    }

    /// Whether a name is meant as one of these, even if it is misspelt after its point.
    pub fn covers(&self, name: &str) -> bool {
        self.rules.contains_key(name)
            || name == CHECK_DAYS
            || name.split_once('.').is_some_and(|(it, _)| TOPICS.iter().any(|assumption| assumption.1 == it))
    }

    pub fn set(&mut self, name: &str, text: &str, span: Span, diagnostics: &mut Diagnostics) {
        let refusal = |message: String| Diagnostic::error("setting", message).at(span);
        if let Some(&(rule, readings)) = RULES.iter().find(|rule| rule.0 == name) {
            match readings.iter().find(|reading| **reading == text) {
                Some(reading) => self.rules[rule] = reading,
                None => diagnostics.push(refusal(format!("`{name}` must be {}", list_of(readings, "or")))),
            }
        } else if name == CHECK_DAYS {
            match text.parse().ok().filter(|days| (1..=365).contains(days)) {
                Some(days) => self.check_days = days,
                None => diagnostics.push(refusal(format!("`{name}` must be a whole number from 1 to 365"))),
            }
        } else if let Some(value) = self.numbers.get_mut(name) {
            let number = text.parse::<bool>().map(f64::from).or(text.parse::<f64>());
            match number.ok().filter(|number| (0.0..=LARGEST_NUMBER).contains(number)) {
                Some(number) => *value = (number + 0.0, true),
                None => {
                    diagnostics.push(refusal(format!("`{name}` must be true, false, or a number from 0 to a billion")))
                }
            }
        } else {
            let known = self.numbers.keys().map(String::as_str).chain(self.rules.keys().copied()).chain([CHECK_DAYS]);
            let diagnostic = refusal(format!("there is no assumption `{name}`")).help("docs/victoria2.md lists them");
            diagnostics.unknown(diagnostic, name, known);
        }
    }

    pub fn number(&self, name: &str) -> f64 {
        self.numbers[name].0
    }

    /// Gives a rule that is left at `auto` the reading that the mod's own files point to.
    pub fn resolve_auto(&mut self, rule: &str, reading: &'static str) {
        if self.reads(rule, "auto") {
            self.rules[rule] = reading;
        }
    }

    /// Whether a disputed rule is read in this way.
    pub fn reads(&self, rule: &str, reading: &str) -> bool {
        self.rules[rule] == reading
    }

    /// For reports: each assumption with its driving numbers, each number that was changed, and each rule.
    pub fn listed(&self) -> Vec<Assumption> {
        let topics = TOPICS.iter().map(|&(_, assumption, summary)| {
            let of_topic = |&(name, _): &(&str, f64)| {
                Some(format!("{} {}", name.strip_prefix(assumption)?.strip_prefix('.')?, self.number(name)))
            };
            let values: Vec<String> = NUMBERS.iter().filter_map(of_topic).collect();
            (
                assumption,
                if values.is_empty() { summary.to_owned() } else { format!("{summary} ({})", values.join(", ")) },
            )
        });
        let changed = self.numbers.iter().filter(|(_, it)| it.1).map(|(name, it)| (name.as_str(), it.0.to_string()));
        let rules = self.rules.iter().map(|(name, reading)| (*name, (*reading).to_owned()));
        let all = topics.chain(changed).chain(rules).chain([(CHECK_DAYS, self.check_days.to_string())]);
        all.map(|(name, value)| Assumption { name: name.to_owned(), value }).collect()
    }
}
