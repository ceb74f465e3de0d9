//! Whom a script speaks of: `ROOT`, `PREV`, tags, chains such as `FROM.owner`, and groups such as `any_owned_state`.

use super::{Lowerer, bind, root};
use crate::hoi4::fields::Field::*;
use crate::hoi4::fields::{CHARACTER, IDEOLOGY, NATION, SENDERS, STATE, Shape, WORLD};
use crate::hoi4::names::{Path, split_last};
use crate::hoi4::read::listed;
use crate::hoi4::routines::one_of;
use crate::hoi4::vocabulary::{GROUPS, Group, LINKS};
use crate::model::{Aggregate, Expr, ExprKind, KindId, StatementKind, Symbol, Target, VariableId};
use crate::paradox::shorthand::*;
use crate::paradox::syntax::{ScriptEntry, Word};

/// One entity. A variable or an event target can hold one of any kind.
#[derive(Clone)]
pub struct Entity {
    pub kind: Option<KindId>,
    pub id: Expr,
}

impl Entity {
    pub fn of(kind: KindId, id: impl IntoExpr) -> Self {
        Self { kind: Some(kind), id: id.expr() }
    }

    pub fn unknown(id: impl IntoExpr) -> Self {
        Self { kind: None, id: id.expr() }
    }
}

/// One of the scopes that are open.
#[derive(Clone)]
pub struct Frame {
    kind: Option<KindId>,
    /// What names it from within any other scope.
    id: Option<Expr>,
    /// The model has it in scope. If not, each key enters it, as the kind that the key needs.
    is_entered: bool,
    /// Holds its id, once an inner scope has asked for that.
    pub local: Option<VariableId>,
}

impl Frame {
    /// One of those around the call of a scripted effect. The caller fills its local.
    pub const CALLERS: Self = Self { kind: None, id: None, is_entered: false, local: None };

    pub fn entered(kind: KindId, id: Option<Expr>) -> Self {
        Self { kind: Some(kind), id, is_entered: true, local: None }
    }

    pub fn named(Entity { kind, id }: Entity) -> Self {
        Self { kind, id: Some(id), is_entered: false, local: None }
    }
}

/// What conditions and effects have in common.
pub trait Body {
    fn within(self, target: Target) -> Self;
    fn binding(self, local: VariableId, value: Expr) -> Self;
}

impl Body for Expr {
    fn within(self, target: Target) -> Self {
        self.seen_by(target)
    }

    fn binding(self, local: VariableId, value: Expr) -> Self {
        bind(local, value, self)
    }
}

impl Body for Statements {
    fn within(self, target: Target) -> Self {
        if self.is_empty() { self } else { statement(StatementKind::Within(target, self)) }
    }

    fn binding(self, local: VariableId, value: Expr) -> Self {
        if self.is_empty() { self } else { steps([set(local, value), self]) }
    }
}

impl<B: Body> Body for Option<B> {
    fn within(self, target: Target) -> Self {
        self.map(|body| body.within(target))
    }

    fn binding(self, local: VariableId, value: Expr) -> Self {
        self.map(|body| body.binding(local, value))
    }
}

fn is_root(id: &Expr) -> bool {
    matches!(&id.kind, ExprKind::Within(Target::This, inner) if matches!(inner.kind, ExprKind::Id))
}

pub fn target(kind: KindId, id: Expr) -> Target {
    if kind == NATION && is_root(&id) { Target::This } else { Target::Named(kind, Box::new(id)) }
}

/// The entities that a key such as `every_owned_state` goes through.
pub struct Members {
    pub kind: KindId,
    pub among: Option<Expr>,
    pub filter: Option<Expr>,
}

impl Members {
    pub fn fold(self, fold: Aggregate, body: Expr) -> Expr {
        let body = match (self.filter, fold) {
            (None, _) => body,
            (Some(filter), Aggregate::Any) => filter.and(body),
            (Some(filter), Aggregate::All) => not(filter).or(body),
            (Some(filter), _) => either(filter, body, 0.0),
        };
        match self.among {
            Some(set) => set.fold(fold, body),
            None => ExprKind::Aggregate(fold, self.kind, Box::new(body)).expr(),
        }
    }
}

impl Lowerer<'_> {
    fn top(&self) -> &Frame {
        &self.context.frames[self.context.frames.len() - 1]
    }

    pub(super) fn kind(&self) -> Option<KindId> {
        self.top().kind
    }

    /// The kind of entity that the model has in scope, if that is the script's `THIS`.
    pub(super) fn entered_kind(&self) -> Option<KindId> {
        self.kind().filter(|_| self.top().is_entered)
    }

    /// `THIS`, by an id that is only good in this very scope.
    pub(super) fn this(&self) -> Entity {
        let top = self.top();
        Entity { kind: top.kind, id: top.id.clone().filter(|_| !top.is_entered).unwrap_or(ID.expr()) }
    }

    /// The scope that is so many steps out from this one, by an id that is good in any scope within this one.
    pub(super) fn outer(&mut self, steps: usize) -> Entity {
        let depth = self.context.frames.len().saturating_sub(steps + 1);
        let Frame { kind, id, .. } = self.context.frames[depth].clone();
        let id = id.unwrap_or_else(|| {
            // A state and the country that it lends to a key are at one depth.
            let local = self.pooled(if kind == Some(NATION) { "country" } else { "scope" }, depth, &Shape::Text);
            self.context.frames[depth].local = Some(local);
            local.expr()
        });
        Entity { kind, id }
    }

    /// Lowers a body that the model runs with another entity in scope.
    pub(super) fn in_frame<B: Body>(&mut self, frame: Frame, lower: impl FnOnce(&mut Self) -> B) -> B {
        self.context.frames.push(frame);
        let body = lower(self);
        match self.context.frames.pop().and_then(|frame| frame.local) {
            Some(local) => body.binding(local, ID.expr()),
            None => body,
        }
    }

    pub(super) fn is_steady(&self, id: &Expr) -> bool {
        id.as_constant().is_some() || is_root(id) || self.builder.world.local_read_by(id).is_some()
    }

    /// Lowers a block such as `GER = { ... }`.
    pub(super) fn enter<B: Body>(&mut self, Entity { kind, id }: Entity, lower: impl FnOnce(&mut Self) -> B) -> B {
        let steady = self.is_steady(&id).then(|| id.clone());
        match (kind, steady) {
            (Some(kind), steady) if matches!(id.kind, ExprKind::Id) => {
                self.in_frame(Frame::entered(kind, steady), lower)
            }
            (Some(kind), steady) => self.in_frame(Frame::entered(kind, steady), lower).within(target(kind, id)),
            (None, Some(id)) => self.in_frame(Frame::named(Entity::unknown(id)), lower),
            (None, None) => {
                let local = self.pooled("scope", self.context.frames.len(), &Shape::Text);
                self.in_frame(Frame::named(Entity::unknown(local)), lower).binding(local, id)
            }
        }
    }

    /// Lowers one key that needs a kind of entity in scope. A state or a character lends it its country. `None` if what
    /// is in scope is of no use to it.
    pub(super) fn as_kind<B: Body>(&mut self, kind: KindId, lower: impl FnOnce(&mut Self) -> B) -> Option<B> {
        if kind == WORLD || self.entered_kind() == Some(kind) {
            return Some(lower(self));
        }
        let id = self.converted(self.this(), kind)?;
        let replaced = self.context.frames.pop()?;
        let body = self.enter(Entity::of(kind, id), lower);
        self.context.frames.push(replaced);
        Some(body)
    }

    pub(super) fn converted(&self, entity: Entity, kind: KindId) -> Option<Expr> {
        match (entity.kind, kind) {
            (None, _) => Some(entity.id),
            (Some(own), _) if own == kind => Some(entity.id),
            (Some(STATE), NATION) => Some(Owner.at(STATE, entity.id)),
            (Some(CHARACTER), NATION) => Some(Nationality.at(CHARACTER, entity.id)),
            _ => None,
        }
    }

    /// Whether an id is that of an entity of this kind.
    pub(super) fn is_of_kind(&self, id: &Expr, kind: KindId) -> Expr {
        let members = &self.builder.world.kind(kind).members;
        id.at_least(f64::from(members.start)).and(id.below(f64::from(members.end)))
    }

    /// The entity that a word names, if it is a chain of scopes or says that it is a variable.
    pub(super) fn entity(&mut self, text: &str) -> Option<Entity> {
        if text.starts_with("var:") || text.starts_with("temp_var:") || text.contains(['^', '?']) {
            return Some(self.held_in(text));
        }
        let (before, last) = split_last(text);
        if before.is_empty() {
            return self.first_step(last);
        }
        let depth = |word: &str| text.split(['.', ':']).map(|it| (it == word).then_some(1)).sum::<Option<usize>>();
        if let Some(depth) = depth("from") {
            return Some(Entity::unknown(SENDERS.get(depth - 1).map_or(NOBODY.expr(), |it| self.inherited(it.id()))));
        } else if let Some(depth) = depth("prev") {
            return Some(self.outer(depth));
        }
        let holder = self.entity(before)?;
        match last {
            "this" | "id" => Some(holder),
            "root" | "from" | "prev" => self.first_step(last),
            _ => self.link(holder, last),
        }
    }

    fn first_step(&mut self, name: &str) -> Option<Entity> {
        let member = |kind: KindId, symbol: Option<Symbol>| symbol.map(|it| Entity::of(kind, it));
        match name {
            "root" => Some(Entity::of(NATION, root())),
            "this" => Some(self.this()),
            "prev" => Some(self.outer(1)),
            "from" => Some(Entity { kind: self.context.from_kind, id: self.inherited(From.id()) }),
            _ if let Some(target) = name.strip_prefix("event_target:") => {
                Some(Entity::unknown(self.event_target(target)))
            }
            _ if let Ok(number) = name.parse() => member(STATE, self.builder.state(number)),
            _ if let Some(&alias) = self.catalog.aliases.get(name) => self.alias(alias),
            _ => {
                let character = self.catalog.advisors.get(name).filter(|_| !self.catalog.characters.contains_key(name));
                member(NATION, self.builder.country(name))
                    .or_else(|| member(CHARACTER, self.builder.member(CHARACTER, character.unwrap_or(&name))))
                    .or_else(|| self.link(self.this(), name))
            }
        }
    }

    pub(super) fn link(&mut self, holder: Entity, name: &str) -> Option<Entity> {
        let row = LINKS.find(name, holder.kind.unwrap_or(STATE))?;
        let (kind, field) = row.meaning;
        // A country is its own owner, as scripts that serve for states too expect.
        if holder.kind == Some(NATION) && row.scope != NATION {
            return Some(holder);
        }
        let is_here = matches!(holder.id.kind, ExprKind::Id) && holder.kind == Some(row.scope);
        let id =
            if is_here { field.expr() } else { field.seen_by(target(row.scope, self.converted(holder, row.scope)?)) };
        Some(Entity::of(kind, id))
    }

    pub(super) fn local_target(&mut self, name: &str) -> VariableId {
        self.builder.variable(WORLD, format!("event target {name}"), Shape::Local(&Shape::Text))
    }

    pub(super) fn global_target(&mut self, name: &str) -> VariableId {
        self.builder.variable(WORLD, format!("event_target_{name}"), Shape::Text)
    }

    pub fn event_target(&mut self, name: &str) -> Expr {
        if !self.survey.local_targets.contains(name) {
            return self.global_target(name).expr();
        }
        let local = self.local_target(name);
        let local = self.inherited(local);
        match self.survey.global_targets.contains(name) {
            true => either((&local).names_someone(), local, self.global_target(name)),
            false => local,
        }
    }

    pub fn change_target(&mut self, entry: &ScriptEntry) -> Option<Statements> {
        let name = &entry.word()?.text;
        Some(match entry.name() {
            "save_event_target_as" => {
                let local = self.local_target(name);
                self.context.uses.inherited.insert(local);
                set(local, self.this().id)
            }
            "save_global_event_target_as" => set(self.global_target(name), self.this().id),
            _ => set(self.global_target(name), NOBODY),
        })
    }

    pub fn clear_global_targets(&mut self) -> Statements {
        let names: std::collections::BTreeSet<&str> = self.survey.global_targets.iter().copied().collect();
        steps(names.into_iter().map(|name| set(self.global_target(name), NOBODY)))
    }

    /// Whichever country meets an alias's conditions.
    fn alias(&mut self, alias: &ScriptEntry) -> Option<Entity> {
        const FIELDS: [&str; 7] =
            ["global_event_target", "event_target", "variable", "fallback", "targets", "target_array", "country_score"];
        let id = self.written_out(alias, |it| {
            let found = if let Some(name) = alias.field("global_event_target").or(alias.field("event_target")) {
                it.event_target(&name.text)
            } else if let Some(name) = alias.field("variable") {
                it.held_in(&name.text).id
            } else {
                let original = alias.field("original_tag").and_then(|tag| it.builder.country(&tag.text));
                let passes = it.in_frame(Frame::entered(NATION, None), |it| {
                    let listed =
                        alias.get("targets").map(|list| any_of(it.listed(list, NATION).iter().map(|it| ID.equals(it))));
                    let is_held = alias.field("target_array").and_then(|array| it.holds(&array.text, it.this()));
                    all_of(listed.into_iter().chain(is_held).chain([it.conditions(alias.entries(), &FIELDS)]))
                });
                one_of(original.map_or(Tags.expr(), |tag| Kin.of(tag)), passes)
            };
            match alias.field("fallback").and_then(|tag| it.builder.country(&tag.text)) {
                Some(fallback) => either((&found).names_someone(), found, fallback),
                None => found,
            }
        })?;
        Some(Entity::of(NATION, id))
    }

    /// The id of the entity that the value of a key names. A name that is not defined is reported.
    pub fn named(&mut self, word: &Word, kind: KindId) -> Option<Expr> {
        let path = Path::of(&word.text);
        let is_a_variable = self.survey.variables.contains(path.name) || self.survey.temporaries.contains(path.name);
        let entity = self.entity(&word.text).or_else(|| is_a_variable.then(|| self.held_in(&word.text)));
        let entity =
            entity.or_else(|| self.survey.has_target(path.name).then(|| Entity::unknown(self.event_target(path.name))));
        let Some(entity) = entity else { return self.undefined_entity(word, kind) };
        let id = match (entity.kind, kind) {
            (Some(NATION), STATE) => Capital.of(entity.id),
            _ => self.converted(entity, kind)?,
        };
        Some(with_span(id, word.span))
    }

    pub fn listed(&mut self, list: &ScriptEntry, kind: KindId) -> Vec<Expr> {
        let given = list.entries().iter().filter_map(ScriptEntry::word);
        listed(list).chain(given).filter_map(|word| self.named(word, kind)).collect()
    }

    /// An ideology by its name or a subtype's, or as that of a country's government.
    pub fn ideology(&mut self, word: &Word) -> Option<Expr> {
        let name = word.text.strip_prefix("token:").unwrap_or(&word.text);
        let by_name = |name: &str| self.builder.member(IDEOLOGY, name);
        if let Some(ideology) = by_name(name).or_else(|| by_name(self.catalog.subtypes.get(name)?)) {
            return Some(ideology.expr());
        } else if name == "ruling_party" {
            return Some(Government.of(self.converted(self.this(), NATION)?));
        }
        let entity = self.entity(name).or_else(|| self.is_a_variable(name).then(|| self.held_in(name)));
        match entity {
            Some(Entity { kind: None, id }) => Some(either(self.is_of_kind(&id, NATION), Government.of(&id), id)),
            Some(entity) => Some(Government.of(self.converted(entity, NATION)?)),
            None => self.undefined("ideology", word, self.input.catalog.ideologies.iter().copied()),
        }
    }

    /// The members of a group that the entity in scope has, which has to be of the group's kind.
    pub(super) fn members(&mut self, group: Group) -> Members {
        let us = if group.is_relative { self.outer(0).id } else { NOBODY.expr() };
        Members { kind: group.kind, among: group.among.map(|set| set()), filter: group.filter.map(|filter| filter(us)) }
    }

    /// Lowers a key that goes through a group, given its name without `any_` or the like.
    pub(super) fn over_group<B: Body>(
        &mut self,
        name: &str,
        entry: &ScriptEntry,
        lower: impl FnOnce(&mut Self, Members) -> B,
    ) -> Option<B> {
        if name == "country_with_original_tag" {
            let original = OriginalTag.of(self.named(entry.field("original_tag_to_check")?, NATION)?);
            return Some(lower(
                self,
                Members { kind: NATION, among: Some(Kin.of(original)), filter: Some(Exists.expr()) },
            ));
        }
        let row = GROUPS.find(name, self.kind().unwrap_or(NATION))?;
        row.assumption.inspect(|&it| self.context.uses.caveats.add(it));
        self.as_kind(row.scope, |it| {
            let members = it.members(row.meaning);
            lower(it, members)
        })
    }
}

/// The quantifier and the group of a key such as `any_owned_state`.
pub fn group_key(key: &str) -> Option<(&str, &str)> {
    let (quantifier, group) = key.strip_prefix("global_").unwrap_or(key).split_once('_')?;
    let is_a_group = !GROUPS.rows(group).is_empty() || group == "country_with_original_tag";
    (is_a_group && ["any", "all", "every", "random"].contains(&quantifier)).then_some((quantifier, group))
}
