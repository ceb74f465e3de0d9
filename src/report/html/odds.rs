//! The page of the odds.

use std::io::{self, Write};

use serde_json::json;

use super::about::command;
use super::events::{EventTable, Versions};
use super::{About, Audience, Content, Details, GoalCard, Page, Summary};
use crate::report::odds::heading;
use crate::study::Odds;

impl Page for Odds {
    fn write_html(&self, out: &mut dyn Write) -> io::Result<()> {
        self.write_page(out)
    }
}

impl Content for Odds {
    fn summary(&self, audience: Audience) -> Summary<'_> {
        let origin = audience.view_of(self.catalog.origin());
        let mut about = About::new("the odds", &origin, &heading(self), &self.assumptions);
        // The last point of a series is the end, however soon that comes.
        let every = self.goals.first().and_then(|goal| match &goal.series[..] {
            [first, second, _, ..] => Some(format!("{}months", second.date.0 - first.date.0)),
            _ => None,
        });
        let flags: Vec<&str> = every.iter().flat_map(|every| ["--every", every]).collect();
        about.command = Some(command("odds", &origin, (self.seed, self.campaigns, self.nation.as_deref()), &flags));
        let table = EventTable::new(Versions { latest: self, diff: None });
        Summary { about, goals: self.goals.iter().map(GoalCard::new).collect(), table: Some(table), own: json!({}) }
    }

    fn details(&self, audience: Audience) -> Option<Details<'_>> {
        Some(Details::new(Versions { latest: self, diff: None }, audience))
    }
}
