//! A seed is a promise: these dates stay the same on every machine, and whatever unrelated things a mod gains.

use crate::support::scenario;

const SCRIPT: &str = r#"
monthly { silt += random() }
{
    id = "flood"
    mtth = { months = 30  modifiers = [{ factor = 10 / (10 + silt) }] }
    options = [
        { text = "Dredge"  effect = { silt = max(0, normal(2, 1)) } }
        { text = "Appeal"  effect = { oneOf river and nationId != this(nationId) { fireEvent("relief", months = 90 * random() * 12 / 365) } } }
    ]
}
{ id = "relief"  immediate = { addModifier("generous", months = 6) } }
decision { id = "levee"  eligibility = { silt > 15 and not hasModifier("generous") }  effect = { silt = 0 } }
"#;

const WORLD: &str = "start = 1900\nend = 1906\nvariables = { silt = 0, river = true }\n\
    [nations.Delta]\n[nations.Ford]\n[nations.Source]\n";

fn log(script: &str, world: &str, campaign: u64) -> Vec<String> {
    let scenario = scenario(script, world);
    let chronicle = scenario.run(campaign).unwrap();
    let lines = chronicle.firings().map(|firing| {
        let option = firing.option.map(|option| format!(" {option}")).unwrap_or_default();
        format!("{} {} {}{option}", firing.date, firing.nation, firing.event)
    });
    lines.collect()
}

#[test]
fn first_campaign_under_the_mean_law() {
    insta::assert_snapshot!(log(SCRIPT, WORLD, 0).join("\n"));
}

#[test]
fn later_campaign_under_the_median_law() {
    insta::assert_snapshot!(log(SCRIPT, &format!("law = 'median'\nseed = 99\n{WORLD}"), 12_345).join("\n"));
}

#[test]
fn a_campaign_of_days() {
    let script = SCRIPT
        .replace("months = 30", "days = 400")
        .replace("months = 90 * random() * 12 / 365", "days = 90 * random()");
    insta::assert_snapshot!(log(&script.replace("months = 6", "days = 200"), WORLD, 0).join("\n"));
}

#[track_caller]
fn assert_only_adds(newcomer: &str, script: &str, world: &str) {
    for campaign in 0..10 {
        let (added, others): (Vec<_>, Vec<_>) =
            log(script, world, campaign).into_iter().partition(|line| line.contains(newcomer));
        assert!(!added.is_empty());
        assert_eq!(others, log(SCRIPT, WORLD, campaign));
    }
}

#[test]
fn an_unrelated_event_changes_nothing_else() {
    let fair = r#"{ id = "aFair"  mtth = { months = 3 }  options = [{ text = "a" } { text = "b" }] }"#;
    assert_only_adds("aFair", &format!("{fair}{SCRIPT}"), WORLD);
}

#[test]
fn an_unrelated_nation_changes_nothing_else() {
    let dredges_alone = "[[choice]]\nevent = 'flood'\noption = 1\nnation = 'Desert'";
    assert_only_adds("Desert", SCRIPT, &format!("{WORLD}[nations.Desert]\nriver = false\n{dredges_alone}"));
}
