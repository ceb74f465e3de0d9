//! How far each event's odds can be trusted.
//!
//! An event is no better than what sends it, or than whatever writes a flag, a variable or a modifier that it reads.

use std::collections::VecDeque;

use foldhash::HashMap;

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
    pub reads: Vec<(Mark, String)>,
    pub writes: Vec<(Mark, String)>,
    pub sends: Vec<EventId>,
}

impl Uses {
    pub fn on(topic: Topic) -> Self {
        let mut uses = Self::default();
        uses.topics.add(topic);
        uses
    }
}

/// `uses` has those of each event in order, then those of anything else that sends events or writes flags. Returns a
/// grade for each, and every assumption that any rests on.
pub fn grade(uses: &[Uses]) -> (Vec<Grade>, Topics) {
    // The nodes of a graph: first the definitions, then the marks.
    let mut marks: HashMap<&(Mark, String), usize> = HashMap::default();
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
    states.iter_mut().zip(uses).for_each(|(state, own)| *state = (own.topics, own.blocked.as_ref()));
    let mut pending: VecDeque<usize> = (0..uses.len()).collect();
    while let Some(node) = pending.pop_front() {
        let (topics, blocked) = states[node];
        for &heir in &heirs[node] {
            let state = &mut states[heir];
            if state.0.absorb(topics) || (state.1.is_none() && blocked.is_some()) {
                state.1 = state.1.or(blocked);
                pending.push_back(heir);
            }
        }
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
