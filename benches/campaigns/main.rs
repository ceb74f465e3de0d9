//! Playing: one campaign with its whole chronicle, a batch of them on every core, and mods of many shapes.

mod shapes;
#[path = "../support/mod.rs"]
mod support;

use criterion::{BenchmarkId, Criterion, Throughput, criterion_group, criterion_main};
use portent::Scenario;
use portent::model::Unit;
use portent::sim::Campaign;
use tempfile::TempDir;

const BATCH: u64 = 100;

fn campaigns(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("campaigns");
    group.sample_size(10);
    let (workloads, _generated) = support::workloads();
    for (name, path) in workloads {
        let scenario = Scenario::load(path).expect("the scenario is sound");
        group.throughput(Throughput::Elements(1)).bench_function(BenchmarkId::new("run", name), |bencher| {
            bencher.iter(|| scenario.run(0).expect("the campaign has no fault"));
        });
        group.throughput(Throughput::Elements(BATCH)).bench_function(BenchmarkId::new("odds", name), |bencher| {
            bencher.iter(|| scenario.odds(BATCH).expect("no campaign has a fault"));
        });
    }
    group.finish();
}

/// One campaign on one thread, so that the shapes and the two sizes of world can be compared.
fn shapes(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("shapes");
    group.sample_size(10);
    for (shape, nations) in shapes::shapes().into_iter().flat_map(|shape| [(shape, 20), (shape, 200)]) {
        let scenario = generated(&shape, nations);
        let mut campaign = Campaign::new(scenario.simulator());
        group.bench_function(BenchmarkId::new(shape.name, nations), |bencher| bencher.iter(|| play(&mut campaign)));
    }
    group.finish();
}

/// A mod whose clocks are all daily, and mostly asleep, beside its monthly twin.
fn days(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("days");
    group.sample_size(10);
    for unit in [Unit::Months, Unit::Days] {
        let scenario = Scenario::load(support::large(unit).path()).expect("the scenario is sound");
        let mut campaign = Campaign::new(scenario.simulator());
        group.bench_function(unit.name(), |bencher| bencher.iter(|| play(&mut campaign)));
    }
    group.finish();
}

/// One campaign of a large world, on one thread and on all.
fn threads(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("threads");
    group.sample_size(10);
    let scenario = generated(&shapes::shapes()[0], 2000);
    for (name, mut campaign) in
        [("one", Campaign::new(scenario.simulator())), ("all", Campaign::parallel(scenario.simulator()))]
    {
        group.bench_function(name, |bencher| bencher.iter(|| play(&mut campaign)));
    }
    group.finish();
}

fn generated(shape: &shapes::Shape, nations: usize) -> Scenario {
    let folder = TempDir::new().expect("a temporary folder can be made");
    for (name, text) in [("shape.events", shape.script(300)), ("scenario.toml", shapes::scenario(nations))] {
        std::fs::write(folder.path().join(name), text).expect("the temporary folder is writable");
    }
    Scenario::load(folder.path()).expect("the scenario is sound")
}

fn play(campaign: &mut Campaign) {
    campaign.play(1, 0, &mut ()).expect("the campaign has no fault");
}

criterion_group!(benches, campaigns, shapes, days, threads);
criterion_main!(benches);
