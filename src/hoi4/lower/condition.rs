//! Blocks of conditions.

use super::scope::{Entity, Frame, group_key};
use super::temporaries::{Bindings, after};
use super::value::compared;
use super::{Lowerer, bind};
use crate::hoi4::assumptions::AssumptionId;
use crate::hoi4::fields::Field::*;
use crate::hoi4::fields::{IDEOLOGY, NATION, STATE};
use crate::hoi4::vocabulary::{CONDITIONS, Row, Test, is_unmodelled};
use crate::model::{Aggregate, Basis, Binary, Expr, ExprKind, VariableId};
use crate::paradox::shorthand::*;
use crate::paradox::syntax::{ScriptEntry, Value, Word};
use crate::source::Diagnostic;

/// What only says how a block is shown.
const DISPLAY: [&str; 4] = ["tooltip", "not_tooltip", "original_tag_to_check", "display_individual_scopes"];

/// A test, or its opposite.
pub fn answer(test: Expr, wanted: bool) -> Expr {
    match test.as_constant() {
        _ if wanted => test,
        Some(truth) if test.basis == Basis::Exact => (truth == 0.0).expr(),
        _ => not(test),
    }
}

impl Lowerer<'_> {
    /// Marks a test as one that may come out either way in the game.
    pub(super) fn standing_in(test: Expr, assumption: AssumptionId) -> Expr {
        Expr { basis: Basis::StandIn(assumption.stand_in()), ..test }
    }

    /// All the blocks of a definition that have this key.
    pub(super) fn blocks_of(&mut self, definition: &ScriptEntry, key: &str) -> Expr {
        let blocks = definition.all(key).map(|it| with_span(self.conditions(it.entries(), &[]), it.span));
        with_span(all_of(blocks.collect::<Vec<_>>()), definition.key.span)
    }

    pub(super) fn limit(&mut self, block: &ScriptEntry) -> Expr {
        self.blocks_of(block, "limit")
    }

    /// All of them, less the `fields` of the block that they are in.
    pub(super) fn conditions(&mut self, entries: &[ScriptEntry], fields: &[&str]) -> Expr {
        self.joined(entries, fields, all_of)
    }

    fn joined(&mut self, entries: &[ScriptEntry], fields: &[&str], join: fn(Vec<Expr>) -> Expr) -> Expr {
        let (mark, mut rest) = (self.context.bound.len(), entries);
        // Each run of tests, and what its last sets for the runs after it.
        let mut runs: Vec<(Vec<Expr>, Bindings)> = vec![Default::default()];
        while let Some(entry) = rest.first() {
            let (chain, later) =
                rest.split_at(if entry.name() == "if" { super::effect::chain_length(rest) } else { 1 });
            rest = later;
            if fields.contains(&entry.name()) || DISPLAY.contains(&entry.name()) {
                continue;
            }
            let test = if entry.name() == "if" { Some(self.branches(chain)) } else { self.condition(entry) };
            let last = runs.len() - 1;
            runs[last].0.extend(test.map(|test| with_span(test, entry.span)));
            if !rest.is_empty() && chain.iter().any(|it| self.sets_a_temporary(it)) {
                self.settings(chain, None, &mut runs[last].1);
                runs.push(Default::default());
            }
        }
        self.context.bound.truncate(mark);
        let wrap = |later: Option<Expr>, (mut tests, bindings): (Vec<Expr>, Bindings)| {
            tests.extend(later.map(|later| after(bindings, later)));
            (!tests.is_empty()).then(|| join(tests))
        };
        runs.into_iter().rev().fold(None, wrap).unwrap_or(true.expr())
    }

    /// An `if` holds when none of its branches is taken.
    fn branches(&mut self, chain: &[ScriptEntry]) -> Expr {
        let mut lowered = Vec::new();
        for branch in chain {
            let (limit, mark, mut bindings) = (self.limit(branch), self.context.bound.len(), Bindings::new());
            branch.get("limit").inspect(|limit| self.settings(limit.entries(), None, &mut bindings));
            let body = after(bindings, self.conditions(branch.entries(), &["limit"]));
            self.context.bound.truncate(mark);
            lowered.push((limit, with_span(body, branch.span), branch));
        }
        let join = |otherwise: Option<Expr>, (limit, body, branch): (Expr, Expr, &ScriptEntry)| {
            let whole = match otherwise {
                _ if branch.name() == "else" => body,
                None => not(limit).or(body),
                Some(otherwise) => either(limit, body, otherwise),
            };
            Some(with_span(whole, branch.span))
        };
        lowered.into_iter().rev().fold(None, join).unwrap_or(true.expr())
    }

    /// `None` if it is no test, and is passed over.
    fn condition(&mut self, entry: &ScriptEntry) -> Option<Expr> {
        let (key, inner) = (entry.name(), entry.entries());
        (self.context.size, self.size) = (self.context.size + 1, self.size + 1);
        if has_a_blank(entry) {
            return Some(Self::standing_in(false.expr(), AssumptionId::Skipped));
        }
        Some(match key {
            "and" | "hidden_trigger" | "custom_trigger_tooltip" | "custom_override_tooltip" if entry.is_block() => {
                self.conditions(inner, &[])
            }
            "or" if entry.is_block() => self.joined(inner, &[], any_of),
            "not" if entry.is_block() && inner.is_empty() => return None,
            "not" if entry.is_block() => not(with_span(self.joined(inner, &[], any_of), entry.span)),
            "count_triggers" => {
                let count = |tests: Vec<Expr>| tests.into_iter().reduce(IntoExpr::plus).unwrap_or(0.0.expr());
                self.joined(inner, &["amount"], count).at_least(self.field_value(entry, "amount")?)
            }
            "meta_trigger" => {
                let text = Self::filled_in(entry)?;
                self.conditions(text.entries(), &[])
            }
            _ if key.ends_with("_temp_variable") && !key.contains("random") => return None,
            _ if let Some(&script) = self.input.catalog.triggers.get(key).filter(|_| !entry.is_block()) => {
                self.scripted_trigger(script, entry)
            }
            _ if let Some(row) =
                CONDITIONS.find(key, self.kind().unwrap_or(NATION)).filter(|_| !self.is_a_link(entry)) =>
            {
                self.test(row, entry)
            }
            _ if entry.is_block() => return self.scope_test(entry),
            _ => return self.name_test(entry).or_else(|| self.unknown_condition(entry)),
        })
    }

    /// Whether a key that is both, such as `original_tag`, is meant as a scope.
    fn is_a_link(&self, entry: &ScriptEntry) -> bool {
        entry.is_block() && !crate::hoi4::vocabulary::LINKS.rows(entry.name()).is_empty()
    }

    fn scope_test(&mut self, entry: &ScriptEntry) -> Option<Expr> {
        let body = |it: &mut Self| with_span(it.conditions(entry.entries(), &[]), entry.span);
        if let Some((quantifier, group)) = group_key(entry.name()) {
            let fold = if matches!(quantifier, "any" | "random") { Aggregate::Any } else { Aggregate::All };
            let test = self.over_group(group, entry, |it, members| {
                let body = it.in_frame(Frame::entered(members.kind, None), |it| match entry.get("limit") {
                    Some(_) => not(it.limit(entry)).or(it.conditions(entry.entries(), &["limit"])),
                    None => body(it),
                });
                members.fold(fold, body)
            });
            return Some(test.unwrap_or_else(|| Self::standing_in(false.expr(), AssumptionId::Undefined)));
        } else if is_unmodelled(entry.name()) {
            return Some(Self::standing_in(entry.name().starts_with("all_").expr(), AssumptionId::Forces));
        }
        let Some(entity) = self.scope_named(&entry.key) else { return self.unknown_condition(entry) };
        // A scope that leads to nobody fails, whatever it holds.
        let is_sure = entity.id.as_constant().is_some() || matches!(entry.name(), "root" | "this" | "prev" | "from");
        Some(self.enter(entity, |it| if is_sure { body(it) } else { it.this().id.names_someone().and(body(it)) }))
    }

    /// The entity that the key of a block names.
    pub(super) fn scope_named(&mut self, key: &Word) -> Option<Entity> {
        if key.text.len() > Self::LONGEST_NAME {
            return None;
        }
        let entity = self.entity(&key.text).or_else(|| self.is_a_variable(&key.text).then(|| self.held_in(&key.text)));
        entity.or_else(|| self.survey.has_target(&key.text).then(|| Entity::unknown(self.event_target(&key.text))))
    }

    /// A test whose key is a name of the mod's: an ideology, a building or a resource.
    fn name_test(&mut self, entry: &ScriptEntry) -> Option<Expr> {
        let (key, word) = (entry.name(), entry.word()?);
        if let Some(party) = self.builder.member(IDEOLOGY, key) {
            return self.as_kind(NATION, |it| compared(entry.operator, Popularity.element(party), it.value(word)));
        } else if self.catalog.resources.contains(key) {
            return Some(Self::standing_in(compared(entry.operator, 0.0, self.value(word)), AssumptionId::Economy));
        }
        let building = self.catalog.buildings.contains(key).then(|| self.builder.building(key))?;
        match self.kind() {
            Some(NATION) => self.as_kind(NATION, |it| compared(entry.operator, States.sum(building), it.value(word))),
            _ => self.as_kind(STATE, |it| compared(entry.operator, building, it.value(word))),
        }
    }

    fn test(&mut self, row: &Row<Test>, entry: &ScriptEntry) -> Expr {
        let mistakes = self.mistakes;
        let lower = |it: &mut Self| it.meaning(row.meaning, entry);
        let test = match (self.kind(), row.scope, row.assumption) {
            (Some(NATION), STATE, Some(AssumptionId::Map)) => {
                let capital = Entity::of(STATE, Capital.of(self.this().id));
                Some(self.enter(capital, lower))
            }
            _ => self.as_kind(row.scope, lower),
        };
        match (test, row.assumption) {
            (Some(Some(test)), Some(assumption)) => Self::standing_in(test, assumption),
            (Some(Some(test)), None) => test,
            (test, _) => {
                if test.is_some() && self.mistakes == mistakes {
                    self.bad_value(entry, "so the test fails");
                }
                Self::standing_in(false.expr(), AssumptionId::Undefined)
            }
        }
    }

    fn meaning(&mut self, meaning: Test, entry: &ScriptEntry) -> Option<Expr> {
        let truth = || entry.word().and_then(Word::truth);
        Some(match meaning {
            Test::Is(test) => answer(test(), truth()?),
            Test::Amount(amount) => self.comparison(amount(), entry)?,
            Test::Level(level) => self.comparison(level.expr(), entry).unwrap_or((level > 0.0).expr()),
            Test::Names(kind, test) => test(self.named(super::effect::subject_of(entry)?, kind)?),
            Test::Holds(field) => field.equals(self.symbol(entry.word()?)),
            Test::Ratio(amount) => {
                let theirs = amount().of(self.named(entry.field("tag")?, NATION)?);
                self.comparison(amount().over(theirs.raised_to(1.0)), entry)?
            }
            Test::Fixed(holds) => (holds != entry.word().is_some_and(|word| word.text == "no")).expr(),
            Test::Other(lower) => lower(self, entry)?,
        })
    }

    /// Compares an amount with the number that a key has, itself or in a field.
    pub(super) fn comparison(&mut self, amount: Expr, entry: &ScriptEntry) -> Option<Expr> {
        let fields = entry.entries().iter();
        let is_an_amount = |it: &&ScriptEntry| matches!(it.name(), "value" | "size" | "amount" | "ratio" | "level");
        let field = fields.clone().find(|it| it.operator != Binary::Equal).or(fields.clone().find(is_an_amount));
        let field = field.unwrap_or(entry);
        let word = field.word()?;
        Some(match word.text.as_str() {
            "yes" | "no" => answer(amount.above(0.0), word.text == "yes"),
            _ => compared(field.operator, amount, self.value(word)),
        })
    }

    pub fn tag_test(&mut self, entry: &ScriptEntry) -> Option<Expr> {
        let id = self.named(entry.word()?, NATION)?;
        Some(ID.equals(id))
    }

    pub fn game_rule_test(&mut self, entry: &ScriptEntry) -> Option<Expr> {
        let (rule, option) = (entry.field("rule")?, entry.field("option")?);
        let catalog = self.input.catalog;
        let Some(usual) = catalog.options(&rule.text).next() else {
            return self.undefined("game rule", rule, catalog.rules.keys().copied());
        };
        if catalog.options(&rule.text).all(|known| known.text != option.text) {
            let known = catalog.options(&rule.text).map(|it| it.text.as_str());
            return self.undefined("option of this game rule", option, known);
        }
        let chosen = self.setup.rules.get(rule.text.as_str()).map_or(usual.text.as_str(), String::as_str);
        Some((chosen == option.text).expr())
    }

    pub fn province(&mut self, word: &Word) -> Option<Expr> {
        let state = word.id().and_then(|id| self.builder.state(*self.map.provinces.get(&id)?));
        Some(state.unwrap_or(NOBODY).expr())
    }

    pub fn same_continent_test(&mut self, word: &Word) -> Option<Expr> {
        Some(Continent.equals(Continent.at(STATE, self.named(word, STATE)?)))
    }

    pub(super) fn building(&mut self, word: &Word) -> Option<VariableId> {
        self.catalog.buildings.contains(word.text.as_str()).then(|| self.builder.building(&word.text))
    }

    pub fn building_level_test(&mut self, entry: &ScriptEntry) -> Option<Expr> {
        let level = self.building(entry.field("building")?).map_or(0.0.expr(), IntoExpr::expr);
        self.comparison(level, entry)
    }

    pub fn change_building(&mut self, entry: &ScriptEntry) -> Option<Statements> {
        let Some(building) = entry.field("type").and_then(|it| self.building(it)) else { return Some(Vec::new()) };
        let level = self.field_value(entry, "level").unwrap_or(1.0.expr());
        Some(match entry.name() {
            "add_building_construction" => add(building, level),
            "remove_building" => set(building, building.minus(level)),
            _ => set(building, level),
        })
    }

    pub fn opinion_test(&mut self, entry: &ScriptEntry) -> Option<Expr> {
        let other = self.named(entry.field("target")?, NATION)?;
        self.comparison(Opinions.element(other), entry)
    }

    pub fn war_length_test(&mut self, entry: &ScriptEntry) -> Option<Expr> {
        let enemy = self.named(entry.field("tag")?, NATION)?;
        let months = self.comparison(Today.minus(WarBegan.element(Them)).over(30.0), entry)?;
        Some(bind(Them.id(), enemy, Enemies.has(Them).and(months)))
    }

    fn scripted_trigger(&mut self, script: &ScriptEntry, call: &ScriptEntry) -> Expr {
        let Some(body) = self.written_out(script, |it| it.conditions(script.entries(), &[])) else {
            let message = format!("`{}` calls itself, or is too large to write out", self.written(&call.key));
            self.warn(call.key.span, Diagnostic::warning("limit", message).label("so the test fails"));
            return Self::standing_in(false.expr(), AssumptionId::Skipped);
        };
        let called = Expr::new(ExprKind::And(vec![with_span(body, script.span)]), call.span);
        answer(called, call.word().is_none_or(|word| word.text != "no"))
    }
}

/// Whether the key or its word holds a `[BLANK]` that could not be filled in.
pub fn has_a_blank(entry: &ScriptEntry) -> bool {
    let is_blank = |word: &Word| word.text.contains('[');
    is_blank(&entry.key) || entry.name() != "log" && matches!(&entry.value, Value::Word(word) if is_blank(word))
}
