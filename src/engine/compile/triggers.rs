//! Normalises each trigger into a formula over atoms.

use std::ops::Range;

use foldhash::HashMap;

use super::{Emitter, LaneRole, RangeTest, ResultKind, ScopeInfo, StructuralKey, Term};
use crate::engine::program::{Atom, Column, Predicate, Tracking, WrittenBy};
use crate::model::{Admission, EventId, KindId, Trigger, Unary};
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
}

impl KindTriggers {
    /// Call once the layout knows what writes each column.
    pub fn new(emitter: &mut Emitter, kind: KindId, is_daily: bool) -> Self {
        let (model, triggers) = (emitter.lowering.model, Self { kind, is_daily, ..Self::default() });
        let mut normalizer = Normalizer { emitter, triggers, by_key: HashMap::default(), written: Vec::new() };
        let events = (0..).map(EventId).zip(&model.events);
        events
            .filter(|(_, it)| it.kind == kind && it.is_daily() == is_daily)
            .for_each(|(id, _)| normalizer.trigger(id));
        normalizer.triggers
    }
}

struct Normalizer<'e, 'm> {
    /// For a profile: each part of the present trigger, with its place.
    written: Vec<(Term, Span)>,
    emitter: &'e mut Emitter<'m>,
    triggers: KindTriggers,
    /// Keyed also by whether the term is a condition, as only a condition's result is cached as a bit.
    by_key: HashMap<(StructuralKey, bool), u32>,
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
        let members = lowering.layout.kind(self.triggers.kind).members.clone();
        let entities = condition.named_ids().map_or(members, |ids| {
            let ids = ids.into_iter().map(|id| id as u32);
            ids.clone().min().unwrap_or(0)..ids.max().map_or(0, |last| last.saturating_add(1))
        });
        let factors = factors.iter().map(|factor| {
            let [when, value] =
                [&factor.when, &factor.value].map(|it| self.emitter.lowering.term(it, ScopeInfo::UNPROMPTED));
            let amount = value
                .as_constant()
                .map_or_else(|| FactorValue::Predicate(self.predicate(&value, false)), FactorValue::Constant);
            (self.conjuncts(&when, true), amount)
        });
        let factors = factors.collect();
        let condition = self.conjuncts(&condition, true);
        self.triggers.all.push(TriggerIr { event, condition, factors, entities });
    }

    /// What holds exactly when `term` has the `wanted` truth.
    fn conjuncts(&mut self, term: &Term, wanted: bool) -> Vec<Conjunct> {
        let (conjuncts, truth) = match term {
            &Term::Constant(value) => (Vec::new(), value != 0.0),
            Term::Unary(Unary::Not, inner) => return self.conjuncts(inner, !wanted),
            Term::And(parts) | Term::Or(parts) => {
                let truth = matches!(term, Term::And(_));
                (parts.iter().flat_map(|part| self.conjuncts(part, truth)).collect(), truth)
            }
            &Term::Flag(flag) => (vec![Conjunct::Is(Atom::Flag(flag), true)], true),
            &Term::RangeTest(RangeTest { of_world, column, low, high }) => {
                let threshold = |cutoff: f64| Atom::Threshold { of_world, column, cutoff: (cutoff + 0.0).to_bits() };
                let above = (low != f64::NEG_INFINITY).then(|| Conjunct::Is(threshold(low), true));
                let below = (high != f64::INFINITY).then(|| Conjunct::Is(threshold(high.next_up()), false));
                (above.into_iter().chain(below).collect(), true)
            }
            _ => (vec![Conjunct::Is(Atom::Predicate(self.predicate(term, true)), true)], true),
        };
        if truth == wanted { conjuncts } else { opposite(conjuncts) }
    }

    fn predicate(&mut self, term: &Term, is_condition: bool) -> u32 {
        let next = self.triggers.predicates.len();
        let number = *self.by_key.entry((term.structural_key(), is_condition)).or_insert(next as u32);
        if number as usize == next {
            let tracking = self.tracking(term, is_condition);
            if tracking == Tracking::Columns {
                self.record_reads(term, number);
            }
            let (assembler, is_uniform) = (&mut self.emitter.assembler, term.is_uniform());
            assembler.place = self.written.iter().find(|it| it.0 == *term).map_or(assembler.place, |it| it.1);
            let code = if tracking == Tracking::ReadSet { assembler.tracked_code(term) } else { assembler.code(term) };
            let is_scanned = tracking != Tracking::ReadSet && !is_uniform;
            let result_kind = if is_condition { ResultKind::Truths } else { ResultKind::Values };
            let scan = is_scanned.then(|| assembler.scan(term, LaneRole::This, result_kind)).flatten();
            self.triggers.predicates.push(Predicate { code, scan, tracking, is_uniform });
            self.triggers.costs.push(term.cost());
        }
        number
    }

    fn tracking(&self, term: &Term, is_condition: bool) -> Tracking {
        let layout = &self.emitter.lowering.layout;
        // A term does not say which kind's columns it reads, so those of every kind count.
        let has_rules = |column: Column| {
            layout
                .kinds
                .iter()
                .filter_map(|kind| kind.columns.get(column.index()))
                .any(|it| it.writer == WrittenBy::Rules)
        };
        let written_by_rules = |part: &Term| matches!(part.reads(), Some((false, column)) if has_rules(column));
        let is_arithmetic =
            || !term.reads_others() && !term.contains(&|part| matches!(part, Term::Flag(_) | Term::Has(..)));
        // An aggregate reads so much that tracking it would cost more than evaluating it again.
        if term.contains(&|part| written_by_rules(part) || matches!(part, Term::Aggregate(..))) {
            Tracking::Polled
        } else if is_condition && is_arithmetic() {
            Tracking::Columns
        } else {
            Tracking::ReadSet
        }
    }

    fn record_reads(&mut self, term: &Term, predicate: u32) {
        if let Some((of_world, column)) = term.reads() {
            let readers = &mut self.triggers.readers[usize::from(of_world)];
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
