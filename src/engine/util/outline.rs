//! Keeps hot loops in separate functions, which is the opposite of inlining them.

use fearless_simd::Simd;

/// Runs some work as a function of its own, which has all the registers to itself.
#[inline(never)]
pub fn outline<S: Simd, R>(simd: S, work: impl FnOnce() -> R) -> R {
    simd.vectorize(work)
}

/// Evaluates an expression through [`outline`].
macro_rules! outlined {
    ($simd:expr, $work:expr) => {
        $crate::engine::util::outline(
            $simd,
            #[inline(always)]
            || $work,
        )
    };
}

pub(crate) use outlined;
