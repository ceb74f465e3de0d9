//! The allocator. The limits bound each part of a job, but a computer may have less room than their sum.

use std::alloc::{GlobalAlloc, Layout};
use std::io::Write;

use mimalloc::MiMalloc;

const EXHAUSTED: &str = "error[limit]: there is not enough memory for this job
  = help: ask for fewer `--threads`, as each holds a world of its own; or play fewer nations, events or years
";

/// mimalloc, with an error and a failing exit status in place of an abort. Loading is mostly allocation, and large
/// campaigns gain by the huge pages that it asks for.
pub struct Allocator;

#[inline(always)]
fn granted(block: *mut u8) -> *mut u8 {
    if block.is_null() { give_up() } else { block }
}

#[cold]
fn give_up() -> ! {
    let mut stderr = std::io::stderr().lock();
    let _ = stderr.write_all(EXHAUSTED.as_bytes());
    std::process::exit(1)
}

// SAFETY: every call goes to mimalloc unchanged, and nothing here unwinds.
unsafe impl GlobalAlloc for Allocator {
    #[inline]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        granted(unsafe { MiMalloc.alloc(layout) })
    }

    #[inline]
    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        granted(unsafe { MiMalloc.alloc_zeroed(layout) })
    }

    #[inline]
    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        granted(unsafe { MiMalloc.realloc(block, layout, size) })
    }

    #[inline]
    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        unsafe { MiMalloc.dealloc(block, layout) }
    }
}
