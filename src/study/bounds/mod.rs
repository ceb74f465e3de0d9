//! How far a goal's value can go, read from the scripts. No number of campaigns can tell that, as the farthest value
//! may be the rarest.

mod effects;

use foldhash::{HashMap, HashSet};
use serde::{Deserialize, Serialize};

use crate::model::{
    Aggregate, Binary, EventId, Expr, ExprKind, Goal, History, KindId, Model, Mtth, Range, Symbol, Target, Trigger,
    Type, Unary, Value, VariableId,
};
use effects::{Nesting, Runs, WriteIndex, days_begun, members};

/// A normal draw seldom lies more deviations out than this.
const LIKELY_DEVIATIONS: f64 = 4.0;
/// An assignment that compounds is followed through no more runs than this.
const MAX_COMPOUNDINGS: f64 = 5000.0;
const ZERO: Range = Range::point(0.0);

/// Bounds on one goal's value.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct GoalBounds {
    /// As bits, since JSON has no infinity.
    certain: [u64; 2],
    likely: [u64; 2],
    /// Nothing in the scenario is left to chance, so every campaign gives the same value.
    pub is_fixed: bool,
}

impl Default for GoalBounds {
    fn default() -> Self {
        Self { certain: bits(Range::ANY), likely: bits(Range::ANY), is_fixed: false }
    }
}

fn bits(range: Range) -> [u64; 2] {
    [range.low.to_bits(), range.high.to_bits()]
}

impl GoalBounds {
    /// No campaign can pass these. Either may be infinite.
    pub fn certain(self) -> [f64; 2] {
        self.certain.map(f64::from_bits)
    }

    /// These allow for every effect, however rare, but for no long run of luck.
    pub fn likely(self) -> [f64; 2] {
        self.likely.map(f64::from_bits)
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Mode {
    /// Knows only what is declared, and what nothing assigns. It follows no statements, so it can judge their guards.
    Declared,
    Certain,
    Likely,
}

/// Whose variables an expression reads.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum ReadFrom {
    Entity(Symbol),
    Member,
    /// A member, or the stand-in for an id that names none.
    Anyone,
}

pub struct Bounder<'m> {
    model: &'m Model,
    effects: WriteIndex<'m>,
    /// While one of these is being worked out, it holds the answer for whatever leads back to it.
    variables: HashMap<(VariableId, ReadFrom, Mode), Range>,
    firings: HashMap<(EventId, Mode), f64>,
    /// The events whose firings are being worked out, and those that were found to lead back to themselves.
    unfinished: HashSet<(EventId, Mode)>,
    circular: HashSet<EventId>,
    /// By routine, and whether they are of all entities together.
    calls: HashMap<(usize, bool, Mode), f64>,
    /// What the expressions around the one in hand have given their locals, the innermost last.
    bindings: Vec<(VariableId, Range)>,
    /// A variable that is taken to have one value, to see what an assignment makes of it.
    supposed: Option<(VariableId, f64)>,
    /// A value can be infinite, as the date of what never came is, and the least over nobody.
    allows_infinity: bool,
}

impl<'m> Bounder<'m> {
    pub fn new(model: &'m Model) -> Self {
        let (variables, firings, unfinished, circular, calls, bindings) = Default::default();
        let (effects, supposed, allows_infinity) = (WriteIndex::new(model), None, true);
        Self { model, effects, variables, firings, unfinished, circular, calls, bindings, supposed, allows_infinity }
    }

    pub fn bounds(&mut self, goal: &Goal) -> GoalBounds {
        let scope = goal.nation.map_or(ReadFrom::Anyone, ReadFrom::Entity);
        let [certain, mut likely] = [Mode::Certain, Mode::Likely].map(|mode| self.range(&goal.expr, scope, mode));
        if !likely.is_finite() {
            // An infinite value is an error, so a mean of dates is of those that came.
            self.allows_infinity = false;
            likely = self.range(&goal.expr, scope, Mode::Likely);
            self.allows_infinity = true;
        }
        GoalBounds { certain: bits(certain), likely: bits(likely), is_fixed: !self.effects.has_draws }
    }

    fn range(&mut self, expr: &Expr, scope: ReadFrom, mode: Mode) -> Range {
        with_room(|| match &expr.kind {
            &ExprKind::Constant(value) => Range::point(value),
            &ExprKind::Variable(variable) | &ExprKind::Element(variable, _) => self.variable(variable, scope, mode),
            ExprKind::If(parts) => match self.range(&parts[0], scope, mode).as_point() {
                Some(truth) => self.range(&parts[if truth == 0.0 { 2 } else { 1 }], scope, mode),
                None => self.range(&parts[1], scope, mode).join(self.range(&parts[2], scope, mode)),
            },
            ExprKind::Let(local, value, body) => {
                let value = self.range(value, scope, mode);
                self.bindings.push((*local, value));
                let range = self.range(body, scope, mode);
                self.bindings.pop();
                range
            }
            ExprKind::Id | ExprKind::Length(_) | ExprKind::Item(..) | ExprKind::Repeat(..) => Range::ANY,
            ExprKind::Day => Range::new(1.0, 31.0),
            ExprKind::Year => self.dates().unary(Unary::Floor),
            ExprKind::Month => Range::new(1.0, 12.0),
            ExprKind::Series(series) => {
                let values = self.model.series[series.index()].changes.iter().map(|change| Range::point(change.1));
                values.reduce(Range::join).unwrap_or(Range::ANY)
            }
            ExprKind::HasModifier(_) | ExprKind::Has(..) | ExprKind::Random(_) => Range::BOOLEAN,
            ExprKind::Normal(_) if mode == Mode::Likely => Range::new(-LIKELY_DEVIATIONS, LIKELY_DEVIATIONS),
            ExprKind::Normal(_) => Range::new(f64::NEG_INFINITY, f64::INFINITY),
            &ExprKind::History(history, event) => self.history(history, event, false, mode),
            &ExprKind::WorldHistory(history, event) => self.history(history, event, true, mode),
            ExprKind::Unary(operator, operand) => self.range(operand, scope, mode).unary(*operator),
            ExprKind::Binary(operator, left, right) => {
                self.range(left, scope, mode).binary(*operator, self.range(right, scope, mode))
            }
            ExprKind::And(parts) => {
                parts.iter().fold(Range::point(1.0), |all, part| all.binary(Binary::Min, self.range(part, scope, mode)))
            }
            ExprKind::Or(parts) => {
                parts.iter().fold(ZERO, |any, part| any.binary(Binary::Max, self.range(part, scope, mode)))
            }
            ExprKind::Within(target, body) => {
                let named = if let Target::Named(_, id) = target { id.as_constant() } else { None };
                self.range(body, named.map_or(ReadFrom::Anyone, |id| ReadFrom::Entity(Symbol::from_value(id))), mode)
            }
            ExprKind::Aggregate(Aggregate::Sum, kind, body) => {
                self.range(body, ReadFrom::Member, mode).binary(Binary::Multiply, self.population(*kind))
            }
            ExprKind::Over(Aggregate::Sum, _, body) => {
                let size = Range::new(0.0, self.model.world.entities.len() as f64);
                self.range(body, ReadFrom::Anyone, mode).binary(Binary::Multiply, size)
            }
            ExprKind::Aggregate(fold @ (Aggregate::Least | Aggregate::Greatest), kind, body) => {
                let may_be_nobody = self.population(*kind).low == 0.0;
                self.extreme(*fold, body, may_be_nobody, mode)
            }
            ExprKind::Over(fold @ (Aggregate::Least | Aggregate::Greatest), _, body) => {
                self.extreme(*fold, body, true, mode)
            }
            ExprKind::Aggregate(Aggregate::Any | Aggregate::All, ..)
            | ExprKind::Over(Aggregate::Any | Aggregate::All, ..) => Range::BOOLEAN,
        })
    }

    fn extreme(&mut self, fold: Aggregate, body: &Expr, may_be_nobody: bool, mode: Mode) -> Range {
        let each = self.range(body, ReadFrom::Anyone, mode);
        if may_be_nobody && self.allows_infinity { each.join(Range::point(fold.of_none())) } else { each }
    }

    fn dates(&self) -> Range {
        Range::new(self.model.calendar.start.years(), self.model.calendar.end_date().years())
    }

    /// How many of a kind exist.
    fn population(&self, kind: KindId) -> Range {
        let world = &self.model.world;
        let may_change =
            |it: VariableId| self.effects.assignments.contains_key(&it) || self.effects.untold.contains(&it);
        match world.kind(kind).exists.is_some_and(may_change) {
            true => Range::new(0.0, members(kind, self.model)),
            false => {
                Range::point(world.kind(kind).members().filter(|&it| world.starts_existing(kind, it)).count() as f64)
            }
        }
    }

    fn history(&mut self, history: History, event: EventId, in_all: bool, mode: Mode) -> Range {
        let saved = self.model.past(event).iter().map(|past| f64::from(past.times));
        let times = match in_all {
            true => saved.sum::<f64>() + self.firings_in_all(event, mode),
            false => saved.fold(0.0, f64::max) + self.firings(event, mode),
        };
        match history {
            History::FirstFired | History::LastFired if !self.allows_infinity => self.dates(),
            History::FirstFired | History::LastFired => self.dates().join(Range::point(history.before_firing())),
            History::TimesFired => Range::new(0.0, times),
            History::HasFired | History::Chose(_) => Range::new(0.0, times.min(1.0)),
        }
    }

    fn variable(&mut self, id: VariableId, scope: ReadFrom, mode: Mode) -> Range {
        let (key, variable) = ((id, scope, mode), self.model.world.variable(id));
        if let Some(&(_, range)) = self.bindings.iter().rfind(|bound| bound.0 == id) {
            return range;
        }
        if let Some((_, value)) = self.supposed.filter(|supposed| supposed.0 == id && mode == Mode::Likely) {
            return Range::point(value);
        }
        if let Some(&known) = self.variables.get(&key) {
            return known;
        }
        let declared = match variable.of_type {
            Type::Boolean => Range::BOOLEAN,
            _ => Range::new(variable.min, variable.max),
        };
        let assignments = self.effects.assignments.get(&id).cloned().unwrap_or_default();
        let range = if self.effects.untold.contains(&id) || mode == Mode::Declared && !assignments.is_empty() {
            declared
        } else {
            let start = self.start(id, scope);
            self.variables.insert(key, if mode == Mode::Likely { start } else { declared });
            let outer = self.supposed.take();
            let range = self.assigned(id, start, &assignments, mode);
            self.supposed = outer;
            range.clamped(declared.low, declared.high)
        };
        self.variables.insert(key, range);
        range
    }

    fn start(&self, id: VariableId, scope: ReadFrom) -> Range {
        let (world, variable) = (&self.model.world, self.model.world.variable(id));
        let kind = world.kind(variable.kind);
        let scalar = |value: &Value| if let &Value::Scalar(value) = value { Range::point(value) } else { Range::ANY };
        let range = |value: &Value| match value {
            Value::PerEntity { values } => {
                values.iter().fold(scalar(&variable.default), |all, it| all.join(Range::point(it.1)))
            }
            _ => scalar(value),
        };
        let of = |entity: Symbol| range(world.starting_value(entity, id));
        let stand_in = if kind.exists == Some(id) { ZERO } else { range(&variable.default) };
        match scope {
            _ if variable.kind == KindId::WORLD => of(Symbol::NOBODY),
            ReadFrom::Entity(entity) if kind.members.contains(&entity.0) => of(entity),
            ReadFrom::Member => kind.members().map(of).reduce(Range::join).unwrap_or(stand_in),
            _ => kind.members().map(of).fold(stand_in, Range::join),
        }
    }

    /// Whatever their order, assignments leave a variable at a value that one of them set, plus some of the steps.
    fn assigned(&mut self, id: VariableId, start: Range, assignments: &[(Nesting, &Expr)], mode: Mode) -> Range {
        let variable = self.model.world.variable(id);
        let (mut set, mut steps, mut compounding) = (start, ZERO, Vec::new());
        let is_itself =
            |expr: &Expr| matches!(expr.kind, ExprKind::Variable(read) | ExprKind::Element(read, _) if read == id);
        for &(nesting, value) in assignments {
            let runs = self.runs(nesting, variable.kind == KindId::WORLD, mode);
            let mut readings = 0;
            value.walk(&mut |part| readings += u32::from(is_itself(part)));
            let step = step_of(value, &is_itself);
            match step {
                _ if runs == 0.0 => {}
                _ if mode == Mode::Likely && readings > u32::from(step.is_some()) => compounding.push((value, runs)),
                Some(terms) => {
                    let step = terms.into_iter().fold(ZERO, |step, (operator, term)| {
                        step.binary(operator, self.range(term, ReadFrom::Anyone, mode))
                    });
                    steps = steps.binary(Binary::Add, step.binary(Binary::Multiply, Range::new(0.0, runs)));
                }
                None => set = set.join(self.range(value, ReadFrom::Anyone, mode)),
            }
        }
        let mut range = set.clamped(variable.min, variable.max).binary(Binary::Add, steps);
        // Each end is followed by itself, as interval arithmetic would see `x += (50 - x) / 10` grow without limit.
        for (value, runs) in compounding {
            for _ in 0..runs.min(MAX_COMPOUNDINGS) as u32 {
                let before = range.clamped(variable.min, variable.max);
                range = [before.low, before.high].into_iter().fold(before, |range, end| {
                    self.supposed = Some((id, end));
                    range.join(self.range(value, ReadFrom::Anyone, mode)).clamped(variable.min, variable.max)
                });
                if range == before {
                    break;
                }
            }
        }
        range
    }

    /// The most times in a campaign that a statement runs: in all, or else on any one entity.
    fn runs(&mut self, nesting: Nesting, in_all: bool, mode: Mode) -> f64 {
        let mut guard = nesting.guard;
        while let Some((condition, outer)) = guard.map(|guard| self.effects.guards[guard]) {
            if self.never_holds(condition) {
                return 0.0;
            }
            guard = outer;
        }
        let (for_one, for_all) = match nesting.owner {
            Runs::Scheduled { times, entities } => (times, times * entities),
            Runs::Event(id) => (self.firings(id, mode), self.firings_in_all(id, mode)),
            Runs::Routine(routine) => (self.calls(routine, false, mode), self.calls(routine, true, mode)),
        };
        let (owner_runs, each) = match (in_all, nesting.acts_on_own_entity) {
            (true, _) => (for_all, nesting.runs),
            (false, true) => (for_one.min(for_all), nesting.runs_on_one),
            (false, false) => (for_all, nesting.runs_on_one),
        };
        if owner_runs == 0.0 { 0.0 } else { owner_runs * each }
    }

    fn calls(&mut self, routine: usize, in_all: bool, mode: Mode) -> f64 {
        if let Some(&known) = self.calls.get(&(routine, in_all, mode)) {
            return known;
        }
        let calls = self.effects.calls[routine].clone();
        let runs = with_room(|| calls.into_iter().map(|call| self.runs(call, in_all, mode)).sum());
        self.calls.insert((routine, in_all, mode), runs);
        runs
    }

    fn firings_in_all(&mut self, id: EventId, mode: Mode) -> f64 {
        let event = self.model.event(id);
        let limit = event.global_limit.filter(|_| event.when_fired.limits).map_or(f64::INFINITY, f64::from);
        (self.firings(id, mode) * members(event.kind, self.model).max(1.0)).min(limit)
    }

    fn never_holds(&mut self, condition: &Expr) -> bool {
        self.range(condition, ReadFrom::Anyone, Mode::Declared).as_point() == Some(0.0)
    }

    /// The most times that an event happens to one entity.
    fn firings(&mut self, id: EventId, mode: Mode) -> f64 {
        if mode == Mode::Declared {
            return f64::INFINITY;
        }
        if let Some(&known) = self.firings.get(&(id, mode)) {
            self.circular.extend(self.unfinished.contains(&(id, mode)).then_some(id));
            return known;
        }
        let (event, months) = (self.model.event(id), f64::from(self.model.calendar.months));
        let limit = event.limit.into_iter().chain(event.global_limit).min().map_or(f64::INFINITY, f64::from);
        let is_barred = self.never_holds(&event.eligibility);
        let most = match event.when_fired {
            checks if checks.eligibility && is_barred => 0.0,
            checks if checks.limits => limit,
            _ => f64::INFINITY,
        };
        // Events that fire one another in a circle seldom come more than once a month, or with short delays, a day.
        let rounds = if self.effects.has_short_delays { 31.0 * months } else { months };
        let in_a_circle = if mode == Mode::Likely { most.min(rounds + members(event.kind, self.model)) } else { most };
        let under_way = self.effects.under_way.get(&id).copied().unwrap_or(0.0);
        self.firings.insert((id, mode), in_a_circle + under_way);
        self.unfinished.insert((id, mode));
        let rolls = if event.is_daily() { days_begun(self.model).into() } else { months };
        let unprompted = match &event.trigger {
            Trigger::FiredOnly => 0.0,
            _ if is_barred => 0.0,
            Trigger::Mtth(mtth) if mode == Mode::Likely => self.likely_firings(mtth).min(rolls),
            Trigger::Mtth(_) | Trigger::Decision { .. } => rolls,
        };
        let (sendings, is_forwarded) =
            (self.effects.sendings.get(&id).cloned().unwrap_or_default(), event.when_fired.forwarded_by.is_some());
        let sent: f64 = with_room(|| sendings.into_iter().map(|nesting| self.runs(nesting, is_forwarded, mode)).sum());
        self.unfinished.remove(&(id, mode));
        let most = if self.circular.contains(&id) { most.min(in_a_circle + unprompted) } else { most };
        let firings = (unprompted.min(limit) + sent).min(most) + under_way;
        self.firings.insert((id, mode), firings);
        firings
    }

    /// Three deviations more than are expected at the clock's fastest, and always at least one.
    fn likely_firings(&mut self, mtth: &Mtth) -> f64 {
        let factors =
            mtth.factors.iter().map(|it| self.range(&it.value, ReadFrom::Anyone, Mode::Certain).low.clamp(0.0, 1.0));
        let shortest = mtth.months() * factors.product::<f64>();
        let expected = f64::from(self.model.calendar.months) / shortest;
        (expected + 3.0 * expected.sqrt()).floor() + 1.0
    }
}

/// The terms that are added to and taken from a variable, if `value` is such as `x + a - b`.
fn step_of<'e>(value: &'e Expr, is_itself: &impl Fn(&Expr) -> bool) -> Option<Vec<(Binary, &'e Expr)>> {
    let (operator, chain, term) = match &value.kind {
        _ if is_itself(value) => return Some(Vec::new()),
        ExprKind::Binary(Binary::Add, term, itself) if is_itself(itself) => (Binary::Add, itself, term),
        ExprKind::Binary(operator @ (Binary::Add | Binary::Subtract), chain, term) => (*operator, chain, term),
        _ => return None,
    };
    let mut terms = step_of(chain, is_itself)?;
    terms.push((operator, term));
    Some(terms)
}

/// A chain of events or of variables can be as long as the mod.
fn with_room<T>(work: impl FnOnce() -> T) -> T {
    stacker::maybe_grow(1 << 20, 8 << 20, work)
}
