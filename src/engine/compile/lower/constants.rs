//! What is known of the variables when compiling: which ones nothing writes, and what they start with.

use fixedbitset::FixedBitSet;

use super::Lowering;
use crate::engine::compile::{RangeTest, Term};
use crate::engine::program::{Column, Meaning, WrittenBy};
use crate::model::{KindId, Symbol, Type, Unary, Value, VariableId};

impl<'m> Lowering<'m> {
    /// The variable in a column, if it keeps its starting values.
    fn unchanging(&self, kind: KindId, column: Column) -> Option<VariableId> {
        let info = self.layout.info(kind, column);
        let Meaning::Variable(variable) = info.meaning else { return None };
        (info.writer == WrittenBy::Nothing && self.model.world.variable(variable).per.is_none()).then_some(variable)
    }

    /// The value of a variable of the world, if it never changes.
    pub(super) fn constant(&self, term: &Term) -> Option<&'m Value> {
        let Term::Load { kind: KindId::WORLD, column } = *term else { return None };
        Some(self.model.world.starting_value(Symbol::NOBODY, self.unchanging(KindId::WORLD, column)?))
    }

    /// A set of entities, as bits by symbol.
    pub fn bits(&self, members: impl IntoIterator<Item = Symbol>) -> FixedBitSet {
        let mut bits = FixedBitSet::new();
        members.into_iter().for_each(|member| bits.grow_and_insert(member.index()));
        bits
    }

    /// Those of `among` for which a condition holds, if that can never change. They are all of one kind.
    pub fn always_passing(&mut self, term: &Term, among: &FixedBitSet) -> Option<FixedBitSet> {
        let mut passing = among.clone();
        match term {
            &Term::RangeTest(RangeTest { column: Column::ID, low, high, .. }) if low == high => {
                passing.clear();
                passing.extend(Some(low as usize).filter(|&id| among.contains(id)));
            }
            Term::Has(set, member) if **member == Term::ID => {
                let Value::Set(members) = self.constant(set)? else { return None };
                passing.intersect_with(&self.bits(members.iter().copied()));
            }
            Term::Unary(Unary::Not, inner) => passing.difference_with(&self.always_passing(inner, among)?),
            Term::And(parts) => {
                for part in parts {
                    passing = self.always_passing(part, &passing)?;
                }
            }
            Term::Or(parts) => {
                passing.clear();
                for part in parts {
                    passing.union_with(&self.always_passing(part, among)?);
                }
            }
            _ => passing.intersect_with(self.passing_test(term)?),
        }
        Some(passing)
    }

    /// The same, for one test of a variable. Numbers are left out, as a mod has too many different tests of those.
    fn passing_test(&mut self, test: &Term) -> Option<&FixedBitSet> {
        let (tested, low, high) = match test {
            Term::RangeTest(range) => (test, range.low, range.high),
            Term::Has(set, member) => (&**set, member.as_constant()?, 0.0),
            _ => return None,
        };
        let (kind, column) = tested.reads().filter(|read| read.0 != KindId::WORLD)?;
        let world = &self.model.world;
        let variable = self.unchanging(kind, column).filter(|&it| world.variable(it).of_type != Type::Number)?;
        let passes = |member: &Symbol| match world.starting_value(*member, variable) {
            Value::Scalar(value) => (low..=high).contains(value),
            Value::Set(members) => members.contains(&Symbol::from_value(low)),
            _ => false,
        };
        let key = test.structural_key();
        if !self.tests.contains_key(&key) {
            self.tests.insert(key.clone(), self.bits(world.kind(kind).members().filter(passes)));
        }
        self.tests.get(&key)
    }

    /// A guess at how many members a loop over a set will find, from the sets at the start. Large sets count for more,
    /// as they change more often.
    pub(super) fn usual_size(&mut self, set: &Term) -> u32 {
        const FEW: u32 = 4;
        let (kind, column) = match set {
            Term::Listed(bits) => return bits.count_ones(..) as u32,
            Term::This(inner) | Term::Named(_, _, inner) => return self.usual_size(inner),
            &Term::Load { kind, column } => (kind, column),
            _ => return FEW,
        };
        let (world, Meaning::Variable(variable)) = (&self.model.world, self.layout.info(kind, column).meaning) else {
            return FEW;
        };
        *self.sizes.entry(variable).or_insert_with(|| {
            let holders = world.kind(kind).members().chain((kind == KindId::WORLD).then_some(Symbol::NOBODY));
            let size = |holder: Symbol| match world.starting_value(holder, variable) {
                Value::Set(members) => members.len() as u64,
                _ => 0,
            };
            let (sum, squares) = holders.map(size).fold((0, 0), |(sum, squares), it| (sum + it, squares + it * it));
            FEW.max((squares / sum.max(1)) as u32)
        })
    }
}
