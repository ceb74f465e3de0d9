//! One pass over every script, for what has to be known of a name before its first use is lowered.

use foldhash::{HashMap, HashSet, fast::RandomState};
use indexmap::{IndexMap, IndexSet};

use super::names::{Path, event_key, fits_template};
use super::read::listed;
use crate::paradox::flags::FlagUses;
use crate::paradox::syntax::{ScriptEntry, Word};

pub const SENDS: [&str; 5] =
    ["country_event", "news_event", "state_event", "unit_leader_event", "operative_leader_event"];
/// The temporary variables that the game sets itself.
pub const OLD_IDEOLOGY: &str = "old_ideology_token";
const USUAL_TEMPORARIES: [&str; 4] = ["v", "i", "break", OLD_IDEOLOGY];
/// The fields of an effect on a variable or an array, where it is not written as `name = value`.
const FIELDS: [&str; 9] = ["var", "array", "value", "index", "size", "min", "max", "tooltip", "compare"];

/// What a flag has besides being set.
#[derive(Clone, Copy, Default)]
pub struct FlagNeeds {
    pub value: bool,
    pub age: bool,
    pub lifetime: bool,
}

#[derive(Default)]
pub struct Survey<'s> {
    pub flag_uses: FlagUses,
    /// By its kind's word, and its name up to any `@`.
    pub flags: HashMap<(&'static str, &'s str), FlagNeeds>,
    /// What comes before the `@` of a flag that has one.
    pub flag_families: HashSet<&'s str>,
    pub variables: HashSet<&'s str>,
    pub temporaries: HashSet<&'s str>,
    /// Those that are asked whether they are set.
    pub optional: HashSet<&'s str>,
    pub arrays: HashSet<&'s str>,
    pub temporary_arrays: HashSet<&'s str>,
    /// An array that nothing reads only feeds an interface.
    pub read_arrays: HashSet<&'s str>,
    pub local_targets: HashSet<&'s str>,
    pub global_targets: HashSet<&'s str>,
    pub tokens: IndexSet<&'s str, RandomState>,
    /// With whether an effect changes the time that is left.
    pub timed_ideas: IndexMap<&'s str, bool, RandomState>,
    pub tested_traits: HashSet<&'s str>,
    pub tested_technologies: HashSet<&'s str>,
    /// The opinion modifiers that are tested or taken away.
    pub tracked_opinions: HashSet<&'s str>,
    /// The decisions that effects put on offer.
    pub offered: HashSet<&'s str>,
    /// The focuses that effects finish or unlock, and the decisions that they take.
    pub forced: HashSet<&'s str>,
    /// The focuses that effects undo.
    pub undone: HashSet<&'s str>,
    /// The keys of the events that anything sends.
    pub sent: HashSet<String>,
    /// Characters that effects make, and tokens that they give to advisors.
    pub generated: IndexSet<&'s str, RandomState>,
    /// The words with a `[BLANK]` in the text of a `meta_effect`, by their keys.
    templates: Vec<(&'s str, &'s str)>,
    called_templates: Vec<&'s str>,
    pub logs: Vec<&'s Word>,
}

/// The word for a flag's kind, and what a key does with it.
pub fn flag_key(key: &str) -> Option<(&str, &'static str)> {
    let (verb, kind) = key.strip_suffix("_flag")?.split_once('_')?;
    let kind = if kind == "unit_leader" { "character" } else { kind };
    let kind = ["country", "global", "state", "character"].into_iter().find(|known| *known == kind)?;
    ["set", "clr", "has", "modify"].contains(&verb).then_some((verb, kind))
}

/// A key's word, or else this field of its block.
pub fn word_or<'e>(entry: &'e ScriptEntry, field: &str) -> Option<&'e Word> {
    entry.word().or_else(|| entry.field(field))
}

/// The variable or the array that an effect is about, and the entry that has its value.
pub fn operands(entry: &ScriptEntry) -> Option<(&Word, Option<&ScriptEntry>)> {
    if let Some(name) = entry.word().or_else(|| entry.get_any("var array")?.word()) {
        return Some((name, entry.get("value")));
    }
    let pair = entry.entries().iter().find(|it| !FIELDS.contains(&it.name()));
    pair.or(entry.entries().first()).map(|pair| (&pair.key, Some(pair)))
}

impl<'s> Survey<'s> {
    pub fn new(events: &'s [ScriptEntry], others: impl Iterator<Item = &'s ScriptEntry>) -> Self {
        let entries = events.iter().map(|it| (it, true)).chain(others.map(|it| (it, false)));
        let mut survey = Self::default();
        survey.temporaries.extend(USUAL_TEMPORARIES);
        entries.for_each(|(entry, is_a_definition)| survey.visit(entry, is_a_definition));
        survey
    }

    /// Whether a `meta_effect` may do something to this name, with a key that holds `part`.
    pub fn is_in_a_template(&self, part: &str, name: &str) -> bool {
        self.templates.iter().any(|(key, template)| key.contains(part) && fits_template(name, template))
    }

    /// Whether a `meta_effect` may call this scripted effect.
    pub fn is_called_by_a_template(&self, name: &str) -> bool {
        self.called_templates.iter().any(|template| fits_template(name, template))
    }

    /// Whether a flag's name is one that the game makes by pasting a tag in after an `@`.
    pub fn is_of_a_family(&self, flag: &str) -> bool {
        flag.len()
            .checked_sub(3)
            .and_then(|end| flag.get(..end))
            .is_some_and(|start| self.flag_families.contains(start))
    }

    pub fn has_target(&self, name: &str) -> bool {
        self.local_targets.contains(name) || self.global_targets.contains(name)
    }

    fn visit(&mut self, entry: &'s ScriptEntry, is_a_definition: bool) {
        let key = entry.name();
        self.note_word(key, &entry.key);
        if let Some(word) = entry.word().filter(|_| key != "log") {
            self.note_word(key, word);
        }
        let named = |field: &str| word_or(entry, field).map(|word| word.text.as_str());
        match key {
            "effect_tooltip" => return,
            "log" => self.logs.extend(entry.word()),
            "save_event_target_as" => self.local_targets.extend(named("")),
            "save_global_event_target_as" => self.global_targets.extend(named("")),
            "has_variable" => self.optional.extend(named("").map(|it| Path::of(it).name)),
            "add_timed_idea" | "modify_timed_idea" | "swap_ideas" if entry.get_any("days months years").is_some() => {
                for idea in entry.get_any("idea add_idea").into_iter().flat_map(listed) {
                    *self.timed_ideas.entry(&idea.text).or_default() |= key == "modify_timed_idea";
                }
            }
            "has_trait" | "has_country_leader_with_trait" => self.tested_traits.extend(named("trait")),
            "has_tech" => self.tested_technologies.extend(named("")),
            "has_opinion_modifier" | "remove_opinion_modifier" => self.tracked_opinions.extend(named("modifier")),
            "activate_targeted_decision" => self.offered.extend(named("decision")),
            "complete_national_focus" | "unlock_national_focus" | "activate_decision" => {
                self.forced.extend(named("focus"))
            }
            "uncomplete_national_focus" => self.undone.extend(named("focus")),
            "random_events" => {
                self.sent.extend(entry.entries().iter().filter_map(|it| Some(event_key(&it.word()?.text))))
            }
            _ if SENDS.contains(&key) && !is_a_definition => self.sent.extend(named("id").map(event_key)),
            "token_base" | "idea_token" => self.generated.extend(named("")),
            "add_dynamic_modifier" if entry.get("days").is_some() => {
                named("modifier").inspect(|&name| self.flags.entry(("modifier", name)).or_default().lifetime = true);
            }
            "text" if entry.is_block() => self.note_templates(entry),
            "is_in_array" => self.read_arrays.extend(operands(entry).map(|it| Path::of(&it.0.text).name)),
            _ if let Some((verb, kind)) = flag_key(key) => _ = self.note_flag(entry, verb, kind),
            _ if key.ends_with("_variable") || key.ends_with("_variable_to_random") => self.note_variable(entry),
            _ if key.ends_with("_array") || key.contains("_loop") || key.contains("_of") || key.starts_with("get_") => {
                self.note_array(entry)
            }
            _ => {}
        }
        entry.entries().iter().for_each(|inner| self.visit(inner, false));
    }

    fn note_word(&mut self, key: &str, word: &'s Word) {
        let mut text = word.text.as_str();
        if !text.bytes().any(|byte| matches!(byte, b':' | b'^' | b'?')) || key == "division" {
            return;
        }
        self.tokens.extend(text.strip_prefix("token:"));
        loop {
            let path = Path::of(text);
            self.optional.extend(path.default.map(|_| path.name));
            let Some(index) = path.index else { return };
            self.read_arrays.insert(path.name);
            text = index;
        }
    }

    fn note_flag(&mut self, entry: &'s ScriptEntry, verb: &str, kind: &'static str) -> Option<()> {
        let word = word_or(entry, "flag")?;
        let name = word.text.split_once('@').map_or(word.text.as_str(), |it| it.0);
        match word.text.contains('@') {
            false if word.text.contains('[') => {}
            true => _ = self.flag_families.insert(name),
            false => self.flag_uses.note(verb, kind, word),
        }
        let needs = self.flags.entry((kind, name)).or_default();
        needs.value |= verb == "has" && entry.get("value").is_some();
        needs.age |= verb == "has" && entry.get_any("days date").is_some();
        needs.lifetime |= verb != "has" && entry.get("days").is_some();
        Some(())
    }

    fn note_variable(&mut self, entry: &'s ScriptEntry) {
        let Some(path) = operands(entry).map(|it| Path::of(&it.0.text)).filter(|it| it.index.is_none()) else { return };
        match entry.name() {
            "check_variable" | "clear_variable" => {}
            key if key.contains("_temp_") => _ = self.temporaries.insert(path.name),
            _ => _ = self.variables.insert(path.name),
        }
    }

    fn note_array(&mut self, entry: &'s ScriptEntry) {
        let (key, name) = (entry.name(), |word: &'s Word| Path::of(&word.text).name);
        if ["add_to_", "remove_from_", "resize_", "clear_", "get_sorted"].iter().any(|verb| key.starts_with(verb)) {
            let written = if key.contains("_temp") { &mut self.temporary_arrays } else { &mut self.arrays };
            written.extend(operands(entry).map(|it| name(it.0)));
        } else {
            self.read_arrays.extend(word_or(entry, "array").map(name));
            self.temporaries.extend(["value", "index", "break"].into_iter().filter_map(|it| entry.field(it)).map(name));
            let written = if key.ends_with("_temp") { &mut self.temporaries } else { &mut self.variables };
            written.extend(entry.field("var").filter(|_| key.starts_with("get_")).map(name));
        }
    }

    fn note_templates(&mut self, block: &'s ScriptEntry) {
        for entry in block.entries() {
            let key = if matches!(entry.name(), "id" | "flag" | "idea" | "var" | "decision" | "modifier") {
                block.name()
            } else {
                entry.name()
            };
            let words = [(block.name(), Some(&entry.key)), (key, entry.word())];
            let templates = words.into_iter().filter_map(|(key, word)| Some((key, word?.text.as_str())));
            // A blank that is a whole word is a variable, which the lowering follows, unless the key takes only a name.
            let is_hidden =
                |key: &str, word: &str| !word.starts_with('[') || !word.ends_with(']') || key.ends_with("_event");
            self.templates.extend(
                templates.filter(|(key, word)| word.contains('[') && !key.starts_with("has_") && is_hidden(key, word)),
            );
            let is_a_call = entry.name().contains('[') && entry.word().is_some_and(|it| it.text == "yes");
            self.called_templates.extend(is_a_call.then_some(entry.name()));
            self.note_templates(entry);
        }
    }
}
