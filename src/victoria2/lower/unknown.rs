//! What to say of a key that has no row, and what becomes of it.

use super::Lowerer;
use super::value::{Access, Refusal};
use crate::paradox::syntax::{ScriptEntry, Value};
use crate::source::Diagnostic;
use crate::victoria2::assumptions::AssumptionId;
use crate::victoria2::read::registry::Class;
use crate::victoria2::vocabulary::{CLASS_KEYS, CONDITIONS, EFFECTS, RowIndex, SCOPES};

pub const LOGIC: [&str; 3] = ["and", "or", "not"];
/// The blocks that a decision is made of.
pub const DECISION_PARTS: [&str; 4] = ["potential", "allow", "effect", "ai_will_do"];
const EVENT_PARTS: [&str; 4] = ["option", "trigger", "mean_time_to_happen", "immediate"];
/// Keywords that are neither conditions, effects nor scopes, with where each belongs.
const PLACES: [(&str, &str); 7] = [
    ("else", "directly after an `if`"),
    ("else_if", "directly after an `if`"),
    ("limit", "directly inside the scope of an effect, such as `any_owned`"),
    ("modifier", "directly inside `mean_time_to_happen`, `ai_chance` or `ai_will_do`"),
    ("factor", "directly inside `modifier`, `ai_chance` or `ai_will_do`"),
    ("ai_chance", "directly inside `option`"),
    ("name", "directly inside `option`"),
];
/// Shorter words than this are too often one letter from another that is meant.
const SHORTEST_MISSPELT: usize = 6;
/// From this length on, two letters may be wrong.
const LONG_KEY: usize = 15;

/// Whether a word is a key without its `is_` or `has_`, or misspelt.
fn is_a_slip_for(word: &str, key: &str) -> bool {
    let edits = usize::from(key.len() >= SHORTEST_MISSPELT) + usize::from(key.len() >= LONG_KEY);
    let is_misspelt = key.len().abs_diff(word.len()) <= edits && strsim::osa_distance(word, key) <= edits;
    is_misspelt || matches!(key.strip_suffix(word), Some("is_" | "has_"))
}

/// Whether a word is spelt as the game spells its own scopes, and so is no name of a mod's.
fn is_spelt_as_a_scope(word: &str) -> bool {
    word.ends_with("_scope") || ["any_", "all_", "every_", "random_"].iter().any(|start| word.starts_with(start))
}

impl Lowerer<'_> {
    /// Reports an entry that is neither in `table`, which is that of conditions or of effects by `access`, nor a scope.
    pub(super) fn unknown<M>(&mut self, table: &RowIndex<M>, entry: &ScriptEntry, access: Access) -> Refusal {
        if self.is_misplaced(entry) {
            return Refusal::Unknown;
        }
        let written = self.written(&entry.key);
        let warning =
            |problem: &str| Diagnostic::warning("unknown-key", format!("`{written}` {problem}")).at(entry.key.span);
        let (noun, outcome) = match access {
            Access::Read => ("a condition", "so what depends on it gets no odds"),
            Access::Write => ("an effect", "it is skipped"),
        };
        if matches!(entry.value, Value::Nothing) {
            self.diagnostics.push(warning("stands alone, with no `=`").label("it is skipped"));
            return Refusal::Slip(None);
        }
        if let Some((problem, help)) = self.misuse(entry, access) {
            self.diagnostics.push(warning(&problem).label(outcome).help(help));
            return Refusal::Unknown;
        }
        if self.is_an_undefined_scope(table, entry, access) {
            return Refusal::Undefined;
        }
        // Project Alice leaves out a condition that it does not know. That is safe to follow only where the word is a
        // slip for a known one: any other may be a word of the game that the tables lack.
        let may_be_a_slip = access == Access::Read && !entry.is_block();
        if let Some(meant) = table.keys().find(|key| may_be_a_slip && is_a_slip_for(entry.name(), key)) {
            self.diagnostics.push(warning("is not a condition").label("it is skipped").did_you_mean(Some(meant)));
            return Refusal::Slip(None);
        }
        let problem = match self.registry.class_of(entry.name()) {
            Some(class) => format!("is the name of {}, and not {noun}", class.one()),
            None if is_spelt_as_a_scope(entry.name()) => "is not a scope that portent knows".into(),
            None => format!("is not {noun}, or a name defined in the mod"),
        };
        let classes = CLASS_KEYS.into_iter().filter(|it| table.has(it.1) && it.0 != Class::Province);
        let names = classes.flat_map(|(class, _)| self.registry.names(class));
        let words = table.keys().chain(SCOPES.keys().filter(|_| entry.is_block())).map(|key| -> &str { key });
        self.diagnostics.unknown(warning(&problem).label(outcome), entry.name(), words.chain(names));
        Refusal::Unknown
    }

    /// If the key is a word of the game that is out of place: what is wrong, and what to do.
    fn misuse(&self, entry: &ScriptEntry, access: Access) -> Option<(String, String)> {
        let (name, written) = (entry.name(), self.written(&entry.key));
        if let Some((_, place)) = PLACES.iter().find(|place| place.0 == name) {
            return Some(("is out of place".into(), format!("it belongs {place}; check the braces around it")));
        }
        let holds_effects = ["random", "random_list", "if", "hidden_tooltip"].contains(&name);
        let opens_a_block = ["this", "from"].contains(&name) || self.key(&SCOPES, entry).is_some();
        let (problem, help) = match access {
            Access::Write if LOGIC.contains(&name) || (!opens_a_block && self.key(&CONDITIONS, entry).is_some()) => (
                "is a condition, but stands among effects",
                "conditions belong in a `trigger`, or in a scope's `limit = { ... }`".into(),
            ),
            Access::Read if holds_effects || self.key(&EFFECTS, entry).is_some() => (
                "is an effect, but stands among conditions",
                "effects belong in an `option`, or in a decision's `effect`".into(),
            ),
            _ if name == "random" => {
                ("has no `chance` that is a number", "write `random = { chance = 50 ... }`".into())
            }
            _ if holds_effects || opens_a_block || LOGIC.contains(&name) => {
                ("takes a block", format!("write `{written} = {{ ... }}`"))
            }
            _ => return None,
        };
        Some((problem.into(), help))
    }

    /// Warns if a block is plainly meant for a country, a province, a region or a type of pop, but names none.
    fn is_an_undefined_scope<M>(&mut self, table: &RowIndex<M>, entry: &ScriptEntry, access: Access) -> bool {
        let written = self.written(&entry.key);
        if !entry.is_block() || is_spelt_as_a_scope(entry.name()) {
            return false;
        }
        let is_numbered = written.rsplit_once('_').is_some_and(|(_, number)| number.parse::<u64>().is_ok());
        let shapes = [
            (entry.key.id().is_some(), Class::Province),
            (written.len() == 3 && !written.contains(char::is_lowercase), Class::Tag),
            (is_numbered, Class::Region),
        ];
        if let Some((_, class)) = shapes.into_iter().find(|shape| shape.0) {
            self.undefined(class, &entry.key, access.if_undefined());
            return true;
        }
        // A scope holds conditions or effects, where an unknown key holds fields of its own, such as `value`.
        let is_a_scope = entry.entries().iter().all(|inner| inner.is_block() || self.key(table, inner).is_some());
        if !is_a_scope || self.registry.class_of(entry.name()).is_some() {
            return false;
        }
        let message = format!("`{written}` is not a scope, or a region or pop type defined in the mod");
        let diagnostic = Diagnostic::warning("undefined-name", message).at(entry.key.span).label(access.if_undefined());
        let names = [Class::Region, Class::PopType].into_iter().flat_map(|class| self.registry.names(class));
        self.diagnostics.unknown(diagnostic, entry.name(), SCOPES.keys().map(|key| -> &str { key }).chain(names));
        self.context.uses.caveats.add(AssumptionId::Undefined);
        true
    }

    /// Warns if an entry is a definition, or a part of one, that a missing brace has put inside something else.
    pub(super) fn is_misplaced(&mut self, entry: &ScriptEntry) -> bool {
        let is_part = |entry: &ScriptEntry| {
            entry.is_block() && [DECISION_PARTS, EVENT_PARTS].as_flattened().contains(&entry.name())
        };
        let is_misplaced = is_part(entry) || entry.entries().iter().any(is_part);
        if is_misplaced {
            let message = format!("`{}` is inside a block that it cannot belong to", self.written(&entry.key));
            let diagnostic = Diagnostic::warning("brace", message).at(entry.key.span).label("so it is never read");
            self.diagnostics.push(diagnostic.help("look for a missing `}` above it, and one too many below"));
        }
        is_misplaced
    }
}
