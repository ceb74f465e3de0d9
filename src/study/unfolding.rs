//! Which calls a study looks into, as if the procedure's statements were written in their place.

use foldhash::HashMap;

use crate::model::{Model, Statement, StatementKind};

/// Procedures that call others twice over double the statements at each level. Past this many in all, only the small
/// procedures are looked into.
const MAX_UNFOLDED: u32 = 1 << 20;
const SMALL: u32 = 32;

pub struct Unfolding {
    /// By the address of a procedure's statements: how many they come to, with those of all that it calls.
    sizes: HashMap<usize, u32>,
    largest: u32,
}

impl Unfolding {
    pub fn new(model: &Model) -> Self {
        let mut unfolding = Self { sizes: HashMap::default(), largest: u32::MAX };
        let total = model.bodies().fold(0, |total: u32, body| total.saturating_add(unfolding.size(body)));
        Self { largest: if total > MAX_UNFOLDED { SMALL } else { u32::MAX }, ..unfolding }
    }

    fn size(&mut self, body: &[Statement]) -> u32 {
        body.iter().fold(0, |size: u32, statement| {
            let within = match (statement.procedure(), &statement.kind) {
                (Some(called), _) => self.size_of_procedure(called),
                (None, StatementKind::Routine(..)) => 0,
                _ => statement.blocks().fold(0, |size: u32, block| size.saturating_add(self.size(block))),
            };
            size.saturating_add(within).saturating_add(1)
        })
    }

    fn size_of_procedure(&mut self, body: &[Statement]) -> u32 {
        let known = self.sizes.get(&body.as_ptr().addr()).copied();
        let size = known.unwrap_or_else(|| self.size(body));
        self.sizes.insert(body.as_ptr().addr(), size);
        size
    }

    /// Whether a statement is a call that is taken as a whole: of a front end's own routine, or of too much.
    pub fn is_folded(&self, statement: &Statement) -> bool {
        let StatementKind::Routine(body, _) = &statement.kind else { return false };
        self.sizes.get(&body.as_ptr().addr()).is_none_or(|&size| size > self.largest)
    }
}
