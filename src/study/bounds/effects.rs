//! The statements that assign each variable and fire each event, with how often a run of their owner runs them.

use foldhash::{HashMap, HashSet};

use crate::model::{
    Duration, EventId, Expr, ExprKind, KindId, Model, Period, Progress, Statement, StatementKind, Target, Trigger,
    VariableId,
};

/// What decides how often a statement's owner runs.
#[derive(Clone, Copy)]
pub enum Runs {
    Event(EventId),
    /// As often as its calls do, which are listed at this place.
    Routine(usize),
    /// It runs so many times for each of so many entities.
    Scheduled {
        times: f64,
        entities: f64,
    },
}

/// Where a statement stands within its owner.
#[derive(Clone, Copy)]
pub struct Nesting {
    pub owner: Runs,
    /// The most times that one run of the owner runs it: in all, and on any one entity.
    pub runs: f64,
    pub runs_on_one: f64,
    /// It acts on the entity that the owner runs for.
    pub acts_on_own_entity: bool,
    /// The innermost condition around it, among the guards.
    pub guard: Option<usize>,
}

impl Nesting {
    fn top(owner: Runs) -> Self {
        Self { owner, runs: 1.0, runs_on_one: 1.0, acts_on_own_entity: true, guard: None }
    }
}

#[derive(Default)]
pub struct WriteIndex<'m> {
    pub assignments: HashMap<VariableId, Vec<(Nesting, &'m Expr)>>,
    pub sendings: HashMap<EventId, Vec<Nesting>>,
    /// The most firings of each event that a save holds for any one entity.
    pub under_way: HashMap<EventId, f64>,
    /// By routine.
    pub calls: Vec<Vec<Nesting>>,
    routines: HashMap<*const Statement, usize>,
    /// The variables that may change in ways which `assignments` does not tell, such as links.
    pub untold: HashSet<VariableId>,
    /// Each with the one around it.
    pub guards: Vec<(&'m Expr, Option<usize>)>,
    /// Anything at all is left to chance.
    pub has_draws: bool,
    /// Some event is fired with a delay that may be under a month.
    pub has_short_delays: bool,
}

impl<'m> WriteIndex<'m> {
    pub fn new(model: &'m Model) -> Self {
        let mut effects = Self::default();
        for (id, event) in (0..).map(EventId).zip(&model.events) {
            let nesting = Nesting::top(Runs::Event(id));
            effects.has_draws |= event.options.len() > 1;
            effects.read(&event.eligibility);
            match &event.trigger {
                Trigger::Mtth(mtth) => effects.has_draws |= mtth.amount != 0.0,
                Trigger::Decision { willing } => effects.read(willing),
                Trigger::FiredOnly => {}
            }
            event.bodies_of(None).into_iter().for_each(|body| effects.note(body, nesting, model));
            for option in &event.options {
                let nesting = effects.guarded(&option.when, nesting);
                [&option.effect, &option.secret].into_iter().for_each(|body| effects.note(body, nesting, model));
            }
        }
        let scheduled = |times: u32, kind: KindId| {
            Nesting::top(Runs::Scheduled { times: times.into(), entities: members(kind, model).max(1.0) })
        };
        for rule in &model.rules {
            let times = match rule.period {
                Period::Start => 1,
                Period::Year => model.calendar.months.div_ceil(12),
                Period::Month => model.calendar.months,
                Period::Day => days_begun(model),
            };
            effects.note(&rule.body, scheduled(times, rule.kind), model);
        }
        for action in &model.actions {
            effects.note(&action.effect, scheduled(1, KindId::NATION), model);
        }
        let mut counts: HashMap<_, f64> = HashMap::default();
        model
            .progress()
            .into_iter()
            .flat_map(Progress::under_way)
            .for_each(|pair| *counts.entry(pair).or_default() += 1.0);
        for ((event, _), count) in counts {
            // Those sent to many entities may all be forwarded to one.
            let (most, is_forwarded) =
                (effects.under_way.entry(event).or_default(), model.event(event).when_fired.forwarded_by.is_some());
            *most = if is_forwarded { *most + count } else { most.max(count) };
            effects.untold.extend(&model.event(event).parameters);
        }
        model.goals.iter().for_each(|goal| effects.read(&goal.expr));
        effects
    }

    fn read(&mut self, expr: &Expr) {
        expr.walk(&mut |part| self.has_draws |= matches!(part.kind, ExprKind::Random(_) | ExprKind::Normal(_)));
    }

    fn guarded(&mut self, condition: &'m Expr, nesting: Nesting) -> Nesting {
        self.read(condition);
        self.guards.push((condition, nesting.guard));
        Nesting { guard: Some(self.guards.len() - 1), ..nesting }
    }

    fn assign(&mut self, variable: VariableId, value: &'m Expr, nesting: Nesting, model: &Model) {
        self.read(value);
        self.assignments.entry(variable).or_default().push((nesting, value));
        self.untold.extend(model.world.variable(variable).refers_to.map(|_| variable));
    }

    fn note(&mut self, statements: &'m [Statement], nesting: Nesting, model: &Model) {
        let elsewhere = Nesting { runs_on_one: nesting.runs, acts_on_own_entity: false, ..nesting };
        for statement in statements {
            self.untold.extend(statement.also_sets(&model.world));
            match &statement.kind {
                StatementKind::Assign(variable, value) => self.assign(*variable, value, nesting, model),
                StatementKind::AssignElement { variable, key, value } => {
                    self.read(key);
                    self.assign(*variable, value, nesting, model);
                }
                StatementKind::Fire(event, delay, arguments) => {
                    if let Some(Duration { amount, unit }) = delay {
                        self.read(amount);
                        self.has_short_delays |= amount.as_constant().is_none_or(|amount| unit.to_months(amount) < 1.0);
                    }
                    for (&parameter, argument) in model.event(*event).parameters.iter().zip(arguments) {
                        self.assign(parameter, argument, nesting, model);
                    }
                    self.sendings.entry(*event).or_default().push(nesting);
                }
                StatementKind::Splice { list, .. } => self.untold.extend([*list]),
                StatementKind::TakeDecision(event) => self.sendings.entry(*event).or_default().push(nesting),
                StatementKind::If(branches, otherwise) => {
                    for (condition, body) in branches {
                        let nesting = self.guarded(condition, nesting);
                        self.note(body, nesting, model);
                    }
                    self.note(otherwise, nesting, model);
                }
                StatementKind::Each { kind, among, condition, one_of, body } => {
                    among.iter().for_each(|set| self.read(set));
                    self.has_draws |= one_of.is_some();
                    let picked = if one_of.is_some() { 1.0 } else { members(*kind, model).max(1.0) };
                    let nesting = self.guarded(condition, Nesting { runs: nesting.runs * picked, ..elsewhere });
                    self.note(body, nesting, model);
                }
                StatementKind::Within(target, body) => {
                    if let Target::Named(_, id) = target {
                        self.read(id);
                    }
                    // A routine's own entity is the one that it is called for, which need not have the event.
                    let is_own = matches!(target, Target::This) && !matches!(nesting.owner, Runs::Routine(_));
                    self.note(body, Nesting { acts_on_own_entity: is_own, ..elsewhere }, model);
                }
                StatementKind::While(condition, body) => {
                    let endless = Nesting { runs: f64::INFINITY, runs_on_one: f64::INFINITY, ..nesting };
                    let nesting = self.guarded(condition, endless);
                    self.note(body, nesting, model);
                }
                StatementKind::Routine(body, _) => {
                    let routine = *self.routines.entry(body.as_ptr()).or_insert(self.calls.len());
                    if routine == self.calls.len() {
                        self.calls.push(Vec::new());
                        self.note(body, Nesting::top(Runs::Routine(routine)), model);
                    }
                    self.calls[routine].push(nesting);
                }
                StatementKind::Create(kind, body) => {
                    self.untold.extend(model.world.kind(*kind).spares.as_ref().map(|spares| spares.made));
                    self.note(body, elsewhere, model);
                }
                StatementKind::Include { member: expr, .. } | StatementKind::SwapModifiers(_, expr) => self.read(expr),
                StatementKind::AddModifier(_, duration) => duration.iter().for_each(|it| self.read(&it.amount)),
                StatementKind::Clear(_) | StatementKind::RemoveModifier(_) | StatementKind::Checkpoint(_) => {}
            }
        }
    }
}

/// The days of which anything is played.
pub fn days_begun(model: &Model) -> u32 {
    let end = model.calendar.end_date();
    model.calendar.days() + u32::from(end != end.whole_day().opening())
}

pub fn members(kind: KindId, model: &Model) -> f64 {
    model.world.kind(kind).members.len() as f64
}
