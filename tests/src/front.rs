//! A provider that has `random_uuid` in Rust, and forwards the rest.

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::process::Command;

use tfserver::Forwarder;
use tfserver::prelude::*;

struct Front;

impl Provider for Front {
    const SOURCE: &str = "hashicorp/random";
    type Config = ();

    async fn configure((): (), _: &Call) -> Result<Self> {
        Ok(Self)
    }
}

/// How every UUID that is made here starts, so that tests can tell.
pub const MARK: &str = "00000000-0000-4000-8000-";

#[derive(Model)]
struct Uuid {
    #[tf(stable)]
    id: Computed<String>,
    #[tf(stable)]
    result: Computed<String>,
    #[tf(replace)]
    keepers: Option<BTreeMap<String, String>>,
}

impl Resource for Uuid {
    const NAME: &str = "random_uuid";
    type Provider = Front;

    async fn create(self, _: &Create<Self>) -> Result<Self> {
        let uuid = format!("{MARK}{:012x}", fastrand::u64(..1 << 48));
        Ok(Self { id: uuid.clone().into(), result: uuid.into(), ..self })
    }

    async fn read(self, _: &Context<Front>) -> Result<Option<Self>> {
        Ok(Some(self))
    }

    async fn delete(self, _: &Context<Front>) -> Result<()> {
        Ok(())
    }
}

/// The provider, in front of `program`.
pub fn forwarding_to(program: impl AsRef<OsStr>) -> Forwarder {
    let mut command = Command::new(program);
    command.env_remove("FORWARD_TO");
    Server::new().resource::<Uuid>().forward_to(command)
}
