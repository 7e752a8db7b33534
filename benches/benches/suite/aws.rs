//! The provider that `scripts/build-aws` generates, beside the real one. Neither is configured, so
//! neither calls anything.

use std::io::BufRead;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use base64::prelude::{BASE64_STANDARD, Engine};
use criterion::Criterion;
use tfhandshake::Protocol;
use tfhandshake::host::{Options, Plugin};
use tfhost::proto::MAGIC_COOKIE;
use tfhost::proto::messages::*;
use tfhost::schema::{Block, Kind};
use tfsmith_benches::compare::{self, Work, row};
use tfsmith_benches::programs;
use tftypes::{Object, Value};
use tokio::runtime::Runtime;

use crate::{Clock, OURS, launch, peak_memory_kib, repeated};

/// How long a launch took, and its peak memory in KiB.
type Launched = (Duration, u64);
type Measure<'a> = &'a dyn Fn(&Path) -> Launched;

fn to_handshake_line(program: &Path, certificate: &str) -> Launched {
    let (mut command, sockets) = (Command::new(program), tempfile::tempdir().unwrap());
    command.env(MAGIC_COOKIE.0, MAGIC_COOKIE.1).env("PLUGIN_CLIENT_CERT", certificate);
    command.env("PLUGIN_UNIX_SOCKET_DIR", sockets.path()).env("TF_LOG_SDK", "off");
    let started = Instant::now();
    let mut child = command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
    let mut lines = std::io::BufReader::new(child.stdout.take().unwrap()).lines();
    assert!(lines.next().unwrap().unwrap().starts_with("1|"));
    let launched = (started.elapsed(), peak_memory_kib(child.id()));
    child.kill().and_then(|()| child.wait()).unwrap();
    launched
}

/// The reply is received whole, and then skipped over.
async fn to_schema(program: &Path) -> Launched {
    let (mut command, mut options) = (Command::new(program), Options::default());
    command.env("TF_LOG_SDK", "off");
    options.watchdog = false;
    let started = Instant::now();
    let protocol = Protocol { cookie: MAGIC_COOKIE, versions: &[5] };
    let plugin = Plugin::launch(command, protocol, options).await.unwrap();
    let mut grpc = tonic::client::Grpc::new(plugin.channel()).max_decoding_message_size(usize::MAX);
    grpc.ready().await.unwrap();
    let method = "/tfplugin5.Provider/GetSchema".parse().unwrap();
    let codec = tonic_prost::ProstCodec::<Empty, Empty>::default();
    grpc.unary(tonic::Request::new(Empty {}), method, codec).await.unwrap();
    let launched = (started.elapsed(), peak_memory_kib(plugin.id()));
    drop(grpc);
    plugin.shutdown().await;
    launched
}

fn size(block: &Block) -> usize {
    block
        .fields()
        .iter()
        .map(|field| 1 + field.nested().map_or(0, |nested| size(&nested.block)))
        .sum()
}

/// A configuration that goes down through the largest block at each level, `copies` times over.
fn deep_config(block: &Block, copies: usize) -> Value {
    let blocks = block.fields().iter().filter(|field| field.is_block());
    let largest = blocks
        .filter_map(|field| Some((field, field.nested()?)))
        .max_by_key(|(_, nested)| size(&nested.block));
    let mut config = Object::from_fn(block.object_type(), |index| block.fields()[index].absent());
    if let Some((field, nested)) = largest {
        let element = deep_config(&nested.block, 1);
        let elements =
            if nested.nesting.is_single() { element } else { Value::list(vec![element; copies]) };
        config.set(&field.name, elements.convert(&field.ty()).unwrap()).unwrap();
    }
    config.into()
}

fn plans<'a>(runtime: &'a Runtime, program: &Path, type_name: &str, copies: usize) -> Work<'a> {
    let provider = runtime.block_on(launch(program));
    let block = &runtime.block_on(provider.schema_of(Kind::Resource, type_name)).unwrap().block;
    let config = DynamicValue::from_object(deep_config(block, copies), block).unwrap();
    println!(
        "=> {type_name}: {} schema nodes, {} bytes of configuration",
        size(block),
        config.msgpack.len()
    );
    let config = Some(config);
    let request = PlanResourceChangeRequest {
        type_name: type_name.into(),
        prior_state: config.clone(),
        proposed_new_state: config.clone(),
        config,
        ..Default::default()
    };
    repeated(runtime, provider, request, Clock::ProviderCpu)
}

pub(crate) fn rows(criterion: &mut Criterion, runtime: &Runtime) {
    let ours = programs::workspace().join("target/aws/target/release/terraform-provider-aws");
    let both = Some(&*ours).filter(|ours| ours.exists()).zip(programs::find_provider("aws"));
    let Some((ours, real)) = compare::peer("AWS", both.ok_or("run scripts/build-aws")) else {
        return;
    };

    let certificate = rcgen::generate_simple_self_signed(["localhost".to_owned()]).unwrap();
    let certificate = BASE64_STANDARD.encode(certificate.cert.der());
    let certificate =
        format!("-----BEGIN CERTIFICATE-----\n{certificate}\n-----END CERTIFICATE-----\n");
    let measures: [(_, Measure<'_>); 2] = [
        ("aws/handshake", &|program| to_handshake_line(program, &certificate)),
        ("aws/schema", &|program| runtime.block_on(to_schema(program))),
    ];
    let (real, small) = (&*real, Path::new(OURS));
    for (name, once) in measures {
        let launches = |program| -> Work<'_> {
            Box::new(move |count| (0..count).map(|_| once(program).0).sum())
        };
        row(
            criterion,
            name,
            || launches(ours),
            || {
                println!("=> peak memory: {} KiB | real {} KiB", once(ours).1, once(real).1);
                vec![("real", launches(real)), ("five types", launches(small))]
            },
        );
    }
    for type_name in ["aws_sqs_queue", "aws_wafv2_web_acl_rule", "aws_quicksight_dashboard"] {
        let plans = |copies| plans(runtime, ours, type_name, copies);
        row(
            criterion,
            &format!("aws/plan-cpu/{type_name}"),
            || plans(1),
            || vec![("ten times the blocks", plans(10))],
        );
    }
}
