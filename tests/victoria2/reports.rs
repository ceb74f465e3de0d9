//! What the studies and their reports make of a Victoria 2 mod.

use portent::Scenario;
use portent::report::{Format, Report};
use portent::study::{Diff, Odds, Outcome, Sample, Why};

use crate::world::{event, load, world};

fn text(report: &impl Report, format: Format) -> String {
    let mut text = Vec::new();
    report.write(format, &mut text).unwrap();
    String::from_utf8(text).unwrap().split_whitespace().collect::<Vec<_>>().join(" ")
}

fn of_nation(scenario: &Scenario, tag: &str) -> Sample<'static> {
    Sample { nation: scenario.model().world.find_nation(tag), ..Sample::of(2) }
}

#[test]
fn tuning_rewrites_a_written_time_and_nothing_for_a_goal_that_it_misses() {
    let script = "country_event = { id = 1 fire_only_once = yes trigger = { tag = AAA }\r\n\
        mean_time_to_happen = { months = 900 } option = { } option = { } }";
    let folder = world(script);
    let tuned = |knob: &str| {
        let goal =
            format!("[[goal]]\nnation = 'AAA'\nchance = 'hasFired(\"1\")'\nbetween = [0.5, 0.7]\ntune = ['{knob}']");
        folder.write("scenario.toml", format!("mods = ['.']\nend = 1838\n{goal}"));
        let scenario = folder.load(&[])?;
        let tuning = scenario.tune()?;
        tuning.write(scenario.simulator()).map(|()| tuning.changes[0].to)
    };
    let refusal = tuned("1.2").unwrap_err().to_string();
    assert!(refusal.contains("not every goal is met"), "{refusal}");
    let months = tuned("1").unwrap();
    assert!((20.0..=35.0).contains(&months), "{months}");
    assert_eq!(folder.read("events/main.txt"), script.replace("900", &months.to_string()));
}

#[test]
fn a_provinces_event_counts_for_whoever_owns_it() {
    let events = "province_event = { id = 1 trigger = { province_id = 4 } }".to_owned()
        + &event(2, "tag = AAA month = 3", "inherit = BBB");
    let scenario = load(&world(&events), "1837", &[]);
    let (simulator, id) = (scenario.simulator(), scenario.model().find_event("1").unwrap());
    let sooner = load(&world(&events), "1836-07", &[]);
    for (tag, months) in [("BBB", 3), ("AAA", 9), ("CCC", 0)] {
        let sample = of_nation(&scenario, tag);
        assert_eq!(
            Odds::measure(simulator, &sample).unwrap().event("1").unwrap().firings.value,
            months as f64,
            "{tag}"
        );
        let why = Why::in_campaign(simulator, id, 0, &sample).unwrap();
        assert_eq!(
            (why.asked.firings, why.asked.eligibility.months, why.chains.len()),
            (months as f64, months as u64, months)
        );
        let diff = Diff::measure(simulator, sooner.simulator(), &sample).unwrap();
        assert_eq!(diff.event("1").unwrap().verdict == Outcome::Identical, tag != "AAA");
    }
    let mut chronicle = scenario.run(0).unwrap();
    chronicle.selection.nations = vec![scenario.model().nation_named("BBB").unwrap()];
    assert_eq!(text(&chronicle, Format::Text).matches("BBB 1 (in province 4, by its MTTH)").count(), 3);
}

#[test]
fn advice_is_in_the_games_words() {
    let events = "country_event = { id = 1 is_triggered_only = yes } country_event = { id = 2 }
        country_event = { id = 3 mean_time_to_happen = { years = 900000 } } country_event = { id = 4 is_triggered_only = yes }";
    let folder = world(&(events.to_owned() + &event(5, "tag = AAA NOT = { has_country_flag = proud }", "")));
    folder.write("common/on_actions.txt", "on_yearly_pulse = { 1 = 4 }");
    let scenario = load(&folder, "1838", &[]);
    let whys = ["1", "5"].map(|id| text(&scenario.why(id, 2).unwrap(), Format::Text)).concat();
    let all = text(&scenario.odds(2).unwrap(), Format::Text) + &whys + &text(&scenario.run(0).unwrap(), Format::Text);
    for phrase in
        ["triggered only", "`mean_time_to_happen`", "fire only once", "No effect takes", "4 (fired by what stands in"]
    {
        assert!(all.contains(phrase), "{phrase}: {all}");
    }
    assert!(["`mtth`", "eventRepetitionLimit", "removeModifier"].iter().all(|word| !all.contains(word)));
}

#[test]
fn why_tells_a_key_as_one_clause_and_points_only_at_what_is_written() {
    let events = event(1, "tag = AAA is_possible_vassal = UNI rails = 1 owns = 4", "")
        + &event(2, "always = no", "inherit = BBB");
    let why = load(&world(&events), "1837", &[]).why("1", 2).unwrap();
    let clauses: Vec<&str> = why.asked.eligibility.clauses.iter().map(|clause| clause.text.as_str()).collect();
    assert_eq!(clauses, ["tag = AAA", "is_possible_vassal = UNI", "rails = 1", "owns = 4"]);
    let places = why.asked.blockers.iter().flat_map(|it| &it.reasons).filter_map(|reason| reason.position.as_ref());
    let (ours, theirs): (Vec<_>, Vec<_>) = places.partition(|at| at.file.starts_with("stand-ins/"));
    assert!(ours.iter().any(|at| at.file == "stand-ins/research.events"), "{ours:?}");
    assert!(!theirs.is_empty() && theirs.iter().all(|at| at.file == "events/main.txt" && at.line == 2), "{theirs:?}");
    assert_eq!(why.upstream[0].event, "2");
}

#[test]
fn long_lists_are_cut_to_what_is_news_unless_all_is_asked_for() {
    let flags: String = (0..70).map(|n| format!("set_country_flag = f{n} clr_global_flag = g{n} ")).collect();
    let events = event(1, "tag = AAA war = no rank = 9 average_militancy = 0", &(flags + "set_global_flag = won"));
    let scenario = load(&world(&events), "1836-02", &[]);
    let chronicle = scenario.run(0).unwrap();
    let [brief, full] = [Format::Text, Format::VerboseText].map(|format| text(&chronicle, format));
    for news in ["rank, tick, unrest, war;", "war.outbreak = 0;", "world won true AAA", "flag:* (70)"] {
        assert!(brief.contains(news), "{news}: {brief}");
    }
    for detail in ["wars start by chance", "g7 false", "flag:f69,", "REL (R) does not exist"] {
        assert!(full.contains(detail) && !brief.contains(detail), "{detail}");
    }
}
