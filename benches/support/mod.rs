//! The scenarios that are timed.

use std::fs;
use std::path::PathBuf;

use portent::model::Unit;
use tempfile::TempDir;

const EVENTS: usize = 2000;
const NATIONS: usize = 200;
const VARIABLES: usize = 20;
const MODIFIERS: usize = 50;

/// The scenarios by name, with the folder that holds the generated one for as long as it is kept.
pub fn workloads() -> ([(&'static str, PathBuf); 2], TempDir) {
    let folder = large(Unit::Months);
    ([("1848", "scenarios/1848.toml".into()), ("large", folder.path().to_owned())], folder)
}

/// The generated mod, with the same mean times in one unit or another.
pub fn large(unit: Unit) -> TempDir {
    let folder = TempDir::new().expect("a temporary folder can be made");
    for (name, text) in [("large.events", script(unit)), ("scenario.toml", scenario())] {
        fs::write(folder.path().join(name), text).expect("the temporary folder is writable");
    }
    folder
}

/// As in a large mod, most events belong to one nation, and the rest wait on a date, a variable and a modifier.
fn event(number: usize, unit: Unit) -> String {
    let (variable, modifier, next) = (number % VARIABLES, number % MODIFIERS, (number + 1) % EVENTS);
    let whom = match number % 7 {
        0 => format!("not hasModifier(\"m{modifier}\")"),
        _ => format!("nationId == \"N{}\"", number % NATIONS),
    };
    let (year, threshold, months) = (1836 + number % 90, 30 + number % 41, 24 + number % 600);
    let (wait, unit) = (months as f64 / unit.to_months(1.0), unit.name());
    format!(
        r#"{{
    id = "e{number}"
    title = "Event {number}"
    eligibility = {{ {whom} and year >= {year} and v{variable} > {threshold} }}
    eventRepetitionLimit = 2
    mtth = {{ {unit} = {wait}  modifiers = [{{ factor = 0.5  when = {{ v0 > 60 }} }}] }}
    options = [
        {{ text = "Yes"  weight = 3  effect = {{ v{variable} -= 2  addModifier("m{modifier}", years = 2) }} }}
        {{ text = "No"  effect = {{ v{variable} += 5  fireEvent("e{next}", months = 3) }} }}
    ]
}}
"#
    )
}

fn script(unit: Unit) -> String {
    (0..EVENTS).map(|number| event(number, unit)).chain(["monthly { v0 += (70 - v0) / 200 }".to_owned()]).collect()
}

fn scenario() -> String {
    let variables: String =
        (0..VARIABLES).map(|n| format!("v{n} = {{ default = 50, min = 0, max = 100 }}\n")).collect();
    let nations: String = (0..NATIONS).map(|n| format!("[nations.N{n}]\nv{} = {}\n", n % VARIABLES, n % 97)).collect();
    format!("mods = [\".\"]\nstart = 1836\nend = 1936\n[variables]\n{variables}{nations}")
}
