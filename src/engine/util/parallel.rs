//! Shares a month's roll among rayon's threads.
//!
//! A thread with nothing to do soon goes to sleep, and waking it can take as long as its share of the roll. So whoever
//! finishes first spins for a while, and a helper spins on through the part of the month that is not shared.

use std::sync::atomic::{AtomicU32, AtomicUsize, Ordering::Relaxed};
use std::sync::{Mutex, PoisonError};
use std::thread;

use rayon::Yield;

/// No wait spins more often than this, which takes a fraction of a millisecond.
const MAX_SPINS: usize = 5_000;

/// Works on each part, on the caller's thread and so many others. Returns the union of the results.
#[inline(never)]
pub fn share<T: Send>(helpers: usize, parts: &mut [T], work: impl Fn(&mut T) -> u32 + Sync) -> u32 {
    let (parts, union, finished) = (Mutex::new(parts.iter_mut()), AtomicU32::new(0), AtomicUsize::new(0));
    // They start from opposite ends, so a part mostly stays in one cache from month to month.
    let take = |is_leader: bool| {
        let mut parts = parts.lock().unwrap_or_else(PoisonError::into_inner);
        if is_leader { parts.next() } else { parts.next_back() }
    };
    let take_parts = |is_leader: bool| {
        std::iter::from_fn(|| take(is_leader)).for_each(|part| _ = union.fetch_or(work(part), Relaxed));
    };
    let leader = thread::current().id();
    let stay_awake = move || {
        if thread::current().id() != leader {
            spin_until(|| rayon::yield_now() == Some(Yield::Executed));
        }
    };
    rayon::in_place_scope(|scope| {
        for _ in 0..helpers {
            scope.spawn(|_| {
                take_parts(false);
                rayon::spawn(stay_awake);
                finished.fetch_add(1, Relaxed);
            });
        }
        take_parts(true);
        // If no other thread has taken up a helper's job, this one does.
        spin_until(|| finished.load(Relaxed) == helpers || rayon::yield_local() == Some(Yield::Executed));
    });
    union.into_inner()
}

fn spin_until(is_over: impl Fn() -> bool) {
    (0..MAX_SPINS).take_while(|_| !is_over()).for_each(|_| std::hint::spin_loop());
}
