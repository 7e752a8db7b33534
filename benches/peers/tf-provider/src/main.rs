//! The twin of `bench_item` and `bench_set` in `src/provider.rs`, on the `tf-provider` crate.

use std::collections::HashMap;

use async_trait::async_trait;
use serde::{Deserialize, Serialize};
use tf_provider::schema::AttributeConstraint::{self, Computed, Optional, Required};
use tf_provider::schema::{Attribute, AttributeType, Block, NestedBlock, Schema};
use tf_provider::value::{
    Value, ValueBool, ValueEmpty, ValueMap, ValueNumber, ValueSet, ValueString,
};
use tf_provider::{AttributePath, Diagnostics, DynamicResource, Provider, Resource, map};

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

#[derive(Serialize, Deserialize)]
struct Item<'a> {
    #[serde(borrow)]
    id: ValueString<'a>,
    name: ValueString<'a>,
    size: ValueNumber,
    enabled: ValueBool,
    tags: ValueMap<'a, ValueString<'a>>,
}

#[derive(Serialize, Deserialize)]
struct Rules<'a> {
    #[serde(borrow)]
    id: ValueString<'a>,
    name: ValueString<'a>,
    rule: ValueSet<Rule<'a>>,
}

#[derive(Serialize, Deserialize, PartialEq, Eq, PartialOrd, Ord)]
struct Rule<'a> {
    #[serde(borrow)]
    cidr: ValueString<'a>,
    port: ValueNumber,
    description: ValueString<'a>,
}

struct Items(Block);
struct Sets(Block);

macro_rules! echo {
    ($resource:ident, $model:ident) => {
        #[async_trait]
        impl Resource for $resource {
            type State<'a> = $model<'a>;
            type PrivateState<'a> = ValueEmpty;
            type ProviderMetaState<'a> = ValueEmpty;

            fn schema(&self, _: &mut Diagnostics) -> Option<Schema> {
                Some(Schema { version: 0, block: self.0.clone() })
            }

            async fn read<'a>(
                &self,
                _: &mut Diagnostics,
                state: $model<'a>,
                private: ValueEmpty,
                _: ValueEmpty,
            ) -> Option<($model<'a>, ValueEmpty)> {
                Some((state, private))
            }

            async fn plan_create<'a>(
                &self,
                _: &mut Diagnostics,
                proposed: $model<'a>,
                _: $model<'a>,
                _: ValueEmpty,
            ) -> Option<($model<'a>, ValueEmpty)> {
                Some(($model { id: Value::Unknown, ..proposed }, Value::Null))
            }

            async fn plan_update<'a>(
                &self,
                _: &mut Diagnostics,
                _: $model<'a>,
                proposed: $model<'a>,
                _: $model<'a>,
                private: ValueEmpty,
                _: ValueEmpty,
            ) -> Option<($model<'a>, ValueEmpty, Vec<AttributePath>)> {
                Some((proposed, private, Vec::new()))
            }

            async fn plan_destroy<'a>(
                &self,
                _: &mut Diagnostics,
                _: $model<'a>,
                private: ValueEmpty,
                _: ValueEmpty,
            ) -> Option<ValueEmpty> {
                Some(private)
            }

            async fn create<'a>(
                &self,
                _: &mut Diagnostics,
                planned: $model<'a>,
                _: $model<'a>,
                private: ValueEmpty,
                _: ValueEmpty,
            ) -> Option<($model<'a>, ValueEmpty)> {
                Some(($model { id: "id".into(), ..planned }, private))
            }

            async fn update<'a>(
                &self,
                _: &mut Diagnostics,
                _: $model<'a>,
                planned: $model<'a>,
                _: $model<'a>,
                private: ValueEmpty,
                _: ValueEmpty,
            ) -> Option<($model<'a>, ValueEmpty)> {
                Some((planned, private))
            }

            async fn destroy<'a>(
                &self,
                _: &mut Diagnostics,
                _: $model<'a>,
                _: ValueEmpty,
                _: ValueEmpty,
            ) -> Option<()> {
                Some(())
            }
        }
    };
}

echo!(Items, Item);
echo!(Sets, Rules);

fn attribute(attr_type: AttributeType, constraint: AttributeConstraint) -> Attribute {
    Attribute { attr_type, constraint, ..Default::default() }
}

struct Bench;

#[async_trait]
impl Provider for Bench {
    type Config<'a> = ValueEmpty;
    type MetaState<'a> = ValueEmpty;

    fn schema(&self, _: &mut Diagnostics) -> Option<Schema> {
        Some(Schema { version: 0, block: Block::default() })
    }

    fn get_resources(
        &self,
        _: &mut Diagnostics,
    ) -> Option<HashMap<String, Box<dyn DynamicResource>>> {
        let string = |constraint| attribute(AttributeType::String, constraint);
        let item = map! {
            "id" => string(Computed),
            "name" => string(Required),
            "size" => attribute(AttributeType::Number, Optional),
            "enabled" => attribute(AttributeType::Bool, Optional),
            "tags" => attribute(AttributeType::Map(AttributeType::String.into()), Optional),
        };
        let rule = map! {
            "cidr" => string(Required),
            "port" => attribute(AttributeType::Number, Required),
            "description" => string(Optional),
        };
        let set = Block {
            attributes: map! { "id" => string(Computed), "name" => string(Required) },
            blocks: map! { "rule" => NestedBlock::Set(Block { attributes: rule, ..Default::default() }) },
            ..Default::default()
        };
        Some(
            map! { "item" => Items(Block { attributes: item, ..Default::default() }), "set" => Sets(set) },
        )
    }
}

#[tokio::main]
async fn main() -> Result<(), Box<dyn std::error::Error>> {
    Ok(tf_provider::serve("bench", Bench).await?)
}
