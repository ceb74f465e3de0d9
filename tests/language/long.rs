//! A long script is parsed a part at a time, which must never show.

use crate::play;

const EVENTS: usize = 1500;

fn event(number: usize) -> String {
    format!(
        "{{\n\tid = \"e{number}\"  mtth = {{ months = 0 }}  eventRepetitionLimit = 1  immediate = {{ a += 1 }}\n}}\n"
    )
}

#[test]
fn no_event_is_lost_whatever_the_layout() {
    let script: String = (0..EVENTS).map(event).collect();
    for script in [script.replace('\n', " "), script.replace("}\n{", "},\n{"), script] {
        let (problems, campaign) = play(&script);
        assert_eq!((problems, campaign["nations"]["A"]["variables"]["a"].as_f64()), (vec![], Some(EVENTS as f64)));
    }
}

#[test]
fn a_bracket_too_few_or_too_many_gives_one_error_in_its_own_event() {
    for (damage, line) in [("a += 1 ", 1), ("a += 1 } }", 3)] {
        for damaged in (0..EVENTS).step_by(83) {
            let text =
                |number| if number == damaged { event(number).replace("a += 1 }", damage) } else { event(number) };
            let (problems, _) = play(&(0..EVENTS).map(text).collect::<String>());
            assert_eq!(problems, [(3 * damaged + line, "error: syntax".to_owned())]);
        }
    }
}
