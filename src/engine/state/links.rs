//! Writes to sets and links. Each write to a link keeps its inverse in step.

use super::State;
use crate::engine::program::{EntityAddr, Program};
use crate::model::{Symbol, Type, VariableId};

impl State {
    /// The number of the set that an entity has in a variable.
    #[inline(always)]
    pub fn set_of(&self, program: &Program, addr: EntityAddr, variable: VariableId) -> f64 {
        let column = program.layout.variables[variable.index()].column;
        if program.model.world.variable(variable).is_local { column.0.into() } else { self.store.get(addr, column) }
    }

    /// Has a set or a link of an entity hold `other`, or no longer. Returns whether that changed anything.
    pub fn link(
        &mut self,
        program: &Program,
        addr: EntityAddr,
        link: VariableId,
        other: EntityAddr,
        holds: bool,
    ) -> bool {
        let Some(inverse) = program.model.world.variable(link).inverse else {
            return self.link_one_way(program, addr, link, other.entity, holds);
        };
        if holds {
            self.make_room(program, addr, link, other);
            self.make_room(program, other, inverse, addr);
        }
        self.link_one_way(program, addr, link, other.entity, holds)
            | self.link_one_way(program, other, inverse, addr.entity, holds)
    }

    /// Empties a link that can hold only one entity, unless that is `kept`.
    pub fn make_room(&mut self, program: &Program, addr: EntityAddr, link: VariableId, kept: EntityAddr) {
        if program.model.world.variable(link).of_type != Type::Set {
            let held = program.layout.find_any(self.store.get(addr, program.layout.variables[link.index()].column));
            if let Some(held) = held.filter(|&held| held != kept) {
                self.link(program, addr, link, held, false);
            }
        }
    }

    fn link_one_way(
        &mut self,
        program: &Program,
        addr: EntityAddr,
        link: VariableId,
        other: Symbol,
        holds: bool,
    ) -> bool {
        let (variable, column) = (program.model.world.variable(link), program.layout.variables[link.index()].column);
        let cell = self.set_of(program, addr, link);
        let (has_changed, cell) = match variable.of_type {
            Type::Set if cell == program.layout.empty_set() => {
                (holds, if holds { self.store.sets.add(&[other]) } else { cell })
            }
            Type::Set => (self.store.sets.put(cell, other, holds), cell),
            _ => ((cell == other.value()) != holds, if holds { other.value() } else { Symbol::NOBODY.value() }),
        };
        if variable.is_local {
            self.store.version += 1;
        } else if has_changed {
            self.write(addr, column, cell);
            self.changes.gains.record((addr.entity, column, other), holds && variable.of_type == Type::Set);
        }
        has_changed
    }
}
