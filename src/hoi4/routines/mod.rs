//! What the game does to keep its world consistent when an effect moves land, starts a war or changes a government.

mod diplomacy;
mod land;
mod politics;
mod war;

pub use land::one_of;

use super::fields::{Field, Shape};
use super::outline::{Outline, Part};
use super::read::catalog::Catalog;
use super::start::WorldBuilder;
use crate::model::{Expr, StatementKind, Symbol, VariableId};
use crate::paradox::shorthand::*;

/// Statements that many effects share, and the locals that they take.
#[derive(Clone, Default)]
pub struct Procedure {
    pub parameters: Vec<VariableId>,
    pub body: Routine,
}

impl Procedure {
    pub fn call<const N: usize>(&self, arguments: [Expr; N]) -> Statements {
        let bound = self.parameters.iter().zip(arguments).map(|(&local, value)| set(local, value));
        steps(bound.chain([run(&self.body)]))
    }
}

/// Each runs for the country in scope, unless it says otherwise.
#[derive(Default)]
pub struct Routines {
    /// For a state: its new controller.
    pub set_controller: Procedure,
    /// For a state: its new owner, who leaves its controller alone.
    pub set_owner: Procedure,
    /// For a state: its new owner and controller.
    pub transfer: Procedure,
    pub annex: Procedure,
    /// The country to bring to life on its cores.
    pub release: Procedure,
    /// The tag to copy. It leaves the new country, or nobody, in `breakaway`.
    pub found: Procedure,
    pub breakaway: VariableId,
    /// For the world.
    pub redraw: Procedure,
    pub leave_faction: Procedure,
    /// The new member.
    pub enlist: Procedure,
    pub create_faction: Procedure,
    pub lead_faction: Procedure,
    /// The subject, and its level; or nobody, to free it.
    pub subject: Procedure,
    /// The enemy, and whether the war is for all its land.
    pub declare_war: Procedure,
    /// The ally, and its enemy.
    pub join_war: Procedure,
    pub white_peace: Procedure,
    /// The winner.
    pub capitulate: Procedure,
    /// For the world: it ends the enmities whose war is over.
    settle_wars: Procedure,
    /// The new ruling ideology.
    pub govern: Procedure,
    /// It works out the day of the next one.
    pub call_election: Procedure,
    pub hold_election: Procedure,
    /// An ideology, and its new share.
    pub set_popularity: Procedure,
    /// The character, who joins it.
    pub recruit: Procedure,
    /// The character, and the party to give up; or nobody, for all.
    pub step_down: Procedure,
    /// The character, and the party to lead; or nobody, for all that the character can.
    pub promote: Procedure,
    /// The levels of subjects that are puppets.
    pub puppet_levels: Vec<Symbol>,
    pub usual_autonomy: Symbol,
}

struct RoutineBuilder<'b, 's> {
    builder: &'b mut WorldBuilder,
    outline: &'b Outline<'s>,
    done: Routines,
}

impl RoutineBuilder<'_, '_> {
    fn local(&mut self) -> VariableId {
        self.builder.local("entity", &Shape::Text)
    }

    fn locals<const N: usize>(&mut self) -> [VariableId; N] {
        [(); N].map(|()| self.local())
    }

    /// Sets off a hook for the country in scope. History sets off none.
    fn raise(&self, hook: &'static str, from: impl IntoExpr, from_from: impl IntoExpr) -> Statements {
        let fire = |event| statement(StatementKind::Fire(event, None, vec![from.expr(), from_from.expr()]));
        self.outline.id(Part::Hook(hook)).map(|event| when(Field::Started, [fire(event)])).unwrap_or_default()
    }
}

fn procedure<const N: usize>(parameters: [VariableId; N], body: impl IntoIterator<Item = Statements>) -> Procedure {
    Procedure { parameters: parameters.into(), body: steps(body).into() }
}

impl Routines {
    pub fn new(builder: &mut WorldBuilder, outline: &Outline, catalog: &Catalog) -> Self {
        let puppets = catalog.autonomy.iter().filter(|level| *level.1);
        let puppet_levels = puppets.map(|level| builder.world.symbol(level.0)).collect();
        let usual_autonomy = builder.world.symbol(catalog.usual_autonomy);
        let mut routines =
            RoutineBuilder { builder, outline, done: Self { puppet_levels, usual_autonomy, ..Self::default() } };
        // Each calls only those before it.
        routines.control();
        routines.peace();
        routines.diplomacy();
        routines.war();
        routines.politics();
        routines.land();
        routines.done
    }
}
