//! Code generation for expressions: from terms to instructions.

use foldhash::HashMap;
use indexmap::IndexSet;

use super::{Criterion, LaneRole, RangeTest, Ranking, ResultKind, StructuralKey, Term};
use crate::engine::program::{
    Check, Code, Column, Comparand, CriterionCode, FIXED_RANGES, Fold, Instruction, Jump, Layout, Op, RankingCode,
    Scan, WHOLE_VALUE,
};
use crate::model::{Aggregate, Binary, KindId, Unary};
use crate::source::Span;

/// Looking up a memoized result costs about as much as this many tests.
const WORTH_A_MEMO: u32 = 10;

#[derive(Default)]
pub struct Assembler {
    pub instructions: Vec<Instruction>,
    /// Where the code that is being emitted is written; and, if they are wanted, where each piece so far is.
    pub place: Span,
    pub places: Option<Vec<(Code, Span)>>,
    /// The bits of the ends of each range that is tested.
    pub ranges: IndexSet<(u64, u64), foldhash::fast::RandomState>,
    /// The memo slot and code of each uniform aggregate. Equal terms share them.
    pub memo_versioned: HashMap<StructuralKey, (u32, Code)>,
    pub scans: Vec<Scan>,
    pub rankings: Vec<RankingCode>,
    ranked: HashMap<StructuralKey, u32>,
    /// By kind: the `exists` column, unless every member always exists.
    pub exists: Vec<Option<Column>>,
    /// The same, for the costly parts of tracked code.
    memo_tracked: HashMap<StructuralKey, (u32, Code)>,
    /// The code being emitted will run with its reads tracked.
    is_tracked: bool,
    /// The code being emitted, last instruction first, so that every jump's target is already there. Until its
    /// instruction is added, a jump is an index into this list.
    backwards: Vec<Instruction>,
}

impl Assembler {
    pub fn new(layout: &Layout) -> Self {
        let exists = layout.kinds.iter().map(|kind| kind.exists).collect();
        let ranges = FIXED_RANGES.iter().map(|(low, high)| (low.to_bits(), high.to_bits())).collect();
        Self { exists, ranges, ..Self::default() }
    }

    /// Code for a condition, or `None` if it always holds.
    pub fn condition(&mut self, term: &Term) -> Option<Code> {
        (*term != Term::TRUE).then(|| self.code(term))
    }

    pub fn code(&mut self, term: &Term) -> Code {
        self.emit_code(|assembler| assembler.value(term, Jump::RETURN))
    }

    /// Code that is meant to run with its reads tracked.
    pub fn tracked_code(&mut self, term: &Term) -> Code {
        self.is_tracked = true;
        let code = if term.is_uniform() { self.code(term) } else { self.unmemoized(term) };
        self.is_tracked = false;
        code
    }

    /// Code that computes the term itself, without looking for a memoized result.
    fn unmemoized(&mut self, term: &Term) -> Code {
        match term {
            Term::Over(..) | Term::Aggregate(..) => {
                self.emit_code(|assembler| assembler.operation(term, [Jump::RETURN; 2]))
            }
            _ => self.code(term),
        }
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
            Term::Or(parts) => Self::in_order(parts).rfold(no, |rest, part| self.branch(part, [rest, yes])),
            Term::If(parts) => {
                let ends = [&parts[2], &parts[1]].map(|part| self.branch(part, [no, yes]));
                self.branch(&parts[0], ends)
            }
            Term::Let(slot, value, body) => {
                let body = self.branch(body, [no, yes]);
                self.bind(*slot, value, body)
            }
            Term::Over(..) if self.is_tracked && !term.reads_locals() => {
                let memo_tracked = self.tracked_memo(term);
                self.add(memo_tracked, [no, yes])
            }
            Term::Aggregate(..) if term.is_uniform() => {
                let (slot, body) = self.memo_slot(term, |assembler| &mut assembler.memo_versioned);
                self.add(Op::MemoVersioned(slot, body), [no, yes])
            }
            Term::Aggregate(Aggregate::Sum, kind, body) if let Some(ranking) = Ranking::of(body) => {
                let structural_key = term.structural_key();
                let slot = self.ranked.get(&structural_key).copied().unwrap_or_else(|| {
                    let mut sides =
                        |it: &Criterion| CriterionCode { key: self.code(it.key), limit: self.code(it.limit) };
                    let (group, order) = (ranking.group.as_ref().map(&mut sides), sides(&ranking.order));
                    let (filter, direct, comparison) =
                        (self.condition(&ranking.filter), self.unmemoized(term), ranking.order.comparison);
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

    fn tracked_memo(&mut self, term: &Term) -> Op {
        let (slot, body) = self.memo_slot(term, |assembler| &mut assembler.memo_tracked);
        Op::MemoTracked { slot, by_scope: term.reads_scope(), by_this: term.reads_this(), body }
    }

    /// The memo slot and code for a term, which equal terms share.
    fn memo_slot(
        &mut self,
        term: &Term,
        slots: fn(&mut Self) -> &mut HashMap<StructuralKey, (u32, Code)>,
    ) -> (u32, Code) {
        let structural_key = term.structural_key();
        slots(self).get(&structural_key).copied().unwrap_or_else(|| {
            let body = self.unmemoized(term);
            let slot = slots(self).len() as u32;
            *slots(self).entry(structural_key).or_insert((slot, body))
        })
    }

    /// Emits a term's operands, and then its own instruction.
    fn operation(&mut self, term: &Term, then: [Jump; 2]) -> Jump {
        let (op, pushed, loaded): (Op, Option<&Term>, Option<&Term>) = match term {
            &Term::Constant(value) => (Op::Constant(value), None, None),
            &Term::Load { of_world: false, column } => (Op::Load(column), None, None),
            &Term::Load { of_world: true, column } => (Op::LoadWorld(column), None, None),
            &Term::Local(slot) => (Op::LoadLocal(slot), None, None),
            _ if let Some(check) = self.check(term) => (Op::Check(check), None, None),
            Term::Unary(operator, operand) => (Op::Unary(*operator), None, Some(operand)),
            Term::Binary(operator, left, right) => match **right {
                Term::Constant(value) => (Op::WithConstant(*operator, value), None, Some(left)),
                Term::Load { of_world: false, column } => (Op::WithColumn(*operator, column), None, Some(left)),
                Term::Load { of_world: true, column } => (Op::WithWorld(*operator, column), None, Some(left)),
                _ => match (operator.mirrored(), &**left) {
                    (Some(mirrored), &Term::Load { of_world: false, column }) => {
                        (Op::WithColumn(mirrored, column), None, Some(right))
                    }
                    _ => (Op::Binary(*operator), Some(left), Some(right)),
                },
            },
            Term::Has(set, member) => match **set {
                Term::Load { of_world: false, column } => (Op::In(column), None, Some(member)),
                _ => (Op::Has, Some(set), Some(member)),
            },
            Term::This(body) if **body == Term::ID => (Op::ThisId, None, None),
            Term::This(body) => (Op::This(self.code(body)), None, None),
            Term::From(body) => (Op::From(self.code(body)), None, None),
            Term::Named(kind, id, body) => match **body {
                Term::Load { of_world: false, column } => (Op::LoadNamed(*kind, column), None, Some(id)),
                _ => (Op::Named(*kind, self.scoped_body(id, body)), None, Some(id)),
            },
            Term::Aggregate(fold, kind, body) => return self.aggregate(*fold, *kind, body, then),
            Term::Over(Aggregate::Sum, set, body) if **body == Term::TRUE => (Op::Size, None, Some(set)),
            Term::Over(fold, set, body) => (Op::Over(self.fold(*fold, body)), None, Some(set)),
            Term::Element(elements, key) => (Op::Element(*elements), None, Some(key)),
            Term::Length(list) => (Op::Length, None, Some(list)),
            Term::Item(list, index) => (Op::Item, Some(list), Some(index)),
            Term::Repeat(fold, slot, count, body) => (Op::Repeat(self.fold(*fold, body), *slot), None, Some(count)),
            &Term::Random(site) => (Op::Random(site), None, None),
            &Term::Normal(site) => (Op::Normal(site), None, None),
            Term::And(_) | Term::Or(_) | Term::If(_) | Term::Let(..) => unreachable!("`branch` takes these apart"),
            Term::Flag(_) | Term::RangeTest(_) => unreachable!("these are checks"),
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
            &Term::RangeTest(RangeTest { of_world, column, low, high }) => {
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
        let &Term::Load { of_world: false, column } = own else { return None };
        let comparand = match other {
            _ if other.reads_scope() || other.draws() => return None,
            &Term::Constant(value) => Comparand::Constant(value),
            &Term::Load { of_world: true, column } => Comparand::World(column),
            Term::This(body) if **body == Term::ID => Comparand::This,
            _ => Comparand::Computed(self.code(other)),
        };
        Some((column, comparand))
    }

    fn fold(&mut self, how: Aggregate, body: &Term) -> Fold {
        Fold { how, body: self.code(body), draws: body.draws() }
    }

    /// Emits a vector scan if the body allows it, and else a loop.
    fn aggregate(&mut self, fold: Aggregate, kind: KindId, body: &Term, then: [Jump; 2]) -> Jump {
        let exists = self.exists[kind.index()].map_or(Term::TRUE, Term::own);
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

    /// The body of a scope change. It is memoized where that pays: many provinces test the same thing of one owner.
    fn scoped_body(&mut self, id: &Term, body: &Term) -> Code {
        let is_a_question = matches!(body, Term::And(_) | Term::Or(_) | Term::RangeTest(_));
        let is_worth_it = body.cost() >= WORTH_A_MEMO || is_a_question && id.reads_scope() && body.cost() > 0;
        if !(self.is_tracked && is_worth_it) || body.reads_this() {
            return self.code(body);
        }
        let memo_tracked = self.tracked_memo(body);
        self.emit_code(|assembler| assembler.add(memo_tracked, [Jump::RETURN; 2]))
    }
}
