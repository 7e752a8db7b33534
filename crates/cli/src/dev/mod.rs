//! `dev`: Terraform or OpenTofu, with the provider as it is in the sources.

mod cli_config;

use std::io::Write;
use std::path::Path;
use std::process::{Command, ExitCode};

use tfhandshake::plugin::Signals;

use crate::Result;
use crate::arguments::Dev;
use crate::project::{self, Project};

pub(crate) fn run(Dev { release, command }: Dev) -> Result<ExitCode> {
    let (program, arguments) = command.split_first().ok_or("name a command to run")?;
    let provider = Project::find()?.build(if release { &["--release"] } else { &[] })?;
    let (source, folder) = (project::source_of(&provider)?, provider.with_file_name(""));

    let is_opentofu = Path::new(program).file_stem().is_some_and(|name| name == "tofu");
    // Only its owner can read it, as befits the tokens that the user's settings may hold.
    let mut config = tempfile::Builder::new().suffix(".tfrc").tempfile()?;
    config.write_all(
        cli_config::with_override(&cli_config::users_own(is_opentofu)?, &source, &folder)
            .as_bytes(),
    )?;

    // Ctrl-C reaches the command too. This process stays to remove the file and pass the status on.
    let _signals = Signals::catch()?;
    let mut command = Command::new(program);
    command
        .args(arguments)
        .env("TF_CLI_CONFIG_FILE", config.path())
        .envs(cli_config::login_tokens());
    let status =
        command.status().map_err(|error| format!("cannot run {}: {error}", program.display()))?;
    Ok(status.code().and_then(|code| u8::try_from(code).ok()).unwrap_or(1).into())
}
