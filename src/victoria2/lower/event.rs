//! Events and decisions.

use foldhash::HashSet;

use super::effect::as_successor;
use super::{EventHeader, Lowerer, ScopeContext, sender};
use crate::model::{Admission, Event, EventOption, Expr, Factor, Mtth, Role, Target, Trigger, Unit, name_key};
use crate::paradox::syntax::ScriptEntry;
use crate::source::{Diagnostic, Span};
use crate::victoria2::assumptions::AssumptionId;
use crate::victoria2::fields::Field;
use crate::victoria2::name_uses::NameUses;
use crate::victoria2::shorthand::*;
use crate::victoria2::uses::EventUses;
use crate::victoria2::vocabulary::ScopeType;

const EVENT_FIELDS: [&str; 19] = [
    "id",
    "title",
    "desc",
    "picture",
    "trigger",
    "mean_time_to_happen",
    "is_triggered_only",
    "fire_only_once",
    "immediate",
    "option",
    "allow_multiple_instances",
    "election",
    "issue_group",
    "major",
    "news",
    "news_title",
    "news_desc_long",
    "news_desc_medium",
    "news_desc_short",
];
const DECISION_FIELDS: [&str; 11] = [
    "potential",
    "allow",
    "effect",
    "ai_will_do",
    "picture",
    "alert",
    "news",
    "news_title",
    "news_desc_long",
    "news_desc_medium",
    "news_desc_short",
];
/// Stands for a mean time of zero where that is read as never. It is finite, so that zeros may multiply it.
const AGES: f64 = 1e9;

/// Where something would be written if it were.
fn after(span: Span) -> Span {
    Span { start: span.end, ..span }
}

impl Lowerer<'_> {
    /// With what each uses. Each tree is freed as it is lowered, and the next event can have its memory.
    pub fn definitions(&mut self, outlines: Vec<EventHeader>, name_uses: &NameUses) -> (Vec<Event>, Vec<EventUses>) {
        let lower = |outline: EventHeader| {
            let is_among = |ids: &HashSet<u64>| outline.name.id().is_some_and(|id| ids.contains(&id));
            // An event that comes up by itself is its own sender.
            let may_be_a_province = outline.scope == ScopeType::Province || is_among(&name_uses.sent_by_provinces);
            let from = is_among(&name_uses.sent).then(|| sender(may_be_a_province));
            (self.definition(&outline, from), std::mem::take(&mut self.context.uses))
        };
        outlines.into_iter().map(lower).unzip()
    }

    /// `from` is `None` if no effect sends it. What it uses is left in the context.
    fn definition(&mut self, outline: &EventHeader, from: Option<Expr>) -> Event {
        let &EventHeader { ref id, ref name, ref entry, scope, is_decision, precedence } = outline;
        let this = ID.seen_by(Target::This);
        let changes_tag = entry.name_uses("change_tag");
        self.context = ScopeContext { from, is_decision, changes_tag, ..ScopeContext::new(id, this, scope) };
        let fields: &[&str] = if is_decision { &DECISION_FIELDS } else { &EVENT_FIELDS };
        entry
            .entries()
            .iter()
            .filter(|it| !fields.contains(&it.name()))
            .for_each(|it| self.warn_of_stray(it, entry, fields));

        let reads = |rule: &str, reading: &str| !is_decision && self.env.assumptions.reads(rule, reading);
        let when_fired = Admission {
            existence: true,
            waits: false,
            eligibility: reads("fired_trigger", "checked"),
            limits: reads("fired_once", "honoured"),
            once_a_day: !is_decision && !entry.says_yes("allow_multiple_instances"),
            forwarded_by: (scope == ScopeType::Country).then_some(Field::Successor.id()),
        };
        let (trigger, eligibility) = match is_decision {
            true => (Trigger::Decision { willing: self.willingness(entry) }, self.availability(entry)),
            false if entry.says_yes("is_triggered_only") && !when_fired.eligibility => {
                // Only a hook looks at its trigger, but a mistake in that is still worth a warning.
                self.eligibility(outline);
                self.context.uses = Default::default();
                (Trigger::FiredOnly, with_span(true.expr(), name.span))
            }
            false if entry.says_yes("is_triggered_only") => (Trigger::FiredOnly, self.eligibility(outline)),
            false => (Trigger::Mtth(self.mtth(outline)), self.eligibility(outline)),
        };
        if scope == ScopeType::Country && changes_tag {
            self.context.this = Field::Successor.seen_by(Target::This);
        }
        let first = || entry.all(if is_decision { "effect" } else { "immediate" });
        let immediate = steps(first().map(|block| self.effects(block, scope, &[])));
        let may_have_moved =
            changes_tag && scope == ScopeType::Country && first().any(|block| block.name_uses("change_tag"));
        let options = entry.all("option").filter(|_| !is_decision);
        let options =
            options.zip(1..).map(|(option, number)| self.option(outline, option, number, may_have_moved)).collect();
        let mut event = Event {
            id: id.clone(),
            span: name.span,
            definition: entry.span,
            role: Role::decision_if(is_decision),
            is_polled: false,
            takes_highest_roll: false,
            kind: scope.kind(),
            title: None,
            description: None,
            image: entry.field("picture").map(|picture| self.written(picture).to_owned()),
            placeholders: Vec::new(),
            parameters: Vec::new(),
            eligibility,
            limit: None,
            global_limit: entry.says_yes("fire_only_once").then_some(1),
            trigger,
            precedence,
            when_fired,
            immediate,
            secret: Vec::new(),
            options,
            grade: None,
        };
        self.add_texts(outline, &mut event);
        event
    }

    pub fn eligibility(&mut self, EventHeader { entry, scope, name, .. }: &EventHeader) -> Expr {
        let trigger = self.block_of_conditions(entry.get("trigger"), *scope, name.span);
        match entry.get("election").filter(|_| entry.says_yes("election") && *scope == ScopeType::Country) {
            Some(election) => with_span(self.conditions([election], *scope).and(&trigger), trigger.span),
            None => trigger,
        }
    }

    fn availability(&mut self, decision: &ScriptEntry) -> Expr {
        let blocks = ["potential", "allow"]
            .map(|it| self.block_of_conditions(decision.get(it), ScopeType::Country, decision.key.span));
        with_span(all_of(blocks), decision.key.span)
    }

    fn mtth(&mut self, outline: &EventHeader) -> Mtth {
        let mut mtth = Mtth {
            amount: 0.0,
            unit: Unit::Months,
            written_unit: 1.0,
            span: after(outline.name.span),
            factors: Vec::new(),
        };
        if let Some(block) = outline.entry.get("mean_time_to_happen") {
            mtth.factors = self.factors(block, outline.scope, &Unit::ALL.map(Unit::name));
            let written =
                |entry: &ScriptEntry| Some((Unit::named(entry.name())?, entry.word()?.number()?, entry.word()?.span));
            match block.entries().iter().rev().find_map(written) {
                Some(written) => (mtth.unit, mtth.amount, mtth.span) = written,
                None => self.diagnostics.push(
                    Diagnostic::warning("missing-field", "this mean time has no `days`, `months` or `years`")
                        .at(block.key.span)
                        .label("it is taken to be zero"),
                ),
            }
            let floor = if self.env.assumptions.reads("mtth_zero", "never") { AGES } else { 0.0 };
            mtth.amount = if mtth.amount > 0.0 { mtth.amount } else { floor };
            raise_to(floor, &mut mtth.factors);
        }
        if mtth.months() < Unit::Days.to_months(30.0) {
            self.context.uses.caveats.add(AssumptionId::Tick);
        }
        mtth
    }

    /// The `factor` of an `ai_chance` or an `ai_will_do`, and its modifiers.
    fn weight(&mut self, block: &ScriptEntry, scope: ScopeType) -> (Expr, Vec<Factor>) {
        let written = block.field("factor").or(block.field("base")).or(block.word());
        let base = written.and_then(|word| Some(Expr::constant(word.number()?.max(0.0), word.span)));
        if let Some(factor) = block.get("factor").filter(|_| base.is_none()) {
            let diagnostic = Diagnostic::warning("bad-value", "`factor` takes a number").at(factor.span);
            self.diagnostics.push(diagnostic.label("it is read as `1`"));
        }
        let mut factors = self.factors(block, scope, &["factor", "base"]);
        raise_to(0.0, &mut factors);
        (base.unwrap_or(Expr::constant(1.0, after(block.key.span))), factors)
    }

    fn willingness(&mut self, decision: &ScriptEntry) -> Expr {
        let Some(block) = decision.get("ai_will_do") else { return with_span(true.expr(), decision.key.span) };
        let (base, factors) = self.weight(block, ScopeType::Country);
        let (vetoes, factors): (Vec<_>, Vec<_>) = factors.into_iter().partition(|it| it.is_veto());
        let least = factors.iter().filter_map(|it| it.value.as_constant()).map(|it| it.min(1.0)).product::<f64>();
        let may_decline = base.as_constant().is_some_and(|base| base > 0.0 && base * least < 1.0);
        let is_willing = if may_decline && self.env.assumptions.reads("ai_will_do", "chance") {
            // One draw a month serves all of a country's decisions, as each reads other digits of it.
            let stride = (name_key(&self.context.name) % (1 << 20) + (1 << 10)) as f64;
            let roll = self.env.require(Field::DecisionRoll).times(stride).modulo(1.0);
            roll.below(factors.into_iter().fold(base, |product, it| product.times(either(it.when, it.value, 1.0))))
        } else {
            base.above(0.0)
        };
        let willing = all_of(
            [is_willing].into_iter().chain(vetoes.into_iter().map(|veto| with_span(not(&veto.when), veto.when.span))),
        );
        with_span(willing, block.span)
    }

    fn option(
        &mut self,
        outline: &EventHeader,
        option: &ScriptEntry,
        number: usize,
        may_have_moved: bool,
    ) -> EventOption {
        (self.context.name, self.context.draws) = (format!("{} option {number}", outline.id), 0);
        self.context.option = Some(number as u32 - 1);
        let unweighted = f64::from(self.env.assumptions.reads("missing_ai_chance", "equal"));
        let (weight, factors) = match option.get("ai_chance") {
            Some(block) => self.weight(block, outline.scope),
            None => (Expr::constant(unweighted, after(option.key.span)), Vec::new()),
        };
        let effect = self.effects(option, outline.scope, &["name", "ai_chance"]);
        let mut effect = if may_have_moved { as_successor(effect) } else { effect };
        fill_spans(&mut effect, option.span);
        EventOption {
            id: None,
            text: String::new(),
            hover_text: None,
            when: with_span(true.expr(), option.key.span),
            weight,
            factors,
            effect,
            secret: Vec::new(),
        }
    }
}

/// Gives the value `floor` to each factor that is not above zero.
fn raise_to(floor: f64, factors: &mut [Factor]) {
    for Factor { value, .. } in factors.iter_mut().filter(|factor| factor.value.as_constant() <= Some(0.0)) {
        *value = Expr::constant(floor, value.span);
    }
}
