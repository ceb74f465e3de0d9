//! The record of one campaign.

mod entries;
mod log;

use std::borrow::Cow;

use foldhash::HashSet;
use indexmap::IndexMap;

pub use entries::{ActionEntry, ChangeEntry, Effect, Entry, FiringEntry, Texts};

use super::ending::{KindEntry, NamedValue, NationEntry, Snapshot};
use crate::model::{
    Annal, Date, EventId, KindId, Model, ModifierId, Month, NOT_STARTED, Role, Symbol, TextField, Trigger, Unit, Value,
    VariableId,
};
use crate::session::Session;
use crate::sim::{Campaign, Change, Firing, Simulator, View};
use crate::source::{Diagnostic, Error};
pub(super) use log::Log;
use log::{LogRow, changes_nothing};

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
    /// Earlier ones are left out.
    first_row: usize,
    annals: Vec<Annal>,
    nations: Vec<NationEntry<'m>>,
    kinds: Vec<KindEntry<'m>>,
    /// The world's variables at the end.
    pub world: IndexMap<&'m str, NamedValue<'m>>,
}

impl<'m> Chronicle<'m> {
    /// Plays the campaign with this number to its end, and records all of it.
    pub fn play(simulator: &'m Simulator, campaign: u64) -> Result<Self, Error> {
        let (model, mut log, mut memory) =
            (simulator.model(), Log::new(simulator.model()), Campaign::parallel(simulator));
        let end = memory.play(model.seed, campaign, &mut log).map_err(|error| model.error(error.diagnostic))?;
        Ok(Self::new(model, (model.seed, campaign), None, log, &end))
    }

    /// Plays a campaign until a date, or else to its end, with the AI in charge of every nation. Also returns a session
    /// that stands there. With no `campaign`, it is the one that the scenario was [resumed](Session::resume) from.
    pub fn play_until(
        simulator: &'m Simulator,
        campaign: Option<u64>,
        until: Option<Date>,
    ) -> Result<(Self, Session), Error> {
        let (model, end) = (simulator.model(), simulator.model().calendar.end_date());
        let session = campaign.map_or_else(|| Session::resume(simulator), |number| Session::new(simulator, number));
        if let Some(until) = until.filter(|&until| until < session.date()) {
            let message = format!("the campaign cannot stop on {until}, as it starts on {}", session.date());
            return Err(Diagnostic::error("date", message).help("give `--until` a later date").into());
        }
        let mut session = session.observed_by(Log::new(model));
        session.take_up()?;
        if session.choice().is_some() {
            session.let_ai_choose()?;
        }
        session.advance_to(until.unwrap_or(end))?;
        let (mut session, log) = session.without_observer();
        let (identity, until) = (session.identity(), until.filter(|&until| until < end));
        Ok((session.look(|view| Self::new(model, identity, until, log, view)), session))
    }

    /// Lends out the record of a session that goes on, from a row of its log.
    pub(super) fn so_far<R>(
        model: &'m Model,
        session: &mut Session<Log<'m>>,
        first_row: usize,
        read: impl FnOnce(&mut Self) -> R,
    ) -> R {
        let (log, identity) = (std::mem::replace(session.observer(), Log::new(model)), session.identity());
        let until = Some(session.date()).filter(|&now| now < model.calendar.end_date());
        let mut chronicle = Self { first_row, ..session.look(|view| Self::new(model, identity, until, log, view)) };
        let outcome = read(&mut chronicle);
        *session.observer() = chronicle.log;
        outcome
    }

    /// Drops these variables and modifiers from the state that it ends with.
    pub(super) fn leave_out(&mut self, names: &HashSet<&str>) {
        self.world.retain(|name, _| !names.contains(name));
        for entity in self.nations.iter_mut().chain(self.kinds.iter_mut().flat_map(|kind| &mut kind.members)) {
            entity.variables.retain(|name, _| !names.contains(name));
            entity.modifiers.retain(|name| !names.contains(name));
        }
    }

    fn new(model: &'m Model, (seed, campaign): (u64, u64), until: Option<Date>, mut log: Log<'m>, view: &View) -> Self {
        let end = Snapshot::of(model, view);
        // A decision that an effect takes puts its own changes in among that effect's.
        log.changes.sort_by_key(|change| change.0);
        log.changes.retain(|change| !changes_nothing(change.3));
        // A step comes before whatever else shares its moment, and a save has those before its own.
        let is_told = |annal: &Annal| {
            model.resumed.as_ref().is_none_or(|save| save.date() <= annal.date)
                && annal.date < until.unwrap_or(model.calendar.end_date())
        };
        let mut annals: Vec<Annal> =
            model.annals.iter().filter_map(|annal| dated(annal, model, view)).filter(is_told).collect();
        annals.sort_by_key(|annal| annal.date);
        Self {
            model,
            seed,
            campaign,
            until,
            selection: Selection::default(),
            log,
            first_row: 0,
            annals,
            nations: end.nations,
            kinds: end.kinds,
            world: end.world,
        }
    }

    /// The selected nations at the end.
    pub fn nations(&self) -> impl Iterator<Item = &NationEntry<'m>> {
        self.model.world.nations().zip(&self.nations).filter(|(id, _)| self.shows(*id)).map(|(_, nation)| nation)
    }

    /// The entities of each other kind at the end; if nations are selected, only those that they own.
    pub fn kinds(&self) -> impl Iterator<Item = KindEntry<'m>> {
        self.kinds.iter().map(|kind| {
            let shown = kind.members.iter().filter(|it| self.shows(it.owner.unwrap_or(Symbol::NOBODY)));
            KindEntry { noun: kind.noun, members: shown.cloned().collect() }
        })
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
    pub fn annals(&self) -> &[Annal] {
        if self.selection.events.is_empty() { &self.annals } else { &[] }
    }

    /// The selected firings and actions, with the journals' steps between them.
    pub fn entries(&self) -> impl Iterator<Item = Entry<'_>> {
        let (mut played, mut annals) = (self.played().peekable(), self.annals().iter().peekable());
        std::iter::from_fn(move || {
            let annal = annals.next_if(|annal| played.peek().is_none_or(|entry| annal.date <= entry.date()));
            annal.map(Entry::Journal).or_else(|| played.next())
        })
    }

    fn played(&self) -> impl Iterator<Item = Entry<'m>> {
        // The numbers of the firings selected so far.
        let mut shown: Vec<u64> = Vec::new();
        self.log.rows.iter().enumerate().skip(self.first_row).filter_map(move |(row, entry)| match *entry {
            LogRow::Action(action, nation) => self.action(row, action, nation).map(Entry::Action),
            LogRow::Firing(firing, nation, option) => {
                let events = &self.selection.events;
                // A front end's own events come all the time, and mostly do nothing.
                let is_news = || self.model.event(firing.event).role != Role::Internal || !self.changes(row).is_empty();
                (self.shows(nation) && (events.is_empty() && is_news() || events.contains(&firing.event))).then(|| {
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
        let from = model.world.text(self.log.sender_of(&firing));
        let sender = firing.sender.map(|sender| (from, model.event(sender).id.as_str()));
        let filled =
            |field: TextField| match self.log.texts.get(&row).and_then(|all| all.iter().find(|it| it.0 == field)) {
                Some((_, text)) => Some(Cow::Owned(text.clone())),
                None => event.text(field).map(Cow::Borrowed),
            };
        let noun = &*model.world.kind(event.kind).noun;
        FiringEntry {
            date: firing.date,
            nation: model.world.text(firing.entity),
            owner: (nation != firing.entity && nation != Symbol::NOBODY).then(|| model.world.text(nation)),
            noun,
            kind: (event.kind != KindId::NATION).then_some(noun),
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
            texts: Texts {
                title: filled(TextField::Title),
                description: filled(TextField::Description),
                text: option.map(TextField::Option).and_then(filled),
                hover_text: option.map(TextField::HoverText).and_then(filled),
            },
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
            let (value, mut days, mut is_a_link) =
                (|variable, value| NamedValue::scalar(world, variable, value), None, false);
            let what = match change {
                Change::Assigned { variable, before, after } => {
                    is_a_link = world.variable(variable).refers_to.is_some();
                    Effect::Assigned {
                        variable: name(variable),
                        from: value(variable, before),
                        to: value(variable, after),
                    }
                }
                Change::AssignedElement { variable, key, before, after } => {
                    let [from, to] = [before, after].map(|it| value(variable, it));
                    Effect::Element { variable: name(variable), key: world.text(key), from, to }
                }
                Change::Created => {
                    Effect::Created { created: world.kind_of(entity).map_or("", |it| &world.kind(it).noun) }
                }
                Change::Included { set, member, included } => {
                    Effect::Member { variable: name(set), member: world.text(member), added: included }
                }
                Change::ModifierAdded(id, months) => modifier(id, true, months),
                Change::ModifierAddedForDays(id, count) => {
                    days = Some(count);
                    modifier(id, true, Some(Unit::Months.openings(Unit::Days.to_months(count.into()))))
                }
                Change::ModifierRemoved(id) => modifier(id, false, None),
            };
            ChangeEntry {
                nation: (entity != Symbol::NOBODY).then(|| world.text(entity)),
                what,
                days,
                is_a_link,
                secret,
            }
        };
        own.filter(|change| self.selection.secrets || !change.1).map(entry).collect()
    }
}

/// A step of a journal with its date in this campaign; or `None` if no script started that journal.
fn dated(annal: &Annal, model: &Model, end: &View) -> Option<Annal> {
    let delay = match annal.started_by.map(|start| end.value(Symbol::NOBODY, start)) {
        None => 0,
        Some(Value::Scalar(month)) if month != NOT_STARTED => month as i32 - model.calendar.start.0,
        Some(_) => return None,
    };
    Some(Annal { date: Date { month: Month(annal.date.month.0 + delay), ..annal.date }, ..annal.clone() })
}
