//! What changed between two versions.

pub(super) mod cells;
pub(super) mod sentences;

use std::io::{self, Write};

use super::csv::{BLANK, Cell, Sheet};
use super::words::{Grid, paragraph, write_assumptions, write_lines};
use super::{Report, goals};
use crate::source::{grouped, printable};
use crate::study::{Diff, Outcome};

/// Besides those that were edited, which are all shown.
const MAX_EVENTS: usize = 25;
const MAX_REMARKS: usize = 10;

fn write_events(diff: &Diff, verbose: bool, out: &mut dyn Write) -> io::Result<bool> {
    let listed = cells::listed(diff, verbose);
    let most = if verbose { usize::MAX } else { listed.iter().filter(|event| event.edited).count() + MAX_EVENTS };
    let (shown, rest) = listed.split_at(listed.len().min(most));
    if shown.is_empty() {
        return Ok(false);
    }
    let mut grid =
        Grid::with_headings(&["Event", "Verdict", "What", ">Before", ">After", ">Change", "95% range", ""]).unwrapped();
    let mut has_figures = false;
    for event in shown {
        let (labels, rows) = (cells::labels(event).join(", "), cells::rows(event, diff, verbose));
        let name = if labels.is_empty() { event.id.clone() } else { format!("{} ({labels})", event.id) };
        let mut names = [name, cells::verdict(event).into()];
        if rows.is_empty() {
            grid.row(&names);
        }
        has_figures |= !rows.is_empty();
        rows.into_iter().for_each(|row| _ = grid.row(std::mem::take(&mut names).into_iter().chain(row)));
    }
    writeln!(out)?;
    grid.write(out)?;
    write_rest(rest.len(), "more", out)?;

    let remarks: Vec<String> = shown.iter().filter_map(|event| sentences::remark(event, diff)).collect();
    let (told, untold) = remarks.split_at(if verbose { remarks.len() } else { remarks.len().min(MAX_REMARKS) });
    if !told.is_empty() {
        writeln!(out)?;
    }
    told.iter().try_for_each(|remark| paragraph(0, remark, out))?;
    write_rest(untold.len(), "more like these", out).map(|()| has_figures)
}

fn write_rest(count: usize, what: &str, out: &mut dyn Write) -> io::Result<()> {
    if count == 0 {
        return Ok(());
    }
    writeln!(out, "...and {} {what}. --verbose, or --html report.html, shows them all.", grouped(count as u64))
}

impl Report for Diff {
    fn write_text(&self, verbose: bool, out: &mut dyn Write) -> io::Result<()> {
        writeln!(out, "{}", printable(&sentences::heading(self)))?;
        write_assumptions(&self.assumptions, verbose, out)?;
        writeln!(out)?;
        let summary = sentences::summary(self);
        writeln!(out, "{}", summary[0])?;
        summary[1..].iter().try_for_each(|sentence| paragraph(0, sentence, out))?;
        let has_figures = write_events(self, verbose, out)?;
        if !self.goals.is_empty() {
            let mut grid = Grid::with_headings(&cells::goal_headings(self));
            self.goals.iter().for_each(|goal| _ = grid.row(cells::goal_cells(goal, self)));
            writeln!(out)?;
            grid.write(out)?;
            if let Some(doubt) = sentences::goal_doubt(self) {
                writeln!(out)?;
                paragraph(0, &doubt, out)?;
            }
            write_lines(&sentences::goal_notes(self), out)?;
        }
        if has_figures || self.goals.iter().any(|goal| goal.verdict != Outcome::Identical) {
            writeln!(out)?;
            paragraph(0, sentences::CAVEAT, out)?;
        }
        Ok(())
    }

    fn write_csv(&self, out: &mut dyn Write) -> io::Result<()> {
        let headings =
            ["row", "id", "text", "verdict", "before", "after", "change", "low", "high", "significant", "grade"];
        let mut sheet = Sheet::new(out, &headings)?;
        for event in &self.events {
            let grade = event.grade.as_ref().map(|grade| grade.described()).unwrap_or_default();
            let status = event.status.or(event.edited.then_some("edited"));
            let names = ["event", &event.id, status.unwrap_or_default(), event.verdict.name()].map(Cell::Text);
            sheet.row(names.into_iter().chain([BLANK; 6]).chain([Cell::Text(&grade)]))?;
            for shift in &event.measures {
                let aspect = cells::aspect_name(shift);
                let names = ["measure", &event.id, &aspect, ""].map(Cell::Text);
                let figures =
                    [shift.before, shift.after].map(Cell::Number).into_iter().chain(goals::numbers(shift.change));
                let significant = Cell::Text(if shift.significant { "yes" } else { "no" });
                sheet.row(names.into_iter().chain(figures).chain([significant]))?;
            }
        }
        for goal in &self.goals {
            let names = ["goal", &goal.name, goal.measure.name(), goal.verdict.name()].map(Cell::Text);
            sheet.row(
                names.into_iter().chain([goal.before, goal.after].map(Cell::Number)).chain(goals::numbers(goal.change)),
            )?;
        }
        let mut settings = vec![
            ("seed", self.seed.to_string()),
            ("campaigns", self.campaigns.to_string()),
            ("law", self.law.name().into()),
        ];
        settings.extend(self.nation.clone().map(|nation| ("nation", nation)));
        settings.extend(self.partial.then(|| ("partial", "true".to_owned())));
        sheet.finish_with(&settings, &self.assumptions)
    }
}
