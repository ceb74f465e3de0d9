//! A misspelt text or key is a warning, and one that is spelt as meant is not.

use crate::{Folder, TWO_NATIONS};

fn realm(condition: &str, effect: &str, more: &str) -> Folder {
    let script = format!(
        "decision {{ id = \"d\"  eligibility = {{ {condition} }} }}\ndecision {{ id = \"e\"  effect = {{ {effect} }} }}"
    );
    Folder::of(&script, &format!("{}{more}", TWO_NATIONS.replace("gold = 10", "gold = 10, heir = \"\"")))
}

#[test]
fn a_text_that_nothing_gives_is_found_wherever_it_is_compared() {
    let words = ["[text-never-given]", "\"kign\"", "did you mean `king`?"];
    for condition in [r#"ruler == "kign""#, r#""kign" != ruler"#, r#"any(this(ruler) == "kign")"#] {
        realm(condition, "", "").portent("check . --strict").is_refusal(&words);
    }
    for more in [
        r#"goal = [{ chance = 'any(ruler == "kign")' }]"#,
        r#"action = [{ date = 1900, effect = 'if ruler == "kign" { gold = 1 }' }]"#,
    ] {
        realm("true", "", more).portent("check . --strict").is_refusal(&words);
    }
    let other_warnings = r#"fireEvent("unwritten")  "#.repeat(9);
    assert!(realm("true", &other_warnings, "").portent("odds . -n 1 --ask any(ruler=='kign')").err.contains(words[2]));
    realm(r#"heir == "Nroth""#, "heir = nationId", "").portent("check . --strict").is_refusal(&["mean `North`?"]);
}

#[test]
fn a_text_can_be_given_in_any_way() {
    let action = r#"action = [{ date = 1900, effect = 'ruler = "queen"' }]"#;
    for (condition, effect, more, flags) in [
        (r#"ruler == "queen""#, r#"if gold > 1 { ruler = "queen" }"#, "", ""),
        (r#"ruler == "queen""#, "", action, ""),
        (r#"ruler == "queen" or ruler == "king""#, "", "", "--set ruler=queen"),
        (r#"ruler == "queen""#, "", "", "--set South.ruler=queen"),
        (r#"heir == "king""#, "heir = from(ruler)", "", ""),
        (r#"heir == "North" and nation(heir, nationId) != """#, "heir = nationId", "", ""),
        (r#"ruler == "stage1""#, r#"ruler = "stage1"  ruler = "stage2""#, "", ""),
    ] {
        realm(condition, effect, more).portent(&format!("check . --strict {flags}")).text();
    }
}

#[test]
fn a_slip_in_what_is_given_is_found() {
    let check = |condition, effect| realm(condition, effect, "").portent("check . --strict");
    check(r#"ruler == "king""#, r#"ruler = "King""#).is_refusal(&["[text-never-tested]", "main.events:2:"]);
    check("nation(heir, gold) > 0", r#"heir = "Soutth""#).is_refusal(&["did you mean `South`?"]);
}

#[test]
fn scripts_with_no_scenario_are_only_told_of_slips() {
    let check = |condition: &str| {
        let script = format!("decision {{ id = \"d\"  eligibility = {{ {condition} }} }}");
        Folder::with(&[("a.events", &script)]).portent("check a.events --strict")
    };
    check(r#"creed == "old" or nationId == "Russia" or nationId == "Prussia""#).text();
    check(r#"nationId == "Saxony" or nationId == "Saxnoy""#).is_refusal(&["[similar-nations]"]);
}

#[test]
fn a_key_that_only_a_translation_has_is_found_in_its_file() {
    let folder = Folder::with(&[
        ("a.events", r#"decision { id = "d"  title = L__"fair.title" }"#),
        ("localization/en.toml", "fair.title = 'A Fair'\nspare = 'Unused'"),
        ("localization/fr.toml", "spare = 'Inutile'\n[fair]\ntitle = 'Une foire'"),
    ]);
    folder.portent("check . --strict").text();
    folder.write("localization/fr.toml", "spare = 'Inutile'\n[fair]\ntitel = 'Une foire'");
    folder.portent("check . --strict").is_refusal(&["[stray-key]", "fr.toml:3:1", "did you mean `fair.title`?"]);
}
