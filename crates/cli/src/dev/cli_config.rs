//! A copy of the user's CLI configuration, with one provider overridden.
//!
//! That file is HCL 1, which no maintained parser reads, so only its outline is looked at.

use std::path::{Path, PathBuf};

use crate::{Result, files, input};

fn named_file() -> Option<PathBuf> {
    let named = ["TF_CLI_CONFIG_FILE", "TERRAFORM_CONFIG"].into_iter().filter_map(std::env::var_os);
    named.map(PathBuf::from).find(|path| !path.as_os_str().is_empty())
}

/// A file of the CLI's, by its names on Unix and on Windows.
fn in_home(unix: &str, windows: &str) -> Option<PathBuf> {
    let path = if cfg!(windows) {
        PathBuf::from(std::env::var_os("APPDATA")?).join(windows)
    } else {
        std::env::home_dir()?.join(unix)
    };
    Some(path).filter(|path| path.exists())
}

/// The text that the CLI would read by itself.
pub(super) fn users_own(is_opentofu: bool) -> Result<String> {
    let opentofus = in_home(".tofurc", "tofu.rc").filter(|_| is_opentofu);
    let path = named_file().or(opentofus).or_else(|| in_home(".terraformrc", "terraform.rc"));
    let Some(path) = path.filter(|path| path.exists()) else { return Ok(String::new()) };
    let text = input::read_text(&path).map_err(files::cannot("read", &path))?;
    if text.trim_start().starts_with('{') {
        return Err(format!(
            "{} is JSON, and an override can be added only to HCL",
            path.display()
        )
        .into());
    }
    Ok(text)
}

/// What `terraform login` has saved, as variables: given a file by name, the CLI reads no other.
pub(super) fn login_tokens() -> Vec<(String, String)> {
    let saved = in_home(".terraform.d/credentials.tfrc.json", "terraform.d/credentials.tfrc.json");
    let saved = saved.filter(|_| named_file().is_none()).and_then(|path| std::fs::read(path).ok());
    let saved: serde_json::Value =
        serde_json::from_slice(&saved.unwrap_or_default()).unwrap_or_default();
    let variable = |(host, login): (&String, &serde_json::Value)| {
        let name = format!("TF_TOKEN_{}", host.replace('-', "__").replace('.', "_"));
        std::env::var_os(&name).is_none().then_some((name, login["token"].as_str()?.to_owned()))
    };
    saved["credentials"].as_object().into_iter().flatten().filter_map(variable).collect()
}

/// The words, strings and braces in `text`, each with the offset of its end.
fn tokens(text: &str) -> impl Iterator<Item = (&str, usize)> {
    let mut at = 0;
    std::iter::from_fn(move || {
        loop {
            let rest = &text[at..];
            let through = |end: &str| rest.find(end).map_or(rest.len(), |found| found + end.len());
            let (len, counts) = match rest.chars().next()? {
                _ if rest.starts_with('#') || rest.starts_with("//") => (through("\n"), false),
                _ if rest.starts_with("/*") => (through("*/"), false),
                '"' => {
                    let mut is_escaped = true;
                    let is_end =
                        |c| !std::mem::replace(&mut is_escaped, c == '\\') && c == '"' || c == '\n';
                    (rest.replace(r"\\", "  ").find(is_end).map_or(rest.len(), |end| end + 1), true)
                }
                'a'..='z' => (
                    rest.find(|c: char| !c.is_ascii_alphanumeric() && c != '_')
                        .unwrap_or(rest.len()),
                    true,
                ),
                other => (other.len_utf8(), matches!(other, '{' | '}')),
            };
            at += len;
            if counts {
                return Some((rest[..len].trim_matches('"'), at));
            }
        }
    })
}

/// Overrides come first in their block, and of two for one provider the last counts.
fn place_for_override(config: &str) -> Option<usize> {
    let mut tokens =
        tokens(config).skip_while(|(token, _)| *token != "provider_installation").skip(1);
    let (_, mut place) = tokens.next()?;
    while tokens.next().is_some_and(|(token, _)| token == "dev_overrides") {
        (_, place) = tokens.find(|(token, _)| *token == "}")?;
    }
    Some(place)
}

pub(super) fn with_override(config: &str, source: &str, folder: &Path) -> String {
    let [source, folder] = [source, &folder.to_string_lossy()].map(serde_json::Value::from);
    let block = format!("\n  dev_overrides {{\n    {source} = {folder}\n  }}\n");
    match place_for_override(config) {
        Some(place) => [&config[..place], &block, &config[place..]].concat(),
        None => format!("{config}\nprovider_installation {{{block}  direct {{}}\n}}\n"),
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_override_goes_after_the_users_own_and_before_the_methods() {
        for config in [
            "provider_installation {HERE\r\n direct {}\r\n}",
            "# provider_installation {\n/* provider_installation { */ provider_installation {HERE}",
            "dir = \"é\\\\\" provider_installation { dev_overrides { \"a/b\" = \"/\\\"}\" // }\n }HERE direct {} }",
        ] {
            assert_eq!(
                super::place_for_override(&config.replace("HERE", "")),
                config.find("HERE"),
                "{config}"
            );
        }
        assert_eq!(
            super::place_for_override("// provider_installation {}\ndisable_checkpoint = true"),
            None
        );
    }
}
