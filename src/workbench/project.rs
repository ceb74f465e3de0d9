//! The scenario that is open, loaded once for as long as its files and the page's choices stay the same.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use serde::Deserialize;

use super::jobs::lock;
use super::start::Example;
use super::watch::Watch;
use crate::source::{Diagnostic, Error, Sources};
use crate::{Options, Scenario};

/// What the page has chosen that both sides of a comparison share.
#[derive(Clone, Default, PartialEq, Deserialize)]
#[serde(default)]
pub struct Premises {
    pub suppose: Vec<String>,
    pub ask: Vec<String>,
    pub nation: Option<String>,
}

enum Files {
    OnDisk(PathBuf, Watch),
    Example(&'static Example),
}

pub struct Project {
    files: Files,
    options: Options,
    loaded: Mutex<Option<Loaded>>,
}

struct Loaded {
    premises: Premises,
    version: u64,
    written: Arc<Scenario>,
    /// As the files were before the last save that changed them.
    earlier: Option<Arc<Scenario>>,
    /// With the latest what-ifs.
    varied: Option<(Vec<String>, Arc<Scenario>)>,
}

impl Project {
    pub fn on_disk(path: &Path, options: Options) -> Result<Self, Diagnostic> {
        if let Err(error) = path.metadata() {
            let problem = Diagnostic::error("unreadable", format!("cannot read {}: {error}", path.display()));
            return Err(problem.help("give a scenario (.toml), a mod's folder, or a single script"));
        }
        let watch = Watch::new()?;
        watch.cover(path, &Sources::default());
        Ok(Self { files: Files::OnDisk(path.to_owned(), watch), options, loaded: Mutex::default() })
    }

    pub fn example(example: &'static Example, options: Options) -> Self {
        Self { files: Files::Example(example), options, loaded: Mutex::default() }
    }

    /// Rises whenever a file is saved.
    pub fn version(&self) -> u64 {
        match &self.files {
            Files::OnDisk(_, watch) => watch.version(),
            Files::Example(_) => 0,
        }
    }

    /// Why a tuning cannot be written to its files, whatever the numbers.
    pub fn write_obstacle(&self) -> Option<&'static str> {
        match self.files {
            Files::Example(_) => Some("This example is a part of portent, so it has no files to write."),
            _ if !self.options.settings.is_empty() => {
                Some("These numbers rest on `--set`. Make those changes in the files before writing any.")
            }
            Files::OnDisk(..) => None,
        }
    }

    /// The scenario as its files now have it, and as they had it before the last save.
    pub fn written(&self, premises: &Premises) -> Result<(Arc<Scenario>, Option<Arc<Scenario>>), Error> {
        let mut loaded = lock(&self.loaded);
        let loaded = self.refresh(&mut loaded, premises)?;
        Ok((loaded.written.clone(), loaded.earlier.clone()))
    }

    /// The scenario with what-ifs; or `None` if it was no longer wanted once its turn to be loaded came.
    pub fn varied(
        &self,
        premises: &Premises,
        settings: &[String],
        is_wanted: impl Fn() -> bool,
    ) -> Result<Option<Arc<Scenario>>, Error> {
        let mut loaded = lock(&self.loaded);
        if !is_wanted() {
            return Ok(None);
        }
        let loaded = self.refresh(&mut loaded, premises)?;
        let scenario = match &loaded.varied {
            _ if settings.is_empty() => return Ok(Some(loaded.written.clone())),
            Some((own, scenario)) if own == settings => scenario.clone(),
            _ => self.load(premises, settings)?,
        };
        loaded.varied = Some((settings.to_vec(), scenario.clone()));
        Ok(Some(scenario))
    }

    /// If the files have a mistake, the last that loaded are kept, to compare with once it is mended.
    fn refresh<'l>(&self, loaded: &'l mut Option<Loaded>, premises: &Premises) -> Result<&'l mut Loaded, Error> {
        let version = self.version();
        if let Some(fresh) = loaded.take_if(|it| it.premises == *premises && it.version == version) {
            return Ok(loaded.insert(fresh));
        }
        let written = self.load(premises, &[])?;
        let earlier = loaded.take().filter(|it| it.premises == *premises).and_then(|last| {
            let [old, new] = [&last.written, &written].map(|it| it.model().sources.files().iter().map(|it| &it.text));
            if old.eq(new) { last.earlier } else { Some(last.written.clone()) }
        });
        Ok(loaded.insert(Loaded { premises: premises.clone(), version, written, earlier, varied: None }))
    }

    fn load(&self, premises: &Premises, settings: &[String]) -> Result<Arc<Scenario>, Error> {
        let mut options = self.options.clone();
        options.settings.extend_from_slice(settings);
        options.suppose.extend_from_slice(&premises.suppose);
        options.questions.extend_from_slice(&premises.ask);
        options.nation = premises.nation.clone();
        let scenario = match &self.files {
            Files::Example(example) => example.load(&options),
            Files::OnDisk(path, watch) => Scenario::load_with(path, &options)
                .inspect(|scenario| watch.cover(path, &scenario.model().sources))
                .inspect_err(|error| watch.cover(path, &error.sources)),
        };
        scenario.map(Arc::new)
    }
}
