//! The expression machine's ways of asking all the entities of a kind.

use super::eval::{Evaluator, Frame};
use super::layout::{Home, LANES};
use super::op::{Fold, Selection};
use super::sheet::{Entry, Inputs, PAGE, Source};
use crate::model::KindId;

impl<const TRACED: bool> Evaluator<'_, TRACED> {
    /// Works out a survey for `homes`, which are of one kind and start at the start of a block. Calls `take` with the
    /// homes of each page and their results.
    #[inline(always)]
    pub fn survey(
        &mut self,
        survey: u32,
        homes: &[Home],
        stride: usize,
        frame: &Frame,
        mut take: impl FnMut(&[Home], Entry),
    ) {
        let (survey, store, base) = (&self.program.surveys[survey as usize], self.store, self.scratch.stack.len());
        for &code in &survey.uniforms {
            let value = self.value(code, frame);
            self.scratch.stack.push(value);
        }
        for homes in homes.chunks(PAGE * LANES) {
            let (rows, uniforms) = (&store.rows[homes[0].row()..], &self.scratch.stack[base..]);
            let source = Source { rows, uniforms, flags: &store.flags, dice: &[] };
            take(homes, self.scratch.desk.fill(&survey.sheet, &Inputs::of(homes, stride, 0), &[source]));
        }
        self.scratch.stack.truncate(base);
    }

    /// How many pass a condition, which nobody passes who does not exist.
    #[inline(never)]
    pub(super) fn count(&mut self, kind: KindId, survey: u32, frame: &Frame) -> f64 {
        let (layout, mut count) = (&self.program.layout, 0);
        let (homes, stride) = (layout.members(kind), layout.kind(kind).columns.len());
        self.going_abroad().survey(survey, homes, stride, frame, |homes, Entry { truths, .. }| {
            count += truths.as_chunks().0.iter().map(|&word| u64::from_le_bytes(word).count_ones()).sum::<u32>();
            // The lanes past the last entity are nobody's.
            count -= truths.get(homes.len() / LANES).map_or(0, |last| (last >> (homes.len() % LANES)).count_ones());
        });
        count.into()
    }

    /// Adds up in the order of ids, as rounding depends on it.
    #[inline(never)]
    pub(super) fn total(&mut self, kind: KindId, survey: u32, frame: &Frame) -> f64 {
        let (layout, store, mut total) = (&self.program.layout, self.abroad, 0.0);
        let exists = |home: Home| layout.kind(kind).exists.is_none_or(|exists| store.get(home, exists) != 0.0);
        self.going_abroad().survey(
            survey,
            layout.members(kind),
            layout.kind(kind).columns.len(),
            frame,
            |homes, Entry { values, .. }| {
                let values = homes.iter().zip(values.iter().flat_map(|block| block.0));
                total = values.filter(|it| exists(*it.0)).fold(total, |total, (_, value)| total + value);
            },
        );
        total
    }

    #[inline(never)]
    pub(super) fn aggregate(&mut self, fold: Fold, kind: KindId, frame: &Frame) -> f64 {
        self.fold(fold, self.program.existing(kind, self.abroad), frame)
    }
}

impl Evaluator<'_> {
    /// The rounds of a loop.
    #[inline(never)]
    pub fn pick(&mut self, selection: &Selection, frame: &Frame) -> Vec<Frame> {
        let Selection { kind, among, condition, one_of } = *selection;
        let (program, mut homes) = (self.program, std::mem::take(&mut self.scratch.candidates));
        match among.map(|set| self.value(set, frame)) {
            Some(set) => self.members(set).iter().for_each(|member| homes.push(program.layout.homes[member.index()])),
            None => homes.extend(program.existing(kind, self.store)),
        }
        let rest = condition.and_then(|condition| self.screen(&mut homes, condition, frame));
        let mut passes = |visit: &Frame| rest.is_none_or(|rest| self.holds(rest, visit));
        let visits = homes.drain(..).map(|home| frame.visiting(home, program));
        let picked = match one_of {
            None => visits.filter(passes).collect(),
            // The lowest of the candidates' own draws wins, so one more candidate never changes how the others rank.
            Some(site) => Vec::from_iter(visits.fold(None, |best: Option<Frame>, visit| {
                let is_lower = best.is_none_or(|best| visit.dice.at(site) < best.dice.at(site));
                if is_lower && passes(&visit) { Some(visit) } else { best }
            })),
        };
        self.scratch.candidates = homes;
        picked
    }
}
