//! Takes the provider through plan, apply, an empty plan and destroy, as Terraform would: in a
//! process of its own, over the real handshake, mutual TLS and gRPC.

use std::process::ExitCode;
use std::time::Instant;

use tfhost::schema::Kind;
use tfhost::{Provider, value};

fn main() -> Result<ExitCode, Box<dyn std::error::Error>> {
    // This program is also the provider, so that nothing else need be built first.
    if std::env::var_os(tfhost::proto::MAGIC_COOKIE.0).is_some() {
        return Ok(local::server().serve());
    }
    tour().map(|()| ExitCode::SUCCESS)
}

#[tokio::main(flavor = "current_thread")]
async fn tour() -> Result<(), Box<dyn std::error::Error>> {
    let started = Instant::now();
    let provider = Provider::launch(std::env::current_exe()?).await?;
    let block = &provider.schema_of(Kind::Resource, "local_file").await?.block;
    println!("Launched the provider and read its schema in {:.1?}.", started.elapsed());
    provider.configure(&value!({})).await?;

    let folder = tempfile::tempdir()?;
    let file = folder.path().join("hello.txt");
    let config = value!({ filename: file, content: "Hello from Rust.", file_permission: "0644" });
    let plan = provider.plan("local_file", None, &config).await?;
    println!("\nPlan: {:?} local_file {}", plan.action, block.show(&[], &plan.after));

    let state = provider.apply(&plan).await?.ok_or("nothing was created")?;
    println!(
        "\nApplied: the id is {}, and the file holds {:?}",
        state.value["id"],
        std::fs::read_to_string(&file)?
    );

    let refreshed = provider.refresh(&state).await?;
    println!(
        "Plan again: {:?}",
        provider.plan("local_file", refreshed.as_ref(), &config).await?.action
    );

    provider.apply(&provider.plan_destroy(&state).await?).await?;
    println!("Destroyed: the file {}.", if file.exists() { "is still there" } else { "is gone" });
    provider.close().await;
    Ok(())
}
