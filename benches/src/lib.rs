//! What the benchmarks share. `docs/performance.md` has the method and the figures.

pub mod compare;
pub mod echo;
// Depending on the tests' crate for this would build every example with optimisation.
#[path = "../../tests/src/programs.rs"]
pub mod programs;
pub mod workloads;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;
