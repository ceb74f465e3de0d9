//! Turns events and decisions into the model's, by the rows of the vocabulary.

mod condition;
mod effect;
mod event;
mod outline;
mod people;
mod scope_path;
mod tables;
mod text;
mod unknown;
mod unplayed;
mod value;
mod war;

use foldhash::HashMap;

pub use outline::{EventHeader, events_by_id, outline};

use super::env::Environment;
use super::fields::{Field, NATION, PROVINCE};
use super::read::localisation::Localisation;
use super::read::map::Map;
use super::read::registry::{Class, Registry};
use super::shorthand::*;
use super::start::WorldBuilder;
use super::uses::EventUses;
use super::vocabulary::{CLASS_KEYS, RowIndex, ScopeType};
use crate::model::{EventId, Expr, KindId, Site, Target};
use crate::paradox::syntax::{ScriptEntry, Word};
use crate::source::{Diagnostics, Sources};

/// Whom `THIS` and `FROM` mean in what is being lowered, and what it has used so far.
pub struct ScopeContext {
    /// Draws are addressed by this and their number.
    name: String,
    draws: u32,
    this: Expr,
    this_scope: ScopeType,
    /// `None` if nothing sends the event.
    from: Option<Expr>,
    is_decision: bool,
    /// Some effect of it is `change_tag`.
    changes_tag: bool,
    /// The option that is being lowered, counting from 0.
    option: Option<u32>,
    pub uses: EventUses,
}

impl ScopeContext {
    pub fn new(name: &str, this: Expr, this_scope: ScopeType) -> Self {
        let name = name.to_owned();
        Self {
            name,
            draws: 0,
            this,
            this_scope,
            from: None,
            is_decision: false,
            changes_tag: false,
            option: None,
            uses: EventUses::default(),
        }
    }

    fn this_country(&self) -> Expr {
        match self.this_scope {
            ScopeType::Country => self.this.clone(),
            _ => Field::Owner.seen_by(Target::This),
        }
    }
}

/// The country that sent the event, under its present tag; or the owner of the province that did, if one can have.
fn sender(may_be_a_province: bool) -> Expr {
    let id = ID.seen_by(Target::From);
    let country = Field::Successor.at(NATION, &id);
    if !may_be_a_province {
        return country;
    }
    either(ID.names_someone().at(PROVINCE, &id), Field::Owner.at(PROVINCE, &id), country)
}

pub struct Lowerer<'a> {
    pub builder: &'a mut WorldBuilder,
    pub env: &'a Environment,
    pub registry: &'a Registry,
    pub map: &'a Map,
    pub texts: &'a Localisation,
    pub sources: &'a Sources,
    pub diagnostics: &'a mut Diagnostics,
    /// By the id that scripts use: the first event that has it.
    pub ids: HashMap<(u64, KindId), EventId>,
    pub context: ScopeContext,
}

/// A key as the tables spell it, and the class of names that it is in, if any.
#[derive(Clone, Copy)]
struct Key<'e> {
    spelling: &'e str,
    class: Option<Class>,
}

impl<'a> Lowerer<'a> {
    /// A word as its author spelt it.
    fn written(&self, word: &Word) -> &'a str {
        self.sources.text(word.span).trim_matches('"')
    }

    fn site(&mut self) -> Site {
        self.context.draws += 1;
        site(&format!("{} {}", self.context.name, self.context.draws))
    }

    /// How a table has a key, if it does. Its own words come first.
    fn key<'e, M>(&self, table: &RowIndex<M>, entry: &'e ScriptEntry) -> Option<Key<'e>> {
        if table.has(entry.name()) && !entry.name().starts_with('<') {
            return Some(Key { spelling: entry.name(), class: None });
        }
        let is_one = |class: Class| self.registry.find(class, &value::canonical(class, &entry.key)).is_some();
        let (class, spelling) =
            CLASS_KEYS.into_iter().find(|&(class, spelling)| table.has(spelling) && is_one(class))?;
        Some(Key { spelling, class: Some(class) })
    }
}
