//! A draw goes by names, so an edit elsewhere leaves it alone.

use crate::{final_value, play};

const SCRIPT: &str = r#"
function roll() { random() }
procedure stir() { b += random() }
procedure idle() { f += 1 }
hook stirred
on stirred { c += random() }
on month { d += random() }
daily { e += random() }
{ id = "go"  mtth = { months = 2 }  immediate = { idle()  a += roll() + random()  stir()  raise stirred } }
"#;

fn values(script: &str) -> Vec<f64> {
    let (problems, campaign) = play(script);
    assert_eq!(problems, []);
    ["A.a", "A.b", "A.c", "A.d", "A.e"].map(|name| final_value(&campaign, name).as_f64().unwrap()).into()
}

#[test]
fn new_draws_move_no_old_ones() {
    let before = values(SCRIPT);
    assert!(before.iter().all(|&value| value > 0.0));
    let others = "on stirred { f += random() } on month { f += roll() } daily { f += random() }";
    assert_eq!(values(&format!("{others}{SCRIPT}")), before);
    assert_eq!(values(&SCRIPT.replace("{ f += 1 }", "{ f += random() }")), before);
    assert_eq!(values(&SCRIPT.lines().rev().collect::<Vec<_>>().join("\n")), before);
}

#[test]
fn spacing_moves_no_draw() {
    let total =
        |target: &str| play(&format!("monthly world {{ {target} += random() }}")).1["world"]["total"].as_f64().unwrap();
    assert_eq!(total("world /* all of it */ .\n total"), total("world.total"));
}
