//! No event comes that the analysis ruled out.

use portent::model::{Allowance, Model};
use proptest::prelude::{ProptestConfig, any};
use proptest::test_runner::TestRunner;
use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;

use crate::generate::generate;
use crate::players::{assert_proofs_hold, with_players};
use crate::support::seeded;

#[test]
fn what_is_proved_not_to_come_never_does() {
    let config: ProptestConfig = seeded(200);
    let (cases, proved) = (config.cases as usize, std::cell::Cell::new(0));
    let case = |seed: u64| {
        let model: Model = generate(seed).load(&[]).unwrap().model().clone();
        let context = format!("seed {seed}");
        assert_proofs_hold(model.clone(), Allowance::Game, 6, &context);
        let mut played = with_players(model, &mut ChaCha8Rng::seed_from_u64(seed));
        assert_proofs_hold(played.clone(), Allowance::Players, 4, &context);
        played.calendar.months *= 3;
        proved.set(proved.get() + assert_proofs_hold(played, Allowance::LaterDates, 2, &context));
        Ok(())
    };
    TestRunner::new(config).run(&any::<u64>(), case).unwrap();
    assert!(proved.get() > cases / 2, "only {} events were ruled out", proved.get());
}
