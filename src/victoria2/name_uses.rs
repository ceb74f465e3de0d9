//! Which flags, variables and events the files speak of, wherever they do; and the mistakes that this shows.

use std::collections::{BTreeMap, BTreeSet};

use foldhash::HashSet;

use crate::paradox::flags::FlagUses;
use crate::paradox::syntax::{ScriptEntry, Word};

/// Something with a name, that effects write and conditions read.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum NameKind {
    CountryFlag,
    GlobalFlag,
    ProvinceFlag,
    Variable,
    Modifier,
    Invention,
}

#[derive(Default)]
pub struct NameUses {
    pub flags: FlagUses,
    pub variables: BTreeSet<String>,
    pub sent: HashSet<u64>,
    /// Those of them that a province's event sends.
    pub sent_by_provinces: HashSet<u64>,
    /// The names that `primary_culture` is given.
    pub primary_cultures: BTreeSet<String>,
    /// Those that `invention` asks about.
    pub inventions: BTreeSet<String>,
    /// Those that effects build.
    pub factories: BTreeSet<String>,
    /// Each modifier that provinces are given, and whether that is always for a time.
    pub province_modifiers: BTreeMap<String, bool>,
    /// Some test makes sense only if January is month 0.
    pub has_month_zero: bool,
}

/// The id of the event that an effect sends.
pub fn sent_id(effect: &ScriptEntry) -> Option<&Word> {
    effect.word().or_else(|| effect.field("id"))
}

impl NameUses {
    /// From an event, a decision, or any other definition.
    pub fn collect_within(&mut self, definition: &ScriptEntry) {
        let by_others = std::mem::take(&mut self.sent);
        self.collect_from(definition.entries());
        let own = std::mem::replace(&mut self.sent, by_others);
        if definition.name() == "province_event" {
            self.sent_by_provinces.extend(&own);
        }
        self.sent.extend(own);
    }

    pub fn collect_from(&mut self, entries: &[ScriptEntry]) {
        for entry in entries {
            match (entry.name(), entry.word()) {
                ("country_event" | "province_event", _) => self.sent.extend(sent_id(entry).and_then(Word::id)),
                ("which" | "increment_variable" | "decrement_variable" | "set_variable_to_zero", Some(word)) => {
                    self.variables.insert(word.text.to_string());
                }
                ("build_factory_in_capital_state", Some(word)) => _ = self.factories.insert(word.text.to_string()),
                ("primary_culture", Some(word)) if !["this", "from"].contains(&word.text.as_str()) => {
                    self.primary_cultures.insert(word.text.to_string());
                }
                ("invention", Some(word)) => _ = self.inventions.insert(word.text.to_string()),
                ("add_province_modifier", word) if let Some(name) = word.or(entry.field("name")) => {
                    let is_timed = entry.field("duration").and_then(Word::number).is_some_and(|days| days > 0.0);
                    *self.province_modifiers.entry(name.text.to_string()).or_insert(true) &= is_timed;
                }
                ("month", Some(word)) => self.has_month_zero |= word.number() == Some(0.0),
                ("not", _) => self.has_month_zero |= entry.field("month").and_then(Word::number) == Some(1.0),
                (key, Some(word)) => _ = self.collect_flag(key, word),
                _ => {}
            }
            if entry.is_block() {
                self.collect_from(entry.entries());
            }
        }
    }

    fn collect_flag(&mut self, key: &str, name: &Word) -> Option<()> {
        let (verb, kind) = key.strip_suffix("_flag")?.split_once('_')?;
        let kind = if kind == "news" { "country" } else { kind };
        self.flags.note(verb, ["country", "global", "province"].into_iter().find(|known| *known == kind)?, name);
        Some(())
    }
}
