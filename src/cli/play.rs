//! `portent play`: a campaign at the keyboard.

use std::io::{self, BufRead, IsTerminal};
use std::num::NonZeroU64;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use clap::Args;

use super::args::{Input, Questions, question};
use super::terminal::{emit, say, show, show_briefly, with_progress};
use super::{CommandResult, interrupt};
use crate::model::quoted;
use crate::source::{Diagnostic, printable};
use crate::study::play::{Move, Playthrough, Prompt};
use crate::study::{Budget, Sample};
use crate::{Error, Options, Save, Scenario};

const HELP: &str = "  1, 2, ...    take that option
  Enter        play on, or take an event's only option
  take ID      take a decision
  pause        stop for decisions once this event is answered
  until DATE   stop for decisions on that date too
  odds [ID]    what each option, or a decision, does to the odds of the goals
  look, state  show this event again, or how your nation stands
  back         take your last move back
  save FILE    write the campaign to a file, for --resume
  quit         stop, with a command that comes back here
";
const USUAL_CAMPAIGNS: u64 = 1000;
/// For each option, unless `-n` is given.
const PATIENCE: Duration = Duration::from_secs(5);

#[derive(Args)]
pub struct Play {
    /// A scenario (.toml), a mod's folder, or a single script
    #[arg(value_name = "SCENARIO")]
    path: PathBuf,
    /// The nation to play [default: the only one]
    #[arg(long, value_name = "ID")]
    nation: Option<String>,
    /// Which campaign of the seed to play [default: 0, or the one that --resume saved]
    #[arg(long, value_name = "K")]
    campaign: Option<u64>,
    /// Make these moves first, with commas between them, as `quit` prints them
    #[arg(long, value_name = "LIST", value_delimiter = ',')]
    moves: Vec<Move>,
    /// How many campaigns `odds` plays from each option [default: 1000, or as many as take five seconds]
    #[arg(short = 'n', long, value_name = "N")]
    campaigns: Option<NonZeroU64>,
    #[command(flatten)]
    questions: Questions,
    #[command(flatten)]
    input: Input,
}

pub fn play(args: &Play) -> CommandResult {
    let questions = args.questions.ask.iter().map(|text| question(text)).collect();
    let options = Options { questions, nation: args.nation.clone(), ..args.input.options()? };
    let scenario = Scenario::load_with(&args.path, &options)?;
    let model = scenario.model();
    show_briefly(model, true);
    let nation = match (&args.nation, &model.world.nations().collect::<Vec<_>>()[..]) {
        (Some(id), _) => model.nation_named(id)?,
        (None, &[only]) => only,
        (None, _) => {
            let help = format!("name one, as in `--nation {}`", model.world.nation_ids().next().unwrap_or("ID"));
            return Err(Diagnostic::error("unknown-nation", "there are several nations to play").help(help).into());
        }
    };
    let mut game = Playthrough::start(scenario.simulator(), nation, args.input.campaign_to_play(args.campaign))?;
    for (index, next) in args.moves.iter().enumerate() {
        let note = format!("this is move {} of `--moves`; an edit to the mod can change what is on offer", index + 1);
        game.make(next.clone()).inspect_err(|_| say(&format!("note: {note}\n")))?;
    }
    let replay = Arc::new(Mutex::new(game.replay()));
    let at_interrupt = replay.clone();
    _ = ctrlc::set_handler(move || {
        at_interrupt.lock().iter().for_each(|command| say_farewell(command));
        std::process::exit(interrupt::STATUS.into());
    });
    say(&format!("You play {}. `help` lists what can be typed.\n", printable(game.nation())));
    if args.moves.is_empty() {
        emit(None, |out| game.write_news(out))?;
    }
    emit(None, |out| game.write_prompt(out))?;
    while let Some(line) = read_line()? {
        match obey(line.trim(), &mut game, args) {
            Ok(true) => {}
            Ok(false) => break,
            Err(error) => show(&error.diagnostics, &error.sources),
        }
        replay.lock().into_iter().for_each(|mut command| *command = game.replay());
    }
    say_farewell(&game.replay());
    Ok(true)
}

fn say_farewell(replay: &str) {
    say(&format!("\nTo come back here: {replay}\n"));
}

/// `None` at the end of the input.
fn read_line() -> Result<Option<String>, Diagnostic> {
    if io::stdin().is_terminal() {
        say("> ");
    }
    let mut bytes = Vec::new();
    let count = io::stdin().lock().read_until(b'\n', &mut bytes);
    let count = count.map_err(|error| Diagnostic::error("unreadable", format!("cannot read a move: {error}")))?;
    Ok((count > 0).then(|| encoding_rs::UTF_8.decode(&bytes).0.into_owned()))
}

/// Returns whether to go on.
fn obey(line: &str, game: &mut Playthrough, args: &Play) -> Result<bool, Error> {
    let (verb, rest) = line.split_once(char::is_whitespace).map_or((line, ""), |(verb, rest)| (verb, rest.trim()));
    match (verb.to_lowercase().as_str(), rest) {
        ("quit" | "exit", "") => return Ok(false),
        ("", "") if *game.prompt() == Prompt::End => return Ok(false),
        ("help" | "?", "") => say(HELP),
        ("look", "") => emit(None, |out| game.write_prompt(out))?,
        ("state", "") => emit(None, |out| game.write_state(out))?,
        ("back", "") => game.back().and_then(|()| emit(None, |out| game.write_prompt(out)))?,
        ("save", name) => save(game, Path::new(name.trim_matches('"')))?,
        ("odds", decisions) => {
            let decisions: Vec<String> = decisions.split_whitespace().map(String::from).collect();
            let budget = args.campaigns.is_none().then(|| Budget::of_time(PATIENCE));
            let sample = Sample::of(args.campaigns.map_or(USUAL_CAMPAIGNS, NonZeroU64::get));
            let sample = Sample { budget: budget.as_ref(), ..sample };
            let prospects = with_progress(None, sample, |sample| game.prospects(&decisions, sample))?;
            emit(None, |out| prospects.write(out))?;
        }
        _ => {
            let (next, was_waiting) = (line.parse()?, game.prompt().clone());
            let is_put_off = matches!((&next, was_waiting), (Move::Pause | Move::Until(_), Prompt::Choice(_)));
            game.make(next)?;
            match is_put_off {
                true => say("Noted. This event still needs its answer.\n"),
                false => emit(None, |out| game.write_news(out).and_then(|()| game.write_prompt(out)))?,
            }
        }
    }
    Ok(true)
}

fn save(game: &mut Playthrough, path: &Path) -> Result<(), Error> {
    if path.as_os_str().is_empty() {
        return Err(Diagnostic::error("unwritable", "a save needs a name").help("type `save FILE`").into());
    } else if path.exists() && Save::read(path).is_err() {
        let problem = format!("{} is not a save, so it is not written over", path.display());
        return Err(Diagnostic::error("unwritable", problem).help("give it another name").into());
    }
    game.save()?.write(path)?;
    say(&format!("Saved. `--resume {}` goes on from here.\n", quoted(&path.to_string_lossy())));
    Ok(())
}
