//! The `portent` command.

use portent::cli::{Allocator, run};

#[global_allocator]
static ALLOCATOR: Allocator = Allocator;

fn main() -> std::process::ExitCode {
    run(std::env::args_os().collect()).into()
}
