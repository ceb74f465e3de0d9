//! Reading a journal, writing its JSON and tabling its queries, at two sizes so that growth shows.

use std::hint::black_box;
use std::io;

use criterion::{BenchmarkId, Criterion, Throughput, criterion_group, criterion_main};
use portent::journal::{Journal, Query};
use portent::report::journal::write_json;
use portent::source::Sources;

const ENTRIES_PER_LEG: usize = 10;

/// A long trail through many zones, with side ways, tolls, an alias, saves and reverts.
fn trail(entries: usize) -> String {
    let leg = |n: usize| {
        format!(
            "x on Zone{zone}::Camp{n} back\nqb boots|food*2\no aside\nq gate{n}:open\n> forage {n}\nA save\n\
             t back\nA lose food*1\nR\ngd shelter\n",
            zone = n / 20
        )
    };
    let legs: String = (0..entries / ENTRIES_PER_LEG).map(leg).collect();
    format!("S Home\nA gain boots\n= forage n [\n a forage{{n}}\n At gain food*1\n]\n{legs}")
}

/// A long trail behind one door, which the explorer goes on opening and shutting.
fn door(entries: usize) -> String {
    let trail: String = (0..entries).map(|n| format!("x on Camp{n} back\n")).collect();
    format!("S Home\nA gain key\nx door Porch back\nqb key\n{trail}{}", "w\nA toggle key\n".repeat(entries / 10))
}

fn journals(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("journal");
    group.sample_size(10);
    for entries in [10_000, 100_000] {
        let mut sources = Sources::default();
        let file = sources.add("trail.exj", "trail.exj", trail(entries));
        let read = || Journal::read(&sources, file).expect("the trail is a valid journal").journal;
        let journal = read();
        let camp = |tenth| format!("Camp{}", tenth * entries / ENTRIES_PER_LEG / 10);
        let queries: Vec<_> = (0..10).flat_map(|n| [Query::Reachable(camp(n)), Query::Visited(camp(n))]).collect();
        let steps: Vec<usize> = (0..journal.step_count()).collect();

        group.throughput(Throughput::Elements(entries as u64));
        group.bench_function(BenchmarkId::new("read", entries), |bencher| bencher.iter(read));
        group.bench_function(BenchmarkId::new("json", entries), |bencher| {
            bencher.iter(|| write_json(&journal, false, black_box(&mut io::sink())));
        });
        group.bench_function(BenchmarkId::new("20 queries at every step", entries), |bencher| {
            bencher.iter(|| journal.tables(&queries, &steps));
        });

        let file = sources.add("door.exj", "door.exj", door(entries));
        let journal = Journal::read(&sources, file).expect("the door is a valid journal").journal;
        let steps: Vec<usize> = (entries..journal.step_count()).collect();
        group.bench_function(BenchmarkId::new("reachable through a swinging door", entries), |bencher| {
            bencher.iter(|| journal.tables(&[Query::Reachable("Home".into())], &steps));
        });
    }
    group.finish();
}

criterion_group!(benches, journals);
criterion_main!(benches);
