//! Runs the analysis on a checked model.

use std::sync::Arc;

use foldhash::HashSet;

use super::{Loaded, Options};
use crate::analysis::{self, Supposing};
use crate::model::{Assumption, Game, GameState, Grade, Model, Month, SUPPOSED, Statement, VariableId, WriteKind};
use crate::source::{Diagnostic, Error, Severity};

/// `diagnostics` are the front end's warnings and notes.
pub fn analyse(mut model: Model, diagnostics: Vec<Diagnostic>, options: &Options) -> Result<Loaded, Error> {
    let (mut notes, warnings): (Vec<_>, _) = diagnostics.into_iter().partition(|it| it.severity == Severity::Note);
    notes.sort_by_key(|note| note.code);
    let events = options.suppose.iter().map(|id| model.event_named(id)).collect::<Result<_, _>>()?;
    if model.game.stand_ins.is_empty() {
        model.game = Arc::new(guesses(&model));
    }
    // What is supposed begins with an action, which must still be to come.
    let next_month = model.progress().map(|saved| Month(saved.at.0 + i32::from(saved.is_rolled)));
    analysis::analyse(&mut model, warnings, &Supposing { events, from: options.suppose_from.max(next_month) });
    list_assumptions(&mut model, options);
    let mut warnings: Vec<Diagnostic> = model.outlook.problems.iter().flat_map(|it| &it.diagnostics).cloned().collect();
    warnings.sort_by_key(|warning| warning.span);
    Ok(Loaded { model, warnings, notes })
}

/// Leaves out the stand-ins that nothing rests on, and adds what was supposed.
fn list_assumptions(model: &mut Model, options: &Options) {
    let asked = model.goals.iter().flat_map(|goal| goal.given.iter().chain([&goal.expr]));
    let mut used: HashSet<&str> =
        analysis::stand_ins(asked, &model.game).into_iter().map(|it| model.game.name(it)).collect();
    for grade in model.events.iter().filter_map(|event| event.grade.as_ref()) {
        if let Grade::Assumed { stand_ins, .. } = grade {
            used.extend(stand_ins.iter().map(String::as_str));
        }
    }
    let is_unused = |name: &str| {
        !model.game.guesses_nations && !used.contains(name) && model.game.stand_ins.iter().any(|it| it == name)
    };
    model.assumptions.retain(|assumption| !is_unused(&assumption.name));

    let mut supposed: Vec<String> = model.outlook.supposed.iter().map(ToString::to_string).collect();
    if supposed.is_empty() && !options.suppose.is_empty() {
        supposed.push("nothing, as no way that the AI could take there tests state that the game moves".into());
    }
    model.assumptions.extend(supposed.into_iter().map(|value| Assumption { name: SUPPOSED.into(), value }));
}

/// No proof may rest on what portent had to guess. A variable that nothing declares or sets is the game's to move.
fn guesses(model: &Model) -> Game {
    let guessed: HashSet<&str> = model.assumptions.iter().map(|it| it.name.as_str()).collect();
    let (guesses_nations, guesses_start) = (guessed.contains("nations"), guessed.contains("start"));
    let mut game = Game { guesses_nations, guesses_start, ..Game::default() };
    if !guesses_nations {
        return game;
    }
    let mut written = HashSet::default();
    Statement::walk_distinct(model.bodies(), |statement| {
        if let Some(WriteKind::Sets(id)) = statement.write_kind() {
            written.insert(id);
        }
    });
    let variables = (0..).map(VariableId).zip(&model.world.variables).filter(|it| !written.contains(&it.0));
    let names = variables.map(|(id, variable)| (id, variable.full_name())).filter(|it| guessed.contains(it.1.as_str()));
    for (id, name) in names.take(u16::MAX.into()) {
        let stand_in = game.add_stand_in(name);
        game.variables.insert(id, GameState { stand_in, is_identity: false });
    }
    game
}
