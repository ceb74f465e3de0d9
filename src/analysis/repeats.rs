//! Faults of repetition that show without playing: endless chains, decisions without end, and options that settle nothing.

use foldhash::HashMap;
use petgraph::algo::kosaraju_scc;
use petgraph::graphmap::DiGraphMap;

use super::constraints::Subject;
use super::effects::{After, EffectFinder, Effects, StateKey, for_each_sure, literal, sure_sends};
use super::fixed_point::FixedPoint;
use super::problems::{Draft, Warnings};
use super::reads::game_state;
use super::shape::{Comparison, Wanted};
use super::solve::Solver;
use super::values::Values;
use crate::model::{Basis, Event, EventId, ExprKind, KindId, Model, REPEAT_MARK, Role, StatementKind, Urgency};
use crate::source::{Diagnostic, Span, list_of, number};

/// An event that comes back later than this, in months, may well be asking again on purpose.
const MONTHS_TO_ASK_AGAIN: f64 = 6.0;
/// A place that more decisions test is no switch between two.
const MAX_PARTNERS: usize = 8;

/// Nothing must have been switched on yet.
pub fn find<'m>(model: &'m Model, fixed: &mut FixedPoint<'m>, warnings: &Warnings) -> Vec<Draft> {
    let may_come = |id: &EventId| fixed.allowances[id.index()].is_some() && model.event(*id).role != Role::Internal;
    let events: Vec<EventId> = (0..model.events.len()).map(EventId::new).filter(may_come).collect();
    let finder = EffectFinder::new(model);
    let mut drafts = endless_chains(&events, &finder);
    let events: Vec<EventId> = events.into_iter().filter(|&id| is_unlimited(model.event(id), model)).collect();
    drafts.extend(endless_decisions(&events, &finder, &mut fixed.solver));
    drafts.extend(events.iter().filter_map(|&event| unsettled(event, &finder, warnings)));
    drafts.retain(|draft| !draft.events.iter().any(|&event| model.is_meant_to_repeat(event)));
    drafts
}

/// A limit of a thousand times, and of once for every roll, is only a way to write none.
fn is_unlimited(event: &Event, model: &Model) -> bool {
    let rolls = if event.is_daily() { model.calendar.days() } else { model.calendar.months };
    event.limit.into_iter().chain(event.global_limit).all(|limit| limit >= rolls.max(1000))
}

/// Whether effects may end the entity that an event happens to. Where a game moves that, it is taken to stay alive.
fn may_end(event: &Event, effects: &Effects, model: &Model) -> bool {
    let exists = model.world.kind(event.kind).exists.filter(|exists| !model.game.variables.contains_key(exists));
    exists.is_some_and(|exists| effects.may_change(exists))
}

fn draft(diagnostic: Diagnostic, urgency: Urgency, events: Vec<EventId>, model: &Model) -> Draft {
    let ids = events.iter().map(|&event| &model.event(event).id);
    let cause = format!("{}: {}", diagnostic.code, list_of(ids, "and"));
    let diagnostic = diagnostic
        .note(format!("if it is meant, write the comment `{} {REPEAT_MARK}` inside it", model.world.terms.comment));
    Draft { cause, urgency, diagnostic, events, absorbs: None }
}

/// Events that always send one another with no delay, and that nothing can stop.
fn endless_chains(events: &[EventId], finder: &EffectFinder) -> Vec<Draft> {
    let model = finder.model;
    let mut graph = DiGraphMap::<EventId, Span, foldhash::fast::RandomState>::default();
    for &id in events {
        let event = model.event(id);
        let mut sends: HashMap<Option<u32>, Vec<_>> = HashMap::default();
        event.bodies().for_each(|(option, body)| sure_sends(body, sends.entry(option).or_default()));
        let in_every_option = |target: EventId| {
            let sends_it = |option: u32| sends[&Some(option)].iter().any(|send| send.0 == target);
            (0..event.options.len() as u32).all(sends_it)
                && event.options.iter().any(|it| it.when.as_constant() == Some(1.0))
        };
        let of_options = sends.get(&Some(0)).into_iter().flatten().filter(|send| in_every_option(send.0));
        for &(target, statement) in sends[&None].iter().chain(of_options) {
            let sent = model.event(target);
            if !sent.when_fired.limits || sent.limit.or(sent.global_limit).is_none() {
                graph.add_edge(id, target, statement.span);
            }
        }
    }
    let describe = |mut ring: Vec<EventId>| {
        ring.sort_unstable();
        let (_, _, &span) = graph.edges(ring[0]).find(|edge| ring.binary_search(&edge.1).is_ok())?;
        let checked = || ring.iter().map(|&id| model.event(id)).filter(|event| event.when_fired.eligibility);
        let goes_on = |event: &Event| event.eligibility.as_constant() == Some(1.0);
        let stays_eligible = |event: &Event| {
            let stays_home =
                |&id: &EventId| model.event(id).bodies().flat_map(|it| it.1).all(|it| it.blocks().next().is_none());
            ring.iter().all(stays_home)
                && finder.of(&ring[..1], Some(0)).leave(&event.eligibility) == After::Holds
                && ring.len() == 1
        };
        let may_die_out = |&id: &EventId| may_end(model.event(id), &finder.of(&[id], Some(0)), model);
        if !checked().all(|event| goes_on(event) || stays_eligible(event)) || ring.iter().any(may_die_out) {
            return None;
        }
        let message = match &ring[..] {
            [only] => {
                format!("{} always sends itself with no delay, so it loops without end", model.event(*only).named())
            }
            _ => {
                let names = list_of(ring.iter().map(|&id| model.event(id).named()), "and");
                format!("{names} always send one another with no delay, so they loop without end")
            }
        };
        let diagnostic = Diagnostic::warning("endless-loop", message).at(span).label("this is sent whatever is chosen");
        Some(draft(diagnostic.help("check which event was meant to be sent"), Urgency::Certain, ring, model))
    };
    kosaraju_scc(&graph).into_iter().filter_map(describe).collect()
}

fn literals(event: &Event) -> Vec<(StateKey, Comparison<'_>)> {
    let mut literals = Vec::new();
    Wanted::holds(&event.eligibility).for_each_conjunct(&mut |part| literals.extend(literal(part)));
    literals
}

/// Whether an event's conditions rule out every nation that a person plays.
pub fn is_for_the_ai(event: &Event, model: &Model) -> bool {
    let is_ai = model.game.is_ai.map(StateKey::Variable);
    is_ai.is_some() && literals(event).iter().any(|(place, test)| Some(*place) == is_ai && !test.admits(0.0))
}

/// Whether an event always gives, for a time, a modifier that its own conditions rule out.
pub fn has_a_cooldown(event: &Event) -> bool {
    let excluded = literals(event).into_iter().filter(|(_, test)| !test.admits(1.0)).map(|it| it.0).collect::<Vec<_>>();
    let rests_after = |option: Option<u32>| {
        let mut rests = false;
        for body in event.bodies_of(option) {
            for_each_sure(body, false, |statement| {
                rests |= matches!(statement.kind, StatementKind::AddModifier(it, Some(_)) if excluded.contains(&StateKey::Modifier(it)));
            });
        }
        rests
    };
    rests_after(None) || !event.options.is_empty() && (0..event.options.len() as u32).map(Some).all(rests_after)
}

/// Whether effects that portent leaves out could end an event's conditions in the game.
pub fn may_end_in_the_game(id: EventId, model: &Model) -> bool {
    let event = model.event(id);
    let mut stands_in = false;
    event.eligibility.walk(&mut |part| stands_in |= part.basis != Basis::Exact);
    stands_in && event.bodies().any(|(part, _)| model.game.omitted.contains(&(id, part)))
}

/// Decisions that a player can take again and again at a gain, alone or in turn with another.
fn endless_decisions<'m>(events: &[EventId], finder: &EffectFinder, solver: &mut Solver<'m>) -> Vec<Draft> {
    let model = solver.evaluator.model;
    let is_for_players = |&id: &EventId| model.event(id).is_decision() && !is_for_the_ai(model.event(id), model);
    let decisions = || events.iter().copied().filter(is_for_players);
    let mut testers: HashMap<StateKey, Vec<EventId>> = HashMap::default();
    decisions()
        .for_each(|id| literals(model.event(id)).iter().for_each(|it| testers.entry(it.0).or_default().push(id)));
    let after = |sequence: &[EventId]| finder.of(sequence, None);
    let leaves = |sequence: &[EventId], id: EventId| after(sequence).leave(&model.event(id).eligibility);
    // One nation has to meet, at one time, all the conditions that the decisions do not change themselves.
    let mut suit_one_nation = |cycle: &[EventId]| {
        let (effects, mut standing) = (after(cycle), Vec::new());
        for &id in cycle {
            let is_standing = |part: &Wanted| cycle.len() == 1 || !effects.touch(part.expr);
            Wanted::holds(&model.event(id).eligibility)
                .for_each_conjunct(&mut |part| standing.extend(Some(part).filter(is_standing)));
        }
        solver.solve(&standing, &Values::ANY, Some(Subject::THIS)).is_ok()
            && (cycle.len() == 1 || fit_one_identity(standing, model.event(cycle[0]).kind, solver))
    };
    let cycle_of = |id: EventId| {
        if leaves(&[id], id) == After::Holds {
            return suit_one_nation(&[id]).then(|| vec![id]);
        }
        let shared = literals(model.event(id)).into_iter().map(|it| &testers[&it.0]);
        let is_a_partner = |&&other: &&EventId| other > id && model.event(other).kind == model.event(id).kind;
        let partners = shared.filter(|testers| testers.len() <= MAX_PARTNERS).flatten().filter(is_a_partner);
        let mut partners = partners.collect::<indexmap::IndexSet<_>>().into_iter();
        let reopens =
            |first, second| leaves(&[first, second], first) == After::Holds && leaves(&[first], second) != After::Fails;
        let partner =
            partners.find(|&&other| reopens(id, other) && reopens(other, id) && suit_one_nation(&[id, other]));
        partner.map(|&other| vec![id, other])
    };
    let describe = |cycle: Vec<EventId>| {
        let effects = after(&cycle);
        let gains = gains(&effects, model).filter(|_| !may_end(model.event(cycle[0]), &effects, model))?;
        let names = list_of(cycle.iter().map(|&id| model.event(id).named()), "and");
        let (how, label) = match cycle.len() {
            1 => ("", "it changes nothing that its own conditions read"),
            _ => (" in turn", "the other decision opens this one again"),
        };
        let message = format!("a player can take {names}{how} for ever, and gains {gains} each time");
        let diagnostic = Diagnostic::warning("endless-decision", message).at(model.event(cycle[0]).span).label(label);
        Some(draft(diagnostic.help(&*model.world.terms.cure_for_endless_decision), Urgency::Likely, cycle, model))
    };
    decisions().filter_map(cycle_of).filter_map(describe).collect()
}

/// Whether some nation starts with the tag, culture and the like that conditions ask for. Those seldom change.
fn fit_one_identity<'m>(mut conditions: Vec<Wanted<'m>>, kind: KindId, solver: &mut Solver<'m>) -> bool {
    let model = solver.evaluator.model;
    conditions.retain(|condition| {
        let mut is_of_identity = true;
        condition.expr.walk(&mut |part| {
            is_of_identity &= match (game_state(part, &model.game), &part.kind) {
                (Some(state), _) => state.is_identity,
                (None, &ExprKind::Variable(id)) => {
                    !model.game.is_absent() && model.world.variable(id).kind > KindId::NATION
                }
                (None, ExprKind::HasModifier(_) | ExprKind::Element(..) | ExprKind::Series(_)) => false,
                (None, other) => !matches!(other, ExprKind::History(..) | ExprKind::WorldHistory(..)),
            };
        });
        is_of_identity
    });
    solver.evaluator.at_start = true;
    let fits = model
        .world
        .kind(kind)
        .members()
        .any(|it| solver.solve(&conditions, &Values::one(it.value()), Some(Subject::THIS)).is_ok());
    solver.evaluator.at_start = false;
    fits
}

/// What is gained, if nothing is or may be lost. Where no game says what a player wants, more is better.
fn gains(effects: &Effects, model: &Model) -> Option<String> {
    let rewards = &model.game.rewards;
    let worth = |variable| rewards.iter().find(|it| it.0 == variable).map_or(f64::from(rewards.is_empty()), |it| it.1);
    let mut moved: Vec<_> = effects.gains.iter().filter(|&(&variable, step)| step * worth(variable) != 0.0).collect();
    moved.sort_unstable_by_key(|gain| gain.0);
    let may_lose = moved.iter().any(|&(&variable, step)| step * worth(variable) < 0.0)
        || effects.unsure.iter().any(|&variable| !rewards.is_empty() && worth(variable) != 0.0);
    let named =
        moved.iter().map(|&(&variable, &step)| format!("{} {}", number(step), model.world.variable(variable).name));
    (!may_lose && !moved.is_empty()).then(|| list_of(named, "and"))
}

/// An event that one option stops for good, and that another leaves to come straight back.
fn unsettled(id: EventId, finder: &EffectFinder, warnings: &Warnings) -> Option<Draft> {
    let (model, event) = (finder.model, finder.model.event(id));
    let mtth = event.mtth().filter(|_| event.options.len() > 1)?;
    let effects: Vec<Effects> = (0..event.options.len() as u32).map(|it| finder.of(&[id], Some(it))).collect();
    // An option that notes the answer in a flag meant to settle the matter; one that slows the event down did not.
    let was_meant_to_stop = |it: &Effects| {
        (mtth.months() <= MONTHS_TO_ASK_AGAIN || it.set_a_flag())
            && !may_end(event, it, model)
            && !mtth.factors.iter().any(|factor| it.touch(&factor.when))
    };
    let stopper = effects.iter().position(|it| it.leave(&event.eligibility) == After::Fails);
    let leaver = effects.iter().position(|it| it.leave(&event.eligibility) == After::Holds && was_meant_to_stop(it));
    let (stopper, leaver) = (stopper?, leaver?);
    let message = format!(
        "option {} of {} leaves the event's conditions true, so it comes back, though option {} stops it",
        leaver + 1,
        event.named(),
        stopper + 1
    );
    let place = |option: usize| event.options[option].when.span;
    let diagnostic =
        Diagnostic::warning("option-repeats", message).at(place(leaver)).label("after this it is due again");
    // The option may well set the very flag that the conditions misspell.
    let slip = warnings.within(event.eligibility.span).and_then(|it| Some((it, warnings.near_name(it)?)));
    let slip =
        slip.filter(|(_, near)| model.sources.text(event.definition).to_lowercase().contains(&near.to_lowercase()));
    let help = match slip {
        Some((warning, near)) => format!("{}; did you mean `{near}`?", warnings.all[warning].message),
        None => "have it do what the other does to stop the event".into(),
    };
    let diagnostic = diagnostic.related(place(stopper), "this stops it").help(help);
    Some(Draft { absorbs: slip.map(|slip| slip.0), ..draft(diagnostic, Urgency::Likely, vec![id], model) })
}
