//! The client, against HashiCorp's providers and against broken ones.

use std::time::Duration;

use futures_util::future::try_join_all;
use tfhost::{Action, Launch, Provider, State, Value, Version, value};
use tfschema::Kind;
use tfsmith_tests::programs;

use crate::support::{Program, assert_same_json, eventually, is_running, read, real_schema};

async fn configured(name: &str) -> Provider {
    let provider = Provider::launch(programs::provider(name)).await.unwrap();
    provider.configure(&value!({})).await.unwrap();
    provider
}

/// Applies from stored state, as a new run would, and makes sure that the next plan is empty.
async fn apply(
    provider: &Provider,
    type_name: &str,
    prior: Option<&State>,
    config: Value,
    expected: Action,
) -> State {
    let plan = provider.plan(type_name, prior, &config).await.unwrap();
    assert_eq!(plan.action, expected);
    let stored = provider.store(&provider.apply(&plan).await.unwrap().unwrap()).await.unwrap();
    let loaded = provider
        .load(&serde_json::from_str(&serde_json::to_string(&stored).unwrap()).unwrap())
        .await
        .unwrap();
    let state = provider.refresh(&loaded).await.unwrap().unwrap();
    assert_eq!(provider.plan(type_name, Some(&state), &config).await.unwrap().action, Action::NoOp);
    state
}

async fn destroy(provider: &Provider, state: &State) {
    assert_eq!(provider.apply(&provider.plan_destroy(state).await.unwrap()).await.unwrap(), None);
}

#[tokio::test]
#[ignore = "needs Terraform and HashiCorp's providers"]
async fn real_providers_launch_and_give_the_schemas_that_terraform_reads() {
    for (name, version) in
        [("aws", Version::V5), ("kubernetes", Version::V6), ("random", Version::V5)]
    {
        let provider = Provider::launch(programs::provider(name)).await.unwrap();
        let (source, mut written) = (format!("registry.terraform.io/hashicorp/{name}"), Vec::new());
        tfschema::json::write(&mut written, [(&*source, &**provider.schema().await.unwrap())])
            .unwrap();
        assert_eq!(provider.version(), Some(version));
        provider.close().await;
        assert_same_json(read(real_schema(name)), String::from_utf8(written).unwrap());
    }
}

#[tokio::test]
#[ignore = "needs the random provider"]
async fn random_is_created_replaced_imported_and_destroyed() {
    let provider = configured("random").await;
    let first =
        apply(&provider, "random_integer", None, value!({ min: 1, max: 1 }), Action::Create).await;
    let second = apply(
        &provider,
        "random_integer",
        Some(&first),
        value!({ min: "7", max: 7 }),
        Action::Replace,
    )
    .await;
    assert_eq!([&first.value["result"], &second.value["result"]], [&value!(1), &value!(7)]);
    assert_eq!(provider.import("random_integer", "7,7,7").await.unwrap().value, second.value);
    assert_eq!(
        provider.plan_replace(&second, &value!({ min: 7, max: 7 })).await.unwrap().action,
        Action::Replace
    );
    destroy(&provider, &second).await;

    let plan = provider.plan("random_pet", None, &value!({ prefix: unknown })).await.unwrap();
    let pets = try_join_all(
        (0..50)
            .map(async |n| provider.apply_with(&plan, &value!({ prefix: (n.to_string()) })).await),
    )
    .await
    .unwrap();
    assert!(
        pets.iter()
            .flatten()
            .zip(0..)
            .all(|(pet, n)| pet.value["id"].as_str().unwrap().starts_with(&format!("{n}-")))
    );
    let lease = provider.open_ephemeral("random_password", &value!({ length: 12 })).await.unwrap();
    assert_eq!(lease.value["result"].as_str().map(str::len), Some(12));
    provider.close_ephemeral(lease).await.unwrap();
}

#[tokio::test]
#[ignore = "needs the tls provider"]
async fn tls_is_created_replaced_and_destroyed() {
    let provider = configured("tls").await;
    let key =
        apply(&provider, "tls_private_key", None, value!({ algorithm: "ED25519" }), Action::Create)
            .await;
    let pem = &key.value["private_key_pem"];
    let config = |name: &str| value!({ private_key_pem: pem, validity_period_hours: 1, allowed_uses: [], subject: { common_name: name } });
    let first = apply(&provider, "tls_self_signed_cert", None, config("a"), Action::Create).await;
    let second =
        apply(&provider, "tls_self_signed_cert", Some(&first), config("b"), Action::Replace).await;
    let read = provider
        .read_data("tls_certificate", &value!({ content: (second.value["cert_pem"]) }))
        .await
        .unwrap();
    assert_eq!(read["certificates"][0]["subject"], value!("CN=b"));
    assert!(
        provider
            .import("tls_private_key", "x")
            .await
            .unwrap_err()
            .to_string()
            .contains("Import Not Implemented")
    );
    destroy(&provider, &second).await;
}

#[tokio::test]
#[ignore = "needs the local provider"]
async fn local_is_created_replaced_and_destroyed() {
    let (provider, folder) = (configured("local").await, tempfile::tempdir().unwrap());
    let path = folder.path().join("file");
    let first = apply(
        &provider,
        "local_file",
        None,
        value!({ filename: path, content: "a" }),
        Action::Create,
    )
    .await;
    let second = apply(
        &provider,
        "local_file",
        Some(&first),
        value!({ filename: path, content: "b" }),
        Action::Replace,
    )
    .await;
    assert_eq!(read(&path), "b");
    let error = provider.call("direxists", &[value!(path)]).await.unwrap_err();
    assert!(error.to_string().contains("argument 1 (path): Invalid file mode"), "{error}");
    let mut progress = Vec::new();
    provider
        .invoke("local_command", &value!({ command: "echo", arguments: ["hello"] }), |line| {
            progress.push(line)
        })
        .await
        .unwrap();
    assert!(progress.concat().contains("hello"));
    destroy(&provider, &second).await;
    assert_eq!(provider.refresh(&second).await.unwrap(), None);
}

#[tokio::test]
#[ignore = "needs the kubernetes provider"]
async fn kubernetes_answers_over_protocol_6() {
    let provider = Provider::launch(programs::provider("kubernetes")).await.unwrap();
    let manifest = provider
        .call("manifest_decode", &[value!("apiVersion: v1\nkind: Namespace\nmetadata: {name: a}")])
        .await
        .unwrap();
    assert_eq!(
        (provider.version(), &manifest["metadata"]["name"]),
        (Some(Version::V6), &value!("a"))
    );
    provider
        .validate(
            "kubernetes_manifest",
            &value!({ manifest: manifest, wait_for: { fields: { a: "b" } } }),
        )
        .await
        .unwrap();
    assert!(provider.take_warnings().to_string().contains("eprecated"));
}

#[tokio::test]
async fn mistakes_in_a_configuration_name_the_attribute() {
    let provider = Provider::in_process(tfsmith_tests::lab::server().into_engine());
    let error = async |type_name, config: Value| {
        provider.validate(type_name, &config).await.unwrap_err().to_string()
    };
    assert!(error("lab_itme", value!({})).await.ends_with(r#"Did you mean "lab_item"?"#));
    assert!(
        error("lab_item", value!({ backup: { dyas: 1 } }))
            .await
            .ends_with(r#"backup: there is no attribute or block "dyas". Did you mean "days"?"#)
    );
    assert!(
        error("lab_item", value!({ id: "x" }))
            .await
            .ends_with("id: only the provider can set this attribute")
    );
    assert!(
        error("lab_rules", value!({ list: [{}] }))
            .await
            .ends_with("list[0].name: this attribute is required")
    );
    assert!(provider.schema_of(Kind::Identity, "lab_item").await.is_err());
}

#[tokio::test]
async fn a_program_that_is_no_provider_is_explained_and_not_left_behind() {
    let file = tempfile::NamedTempFile::new().unwrap();
    let error = async |script: &str| {
        let mut shell = std::process::Command::new("sh");
        shell.args(["-c", &format!("echo $$ >\"$0\"; {script}")]).arg(file.path());
        let error = Launch::new(shell)
            .start_timeout(Duration::from_secs(2))
            .start()
            .await
            .err()
            .unwrap()
            .to_string();
        tokio::task::yield_now().await;
        eventually("it has gone", || !is_running(read(&file).trim().parse().unwrap()));
        error
    };
    assert_eq!(
        error("echo oops >&2; exit 3").await,
        "the plugin ended with exit status: 3. Its last output was:\n  oops"
    );
    assert_eq!(
        error("echo waiting >&2; exec sleep 60").await,
        "the plugin did not answer within 2s. Its last output was:\n  waiting"
    );
    assert_eq!(
        error("echo Usage; exec sleep 60").await,
        r#"the program is not a plugin: its first line of output was "Usage""#
    );
    assert_eq!(
        error("echo '1|4|unix|/none|grpc|'").await,
        "the host speaks protocol versions [5, 6], and the plugin [4]"
    );
    assert_eq!(error("echo '1|6|unix|/none|grpc|'").await, "the plugin does not offer TLS");
    assert!(
        Provider::launch("/no/such/file")
            .await
            .err()
            .unwrap()
            .to_string()
            .starts_with("cannot run /no/such/file: ")
    );
}

#[tokio::test]
async fn a_provider_that_crashes_or_falls_silent_gives_its_last_words() {
    let lab = Program::provider("lab");
    let failure = async |fault: &str, call_timeout| {
        let mut command = lab.command();
        command.env("TF_LOG", "info");
        let mut provider = Launch::new(command).start().await.unwrap();
        provider.configure(&value!({})).await.unwrap();
        let plan =
            provider.plan("lab_faulty", None, &value!({ name: "a", fault: fault })).await.unwrap();
        provider.options.call_timeout = call_timeout;
        provider.apply(&plan).await.unwrap_err().to_string()
    };
    let crashed = failure("crash", None).await;
    assert!(
        crashed.starts_with("the plugin ended with exit status: 70")
            && crashed.ends_with("about to crash"),
        "{crashed}"
    );
    let silent = failure("block", Some(Duration::from_secs(2))).await;
    assert!(
        silent.starts_with("the plugin did not answer within 2s") && silent.contains("creating"),
        "{silent}"
    );
}

#[tokio::test]
async fn stop_ends_the_calls_in_flight_and_later_ones_work() {
    let (lab, journal) = (Program::provider("lab"), tempfile::NamedTempFile::new().unwrap());
    let provider = Provider::launch(&lab.path).await.unwrap();
    provider.configure(&value!({ journal: (journal.path()) })).await.unwrap();
    let plan =
        provider.plan("lab_faulty", None, &value!({ name: "a", fault: "wait" })).await.unwrap();
    let stop = async {
        while read(&journal).is_empty() {
            tokio::time::sleep(Duration::from_millis(5)).await;
        }
        provider.stop().await.unwrap();
    };
    let failed = tokio::join!(provider.apply(&plan), stop).0.unwrap_err();
    assert!(
        failed.error.to_string().contains("interrupted") && failed.state.as_ref().unwrap().tainted
    );
    apply(
        &provider,
        "lab_faulty",
        failed.state.as_ref(),
        value!({ name: "a", fault: "wait_briefly" }),
        Action::Replace,
    )
    .await;
}
