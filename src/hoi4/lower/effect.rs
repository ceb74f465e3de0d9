//! Blocks of effects.

use super::condition::has_a_blank;
use super::scope::{Frame, Members, group_key};
use super::tables::{length, splice};
use super::value::non_negative;
use super::{Lowerer, Phase, spanned};
use crate::hoi4::assumptions::AssumptionId;
use crate::hoi4::fields::Field::Operand;
use crate::hoi4::fields::{NATION, NUMBER};
use crate::hoi4::vocabulary::{Action, EFFECTS, Row, is_unmodelled};
use crate::model::{Draw, Expr, StatementKind, Type};
use crate::paradox::shorthand::*;
use crate::paradox::syntax::{ScriptEntry, Word};

const GROUP_FIELDS: [&str; 9] = [
    "limit",
    "tooltip",
    "prioritize",
    "original_tag_to_check",
    "display_individual_scopes",
    "include_invisible",
    "random_select_amount",
    "array",
    "break",
];
/// A longer chain is nested in conditions, so it is cut into several.
const LONGEST_CHAIN: usize = 500;

/// How many entries an `if` and the arms after it take up.
pub fn chain_length(entries: &[ScriptEntry]) -> usize {
    let others = entries[1..].iter().take(LONGEST_CHAIN).take_while(|it| it.name() == "else_if").count();
    others + 1 + usize::from(entries.get(others + 1).is_some_and(|it| it.name() == "else"))
}

/// The word that names the entity which a key is about.
pub fn subject_of(entry: &ScriptEntry) -> Option<&Word> {
    entry.word().or_else(|| entry.get_any("target tag country state character")?.word())
}

impl Lowerer<'_> {
    /// An outermost block, for which temporary variables begin at 0.
    pub(super) fn outermost(&mut self, lower: impl FnOnce(&mut Self) -> Statements) -> Statements {
        let phase = std::mem::replace(&mut self.context.phase, Phase::Effect);
        let body = lower(self);
        self.context.phase = phase;
        let reset = std::mem::take(&mut self.context.uses.temporaries).into_iter().map(|variable| {
            match self.builder.world.variable(variable).of_type {
                Type::List => splice(variable, 0.0, length(variable), None),
                _ => set(variable, 0.0),
            }
        });
        if body.is_empty() { body } else { steps(reset.chain([body])) }
    }

    /// All the blocks of a definition that have this key.
    pub(super) fn effects_of(&mut self, definition: &ScriptEntry, key: &str) -> Statements {
        steps(definition.all(key).map(|block| self.outermost(|it| it.effects(block.entries(), &[]))))
    }

    /// All of them, less the `fields` of the block that they are in.
    pub(super) fn effects(&mut self, entries: &[ScriptEntry], fields: &[&str]) -> Statements {
        let (mut all, mut rest) = (Statements::new(), entries);
        while let Some(entry) = rest.first() {
            let is_a_chain = matches!(entry.name(), "if" | "else_if") && entry.is_block();
            let (chain, later) = rest.split_at(if is_a_chain { chain_length(rest) } else { 1 });
            rest = later;
            if !fields.contains(&entry.name()) {
                let lowered = if is_a_chain { self.chain(chain) } else { self.effect(entry) };
                all.extend(spanned(lowered, entry.span));
            }
        }
        all.shrink_to_fit();
        all
    }

    fn chain(&mut self, chain: &[ScriptEntry]) -> Statements {
        let (mut branches, mut otherwise) = (Vec::new(), Vec::new());
        for arm in chain {
            let (limit, settings) = (self.limit(arm), self.set_by_limit(arm));
            let body = self.effects(arm.entries(), &["limit"]);
            let body = if body.is_empty() { body } else { steps([settings, body]) };
            if arm.name() == "else" && arm.get("limit").is_none() {
                otherwise = body
            } else {
                branches.push((limit, body))
            }
        }
        Self::first_of(branches, otherwise)
    }

    /// An `if`, less the branches at its end that do nothing.
    pub(super) fn first_of(mut branches: Vec<(Expr, Statements)>, otherwise: Statements) -> Statements {
        while otherwise.is_empty() && branches.pop_if(|branch| branch.1.is_empty()).is_some() {}
        if branches.is_empty() { otherwise } else { statement(StatementKind::If(branches, otherwise)) }
    }

    pub(super) fn effect(&mut self, entry: &ScriptEntry) -> Statements {
        let key = entry.name();
        let row = EFFECTS.find(key, self.kind().unwrap_or(NATION));
        match key {
            _ if row.is_some_and(|row| matches!(row.meaning, Action::Shows)) => Vec::new(),
            _ if has_a_blank(entry) => self.skip(entry),
            "hidden_effect" | "custom_override_tooltip" if entry.is_block() => {
                self.effects(entry.entries(), &["tooltip"])
            }
            _ if let Some(&script) = self.input.catalog.effects.get(key).filter(|_| !entry.is_block()) => {
                if entry.word().is_some_and(|word| word.text == "no") { Vec::new() } else { self.call(script) }
            }
            _ if let Some(row) = row.filter(|_| key != "capital" || !entry.is_block()) => self.action(row, entry),
            _ if !entry.is_block() => self.unknown_effect(entry),
            _ if let Some((quantifier, group)) = group_key(key) => {
                let visit = |it: &mut Self, members| it.visit_members(members, entry, quantifier == "random");
                self.over_group(group, entry, visit).unwrap_or_default()
            }
            _ if is_unmodelled(key) => {
                self.leave_to_the_game(entry.entries(), AssumptionId::Forces);
                Vec::new()
            }
            _ if let Some(entity) = self.scope_named(&entry.key) => self.enter(entity, |it| {
                let body = it.effects(entry.entries(), &["limit"]);
                if entry.get("limit").is_some() {
                    Self::first_of(vec![(it.limit(entry), body)], Vec::new())
                } else {
                    body
                }
            }),
            _ => self.unknown_effect(entry),
        }
    }

    /// `every_` or `random_`.
    pub(super) fn visit_members(&mut self, members: Members, entry: &ScriptEntry, takes_one: bool) -> Statements {
        let Members { kind, among, filter } = members;
        let limit = self.in_frame(Frame::entered(kind, None), |it| it.limit(entry));
        let body = self.in_frame(Frame::entered(kind, None), |it| it.effects(entry.entries(), &GROUP_FIELDS));
        if body.is_empty() {
            return body;
        }
        // Each that is preferred outweighs all after it.
        let preferred = entry.get("prioritize").map(|list| self.listed(list, kind)).unwrap_or_default();
        let ranked =
            preferred.iter().filter(|id| id.as_constant().is_some()).take(20).collect::<Vec<_>>().into_iter().rev();
        let weight = ranked.zip(1..).fold(None, |rest: Option<Expr>, (id, rank)| {
            Some(either(ID.equals(id), 1e12f64.powi(rank), rest.unwrap_or(1.0.expr())))
        });
        let one_of = takes_one.then(|| Draw { site: self.site(), weight: weight.map(Box::new) });
        let condition = with_span(all_of(filter.into_iter().chain([limit])), entry.key.span);
        statement(StatementKind::Each { kind, among, condition, one_of, body })
    }

    fn action(&mut self, row: &Row<Action>, entry: &ScriptEntry) -> Statements {
        let mistakes = self.mistakes;
        match self.as_kind(row.scope, |it| it.act(row.meaning, entry)) {
            Some(Some(statements)) => statements,
            Some(None) if entry.entries().iter().any(has_a_blank) => self.skip(entry),
            Some(None) if self.mistakes == mistakes => {
                self.bad_value(entry, "it is skipped");
                self.skip(entry)
            }
            _ => Vec::new(),
        }
    }

    fn act(&mut self, action: Action, entry: &ScriptEntry) -> Option<Statements> {
        Some(match action {
            Action::Shows => Vec::new(),
            Action::Ignored => {
                self.context.uses.omits = true;
                Vec::new()
            }
            Action::Adds(field) => add(field, self.value(entry.word()?)),
            Action::Sets(field) => set(field, self.value(entry.word()?)),
            Action::Turns(field) => set(field, entry.word()?.truth()?),
            Action::Calls(field) => set(field, self.symbol(entry.word()?)),
            Action::Does(act) => act(self.routines),
            Action::With(kind, act) => {
                let other = self.named(subject_of(entry)?, kind)?;
                act(self.routines, other)
            }
            Action::Other(lower) => lower(self, entry)?,
        })
    }

    /// Leaves out an effect that would matter.
    pub fn skip(&mut self, _: &ScriptEntry) -> Statements {
        self.context.uses.caveats.add(AssumptionId::Skipped);
        self.context.uses.omits = true;
        Vec::new()
    }

    pub fn log(&mut self, entry: &ScriptEntry) -> Statements {
        let outcome = entry.word().and_then(|line| self.outline.outcome_at(line.span));
        let fire = |event| statement(StatementKind::Fire(event, None, Vec::new()));
        outcome.map(|event| within(NATION, super::root(), [fire(event)])).unwrap_or_default()
    }

    pub fn by_chance(&mut self, entry: &ScriptEntry) -> Option<Statements> {
        let percent = self.field_value(entry, "chance")?;
        let is_drawn = with_span(self.random().times(100.0).below(percent), entry.key.span);
        let body = self.effects(entry.entries(), &["chance", "modifier"]);
        Some(Self::first_of(vec![(is_drawn, body)], Vec::new()))
    }

    pub fn random_list(&mut self, entry: &ScriptEntry) -> Statements {
        let arms = crate::paradox::syntax::blocks(entry.entries()).map(|arm| {
            let base = self.value(&arm.key);
            (self.modified_weight(base, arm).total(), self.effects(arm.entries(), &["modifier"]))
        });
        let arms = arms.collect();
        self.draw(arms)
    }

    /// Runs one of the bodies, in proportion to their weights.
    pub(super) fn draw(&mut self, arms: Vec<(Expr, Statements)>) -> Statements {
        let arms: Vec<_> = arms.into_iter().map(|(weight, body)| (non_negative(weight), body)).collect();
        let (drawn, mut sum) = (self.random(), 0.0);
        if let Some(total) = arms.iter().map(|arm| arm.0.as_constant()).sum::<Option<f64>>() {
            let branch = |(weight, body): (Expr, Statements)| {
                let share = weight.as_constant().filter(|&it| it > 0.0).inspect(|it| sum += it);
                let is_drawn = share.map_or(false.expr(), |_| (&drawn).below(sum / total));
                (with_span(is_drawn, weight.span), body)
            };
            return Self::first_of(arms.into_iter().map(branch).collect(), Vec::new());
        }
        let (mut sums, mut branches, mut sum) = (Vec::new(), Vec::new(), 0.0.expr());
        for (index, (weight, body)) in arms.into_iter().enumerate() {
            let local = self.pooled("sum", index, &NUMBER);
            branches.push((with_span(Operand.below(local), weight.span), body));
            sums.extend(set(local, std::mem::replace(&mut sum, local.expr()).plus(weight)));
        }
        let choice = Self::first_of(branches, Vec::new());
        if choice.is_empty() { choice } else { steps([sums, set(Operand, drawn.times(sum)), choice]) }
    }
}
