//! The compiler's passes, in order.

use super::circuit::Circuit;
use super::emit::Emitter;
use super::footprint::Footprint;
use super::lane_emit::compile_rules;
use super::layout::{Flag, Layout, Meaning};
use super::logic::Drafts;
use super::lower::Scope;
use super::op::Step;
use super::program::{EventCode, FactorCode, OptionCode, Program, Record};
use super::store::Store;
use super::timeline::timeline;
use super::wire::wire;
use crate::model::{Admission, Event, EventId, EventOption, History, KindId, Model, Symbol, name_key};

impl Program {
    /// Compiles a checked model. This cannot fail: the front end has refused whatever would.
    pub fn compile(model: Model) -> Self {
        let mut emitter = Emitter::new(&model);
        let ids = || (0..model.events.len()).map(EventId::new);

        let mut events: Vec<EventCode> = ids().map(|id| event_code(&mut emitter, id)).collect();
        let actions = model.actions.iter().map(|action| emitter.block(&action.effect, Scope::UNPROMPTED)).collect();
        let goals = (model.goals.iter())
            .map(|goal| {
                let given = goal.given.as_ref().map(|given| emitter.expr(given, Scope::UNPROMPTED));
                (emitter.expr(&goal.expr, Scope::UNPROMPTED), given)
            })
            .collect();
        let probes = model.probes.iter().map(|probe| emitter.expr(probe, Scope::FIRED.elsewhere())).collect();
        let statements_of = |kind: KindId| model.rules.iter().filter(move |rule| rule.kind == kind);
        let world_rules = emitter.block(statements_of(KindId::WORLD).flat_map(|rule| &rule.body), Scope::UNPROMPTED);
        // Late, because they depend on whether anything at all writes `exists`.
        let rules = (1..model.world.kinds.len())
            .map(KindId::new)
            .filter_map(|kind| {
                compile_rules(&mut emitter, kind, statements_of(kind).flat_map(|rule| &rule.body).collect())
            })
            .collect();
        emitter.lowering.settle_existence();
        emitter.assembler.exists.clone_from(&emitter.lowering.existences);
        ids().zip(&mut events).for_each(|(id, code)| admission_code(&mut emitter, id, code));
        let kinds = (1..model.world.kinds.len()).map(KindId::new);
        let drafts: Vec<Drafts> = kinds.map(|kind| Drafts::new(&mut emitter, kind)).collect();

        let Emitter { lowering, assembler, steps, selections, step_spans, timed, .. } = emitter;
        let mut layout = lowering.layout;
        layout.settle();
        let mut cells = model.world.actors() as u32;
        for (id, code) in ids().zip(&mut events) {
            let (event, members) = (model.event(id), &model.world.kind(model.event(id).kind).members);
            if event.limit != Some(1) || !event.when_fired.limits {
                code.counter = cells - members.start;
                cells += members.len() as u32;
            }
            keep_history(code, id, event, &layout);
        }
        pin_choices(&mut events, &model);
        let modifiers = (0..model.world.modifiers.count() as u32).map(Flag);
        let timers: Vec<Option<u32>> = modifiers.map(|flag| Some(timed.get_index_of(&flag)? as u32)).collect();
        let drafts = drafts.into_iter().filter(|drafts| !drafts.all.is_empty());
        let circuits: Vec<Circuit> = drafts.map(|drafts| wire(drafts, &model, &layout, &timers)).collect();
        Self {
            start: Store::starting(&model.world, &layout),
            entity_keys: model.world.symbols.iter().take(layout.homes.len()).map(name_key).collect(),
            has_precedence: model.events.iter().any(|event| event.precedence != 0),
            timers,
            timed: timed.into_iter().collect(),
            timeline: timeline(&model, &layout, &assembler.instructions, &circuits),
            circuits,
            memo_slots: assembler.remembered.len(),
            ranges: assembler.ranges.iter().map(|&(low, high)| (f64::from_bits(low), f64::from_bits(high))).collect(),
            layout,
            instructions: assembler.instructions,
            surveys: assembler.surveys,
            rankings: assembler.rankings,
            steps,
            selections,
            step_spans,
            events,
            world_rules,
            rules,
            actions,
            goals,
            probes,
            model,
        }
    }
}

fn admission_code(emitter: &mut Emitter, id: EventId, code: &mut EventCode) {
    let event = emitter.lowering.model.event(id);
    let allowed = emitter.lowering.allowed(id, Admission::USUAL, Scope::FIRED);
    code.self_contained = !allowed.looks_abroad();
    Footprint::add_reads(&allowed, &mut code.reads);
    code.allowed = emitter.assembler.condition(&allowed);
    code.admitted = if event.when_fired == Admission::USUAL {
        code.allowed
    } else {
        let admitted = emitter.lowering.allowed(id, event.when_fired, Scope::FIRED);
        emitter.assembler.condition(&admitted)
    };
}

fn event_code(emitter: &mut Emitter, id: EventId) -> EventCode {
    let (event, first_step) = (emitter.lowering.model.event(id), emitter.steps.len());
    let options: Box<[OptionCode]> = event.options.iter().map(|option| option_code(emitter, option)).collect();
    EventCode {
        key: name_key(&event.id),
        forwarded_by: event.when_fired.forwarded_by.map(|it| emitter.lowering.layout.places[it.index()].column),
        once_a_day: event.when_fired.once_a_day,
        is_decision: event.is_decision(),
        immediate: emitter.block(&event.immediate, Scope::FIRED),
        secret: emitter.block(&event.secret, Scope::FIRED),
        fixed_odds: options.iter().all(|option| option.when.or(option.weight).is_none() && option.factors.is_empty()),
        options,
        first_step: first_step as u32,
        mark: emitter.steps[first_step..]
            .iter()
            .find_map(|step| if let Step::AddModifier(flag, _) = *step { Some(flag) } else { None })
            .unwrap_or_default(),
        ..EventCode::default()
    }
}

fn option_code(emitter: &mut Emitter, option: &EventOption) -> OptionCode {
    let when = emitter.lowering.term(&option.when, Scope::FIRED);
    let is_plain = option.weight.as_constant().is_some_and(|weight| weight >= 0.0);
    let mut code = OptionCode {
        when: emitter.assembler.condition(&when),
        weight: (!is_plain).then(|| emitter.expr(&option.weight, Scope::FIRED)),
        factors: (option.factors.iter())
            .map(|factor| {
                let when = emitter.lowering.term(&factor.when, Scope::FIRED);
                FactorCode {
                    when: emitter.assembler.condition(&when),
                    value: emitter.expr(&factor.value, Scope::FIRED),
                }
            })
            .collect(),
        chosen: None,
        effect: emitter.block(&option.effect, Scope::FIRED),
        sequel: None,
        secret: emitter.block(&option.secret, Scope::FIRED),
    };
    let mut steps = emitter.steps[code.effect.start as usize..].iter();
    code.sequel = steps.find_map(|step| if let Step::Fire(event, _) = *step { Some(event) } else { None });
    code
}

fn keep_history(code: &mut EventCode, id: EventId, event: &Event, layout: &Layout) {
    let flag = |history: History| layout.find_flag(Meaning::History(history, id));
    let column = |history: History| layout.find_column(event.kind, Meaning::History(history, id));
    code.exhausts = event.limit.zip(layout.find_flag(Meaning::Exhausted(id))).unwrap_or_default();
    let records = [
        flag(History::HasFired).map(Record::Fired),
        column(History::TimesFired).map(Record::Times),
        column(History::FirstFired).map(Record::First),
        column(History::LastFired).map(Record::Last),
        layout.find_column(KindId::WORLD, Meaning::TotalFirings(id)).map(Record::Total),
    ];
    code.records = records.into_iter().flatten().collect();
    code.has_preliminaries = !(code.records.is_empty() && code.immediate.is_empty() && code.secret.is_empty());
    for (index, option) in (0..).zip(&mut code.options) {
        option.chosen = flag(History::Chose(index));
    }
}

fn pin_choices(events: &mut [EventCode], model: &Model) {
    let mut choices: Vec<_> =
        model.choices.iter().map(|it| (it.event, it.nation.unwrap_or(Symbol::NOBODY), it.option)).collect();
    choices.sort_unstable();
    for pins in choices.chunk_by(|a, b| a.0 == b.0) {
        events[pins[0].0.index()].pins = pins.iter().map(|&(_, entity, option)| (entity, option)).collect();
    }
}
