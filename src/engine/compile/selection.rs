//! Code generation for the sets that loops go through, and for memos.

use fixedbitset::FixedBitSet;
use foldhash::{HashMap, HashSet};

use super::{Assembler, Loop, StructuralKey, Superset, Term};
use crate::engine::program::{Column, ConstantSet, Domain, MemoCode, Op, Selection};
use crate::model::{Aggregate, KindId, Symbol};

/// Keeping a result for each entity pays from about this cost on, and keeping one for all from a small part of it.
const WORTH_A_MEMO: u32 = 48;
const WORTH_A_UNIFORM_MEMO: u32 = 8;

#[derive(Default)]
pub struct Loops {
    pub selections: Vec<Selection>,
    pub constant_sets: Vec<ConstantSet>,
    sets_by_members: HashMap<Box<[Symbol]>, u32>,
    pub memos: Vec<MemoCode>,
    memos_by_term: HashMap<StructuralKey, u32>,
    /// The columns that simultaneous rules write with no log. Until they are known, nothing is memoized.
    pub unlogged: Option<HashSet<(KindId, Column)>>,
}

impl Loops {
    /// Its index. Equal sets share one.
    pub fn constant_set(&mut self, bits: &FixedBitSet) -> u32 {
        *self.sets_by_members.entry(bits.ones().map(Symbol::new).collect()).or_insert_with_key(|members| {
            self.constant_sets.push(ConstantSet { bits: bits.clone(), members: members.clone() });
            self.constant_sets.len() as u32 - 1
        })
    }
}

impl Assembler {
    /// Returns its index.
    pub fn selection(&mut self, over: &Loop) -> u32 {
        let domain = self.domain(&over.set);
        let invariants = (over.first_slot..).zip(&over.invariants).map(|(slot, it)| (slot, self.code(it))).collect();
        let superset = |superset: &Superset| match superset {
            Superset::Set(set) => self.domain(set),
            Superset::Single(id) => Domain::Single(self.code(id)),
        };
        let supersets = over.supersets.iter().map(superset).collect();
        self.loops.selections.push(Selection { domain, invariants, supersets });
        self.loops.selections.len() as u32 - 1
    }

    fn domain(&mut self, set: &Term) -> Domain {
        match set {
            Term::Listed(bits) => Domain::Constant(self.loops.constant_set(bits)),
            &Term::Load { kind: KindId::WORLD, column } => Domain::World(column),
            &Term::Load { column, .. } => Domain::Own(column),
            Term::Named(kind, id, inner) if let Some(column) = inner.as_own_column() => {
                Domain::Named(*kind, self.code(id), column)
            }
            Term::This(inner)
                if let Term::Load { kind, column } = **inner
                    && kind != KindId::WORLD =>
            {
                Domain::Named(kind, self.single(Op::ThisId), column)
            }
            _ => Domain::Computed(self.code(set)),
        }
    }

    /// The index of a memo for a term, if one is possible and would pay. Equal terms share it.
    pub fn memo(&mut self, term: &Term) -> Option<u32> {
        let unlogged = self.loops.unlogged.as_ref()?;
        let is_worth_it = term.cost() >= if term.is_uniform() { WORTH_A_UNIFORM_MEMO } else { WORTH_A_MEMO };
        if !(is_worth_it && term.is_trackable(&|kind, column| unlogged.contains(&(kind, column)))) {
            return None;
        }
        let structural_key = term.structural_key();
        self.loops.memos_by_term.get(&structural_key).copied().or_else(|| {
            self.watch(term);
            let (body, search) = match term {
                Term::Over(how, over) => {
                    let (fold, selection) = (self.fold(*how, &over.body), self.selection(over));
                    (self.single(Op::Over(fold, selection)), (*how == Aggregate::Any).then_some((fold, selection)))
                }
                _ => (self.code(term), None),
            };
            self.loops.memos.push(MemoCode { body, by_scope: term.reads_scope(), by_this: term.reads_this(), search });
            Some(*self.loops.memos_by_term.entry(structural_key).or_insert(self.loops.memos.len() as u32 - 1))
        })
    }
}
