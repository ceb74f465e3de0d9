//! Tells a slip of the fingers from two names that are merely alike.

/// Letters that are written for one another.
const CONFUSED: [&str; 2] = ["aeiouy", "ckqsz"];
/// A letter more or less makes most shorter words into other words.
const SHORTEST_WORD: usize = 5;

/// Whether two names differ only in capitals, or by one slip inside a word: two letters swapped, one left out, or one
/// that sounds alike. This is far stricter than [`nearest`](super::nearest), for where both names may be meant.
pub fn is_slip(a: &str, b: &str) -> bool {
    if a.len().abs_diff(b.len()) > 2 || a == b {
        return false;
    }
    let (short, long) = if a.len() <= b.len() { (a, b) } else { (b, a) };
    let [x, y] = [short, long].map(|name| name.to_lowercase().chars().collect::<Vec<_>>());
    let same = x.iter().zip(&y).take_while(|(x, y)| x == y).count();
    let ending = x[same..].iter().rev().zip(y[same..].iter().rev()).take_while(|(x, y)| x == y).count();
    let letters = |run: &mut dyn Iterator<Item = &char>| run.take_while(|c| c.is_alphabetic()).count();
    let (before, onward) = (letters(&mut y[..same].iter().rev()), letters(&mut y[same..].iter()));
    // As in `stageA` and `stageE`, or `tierI` and `tierII`.
    let is_a_label = long.chars().nth(same).is_some_and(char::is_uppercase) && long.contains(char::is_lowercase);
    let is_in_a_word = before > 0 && onward > 0 && !is_a_label;
    let is_long = before + onward >= SHORTEST_WORD;
    match (&x[same..x.len() - ending], &y[same..y.len() - ending]) {
        ([], []) => true,
        ([a, b], [c, d]) => is_in_a_word && (a, b) == (d, c),
        ([], [_]) => is_in_a_word && is_long,
        (&[a], &[b]) => is_in_a_word && is_long && CONFUSED.iter().any(|it| it.contains(a) && it.contains(b)),
        _ => false,
    }
}

#[cfg(test)]
mod tests {
    use super::is_slip;

    #[test]
    fn names_that_are_only_alike_are_no_slips() {
        for (a, b) in
            [("Austira", "Austria"), ("republik", "republic"), ("Liberal", "liberal"), ("monrchy", "monarchy")]
        {
            assert!(is_slip(a, b) && is_slip(b, a), "{a}");
        }
        let alike =
            ["Prussia Russia", "Iceland Ireland", "phase1 phase2", "tierI tierII", "north south", "OPT_A OPT_E"];
        for (a, b) in alike.map(|two| two.split_once(' ').unwrap()) {
            assert!(!is_slip(a, b) && !is_slip(b, a), "{a}");
        }
    }
}
