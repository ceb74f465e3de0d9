//! The calls that the page makes.

use std::path::Path;
use std::sync::{Arc, Mutex};

use serde::{Deserialize, Serialize};
use serde_json::json;

use super::Setup;
use super::jobs::{Jobs, lock};
use super::numbers::Numbers;
use super::project::{Premises, Project};
use super::questions::{Outcome, Question};
use super::start::{EXAMPLES, Listing};
use crate::report::html::Audience;
use crate::source::{Diagnostic, Error};

#[derive(Deserialize)]
#[serde(tag = "call", rename_all = "lowercase")]
pub enum Call {
    /// What is open, and whether it has been saved.
    State,
    Ask {
        question: Question,
    },
    Poll {
        job: u64,
        seen: u64,
    },
    Stop {
        job: u64,
    },
    Forget {
        job: u64,
    },
    Detail {
        job: u64,
        event: String,
    },
    /// The result as a page that can be sent on.
    Page {
        job: u64,
    },
    /// Puts a tuning into the scripts.
    Write {
        job: u64,
    },
    Numbers {
        premises: Premises,
        event: Option<String>,
        search: String,
    },
    List {
        path: String,
    },
    Open {
        path: String,
        example: bool,
    },
}

pub struct Api {
    setup: Setup,
    /// No path was given, so the page may choose one.
    may_pick: bool,
    /// How many have been opened, and the last of them.
    project: Mutex<(u64, Option<Arc<Project>>)>,
    jobs: Jobs,
}

fn reply(value: impl Serialize) -> Result<String, Error> {
    Ok(serde_json::to_string(&value).map_err(|error| Diagnostic::error("unwritable", error.to_string()))?)
}

impl Api {
    pub fn new(path: Option<&Path>, setup: Setup) -> Result<Self, Error> {
        let project = path.map(|path| Project::on_disk(path, setup.options.clone()).map(Arc::new)).transpose()?;
        Ok(Self { setup, may_pick: path.is_none(), project: Mutex::new((0, project)), jobs: Jobs::default() })
    }

    /// Any mistake in the files is met again, and shown, when the page asks.
    pub fn preload(&self) {
        _ = self.project().and_then(|project| project.written(&Premises::default()));
    }

    /// JSON: what was asked for, or else a `refusal` as the terminal would print it.
    pub fn answer(&self, call: Call) -> String {
        self.try_to_answer(call).unwrap_or_else(|error| json!({ "refusal": error.to_string() }).to_string())
    }

    fn try_to_answer(&self, call: Call) -> Result<String, Error> {
        match call {
            Call::State => {
                let (opened, project) = lock(&self.project).clone();
                reply(json!({
                    "opened": opened,
                    "version": project.map(|project| project.version()),
                    "campaigns": self.setup.campaigns,
                    "examples": self.may_pick.then_some(&EXAMPLES),
                }))
            }
            Call::Ask { question } => {
                let project = self.project()?;
                reply(self.jobs.start(self.setup.threads, move |job| question.answer(&project, job))?)
            }
            Call::Poll { job, seen } => reply(self.jobs.get(job)?.poll(seen)),
            Call::Stop { job } => self.jobs.get(job).map(|job| job.stop()).and_then(reply),
            Call::Forget { job } => {
                self.jobs.forget(job);
                reply(())
            }
            Call::Detail { job, event } => {
                reply(self.outcome(job)?.content().details(Audience::Author).and_then(|details| details.named(&event)))
            }
            Call::Page { job } => {
                let mut page = Vec::new();
                let written = self.outcome(job)?.content().write_page(&mut page);
                written.map_err(|error| Diagnostic::error("unwritable", error.to_string()))?;
                reply(String::from_utf8_lossy(&page))
            }
            Call::Write { job } => match (&*self.outcome(job)?, self.project()?.write_obstacle()) {
                (Outcome::Tuned(tuned), None) => tuned.0.write(tuned.1.simulator()).and_then(reply),
                (_, obstacle) => Err(Diagnostic::error("unwritable", obstacle.unwrap_or("that is no tuning")).into()),
            },
            Call::Numbers { premises, event, search } => {
                let scenario = self.project()?.written(&premises)?.0;
                let model = scenario.model();
                match event {
                    Some(id) => reply(Numbers::of_event(model.event_named(&id)?, model)),
                    None => reply(Numbers::matching(&search, model)),
                }
            }
            Call::List { .. } | Call::Open { .. } if !self.may_pick => {
                let problem = Diagnostic::error("refused", "this workbench reads only the path that it was given");
                Err(problem.help("run `portent open` with no path, to pick one").into())
            }
            Call::List { path } => reply(Listing::of(&path)?),
            Call::Open { path, example } => {
                let options = self.setup.options.clone();
                let project = match EXAMPLES.iter().find(|it| example && it.path == path) {
                    Some(example) => Project::example(example, options),
                    None => Project::on_disk(Path::new(&path), options)?,
                };
                let mut current = lock(&self.project);
                *current = (current.0 + 1, Some(Arc::new(project)));
                reply(())
            }
        }
    }

    fn project(&self) -> Result<Arc<Project>, Error> {
        lock(&self.project).1.clone().ok_or_else(|| Diagnostic::error("refused", "nothing is open yet").into())
    }

    fn outcome(&self, job: u64) -> Result<Arc<Outcome>, Error> {
        self.jobs.get(job)?.outcome().ok_or_else(|| Diagnostic::error("refused", "there is no result yet").into())
    }
}
