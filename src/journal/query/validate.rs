//! Checks a query's names against a journal, and finds what they mean in one of its worlds.

use std::collections::BTreeSet;

use foldhash::HashSet;

use super::Query;
use crate::journal::Journal;
use crate::journal::labels::plain_label;
use crate::journal::syntax::{self, Binder, OrRefusal, Path, excerpt};
use crate::journal::world::{Address, DecisionId, Found, Graph, Home, Id, MechanismId, Name, Names, Place, Role};
use crate::source::{Diagnostic, nearest};

pub fn place_of(names: &Names, path: &Path) -> Place {
    let (domain, zone) = (path.domain.map(|text| names.find(text)), path.prefixes.first().map(|text| names.find(text)));
    Place::Address(Address { domain, zone, name: names.find(path.name) })
}

/// A query has no place to search outwards from, so a prefix must hold the mechanism itself.
pub fn mechanisms_at<'a>(graph: &'a Graph, names: &Names, path: &Path) -> Box<dyn Iterator<Item = MechanismId> + 'a> {
    let name = names.find(path.name);
    match (path.parent(), path.domain.map(|domain| names.find(domain))) {
        (None, None) => Box::new(graph.mechanisms_named(name)),
        (None, Some(domain)) => Box::new(graph.mechanisms_where(name, move |home| graph[home].domain == domain)),
        (Some(prefix), _) => {
            let region = graph.region_of(place_of(names, &prefix));
            if graph.mechanisms_named(name).nth(1).is_none() {
                return Box::new(graph.mechanisms_where(name, move |home| graph.is_in_region(home, region)));
            }
            // There may be a namesake in every zone, so go through the prefix's decisions instead.
            let homes = BTreeSet::from_iter(graph.decisions_in(region));
            Box::new(homes.into_iter().flat_map(move |home| graph.mechanisms_at(home, Some(name))))
        }
    }
}

fn unknown<'a>(message: String, text: &str, known: impl IntoIterator<Item = &'a str>) -> Diagnostic {
    Diagnostic::error("journal-unknown-name", message)
        .help("`portent journal FILE` shows what the journal holds")
        .did_you_mean(nearest(text, known))
}

impl Journal {
    /// Checks that a query's names mean something at some step. The diagnostic has no span.
    pub fn validate(&self, query: &Query) -> Result<(), Diagnostic> {
        match query {
            Query::Step | Query::Position | Query::Ended => Ok(()),
            Query::Visited(text) | Query::Seen(text) | Query::Reachable(text) => self.known_decisions(text).map(drop),
            Query::HasCapability(text) => self.known_name(text, Role::Capability).map(drop),
            Query::Tokens(text) => self.known_name(text, Role::Token).map(drop),
            Query::Mechanism(text) => Validator(self).mechanism(&syntax::path(text, 2)?).map(drop),
            Query::Satisfies(text) => syntax::requirement(text, &mut Validator(self)).map(drop).map_err(|(_, why)| why),
            Query::CanTake(decision, way) => self.known_exit(decision, way),
            Query::InZone(text) => self.known_name(text, Role::Zone).map(drop),
            Query::ZoneExplored(text) => match self.world.graph.zone_named(self.names.find(text)) {
                Some(_) => Ok(()),
                None => {
                    let known = self.world.graph.zones.iter().map(|(_, zone)| &self.names[zone.name]);
                    Err(unknown(format!("the journal ends with no zone `{}`", excerpt(text)), text, known))
                }
            },
        }
    }

    fn known_name(&self, text: &str, role: Role) -> OrRefusal<Name> {
        Some(self.names.find(text)).filter(|&name| self.names.has_role(name, role)).ok_or_else(|| {
            unknown(format!("the journal has no {} `{}`", role.noun(), excerpt(text)), text, self.names.with_role(role))
        })
    }

    fn known_prefixes(&self, path: &Path) -> OrRefusal<()> {
        path.domain.map(|domain| self.known_name(domain, Role::Domain)).transpose()?;
        path.prefixes.first().map(|zone| self.known_name(zone, Role::Zone)).transpose().map(drop)
    }

    /// The decision that a path means at the end, and those that bore its name only earlier.
    fn known_decisions(&self, text: &str) -> OrRefusal<HashSet<DecisionId>> {
        let (path, graph, namings) = (syntax::path(text, 1)?, &self.world.graph, &self.record.namings);
        let name = self.names.find(path.name);
        let bearers = run_of(namings, name, |naming| naming.1).iter().map(|naming| naming.0);
        let has_lost_it = |&id: &DecisionId| graph.decisions.get(id).is_none_or(|decision| decision.name != Some(name));
        let mut meant: HashSet<_> = bearers.filter(has_lost_it).collect();
        let label = |id| plain_label(graph, &self.names, id);
        match (Found::among(graph.matching(place_of(&self.names, &path))), graph.decisions_named(name).next()) {
            (Found::One(id), _) => drop(meant.insert(id)),
            (Found::Several(first, second), _) => return Err(ambiguous(text, label(first), label(second))),
            (Found::Nothing, _) if !meant.is_empty() => self.known_prefixes(&path)?,
            (Found::Nothing, elsewhere) => {
                let known = namings.iter().map(|&(_, name)| &self.names[name]);
                let problem = unknown(format!("the journal has no decision `{}`", excerpt(text)), path.name, known);
                return Err(problem.did_you_mean(elsewhere.map(label).as_deref()));
            }
        }
        Ok(meant)
    }

    fn known_exit(&self, decision: &str, way: &str) -> OrRefusal<()> {
        let sources = self.known_decisions(decision)?;
        let exits_of = |&source: &DecisionId| run_of(&self.record.exits, source, |exit| exit.0);
        let exits = || sources.iter().flat_map(exits_of).map(|exit| &self.names[exit.1]);
        match exits().any(|exit| exit == way) {
            true => Ok(()),
            false => Err(unknown(format!("`{decision}` never has a transition `{}`", excerpt(way)), way, exits())),
        }
    }
}

/// The items with this key, in a list that is sorted by it.
fn run_of<T, K: Ord>(sorted: &[T], key: K, key_of: impl Fn(&T) -> K) -> &[T] {
    &sorted[sorted.partition_point(|item| key_of(item) < key)..sorted.partition_point(|item| key_of(item) <= key)]
}

fn ambiguous(text: &str, first: String, second: String) -> Diagnostic {
    Diagnostic::error("journal-ambiguous-name", format!("`{text}` could mean `{first}` or `{second}`"))
        .help("write it with its prefix, as shown here")
}

/// Accepts only names that the journal uses in the same role.
struct Validator<'a>(&'a Journal);

impl Binder for Validator<'_> {
    fn name(&mut self, text: &str, role: Role) -> OrRefusal<Name> {
        self.0.known_name(text, role)
    }

    fn text(&mut self, text: &str) -> Name {
        self.0.names.find(text)
    }

    fn mechanism(&mut self, path: &Path) -> OrRefusal<MechanismId> {
        let (graph, names) = (&self.0.world.graph, &self.0.names);
        let name = self.0.known_name(path.name, Role::Mechanism)?;
        let label = |id: MechanismId| match graph[id].home {
            Home::At(home) => format!("{}::{}", plain_label(graph, names, home), path.name),
            Home::Gone(_) => path.name.to_owned(),
        };
        match (Found::among(mechanisms_at(graph, names, path)), graph.mechanisms_named(name).next()) {
            (Found::One(id), _) => Ok(id),
            (Found::Several(first, second), _) => Err(ambiguous(&path.to_string(), label(first), label(second))),
            (Found::Nothing, Some(elsewhere)) => {
                let problem = unknown(format!("the journal has no mechanism `{path}`"), "", []);
                Err(problem.did_you_mean(Some(&label(elsewhere))))
            }
            // A revert of the graph has removed it, but it was there at some step.
            (Found::Nothing, None) => Ok(MechanismId::MAX),
        }
    }
}

/// Binds a requirement to the graph of one step. What is not known yet is not held, and `off`.
pub struct AtStep<'a> {
    pub graph: &'a Graph,
    pub names: &'a Names,
}

impl Binder for AtStep<'_> {
    fn name(&mut self, text: &str, _: Role) -> OrRefusal<Name> {
        Ok(self.text(text))
    }

    fn text(&mut self, text: &str) -> Name {
        self.names.find(text)
    }

    fn mechanism(&mut self, path: &Path) -> OrRefusal<MechanismId> {
        Ok(mechanisms_at(self.graph, self.names, path).next().unwrap_or(MechanismId::MAX))
    }
}
