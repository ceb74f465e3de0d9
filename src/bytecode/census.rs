//! The expression machine's ways of asking all the entities of a kind.

use super::eval::{Evaluator, Frame};
use super::layout::{Home, LANES};
use super::op::Code;
use super::screen::Screen;
use super::sheet::{Inputs, PAGE};
use super::store::Lanes;
use crate::model::{Aggregate, Binary, KindId, Site};

/// Sorting pays only if this many more ask before anything is written.
const ASKINGS_BEFORE_SORTING: u32 = 8;

/// The code of a [`Ranking`](super::aggregates::Ranking).
#[derive(Clone, Copy, Debug)]
pub struct RankingCode {
    pub kind: KindId,
    pub filter: Option<Code>,
    pub key: Code,
    pub comparison: Binary,
    pub limit: Code,
    /// The count, worked out the long way.
    pub direct: Code,
}

/// The keys of a ranking, for one version of the state.
#[derive(Clone, Debug, Default)]
pub struct Standings {
    version: u64,
    askings: u32,
    /// In order, if enough have asked. The NaNs are left out.
    keys: Vec<f64>,
    nans: usize,
}

impl<const TRACED: bool> Evaluator<'_, TRACED> {
    /// Works out a survey for `homes`, which are of one kind and start at the start of a block. Calls `take` with the
    /// homes of each page and their values.
    #[inline(always)]
    pub fn survey(
        &mut self,
        survey: u32,
        homes: &[Home],
        stride: usize,
        frame: &Frame,
        mut take: impl FnMut(&[Home], &[Lanes]),
    ) {
        let (survey, store, base) = (&self.program.surveys[survey as usize], self.store, self.scratch.stack.len());
        for &code in &survey.uniforms {
            let value = self.value(code, frame);
            self.scratch.stack.push(value);
        }
        for homes in homes.chunks(PAGE * LANES) {
            let (first, uniforms) = (homes[0].entity.0, &self.scratch.stack[base..]);
            let end = first + homes.len() as u32;
            let inputs = Inputs { stride, first, end, uniforms, flags: &store.flags, dice: &[], occurrence: 0 };
            let rows = &store.rows[homes[0].row()..][..homes.len().div_ceil(LANES) * stride];
            take(homes, self.scratch.desk.fill(&survey.sheet, &inputs, rows));
        }
        self.scratch.stack.truncate(base);
    }

    /// How many pass a condition that nobody passes who does not exist.
    #[inline(never)]
    pub(super) fn count(&mut self, kind: KindId, survey: u32, frame: &Frame) -> f64 {
        let (layout, mut counts) = (&self.program.layout, [0.0; LANES]);
        self.going_abroad().survey(
            survey,
            layout.members(kind),
            layout.kind(kind).columns.len(),
            frame,
            |_, values| {
                values
                    .iter()
                    .for_each(|block| counts.iter_mut().zip(block.0).for_each(|(count, value)| *count += value));
            },
        );
        counts.iter().sum()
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
            |homes, values| {
                let values = homes.iter().zip(values.iter().flat_map(|block| block.0));
                total = values.filter(|it| exists(*it.0)).fold(total, |total, (_, value)| total + value);
            },
        );
        total
    }

    #[inline(never)]
    pub(super) fn aggregate(&mut self, fold: Aggregate, kind: KindId, body: Code, frame: &Frame) -> f64 {
        self.fold(fold, self.program.existing(kind, self.abroad), body, frame)
    }

    #[inline(never)]
    pub(super) fn rank(&mut self, slot: u32, frame: &Frame) -> f64 {
        let (code, mut this) = (self.program.rankings[slot as usize], self.going_abroad());
        let standings = &mut this.scratch.standings[slot as usize];
        if std::mem::replace(&mut standings.version, this.store.version) != this.store.version {
            standings.askings = 0;
        }
        standings.askings = standings.askings.saturating_add(1);
        match standings.askings {
            ..ASKINGS_BEFORE_SORTING => return this.value(code.direct, frame),
            ASKINGS_BEFORE_SORTING => this.sort(slot, &code, frame),
            _ => {}
        }
        let limit = this.value(code.limit, frame);
        let Standings { keys, nans, .. } = &this.scratch.standings[slot as usize];
        let (below, up_to) = (keys.partition_point(|&key| key < limit), keys.partition_point(|&key| key <= limit));
        let above = if limit.is_nan() { 0 } else { keys.len() - up_to };
        let count = match code.comparison {
            Binary::Less => below,
            Binary::LessOrEqual => up_to,
            Binary::Equal => up_to - below,
            Binary::GreaterOrEqual => above + up_to - below,
            Binary::Greater => above,
            _ => keys.len() + nans - (up_to - below),
        };
        count as f64
    }

    fn sort(&mut self, slot: u32, code: &RankingCode, frame: &Frame) {
        let (mut keys, mut nans) = (std::mem::take(&mut self.scratch.standings[slot as usize].keys), 0);
        keys.clear();
        for scope in self.program.existing(code.kind, self.store) {
            let frame = Frame { scope, ..*frame };
            if code.filter.is_none_or(|filter| self.holds(filter, &frame)) {
                let key = self.value(code.key, &frame);
                if key.is_nan() { nans += 1 } else { keys.push(key) }
            }
        }
        keys.sort_unstable_by(f64::total_cmp);
        let standings = &mut self.scratch.standings[slot as usize];
        (standings.keys, standings.nans) = (keys, nans);
    }
}

impl Evaluator<'_> {
    /// The rounds of a loop: those of a set, or else of a kind, for whom a condition holds; or one of them, by lot.
    #[inline(never)]
    pub fn pick(
        &mut self,
        kind: KindId,
        among: Option<Code>,
        condition: Code,
        one_of: Option<Site>,
        frame: &Frame,
    ) -> Vec<Frame> {
        let program = self.program;
        let Some(set) = among.map(|set| self.value(set, frame)) else {
            return self.pick_from(program.existing(kind, self.store), condition, one_of, frame);
        };
        self.pick_from(
            self.members(set).iter().map(|member| program.layout.homes[member.index()]),
            condition,
            one_of,
            frame,
        )
    }

    #[inline(always)]
    fn pick_from(
        &mut self,
        homes: impl Iterator<Item = Home>,
        condition: Code,
        one_of: Option<Site>,
        frame: &Frame,
    ) -> Vec<Frame> {
        let mut picked: Vec<Frame> = Vec::new();
        let (screen, store) = (Screen::of(self.program, condition), self.store);
        for home in homes.filter(|&home| screen.passes(store, home)) {
            let visit = frame.visiting(home, self.program);
            if self.run(condition, &visit) == 0.0 {
                continue;
            }
            // The lowest of the candidates' own draws wins, so one more candidate never changes how the others rank.
            match (one_of, picked.first_mut()) {
                (Some(site), Some(best)) if visit.dice.at(site) < best.dice.at(site) => *best = visit,
                (Some(_), Some(_)) => {}
                _ => picked.push(visit),
            }
        }
        picked
    }
}
