use portent::study::{Aspect, Outcome};

use crate::support::Folder;
use crate::{assert_says, portent, prose};

const SCRIPT: &str = r#"
    { id = "cause" eventRepetitionLimit = 1 mtth = { months = 60 } immediate = { fireEvent("effect", months = 1) } }
    { id = "effect" }
    { id = "apart" mtth = { months = 30 } options = [{ id = "x" text = "x" effect = { gold += 1 } } { id = "y" text = "y" }] }"#;
const WORLD: &str = "start = 1900\nend = 1905\nvariables.gold = 0\n[nations.A]\n\
    [[goal]]\nname = 'caused'\nnation = 'A'\nchance = 'hasFired(\"cause\")'\n\
    [[goal]]\nname = 'rich'\nnation = 'A'\nmean = 'gold'\n\
    [[goal]]\nname = 'soon'\nnation = 'A'\nmedian = 'firstFired(\"cause\")'\n\
    [[goal]]\nname = 'early'\nnation = 'A'\nchance = 'firstFired(\"cause\") < 1901'\ngiven = 'hasFired(\"cause\")'";

fn diff(settings: &[&str]) -> portent::study::Diff {
    let folder = Folder::of(SCRIPT, WORLD);
    folder.load(&[]).unwrap().diff(&folder.load(settings).unwrap(), 2000).unwrap()
}

fn verdicts(diff: &portent::study::Diff) -> (Vec<Outcome>, Vec<Outcome>) {
    (
        ["cause", "effect", "apart"].map(|id| diff.event(id).unwrap().verdict).to_vec(),
        diff.goals.iter().map(|it| it.verdict).collect(),
    )
}

#[test]
fn a_scenario_is_identical_to_itself_whatever_its_own_seed() {
    assert_eq!(verdicts(&diff(&["seed=77"])), (vec![Outcome::Identical; 3], vec![Outcome::Identical; 4]));
}

#[test]
fn one_mtth_changes_its_own_chain_and_nothing_else() {
    use Outcome::{Changed, Identical};
    let diff = diff(&["cause.months=30"]);
    assert_eq!(verdicts(&diff), (vec![Changed, Changed, Identical], vec![Changed, Identical, Changed, Changed]));
    let chance = diff.event("cause").unwrap().measures[0];
    let truth = (-1.0f64).exp() - (-2.0f64).exp();
    assert!(chance.aspect == Aspect::Chance && (chance.change.value - truth).abs() < 0.03, "{chance:?}");
    assert_says(&prose(&diff), &["2 changed, 0 with no change detected, 1 identical"]);
}

#[test]
fn one_weight_changes_only_the_shares() {
    let diff = diff(&["apart.x.weight=3"]);
    let significant = diff.event("apart").unwrap().measures.iter().filter(|shift| shift.significant);
    assert_eq!(significant.map(|shift| shift.aspect).collect::<Vec<_>>(), [Aspect::Option(1), Aspect::Option(2)]);
    assert_eq!(diff.goals[1].verdict, Outcome::Changed);
}

#[test]
fn other_dice_with_the_same_odds_are_seldom_called_a_change() {
    // Renaming the nation gives it other draws, so every campaign differs though no odds do.
    let script: String = (0..40)
        .map(|n| {
            format!(
                "{{ id = \"e{n}\" mtth = {{ months = {} }} options = [{{ text = \"a\" }} {{ text = \"b\" }}] }}",
                10 + n * 9
            )
        })
        .collect();
    let world = |nation: usize| {
        Folder::of(&script, &format!("start = 1900\nend = 1905\n[nations.N{nation}]")).load(&[]).unwrap()
    };
    let diffs: Vec<_> = (0..20).map(|run| world(2 * run).diff(&world(2 * run + 1), 200).unwrap()).collect();
    assert!(diffs.iter().all(|diff| diff.count(Outcome::Identical) == 0));
    assert!(diffs.iter().filter(|diff| diff.count(Outcome::Changed) > 0).count() <= 1);
}

#[test]
fn events_that_only_one_version_has_are_marked() {
    let folder = Folder::with(&[
        ("a.events", r#"{ id = "old" mtth = { months = 9 } }"#),
        ("b.events", r#"{ id = "new" mtth = { months = 9 } }"#),
    ]);
    let text = String::from_utf8(portent(&folder, "diff a.events b.events -n 50").stdout).unwrap();
    assert_says(&text, &["new (added)", "old (removed)", "2 changed"]);
}

#[test]
fn versions_with_other_dates_say_so() {
    let output = portent(&Folder::of(SCRIPT, WORLD), "diff . -n 20 --set end=1901");
    assert_says(
        &String::from_utf8(output.stdout).unwrap(),
        &["until 1905-01 before, and from 1900-01 until 1901-01 after"],
    );
}
