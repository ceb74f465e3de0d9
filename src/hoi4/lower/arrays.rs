//! Arrays, the game's own among them, and loops.

use super::scope::{Body, Entity, Frame, Members};
use super::tables::{contains, item, length, over_indexes, position, splice};
use super::temporaries::{Bindings, after};
use super::{Lowerer, Phase, bind};
use crate::hoi4::assumptions::AssumptionId;
use crate::hoi4::fields::Field::*;
use crate::hoi4::fields::{NATION, NUMBER, Shape, WORLD};
use crate::hoi4::names::Path;
use crate::hoi4::survey::operands;
use crate::hoi4::vocabulary::GROUPS;
use crate::model::{Aggregate, Expr, KindId, StatementKind, VariableId};
use crate::paradox::shorthand::*;
use crate::paradox::syntax::ScriptEntry;

/// The game stops a loop after this many rounds.
const MAX_ROUNDS: f64 = 1000.0;
const LOOP_FIELDS: [&str; 11] =
    ["array", "value", "index", "break", "limit", "tooltip", "start", "end", "compare", "add", "original_tag_to_check"];

fn repeat_while(condition: Expr, body: impl IntoIterator<Item = Statements>) -> Statements {
    statement(StatementKind::While(condition, steps(body)))
}

fn name_or<'e>(entry: &'e ScriptEntry, field: &str, usual: &'static str) -> &'e str {
    entry.field(field).map_or(usual, |word| Path::of(&word.text).name)
}

impl Lowerer<'_> {
    pub(super) fn list(&mut self, kind: KindId, name: &str) -> VariableId {
        self.builder.variable(kind, format!("array {name}"), Shape::List)
    }

    /// A temporary array is the world's, and is emptied as an effect begins.
    pub(super) fn array_holder(&mut self, path: Path) -> Entity {
        if !self.survey.temporary_arrays.contains(path.name) || self.survey.arrays.contains(path.name) {
            return self.holder(path.holder);
        }
        let list = self.list(WORLD, path.name);
        self.context.uses.temporaries.insert(list);
        if self.context.phase != Phase::Effect {
            self.context.uses.caveats.add(AssumptionId::Skipped);
        }
        Entity::of(WORLD, NOBODY)
    }

    /// Lowers something about one of the game's own arrays, with its holder in scope. `None` if it is no such array.
    pub(super) fn of_game_array<B: Body>(
        &mut self,
        path: Path,
        lower: impl FnOnce(&mut Self, Members) -> B,
    ) -> Option<B> {
        let is_an_authors = self.survey.arrays.contains(path.name) || self.survey.temporary_arrays.contains(path.name);
        let row = GROUPS.find(path.name, NATION).filter(|_| !is_an_authors)?;
        let mut members =
            self.members(crate::hoi4::vocabulary::Group { filter: None, is_relative: false, ..row.meaning });
        let holder = self.holder(path.holder);
        let holder = if row.scope == WORLD { NOBODY.expr() } else { self.converted(holder, row.scope)? };
        let local = self.pooled("holder", self.context.frames.len(), &Shape::Text);
        members.among = members.among.map(|set| if row.scope == WORLD { set } else { set.at(row.scope, local) });
        members.filter = row.meaning.filter.map(|filter| filter(local.expr()));
        Some(lower(self, members).binding(local, holder))
    }

    fn array_length(&mut self, path: Path) -> Expr {
        let of_the_game = self.of_game_array(path, |_, members| members.fold(Aggregate::Sum, 1.0.expr()));
        of_the_game.unwrap_or_else(|| {
            let holder = self.array_holder(path);
            self.read_from(holder, |it, kind| length(it.list(kind, path.name)))
        })
    }

    fn item_at(&mut self, path: Path, index: Expr) -> Expr {
        let holder = self.array_holder(path);
        bind(Key.id(), index, self.read_from(holder, |it, kind| item(it.list(kind, path.name), Key)))
    }

    /// `array^index`.
    pub(super) fn item(&mut self, path: Path, index: &str) -> Expr {
        if index == "num" {
            return self.array_length(path);
        }
        let any = self.of_game_array(path, |it, members| {
            let encoded = it.encoded(Entity::of(members.kind, ID));
            members.fold(Aggregate::Greatest, encoded).raised_to(0.0).plus(Computed)
        });
        any.unwrap_or_else(|| {
            let index = self.amount(index);
            self.item_at(path, index)
        })
    }

    fn holds_value(&mut self, path: Path, value: Expr) -> Expr {
        let of_the_game = self.of_game_array(path, |it, members| {
            let is_it = it.encoded(Entity::of(members.kind, ID)).equals(Operand);
            members.fold(Aggregate::Any, is_it)
        });
        let test = of_the_game.unwrap_or_else(|| {
            let holder = self.array_holder(path);
            self.read_from(holder, |it, kind| contains(it.list(kind, path.name), Operand))
        });
        bind(Operand.id(), value, test)
    }

    /// Whether an array holds an entity.
    pub(super) fn holds(&mut self, array: &str, entity: Entity) -> Option<Expr> {
        let value = self.encoded(entity);
        Some(self.holds_value(Path::of(array), value))
    }

    pub fn array_test(&mut self, entry: &ScriptEntry) -> Option<Expr> {
        let (array, given) = operands(entry)?;
        let value = self.value(given?.word()?);
        Some(self.holds_value(Path::of(&array.text), value))
    }

    /// `any_of`, `all_of_scopes` and the like.
    pub fn array_quantifier(&mut self, entry: &ScriptEntry) -> Option<Expr> {
        let path = Path::of(&entry.field("array")?.text);
        let fold = if entry.name().starts_with("any") { Aggregate::Any } else { Aggregate::All };
        let is_of_scopes = entry.name().ends_with("scopes");
        let with_value = |it: &mut Self, value: Expr, index: Expr| {
            let (mark, mut bindings) = (it.context.bound.len(), Bindings::new());
            it.bind_temporary(name_or(entry, "value", "v"), value, &mut bindings);
            it.bind_temporary(name_or(entry, "index", "i"), index, &mut bindings);
            let body = it.conditions(entry.entries(), &LOOP_FIELDS);
            it.context.bound.truncate(mark);
            after(bindings, body)
        };
        let of_the_game = self.of_game_array(path, |it, members| {
            let member = Entity::of(members.kind, ID);
            let body = if is_of_scopes {
                it.in_frame(Frame::entered(members.kind, None), |it| it.conditions(entry.entries(), &LOOP_FIELDS))
            } else {
                let (here, value) = (it.outer(0), it.pooled("member", it.context.frames.len(), &NUMBER));
                bind(value, it.encoded(member), it.enter(here, |it| with_value(it, value.expr(), 0.0.expr())))
            };
            members.fold(fold, body)
        });
        if of_the_game.is_some() {
            return of_the_game;
        }
        let counter = self.open_loop();
        let value = self.item_at(path, counter.expr());
        let body = match is_of_scopes {
            true => self.enter(self.decoded(value), |it| it.conditions(entry.entries(), &LOOP_FIELDS)),
            false => with_value(self, value, counter.expr()),
        };
        self.context.loops -= 1;
        let count = self.array_length(path);
        Some(crate::model::ExprKind::Repeat(fold, counter, Box::new(count), Box::new(body)).expr())
    }

    pub fn change_array(&mut self, entry: &ScriptEntry) -> Option<Statements> {
        let (array, given) = operands(entry)?;
        let path = Path::of(&array.text);
        if !self.survey.read_arrays.contains(path.name) {
            return Some(Vec::new());
        }
        let given = given.and_then(ScriptEntry::word).map(|word| self.value(word));
        let (index, verb) = (self.field_value(entry, "index"), entry.name().split('_').next()?);
        let (value, key) = match (verb, self.field_value(entry, "size")) {
            ("resize", Some(size)) => (given, Some(size)),
            ("resize", None) => (None, given),
            ("add", _) => (Some(given.unwrap_or_else(|| self.encoded(self.this()))), index),
            _ => (given, index),
        };
        let (has_value, has_key) = (value.is_some(), key.is_some());
        let operands = [set(Operand, value.unwrap_or(0.0.expr())), key.map(|key| set(Key, key)).unwrap_or_default()];
        let holder = self.array_holder(path);
        let change = self.write_to(holder, |it, kind| {
            let list = it.list(kind, path.name);
            let append = || splice(list, length(list), 0.0, Some(Operand.expr()));
            match verb {
                "add" if has_key => splice(list, Key, 0.0, Some(Operand.expr())),
                "add" => append(),
                "remove" if has_key => splice(list, Key, 1.0, None),
                "remove" if has_value => splice(list, position(list, Operand), 1.0, None),
                "remove" => splice(list, length(list).minus(1.0), 1.0, None),
                "resize" if has_key => steps([
                    splice(list, Key, length(list), None),
                    repeat_while(length(list).below(Key.capped_at(MAX_ROUNDS)), [append()]),
                ]),
                _ => splice(list, 0.0, length(list), None),
            }
        });
        Some(steps([steps(operands), change]))
    }

    /// The counter of a loop. The caller closes it.
    fn open_loop(&mut self) -> VariableId {
        self.context.loops += 1;
        self.pooled("counter", self.context.loops, &NUMBER)
    }

    /// Runs a body while a condition holds and nothing breaks the loop. Both are given the number of the round.
    fn rounds(
        &mut self,
        entry: &ScriptEntry,
        lower: impl FnOnce(&mut Self, VariableId) -> (Expr, Statements),
    ) -> Statements {
        let counter = self.open_loop();
        let (condition, body) = lower(self, counter);
        self.context.loops -= 1;
        if body.is_empty() {
            return body;
        }
        let stop = self.written_temporary(name_or(entry, "break", "break"));
        let goes_on = all_of([counter.below(MAX_ROUNDS), stop.equals(0.0), condition]);
        steps([set(counter, 0.0), set(stop, 0.0), repeat_while(goes_on, [body, add(counter, 1.0)]), set(stop, 0.0)])
    }

    /// Runs a body for each item of an author's array, given the item and its index.
    pub(super) fn for_each_item(
        &mut self,
        entry: &ScriptEntry,
        path: Path,
        lower: impl FnOnce(&mut Self, Expr, Expr) -> Statements,
    ) -> Statements {
        self.rounds(entry, |it, counter| {
            let value = it.item_at(path, counter.expr());
            (counter.below(it.array_length(path)), lower(it, value, counter.expr()))
        })
    }

    fn with_item(&mut self, entry: &ScriptEntry, value: Expr, index: Expr) -> Statements {
        let names =
            [name_or(entry, "value", "v"), name_or(entry, "index", "i")].map(|name| self.written_temporary(name));
        let body = self.effects(entry.entries(), &LOOP_FIELDS);
        if body.is_empty() { body } else { steps([set(names[0], value), set(names[1], index), body]) }
    }

    pub fn array_loop(&mut self, entry: &ScriptEntry) -> Option<Statements> {
        let path = Path::of(&entry.field("array")?.text);
        let of_the_game = self.of_game_array(path, |it, members| match entry.name() {
            "for_each_loop" => {
                let (here, value) = (it.outer(0), it.pooled("member", it.context.frames.len(), &NUMBER));
                let body = it.enter(here, |it| it.with_item(entry, value.expr(), Computed.expr()));
                let body = body.binding(value, it.encoded(Entity::of(members.kind, ID)));
                visit(members.kind, members.among, all_of(members.filter), None, body)
            }
            key => it.visit_members(members, entry, key.starts_with("random")),
        });
        Some(of_the_game.unwrap_or_else(|| match entry.name() {
            "for_each_loop" => self.for_each_item(entry, path, |it, value, index| it.with_item(entry, value, index)),
            "for_each_scope_loop" => self.for_each_item(entry, path, |it, value, _| {
                it.enter(it.decoded(value), |it| it.effects(entry.entries(), &LOOP_FIELDS))
            }),
            _ => self.random_item(entry, path),
        }))
    }

    /// Each item that passes takes the place of the one before, with a chance that leaves all as likely.
    fn random_item(&mut self, entry: &ScriptEntry, path: Path) -> Statements {
        let [seen, chosen] = ["seen", "chosen"].map(|it| self.pooled(it, self.context.frames.len(), &NUMBER));
        let pick = self.for_each_item(entry, path, |it, value, _| {
            let passes = it.enter(it.decoded(value.clone()), |it| it.limit(entry));
            when(passes, [add(seen, 1.0), when(it.random().times(seen).below(1.0), [set(chosen, value)])])
        });
        let body = self.enter(self.decoded(chosen.expr()), |it| it.effects(entry.entries(), &LOOP_FIELDS));
        steps([set(seen, 0.0), set(chosen, 0.0), pick, when(seen.above(0.0), [body])])
    }

    pub fn counting_loop(&mut self, entry: &ScriptEntry) -> Statements {
        self.rounds(entry, |it, counter| {
            let [start, end, step] = [("start", 0.0), ("end", 0.0), ("add", 1.0)]
                .map(|(name, usual)| it.field_value(entry, name).unwrap_or(usual.expr()));
            let value = start.plus(step.times(counter));
            let operator = super::variables::comparison(entry).unwrap_or(crate::model::Binary::Less);
            (super::value::compared(operator, &value, end), it.with_item(entry, value, counter.expr()))
        })
    }

    pub fn while_loop(&mut self, entry: &ScriptEntry) -> Statements {
        self.rounds(entry, |it, _| (it.limit(entry), it.effects(entry.entries(), &LOOP_FIELDS)))
    }

    pub fn find_in_array(&mut self, entry: &ScriptEntry) -> Option<Statements> {
        let path = Path::of(&entry.field("array")?.text);
        let fold = if entry.name().contains("highest") { Aggregate::Greatest } else { Aggregate::Least };
        let [value, index] =
            [("value", "v"), ("index", "i")].map(|it| self.written_temporary(name_or(entry, it.0, it.1)));
        let holder = self.array_holder(path);
        Some(self.write_to(holder, |it, kind| {
            let list = it.list(kind, path.name);
            let best = over_indexes(fold, list, Counter.id(), item(list, Counter));
            when(length(list).above(0.0), [set(value, best), set(index, position(list, value))])
        }))
    }

    /// In a scorer, `THIS` is the country that is scored, and `FROM` the one that asks.
    pub fn highest_scored(&mut self, entry: &ScriptEntry) -> Option<Statements> {
        let scorer = self.catalog.scorers.get(entry.field("scorer")?.text.as_str())?.get("targets")?;
        let [best, found, sender] =
            ["best", "found", "sender"].map(|it| self.pooled(it, self.context.frames.len(), &NUMBER));
        let (from, asker) = (self.inherited(From.id()), self.this().id);
        let from_kind = self.context.from_kind.replace(NATION);
        let body = self.in_frame(Frame::entered(NATION, None), |it| {
            let listed =
                scorer.get("targets").map(|list| any_of(it.listed(list, NATION).iter().map(|it| ID.equals(it))));
            let is_held = scorer.field("target_array").and_then(|array| it.holds(&array.text, it.this()));
            let passes = it.blocks_of(scorer, "target_trigger");
            let score = scorer.get("score").map_or(1.0.expr(), |block| it.weight(block).total());
            let keep = when(SecondOperand.above(best), [set(best, SecondOperand), set(found, it.encoded(it.this()))]);
            when(all_of(listed.into_iter().chain(is_held).chain([passes])), [set(SecondOperand, score), keep])
        });
        self.context.from_kind = from_kind;
        let name = entry.field("var").map_or("highest_scored_country", |word| &word.text);
        let store = match entry.name().ends_with("_temp") {
            true => set(self.written_temporary(name), found),
            false => self.assign(name, found.expr()),
        };
        let begin = [set(sender, from), set(From, asker), set(best, -1e18), set(found, 0.0)];
        Some(steps([steps(begin), countries(true, [body]), set(From, sender), store]))
    }
}
