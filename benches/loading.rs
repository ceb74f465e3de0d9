//! What is paid once, before the first campaign: parsing, compiling, and the whole of loading.

mod support;

use criterion::{BatchSize, BenchmarkId, Criterion, criterion_group, criterion_main};
use portent::sim::Program;
use portent::source::{Diagnostics, Sources};
use portent::{Scenario, script};
use walkdir::WalkDir;

fn loading(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("loading");
    group.sample_size(20);
    let (workloads, generated) = support::workloads();
    for ((name, path), scripts) in workloads.into_iter().zip(["mods/springtime".as_ref(), generated.path()]) {
        let mut sources = Sources::default();
        let files: Vec<_> = (WalkDir::new(scripts).into_iter().flatten())
            .filter(|entry| entry.path().extension().is_some_and(|it| it == "events"))
            .map(|entry| sources.read(entry.path(), name).expect("the script is readable"))
            .collect();
        let parse = |&file| script::script(&sources, sources.whole(file), &mut Diagnostics::default());
        let load = || Scenario::load(&path).expect("the scenario is sound");
        let scenario = load();

        group.bench_function(BenchmarkId::new("parse", name), |bencher| {
            bencher.iter(|| files.iter().map(parse).collect::<Vec<_>>());
        });
        group.bench_function(BenchmarkId::new("compile", name), |bencher| {
            bencher.iter_batched(|| scenario.model().clone(), Program::compile, BatchSize::LargeInput);
        });
        group.bench_function(BenchmarkId::new("read, check and compile", name), |bencher| bencher.iter(load));
    }
    group.finish();
}

criterion_group!(benches, loading);
criterion_main!(benches);
