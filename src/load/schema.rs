//! The shape of a scenario and of a mod.toml. The comments on the fields are what an editor shows for each key.
//!
//! A value that people write in several forms is taken as it comes, so that its own reader can word the refusal.
//! `json_schema` says which forms those are.

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::Deserialize;
use toml::{Spanned, Value};

use super::json_schema::{Anything, Between, Count, Date, Entity, JournalStart, LawName, OptionName, Seed, Variables};

pub type Table<T = Spanned<Value>> = IndexMap<Spanned<String>, T>;

/// A mod's name, and the variables that its scripts use.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(title = "portent mod")]
pub struct ModFile {
    /// For people; portent goes by the folder.
    pub name: Option<String>,
    /// Each nation has its own copy of these.
    #[serde(default)]
    #[schemars(with = "Variables")]
    pub variables: Table,
    /// The whole campaign shares these. Scripts write them as `world.name`.
    #[serde(default)]
    #[schemars(with = "Variables")]
    pub world: Table,
    /// Kinds of entity besides the nations, such as provinces or rulers.
    #[serde(default)]
    #[schemars(with = "IndexMap<String, KindEntry>")]
    pub kinds: Table<KindEntry>,
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct KindEntry {
    /// How many of them `create` may make in one campaign; 1,000 if left out.
    #[schemars(with = "Option<Count>")]
    pub most: Option<Spanned<Value>>,
    /// Each entity of this kind has its own copy of these.
    #[serde(default)]
    #[schemars(with = "Variables")]
    pub variables: Table,
}

/// One experiment: which mods, nations and years, and what you hope to see.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(title = "portent scenario", extend("required" = ["mods"]))]
pub struct ScenarioFile {
    /// Folders or single scripts, with paths from this file's folder. A later mod's event replaces one with the same id.
    #[serde(default)]
    #[schemars(with = "Vec<String>", length(min = 1))]
    pub mods: Vec<Spanned<String>>,
    /// The folder of the game itself, which its mods lie over.
    #[schemars(with = "Option<String>")]
    pub base: Option<Spanned<String>>,
    /// For a game's mods: what stands in for the parts of the game that are not played.
    #[serde(default)]
    #[schemars(with = "Anything")]
    pub assumptions: Table<Value>,
    /// For Hearts of Iron IV mods: the option of each game rule that is not left at its default.
    #[serde(default)]
    #[schemars(with = "IndexMap<String, String>")]
    pub rules: Table<String>,
    /// The first month; 1836 if left out.
    #[schemars(with = "Option<Date>")]
    pub start: Option<Spanned<Value>>,
    /// The first day that is not played; 100 years after `start` if left out.
    #[schemars(with = "Option<Date>")]
    pub end: Option<Spanned<Value>>,
    /// Picks the random numbers; 1 if left out.
    #[schemars(with = "Option<Seed>")]
    pub seed: Option<Spanned<Value>>,
    /// What a mean time to happen promises; "mean" if left out.
    #[schemars(with = "Option<LawName>")]
    pub law: Option<Spanned<Value>>,
    /// Variables that each nation has, added to the mods' own.
    #[serde(default)]
    #[schemars(with = "Variables")]
    pub variables: Table,
    /// Variables that the whole campaign shares, added to the mods' own.
    #[serde(default)]
    #[schemars(with = "Variables")]
    pub world: Table,
    /// Kinds of entity besides the nations, added to the mods' own.
    #[serde(default)]
    #[schemars(with = "IndexMap<String, KindEntry>")]
    pub kinds: Table<KindEntry>,
    /// The nations by their ids, each with the values that it starts with.
    #[serde(default)]
    #[schemars(with = "IndexMap<String, Entity>")]
    pub nations: Table<Table>,
    /// The other entities by their kinds and then their ids, each with the values that it starts with.
    #[serde(default)]
    #[schemars(with = "IndexMap<String, IndexMap<String, Entity>>")]
    pub entities: Table<Table<Table>>,
    /// Exploration journals, by the names that scripts call them.
    #[serde(default)]
    #[schemars(with = "IndexMap<String, JournalEntry>")]
    pub journals: Table<JournalEntry>,
    /// Options that are pinned, as a player would choose them.
    #[serde(default)]
    pub choice: Vec<ChoiceEntry>,
    /// Scripted history: statements that run on a date.
    #[serde(default)]
    pub action: Vec<ActionEntry>,
    /// Questions for every campaign, with the answers that you hope for.
    #[serde(default)]
    #[schemars(with = "Vec<GoalEntry>")]
    pub goal: Vec<Spanned<GoalEntry>>,
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct JournalEntry {
    /// The `.exj` file, with its path from this file's folder.
    #[schemars(with = "String")]
    pub file: Spanned<String>,
    /// When step 0 begins, or "script" to wait for `startJournal`; the scenario's `start` if left out.
    #[schemars(with = "Option<JournalStart>")]
    pub start: Option<Spanned<Value>>,
    /// How long a step lasts; 1 if left out.
    #[schemars(with = "Option<f64>", range(min = 0))]
    pub months_per_step: Option<Spanned<f64>>,
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ChoiceEntry {
    /// The event's id.
    #[schemars(with = "String")]
    pub event: Spanned<String>,
    /// The option's id, or its position from 1.
    #[schemars(with = "OptionName")]
    pub option: Spanned<Value>,
    /// Who chooses so: a nation, or for an event of another kind one of those. Everyone if left out.
    #[schemars(with = "Option<String>")]
    pub nation: Option<Spanned<String>>,
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ActionEntry {
    /// When it runs.
    #[schemars(with = "Date")]
    pub date: Spanned<Value>,
    /// Whom it runs for. If left out, it runs for every nation; or just once, if the effect needs no nation.
    #[schemars(with = "Option<String>")]
    pub nation: Option<Spanned<String>>,
    /// Statements, as in an event's `effect`. Single quotes around them leave double quotes free for use inside.
    #[schemars(with = "String")]
    pub effect: Spanned<String>,
}

/// Needs exactly one of `chance`, `mean`, `median`, `shares` and `always`.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(extend("oneOf" = [
    { "required": ["chance"] }, { "required": ["mean"] }, { "required": ["median"] }, { "required": ["shares"] },
    { "required": ["always"] }
]))]
pub struct GoalEntry {
    /// What results call the goal; its expression if left out.
    #[schemars(with = "Option<String>")]
    pub name: Option<Spanned<String>>,
    /// The nation in scope. With none, reach nations through `any`, `sum`, `nation` and the like.
    #[schemars(with = "Option<String>")]
    pub nation: Option<Spanned<String>>,
    /// A condition: in what share of campaigns does it hold at the end?
    #[schemars(with = "Option<String>")]
    pub chance: Option<Spanned<String>>,
    /// A number: what is its average at the end?
    #[schemars(with = "Option<String>")]
    pub mean: Option<Spanned<String>>,
    /// A number: what is its middle value at the end?
    #[schemars(with = "Option<String>")]
    pub median: Option<Spanned<String>>,
    /// A text, such as a government: in what share of campaigns does it end as each value?
    #[schemars(with = "Option<String>")]
    pub shares: Option<Spanned<String>>,
    /// A condition that has to hold at the end of every month of every campaign.
    #[schemars(with = "Option<String>")]
    pub always: Option<Spanned<String>>,
    /// A condition: only campaigns in which it holds at the end are counted.
    #[schemars(with = "Option<String>")]
    pub given: Option<Spanned<String>>,
    /// The range that you want, lower end first. A chance is from 0 to 1. Shares take one for each value: { republic = [0.3, 0.4] }
    #[schemars(with = "Option<Between>")]
    pub between: Option<Spanned<Value>>,
    /// What `portent tune` may adjust: an event's id for its MTTH, "event.option" for a weight, "event.factor1", or a constant.
    #[serde(default)]
    #[schemars(with = "Vec<String>")]
    pub tune: Vec<Spanned<String>>,
}
