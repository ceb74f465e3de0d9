//! On generated mods, the naive simulator agrees with the engine, and nothing comes that the analysis ruled out.

use portent::model::Allowance;
use portent::sim::{Campaign, Convoy};
use rand::prelude::*;
use rand_chacha::ChaCha8Rng;

use crate::compare::{compare, compare_abreast};
use crate::players::{assert_proofs_hold, with_players};
use crate::support::{Folder, seeded};
use crate::world::{load, world};

/// In each, `%` stands for a country and `#` for a small number.
const TESTS: &[&str] = &[
    "tag = %",
    "original_tag = AAA",
    "has_country_flag = f#",
    "has_country_flag = { flag = f# days > 9 }",
    "has_global_flag = g#",
    "has_idea = calm",
    "has_completed_focus = focus#",
    "has_active_mission = mission",
    "check_variable = { x > # }",
    "check_variable = { n < # }",
    "set_temp_variable = { n = x }",
    "is_in_array = { list = % }",
    "has_event_target = target",
    "date > 1936.1#.1",
    "is_ai = yes",
    "has_war = no",
    "country_exists = %",
    "has_government = red",
];
const EFFECTS: &[&str] = &[
    "set_country_flag = f#",
    "set_country_flag = { flag = f# days = 2# value = 1 }",
    "clr_country_flag = f#",
    "set_global_flag = g#",
    "add_timed_idea = { idea = calm days = 1# }",
    "add_to_variable = { x = 1 }",
    "set_variable = { x = n }",
    "set_temp_variable = { n = # }",
    "add_to_array = { list = % }",
    "save_event_target_as = target",
    "country_event = { id = t.# days = 20 random_days = 9 }",
    "country_event = { id = u.# days = 30 }",
    "activate_mission = mission",
    "activate_targeted_decision = { target = % decision = d# }",
    "unlock_national_focus = focus#",
    "shared = yes",
    "release = REL",
    "annex_country = { target = % }",
    "declare_war_on = { target = % type = annex_everything }",
    "start_civil_war = { ideology = red }",
    "set_politics = { ruling_party = red }",
];
const COUNTRIES: [&str; 8] = ["AAA", "BBB", "REL", "ROOT", "FROM", "PREV", "FROM.FROM", "event_target:target"];

struct Generator(ChaCha8Rng);

impl Generator {
    fn fill(&mut self, patterns: &[&str]) -> String {
        let (pattern, rng) = (*patterns.choose(&mut self.0).unwrap(), &mut self.0);
        pattern.replace('%', COUNTRIES.choose(rng).unwrap()).replace('#', &rng.random_range(0..3).to_string())
    }

    fn several(&mut self, most: usize, mut text: impl FnMut(&mut Self) -> String) -> String {
        (0..self.0.random_range(1..=most)).map(|_| text(self) + " ").collect()
    }

    fn conditions(&mut self, depth: u32) -> String {
        self.several(2, |it| match depth > 0 && it.0.random_bool(0.5) {
            true => format!(
                "{} = {{ {} }}",
                it.fill(&["NOT", "NOT", "OR", "%", "any_other_country"]),
                it.conditions(depth - 1)
            ),
            false => it.fill(TESTS),
        })
    }

    fn effects(&mut self, depth: u32) -> String {
        self.several(3, |it| match it.0.random_range(0..if depth > 0 { 8 } else { 1 }) {
            1 => format!(
                "{} = {{ limit = {{ {} }} {} }}",
                it.fill(&["if", "random_country"]),
                it.conditions(1),
                it.effects(depth - 1)
            ),
            2 => format!("{} = {{ {} }}", it.fill(&["%"]), it.effects(depth - 1)),
            3 => format!("random_list = {{ x = {{ {} }} 1 = {{ {} }} }}", it.effects(0), it.effects(0)),
            _ => it.fill(EFFECTS),
        })
    }

    /// Fills in each `<c>` with conditions, each `<e>` with effects, and each `<w>` with a weight.
    fn script(&mut self, pattern: &str) -> String {
        let part = |part: &str| match part.split_once('>') {
            Some(("c", rest)) => format!("{{ {} }}{rest}", self.conditions(2)),
            Some(("e", rest)) => format!("{{ {} }}{rest}", self.effects(2)),
            Some((_, rest)) => {
                format!(
                    "{{ {} modifier = {{ {} {} }} }}{rest}",
                    self.fill(&["base = #"]),
                    self.fill(&["add = #", "factor = #"]),
                    self.conditions(0)
                )
            }
            None => part.to_owned(),
        };
        pattern.split('<').map(part).collect()
    }

    fn each(&mut self, pattern: &str) -> String {
        (0..3).map(|number| self.script(&pattern.replace('$', &number.to_string())) + "\n").collect()
    }

    fn folder(seed: u64) -> Folder {
        let mut it = Self(ChaCha8Rng::seed_from_u64(seed));
        let options = "option = { ai_chance = <w> hidden_effect = <e> } option = { trigger = <c> hidden_effect = <e> }";
        let timed = it.each(&format!("country_event = {{ id = t.$ fire_only_once = yes trigger = <c> mean_time_to_happen = {{ days = 20 }} {options} }}"));
        let sent = it.each(&format!("country_event = {{ id = u.$ is_triggered_only = yes trigger = <c> {options} }}"));
        let folder = world(&it.script("hidden_effect = <e>"), &(timed + &sent));
        let focuses =
            it.each("focus = { id = focus$ cost = 3 available = <c> ai_will_do = <w> completion_reward = <e> }");
        folder.write("common/national_focus/a.txt", format!("focus_tree = {{ id = all default = yes {focuses} }}"));
        let decisions =
            it.each("d$ = { visible = <c> days_remove = 9 days_re_enable = 60 ai_will_do = <w> remove_effect = <e> }");
        let mission =
            it.script("mission = { days_mission_timeout = 40 activation = <c> available = <c> timeout_effect = <e> }");
        folder.write("common/decisions/a.txt", format!("all = {{ {decisions} {mission} }}"));
        folder.write("common/scripted_effects/b.txt", it.script("shared = <e>"));
        folder.write("common/on_actions/a.txt", it.script("on_actions = { on_annex = { effect = <e> } }"));
        folder
    }
}

#[test]
fn the_naive_simulator_agrees() {
    let mut firings = 0;
    for seed in 0..u64::from(seeded(25).cases) {
        let scenario = load(&Generator::folder(seed), "1936-07", &["war.months=2"]);
        let simulator = scenario.simulator();
        firings += compare(simulator, &mut Campaign::new(simulator), seed).unwrap_or(0);
        firings += compare_abreast(simulator, &mut Convoy::new(simulator, 2), 0, 2).unwrap_or(0);
    }
    assert!(firings > 5000, "{firings}");
}

#[test]
fn what_is_proved_not_to_come_never_does() {
    let (cases, mut proved) = (u64::from(seeded(100).cases), 0);
    for seed in 0..cases {
        let model = load(&Generator::folder(seed), "1936-11", &["war.months=2"]).model().clone();
        let played = with_players(model.clone(), &mut ChaCha8Rng::seed_from_u64(seed));
        proved += assert_proofs_hold(model, Allowance::Game, 10, &format!("seed {seed}"));
        assert_proofs_hold(played, Allowance::Players, 5, &format!("seed {seed}, with players"));
    }
    assert!(proved as u64 > cases, "{proved}");
}
