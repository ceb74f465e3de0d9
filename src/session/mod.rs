//! One campaign, played step by step: it stops at dates and at a person's choices, and can be saved anywhere.
//!
//! [`Scenario::session`](crate::Scenario::session) starts one. The manual's page on the libraries has an example.

mod state;

use self_cell::self_cell;

use crate::engine::campaign::{Cursor, Executor, Recorder, Stepper};
use crate::engine::compile::Outside;
use crate::engine::evaluate::{Fault, Frame};
use crate::engine::program::Program;
use crate::engine::state::{Arguments, Arrival, Sender};
use crate::model::{Cause, Date, EventId, KindId, Model, Symbol, TextField};
use crate::save::Save;
use crate::sim::{Observer, Simulator, View};
use crate::source::{Diagnostic, Error, list_of};
pub use state::{Datum, WORLD};

self_cell!(
    struct Engine {
        owner: Simulator,
        #[covariant]
        dependent: Stepper,
    }
);

/// One campaign, played step by step. It borrows nothing, and can move between threads.
///
/// Once a script has failed, as by dividing by zero, whatever would play on or save returns that error again.
pub struct Session<O = ()> {
    engine: Engine,
    observer: O,
    /// A command that plays the same campaign, for as long as the caller has done nothing to it.
    replay: Option<String>,
    failure: Option<Error>,
}

/// Why a session has stopped.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Stop {
    /// A nation that a person controls has to choose.
    Choice(Choice),
    /// The date that was asked for has come.
    Date,
    /// The scenario's end has come.
    End,
}

/// An event that waits for a person. Its `immediate` has run.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Choice {
    /// The event's id.
    pub event: String,
    /// The nation that it is happening to, or the province.
    pub entity: String,
    /// The event's title, if it has one.
    pub title: Option<String>,
    /// Its description, if it has one.
    pub description: Option<String>,
    /// The options that can be taken, each with its position among all the event's, from 0, and its text.
    pub options: Vec<(usize, String)>,
    /// The tooltip of each of those, if it has one.
    pub tooltips: Vec<Option<String>>,
}

impl Session {
    /// Starts a campaign, which plays as [`Scenario::run`](crate::Scenario::run) does until the caller steps in.
    pub fn new(simulator: &Simulator, campaign: u64) -> Self {
        let replay = simulator.model().command("run", &["--campaign", &campaign.to_string()]);
        Self::start(simulator.clone(), Some(campaign), Some(replay))
    }

    /// Goes on from a save exactly as the saved session would have. If the mod has been edited since,
    /// [`notes`](Self::notes) says what no longer fits. Fails if the save is of another mod, or outside its dates.
    pub fn restore(simulator: &Simulator, save: &Save) -> Result<Self, Error> {
        Ok(Self::start(starting_from(simulator, save)?, None, None))
    }

    /// The same, for a scenario that was loaded with [`Options::resume`](crate::Options::resume), which saves compiling
    /// it again. Any other starts its campaign 0.
    pub fn resume(simulator: &Simulator) -> Self {
        let origin = &simulator.model().origin;
        let replay = origin.resume.as_ref().map(|_| origin.unseeded_command("run", &[]));
        Self::start(simulator.clone(), None, replay)
    }

    fn start(simulator: Simulator, campaign: Option<u64>, replay: Option<String>) -> Self {
        let engine = Engine::new(simulator, |simulator| Stepper::new(simulator, campaign));
        Self { engine, observer: (), replay, failure: None }
    }

    /// Has an observer told of all that happens from now on.
    pub fn observed_by<O: Observer>(self, observer: O) -> Session<O> {
        Session { engine: self.engine, observer, replay: self.replay, failure: self.failure }
    }
}

impl<O: Observer> Session<O> {
    /// The mod's events and world, which give the meaning of the ids that an observer is told.
    pub fn model(&self) -> &Model {
        self.engine.borrow_owner().model()
    }

    /// The observer.
    pub fn observer(&mut self) -> &mut O {
        &mut self.observer
    }

    /// Parts the session from its observer.
    pub fn without_observer(self) -> (Session, O) {
        (Session { engine: self.engine, observer: (), replay: self.replay, failure: self.failure }, self.observer)
    }

    /// The present moment. All that was due before it has happened.
    pub fn date(&self) -> Date {
        self.engine.borrow_dependent().date()
    }

    /// What in the save that it started from no longer fitted the mod.
    pub fn notes(&self) -> &[String] {
        self.model().resumed.as_ref().map_or(&[], |resumed| &resumed.notes)
    }

    /// Gives a nation to a person, or back to the AI. A person chooses its options and those of its provinces, and it
    /// takes no decision by itself.
    pub fn control(&mut self, nation: &str, by_a_person: bool) -> Result<(), Error> {
        let nation = self.model().nation_named(nation)?;
        self.replay = None;
        self.engine.with_dependent_mut(|_, stepper| {
            stepper.cursor.players.retain(|&player| player != nation);
            stepper.cursor.players.extend(by_a_person.then_some(nation));
        });
        Ok(())
    }

    /// Plays until a person has to choose, or until the end.
    pub fn advance(&mut self) -> Result<Stop, Error> {
        self.advance_to(self.model().calendar.end_date())
    }

    /// Plays until a person has to choose, or until all that is due before a date has happened.
    pub fn advance_to(&mut self, date: Date) -> Result<Stop, Error> {
        self.attempt(|stepper, observer| stepper.advance(observer, date))?;
        let is_over = self.is_over();
        Ok(self.choice().map_or(if is_over { Stop::End } else { Stop::Date }, Stop::Choice))
    }

    /// The choice that is waiting, if one is.
    pub fn choice(&mut self) -> Option<Choice> {
        let open = self.engine.borrow_dependent().cursor.choice?;
        Some(self.inspect(|executor| {
            let (model, available) = (&executor.program.model, executor.available(&open));
            let mut text = |field: TextField| executor.observed().1.text(open.firing.event, field, &open.frame);
            Choice {
                event: model.event(open.firing.event).id.clone(),
                entity: model.world.text(open.firing.entity).to_owned(),
                title: text(TextField::Title),
                description: text(TextField::Description),
                tooltips: available.iter().map(|&it| text(TextField::HoverText(it as u32))).collect(),
                options: available
                    .into_iter()
                    .map(|it| (it, text(TextField::Option(it as u32)).unwrap_or_default()))
                    .collect(),
            }
        }))
    }

    /// Takes an option of the waiting choice, by its position from 0. What that fires happens as the session advances.
    pub fn choose(&mut self, option: usize) -> Result<(), Error> {
        let choice = self.choice().ok_or_else(no_choice)?;
        if choice.options.iter().all(|offered| offered.0 != option) {
            let offered = list_of(choice.options.iter().map(|offered| offered.0.to_string()), "or");
            let help =
                if choice.options.is_empty() { "call `let_ai_choose`".into() } else { format!("choose {offered}") };
            return Err(misuse(format!("`{}` does not offer option {option}", choice.event), &help));
        }
        self.intervene(|executor, cursor| {
            cursor.choice.take().map_or(Ok(()), |open| executor.finish(&open, option, false))
        })
    }

    /// Settles the waiting choice as if no person controlled the nation.
    pub fn let_ai_choose(&mut self) -> Result<(), Error> {
        self.engine.borrow_dependent().cursor.choice.ok_or_else(no_choice)?;
        self.execute(|executor, cursor| cursor.choice.take().map_or(Ok(()), |open| executor.choose_and_finish(&open)))
    }

    /// The ids of the decisions that a nation can take now, whether or not the AI would.
    pub fn decisions(&mut self, nation: &str) -> Result<Vec<String>, Error> {
        let nation = self.model().nation_named(nation)?;
        Ok(self.inspect(|executor| {
            let (program, frame) = (executor.program, Frame::of(executor.program.layout.addrs[nation.index()]));
            let events = program
                .model
                .events
                .iter()
                .zip(&program.events)
                .filter(|(it, _)| it.is_decision() && it.kind == KindId::NATION);
            let open = events.filter(|(_, code)| code.allowed.is_none_or(|it| executor.evaluator().holds(it, &frame)));
            open.map(|(event, _)| event.id.clone()).collect()
        }))
    }

    /// Has a nation take one of its [`decisions`](Self::decisions).
    pub fn take_decision(&mut self, nation: &str, decision: &str) -> Result<(), Error> {
        let id = self.model().event_named(decision)?;
        if !self.decisions(nation)?.iter().any(|open| open == decision) {
            return Err(misuse(
                format!("{nation} cannot take `{decision}` now"),
                "`decisions` lists those that it can",
            ));
        }
        self.deliver(id, self.model().nation_named(nation)?, None).map(drop)
    }

    /// Fires an event at a nation or a province, as an action of the scenario would, and returns false if it lapses. It
    /// happens at once, as far as its [`choice`](Self::choice) if a person is to make that.
    pub fn fire(&mut self, entity: &str, event: &str) -> Result<bool, Error> {
        self.fire_with(entity, event, &[])
    }

    /// The same, with a value for each name that the event `takes`.
    pub fn fire_with(&mut self, entity: &str, event: &str, values: &[(&str, Datum)]) -> Result<bool, Error> {
        let id = self.model().event_named(event)?;
        let (entity, parameters) =
            (self.member(self.model().event(id).kind, entity)?, self.model().event(id).parameters.clone());
        let names: Vec<String> = parameters.iter().map(|&it| self.model().world.variable(it).name.clone()).collect();
        let given = |name: &String| values.iter().find(|value| value.0 == name).map(|value| &value.1);
        let Some(given) = names.iter().map(given).collect::<Option<Vec<_>>>().filter(|it| it.len() == values.len())
        else {
            let takes = if names.is_empty() {
                "no values".into()
            } else {
                list_of(names.iter().map(|it| format!("`{it}`")), "and")
            };
            return Err(misuse(format!("`{event}` takes {takes}"), "give `fire_with` just those"));
        };
        let arguments = parameters.into_iter().zip(given).map(|(parameter, datum)| self.scalar(parameter, datum));
        let arguments = arguments.collect::<Result<_, _>>()?;
        self.deliver(id, entity, Some(arguments))
    }

    /// The whole campaign as it stands, also if a choice is waiting.
    pub fn save(&mut self) -> Result<Save, Error> {
        self.attempt(|stepper, _| Ok(stepper.save()))
    }

    /// The seed, and the campaign's number.
    pub(crate) fn identity(&self) -> (u64, u64) {
        (self.engine.borrow_dependent().seed, self.engine.borrow_dependent().campaign)
    }

    /// Takes every nation from its player, and tells the observer of any month and firing that are under way.
    pub(crate) fn take_up(&mut self) -> Result<(), Error> {
        self.attempt(|stepper, observer| {
            stepper.cursor.players.clear();
            stepper.introduce(observer);
            Ok(())
        })
    }

    pub(crate) fn look<R>(&mut self, look: impl FnOnce(&View) -> R) -> R {
        self.engine.with_dependent_mut(|_, stepper| look(&stepper.view()))
    }

    fn is_over(&self) -> bool {
        self.date() == self.model().calendar.end_date()
    }

    /// An event is sent if it has `arguments`, even none.
    fn deliver(&mut self, event: EventId, entity: Symbol, arguments: Option<Arguments>) -> Result<bool, Error> {
        if let Some(choice) = self.choice() {
            return Err(misuse(format!("`{}` is waiting for a choice", choice.event), "call `choose` first"));
        } else if self.is_over() {
            return Err(misuse("the campaign is over".into(), "restore a save of it with a later `end`"));
        }
        self.intervene(|executor, cursor| {
            let sender = arguments.map(|arguments| {
                let arguments = executor.state.agenda.arguments.insert(arguments);
                Sender { entity, cause: Cause::Action, firing: None, step: Sender::NO_STEP, arguments }
            });
            let addr = executor.program.layout.addrs[entity.index()];
            executor.offer(cursor, &Arrival { addr, event, sender, after: None })
        })
    }

    fn inspect<R>(&mut self, work: impl FnOnce(&mut Executor<Recorder>) -> R) -> R {
        self.engine.with_dependent_mut(|_, stepper| stepper.execute(&mut (), |executor, _| work(executor)))
    }

    /// Does something that the campaign would not have done by itself.
    fn intervene<R>(
        &mut self,
        work: impl FnOnce(&mut Executor<Recorder>, &mut Cursor) -> Result<R, Fault>,
    ) -> Result<R, Error> {
        self.replay = None;
        self.execute(work)
    }

    fn execute<R>(
        &mut self,
        work: impl FnOnce(&mut Executor<Recorder>, &mut Cursor) -> Result<R, Fault>,
    ) -> Result<R, Error> {
        self.attempt(|stepper, observer| stepper.execute(observer, work))
    }

    /// Works on the campaign unless it has failed, and remembers if it does.
    fn attempt<R>(&mut self, work: impl FnOnce(&mut Stepper, &mut O) -> Result<R, Fault>) -> Result<R, Error> {
        self.failure.clone().map_or(Ok(()), Err)?;
        self.engine.with_dependent_mut(|_, stepper| work(stepper, &mut self.observer)).map_err(|fault| {
            let (model, (seed, campaign)) = (self.engine.borrow_owner().model(), self.identity());
            let replay = self.replay.clone().filter(|_| self.engine.borrow_dependent().cursor.players.is_empty());
            let error = model.error(fault.with_replay(model, seed, campaign, replay).diagnostic);
            self.failure.insert(error).clone()
        })
    }
}

/// The same mod with a save for its start.
pub(crate) fn starting_from(simulator: &Simulator, save: &Save) -> Result<Simulator, Error> {
    recompiled(simulator, save, &Outside::default(), |_| ())
}

/// The same, after an `edit` to its model.
fn recompiled(
    simulator: &Simulator,
    save: &Save,
    outside: &Outside,
    edit: impl FnOnce(&mut Model),
) -> Result<Simulator, Error> {
    let mut model = simulator.model().clone();
    save.fit(&mut model)?;
    model.adopt_saved_state();
    edit(&mut model);
    Ok(Simulator::of(Program::compile_with(model, outside)).with_parameters(simulator.parameters().clone()))
}

fn no_choice() -> Error {
    misuse("no choice is waiting".into(), "`advance` stops at one if a person has `control` of a nation")
}

fn misuse(message: String, help: &str) -> Error {
    Diagnostic::error("session", message).help(help).into()
}

/// Runs the manual's example.
#[cfg(doctest)]
#[doc = include_str!("../../docs/libraries.md")]
struct Manual;
