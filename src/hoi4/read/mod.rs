//! From folders to plain data: nothing here knows what a condition or an effect means.

pub mod catalog;
pub mod localisation;
pub mod map;

use rayon::prelude::*;

use crate::model::{Day, Month};
use crate::paradox::defines::Defines;
use crate::paradox::files::{Files, ParsedFile};
use crate::paradox::syntax::{ScriptEntry, Value, Word, blocks};

/// The folders of `common` that are played or hold no effects. Any other is searched for what the game may do.
const ACCOUNTED_FOR: &str = "ai_areas ai_equipment ai_focuses ai_strategy ai_strategy_plans ai_templates autonomous_states \
    bookmarks bop buildings characters countries country_tag_aliases country_tags decisions defines game_rules ideas \
    dynamic_modifiers ideologies map_modes mtth names national_focus on_actions opinion_modifiers scorers scripted_effects \
    scripted_localisation scripted_triggers technologies units";

const USUAL_YEARS: i32 = 13;
/// In years.
const LONGEST_GAME: i32 = 30;
const USUAL_DAYS: [(i32, u8); 2] = [(1936, 1), (1949, 1)];

/// The scripts that are played, as they are written.
pub struct Scripts {
    pub events: Vec<ScriptEntry>,
    pub focus_trees: Vec<ScriptEntry>,
    pub decisions: Vec<ScriptEntry>,
    pub categories: Vec<ScriptEntry>,
    pub on_actions: Vec<ScriptEntry>,
    pub triggers: Vec<ScriptEntry>,
    pub effects: Vec<ScriptEntry>,
    pub plans: Vec<ScriptEntry>,
    pub countries: Vec<ParsedFile>,
    pub states: Vec<ScriptEntry>,
    /// History that is no one country's.
    pub general: Vec<ScriptEntry>,
    /// Definitions whose effects only the game runs, such as scripted interfaces.
    pub elsewhere: Vec<ScriptEntry>,
}

impl Scripts {
    pub fn read(files: &mut Files, start: Day) -> Self {
        let mut countries = files.parse(&files.names_in("history/countries"), true);
        for file in &mut countries {
            file.entries = tidy(until(std::mem::take(&mut file.entries), start));
        }
        let mut read = |folder: &str| tidy(files.entries_in(folder));
        let mut scripts = Self {
            events: read("events"),
            focus_trees: read("common/national_focus"),
            decisions: read("common/decisions"),
            categories: read("common/decisions/categories"),
            on_actions: read("common/on_actions"),
            triggers: read("common/scripted_triggers"),
            effects: read("common/scripted_effects"),
            plans: read("common/ai_strategy_plans"),
            states: read("history/states"),
            general: until(read("history/general"), start),
            countries,
            elsewhere: Vec::new(),
        };
        for state in &mut scripts.states {
            for history in state.entries_mut().iter_mut().filter(|it| it.name() == "history") {
                history.value = Value::Block(until(history.entries().to_vec(), start).into());
            }
        }
        let is_elsewhere = |name: &String| {
            let mut folders = name.rsplit('/').skip(1).take_while(|&folder| folder != "common");
            folders.by_ref().last().is_some_and(|top| !ACCOUNTED_FOR.split(' ').any(|it| it == top))
        };
        let others: Vec<String> = files.names("common", ".txt").into_iter().filter(is_elsewhere).collect();
        scripts.elsewhere = tidy(files.entries_of(&others, false));
        scripts
    }

    pub fn besides_events(&self) -> impl Iterator<Item = &ScriptEntry> {
        let Self {
            focus_trees,
            decisions,
            categories,
            on_actions,
            triggers,
            effects,
            plans,
            states,
            general,
            elsewhere,
            ..
        } = self;
        let lists =
            [focus_trees, decisions, categories, on_actions, triggers, effects, plans, states, general, elsewhere];
        lists.into_iter().chain(self.countries.iter().map(|file| &file.entries)).flatten()
    }
}

pub fn day(word: &Word) -> Option<Day> {
    let (year, month, day) = word.day()?;
    Some(Day(Month::new(year, month).first_day().0 + i32::from(day.max(1)) - 1))
}

/// The first day, which is the earliest bookmark's, and the last.
pub fn dates(files: &mut Files, defines: &Defines) -> [Day; 2] {
    let bookmarks = files.entries_of(&files.names_in("common/bookmarks"), false);
    let earliest = bookmarks.iter().flat_map(|it| it.all("bookmark")).filter_map(|it| day(it.field("date")?)).min();
    let defined = |name: &str, usual: usize| {
        let (year, month) = defines.day(name).map_or(USUAL_DAYS[usual], |(year, month, _)| (year, month));
        Month::new(year, month).first_day()
    };
    let start = earliest.unwrap_or_else(|| defined("start_date", 0));
    // A mod may leave the end to a base game that was set in other years, or put it out of the way.
    let is_likely = |end: &Day| (1..=LONGEST_GAME * 365).contains(&(end.0 - start.0));
    let end = Some(defined("end_date", 1)).filter(is_likely).unwrap_or(Day(start.0 + USUAL_YEARS * 365));
    [start, end]
}

/// History as it stands on a day: the plain entries, and then those of each earlier date in turn.
fn until(entries: Vec<ScriptEntry>, start: Day) -> Vec<ScriptEntry> {
    let (mut dated, mut plain): (Vec<_>, Vec<_>) = entries.into_iter().partition(|it| it.key.day().is_some());
    dated.retain(|block| day(&block.key) < Some(start));
    dated.sort_by_key(|block| day(&block.key));
    plain.extend(dated.into_iter().flat_map(ScriptEntry::into_entries));
    plain
}

fn is_an_arm(entry: &ScriptEntry) -> bool {
    matches!(entry.name(), "else" | "else_if")
}

/// The `else` and `else_if` within an `if` that follow no inner `if`, and so are its own.
fn own_arms(entry: &ScriptEntry) -> impl Iterator<Item = bool> {
    let mut is_in_a_chain = false;
    entry.entries().iter().map(move |inner| {
        let is_own = is_an_arm(inner) && !is_in_a_chain;
        is_in_a_chain = inner.name() == "if" || is_in_a_chain && inner.name() == "else_if";
        is_own
    })
}

fn holds_its_arms(entry: &ScriptEntry) -> bool {
    matches!(entry.name(), "if" | "else_if") && own_arms(entry).any(|is_own| is_own)
}

/// An `else` may sit inside its `if`. This puts each after it, however deep.
fn tidy(entries: Vec<ScriptEntry>) -> Vec<ScriptEntry> {
    let mut entries = with_arms_in_line(entries);
    entries.par_iter_mut().for_each(tidy_within);
    entries
}

fn tidy_within(entry: &mut ScriptEntry) {
    if let Value::Block(inner) = &mut entry.value {
        *inner = with_arms_in_line(std::mem::take(inner).into_vec()).into();
        inner.iter_mut().for_each(tidy_within);
    }
}

fn with_arms_in_line(mut entries: Vec<ScriptEntry>) -> Vec<ScriptEntry> {
    if entries.iter().any(holds_its_arms) {
        let mut pending: Vec<ScriptEntry> = entries.drain(..).rev().collect();
        while let Some(mut entry) = pending.pop() {
            if holds_its_arms(&entry) {
                let marked = own_arms(&entry).zip(entry.entries().iter().cloned());
                let (arms, body): (Vec<_>, Vec<_>) = marked.partition(|it| it.0);
                entry.value = Value::Block(body.into_iter().map(|it| it.1).collect());
                pending.extend(arms.into_iter().rev().map(|it| it.1));
            }
            entries.push(entry);
        }
    }
    entries
}

/// The blocks within each block of a list that has this key.
pub fn within<'e>(entries: &'e [ScriptEntry], key: &'e str) -> impl Iterator<Item = &'e ScriptEntry> + Clone {
    entries.iter().filter(move |entry| entry.name() == key).flat_map(|entry| blocks(entry.entries()))
}

/// The words of a list such as `{ a b }`, or the one word that stands in its place.
pub fn listed(entry: &ScriptEntry) -> impl Iterator<Item = &Word> {
    entry.entries().iter().filter(|it| matches!(it.value, Value::Nothing)).map(|it| &it.key).chain(entry.word())
}

/// Whether a block of conditions is empty, or says `always = no`.
pub fn is_never(block: &ScriptEntry) -> bool {
    block.entries().is_empty() || block.field("always").and_then(Word::truth) == Some(false)
}
