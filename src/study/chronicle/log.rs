//! The observer that writes down all that happens.

use foldhash::HashMap;

use crate::model::{Model, Symbol, TextField};
use crate::sim::{Change, Firing, Observer, View};
use crate::study::nation_filter::Owners;

/// How far back a change is looked for that a later one to the same variable can be joined to.
const JOINED_WITHIN: usize = 8;

pub struct Log<'m> {
    model: &'m Model,
    owners: Owners<'m>,
    pub rows: Vec<LogRow>,
    /// The number of the first firing, which is not 0 after a save.
    first_firing: u64,
    /// By firing, from that one: its row, and the entity that sent it.
    firings: Vec<(usize, Symbol)>,
    /// By row: those of a firing's texts that have placeholders, filled in.
    pub texts: HashMap<usize, Vec<(TextField, String)>>,
    latest_action: usize,
    /// The row of the latest firing that came as far as its options.
    pub latest_choice: usize,
    /// Each with the row that it belongs to.
    pub changes: Vec<(usize, bool, Symbol, Change)>,
}

pub enum LogRow {
    /// With the nation that it counts for, and its option.
    Firing(Firing, Symbol, Option<u32>),
    Action(usize, Symbol),
}

impl<'m> Log<'m> {
    pub fn new(model: &'m Model) -> Self {
        let (rows, first_firing, firings, texts, latest_action, latest_choice, changes) = Default::default();
        let owners = Owners::new(model);
        Self { model, owners, rows, first_firing, firings, texts, latest_action, latest_choice, changes }
    }

    fn index_of(&self, firing: u64) -> usize {
        (firing - self.first_firing) as usize
    }

    pub fn sender_of(&self, firing: &Firing) -> Symbol {
        self.firings[self.index_of(firing.number)].1
    }

    /// One effect can move a game's own state many times over, as when each province adds to its country's unrest.
    fn join_to_earlier(&mut self, (row, secret, entity, change): (usize, bool, Symbol, Change)) -> bool {
        let Change::Assigned { variable, after, .. } = change else { return false };
        let recent = self.changes.iter_mut().rev().take(JOINED_WITHIN).filter(|it| (it.0, it.2) == (row, entity));
        let earlier =
            recent.filter(|_| self.model.game.variables.contains_key(&variable)).find_map(|it| match &mut it.3 {
                Change::Assigned { variable: other, after, .. } if *other == variable => Some((it.1, after)),
                _ => None,
            });
        earlier.filter(|earlier| earlier.0 == secret).map(|earlier| *earlier.1 = after).is_some()
    }
}

impl Observer for Log<'_> {
    fn rolling(&mut self, view: &mut View) {
        self.owners.refresh(view);
    }

    fn fired(&mut self, firing: &Firing) {
        if self.firings.is_empty() {
            self.first_firing = firing.number;
        }
        self.firings.resize(self.index_of(firing.number) + 1, (self.rows.len(), firing.entity));
        self.rows.push(LogRow::Firing(*firing, self.owners.of(firing.entity), None));
    }

    fn choosing(&mut self, firing: &Firing, from: Symbol, view: &mut View) {
        let index = self.index_of(firing.number);
        let row = self.firings[index].0;
        (self.firings[index].1, self.latest_choice) = (from, row);
        self.owners.adopt(firing.entity, view);
        self.rows[row] = LogRow::Firing(*firing, self.owners.of(firing.entity), None);
        let mut fields: Vec<TextField> =
            self.model.event(firing.event).placeholders.iter().map(|it| it.field).collect();
        fields.dedup();
        let frame = view.frame(firing.entity, from);
        for field in fields {
            self.texts.entry(row).or_default().extend(view.text(firing.event, field, &frame).map(|text| (field, text)));
        }
    }

    fn chose(&mut self, firing: &Firing, option: u32, _: bool) {
        let row = self.firings[self.index_of(firing.number)].0;
        self.rows[row] = LogRow::Firing(*firing, self.owners.of(firing.entity), Some(option));
    }

    fn acting(&mut self, action: usize, entity: Symbol) {
        self.latest_action = self.rows.len();
        self.rows.push(LogRow::Action(action, entity));
    }

    fn changed(&mut self, firing: Option<u64>, secret: bool, entity: Symbol, change: Change) {
        let row = firing.map_or(self.latest_action, |firing| self.firings[self.index_of(firing)].0);
        if !changes_nothing(change) && !self.join_to_earlier((row, secret, entity, change)) {
            self.changes.push((row, secret, entity, change));
        }
    }
}

pub fn changes_nothing(change: Change) -> bool {
    matches!(change, Change::Assigned { before, after, .. } | Change::AssignedElement { before, after, .. } if before == after)
}
