//! A panic in any hook is one error: the provider goes on, and the state keeps its objects.

use tfhost::Launch;
use tfsmith_tests::programs;
use tftest::{Workspace, value};

use crate::support::{Program, lab_workspace, read};

const MAIN: &str = r#"
    variable "name" { default = "first" }
    resource "lab_fragile" "it" { name = var.name }
    resource "lab_drive" "bystander" { size = 1 }
    data "lab_fragile" "it" {}
    ephemeral "lab_fragile" "it" {}
    # Terraform crashes on any diagnostic for an action that has no config block.
    action "lab_fragile" "it" {
      config {}
    }
    output "called" { value = provider::lab::fragile() }
"#;

const CHANGE: &[&str] = &["apply", "-auto-approve", "-var=name=second"];

#[track_caller]
fn assert_survived(workspace: &mut Workspace, hook: &str, arguments: &[&str]) {
    let failure = workspace.env("LAB_PANIC", hook).try_run(arguments).expect_err(hook);
    workspace.env("LAB_PANIC", "");
    failure.assert_mentions(&format!(
        "the provider panicked, which is a bug in it: told to in {hook} (at"
    ));
    assert!(!failure.mentions("crashed") && !failure.mentions("did not respond"), "{failure}");
    assert_eq!(
        workspace.instance("lab_drive.bystander")["attributes"],
        value!({ size: 1 }),
        "{hook}"
    );
}

fn name(workspace: &Workspace) -> tftest::Value {
    workspace.instance("lab_fragile.it")["attributes"]["name"].clone()
}

#[test]
#[ignore = "needs Terraform"]
fn in_the_usual_cycle() {
    let (mut workspace, _provider) = lab_workspace(&programs::terraform(), MAIN);
    assert_survived(&mut workspace, "create", &["apply", "-auto-approve"]);
    // The object exists by the time that its identity is asked for.
    assert_survived(&mut workspace, "identity", &["apply", "-auto-approve"]);
    assert_eq!(name(&workspace), value!("first"));
    workspace.apply();
    for hook in [
        "default",
        "validate_provider",
        "configure",
        "validator",
        "validate",
        "read",
        "canonical",
        "modifier",
        "plan",
        "replace_if",
        "update",
        "validate_data",
        "read_data",
        "open",
        "close",
        "function",
    ] {
        assert_survived(&mut workspace, hook, CHANGE);
        assert_eq!(name(&workspace), value!("first"), "{hook}");
    }
    assert_survived(
        &mut workspace,
        "delete",
        &["destroy", "-auto-approve", "-target=lab_fragile.it"],
    );
    assert_eq!(name(&workspace), value!("first"));
    workspace.env("LAB_PANIC", "shutdown").run(CHANGE);
    assert_eq!(name(&workspace), value!("second"));
}

#[test]
#[ignore = "needs Terraform"]
fn outside_the_usual_cycle() {
    let (mut workspace, _provider) = lab_workspace(&programs::terraform(), MAIN);
    workspace.apply();
    for hook in ["plan_action", "invoke"] {
        assert_survived(
            &mut workspace,
            hook,
            &["apply", "-auto-approve", "-invoke=action.lab_fragile.it"],
        );
    }
    workspace.write("all.tfquery.hcl", "list \"lab_fragile\" \"all\" { provider = lab }");
    assert_survived(&mut workspace, "list", &["query"]);

    for (hook, block) in [
        ("import", "import {\nto = lab_fragile.more\nid = \"x\"\n}"),
        ("import_identity", "import {\nto = lab_fragile.more\nidentity = { kind = \"x\" }\n}"),
        ("move_from", "moved {\nfrom = lab_drive.bystander\nto = lab_fragile.more\n}"),
    ] {
        let main = MAIN.replace(r#"resource "lab_drive" "bystander" { size = 1 }"#, block);
        workspace.write("main.tf", main + r#"resource "lab_fragile" "more" { name = "found" }"#);
        assert_survived(&mut workspace, hook, CHANGE);
    }

    let state = read(workspace.write("main.tf", MAIN).path().join("terraform.tfstate"));
    for (hook, now, then) in [
        ("upgrade", r#""schema_version": 1"#, r#""schema_version": 0"#),
        ("upgrade_identity", r#""identity_schema_version": 1"#, r#""identity_schema_version": 0"#),
        ("repair", r#""name": "first""#, r#""name": null"#),
    ] {
        workspace.write("terraform.tfstate", state.replace(now, then));
        assert_survived(&mut workspace, hook, CHANGE);
        assert!(!workspace.instance("lab_fragile.it").is_null());
    }
}

/// Terraform renews at a moment of its own choosing, so this one is called directly.
#[tokio::test]
async fn in_a_renewal() {
    let lab = Program::provider("lab");
    let mut command = lab.command();
    command.env("LAB_PANIC", "renew");
    let provider = Launch::new(command).start().await.unwrap();
    provider.configure(&value!({})).await.unwrap();
    let mut lease = provider.open_ephemeral("lab_fragile", &value!({})).await.unwrap();
    let error = provider.renew_ephemeral(&mut lease).await.unwrap_err();
    assert!(error.to_string().contains("told to in renew"), "{error}");
    provider.close_ephemeral(lease).await.unwrap();
}
