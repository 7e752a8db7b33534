//! The provider that the benchmarks measure.

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    tfsmith_benches::provider::server().serve()
}
