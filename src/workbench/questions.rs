//! What the page can ask. Each question is one of the commands, and its answer says which.

use std::num::NonZeroU64;
use std::sync::Arc;

use serde::Deserialize;
use serde_json::{Value, json};

use super::jobs::Job;
use super::project::{Premises, Project};
use crate::Scenario;
use crate::load::parse_date;
use crate::model::{EventId, Symbol};
use crate::report::html::{Audience, Content, chronicle, command};
use crate::report::{Format, Report};
use crate::sim::{Campaign, Firing, Observer};
use crate::source::{Diagnostic, Error, grouped};
use crate::study::tune::Wish;
use crate::study::{Axis, Diff, Odds, Sample, Sweep, Tuning};

#[derive(Deserialize)]
pub struct Question {
    #[serde(flatten)]
    premises: Premises,
    /// The what-ifs, each as `--set` takes it.
    set: Vec<String>,
    campaigns: NonZeroU64,
    #[serde(flatten)]
    study: Study,
}

#[derive(Deserialize)]
#[serde(tag = "study", rename_all = "lowercase", rename_all_fields = "camelCase")]
enum Study {
    /// With what-ifs, it is compared with the files; and else perhaps with the files before their last save.
    Odds {
        since_save: bool,
        /// Goals are also followed year by year, unless there is a comparison.
        #[serde(default)]
        yearly: bool,
    },
    Sweep {
        vary: Vec<String>,
    },
    Why {
        event: String,
    },
    /// Of the first campaign from this one on in which the event comes; for every nation, or just the one it came to.
    Chronicle {
        event: String,
        from: u64,
        every_nation: bool,
    },
    /// For a wish, or else for the scenario's goals. It is of the files, without the page's what-ifs.
    Tune {
        wish: Option<Wanted>,
    },
}

#[derive(Deserialize)]
struct Wanted {
    event: String,
    chance: f64,
    by: Option<String>,
    nation: Option<String>,
}

/// A result that the page may come back to: for an event's details, to save it, or to write its numbers.
pub enum Outcome {
    Shown(Box<dyn Content + Send + Sync>),
    Tuned(Box<(Tuning, Scenario)>),
}

impl Outcome {
    pub fn content(&self) -> &dyn Content {
        match self {
            Self::Shown(content) => &**content,
            Self::Tuned(tuned) => &tuned.0,
        }
    }
}

impl Question {
    pub fn answer(&self, project: &Project, job: &Job) -> Result<(), Error> {
        let settings = if matches!(self.study, Study::Tune { .. }) { &[][..] } else { &self.set };
        let Some(scenario) = project.varied(&self.premises, settings, || !job.is_stopped())? else { return Ok(()) };
        let nation_in = |it: &Scenario| self.premises.nation.as_ref().map(|id| it.model().nation_named(id)).transpose();
        job.with_sample(self.campaigns.get(), |sample| {
            let sample = Sample { nation: nation_in(&scenario)?, ..sample };
            match &self.study {
                Study::Odds { since_save, yearly } => {
                    let (written, earlier) = project.written(&self.premises)?;
                    match if settings.is_empty() { earlier.filter(|_| *since_save) } else { Some(written) } {
                        Some(before) => {
                            let sample = Sample { nation: nation_in(&before)?, ..sample };
                            Diff::measure_in_stages([before.simulator(), scenario.simulator()], &sample, |it| {
                                show(it, job)
                            })
                        }
                        None => {
                            let sample =
                                sample.every(if *yearly && !scenario.model().goals.is_empty() { 12 } else { 0 });
                            Odds::measure_in_stages(scenario.simulator(), &sample, |odds| show(odds, job))
                        }
                    }
                }
                Study::Sweep { vary } => {
                    let axes = vary.iter().map(|text| Axis::read(text, Axis::usual_steps(vary.len())));
                    let axes = axes.collect::<Result<Vec<_>, _>>()?;
                    let so_far = |sweep: &Sweep| show(Sweep { partial: true, ..sweep.clone() }, job);
                    Sweep::measure_in_stages(scenario.model(), &axes, &sample, so_far).map(|sweep| show(sweep, job))
                }
                Study::Why { event } => why(&scenario, event, &sample).map(|it| job.show(&it, None)),
                Study::Chronicle { event, from, every_nation } => {
                    tell(&scenario, event, &sample.over(*from..self.campaigns.get()), *every_nation)
                        .map(|it| job.show(&it, None))
                }
                Study::Tune { wish } => tune(&scenario, wish.as_ref(), project, job, &sample),
            }
        })
    }
}

fn show(content: impl Content + Send + Sync + 'static, job: &Job) {
    let outcome = Arc::new(Outcome::Shown(Box::new(content)));
    job.show(&outcome.content().summary(Audience::Author), Some(outcome.clone()));
}

fn why(scenario: &Scenario, event: &str, sample: &Sample) -> Result<Value, Error> {
    let (why, mut text) = (scenario.why_with(event, sample)?, Vec::new());
    why.write(Format::Text, &mut text).map_err(|error| Diagnostic::error("unwritable", error.to_string()))?;
    let command = command("why", &scenario.model().origin, (why.seed, why.campaigns, why.nation.as_deref()), &[event]);
    Ok(json!({ "why": why, "text": String::from_utf8_lossy(&text), "command": command }))
}

/// Notes whom an event first happens to.
struct Sighting {
    event: EventId,
    /// Only this one counts, if there is one.
    wanted: Option<Symbol>,
    entity: Option<Symbol>,
}

impl Observer for Sighting {
    fn watches_months(&self) -> bool {
        false
    }

    fn fired(&mut self, firing: &Firing) {
        if firing.event == self.event && self.wanted.is_none_or(|it| it == firing.entity) {
            self.entity.get_or_insert(firing.entity);
        }
    }
}

fn tell(scenario: &Scenario, id: &str, sample: &Sample, every_nation: bool) -> Result<Value, Error> {
    let (model, mut memory) = (scenario.model(), Campaign::parallel(scenario.simulator()));
    let event = model.event_named(id)?;
    let is_a_nations = model.event(event).kind == crate::model::KindId::NATION;
    let mut sighting = Sighting { event, wanted: sample.nation.filter(|_| is_a_nations), entity: None };
    let mut last = sample.campaigns.start;
    for number in sample.campaigns.clone().take_while(|_| !sample.is_cancelled()) {
        memory.play(model.seed, number, &mut sighting).map_err(|error| model.error(error.diagnostic))?;
        (sample.progress)();
        last = number + 1;
        let Some(entity) = sighting.entity else { continue };
        let mut story = scenario.run(number)?;
        let owner = story.firings().find(|it| it.event == id).and_then(|it| it.owner);
        let nation = if is_a_nations { Some(model.world.text(entity)) } else { owner }.filter(|_| !every_nation);
        story.selection.nations.extend(nation.and_then(|nation| model.world.find_nation(nation)));
        let campaign = number.to_string();
        let arguments: Vec<&str> =
            ["--campaign", &campaign].into_iter().chain(nation.into_iter().flat_map(|it| ["--nation", it])).collect();
        let (entries, command) = (chronicle::entries(&story), model.command("run", &arguments));
        return Ok(json!({ "campaign": number, "nation": nation, "entries": entries, "command": command }));
    }
    let played = grouped(last - sample.campaigns.start);
    Err(Diagnostic::error("unseen", format!("`{id}` came in none of the {played} campaigns that were looked through"))
        .into())
}

fn tune(
    loaded: &Scenario,
    wanted: Option<&Wanted>,
    project: &Project,
    job: &Job,
    sample: &Sample,
) -> Result<(), Error> {
    let (model, mut arguments) = (loaded.model(), Vec::new());
    let scenario = match wanted {
        None => loaded.clone(),
        Some(Wanted { chance, .. }) if !(0.0..=1.0).contains(chance) => {
            return Err(Diagnostic::error("goal", "a chance is from 0% to 100%").into());
        }
        Some(Wanted { event, chance, by, nation }) => {
            let flags = [("--event", Some(event.clone())), ("--chance", Some(chance.to_string()))];
            let flags = flags.into_iter().chain([("--by", by.clone()), ("--nation", nation.clone())]);
            arguments.extend(flags.filter_map(|(flag, value)| Some([flag.to_owned(), value?])).flatten());
            let before =
                by.as_deref().map(parse_date).transpose().map_err(|it| Diagnostic::error("date", it.to_string()))?;
            let nation = nation.as_ref().map(|id| model.nation_named(id)).transpose()?;
            loaded.wishing(&[Wish { event: model.event_named(event)?, nation, chance: *chance, before }])
        }
    };
    Tuning::check(scenario.simulator(), false)?;
    let sample = Sample { nation: None, ..sample.over(0..0) };
    let mut tuning = scenario.tune_with(&sample)?;
    let obstacle = project.write_obstacle().map(str::to_owned);
    let obstacle = obstacle.or_else(|| Some(Tuning::check(scenario.simulator(), true).err()?.to_string()));
    let command = model.command("tune", &arguments.iter().map(String::as_str).collect::<Vec<_>>());
    let show = |tuning: &Tuning| {
        let mut summary = tuning.summary(Audience::Author);
        summary.about.command = Some(command.clone());
        let outcome = Outcome::Tuned(Box::new((tuning.clone(), scenario.clone())));
        job.show(&json!({ "summary": summary, "obstacle": obstacle }), Some(Arc::new(outcome)));
    };
    show(&tuning);
    tuning.draw_curves(scenario.simulator(), &sample, true).map(|()| show(&tuning))
}
