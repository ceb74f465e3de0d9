//! The number of threads changes no byte of a result.

use std::path::Path;
use std::process::Command;

use crate::support::Folder;

#[track_caller]
fn assert_same_on_any_threads(command: &[&str], scenario: &Path) {
    let [one, two, eight] = ["1", "2", "8"].map(|threads| {
        let mut portent = Command::new(env!("CARGO_BIN_EXE_portent"));
        let output = portent.args(command).arg(scenario).args(["--format", "json", "--threads", threads]).output();
        let output = output.unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        output.stdout
    });
    assert!(one == two && one == eight, "{command:?} depends on the number of threads");
}

#[test]
fn campaigns_shared_between_threads() {
    for scenario in ["scenarios/1848.toml", "scenarios/polar.toml"] {
        assert_same_on_any_threads(&["odds", "-n", "100"], Path::new(scenario));
    }
}

#[test]
fn one_large_campaign_shared_between_threads() {
    // A campaign is shared out only when it has hundreds of thousands of pairs of a nation and an event.
    let event = |number| {
        format!(
            "{{ id = \"e{number}\"  mtth = {{ years = 50  modifiers = [{{ factor = 1 / (1 + heat) }}] }}
                immediate = {{ heat = 0  world.fires += 1 }} }}\n"
        )
    };
    let script = (0..100).map(event).collect::<String>() + "monthly { heat += random() / (1 + world.fires) }";
    let nations: String = (0..4000).map(|number| format!("[nations.N{number}]\n")).collect();
    let world =
        format!("start = 1900\nend = '1900-07'\nvariables = {{ heat = 0 }}\nworld = {{ fires = 0 }}\n{nations}");
    assert_same_on_any_threads(&["run"], &Folder::of(&script, &world).path(""));
}
