//! A campaign that a person plays as one nation. Its seed and their moves decide all of it.

use std::fmt;
use std::str::FromStr;

use foldhash::HashSet;

use super::chronicle::{Chronicle, Log};
use super::{GoalOdds, Odds, Sample};
use crate::load::parse_date;
use crate::model::{Date, Event, Model, Month, Role, Statement, Symbol, Value, WriteKind};
use crate::save::Save;
use crate::session::{Choice, Datum, Session, Stop, starting_from};
use crate::sim::Simulator;
use crate::source::{Diagnostic, Error};

/// Something that a player does. It is read and written as it is typed.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Move {
    /// `2`: takes an option, counting those on offer from 1.
    Choose(usize),
    /// `take ID`: takes a decision.
    Take(String),
    /// `go`: plays on, by the only option if an event has but one.
    Go,
    /// `pause`: stops as soon as no event is waiting.
    Pause,
    /// `until DATE`: stops at a date as well.
    Until(Date),
}

impl FromStr for Move {
    type Err = Diagnostic;

    fn from_str(text: &str) -> Result<Self, Diagnostic> {
        let (verb, rest) = text.trim().split_once(char::is_whitespace).unwrap_or((text.trim(), ""));
        match (verb.to_lowercase().as_str(), rest.trim()) {
            ("go" | "", "") => Ok(Self::Go),
            ("pause", "") => Ok(Self::Pause),
            ("take", id) if !id.is_empty() => Ok(Self::Take(id.into())),
            ("until", date) => {
                parse_date(date).map(Self::Until).map_err(|it| Diagnostic::error("date", it.to_string()))
            }
            (number, "") if let Ok(number) = number.parse() => Ok(Self::Choose(number)),
            _ => Err(refusal(format!("`{}` is not a move", text.trim()), "`help` lists what can be typed")),
        }
    }
}

impl fmt::Display for Move {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Choose(number) => write!(f, "{number}"),
            Self::Take(id) => write!(f, "take {id}"),
            Self::Go => f.write_str("go"),
            Self::Pause => f.write_str("pause"),
            Self::Until(date) => write!(f, "until {date}"),
        }
    }
}

/// What a campaign is waiting for.
#[derive(Clone, Debug, PartialEq)]
pub enum Prompt {
    /// An answer to an event.
    Choice(Choice),
    /// Nothing, but these decisions can be taken.
    Pause(Vec<String>),
    /// It is over.
    End,
}

/// The odds of the goals after each of some moves, on the same dice.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Prospects {
    /// How many were played from each.
    pub campaigns: u64,
    /// Each move, with the answer to each goal.
    pub moves: Vec<(Move, Vec<GoalOdds>)>,
}

/// One campaign, with a person in charge of one nation.
pub struct Playthrough<'s> {
    simulator: &'s Simulator,
    /// The same mod, with the nation marked as a person's if its game can ask.
    marked: Simulator,
    campaign: Option<u64>,
    first_nation: Symbol,
    moves: Vec<Move>,
    position: Position<'s>,
}

struct Position<'s> {
    session: Session<Log<'s>>,
    /// It changes when a game has the player change tags.
    nation: Symbol,
    prompt: Prompt,
    stop_at: Option<Date>,
    /// The decisions that the player has been shown.
    known: HashSet<String>,
    /// The first row of the log that the latest move had a part in.
    news_from: usize,
}

impl<'s> Playthrough<'s> {
    /// Plays as far as the first prompt. With no `campaign`, it is the one that the scenario was resumed from.
    pub fn start(simulator: &'s Simulator, nation: Symbol, campaign: Option<u64>) -> Result<Self, Error> {
        let marked = simulator.model().game.is_ai.map_or_else(
            || simulator.clone(),
            |is_ai| {
                let mut model = simulator.model().clone();
                model.world.entities[nation.index()].values.push((is_ai, Value::Scalar(0.0)));
                Simulator::new(model)
            },
        );
        let position = Position::first(simulator.model(), &marked, nation, campaign)?;
        Ok(Self { simulator, marked, campaign, first_nation: nation, moves: Vec::new(), position })
    }

    /// What is being played.
    pub fn model(&self) -> &'s Model {
        self.simulator.model()
    }

    /// The id of the player's nation.
    pub fn nation(&self) -> &'s str {
        self.model().world.text(self.position.nation)
    }

    /// The present moment.
    pub fn date(&self) -> Date {
        self.position.session.date()
    }

    /// What it is waiting for.
    pub fn prompt(&self) -> &Prompt {
        &self.position.prompt
    }

    /// Those made so far, less any that were taken back.
    pub fn moves(&self) -> &[Move] {
        &self.moves
    }

    /// Makes a move, and plays on to the next prompt. One that is refused changes nothing.
    pub fn make(&mut self, next: Move) -> Result<(), Error> {
        self.position.check(&next)?;
        self.moves.push(next.clone());
        self.position.make(&next)
    }

    /// Takes the latest move back, by playing the others again.
    pub fn back(&mut self) -> Result<(), Error> {
        self.moves.pop().ok_or_else(|| refusal("there is no move to take back".into(), "make one first"))?;
        self.position = Position::first(self.model(), &self.marked, self.first_nation, self.campaign)?;
        self.moves.iter().try_for_each(|earlier| self.position.make(earlier))
    }

    /// A command that plays the same campaign up to here.
    pub fn replay(&self) -> String {
        let (model, campaign) = (self.model(), self.campaign.map(|number| number.to_string()));
        let moves = self.moves.iter().map(Move::to_string).collect::<Vec<_>>().join(",");
        let mut arguments = vec!["--nation", model.world.text(self.first_nation)];
        arguments.extend(campaign.iter().flat_map(|number| ["--campaign", number]));
        arguments.extend(model.origin.questions.iter().flat_map(|question| ["--ask", question]));
        arguments.extend(if moves.is_empty() { vec![] } else { vec!["--moves", &moves] });
        match campaign {
            Some(_) => model.command("play", &arguments),
            None => model.origin.unseeded_command("play", &arguments),
        }
    }

    /// The campaign as it stands, for `--resume`.
    pub fn save(&mut self) -> Result<Save, Error> {
        self.saved_after(&Move::Pause)
    }

    /// Reads what has happened to the player since their latest move, and how their nation stands, less all secrets.
    pub fn read<R>(&mut self, read: impl FnOnce(&Chronicle<'s>) -> R) -> R {
        let (model, Position { session, nation, news_from, .. }) = (self.simulator.model(), &mut self.position);
        Chronicle::so_far(model, session, *news_from, |chronicle| {
            chronicle.selection.nations = vec![*nation];
            chronicle.leave_out(&written_only_in_secret(model));
            read(chronicle)
        })
    }

    /// The odds of the goals after each option on offer; or else after taking each of these decisions, and none. The AI
    /// plays the rest. A sample's budget is for the first, and the others play as many campaigns as that did.
    pub fn prospects(&mut self, decisions: &[String], sample: &Sample) -> Result<Prospects, Error> {
        if self.model().goals.is_empty() {
            let help = "give the scenario a `[[goal]]`, or start with `--ask CONDITION`";
            return Err(refusal("there is no goal to give the odds of".into(), help).into());
        }
        let moves: Vec<Move> = match self.prompt() {
            Prompt::Choice(choice) if decisions.is_empty() => (1..=choice.options.len()).map(Move::Choose).collect(),
            _ => decisions.iter().cloned().map(Move::Take).chain([Move::Go]).collect(),
        };
        moves.iter().try_for_each(|it| self.position.check(it))?;
        let (mut sample, mut answers) = (sample.clone(), Vec::new());
        for next in moves {
            let resumed = starting_from(self.simulator, &self.saved_after(&next)?)?;
            let odds = Odds::measure(&resumed, &sample)?;
            sample = Sample { budget: None, ..sample.over(0..odds.campaigns) };
            answers.push((next, odds.goals));
        }
        Ok(Prospects { campaigns: sample.count(), moves: answers })
    }

    /// In a save the nation is the AI's again, or a study from it would have it take no decision.
    fn saved_after(&mut self, next: &Move) -> Result<Save, Error> {
        let (model, nation) = (self.model(), self.nation());
        let mut copy = Session::restore(&self.marked, &self.position.session.save()?)?;
        match (next, self.prompt()) {
            (Move::Choose(number), Prompt::Choice(choice)) => copy.choose(choice.options[number - 1].0)?,
            (Move::Take(id), _) => copy.take_decision(nation, id)?,
            _ => {}
        }
        model.game.is_ai.iter().try_for_each(|&it| copy.set(nation, &model.world.variable(it).name, true))?;
        copy.control(nation, false)?;
        copy.save()
    }
}

impl<'s> Position<'s> {
    fn first(model: &'s Model, marked: &Simulator, nation: Symbol, campaign: Option<u64>) -> Result<Self, Error> {
        let session = campaign.map_or_else(|| Session::resume(marked), |number| Session::new(marked, number));
        let mut session = session.observed_by(Log::new(model));
        session.take_up()?;
        session.control(model.world.text(nation), true)?;
        let mut position =
            Self { session, nation, prompt: Prompt::End, stop_at: None, known: HashSet::default(), news_from: 0 };
        position.play_on().map(|()| position)
    }

    fn check(&self, next: &Move) -> Result<(), Diagnostic> {
        let (problem, help) = match (next, &self.prompt) {
            (_, Prompt::End) => ("the campaign is over".into(), "`back` takes a move back".into()),
            (Move::Choose(number), Prompt::Choice(it)) if (1..=it.options.len()).contains(number) => return Ok(()),
            (Move::Choose(_) | Move::Go, Prompt::Choice(it)) if *next != Move::Go || it.options.len() > 1 => {
                ("this event needs one of its options".into(), format!("type a number from 1 to {}", it.options.len()))
            }
            (Move::Choose(_), _) => {
                ("no event is waiting".into(), "`take ID` takes a decision, and `go` plays on".into())
            }
            (Move::Take(_), Prompt::Choice(_)) => {
                ("an event is waiting".into(), "type `pause` and answer it; you can then take decisions".into())
            }
            (Move::Take(id), Prompt::Pause(open)) if !open.contains(id) => {
                (format!("`{id}` is not a decision that can be taken now"), "`look` lists those that can".into())
            }
            (Move::Until(date), _) if *date <= self.session.date() => {
                (format!("it is already {}", self.session.date()), String::from("give a later date"))
            }
            _ => return Ok(()),
        };
        Err(refusal(problem, &help))
    }

    /// The move has been checked.
    fn make(&mut self, next: &Move) -> Result<(), Error> {
        let prompt = std::mem::replace(&mut self.prompt, Prompt::End);
        let (now, log) = (self.session.date(), self.session.observer());
        self.news_from = if matches!(prompt, Prompt::Choice(_)) { log.latest_choice } else { log.rows.len() };
        match (next, prompt) {
            (Move::Choose(number), Prompt::Choice(choice)) => self.session.choose(choice.options[number - 1].0)?,
            (Move::Go, Prompt::Choice(choice)) => self.session.choose(choice.options[0].0)?,
            (Move::Take(id), _) => {
                self.session.take_decision(&self.id(), id)?;
                self.stop_at = Some(now);
            }
            (Move::Pause, _) => self.stop_at = Some(now),
            (Move::Until(date), _) => self.stop_at = Some(*date),
            _ => {}
        }
        self.play_on()
    }

    /// Decisions are looked at after each answer and as each month starts, and a new one is a reason to stop.
    fn play_on(&mut self) -> Result<(), Error> {
        let mut until = self.session.date();
        self.prompt = loop {
            match self.session.advance_to(until)? {
                Stop::Choice(choice) if self.is_shown(&choice.event) => break Prompt::Choice(choice),
                Stop::Choice(_) => self.session.let_ai_choose()?,
                Stop::End => break Prompt::End,
                Stop::Date => {
                    self.follow_a_change_of_tag()?;
                    let open = self.decisions()?;
                    let is_new = open.iter().filter(|&id| self.known.insert(id.clone())).count() > 0;
                    if self.stop_at.take_if(|date| *date <= until).is_some() || is_new {
                        break Prompt::Pause(open);
                    }
                    let next_month = Date { month: Month(until.month.0 + 1), tick: 0 };
                    until = self.stop_at.map_or(next_month, |date| date.min(next_month));
                }
            }
        };
        Ok(())
    }

    fn id(&self) -> String {
        self.session.model().world.text(self.nation).to_owned()
    }

    fn is_shown(&self, event: &str) -> bool {
        let model = self.session.model();
        model.find_event(event).is_some_and(|id| !model.game.hidden.contains(&id) && is_for_players(model.event(id)))
    }

    fn decisions(&mut self) -> Result<Vec<String>, Error> {
        let id = self.id();
        if self.session.get(&id, "exists")? == Datum::Boolean(false) {
            return Ok(Vec::new());
        }
        let (mut open, model) = (self.session.decisions(&id)?, self.session.model());
        open.retain(|it| model.find_event(it).is_some_and(|it| !model.game.not_on_offer.contains(&it)));
        Ok(open)
    }

    fn follow_a_change_of_tag(&mut self) -> Result<(), Error> {
        let Some(is_ai) = self.session.model().game.is_ai else { return Ok(()) };
        let mut nations = [self.nation].into_iter().chain(self.session.model().world.nations());
        let played = self.session.look(|view| nations.find(|&it| view.value(it, is_ai) == Value::Scalar(0.0)));
        if let Some(played) = played.filter(|&it| it != self.nation) {
            self.session.control(&self.id(), false)?;
            self.nation = played;
            self.session.control(&self.id(), true)?;
        }
        Ok(())
    }
}

/// Of a front end's own events, only those with a title are: a focus tree, or what a stand-in announces.
pub(crate) fn is_for_players(event: &Event) -> bool {
    event.role != Role::Outcome && (event.role != Role::Internal || event.title.is_some())
}

/// The names of the variables and the modifiers that only secret effects write.
fn written_only_in_secret(model: &Model) -> HashSet<&str> {
    let written = |bodies: Vec<&[Statement]>| {
        let mut names = HashSet::default();
        Statement::walk_distinct(bodies.into_iter(), |statement| match statement.write_kind() {
            Some(WriteKind::Sets(variable)) => _ = names.insert(model.world.variable(variable).name.as_str()),
            Some(WriteKind::Adds(modifier)) => _ = names.insert(model.world.modifier_name(modifier)),
            _ => {}
        });
        names
    };
    let parts = model.events.iter().flat_map(|event| event.parts().map(|part| event.bodies_of(part)[1]));
    let secret: Vec<&[Statement]> = parts.filter(|body| !body.is_empty()).collect();
    if secret.is_empty() {
        return HashSet::default();
    }
    let starts: HashSet<*const Statement> = secret.iter().map(|body| body.as_ptr()).collect();
    let open = written(model.bodies().filter(|body| !starts.contains(&body.as_ptr())).collect());
    written(secret).into_iter().filter(|name| !open.contains(name)).collect()
}

fn refusal(problem: String, help: &str) -> Diagnostic {
    Diagnostic::error("move", problem).help(help)
}
