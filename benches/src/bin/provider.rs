//! The provider that the benchmarks launch.

fn main() -> std::process::ExitCode {
    tfsmith_benches::echo::server().serve()
}
