//! Links that have an inverse: which two belong together, and starting values on which both sides agree.

use std::collections::{BTreeMap, BTreeSet};

use foldhash::HashMap;
use toml::Value as Toml;

use super::WorldAssembler;
use crate::load::values;
use crate::model::{KindId, Symbol, Type, Value, VariableId, World};
use crate::source::{Diagnostic, Diagnostics, Span};

impl WorldAssembler<'_> {
    /// Joins a link to the variable that it names as its inverse. One that is not declared is made, as a set.
    pub(super) fn pair(&mut self, link: VariableId, inverse: &str, span: Span) -> Result<(), Diagnostic> {
        let refuse = |message: String| Diagnostic::error("inverse", message).at(span);
        let declared = self.world.variable(link).clone();
        let (name, target) = (&declared.name, declared.refers_to.unwrap_or(KindId::NATION));
        if declared.kind == KindId::WORLD {
            return Err(refuse("nothing can link back to the world".into()).help("remove `inverse`"));
        }
        let noun = self.world.kind(declared.kind).noun.to_string();
        let made = Toml::Table([("links".to_owned(), Toml::from(noun.as_str()))].into_iter().collect());
        let found = self.variable_named(target, inverse).or_else(|| self.declare(target, inverse, span, &made));
        let Some(back) = found else { return Ok(()) };

        let Some(place) = self.by_name[&(target, inverse.to_owned())].1 else {
            return Err(
                refuse(format!("`{inverse}` is built in, so it cannot be an inverse")).help("choose another name")
            );
        };
        let refuse = |message: String| match place == span {
            true => refuse(message),
            false => refuse(message).related(place, format!("`{inverse}` is declared here")),
        };
        if self.world.variable(back).refers_to != Some(declared.kind) {
            let holds = values::described(self.world.variable(back), &self.world);
            let help = format!("declare it with `link = \"{noun}\"` or `links = \"{noun}\"`, or choose another name");
            return Err(refuse(format!("`{inverse}` cannot lead back along `{name}`: it is {holds}")).help(help));
        }
        for (side, other) in [(link, back), (back, link)] {
            let side = self.world.variable(side);
            if let Some(taken) = side.inverse.filter(|taken| *taken != other) {
                let [taken, other] = [taken, other].map(|id| &self.world.variable(id).name);
                let message = format!("`{}` cannot be the inverse of both `{taken}` and `{other}`", side.name);
                return Err(refuse(message).help("let the two sides name each other, and no third variable"));
            }
            if !targets(&side.default).is_empty() {
                let message = format!("`{}` has an inverse, so it cannot have a default", side.name);
                return Err(refuse(message).help("give each entity its own value in the scenario"));
            }
        }
        self.world.variables[link.index()].inverse = Some(back);
        self.world.variables[back.index()].inverse = Some(link);
        Ok(())
    }

    /// A member belongs to the nation that its `owner` names. Failing that, a link to a nation which has an inverse
    /// will do if it has no equal, and one whose inverse is a set comes first.
    pub(super) fn find_owners(&mut self) {
        let mut candidates: BTreeMap<KindId, BTreeMap<u8, Vec<VariableId>>> = BTreeMap::new();
        for (&(kind, _), &(id, place)) in &self.by_name {
            let link = self.world.variable(id);
            let rank = match link.inverse.map(|back| self.world.variable(back).of_type) {
                _ if link.name == "owner" => 0,
                Some(Type::Set) => 1,
                Some(_) => 2,
                None => continue,
            };
            let is_to_a_nation = link.of_type == Type::String && link.refers_to == Some(KindId::NATION);
            if kind > KindId::NATION && place.is_some() && is_to_a_nation {
                candidates.entry(kind).or_default().entry(rank).or_default().push(id);
            }
        }
        for (kind, by_rank) in candidates {
            if let Some(&[link]) = by_rank.values().next().map(Vec::as_slice) {
                self.world.kinds[kind.index()].owner.get_or_insert(link);
            }
        }
    }
}

/// The value that a file or a setting gives to one side of a link.
pub(super) struct StatedLink {
    pub entity: Symbol,
    pub link: VariableId,
    pub value: Value,
    pub span: Span,
}

/// One entity's value of one link.
type Side = (VariableId, Symbol);

/// Replaces those sides' values, and keeps the other sides in step. Together they may add to a set, but must agree on
/// a link that holds one entity.
pub(super) fn apply(stated: &[StatedLink], world: &mut World, diagnostics: &mut Diagnostics) {
    let mut links = Links { world, changed: BTreeMap::new() };
    stated.iter().for_each(|it| links.clear((it.link, it.entity)));
    let mut claims: HashMap<Side, (Symbol, Span)> = HashMap::default();
    for &StatedLink { entity, link, ref value, span } in stated {
        let mut agrees = |side: Side, target: Symbol, world: &World| {
            if world.variable(side.0).of_type == Type::Set {
                return true;
            }
            let (earlier, first) = *claims.entry(side).or_insert((target, span));
            diagnostics.extend((earlier != target).then(|| conflict(side, [(earlier, first), (target, span)], world)));
            earlier == target
        };
        if targets(value).is_empty() {
            agrees((link, entity), Symbol::NOBODY, links.world);
        }
        for target in targets(value) {
            if agrees((link, entity), target, links.world) && agrees(links.back(link, target), entity, links.world) {
                links.join((link, entity), target);
            }
        }
    }
    for ((link, entity), targets) in links.changed {
        let value = match world.variable(link).of_type {
            Type::Set => Value::Set(targets.into_iter().collect()),
            _ => Value::Scalar(targets.first().unwrap_or(&Symbol::NOBODY).value()),
        };
        let values = &mut world.entities[entity.index()].values;
        values.retain(|given| given.0 != link);
        values.push((link, value));
    }
}

fn conflict((link, entity): Side, [first, second]: [(Symbol, Span); 2], world: &World) -> Diagnostic {
    let named = |it: Symbol| if it == Symbol::NOBODY { "nobody".into() } else { format!("`{}`", world.text(it)) };
    let link = world.variable(link);
    let message =
        format!("the `{}` of {} cannot be both {} and {}", link.name, named(entity), named(first.0), named(second.0));
    let mut diagnostic = Diagnostic::error("link-conflict", message).at(second.1);
    if first.1 != second.1 {
        let made = |it: Symbol| format!("this makes it {}", named(it));
        diagnostic = diagnostic.label(made(second.0)).related(first.1, made(first.0));
    }
    diagnostic.help("give only one of them; the other side of a link is filled in for you")
}

fn targets(value: &Value) -> Vec<Symbol> {
    match value {
        Value::Set(members) => members.clone(),
        &Value::Scalar(id) if id != Symbol::NOBODY.value() => vec![Symbol::from_value(id)],
        _ => Vec::new(),
    }
}

/// A world's links, with changes that are yet to be written into it.
struct Links<'w> {
    world: &'w World,
    changed: BTreeMap<Side, BTreeSet<Symbol>>,
}

impl Links<'_> {
    fn back(&self, link: VariableId, target: Symbol) -> Side {
        (self.world.variable(link).inverse.unwrap_or(link), target)
    }

    fn held(&mut self, side: Side) -> &mut BTreeSet<Symbol> {
        let world = self.world;
        self.changed.entry(side).or_insert_with(|| targets(world.starting_value(side.1, side.0)).into_iter().collect())
    }

    fn clear(&mut self, side: Side) {
        for target in std::mem::take(self.held(side)) {
            self.held(self.back(side.0, target)).remove(&side.1);
        }
    }

    fn join(&mut self, side: Side, target: Symbol) {
        let back = self.back(side.0, target);
        for end in [side, back] {
            if self.world.variable(end.0).of_type != Type::Set {
                self.clear(end);
            }
        }
        self.held(side).insert(target);
        self.held(back).insert(side.1);
    }
}
