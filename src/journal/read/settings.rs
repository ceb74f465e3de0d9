//! Preferences, domains and reverts: the entries about the reading itself.

use std::collections::BTreeSet;

use imbl::OrdSet;

use super::resolve::Cursor;
use super::{Call, JournalReader, misfit};
use crate::journal::syntax::{OrRefusal, keyword, unsupported};
use crate::journal::world::Aspect::{self, *};
use crate::journal::world::{Name, Role};
use crate::source::nearest;

const DEFAULT_ASPECTS: [Aspect; 5] = [Capabilities, Tokens, Positions, Mechanisms, Effects];
const WHOLE_CONTEXT: &[Aspect] = &[Capabilities, Tokens, Skills, Positions];

/// There is only one context, so `all-` and `current-` mean the same, and `common-` means nothing.
const ASPECTS: [(&str, &[Aspect]); 20] = [
    ("all-capabilities", &[Capabilities]),
    ("all-tokens", &[Tokens]),
    ("all-skills", &[Skills]),
    ("all-positions", &[Positions]),
    ("all-contexts", WHOLE_CONTEXT),
    ("mechanisms", &[Mechanisms]),
    ("effects", &[Effects]),
    ("exploration", &[Exploration]),
    ("graph", &[Graph]),
    ("primary", &[Positions]),
    ("current", WHOLE_CONTEXT),
    ("current-capabilities", &[Capabilities]),
    ("current-tokens", &[Tokens]),
    ("current-skills", &[Skills]),
    ("current-positions", &[Positions]),
    ("common", &[]),
    ("common-capabilities", &[]),
    ("common-tokens", &[]),
    ("common-skills", &[]),
    ("common-positions", &[]),
];

pub struct Preferences {
    pub reciprocals: bool,
    pub strict_mechanisms: bool,
    pub softer_checks: bool,
    revert_aspects: BTreeSet<Aspect>,
}

impl Default for Preferences {
    fn default() -> Self {
        Self {
            reciprocals: true,
            strict_mechanisms: false,
            softer_checks: false,
            revert_aspects: DEFAULT_ASPECTS.into(),
        }
    }
}

type Setter = fn(&mut Preferences, &str) -> OrRefusal<()>;

const PREFERENCES: [(&str, Setter); 4] = [
    ("reciprocals", |all, text| switch(text).map(|on| all.reciprocals = on)),
    ("strictMechanisms", |all, text| switch(text).map(|on| all.strict_mechanisms = on)),
    ("softerChecks", |all, text| switch(text).map(|on| all.softer_checks = on)),
    ("revertAspects", |all, text| aspects(text).map(|aspects| all.revert_aspects = aspects)),
];

fn switch(text: &str) -> OrRefusal<bool> {
    keyword(text, "a value for this preference", &[("on", true), ("off", false)])
}

fn aspects(text: &str) -> OrRefusal<BTreeSet<Aspect>> {
    if text.is_empty() {
        return Ok(DEFAULT_ASPECTS.into());
    }
    let lists = text.split_whitespace().map(|word| keyword(word, "something that can be reverted", &ASPECTS));
    Ok(lists.collect::<OrRefusal<Vec<_>>>()?.concat().into_iter().collect())
}

impl JournalReader<'_> {
    /// `P NAME VALUE`
    pub fn prefer(&mut self, call: &Call) -> OrRefusal<()> {
        let [name, value] = call.exactly()?;
        let set = name.parse(|text| keyword(text, "a preference", &PREFERENCES))?;
        value.parse(|text| set(&mut self.preferences, text))
    }

    /// `d NAME [singular]`, `d > NAME`, `d - NAME`
    pub fn choose_domain(&mut self, call: &Call) -> OrRefusal<()> {
        let (sign, word) = match call.take()? {
            ([sign], [Some(word)]) if sign.text == ">" || sign.text == "-" => (&*sign.text, word),
            ([word], [None]) => ("", word),
            ([word], [Some(kind)]) => {
                kind.parse(|text| match text {
                    "plural" | "spreading" => Err(unsupported(
                        &format!("a `{text}` domain"),
                        "a domain has one position; use a `singular` domain for each thing that moves",
                    )),
                    _ => keyword(text, "a kind of domain", &[("singular", ())]),
                })?;
                if self.names.has_role(self.names.find(&word.text), Role::Domain) {
                    let help = format!("switch to it with `d {}` alone", word.text);
                    return Err(misfit(format!("there already is a domain `{}`", word.text), help).at(word.span));
                }
                ("", word)
            }
        };
        let domain = self.name_in(word, Role::Domain)?;
        let active = &mut self.world.state.positions.active;
        match sign {
            "-" => drop(active.remove(&domain)),
            ">" => (*active, self.cursor.domain) = (OrdSet::unit(domain), domain),
            _ => (_, self.cursor.domain) = (active.insert(domain), domain),
        }
        Ok(())
    }

    /// `R [SLOT [ASPECT...]]`
    pub fn revert(&mut self, call: &Call) -> OrRefusal<()> {
        self.refuse_if_relative("R")?;
        let slot = call.arguments.first();
        let name = slot.map_or(Ok(Name::FIRST_SLOT), |word| self.name_in(word, Role::Text))?;
        let Some(saved) = self.slots.get(&name) else {
            let (text, known) = (&self.names[name], self.slots.keys().map(|&slot| &self.names[slot]));
            let problem = misfit(format!("nothing is saved in `{text}`"), format!("save first, with `A save {text}`"));
            let mut problem = problem.did_you_mean(nearest(text, known));
            problem.span = slot.map(|word| word.span);
            return Err(problem);
        };
        let lists = match call.arguments {
            [] | [_] => vec![self.preferences.revert_aspects.clone()],
            [_, words @ ..] => words.iter().map(|word| word.parse(aspects)).collect::<OrRefusal<_>>()?,
        };
        lists.into_iter().flatten().for_each(|aspect| self.world.restore(aspect, saved));
        let domain = self.world.position().map_or(self.cursor.domain, |at| self.world.graph[at].domain);
        self.cursor = Cursor { domain, ..Cursor::default() };
        Ok(())
    }
}
