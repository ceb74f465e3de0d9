//! What a project's files declare, as far as is needed to tell what a name stands for.

use foldhash::{HashMap, HashSet};

use super::headings::Heading;
use super::mentions::Named;
use crate::model::{KindId, Names};

pub struct Declared {
    /// The world and the nations first. The others need not be in the model's order.
    kinds: Names,
    /// By name: each kind that has one, and the kind that it links to.
    variables: HashMap<String, Vec<(KindId, Option<KindId>)>>,
    pub entities: HashMap<String, KindId>,
    pub journals: HashSet<String>,
    /// Of several, the last mod's.
    headings: HashMap<(Named, String), Heading>,
}

impl Default for Declared {
    fn default() -> Self {
        let (kinds, variables, entities, journals, headings) = Default::default();
        let mut declared = Self { kinds, variables, entities, journals, headings };
        ["world", "nation"].into_iter().for_each(|noun| _ = declared.add_kind(noun));
        declared
    }
}

impl Declared {
    pub fn add_kind(&mut self, noun: &str) -> KindId {
        KindId::new(self.kinds.intern(noun))
    }

    pub fn kind(&self, noun: &str) -> Option<KindId> {
        self.kinds.find(noun).map(KindId::new)
    }

    pub fn noun(&self, kind: KindId) -> &str {
        self.kinds.name(kind.index())
    }

    /// Those of entities, so not the world's.
    pub fn nouns(&self) -> impl Iterator<Item = &str> {
        self.kinds.iter().skip(KindId::NATION.index())
    }

    pub fn add_variable(&mut self, kind: KindId, name: &str, links_to: Option<KindId>) {
        self.variables.entry(name.to_owned()).or_default().push((kind, links_to));
    }

    pub fn has_variable(&self, kind: KindId, name: &str) -> bool {
        self.variable(kind, name).is_some_and(|found| found.0 == kind)
    }

    /// The kind that has a variable, and the kind that it links to. Where `kind` has none, another entity's will do.
    pub fn variable(&self, kind: KindId, name: &str) -> Option<(KindId, Option<KindId>)> {
        let mut all = self.variables.get(name)?.iter().copied();
        let own = all.clone().filter(|it| it.0 == kind).max();
        own.or_else(|| all.find(|it| it.0 != KindId::WORLD))
    }

    pub fn add_heading(&mut self, heading: &Heading) {
        if let (Some(subject), Some((_, name))) = (heading.defines(), &heading.name) {
            self.headings.insert((subject, name.clone()), heading.clone());
        }
    }

    pub fn heading(&self, subject: Named, name: &str) -> Option<&Heading> {
        self.headings.get(&(subject, name.to_owned()))
    }

    /// The kind that an item is for. An answer to a hook is for that of the hook.
    pub fn subject_of(&self, heading: &Heading) -> KindId {
        let noun = heading.kind.as_ref().or_else(|| self.with_parameters(heading).kind.as_ref());
        noun.and_then(|noun| self.kind(noun)).unwrap_or(KindId::NATION)
    }

    /// The heading that lists an item's parameters: its own, or that of the hook which it answers.
    pub fn with_parameters<'h>(&'h self, heading: &'h Heading) -> &'h Heading {
        let hook = heading.name.as_ref().filter(|_| heading.keyword == "on");
        hook.and_then(|(_, name)| self.heading(Named::Hook, name)).unwrap_or(heading)
    }
}
