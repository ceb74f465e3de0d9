//! Keeps the hot loops apart from one another.

use fearless_simd::Simd;

/// Runs some work as a function of its own, which has all the registers to itself.
#[inline(never)]
pub fn apart<S: Simd, R>(simd: S, work: impl FnOnce() -> R) -> R {
    simd.vectorize(work)
}

/// Works out an expression [`apart`].
macro_rules! stage {
    ($simd:expr, $work:expr) => {
        $crate::sim::stage::apart(
            $simd,
            #[inline(always)]
            || $work,
        )
    };
}

pub(super) use stage;
