//! The commands that play campaigns.

use std::path::{Path, PathBuf};

use crate::load::load;
use crate::model::{Model, Symbol, quoted};
use crate::report::{Format, Page, Report, Tested, Trials};
use crate::source::{Diagnostic, Sources, count_of};
use crate::study::{
    Axis, Chronicle, Diff, Drivers, Merged, Odds, Profile, Sample, Selection, Shard, Sweep, Tuning, Why,
};
use crate::{Error, Options, Scenario};

use super::terminal::{deliver, emit, say, show, show_briefly, with_progress};
use super::{CommandResult, args, interrupt};

/// The scenario lives until the process ends, which frees it faster than dropping it would.
fn open_quietly(path: &Path, options: &Options) -> Result<&'static Scenario, Error> {
    Ok(Box::leak(Box::new(Scenario::load_with(path, options)?)))
}

fn open(path: &Path, options: &Options) -> Result<&'static Scenario, Error> {
    open_quietly(path, options).inspect(|scenario| show_briefly(scenario.model(), true))
}

fn nation(model: &Model, id: &Option<String>) -> Result<Option<Symbol>, Error> {
    id.as_ref().map(|id| model.nation_named(id)).transpose()
}

fn deliver_with_page(result: &(impl Report + Page), output: &args::Output, html: &Option<PathBuf>) -> CommandResult {
    deliver(result, output)?;
    html.iter().try_for_each(|path| emit(Some(path), |out| result.write_html(out)))?;
    Ok(true)
}

fn profile(scenario: &Scenario, sample: Sample, output: &args::Output) -> CommandResult {
    let profile = with_progress(Some(sample.count()), sample, |sample| Profile::measure(scenario.simulator(), sample))?;
    deliver(&profile, output).map(|()| true)
}

pub fn run(args: &args::Run) -> CommandResult {
    let scenario = open(&args.path, &args.input.options()?)?;
    if args.profile {
        let campaign = args.campaign.unwrap_or(0);
        return profile(scenario, Sample::of(1).over(campaign..campaign.saturating_add(1)), &args.output);
    }
    let model = scenario.model();
    let selection = Selection {
        nations: args.nation.iter().map(|id| model.nation_named(id)).collect::<Result<_, _>>()?,
        events: args.event.iter().map(|id| model.event_named(id)).collect::<Result<_, _>>()?,
        secrets: args.secrets,
    };
    let campaign = args.input.campaign_to_play(args.campaign);
    let mut chronicle = match campaign {
        Some(campaign) if args.until.is_none() && args.save.is_none() => scenario.run(campaign)?,
        _ => {
            let (chronicle, mut session) = Chronicle::play_until(scenario.simulator(), campaign, args.until)?;
            if let Some(path) = &args.save {
                session.save()?.write(path)?;
                say(&format!(
                    "Saved {}. `--resume {}` starts from there.\n",
                    session.date(),
                    quoted(&path.to_string_lossy())
                ));
            }
            chronicle
        }
    };
    chronicle.selection = selection;
    deliver(&chronicle, &args.output).map(|()| true)
}

pub fn odds(args: &args::Odds) -> CommandResult {
    let baseline = args.baseline.read()?;
    let scenario = open_quietly(&args.path, &args.sample.options(&args.questions.ask, &args.input)?)?;
    // The warnings are among the findings, so they are shown here only if those will not be read.
    let is_read = args.output.out.is_none() && matches!(args.output.format(), Format::Text | Format::VerboseText);
    show_briefly(scenario.model(), args.shard.is_some() || !is_read && args.baseline.path.is_none());
    let (simulator, count) = (scenario.simulator(), args.sample.campaigns.get());
    let whole = Sample {
        nation: nation(scenario.model(), &args.sample.nation)?,
        keeps_rows: args.each.is_some(),
        ..Sample::of(count).every(args.every.unwrap_or(0))
    };
    if args.profile {
        return profile(scenario, whole, &args.output);
    } else if let Some(share) = args.shard {
        let own = whole.over(share.campaigns(count)).count();
        let shard = with_progress(Some(own), whole, |whole| Shard::play(simulator, whole, share))?;
        return emit(args.output.out.as_deref(), |out| shard.write(out)).map(|()| true);
    }
    let mut odds = with_progress(Some(count), whole, |sample| Odds::measure(simulator, sample))?;
    odds.accept(&baseline);
    odds.rows.iter().try_for_each(|rows| emit(args.each.as_deref(), |out| rows.write_csv(out)))?;
    deliver_with_page(&odds, &args.output, &args.html).map(|_| !args.strict || odds.findings.is_empty())
}

pub fn merge(args: &args::Merge) -> CommandResult {
    let mut odds = match Merged::read(&args.parts)? {
        Merged::Odds(odds) => *odds,
        _ if args.strict || args.baseline.path.is_some() => {
            let problem = Diagnostic::error("shard", "only the shards of `odds` have findings");
            return Err(problem.help("leave out `--strict` and `--baseline`").into());
        }
        Merged::Diff(diff) => return deliver_with_page(&*diff, &args.output, &args.html),
        Merged::Sweep(sweep) => return deliver_with_page(&*sweep, &args.output, &args.html),
    };
    odds.accept(&args.baseline.read()?);
    if !odds.lacks.is_empty() {
        let warning = Diagnostic::warning("old-shard", "these shards are in format 1, from an earlier portent");
        let warning = odds.lacks.iter().fold(warning, |warning, lack| warning.note(format!("they lack {lack}")));
        show(&[warning.help("play them again with this version")], &Sources::default());
    }
    deliver_with_page(&odds, &args.output, &args.html).map(|_| !args.strict || odds.findings.is_empty())
}

pub fn why(args: &args::Why) -> CommandResult {
    let options =
        if args.ask.is_some() { args.sample.options(args.ask.as_slice(), &args.input) } else { args.input.options() };
    let scenario = open(&args.path, &options?)?;
    let (simulator, model, count) = (scenario.simulator(), scenario.model(), args.sample.campaigns.get());
    let Some(id) = &args.event else {
        let drivers = with_progress(None, Sample::of(count), |sample| {
            Drivers::measure(simulator, model.goals.len() - 1, sample)
        })?;
        return deliver(&drivers, &args.output).map(|()| true);
    };
    let (event, sample) =
        (model.event_named(id)?, Sample { nation: nation(model, &args.sample.nation)?, ..Sample::of(count) });
    let why = match args.campaign {
        Some(campaign) => Why::in_campaign(simulator, event, campaign, &sample)?,
        None => with_progress(Some(count), sample, |sample| Why::measure(simulator, event, sample))?,
    };
    deliver(&why, &args.output).map(|()| true)
}

pub fn sweep(args: &args::Sweep) -> CommandResult {
    let steps = args.steps.unwrap_or(Axis::usual_steps(args.vary.len()));
    let axes = args.vary.iter().map(|text| Axis::read(text, steps)).collect::<Result<Vec<_>, _>>()?;
    let model = &load(&args.path, &args.sample.options(&args.questions.ask, &args.input)?)?.model;
    show_briefly(model, true);
    let count = args.sample.campaigns.get();
    let whole = Sample { nation: nation(model, &args.sample.nation)?, ..Sample::of(count) };
    let own = args.shard.map_or(count, |share| whole.over(share.campaigns(count)).count());
    let campaigns = Some(own.saturating_mul(Sweep::size(&axes) as u64));
    if let Some(share) = args.shard {
        let shard = with_progress(campaigns, whole, |whole| Shard::sweep(model, &axes, whole, share))?;
        return emit(args.output.out.as_deref(), |out| shard.write(out)).map(|()| true);
    }
    let sweep = with_progress(campaigns, whole, |sample| Sweep::measure(model, &axes, sample))?;
    deliver_with_page(&sweep, &args.output, &args.html)
}

pub fn diff(args: &args::Diff) -> CommandResult {
    let options = args.sample.options(&args.questions.ask, &args.input)?;
    let (before, after) = match &args.after {
        Some(after) => (open(&args.before, &options)?, open(after, &options)?),
        None => {
            let unchanged = Scenario::load_with(&args.before, &Options { settings: Vec::new(), ..options.clone() })?;
            (&*Box::leak(Box::new(unchanged)), open(&args.before, &options)?)
        }
    };
    let count = args.sample.campaigns.get();
    let sample = Sample { nation: nation(before.model(), &args.sample.nation)?, ..Sample::of(count) };
    if let Some(share) = args.shard {
        let own = sample.over(share.campaigns(count)).count();
        let play = |whole: &Sample| Shard::diff(before.simulator(), after.simulator(), whole, share);
        let shard = with_progress(Some(own), sample, play)?;
        return emit(args.output.out.as_deref(), |out| shard.write(out)).map(|()| true);
    }
    let diff =
        with_progress(Some(count), sample, |sample| Diff::measure(before.simulator(), after.simulator(), sample))?;
    deliver_with_page(&diff, &args.output, &args.html)
}

pub fn test(args: &args::Test) -> CommandResult {
    let options = args.input.options()?;
    let test = |path: &PathBuf| {
        let scenario = match interrupt::was_pressed() {
            true => {
                Err(Diagnostic::error("interrupted", format!("Ctrl-C came before {} was tested", path.display()))
                    .into())
            }
            false => open(path, &options),
        };
        // Each scenario has the whole of it.
        let budget = args.limit.budget.clone();
        let sample = Sample { budget: budget.as_ref(), ..Sample::of(0) };
        let outcome = scenario.and_then(|it| with_progress(None, sample, |sample| it.test_with(sample)));
        let name = path.to_string_lossy().into_owned();
        let outcome = outcome.inspect_err(|error| show(&error.diagnostics, &error.sources));
        Tested { name, outcome }
    };
    let trials = Trials { scenarios: args.paths.iter().map(test).collect(), strict: args.strict };
    deliver(&trials, &args.output)?;
    args.junit.iter().try_for_each(|path| emit(Some(path), |out| trials.write_junit(out)))?;
    Ok(trials.pass())
}

pub fn tune(args: &args::Tune) -> CommandResult {
    let scenario = &*Box::leak(Box::new(open(&args.path, &args.options()?)?.aiming(&args.aim())?));
    let simulator = scenario.simulator();
    Tuning::check(simulator, args.write)?;
    let tuning = with_progress(None, Sample { budget: args.limit.budget.as_ref(), ..Sample::of(0) }, |sample| {
        let mut tuning = scenario.tune_with(sample)?;
        let every_goal = args.html.is_some() || args.output.format() == Format::VerboseText;
        if every_goal || args.output.format() == Format::Text {
            tuning.draw_curves(simulator, sample, every_goal)?;
        }
        Ok::<Tuning, Error>(tuning)
    })?;
    deliver_with_page(&tuning, &args.output, &args.html)?;
    let changes = count_of(tuning.changes.len(), "change");
    match (args.write, tuning.met && !tuning.changes.is_empty()) {
        (true, _) if interrupt::was_pressed() => say("\nNothing was written, as the run was interrupted.\n"),
        (true, true) => tuning.write(simulator).map(|()| say(&format!("\nWrote {changes}.\n")))?,
        (true, false) => say("\nNothing was written.\n"),
        (false, true) if !args.input.set.is_empty() => say(
            "\nNothing was written. These numbers rest on --set; make those changes in the files before using --write.\n",
        ),
        (false, true) if let Err(error) = Tuning::check(simulator, true) => {
            say(&format!("\nNothing was written, and --write would be refused: {error}\n"))
        }
        (false, true) => say("\nNothing was written. Add --write to put this into the scripts.\n"),
        (false, false) => {}
    }
    Ok(tuning.met)
}
