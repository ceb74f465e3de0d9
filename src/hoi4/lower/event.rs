//! Events, and the effects that send them.

use super::scope::{Entity, Frame};
use super::value::non_negative;
use super::weight::Weight;
use super::{CHECKED, Lowerer, Phase, root};
use crate::hoi4::fields::Field::*;
use crate::hoi4::fields::{CHARACTER, NATION, SENDERS, STATE};
use crate::hoi4::names::event_key;
use crate::hoi4::outline::{Named, Part};
use crate::hoi4::survey::word_or;
use crate::model::{Event, EventOption, Expr, Factor, KindId, Mtth, Role, Target, TextField, Trigger, Unit};
use crate::paradox::shorthand::*;
use crate::paradox::syntax::ScriptEntry;
use crate::source::Span;

const OPTION_FIELDS: [&str; 5] = ["name", "ai_chance", "trigger", "original_recipient_only", "ai_will_do"];

/// The kind of entity that an event is about, if that is not the country which gets it.
fn subject_kind(event: &ScriptEntry) -> Option<KindId> {
    match event.name() {
        "state_event" => Some(STATE),
        "unit_leader_event" | "operative_leader_event" => Some(CHARACTER),
        _ => None,
    }
}

/// Only a country's event can come up by itself.
fn has_a_clock(event: &ScriptEntry) -> bool {
    !event.says_yes("is_triggered_only") && subject_kind(event).is_none()
}

impl Lowerer<'_> {
    /// What the senders of an event give it.
    fn parameters(&mut self, index: usize) -> Vec<crate::model::VariableId> {
        let (entry, arguments) = (self.outline.events[index].entry, self.input.arguments);
        if has_a_clock(entry) {
            return Vec::new();
        }
        let fields =
            subject_kind(entry).map(|_| Subject).into_iter().chain(SENDERS.into_iter().take(arguments.senders[index]));
        fields.map(|it| it.id()).chain(arguments.targets[index].iter().map(|name| self.local_target(name))).collect()
    }

    fn open_event(&mut self, index: usize, event: &mut Event) {
        let Named { name, entry } = self.outline.events[index];
        (event.span, self.context.parameters) = (name.span, self.parameters(index));
        self.context.frames.extend(subject_kind(entry).map(|kind| Frame::named(Entity::of(kind, Subject))));
    }

    pub(super) fn event(&mut self, index: usize, event: &mut Event) {
        self.open_event(index, event);
        let entry = self.outline.events[index].entry;
        (event.role, event.definition, event.when_fired) = (Role::Event, entry.span, CHECKED);
        event.global_limit = entry.says_yes("fire_only_once").then_some(1);
        event.image = entry.field("picture").map(|picture| self.written(picture).to_owned());
        event.eligibility = self.blocks_of(entry, "trigger");
        if has_a_clock(entry) {
            self.add_clock(entry, event);
        } else if !entry.says_yes("is_triggered_only") {
            self.leave_event_to_the_game(index);
        }
        self.add_effects(entry, event);
        if entry.says_yes("major") && event.bodies().any(|(_, body)| !body.is_empty()) {
            let arguments = self.context.parameters.iter().map(|it| it.expr()).collect();
            let is_shown = self.in_frame(Frame::entered(NATION, None), |it| it.blocks_of(entry, "show_major"));
            let echo = countries(ID.differs(root()).and(is_shown), [self.fire(Part::Echo(index), None, arguments)]);
            event.immediate.extend(super::spanned(echo, entry.get("major").map_or(entry.span, |it| it.span)));
        }
        event.title = self.title_of(entry).map(|text| self.shown(text, TextField::Title, event));
        event.description = self.text_of(entry, "desc").map(|text| self.shown(text, TextField::Description, event));
        for (number, option) in entry.all("option").enumerate() {
            let text = self.text_of(option, "name").unwrap_or_default();
            event.options[number].text = self.shown(text, TextField::Option(number as u32), event);
        }
        self.builder.game.hidden.extend(self.outline.id(Part::Event(index)).filter(|_| entry.says_yes("hidden")));
        self.check_hidden_options(entry);
    }

    /// A major event, as the countries get it that it was not sent to.
    pub(super) fn echo(&mut self, index: usize, event: &mut Event) {
        self.open_event(index, event);
        let entry = self.outline.events[index].entry;
        self.add_effects(entry, event);
        for (option, written) in event.options.iter_mut().zip(entry.all("option")) {
            if written.says_yes("original_recipient_only") {
                option.when = with_span(false.expr(), written.key.span);
            }
        }
    }

    fn add_effects(&mut self, entry: &ScriptEntry, event: &mut Event) {
        self.context.phase = Phase::Choice;
        event.immediate = self.effects_of(entry, "immediate");
        let after = self.effects_of(entry, "after");
        let takes_the_first = entry.says_yes("hidden") && self.reads("hidden_option", "first");
        for (number, option) in entry.all("option").enumerate() {
            (self.context.name, self.context.draws) = (format!("{} option {}", event.id, number + 1), 0);
            let unwritten = Span { start: option.key.span.end, ..option.key.span };
            let Weight { base, factors } = match option.get("ai_chance") {
                _ if takes_the_first => Weight::plain(f64::from(number == 0), Span::default()),
                Some(block) => self.weight(block).bounded(block.span),
                None => Weight::plain(1.0, unwritten),
            };
            event.options.push(EventOption {
                id: None,
                text: String::new(),
                hover_text: None,
                when: self.blocks_of(option, "trigger"),
                weight: base,
                factors,
                effect: steps([self.outermost(|it| it.effects(option.entries(), &OPTION_FIELDS)), after.clone()]),
                secret: Vec::new(),
            });
        }
        if event.options.is_empty() {
            event.immediate.extend(after);
        }
    }

    /// The game looks at a trigger only every so many days. The clock runs from the look at which it holds.
    fn add_clock(&mut self, entry: &ScriptEntry, event: &mut Event) {
        let block = entry.get("mean_time_to_happen");
        let lengths = block.into_iter().flat_map(ScriptEntry::entries).filter_map(|it| {
            let unit = [("days", 1.0), ("base", 1.0), ("months", 30.0), ("years", 365.0)]
                .into_iter()
                .find(|unit| unit.0 == it.name())?;
            Some((it.word()?.number()?.max(0.0), unit.1, it.word()?.span))
        });
        let lengths: Vec<(f64, f64, Span)> = lengths.collect();
        let unwritten = (1.0, 1.0, Span { start: event.span.end, ..event.span });
        let (_, written_unit, span) = lengths.first().copied().unwrap_or(unwritten);
        let amount = lengths.iter().map(|it| it.0 * it.1).reduce(|a, b| a + b).unwrap_or(1.0);
        let steps: Vec<ScriptEntry> =
            block.into_iter().flat_map(ScriptEntry::entries).filter(|it| it.name() != "base").cloned().collect();
        let weight = self.steps_of_a_weight(amount.expr(), &steps, true).bounded(span);
        let mut factors = weight.factors;
        if weight.base.as_constant().is_none() {
            let value = with_span(weight.base.over(amount.max(1e-9)), span);
            factors.push(Factor { value, when: with_span(true.expr(), span) });
        }
        event.trigger = Trigger::Mtth(Mtth { amount, unit: Unit::Days, written_unit, span, factors });

        // One that is sent as well needs no look at it first.
        if !self.survey.sent.contains(&entry.field("id").map(|id| event_key(&id.text)).unwrap_or_default()) {
            let noticed = self.builder.mark("noticed", &event.id);
            self.polls.triggers.add(
                &event.eligibility,
                when_else(&event.eligibility, [set(noticed, true)], [when(noticed, [set(noticed, false)])]),
            );
            self.builder.game.untracked_markers.insert(noticed);
            self.builder.game.notices.insert(noticed);
            let (trigger, place) = (event.eligibility.clone(), event.eligibility.span);
            event.eligibility = with_span(trigger.and(with_span(noticed.expr(), span)), place);
        }
    }

    pub fn send(&mut self, entry: &ScriptEntry) -> Option<Statements> {
        if entry.get("option").is_some() {
            return Some(self.unknown_effect(entry));
        }
        let id = word_or(entry, "id")?;
        let Some(index) = self.outline.event_named(&id.text) else {
            return self.undefined("event", id, self.input.outline.events.iter().map(|it| it.name.text.as_str()));
        };
        let delay = self.delay(entry);
        let this = if matches!(self.this().id.kind, crate::model::ExprKind::Id) && self.kind() == Some(NATION) {
            self.this()
        } else {
            self.outer(0)
        };
        let country = match entry.field("trigger_for").and_then(|word| self.entity(&word.text)) {
            Some(country) => self.converted(country, NATION)?,
            None if this.kind.is_some() => self.converted(this.clone(), NATION)?,
            None => {
                [(STATE, Owner), (CHARACTER, Nationality)].into_iter().fold(this.id.clone(), |rest, (kind, link)| {
                    either(self.is_of_kind(&this.id, kind), link.at(kind, &this.id), rest)
                })
            }
        };
        let is_here = matches!(country.kind, crate::model::ExprKind::Id);
        let fire = self.send_with(
            index,
            delay.as_ref().map(|it| if is_here || it.as_constant().is_some() { it.clone() } else { Operand.expr() }),
            this.id,
        );
        let before =
            delay.filter(|it| !is_here && it.as_constant().is_none()).map(|it| set(Operand, it)).unwrap_or_default();
        Some(if is_here {
            fire
        } else {
            steps([before, super::scope::Body::within(fire, super::scope::target(NATION, country))])
        })
    }

    /// Sends an event to the country in scope, with all that travels with it.
    pub(super) fn send_with(&mut self, index: usize, delay: Option<Expr>, subject: Expr) -> Statements {
        let argument = |it: &mut Self, parameter| match SENDERS.iter().position(|sender| sender.id() == parameter) {
            Some(0) => ID.seen_by(Target::This),
            Some(depth) => it.inherited(SENDERS[depth - 1].id()),
            None if parameter == Subject.id() => subject.clone(),
            None => it.inherited(parameter),
        };
        let arguments = self.parameters(index).into_iter().map(|parameter| argument(self, parameter)).collect();
        self.fire(Part::Event(index), delay, arguments)
    }

    fn delay(&mut self, entry: &ScriptEntry) -> Option<Expr> {
        let mut delay = self.days(entry);
        let extra = f64::from(self.reads("random_end", "included"));
        for (field, per_day) in [("random_days", 1.0), ("random_hours", 24.0), ("random", 24.0)] {
            if let Some(most) = self.field_value(entry, field) {
                let drawn = floor(self.random().times(most.plus(extra))).over(per_day);
                delay = Some(delay.map_or(drawn.clone(), |fixed| fixed.plus(drawn)));
            }
        }
        delay.map(non_negative)
    }
}
