//! Keeps up with a column of texts or ids: which lanes hold which.

use foldhash::HashMap;

use crate::engine::program::TextColumn;
use crate::engine::util::{CHUNK, Mask};
use crate::model::Symbol;

#[derive(Clone)]
pub struct TextValues {
    by_lane: [Symbol; CHUNK],
    /// Kept only for a column that predicates follow.
    lanes: HashMap<Symbol, Mask>,
    /// The lanes whose text has changed since their followers were last invalidated.
    pub changed: Mask,
}

impl TextValues {
    /// Stands for the text of a lane that has not been given one. No symbol has this number.
    const UNSET: Symbol = Symbol(u32::MAX);

    pub fn new() -> Self {
        Self { by_lane: [Self::UNSET; CHUNK], lanes: HashMap::default(), changed: Mask::NONE }
    }

    #[inline(always)]
    pub fn text(&self, lane: u8) -> Symbol {
        self.by_lane[usize::from(lane)]
    }

    #[inline(always)]
    pub fn lanes_with(&self, text: Symbol) -> Option<&Mask> {
        self.lanes.get(&text)
    }

    /// Calls `flip` with each atom whose truth this changes in that lane.
    #[inline(always)]
    pub fn set(&mut self, column: &TextColumn, lane: u8, text: Symbol, flip: impl FnMut(u32)) {
        let before = std::mem::replace(&mut self.by_lane[usize::from(lane)], text);
        if before == text {
            return;
        }
        [before, text].iter().filter_map(|text| column.equalities.get(text).copied()).for_each(flip);
        if !column.followers.is_empty() {
            self.lanes.entry(before).and_modify(|lanes| lanes.put(lane, false));
            self.lanes.entry(text).or_default().put(lane, true);
            self.changed.put(lane, true);
        }
    }
}
