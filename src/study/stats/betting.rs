//! A test of a mean that assumes nothing of the values but a bound on one side.

/// The stakes that are tried. Their odds halve from 8 to 1, so that one of them suits any spread.
const STAKES: i32 = 64;

/// A p-value for the mean being above an edge. `excess` is by how much the mean of `count` values exceeds the edge,
/// and `room` is how far below the edge a value can lie.
///
/// Let y be a value's excess in units of `room`, so y ≥ −1. To stake a share s of one's wealth on each y in turn gains
/// nothing on average unless the mean is above the edge, so by Markov's inequality the wealth reaches 1/p with a chance
/// of at most p. As ln(1 + sy) ≥ sy + (s + ln(1 − s))y², the sums of y and y² bound the wealth from below.
pub fn above_edge(excess: f64, variance: f64, room: f64, count: u64) -> f64 {
    if room <= 0.0 {
        return f64::from(excess <= 0.0);
    }
    let (mean, square) = (excess / room, (variance + excess * excess) / (room * room));
    let wealth = |place: i32| {
        // The weights add up to less than 1.
        let weight = 8.0 / f64::from((place + 8) * (place + 9));
        let stake = 1.0 / (1.0 + libm::scalbn(1.0, place - 3));
        let cost = (stake + libm::log1p(-stake)).min(-stake * stake / 2.0);
        weight * libm::exp(count as f64 * (stake * mean + cost * square))
    };
    (1.0 / (0..STAKES).map(wealth).sum::<f64>()).min(1.0)
}

#[cfg(test)]
mod tests {
    use super::above_edge;
    use crate::study::stats::Binomial;

    #[test]
    fn a_mean_on_the_edge_is_put_above_it_no_more_often_than_the_p_value_says() {
        // Values are 1 with this chance, and else 0.
        for (chance, count) in [(0.998, 250), (0.998, 4000), (0.5, 250), (0.9, 1000), (0.01, 1000)] {
            let is_put_above = |&ones: &u64| {
                let mean = ones as f64 / count as f64;
                above_edge(mean - chance, mean * (1.0 - mean), chance, count) <= 0.01
            };
            let risk = (0..=count).find(is_put_above).map_or(0.0, |ones| Binomial::new(count, chance).at_least(ones));
            assert!(risk <= 0.01, "{chance} {count}: {risk}");
        }
    }

    #[test]
    fn it_takes_a_bound_and_enough_values_to_outweigh_it() {
        assert!(above_edge(3.0, 5.0, 5000.0, 250) > 0.5 && above_edge(3.0, 5.0, 5000.0, 32_000) < 1e-4);
        assert_eq!(above_edge(3.0, 5.0, f64::INFINITY, 1 << 40), 1.0);
        assert_eq!(above_edge(3.0, f64::INFINITY, 1.0, 1000), 1.0);
    }
}
