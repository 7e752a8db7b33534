//! The same provider, without mimalloc.

fn main() -> std::process::ExitCode {
    tfsmith_benches::provider::server().serve()
}
