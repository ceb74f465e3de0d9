//! The library's front door.

use std::path::Path;

use crate::load::{Loaded, Options, load, load_from_memory};
use crate::model::{EventId, Goal, Measure, Model, Symbol, Tunable};
use crate::save::Save;
use crate::session::Session;
use crate::sim::Simulator;
use crate::source::{Diagnostic, Error};
use crate::study::tune::{self, Aim, Request, Wish};
use crate::study::{Axis, Chronicle, Diff, Drivers, Odds, Sample, Sweep, Trial, Tuning, Why};

/// A scenario that has been read, checked and compiled.
#[derive(Clone, Debug)]
pub struct Scenario {
    simulator: Simulator,
    warnings: Vec<Diagnostic>,
    request: Request,
}

impl Scenario {
    /// Reads a scenario's file, a mod's folder or a single script.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, Error> {
        Self::load_with(path, &Options::default())
    }

    /// Reads it with what-ifs, another seed or language, or questions to answer.
    ///
    /// ```
    /// use portent::{Options, Scenario};
    ///
    /// let options = Options {
    ///     settings: vec!["comet.years=10".into(), "end=1846".into()],
    ///     questions: vec![r#"any(hasFired("comet"))"#.into()],
    ///     ..Options::default()
    /// };
    /// let odds = Scenario::load_with("mods/first/comet.events", &options)?.odds(4000)?;
    /// assert!((odds.goals[0].estimate.value - 0.632).abs() < 0.03);
    /// # Ok::<(), portent::Error>(())
    /// ```
    pub fn load_with(path: impl AsRef<Path>, options: &Options) -> Result<Self, Error> {
        load(path.as_ref(), options).map(Self::compile)
    }

    /// Reads a scenario or a mod from texts in memory, each with its path within the folder that they would be in.
    ///
    /// ```
    /// let script = r#"{ id = "dawn"  mtth = { months = 0 } }"#;
    /// let scenario = portent::Scenario::from_files([("events/day.events", script)], &Default::default())?;
    /// assert_eq!(scenario.run(0)?.firings().next().unwrap().event, "dawn");
    /// # Ok::<(), portent::Error>(())
    /// ```
    pub fn from_files(
        files: impl IntoIterator<Item = (impl AsRef<str>, impl Into<String>)>,
        options: &Options,
    ) -> Result<Self, Error> {
        load_from_memory(files, options).map(Self::compile)
    }

    pub(crate) fn compile(Loaded { model, warnings, .. }: Loaded) -> Self {
        Self { simulator: Simulator::new(model), warnings, request: Request::Goals }
    }

    /// What is doubtful in the files. [`render`](crate::source::render) turns these into text.
    pub fn warnings(&self) -> &[Diagnostic] {
        &self.warnings
    }

    /// The checked events, nations and goals.
    pub fn model(&self) -> &Model {
        self.simulator.model()
    }

    /// The compiled program, which the functions of [`study`](crate::study) take.
    pub fn simulator(&self) -> &Simulator {
        &self.simulator
    }

    /// Plays one campaign and records all of it. They are numbered from 0, as in [`odds`](Self::odds).
    pub fn run(&self, campaign: u64) -> Result<Chronicle<'_>, Error> {
        Chronicle::play(&self.simulator, campaign)
    }

    /// Starts a campaign that is played step by step.
    pub fn session(&self, campaign: u64) -> Session {
        Session::new(&self.simulator, campaign)
    }

    /// Goes on with a saved campaign: see [`Session::restore`].
    pub fn restore(&self, save: &Save) -> Result<Session, Error> {
        Session::restore(&self.simulator, save)
    }

    /// Plays this many campaigns on rayon's threads, and sums them up.
    pub fn odds(&self, campaigns: u64) -> Result<Odds, Error> {
        self.odds_with(&Sample::of(campaigns))
    }

    /// The same, for a [`Sample`]: it can name a nation, report progress, and be cancelled from any thread.
    ///
    /// ```
    /// use std::sync::atomic::{AtomicBool, Ordering};
    ///
    /// use portent::{Sample, Scenario};
    ///
    /// let stop = AtomicBool::new(false);
    /// // A game would set the flag from its Cancel button. This sets it as the first campaign ends.
    /// let progress = || stop.store(true, Ordering::Relaxed);
    /// let sample = Sample::of(1_000_000_000).with_progress(&progress).cancelled_by(&stop);
    ///
    /// let odds = Scenario::load("mods/first")?.odds_with(&sample)?;
    /// assert!(odds.partial && odds.campaigns < 1_000_000);
    /// # Ok::<(), portent::Error>(())
    /// ```
    pub fn odds_with(&self, sample: &Sample) -> Result<Odds, Error> {
        Odds::measure(&self.simulator, sample)
    }

    /// Looks into what blocks an event, or how it comes about, over this many campaigns.
    ///
    /// ```
    /// let why = portent::Scenario::load("mods/first")?.why("comet", 200)?;
    /// assert_eq!(why.asked.eligibility.clauses[0].text, "stability > -3");
    /// # Ok::<(), portent::Error>(())
    /// ```
    pub fn why(&self, event: &str, campaigns: u64) -> Result<Why, Error> {
        self.why_with(event, &Sample::of(campaigns))
    }

    /// The same, for a sample, as in [`odds_with`](Self::odds_with).
    pub fn why_with(&self, event: &str, sample: &Sample) -> Result<Why, Error> {
        Why::measure(&self.simulator, self.model().event_named(event)?, sample)
    }

    /// Finds what decides one of its goals or questions, by its place. This many campaigns screen the candidates.
    pub fn drivers(&self, goal: usize, campaigns: u64) -> Result<Drivers, Error> {
        Drivers::measure(&self.simulator, goal, &Sample::of(campaigns))
    }

    /// Compares this version with a later one, campaign for campaign.
    ///
    /// ```
    /// use portent::study::Outcome;
    /// use portent::{Options, Scenario};
    ///
    /// let slower = Options { settings: vec!["comet.years=50".into()], ..Options::default() };
    /// let diff = Scenario::load("mods/first")?.diff(&Scenario::load_with("mods/first", &slower)?, 200)?;
    /// assert_eq!(diff.events[0].verdict, Outcome::Changed);
    /// # Ok::<(), portent::Error>(())
    /// ```
    pub fn diff(&self, after: &Self, campaigns: u64) -> Result<Diff, Error> {
        self.diff_with(after, &Sample::of(campaigns))
    }

    /// The same, for a sample, as in [`odds_with`](Self::odds_with).
    pub fn diff_with(&self, after: &Self, sample: &Sample) -> Result<Diff, Error> {
        Diff::measure(&self.simulator, &after.simulator, sample)
    }

    /// Plays the same campaigns at each value of one setting, or at each pair of values of two.
    ///
    /// ```
    /// use portent::study::Axis;
    ///
    /// let sweep = portent::Scenario::load("mods/first")?.sweep(&[Axis::read("comet.years=50,500", 2)?], 200)?;
    /// assert!(sweep.points[0].events[0].chance.low > sweep.points[1].events[0].chance.high);
    /// # Ok::<(), portent::Error>(())
    /// ```
    pub fn sweep(&self, axes: &[Axis], campaigns: u64) -> Result<Sweep, Error> {
        self.sweep_with(axes, &Sample::of(campaigns))
    }

    /// The same, for a sample, as in [`odds_with`](Self::odds_with).
    pub fn sweep_with(&self, axes: &[Axis], sample: &Sample) -> Result<Sweep, Error> {
        Sweep::measure(self.model(), axes, sample)
    }

    /// Plays until each goal is met or missed.
    pub fn test(&self) -> Result<Trial, Error> {
        self.test_with(&Sample::of(0))
    }

    /// The same, with a sample to report progress or to cancel it. It plays as many campaigns as it needs.
    pub fn test_with(&self, sample: &Sample) -> Result<Trial, Error> {
        Trial::measure(&self.simulator, sample)
    }

    /// Finds the numbers that meet the goals. [`Tuning::write`] puts them into the scripts.
    ///
    /// ```
    /// use portent::study::tune::Wish;
    ///
    /// let scenario = portent::Scenario::load("mods/first")?;
    /// let event = scenario.model().event_named("comet")?;
    /// let tuning = scenario.wishing(&[Wish { event, nation: None, chance: 0.5, before: None }]).tune()?;
    /// assert!(tuning.met && (135.0..155.0).contains(&tuning.changes[0].to));
    /// # Ok::<(), portent::Error>(())
    /// ```
    pub fn tune(&self) -> Result<Tuning, Error> {
        self.tune_with(&Sample::of(0))
    }

    /// The same, with a sample to report progress or to cancel it. It plays as many campaigns as it needs.
    pub fn tune_with(&self, sample: &Sample) -> Result<Tuning, Error> {
        Tuning::solve_for(self.request.clone(), &self.simulator, sample)
    }

    /// The same scenario with the goals, and the numbers to change, that an aim names.
    pub fn aiming(&self, aim: &Aim) -> Result<Self, Error> {
        let model = self.model();
        let nation = aim.nation.as_ref().map(|id| model.nation_named(id)).transpose()?;
        let events = aim.events.iter().map(|id| model.event_named(id)).collect::<Result<Vec<_>, _>>()?;
        let mut numbers = aim.vary.iter().map(|name| model.tunable_named(name)).collect::<Result<Vec<_>, _>>()?;
        let refusal = |problem: &str, help: &str| Err(Diagnostic::error("goal", problem).help(help).into());
        let scenario = match (aim.chance, &aim.option, &aim.events[..]) {
            (Some(chance), ..) if !(0.0..=1.0).contains(&chance) => {
                return refusal("a chance is from 0% to 100%", "write a share from 0 to 1, such as 0.8");
            }
            (None, ..) => {
                numbers.extend(events.into_iter().map(Tunable::Mtth));
                self.clone()
            }
            (Some(_), _, []) if model.goals.is_empty() => {
                return refusal("nothing is to have this chance", "name an event, or ask a question");
            }
            (Some(chance), _, []) => self.wishing_for_answer(model.goals.len() - 1, chance)?,
            (Some(chance), None, _) => self.wishing(
                &events.iter().map(|&event| Wish { event, nation, chance, before: aim.by }).collect::<Vec<_>>(),
            ),
            (Some(_), Some(_), [id]) if model.event(events[0]).options.len() < 2 => {
                return refusal(
                    &format!("`{id}` offers no choice"),
                    "leave out `--option`, to tune how often it happens",
                );
            }
            (Some(share), Some(option), [id]) => {
                let weight = model.tunable_named(&format!("{id}.{option}.weight"))?;
                self.wishing_for_option(events[0], weight.option().unwrap_or_default(), nation, share)
            }
            _ => return refusal("`--option` is about one event", "tune one at a time, or write a `[[goal]]` for each"),
        };
        Ok(if numbers.is_empty() { scenario } else { scenario.varying(&numbers) })
    }

    /// The same scenario with further what-ifs, each written `NAME=VALUE`. It fails if its files have changed.
    pub fn with_settings(&self, settings: &[String]) -> Result<Self, Error> {
        Ok(Self { simulator: Simulator::new(self.model().with_settings(settings)?), ..self.clone() })
    }

    /// The same scenario with these wishes for its only goals.
    pub fn wishing(&self, wishes: &[Wish]) -> Self {
        self.with_wishes(wishes.iter().map(|wish| wish.goal(self.model())).collect())
    }

    /// The same, with a wish that an option, counting from 0, is taken in a share of its event's firings.
    pub fn wishing_for_option(&self, event: EventId, option: u32, nation: Option<Symbol>, share: f64) -> Self {
        self.with_wishes(vec![tune::for_an_option(event, option, nation, share, self.model())])
    }

    /// The same, with a wish that one of its goals or questions, by its place, has this chance. It has to be a condition.
    pub fn wishing_for_answer(&self, goal: usize, chance: f64) -> Result<Self, Error> {
        let goal = &self.model().goals[goal];
        if goal.measure != Measure::Chance {
            let problem = Diagnostic::error("type", "only a condition has a chance").at(goal.expr.span);
            return Err(self.model().error(problem.help("compare this with a value, or write a `[[goal]]` for it")));
        }
        Ok(self.with_wishes(vec![Goal { between: Some(tune::around(chance)), ..goal.clone() }]))
    }

    fn with_wishes(&self, goals: Vec<Goal>) -> Self {
        let names = self.model().goals.iter().map(|goal| goal.name.clone());
        let goals_left_aside = names.filter(|name| goals.iter().all(|goal| goal.name != *name)).collect();
        self.with_goals(goals, Request::Wishes { goals_left_aside })
    }

    /// The same scenario with these events to tune, in place of those that its goals name.
    pub fn tuning_only(&self, events: &[EventId]) -> Self {
        self.varying(&events.iter().map(|&event| Tunable::Mtth(event)).collect::<Vec<_>>())
    }

    /// The same, for any numbers: see [`Model::tunable_named`].
    pub fn varying(&self, numbers: &[Tunable]) -> Self {
        let goals = self.model().goals.iter().map(|goal| Goal { tune: numbers.to_vec(), ..goal.clone() });
        let request = if matches!(self.request, Request::Goals) { Request::Events } else { self.request.clone() };
        self.with_goals(goals.collect(), request)
    }

    fn with_goals(&self, goals: Vec<Goal>, request: Request) -> Self {
        Self {
            simulator: Simulator::new(Model { goals, ..self.model().clone() }),
            warnings: self.warnings.clone(),
            request,
        }
    }
}
