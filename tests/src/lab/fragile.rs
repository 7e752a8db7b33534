//! One type of each kind, which panics in the hook that `LAB_PANIC` names.

use std::time::Duration;

use tfserver::prelude::*;
use tfserver::{
    Action, Ephemeral, Identified, Listed, Listing, Modifier, MoveSource, Progress, Upgrades,
    Validator,
};

use super::Lab;

pub(super) fn add(server: Server<Lab>) -> Server<Lab> {
    let server = server.resource::<Fragile>().identity::<Fragile>().list::<Fragile>();
    server.data_source::<Bare>().ephemeral::<Bare>().action::<Bare>().function::<fragile>()
}

/// Gives `value`, unless it is time to panic.
pub(super) fn pass<T>(hook: &str, value: T) -> T {
    assert!(std::env::var_os("LAB_PANIC").is_none_or(|named| named != hook), "told to in {hook}");
    value
}

#[derive(Model)]
#[tf(canonical = |name| pass("canonical", name.0.to_lowercase()))]
struct Name(String);

#[derive(Model)]
struct Fragile {
    #[tf(validate = Validator::requiring("hold", |_| pass("validator", true)))]
    #[tf(modify = Modifier::new(|_| pass("modifier", Ok(None::<String>))))]
    #[tf(replace_if = |_| pass("replace_if", false))]
    name: Name,
    #[tf(default = pass("default", 1))]
    size: u8,
}

#[derive(Model)]
struct Key {
    kind: String,
}

impl Fragile {
    fn found() -> Self {
        Self { name: Name("found".into()), size: 1 }
    }
}

impl Resource for Fragile {
    const NAME: &str = "lab_fragile";
    type Provider = Lab;

    async fn create(self, _: &Create<Self>) -> Result<Self> {
        pass("create", Ok(self))
    }

    async fn read(self, _: &Context<Lab>) -> Result<Option<Self>> {
        pass("read", Ok(Some(self)))
    }

    async fn update(self, _: Self, _: &Update<Self>) -> Result<Self> {
        pass("update", Ok(self))
    }

    async fn delete(self, _: &Context<Lab>) -> Result<()> {
        pass("delete", Ok(()))
    }

    async fn import(_: &str, _: &Context<Lab>) -> Result<Self> {
        pass("import", Ok(Self::found()))
    }

    fn validate(_: View<'_, Self>, _: &Call) -> Result<()> {
        pass("validate", Ok(()))
    }

    async fn plan(_: &mut Plan<'_, Self>) -> Result<()> {
        pass("plan", Ok(()))
    }

    fn upgrades() -> Upgrades<Self> {
        Upgrades::since(0).then(|(): ()| pass("upgrade", Ok(Self::found())))
    }

    fn repair(_: View<'_, Self>, _: Error) -> Result<Self> {
        pass("repair", Ok(Self::found()))
    }

    fn move_from(_: &MoveSource, _: &Call) -> Result<Option<Self>> {
        pass("move_from", Ok(Some(Self::found())))
    }
}

impl Identified for Fragile {
    type Identity = Key;

    fn identity(&self, _: &Lab) -> Result<Key> {
        pass("identity", Ok(Key { kind: "fragile".into() }))
    }

    async fn import_identity(_: Key, _: &Context<Lab>) -> Result<Self> {
        pass("import_identity", Ok(Self::found()))
    }

    fn identity_upgrades() -> Upgrades<Key> {
        Upgrades::since(0).then(|key| pass("upgrade_identity", Ok(key)))
    }
}

impl Listed for Fragile {
    type Filter = ();

    async fn list((): (), _: &Listing<'_, Self>, _: &Context<Lab>) -> Result<()> {
        pass("list", Ok(()))
    }
}

#[derive(Model)]
struct Bare {
    unused: Option<bool>,
}

impl DataSource for Bare {
    const NAME: &str = "lab_fragile";
    type Provider = Lab;

    async fn read(self, _: &Context<Lab>) -> Result<Self> {
        pass("read_data", Ok(self))
    }

    fn validate(_: View<'_, Self>, _: &Call) -> Result<()> {
        pass("validate_data", Ok(()))
    }
}

impl Ephemeral for Bare {
    const NAME: &str = "lab_fragile";
    type Provider = Lab;

    async fn open(self, cx: &Context<Lab>) -> Result<Self> {
        cx.renew_after(Duration::from_secs(3600));
        pass("open", Ok(self))
    }

    async fn renew(_: &Context<Lab>) -> Result<()> {
        pass("renew", Ok(()))
    }

    async fn close(_: &Context<Lab>) -> Result<()> {
        pass("close", Ok(()))
    }
}

impl Action for Bare {
    const NAME: &str = "lab_fragile";
    type Provider = Lab;

    async fn plan(_: View<'_, Self>, _: &Call) -> Result<()> {
        pass("plan_action", Ok(()))
    }

    async fn invoke(self, _: &Progress, _: &Context<Lab>) -> Result<()> {
        pass("invoke", Ok(()))
    }
}

#[function]
fn fragile() -> bool {
    pass("function", true)
}
