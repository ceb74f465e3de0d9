//! The history files, as they stand on one day.

use indexmap::IndexMap;

use super::registry::{Class, Registry};
use crate::paradox::files::Files;
use crate::paradox::syntax::{self, Day, ScriptEntry, blocks};
use crate::source::Diagnostic;

#[derive(Default)]
pub struct HistoryFiles {
    /// By tag.
    pub countries: IndexMap<String, Vec<ScriptEntry>>,
    /// By tag: what its order of battle says of other countries.
    pub attitudes: Vec<(String, Vec<ScriptEntry>)>,
    /// With the tag of each.
    pub parties: Vec<(String, ScriptEntry)>,
    pub provinces: IndexMap<u64, Vec<ScriptEntry>>,
    /// Each is named for a province, and holds its pops.
    pub pops: Vec<ScriptEntry>,
    /// Those in force.
    pub treaties: Vec<ScriptEntry>,
    /// For each war, who has joined and left so far.
    pub wars: Vec<Vec<ScriptEntry>>,
}

/// The plain entries, then those of the blocks dated up to `start`, in order of their dates.
fn as_of(start: Day, entries: Vec<ScriptEntry>) -> Vec<ScriptEntry> {
    let (mut dated, mut plain): (Vec<ScriptEntry>, Vec<ScriptEntry>) =
        entries.into_iter().partition(|it| it.key.day().is_some());
    dated.retain(|block| block.key.day() <= Some(start));
    dated.sort_by_key(|block| block.key.day());
    plain.extend(dated.into_iter().flat_map(ScriptEntry::into_entries));
    plain
}

/// A path as a script gives it, within `folder`.
fn within(folder: &str, written: &str) -> String {
    format!("{folder}/{}", written.replace('\\', "/").trim_start_matches('/').to_lowercase())
}

impl HistoryFiles {
    /// `collect_from` is shown every entry, whatever its date.
    pub fn read(
        files: &mut Files,
        registry: &mut Registry,
        start: Day,
        mut collect_from: impl FnMut(&[ScriptEntry]),
    ) -> Self {
        let mut history = Self::default();
        for script in files.scripts_under("history/countries") {
            let tag: String = script.name.chars().take_while(char::is_ascii_alphanumeric).collect();
            collect_from(&script.entries);
            registry.infer(Class::Tag, &tag);
            if registry.find(Class::Tag, &tag).is_some() {
                history.countries.entry(tag).or_default().extend(as_of(start, script.entries));
            } else if let Some(first) = script.entries.first() {
                let message = format!("this is the history of `{}`, which is not a country", tag.to_uppercase());
                let diagnostic = Diagnostic::warning("undefined-name", message).at(first.key.span);
                files.diagnostics.push(diagnostic.help("declare it in common/countries.txt, or remove the file"));
            }
        }
        for (tag, entries) in &history.countries {
            if let Some(path) = entries.iter().rfind(|entry| entry.name() == "oob").and_then(ScriptEntry::word) {
                let mut entries = files.entries(&within("history/units", &path.text));
                entries.retain(|entry| registry.find(Class::Tag, entry.name()).is_some());
                history.attitudes.push((tag.clone(), entries));
            }
        }
        for (tag, definition) in registry.all(Class::Tag) {
            let Some(path) = definition.entry.as_ref().and_then(ScriptEntry::word) else { continue };
            let entries = files.entries(&within("common", &path.text)).into_iter();
            history.parties.extend(entries.filter(|it| it.name() == "party").map(|party| (tag.to_owned(), party)));
        }
        for script in files.scripts_under("history/provinces") {
            let id = script.name.split(|c: char| !c.is_ascii_digit()).next().and_then(|id| id.parse().ok());
            collect_from(&script.entries);
            if let Some(id) = id {
                history.provinces.entry(id).or_default().extend(as_of(start, script.entries));
            }
        }
        history.pops = pops(files, start);
        history.treaties = files.entries_in("history/diplomacy");
        history.treaties.retain(|treaty| {
            let day = |name: &str| treaty.field(name)?.day();
            day("start_date").is_none_or(|day| day <= start) && day("end_date").is_none_or(|day| day > start)
        });
        history.wars = files.scripts_under("history/wars").into_iter().map(|war| as_of(start, war.entries)).collect();
        let party_names = history.parties.iter().filter_map(|(_, party)| party.field("name"));
        party_names.for_each(|name| registry.name(Class::Party, "", &name.text));
        history.infer_names(registry);
        history
    }

    /// What the mod leaves to the base game shows in how its history uses it.
    fn infer_names(&self, registry: &mut Registry) {
        let pops = self.pops.iter().flat_map(|province| blocks(province.entries()));
        let countries = self.countries.values().flatten();
        let parties = self.parties.iter().flat_map(|party| party.1.entries());
        let provinces = self.provinces.values().flatten();
        for entry in countries.chain(parties).chain(provinces).chain(pops.clone().flat_map(ScriptEntry::entries)) {
            match (entry.name(), entry.word()) {
                ("owner" | "add_core", Some(word)) if word.text != "---" => registry.infer(Class::Tag, &word.text),
                ("culture" | "primary_culture", Some(word)) => registry.infer(Class::Culture, &word.text),
                ("religion", Some(word)) => registry.infer(Class::Religion, &word.text),
                ("ideology", Some(word)) => registry.infer(Class::Ideology, &word.text),
                ("trade_goods", Some(word)) => registry.infer(Class::Good, &word.text),
                ("state_building", None) => {
                    entry.field("building").into_iter().for_each(|it| registry.name_factory(&it.text, None))
                }
                ("upper_house", None) => {
                    entry.entries().iter().for_each(|it| registry.infer(Class::Ideology, it.name()))
                }
                _ => {}
            }
        }
        pops.for_each(|pop| registry.infer(Class::PopType, pop.name()));
    }
}

/// From the latest census that is not after the start, or else from the first.
fn pops(files: &mut Files, start: Day) -> Vec<ScriptEntry> {
    let names = files.names("history/pops", ".txt");
    let folders = names.iter().filter_map(|name| name.split('/').nth(2));
    let censuses = folders.filter_map(|folder| Some((syntax::day(folder)?, folder)));
    let chosen = censuses.clone().filter(|census| census.0 <= start).max().or_else(|| censuses.min());
    chosen.map(|(_, folder)| files.entries_in(&format!("history/pops/{folder}"))).unwrap_or_default()
}
