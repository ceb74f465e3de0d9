//! Scenarios written on the spot, for tests.
#![allow(dead_code)]

use std::path::PathBuf;
use std::process::Command;

use portent::{Error, Options, Scenario};
use tempfile::TempDir;

/// A temporary folder of files.
pub struct Folder(TempDir);

impl Folder {
    pub fn with(files: &[(&str, &str)]) -> Self {
        let folder = Self(TempDir::new().unwrap());
        files.iter().for_each(|(name, text)| folder.write(name, text));
        folder
    }

    /// `main.events`, and a `scenario.toml` that names it and goes on with `scenario`.
    pub fn of(script: &str, scenario: &str) -> Self {
        Self::with(&[("main.events", script), ("scenario.toml", &format!("mods = [\"main.events\"]\n{scenario}"))])
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        std::fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        std::fs::write(self.path(name), content).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap()
    }

    /// The binary, to be run in this folder. The arguments are split at spaces.
    pub fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_portent"));
        command.current_dir(self.path("")).env("NO_COLOR", "1").args(arguments.split_whitespace());
        command
    }

    pub fn load(&self, settings: &[&str]) -> Result<Scenario, Error> {
        let options = Options { settings: settings.iter().map(|it| it.to_string()).collect(), ..Options::default() };
        Scenario::load_with(self.0.path(), &options)
    }
}

pub fn scenario(script: &str, scenario: &str) -> Scenario {
    Folder::of(script, scenario).load(&[]).unwrap()
}

/// Property tests draw the same cases on every run.
pub fn seeded(cases: u32) -> proptest::test_runner::Config {
    let cases = std::env::var("PROPTEST_CASES").map_or(cases, |cases| cases.parse().unwrap());
    let rng_seed = proptest::test_runner::RngSeed::Fixed(1848);
    proptest::test_runner::Config {
        cases,
        rng_seed,
        failure_persistence: None,
        max_shrink_iters: 0,
        ..Default::default()
    }
}
