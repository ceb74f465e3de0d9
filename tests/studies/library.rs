//! What a program that embeds portent relies on.

use std::error::Error;
use std::sync::atomic::AtomicBool;

use portent::sim::Campaign;
use portent::study::ShardNumber;
use portent::{Sample, Scenario};

use crate::support::Folder;

#[test]
fn each_study_of_a_scenario_can_be_cancelled() {
    // The chance lies on the edge of its range, so no few campaigns can settle it.
    let goal = "end = 1837\n[[goal]]\nchance = 'any(hasFired(\"comet\"))'\nbetween = [0.632, 0.9]";
    let scenario = Folder::of("{ id = \"comet\" mtth = { years = 1 } }", goal).load(&[]).unwrap();
    let stop = AtomicBool::new(true);
    let sample = Sample::of(1_000_000).cancelled_by(&stop);

    assert!(scenario.odds_with(&sample).unwrap().partial);
    assert!(scenario.why_with("comet", &sample).unwrap().partial);
    assert!(scenario.diff_with(&scenario, &sample).unwrap().partial);
    assert!(scenario.test_with(&sample).unwrap().partial);
}

#[test]
fn each_error_can_be_boxed_and_says_what_went_wrong() {
    let said = |error: Box<dyn Error + Send + Sync>| error.to_string();
    assert!(said(Scenario::load("no/such/mod").unwrap_err().into()).contains("no/such/mod"));
    assert_eq!(said("9/8".parse::<ShardNumber>().unwrap_err().into()), "write I/N, with I from 1 to N, such as 2/8");

    let script = "{ id = \"crash\" mtth = { months = 1 } immediate = { gold = gold / 0 } }";
    let scenario = Folder::of(script, "[variables]\ngold = 1").load(&[]).unwrap();
    let stopped = said(Campaign::new(scenario.simulator()).play(1, 7, &mut ()).err().unwrap().into());
    assert!(stopped.starts_with("campaign 7 stopped on 183") && stopped.contains("`gold` would become"), "{stopped}");
}
