//! Playing: one campaign with its whole chronicle, and a batch of them on every core.

mod support;

use criterion::{BenchmarkId, Criterion, Throughput, criterion_group, criterion_main};
use portent::Scenario;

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

criterion_group!(benches, campaigns);
criterion_main!(benches);
