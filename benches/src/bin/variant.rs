//! The other programs that are measured, chosen by `VARIANT`. They are apart from the provider so as
//! not to add to its size.

use std::process::{Command, ExitCode};

use tfserver::Server;
use tfsmith_benches::provider::Bench;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    match std::env::var("VARIANT").as_deref() {
        Ok("shapes") => tfsmith_benches::shapes::server().serve(),
        Ok("run-time") => mirror::main(),
        Ok("forwarder") => {
            let behind = std::env::var_os("FORWARD_TO").unwrap_or_default();
            Server::<Bench>::new().forward_to(Command::new(behind)).serve()
        }
        _ => tfsmith::main(),
    }
}
