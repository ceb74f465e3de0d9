use portent::study::{Aspect, Outcome};

use crate::support::Folder;
use crate::{assert_says, cancelled_after, portent, prose, said};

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

fn between(before: &str, after: &str, pairs: u64) -> portent::study::Diff {
    let [before, after] =
        [before, after].map(|script| crate::support::scenario(script, "start = 1900\nend = 1905\n[nations.A]"));
    before.diff(&after, pairs).unwrap()
}

fn with_options(options: &[&str]) -> String {
    let options: String = options.iter().map(|option| format!("{{ {option} }} ")).collect();
    format!(r#"{{ id = "e" mtth = {{ months = 6 }} options = [{options}] }}"#)
}

#[test]
fn options_that_move_keep_their_own_shares() {
    let named = [r#"id = "x" text = "same" weight = 9"#, r#"id = "y" text = "same""#];
    let unnamed = [r#"text = "x" weight = 9"#, r#"text = "y""#];
    for [x, y] in [named, unnamed, [named[0], unnamed[1]]] {
        let diff = between(&with_options(&[x, y]), &with_options(&[y, x]), 300);
        let moved = diff.events[0].measures[4];
        assert_eq!((diff.count(Outcome::Changed), moved.aspect, moved.option_before), (0, Aspect::Option(2), Some(1)));
        assert!(moved.before > 0.85 && moved.after > 0.85, "{moved:?}");
    }
}

#[test]
fn swapping_even_options_is_not_identical_though_the_same_places_are_drawn() {
    let [x, y] = [r#"id = "x" text = "x""#, r#"id = "y" text = "y""#];
    assert_ne!(between(&with_options(&[x, y]), &with_options(&[y, x]), 50).events[0].verdict, Outcome::Identical);
}

#[test]
fn options_that_only_one_version_has_are_marked() {
    let [x, y, z] = ["x", "y", "z"].map(|id| format!(r#"id = "{id}" text = "{id}""#));
    let text = prose(&between(&with_options(&[&x, &y]), &with_options(&[&z, &y]), 300));
    assert_says(&text, &["option 1 (added) 0% ", "option 1 (removed) "]);
}

#[test]
fn an_edited_event_is_shown_whatever_came_of_it() {
    let script = |months: u32, gold: u32| {
        format!(
            r#"{{ id = "dead" eligibility = {{ year < 0 }} mtth = {{ months = {months} }} }}
               {{ id = "pays" mtth = {{ months = 9 }} immediate = {{ gold += {gold} }} }}
               {{ id = "slight" eventRepetitionLimit = 1 mtth = {{ months = {months}.5 }} }}"#
        )
    };
    let bystanders = [r#"{ id = "tidied" mtth = { months = 9 } }"#, "{id=\"tidied\"\r\n\tmtth={months=9}}"];
    let folder = Folder::with(&[
        ("a.events", &(script(3000, 1) + bystanders[0])),
        ("b.events", &(script(2000, 2) + bystanders[1])),
    ]);
    let text = said(&folder, "diff a.events b.events -n 100 --set end=1846");
    assert_says(&text, &["dead (edited)", "`dead` was edited, but never fired", "pays (edited)", "slight (edited)"]);
    assert!(!text.contains("tidied"), "{text}");
    assert_says(&said(&folder, "diff a.events -n 20 --set dead.days=3"), &["dead (edited)"]);
}

#[test]
fn too_few_pairs_are_said_to_be_so_and_the_number_offered_is_enough() {
    let folder = Folder::of(SCRIPT, WORLD);
    let [before, after] = [&[][..], &["cause.months=45"]].map(|settings| folder.load(settings).unwrap());
    let few = prose(&before.diff(&after, 4).unwrap());
    assert_says(&few, &["too few pairs to tell", "With 11 figures compared", "needs 11 pairs"]);

    let some = before.diff(&after, 12).unwrap();
    let needed = some.event("cause").unwrap().pairs_to_tell.unwrap();
    assert_says(&prose(&some), &["none shown to have changed", &format!("`-n {needed}` should show it")]);
    assert!(!few.contains("0 changed") && !prose(&some).contains("0 changed"));
    assert_eq!(before.diff(&after, needed).unwrap().event("cause").unwrap().verdict, Outcome::Changed);
}

#[test]
fn a_tiny_change_does_not_read_as_none() {
    let script = |months: u32| format!(r#"{{ id = "e" mtth = {{ months = {months} }} }}"#);
    let diff = between(&script(900_000), &script(200_000), 20_000);
    let change = diff.events[0].measures[0].change.value * 100.0;
    assert!(change > 0.0 && change < 0.05, "{change}");
    assert_says(&prose(&diff), &[&format!("+{} points", portent::source::number(change))]);
}

#[test]
fn the_number_of_pairs_offered_shows_a_real_change_for_most_seeds() {
    let folder = Folder::of(SCRIPT, WORLD);
    let after = folder.load(&["cause.months=48"]).unwrap();
    let outcomes: Vec<Outcome> = (0..40)
        .filter_map(|seed| {
            let before = folder.load(&[&format!("seed={seed}")]).unwrap();
            let needed = before.diff(&after, 10).unwrap().event("cause")?.pairs_to_tell?;
            Some(before.diff(&after, needed).unwrap().event("cause")?.verdict)
        })
        .collect();
    let shown = outcomes.iter().filter(|&&verdict| verdict == Outcome::Changed).count();
    assert!(outcomes.len() >= 30 && shown * 10 >= outcomes.len() * 9, "{shown} of {}", outcomes.len());
}

#[test]
fn a_cancelled_comparison_is_that_of_its_first_pairs_and_says_so() {
    let folder = Folder::of(SCRIPT, WORLD);
    let [before, after] = [&[][..], &["cause.months=30"]].map(|settings| folder.load(settings).unwrap());
    let (partial, played) = cancelled_after(100, |sample| {
        portent::study::Diff::measure(before.simulator(), after.simulator(), sample).unwrap()
    });
    let whole = prose(&before.diff(&after, played).unwrap());
    assert_eq!(prose(&partial), format!("Partial result, as the run was stopped early: {whole}"));
}
