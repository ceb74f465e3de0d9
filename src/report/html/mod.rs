//! One self-contained page: no file beside it, and no request to anywhere.
//!
//! A result becomes data, with its figures and sentences worded as for the terminal, and the scripts in `app` draw that.
//! `portent open` serves the same scripts, and the same data on request.

mod about;
#[cfg(feature = "workbench")]
pub(crate) mod chronicle;
mod details;
mod diff;
mod document;
mod events;
mod goal_cards;
mod odds;
mod plot;
mod sweep;
mod tune;

use std::io::{self, Write};

use serde::Serialize;
use serde_json::Value;

#[cfg(feature = "workbench")]
pub(crate) use about::command;
pub(crate) use about::{About, Audience};
use details::Details;
#[cfg(feature = "workbench")]
pub(crate) use document::live_page;
use events::EventTable;
use goal_cards::GoalCard;

/// A result that can be written as a web page.
pub trait Page {
    /// One file that needs no other, and no network.
    fn write_html(&self, out: &mut dyn Write) -> io::Result<()>;
}

/// What a page shows of a result. `app/data.d.ts` has the same shapes, for the scripts.
pub(crate) trait Content {
    fn summary(&self, audience: Audience) -> Summary<'_>;

    /// What is read only when an event is opened.
    fn details(&self, _: Audience) -> Option<Details<'_>> {
        None
    }

    fn write_page(&self, out: &mut dyn Write) -> io::Result<()> {
        document::write(&self.summary(Audience::Anyone), self.details(Audience::Anyone), out)
    }
}

/// A name, its share in each version, and a caption.
type Bar = (String, Vec<f32>, String);

#[derive(Serialize)]
pub(crate) struct Summary<'r> {
    pub about: About<'r>,
    goals: Vec<GoalCard>,
    #[serde(skip_serializing_if = "Option::is_none")]
    table: Option<EventTable<'r>>,
    /// What only one kind of result has, under a key of its own.
    #[serde(flatten)]
    own: Value,
}
