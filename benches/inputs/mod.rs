//! Generated inputs that every command can be run on: a scenario with goals, a journal, and the shards of a run.

use std::fs::{self, File};
use std::path::PathBuf;

use portent::Scenario;
use portent::study::{Sample, Shard};
use tempfile::TempDir;

const SHARDS: u32 = 4;
const VARIABLES: usize = 10;
/// The last events wait for one another and never fire, which gives `why` a trail to follow.
const SILENT: usize = 6;

#[derive(Clone, Copy)]
pub struct Size {
    pub name: &'static str,
    events: usize,
    nations: usize,
    years: usize,
    /// For the commands that are told how many to play.
    pub campaigns: u64,
    camps: usize,
}

pub const SIZES: [Size; 2] = [
    Size { name: "small", events: 20, nations: 5, years: 100, campaigns: 1000, camps: 20 },
    Size { name: "large", events: 1000, nations: 50, years: 20, campaigns: 20, camps: 2000 },
];

pub struct Inputs {
    pub folder: TempDir,
    /// The id of the event at the end of the silent trail.
    pub silent: String,
    pub shards: Vec<PathBuf>,
}

impl Inputs {
    pub fn generate(size: Size) -> Self {
        let folder = TempDir::new().expect("a temporary folder can be made");
        let script = (0..size.events).map(|number| event(number, size)).collect();
        for (name, text) in [("all.events", script), ("scenario.toml", scenario(size)), ("trail.exj", journal(size))] {
            fs::write(folder.path().join(name), text).expect("the temporary folder is writable");
        }
        let scenario = Scenario::load(folder.path()).expect("the scenario is sound");
        let shard = |index: u32| {
            let (path, share) = (folder.path().join(format!("{index}.json")), format!("{index}/{SHARDS}").parse());
            let shard = Shard::play(scenario.simulator(), &Sample::of(size.campaigns), share.expect("it is a share"));
            let written = File::create(&path).and_then(|mut file| shard.expect("it has no fault").write(&mut file));
            written.expect("the temporary folder is writable");
            path
        };
        let shards = (1..=SHARDS).map(shard).collect();
        Self { folder, silent: format!("e{}", size.events - 1), shards }
    }
}

/// Stories of four events, most of them for one nation.
fn event(number: usize, size: Size) -> String {
    let (story, variable) = (number / 4, number % VARIABLES);
    let eligibility = match number {
        _ if number == size.events - SILENT => "v0 > 1000".to_owned(),
        _ if number > size.events - SILENT || !number.is_multiple_of(4) => format!("hasModifier(\"m{}\")", number - 1),
        _ if story.is_multiple_of(5) => format!("v{variable} > 30"),
        _ => format!("nationId == \"N{}\"", story % size.nations),
    };
    format!(
        r#"{{
    id = "e{number}"
    title = "Event {number}"
    eligibility = {{ {eligibility} }}
    eventRepetitionLimit = 3
    mtth = {{ months = {}  modifiers = [{{ factor = 0.5  when = {{ v{variable} > 55 }} }}] }}
    options = [
        {{ text = "Yes"  weight = 3  effect = {{ v{variable} += 1  addModifier("m{number}", years = 5) }} }}
        {{ text = "No"  effect = {{ v{variable} -= 2 }} }}
    ]
}}
"#,
        60 + number % 120
    )
}

fn scenario(size: Size) -> String {
    let variables: String =
        (0..VARIABLES).map(|n| format!("v{n} = {{ default = 50, min = 0, max = 100 }}\n")).collect();
    let nations: String = (0..size.nations).map(|n| format!("[nations.N{n}]\n")).collect();
    let goal =
        "name = 'early'\nnation = 'N0'\nchance = 'firstFired(\"e0\") < 1838'\nbetween = [0.55, 0.85]\ntune = ['e0']";
    format!(
        "mods = ['.']\nstart = 1836\nend = {}\n[variables]\n{variables}{nations}[[goal]]\n{goal}\n",
        1836 + size.years
    )
}

fn journal(size: Size) -> String {
    let legs = (0..size.camps).map(|n| format!("x on Zone{}::Camp{n} back\no aside\nA gain food*1\n", n / 20));
    ["S Home\n".to_owned()].into_iter().chain(legs).collect()
}
