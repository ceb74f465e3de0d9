use std::f64::consts::LN_2;

use portent::Scenario;
use portent::study::{Estimate, Odds, Sample};

use crate::support::scenario;

#[test]
fn intervals_cover_the_closed_forms_about_95_times_in_100() {
    let scenario = scenario(
        r#"monthly { walk += normal(1, 3) }
           { id = "once" eventRepetitionLimit = 1 mtth = { months = 20 } }
           { id = "often" mtth = { months = 4 } options = [{ text = "a" weight = 3 } { text = "b" }] }"#,
        "start = 1900\nend = 1901\nvariables.walk = 0\n[nations.A]\n\
         [[goal]]\nnation = 'A'\nmean = 'walk'\n[[goal]]\nnation = 'A'\nmedian = 'walk + 1'",
    );
    let once = 1.0 - (-12.0f64 / 20.0).exp();
    let truths =
        [once, 12.0 * (1.0 - (-0.25f64).exp()), 0.75, 1900.0 - 20.0 / 12.0 * (1.0 - once / 2.0).ln(), 12.0, 13.0];
    let mut covered = [0; 6];
    for batch in 0..600 {
        let odds = Odds::measure(scenario.simulator(), &Sample::of(0).over(batch * 150..(batch + 1) * 150)).unwrap();
        let (once, often) = (odds.event("once").unwrap(), odds.event("often").unwrap());
        let (first, option) = (once.first.unwrap(), &often.options[0]);
        let ends = |estimate: Estimate| estimate.low..=estimate.high;
        let intervals = [
            ends(once.chance),
            ends(often.firings),
            option.low..=option.high,
            first.low..=first.high,
            ends(odds.goals[0].estimate),
            ends(odds.goals[1].estimate),
        ];
        (0..6).for_each(|figure| covered[figure] += u32::from(intervals[figure].contains(&truths[figure])));
    }
    // 570 are expected, give or take 5.3; the medians' intervals are rounded outwards.
    assert!(covered.iter().all(|count| (553..=592).contains(count)), "{covered:?}");
}

/// In how many of 200 runs of so many campaigns each of some intervals holds its truth.
fn covered<const N: usize>(scenario: &Scenario, campaigns: u64, holds: impl Fn(&Odds) -> [bool; N]) -> [usize; N] {
    let odds =
        |run: u64| Odds::measure(scenario.simulator(), &Sample::of(0).over(run * campaigns..(run + 1) * campaigns));
    let runs: Vec<[bool; N]> = (0..200).map(|run| holds(&odds(run).unwrap())).collect();
    std::array::from_fn(|figure| runs.iter().filter(|run| run[figure]).count())
}

fn holds(estimate: Estimate, truth: f64) -> bool {
    (estimate.low..=estimate.high).contains(&truth)
}

/// 190 are expected, give or take 3.1.
const ENOUGH: usize = 181;

#[test]
fn intervals_cover_skewed_cases_or_are_marked_rough() {
    let scenario = scenario(
        r#"{ id = "rare" eventRepetitionLimit = 1 mtth = { years = 100 } immediate = { jump += 900 } }
           { id = "often" mtth = { months = 3 } immediate = { jump += 1 } options = [{ text = "a" weight = 199 } { text = "b" }] }
           { id = "mood" eventRepetitionLimit = 1 mtth = { months = 0 } immediate = { odd = random() < 0.1  wait = 1 / random() } }
           { id = "habit" mtth = { months = 2 } options = [{ text = "a" when = { odd } } { text = "b" when = { not odd } }] }"#,
        "start = 1900\nend = 1901\n[variables]\njump = 0\nwait = 0\nodd = false\n[nations.A]\n[nations.B]\n\
         [[goal]]\nnation = 'A'\nmean = 'jump'\n[[goal]]\nnation = 'A'\nmedian = 'wait'\n\
         [[goal]]\nnation = 'A'\nchance = 'hasFired(\"rare\")'\n[[goal]]\nnation = 'A'\nmean = '1e9 + timesFired(\"often\")'",
    );
    let (rare, often) = (1.0 - (-0.01f64).exp(), 12.0 * (1.0 - (-1.0f64 / 3.0).exp()));
    let counts = covered(&scenario, 300, |odds| {
        let (event, goals) = (odds.event("rare").unwrap(), &odds.goals);
        let share = |id: &str, option: usize, truth: f64| {
            let option = &odds.event(id).unwrap().options[option];
            (option.low..=option.high).contains(&truth)
        };
        [
            holds(event.chance, 1.0 - (1.0 - rare).powi(2)),
            holds(event.firings, 2.0 * rare),
            event.nations.get("B").is_none_or(|it| (it.low..=it.high).contains(&(rare as f32))),
            share("often", 1, 0.005),
            share("habit", 0, 0.1),
            holds(goals[0].estimate, often + 900.0 * rare) || goals[0].rough,
            holds(goals[1].estimate, 2.0),
            holds(goals[2].estimate, rare),
            holds(goals[3].estimate, 1e9 + often) && !goals[3].rough,
        ]
    });
    assert!(counts.iter().all(|&count| count >= ENOUGH), "{counts:?}");
}

#[test]
fn first_dates_of_short_waits_are_covered_and_close() {
    let scenario = scenario(
        r#"{ id = "hours" eventRepetitionLimit = 1 mtth = { days = 0.25 } }
           { id = "days" eventRepetitionLimit = 1 mtth = { days = 20 } }
           { id = "late" eventRepetitionLimit = 1 eligibility = { month > 6 } mtth = { days = 3 } }"#,
        "start = 1900\nend = 1902\n[nations.A]",
    );
    let counts = covered(&scenario, 1500, |odds| {
        [("hours", 1900.0, 0.25), ("days", 1900.0, 20.0), ("late", 1900.5, 3.0)].map(|(id, from, days)| {
            let (first, wait) = (odds.event(id).unwrap().first.unwrap(), days / 365.0);
            (first.low..=first.high).contains(&(from + wait * LN_2)) && first.high - first.low < wait / 6.0
        })
    });
    assert!(counts.iter().all(|&count| count >= ENOUGH), "{counts:?}");
}

#[test]
fn a_short_wait_is_placed_within_its_month_though_stragglers_fill_every_other() {
    let scenario = scenario(
        r#"{ id = "e" eventRepetitionLimit = 1 mtth = { years = 1000 modifiers = [{ factor = 1e-5 when = { year >= 2000 } }] } }"#,
        "start = 1900\nend = 2001\n[nations.A]",
    );
    let (first, wait) = (scenario.odds(20_000).unwrap().events[0].first.unwrap(), 0.01);
    let truth = 2000.0 + wait * (LN_2 - 0.1);
    assert!((first.low..=first.high).contains(&truth) && (first.median - truth).abs() < wait / 30.0, "{first:?}");
}

#[test]
fn the_hazard_spent_gives_the_rate_of_an_event_that_never_fires() {
    let scenario = scenario(
        r#"{ id = "rare" eligibility = { year >= 1905 } mtth = { months = 1e8 modifiers = [{ factor = 0.5 when = { month > 6 } }] } }"#,
        "start = 1900\nend = 1910\n[nations.A]\n[nations.B]",
    );
    let rate = scenario.odds(20).unwrap().findings[0].rate.unwrap();
    assert!((rate / (2.0 * 30.0 * 3e-8) - 1.0).abs() < 1e-3, "{rate}");
}
