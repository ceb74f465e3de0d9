//! Which flags the files set and test, wherever they do; and the mistakes that this shows.

use std::collections::{BTreeMap, BTreeSet};

use compact_str::CompactString;
use foldhash::HashMap;

use super::syntax::Word;
use crate::source::{Diagnostic, Diagnostics, Sources, Span};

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

/// A flag's kind goes by the word for it in its keys, such as `country`.
#[derive(Default)]
pub struct FlagUses {
    set: BTreeMap<&'static str, BTreeSet<CompactString>>,
    /// With the first test in each file.
    tested: BTreeMap<(&'static str, CompactString), Vec<Span>>,
}

impl FlagUses {
    /// `verb` is the first word of the key.
    pub fn note(&mut self, verb: &str, kind: &'static str, name: &Word) {
        if verb == "set" {
            self.set.entry(kind).or_default().insert(name.text.clone());
        } else if verb == "has" {
            let tests = self.tested.entry((kind, name.text.clone())).or_default();
            tests.extend(tests.last().is_none_or(|last| last.file != name.span.file).then_some(name.span));
        }
    }

    /// Warns of each flag that is tested but never set. `may_be_set` tells of a name that a script puts together.
    pub fn lint(&self, may_be_set: impl Fn(&str) -> bool, sources: &Sources, diagnostics: &mut Diagnostics) {
        let all = self.set.iter().flat_map(|(kind, names)| names.iter().map(move |name| (*kind, name.as_str())));
        let longer: HashMap<(&str, String), &str> =
            all.flat_map(|(kind, name)| without_a_word(name).map(move |it| ((kind, it), name))).collect();
        let none = BTreeSet::new();
        for ((kind, name), tests) in &self.tested {
            let set = self.set.get(kind).unwrap_or(&none);
            if set.contains(name) || may_be_set(name) {
                continue;
            }
            let same_name = self.set.iter().find(|other| other.1.contains(name));
            let known = set.iter().map(CompactString::as_str);
            let mut known = known.filter(|known| same_name.is_none() && may_be_a_slip_for(name, known)).peekable();
            let near = known.peek().is_some().then(|| diagnostics.suggest(name, known)).flatten();
            let near = near.filter(|near| strsim::osa_distance(name, near) <= MAX_FLAG_EDITS);
            let shorter = || without_a_word(name).find_map(|it| Some(set.get(it.as_str())?.as_str()));
            let near = near.or_else(|| longer.get(&(*kind, name.to_string())).copied().or_else(shorter));
            for &span in tests {
                let written = sources.text(span).trim_matches('"');
                let diagnostic = match same_name {
                    Some((other, _)) => {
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
