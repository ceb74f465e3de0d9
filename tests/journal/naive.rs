//! Answers queries the slow way, from the JSON of a journal that is cut off after one step.

use std::collections::BTreeSet;

use portent::journal::{Answer, Query};
use serde_json::{Value, json};

use crate::{json_of, read};

pub struct Snapshot {
    json: Value,
    /// The JSON does not show the position of every domain, so the reader is asked about the one tag in use.
    is_calm: bool,
    fulfilled: BTreeSet<String>,
}

fn texts(list: &Value) -> impl Iterator<Item = &str> {
    list.as_array().into_iter().flatten().filter_map(Value::as_str)
}

fn members(object: &Value) -> impl Iterator<Item = (&str, &Value)> {
    object.as_object().into_iter().flatten().map(|(key, value)| (key.as_str(), value))
}

/// Splits at an operator that is outside all parentheses.
fn split_outside(text: &str, operator: char) -> Option<(&str, &str)> {
    let mut depth = 0;
    let at = text.find(|c| {
        depth += i32::from(c == '(') - i32::from(c == ')');
        depth == 0 && c == operator
    })?;
    Some((&text[..at], &text[at + 1..]))
}

impl Snapshot {
    pub fn empty() -> Self {
        Self { json: json!({"step_count": 1}), is_calm: false, fulfilled: BTreeSet::new() }
    }

    pub fn of(text: &str) -> Self {
        let (plain, asked) = (read(text), read(&format!("{text}\nn can:calm~")));
        let is_calm = plain.warnings.len() == asked.warnings.len();
        let mut snapshot = Self { json: json_of(&plain.journal, false), is_calm, ..Self::empty() };
        loop {
            let goals =
                members(&snapshot.json["equivalences"]).filter(|(_, ways)| texts(ways).any(|way| snapshot.meets(way)));
            let goals = goals.map(|(goal, _)| goal.to_owned()).collect();
            if std::mem::replace(&mut snapshot.fulfilled, goals) == snapshot.fulfilled {
                return snapshot;
            }
        }
    }

    fn meets(&self, text: &str) -> bool {
        let count = |kind: &str, name: &str| self.json["current"][kind][name].as_i64().unwrap_or(0);
        if let Some((left, right)) = split_outside(text, '|') {
            self.meets(left) || self.meets(right)
        } else if let Some((left, right)) = split_outside(text, '&') {
            self.meets(left) && self.meets(right)
        } else if let Some(inner) = text.strip_prefix('!') {
            !self.meets(inner)
        } else if let Some(inner) = text.strip_prefix('(') {
            self.meets(&inner[..inner.len() - 1])
        } else if let Some((token, least)) = text.split_once('*') {
            count("tokens", token) >= least.parse().unwrap()
        } else if let Some((skill, least)) = text.split_once('^') {
            count("skills", skill) >= least.parse().unwrap()
        } else if let Some((mechanism, wanted)) = text.rsplit_once(':') {
            let (label, state) = self.mechanism(mechanism);
            state == wanted || self.fulfilled.contains(&format!("{label}:{wanted}"))
        } else {
            (text.contains('~') && self.is_calm) || self.holds(text) || self.fulfilled.contains(text)
        }
    }

    fn holds(&self, capability: &str) -> bool {
        texts(&self.json["current"]["capabilities"]).any(|held| held == capability)
    }

    /// The label and state of a mechanism given by label, or of the first one of that name.
    fn mechanism(&self, name: &str) -> (&str, &str) {
        let found = members(&self.json["mechanisms"])
            .find(|(label, _)| *label == name || label.ends_with(&format!("::{name}")));
        found.map_or(("", "off"), |(label, state)| (label, state.as_str().unwrap()))
    }

    fn is_within(&self, zones: &Value, zone: &str) -> bool {
        texts(zones).any(|direct| direct == zone || self.is_within(&self.json["zones"][direct]["parents"], zone))
    }

    fn named(&self, path: &str) -> impl Iterator<Item = (&str, &Value)> {
        let (zone, name) = path.split_once("::").map_or((None, path), |(zone, name)| (Some(zone), name));
        members(&self.json["decisions"]).filter(move |(_, decision)| {
            decision["name"] == name && zone.is_none_or(|zone| self.is_within(&decision["zones"], zone))
        })
    }

    fn is_visited(&self, path: &str) -> bool {
        self.named(path).any(|(_, decision)| decision["status"] == "exploring" || decision["status"] == "explored")
    }

    fn open_ways(&self, label: &str) -> impl Iterator<Item = (&str, &Value)> {
        members(&self.json["decisions"][label]["transitions"]).filter(move |(name, way)| {
            !texts(&self.json["current"]["deactivated"]).any(|shut| shut == format!("{label}%{name}"))
                && way["requirement"].as_str().is_none_or(|requirement| self.meets(requirement))
        })
    }

    fn reachable(&self) -> BTreeSet<&str> {
        let (mut found, mut pending) = (BTreeSet::new(), Vec::from_iter(self.json["current"]["position"].as_str()));
        while let Some(label) = pending.pop() {
            if found.insert(label) {
                pending.extend(self.open_ways(label).filter_map(|(_, way)| way["to"].as_str()));
            }
        }
        found
    }

    pub fn answer(&self, query: &Query, last: &Self) -> Answer {
        let position = self.json["current"]["position"].as_str().unwrap_or_default();
        let here = &self.json["decisions"][position];
        match query {
            Query::Step => Answer::Number(self.json["step_count"].as_f64().unwrap() - 1.0),
            Query::Position => Answer::Text(here["name"].as_str().unwrap_or_default().into()),
            Query::Ended => Answer::Bool(position.starts_with("endings//")),
            Query::Visited(path) => Answer::Bool(self.is_visited(path)),
            Query::Seen(path) => Answer::Bool(self.named(path).next().is_some()),
            Query::HasCapability(name) => Answer::Bool(self.holds(name)),
            Query::Tokens(name) => Answer::Number(self.json["current"]["tokens"][name].as_f64().unwrap_or(0.0)),
            Query::Mechanism(name) => Answer::Text(self.mechanism(name).1.into()),
            Query::Satisfies(requirement) => Answer::Bool(self.meets(requirement)),
            Query::CanTake(path, way) => {
                Answer::Bool(self.named(path).any(|(label, _)| self.open_ways(label).any(|(name, _)| name == way)))
            }
            Query::Reachable(path) => Answer::Bool(self.named(path).any(|(label, _)| self.reachable().contains(label))),
            Query::InZone(zone) => Answer::Bool(self.is_within(&here["zones"], zone)),
            Query::ZoneExplored(zone) => {
                let held = members(&last.json["decisions"]).filter(|(_, it)| last.is_within(&it["zones"], zone));
                let visits: Vec<bool> = held.map(|(_, it)| self.is_visited(it["name"].as_str().unwrap())).collect();
                Answer::Number(visits.iter().filter(|&&visited| visited).count() as f64 / visits.len().max(1) as f64)
            }
        }
    }
}
