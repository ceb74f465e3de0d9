//! The named assumptions of a game, the rules that sources dispute, and the settings of both.

use std::collections::BTreeSet;

use indexmap::IndexMap;

use crate::model::{Assumption, StandInId};
use crate::source::{Diagnostic, Diagnostics, Span, list_of};

/// Declares a game's `AssumptionId`, given the variant, the name and the summary of each.
macro_rules! topics {
    ($($assumption:ident $name:literal $summary:literal,)*) => {
        /// A named assumption.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum AssumptionId { $($assumption),* }

        impl AssumptionId {
            pub const TOPICS: &[(&str, &str)] = &[$(($name, $summary)),*];

            pub fn name(self) -> &'static str {
                Self::TOPICS[self as usize].0
            }

            pub fn all() -> impl Iterator<Item = Self> {
                [$(Self::$assumption),*].into_iter()
            }

            pub fn stand_in(self) -> $crate::model::StandInId {
                $crate::model::StandInId(self as u16)
            }
        }

        impl From<AssumptionId> for $crate::model::StandInId {
            fn from(assumption: AssumptionId) -> Self {
                assumption.stand_in()
            }
        }
    };
}
pub(crate) use topics;

/// A set of a game's assumptions, of which it has at most 64.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct AssumptionSet(u64);

impl AssumptionSet {
    pub fn add(&mut self, assumption: impl Into<StandInId>) {
        self.0 |= 1 << assumption.into().0;
    }

    pub fn join(&mut self, other: Self) {
        self.0 |= other.0;
    }

    pub fn names(self, topics: &[(&str, &str)]) -> Vec<String> {
        (0..).zip(topics).filter(|(bit, _)| self.0 >> bit & 1 == 1).map(|(_, topic)| topic.0.to_owned()).collect()
    }
}

/// The days from one look at a mean time in days to the next.
const CHECK_DAYS: &str = "check_days";
pub const LARGEST_NUMBER: f64 = 1e9;

/// What a game assumes.
#[derive(Clone, Copy, Debug)]
pub struct Table {
    /// The name and the summary of each.
    pub topics: &'static [(&'static str, &'static str)],
    /// The defaults of the settings that the front end reads, and that reports show with their topic.
    pub numbers: &'static [(&'static str, f64)],
    /// Each disputed rule and its readings, of which the first is the default.
    pub rules: &'static [(&'static str, &'static [&'static str])],
    pub check_days: u32,
    /// The page that lists them.
    pub manual: &'static str,
}

/// The value of every assumption and rule.
#[derive(Clone, Debug)]
pub struct Assumptions {
    table: Table,
    /// With whether the user gave each.
    numbers: IndexMap<String, (f64, bool)>,
    rules: IndexMap<&'static str, &'static str>,
    pub check_days: u32,
}

impl Assumptions {
    /// Each is at its default. `others` are further numbers, which reports show only if they are changed.
    pub fn new(table: Table, others: impl Iterator<Item = (String, f64)>) -> Self {
        let driving = table.numbers.iter().map(|&(name, value)| (name.to_owned(), value));
        Self {
            table,
            numbers: driving.chain(others).map(|(name, value)| (name, (value, false))).collect(),
            rules: table.rules.iter().map(|&(name, readings)| (name, readings[0])).collect(),
            check_days: table.check_days,
        }
    }

    /// As the lines of a scenario's `[assumptions]`.
    pub fn template(&self) -> String {
        let numbers = self.numbers.iter().map(|(name, (value, _))| format!("{name} = {value}\n"));
        let rules = self
            .table
            .rules
            .iter()
            .map(|(name, all)| format!("{name} = \"{}\" # or {}\n", all[0], list_of(&all[1..], "or")));
        rules.chain([format!("{CHECK_DAYS} = {}\n", self.check_days)]).chain(numbers.collect::<BTreeSet<_>>()).collect()
    }

    /// Whether a name is meant as one of these, even if it is misspelt after its point.
    pub fn covers(&self, name: &str) -> bool {
        self.rules.contains_key(name)
            || name == CHECK_DAYS
            || name.split_once('.').is_some_and(|(it, _)| self.table.topics.iter().any(|topic| topic.0 == it))
    }

    /// `constants` are the other settings that a misspelt name may have meant.
    pub fn set(&mut self, name: &str, text: &str, span: Span, constants: &[String], diagnostics: &mut Diagnostics) {
        let refusal = |message: String| Diagnostic::error("setting", message).at(span);
        if let Some(&(rule, readings)) = self.table.rules.iter().find(|rule| rule.0 == name) {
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
            let known = self
                .numbers
                .keys()
                .chain(constants)
                .map(String::as_str)
                .chain(self.rules.keys().copied())
                .chain([CHECK_DAYS]);
            let diagnostic =
                refusal(format!("there is no assumption `{name}`")).help(format!("{} lists them", self.table.manual));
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
        let topics = self.table.topics.iter().map(|&(assumption, summary)| {
            let of_topic = |&(name, _): &(&str, f64)| {
                Some(format!("{} {}", name.strip_prefix(assumption)?.strip_prefix('.')?, self.number(name)))
            };
            let values: Vec<String> = self.table.numbers.iter().filter_map(of_topic).collect();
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
