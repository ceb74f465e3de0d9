//! One campaign that stops at dates and at choices, and can be saved there.

use std::collections::BTreeMap;

use foldhash::HashSet;

use super::{Change, Convoy, Cursor, Executor, Firing, Lapse, Observer, Simulator, View, rest_of_roll};
use crate::engine::evaluate::{Fault, Frame};
use crate::engine::program::Program;
use crate::engine::state::State;
use crate::engine::util::RngKey;
use crate::model::{Date, EventId, Instant, Past, Progress, Symbol, TICKS_PER_MONTH, Value, VariableId};
use crate::save::{Content, Save};

type History = BTreeMap<(EventId, Symbol), Past>;

/// The engine's side of a [`Session`](crate::Session).
pub struct Stepper<'s> {
    convoy: Convoy<'s>,
    pub cursor: Cursor,
    pub seed: u64,
    pub campaign: u64,
    luck: RngKey,
    /// All of it. The state has only what this program reads, and an edited one may read more.
    history: History,
    /// While the month's roll or the day's is one that was made before a save: the clocks that ran in it.
    restored_roll: Vec<(EventId, Symbol, u64)>,
}

impl<'s> Stepper<'s> {
    /// Starts campaign `number` of the model's seed; or, with no number, goes on exactly from the model's save.
    pub fn new(simulator: &'s Simulator, number: Option<u64>) -> Self {
        let (model, mut convoy) = (simulator.model(), Convoy::with_layout(simulator, 1, 1));
        let exact = model.progress().filter(|_| number.is_none());
        let (seed, campaign) = exact.map_or((model.seed, number.unwrap_or(0)), |saved| (saved.seed, saved.campaign));
        let luck =
            exact.map_or_else(|| RngKey::for_simulator(simulator, seed, campaign), |it| RngKey::from_bits(it.luck));
        convoy.states[0].agenda.past_the_end = Some(Vec::new());
        convoy.reset(1, |_| luck);
        let chunks = convoy
            .partitions
            .iter_mut()
            .chain(&mut convoy.daily_partitions)
            .flat_map(|partition| &mut partition.chunks);
        chunks.for_each(|chunk| chunk.clocks.restore(exact.map_or(&[], |saved| &saved.clocks)));
        let (cursor, history, restored_roll) = Default::default();
        let mut stepper = Self { convoy, cursor, seed, campaign, luck, history, restored_roll };
        if let Some(saved) = model.progress() {
            stepper.cursor = Cursor::restore(simulator, &stepper.convoy.states[0], saved, exact.is_none());
            stepper.cursor.players.clone_from(&saved.players);
            stepper.history = saved.history.iter().map(|past| ((past.event, past.entity), past.clone())).collect();
            stepper.restored_roll.clone_from(&saved.running);
            if let Some(delivery) = saved.choice.as_ref().map(|choice| &choice.delivery) {
                stepper.execute(&mut (), |executor, _| executor.bind(delivery.event, &delivery.arguments));
            }
        }
        stepper
    }

    pub fn date(&self) -> Date {
        Date { month: self.convoy.simulator.model().calendar.month(self.cursor.now), tick: self.cursor.tick }
    }

    pub fn view(&mut self) -> View<'_> {
        let Convoy { simulator, states, scratches, .. } = &mut self.convoy;
        View { program: simulator.program(), store: &states[0].store, scratch: &mut scratches[0] }
    }

    pub fn state(&self) -> &State {
        &self.convoy.states[0]
    }

    pub fn past(&self, event: EventId, entity: Symbol) -> Option<&Past> {
        self.history.get(&(event, entity))
    }

    /// Does something at the present moment.
    pub fn execute<R>(
        &mut self,
        observer: &mut dyn Observer,
        work: impl FnOnce(&mut Executor<Recorder>, &mut Cursor) -> R,
    ) -> R {
        let (day, Convoy { simulator, states: state, scratches, .. }) = (self.date().day(), &mut self.convoy);
        let (program, now, timeline) = (simulator.program(), self.cursor.now, &simulator.program().timeline);
        // Before the month opens, a script must already see its date.
        let writes = timeline[timeline.partition_point(|write| write.0 < now)..].iter();
        writes.take_while(|write| write.0 == now).for_each(|write| state[0].update_world(write.1, write.2));
        let others = program.started_values(&state[0].store, now).into_iter();
        others.chain(program.day_column.map(|it| (it, day.into()))).for_each(|it| state[0].update_world(it.0, it.1));
        let recorder = &mut Recorder { history: Some(&mut self.history), observer };
        work(
            &mut Executor::new(simulator, &mut state[0], &mut scratches[0], recorder, now).at(&self.cursor),
            &mut self.cursor,
        )
    }

    /// Plays all that is due before a date, unless a person has to choose first. It never goes back, or past the end.
    pub fn advance(&mut self, observer: &mut dyn Observer, until: Date) -> Result<(), Fault> {
        let (program, calendar) = (self.convoy.simulator.program(), self.convoy.simulator.model().calendar);
        let until = until.min(calendar.end_date());
        loop {
            let tick = match until.month.cmp(&self.date().month) {
                std::cmp::Ordering::Less => 0,
                std::cmp::Ordering::Equal => until.tick,
                std::cmp::Ordering::Greater => TICKS_PER_MONTH,
            };
            let is_open = self.cursor.is_rolled && !self.cursor.awaits_day;
            let next_opening = if is_open { next_opening(program, self.date()) } else { self.cursor.tick };
            self.execute(observer, |executor, cursor| executor.run_until(cursor, tick.min(next_opening)))?;
            if self.cursor.choice.is_some() || !is_open && tick <= next_opening {
                return Ok(());
            } else if !is_open {
                self.open(observer)?;
            } else if tick < next_opening {
                self.cursor.tick = self.cursor.tick.max(tick);
                return Ok(());
            } else if next_opening < TICKS_PER_MONTH {
                (self.cursor.tick, self.cursor.awaits_day) = (next_opening, true);
            } else {
                observer.month_ended(&mut self.view());
                let (firings, cursor) = (self.state().agenda.firings, &mut self.cursor);
                (cursor.now, cursor.tick, cursor.is_rolled, cursor.earlier_firings) =
                    (cursor.now + 1, 0, false, firings);
            }
        }
    }

    /// Opens and rolls the present day, and its month if it is the first.
    fn open(&mut self, observer: &mut dyn Observer) -> Result<(), Fault> {
        let (program, day) = (self.convoy.simulator.program(), self.date().whole_day());
        let mut due = self.convoy.open_alone(&mut Recorder { history: None, observer }, day)?;
        if !due.is_empty() {
            due.extend(self.cursor.due.drain(..));
            super::sort_due(program, &mut due);
            self.cursor.due = due.into();
        }
        let is_rolled = self.cursor.is_rolled;
        let outlasts = |event: usize| is_rolled && !program.model.events[event].is_daily();
        self.restored_roll.retain(|clock| outlasts(clock.0.index()));
        self.cursor.taken.retain(|key| outlasts(key.index()));
        (self.cursor.is_rolled, self.cursor.awaits_day) = (true, false);
        Ok(())
    }

    /// Tells an observer of the month, and of the firing, that a save was made in the middle of.
    pub fn introduce(&mut self, observer: &mut dyn Observer) {
        introduce(&self.cursor, observer, &mut self.convoy, 0);
    }

    pub fn save(&mut self) -> Save {
        let program = self.convoy.simulator.program();
        let parameters = self.cursor.choice.map_or(&[][..], |open| &program.model.event(open.firing.event).parameters);
        let bound =
            |&it: &VariableId| if let Value::Scalar(it) = self.view().value(Symbol::NOBODY, it) { it } else { 0.0 };
        let (arguments, cursor) = (parameters.iter().map(bound).collect(), &self.cursor);
        let (seed, campaign, luck, at) = (self.seed, self.campaign, self.luck.to_bits(), Instant::from(self.date()));
        let history = self.history.values().cloned().collect();
        let mut progress = Progress { seed, campaign, luck, at, history, ..Progress::default() };
        cursor.save(arguments, &mut progress);
        self.state().save(program, &mut progress);
        let chunks = self.convoy.partitions.iter().flat_map(|partition| &partition.chunks);
        chunks.for_each(|chunk| chunk.clocks.save(cursor.now + u32::from(cursor.is_rolled), &mut progress));
        let (today, is_open) =
            (program.model.calendar.days_until(self.date().whole_day()), cursor.is_rolled && !cursor.awaits_day);
        let next_roll = (today + u32::from(is_open)).div_ceil(program.model.days_between_rolls);
        let chunks = self.convoy.daily_partitions.iter().flat_map(|partition| &partition.chunks);
        chunks.for_each(|chunk| chunk.clocks.save(next_roll, &mut progress));
        progress.clocks.sort_unstable_by_key(|clock| (clock.0, clock.1));
        progress.running.extend(&self.restored_roll);
        let is_rolled_today = is_open && today.is_multiple_of(program.model.days_between_rolls);
        progress.running.retain(|clock| is_rolled_today || !program.model.event(clock.0).is_daily());
        let taken: HashSet<(usize, Symbol)> = cursor.taken.iter().map(|key| (key.index(), key.entity())).collect();
        progress.running.retain(|clock| cursor.is_rolled && !taken.contains(&(clock.0.index(), clock.1)));
        progress.running.sort_unstable();
        progress.running.dedup();
        let view = self.view();
        Save::new(Content::new(
            &program.model,
            progress,
            |it, id| view.value(it, id),
            |it, id| view.has_modifier(it, id),
        ))
    }
}

/// The tick of this month at which the next day opens, if days are opened at all; or else the month's end.
fn next_opening(program: &Program, date: Date) -> u32 {
    if program.has_days { date.whole_day().opening().tick + date.whole_day().ticks() } else { TICKS_PER_MONTH }
}

impl Convoy<'_> {
    /// Plays from the model's save until the next opening, with fresh luck and no players.
    pub(super) fn finish_saved_month(&mut self, campaign: usize, observer: &mut dyn Observer) -> Result<(), Fault> {
        let Some(progress) = self.simulator.model().progress() else { return Ok(()) };
        let mut cursor = Cursor::restore(self.simulator, &self.states[campaign], progress, true);
        let (program, date) = (self.simulator.program(), Date::from(progress.at));
        if let Some(delivery) = progress.choice.as_ref().map(|choice| &choice.delivery) {
            let (state, scratch) = (&mut self.states[campaign], &mut self.scratches[campaign]);
            Executor::new(self.simulator, state, scratch, &mut (), cursor.now)
                .bind(delivery.event, &delivery.arguments);
        }
        introduce(&cursor, observer, self, campaign);
        let (state, scratch) = (&mut self.states[campaign], &mut self.scratches[campaign]);
        let recorder = &mut Recorder { history: None, observer };
        let mut executor = Executor::new(self.simulator, state, scratch, recorder, cursor.now).at(&cursor);
        cursor.choice.take().map_or(Ok(()), |open| executor.choose_and_finish(&open))?;
        let end = program.model.calendar.end_date();
        let opening = if program.has_days && cursor.awaits_day { date.tick } else { next_opening(program, date) };
        executor.run_until(&mut cursor, if end.month == date.month { opening.min(end.tick) } else { opening })?;
        cursor.due.drain(..).for_each(|key| executor.state.agenda.come_up(key));
        if cursor.is_rolled && !program.has_days {
            let (observer, mut view) = executor.observed();
            observer.month_ended(&mut view);
        }
        Ok(())
    }
}

fn introduce(cursor: &Cursor, observer: &mut dyn Observer, convoy: &mut Convoy, campaign: usize) {
    let (program, store) = (convoy.simulator.program(), &convoy.states[campaign].store);
    let view = &mut View { program, store, scratch: &mut convoy.scratches[campaign] };
    if cursor.is_rolled {
        observer.rolling(view);
    }
    if let Some(open) = &cursor.choice {
        observer.fired(&open.firing);
        observer.choosing(&open.firing, open.frame.from.entity, view);
    }
}

/// The hazard that an event's clocks spent in what was left of a save's month.
#[inline]
pub fn spent_after_a_save(program: &Program, state: &State, event: EventId, entity: Option<Symbol>) -> u128 {
    let Some(progress) = program.model.progress() else { return 0 };
    let clocks = progress.running[progress.running.partition_point(|clock| clock.0 < event)..].iter();
    let own = clocks.take_while(|clock| clock.0 == event).filter(|clock| entity.is_none_or(|it| it == clock.1));
    own.map(|&clock| rest_of_roll(program, state, progress, clock))
        .map(|(budget, rest)| u128::from(budget.min(rest)))
        .sum()
}

/// Passes everything on, and may keep the history. As the observer is behind a pointer, the stepping code is compiled
/// only once.
pub struct Recorder<'a> {
    history: Option<&'a mut History>,
    observer: &'a mut dyn Observer,
}

macro_rules! pass_on {
    ($($method:ident($($name:ident: $of_type:ty),*);)*) => {$(
        fn $method(&mut self, $($name: $of_type),*) {
            self.observer.$method($($name),*);
        }
    )*};
}

impl Observer for Recorder<'_> {
    fn fired(&mut self, firing: &Firing) {
        if let Some(history) = &mut self.history {
            let (Firing { event, entity, .. }, at) = (*firing, firing.date.into());
            let none = Past { event, entity, times: 0, first: at, last: at, chosen: Vec::new() };
            let past = history.entry((event, entity)).or_insert(none);
            (past.times, past.last) = (past.times.saturating_add(1), at);
        }
        self.observer.fired(firing);
    }

    fn chose(&mut self, firing: &Firing, option: u32, overruled: bool) {
        let past = self.history.as_mut().and_then(|history| history.get_mut(&(firing.event, firing.entity)));
        if let Some(past) = past.filter(|past| !past.chosen.contains(&option)) {
            past.chosen.push(option);
        }
        self.observer.chose(firing, option, overruled);
    }

    fn watches_days(&self) -> bool {
        self.observer.watches_days()
    }

    pass_on! {
        rolling_day(view: &mut View);
        rolling(view: &mut View);
        arriving(event: EventId, frame: &Frame, view: &mut View);
        lapsed(lapse: &Lapse, view: &mut View);
        choosing(firing: &Firing, from: Symbol, view: &mut View);
        acting(action: usize, entity: Symbol);
        changed(firing: Option<u64>, secret: bool, entity: Symbol, change: Change);
        reached(checkpoint: u32, frame: &Frame, date: Date, view: &mut View);
        month_ended(view: &mut View);
    }
}
