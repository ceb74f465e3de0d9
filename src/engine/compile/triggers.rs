//! Normalises each trigger into a formula over atoms.

use std::ops::Range;

use fixedbitset::FixedBitSet;
use foldhash::HashMap;
use indexmap::IndexSet;

use super::{Emitter, LaneRole, RangeTest, ResultKind, ScopeInfo, StructuralKey, Term};
use crate::engine::program::{Atom, Column, Meaning, Predicate, Tracking, WrittenBy};
use crate::model::{Admission, EventId, KindId, Symbol, Trigger, Type, Unary};
use crate::source::Span;

/// One of a list of things that must all hold.
#[derive(Debug)]
pub enum Conjunct {
    Is(Atom, bool),
    NotAll(Vec<Conjunct>),
}

impl Conjunct {
    pub fn visit(&self, visit: &mut impl FnMut(Atom)) {
        match self {
            &Self::Is(atom, _) => visit(atom),
            Self::NotAll(conjuncts) => conjuncts.iter().for_each(|conjunct| conjunct.visit(visit)),
        }
    }

    pub fn reads(&self, test: &impl Fn(Atom) -> bool) -> bool {
        let mut found = false;
        self.visit(&mut |atom| found |= test(atom));
        found
    }
}

#[derive(Clone, Copy, Debug)]
pub enum FactorValue {
    Constant(f64),
    Predicate(u32),
}

impl FactorValue {
    pub fn predicate(self) -> Option<u32> {
        if let Self::Predicate(number) = self { Some(number) } else { None }
    }
}

/// One event's trigger.
pub struct TriggerIr {
    pub event: EventId,
    pub condition: Vec<Conjunct>,
    pub factors: Vec<(Vec<Conjunct>, FactorValue)>,
    pub entities: Range<u32>,
}

/// The monthly or the daily triggers of one kind of entity.
#[derive(Default)]
pub struct KindTriggers {
    pub kind: KindId,
    pub is_daily: bool,
    pub all: Vec<TriggerIr>,
    pub predicates: Vec<Predicate>,
    /// By predicate: roughly what it costs to evaluate.
    pub costs: Vec<u32>,
    pub readers: [Vec<Vec<u32>>; 2],
    pub text_columns: IndexSet<Column>,
}

impl KindTriggers {
    /// Call once the layout knows what writes each column.
    pub fn new(emitter: &mut Emitter, kind: KindId, is_daily: bool) -> Self {
        let (model, triggers) = (emitter.lowering.model, Self { kind, is_daily, ..Self::default() });
        let members = emitter.lowering.bits(model.world.kind(kind).members());
        let mut normalizer = Normalizer { emitter, triggers, members, by_key: HashMap::default(), written: Vec::new() };
        let events = (0..).map(EventId).zip(&model.events);
        events
            .filter(|(_, it)| it.kind == kind && it.is_daily() == is_daily)
            .for_each(|(id, _)| normalizer.trigger(id));
        normalizer.triggers
    }
}

/// What a predicate is for. Only a condition's result is cached as a bit.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Role {
    Value,
    Condition,
    /// A condition on the entity of this kind that a column names.
    Linked(Column, KindId),
}

struct Normalizer<'e, 'm> {
    /// For a profile: each part of the present trigger, with its place.
    written: Vec<(Term, Span)>,
    emitter: &'e mut Emitter<'m>,
    triggers: KindTriggers,
    members: FixedBitSet,
    by_key: HashMap<(StructuralKey, Role), u32>,
}

impl Normalizer<'_, '_> {
    fn trigger(&mut self, event: EventId) {
        let lowering = &mut self.emitter.lowering;
        let (willing, factors) = match &lowering.model.event(event).trigger {
            Trigger::FiredOnly => return,
            _ if lowering.model.event(event).is_polled => return,
            Trigger::Mtth(mtth) => (Term::TRUE, mtth.factors.as_slice()),
            Trigger::Decision { willing } => (lowering.term(willing, ScopeInfo::UNPROMPTED), [].as_slice()),
        };
        if self.emitter.assembler.places.is_some() {
            let declared = lowering.model.event(event);
            let will = if let Trigger::Decision { willing } = &declared.trigger { Some(willing) } else { None };
            self.written.clear();
            self.emitter.assembler.place = declared.eligibility.span;
            for expr in factors.iter().flat_map(|it| [&it.when, &it.value]).chain(will).chain([&declared.eligibility]) {
                expr.walk(&mut |part| self.written.push((lowering.term(part, ScopeInfo::UNPROMPTED), part.span)));
            }
        }
        let condition = Term::all([lowering.allowed(event, Admission::USUAL, ScopeInfo::UNPROMPTED), willing]);
        let factors = factors.iter().map(|factor| {
            let [when, value] =
                [&factor.when, &factor.value].map(|it| self.emitter.lowering.term(it, ScopeInfo::UNPROMPTED));
            let amount = value
                .as_constant()
                .map_or_else(|| FactorValue::Predicate(self.predicate(&value, Role::Value)), FactorValue::Constant);
            (self.conjuncts(&when, true), amount)
        });
        let factors = factors.collect();
        // An `or` of several cases, each for an entity of its own, lets only those few through the gate.
        let named = condition.named_ids().map(|ids| self.among(&self.emitter.lowering.bits(ids), true));
        let condition = named.into_iter().chain(self.conjuncts(&condition, true)).collect();
        let condition = self.merged(condition);
        let entities = match condition.first() {
            Some(&Conjunct::Is(Atom::Among(set), true)) => {
                let members = &self.emitter.assembler.loops.constant_sets[set as usize].members;
                members.first().zip(members.last()).map_or(0..0, |(first, last)| first.0..last.0 + 1)
            }
            _ => self.emitter.lowering.layout.kind(self.triggers.kind).members.clone(),
        };
        self.triggers.all.push(TriggerIr { event, condition, factors, entities });
    }

    /// What holds exactly when `term` has the `wanted` truth.
    fn conjuncts(&mut self, term: &Term, wanted: bool) -> Vec<Conjunct> {
        self.conjuncts_as(Role::Condition, term, wanted)
    }

    fn conjuncts_as(&mut self, role: Role, term: &Term, wanted: bool) -> Vec<Conjunct> {
        let only = |atom: Atom| (vec![Conjunct::Is(atom, true)], true);
        let (conjuncts, truth) = match term {
            &Term::Constant(value) => (Vec::new(), value != 0.0),
            Term::Unary(Unary::Not, inner) => return self.conjuncts_as(role, inner, !wanted),
            Term::And(parts) | Term::Or(parts) => {
                let truth = matches!(term, Term::And(_));
                let conjuncts = parts.iter().flat_map(|part| self.conjuncts_as(role, part, truth)).collect();
                (self.merged(conjuncts), truth)
            }
            _ if let Role::Linked(column, kind) = role => {
                let link = Box::new(Term::Load { kind: self.triggers.kind, column });
                match term {
                    _ if term.is_uniform() => return self.conjuncts(term, wanted),
                    _ if term.reads_this() => only(Atom::Predicate(
                        self.predicate(&Term::Named(kind, link, term.clone().into()), Role::Condition),
                    )),
                    _ if let Some(&[id]) = term.named_ids().as_deref()
                        && self.emitter.lowering.layout.kind(kind).members.contains(&id.0) =>
                    {
                        only(self.equals(column, id))
                    }
                    _ => only(Atom::Predicate(self.predicate(term, role))),
                }
            }
            &Term::Flag(flag) => only(Atom::Flag(flag)),
            _ if let Some(passing) = self.emitter.lowering.always_passing(term, &self.members) => {
                (vec![self.among(&passing, true)], true)
            }
            &Term::RangeTest(RangeTest { kind, column, low, high }) if low == high && self.is_text(kind, column) => {
                only(self.equals(column, Symbol::from_value(low)))
            }
            &Term::RangeTest(RangeTest { kind, column, low, high }) => {
                self.emitter.assembler.watch(term);
                let of_world = kind == KindId::WORLD;
                let threshold = |cutoff: f64| Atom::Threshold { of_world, column, cutoff: (cutoff + 0.0).to_bits() };
                let above = (low != f64::NEG_INFINITY).then(|| Conjunct::Is(threshold(low), true));
                let below = (high != f64::INFINITY).then(|| Conjunct::Is(threshold(high.next_up()), false));
                (above.into_iter().chain(below).collect(), true)
            }
            Term::Named(target, link, body)
                if let Term::Load { kind, column } = **link
                    && self.is_text(kind, column) =>
            {
                return self.conjuncts_as(Role::Linked(column, *target), body, wanted);
            }
            _ => only(Atom::Predicate(self.predicate(term, role))),
        };
        if truth == wanted { conjuncts } else { opposite(conjuncts) }
    }

    /// Whether a column of the entities holds a text, and every write to it can be logged.
    fn is_text(&self, kind: KindId, column: Column) -> bool {
        let (info, world) = (self.emitter.lowering.layout.info(kind, column), &self.emitter.lowering.model.world);
        let is_a_string = matches!(info.meaning, Meaning::Variable(it) if world.variable(it).of_type == Type::String);
        kind != KindId::WORLD && is_a_string && info.writer != WrittenBy::Rules
    }

    fn text_column(&mut self, column: Column) -> u32 {
        self.emitter.assembler.watched.insert((self.triggers.kind, column));
        self.triggers.text_columns.insert_full(column).0 as u32
    }

    fn equals(&mut self, column: Column, text: Symbol) -> Atom {
        self.text_column(column);
        Atom::Equals(column, text)
    }

    fn among(&mut self, set: &FixedBitSet, wanted: bool) -> Conjunct {
        Conjunct::Is(Atom::Among(self.emitter.assembler.loops.constant_set(set)), wanted)
    }

    /// Makes one test of all that are about constant sets, and puts it first.
    fn merged(&mut self, mut conjuncts: Vec<Conjunct>) -> Vec<Conjunct> {
        let (mut inside, mut outside) = (None::<FixedBitSet>, None::<FixedBitSet>);
        conjuncts.retain(|conjunct| {
            let &Conjunct::Is(Atom::Among(set), wanted) = conjunct else { return true };
            let bits = &self.emitter.assembler.loops.constant_sets[set as usize].bits;
            match wanted {
                true => inside.get_or_insert_with(|| self.members.clone()).intersect_with(bits),
                false => outside.get_or_insert_default().union_with(bits),
            }
            false
        });
        let merged = match (inside, outside) {
            (Some(mut inside), outside) => {
                inside.difference_with(&outside.unwrap_or_default());
                Some(self.among(&inside, true))
            }
            (None, outside) => outside.map(|outside| self.among(&outside, false)),
        };
        conjuncts.splice(..0, merged);
        conjuncts
    }

    fn predicate(&mut self, term: &Term, role: Role) -> u32 {
        /// A result that many entities share counts for this much less.
        const SHARED: u32 = 4;
        let next = self.triggers.predicates.len();
        let number = *self.by_key.entry((term.structural_key(), role)).or_insert(next as u32);
        if number as usize == next {
            let (tracking, is_condition) = (self.tracking(term, role), role != Role::Value);
            if tracking == Tracking::Columns {
                self.record_reads(term, number);
            }
            let link =
                if let Role::Linked(column, kind) = role { Some((self.text_column(column), kind)) } else { None };
            let (assembler, is_uniform) = (&mut self.emitter.assembler, term.is_uniform());
            assembler.place = self.written.iter().find(|it| it.0 == *term).map_or(assembler.place, |it| it.1);
            if tracking != Tracking::Polled {
                assembler.watch(term);
            }
            let (code, is_shared) = (assembler.code(term), is_uniform || link.is_some());
            let result_kind = if is_condition { ResultKind::Truths } else { ResultKind::Values };
            let is_scanned = tracking != Tracking::ReadSet && !is_shared;
            let scan = is_scanned.then(|| assembler.scan(term, LaneRole::This, result_kind)).flatten();
            self.triggers.predicates.push(Predicate { code, scan, tracking, is_uniform, link, is_condition });
            self.triggers.costs.push(term.cost().div_ceil(if is_shared { SHARED } else { 1 }).max(1));
        }
        number
    }

    fn tracking(&self, term: &Term, role: Role) -> Tracking {
        let is_arithmetic =
            || !term.reads_others() && !term.contains(&|part| matches!(part, Term::Flag(_) | Term::Has(..)));
        if !self.emitter.lowering.is_trackable(term) {
            Tracking::Polled
        } else if role == Role::Condition && is_arithmetic() {
            Tracking::Columns
        } else {
            Tracking::ReadSet
        }
    }

    fn record_reads(&mut self, term: &Term, predicate: u32) {
        if let Some((kind, column)) = term.reads() {
            let readers = &mut self.triggers.readers[usize::from(kind == KindId::WORLD)];
            readers.resize(readers.len().max(column.index() + 1), Vec::new());
            readers[column.index()].push(predicate);
        }
        term.parts().for_each(|part| self.record_reads(part, predicate));
    }
}

fn opposite(conjuncts: Vec<Conjunct>) -> Vec<Conjunct> {
    match <[Conjunct; 1]>::try_from(conjuncts) {
        Ok([Conjunct::Is(atom, wanted)]) => vec![Conjunct::Is(atom, !wanted)],
        Ok([Conjunct::NotAll(inner)]) => inner,
        Err(none) if none.is_empty() => vec![Conjunct::Is(Atom::Always, false)],
        Err(several) => vec![Conjunct::NotAll(several)],
    }
}
