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

#[test]
fn the_hazard_spent_gives_the_rate_of_an_event_that_never_fires() {
    let scenario = scenario(
        r#"{ id = "rare" eligibility = { year >= 1905 } mtth = { months = 1e8 modifiers = [{ factor = 0.5 when = { month > 6 } }] } }"#,
        "start = 1900\nend = 1910\n[nations.A]\n[nations.B]",
    );
    let rate = scenario.odds(20).unwrap().findings[0].rate.unwrap();
    assert!((rate / (2.0 * 30.0 * 3e-8) - 1.0).abs() < 1e-3, "{rate}");
}
