//! Turns an event's conditions into a few bits, so that the scheduler can judge them without running any code.
//!
//! An *atom* is a flag, or a comparison of a column with a constant: something whose every change can be seen.
//! Whatever is not built from atoms is left for the expression machine.

use crate::bytecode::{Flag, Term, Test};
use crate::model::Unary;

/// The table of an event's hazards has an entry for every combination of this many atoms.
const MAX_FACTOR_ATOMS: usize = 6;
/// Multiplying out an `or` of `and`s can explode, so it stops here.
const MAX_CLAUSES_OF_AN_OR: usize = 8;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Atom {
    Flag(Flag),
    Test(Test),
}

/// An atom, and the truth that is wanted of it.
pub type Literal = (Atom, bool);

/// Alternatives, of which one must hold.
pub type Clause = Vec<Literal>;

impl Atom {
    pub fn of(term: &Term) -> Option<Self> {
        match *term {
            Term::Flag(flag) => Some(Self::Flag(flag)),
            Term::Test(test) => Some(Self::Test(test)),
            _ => None,
        }
    }
}

/// Clauses that all hold whenever `term` has the `wanted` truth. Clears `exact` unless the converse holds too.
pub fn clauses(term: &Term, wanted: bool, exact: &mut bool) -> Vec<Clause> {
    match term {
        &Term::Constant(value) if (value != 0.0) == wanted => Vec::new(),
        Term::Constant(_) => vec![Vec::new()],
        Term::Unary(Unary::Not, inner) => clauses(inner, !wanted, exact),
        Term::And(parts) | Term::Or(parts) if matches!(term, Term::And(_)) == wanted => {
            parts.iter().flat_map(|part| clauses(part, wanted, exact)).collect()
        }
        Term::And(parts) | Term::Or(parts) => parts.iter().fold(vec![Vec::new()], |product: Vec<Clause>, part| {
            let factor = clauses(part, wanted, exact);
            *exact &= product.len() * factor.len() <= MAX_CLAUSES_OF_AN_OR;
            let joined = product.iter().flat_map(|a| factor.iter().map(move |b| [a.as_slice(), b].concat()));
            joined.take(MAX_CLAUSES_OF_AN_OR).collect()
        }),
        _ => {
            let atom = Atom::of(term);
            *exact &= atom.is_some();
            atom.into_iter().map(|atom| vec![(atom, wanted)]).collect()
        }
    }
}

/// Calls `visit` with the atoms of a condition, and with the parts that are not built from atoms.
pub fn leaves<'t>(term: &'t Term, visit: &mut impl FnMut(&'t Term)) {
    match term {
        Term::Constant(_) => {}
        Term::Unary(Unary::Not, _) | Term::And(_) | Term::Or(_) => term.parts().for_each(|part| leaves(part, visit)),
        _ => visit(term),
    }
}

/// The truth of a condition when `atoms[i]` has the truth of bit `i`; `None` if it reads anything else.
pub fn judge(term: &Term, atoms: &[Atom], bits: usize) -> Option<bool> {
    let mut parts = term.parts().map(|part| judge(part, atoms, bits));
    match term {
        &Term::Constant(value) => Some(value != 0.0),
        Term::Unary(Unary::Not, _) => parts.next()?.map(|truth| !truth),
        Term::And(_) => parts.try_fold(true, |all, truth| Some(all & truth?)),
        Term::Or(_) => parts.try_fold(false, |any, truth| Some(any | truth?)),
        _ => Atom::of(term).and_then(|atom| atoms.iter().position(|known| *known == atom)).map(|i| bits >> i & 1 == 1),
    }
}

/// How to read a pair's bits.
///
/// The lowest bits are the atoms of the factors, and index the table of hazards. Above them each literal of each
/// clause has a bit. A clause of several is followed by a spare bit, and adding `fill` carries into that bit exactly
/// when one of them holds, so all the clauses are judged at once.
#[derive(Clone, Copy, Debug, Default)]
pub struct Signature {
    factors: u32,
    fill: u32,
    required: u32,
    gates: u32,
    /// The literals of the gates.
    hinges: u32,
}

impl Signature {
    #[inline(always)]
    pub fn passes(&self, bits: u32) -> bool {
        (bits + self.fill) & self.required == self.required
    }

    #[inline(always)]
    pub fn gates_open(&self, bits: u32) -> bool {
        (bits + self.fill) & self.gates == self.gates
    }

    #[inline(always)]
    pub fn touches_a_gate(&self, mask: u32) -> bool {
        mask & self.hinges != 0
    }

    #[inline(always)]
    pub fn combination(&self, bits: u32) -> u32 {
        bits & self.factors
    }
}

/// Hands out the bits of a [`Signature`].
#[derive(Default)]
pub struct SignatureBuilder {
    pub signature: Signature,
    pub factor_atoms: Vec<Atom>,
    /// Each literal that has a bit, and that bit.
    pub literals: Vec<(Literal, u32)>,
    used: u32,
}

impl SignatureBuilder {
    /// Starts with bits for as many of the factors' atoms as fit.
    pub fn new<'t>(whens: impl Iterator<Item = &'t Term>) -> Self {
        let mut builder = Self::default();
        for when in whens {
            leaves(when, &mut |leaf| {
                let new = Atom::of(leaf).filter(|atom| !builder.factor_atoms.contains(atom));
                if let Some(atom) = new.filter(|_| builder.factor_atoms.len() < MAX_FACTOR_ATOMS) {
                    builder.factor_atoms.push(atom);
                    builder.signature.factors |= builder.take((atom, true));
                }
            });
        }
        builder
    }

    /// Returns whether there was room. A pair sleeps while a clause that `is_gate` fails.
    pub fn require(&mut self, clause: &Clause, is_gate: bool) -> bool {
        let spare = usize::from(clause.len() != 1);
        if self.used as usize + clause.len() + spare > u32::BITS as usize {
            return false;
        }
        let mut verdict = clause.iter().fold(0, |field, &literal| field | self.take(literal));
        self.signature.hinges |= if is_gate { verdict } else { 0 };
        if spare == 1 {
            self.signature.fill |= verdict;
            verdict = 1 << self.used;
            self.used += 1;
        }
        self.signature.required |= verdict;
        self.signature.gates |= if is_gate { verdict } else { 0 };
        true
    }

    fn take(&mut self, literal: Literal) -> u32 {
        let bit = 1 << self.used;
        self.used += 1;
        self.literals.push((literal, bit));
        bit
    }
}
