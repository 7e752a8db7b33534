//! A provider whose handlers echo through typed models. `peers/provider` is its twin in Go.

use std::collections::BTreeMap;

use tfserver::prelude::*;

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
struct Item {
    #[tf(stable)]
    id: Computed<String>,
    name: String,
    size: Option<i64>,
    enabled: Option<bool>,
    tags: Option<BTreeMap<String, String>>,
}

seq_macro::seq!(N in 0..200 {
    #[derive(Model)]
    struct Wide {
        #[tf(stable)]
        id: Computed<String>,
        #(field_~N: Option<String>,)*
    }
});

#[derive(Model)]
struct Rule {
    cidr: String,
    port: i64,
    description: Option<String>,
}

#[derive(Model)]
struct Ordered {
    #[tf(stable)]
    id: Computed<String>,
    name: String,
    #[tf(block)]
    rule: Vec<Rule>,
}

#[derive(Model)]
struct Unordered {
    #[tf(stable)]
    id: Computed<String>,
    name: String,
    #[tf(block)]
    rule: Set<Rule>,
}

/// Three levels of sets, with a computed value at the bottom so that elements must be paired.
#[derive(Model)]
struct Tree {
    #[tf(stable)]
    id: Computed<String>,
    name: String,
    #[tf(block)]
    branch: Set<Branch>,
}

#[derive(Model)]
struct Branch {
    #[tf(block)]
    twig: Set<Twig>,
}

#[derive(Model)]
struct Twig {
    #[tf(block)]
    leaf: Set<Leaf>,
}

#[derive(Model)]
struct Leaf {
    #[tf(stable)]
    id: Computed<String>,
    name: String,
}

macro_rules! echo {
    ($($model:ident as $name:literal),+) => {
        $(impl Resource for $model {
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
        })+

        /// The provider with all of its resources.
        pub fn server() -> Server<Bench> {
            Server::new()$(.resource::<$model>())+
        }
    };
}

echo!(
    Item as "bench_item",
    Wide as "bench_wide",
    Ordered as "bench_list",
    Unordered as "bench_set",
    Tree as "bench_tree"
);
