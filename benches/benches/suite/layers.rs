//! The layers in this process, which is where `--profile-time` can see them.

use std::cell::LazyCell;
use std::process::Command;

use tfhost::Version;
use tfhost::proto::SchemaResponse;
use tfhost::schema::{Block, Kind, Nesting, Presence, json};
use tfsmith_benches::calls::Change;
use tfsmith_benches::driver::Driver;
use tfsmith_benches::{programs, shapes, workloads};
use tftypes::{Object, Type, Value};

use crate::compare::{Suite, Work, timed};

fn engine() -> Driver {
    Driver::in_process(shapes::server().into_engine()).configured().unwrap()
}

fn cycles(change: &Change) -> Work<'static> {
    let (driver, calls) = (engine(), change.cycle());
    Box::new(move |count| {
        calls.iter().map(|(_, call)| driver.run(call, count, 1).unwrap().wall).sum()
    })
}

/// Loads, plans and applies as Terraform would, with all of its checks.
fn through_the_client(Change { type_name, block, prior, config, .. }: Change) -> Work<'static> {
    let stored = tftypes::json::encode(&block.to_wire(prior).unwrap(), block.wire_type()).unwrap();
    let (driver, stored) = (
        engine(),
        tfhost::StoredState::new(&type_name, 0, &String::from_utf8(stored).unwrap()).unwrap(),
    );
    timed(move || {
        driver.block_on(async {
            let provider = driver.provider();
            let plan = provider
                .plan(&type_name, Some(&provider.load(&stored).await.unwrap()), &config)
                .await
                .unwrap();
            if config.is_wholly_known() {
                provider.apply(&plan).await.unwrap();
            }
        });
    })
}

pub(crate) fn rows(suite: &mut Suite) {
    for (workload, change) in workloads::changes(1000) {
        suite.time(&format!("layer/engine/{workload}"), &[], || cycles(&change), Vec::new);
    }
    for (name, shape) in shapes::ALL {
        suite.time(&format!("layer/engine/{name}"), &[], || cycles(&shape(1000)), Vec::new);
        suite.growth(&format!("growth/client/{name}"), 10_000, |size| {
            through_the_client(shape(size))
        });
    }

    let Some(aws) = programs::find_provider("aws") else { return };
    let reply = LazyCell::new(|| {
        let driver = Driver::launch(Command::new(&aws), None).unwrap();
        SchemaResponse {
            schema: driver.block_on(driver.provider().schema()).unwrap().clone(),
            ..Default::default()
        }
    });
    let reply = || &*reply;
    let as_json = || {
        let mut text = Vec::new();
        json::write(&mut text, [("aws", &*reply().schema)]).unwrap();
        String::from_utf8(text).unwrap()
    };
    let decode = || {
        let encoded = tftypes::Bytes::from(reply().encode(Version::V5));
        timed(move || SchemaResponse::decode(encoded.clone(), Version::V5).unwrap())
    };
    let read = || {
        let text = as_json();
        timed(move || json::read(&text).unwrap())
    };
    let encode = || {
        let reply = reply();
        timed(move || reply.encode(Version::V5))
    };
    suite.time("layer/aws-schema/to-protobuf", &[], encode, Vec::new);
    suite.time("layer/aws-schema/from-protobuf", &[], decode, Vec::new);
    suite.time("layer/aws-schema/to-json", &[], || timed(as_json), Vec::new);
    suite.time("layer/aws-schema/from-json", &[], read, Vec::new);
    suite.growth("growth/client/every-aws-resource", 2, |copies| every_resource(reply(), copies));
}

/// Plans the creation of each resource, with everything set down to the third level of blocks.
fn every_resource(SchemaResponse { schema, .. }: &SchemaResponse, copies: usize) -> Work<'static> {
    let (driver, count) = (Driver::in_process(mirror::registry(schema).into_engine()), &mut 0);
    let resources = schema.section(Kind::Resource).iter();
    let configs: Vec<_> = resources
        .map(|(name, schema)| (name.clone(), filled(&schema.block, copies, 3, count)))
        .collect();
    timed(move || {
        let plan = |(name, config): &(String, Value)| {
            driver.block_on(driver.provider().plan(name, None, config))
        };
        assert!(
            configs.iter().filter(|config| plan(config).is_ok()).count() * 10 > configs.len() * 9
        );
    })
}

/// The outermost collections have `copies` elements, where they may.
fn filled(block: &Block, copies: usize, depth: usize, count: &mut usize) -> Value {
    fn leaf(ty: &Type, copies: usize, count: &mut usize) -> Value {
        *count += 1;
        match ty {
            Type::Bool => true.into(),
            Type::Number => (*count).into(),
            Type::String => format!("text {count}").into(),
            Type::List(element) => Value::list((0..copies).map(|_| leaf(element, 1, count))),
            Type::Set(element) => Value::set((0..copies).map(|_| leaf(element, 1, count))),
            Type::Map(element) => {
                Value::map((0..copies).map(|n| (n.to_string(), leaf(element, 1, count))))
            }
            _ => Value::Null,
        }
    }
    let child = |index: usize| {
        let field = &block.fields()[index];
        let Some(nested) = field.nested() else {
            return if field.presence == Presence::Computed {
                Value::Null
            } else {
                leaf(&field.ty(), copies, count)
            };
        };
        let len = if depth == 0 { 0 } else { copies.min(nested.max_items.unwrap_or(copies)) };
        let mut elements = (0..len.max(nested.min_items))
            .map(|_| filled(&nested.block, 1, depth.saturating_sub(1), count));
        match nested.nesting {
            Nesting::List => Value::list(elements),
            Nesting::Set => Value::set(elements),
            _ => elements.next().unwrap_or_else(|| field.absent()),
        }
    };
    Object::from_fn(block.object_type(), child).into()
}
