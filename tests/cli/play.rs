//! `portent play`, through a pipe and through a terminal.

use std::io::Write;
use std::process::Stdio;

use crate::{Folder, Outcome};

const SCRIPT: &str = r#"
{ id = "envoy"  title = "An Envoy"  description = "{nationId} is asked for gold."  eventRepetitionLimit = 1
  mtth = { months = 0 }
  options = [
    { text = "Never offered."  when = { gold > 99 } }
    { text = "Pay."  hoverText = "Costs 3 gold"  effect = { gold -= 3  addModifier("friend") }
      secretEffect = { addModifier("spiedOn") } }
    { text = "Refuse."  effect = { fireEvent("raid", months = 2) } }
  ] }
{ id = "raid"  title = "A Raid"  immediate = { gold -= 8 } }
{ id = "gift"  title = "A Gift"  eventRepetitionLimit = 1  eligibility = { hasModifier("friend") }  mtth = { years = 10 }
  options = [{ text = "Thank them."  effect = { gold += 1 } }] }
decision { id = "mint"  title = "Mint Coins"  eventRepetitionLimit = 1  eligibility = { gold < 5 }  effect = { gold += 20 } }
"#;
const SETUP: &str = "start = 1900\nend = 1910\nvariables = { gold = 10 }\nnations = { North = {}, South = {} }";

impl Folder {
    fn play(&self, flags: &str, typed: impl AsRef<[u8]>) -> Outcome {
        let mut command = self.command(&format!("play . --nation North {flags}"));
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        child.stdin.take().unwrap().write_all(typed.as_ref()).unwrap();
        child.wait_with_output().unwrap().into()
    }
}

#[track_caller]
fn assert_in_order(text: &str, parts: &[&str]) {
    parts.iter().fold(text, |rest, part| rest.split_once(part).unwrap_or_else(|| panic!("no `{part}` in:\n{text}")).1);
}

#[test]
fn a_player_reads_texts_and_tooltips_but_no_secret() {
    let text = Folder::of(SCRIPT, SETUP).play("", "1\nstate\n").text();
    let told = ["An Envoy", "North is asked for gold.", "1.  Pay.", "(Costs 3 gold)", "2.  Refuse.", "gold 10 -> 7"];
    assert_in_order(&text, &[&told[..], &["modifiers: friend"]].concat());
    assert!(["Never offered", "spiedOn", "South"].iter().all(|it| !text.contains(it)), "{text}");
}

#[test]
fn a_new_decision_stops_the_game_and_is_the_players_to_take() {
    let folder = Folder::of(SCRIPT, SETUP);
    let taken = ["1900-03", "A Raid", "gold 10 -> 2", "take mint  Mint Coins", "gold 2 -> 22", "At the end", "gold 22"];
    assert_in_order(&folder.play("", "2\ntake mint\n\n").text(), &taken);
    assert_in_order(&folder.play("", "2\n\n").text(), &["At the end", "gold 2\n"]);
}

#[test]
fn the_moves_replay_it_and_back_forgets_one() {
    let folder = Folder::of(SCRIPT, SETUP);
    let first = folder.play("--seed 5", "1\r\nback\r\nuntil 1903\r\n2\r\n\r\nstate\r\n");
    assert!(
        first.err.contains("--seed 5 --nation North --campaign 0 --moves \"until 1903-01-01,2,go\""),
        "{}",
        first.err
    );
    let again = folder.command("play . --seed 5 --nation North").args(["--moves", "until 1903-01-01,2,go"]).output();
    assert_in_order(&Outcome::from(again.unwrap()).text(), &["1903-01-01  Paused", "take mint"]);
    assert_in_order(&first.out, &["As it stops, on 1903-01-01", "gold 2\n"]);
}

#[test]
fn the_odds_of_each_option_match_the_closed_form() {
    let text = Folder::of(SCRIPT, SETUP).play("-n 20000 --ask hasFired('gift')", "odds\n").text();
    let row = text.lines().find(|line| line.contains("hasFired")).unwrap();
    let shares: Vec<f64> = row.split("  ").filter_map(|cell| cell.split_once("% (")?.0.trim().parse().ok()).collect();
    // The clock runs for all but the first of 120 months.
    assert!((shares[0] - 100.0 * (1.0 - (-119.0f64 / 120.0).exp())).abs() < 1.2 && shares[1] == 0.0, "{row}");
}

#[test]
fn a_save_is_resumed_at_its_choice_and_never_replaces_a_script() {
    let folder = Folder::of(SCRIPT, SETUP);
    assert!(folder.play("", "save main.events\nsave now.save\n").err.contains("main.events is not a save"));
    assert_eq!(folder.read("main.events"), SCRIPT);
    let rest = "1\n\n\n\n";
    assert_eq!(folder.play("--resume now.save", rest).text(), folder.play("", rest).text());
}

#[test]
fn slips_are_explained_and_change_nothing() {
    let folder = Folder::of(SCRIPT, SETUP);
    let slipped = folder.play("", b"back\n0\n3\n\ntake mint\nuntil 1800\nuntil x\nodds\nfly\n\xff\xfe\n2\n1\ntake x\n");
    let causes =
        ["no move to take back", "from 1 to 2", "an event is waiting", "already 1900", "no goal", "`fly` is not"];
    assert_in_order(
        &slipped.err,
        &[&causes[..], &["no event is waiting", "`x` is not a decision", "--moves 2\n"]].concat(),
    );
    assert_eq!(slipped.text(), folder.play("", "2\n").text());
    folder.portent("play .").is_refusal(&["several nations", "--nation North"]);
    folder.portent("play . --nation North --moves 2,2").is_refusal(&["move 2 of `--moves`", "no event is waiting"]);
}

#[test]
fn a_game_knows_that_a_person_plays() {
    let mods = concat!(env!("CARGO_MANIFEST_DIR"), "/mods");
    let output = Folder::with(&[]).command("play --nation ARD").arg(format!("{mods}/two_shores")).output().unwrap();
    assert_in_order(&Outcome::from(output).text(), &["National focus", "1.  "]);
}

#[cfg(unix)]
#[test]
fn a_terminal_gets_a_prompt_and_can_end_the_game_early() {
    let folder = Folder::of(SCRIPT, SETUP);
    for key in ['d', 'c'] {
        let mut terminal =
            rexpect::session::spawn_command(folder.command("play . --nation North"), Some(60_000)).unwrap();
        for (shown, typed) in [("2.  Refuse.", "seven"), ("is not a move", "2"), ("Mint Coins", "")] {
            terminal.exp_string(shown).unwrap();
            terminal.exp_string("> ").unwrap();
            if !typed.is_empty() {
                terminal.send_line(typed).unwrap();
            }
        }
        terminal.send_control(key).unwrap();
        terminal.exp_string("--moves 2").unwrap();
        terminal.exp_eof().unwrap();
    }
}
