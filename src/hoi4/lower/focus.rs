//! National focuses. A tree is an event whose options start them, and each is an event that comes as it is finished.

use super::weight::Weight;
use super::{CHECKED, Lowerer, spanned};
use crate::hoi4::fields::Field::{self, *};
use crate::hoi4::outline::{Named, Part, prerequisites};
use crate::hoi4::read::{is_never, listed};
use crate::hoi4::survey::word_or;
use crate::model::{Admission, Event, EventOption, Expr, Factor, Marker, ModifierId, Role, Symbol};
use crate::paradox::shorthand::*;
use crate::paradox::syntax::{ScriptEntry, Word};
use crate::source::Span;

/// So many days without a focus count towards the next.
const SAVED_DAYS: f64 = 10.0;
const DAYS_PER_COST: f64 = 7.0;
/// For a focus that follows from the one just finished.
const CONTINUATION: f64 = 1.5;

/// What a strategy plan says of one focus.
#[derive(Clone)]
pub struct PlanFactor {
    plan: ModifierId,
    factor: Expr,
}

fn stop_focus() -> Statements {
    steps([set(Field::Focus, NOBODY), set(IdleSince, Today)])
}

impl Lowerer<'_> {
    fn finished(&mut self, name: &str) -> ModifierId {
        self.builder.world.marker(Marker::Focus, name)
    }

    fn focus_named(&mut self, word: &Word) -> Option<usize> {
        let by_name = &self.input.outline.focuses_by_name;
        by_name.get(word.text.as_str()).copied().or_else(|| self.undefined("focus", word, by_name.keys().copied()))
    }

    fn focus_symbol(&mut self, index: usize) -> Symbol {
        self.symbol(self.input.outline.focuses[index].name)
    }

    pub fn focus_test(&mut self, word: &Word) -> Option<Expr> {
        self.focus_named(word)?;
        Some(with_span(self.finished(&word.text).expr(), word.span))
    }

    pub fn focus_progress_test(&mut self, entry: &ScriptEntry) -> Option<Expr> {
        let index = self.focus_named(entry.field("focus")?)?;
        let share = Today.minus(FocusBegan).plus(0.5).over(FocusDue.minus(FocusBegan).raised_to(1.0));
        let progress = either(Field::Focus.equals(self.focus_symbol(index)), share, 0.0);
        self.comparison(progress, entry)
    }

    pub fn change_focus(&mut self, entry: &ScriptEntry) -> Option<Statements> {
        let word = word_or(entry, "focus")?;
        let index = self.focus_named(word)?;
        let finished = self.finished(&word.text);
        Some(match entry.name() {
            "complete_national_focus" => when(not(finished), [self.force(Part::Focus(index))]),
            "uncomplete_national_focus" => {
                let undone =
                    if entry.says_yes("uncomplete_children") { self.outline.descendants(index) } else { vec![index] };
                steps(undone.into_iter().map(|it| set(self.finished(&self.input.outline.focuses[it].name.text), false)))
            }
            _ => steps([set(finished, true), when(Field::Focus.equals(self.focus_symbol(index)), [stop_focus()])]),
        })
    }

    /// Puts the country in scope on a tree.
    fn take_tree(&mut self, index: usize) -> Statements {
        let name = self.input.outline.trees[index].name;
        let mark = self.builder.mark("tree", &name.text);
        steps([
            set(Field::Tree, self.symbol(name)),
            set(mark, true),
            set(BranchesAreStale, true),
            self.fire(Part::Tree(index), None, Vec::new()),
        ])
    }

    pub fn load_tree(&mut self, entry: &ScriptEntry) -> Option<Statements> {
        let (word, trees) = (word_or(entry, "tree")?, &self.input.outline.trees);
        let Some(index) = trees.iter().position(|tree| tree.name.text == word.text) else {
            return self.undefined("focus tree", word, trees.iter().map(|tree| tree.name.text.as_str()));
        };
        let forget = if entry.says_yes("keep_completed") { Vec::new() } else { self.forget_focuses() };
        Some(steps([forget, stop_focus(), self.take_tree(index)]))
    }

    /// Undoes the focuses of the tree that the country in scope is on.
    fn forget_focuses(&mut self) -> Statements {
        if self.polls.forget_focuses.is_none() {
            let cases = self.input.outline.trees.iter().map(|tree| {
                let undo =
                    tree.focuses.iter().map(|&it| set(self.finished(&self.input.outline.focuses[it].name.text), false));
                let undo = steps(undo.collect::<Vec<_>>());
                (self.symbol(tree.name).value(), undo)
            });
            self.polls.forget_focuses = Some(super::tables::switch(&Field::Tree.expr(), cases.collect()).into());
        }
        self.polls.forget_focuses.as_ref().map(run).unwrap_or_default()
    }

    /// A country starts on the tree with the highest score, or else on the default one.
    pub(super) fn choose_tree(&mut self) -> Statements {
        let (mut scoring, mut taking) = (vec![set(SecondOperand, 0.0), set(Index, -1.0)], Vec::new());
        for (index, tree) in self.input.outline.trees.iter().enumerate() {
            let score =
                tree.entry.get("country").map_or(Weight::plain(0.0, tree.name.span), |it| self.weight(it)).total();
            let score = if tree.entry.says_yes("default") { score.raised_to(1e-9) } else { score };
            let lead = when(Operand.above(SecondOperand), [set(SecondOperand, Operand), set(Index, index as f64)]);
            scoring.push(steps([set(Operand, &score), lead]));
            // The score is tested again so that the analysis sees which trees can be started on.
            let place = tree.entry.get("country").map_or(tree.name.span, |it| it.span);
            let is_chosen = with_span(Index.equals(index as f64).and(score.above(0.0)), place);
            taking.push((is_chosen, spanned(self.take_tree(index), place)));
        }
        when(Field::Tree.equals(NOBODY), [steps(scoring), Self::first_of(taking, Vec::new())])
    }

    /// Reads the strategy plans, which the trees need.
    pub(super) fn prepare_focuses(&mut self) {
        for plan in crate::paradox::syntax::blocks(&self.input.scripts.plans) {
            self.begin(plan.name());
            let is_on = self.builder.mark("plan", plan.name());
            let [allowed, enable] = ["allowed", "enable"].map(|key| self.blocks_of(plan, key));
            let abort =
                if plan.get("abort").is_none_or(is_never) { false.expr() } else { self.blocks_of(plan, "abort") };
            let turn = when_else(
                is_on,
                [when(&abort, [set(is_on, false)])],
                [when(enable.and(not(abort)), [set(is_on, true)])],
            );
            self.polls.plans.add(&allowed, when(&allowed, [turn]));
            let order =
                plan.all("ai_national_focuses").flat_map(listed).filter_map(|word| self.focus_named(word)).collect();
            self.polls.orders.push((is_on, order));
            let weight = plan.get("weight").map_or(1.0.expr(), |block| self.weight(block).total());
            for given in plan.all("focus_factors").flat_map(ScriptEntry::entries) {
                if let (Some(focus), Some(word)) = (self.focus_named(&given.key), given.word()) {
                    let factor = self.value(word);
                    let factor = if weight.as_constant() == Some(1.0) { factor } else { factor.times(&weight) };
                    let factor = with_span(super::value::non_negative(factor), word.span);
                    self.polls.plan_factors.entry(focus).or_default().push(PlanFactor { plan: is_on, factor });
                }
            }
        }
        self.polls.update_plans = std::mem::take(&mut self.polls.plans).into_routine();
    }

    pub(super) fn focus(&mut self, index: usize, event: &mut Event) {
        let Named { name, entry } = self.outline.focuses[index];
        let symbol = self.focus_symbol(index);
        (event.role, event.span, event.definition, event.when_fired) = (Role::Focus, name.span, entry.span, CHECKED);
        self.context.parameters = vec![Ticket.id()];
        // An effect that finishes it has no ticket.
        let is_current = || Field::Focus.equals(symbol);
        event.eligibility = Ticket.equals(0.0).or(is_current().and(FocusDue.equals(Ticket)));
        let rewards =
            ["completion_reward", "completion_reward_joint_originator"].map(|key| self.effects_of(entry, key));
        let finish = [set(self.finished(&name.text), true), when(is_current(), [stop_focus(), set(LastFocus, symbol)])];
        let next = self.next_focus();
        event.immediate = steps([spanned(steps(finish), name.span), steps(rewards), next]);
        self.add_named_texts(&name.text, event);

        let mut ends = Vec::new();
        if !entry.says_yes("continue_if_invalid") && entry.get("available").is_some_and(|it| !it.entries().is_empty()) {
            ends.push((not(self.blocks_of(entry, "available")), stop_focus()));
        }
        if entry.get("cancel").is_some_and(|it| !is_never(it)) {
            ends.push((self.blocks_of(entry, "cancel"), stop_focus()));
        }
        if entry.get("bypass").is_some_and(|it| !is_never(it)) {
            ends.insert(0, (self.blocks_of(entry, "bypass"), stop_focus()));
        }
        if !ends.is_empty() && self.outline.focuses_by_name[name.text.as_str()] == index {
            self.polls.running_focuses.push((symbol.value(), run(&Self::first_of(ends, Vec::new()).into())));
        }
    }

    /// Has the country in scope pick a focus, if it has none.
    pub(super) fn next_focus(&mut self) -> Statements {
        if self.polls.next_focus.is_none() {
            let trees = self.input.outline.trees.iter().enumerate();
            let cases = trees
                .map(|(index, tree)| (self.symbol(tree.name).value(), self.fire(Part::Tree(index), None, Vec::new())));
            let pick = super::tables::switch(&Field::Tree.expr(), cases.collect());
            self.polls.next_focus = Some(when(Field::Focus.equals(NOBODY).and(Started), [pick]).into());
        }
        self.polls.next_focus.as_ref().map(run).unwrap_or_default()
    }

    /// Whether a focus is next in its tree, whatever its own conditions say.
    fn is_next(&mut self, index: usize) -> Vec<Expr> {
        let Named { name, entry } = self.outline.focuses[index];
        let mut parts = vec![with_span(not(self.finished(&name.text)), name.span)];
        let undefined = || Self::standing_in(false.expr(), crate::hoi4::assumptions::AssumptionId::Undefined);
        for block in entry.all("prerequisite").filter(|it| !it.entries().is_empty()) {
            let named = block.entries().iter().filter_map(ScriptEntry::word);
            let done: Vec<Expr> = named.map(|word| self.focus_test(word).unwrap_or_else(undefined)).collect();
            parts.push(with_span(any_of(done), block.span));
        }
        for rival in entry.all("mutually_exclusive").flat_map(ScriptEntry::entries) {
            parts.extend(
                rival.word().and_then(|word| self.focus_test(word)).map(|done| with_span(not(done), rival.span)),
            );
        }
        if let Some(block) = entry.get("allow_branch") {
            parts.push(with_span(self.builder.mark("branch", &name.text).expr(), block.span));
        }
        parts
    }

    fn is_open(&mut self, index: usize) -> Expr {
        let (mut parts, entry) = (self.is_next(index), self.outline.focuses[index].entry);
        parts.extend(entry.get("available").map(|_| self.blocks_of(entry, "available")));
        with_span(all_of(parts), entry.key.span)
    }

    pub(super) fn tree(&mut self, index: usize, event: &mut Event) {
        let tree = &self.input.outline.trees[index];
        let (is_on_it, mark) = (Field::Tree.equals(self.symbol(tree.name)), self.builder.mark("tree", &tree.name.text));
        (event.span, event.takes_highest_roll) = (tree.name.span, true);
        event.title = Some("National focus".into());
        event.when_fired = Admission { existence: true, waits: false, ..CHECKED };
        event.eligibility =
            all_of([mark.expr(), is_on_it, Field::Focus.equals(NOBODY), NextPoll.below(crate::hoi4::fields::NEVER)]);
        let (mut branches, mut bypasses) = (Vec::new(), Vec::new());
        for &focus in &tree.focuses {
            let Named { name, entry } = self.outline.focuses[focus];
            if let Some(block) = entry.get("allow_branch") {
                let mark = self.builder.mark("branch", &name.text);
                let update = when_else(self.blocks_of(entry, "allow_branch"), [set(mark, true)], [set(mark, false)]);
                branches.extend(spanned(update, block.span));
            }
            if let Some(block) = entry.get("bypass").filter(|it| !is_never(it)) {
                let is_due = all_of(self.is_next(focus).into_iter().chain([self.blocks_of(entry, "bypass")]));
                let pass = [set(self.finished(&name.text), true), self.effects_of(entry, "bypass_effect")];
                bypasses.extend(spanned(when(with_span(is_due, block.span), pass), block.span));
            }
        }
        let (planning, planned) = self.planning(&tree.focuses);
        event.immediate = steps([when(BranchesAreStale, [branches, set(BranchesAreStale, false)]), bypasses, planning]);
        for &focus in &tree.focuses {
            let mut option = self.focus_option(focus);
            if planned.contains(&focus) {
                let when = with_span(Planned.equals(self.focus_symbol(focus)).and(&option.when), option.when.span);
                let (id, weight) =
                    (option.id.as_ref().map(|id| format!("{id} (planned)")), Expr::constant(1.0, Span::default()));
                event.options.push(EventOption { id, when, weight, factors: Vec::new(), ..option.clone() });
            }
            if !planned.is_empty() {
                option.when = with_span(Planned.equals(NOBODY).and(&option.when), option.when.span);
            }
            event.options.push(option);
        }
    }

    /// Leaves in [`Planned`] the first open focus of any plan that is on. With the focuses that it can be.
    fn planning(&mut self, focuses: &[usize]) -> (Statements, Vec<usize>) {
        let (mut body, mut planned) = (steps([run(&self.polls.update_plans), set(Planned, NOBODY)]), Vec::new());
        for (is_on, mut order) in self.polls.orders.clone() {
            order.retain(|focus| focuses.contains(focus));
            let branches = order.iter().map(|&it| (self.is_open(it), set(Planned, self.focus_symbol(it)))).collect();
            let first = Self::first_of(branches, Vec::new());
            body.extend(Self::first_of(vec![(is_on.and(Planned.equals(NOBODY)).and(Ai), first)], Vec::new()));
            planned.extend(order);
        }
        (body, planned)
    }

    fn focus_option(&mut self, index: usize) -> EventOption {
        let Named { name, entry } = self.outline.focuses[index];
        (self.context.name, self.context.draws) = (format!("start of {}", name.text), 0);
        let Weight { base, mut factors } = match entry.get("ai_will_do") {
            Some(block) => self.weight(block).bounded(block.span),
            None => Weight::plain(1.0, Span { start: name.span.end, ..name.span }),
        };
        let parents: Vec<Expr> = prerequisites(entry).map(|parent| LastFocus.equals(self.symbol(parent))).collect();
        factors.extend(
            (!parents.is_empty())
                .then(|| Factor { value: CONTINUATION.expr(), when: with_span(any_of(parents), name.span) }),
        );
        for PlanFactor { plan, factor } in self.polls.plan_factors.get(&index).cloned().unwrap_or_default() {
            factors.push(Factor { when: with_span(plan.expr(), factor.span), value: factor });
        }
        let days = (entry.field("cost").and_then(Word::number).unwrap_or(0.0) * DAYS_PER_COST + 1e-9).floor();
        let begin = [
            set(Field::Focus, self.focus_symbol(index)),
            set(FocusBegan, Today.minus(Today.minus(IdleSince).capped_at(SAVED_DAYS))),
            set(FocusDue, FocusBegan.plus(days).raised_to(Today.plus(1.0))),
            self.fire(Part::Focus(index), Some(FocusDue.minus(Today)), vec![FocusDue.expr()]),
        ];
        let id = self.outline.id(Part::Focus(index)).map(|id| self.outline.parts[id.index()].0.clone());
        EventOption {
            text: self.translated(&name.text).map_or_else(|| name.text.to_string(), crate::paradox::texts::plain),
            id,
            hover_text: None,
            when: self.is_open(index),
            weight: base,
            factors,
            effect: steps([spanned(steps(begin), name.span), self.effects_of(entry, "select_effect")]),
            secret: Vec::new(),
        }
    }
}
