//! Starting a mod.

use serde_json::json;

use crate::{Folder, RIOT};

#[test]
fn the_starter_is_clean_and_meets_its_goal() {
    let folder = Folder::with(&[]);
    folder.portent("init fresh").text();
    assert_eq!(folder.json("check fresh --strict")["diagnostics"], json!([]));
    assert_eq!(folder.json("odds fresh")["goals"][0]["verdict"], "met");
}

#[test]
fn wrapping_scripts_writes_out_the_assumptions_and_changes_no_result() {
    let script = RIOT.replace("months = 0", "years = 50");
    let folder = Folder::with(&[("old/riot.events", &script)]);
    let before = folder.json("odds old -n 100");
    folder.portent("init old").text();
    let after = folder.json("odds old -n 100");
    assert_eq!(after["events"], before["events"]);
    assert_eq!(after["assumptions"], json!([]));
    assert_eq!(folder.read("old/riot.events"), script);
}

#[test]
fn no_file_is_overwritten() {
    for name in ["scenario.toml", "localization/en.toml"] {
        let folder = Folder::with(&[(name, "# mine")]);
        folder.portent("init .").is_refusal(&["[init]", "already there"]);
        assert_eq!(folder.read(name), "# mine");
        assert!(!folder.path("mod.toml").exists());
    }
    let manifest = "variables = { gold = 3 }";
    let folder = Folder::with(&[("mod.toml", manifest), ("riot.events", RIOT)]);
    folder.portent("init .").text();
    assert_eq!(folder.read("mod.toml"), manifest);
}
