//! The shape of a scenario and of a mod.toml.

use indexmap::IndexMap;
use serde::Deserialize;
use toml::{Spanned, Value};

pub type Table<T = Spanned<Value>> = IndexMap<Spanned<String>, T>;

#[derive(Debug, Default, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct ModFile {
    /// For people; portent goes by the folder.
    #[serde(rename = "name")]
    _name: Option<String>,
    pub variables: Table,
    pub world: Table,
}

#[derive(Debug, Default, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct ScenarioFile {
    pub mods: Vec<Spanned<String>>,
    /// The folder of Victoria 2 itself, which the mods lie over.
    pub base: Option<Spanned<String>>,
    pub assumptions: Table<Value>,
    pub start: Option<Spanned<Value>>,
    pub end: Option<Spanned<Value>>,
    pub seed: Option<Spanned<Value>>,
    pub law: Option<Spanned<Value>>,
    pub variables: Table,
    pub world: Table,
    pub nations: Table<Table>,
    pub journals: Table<JournalEntry>,
    pub choice: Vec<ChoiceEntry>,
    pub action: Vec<ActionEntry>,
    pub goal: Vec<Spanned<GoalEntry>>,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct JournalEntry {
    pub file: Spanned<String>,
    pub start: Option<Spanned<Value>>,
    pub months_per_step: Option<Spanned<f64>>,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ChoiceEntry {
    pub event: Spanned<String>,
    pub option: Spanned<Value>,
    pub nation: Option<Spanned<String>>,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ActionEntry {
    pub date: Spanned<Value>,
    pub nation: Option<Spanned<String>>,
    pub effect: Spanned<String>,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct GoalEntry {
    pub name: Option<Spanned<String>>,
    pub nation: Option<Spanned<String>>,
    pub chance: Option<Spanned<String>>,
    pub mean: Option<Spanned<String>>,
    pub median: Option<Spanned<String>>,
    pub always: Option<Spanned<String>>,
    pub given: Option<Spanned<String>>,
    pub between: Option<Spanned<Vec<f64>>>,
    #[serde(default)]
    pub tune: Vec<Spanned<String>>,
}
