//! Plays a campaign in the engine and in the naive simulator, and insists that they agree.

use portent::model::{EventId, KindId, Model, ModifierId, Symbol, Value, VariableId};
use portent::sim::{Campaign, Change, Convoy, Firing, Lapse, Observer, RunError, Simulator, View};

use crate::naive::{Naive, Note, Row};

#[derive(Default)]
struct Log {
    rows: Vec<Row>,
    notes: Vec<(usize, Note)>,
}

impl Observer for Log {
    fn fired(&mut self, &Firing { date, entity, event, cause, parent, .. }: &Firing) {
        self.rows.push(Row { date, entity, event, option: None, cause, parent });
    }

    fn chose(&mut self, firing: &Firing, option: u32, _: bool) {
        self.rows[firing.number as usize].option = Some(option);
    }

    fn lapsed(&mut self, &Lapse { entity, event, cause, from, was_sent, .. }: &Lapse, _: &mut View) {
        self.notes.push((self.rows.len(), Note::Lapsed { entity, event, cause, from, was_sent }));
    }

    fn changed(&mut self, firing: Option<u64>, secret: bool, entity: Symbol, change: Change) {
        self.notes.push((self.rows.len(), Note::Changed { firing, secret, entity, change }));
    }
}

/// Returns the number of firings, or `None` if both simulators stopped with the same error.
pub fn compare(simulator: &Simulator, campaign: &mut Campaign, number: u64) -> Option<usize> {
    let (model, mut log) = (simulator.model(), Log::default());
    let outcome = campaign.play(model.seed, number, &mut log);
    let naive = check_log(model, number, &log, outcome.as_ref().err());
    check_state(model, &naive, &outcome.ok()?);
    check_hazards(model, &naive, |event, entity| campaign.hazard_spent(event, entity));
    Some(log.rows.len())
}

/// The same for several campaigns abreast. If one stops with an error, only that one is compared.
pub fn compare_abreast(simulator: &Simulator, convoy: &mut Convoy, first: u64, count: usize) -> Option<usize> {
    let (model, mut firings) = (simulator.model(), 0);
    let mut logs: Vec<Log> = (0..count).map(|_| Log::default()).collect();
    let error = match convoy.play(model.seed, first, &mut logs) {
        Ok(endings) => {
            for (log, ending) in endings {
                let naive = check_log(model, ending.number, log, None);
                check_state(model, &naive, &ending.view);
                check_hazards(model, &naive, |event, entity| ending.hazard_spent(event, entity));
                firings += log.rows.len();
            }
            return Some(firings);
        }
        Err(error) => error,
    };
    check_log(model, error.campaign, &logs[(error.campaign - first) as usize], Some(&error));
    None
}

/// Plays the campaign in the naive simulator, which must tell the same story and stop in the same way.
fn check_log<'m>(model: &'m Model, number: u64, log: &Log, error: Option<&RunError>) -> Naive<'m> {
    let mut naive = Naive::new(model, number);
    let stopped = naive.play().err().map(|stopped| (stopped.0, naive.date()));
    for (row, (ours, theirs)) in log.rows.iter().zip(&naive.log).enumerate() {
        assert_eq!(ours, theirs, "row {row}");
    }
    for (ours, theirs) in log.notes.iter().zip(&naive.notes) {
        assert_eq!(format!("{ours:?}"), format!("{theirs:?}"));
    }
    assert_eq!(error.map(|error| (error.diagnostic.code, error.date)), stopped, "{error:?}");
    assert_eq!((log.rows.len(), log.notes.len()), (naive.log.len(), naive.notes.len()));
    naive
}

fn check_hazards(model: &Model, naive: &Naive, spent: impl Fn(EventId, Option<Symbol>) -> u128) {
    for (id, event) in (0..).map(EventId).zip(&model.events).filter(|it| !it.1.is_decision()) {
        let mut total = 0;
        for entity in model.world.kind(event.kind).members() {
            let expected = naive.hazard_spent.get(&(id, entity)).copied().unwrap_or(0);
            assert_eq!(spent(id, Some(entity)), expected, "the hazard of {} for {entity:?}", event.id);
            total += expected;
        }
        assert_eq!(spent(id, None), total, "the hazard of {}", event.id);
    }
}

fn check_state(model: &Model, naive: &Naive, end: &View) {
    for kind in (0..model.world.kinds.len()).map(KindId::new) {
        let entities = model.world.kind(kind).members().chain((kind == KindId::WORLD).then_some(Symbol::NOBODY));
        for entity in entities {
            for (id, variable) in
                (0..).map(VariableId).zip(&model.world.variables).filter(|it| it.1.kind == kind && !it.1.is_local)
            {
                let elements = variable.per.map(|keys| {
                    let values =
                        model.world.kind(keys).members().map(|it| (it, naive.element(&naive.state, entity, id, it)));
                    Value::PerEntity { values: values.filter(|it| Value::Scalar(it.1) != variable.default).collect() }
                });
                let expected = elements.unwrap_or_else(|| naive.value(&naive.state, entity, id));
                assert_eq!(end.value(entity, id), expected, "{} of {entity:?}", variable.name);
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
}
