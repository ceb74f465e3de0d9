//! What a front end knows of the game around its scripts. The engine plays without this; proofs and grades need it.

use std::sync::Arc;

use foldhash::{HashMap, HashSet};

use super::{EventId, Expr, ExprKind, KindId, ModifierId, Statement, VariableId};

/// Something that the game does and portent only stands in for, in [`Game::stand_ins`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct StandInId(pub u16);

/// What the answer to a test comes from, besides the state that it reads.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Basis {
    /// Nothing else: it means what the author wrote.
    #[default]
    Exact,
    /// It only approximates what the author asked, so in the game it could come out either way.
    StandIn(StandInId),
    /// It has a word that the front end does not know.
    Unknown,
}

/// State that the game can move, whatever the scripts do.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct GameState {
    pub stand_in: StandInId,
    /// It tells who an entity is, as a culture does, so a test of it is never supposed.
    pub is_identity: bool,
}

/// What the game may do with effects that portent does not play, such as those of peace terms.
#[derive(Clone, Debug)]
pub struct Unplayed {
    pub stand_in: StandInId,
    /// May run for any entity, at any time.
    pub body: Vec<Statement>,
}

/// A procedure that a front end makes, mostly from a mod's files, for scripts to call as they would one of their own.
#[derive(Clone, Debug)]
pub struct Supplied {
    pub name: String,
    /// Of the entity in scope.
    pub kind: KindId,
    /// Locals, which the caller sets.
    pub parameters: Vec<VariableId>,
    /// It uses neither `this` nor `from`.
    pub body: Arc<[Statement]>,
}

/// The default is no game at all: the scripts are the whole world.
#[derive(Clone, Debug, Default)]
pub struct Game {
    pub stand_ins: Vec<String>,
    pub variables: HashMap<VariableId, GameState>,
    pub modifiers: HashMap<ModifierId, GameState>,
    /// The front end's own bookkeeping. It stands in for nothing, but no proof may assume anything of it.
    pub untracked: HashSet<VariableId>,
    pub untracked_markers: HashSet<ModifierId>,
    /// Each says only that the game has looked at the trigger which tests it, and found the rest of that to hold.
    pub notices: HashSet<ModifierId>,
    /// A variable of the world that holds the date, as a [`Day`](super::Day).
    pub today: Option<VariableId>,
    /// The variable that is false for a nation which a person plays.
    pub is_ai: Option<VariableId>,
    /// Variables that a player wants high (1) or low (-1).
    pub rewards: Vec<(VariableId, f64)>,
    pub unplayed: Vec<Unplayed>,
    /// The events that have effects which were left out, each with the option that has them, if one does.
    pub omitted: HashSet<(EventId, Option<u32>)>,
    /// The events that no player sees.
    pub hidden: HashSet<EventId>,
    /// The decisions that a person cannot take by name alone: missions, and those that need a target.
    pub not_on_offer: HashSet<EventId>,
    /// The game has files of its own, which were not loaded.
    pub lacks_base: bool,
    /// Its names mean the same in any capitals.
    pub ignores_case: bool,
    /// No scenario says who plays, so what the nations start with is a guess.
    pub guesses_nations: bool,
    /// Nothing says when a campaign starts.
    pub guesses_start: bool,
}

impl Game {
    /// Whether no front end has described one, so that every rule and every kind of entity is the author's own. A
    /// variable that nothing declares may still be taken for a game's.
    pub fn is_absent(&self) -> bool {
        self.is_ai.is_none()
    }

    /// Whether a test is of one of the [`notices`](Self::notices).
    pub fn is_a_notice(&self, test: &Expr) -> bool {
        matches!(test.kind, ExprKind::HasModifier(marker) if self.notices.contains(&marker))
    }

    pub fn add_stand_in(&mut self, name: String) -> StandInId {
        self.stand_ins.push(name);
        StandInId(self.stand_ins.len() as u16 - 1)
    }

    pub fn name(&self, stand_in: StandInId) -> &str {
        &self.stand_ins[usize::from(stand_in.0)]
    }
}
