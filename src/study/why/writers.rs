//! What could give a thing the value that a condition wants of it, and what there is to say about that.

use super::answer::Remark;
use super::event_stats::sole_entity;
use super::observations::Observations;
use super::reads::{Want, constant};
use super::wording::{MAX_NAMED, Wording, some_of};
use crate::model::{
    Binary, Expr, ExprKind, KindId, Marker, ModifierId, NOT_STARTED, Owner, StatementKind, Symbol, Type, Value,
    VariableId, World, WriteKind,
};
use crate::source::{Span, count_of, excerpt, list_of, nearest, number};
use crate::study::links::{Recipient, WriteSite, is_a_copy};

/// Of a variable that more statements than this change, no few say anything.
const CROWD: usize = 100;

/// Whose a thing is.
#[derive(Clone, Copy)]
pub struct Whose {
    pub kind: Option<KindId>,
    pub entity: Option<Symbol>,
    /// Its values are told, so there is no need to say how it starts.
    pub is_measured: bool,
}

#[derive(Default)]
pub struct Supply<'m> {
    pub facts: Vec<Remark>,
    /// The fact that says most, if one does.
    pub key_fact: Option<String>,
    /// The statements that could help.
    pub helpers: Vec<WriteSite<'m>>,
    /// It may take several of them, so those that never run matter even if others do.
    pub adds_up: bool,
    /// There is no telling that the helpers are all there is, or that they would help.
    pub is_uncertain: bool,
    /// Nothing at all can help.
    pub is_fixed: bool,
}

impl Supply<'_> {
    pub fn state(&mut self, key_fact: String) {
        self.facts.push(Remark::plain(key_fact.clone()));
        self.key_fact.get_or_insert(key_fact);
    }
}

pub struct Writers<'a, 'm>(pub &'a Observations<'m>);

impl<'m> Writers<'_, 'm> {
    /// Whether a statement is for what the game does as time passes. It is pointed at, but not followed further back.
    fn is_a_stand_in(&self, site: &WriteSite) -> bool {
        site.owner == Owner::Rules && !self.0.model.game.is_absent()
    }

    /// The one entity that a statement can act on, if the scripts say.
    fn recipient(&self, site: &WriteSite) -> Option<Symbol> {
        match site.recipient {
            Recipient::Named(entity) => Some(entity),
            Recipient::Own => sole_entity(self.0.model.event(site.owner.event()?), self.0.model),
            Recipient::Unknown => None,
        }
    }

    /// Parts the statements that may act on an entity from the names of those that the rest are for.
    pub fn for_entity(
        &self,
        sites: impl Iterator<Item = WriteSite<'m>>,
        entity: Option<Symbol>,
    ) -> (Vec<WriteSite<'m>>, String) {
        let (near, far): (Vec<WriteSite>, Vec<WriteSite>) =
            sites.partition(|site| self.recipient(site).zip(entity).is_none_or(|(one, other)| one == other));
        (near, Wording(self.0).entities(far.iter().filter_map(|site| self.recipient(site))))
    }

    fn holders(&self, kind: KindId, entity: Option<Symbol>) -> impl Iterator<Item = Symbol> {
        let members =
            self.0.model.world.kind(kind).members().filter(move |&it| entity.is_none_or(|entity| entity == it));
        members.chain((kind == KindId::WORLD).then_some(Symbol::NOBODY))
    }

    fn sites(&self, write_kind: WriteKind, kind: Option<KindId>) -> impl Iterator<Item = WriteSite<'m>> {
        self.0.links.sites(write_kind).filter(move |site| kind.is_none_or(|kind| kind == site.kind))
    }

    pub fn of_modifier(&self, id: ModifierId, whose: Whose, want: Want) -> Supply<'m> {
        let (world, wording, mut supply) = (&self.0.model.world, Wording(self.0), Supply::default());
        let (marker, name) = world.marker_of(id);
        let holders = self.holders(whose.kind.unwrap_or(KindId::NATION), whose.entity);
        let holders = wording.entities(holders.filter(|it| world.entities[it.index()].modifiers.contains(&id)));
        let (adders, others) = self.for_entity(self.sites(WriteKind::Adds(id), whose.kind), whose.entity);
        let (removers, removed_elsewhere) =
            self.for_entity(self.sites(WriteKind::Removes(id), whose.kind), whose.entity);
        let is_wanted = want.as_truth() != Some(false);
        if !holders.is_empty() {
            let when = if self.0.model.resumed.is_some() { "in the save" } else { "from the start" };
            supply.state(format!("`{name}` is there {when}, for {holders}."));
            supply.key_fact.take_if(|_| is_wanted);
        } else if adders.is_empty() {
            supply.state(match whose.entity.filter(|_| !others.is_empty()) {
                Some(entity) => {
                    format!("`{name}` is only {} for {others}, not for {}.", marker.added(), wording.entity(entity))
                }
                None => self.unset(name, marker, whose.kind.unwrap_or(KindId::NATION)),
            });
        }
        let is_ever_there = !holders.is_empty() || adders.iter().any(|site| wording.owner_ran(site));
        let added = wording.sites(&adders, &format!("`{name}` is {} by", marker.added()), whose.entity);
        let removed = wording.sites(&removers, &format!("`{name}` is {} by", marker.removed()), whose.entity);
        let reverser = if is_wanted {
            removers.iter().any(|it| wording.owner_ran(it)).then(|| &removed[0])
        } else {
            added.first()
        };
        supply.key_fact = supply.key_fact.or(reverser.filter(|_| is_ever_there).map(|it| it.message.clone()));
        supply.facts.extend(added.into_iter().chain(removed.into_iter().filter(|_| is_ever_there || !is_wanted)));
        if !is_wanted && removers.is_empty() {
            let from = whose
                .entity
                .filter(|_| !removed_elsewhere.is_empty())
                .map(|it| format!(" from {}", wording.entity(it)));
            supply.facts.push(Remark::plain(format!(
                "No {} takes `{name}` away{}.",
                world.terms.remover,
                from.unwrap_or_default()
            )));
        }
        let (stand_ins, helpers): (Vec<WriteSite>, Vec<WriteSite>) =
            if is_wanted { adders } else { removers }.into_iter().partition(|site| self.is_a_stand_in(site));
        if !stand_ins.is_empty() {
            supply.key_fact = Some(format!("It comes from {}.", world.terms.rule));
        }
        supply.is_uncertain = is_wanted && !holders.is_empty() || !stand_ins.is_empty();
        Supply { is_fixed: helpers.is_empty() && !supply.is_uncertain && !is_ever_there, helpers, ..supply }
    }

    /// Each marker that some statement puts in place, with the kind of entity that gets it.
    fn markers(&self) -> impl Iterator<Item = (&'m str, Marker, KindId)> {
        let (world, links) = (&self.0.model.world, &self.0.links);
        let modifiers = (0..).map(ModifierId).take(world.modifiers.count()).flat_map(move |id| {
            let (marker, name) = world.marker_of(id);
            links.sites(WriteKind::Adds(id)).map(move |site| (name, marker, site.kind))
        });
        let is_raised =
            |id: VariableId| links.sites(WriteKind::Sets(id)).any(|it| helps(&it, id, Want::truth(true), world));
        let switches =
            world.variables_of(KindId::WORLD).filter(move |it| it.1.of_type == Type::Boolean && is_raised(it.0));
        modifiers.chain(
            switches.filter_map(|it| Some((it.1.name.as_str(), world.terms.spelling.world_marker?, KindId::WORLD))),
        )
    }

    /// Says that nothing puts a marker in place, and what may have been meant.
    fn unset(&self, name: &str, marker: Marker, kind: KindId) -> String {
        let world = &self.0.model.world;
        let called = |marker: Marker, kind: KindId| match kind {
            KindId::WORLD => format!("global {}", marker.noun()),
            KindId::NATION => format!("{} {}", world.terms.spelling.nation, marker.noun()),
            _ => format!("{} {}", world.kind(kind).noun, marker.noun()),
        };
        if let Some((_, other, its_kind)) = self.markers().find(|it| it.0 == name) {
            let (tested, given) = (called(marker, kind), called(other, its_kind));
            return format!("`{name}` is tested as a {tested}, but is only {} as a {given}.", other.added());
        }
        let alike = self.markers().filter(|it| it.1 == marker && it.2 == kind).map(|it| it.0);
        let hint = nearest(name, alike).map(|near| format!(" Did you mean `{near}`?")).unwrap_or_default();
        format!("{} {} `{name}`.{hint}", world.terms.spelling.nothing, marker.adds())
    }

    /// A local is no state that anything waits for. What it is given is read in its place.
    fn of_local(&self, id: VariableId) -> Supply<'m> {
        let (model, values) = (self.0.model, self.0.links.given_to(id));
        let name = &model.world.variable(id).name;
        // A front end names a local of its own after the text that it stands for.
        let is_written = |value: &&&Expr| value.span != Span::default() && model.sources.text(value.span) != name;
        let given = values.iter().filter(is_written).take(MAX_NAMED).map(|value| {
            Remark::at(format!("`{name}` is given `{}`.", excerpt(&model.sources, value.span)), value.span, model)
        });
        Supply { facts: given.collect(), ..Supply::default() }
    }

    /// `start` is the variable that tells when it was started.
    pub fn of_journal(&self, start: VariableId) -> Supply<'m> {
        let (helpers, mut supply): (Vec<_>, _) =
            (self.sites(WriteKind::Sets(start), None).collect(), Supply::default());
        supply.facts = Wording(self.0).sites(&helpers, "Its journal is started by", None);
        if *self.0.model.world.starting_value(Symbol::NOBODY, start) != Value::Scalar(NOT_STARTED) {
            return supply;
        }
        if helpers.is_empty() {
            supply.state("It reads a journal that nothing starts.".into());
        }
        Supply { is_fixed: helpers.is_empty(), helpers, ..supply }
    }

    pub fn of_variable(&self, id: VariableId, whose: Whose, want: Want) -> Supply<'m> {
        let (world, wording, mut supply) = (&self.0.model.world, Wording(self.0), Supply::default());
        let (variable, spelling) = (world.variable(id), &world.terms.spelling);
        let entity = whose.entity.filter(|entity| world.kind(variable.kind).members.contains(&entity.0));
        let all: Vec<_> = self.0.links.sites(WriteKind::Sets(id)).collect();
        let is_stood_in_for = all.iter().any(|site| self.is_a_stand_in(site));
        if variable.is_local && !self.0.model.game.variables.contains_key(&id) {
            return self.of_local(id);
        }
        if variable.is_internal {
            if is_stood_in_for || (variable.kind, variable.of_type) == (KindId::WORLD, Type::Number) {
                supply.facts.push(Remark::plain(format!("That comes from {}.", world.terms.rule)));
            }
            return supply;
        }
        let name = spelling.variable(variable);
        let starts = || self.holders(variable.kind, entity).map(|holder| world.starting_value(holder, id));
        let start = starts().next().filter(|&first| starts().all(|other| other == first));
        let starts_right = matches!(want, Want::Comparison(..))
            && starts().any(|start| matches!(*start, Value::Scalar(value) if want.accepts(value)));

        let (routines, direct): (Vec<WriteSite>, Vec<WriteSite>) = all.iter().partition(|site| site.is_a_routine());
        let is_new_anywhere = direct.iter().any(|site| helps(site, id, want, world) && !is_a_copy(site.statement))
            || self
                .holders(variable.kind, None)
                .any(|it| !matches!(*world.starting_value(it, id), Value::Scalar(value) if !want.accepts(value)));
        let (helpers, others) = self
            .for_entity(direct.iter().copied().filter(|site| is_new_anywhere && helps(site, id, want, world)), entity);
        let (changers, _) = self.for_entity(direct.into_iter(), entity);
        let marker =
            spelling.world_marker.filter(|_| (variable.kind, variable.of_type) == (KindId::WORLD, Type::Boolean));
        let is_stuck = helpers.is_empty() && routines.is_empty();
        supply.is_fixed = is_stuck;

        let of = entity.map(|entity| format!(" for {}", wording.entity(entity))).unwrap_or_default();
        let starts_so =
            start.and_then(|start| self.start(start, variable.of_type)).map(|it| format!("`{name}` starts {it}{of}"));
        let nothing = spelling.nothing.to_lowercase();
        match (want.only_value().filter(|_| variable.of_type == Type::String), marker) {
            (Some(text), _) if is_stuck && !is_new_anywhere => {
                supply.state(self.never_given(id, &name, Symbol::from_value(text)))
            }
            (_, Some(marker)) if is_stuck && !starts_right && want.as_truth() == Some(true) => {
                supply.state(self.unset(&name, marker, KindId::WORLD))
            }
            _ if is_stuck => {
                let verb = match (want.rises(), variable.of_type) {
                    _ if changers.is_empty() => "changes it",
                    (Some(true), Type::Set) => "adds what is needed",
                    (Some(true), Type::Number) => "raises it far enough",
                    (Some(false), Type::Number) => "lowers it far enough",
                    _ => "gives it a value that would do",
                };
                let elsewhere = if others.is_empty() { others } else { format!(", except for {others}") };
                supply.state(match &starts_so {
                    Some(start) => format!("{start}, and {nothing} {verb}{elsewhere}."),
                    None => format!("`{name}` has its starting value{of}, and {nothing} {verb}{elsewhere}."),
                });
            }
            _ if whose.is_measured => {}
            _ => supply.facts.extend(
                starts_so.clone().filter(|_| marker.is_none() || starts_right).map(|it| Remark::plain(it + ".")),
            ),
        }
        let (side, bound) = if want.rises() == Some(false) { ("min", variable.min) } else { ("max", variable.max) };
        if want.rises().is_some() && !helpers.is_empty() && !want.accepts(bound) && bound.is_finite() {
            supply.state(format!("`{name}` has a `{side}` of {}.", number(bound)));
            supply.facts.extend(wording.sites(&helpers, &format!("`{name}` is changed by"), entity));
            return Supply { is_fixed: true, ..supply };
        }

        let opening = |done: &str| format!("`{name}` is {done} by");
        let (helps_so, hinders_so) = match (marker, want.as_truth()) {
            (Some(marker), Some(true)) => (marker.added(), marker.removed()),
            (Some(marker), Some(false)) => (marker.removed(), marker.added()),
            _ => ("changed", "changed"),
        };
        supply.is_uncertain = !routines.is_empty() || is_stood_in_for || spelling.is_of_the_game(variable);
        supply.adds_up = variable.of_type == Type::Number && !supply.is_uncertain;
        // Of the many effects that change what the game keeps, only those that are meant for this entity have a bearing.
        let bearing = |sites: Vec<WriteSite<'m>>, is_uncertain: bool| -> Vec<WriteSite<'m>> {
            let is_few = sites.len() <= if is_uncertain { MAX_NAMED } else { CROWD };
            let is_meant =
                |site: &WriteSite| self.is_a_stand_in(site) || entity.is_some() && self.recipient(site) == entity;
            sites.into_iter().filter(|site| is_few || is_meant(site)).collect()
        };
        let (count, mut helpers) = (helpers.len(), bearing(helpers, supply.is_uncertain));
        supply.facts.extend(wording.sites(&helpers, &opening(helps_so), entity));
        if let rest @ 1.. = count - helpers.len() {
            let other = if helpers.is_empty() { "effect" } else { "other effect" };
            supply.facts.push(Remark::plain(format!("`{name}` may be changed by {}.", count_of(rest, other))));
            supply.is_uncertain = true;
        }
        if (variable.of_type != Type::Number || is_stuck)
            && (starts_right || helpers.iter().any(|it| wording.owner_ran(it)))
        {
            let reversers =
                changers.into_iter().filter(|it| !helps(it, id, want, world) && wording.owner_ran(it)).collect();
            let undone = wording.sites(&bearing(reversers, supply.is_uncertain), &opening(hinders_so), entity);
            let reverser = undone.first().filter(|_| !supply.is_uncertain).map(|it| it.message.clone());
            supply.key_fact = supply
                .key_fact
                .into_iter()
                .chain(reverser)
                .reduce(|key_fact, reverser| format!("{key_fact} {reverser}"));
            supply.facts.extend(undone);
        }
        let likely: Vec<WriteSite> =
            routines.into_iter().filter(|it| may_help(it, entity, start, variable.of_type, want)).collect();
        supply.facts.extend(wording.sites(&likely, &format!("`{name}` may be changed by"), None));
        helpers.extend(likely);
        helpers.retain(|site| !self.is_a_stand_in(site));
        if supply.is_uncertain && !whose.is_measured && !starts_right {
            supply.key_fact = supply.key_fact.or(starts_so.map(|start| start + "."));
        }
        Supply { helpers, ..supply }
    }

    fn start(&self, value: &Value, of_type: Type) -> Option<String> {
        match (value, of_type) {
            (Value::PerEntity { .. } | Value::List { .. }, _) => None,
            (Value::Set(members), _) if members.is_empty() => Some("empty".into()),
            (Value::Set(members), _) => (members.len() <= MAX_NAMED)
                .then(|| format!("with {}", list_of(members.iter().map(|&it| self.0.model.world.text(it)), "and"))),
            (&Value::Scalar(truth), Type::Boolean) => Some((truth != 0.0).to_string()),
            (&Value::Scalar(text), Type::String) => {
                Some(format!("{}{}", if text == 0.0 { "" } else { "as " }, Wording(self.0).value(text, of_type)))
            }
            (&Value::Scalar(amount), _) => Some(format!("at {}", number(amount))),
        }
    }

    /// Says that no start and no statement gives a variable a text, and which they do give.
    fn never_given(&self, id: VariableId, name: &str, text: Symbol) -> String {
        let world = &self.0.model.world;
        let starts = self.holders(world.variable(id).kind, None).filter_map(|it| match *world.starting_value(it, id) {
            Value::Scalar(value) => Some(value),
            _ => None,
        });
        let assigned = self.0.links.sites(WriteKind::Sets(id)).filter_map(|site| match &site.statement.kind {
            StatementKind::Assign(_, value) => value.as_constant(),
            _ => None,
        });
        let mut given: Vec<&str> = starts.chain(assigned).map(|it| world.text(Symbol::from_value(it))).collect();
        given.sort_unstable();
        given.dedup();
        let hint = match nearest(world.text(text), given.iter().copied()) {
            Some(near) => format!("Did you mean \"{near}\"?"),
            None => format!("It is given {}.", some_of(given.iter().map(|it| format!("\"{it}\"")).collect())),
        };
        format!("{} gives `{name}` the value \"{}\". {hint}", world.terms.spelling.nothing, world.text(text))
    }
}

/// Whether a statement that writes a variable may take it the way that is wanted.
fn helps(site: &WriteSite, variable: VariableId, want: Want, world: &World) -> bool {
    match (&site.statement.kind, want) {
        (StatementKind::Create(..), _) => want.accepts(1.0),
        // What becomes of the other side of a link depends on who is in scope.
        _ if site.statement.also_sets(world) == Some(variable) => true,
        (StatementKind::Assign(_, value) | StatementKind::AssignElement { value, .. }, _) => match &value.kind {
            _ if let Some(value) = constant(value) => {
                want.accepts(value)
                    || world.variable(variable).inverse.is_some() && want.accepts(Symbol::NOBODY.value())
            }
            ExprKind::Binary(operator @ (Binary::Add | Binary::Subtract), own, step)
                if matches!(own.kind, ExprKind::Variable(it) | ExprKind::Element(it, _) if it == variable)
                    && let Some(step) = constant(step) =>
            {
                step != 0.0 && want.rises().is_none_or(|rises| rises == ((step > 0.0) == (*operator == Binary::Add)))
            }
            _ => true,
        },
        (StatementKind::Include { member, included, .. }, Want::Member(sought, wanted)) => {
            *included == wanted && sought.zip(member.as_constant()).is_none_or(|(sought, it)| sought.value() == it)
        }
        (StatementKind::Clear(_), Want::Member(_, wanted)) => !wanted,
        _ => true,
    }
}

/// A front end's routine changes many things, of entities that only playing can tell. So one is taken to bear on a
/// variable only if it names the holder, or the entity that the variable starts by naming.
fn may_help(routine: &WriteSite, holder: Option<Symbol>, start: Option<&Value>, of_type: Type, want: Want) -> bool {
    match routine.recipient {
        _ if of_type == Type::Boolean && want.as_truth() == Some(true) => {
            holder.is_some() && routine.argument == holder
        }
        Recipient::Named(entity) => {
            Some(entity) == holder || of_type == Type::String && start == Some(&Value::Scalar(entity.value()))
        }
        _ => false,
    }
}
