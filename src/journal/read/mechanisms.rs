//! Declares mechanisms, and binds the names in requirements and consequences.

use super::{Call, JournalReader, misfit};
use crate::journal::syntax::{self, Binder, EffectBinder, OrRefusal, Path};
use crate::journal::world::{DecisionId, Found, Home, Id, Mechanism, MechanismId, Name, Place, Region, Role, RuleId};
use crate::source::Diagnostic;

/// Binds one expression.
pub struct ExpressionBinder<'r, 'a> {
    pub reader: &'r mut JournalReader<'a>,
    /// Where the search for a mechanism without a prefix starts.
    pub starts: Vec<DecisionId>,
    /// Whether an unknown mechanism is declared. If not, it counts as `off`.
    pub declares: bool,
}

impl Binder for ExpressionBinder<'_, '_> {
    fn name(&mut self, text: &str, role: Role) -> OrRefusal<Name> {
        Ok(self.reader.names.add(text, role))
    }

    fn text(&mut self, text: &str) -> Name {
        self.reader.names.add(text, Role::Text)
    }

    fn mechanism(&mut self, path: &Path) -> OrRefusal<MechanismId> {
        let reader = &mut *self.reader;
        reader.check_work()?;
        let (name, region) = (reader.names.add(path.name, Role::Mechanism), reader.region(path)?);
        let graph = &reader.world.graph;
        let found = match region {
            Some(region) => graph.find_mechanism(name, graph.decisions_in(region)),
            None => graph.find_mechanism(name, self.starts.iter().copied()),
        };
        match found {
            Found::One(id) => Ok(id),
            Found::Nothing if self.declares => reader.assume_mechanism(name, region),
            Found::Nothing => Ok(MechanismId::MAX),
            Found::Several(first, second) => {
                let [first, second] = [first, second].map(|id| match graph[id].home {
                    Home::At(home) => reader.quote(home),
                    Home::Gone(label) => format!("`{}`", &reader.names[label]),
                });
                let help = format!("put its decision before the name, as `Decision::{}`", path.name);
                Err(misfit(format!("`{path}` could mean the mechanism at {first} or the one at {second}"), help))
            }
        }
    }
}

impl EffectBinder for ExpressionBinder<'_, '_> {
    fn place(&mut self, path: &Path) -> OrRefusal<Place> {
        self.reader.place(path)
    }

    fn new_rule(&mut self) -> RuleId {
        self.reader.serials.rules.next()
    }
}

impl<'a> JournalReader<'a> {
    /// The usual scope: around the current transition.
    pub fn scope(&mut self) -> ExpressionBinder<'_, 'a> {
        ExpressionBinder { starts: self.ends_of_current(), declares: true, reader: self }
    }

    /// Declares a mechanism that is used before any `m` entry for it.
    fn assume_mechanism(&mut self, name: Name, region: Option<Region>) -> OrRefusal<MechanismId> {
        let home = match region {
            Some(Region::Place(place)) => self.existing(place)?,
            _ => self.here()?,
        };
        let id = self.serials.mechanisms.next();
        self.world.graph.put_mechanism(id, Mechanism { name, home: Home::At(home), assumed: true });
        self.assumed_mechanisms.insert(name);
        if self.preferences.strict_mechanisms {
            self.warn(|reader| {
                let name = &reader.names[name];
                Diagnostic::warning("journal-mechanism", format!("the mechanism `{name}` has not been declared"))
                    .help(format!("check its spelling, or declare it first with `m {name}:off`"))
            });
        }
        Ok(id)
    }

    /// Where a search for a mechanism starts, unless its name has a prefix.
    fn ends_of_current(&self) -> Vec<DecisionId> {
        match self.try_current().map(|id| &self.world.graph[id]) {
            Some(transition) => vec![transition.source, transition.destination],
            None => Vec::from_iter(self.try_here()),
        }
    }

    /// `m [D::]NAME:STATE`
    pub fn declare_mechanism(&mut self, call: &Call) -> OrRefusal<()> {
        let [word] = call.exactly()?;
        word.parse(|text| {
            let (path, state) = syntax::mechanism_state(text)?;
            let (name, state) = (self.names.add(path.name, Role::Mechanism), self.names.add(state, Role::State));
            let (home, starts) = match path.parent() {
                Some(prefix) => self.place(&prefix).and_then(|place| self.existing(place)).map(|at| (at, vec![at]))?,
                None if path.is_bare() => (self.here()?, self.ends_of_current()),
                None => return Err(misfit("a domain alone is no place for a mechanism", "name a decision too")),
            };
            let graph = &self.world.graph;
            let found = self.assumed_mechanisms.contains(&name).then(|| graph.find_mechanism(name, starts.into_iter()));
            let at_home = graph.mechanisms_at(home, Some(name)).next();
            let claimed = at_home.or(found.and_then(Found::only)).filter(|&id| graph[id].assumed);
            if at_home.is_some() && claimed.is_none() {
                let message = format!("{} already has a mechanism `{}`", self.quote(home), path.name);
                return Err(misfit(message, format!("change its state with `A set {text}`")));
            }
            let id = claimed.unwrap_or_else(|| self.serials.mechanisms.next());
            self.world.graph.put_mechanism(id, Mechanism { name, home: Home::At(home), assumed: false });
            self.world.state.set_mechanism(id, state);
            Ok(())
        })
    }

    fn region(&mut self, path: &Path) -> OrRefusal<Option<Region>> {
        let region = match (path.parent(), path.domain) {
            (Some(prefix), _) => self.place(&prefix).map(|place| self.world.graph.region_of(place))?,
            (None, Some(domain)) => Region::Domain(self.names.find(domain)),
            (None, None) => return Ok(None),
        };
        match (self.world.graph.decisions_in(region).next(), region) {
            (Some(_), _) => Ok(Some(region)),
            (None, Region::Place(place)) => Err(self.no_such(place)),
            (None, _) => Err(misfit(format!("the prefix of `{path}` matches no decision"), "correct it or remove it")),
        }
    }
}
