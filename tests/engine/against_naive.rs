use portent::model::{KindId, ModifierId, Symbol};
use portent::sim::{Campaign, Firing, Observer, Simulator};
use proptest::prelude::*;

use crate::generate::generate;
use crate::naive::{Naive, Row};
use crate::support::{scenario, seeded};

#[derive(Default)]
struct Log(Vec<Row>);

impl Observer for Log {
    fn fired(&mut self, &Firing { date, entity, event, cause, parent, .. }: &Firing) {
        self.0.push(Row { date, entity, event, option: None, cause, parent });
    }

    fn chose(&mut self, firing: &Firing, option: u32, _: bool) {
        self.0[firing.number as usize].option = Some(option);
    }
}

/// Returns the number of firings, or `None` if both simulators stopped with an error.
pub fn compare(simulator: &Simulator, campaign: &mut Campaign, number: u64) -> Option<usize> {
    let (model, mut log) = (simulator.model(), Log::default());
    let mut naive = Naive::new(model, number);
    let (expected, outcome) = (naive.play(), campaign.play(model.seed, number, &mut log));
    for (row, (ours, theirs)) in log.0.iter().zip(&naive.log).enumerate() {
        assert_eq!(ours, theirs, "row {row}");
    }
    assert_eq!(log.0.len(), naive.log.len());
    let end = match outcome {
        Ok(end) => end,
        Err(error) => {
            assert!(expected.is_err(), "{error:?}");
            assert_eq!(error.date.month, model.calendar.month(naive.now));
            return None;
        }
    };
    assert!(expected.is_ok(), "only the naive simulator stopped, in month {}", naive.now);
    for kind in (0..model.world.kinds.len()).map(KindId::new) {
        let entities = model.world.kind(kind).members().chain((kind == KindId::WORLD).then_some(Symbol::NOBODY));
        for entity in entities {
            for (id, variable) in model.world.variables_of(kind) {
                assert_eq!(
                    end.value(entity, id),
                    naive.value(&naive.state, entity, id),
                    "{} of {entity:?}",
                    variable.name
                );
            }
            for modifier in (0..model.world.modifiers.count()).map(ModifierId::new) {
                assert_eq!(
                    end.has_modifier(entity, modifier),
                    naive.state[entity.index()].modifiers.contains_key(&modifier)
                );
            }
        }
    }
    Some(log.0.len())
}

proptest! {
    #![proptest_config(seeded(400))]

    #[test]
    fn generated_mods_play_as_in_the_naive_simulator(seed: u64, parts in 1..4usize) {
        let scenario = generate(seed).load(&[]).unwrap();
        // The second campaign shows that nothing of the first is left behind.
        let mut campaign = Campaign::split(scenario.simulator(), parts);
        compare(scenario.simulator(), &mut campaign, 0);
        compare(scenario.simulator(), &mut campaign, 1);
    }
}

#[test]
fn generated_mods_are_lively_and_some_fail() {
    let outcomes: Vec<Option<usize>> = (0..60)
        .map(|seed| {
            let scenario = generate(seed).load(&[]).unwrap();
            compare(scenario.simulator(), &mut Campaign::new(scenario.simulator()), 0)
        })
        .collect();
    assert!(outcomes.iter().filter(|outcome| outcome.is_some_and(|firings| firings > 20)).count() > 30, "{outcomes:?}");
    assert!(outcomes.contains(&None));
}

#[test]
fn waits_beyond_the_calendars_horizon_are_exact() {
    let scenario = scenario(
        r#"{ id = "slow" eligibility = { not hasModifier("rest") } mtth = { months = 2500 }
             immediate = { addModifier("rest", months = 4100 * random())  fireEvent("echo", years = 300) } }
           { id = "echo" }"#,
        "start = 0\nend = 2000\n[nations.A]\n[nations.B]\n[nations.C]",
    );
    assert!(compare(scenario.simulator(), &mut Campaign::new(scenario.simulator()), 0) > Some(15));
}

#[test]
fn rules_shared_among_threads_are_exact() {
    let rules = "if random() < 0.5 { a += b * 0.01 } else { b = abs(a - b) % 7 + normal(0, 1) }\n".repeat(8);
    let nations: String = (0..1001).map(|number| format!("[nations.N{number}]\na = {number}\n")).collect();
    let scenario = scenario(
        &format!("monthly {{ {rules} }} {{ id = \"e\" eligibility = {{ b > 3 }} mtth = {{ months = 9 }} }}"),
        &format!("start = 1900\nend = \"1900-04\"\n[variables]\na = 0\nb = 1\n{nations}"),
    );
    assert!(compare(scenario.simulator(), &mut Campaign::split(scenario.simulator(), 3), 0) > Some(50));
}
