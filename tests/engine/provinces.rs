//! Random models with what only a game's front end can write: a second kind of entity, families of variables, loops,
//! routines and unusual checks on arrival. Each is a generated mod, rewritten at random.

use std::mem::{replace, take};

use portent::model::*;
use portent::source::Span;
use rand::prelude::*;
use rand_chacha::ChaCha8Rng;

use crate::generate::generate;

pub const PROVINCE: KindId = KindId(2);
const KINDS: [KindId; 2] = [KindId::NATION, PROVINCE];

/// The kinds of the entity in scope, and of the one that has the event.
#[derive(Clone, Copy)]
struct Scope {
    kind: KindId,
    this: KindId,
}

impl Scope {
    fn of(kind: KindId) -> Self {
        Self { kind, this: kind }
    }
}

struct Rewriter<'w> {
    rng: ChaCha8Rng,
    world: &'w mut World,
    span: Span,
    /// By event.
    kinds: Vec<KindId>,
    /// By variable of the generated mod: the one that stands for it in a province.
    twins: Vec<VariableId>,
    /// Those of a nation, and of a province. Each has a variable for every member of the other kind.
    families: Vec<Family>,
    /// A set of the world that holds only provinces.
    frontier: VariableId,
}

pub fn with_provinces(seed: u64) -> Model {
    let mut model = generate(seed).load(&[]).unwrap().model().clone();
    let mut rewriter = Rewriter::new(seed, &mut model.world, &model.events);
    for (event, kind) in model.events.iter_mut().zip(rewriter.kinds.clone()) {
        rewriter.event(event, kind);
    }
    for rule in take(&mut model.rules) {
        for kind in if rule.kind == KindId::WORLD { vec![rule.kind] } else { KINDS.to_vec() } {
            let mut body = rule.body.clone();
            rewriter.block(&mut body, Scope::of(kind));
            model.rules.push(Rule { kind, body });
        }
    }
    for action in &mut model.actions {
        let kind = action.nation.map_or(KindId::NATION, |entity| rewriter.kind_of(entity));
        rewriter.block(&mut action.effect, Scope::of(kind));
    }
    model
}

fn declare(world: &mut World, variable: Variable) -> VariableId {
    world.variables.push(variable);
    VariableId::new(world.variables.len() - 1)
}

fn number(kind: KindId) -> Variable {
    Variable { min: -9.0, max: 9.0, ..Variable::unbounded("n", kind, Type::Number, Value::Scalar(1.0)) }
}

impl<'w> Rewriter<'w> {
    /// Turns the last of the nations, if any, into provinces with variables of their own.
    fn new(seed: u64, world: &'w mut World, events: &[Event]) -> Self {
        let mut rng = ChaCha8Rng::seed_from_u64(!seed);
        let variables = world.variables.clone();
        let twin = |(id, variable): (VariableId, Variable)| match variable.kind {
            KindId::WORLD => id,
            _ => declare(world, Variable { kind: PROVINCE, ..variable }),
        };
        let twins: Vec<VariableId> = (0..).map(VariableId).zip(variables).map(twin).collect();
        let nations = &mut world.kinds[KindId::NATION.index()];
        let first = rng.random_range(nations.members.start + 1..=nations.members.end);
        let members = first..replace(&mut nations.members.end, first);
        let exists = nations.exists.map(|exists| twins[exists.index()]);
        world.kinds.push(Kind { noun: "province", members, exists, ..Kind::WORLD });
        for (variable, _) in world.entities[first as usize..].iter_mut().flat_map(|entity| &mut entity.values) {
            *variable = twins[variable.index()];
        }
        let family = |(kind, keys): (KindId, KindId)| {
            let first = declare(world, number(kind));
            world.kind(keys).members().skip(1).for_each(|_| _ = declare(world, number(kind)));
            Family { first, keys }
        };
        let families = KINDS.into_iter().zip(KINDS.into_iter().rev()).map(family).collect();
        let members = Value::Set(world.kind(PROVINCE).members().step_by(2).collect());
        let frontier = declare(world, Variable::unbounded("frontier", KindId::WORLD, Type::Set, members));
        let kinds = events.iter().map(|_| *KINDS.choose(&mut rng).unwrap()).collect();
        Self { rng, world, span: events[0].span, kinds, twins, families, frontier }
    }

    fn kind_of(&self, entity: Symbol) -> KindId {
        KINDS.into_iter().find(|&kind| self.world.kind(kind).members.contains(&entity.0)).unwrap_or(KindId::WORLD)
    }

    fn any_kind(&mut self) -> KindId {
        *KINDS.choose(&mut self.rng).unwrap()
    }

    fn new_expr(&self, kind: ExprKind) -> Box<Expr> {
        Box::new(Expr::new(kind, self.span))
    }

    fn new_statement(&self, kind: StatementKind) -> Statement {
        Statement { kind, span: self.span }
    }

    /// Mostly the id of a member of the kind.
    fn id(&mut self, kind: KindId, scope: Scope) -> Box<Expr> {
        let member = self.world.kind(kind).members().choose(&mut self.rng).unwrap_or(Symbol::NOBODY);
        let rival = self.world.variables_of(scope.kind).find(|it| it.1.of_type == Type::String).unwrap().0;
        let form = self.rng.random_range(0..3);
        self.new_expr(match form {
            0 if scope.this == kind => ExprKind::Within(Target::This, self.new_expr(ExprKind::Id)),
            1 => ExprKind::Variable(rival),
            _ => ExprKind::Constant(member.value()),
        })
    }

    fn variable(&self, variable: VariableId, scope: Scope) -> VariableId {
        if scope.kind == PROVINCE { self.twins[variable.index()] } else { variable }
    }

    /// Now and then, a family to use in place of an entity's number.
    fn family(&mut self, variable: VariableId, scope: Scope) -> Option<Family> {
        let Variable { kind, of_type, .. } = *self.world.variable(variable);
        (kind != KindId::WORLD && of_type == Type::Number && self.rng.random_bool(0.2))
            .then(|| self.families[usize::from(scope.kind == PROVINCE)])
    }

    fn event(&mut self, event: &mut Event, kind: KindId) {
        let scope = Scope::of(kind);
        (event.kind, event.precedence) = (kind, self.rng.random_range(0..2));
        event.when_fired.eligibility = self.rng.random_bool(0.7);
        event.when_fired.once_a_day = self.rng.random_bool(0.3);
        self.expr(&mut event.eligibility, scope);
        match &mut event.trigger {
            Trigger::FiredOnly => {}
            Trigger::Mtth(mtth) => self.factors(&mut mtth.factors, scope),
            Trigger::Decision { willing } => self.expr(willing, scope),
        }
        self.block(&mut event.immediate, scope);
        self.block(&mut event.secret, scope);
        for option in &mut event.options {
            self.expr(&mut option.when, scope);
            self.expr(&mut option.weight, scope);
            self.factors(&mut option.factors, scope);
            self.block(&mut option.effect, scope);
            self.block(&mut option.secret, scope);
        }
    }

    fn factors(&mut self, factors: &mut [Factor], scope: Scope) {
        factors.iter_mut().flat_map(|it| [&mut it.when, &mut it.value]).for_each(|expr| self.expr(expr, scope));
    }

    /// Returns the scope within the target. A sender may be of either kind, so it is looked up by its id.
    fn target(&mut self, target: &mut Target, scope: Scope) -> Scope {
        let kind = self.any_kind();
        match target {
            Target::This => return Scope::of(scope.this),
            Target::From => {
                let id = self.new_expr(ExprKind::Within(Target::From, self.new_expr(ExprKind::Id)));
                *target = Target::Named(kind, id);
            }
            Target::Named(named, id) => {
                *named = kind;
                self.expr(id, scope);
            }
        }
        Scope { kind, ..scope }
    }

    fn expr(&mut self, expr: &mut Expr, scope: Scope) {
        match &mut expr.kind {
            &mut ExprKind::Variable(variable) => {
                expr.kind = match self.family(variable, scope) {
                    Some(family) if self.rng.random_bool(0.7) => ExprKind::Element(family, self.id(family.keys, scope)),
                    Some(family) => ExprKind::Variable(family.first),
                    None => ExprKind::Variable(self.variable(variable, scope)),
                }
            }
            &mut ExprKind::History(_, event) if self.kinds[event.index()] != scope.kind => {
                let kind = self.kinds[event.index()];
                expr.kind = ExprKind::Within(Target::Named(kind, self.id(kind, scope)), Box::new(expr.clone()));
            }
            ExprKind::Has(a, b) | ExprKind::Binary(_, a, b) => [a, b].into_iter().for_each(|it| self.expr(it, scope)),
            ExprKind::Unary(_, inner) => self.expr(inner, scope),
            ExprKind::And(parts) | ExprKind::Or(parts) => parts.iter_mut().for_each(|part| self.expr(part, scope)),
            ExprKind::Within(target, inner) => {
                let within = self.target(target, scope);
                self.expr(inner, within);
            }
            ExprKind::Aggregate(fold, kind, inner) => {
                *kind = self.any_kind();
                self.expr(inner, Scope { kind: *kind, ..scope });
                if *kind == PROVINCE && self.rng.random_bool(0.5) {
                    expr.kind = ExprKind::Over(*fold, self.new_expr(ExprKind::Variable(self.frontier)), inner.clone());
                }
            }
            _ => {}
        }
    }

    fn block(&mut self, block: &mut Vec<Statement>, scope: Scope) {
        block.iter_mut().for_each(|statement| self.statement(statement, scope));
        let extra = match self.rng.random_range(0..20) {
            0 | 1 => self.repeated(take(block), scope),
            2 if scope.this != KindId::WORLD && !block.is_empty() => {
                let routine = self.new_statement(StatementKind::Routine(take(block).into()));
                StatementKind::Routine([routine.clone(), routine].into())
            }
            _ => return,
        };
        block.push(self.new_statement(extra));
    }

    /// Runs the body twice, by a counter that nothing else uses.
    fn repeated(&mut self, mut body: Vec<Statement>, scope: Scope) -> StatementKind {
        let counter = declare(self.world, Variable { is_internal: true, ..number(scope.kind) });
        let constant = |value: f64| Expr::constant(value, self.span);
        let with = |operator: Binary, value: f64| {
            Expr::binary(operator, *self.new_expr(ExprKind::Variable(counter)), constant(value), self.span)
        };
        body.push(self.new_statement(StatementKind::Assign(counter, with(Binary::Add, 1.0))));
        let steps =
            [StatementKind::Assign(counter, constant(0.0)), StatementKind::While(with(Binary::Less, 2.0), body)];
        StatementKind::Routine(steps.map(|step| self.new_statement(step)).into())
    }

    fn statement(&mut self, statement: &mut Statement, scope: Scope) {
        match &mut statement.kind {
            StatementKind::Assign(variable, value) => {
                self.expr(value, scope);
                match self.family(*variable, scope) {
                    Some(family) if self.rng.random_bool(0.7) => {
                        let key = *self.id(family.keys, scope);
                        statement.kind = StatementKind::AssignElement { family, key, value: value.clone() };
                    }
                    Some(family) => *variable = family.first,
                    None => *variable = self.variable(*variable, scope),
                }
            }
            StatementKind::Include { set, member, .. } => {
                self.expr(member, scope);
                if self.world.variable(*set).kind == KindId::WORLD && self.rng.random_bool(0.5) {
                    let province = Target::Named(PROVINCE, Box::new(member.clone()));
                    (*set, *member) =
                        (self.frontier, *self.new_expr(ExprKind::Within(province, self.new_expr(ExprKind::Id))));
                } else {
                    *set = self.variable(*set, scope);
                }
            }
            StatementKind::Clear(set) => *set = self.variable(*set, scope),
            StatementKind::If(branches, otherwise) => {
                for (condition, body) in branches {
                    self.expr(condition, scope);
                    self.block(body, scope);
                }
                self.block(otherwise, scope);
            }
            StatementKind::AddModifier(_, Some(duration)) => self.expr(&mut duration.amount, scope),
            StatementKind::RemoveModifier(_) if self.rng.random_bool(0.5) => {
                statement.kind = StatementKind::SwapModifiers(scope.kind, *self.id(scope.kind, scope));
            }
            &mut (StatementKind::Fire(event, _) | StatementKind::TakeDecision(event)) => {
                let kind = self.kinds[event.index()];
                if let StatementKind::Fire(_, Some(delay)) = &mut statement.kind {
                    self.expr(&mut delay.amount, Scope { kind, ..scope });
                }
                if kind != scope.kind {
                    let recipient = Target::Named(kind, self.id(kind, scope));
                    statement.kind = StatementKind::Within(recipient, vec![statement.clone()]);
                }
            }
            StatementKind::Each { kind, among, condition, body, .. } => {
                *kind = self.any_kind();
                let is_on_the_frontier = *kind == PROVINCE && self.rng.random_bool(0.5);
                *among = is_on_the_frontier.then(|| *self.new_expr(ExprKind::Variable(self.frontier)));
                self.expr(condition, Scope { kind: *kind, ..scope });
                self.block(body, Scope { kind: *kind, ..scope });
            }
            StatementKind::Within(target, body) => {
                let within = self.target(target, scope);
                self.block(body, within);
            }
            _ => {}
        }
    }
}
