//! Generated mods, changed at random to use what only a game's front end can write.

use portent::model::*;
use rand::prelude::*;
use rand_chacha::ChaCha8Rng;

use crate::generate::generate;

/// With unusual checks on arrival, an order of decisions, highest rolls, days between rolls, swaps of modifiers and lists.
pub fn with_a_games_constructs(seed: u64) -> Model {
    let (mut model, mut rng) = (generate(seed).load(&[]).unwrap().model().clone(), ChaCha8Rng::seed_from_u64(!seed));
    model.days_between_rolls = *[1, 2, 7, 45].choose(&mut rng).unwrap();
    let mut rules_end_entities = false;
    for rule in model.rules.iter().filter(|rule| rule.is_simultaneous) {
        Statement::walk(&rule.body, &mut |statement| {
            rules_end_entities |=
                matches!(statement.kind, StatementKind::Assign(it, _) if model.world.variable(it).name == "exists");
        });
    }
    let blank = |kind: KindId| Variable::unbounded("list", kind, Type::List, Value::List { items: Vec::new() });
    let lists =
        [KindId::WORLD, KindId::NATION].map(|it| model.world.add_variable(Variable { is_internal: true, ..blank(it) }));
    let index = model.world.add_local("index", Type::Number);
    for event in &mut model.events {
        (event.precedence, event.takes_highest_roll) = (rng.random_range(0..2), rng.random_bool(0.2));
        (0..).zip(&mut event.options).for_each(|(number, option)| option.id = Some(format!("o{number}")));
        event.is_polled = event.is_decision() && rng.random_bool(0.2);
        let [existence, waits, eligibility, once_a_day] = [0.7, 0.5, 0.7, 0.3].map(|chance| rng.random_bool(chance));
        event.when_fired =
            Admission { existence, waits: waits && !rules_end_entities, eligibility, once_a_day, ..event.when_fired };
        if event.kind != KindId::NATION {
            continue;
        }
        let (span, list) = (event.span, *lists.choose(&mut rng).unwrap());
        let (expr, mut number) =
            (|kind: ExprKind| Expr::new(kind, span), || Expr::constant(rng.random_range(-1..4).into(), span));
        let (at, remove, item) = (number(), number(), number());
        match rng.random_range(0..6) {
            0 => {
                let other = Expr::constant(model.world.nations().choose(&mut rng).unwrap().value(), span);
                event.immediate.push(Statement { kind: StatementKind::SwapModifiers(event.kind, other), span });
            }
            1 | 2 => {
                let insert =
                    rng.random_bool(0.8).then(|| Expr::binary(Binary::Add, item, expr(ExprKind::Length(list)), span));
                event.immediate.push(Statement { kind: StatementKind::Splice { list, at, remove, insert }, span });
            }
            3 => {
                let read = expr(ExprKind::Item(
                    list,
                    Box::new(Expr::binary(Binary::Add, expr(ExprKind::Variable(index)), at, span)),
                ));
                let (fold, test) = (
                    *[Aggregate::Any, Aggregate::All].choose(&mut rng).unwrap(),
                    Expr::binary(Binary::Less, read, item, span),
                );
                let holds = expr(ExprKind::Repeat(fold, index, Box::new(expr(ExprKind::Length(list))), Box::new(test)));
                event.eligibility = expr(ExprKind::And(vec![event.eligibility.clone(), holds]));
            }
            _ => {}
        }
    }
    model
}
