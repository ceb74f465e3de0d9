//! Plays a campaign in the engine and in the naive simulator, and insists that they agree.

use portent::model::{KindId, ModifierId, Symbol, VariableId};
use portent::sim::{Campaign, Convoy, Firing, Observer, RunError, Simulator, View};

use crate::naive::{Naive, Row};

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
    let mut log = Log::default();
    let outcome = campaign.play(simulator.model().seed, number, &mut log);
    check(simulator, number, &log, outcome)
}

/// The same for several campaigns abreast. If one stops with an error, only that one is compared.
pub fn compare_abreast(simulator: &Simulator, convoy: &mut Convoy, first: u64, count: usize) -> Option<usize> {
    let mut logs: Vec<Log> = (0..count).map(|_| Log::default()).collect();
    let error = match convoy.play(simulator.model().seed, first, &mut logs) {
        Ok(endings) => return endings.map(|(log, ending)| check(simulator, ending.number, log, Ok(ending.view))).sum(),
        Err(error) => error,
    };
    check(simulator, error.campaign, &logs[(error.campaign - first) as usize], Err(error))
}

fn check(simulator: &Simulator, number: u64, log: &Log, outcome: Result<View, RunError>) -> Option<usize> {
    let model = simulator.model();
    let mut naive = Naive::new(model, number);
    let expected = naive.play();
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
            for (id, variable) in (0..).map(VariableId).zip(&model.world.variables).filter(|it| it.1.kind == kind) {
                assert_eq!(
                    end.value(entity, id),
                    naive.value(&naive.state, entity, id),
                    "{} of {entity:?}",
                    variable.name
                );
            }
            let modifiers = if model.world.kind(kind).is_passive { 0 } else { model.world.modifiers.count() };
            for modifier in (0..modifiers).map(ModifierId::new) {
                assert_eq!(
                    end.has_modifier(entity, modifier),
                    naive.state[entity.index()].modifiers.contains_key(&modifier)
                );
            }
        }
    }
    Some(log.0.len())
}
