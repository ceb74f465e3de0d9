//! Loading, and the studies.

use std::num::NonZeroU64;
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::time::Duration;

use portent::report::{Checked, Tested, Trials};
use portent::source::Diagnostic;
use portent::study::tune::Aim;
use portent::study::{Axis, Budget, Drivers, Tuning};
use portent::{Error, Options, Sample, Save};
use pyo3::prelude::*;

use crate::report::{Outcome, Report, Story};
use crate::session::Session;
use crate::{date, raised};

const SIGNAL_POLL: Duration = Duration::from_millis(50);
/// As much as a program's main thread has.
const STACK_BYTES: usize = 8 << 20;

/// Does some work without the GIL. Python hears of Ctrl-C only on its own thread, so that one waits and listens.
fn interruptibly<T: Send>(python: Python, work: impl FnOnce(&AtomicBool) -> Result<T, Error> + Send) -> PyResult<T> {
    let (cancelled, (sender, receiver)) = (&AtomicBool::new(false), channel());
    python.detach(move || {
        std::thread::scope(|scope| {
            let worker = std::thread::Builder::new().stack_size(STACK_BYTES);
            worker.spawn_scoped(scope, move || _ = sender.send(work(cancelled)))?;
            loop {
                match receiver.recv_timeout(SIGNAL_POLL) {
                    Ok(outcome) => return outcome.map_err(raised),
                    Err(RecvTimeoutError::Timeout) => {
                        Python::attach(|it| it.check_signals()).inspect_err(|_| cancelled.store(true, Relaxed))?
                    }
                    Err(RecvTimeoutError::Disconnected) => panic!("the study panicked"),
                }
            }
        })
    })
}

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct Loading {
    path: PathBuf,
    seed: Option<u64>,
    settings: Vec<String>,
    questions: Vec<String>,
    nation: Option<String>,
    language: Option<String>,
    suppose: Vec<String>,
    suppose_from: Option<String>,
    resume: Option<PathBuf>,
}

impl Loading {
    fn options(&self) -> PyResult<Options> {
        Ok(Options {
            seed: self.seed,
            settings: self.settings.clone(),
            questions: self.questions.clone(),
            nation: self.nation.clone(),
            language: self.language.clone(),
            suppose: self.suppose.clone(),
            suppose_from: self.suppose_from.as_deref().map(date).transpose()?.map(|it| it.month),
            resume: self.resume.as_ref().map(Save::read).transpose().map_err(raised)?,
            ..Options::default()
        })
    }
}

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct Wanted {
    events: Vec<String>,
    vary: Vec<String>,
    chance: Option<f64>,
    by: Option<String>,
    option: Option<String>,
}

#[pyfunction]
pub fn check(python: Python, loading: Loading) -> PyResult<Report> {
    let options = Options { all_languages: true, ..loading.options()? };
    let checked = interruptibly(python, |_| Ok(Checked::new(&portent::load::load(&loading.path, &options))))?;
    Ok(Report(Outcome::Checked(checked.into())))
}

#[pyclass(frozen, module = "portent._native")]
pub struct Scenario {
    loaded: portent::Scenario,
    name: String,
    nation: Option<String>,
}

impl Scenario {
    fn study(
        &self,
        python: Python,
        campaigns: u64,
        study: impl FnOnce(Sample) -> Result<Outcome, Error> + Send,
    ) -> PyResult<Report> {
        let nation = self.nation.as_ref().map(|id| self.loaded.model().nation_named(id)).transpose().map_err(raised)?;
        interruptibly(python, |cancelled| study(Sample { nation, cancelled, ..Sample::of(campaigns) })).map(Report)
    }
}

fn budget(text: Option<&str>) -> PyResult<Option<Budget>> {
    text.map(str::parse::<Budget>).transpose().map_err(raised)
}

#[pymethods]
impl Scenario {
    #[new]
    fn new(python: Python, loading: Loading) -> PyResult<Self> {
        let options = loading.options()?;
        let loaded = interruptibly(python, |_| portent::Scenario::load_with(&loading.path, &options))?;
        Ok(Self { loaded, name: loading.path.to_string_lossy().into_owned(), nation: loading.nation })
    }

    fn with_settings(&self, python: Python, settings: Vec<String>) -> PyResult<Self> {
        let loaded = interruptibly(python, |_| self.loaded.with_settings(&settings))?;
        Ok(Self { loaded, name: self.name.clone(), nation: self.nation.clone() })
    }

    fn run(&self, python: Python, campaign: u64, secrets: bool) -> PyResult<Report> {
        self.study(python, 1, |sample| {
            let mut story = Story::try_new(self.loaded.clone(), |scenario| scenario.run(campaign))?;
            story.with_dependent_mut(|_, it| {
                (it.selection.nations, it.selection.secrets) = (Vec::from_iter(sample.nation), secrets);
            });
            Ok(Outcome::Story(story))
        })
    }

    fn odds(&self, python: Python, campaigns: NonZeroU64, every: u32, keeps_rows: bool) -> PyResult<Report> {
        self.study(python, campaigns.get(), |sample| {
            Ok(Outcome::Odds(self.loaded.odds_with(&Sample { keeps_rows, ..sample.every(every) })?.into()))
        })
    }

    fn why(&self, python: Python, event: &str, campaigns: NonZeroU64) -> PyResult<Report> {
        self.study(python, campaigns.get(), |sample| Ok(Outcome::Why(self.loaded.why_with(event, &sample)?.into())))
    }

    fn drivers(&self, python: Python, goal: Option<&str>, campaigns: NonZeroU64) -> PyResult<Report> {
        let place = self.loaded.model().goals.iter().rposition(|it| goal.is_none_or(|name| it.name == name));
        let unknown = || Diagnostic::error("goal", "there is no such goal").help("name one, or load it with `ask`");
        let place = place.ok_or_else(unknown).map_err(raised)?;
        self.study(python, campaigns.get(), |sample| {
            let drivers = Drivers::measure(self.loaded.simulator(), place, &Sample { nation: None, ..sample })?;
            Ok(Outcome::Drivers(drivers.into()))
        })
    }

    fn diff(&self, python: Python, after: &Self, campaigns: NonZeroU64) -> PyResult<Report> {
        self.study(python, campaigns.get(), |it| Ok(Outcome::Diff(self.loaded.diff_with(&after.loaded, &it)?.into())))
    }

    fn sweep(&self, python: Python, vary: Vec<String>, campaigns: NonZeroU64) -> PyResult<Report> {
        self.study(python, campaigns.get(), |sample| {
            let axes = vary.iter().map(|text| Axis::read(text, Axis::usual_steps(vary.len())));
            Ok(Outcome::Sweep(self.loaded.sweep_with(&axes.collect::<Result<Vec<_>, _>>()?, &sample)?.into()))
        })
    }

    fn test(&self, python: Python, strict: bool, limit: Option<&str>) -> PyResult<Report> {
        let budget = budget(limit)?;
        self.study(python, 0, |sample| {
            let trial = self.loaded.test_with(&Sample { nation: None, budget: budget.as_ref(), ..sample })?;
            Ok(Outcome::Trials(Trials {
                scenarios: vec![Tested { name: self.name.clone(), outcome: Ok(trial) }],
                strict,
            }))
        })
    }

    fn tune(&self, python: Python, wanted: Wanted, limit: Option<&str>) -> PyResult<Report> {
        let (Wanted { events, vary, chance, by, option }, budget) = (wanted, budget(limit)?);
        let by = by.as_deref().map(date).transpose()?;
        let aim = Aim { events, vary, chance, by, option, nation: self.nation.clone() };
        self.study(python, 0, |sample| {
            let shortened = aim.setting().map(|end| self.loaded.with_settings(&[end])).transpose()?;
            let scenario = shortened.as_ref().unwrap_or(&self.loaded).aiming(&aim)?;
            Tuning::check(scenario.simulator(), false)?;
            let tuning = scenario.tune_with(&Sample { nation: None, budget: budget.as_ref(), ..sample })?;
            Ok(Outcome::Tuning((tuning, scenario).into()))
        })
    }

    fn session(&self, campaign: u64) -> Session {
        self.loaded.session(campaign).into()
    }

    fn restore(&self, python: Python, save: &[u8]) -> PyResult<Session> {
        interruptibly(python, |_| self.loaded.restore(&Save::from_bytes(save)?)).map(Session::from)
    }
}
