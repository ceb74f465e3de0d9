//! A job at a limit runs, and one just past it is refused with a position.

use crate::{Folder, TWO_NATIONS};

#[track_caller]
fn holds_up_to(limit: usize, words: &[&str], job: impl Fn(usize) -> Folder) {
    job(limit).portent("odds . -n 1").text();
    job(limit + 1).portent("odds . -n 1").is_refusal(words);
}

fn assigning(value: String) -> Folder {
    Folder::of(&format!("monthly {{ gold = {value} }}"), TWO_NATIONS)
}

fn nation_headings(count: usize) -> String {
    (0..count).map(|number| format!("[nations.N{number}]\n")).collect()
}

#[test]
fn nesting() {
    // The rule's own braces are the first level.
    holds_up_to(128, &["main.events:1:", "128"], |depth| {
        assigning(format!("{}1{}", "(".repeat(depth - 1), ")".repeat(depth - 1)))
    });
}

#[test]
fn expression_depth() {
    holds_up_to(1000, &["main.events:1:", "1,000"], |links| assigning(format!("year{}", " + year".repeat(links))));
}

#[test]
fn nested_aggregates() {
    holds_up_to(4, &["main.events:1:", "4 deep"], |depth| {
        assigning(format!("{}year{}", "sum(".repeat(depth), ")".repeat(depth)))
    });
}

#[test]
fn chain_depth() {
    holds_up_to(1000, &["main.events:2:", "echo -> echo"], |length| {
        let limit = format!("{{ id = \"echo\"  eventRepetitionLimit = {length}  mtth = {{ months = 0 }}");
        Folder::of(&format!("{limit}\nimmediate = {{ fireEvent(\"echo\") }} }}"), TWO_NATIONS)
    });
}

#[test]
fn firings_in_a_month() {
    holds_up_to(1_000_000, &["main.events:2:", "1,000,000", "one month"], |firings| {
        let echo = "fireEvent(\"echo\", days = 0.00001)";
        let script = format!(
            "{{ id = \"echo\"  globalRepetitionLimit = {firings}  mtth = {{ months = 0 }}\nimmediate = {{ {echo} }} }}"
        );
        Folder::of(&script, TWO_NATIONS)
    });
}

#[test]
fn events_waiting_to_arrive() {
    let echo = "fireEvent(\"echo\", true, months = 1)";
    let script = format!("{{ id = \"echo\"  mtth = {{ months = 0 }}\nimmediate = {{ {echo} }} }}");
    Folder::of(&script, TWO_NATIONS).portent("odds . -n 1").is_refusal(&["main.events:2:", "waiting to arrive"]);
}

#[test]
fn months() {
    holds_up_to(120_000, &["scenario.toml:3:", "120,000"], |months| {
        Folder::of("", &format!("start = 0\nend = '{}-{}'", months / 12, months % 12 + 1))
    });
}

#[test]
fn nations() {
    holds_up_to(10_000, &["scenario.toml:10002:", "10,000"], |count| Folder::of("", &nation_headings(count)));
}

#[test]
fn file_size() {
    holds_up_to(64 << 20, &["main.events:1", "64 MiB"], |bytes| {
        Folder::of(&format!("//{}", "x".repeat(bytes - 2)), "")
    });
}

#[test]
fn nations_times_events() {
    let script: String = (0..2_500).map(|number| format!("{{ id = \"e{number}\" mtth = {{ years = 9 }} }}")).collect();
    Folder::of(&script, &nation_headings(10_000)).portent("check .").is_refusal(&["scenario.toml:", "100,000,000"]);
}

#[test]
fn words_and_signs() {
    let script = format!("monthly {{\n{}}}", "a+=1 ".repeat(4_000_000));
    Folder::of(&script, "").portent("check .").is_refusal(&["main.events:2:", "12,000,000"]);
    let scenario = format!("world.a = [{}]", "1,".repeat(6_000_000));
    Folder::of("", &scenario).portent("check .").is_refusal(&["scenario.toml:2:", "12,000,000"]);
}

#[cfg(target_os = "linux")]
#[test]
fn memory_that_runs_out_is_an_error() {
    let variables: String = (0..9_000).map(|number| format!("variables.v{number} = 0\n")).collect();
    let folder = Folder::of("", &(variables + &nation_headings(10_000)));
    let line = format!("ulimit -v 500000; '{}' odds . --threads 1", env!("CARGO_BIN_EXE_portent"));
    let output = std::process::Command::new("sh").args(["-c", &line]).current_dir(folder.path("")).output();
    crate::Outcome::from(output.unwrap()).is_refusal(&["not enough memory"]);
}

/// These take some gigabytes and most of a minute.
mod a_million {
    use super::*;

    #[test]
    #[ignore = "large"]
    fn events() {
        holds_up_to(1_000_000, &["main.events:1000001:", "1,000,000 events"], |count| {
            let script: String = (0..count).map(|number| format!("{{ id = \"e{number}\" }}\n")).collect();
            Folder::of(&script, "start = 1900\nend = 1901")
        });
    }

    #[test]
    #[ignore = "large"]
    fn actions() {
        holds_up_to(1_000_000, &["scenario.toml:1000003:", "1,000,000 actions"], |count| {
            Folder::of("", &format!("action = [\n{}]", "{ date = 1900, effect = '' },\n".repeat(count)))
        });
    }
}
