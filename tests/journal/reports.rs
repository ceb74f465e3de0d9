//! The summary and the maps.

use std::io;

use portent::report::journal::{write_dot, write_json, write_summary, write_svg};

use crate::{EXPEDITION, read, written};

#[test]
fn the_summary_says_what_is_held_and_what_bars_each_way() {
    let trip = "S Bay::Port / g date 1845 / A { gain oars; gain fish*2 } / o cave / o strait Isle / q oars&tide:high \
                / x sail Reef";
    let expected = "\
2 steps; 3 named decisions, 2 visited.
The explorer is at Bay::Reef.

Route
  1  starts at Port; gains oars; gains 2 fish [1845]
  2  explores sail to Reef

Capabilities
  oars

Tokens
  2 fish

Mechanisms
  tide is off

Zones
  Bay: 2 of 3 visited

Unexplored ways that are open
  Bay::Port: cave

Locked ways
  Bay::Port: strait to Isle (unexplored; needs tide:high)
";
    assert_eq!(written(|out| write_summary(&read(trip).journal, false, out)), expected);
}

#[test]
fn a_huge_journal_gets_a_short_summary_and_a_part_of_its_map() {
    let legs: String = (1..=3000).map(|n| format!("x on P{n}\no aside\nA gain t{n}*1\n")).collect();
    let journal = read(&format!("S P0\n{legs}")).journal;
    assert!(written(|out| write_summary(&journal, false, out)).lines().count() < 100);
    assert!(written(|out| write_summary(&journal, true, out)).contains("explores on to P1500"));
    let picture = written(|out| write_svg(&journal, out));
    assert!(picture.contains("the 100 decisions nearest to the explorer, of 6,001") && picture.contains(">P3000<"));
    assert_eq!(written(|out| write_dot(&journal, out)).matches(" -> ").count(), 6000);
}

#[test]
fn a_tangled_map_shows_fewer_decisions() {
    let trail: String = (1..90).map(|n| format!("x on Z{n}::P{n}\nzz Land{n}\n")).collect();
    let shortcuts: String = (1..50).map(|n| format!("o back{n} Z{n}::P{n} -\n")).collect();
    let picture = |text: &str| written(|out| write_svg(&read(&format!("S P0\n{text}")).journal, out));
    assert!(!picture(&trail).contains("nearest to the explorer"));
    assert!(picture(&format!("{trail}{shortcuts}")).contains("nearest to the explorer, of 90"));
}

#[test]
fn users_text_stays_text() {
    let journal = read("S Z\\N::a\\l\u{1b}\u{ffff} / o way / q a&sign~x / g date \u{1b}c").journal;
    let (summary, dot) = (written(|out| write_summary(&journal, false, out)), written(|out| write_dot(&journal, out)));
    let picture = written(|out| write_svg(&journal, out));
    assert!([&summary, &dot, &picture].iter().all(|text| !text.contains('\u{1b}')));
    assert!(dot.contains(r#"label="Z\\N""#) && dot.contains(r#"label="a\\l"#) && dot.contains("a&amp;sign"), "{dot}");
    assert!(picture.contains("a&amp;sign") && !picture.contains('\u{ffff}'));
}

#[test]
fn a_failed_write_is_returned_with_its_kind() {
    struct Closed;
    impl io::Write for Closed {
        fn write(&mut self, _: &[u8]) -> io::Result<usize> {
            Err(io::ErrorKind::BrokenPipe.into())
        }

        fn flush(&mut self) -> io::Result<()> {
            Ok(())
        }
    }
    let (journal, out) = (&read(EXPEDITION).journal, &mut Closed);
    let outcomes = [
        write_summary(journal, true, out),
        write_json(journal, true, out),
        write_dot(journal, out),
        write_svg(journal, out),
    ];
    assert!(outcomes.into_iter().all(|outcome| outcome.unwrap_err().kind() == io::ErrorKind::BrokenPipe));
}

#[test]
fn the_example_reads_without_a_warning_and_the_manual_shows_its_map() {
    let reading = read(EXPEDITION);
    assert_eq!(reading.warnings, []);
    let (drawn, shown) =
        (written(|out| write_svg(&reading.journal, out)), include_str!("../../docs/images/expedition.svg"));
    assert!(
        drawn.trim_end() == shown.trim_end(),
        "draw docs/images/expedition.svg anew with `portent journal --format svg`"
    );
}

#[test]
fn every_journal_in_the_manual_is_sound() {
    let manual = include_str!("../../docs/journals.md");
    let examples: Vec<_> = manual.split("```exj").skip(1).filter_map(|rest| rest.split("```").next()).collect();
    assert!(!examples.is_empty());
    examples.into_iter().for_each(|example| assert_eq!(read(example).warnings, []));
}

#[test]
fn a_way_that_is_locked_in_one_direction_is_painted_so() {
    let journal = read("S Port / o strait Isle back / q oars").journal;
    let dot = written(|out| write_dot(&journal, out));
    let colours = dot.split_once(" -> ").unwrap().1.split_once("color=\"").unwrap().1.split('"').next().unwrap();
    let (back, onward) = colours.split_once(";0.5:").unwrap();
    assert_ne!(back, onward);
    let [one_way, both_ways] = ["q oars", "qb oars"].map(|needs| {
        let journal = read(&format!("S Port / o strait Isle back / {needs}")).journal;
        let picture = written(|out| write_svg(&journal, out));
        [back, onward].map(|colour| picture.matches(&format!("stroke=\"{colour}\"")).count())
    });
    assert_eq!(one_way, [both_ways[0] + 1, both_ways[1]]);
}
