//! Studies under way, and their latest results.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use indexmap::IndexMap;
use serde::Serialize;
use serde_json::value::{RawValue, to_raw_value};

use super::questions::Outcome;
use crate::source::{Diagnostic, Error};
use crate::study::Sample;

/// Past this many, the job that has gone unused for longest is dropped.
const MAX_JOBS: usize = 12;
/// A poll with no news returns after this long, to tell of progress.
const POLL: Duration = Duration::from_millis(200);
/// A job that nobody has polled for this long has lost its page.
const ABANDONED: Duration = Duration::from_secs(20);
/// As much as a program's main thread has.
const STACK_BYTES: usize = 8 << 20;

/// A panic elsewhere leaves nothing half-written that a lock here guards.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

pub struct Job {
    stopped: AtomicBool,
    played: AtomicU64,
    polled: Mutex<Instant>,
    state: Mutex<State>,
    news: Condvar,
}

#[derive(Default)]
struct State {
    /// How many results it has given.
    serial: u64,
    shown: Option<Arc<RawValue>>,
    outcome: Option<Arc<Outcome>>,
    is_done: bool,
    error: Option<String>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Progress {
    serial: u64,
    played: u64,
    is_done: bool,
    error: Option<String>,
    /// Only if the page has not seen it.
    result: Option<Arc<RawValue>>,
}

impl Job {
    /// Runs a study with a sample that reports to this job, and stops with it.
    pub fn with_sample<T>(&self, campaigns: u64, study: impl FnOnce(Sample) -> T) -> T {
        let progress = || {
            self.played.fetch_add(1, Relaxed);
            self.stopped.fetch_or(lock(&self.polled).elapsed() > ABANDONED, Relaxed);
        };
        study(Sample::of(campaigns).with_progress(&progress).cancelled_by(&self.stopped))
    }

    /// Gives the page a result. `outcome` is kept for what it may ask of that later.
    pub fn show(&self, result: &impl Serialize, outcome: Option<Arc<Outcome>>) {
        let shown = to_raw_value(result).ok().map(Arc::from);
        let mut state = lock(&self.state);
        (state.serial, state.shown, state.outcome) = (state.serial + 1, shown, outcome);
        self.news.notify_all();
    }

    pub fn stop(&self) {
        self.stopped.store(true, Relaxed);
    }

    pub fn is_stopped(&self) -> bool {
        self.stopped.load(Relaxed)
    }

    pub fn outcome(&self) -> Option<Arc<Outcome>> {
        lock(&self.state).outcome.clone()
    }

    /// Waits a moment for a result later than the one that was `seen`.
    pub fn poll(&self, seen: u64) -> Progress {
        *lock(&self.polled) = Instant::now();
        let waited = self.news.wait_timeout_while(lock(&self.state), POLL, |it| it.serial <= seen && !it.is_done);
        let state = waited.unwrap_or_else(PoisonError::into_inner).0;
        Progress {
            serial: state.serial,
            played: self.played.load(Relaxed),
            is_done: state.is_done,
            error: state.error.clone(),
            result: state.shown.clone().filter(|_| state.serial > seen),
        }
    }

    fn finish(&self, error: Option<String>) {
        let mut state = lock(&self.state);
        (state.is_done, state.error) = (true, error);
        self.news.notify_all();
    }
}

#[derive(Default)]
pub struct Jobs {
    /// The one that was used last comes last.
    all: Mutex<IndexMap<u64, Arc<Job>>>,
    started: AtomicU64,
}

impl Jobs {
    /// Each job has threads of its own, so that a quick question need not wait behind a long study.
    pub fn start(
        &self,
        threads: usize,
        work: impl FnOnce(&Job) -> Result<(), Error> + Send + 'static,
    ) -> Result<u64, Error> {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).stack_size(STACK_BYTES).build();
        let pool = pool.map_err(|error| Diagnostic::error("threads", error.to_string()))?;
        let (stopped, played, state, news) = Default::default();
        let job = Arc::new(Job { stopped, played, polled: Mutex::new(Instant::now()), state, news });
        let (number, mut all) = (self.started.fetch_add(1, Relaxed), lock(&self.all));
        all.insert(number, job.clone());
        if all.len() > MAX_JOBS {
            all.shift_remove_index(0).into_iter().for_each(|(_, oldest)| oldest.stop());
        }
        std::thread::spawn(move || {
            job.finish(match catch_unwind(AssertUnwindSafe(|| pool.install(|| work(&job)))) {
                Ok(outcome) => outcome.err().map(|error| error.to_string()),
                Err(_) => Some("error: portent has a fault of its own; the terminal has the details".into()),
            })
        });
        Ok(number)
    }

    pub fn get(&self, number: u64) -> Result<Arc<Job>, Error> {
        let mut all = lock(&self.all);
        let gone = || Diagnostic::error("expired", "this result is no longer kept").help("reload the page");
        let job = all.shift_remove(&number).ok_or_else(gone)?;
        all.insert(number, job.clone());
        Ok(job)
    }

    pub fn forget(&self, number: u64) {
        let job = lock(&self.all).shift_remove(&number);
        job.iter().for_each(|job| job.stop());
    }
}
