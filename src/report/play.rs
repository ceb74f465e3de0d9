//! A playthrough, as its player reads it.

use std::io::{self, Write};

use super::goals::{interval, result, share_lines};
use super::telling::Teller;
use super::words::{Grid, paragraph};
use crate::model::{Date, Model};
use crate::session::Choice;
use crate::source::{count_of, percent};
use crate::study::play::{Move, Playthrough, Prompt, Prospects, is_for_players};
use crate::study::{FiringEntry, GoalOdds};

const INDENT: usize = 4;
/// An effect on every nation would otherwise fill the screen.
const MAX_CHANGES: usize = 12;

impl Playthrough<'_> {
    /// What the latest move did, and what has happened to the player since.
    pub fn write_news(&mut self, out: &mut dyn Write) -> io::Result<()> {
        let model = self.model();
        let mut firings: Vec<FiringEntry> = self.read(|chronicle| chronicle.firings().collect());
        if let Prompt::Choice(choice) = self.prompt() {
            let waiting = firings.iter().rposition(|it| it.event == choice.event && it.option.is_none());
            waiting.into_iter().for_each(|at| drop(firings.remove(at)));
        }
        let is_told = |firing: &&FiringEntry| {
            let id = model.find_event(firing.event);
            id.is_some_and(|id| is_for_players(model.event(id)) && !model.game.hidden.contains(&id))
        };
        for firing in firings.iter().filter(is_told) {
            // One with options was read as it was answered.
            if firing.option.is_none() {
                write_heading(firing.date, firing.texts.title.as_deref().unwrap_or(firing.event), out)?;
                write_text(firing.texts.description.as_deref(), out)?;
            }
            let changes = Teller::for_readers(model).changes(&firing.changes, firing.nation, MAX_CHANGES);
            write_text(Some(&changes), out)?;
        }
        Ok(())
    }

    /// The event that is waiting, or the decisions that can be taken, or how it all ended.
    pub fn write_prompt(&mut self, out: &mut dyn Write) -> io::Result<()> {
        let (model, date) = (self.model(), self.date());
        match self.prompt() {
            Prompt::Choice(choice) => {
                let title = choice.title.as_deref().unwrap_or(&choice.event);
                let place = Teller::for_readers(model).name(&choice.entity);
                let heading = if choice.entity == self.nation() { title.into() } else { format!("{title} ({place})") };
                write_heading(date, &heading, out)?;
                write_text(choice.description.as_deref(), out)?;
                write_options(choice, out)
            }
            Prompt::Pause(decisions) => {
                let open = if decisions.is_empty() { "no decision is open" } else { "these decisions are open" };
                write_heading(date, &format!("Paused; {open}. Enter plays on."), out)?;
                write_decisions(decisions, model, out)
            }
            Prompt::End => self.write_state(out),
        }
    }

    /// The values and the modifiers of the player's nation, and the world's values.
    pub fn write_state(&mut self, out: &mut dyn Write) -> io::Result<()> {
        self.read(|chronicle| super::ending::write(chronicle, false, out))
    }
}

fn write_heading(date: Date, heading: &str, out: &mut dyn Write) -> io::Result<()> {
    writeln!(out)?;
    Grid::plain().row([&date.to_string(), heading]).write(out)
}

fn write_text(text: Option<&str>, out: &mut dyn Write) -> io::Result<()> {
    let mut lines = text.unwrap_or_default().lines().filter(|line| !line.trim().is_empty());
    lines.try_for_each(|line| paragraph(INDENT, line, out))
}

fn write_options(choice: &Choice, out: &mut dyn Write) -> io::Result<()> {
    let mut grid = Grid::plain().indented();
    for (index, ((_, text), tooltip)) in choice.options.iter().zip(&choice.tooltips).enumerate() {
        grid.row([&format!("{}.", index + 1), text]);
        tooltip.iter().for_each(|tooltip| _ = grid.row(["", &format!("({tooltip})")]));
    }
    grid.write(out)
}

fn write_decisions(decisions: &[String], model: &Model, out: &mut dyn Write) -> io::Result<()> {
    let mut grid = Grid::plain().indented();
    for event in decisions.iter().filter_map(|id| model.find_event(id)).map(|id| model.event(id)) {
        grid.row([&format!("take\u{a0}{}", event.id), event.title.as_deref().unwrap_or_default()]);
    }
    grid.write(out)
}

impl Prospects {
    /// A row for each goal, and a column for each move.
    pub fn write(&self, out: &mut dyn Write) -> io::Result<()> {
        let heading = |next: &Move| match next {
            Move::Choose(number) => format!("Option\u{a0}{number}"),
            Move::Go => "As\u{a0}it\u{a0}stands".into(),
            other => other.to_string(),
        };
        let mut grid = Grid::plain().indented();
        grid.row(["Goal".into()].into_iter().chain(self.moves.iter().map(|it| heading(&it.0))));
        for (index, first) in self.moves[0].1.iter().enumerate() {
            let answers: Vec<&GoalOdds> = self.moves.iter().map(|it| &it.1[index]).collect();
            let figure = |goal: &&GoalOdds| format!("{} ({})", result(goal), interval(goal).replace(' ', "\u{a0}"));
            let figures = answers.iter().filter(|goal| goal.shares.is_empty()).map(figure);
            grid.row([first.name.clone()].into_iter().chain(figures));
            for line in share_lines(&answers.iter().map(|it| (&it.shares, it.campaigns)).collect::<Vec<_>>()) {
                let shares = line.estimates.iter().map(|share| percent(share.value));
                grid.row([format!("\u{a0}\u{a0}{}", line.name)].into_iter().chain(shares));
            }
        }
        grid.write(out)?;
        let campaigns = count_of(self.campaigns as usize, "campaign");
        paragraph(2, &format!("In {campaigns} from each, with the AI playing the rest. The ranges are 95%."), out)
    }
}
