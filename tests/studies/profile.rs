//! Where the work of playing a mod goes.

use portent::study::{Profile, Sample};

use crate::support::Folder;
use crate::{assert_says, in_memory, said};

const SCRIPT: &str = r#"{ id = "census" eligibility = { nationId == "N0" } mtth = { months = 0 }
  immediate = { every gold >= 0 { gold += 1 } } }
{ id = "envy" eligibility = { nationId == "N1" and nation("N0", gold) * gold < 0 } mtth = { months = 0 } }
{ id = "late" eligibility = { year > 1990 and nation("N2", gold) * gold < 0 } mtth = { months = 0 } }"#;

fn world() -> String {
    let nations: String = (0..50).map(|n| format!("[nations.N{n}]\n")).collect();
    format!("start = 1900\nend = 1902\nvariables.gold = 0\n{nations}")
}

#[test]
fn a_profile_counts_each_evaluation_and_each_entity_looked_at() {
    let profile = Profile::measure(in_memory(SCRIPT, &world()).simulator(), &Sample::of(3)).unwrap();
    let summary = |place: &portent::study::Hotspot| {
        (place.event.clone().unwrap(), place.position.line, place.in_trigger, place.evaluations, place.visits)
    };
    // Each month, the loop's guard is worked out, and then the loop.
    assert_eq!(summary(&profile.places[0]), ("census".into(), 2, false, 2.0 * 24.0, 24.0 * 50.0));
    assert!(profile.places.iter().any(|place| summary(place) == ("envy".into(), 3, true, 24.0, 0.0)), "{profile:#?}");
    assert!(profile.places.iter().all(|place| summary(place).0 != "late"));
    assert!((profile.places.iter().map(|place| place.share).sum::<f64>() - 1.0).abs() < 1e-9);
}

#[test]
fn the_command_line_gives_a_profile_with_places() {
    let folder = Folder::of(SCRIPT, &world());
    for command in ["odds scenario.toml -n 2 --profile", "run scenario.toml --profile"] {
        assert_says(&said(&folder, command), &["effect of census", "main.events:2:", "1,200", "trigger of envy"]);
    }
    assert_says(&said(&folder, "run scenario.toml --profile --format csv"), &["file,line,column,event,part,share"]);
}
