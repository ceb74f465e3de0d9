//! What a page is about: the mod, the scenario, the what-ifs, and the command that gives the same answer.

use std::path::Path;

use serde::Serialize;

use crate::model::{Assumption, Origin};
use crate::report::partial_mark;
use crate::report::words::{split_resumed, split_supposed};
use crate::source::list_of;

/// Who will read a page.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Audience {
    /// It may be sent on, so it tells nothing of the author's folders.
    Anyone,
    #[cfg(feature = "workbench")]
    Author,
}

impl Audience {
    pub fn view_of(self, mut origin: Origin) -> Origin {
        for path in [Some(&mut origin.path), origin.resume.as_mut()].into_iter().flatten() {
            if self == Self::Anyone && Path::new(path).has_root() {
                *path = Path::new(path).file_name().unwrap_or_default().to_string_lossy().into_owned();
            }
        }
        origin
    }
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct About<'r> {
    pub title: String,
    /// What kind of result it is, in a word or two.
    pub kind: &'static str,
    pub scenario: String,
    pub conditions: String,
    pub is_partial: bool,
    pub what_ifs: Vec<String>,
    pub command: Option<String>,
    resumed: &'r [Assumption],
    assumed: &'r [Assumption],
    supposed: &'r [Assumption],
}

impl<'r> About<'r> {
    /// `heading` is the terminal's first line.
    pub fn new(kind: &'static str, origin: &Origin, heading: &str, assumptions: &'r [Assumption]) -> Self {
        let (resumed, assumptions) = split_resumed(assumptions);
        let (assumed, supposed) = split_supposed(assumptions);
        let rest = heading.strip_prefix(partial_mark(true));
        let supposing = origin.suppose.iter().map(|event| format!("suppose {event}"));
        Self {
            title: Some(list_of(&origin.mods, "and")).filter(|it| !it.is_empty()).unwrap_or(origin.path.clone()),
            kind,
            scenario: origin.path.clone(),
            conditions: rest.unwrap_or(heading).to_owned(),
            is_partial: rest.is_some(),
            what_ifs: origin.settings.iter().cloned().chain(supposing).collect(),
            command: None,
            resumed,
            assumed,
            supposed,
        }
    }
}

/// A command for a study of so many campaigns. `first` are the arguments that come before its flags.
pub fn command(verb: &str, origin: &Origin, sample: (u64, u64, Option<&str>), first: &[&str]) -> String {
    let (seed, campaigns, nation) = sample;
    let campaigns = campaigns.to_string();
    let mut arguments = [first, &["-n", &campaigns]].concat();
    arguments.extend(nation.into_iter().flat_map(|nation| ["--nation", nation]));
    let questions = origin.questions.iter().filter(|_| verb != "why");
    arguments.extend(questions.flat_map(|question| ["--ask", question]));
    origin.command(verb, seed, &arguments)
}
