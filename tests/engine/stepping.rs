//! Plays a campaign in pieces, through saves, and insists that it comes out as it does unbroken.

use portent::model::{Date, Month, Symbol, TICKS_PER_MONTH};
use portent::session::Stop;
use portent::sim::{Campaign, Change, Firing, Lapse, Observer, View};
use portent::{Error, Save, Scenario, Session};
use rand::prelude::*;
use rand_chacha::ChaCha8Rng;

/// All that an observer is told of firings, in words.
#[derive(Default)]
pub struct Log(pub Vec<String>);

impl Observer for Log {
    fn lapsed(&mut self, lapse: &Lapse, _: &mut View) {
        self.0.push(format!("{lapse:?}"));
    }

    fn fired(&mut self, firing: &Firing) {
        self.0.push(format!("{firing:?}"));
    }

    fn chose(&mut self, firing: &Firing, option: u32, overruled: bool) {
        self.0.push(format!("{} chose {option} {overruled}", firing.number));
    }

    fn acting(&mut self, action: usize, entity: Symbol) {
        self.0.push(format!("action {action} for {entity:?}"));
    }

    fn changed(&mut self, firing: Option<u64>, secret: bool, entity: Symbol, change: Change) {
        self.0.push(format!("{firing:?} {secret} {entity:?} {change:?}"));
    }
}

#[track_caller]
pub fn assert_same(ours: &Log, theirs: &Log) {
    (0..).zip(ours.0.iter().zip(&theirs.0)).for_each(|(row, (ours, theirs))| assert_eq!(ours, theirs, "row {row}"));
    assert_eq!(ours.0.len(), theirs.0.len());
}

/// What a run in pieces came to.
pub struct Pieces {
    log: Log,
    /// The save at the end, or the message of the error that came first.
    end: Result<Vec<u8>, String>,
    pub saves_at_choices: usize,
}

/// People play the `players`, and choose by the seed. Apart from that, the seed says where to stop, and `odds` how
/// often to go on from a save there.
fn play(scenario: &Scenario, players: &[&str], seed: u64, odds: f64) -> Pieces {
    let (mut session, calendar) = (scenario.session(seed % 3).observed_by(Log::default()), scenario.model().calendar);
    let [mut person, mut breaks] = [0, 1].map(|stream| ChaCha8Rng::seed_from_u64(seed ^ stream));
    players.iter().for_each(|nation| session.control(nation, true).unwrap());
    let (mut saves, mut saves_at_choices) = (0, 0);
    let mut step = |session: &mut Session<Log>| -> Result<Stop, Error> {
        let month = Month(session.date().month.0 + breaks.random_range(0..2 + calendar.months as i32 / 4));
        let tick = if breaks.random_bool(0.5) { breaks.random_range(0..TICKS_PER_MONTH) } else { 0 };
        let stop = if odds > 0.0 { session.advance_to(Date { month, tick })? } else { session.advance()? };
        // A mod may have a great many choices, and each restoring compiles it.
        if saves < 12 && breaks.random_bool(odds) {
            let (bytes, log) = (session.save()?.to_bytes(), std::mem::take(session.observer()));
            *session = scenario.restore(&Save::from_bytes(&bytes).unwrap()).unwrap().observed_by(log);
            assert_eq!(session.notes(), [""; 0]);
            assert!(session.save()?.to_bytes() == bytes, "a restored session saves something else");
            (saves, saves_at_choices) = (saves + 1, saves_at_choices + usize::from(session.choice().is_some()));
        }
        if let Stop::Choice(choice) = &stop {
            assert_eq!(session.choice().as_ref(), Some(choice));
            match choice.options.choose(&mut person).filter(|_| person.random_bool(0.8)) {
                Some(option) => session.choose(option.0)?,
                None => session.let_ai_choose()?,
            }
        }
        Ok(stop)
    };
    while step(&mut session).is_ok_and(|stop| stop != Stop::End) {}
    let end = session.save().map(|save| save.to_bytes()).map_err(|error| error.diagnostics[0].message.clone());
    Pieces { log: session.without_observer().1, end, saves_at_choices }
}

/// With no players, the unbroken campaign is that of the ordinary engine.
pub fn assert_saves_change_nothing(scenario: &Scenario, players: &[&str], seed: u64) -> Pieces {
    let (unbroken, broken) = (play(scenario, players, seed, 0.0), play(scenario, players, seed, 0.5));
    assert_same(&broken.log, &unbroken.log);
    assert_eq!(broken.end.as_ref().err(), unbroken.end.as_ref().err());
    assert!(broken.end == unbroken.end, "the states at the end differ");
    if players.is_empty() {
        let mut log = Log::default();
        let error = Campaign::new(scenario.simulator()).play(scenario.model().seed, seed % 3, &mut log).err();
        assert_same(&unbroken.log, &log);
        assert_eq!(error.map(|error| error.diagnostic.message.clone()), unbroken.end.err());
    }
    broken
}
