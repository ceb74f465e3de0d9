//! The `portent` command.

mod cli;

/// Loading is mostly allocation, and large campaigns gain by the huge pages that this asks for.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    cli::main()
}
