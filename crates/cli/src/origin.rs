//! Where a new project gets our crates, which are in no registry.

use std::path::{Path, PathBuf};

use crate::Result;
use crate::arguments::CratesFrom;

#[derive(Debug, PartialEq)]
pub(crate) enum Origin {
    Git { url: String, revision: Option<String> },
    Checkout(PathBuf),
}

impl Origin {
    /// As the arguments say, or else wherever this command came from.
    pub(crate) fn find(CratesFrom { git, rev, path }: CratesFrom) -> Result<Self> {
        let built_in = Path::new(env!("CARGO_MANIFEST_DIR")).ancestors().nth(2);
        match (git, path) {
            (Some(url), _) => Ok(Self::Git { url, revision: rev }),
            (_, Some(path)) => Self::checkout(&path)
                .ok_or_else(|| format!("{} is not a checkout of tfsmith", path.display()).into()),
            _ => (Self::as_installed().or_else(|| Self::checkout(built_in?))).ok_or_else(|| {
                "say where tfsmith's crates are, with --git URL or --path DIR".into()
            }),
        }
    }

    fn checkout(root: &Path) -> Option<Self> {
        let root = std::path::absolute(root).ok()?;
        root.join("crates/server/Cargo.toml").exists().then_some(Self::Checkout(root))
    }

    /// From the record that `cargo install` keeps beside the `bin` folder.
    fn as_installed() -> Option<Self> {
        let program = std::env::current_exe().ok()?;
        let record = std::fs::read(program.ancestors().nth(2)?.join(".crates2.json")).ok()?;
        let record: serde_json::Value = serde_json::from_slice(&record).ok()?;
        record["installs"].as_object()?.keys().find_map(|package| Self::from_package_id(package))
    }

    fn from_package_id(id: &str) -> Option<Self> {
        let (_, source) = id.strip_prefix("tfsmith ")?.strip_suffix(')')?.split_once(" (git+")?;
        let (url, revision) = source.rsplit_once('#')?;
        let (scheme, rest) = url.split('?').next()?.split_once("://")?;
        // A token in the URL must not end up in the project's files.
        let login = rest.split('/').next()?.rfind('@').filter(|_| scheme.starts_with("http"));
        let url = format!("{scheme}://{}", &rest[login.map_or(0, |at| at + 1)..]);
        Some(Self::Git { url, revision: Some(revision.to_owned()) })
    }

    /// The dependency on the crate in `crates/FOLDER`, as TOML.
    pub(crate) fn dependency(&self, folder: &str) -> String {
        let quoted = |text: &str| serde_json::Value::from(text).to_string();
        match self {
            Self::Git { url, revision: None } => format!("{{ git = {} }}", quoted(url)),
            Self::Git { url, revision: Some(revision) } => {
                format!("{{ git = {}, rev = {} }}", quoted(url), quoted(revision))
            }
            Self::Checkout(root) => {
                format!(
                    "{{ path = {} }}",
                    quoted(&root.join("crates").join(folder).to_string_lossy())
                )
            }
        }
    }

    /// The shell command that installs this same `tfsmith`.
    pub(crate) fn install_command(&self) -> String {
        let quoted = |text: &str| format!("'{}'", text.replace('\'', r"'\''"));
        let source = match self {
            Self::Git { url, revision: None } => format!("--git {}", quoted(url)),
            Self::Git { url, revision: Some(revision) } => {
                format!("--git {} --rev {}", quoted(url), quoted(revision))
            }
            Self::Checkout(root) => {
                format!("--path {}", quoted(&root.join("crates/cli").to_string_lossy()))
            }
        };
        format!("cargo install --locked {source} tfsmith")
    }

    /// Whether no other machine can reach it.
    pub(crate) fn is_local(&self) -> bool {
        !matches!(self, Self::Git { url, .. } if !url.starts_with("file:"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_install_from_git_gives_its_url_without_any_token() {
        let dependency = |source: &str| {
            Origin::from_package_id(&format!("tfsmith 0.1.0 ({source})"))
                .map(|origin| origin.dependency("server"))
        };
        let pinned = |url| Some(format!(r#"{{ git = "{url}", rev = "abc" }}"#));
        assert_eq!(
            dependency("git+https://me:token@example.com/a@b?branch=x#abc"),
            pinned("https://example.com/a@b")
        );
        assert_eq!(
            dependency("git+ssh://git@example.com/a#abc"),
            pinned("ssh://git@example.com/a")
        );
        assert_eq!(dependency("path+file:///a/crates/cli"), None);
    }
}
