//! A game with a loop of its own, which leaves its events to portent.
//!
//! `cargo run --example game_loop --no-default-features`

use portent::model::{Date, Month};
use portent::session::{Datum, Stop};
use portent::{Error, Options, Scenario};

const SCRIPT: &str = r#"
{
    id = "hunger"
    title = "The Granary Runs Low"
    eligibility = { grain < 20 and not hasModifier("rationing") }
    mtth = { months = 2 }
    options = [
        { text = "Buy grain."  when = { gold >= 30 }  effect = { gold -= 30  grain += 60 } }
        { text = "Ration what is left."  effect = { addModifier("rationing", months = 12) } }
    ]
}"#;

const SCENARIO: &str = r#"
mods = ["town.events"]
start = 1400
end = 1410
variables = { gold = 50, grain = { default = 60, min = 0 } }
nations = { Town = {} }
"#;

/// Plays ten years, and returns what the player chose.
fn play() -> Result<Vec<String>, Error> {
    let scenario = Scenario::from_files([("scenario.toml", SCENARIO), ("town.events", SCRIPT)], &Options::default())?;
    let (mut session, mut diary) = (scenario.session(0), Vec::new());
    session.control("Town", true)?;
    loop {
        // The game's own economy: the town eats, and each September there is a harvest.
        let month = session.date().month;
        let eaten = if session.has_modifier("Town", "rationing")? { 3.0 } else { 5.0 };
        let harvest = if month.of_year() == 9 { 40.0 } else { 0.0 };
        if let Datum::Number(grain) = session.get("Town", "grain")? {
            session.set("Town", "grain", grain + harvest - eaten)?;
        }

        // The month's events. A real game would open a window; this player takes the first option on offer.
        loop {
            match session.advance_to(Date { month: Month(month.0 + 1), tick: 0 })? {
                Stop::Choice(choice) => {
                    let (option, text) = &choice.options[0];
                    diary.push(format!("{}  {}: {text}", session.date(), choice.title.unwrap_or_default()));
                    session.choose(*option)?;
                }
                Stop::End => return Ok(diary),
                _ => break,
            }
        }
    }
}

fn main() -> Result<(), Error> {
    play().map(|diary| println!("{}", diary.join("\n")))
}

#[test]
fn the_town_buys_grain_once_and_then_has_to_ration() {
    let diary = play().unwrap();
    assert!(diary[0].ends_with("Buy grain."), "{diary:?}");
    assert!(diary.len() > 1 && diary[1..].iter().all(|line| line.ends_with("Ration what is left.")), "{diary:?}");
}
