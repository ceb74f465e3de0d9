//! Code generation for expressions: from terms to instructions.

use foldhash::{HashMap, HashSet};
use indexmap::IndexSet;

use super::{Criterion, LaneRole, Loops, RangeTest, Ranking, ResultKind, StructuralKey, Term};
use crate::engine::program::{
    Check, Code, Column, Comparand, CriterionCode, FIXED_RANGES, Fold, Instruction, Jump, Op, RankingCode, Scan,
    WHOLE_VALUE,
};
use crate::model::{Aggregate, Binary, KindId, Unary};
use crate::source::Span;

/// From this many tests of the entity's id on, one look at a set is quicker.
const WORTH_A_SET: usize = 3;

#[derive(Default)]
pub struct Assembler {
    pub instructions: Vec<Instruction>,
    /// Where the code that is being emitted is written; and, if they are wanted, where each piece so far is.
    pub place: Span,
    pub places: Option<Vec<(Code, Span)>>,
    /// The bits of the ends of each range that is tested.
    pub ranges: IndexSet<(u64, u64), foldhash::fast::RandomState>,
    /// The slot and code of each uniform aggregate. Equal terms share them.
    pub uniforms: HashMap<StructuralKey, (u32, Code)>,
    pub scans: Vec<Scan>,
    pub rankings: Vec<RankingCode>,
    ranked: HashMap<StructuralKey, u32>,
    pub loops: Loops,
    /// The columns that triggers and memos read, whose writes therefore have to be logged.
    pub watched: HashSet<(KindId, Column)>,
    /// By kind: the `exists` column, unless every member always exists.
    exists: Vec<Option<Column>>,
    /// The code being emitted, last instruction first, so that every jump's target is already there. Until its
    /// instruction is added, a jump is an index into this list.
    backwards: Vec<Instruction>,
}

impl Assembler {
    pub fn new(exists: Vec<Option<Column>>) -> Self {
        let ranges = FIXED_RANGES.iter().map(|(low, high)| (low.to_bits(), high.to_bits())).collect();
        Self { exists, ranges, ..Self::default() }
    }

    pub fn watch(&mut self, term: &Term) {
        self.watched.extend(term.reads());
        term.parts().for_each(|part| self.watch(part));
    }

    /// Code for a condition, or `None` if it always holds.
    pub fn condition(&mut self, term: &Term) -> Option<Code> {
        (*term != Term::TRUE).then(|| self.code(term))
    }

    pub fn code(&mut self, term: &Term) -> Code {
        self.emit_code(|assembler| assembler.value(term, Jump::RETURN))
    }

    /// Code of one instruction.
    pub fn single(&mut self, op: Op) -> Code {
        self.emit_code(|assembler| assembler.add(op, [Jump::RETURN; 2]))
    }

    /// Code that computes an aggregate itself, without looking for a result that has been kept.
    fn direct(&mut self, term: &Term) -> Code {
        self.emit_code(|assembler| assembler.operation(term, [Jump::RETURN; 2]))
    }

    fn emit_code(&mut self, emit: impl FnOnce(&mut Self) -> Jump) -> Code {
        let first = self.backwards.len();
        emit(self);
        let code = Code(self.instructions.len() as u32);
        self.places.iter_mut().for_each(|places| places.push((code, self.place)));
        self.instructions.extend(self.backwards.drain(first..).rev());
        code
    }

    /// Prepends an instruction, and returns the jump to it.
    fn add(&mut self, op: Op, then: [Jump; 2]) -> Jump {
        let position = self.backwards.len() as u32;
        let then = then.map(|to| if to >= Jump::NO { to } else { Jump(position - to.0) });
        self.backwards.push(Instruction { op, then });
        Jump(position)
    }

    /// Leaves a term's value in `acc`.
    fn value(&mut self, term: &Term, then: Jump) -> Jump {
        match term {
            Term::And(_) | Term::Or(_) | Term::Unary(Unary::Not, _) => {
                let ends = match then {
                    Jump::RETURN => [Jump::NO, Jump::YES],
                    _ => [0.0, 1.0].map(|truth| self.add(Op::Constant(truth), [then; 2])),
                };
                self.branch(term, ends)
            }
            Term::If(parts) => {
                let ends = [&parts[2], &parts[1]].map(|part| self.value(part, then));
                self.branch(&parts[0], ends)
            }
            Term::Let(slot, value, body) => {
                let body = self.value(body, then);
                self.bind(*slot, value, body)
            }
            _ => self.branch(term, [then; 2]),
        }
    }

    fn bind(&mut self, slot: u32, value: &Term, then: Jump) -> Jump {
        let store = self.add(Op::StoreLocal(slot), [then; 2]);
        self.value(value, store)
    }

    /// Jumps to `no` if a term is zero, and to `yes` if not.
    fn branch(&mut self, term: &Term, [no, yes]: [Jump; 2]) -> Jump {
        match term {
            Term::Unary(Unary::Not, inner) => self.branch(inner, [yes, no]),
            Term::And(parts) => Self::in_order(parts).rfold(yes, |rest, part| self.branch(part, [no, rest])),
            Term::Or(parts) => {
                let id = |part: &Term| part.reads().and_then(|_| part.named_ids());
                let ids: Vec<_> = parts.iter().filter_map(id).flatten().collect();
                let others = Self::in_order(parts).filter(|part| ids.len() < WORTH_A_SET || id(part).is_none());
                let others = others.rfold(no, |rest, part| self.branch(part, [rest, yes]));
                if ids.len() < WORTH_A_SET {
                    return others;
                }
                let set = self.loops.constant_set(&ids.iter().map(|id| id.index()).collect());
                self.add(Op::Check(Check::Among(set)), [others, yes])
            }
            Term::If(parts) => {
                let ends = [&parts[2], &parts[1]].map(|part| self.branch(part, [no, yes]));
                self.branch(&parts[0], ends)
            }
            Term::Let(slot, value, body) => {
                let body = self.branch(body, [no, yes]);
                self.bind(*slot, value, body)
            }
            Term::Over(..) if let Some(memo) = self.memo(term) => self.add(Op::Memo(memo), [no, yes]),
            Term::Aggregate(..) if term.is_uniform() => {
                let structural_key = term.structural_key();
                let (slot, body) = self.uniforms.get(&structural_key).copied().unwrap_or_else(|| {
                    let entry = (self.direct(term), self.uniforms.len() as u32);
                    *self.uniforms.entry(structural_key).or_insert((entry.1, entry.0))
                });
                self.add(Op::Uniform(slot, body), [no, yes])
            }
            Term::Aggregate(Aggregate::Sum, kind, body) if let Some(ranking) = Ranking::of(body) => {
                let structural_key = term.structural_key();
                let slot = self.ranked.get(&structural_key).copied().unwrap_or_else(|| {
                    let mut sides =
                        |it: &Criterion| CriterionCode { key: self.code(it.key), limit: self.code(it.limit) };
                    let (group, order) = (ranking.group.as_ref().map(&mut sides), sides(&ranking.order));
                    let (filter, direct, comparison) =
                        (self.condition(&ranking.filter), self.direct(term), ranking.order.comparison);
                    self.rankings.push(RankingCode { kind: *kind, filter, group, order, comparison, direct });
                    *self.ranked.entry(structural_key).or_insert(self.rankings.len() as u32 - 1)
                });
                self.add(Op::Rank(slot), [no, yes])
            }
            _ => self.operation(term, [no, yes]),
        }
    }

    /// Cheapest first, as `and` and `or` short-circuit.
    fn in_order(parts: &[Term]) -> std::vec::IntoIter<&Term> {
        let mut parts: Vec<&Term> = parts.iter().collect();
        parts.sort_by_cached_key(|part| part.cost());
        parts.into_iter()
    }

    /// Emits a term's operands, and then its own instruction.
    fn operation(&mut self, term: &Term, then: [Jump; 2]) -> Jump {
        let (op, pushed, loaded): (Op, Option<&Term>, Option<&Term>) = match term {
            &Term::Constant(value) => (Op::Constant(value), None, None),
            &Term::Load { kind: KindId::WORLD, column } => (Op::LoadWorld(column), None, None),
            &Term::Load { column, .. } => (Op::Load(column), None, None),
            &Term::LocalSet(number) => (Op::Constant(number.into()), None, None),
            &Term::Local(slot) => (Op::LoadLocal(slot), None, None),
            _ if let Some(check) = self.check(term) => (Op::Check(check), None, None),
            Term::Unary(operator, operand) => (Op::Unary(*operator), None, Some(operand)),
            Term::Binary(operator, left, right) => match **right {
                Term::Constant(value) => (Op::WithConstant(*operator, value), None, Some(left)),
                Term::Local(slot) => (Op::WithLocal(*operator, slot), None, Some(left)),
                Term::Load { kind: KindId::WORLD, column } => (Op::WithWorld(*operator, column), None, Some(left)),
                Term::Load { column, .. } => (Op::WithColumn(*operator, column), None, Some(left)),
                _ => match operator.mirrored().zip(left.as_own_column()) {
                    Some((mirrored, column)) => (Op::WithColumn(mirrored, column), None, Some(right)),
                    None => (Op::Binary(*operator), Some(left), Some(right)),
                },
            },
            Term::Has(set, member) => match set.as_own_column() {
                Some(column) => (Op::In(column), None, Some(member)),
                None => (Op::Has, Some(set), Some(member)),
            },
            Term::This(body) if **body == Term::ID => (Op::ThisId, None, None),
            Term::This(body) => (Op::This(self.code(body)), None, None),
            Term::From(body) => (Op::From(self.code(body)), None, None),
            Term::Named(kind, id, body) => match body.as_own_column() {
                Some(column) => (Op::LoadNamed(*kind, column), None, Some(id)),
                None => (Op::Named(*kind, self.code(body)), None, Some(id)),
            },
            Term::Aggregate(fold, kind, body) => return self.aggregate(*fold, *kind, body, then),
            Term::Over(Aggregate::Sum, over) if over.body == Term::TRUE && !matches!(over.set, Term::Listed(_)) => {
                (Op::Size, None, Some(&over.set))
            }
            Term::Over(fold, over) => (Op::Over(self.fold(*fold, &over.body), self.selection(over)), None, None),
            Term::Element(elements, key) => (Op::Element(*elements), None, Some(key)),
            Term::Length(list) => (Op::Length, None, Some(list)),
            Term::Item(list, index) => (Op::Item, Some(list), Some(index)),
            Term::Repeat(fold, slot, count, body) => (Op::Repeat(self.fold(*fold, body), *slot), None, Some(count)),
            &Term::Random(site) => (Op::Random(site), None, None),
            &Term::Normal(site) => (Op::Normal(site), None, None),
            Term::And(_) | Term::Or(_) | Term::If(_) | Term::Let(..) => unreachable!("`branch` takes these apart"),
            Term::Flag(_) | Term::RangeTest(_) => unreachable!("these are checks"),
            Term::Listed(_) => unreachable!("only a selection takes this"),
        };
        let mut start = self.add(op, then);
        if let Some(loaded) = loaded {
            start = self.value(loaded, start);
        }
        if let Some(pushed) = pushed {
            let push = self.add(Op::Push, [start; 2]);
            start = self.value(pushed, push);
        }
        start
    }

    fn check(&mut self, term: &Term) -> Option<Check> {
        match term {
            &Term::Flag(flag) => Some(Check::Flag(flag)),
            &Term::RangeTest(RangeTest { kind, column, low, high }) => {
                let of_world = kind == KindId::WORLD;
                // With more ranges than a `u16` can number, the rest are tracked as uses of the whole value.
                let range = self.ranges.insert_full((low.to_bits(), high.to_bits())).0;
                Some(Check::InRange { of_world, column, low, high, range: range.try_into().unwrap_or(WHOLE_VALUE) })
            }
            Term::Binary(operator @ (Binary::Equal | Binary::NotEqual), a, b) => {
                let (column, other) = self.column_and(a, b).or_else(|| self.column_and(b, a))?;
                Some(Check::Is(column, other, *operator == Binary::Equal))
            }
            Term::Has(set, member) => self.column_and(set, member).map(|(set, member)| Check::Holds(set, member)),
            _ => None,
        }
    }

    /// The two sides of a check: `own` must load a column, and `other` must not depend on who is in scope.
    fn column_and(&mut self, own: &Term, other: &Term) -> Option<(Column, Comparand)> {
        let column = own.as_own_column()?;
        let comparand = match other {
            _ if other.reads_scope() || other.draws() => return None,
            &Term::Constant(value) => Comparand::Constant(value),
            &Term::Load { kind: KindId::WORLD, column } => Comparand::World(column),
            &Term::Local(slot) => Comparand::Local(slot),
            Term::This(body) if **body == Term::ID => Comparand::This,
            _ => Comparand::Computed(self.code(other)),
        };
        Some((column, comparand))
    }

    pub(super) fn fold(&mut self, how: Aggregate, body: &Term) -> Fold {
        Fold { how, body: self.code(body), draws: body.draws() }
    }

    /// Emits a vector scan if the body allows it, and else a loop.
    fn aggregate(&mut self, fold: Aggregate, kind: KindId, body: &Term, then: [Jump; 2]) -> Jump {
        let exists = self.exists[kind.index()].map_or(Term::TRUE, |column| Term::Load { kind, column });
        let counted = if fold == Aggregate::All { Term::unary(Unary::Not, body.clone()) } else { body.clone() };
        if (matches!(fold, Aggregate::Any | Aggregate::All) || fold == Aggregate::Sum && body.is_condition())
            && let Some(scan) = self.scan(&Term::all([exists, counted]), LaneRole::Visited, ResultKind::Truths)
        {
            let comparison = match fold {
                Aggregate::Any => [self.add(Op::WithConstant(Binary::Greater, 0.0), then); 2],
                Aggregate::All => [self.add(Op::WithConstant(Binary::Equal, 0.0), then); 2],
                _ => then,
            };
            return self.add(Op::Count(kind, scan), comparison);
        }
        let total = (fold == Aggregate::Sum).then(|| self.scan(body, LaneRole::Visited, ResultKind::Values)).flatten();
        let op = total.map_or_else(|| Op::Aggregate(self.fold(fold, body), kind), |scan| Op::Total(kind, scan));
        self.add(op, then)
    }
}
