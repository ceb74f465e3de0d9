//! How many pairs it takes to tell a change from luck, given how many rows are compared.

use super::FALSE_DISCOVERY_RATE;

/// No number of pairs is suggested beyond about this many.
const MOST_PAIRS: u64 = 1_000_000;
/// What the sign test detects in a few pairs, the t-test that takes over from it may not. It has by this many doublings.
const STEADY_DOUBLINGS: u32 = 3;

/// The greatest p-value with which one row among so many counts as a change, with no help from the others.
pub fn lone_threshold(rows: usize) -> f64 {
    let harmonic: f64 = (1..=rows.max(1)).map(|row| 1.0 / row as f64).sum();
    FALSE_DISCOVERY_RATE / (rows.max(1) as f64 * harmonic)
}

/// The fewest pairs that must differ, all the same way, for the sign test to reach a threshold.
pub fn fewest_differing(threshold: f64) -> u64 {
    libm::log2(2.0 / threshold).ceil() as u64
}

/// A round number of pairs with which differences like those in `sums` would very likely be detected.
///
/// The sums are doubled until `is_detected` holds steadily. That gives about an even chance, so the answer is twice as many.
pub fn pairs_to_tell<S: Clone>(
    sums: &S,
    mut pairs: u64,
    merge: fn(&mut S, &S),
    is_detected: impl Fn(&S, u64) -> bool,
) -> Option<u64> {
    let (mut sums, mut detections) = (sums.clone(), 0);
    loop {
        detections = if is_detected(&sums, pairs) { detections + 1 } else { 0 };
        if detections > STEADY_DOUBLINGS {
            break;
        } else if detections == 0 && pairs > MOST_PAIRS / 2 {
            return None;
        }
        let copy = sums.clone();
        merge(&mut sums, &copy);
        pairs *= 2;
    }
    let needed = 2 * (pairs >> STEADY_DOUBLINGS);
    let power = 10u64.pow(needed.ilog10());
    [1, 2, 5, 10].map(|digit| digit * power).into_iter().find(|&round| round >= needed)
}
