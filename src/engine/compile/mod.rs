//! The compiler. `lower` turns a model's expressions into the terms of `ir.rs`. From those, `expression.rs`,
//! `selection.rs`, `statement.rs`, `kernel.rs` and `rules.rs` emit instructions, and `triggers.rs` and `network.rs` build what the
//! scheduler evaluates. This file runs the passes in order.

mod expression;
mod ir;
mod kernel;
mod lower;
mod network;
mod rules;
mod selection;
mod statement;
mod timeline;
mod triggers;

use self::{
    expression::*, ir::*, kernel::*, lower::*, network::*, rules::*, selection::*, statement::*, timeline::*,
    triggers::*,
};
use crate::engine::program::{
    Column, EventCode, FactorCode, Flag, Footprint, HistoryUpdate, Layout, Meaning, Network, OptionCode, Program,
    RuleCode, StepRange, WrittenBy,
};
use crate::model::{
    Admission, Event, EventId, EventOption, History, KindId, Model, Period, Rule, SeriesId, Symbol, name_key,
};

/// What a caller may do, besides what the scripts do. Code may rely on nothing else being done.
#[derive(Default)]
pub struct Outside {
    pub writes_variables: bool,
    /// The modifiers that it may add for a time.
    pub timed: Vec<Flag>,
    /// It may ask where the work goes.
    pub takes_a_profile: bool,
}

impl Program {
    /// Compiles a checked model. This cannot fail: the front end has refused whatever would.
    pub fn compile(model: Model) -> Self {
        Self::compile_with(model, &Outside::default())
    }

    pub(crate) fn compile_with(model: Model, outside: &Outside) -> Self {
        crate::script::on_deep_stack(|| Self::run_passes(model, outside))
    }

    fn run_passes(model: Model, outside: &Outside) -> Self {
        let mut emitter = Emitter::new(Lowering::new(&model, outside.writes_variables));
        emitter.timed.extend(&outside.timed);
        emitter.assembler.places = outside.takes_a_profile.then(Vec::new);
        if let Some(saved) = model.progress() {
            emitter.timed.extend(saved.expiries.iter().chain(&saved.day_expiries).map(|expiry| Flag::of(expiry.1)));
            emitter.times_by_the_day = !saved.day_expiries.is_empty();
        }
        let ids = || (0..model.events.len()).map(EventId::new);

        // First, as all other code depends on which columns they write.
        let (world_rules, rules) = simultaneous_rules(&mut emitter);
        let mut events: Vec<EventCode> = ids().map(|id| event_code(&mut emitter, id)).collect();
        let actions =
            model.actions.iter().map(|action| emitter.statements(&action.effect, ScopeInfo::UNPROMPTED)).collect();
        let goals = (model.goals.iter())
            .map(|goal| {
                let given = goal.given.as_ref().map(|given| emitter.expr(given, ScopeInfo::UNPROMPTED));
                (emitter.expr(&goal.expr, ScopeInfo::UNPROMPTED), given)
            })
            .collect();
        let probes = model.probes.iter().map(|probe| emitter.expr(probe, ScopeInfo::FIRED.elsewhere())).collect();
        let placeholders = (model.events.iter())
            .map(|event| event.placeholders.iter().map(|it| emitter.expr(&it.value, ScopeInfo::FIRED)).collect())
            .collect();
        let mut sequential_rules: Vec<_> = (model.rules.iter().filter(|rule| !rule.is_simultaneous))
            .map(|rule| (rule.period, rule.kind, emitter.statements(&rule.body, ScopeInfo::UNPROMPTED)))
            .collect();
        sequential_rules.sort_by_key(|rule| rule.0);
        ids().zip(&mut events).for_each(|(id, code)| admission_code(&mut emitter, id, code));
        // Such a rule writes between the month's roll and its events, and leaves no footprint.
        if rules.iter().any(|rules| rules.period == Period::Day) {
            events.iter_mut().for_each(|code| code.self_contained = false);
        }
        let kinds = (1..model.world.kinds.len()).map(KindId::new);
        let triggers: Vec<KindTriggers> = kinds
            .flat_map(|kind| [false, true].map(|is_daily| KindTriggers::new(&mut emitter, kind, is_daily)))
            .collect();

        let Emitter { lowering, assembler, steps, loops, step_spans, timed, times_by_the_day, .. } = emitter;
        let mut layout = lowering.layout;
        layout.assign_addrs();
        for info in &mut layout.variables {
            let column = (info.kind, info.column);
            info.is_logged =
                assembler.watched.contains(&column) && !assembler.loops.unlogged.iter().any(|it| it.contains(&column));
        }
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
        let triggers = triggers.into_iter().filter(|triggers| !triggers.all.is_empty());
        let networks: Vec<Network> =
            triggers.map(|triggers| build_network(triggers, &model, &layout, &timers)).collect();
        let day_column = layout.find_column(KindId::WORLD, Meaning::Day);
        let started = (0..).map(SeriesId).zip(&model.series).filter(|(_, series)| series.started_by.is_some());
        Self {
            started_series: started
                .filter_map(|(id, _)| Some((id, layout.find_column(KindId::WORLD, Meaning::Series(id))?)))
                .collect(),
            has_days: times_by_the_day
                || day_column.is_some()
                || networks.iter().any(|network| network.is_daily)
                || model.rules.iter().any(|rule| rule.period == Period::Day),
            day_column,
            sequential_rules,
            option_keys: model.events.iter().map(option_keys).collect(),
            placeholders,
            entity_keys: model.world.symbols.iter().take(layout.addrs.len()).map(name_key).collect(),
            has_precedence: model.events.iter().any(|event| event.precedence != 0),
            timers,
            timed: timed.into_iter().collect(),
            timeline: timeline(&model, &layout, &assembler.instructions, &networks),
            networks,
            aggregate_slots: assembler.uniforms.len(),
            ranges: assembler.ranges.iter().map(|&(low, high)| (f64::from_bits(low), f64::from_bits(high))).collect(),
            layout,
            instructions: assembler.instructions,
            places: assembler.places.unwrap_or_default(),
            selections: assembler.loops.selections,
            constant_sets: assembler.loops.constant_sets,
            memos: assembler.loops.memos,
            scans: assembler.scans,
            rankings: assembler.rankings,
            steps,
            loops,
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

/// Those of the world, and those of the other kinds.
fn simultaneous_rules(emitter: &mut Emitter) -> (Vec<(Period, StepRange)>, Vec<RuleCode>) {
    let (model, mut of_world, mut of_others) = (emitter.lowering.model, Vec::new(), Vec::new());
    let rules = || model.rules.iter().filter(|rule| rule.is_simultaneous);
    for period in [Period::Month, Period::Day] {
        let bodies = |kind: KindId| -> Vec<&[_]> {
            rules().filter(|rule| (rule.kind, rule.period) == (kind, period)).map(|it: &Rule| &it.body[..]).collect()
        };
        let steps = bodies(KindId::WORLD).into_iter().map(|body| emitter.statements(body, ScopeInfo::SIMULTANEOUS));
        of_world.extend(steps.filter(|steps| !steps.is_empty()).map(|steps| (period, steps)));
        let kinds =
            (1..model.world.kinds.len()).map(KindId::new).filter(|&it| !model.world.kind(it).members.is_empty());
        of_others.extend(kinds.filter_map(|kind| compile_rules(emitter, kind, period, &bodies(kind))));
    }
    let columns = (0..).map(KindId).zip(&emitter.lowering.layout.kinds).flat_map(|(kind, laid_out)| {
        (0..)
            .map(Column)
            .zip(&laid_out.columns)
            .filter(|it| it.1.writer == WrittenBy::Rules)
            .map(move |it| (kind, it.0))
    });
    emitter.assembler.loops.unlogged = Some(columns.collect());
    (of_world, of_others)
}

fn admission_code(emitter: &mut Emitter, id: EventId, code: &mut EventCode) {
    let event = emitter.lowering.model.event(id);
    let allowed = emitter.lowering.allowed(id, Admission::USUAL, ScopeInfo::FIRED);
    emitter.assembler.place = event.eligibility.span;
    code.self_contained = !allowed.reads_others();
    add_reads(&allowed, &mut code.reads);
    code.allowed = emitter.assembler.condition(&allowed);
    code.admitted = if event.when_fired == Admission::USUAL {
        code.allowed
    } else {
        let admitted = emitter.lowering.allowed(id, event.when_fired, ScopeInfo::FIRED);
        emitter.assembler.condition(&admitted)
    };
}

/// Adds what a term reads: of its entity, and of the world.
fn add_reads(term: &Term, reads: &mut [Footprint; 2]) {
    if let Some((kind, column)) = term.reads() {
        reads[usize::from(kind == KindId::WORLD)] |= Footprint::of_column(column);
    } else if let &Term::Flag(flag) = term {
        reads[0] |= Footprint::of_flag(flag);
    }
    term.parts().for_each(|part| add_reads(part, reads));
}

fn event_code(emitter: &mut Emitter, id: EventId) -> EventCode {
    let (event, first_step) = (emitter.lowering.model.event(id), emitter.steps.len());
    let options: Box<[OptionCode]> = event.options.iter().map(|option| option_code(emitter, option)).collect();
    EventCode {
        key: name_key(&event.id),
        forwarded_by: event.when_fired.forwarded_by.map(|it| emitter.lowering.layout.variables[it.index()].column),
        once_a_day: event.when_fired.once_a_day,
        waits: event.when_fired.waits,
        has_parameters: !event.parameters.is_empty(),
        is_decision: event.is_decision(),
        immediate: emitter.statements(&event.immediate, ScopeInfo::FIRED),
        secret: emitter.statements(&event.secret, ScopeInfo::FIRED),
        fixed_odds: !event.takes_highest_roll
            && options.iter().all(|option| option.when.or(option.weight).is_none() && option.factors.is_empty()),
        options,
        first_step: first_step as u32,
        ..EventCode::default()
    }
}

fn option_keys(event: &Event) -> Box<[u64]> {
    let options = event.options.iter().filter(|_| event.takes_highest_roll);
    options.map(|option| name_key(option.id.as_ref().unwrap_or(&option.text))).collect()
}

fn option_code(emitter: &mut Emitter, option: &EventOption) -> OptionCode {
    let is_constant = option.weight.as_constant().is_some_and(|weight| weight >= 0.0);
    OptionCode {
        when: emitter.condition(&option.when, ScopeInfo::FIRED),
        weight: (!is_constant).then(|| emitter.expr(&option.weight, ScopeInfo::FIRED)),
        factors: (option.factors.iter())
            .map(|factor| FactorCode {
                when: emitter.condition(&factor.when, ScopeInfo::FIRED),
                value: emitter.expr(&factor.value, ScopeInfo::FIRED),
            })
            .collect(),
        chosen: None,
        chosen_anywhere: None,
        effect: emitter.statements(&option.effect, ScopeInfo::FIRED),
        secret: emitter.statements(&option.secret, ScopeInfo::FIRED),
    }
}

fn keep_history(code: &mut EventCode, id: EventId, event: &Event, layout: &Layout) {
    let flag = |history: History| layout.find_flag(Meaning::History(history, id));
    let column = |history: History| layout.find_column(event.kind, Meaning::History(history, id));
    let of_world = |history: History| layout.find_column(KindId::WORLD, Meaning::History(history, id));
    code.exhausts = event.limit.zip(layout.find_flag(Meaning::Exhausted(id))).unwrap_or_default();
    let records = [
        flag(History::HasFired).map(HistoryUpdate::Fired),
        column(History::TimesFired).map(HistoryUpdate::Times),
        column(History::FirstFired).map(HistoryUpdate::First),
        column(History::LastFired).map(HistoryUpdate::Last),
        layout.find_column(KindId::WORLD, Meaning::TotalFirings(id)).map(HistoryUpdate::Total),
        of_world(History::FirstFired).map(HistoryUpdate::FirstAnywhere),
        of_world(History::LastFired).map(HistoryUpdate::LastAnywhere),
    ];
    code.records = records.into_iter().flatten().collect();
    code.has_prologue = !(code.records.is_empty() && code.immediate.is_empty() && code.secret.is_empty());
    for (index, option) in (0..).zip(&mut code.options) {
        (option.chosen, option.chosen_anywhere) = (flag(History::Chose(index)), of_world(History::Chose(index)));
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
