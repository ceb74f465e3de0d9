//! Measured odds against what the mathematics says. The seed is fixed, so a test that passes always passes.

use std::f64::consts::LN_2;

use portent::study::Odds;

use crate::support::scenario;

const CAMPAIGNS: u64 = 20_000;
/// Each law's monthly hazard for an MTTH of one month.
const LAWS: [(&str, f64); 2] = [("mean", 1.0), ("median", LN_2)];

fn odds(script: &str, law: &str, years: u32) -> Odds {
    scenario(script, &format!("start = 0\nend = {years}\nlaw = '{law}'")).odds(CAMPAIGNS).unwrap()
}

/// Within four standard errors, for a quantity that has this variance in one campaign.
#[track_caller]
fn assert_near(measured: f64, expected: f64, variance: f64) {
    let allowed = 4.0 * (variance / CAMPAIGNS as f64).sqrt();
    assert!((measured - expected).abs() < allowed, "{measured} is not within {allowed} of {expected}");
}

#[track_caller]
fn assert_chance(odds: &Odds, event: &str, expected: f64) {
    assert_near(odds.event(event).unwrap().chance.value, expected, expected * (1.0 - expected));
}

#[test]
fn the_share_of_waits_that_are_over_by_the_mtth() {
    let script = r#"{ id = "e"  mtth = { years = 3 } }"#;
    assert_chance(&odds(script, "mean", 3), "e", 1.0 - (-1.0f64).exp());
    assert_chance(&odds(script, "median", 3), "e", 0.5);
}

#[test]
fn hazard_adds_up_over_eligible_months_at_the_factor_of_each() {
    let script = r#"{ id = "e"  eligibility = { month <= 6 }
        mtth = { months = 40  modifiers = [{ factor = 0.25  when = { year == 1 } }] } }"#;
    for (law, unit) in LAWS {
        assert_chance(&odds(script, law, 2), "e", 1.0 - (-unit * (6.0 / 40.0 + 6.0 / 10.0)).exp());
    }
}

#[test]
fn a_repeating_event_is_one_roll_a_month() {
    for (law, unit) in LAWS {
        let monthly = 1.0 - (-unit).exp();
        let firings = odds(r#"{ id = "e"  mtth = { months = 1 } }"#, law, 1).events[0].firings.value;
        assert_near(firings, 12.0 * monthly, 12.0 * monthly * (1.0 - monthly));
    }
}

#[test]
fn rivals_win_in_proportion_to_their_hazards() {
    let script = r#"{ id = "slow"  eligibility = { not hasFired("swift") }  mtth = { days = 30 } }
        { id = "swift"  eligibility = { not hasFired("slow") }  mtth = { days = 10 } }"#;
    for (law, _) in LAWS {
        assert_chance(&odds(script, law, 1), "slow", 0.25);
    }
}

#[test]
fn options_are_taken_in_proportion_to_their_weights() {
    let script = r#"{ id = "e"  eventRepetitionLimit = 1  mtth = { months = 0 }
        options = [{ text = "a" } { text = "b"  weight = 2  modifiers = [{ factor = 2 }] }] }"#;
    assert_near(odds(script, "mean", 1).events[0].options[0].share, 0.2, 0.2 * 0.8);
}
