//! What is said of a comparison, in the terminal and on the page alike.

use super::cells::is_touched;
use crate::report::words::{law, only_of};
use crate::report::{goals, partial_mark};
use crate::source::{count_of, grouped, list_of, number, percent};
use crate::study::{Diff, EventDiff, GoalOdds, Outcome};

/// What is suggested where there were too few pairs for anything to show.
const USUAL_PAIRS: u64 = 1000;

pub const CAVEAT: &str = "Ranges are for each row alone; the verdicts allow for how many were compared, so that at most 5% of \
    the changes are expected to be false. A first date is a median; its change is a mean, with never counted as the later end.";

fn pairs(diff: &Diff) -> String {
    count_of(diff.campaigns as usize, "pair")
}

pub fn heading(diff: &Diff) -> String {
    let earlier = (diff.law_before != diff.law).then(|| format!(" Before, it was {}.", diff.law_before.name()));
    let [before, after] =
        [&diff.before, &diff.after].map(|odds| format!("from {} until {}", odds.start, odds.end_text()));
    let dates = (before != after).then(|| format!(" They ran {before} before, and {after} after."));
    let dropped = diff.assumptions_before.iter().filter(|it| !diff.assumptions.contains(it));
    let dropped: Vec<String> = dropped.map(|it| format!("{} = {}", it.name, it.value)).collect();
    let assumed = (!dropped.is_empty()).then(|| format!(" Assumed before, but not after: {}.", dropped.join("; ")));
    let rest: String = [earlier, dates, only_of(&diff.nation), assumed].into_iter().flatten().collect();
    format!("{}{} of campaigns of seed {}. {}{rest}", partial_mark(diff.partial), pairs(diff), diff.seed, law(diff.law))
}

/// How many events came to what, and then what the pairs were too few for.
pub fn summary(diff: &Diff) -> Vec<String> {
    let [changed, undetected, identical] =
        [Outcome::Changed, Outcome::Undetected, Outcome::Identical].map(|outcome| diff.count(outcome) as u64);
    let blocked = diff.events.len() as u64 - changed - undetected - identical;
    let is_too_few = changed == 0 && diff.campaigns < diff.fewest_differing && diff.rows_compared > 0;
    let head = match changed {
        _ if is_too_few => "too few pairs to tell whether any changed".into(),
        0 if undetected > 0 => "none shown to have changed".into(),
        _ => format!("{} changed", grouped(changed)),
    };
    let mut tally = format!(
        "Events: {head}, {} with no change detected, {} identical in every campaign.",
        grouped(undetected),
        grouped(identical)
    );
    let unseen = diff.events.iter().filter(|event| never_fired(event, diff)).count() as u64;
    tally.extend((unseen > 0).then(|| format!(" Of those, {} never fired.", grouped(unseen))));
    tally.extend((blocked > 0).then(|| format!(" Not compared: {} blocked.", grouped(blocked))));

    let too_few = is_too_few.then(|| {
        // With twice as many as are needed to be expected, falling short is rare.
        let share = percent(2.0 * diff.fewest_differing as f64 / USUAL_PAIRS as f64);
        format!(
            "With {} compared, a change in just one needs {} pairs that differ in it. `-n {USUAL_PAIRS}` would nearly \
             always show an edit that only adds an event to {share} of campaigns.",
            count_of(diff.rows_compared, "figure"),
            diff.fewest_differing
        )
    });
    [Some(tally), too_few, more_pairs(diff).filter(|_| !is_too_few)].into_iter().flatten().collect()
}

fn more_pairs(diff: &Diff) -> Option<String> {
    let undetected = diff.events.iter().filter(|event| event.verdict == Outcome::Undetected && !event.is_blocked());
    // Those that the author touched have a remark each.
    undetected.clone().find(|event| !is_touched(event))?;
    let advice = advice(undetected.map(|event| event.pairs_to_tell))?;
    Some(format!(
        "Where no change was detected some campaigns do differ, but with {} compared, {} is too few to tell that from luck.{advice}",
        count_of(diff.rows_compared, "figure"),
        pairs(diff)
    ))
}

/// What more pairs would do for some undetected differences, given what each needs; `None` if there are none.
fn advice(needed: impl IntoIterator<Item = Option<u64>>) -> Option<String> {
    let mut needed: Vec<Option<u64>> = needed.into_iter().collect();
    needed.sort_unstable_by_key(|pairs| pairs.unwrap_or(u64::MAX));
    Some(match (*needed.first()?, needed[(needed.len() - 1) / 2]) {
        (None, _) => " A larger `-n` may tell, but what was seen is too slight to say how large.".into(),
        (Some(least), _) if needed.len() == 1 => {
            format!(" If the difference is real, and as large as it looks, `-n {least}` should show it.")
        }
        (Some(least), middle) => {
            let half =
                middle.filter(|&middle| middle > least).map(|middle| format!(", and `-n {middle}` half of them"));
            let half = half.unwrap_or_default();
            format!(
                " If the differences are real, and as large as they look, `-n {least}` should show the clearest{half}."
            )
        }
    })
}

fn never_fired(event: &EventDiff, diff: &Diff) -> bool {
    let mut sides = [&diff.before, &diff.after].into_iter().filter_map(|odds| odds.event(&event.id));
    !event.is_blocked() && sides.all(|side| side.first.is_none())
}

/// For an event that the author touched, but that is not known to have changed: what was found instead.
pub fn remark(event: &EventDiff, diff: &Diff) -> Option<String> {
    let whom = diff.nation.as_ref().map(|nation| format!(" for {nation}")).unwrap_or_default();
    let found = match event.verdict {
        _ if !is_touched(event) => return None,
        Outcome::Changed => return None,
        _ if event.is_blocked() => format!("has no odds to compare: it is {}.", event.grade.as_ref()?.described()),
        _ if never_fired(event, diff) => {
            format!("never fired{whom} in {}. `portent why` shows what stops it.", pairs(diff))
        }
        Outcome::Undetected => {
            format!("{} is too few to tell its difference from luck.{}", pairs(diff), advice([event.pairs_to_tell])?)
        }
        Outcome::Identical => {
            let odds = diff.after.event(&event.id)?;
            format!(
                "came{whom} on the same dates and with the same options in every pair (chance {}, times {}). To compare what \
                 it does, name a value with `--ask`.",
                percent(odds.chance.value),
                number(odds.firings.value)
            )
        }
    };
    Some(format!("`{}` was {}, but {found}", event.id, event.status.unwrap_or("edited")))
}

/// The caveats of both versions' goals.
pub fn goal_notes(diff: &Diff) -> Vec<String> {
    let before: Vec<String> = diff
        .before
        .goals
        .iter()
        .flat_map(|goal| goals::notes(&GoalOdds { verdict: None, replay: None, ..goal.clone() }))
        .collect();
    let after: Vec<String> = diff.after.goals.iter().flat_map(goals::notes).collect();
    let only_before = before.iter().filter(|note| !after.contains(note)).map(|note| format!("Before: {note}"));
    let rest = after.iter().map(|note| if before.contains(note) { note.clone() } else { format!("After: {note}") });
    only_before.chain(rest).collect()
}

/// What it would take to tell the goals in which no change was detected, if there are any.
pub fn goal_doubt(diff: &Diff) -> Option<String> {
    let measured = diff.goals.iter().filter(|goal| !goal.before.is_nan() && !goal.after.is_nan());
    let undetected = measured.filter(|goal| goal.verdict == Outcome::Undetected);
    let advice = advice(undetected.clone().map(|goal| goal.pairs_to_tell))?;
    let names = list_of(undetected.map(|goal| format!("\"{}\"", goal.name)), "and");
    Some(format!("Some campaigns differ in {names}, but {} is too few to tell that from luck.{advice}", pairs(diff)))
}
