//! No event comes that the analysis ruled out, whatever the game and the players do.

use portent::Options;
use portent::model::{Allowance, Basis, Expr, Model, Trigger, Type, Value};
use rand::prelude::*;
use rand_chacha::ChaCha8Rng;

use crate::players::{assert_proofs_hold, with_players};
use crate::world::world;

const TAGS: [&str; 6] = ["AAA", "BBB", "CCC", "DDD", "REL", "UNI"];
const EVENTS: usize = 8;

/// In each, `@` stands for a tag, `#` for a small number and `$` for an event.
const TESTS: &[&str] = &[
    "tag = @",
    "tag = @",
    "tag = FROM",
    "has_country_flag = f#",
    "has_country_flag = f#",
    "has_global_flag = g#",
    "has_country_modifier = boom",
    "check_variable = { which = v value = # }",
    "year = 183#",
    "year = 1838",
    "month = 1#",
    "ai = no",
    "war = yes",
    "is_mobilised = no",
    "civilized = no",
    "exists = @",
    "owns = 4",
    "government = senate",
    "is_greater_power = yes",
    "unemployment = 0.#",
    "poor_strata_militancy = #",
    "rich_strata_militancy = #",
    "primary_culture = sandy",
];
const EFFECTS: &[&str] = &[
    "set_country_flag = f#",
    "set_country_flag = f#",
    "clr_country_flag = f#",
    "set_global_flag = g#",
    "clr_global_flag = g#",
    "add_country_modifier = { name = boom duration = 40 }",
    "set_variable = { which = v value = # }",
    "change_variable = { which = v value = 1 }",
    "country_event = { id = $ days = 20 }",
    "country_event = { id = $ days = 20 }",
    "release = REL",
    "inherit = @",
    "government = senate",
];

struct Generator(ChaCha8Rng);

impl Generator {
    fn fill(&mut self, patterns: &[&str]) -> String {
        let (pattern, rng) = (*patterns.choose(&mut self.0).unwrap(), &mut self.0);
        (pattern.replace('@', TAGS.choose(rng).unwrap()))
            .replace('#', &rng.random_range(0..3).to_string())
            .replace('$', &rng.random_range(0..EVENTS).to_string())
    }

    fn several(&mut self, most: usize, mut text: impl FnMut(&mut Self) -> String) -> String {
        (0..self.0.random_range(1..=most)).map(|_| text(self) + " ").collect()
    }

    fn conditions(&mut self, depth: u32) -> String {
        self.several(3, |it| match depth > 0 && it.0.random_bool(0.4) {
            true => {
                let blocks = ["NOT", "NOT", "OR", "OR", "BBB", "FROM", "THIS", "overlord", "any_neighbor_country"];
                format!("{} = {{ {} }}", blocks.choose(&mut it.0).unwrap(), it.conditions(depth - 1))
            }
            false => it.fill(TESTS),
        })
    }

    fn effects(&mut self, depth: u32) -> String {
        self.several(2, |it| match it.0.random_range(0..if depth > 0 { 30 } else { 1 }) {
            1 => it.fill(&["change_tag = @"]),
            2..5 => format!("any_country = {{ limit = {{ {} }} {} }}", it.conditions(1), it.effects(0)),
            5..9 => format!("{} = {{ {} }}", ["FROM", "CCC", "REL"].choose(&mut it.0).unwrap(), it.effects(0)),
            _ => it.fill(EFFECTS),
        })
    }

    fn event(&mut self, id: usize) -> String {
        let timing =
            ["is_triggered_only = yes", "mean_time_to_happen = { months = 2 }"][self.0.random_range(0..4).min(1)];
        let options = self
            .several(2, |it| format!("option = {{ {} {} }}", it.effects(1), it.fill(&["ai_chance = { factor = # }"])));
        format!("country_event = {{ id = {id} {timing} trigger = {{ {} }} {options} }}\n", self.conditions(2))
    }

    fn decision(&mut self, id: usize) -> String {
        let (will, veto) = (self.0.random_range(0..2), self.conditions(0));
        let will = format!("ai_will_do = {{ factor = {will} modifier = {{ factor = 0 {veto} }} }}");
        format!("d{id} = {{ potential = {{ {} }} effect = {{ {} }} {will} }}\n", self.conditions(1), self.effects(1))
    }
}

/// The game could give any answer to a test that only stands in, and could start its own state anywhere.
fn with_another_game(mut model: Model, rng: &mut impl Rng) -> Model {
    fn answer(expr: &mut Expr, rng: &mut impl Rng) {
        match expr.basis {
            Basis::Exact => expr.for_each_part_mut(|part| answer(part, rng)),
            _ if rng.random_bool(0.5) => {}
            _ => *expr = Expr::constant(rng.random_bool(0.5).into(), expr.span),
        }
    }
    for event in &mut model.events {
        answer(&mut event.eligibility, rng);
        if let Trigger::Decision { willing } = &mut event.trigger {
            answer(willing, rng);
        }
    }
    let mut moved: Vec<_> = model.game.variables.keys().copied().collect();
    moved.sort_unstable();
    for nation in model.world.nations() {
        for &id in &moved {
            let variable = model.world.variable(id);
            if variable.kind == portent::model::KindId::NATION
                && variable.of_type == Type::Boolean
                && rng.random_bool(0.1)
            {
                model.world.entities[nation.index()].values.push((id, Value::Scalar(rng.random_bool(0.7).into())));
            }
        }
    }
    model
}

fn with_people(mut model: Model, rng: &mut impl Rng) -> Model {
    for nation in model.world.nations().filter(|_| rng.random_bool(0.3)) {
        model.world.entities[nation.index()].values.push((model.game.is_ai.unwrap(), Value::Scalar(0.0)));
    }
    with_players(model, rng)
}

#[test]
fn what_is_proved_not_to_come_never_does() {
    let (cases, mut proved) = (u64::from(crate::support::seeded(150).cases), 0);
    for seed in 0..cases {
        let mut generator = Generator(ChaCha8Rng::seed_from_u64(seed));
        let folder = world(&(0..EVENTS).map(|id| generator.event(id)).collect::<String>());
        let decisions: String = (0..3).map(|id| generator.decision(id)).collect();
        folder.write("decisions/all.txt", format!("political_decisions = {{ {decisions} }}"));
        let model = folder.load(&["end=1840", "war.outbreak=0.2"]).unwrap().model().clone();
        let (rng, context) = (&mut generator.0, format!("seed {seed}"));
        for _ in 0..2 {
            assert_proofs_hold(with_another_game(model.clone(), rng), Allowance::Game, 2, &context);
            let played = with_people(with_another_game(model.clone(), rng), rng);
            proved += assert_proofs_hold(played, Allowance::Players, 2, &context);
        }
    }
    assert!(proved > 2 * cases as usize, "only {proved} events were ruled out");
}

#[test]
#[ignore = "it needs a mod, named by VICTORIA2_MOD"]
fn the_proofs_hold_for_a_real_mod() {
    let path = std::env::var("VICTORIA2_MOD").unwrap();
    let settings = std::env::var("VICTORIA2_END").map(|end| format!("end={end}")).into_iter().collect();
    let model = portent::load::load(path.as_ref(), &Options { settings, ..Options::default() }).unwrap().model;
    let play = |seed| {
        let rng = &mut ChaCha8Rng::seed_from_u64(seed);
        let played = with_people(with_another_game(Model { seed, ..model.clone() }, rng), rng);
        let proved = assert_proofs_hold(played, Allowance::Players, 10, &format!("seed {seed}"));
        println!("seed {seed}: {proved} events that were ruled out never came");
        proved
    };
    // Random answers can send a mod into an endless chain, and such a seed shows nothing.
    assert_eq!((0..40).map(play).filter(|&proved| proved > 0).take(10).count(), 10);
}
