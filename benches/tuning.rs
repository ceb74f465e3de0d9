//! How well, and at what cost, `tune` solves generated problems: `cargo bench --bench tuning -- [PROBLEMS] [FIRST]`.
//!
//! Each problem has ten events (chains, rivals, repeats and a race between three nations) and a goal for each, four
//! points wide. The goals are measured from hidden mean times, so they can all be met; the mean times that tuning
//! starts from are off by up to three times.

use std::fmt::Write;

use portent::study::{Odds, Sample, Tuning};
use portent::{Options, Scenario};
use rand::prelude::*;
use rand_chacha::ChaCha8Rng;

const EVENTS: usize = 10;
const JUDGING_CAMPAIGNS: u64 = 200_000;
/// Every so many problems are solved again in a world of 200 nations.
const CROWDED_EVERY: u64 = 10;

struct Problem {
    /// Each event's fields, other than its id and its mean time.
    fields: Vec<String>,
    hidden: Vec<f64>,
    start: Vec<f64>,
    /// Each goal's nation and condition.
    goals: Vec<(usize, String)>,
}

impl Problem {
    fn generate(seed: u64) -> Self {
        let mut rng = ChaCha8Rng::seed_from_u64(seed);
        let mut problem = Self { fields: Vec::new(), hidden: Vec::new(), start: Vec::new(), goals: Vec::new() };
        for event in 0..EVENTS {
            let other = rng.random_range(0..event.max(1));
            let rival = (event + rng.random_range(1..EVENTS)) % EVENTS;
            let fired = format!("firstFired(\"e{event}\") < {}", rng.random_range(1908..=1920));
            let (fields, months, goal) = match if event == 0 { 0 } else { rng.random_range(0..9) } {
                0 => ("eventRepetitionLimit = 1".to_owned(), 90.0..300.0, fired),
                1..=3 => {
                    (format!("eventRepetitionLimit = 1 eligibility = {{ hasFired(\"e{other}\") }}"), 30.0..120.0, fired)
                }
                4..=6 => (
                    format!("eventRepetitionLimit = 1 eligibility = {{ not hasFired(\"e{rival}\") }}"),
                    80.0..240.0,
                    fired,
                ),
                7 => (String::new(), 70.0..200.0, format!("timesFired(\"e{event}\") >= 2")),
                _ => ("globalRepetitionLimit = 2 eligibility = { racing }".to_owned(), 200.0..500.0, fired),
            };
            let months: f64 = rng.random_range(months);
            problem.fields.push(fields);
            problem.hidden.push(months);
            problem.start.push((months * 3f64.powf(rng.random_range(-1.0..1.0))).round());
            problem.goals.push((rng.random_range(0..3), goal));
        }
        problem
    }

    fn load(&self, months: &[f64], centres: Option<&[f64]>, nations: usize, seed: u64) -> Scenario {
        let (mut script, mut scenario) =
            (String::new(), "mods = [\"m.events\"]\nstart = 1900\nend = 1920\nvariables.racing = false\n".to_owned());
        for (event, (fields, months)) in self.fields.iter().zip(months).enumerate() {
            writeln!(script, "{{ id = \"e{event}\" {fields} mtth = {{ months = {months} }} }}").unwrap();
        }
        (0..nations).for_each(|nation| writeln!(scenario, "[nations.N{nation}]\nracing = {}", nation < 3).unwrap());
        for (event, (nation, condition)) in self.goals.iter().enumerate() {
            writeln!(scenario, "[[goal]]\nnation = \"N{nation}\"\nchance = '{condition}'\ntune = [\"e{event}\"]")
                .unwrap();
            if let Some(centre) = centres.map(|centres| centres[event].clamp(0.02, 0.98)) {
                writeln!(scenario, "between = [{:.4}, {:.4}]", centre - 0.02, centre + 0.02).unwrap();
            }
        }
        let folder = tempfile::tempdir().unwrap();
        std::fs::write(folder.path().join("m.events"), script).unwrap();
        std::fs::write(folder.path().join("scenario.toml"), scenario).unwrap();
        Scenario::load_with(folder.path(), &Options { seed: Some(seed), ..Options::default() }).unwrap()
    }

    fn chances(&self, months: &[f64], campaigns: u64, seed: u64) -> Vec<f64> {
        let odds = Odds::measure(self.load(months, None, 3, seed).simulator(), &Sample::of(campaigns)).unwrap();
        odds.goals.iter().map(|goal| goal.estimate.value).collect()
    }

    fn tuned(&self, tuning: &Tuning) -> Vec<f64> {
        let mut months = self.start.clone();
        tuning.changes.iter().for_each(|change| months[change.event[1..].parse::<usize>().unwrap()] = change.to);
        months
    }
}

fn main() {
    let numbers: Vec<u64> = std::env::args().filter_map(|argument| argument.parse().ok()).collect();
    let (count, first) = (numbers.first().copied().unwrap_or(40), numbers.get(1).copied().unwrap_or(0));
    let (mut in_range, mut met, mut wrongly_met, mut costs, mut crowded) = (0, 0, 0, Vec::new(), [0, 0]);
    for seed in first..first + count {
        let problem = Problem::generate(seed);
        let centres = problem.chances(&problem.hidden, 30_000, 1);
        let tuning = problem.load(&problem.start, Some(&centres), 3, 2).tune().unwrap();
        let truths = problem.chances(&problem.tuned(&tuning), JUDGING_CAMPAIGNS, 3);
        let misses = truths.iter().zip(&centres).map(|(truth, centre)| (truth - centre.clamp(0.02, 0.98)).abs());
        let worst = misses.fold(0.0, f64::max);
        println!(
            "problem {seed}: worst goal {:.2} points from its centre, met {}, search {}",
            worst * 100.0,
            tuning.met,
            tuning.search_campaigns
        );
        in_range += u32::from(worst <= 0.02);
        met += u32::from(tuning.met);
        wrongly_met += u32::from(tuning.met && worst > 0.02);
        costs.push(tuning.search_campaigns);
        if seed % CROWDED_EVERY == CROWDED_EVERY - 1 {
            let again = problem.load(&problem.start, Some(&centres), 200, 2).tune().unwrap();
            crowded = [
                crowded[0]
                    + u32::from(problem.tuned(&again) == problem.tuned(&tuning) && again.campaigns == tuning.campaigns),
                crowded[1] + 1,
            ];
        }
    }
    costs.sort_unstable();
    println!(
        "of {count}: {in_range} truly in range, {met} met, {wrongly_met} wrongly so; median search {}",
        costs[costs.len() / 2]
    );
    println!("with 200 nations, {} of {} gave the very same answer at the same cost", crowded[0], crowded[1]);
}
