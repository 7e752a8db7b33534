//! A typed provider beside its Go twin, over the real handshake, TLS and socket. Linux only, since
//! CPU time and memory come from `/proc`.

mod aws;

use std::path::Path;
use std::process::Command;
use std::time::{Duration, Instant};

use tfhost::proto::messages::*;
use tfhost::schema::Kind;
use tfhost::{Launch, Provider};
use tfsmith_benches::compare::{self, Work, row, timed};
use tfsmith_benches::{echo, programs, workloads};
use tftest::Test;
use tftypes::{Step, Value, value};
use tokio::runtime::Runtime;

const OURS: &str = env!("CARGO_BIN_EXE_terraform-provider-bench");

/// Starts a provider and has its first call answered.
async fn launch(program: &Path) -> Provider {
    let mut command = Command::new(program);
    command.env("TF_LOG_SDK", "off");
    let provider = Launch::new(command).without_watchdog().start().await.unwrap();
    provider.raw().get_metadata(Empty::default()).await.unwrap();
    provider
}

fn launches<'a>(runtime: &'a Runtime, program: &'a Path) -> Work<'a> {
    let once = move || async move {
        let started = Instant::now();
        let provider = launch(program).await;
        let took = started.elapsed();
        provider.close().await;
        took
    };
    Box::new(move |count| (0..count).map(|_| runtime.block_on(once())).sum())
}

fn peak_memory_kib(process: u32) -> u64 {
    let status = std::fs::read_to_string(format!("/proc/{process}/status")).unwrap();
    status.split_whitespace().skip_while(|word| *word != "VmHWM:").nth(1).unwrap().parse().unwrap()
}

fn cpu_time(provider: &Provider) -> Duration {
    let threads = std::fs::read_dir(format!("/proc/{}/task", provider.process_id().unwrap()));
    let of_thread = |thread: std::fs::DirEntry| {
        std::fs::read_to_string(thread.path().join("schedstat"))
            .ok()?
            .split(' ')
            .next()?
            .parse::<u64>()
            .ok()
    };
    Duration::from_nanos(threads.unwrap().flatten().filter_map(of_thread).sum())
}

#[derive(Clone, Copy, PartialEq)]
enum Clock {
    ProviderCpu,
    Wall,
}

/// `value` with each part whose path is picked replaced.
fn with(value: &Value, is_picked: impl Fn(&[Step]) -> bool, replacement: &Value) -> Value {
    value
        .transform(|path, part| Ok(if is_picked(path) { replacement.clone() } else { part }))
        .unwrap()
}

/// Plans an update of `state` in which one top-level attribute changes.
fn plans<'a>(
    runtime: &'a Runtime,
    program: &Path,
    kind: &str,
    state: &Value,
    clock: Clock,
) -> Work<'a> {
    let provider = runtime.block_on(launch(program));
    runtime.block_on(provider.configure(&value!({}))).unwrap();
    let type_name = format!("bench_{kind}");
    let block =
        runtime.block_on(provider.schema_of(Kind::Resource, &type_name)).unwrap().block.clone();
    let changed = if kind == "wide" { "field_0" } else { "name" };
    let prior = state.convert(block.ty()).unwrap();
    let proposed =
        with(&prior, |path| path.len() == 1 && path[0].name() == Some(changed), &"second".into());
    let config =
        with(&proposed, |path| path.last().and_then(Step::name) == Some("id"), &Value::Null);
    let encode = |value: &Value| Some(DynamicValue::from_object(value.clone(), &block).unwrap());
    let request = PlanResourceChangeRequest {
        type_name,
        prior_state: encode(&prior),
        proposed_new_state: encode(&proposed),
        config: encode(&config),
        ..Default::default()
    };
    let reply = runtime.block_on(provider.raw().plan_resource_change(request.clone())).unwrap();
    assert!(reply.planned_state.unwrap().to_object(&block).unwrap() == proposed);
    repeated(runtime, provider, request, clock)
}

fn repeated(
    runtime: &Runtime,
    provider: Provider,
    request: PlanResourceChangeRequest,
    clock: Clock,
) -> Work<'_> {
    Box::new(move |count| {
        let (cpu_before, started) = (cpu_time(&provider), Instant::now());
        for _ in 0..count {
            let reply = runtime.block_on(provider.raw().plan_resource_change(request.clone()));
            assert_eq!(reply.unwrap().diagnostics, []);
        }
        match clock {
            Clock::Wall => started.elapsed(),
            Clock::ProviderCpu => cpu_time(&provider).saturating_sub(cpu_before),
        }
    })
}

fn create_update_destroy(test: &Test) {
    let mut item = test.resource("bench_item");
    item.apply(value!({ name: "first" }));
    item.apply(value!({ name: "second" }));
    item.destroy();
}

fn main() {
    let criterion = &mut compare::criterion();
    let runtime = &tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
    let missing = "run scripts/install-programs";
    let twin = compare::peer("Go", programs::build_go("benches/peers/provider"));
    let random = compare::peer("random", programs::find_provider("random").ok_or(missing));
    let terraform =
        compare::peer("Terraform", programs::find("terraform/bin/terraform").ok_or(missing));
    let (ours, twin) = (Path::new(OURS), twin.as_deref());

    let peers = [("Go", twin), ("random", random.as_deref())];
    let peers = || peers.into_iter().filter_map(|(name, program)| Some((name, program?)));
    row(
        criterion,
        "launch",
        || launches(runtime, ours),
        || {
            for (name, program) in peers().chain([("tfsmith", ours)]) {
                let provider = runtime.block_on(launch(program));
                println!(
                    "=> peak memory after launch, {name}: {} KiB",
                    peak_memory_kib(provider.process_id().unwrap())
                );
                runtime.block_on(provider.close());
            }
            peers().map(|(name, program)| (name, launches(runtime, program))).collect()
        },
    );

    let rules = |count| workloads::rules(count, "rule");
    for (name, kind, state) in &[
        ("item", "item", workloads::item()),
        ("wide", "wide", workloads::wide()),
        ("list-1000", "list", rules(1000)),
        ("set-1000", "set", rules(1000)),
    ] {
        for (measure, clock) in [("plan-latency", Clock::Wall), ("plan-cpu", Clock::ProviderCpu)] {
            let plans = |program| plans(runtime, program, kind, state, clock);
            row(
                criterion,
                &format!("{measure}/{name}"),
                || plans(ours),
                || twin.into_iter().map(|twin| ("Go", plans(twin))).collect(),
            );
        }
    }

    let growing: [(_, &dyn Fn(usize) -> Value, _); 4] = [
        ("list", &rules, 10_000),
        ("set", &rules, 10_000),
        ("tree", &workloads::tree, 60),
        ("tree", &workloads::tree, 1600),
    ];
    for (kind, state, size) in growing {
        let plans = |size| plans(runtime, ours, kind, &state(size), Clock::ProviderCpu);
        row(
            criterion,
            &format!("plan-growth/{kind}-{size}"),
            || plans(size),
            || vec![("ten times the size", plans(size * 10))],
        );
    }

    aws::rows(criterion, runtime);

    let engine = || echo::server().into_engine();
    let in_process = || timed(|| create_update_destroy(&Test::in_process(engine())));
    row(criterion, "tftest/create-update-destroy", in_process, || {
        let under = |cli| {
            ("under Terraform", timed(move || create_update_destroy(&Test::under(cli, engine()))))
        };
        terraform.iter().map(under).collect()
    });
}
