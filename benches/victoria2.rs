//! Loading and playing a Victoria 2 mod: the one in the folder that `VICTORIA2_MOD` names, or else the example.

use criterion::{Criterion, criterion_group, criterion_main};
use portent::Scenario;
use portent::sim::Campaign;

fn victoria2(criterion: &mut Criterion) {
    let folder = std::env::var("VICTORIA2_MOD").unwrap_or_else(|_| "mods/three_rivers".into());
    let load = || Scenario::load(&folder).expect("the mod loads");
    let mut group = criterion.benchmark_group("victoria2");
    group.sample_size(10).bench_function("read, check and compile", |bencher| bencher.iter(load));

    let scenario = load();
    let (mut campaign, mut numbers) = (Campaign::new(scenario.simulator()), 0..);
    let mut play = || campaign.play(1, numbers.next().unwrap_or_default(), &mut ()).map(drop);
    group.bench_function("campaign", |bencher| bencher.iter(|| play().expect("the campaign has no fault")));
    group.finish();
}

criterion_group!(benches, victoria2);
criterion_main!(benches);
