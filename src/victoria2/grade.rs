//! How far each event's odds can be trusted.
//!
//! An event is no better than what sends it, or than whatever writes a flag, a variable or a modifier that it reads.
//! A block passes on only where every sender or writer is blocked, or one slip would silence a third of a mod through
//! the flags that everything shares. Where others remain, the event rests on the assumption `skipped`.

use std::collections::BTreeMap;

use super::assumptions::{Topic, Topics};
use super::mentions::Mark;
use crate::model::{EventId, Grade};
use crate::source::Span;

/// What one event or decision rests on, and what it passes that on through.
#[derive(Clone, Default)]
pub struct Uses {
    pub topics: Topics,
    /// The first condition that could not be read.
    pub blocked: Option<(String, Span)>,
    /// An effect could not be read.
    pub skips: bool,
    pub reads: Vec<(Mark, String)>,
    pub writes: Vec<(Mark, String)>,
    pub sends: Vec<EventId>,
}

/// `uses` has those of each event in order, then those of anything else that sends events or writes flags. Returns a
/// grade for each, and every assumption that any rests on.
pub fn grade(uses: &[Uses]) -> (Vec<Grade>, Topics) {
    // The nodes of a graph: first the definitions, then the marks.
    let mut marks: BTreeMap<&(Mark, String), usize> = BTreeMap::new();
    let mut heirs: Vec<Vec<usize>> =
        uses.iter().map(|uses| uses.sends.iter().map(|sent| sent.index()).collect()).collect();
    for (node, own) in uses.iter().enumerate() {
        for (mark, is_read) in own.reads.iter().map(|it| (it, true)).chain(own.writes.iter().map(|it| (it, false))) {
            let mark = *marks.entry(mark).or_insert_with(|| {
                heirs.push(Vec::new());
                heirs.len() - 1
            });
            if is_read { heirs[mark].push(node) } else { heirs[node].push(mark) }
        }
    }
    let mut states: Vec<(Topics, Option<&(String, Span)>)> = vec![Default::default(); heirs.len()];
    for (state, own) in states.iter_mut().zip(uses) {
        *state = (own.topics, own.blocked.as_ref());
        own.skips.then(|| state.0.add(Topic::Skipped));
    }
    // By node: how many of its senders, or of a mark's writers, are not blocked.
    let mut feeders = vec![0; heirs.len()];
    heirs[..uses.len()].iter().flatten().for_each(|&heir| feeders[heir] += 1);
    let mut pending: Vec<usize> = (0..uses.len()).filter(|&node| states[node].1.is_some()).collect();
    while let Some(node) = pending.pop() {
        let is_a_mark = node >= uses.len();
        for &heir in &heirs[node] {
            feeders[heir] -= usize::from(!is_a_mark);
            states[heir].0.add(Topic::Skipped);
            if states[heir].1.is_none() && (is_a_mark || feeders[heir] == 0) {
                states[heir].1 = states[node].1;
                pending.push(heir);
            }
        }
    }
    pending.extend(0..heirs.len());
    while let Some(node) = pending.pop() {
        let topics = states[node].0;
        pending.extend(heirs[node].iter().filter(|&&heir| states[heir].0.absorb(topics)));
    }
    let mut all = Topics::default();
    let grades = states[..uses.len()].iter().map(|&(topics, blocked)| {
        all.absorb(topics);
        match blocked {
            Some((key, span)) => Grade::Blocked { key: key.clone(), span: *span },
            None if topics == Topics::default() => Grade::Exact,
            None => Grade::Assumed(topics.names().map(str::to_owned).collect()),
        }
    });
    (grades.collect(), all)
}
