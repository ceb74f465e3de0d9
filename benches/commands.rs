//! Every command, on a small and a large input: through the program, which loads and writes, and through the library,
//! where the work and each format are timed apart.

mod inputs;

use std::hint::black_box;
use std::io;
use std::process::{Command, Stdio};
use std::time::Duration;

use criterion::measurement::WallTime;
use criterion::{BenchmarkGroup, Criterion, SamplingMode, criterion_group, criterion_main};
use inputs::{Inputs, SIZES, Size};
use portent::journal::Journal;
use portent::load::load;
use portent::report::journal::{write_dot, write_json, write_summary, write_svg};
use portent::report::{Checked, Format, Page, Report};
use portent::source::Sources;
use portent::study::Shard;
use portent::{Options, Scenario};

const FORMATS: [(&str, Format); 3] = [("text", Format::Text), ("json", Format::Json), ("csv", Format::Csv)];
const EDIT: &str = "e0.months=30";
/// `test` and `tune` play thousands of campaigns, so they stop where the goal does.
const EARLY_END: &str = "end=1838";

struct Group<'c>(BenchmarkGroup<'c, WallTime>);

impl<'c> Group<'c> {
    fn new(criterion: &'c mut Criterion, way: &str, size: Size) -> Self {
        let mut group = criterion.benchmark_group(format!("{way}/{}", size.name));
        group.sample_size(10).sampling_mode(SamplingMode::Flat);
        group.warm_up_time(Duration::from_millis(200)).measurement_time(Duration::from_secs(1));
        Self(group)
    }

    fn time<T, E: std::fmt::Debug>(&mut self, name: &str, work: impl Fn() -> Result<T, E>) {
        self.0.bench_function(name, |bencher| bencher.iter(|| work().expect("the input is sound")));
    }

    /// Times a study, and then each format of its result.
    fn study<R: Report, E: std::fmt::Debug>(&mut self, name: &str, work: impl Fn() -> Result<R, E>) -> R {
        self.time(name, &work);
        let result = work().expect("the input is sound");
        for (noun, format) in FORMATS {
            self.time(&format!("{name} as {noun}"), || result.write(format, black_box(&mut io::sink())));
        }
        result
    }

    fn study_with_page<R: Report + Page, E: std::fmt::Debug>(&mut self, name: &str, work: impl Fn() -> Result<R, E>) {
        let result = self.study(name, work);
        self.time(&format!("{name} as html"), || result.write_html(black_box(&mut io::sink())));
    }
}

fn program(mut group: Group, size: Size, inputs: &Inputs) {
    let shards: Vec<String> = (1..=inputs.shards.len()).map(|index| format!("{index}.json")).collect();
    let campaigns = size.campaigns;
    let others = [
        ("check", "check .".to_owned()),
        ("odds", format!("odds . -n {campaigns}")),
        ("odds with html", format!("odds . -n {campaigns} --html page.html")),
        ("why", format!("why . {} -n {campaigns}", inputs.silent)),
        ("diff", format!("diff . -n {campaigns} --set {EDIT}")),
        ("test", format!("test . --set e0.months=20 --set {EARLY_END}")),
        ("tune", format!("tune . --set {EARLY_END}")),
        ("merge", format!("merge {}", shards.join(" "))),
        ("journal", "journal trail.exj".to_owned()),
    ];
    let runs = FORMATS.map(|(noun, _)| (format!("run as {noun}"), format!("run . --format {noun}")));
    for (name, line) in runs.into_iter().chain(others.map(|(name, line)| (name.to_owned(), line))) {
        group.time(&name, || {
            let mut command = Command::new(env!("CARGO_BIN_EXE_portent"));
            let output = command.args(line.split(' ')).current_dir(&inputs.folder).stdout(Stdio::null()).output()?;
            if output.status.success() {
                Ok(())
            } else {
                Err(io::Error::other(String::from_utf8_lossy(&output.stderr)))
            }
        });
    }
}

fn library(mut group: Group, size: Size, inputs: &Inputs) {
    let path = inputs.folder.path();
    let [before, after, short] = [Vec::new(), vec![EDIT.to_owned()], vec![EARLY_END.to_owned()]]
        .map(|settings| Scenario::load_with(path, &Options { settings, ..Options::default() }).expect("it is sound"));
    group.study("check", || io::Result::Ok(Checked::new(&load(path, &Options::default()))));
    group.study("run", || before.run(0));
    group.study_with_page("odds", || before.odds(size.campaigns));
    group.study("why", || before.why(&inputs.silent, size.campaigns));
    group.study_with_page("diff", || before.diff(&after, size.campaigns));
    group.time("test", || short.test());
    group.study_with_page("tune", || short.tune());
    group.time("merge", || Shard::merge(&inputs.shards));

    let mut sources = Sources::default();
    let file = sources.read(&path.join("trail.exj"), "trail.exj").expect("the journal is there");
    group.time("journal", || Journal::read(&sources, file));
    let journal = Journal::read(&sources, file).expect("the journal is sound").journal;
    group.time("journal as text", || write_summary(&journal, true, black_box(&mut io::sink())));
    group.time("journal as json", || write_json(&journal, false, black_box(&mut io::sink())));
    group.time("journal as dot", || write_dot(&journal, black_box(&mut io::sink())));
    group.time("journal as svg", || write_svg(&journal, black_box(&mut io::sink())));
}

fn commands(criterion: &mut Criterion) {
    for size in SIZES {
        let inputs = Inputs::generate(size);
        program(Group::new(criterion, "program", size), size, &inputs);
        library(Group::new(criterion, "library", size), size, &inputs);
    }
}

criterion_group!(benches, commands);
criterion_main!(benches);
