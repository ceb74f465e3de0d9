//! The places that take the most work.

use std::io::{self, Write};

use super::csv::{Cell, Sheet};
use super::words::{Grid, paragraph};
use super::{Report, partial_mark};
use crate::source::{count_of, grouped, percent};
use crate::study::{Hotspot, Profile};

const FEW_PLACES: usize = 20;

fn part(place: &Hotspot) -> &'static str {
    if place.in_trigger { "trigger" } else { "effect" }
}

impl Report for Profile {
    fn write_text(&self, verbose: bool, out: &mut dyn Write) -> io::Result<()> {
        let campaigns = count_of(self.campaigns as usize, "campaign");
        writeln!(out, "{}Where the work went in {campaigns}.\n", partial_mark(self.partial))?;
        if self.places.is_empty() {
            return writeln!(out, "Nothing had to be worked out but plain comparisons, which cost next to nothing.");
        }
        let (shown, rest) = self.places.split_at(self.places.len().min(if verbose { usize::MAX } else { FEW_PLACES }));
        let mut grid = Grid::with_headings(&[">Share", ">Times", ">Looked at", "In", "Place", "Text"]).unwrapped();
        for place in shown {
            let [times, visits] = [place.evaluations, place.visits].map(|count| grouped(count.round() as u64));
            let within = place.event.as_ref().map_or(part(place).into(), |event| format!("{} of {event}", part(place)));
            grid.row([percent(place.share), times, visits, within, place.position.to_string(), place.text.clone()]);
        }
        grid.write(out)?;
        if !rest.is_empty() {
            let (count, share) = (count_of(rest.len(), "more place"), percent(rest.iter().map(|it| it.share).sum()));
            writeln!(out, "...and {count}, with {share} of the work; --verbose shows them all.")?;
        }
        writeln!(out)?;
        paragraph(
            0,
            "Times: how often it was worked out, in an average campaign. Looked at: the nations, provinces or others that \
             this went through. portent works out a trigger again only when something that it reads has changed, and \
             shares a part among the triggers that have it; a game may do more.",
            out,
        )
    }

    fn write_csv(&self, out: &mut dyn Write) -> io::Result<()> {
        let headings = ["file", "line", "column", "event", "part", "share", "evaluations", "visits", "text"];
        let mut sheet = Sheet::new(out, &headings)?;
        for place @ Hotspot { position, .. } in &self.places {
            let start = [position.line, position.column].map(|it| Cell::Number(it as f64));
            let within = [place.event.as_deref().unwrap_or_default(), part(place)].map(Cell::Text);
            let counts = [place.share, place.evaluations, place.visits].map(Cell::Number);
            let [file, text] = [&position.file, &place.text].map(|it| Cell::Text(it));
            sheet.row([file].into_iter().chain(start).chain(within).chain(counts).chain([text]))?;
        }
        sheet.finish()
    }
}
