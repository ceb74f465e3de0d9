//! Code that a message offers works when it is pasted in.

use crate::{Folder, TWO_NATIONS};

/// The code in the first message's help.
#[track_caller]
fn offered(folder: &Folder) -> String {
    let report: serde_json::Value = serde_json::from_str(&folder.portent("check . --format json").out).unwrap();
    let help = report["diagnostics"][0]["help"].as_str().unwrap();
    help.split('`').nth(1).or(help.strip_prefix("write ")).unwrap().to_owned()
}

#[test]
fn an_offered_replacement_compiles() {
    let scenario = TWO_NATIONS.replace("tension = 0", "tension = 0, league = []");
    let realm = |effect: &str| {
        let script = format!("{{ id = \"e\"  mtth = {{ years = 1 }}  immediate = {{ {effect} }} }}");
        Folder::of(&script, &scenario)
    };
    // The mistake stands between the bars.
    for marked in [
        "|North.gold *= 2|",
        "|North.fireEvent(\"e\", days = 2)|",
        "gold = |North.gold|",
        "atWar = |North.hasFired(\"e\")|",
        "gold = |allies|",
        "gold = |world.league|",
        "gold = |from(allies)|",
        "allies = |\"North\"|",
        "gold = |world.year|",
        "gold = |tension|",
        "gold = world.|tensoin|",
        "fireEvent(|e|)",
        "fireEvent(\"e\", |3|)",
        "fireEvent(\"e\", |\"North\"|, days = 1)",
    ] {
        let [before, _, after] = marked.split('|').collect::<Vec<_>>()[..] else { unreachable!() };
        let fix = offered(&realm(&marked.replace('|', "")));
        realm(&format!("{before}{fix}{after} /* portent: repeats */")).portent("check . --strict").text();
    }
}

#[test]
fn an_offered_line_of_toml_is_read() {
    for name in ["Great Britain", "Württemberg", "St. Kitts"] {
        let script = format!("decision {{ id = \"d\"  effect = {{ nation(\"{name}\") {{ exists = true }} }} }}");
        let heading = offered(&Folder::of(&script, "[nations.A]"));
        Folder::of(&script, &heading).portent("check . --strict").text();

        let folder = Folder::with(&[("a.events", &format!("decision {{ id = \"d\"  title = L__\"{name}\" }}"))]);
        folder.write("localization/en.toml", offered(&folder));
        folder.portent("check . --strict").text();
    }
}
