//! The record of one campaign.

use indexmap::IndexMap;
use serde::Serialize;

use super::ending::{NamedValue, NationEntry, Snapshot};
use super::nation_filter::Owners;
use crate::model::{Annal, Date, EventId, Model, ModifierId, Symbol, Trigger, Value, VariableId};
use crate::session::Session;
use crate::sim::{Campaign, Cause, Change, Firing, Observer, Simulator, View};
use crate::source::{Diagnostic, Error};

/// Which part of a chronicle to show. The default is every firing, without its secret effects.
#[derive(Clone, Debug, Default)]
pub struct Selection {
    /// Only these nations, unless there are none.
    pub nations: Vec<Symbol>,
    /// Only these events, unless there are none.
    pub events: Vec<EventId>,
    /// Shows secret effects too.
    pub secrets: bool,
}

/// Everything that happened in one campaign, and how it ended.
#[non_exhaustive]
pub struct Chronicle<'m> {
    /// What was played.
    pub model: &'m Model,
    /// The seed that it was played with.
    pub seed: u64,
    /// Its number, counting from 0.
    pub campaign: u64,
    /// The date at which it was stopped, if that is before the end.
    pub until: Option<Date>,
    /// Set this to narrow what the methods and the reports show.
    pub selection: Selection,
    log: Log<'m>,
    nations: Vec<NationEntry<'m>>,
    /// The world's variables at the end.
    pub world: IndexMap<&'m str, NamedValue<'m>>,
}

/// One thing that happened in a campaign.
#[non_exhaustive]
pub enum Entry<'m> {
    /// An event came, or a decision was taken.
    Firing(FiringEntry<'m>),
    /// The scenario stepped in.
    Action(ActionEntry<'m>),
    /// A journal reached a step.
    Journal(&'m Annal),
}

impl Entry<'_> {
    /// When it happened.
    pub fn date(&self) -> Date {
        match self {
            Self::Firing(firing) => firing.date,
            Self::Action(action) => action.date,
            Self::Journal(annal) => annal.date,
        }
    }
}

/// An event that came, or a decision that was taken, with all that it changed.
#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct FiringEntry<'m> {
    /// When it happened.
    pub date: Date,
    /// The id of the nation, or of the province, that it happened to.
    pub nation: &'m str,
    /// That province's owner.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub owner: Option<&'m str>,
    /// What it happened to: a nation or a province.
    #[serde(skip)]
    pub noun: &'m str,
    /// The id of the event or the decision.
    pub event: &'m str,
    /// The one that was chosen, counting from 1.
    pub option: Option<u32>,
    /// What brought it about.
    pub cause: Cause,
    /// The firing that caused it, by its position among those selected.
    pub parent: Option<usize>,
    /// The nation and the event of that firing, selected or not.
    #[serde(skip)]
    pub sender: Option<(&'m str, &'m str)>,
    /// The nation took it, where an event would have happened to it.
    #[serde(skip)]
    pub is_decision: bool,
    /// It can come up by itself.
    #[serde(skip)]
    pub has_a_clock: bool,
    /// The heading of its window.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub title: Option<&'m str>,
    /// The text of its window.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub description: Option<&'m str>,
    /// The name of its picture.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub image_name: Option<&'m str>,
    /// What the chosen option's button says.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub text: Option<&'m str>,
    /// That button's tooltip.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub hover_text: Option<&'m str>,
    /// In the order in which they were made.
    pub changes: Vec<ChangeEntry<'m>>,
}

/// An action of the scenario, as run for one nation or for the world.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct ActionEntry<'m> {
    /// When it ran.
    pub date: Date,
    /// `None` for the world.
    pub nation: Option<&'m str>,
    /// In the order in which they were made.
    pub changes: Vec<ChangeEntry<'m>>,
}

/// One change that a firing or an action made.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct ChangeEntry<'m> {
    /// Whose state changed; `None` for the world's.
    pub nation: Option<&'m str>,
    /// The variable or the modifier, and what became of it.
    #[serde(flatten)]
    pub what: Effect<'m>,
    /// A secret effect made it, which a player would not be shown.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub secret: bool,
}

/// What changed.
#[derive(Clone, Debug, Serialize)]
#[serde(untagged)]
#[non_exhaustive]
pub enum Effect<'m> {
    /// A variable took a new value.
    Assigned {
        /// Its name.
        variable: &'m str,
        /// Its value before.
        from: NamedValue<'m>,
        /// Its value after.
        to: NamedValue<'m>,
    },
    /// A set gained or lost a member.
    Member {
        /// The set's name.
        variable: &'m str,
        /// The string that came or went.
        member: &'m str,
        /// It came, rather than went.
        added: bool,
    },
    /// A modifier was added or removed.
    Modifier {
        /// Its name.
        modifier: &'m str,
        /// It came, rather than went.
        added: bool,
        /// How long an added one lasts, unless for good.
        months: Option<u32>,
    },
}

struct Log<'m> {
    owners: Owners<'m>,
    rows: Vec<LogRow>,
    /// The number of the first firing, which is not 0 after a save.
    first_firing: u64,
    /// By firing, from that one: its row, and the entity that sent it.
    firings: Vec<(usize, Symbol)>,
    latest_action: usize,
    /// Each with the row that it belongs to.
    changes: Vec<(usize, bool, Symbol, Change)>,
}

enum LogRow {
    /// With the nation that it counts for, and its option.
    Firing(Firing, Symbol, Option<u32>),
    Action(usize, Symbol),
}

impl<'m> Log<'m> {
    fn new(model: &'m Model) -> Self {
        let (rows, first_firing, firings, latest_action, changes) = Default::default();
        Self { owners: Owners::new(model), rows, first_firing, firings, latest_action, changes }
    }

    fn index_of(&self, firing: u64) -> usize {
        (firing - self.first_firing) as usize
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

    fn choosing(&mut self, firing: &Firing, from: Symbol, _: &mut View) {
        let index = self.index_of(firing.number);
        self.firings[index].1 = from;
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
        if !matches!(change, Change::Assigned { before, after, .. } if before == after) {
            let row = firing.map_or(self.latest_action, |firing| self.firings[self.index_of(firing)].0);
            self.changes.push((row, secret, entity, change));
        }
    }
}

impl<'m> Chronicle<'m> {
    /// Plays the campaign with this number to its end, and records all of it.
    pub fn play(simulator: &'m Simulator, campaign: u64) -> Result<Self, Error> {
        let (model, mut log, mut memory) =
            (simulator.model(), Log::new(simulator.model()), Campaign::parallel(simulator));
        let end = memory.play(model.seed, campaign, &mut log).map_err(|error| model.error(error.diagnostic))?;
        Ok(Self::new(model, (model.seed, campaign), None, log, Snapshot::of(model, &end)))
    }

    /// Plays a campaign until a date, or else to its end, with the AI in charge of every nation. Also returns a session
    /// that stands there. With no `campaign`, it is the one that the scenario was [resumed](Session::resume) from.
    pub fn play_until(
        simulator: &'m Simulator,
        campaign: Option<u64>,
        until: Option<Date>,
    ) -> Result<(Self, Session), Error> {
        let (model, end) = (simulator.model(), Date { month: simulator.model().calendar.end(), tick: 0 });
        let session = campaign.map_or_else(|| Session::resume(simulator), |number| Session::new(simulator, number));
        if let Some(until) = until.filter(|&until| until < session.date()) {
            let message = format!("the campaign cannot stop on {until}, as it starts on {}", session.date());
            return Err(Diagnostic::error("date", message).help("give `--until` a later date").into());
        }
        let mut session = session.observed_by(Log::new(model));
        session.hand_to_ai()?;
        session.advance_to(until.unwrap_or(end))?;
        let (state, (session, log)) = (session.look(|view| Snapshot::of(model, view)), session.without_observer());
        Ok((Self::new(model, session.identity(), until.filter(|&until| until < end), log, state), session))
    }

    fn new(
        model: &'m Model,
        (seed, campaign): (u64, u64),
        until: Option<Date>,
        mut log: Log<'m>,
        end: Snapshot<'m>,
    ) -> Self {
        // A decision that an effect takes puts its own changes in among that effect's.
        log.changes.sort_by_key(|change| change.0);
        Self {
            model,
            seed,
            campaign,
            until,
            selection: Selection::default(),
            log,
            nations: end.nations,
            world: end.world,
        }
    }

    /// The selected nations at the end.
    pub fn nations(&self) -> impl Iterator<Item = &NationEntry<'m>> {
        self.model.world.nations().zip(&self.nations).filter(|(id, _)| self.shows(*id)).map(|(_, nation)| nation)
    }

    /// The selected firings, in order.
    pub fn firings(&self) -> impl Iterator<Item = FiringEntry<'m>> {
        self.played().filter_map(|entry| if let Entry::Firing(firing) = entry { Some(firing) } else { None })
    }

    /// The selected actions, in order.
    pub fn actions(&self) -> impl Iterator<Item = ActionEntry<'m>> {
        self.log.rows.iter().enumerate().filter_map(|(row, entry)| match *entry {
            LogRow::Action(action, nation) => self.action(row, action, nation),
            LogRow::Firing(..) => None,
        })
    }

    /// The steps of the journals, unless only certain events are selected.
    pub fn annals(&self) -> &'m [Annal] {
        // A step comes before whatever else shares its moment, and a save has those before its own.
        let before = |date: Date| self.model.annals.partition_point(|annal| annal.date < date);
        let first = self.model.resumed.as_ref().map_or(0, |save| before(save.date()));
        let end = self.until.map_or(self.model.annals.len(), before);
        if self.selection.events.is_empty() { &self.model.annals[first..end] } else { &[] }
    }

    /// The selected firings and actions, with the journals' steps between them.
    pub fn entries(&self) -> impl Iterator<Item = Entry<'m>> {
        let (mut played, mut annals) = (self.played().peekable(), self.annals().iter().peekable());
        std::iter::from_fn(move || {
            let annal = annals.next_if(|annal| played.peek().is_none_or(|entry| annal.date <= entry.date()));
            annal.map(Entry::Journal).or_else(|| played.next())
        })
    }

    fn played(&self) -> impl Iterator<Item = Entry<'m>> {
        // The numbers of the firings selected so far.
        let mut shown: Vec<u64> = Vec::new();
        self.log.rows.iter().enumerate().filter_map(move |(row, entry)| match *entry {
            LogRow::Action(action, nation) => self.action(row, action, nation).map(Entry::Action),
            LogRow::Firing(firing, nation, option) => {
                let events = &self.selection.events;
                (self.shows(nation) && (events.is_empty() || events.contains(&firing.event))).then(|| {
                    shown.push(firing.number);
                    let parent = firing.parent.and_then(|parent| shown.binary_search(&parent).ok());
                    Entry::Firing(self.firing(row, (firing, nation, option), parent))
                })
            }
        })
    }

    fn shows(&self, nation: Symbol) -> bool {
        self.selection.nations.is_empty() || self.selection.nations.contains(&nation)
    }

    fn action(&self, row: usize, action: usize, nation: Symbol) -> Option<ActionEntry<'m>> {
        let nation = Some(nation).filter(|&nation| nation != Symbol::NOBODY);
        (nation.is_none_or(|nation| self.shows(nation)) && self.selection.events.is_empty()).then(|| ActionEntry {
            date: self.model.actions[action].date,
            nation: nation.map(|nation| self.model.world.text(nation)),
            changes: self.changes(row),
        })
    }

    fn firing(
        &self,
        row: usize,
        (firing, nation, option): (Firing, Symbol, Option<u32>),
        parent: Option<usize>,
    ) -> FiringEntry<'m> {
        let (model, event) = (self.model, self.model.event(firing.event));
        let chosen = option.map(|option| &event.options[option as usize]);
        let from = model.world.text(self.log.firings[self.log.index_of(firing.number)].1);
        let sender = firing.sender.map(|sender| (from, model.event(sender).id.as_str()));
        FiringEntry {
            date: firing.date,
            nation: model.world.text(firing.entity),
            owner: (nation != firing.entity).then(|| model.world.text(nation)),
            noun: &model.world.kind(event.kind).noun,
            event: &event.id,
            option: option.map(|option| option + 1),
            cause: firing.cause,
            parent,
            sender,
            is_decision: event.is_decision(),
            has_a_clock: !matches!(event.trigger, Trigger::FiredOnly),
            title: event.title.as_deref(),
            description: event.description.as_deref(),
            image_name: event.image.as_deref(),
            text: chosen.map(|option| option.text.as_str()),
            hover_text: chosen.and_then(|option| option.hover_text.as_deref()),
            changes: self.changes(row),
        }
    }

    fn changes(&self, row: usize) -> Vec<ChangeEntry<'m>> {
        let (world, all) = (&self.model.world, &self.log.changes);
        let own = all[all.partition_point(|change| change.0 < row)..].iter().take_while(|change| change.0 == row);
        let name = |variable: VariableId| world.variable(variable).name.as_str();
        let entry = |&(_, secret, entity, change): &(usize, bool, Symbol, Change)| {
            let modifier = |id: ModifierId, added: bool, months: Option<u32>| Effect::Modifier {
                modifier: world.modifier_name(id),
                added,
                months,
            };
            let what = match change {
                Change::Assigned { variable, before, after } => {
                    let [from, to] =
                        [before, after].map(|value| NamedValue::new(self.model, variable, &Value::Scalar(value)));
                    Effect::Assigned { variable: name(variable), from, to }
                }
                Change::Included { set, member, included } => {
                    Effect::Member { variable: name(set), member: world.text(member), added: included }
                }
                Change::ModifierAdded(id, months) => modifier(id, true, months),
                Change::ModifierRemoved(id) => modifier(id, false, None),
                Change::ModifierAddedForDays(id, _) => modifier(id, true, None),
                Change::AssignedElement { .. } | Change::Created => unreachable!("no front end emits these yet"),
            };
            ChangeEntry { nation: (entity != Symbol::NOBODY).then(|| world.text(entity)), what, secret }
        };
        own.filter(|change| self.selection.secrets || !change.1).map(entry).collect()
    }
}
