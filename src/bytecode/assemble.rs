//! Emits instructions for terms.

use foldhash::HashMap;
use indexmap::IndexSet;

use super::aggregates::{Criterion, Ranking};
use super::layout::{Column, Layout};
use super::op::{Check, Code, Comparand, Fold, Instruction, Jump, Op};
use super::ranks::{RankingCode, Sides};
use super::sheet::Survey;
use super::sheet_emit::{Gives, Subject};
use super::term::{Spelling, Term, Test, mirrored};
use super::trace::Read;
use crate::model::{Aggregate, Binary, KindId, Unary};

/// Looking up a kept result costs about as much as this many tests.
const WORTH_KEEPING: u32 = 10;

pub struct Assembler {
    pub instructions: Vec<Instruction>,
    /// The bits of the ends of each range that is tested.
    pub ranges: IndexSet<(u64, u64), foldhash::fast::RandomState>,
    /// Equal aggregates share a slot, and their code.
    pub remembered: HashMap<Spelling, (u32, Code)>,
    pub surveys: Vec<Survey>,
    pub rankings: Vec<RankingCode>,
    ranked: HashMap<Spelling, u32>,
    /// By kind: the column that says who exists, unless everyone is known always to.
    pub exists: Vec<Option<Column>>,
    /// As `remembered`, for the costly parts of code that is traced.
    kept: HashMap<Spelling, (u32, Code)>,
    /// The code in hand will be traced.
    is_traced: bool,
    /// The expressions in hand, last instruction first, so that every jump is to one that is already there. Until an
    /// instruction is added, a jump is the place here of the one that it leads to.
    backwards: Vec<Instruction>,
}

impl Assembler {
    pub fn new(layout: &Layout) -> Self {
        let exists = layout.kinds.iter().map(|kind| kind.exists).collect();
        let ranges = Read::FIXED_RANGES.iter().map(|(low, high)| (low.to_bits(), high.to_bits())).collect();
        let (instructions, remembered, surveys, rankings, ranked, kept, backwards) = Default::default();
        Self { instructions, ranges, remembered, surveys, rankings, ranked, exists, kept, is_traced: false, backwards }
    }

    /// Code for a condition, or `None` if it always holds.
    pub fn condition(&mut self, term: &Term) -> Option<Code> {
        (*term != Term::TRUE).then(|| self.code(term))
    }

    pub fn code(&mut self, term: &Term) -> Code {
        self.gathered(|assembler| assembler.value(term, Jump::RETURN))
    }

    /// Code that notes what it reads.
    pub fn traced_code(&mut self, term: &Term) -> Code {
        self.is_traced = true;
        let code = if term.is_shared() { self.code(term) } else { self.afresh(term) };
        self.is_traced = false;
        code
    }

    /// Code that does not look for a result of its own from earlier.
    fn afresh(&mut self, term: &Term) -> Code {
        match term {
            Term::Over(..) | Term::Aggregate(..) => self.gathered(|assembler| assembler.work(term, [Jump::RETURN; 2])),
            _ => self.code(term),
        }
    }

    fn gathered(&mut self, emit: impl FnOnce(&mut Self) -> Jump) -> Code {
        let first = self.backwards.len();
        emit(self);
        let code = Code(self.instructions.len() as u32);
        self.instructions.extend(self.backwards.drain(first..).rev());
        code
    }

    /// Puts an instruction before all the others, and returns the way to it.
    fn add(&mut self, op: Op, then: [Jump; 2]) -> Jump {
        let place = self.backwards.len() as u32;
        let then = then.map(|to| if to >= Jump::NO { to } else { Jump(place - to.0) });
        self.backwards.push(Instruction { op, then });
        Jump(place)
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
            _ => self.branch(term, [then; 2]),
        }
    }

    /// Goes one way if a term is zero, and the other if not.
    fn branch(&mut self, term: &Term, [no, yes]: [Jump; 2]) -> Jump {
        match term {
            Term::Unary(Unary::Not, inner) => self.branch(inner, [yes, no]),
            Term::And(parts) => Self::in_order(parts).rfold(yes, |rest, part| self.branch(part, [no, rest])),
            Term::Or(parts) => Self::in_order(parts).rfold(no, |rest, part| self.branch(part, [rest, yes])),
            Term::Over(..) if self.is_traced => {
                let kept = self.keep(term);
                self.add(kept, [no, yes])
            }
            Term::Aggregate(..) if term.is_shared() => {
                let (slot, body) = self.once(term, |assembler| &mut assembler.remembered);
                self.add(Op::Remembered(slot, body), [no, yes])
            }
            Term::Aggregate(Aggregate::Sum, kind, body) if let Some(ranking) = Ranking::of(body) => {
                let spelling = term.spelling();
                let slot = self.ranked.get(&spelling).copied().unwrap_or_else(|| {
                    let mut sides = |it: &Criterion| Sides { key: self.code(it.key), limit: self.code(it.limit) };
                    let (group, order) = (ranking.group.as_ref().map(&mut sides), sides(&ranking.order));
                    let (filter, direct, comparison) =
                        (self.condition(&ranking.filter), self.afresh(term), ranking.order.comparison);
                    self.rankings.push(RankingCode { kind: *kind, filter, group, order, comparison, direct });
                    *self.ranked.entry(spelling).or_insert(self.rankings.len() as u32 - 1)
                });
                self.add(Op::Rank(slot), [no, yes])
            }
            _ => self.work(term, [no, yes]),
        }
    }

    /// The part that decides is all that has to be run, so the cheap ones get the first chance.
    fn in_order(parts: &[Term]) -> std::vec::IntoIter<&Term> {
        let mut parts: Vec<&Term> = parts.iter().collect();
        parts.sort_by_cached_key(|part| (part.cost(), !is_a_check(part)));
        parts.into_iter()
    }

    fn keep(&mut self, term: &Term) -> Op {
        let (slot, body) = self.once(term, |assembler| &mut assembler.kept);
        Op::Kept { slot, by_scope: term.reads_scope(), by_this: term.is_personal(), body }
    }

    /// A slot and code for a term, which equal terms share.
    fn once(&mut self, term: &Term, slots: fn(&mut Self) -> &mut HashMap<Spelling, (u32, Code)>) -> (u32, Code) {
        let spelling = term.spelling();
        slots(self).get(&spelling).copied().unwrap_or_else(|| {
            let body = self.afresh(term);
            let slot = slots(self).len() as u32;
            *slots(self).entry(spelling).or_insert((slot, body))
        })
    }

    /// A term that ends in an instruction of its own.
    fn work(&mut self, term: &Term, then: [Jump; 2]) -> Jump {
        let (op, pushed, loaded): (Op, Option<&Term>, Option<&Term>) = match term {
            &Term::Constant(value) => (Op::Constant(value), None, None),
            &Term::Load { of_world: false, column } => (Op::Load(column), None, None),
            &Term::Load { of_world: true, column } => (Op::LoadWorld(column), None, None),
            _ if let Some(check) = self.check(term) => (Op::Check(check), None, None),
            Term::Unary(operator, operand) => (Op::Unary(*operator), None, Some(operand)),
            Term::Binary(operator, left, right) => match **right {
                Term::Constant(value) => (Op::WithConstant(*operator, value), None, Some(left)),
                Term::Load { of_world: false, column } => (Op::WithColumn(*operator, column), None, Some(left)),
                Term::Load { of_world: true, column } => (Op::WithWorld(*operator, column), None, Some(left)),
                _ => match (mirrored(*operator), &**left) {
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
                Term::Load { of_world: false, column } => (Op::Fetch(*kind, column), None, Some(id)),
                _ => (Op::Named(*kind, self.abroad(id, body)), None, Some(id)),
            },
            Term::Aggregate(fold, kind, body) => return self.aggregate(*fold, *kind, body, then),
            Term::Over(Aggregate::Sum, set, body) if **body == Term::TRUE => (Op::Size, None, Some(set)),
            Term::Over(fold, set, body) => (Op::Over(self.fold(*fold, body)), None, Some(set)),
            Term::Element(first, keys, key) => (Op::Element(*first, *keys), None, Some(key)),
            &Term::Random(site) => (Op::Random(site), None, None),
            &Term::Normal(site) => (Op::Normal(site), None, None),
            Term::And(_) | Term::Or(_) => unreachable!("`branch` takes these apart"),
            Term::Flag(_) | Term::Test(_) => unreachable!("these are checks"),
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
            &Term::Test(Test { of_world, column, low, high }) => {
                // A range past the last that a read can number is traced as a use of the whole value.
                let range = self.ranges.insert_full((low.to_bits(), high.to_bits())).0;
                Some(Check::Within {
                    of_world,
                    column,
                    low,
                    high,
                    range: range.try_into().unwrap_or(Read::WHOLE_VALUE),
                })
            }
            Term::Binary(operator @ (Binary::Equal | Binary::NotEqual), a, b) => {
                let (column, other) = self.column_and(a, b).or_else(|| self.column_and(b, a))?;
                Some(Check::Is(column, other, *operator == Binary::Equal))
            }
            Term::Has(set, member) => self.column_and(set, member).map(|(set, member)| Check::Holds(set, member)),
            _ => None,
        }
    }

    fn column_and(&mut self, own: &Term, other: &Term) -> Option<(Column, Comparand)> {
        let column = checked_column(own, other)?;
        let comparand = match other {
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

    /// Asks everyone at once, if the body allows it.
    fn aggregate(&mut self, fold: Aggregate, kind: KindId, body: &Term, then: [Jump; 2]) -> Jump {
        let exists = self.exists[kind.index()].map_or(Term::TRUE, Term::own);
        let counted = if fold == Aggregate::All { Term::unary(Unary::Not, body.clone()) } else { body.clone() };
        if (fold != Aggregate::Sum || body.is_condition())
            && let Some(survey) = self.survey(&Term::all([exists, counted]), Subject::Rounds, Gives::Truths)
        {
            let verdict = match fold {
                Aggregate::Sum => then,
                Aggregate::Any => [self.add(Op::WithConstant(Binary::Greater, 0.0), then); 2],
                Aggregate::All => [self.add(Op::WithConstant(Binary::Equal, 0.0), then); 2],
            };
            return self.add(Op::Count(kind, survey), verdict);
        }
        let total = (fold == Aggregate::Sum).then(|| self.survey(body, Subject::Rounds, Gives::Values)).flatten();
        let op = total.map_or_else(|| Op::Aggregate(self.fold(fold, body), kind), |survey| Op::Total(kind, survey));
        self.add(op, then)
    }

    /// The body of a look at another entity. Many provinces ask the same of one owner, and then wait on its one answer.
    fn abroad(&mut self, id: &Term, body: &Term) -> Code {
        let is_a_question = matches!(body, Term::And(_) | Term::Or(_) | Term::Test(_));
        let is_worth_it = body.cost() >= WORTH_KEEPING || is_a_question && id.reads_scope() && body.cost() > 0;
        if !(self.is_traced && is_worth_it) || body.is_personal() {
            return self.code(body);
        }
        let kept = self.keep(body);
        self.gathered(|assembler| assembler.add(kept, [Jump::RETURN; 2]))
    }
}

/// The column of a check between two terms: `own` must load it, and `other` must not depend on who is in scope.
fn checked_column(own: &Term, other: &Term) -> Option<Column> {
    match *own {
        Term::Load { of_world: false, column } if !other.reads_scope() && !other.draws() => Some(column),
        _ => None,
    }
}

/// Whether a condition is one instruction, by which a loop can screen its entities.
fn is_a_check(term: &Term) -> bool {
    match term {
        Term::Unary(Unary::Not, inner) => is_a_check(inner),
        Term::Binary(Binary::Equal | Binary::NotEqual, a, b) => checked_column(a, b).or(checked_column(b, a)).is_some(),
        Term::Has(set, member) => checked_column(set, member).is_some(),
        _ => matches!(term, Term::Flag(_) | Term::Test(_)),
    }
}
