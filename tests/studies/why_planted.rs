//! One blocker is planted somewhere in a chain of events that otherwise runs to its end, and `why` has to name it.

use portent::study::{Sample, Why};
use proptest::prelude::*;

use crate::prose;
use crate::support::{scenario, seeded};

/// Only B is poor, and D never exists.
const WORLD: &str = r#"start = 1900
end = 1906
[variables]
gold = 50
luck = 0
rival = ""
faith = "orthodox"
allies = []
[nations.A]
[nations.B]
gold = 1
[nations.C]
[nations.D]
exists = false"#;

/// Marks the line that is to blame.
const HERE: &str = "/*here*/";

/// Conditions that never hold, each with the words that name the cause. `@` marks the line to blame.
const CLAUSES: [(&str, &str); 12] = [
    ("@luck > 3", "`luck > 3` never holds"),
    ("@not gold > 0", "`not gold > 0` never holds"),
    ("@year >= 1950", "year >= 1950"),
    ("@hasModifier(\"unheard\")", "Nothing adds `unheard`"),
    ("@faith == \"ortodox\"", "Did you mean \"orthodox\"?"),
    ("@has(allies, \"B\")", "`allies` starts empty"),
    ("nation(\"B\", year > 1800 and\n@gold > 10)", "`gold` starts at 1 for B"),
    ("@nation(\"B\", gold) > 10", "`gold` starts at 1 for B"),
    ("@nation(rival, exists)", "`rival` starts empty"),
    ("any(gold > 10 and\n@luck > 0)", "`luck > 0` never holds"),
    ("all(luck == 0 and\n@gold > 10)", "`gold > 10` fails for B"),
    ("not any(\n@gold < 5)", "`gold < 5` holds for B"),
];

/// Ways to bury a condition, `#`, that leave it as the only thing in the way.
const COVERS: [&str; 5] = [
    "#",
    "gold > 0 and\n(#)",
    "(#)\nand year > 1800",
    "not (gold < 0 or\nnot (month > 0 and\n#))",
    "this(month > 0 and\n(#))",
];

/// Ways to put a statement, `$`, under a condition, `#`.
const GUARDS: [&str; 5] = [
    "if\n# {\n$ }",
    "if gold < 0 { } else if\n# {\n$ }",
    "if not (year > 1800 and\n#) { } else {\n$ }",
    "every nationId == this(nationId) and\n(#) {\n$ }",
    "if gold > 0 { if\n# {\n$ } }",
];

/// How one event leads to the next: what it does, and what the next waits for. `%` is the number of the next.
const LINKS: [(&str, &str); 8] = [
    ("fireEvent(\"e%\")", ""),
    ("fireEvent(\"e%\", months = 1)", ""),
    ("addModifier(\"m%\")", "hasModifier(\"m%\")"),
    ("count% += 2", "count% >= 1"),
    ("world.open% = true", "world.open%"),
    ("stage% = \"ready\"", "stage% == \"ready\""),
    ("friends% += \"C\"", "has(friends%, \"C\")"),
    ("", "hasFired(\"e^\")"),
];

#[derive(Clone, Default)]
struct Step {
    fields: String,
    clauses: Vec<String>,
    statement: String,
    /// The fields of the option that has the statement, if one does.
    option: Option<String>,
    has_a_clock: bool,
    factors: String,
}

fn chain(links: &[(usize, bool, bool)]) -> Vec<Step> {
    let mut steps = vec![Step { has_a_clock: true, ..Step::default() }];
    for (number, &(link, is_an_option, is_guarded)) in links.iter().enumerate() {
        let [does, awaits] = <[&str; 2]>::from(LINKS[link])
            .map(|it| it.replace('%', &(number + 1).to_string()).replace('^', &number.to_string()));
        steps[number].statement =
            if is_guarded && !does.is_empty() { format!("if gold > 0 {{\n{does} }}") } else { does };
        steps[number].option = is_an_option.then(String::new);
        let clauses = Vec::from_iter(Some(awaits).filter(|it| !it.is_empty()));
        steps.push(Step { has_a_clock: !clauses.is_empty(), clauses, ..Step::default() });
    }
    steps
}

fn script(steps: &[Step]) -> String {
    let event = |(number, step): (usize, &Step)| {
        let clauses = step.clauses.iter().map(|it| format!("({it})\nand ")).collect::<String>();
        let clock = format!("mtth = {{ months = 1 modifiers = [{}] }}", step.factors);
        let body = match &step.option {
            Some(fields) => format!(
                "options = [{{ text = \"no\" weight = 0.2 }} {{ text = \"yes\" {fields}\neffect = {{ {} }} }}]",
                step.statement
            ),
            None => format!("immediate = {{ {} }}", step.statement),
        };
        let limit = if step.fields.is_empty() { "eventRepetitionLimit = 1" } else { &step.fields };
        let clock = if step.has_a_clock { &clock } else { "" };
        format!("{{ id = \"e{number}\" {limit}\neligibility = {{\n{clauses}gold > 0 }}\n{clock}\n{body} }}\n")
    };
    steps.iter().enumerate().map(event).collect::<String>().replace('@', HERE)
}

/// Plants a blocker in a step, and returns the words that name it; or `None` if the step has no room for that kind.
fn plant(step: &mut Step, kind: usize, [clause, cover, guard]: [usize; 3]) -> Option<&'static str> {
    let (condition, words) = (COVERS[cover].replace('#', CLAUSES[clause].0), CLAUSES[clause].1);
    let sent = step.statement.split('"').nth(1).filter(|_| step.statement.contains("fireEvent")).map(str::to_owned);
    let (does, has_option) = (step.statement.clone(), step.option.is_some());
    match kind {
        0..3 => step.clauses.push(condition),
        3 => return Some("limit of 0").inspect(|_| step.fields = "@globalRepetitionLimit = 0".into()),
        4 if step.has_a_clock => {
            step.factors = "{ @factor = 100000000 when = { luck == 0 } }".into();
            return Some("`luck == 0`");
        }
        _ if does.is_empty() => return None,
        5..8 => step.statement = GUARDS[guard].replace('#', &condition).replace('$', &does),
        8 if has_option => step.option = Some(format!("when = {{\n{condition} }}")),
        9 if has_option => {
            return Some("`luck` starts at 0").inspect(|_| step.option = Some("@weight = 3 * luck".into()));
        }
        10 => return Some("rival").inspect(|_| step.statement = format!("@nation(rival) {{\n{does} }}")),
        11 => {
            return Some("`allies` starts empty")
                .inspect(|_| step.statement = format!("every\n@has(this(allies), nationId) {{\n{does} }}"));
        }
        12 => {
            step.statement = format!("@fireEvent(\"{}\", years = 6)", sent?);
            return Some("after the campaign ends");
        }
        13 => {
            step.statement = format!("fireEvent(\"{}\",\n@nationId == \"D\")", sent?);
            return Some("D does not exist");
        }
        14 => {
            step.statement = format!("nation(\"D\") {{\n@fireEvent(\"{}\") }}", sent?);
            return Some("D, which does not exist");
        }
        _ => return None,
    }
    Some(words)
}

fn ask(steps: &[Step], nation: Option<&str>) -> Why {
    let variables = |n: usize| format!("count{n} = 0\nstage{n} = \"idle\"\nfriends{n} = []\n");
    let switches: String = (0..steps.len()).map(|n| format!("open{n} = false\n")).collect();
    let tables = format!("[world]\n{switches}[variables]\n{}", (0..steps.len()).map(variables).collect::<String>());
    let scenario = scenario(&script(steps).replace("/*here*/", ""), &WORLD.replace("[variables]\n", &tables));
    let model = scenario.model();
    let sample = Sample { nation: nation.map(|it| model.nation_named(it).unwrap()), ..Sample::of(24) };
    Why::measure(scenario.simulator(), model.event_named(&format!("e{}", steps.len() - 1)).unwrap(), &sample).unwrap()
}

proptest! {
    #![proptest_config(seeded(600))]

    #[test]
    fn the_one_root_cause_is_the_blocker_that_was_planted(
        links in prop::collection::vec((0..LINKS.len(), any::<bool>(), any::<bool>()), 1..6),
        place in any::<prop::sample::Index>(),
        kind in 0..15usize,
        condition in [0..CLAUSES.len(), 0..COVERS.len(), 0..GUARDS.len()],
        is_for_one in any::<bool>(),
    ) {
        let (mut steps, nation) = (chain(&links), is_for_one.then_some("A"));
        prop_assert!(ask(&steps, nation).asked.firings > 0.0);
        // A recipient that does not exist blocks only those that are asked about in general.
        let words = plant(place.get_mut(&mut steps), kind, condition).filter(|_| !(is_for_one && kind >= 13));
        prop_assume!(words.is_some());
        let (why, script) = (ask(&steps, nation), script(&steps));
        let line = script.lines().position(|line| line.contains("/*here*/")).unwrap() + 1;
        let named: Vec<(Option<usize>, bool)> = (why.root_causes.iter())
            .map(|cause| (cause.position.as_ref().map(|at| at.line), cause.message.contains(words.unwrap())))
            .collect();
        prop_assert_eq!(named, [(Some(line), true)], "{:?}\n{}\n{}", words, script, prose(&why));
    }
}
