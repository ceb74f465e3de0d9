//! Aliases: named runs of entries, expanded as text.

use std::collections::BTreeSet;
use std::rc::Rc;

use foldhash::HashMap;
use winnow::combinator::{alt, delimited, not, repeat};
use winnow::error::EmptyError;
use winnow::prelude::*;
use winnow::token::{one_of, take_till};

use super::{Call, JournalReader, misfit};
use crate::journal::syntax::{self, Entries, OrRefusal, Word, excerpt, keyword};
use crate::journal::world::{DecisionId, Id, Name, TransitionId};
use crate::source::{Diagnostic, count_of, grouped, nearest};

const MAX_ALIAS_DEPTH: usize = 100;
/// All runs together may expand to this many entries, and to more for each entry of the file, so that a long journal
/// may use aliases throughout while a short runaway stops at once.
const EXPANDED_ENTRIES_AT_FIRST: usize = 2_000_000;
const EXPANDED_ENTRIES_PER_ENTRY: usize = 10;
/// The same for their text: this many bytes for each entry allowed.
const BYTES_PER_EXPANDED_ENTRY: usize = 32;

struct Alias {
    parameters: HashMap<String, usize>,
    body: Vec<Piece>,
}

enum Piece {
    Text(String),
    /// What stood between braces.
    Blank(String),
}

#[derive(Default)]
pub struct Aliases {
    defined: HashMap<String, Rc<Alias>>,
    depth: usize,
    /// The decisions whose numbers the present runs were given, by `{__here__}` and the like.
    handed_out: Vec<usize>,
    unique_names: usize,
    written_entries: usize,
    expanded_entries: usize,
    expanded_bytes: usize,
}

impl Aliases {
    pub fn allow_for_an_entry(&mut self) {
        self.written_entries += 1;
    }

    pub fn has_handed_out(&self, number: usize) -> bool {
        self.handed_out.contains(&number)
    }

    fn spend(&mut self, entries: usize, bytes: usize) -> OrRefusal<()> {
        self.expanded_entries += entries;
        self.expanded_bytes += bytes;
        let most_entries = EXPANDED_ENTRIES_AT_FIRST + EXPANDED_ENTRIES_PER_ENTRY * self.written_entries;
        let limits = [
            (self.expanded_entries, most_entries, "entries"),
            (self.expanded_bytes, most_entries * BYTES_PER_EXPANDED_ENTRY, "bytes"),
        ];
        match limits.into_iter().find(|(used, most, _)| used > most) {
            None => Ok(()),
            Some((_, most, unit)) => {
                Err(runaway(format!("aliases expand past the limit of {} {unit}", grouped(most as u64))))
            }
        }
    }
}

fn runaway(message: String) -> Diagnostic {
    Diagnostic::error("journal-limit", message).help("look for an alias that runs itself, or for ones that multiply")
}

/// A `{` before whitespace is text, and so is one that is never closed.
fn pieces(input: &mut &str) -> Result<Vec<Piece>, EmptyError> {
    let blank = delimited(('{', not(one_of(char::is_whitespace))), take_till(0.., ['{', '}']), '}');
    let text = alt((take_till(1.., '{'), "{"));
    let piece =
        alt((blank.map(|name: &str| Piece::Blank(name.into())), text.map(|text: &str| Piece::Text(text.into()))));
    repeat(0.., piece).parse_next(input)
}

fn is_unique_name(blank: &str) -> bool {
    blank.strip_prefix('_').is_some_and(|digits| digits.bytes().all(|c| c.is_ascii_digit()))
}

/// What a built-in blank stands for.
enum Filling {
    Name(Name),
    Decision(DecisionId),
}

type BuiltIn = fn(&JournalReader) -> Option<Filling>;

const BUILT_INS: [(&str, BuiltIn); 9] = [
    ("__here__", |reader| reader.try_here().map(Filling::Decision)),
    ("__hereName__", |reader| reader.world.graph[reader.try_here()?].name.map(Filling::Name)),
    ("__prev__", |reader| reader.record.steps.iter().nth_back(1)?.position.map(Filling::Decision)),
    ("__zone__", |reader| reader.first_zone_at(0)),
    ("__region__", |reader| reader.first_zone_at(1)),
    ("__transition__", |reader| reader.name_of(reader.try_current())),
    ("__reciprocal__", |reader| reader.name_of(reader.world.graph[reader.try_current()?].reciprocal)),
    ("__trBase__", |reader| Some(Filling::Decision(reader.world.graph[reader.try_current()?].source))),
    ("__trDest__", |reader| Some(Filling::Decision(reader.world.graph[reader.try_current()?].destination))),
];

impl JournalReader<'_> {
    /// `= NAME [PARAM...] BODY`
    pub fn define_alias(&mut self, call: &Call) -> OrRefusal<()> {
        let ([name, _], _) = call.at_least()?;
        let (name, body) = (name.parse(syntax::name)?, &call.arguments[call.arguments.len() - 1]);
        let mut parameters = HashMap::default();
        for (index, word) in call.arguments[1..call.arguments.len() - 1].iter().enumerate() {
            if parameters.insert(word.parse(syntax::name)?.to_owned(), index).is_some() {
                return Err(misfit("two parameters have this name", "give each its own").at(word.span));
            }
        }
        let body = pieces(&mut &*body.text).unwrap_or_default();
        self.aliases.defined.insert(name.to_owned(), Rc::new(Alias { parameters, body }));
        Ok(())
    }

    /// `> NAME [ARG...]`
    pub fn run_alias(&mut self, call: &Call) -> OrRefusal<()> {
        let ([name], arguments) = call.at_least()?;
        let alias = name.parse(|text| self.alias_for(text, arguments.len()))?;
        if self.aliases.depth == MAX_ALIAS_DEPTH {
            return Err(runaway(format!("aliases run each other more than {MAX_ALIAS_DEPTH} deep")));
        }
        let handed_out_before = self.aliases.handed_out.len();
        let text = self.expand(&alias, arguments)?;
        self.aliases.depth += 1;
        for (start, entry) in Entries::new(self.entry.file, &text) {
            let outcome = self.aliases.spend(1, 0).and(entry).and_then(|entry| self.run(&entry));
            outcome.map_err(|mut problem| {
                // The span counts from the start of the expansion, which is in no file.
                problem.span = None;
                let line = text[start..].lines().next().unwrap_or_default();
                match problem.notes.is_empty() {
                    true => problem.note(format!("in the alias `{}`, at `{}`", name.text, excerpt(line))),
                    false => problem,
                }
            })?;
        }
        self.aliases.depth -= 1;
        self.aliases.handed_out.truncate(handed_out_before);
        Ok(())
    }

    fn alias_for(&self, name: &str, argument_count: usize) -> OrRefusal<Rc<Alias>> {
        let defined = &self.aliases.defined;
        let alias = defined.get(name).ok_or_else(|| {
            misfit(format!("there is no alias `{}`", excerpt(name)), "define it first, with `= NAME [ ENTRIES ]`")
                .did_you_mean(nearest(name, defined.keys().map(String::as_str)))
        })?;
        if alias.parameters.len() != argument_count {
            let message =
                format!("`{name}` takes {}, not {argument_count}", count_of(alias.parameters.len(), "argument"));
            return Err(misfit(message, "give one for each parameter; words that belong together go in `[ ]`"));
        }
        Ok(Rc::clone(alias))
    }

    fn expand(&mut self, alias: &Alias, arguments: &[Word]) -> OrRefusal<String> {
        let blanks = alias.body.iter().filter_map(|piece| match piece {
            Piece::Blank(blank) if !alias.parameters.contains_key(blank) => Some(blank.as_str()),
            _ => None,
        });
        let fill = |blank| Ok((blank, self.fill(blank, alias)?));
        let fillings = BTreeSet::from_iter(blanks).into_iter().map(fill).collect::<OrRefusal<HashMap<_, _>>>()?;
        let mut text = String::new();
        for piece in &alias.body {
            let (written, filled): (_, &str) = match piece {
                Piece::Text(text) => (text, text),
                Piece::Blank(blank) => match alias.parameters.get(blank) {
                    Some(&index) => (blank, &arguments[index].text),
                    None => (blank, &fillings[blank.as_str()]),
                },
            };
            self.aliases.spend(0, written.len().max(filled.len()))?;
            text += filled;
        }
        Ok(text)
    }

    /// The text for a blank that is not a parameter.
    fn fill(&mut self, blank: &str, alias: &Alias) -> OrRefusal<String> {
        if is_unique_name(blank) {
            self.aliases.unique_names += 1;
            return Ok(format!("_{}", self.aliases.unique_names - 1));
        }
        let built_in = keyword(blank, "a parameter of this alias", &BUILT_INS).map_err(|problem| {
            let known = alias.parameters.keys().map(String::as_str).chain(BUILT_INS.map(|(name, _)| name));
            problem
                .help("a brace that is meant as text needs a space on its inner side")
                .did_you_mean(nearest(blank, known))
        })?;
        match built_in(self) {
            Some(Filling::Name(name)) => Ok(self.names[name].to_owned()),
            Some(Filling::Decision(id)) => {
                self.aliases.handed_out.push(id.index());
                Ok(id.index().to_string())
            }
            None => Err(misfit(format!("`{{{blank}}}` stands for nothing here"), "run the alias where there is one")),
        }
    }

    fn first_zone_at(&self, level: i64) -> Option<Filling> {
        let names = self.zones_at(level, self.try_here()?).into_iter().map(|zone| self.world.graph[zone].name);
        names.min_by_key(|&name| &self.names[name]).map(Filling::Name)
    }

    fn name_of(&self, transition: Option<TransitionId>) -> Option<Filling> {
        Some(Filling::Name(self.world.graph[transition?].name))
    }
}
