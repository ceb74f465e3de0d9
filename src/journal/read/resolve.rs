//! The cursor, and what the names in an entry refer to.

use foldhash::HashMap;

use super::{JournalReader, misfit};
use crate::journal::labels::plain_label;
use crate::journal::syntax::{self, OrRefusal, Path, Word, is_integer};
use crate::journal::world::{Address, DecisionId, Found, Id, Name, Place, Role, Status, TransitionId};
use crate::source::{Diagnostic, nearest};

/// With `softerChecks` a suggestion is looked for once per warning, so it must be quick.
const MAX_NAMES_COMPARED: usize = 2000;

/// What entries apply to. Its ids may have been merged or deleted since, and are checked when used.
pub struct Cursor {
    pub domain: Name,
    /// Filled only in relative mode. Otherwise here is the domain's position.
    pub decisions: HashMap<Name, DecisionId>,
    pub transitions: HashMap<Name, TransitionId>,
}

impl Default for Cursor {
    fn default() -> Self {
        Self { domain: Name::MAIN, decisions: HashMap::default(), transitions: HashMap::default() }
    }
}

impl JournalReader<'_> {
    pub fn try_here(&self) -> Option<DecisionId> {
        match self.cursor.decisions.get(&self.cursor.domain) {
            Some(&decision) => self.world.graph.survivor(decision),
            None => self.world.position_in(self.cursor.domain),
        }
    }

    pub fn here(&self) -> OrRefusal<DecisionId> {
        self.try_here().ok_or_else(|| {
            misfit("the explorer is nowhere at this point", "put them somewhere first, with `S NAME` or `p NAME`")
        })
    }

    pub fn try_current(&self) -> Option<TransitionId> {
        self.world.graph.surviving_transition(*self.cursor.transitions.get(&self.cursor.domain)?)
    }

    pub fn current(&self) -> OrRefusal<TransitionId> {
        self.try_current().ok_or_else(|| {
            misfit("there is no current transition", "put this entry after the `o`, `x`, `t` or `a` that it is about")
        })
    }

    pub fn reciprocal_of(&self, id: TransitionId) -> OrRefusal<TransitionId> {
        self.world.graph[id].reciprocal.ok_or_else(|| {
            let message = format!("{} is one-way, so it has no reciprocal", self.quote_transition(id));
            misfit(message, "name the way back where it is first mentioned, as in `x north Cape south`")
        })
    }

    pub fn make_current(&mut self, transition: TransitionId) {
        self.cursor.transitions.insert(self.cursor.domain, transition);
    }

    pub fn quote(&self, decision: DecisionId) -> String {
        format!("`{}`", plain_label(&self.world.graph, &self.names, decision))
    }

    pub fn quote_transition(&self, id: TransitionId) -> String {
        let transition = &self.world.graph[id];
        format!("`{}` at {}", &self.names[transition.name], self.quote(transition.source))
    }

    pub fn name_in(&mut self, word: &Word, role: Role) -> OrRefusal<Name> {
        Ok(self.names.add(word.parse(syntax::name)?, role))
    }

    pub fn decision_name(&mut self, text: &str) -> OrRefusal<Name> {
        if is_integer(text) {
            let help = format!("add a letter, as in `room{}`", text.trim_start_matches(['-', '+']));
            return Err(Diagnostic::error("journal-syntax", "a whole number cannot name a decision").help(help));
        }
        Ok(self.names.add(text, Role::Decision))
    }

    /// A decision as written: missing parts match anything.
    pub fn place_in(&mut self, word: &Word) -> OrRefusal<Place> {
        word.parse(|text| self.place(&syntax::path(text, 1)?))
    }

    /// A decision near here: the missing parts are those of here.
    pub fn nearby_place_in(&mut self, word: &Word) -> OrRefusal<Place> {
        let mut place = self.place_in(word)?;
        if let Place::Address(address) = &mut place {
            let graph = &self.world.graph;
            let here = self.try_here().map(|here| &graph[here]);
            let home = here.map_or(self.cursor.domain, |here| here.domain);
            if *address.domain.get_or_insert(home) == home && address.zone.is_none() {
                let zones = graph.meter.counting(here.into_iter().flat_map(|here| &here.zones));
                let lowest = zones.map(|&zone| &graph[zone]).min_by_key(|zone| (zone.level, &self.names[zone.name]));
                address.zone = lowest.map(|zone| zone.name);
            }
        }
        Ok(place)
    }

    pub fn find(&self, place: Place) -> OrRefusal<Option<DecisionId>> {
        match (Found::among(self.world.graph.matching(place)), place) {
            (Found::Several(first, second), _) => Err(misfit(
                format!("this could mean {} or {}", self.quote(first), self.quote(second)),
                "put its zone before the name, as `Zone::name`, or rename one of them with `N`",
            )),
            (Found::Nothing, Place::Exactly(_)) => Err(self.no_such(place)),
            (found, _) => Ok(found.only()),
        }
    }

    pub fn existing(&self, place: Place) -> OrRefusal<DecisionId> {
        self.find(place)?.ok_or_else(|| self.no_such(place))
    }

    pub fn no_such(&self, place: Place) -> Diagnostic {
        let graph = &self.world.graph;
        let Place::Address(Address { name, .. }) = place else {
            return misfit("that decision has been deleted", "refer to one that still exists");
        };
        let text = &self.names[name];
        if let Some(elsewhere) = graph.decisions_named(name).next() {
            let help = format!("did you mean {}?", self.quote(elsewhere));
            return misfit(format!("there is no decision `{text}` in that zone and domain"), help);
        }
        let recent = self.record.namings.iter().rev().take(MAX_NAMES_COMPARED);
        let known = recent.filter_map(|&(id, _)| Some(&self.names[graph.decisions.get(id)?.name?]));
        misfit(format!("there is no decision `{text}`"), "reach it first with `x`, or make it with `pd`")
            .did_you_mean(nearest(text, known))
    }

    /// The decision at a place, made if there is none. `word` is where the place is written.
    pub fn find_or_make(&mut self, place: Place, word: &Word, confirmed: bool) -> OrRefusal<(DecisionId, bool)> {
        match (word.parse(|_| self.find(place))?, place) {
            (None, Place::Address(address)) => Ok((self.make_decision(address, confirmed), true)),
            _ => Ok((self.existing(place)?, false)),
        }
    }

    pub fn make_unnamed(&mut self, domain: Name, confirmed: bool) -> DecisionId {
        let id = self.serials.decisions.next();
        self.world.graph.add_decision(id, domain, confirmed);
        id
    }

    pub fn make_decision(&mut self, address: Address, confirmed: bool) -> DecisionId {
        let id = self.make_unnamed(self.cursor.domain, confirmed);
        self.give_address(id, address);
        id
    }

    pub fn give_address(&mut self, id: DecisionId, Address { domain, zone, name }: Address) {
        self.give_name(id, name);
        if let Some(domain) = domain {
            self.world.graph[id].domain = domain;
        }
        if let Some(zone) = zone {
            let zone = self.zone_or_new(zone);
            self.world.graph.leave_zones(id);
            self.world.graph.join_zone(id, zone);
        }
    }

    pub fn give_name(&mut self, id: DecisionId, name: Name) {
        self.world.graph.rename_decision(id, Some(name));
        self.record.namings.push((id, name));
    }

    /// `endings//NAME`, made and raised to `noticed` if need be.
    pub fn ending(&mut self, word: &Word) -> OrRefusal<(DecisionId, Place)> {
        let name = self.decision_name_in(word)?;
        let domain = Some(self.names.add("endings", Role::Domain));
        let place = Place::Address(Address { domain, zone: None, name });
        let (ending, _) = self.find_or_make(place, word, false)?;
        self.world.state.raise(ending, Status::Noticed);
        Ok((ending, place))
    }

    pub fn exit_named(&self, source: DecisionId, name: Name) -> OrRefusal<TransitionId> {
        self.world.graph.exit(source, name).ok_or_else(|| self.no_such_exit(source, name))
    }

    pub fn no_such_exit(&self, source: DecisionId, name: Name) -> Diagnostic {
        let known = self.world.graph[source].exits.keys().map(|&exit| &self.names[exit]);
        let message = format!("{} has no transition `{}`", self.quote(source), &self.names[name]);
        misfit(message, "note it first with `o`; `? destinations` lists the transitions that there are")
            .did_you_mean(nearest(&self.names[name], known.take(MAX_NAMES_COMPARED)))
    }

    pub fn exit_in(&mut self, source: DecisionId, word: &Word) -> OrRefusal<TransitionId> {
        let name = self.name_in(word, Role::Transition)?;
        word.parse(|_| self.exit_named(source, name))
    }

    pub fn place(&mut self, path: &Path) -> OrRefusal<Place> {
        if let Some(id) = path.name.parse().ok().filter(|&id| path.is_bare() && self.aliases.has_handed_out(id)) {
            return Ok(Place::Exactly(DecisionId::from_index(id)));
        }
        let domain = path.domain.map(|domain| self.names.add(domain, Role::Domain));
        let zone = path.prefixes.first().map(|zone| self.names.add(zone, Role::Zone));
        Ok(Place::Address(Address { domain, zone, name: self.decision_name(path.name)? }))
    }
}
