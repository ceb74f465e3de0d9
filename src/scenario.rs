//! The library's front door.

use std::path::Path;

use crate::load::{Loaded, Options, load};
use crate::model::Model;
use crate::sim::Simulator;
use crate::source::{Diagnostic, Error};
use crate::study::{Chronicle, Odds, Sample};

/// A scenario that has been read, checked and compiled.
#[derive(Clone, Debug)]
pub struct Scenario {
    simulator: Simulator,
    warnings: Vec<Diagnostic>,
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
        let Loaded { model, warnings } = load(path.as_ref(), options)?;
        Ok(Self { simulator: Simulator::new(model), warnings })
    }

    /// What is doubtful in the files. [`render`](crate::source::render) turns these into text.
    pub fn warnings(&self) -> &[Diagnostic] {
        &self.warnings
    }

    pub fn model(&self) -> &Model {
        self.simulator.model()
    }

    pub fn simulator(&self) -> &Simulator {
        &self.simulator
    }

    /// Plays one campaign and records all of it. They are numbered from 0, as in [`odds`](Self::odds).
    pub fn run(&self, campaign: u64) -> Result<Chronicle<'_>, Error> {
        Chronicle::play(&self.simulator, campaign)
    }

    /// Plays this many campaigns on rayon's threads, and sums them up.
    pub fn odds(&self, campaigns: u64) -> Result<Odds, Error> {
        Odds::measure(&self.simulator, &Sample::of(campaigns))
    }
}
