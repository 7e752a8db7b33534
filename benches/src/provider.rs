//! A provider whose handlers echo through typed models. `peers/provider` is its twin in Go.

use std::collections::BTreeMap;
use std::sync::Mutex;

use tfserver::prelude::*;
use tfserver::{Action, Bytes, Ephemeral, Identified, Listed, Listing, Progress, StateStore};

/// The provider.
pub struct Bench;

impl Provider for Bench {
    const SOURCE: &str = "example.com/tfsmith/bench";
    type Config = ();

    async fn configure((): (), _: &Call) -> Result<Self> {
        Ok(Self)
    }
}

#[derive(Model)]
pub(crate) struct Item {
    #[tf(stable)]
    id: Computed<String>,
    name: String,
    size: Option<i64>,
    enabled: Option<bool>,
    tags: Option<BTreeMap<String, String>>,
}

seq_macro::seq!(N in 0..200 {
    #[derive(Model)]
    pub(crate) struct Wide {
        #[tf(stable)]
        id: Computed<String>,
        #(field_~N: Option<String>,)*
    }
});

#[derive(Model)]
pub(crate) struct Rule {
    cidr: String,
    port: i64,
    description: Option<String>,
}

#[derive(Model)]
pub(crate) struct Ordered {
    #[tf(stable)]
    id: Computed<String>,
    name: String,
    #[tf(block)]
    rule: Vec<Rule>,
}

#[derive(Model)]
pub(crate) struct Unordered {
    #[tf(stable)]
    id: Computed<String>,
    name: String,
    #[tf(block)]
    rule: Set<Rule>,
}

/// Makes a model a resource and a data source that both hand it back.
macro_rules! echo {
    ($($model:ident as $name:literal),+) => {$(
        impl Resource for $model {
            const NAME: &str = $name;
            type Provider = Bench;

            async fn create(mut self, _: &Create<Self>) -> Result<Self> {
                self.id.set("id".to_owned());
                Ok(self)
            }

            async fn read(self, _: &Context<Bench>) -> Result<Option<Self>> {
                Ok(Some(self))
            }

            async fn update(self, _: Self, _: &Update<Self>) -> Result<Self> {
                Ok(self)
            }

            async fn delete(self, _: &Context<Bench>) -> Result<()> {
                Ok(())
            }

            fn move_from(source: &tfserver::MoveSource, _: &Call) -> Result<Option<Self>> {
                source.state().map(Some)
            }
        }

        impl DataSource for $model {
            const NAME: &str = $name;
            type Provider = Bench;

            async fn read(mut self, _: &Context<Bench>) -> Result<Self> {
                self.id.set("id".to_owned());
                Ok(self)
            }
        }
    )+};
}

pub(crate) use echo;

echo!(Item as "bench_item", Wide as "bench_wide", Ordered as "bench_list", Unordered as "bench_set");

/// Stands for every other kind of thing, with as little in it as can be.
#[derive(Model, Clone)]
pub struct Thing {
    name: String,
}

/// How many things to list.
#[derive(Model)]
pub struct Filter {
    total: u64,
}

const THING: &str = "bench_thing";

impl Resource for Thing {
    const NAME: &str = THING;
    type Provider = Bench;

    async fn create(self, _: &Create<Self>) -> Result<Self> {
        Ok(self)
    }

    async fn read(self, _: &Context<Bench>) -> Result<Option<Self>> {
        Ok(Some(self))
    }

    async fn delete(self, _: &Context<Bench>) -> Result<()> {
        Ok(())
    }

    async fn import(id: &str, _: &Context<Bench>) -> Result<Self> {
        Ok(Self { name: id.to_owned() })
    }
}

impl Identified for Thing {
    type Identity = Self;

    fn identity(&self, _: &Bench) -> Result<Self> {
        Ok(self.clone())
    }

    async fn import_identity(identity: Self, _: &Context<Bench>) -> Result<Self> {
        Ok(identity)
    }

    fn identity_upgrades() -> tfserver::Upgrades<Self> {
        tfserver::Upgrades::<Self>::since(0).then(Ok)
    }
}

impl Listed for Thing {
    type Filter = Filter;

    async fn list(filter: Filter, results: &Listing<'_, Self>, _: &Context<Bench>) -> Result<()> {
        for number in 0..filter.total {
            let thing = Self { name: format!("thing {number}") };
            results.send(&thing.name, &thing).await?;
        }
        Ok(())
    }
}

impl Ephemeral for Thing {
    const NAME: &str = THING;
    type Provider = Bench;

    async fn open(self, _: &Context<Bench>) -> Result<Self> {
        Ok(self)
    }

    async fn renew(_: &Context<Bench>) -> Result<()> {
        Ok(())
    }
}

impl Action for Thing {
    const NAME: &str = THING;
    type Provider = Bench;

    async fn invoke(self, progress: &Progress, _: &Context<Bench>) -> Result<()> {
        progress.say(self.name).await;
        Ok(())
    }
}

static STATE: Mutex<Option<Bytes>> = Mutex::new(None);

impl StateStore for Thing {
    const NAME: &str = THING;
    type Provider = Bench;

    async fn list(&self, _: &Context<Bench>) -> Result<Vec<String>> {
        Ok(vec!["default".to_owned()])
    }

    async fn read(&self, _: &str, _: &Context<Bench>) -> Result<Option<Bytes>> {
        Ok(STATE.lock().unwrap().clone())
    }

    async fn write(&self, _: &str, state: Bytes, _: &Context<Bench>) -> Result<()> {
        *STATE.lock().unwrap() = Some(state);
        Ok(())
    }

    async fn delete(&self, _: &str, _: &Context<Bench>) -> Result<()> {
        Ok(())
    }

    async fn lock(&self, _: &str, _: &str, _: &Context<Bench>) -> Result<String> {
        Ok("lock".to_owned())
    }

    async fn unlock(&self, _: &str, _: &str, _: &Context<Bench>) -> Result<()> {
        Ok(())
    }
}

#[function]
fn reverse(mut words: Vec<String>) -> Vec<String> {
    words.reverse();
    words
}

/// The provider with all of its types.
pub fn server() -> Server<Bench> {
    let server = Server::new()
        .resource::<Item>()
        .resource::<Wide>()
        .resource::<Ordered>()
        .resource::<Unordered>();
    let server = server
        .data_source::<Item>()
        .data_source::<Wide>()
        .data_source::<Ordered>()
        .data_source::<Unordered>();
    let server =
        server.resource::<Thing>().identity::<Thing>().list::<Thing>().ephemeral::<Thing>();
    server.action::<Thing>().state_store::<Thing>().function::<reverse>()
}
