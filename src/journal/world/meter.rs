//! Counts the work whose size an entry's own length does not bound, so that no journal can keep the reader busy.

use std::sync::Arc;
use std::sync::atomic::{AtomicI64, Ordering::Relaxed};

/// The work still allowed. Clones share one count, so a revert refunds nothing.
///
/// It is atomic only so that a finished journal can be shared between threads; one thread reads a journal.
#[derive(Clone, Debug)]
pub struct Meter(Arc<AtomicI64>);

impl Default for Meter {
    fn default() -> Self {
        Self(Arc::new(AtomicI64::new(Self::UNLIMITED)))
    }
}

impl Meter {
    pub const UNLIMITED: i64 = i64::MAX / 2;

    pub fn reset(&self, allowance: i64) {
        self.0.store(allowance, Relaxed);
    }

    pub fn allow(&self, more: i64) {
        self.reset(self.0.load(Relaxed) + more);
    }

    pub fn spend(&self, work: usize) {
        self.allow(-(work as i64));
    }

    /// The same items, at a cost of one each.
    pub fn counting<I: IntoIterator>(&self, items: I) -> impl Iterator<Item = I::Item> {
        items.into_iter().inspect(|_| self.spend(1))
    }

    pub fn is_spent(&self) -> bool {
        self.0.load(Relaxed) < 0
    }
}
