//! Matches the events and goals of two versions, and sums up how each pair of campaigns differs.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::catalog::Catalog;
use super::counter::Counter;
use super::diff::is_edited;
use super::nation_filter::{NationFilter, follow_owners};
use super::stats::{ExactSum, PairedMean, PairedShare, Signs};
use crate::model::{Date, Event, EventId, EventOption, Measure, Model, Symbol, TICKS_PER_MONTH, name_key};
use crate::sim::{Firing, Observer, RngKey, View};

/// Where something is in each version, if it is there.
pub type Indices = [Option<usize>; 2];

/// For each event, a hash of whom it happened to in one campaign, when, and with which options.
pub struct Fingerprints<'m> {
    nation_filter: NationFilter<'m>,
    /// By entity.
    keys: Vec<u64>,
    /// By event and option: a number that the same option has in the other version too.
    options: &'m [Vec<u32>],
    hashes: Vec<RngKey>,
}

impl<'m> Fingerprints<'m> {
    pub fn new(model: &'m Model, nation: Option<Symbol>, options: &'m [Vec<u32>]) -> Self {
        let keys = model.world.symbols.iter().take(model.world.actors()).map(name_key).collect();
        Self {
            nation_filter: NationFilter::new(model, nation),
            keys,
            options,
            hashes: vec![RngKey::default(); model.events.len()],
        }
    }

    #[inline(always)]
    fn note(&mut self, firing: &Firing, detail: u64) {
        if self.nation_filter.includes(firing.entity) {
            let hash = &mut self.hashes[firing.event.index()];
            *hash = hash.named(self.keys[firing.entity.index()].wrapping_add(detail));
        }
    }
}

impl Observer for Fingerprints<'_> {
    fn watches_months(&self) -> bool {
        self.nation_filter.can_change()
    }

    follow_owners!();

    #[inline(always)]
    fn fired(&mut self, firing: &Firing) {
        self.note(firing, (firing.date.month.0 as u64) << 32 | u64::from(firing.date.tick));
    }

    #[inline(always)]
    fn chose(&mut self, firing: &Firing, option: u32, _: bool) {
        self.note(firing, self.options[firing.event.index()][option as usize].into());
    }
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct EventPair {
    pub places: Indices,
    pub is_edited: bool,
    pub differs: bool,
    pub chance: PairedMean<i128>,
    pub firings: PairedMean<i128>,
    /// In ticks.
    pub first: PairedMean<i128>,
    pub options: Vec<(Indices, PairedShare<i128>)>,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct GoalPair {
    pub places: Indices,
    pub differs: bool,
    pub signs: Signs,
    pub values: PairedMean<ExactSum>,
    /// The value among the campaigns that count, as a ratio.
    pub given: PairedShare<ExactSum>,
    /// For shares, in place of those three: how many campaigns had each value before, and each after. Sorted.
    pub moves: Vec<([Option<String>; 2], u64)>,
}

impl EventPair {
    pub fn merge(&mut self, other: &Self) {
        self.differs |= other.differs;
        self.chance.merge(&other.chance);
        self.firings.merge(&other.firings);
        self.first.merge(&other.first);
        self.options.iter_mut().zip(&other.options).for_each(|(own, other)| own.1.merge(&other.1));
    }
}

impl GoalPair {
    pub fn merge(&mut self, other: &Self) {
        self.differs |= other.differs;
        self.signs.merge(&other.signs);
        self.values.merge(&other.values);
        self.given.merge(&other.given);
        other.moves.iter().for_each(|(texts, count)| self.add_move(texts.clone(), *count));
    }

    fn add(&mut self, answers: [Option<f64>; 2]) {
        self.differs |= answers[0] != answers[1];
        if let [Some(before), Some(after)] = answers {
            self.signs.add(before, after);
        }
        let [before, after] =
            answers.map(|answer| answer.filter(|it| it.is_finite()).map_or([0.0; 2], |value| [value, 1.0]));
        self.values.add(before[0], after[0]);
        self.given.add(before, after);
    }

    fn add_move(&mut self, texts: [Option<String>; 2], count: u64) {
        match self.moves.binary_search_by(|it| it.0.cmp(&texts)) {
            Ok(at) => self.moves[at].1 += count,
            Err(at) => self.moves.insert(at, (texts, count)),
        }
    }

    /// For shares: each value, with the sums that a goal of its chance would have had.
    pub fn by_value(&self) -> impl Iterator<Item = (&str, Self)> {
        let texts: BTreeSet<&str> =
            self.moves.iter().flat_map(|it| it.0.iter().flatten()).map(String::as_str).collect();
        texts.into_iter().map(|text| {
            let mut counts = BTreeMap::<[Option<bool>; 2], u64>::new();
            for (ends, count) in &self.moves {
                *counts.entry(ends.each_ref().map(|end| end.as_ref().map(|it| it == text))).or_default() += count;
            }
            let mut sums = Self::default();
            for (truths, count) in counts {
                let mut doubled = Self::default();
                doubled.add(truths.map(|truth| truth.map(f64::from)));
                for bit in 0..=count.ilog2() {
                    if count >> bit & 1 == 1 {
                        sums.merge(&doubled);
                    }
                    doubled.merge(&doubled.clone());
                }
            }
            (text, sums)
        })
    }
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Pairing {
    pub events: Vec<EventPair>,
    pub goals: Vec<GoalPair>,
    /// In ticks. It stands for the date of what never happens.
    #[serde(skip)]
    end: f64,
    /// By side and event: its first date in the campaign at hand.
    #[serde(skip)]
    firsts: [Vec<Option<Date>>; 2],
}

fn in_ticks(date: Date) -> f64 {
    f64::from(date.month.0) * f64::from(TICKS_PER_MONTH) + f64::from(date.tick)
}

/// Pairs up the keys of two lists, in the order of the keys.
fn matched<K: Ord>(sides: [impl Iterator<Item = K>; 2]) -> Vec<Indices> {
    let mut places: BTreeMap<K, Indices> = BTreeMap::new();
    for (side, keys) in sides.into_iter().enumerate() {
        keys.enumerate().for_each(|(index, key)| places.entry(key).or_default()[side] = Some(index));
    }
    places.into_values().collect()
}

/// Options go by their ids; those without, by a text that no other has; and the rest by position. They come in the
/// order of the second version, and then those that it lacks.
fn matched_options(events: [Option<&Event>; 2]) -> Vec<Indices> {
    let [Some(before), Some(after)] = events.map(|event| event.map(|event| &event.options[..])) else {
        return Vec::new();
    };
    let is_unique = |text: &str, options: &[EventOption]| options.iter().filter(|it| it.text == text).count() == 1;
    let is_unnamed = |old: usize, new: usize| before[old].id.is_none() || after[new].id.is_none();
    let tests: [&dyn Fn(usize, usize) -> bool; 3] = [
        &|old, new| before[old].id.is_some() && before[old].id == after[new].id,
        &|old, new| {
            let text = &after[new].text;
            is_unnamed(old, new) && before[old].text == *text && is_unique(text, before) && is_unique(text, after)
        },
        &|old, new| old == new && is_unnamed(old, new),
    ];
    let mut places: Vec<Indices> = (0..after.len()).map(|new| [None, Some(new)]).collect();
    let mut unmatched: Vec<usize> = (0..before.len()).collect();
    for is_same in tests {
        for (new, places) in places.iter_mut().enumerate().filter(|(_, places)| places[0].is_none()) {
            places[0] = unmatched.iter().position(|&old| is_same(old, new)).map(|at| unmatched.remove(at));
        }
    }
    places.extend(unmatched.into_iter().map(|old| [Some(old), None]));
    places
}

impl Pairing {
    pub fn new(models: [&Model; 2]) -> Self {
        let events =
            matched(models.map(|model| model.events.iter().map(|event| &event.id))).into_iter().map(|places| {
                let options = matched_options([0, 1].map(|side| places[side].map(|index| &models[side].events[index])));
                EventPair {
                    places,
                    is_edited: places[0].zip(places[1]).is_some_and(|places| is_edited(models, places.into())),
                    options: options.into_iter().map(|places| (places, PairedShare::default())).collect(),
                    ..EventPair::default()
                }
            });
        let mut goals = matched(models.map(|model| model.goals.iter().map(|goal| (&goal.name, goal.measure.name()))));
        goals.sort_by_key(|places| places[1].or(places[0]));
        Self {
            events: events.collect(),
            goals: goals.into_iter().map(|places| GoalPair { places, ..GoalPair::default() }).collect(),
            end: in_ticks(models[0].calendar.end_date().max(models[1].calendar.end_date())),
            firsts: models.map(|model| vec![None; model.events.len()]),
        }
    }

    /// For [`Fingerprints`]: by event and option of one version, the place of its pair.
    pub fn option_numbers(&self, side: usize, model: &Model) -> Vec<Vec<u32>> {
        let mut numbers: Vec<Vec<u32>> = model.events.iter().map(|event| vec![0; event.options.len()]).collect();
        for pair in &self.events {
            for (number, (places, _)) in (0..).zip(&pair.options) {
                if let Some((event, option)) = pair.places[side].zip(places[side]) {
                    numbers[event][option] = number;
                }
            }
        }
        numbers
    }

    pub fn add(&mut self, counters: [&Counter; 2], prints: [&mut Fingerprints; 2]) {
        for (firsts, counter) in self.firsts.iter_mut().zip(counters) {
            firsts.fill(None);
            counter.fired.iter().for_each(|&(event, date)| firsts[event.index()] = Some(date));
        }
        for pair in &mut self.events {
            let counts = [0, 1]
                .map(|side| pair.places[side].map_or((0, &[][..]), |index| counters[side].counts(EventId::new(index))));
            let [before, after] = counts.map(|counts| counts.0 as f64);
            if before + after == 0.0 {
                continue;
            }
            let hashes =
                [0, 1].map(|side| pair.places[side].map(|index| std::mem::take(&mut prints[side].hashes[index])));
            pair.differs |= hashes[0] != hashes[1];
            pair.chance.add(f64::from(before > 0.0), f64::from(after > 0.0));
            pair.firings.add(before, after);
            let [early, late] = [0, 1]
                .map(|side| pair.places[side].and_then(|index| self.firsts[side][index]).map_or(self.end, in_ticks));
            pair.first.add(early, late);
            for (places, shares) in &mut pair.options {
                let picks = [0, 1].map(|side| places[side].map_or(0.0, |option| counts[side].1[option] as f64));
                shares.add([picks[0], before], [picks[1], after]);
            }
        }
        for pair in &mut self.goals {
            let answers = [0, 1].map(|side| pair.places[side].and_then(|index| counters[side].goals.answers[index]));
            let models = counters.map(|counter| counter.goals.model());
            if (0..2).any(|side| pair.places[side].is_some_and(|it| models[side].goals[it].measure == Measure::Shares))
            {
                let text = |side: usize| Some(models[side].world.text(Symbol::from_value(answers[side]?)).to_owned());
                pair.add_move([0, 1].map(text), 1);
            } else {
                pair.add(answers);
            }
        }
    }

    /// Whether so many pairs of campaigns of these versions could have given these sums.
    pub fn is_consistent(&self, catalogs: [&Catalog; 2], campaigns: u64) -> bool {
        let lie_within = |places: Indices, length: &dyn Fn(usize) -> usize| {
            places != [None; 2] && (0..2).all(|side| places[side].is_none_or(|place| place < length(side)))
        };
        let of_event = |pair: &EventPair| {
            let options = |side: usize| pair.places[side].map_or(0, |it| catalogs[side].events[it].options.len());
            lie_within(pair.places, &|side| catalogs[side].events.len())
                && [&pair.chance, &pair.firings, &pair.first].iter().all(|sums| sums.is_consistent(campaigns))
                && pair
                    .options
                    .iter()
                    .all(|(places, sums)| lie_within(*places, &options) && sums.is_consistent(campaigns))
        };
        let of_goal = |pair: &GoalPair| {
            lie_within(pair.places, &|side| catalogs[side].goals.len())
                && pair.signs.is_consistent(campaigns)
                && pair.values.is_consistent(campaigns)
                && pair.given.is_consistent(campaigns)
                && pair.moves.is_sorted_by(|a, b| a.0 < b.0)
                && pair.moves.iter().all(|it| it.1 > 0)
                && pair.moves.iter().fold(0, |sum: u64, it| sum.saturating_add(it.1)) <= campaigns
        };
        self.events.iter().all(of_event) && self.goals.iter().all(of_goal)
    }

    /// Whether both match the same events, options and goals.
    pub fn has_the_shape_of(&self, other: &Self) -> bool {
        let [own, others] = [self, other].map(|it| {
            let events = it.events.iter().flat_map(|pair| pair.options.iter().map(|it| it.0).chain([pair.places]));
            events.chain(it.goals.iter().map(|pair| pair.places))
        });
        own.eq(others)
    }

    pub fn merge(&mut self, other: &Self) {
        self.events.iter_mut().zip(&other.events).for_each(|(own, other)| own.merge(other));
        self.goals.iter_mut().zip(&other.goals).for_each(|(own, other)| own.merge(other));
    }
}
