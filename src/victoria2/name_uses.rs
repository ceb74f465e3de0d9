//! Which flags, variables and events the files speak of, wherever they do; and the mistakes that this shows.

use std::collections::{BTreeMap, BTreeSet};

use foldhash::{HashMap, HashSet};

use crate::paradox::syntax::{ScriptEntry, Word};
use crate::source::{Diagnostic, Diagnostics, Sources, Span};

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

/// Each kind of flag, with the word for it in its keys.
const FLAGS: [(NameKind, &str); 3] =
    [(NameKind::CountryFlag, "country"), (NameKind::GlobalFlag, "global"), (NameKind::ProvinceFlag, "province")];

/// Mods have families of flags that differ by a tag, which is three letters.
const MAX_FLAG_EDITS: usize = 2;

/// A quick first test. Flags that differ in a number are of one family, and not slips for each other.
fn may_be_a_slip_for(name: &str, known: &str) -> bool {
    let digits = |text| str::bytes(text).filter(u8::is_ascii_digit);
    name.len().abs_diff(known.len()) <= MAX_FLAG_EDITS
        && (name.bytes().next() == known.bytes().next() || name.bytes().last() == known.bytes().last())
        && digits(name).eq(digits(known))
}

/// A name with each of its words left out in turn, if enough remains to tell it by. A number is no slip.
fn without_a_word(name: &str) -> impl Iterator<Item = String> {
    const FEWEST_WORDS: usize = 3;
    let words: Vec<&str> = name.split('_').collect();
    let count = if (FEWEST_WORDS + 1..=16).contains(&words.len()) { words.len() } else { 0 };
    (0..count).filter_map(move |index| {
        let is_a_word = !words[index].contains(|c: char| c.is_ascii_digit());
        is_a_word.then(|| [&words[..index], &words[index + 1..]].concat().join("_"))
    })
}

#[derive(Default)]
pub struct NameUses {
    set: BTreeSet<(NameKind, String)>,
    /// With the first test in each file.
    tested: BTreeMap<(NameKind, String), Vec<Span>>,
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
        let flag = (FLAGS.iter().find(|flag| flag.1 == kind)?.0, name.text.to_string());
        if verb == "set" {
            self.set.insert(flag);
        } else if verb == "has" {
            let tests = self.tested.entry(flag).or_default();
            tests.extend(tests.last().is_none_or(|last| last.file != name.span.file).then_some(name.span));
        }
        Some(())
    }

    /// Warns of each flag that is tested but never set.
    pub fn lint(&self, sources: &Sources, diagnostics: &mut Diagnostics) {
        let shortened =
            self.set.iter().flat_map(|(kind, name)| without_a_word(name).map(move |it| ((*kind, it), name)));
        let longer: HashMap<(NameKind, String), &String> = shortened.collect();
        for ((name_kind, name), tests) in self.tested.iter().filter(|(flag, _)| !self.set.contains(flag)) {
            let kind = FLAGS.iter().find(|flag| flag.0 == *name_kind).map_or("", |flag| flag.1);
            let same_name = FLAGS.iter().find(|other| self.set.contains(&(other.0, name.clone())));
            let known = self.set.iter().filter(|flag| flag.0 == *name_kind).map(|flag| flag.1.as_str());
            let mut known = known.filter(|known| same_name.is_none() && may_be_a_slip_for(name, known)).peekable();
            let near = known.peek().is_some().then(|| diagnostics.suggest(name, known)).flatten();
            let near = near.filter(|near| strsim::osa_distance(name, near) <= MAX_FLAG_EDITS);
            let shorter = || without_a_word(name).find_map(|it| Some(&self.set.get(&(*name_kind, it))?.1));
            let near =
                near.or_else(|| longer.get(&(*name_kind, name.clone())).copied().or_else(shorter).map(String::as_str));
            for &span in tests {
                let written = sources.text(span).trim_matches('"');
                let diagnostic = match same_name {
                    Some((_, other)) => {
                        let message = format!("`{written}` is tested as a {kind} flag, but only set as a {other} flag");
                        Diagnostic::warning("flag-wrong-kind", message)
                            .help(format!("test it with `has_{other}_flag`, or set it with `set_{kind}_flag`"))
                    }
                    None => Diagnostic::warning("flag-never-set", format!("nothing sets the {kind} flag `{written}`"))
                        .help(format!("set it with `set_{kind}_flag`, or remove the test"))
                        .did_you_mean(near),
                };
                diagnostics.push(diagnostic.at(span).label("so this test never passes"));
            }
        }
    }
}
