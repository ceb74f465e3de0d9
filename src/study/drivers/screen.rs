//! Ranks every mean time and every option by one batch of campaigns.
//!
//! Each has a score that tells how its own dice fell: a clock's [is its luck](crate::study::record::Recorder::score), and
//! an option's is the times that it was taken less its chances of that. Dice owe nothing to what came before them, so
//! an answer goes with a score only if it follows from it.

use std::collections::BTreeMap;

use super::Candidates;
use crate::model::{EventId, ExprKind, Goal, KindId, Model, Role, Symbol, Target, Tunable};
use crate::sim::Simulator;
use crate::source::Error;
use crate::study::Sample;
use crate::study::goals::GoalTally;
use crate::study::record::{self, Plan, to_chances};
use crate::study::tune::as_a_number;

/// Records are kept for no more campaigns than this at once.
const BATCH: u64 = 1000;

pub struct Screening {
    pub tally: GoalTally,
    pub campaigns: u64,
    /// Each number that came into play, with how many standard errors its score goes with the answer by.
    pub strengths: BTreeMap<Tunable, f64>,
}

/// Of a score s and an answer y: s, sy, s², s²y and s²y².
type Sums = [f64; 5];

/// The nation that a question is about, or else the first that it names. Its dice are also scored by themselves, as
/// those of two hundred others would drown them.
fn focus(goal: &Goal) -> Option<Symbol> {
    let mut named = goal.nation;
    goal.expr.walk(&mut |part| {
        if let ExprKind::Within(Target::Named(KindId::NATION, id), _) = &part.kind {
            named = named.or(id.as_constant().map(Symbol::from_value));
        }
    });
    named
}

pub fn screen(simulator: &Simulator, goal: usize, candidates: Candidates, sample: &Sample) -> Result<Screening, Error> {
    let (model, nation) = (simulator.model(), focus(&simulator.model().goals[goal]));
    let ids = || (0..model.events.len()).map(EventId::new);
    let has_a_wait = |id: &EventId| {
        let months = simulator.parameters().months[id.index()];
        model.event(*id).role != Role::Internal && months > 0.0 && months.is_finite()
    };
    let clocks: Vec<EventId> = ids().filter(has_a_wait).collect();
    let (mut plan, mut probed) = (Plan::of_nations(Vec::from_iter(nation)), None::<Model>);
    let is_free = |id: &EventId| model.event(*id).options.len() > 1 && model.choices.iter().all(|it| it.event != *id);
    for event in ids().filter(is_free).filter(|_| candidates == Candidates::All) {
        plan.add_choices(event, probed.get_or_insert_with(|| model.clone()));
    }
    let simulator =
        probed.map_or(simulator.clone(), |it| Simulator::new(it).with_parameters(simulator.parameters().clone()));

    let (mut tally, mut campaigns) = ([GoalTally::default()], 0);
    let (mut sums, mut answers, mut origin) = (BTreeMap::<(Tunable, bool), Sums>::new(), [0.0; 2], None);
    while campaigns < sample.count() && (campaigns == 0 || !sample.is_cancelled()) {
        let first = sample.campaigns.start + campaigns;
        let batch = sample.over(first..sample.campaigns.end.min(first + BATCH));
        let (tallies, records) = record::play(&simulator, &batch, &plan, |recorder, ending| {
            // Each with whether it is of the one nation.
            let mut scores = BTreeMap::<(Tunable, bool), f64>::new();
            for &event in &clocks {
                let slots = [None].into_iter().chain(nation.map(|_| Some(0)));
                let own =
                    slots.map(|slot| ((Tunable::Mtth(event), slot.is_some()), recorder.score(event, slot, ending)));
                scores.extend(own.take_while(|score| score.1 != 0.0));
            }
            for choice in &recorder.choices {
                let mut chances = recorder.weights(choice, &simulator.parameters().weights[choice.event.index()]).0;
                let on_offer: Vec<u32> = (0..).zip(&chances).filter(|it| *it.1 >= 0.0).map(|it| it.0).collect();
                to_chances(&mut chances, model.event(choice.event).takes_highest_roll);
                for &option in on_offer.iter().filter(|_| on_offer.len() > 1) {
                    for is_own in [false].into_iter().chain((nation == Some(choice.entity)).then_some(true)) {
                        *scores.entry((Tunable::Weight(choice.event, option), is_own)).or_default() +=
                            f64::from(choice.option == Some(option)) - chances[option as usize];
                    }
                }
            }
            (recorder.answers()[goal].and_then(|it| as_a_number(&model.goals[goal], it)), Vec::from_iter(scores))
        })?;
        GoalTally::merge_all(&mut tally, &tallies[goal..=goal]);
        campaigns += records.len() as u64;
        for (answer, scores) in records.into_iter().filter_map(|(answer, scores)| Some((answer?, scores))) {
            // Measured from the first, so that nothing large is taken away below.
            let y = answer - *origin.get_or_insert(answer);
            answers = [answers[0] + 1.0, answers[1] + y];
            for (key, s) in scores {
                let terms = [s, s * y, s * s, s * s * y, s * s * y * y];
                sums.entry(key).or_default().iter_mut().zip(terms).for_each(|(sum, term)| *sum += term);
            }
        }
    }
    let (mean, mut strengths) = (answers[1] / answers[0], BTreeMap::<Tunable, f64>::new());
    for ((tunable, _), [s, sy, ss, ssy, ssyy]) in sums {
        // Against its own spread, so that one lucky campaign counts for one standard error at most.
        let strength = (sy - mean * s).abs() / (ssyy - 2.0 * mean * ssy + mean * mean * ss).sqrt();
        let known = strengths.entry(tunable).or_default();
        *known = known.max(if strength.is_finite() { strength } else { 0.0 });
    }
    let [tally] = tally;
    Ok(Screening { tally, campaigns, strengths })
}
