//! The tables that scripts read, and the checks on their names.

use std::collections::HashSet;
use std::mem::discriminant;

use portent::journal::{Answer, AnswerType, Query, Signature};
use rand::RngExt;

use crate::naive::Snapshot;
use crate::rambler::{Rambler, WAYS, ZONES};
use crate::{EXPEDITION, read};

fn query(name: &str, arguments: &[&str]) -> Query {
    Signature::named(name).unwrap().query(arguments).unwrap()
}

fn queries_for(rambler: &mut Rambler, renames: bool) -> Vec<Query> {
    let mut queries = vec![Query::Step, Query::Position, Query::Ended, query("tokens", &["fish"])];
    queries.extend(["oars", "lamp"].map(|name| query("hasCapability", &[name])));
    queries.extend(["dam", "lock"].map(|name| query("mechanism", &[name])));
    queries.extend((0..5).map(|_| Query::Satisfies(rambler.requirement())));
    queries.extend(ZONES.map(|zone| query("inZone", &[zone])));
    queries.extend(ZONES.map(|zone| query("zoneExplored", &[zone])).into_iter().filter(|_| !renames));
    for number in 0..=rambler.names {
        for path in [format!("P{number}"), format!("{}::P{number}", rambler.pick(&ZONES))] {
            queries.extend(["visited", "seen", "reachable"].map(|name| query(name, &[&path])));
            queries.push(query("canTake", &[&path, rambler.pick::<&str>(&WAYS)]));
        }
    }
    queries
}

/// For each step, the longest prefix of the entries that has no later step.
fn snapshots(entries: &[String]) -> Vec<Snapshot> {
    let prefixes: Vec<String> = (0..=entries.len()).map(|length| entries[..length].join("\n")).collect();
    let step_counts: Vec<usize> = prefixes.iter().map(|prefix| read(prefix).journal.step_count()).collect();
    let ends = (0..prefixes.len()).filter(|&at| step_counts.get(at + 1) != Some(&step_counts[at]));
    std::iter::once(Snapshot::empty()).chain(ends.skip(1).map(|at| Snapshot::of(&prefixes[at]))).collect()
}

#[test]
fn every_table_equals_asking_naively_at_each_step() {
    let mut changing = HashSet::new();
    for seed in 0..80 {
        let renames = seed % 2 == 0;
        let mut rambler = Rambler::new(seed, renames);
        let entries = rambler.journal(110, false);
        let (text, queries, snapshots) = (entries.join("\n"), queries_for(&mut rambler, renames), snapshots(&entries));
        let (journal, last) = (read(&text).journal, snapshots.last().unwrap());

        let mut some_steps: Vec<usize> = (0..10).map(|_| rambler.random.random_range(0..snapshots.len())).collect();
        some_steps.sort_unstable();
        for steps in [Vec::from_iter(0..snapshots.len()), some_steps] {
            for (query, table) in queries.iter().zip(journal.tables(&queries, &steps)) {
                let mut expected: Vec<_> =
                    steps.iter().map(|&step| snapshots[step].answer(query, last)).enumerate().collect();
                expected.dedup_by(|later, earlier| later.1 == earlier.1);
                assert_eq!(table, expected, "{query:?} at steps {steps:?} of\n{text}");
                changing.extend((table.len() > 2).then(|| discriminant(query)));
            }
        }
    }
    assert_eq!(changing.len(), Signature::ALL.len(), "each kind of query should change more than once somewhere");
}

#[test]
fn each_signature_gives_its_type_and_nothing_is_known_at_step_0() {
    let journal = read("A { gain it; gain it*2 } / S it::it / m it:up / a it").journal;
    for signature in Signature::ALL {
        let query = signature.query(&["it", "it"][..signature.arguments]).unwrap();
        assert_eq!((journal.validate(&query), signature.query(&["it"; 3])), (Ok(()), None));
        let expected = match (signature.result, &query) {
            (AnswerType::Number, _) => Answer::Number(0.0),
            (AnswerType::Bool, _) => Answer::Bool(false),
            (AnswerType::Text, Query::Position) => Answer::Text(String::new()),
            (AnswerType::Text, _) => Answer::Text("off".into()),
        };
        assert_eq!(journal.tables(&[query], &[0]), [[(0, expected)]]);
    }
}

#[test]
fn steps_may_repeat_overshoot_or_be_missing() {
    let journal = read("S Port / w").journal;
    let expected = [(0, Answer::Number(1.0)), (2, Answer::Number(2.0))];
    assert_eq!(journal.tables(&[Query::Step], &[1, 1, 7, 9]), [expected]);
    assert_eq!(journal.tables(&[Query::Step], &[]), [[]]);
}

#[test]
fn an_unknown_name_gets_a_suggestion_and_no_span() {
    let journal = read(EXPEDITION).journal;
    for (name, arguments, suggestion) in [
        ("visited", &["OpenSee"][..], "OpenSea"),
        ("reachable", &["Narrows::OpenSea"], "Westward::OpenSea"),
        ("hasCapability", &["sledge"], "sledges"),
        ("tokens", &["seals"], "seal"),
        ("mechanism", &["flo"], "floe"),
        ("mechanism", &["Narrows::floe"], "Barrens::BesetHarbour::floe"),
        ("satisfies", &["steam|floe:brokn"], "broken"),
        ("canTake", &["CapeFarthing", "sund"], "sound"),
        ("inZone", &["Barens"], "Barrens"),
        ("zoneExplored", &["archipelago"], "Archipelago"),
    ] {
        let problem = journal.validate(&query(name, arguments)).unwrap_err();
        assert_eq!((problem.span, problem.help.clone()), (None, Some(format!("did you mean `{suggestion}`?"))));
    }
    assert!(journal.validate(&query("canTake", &["Stromvik", "sound"])).is_err());
    assert!(journal.validate(&query("satisfies", &["steam&"])).is_err());
}

#[test]
fn a_former_name_is_valid_and_a_shared_one_needs_its_zone() {
    let journal = read("S Bay::Hut / x walk Fen::Hut / x wade Mound / o dig / X dig / N Barrow").journal;
    for valid in [query("seen", &["Mound"]), query("canTake", &["Barrow", "dig"]), query("seen", &["Fen::Hut"])] {
        assert_eq!(journal.validate(&valid), Ok(()));
    }
    assert_eq!(journal.validate(&query("seen", &["Hut"])).unwrap_err().code, "journal-ambiguous-name");
}

#[test]
fn a_way_that_joins_two_parts_of_the_map_counts_only_while_it_is_open() {
    let trip = "S Port / x sail Reef back / pd Hut / x walk Well back / r swim Reef land / p Well / X swim / p Port";
    let table = |steps: &[usize]| read(trip).journal.tables(&[query("reachable", &["Port"])], steps).remove(0);
    let changes = |steps: &[usize]| table(steps).iter().map(|change| steps[change.0]).collect::<Vec<_>>();
    assert_eq!(changes(&Vec::from_iter(0..=7)), [0, 1, 3, 5, 6, 7]);
    assert_eq!(changes(&[2, 4, 5]), [2, 4, 5]);
}
