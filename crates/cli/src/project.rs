//! The provider's Cargo project, around the current folder.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use serde::Deserialize;

use crate::Result;

pub(crate) const PREFIX: &str = "terraform-provider-";

pub(crate) struct Project {
    /// Its binary's name, which starts with [`PREFIX`].
    pub(crate) binary: String,
    pub(crate) version: String,
    /// The folder of its `Cargo.toml`.
    pub(crate) root: PathBuf,
}

#[derive(Deserialize)]
struct Metadata {
    packages: Vec<Package>,
}

#[derive(Deserialize)]
struct Package {
    version: String,
    manifest_path: PathBuf,
    targets: Vec<Target>,
}

#[derive(Deserialize)]
struct Target {
    name: String,
    kind: Vec<String>,
}

/// Gives what Cargo prints for programs. What it prints for people goes straight to them.
fn cargo(folder: &Path, arguments: &[&str]) -> Result<Vec<u8>> {
    let mut cargo = Command::new(std::env::var_os("CARGO").unwrap_or("cargo".into()));
    let output = cargo.args(arguments).current_dir(folder).stderr(Stdio::inherit()).output();
    match output.map_err(|error| format!("cannot run cargo: {error}"))? {
        output if output.status.success() => Ok(output.stdout),
        _ => Err(format!("`cargo {}` failed", arguments[0]).into()),
    }
}

impl Project {
    /// The workspace's only provider, or else the one that the current folder is in.
    pub(crate) fn find() -> Result<Self> {
        let here = std::env::current_dir()?;
        let Metadata { packages } = serde_json::from_slice(&cargo(
            &here,
            &["metadata", "--no-deps", "--format-version=1"],
        )?)?;
        let mut found = Vec::new();
        for Package { version, manifest_path, targets } in packages {
            let is_provider =
                |target: &Target| target.kind == ["bin"] && target.name.starts_with(PREFIX);
            found.extend(targets.into_iter().filter(is_provider).map(|target| Self {
                binary: target.name,
                version: version.clone(),
                root: manifest_path.with_file_name(""),
            }));
        }
        let names: Vec<_> = found.iter().map(|project| project.binary.clone()).collect();
        found.retain(|project| names.len() == 1 || here.starts_with(&project.root));
        found.pop().filter(|_| found.is_empty()).ok_or_else(|| match names.is_empty() {
            true => format!("this Cargo project has no binary called {PREFIX}NAME").into(),
            false => {
                format!("this workspace has {}: run this in the folder of one", names.join(", "))
                    .into()
            }
        })
    }

    /// Runs `cargo build` with `options`, and gives the path of the provider.
    pub(crate) fn build(&self, options: &[&str]) -> Result<PathBuf> {
        let arguments =
            ["build", "--message-format=json-render-diagnostics", "--bin", &self.binary];
        let messages = cargo(&self.root, &[&arguments, options].concat())?;
        let messages =
            serde_json::Deserializer::from_slice(&messages).into_iter::<serde_json::Value>();
        let built = messages
            .map_while(|message| message.ok())
            .find_map(|message| Some(message["executable"].as_str()?.into()));
        Ok(built.ok_or("cargo built no program")?)
    }
}

/// The source address of a provider that is built on `tfserver`.
pub(crate) fn source_of(program: &Path) -> Result<String> {
    match Command::new(program).arg("--source").stdin(Stdio::null()).output()? {
        output if output.status.success() => {
            Ok(String::from_utf8(output.stdout)?.trim().to_owned())
        }
        _ => Err(format!(
            "{} does not answer --source, as providers built on tfserver do",
            program.display()
        )
        .into()),
    }
}
