//! `new`: a small provider to start from.

use std::io::Write;
use std::path::PathBuf;

use anstyle::AnsiColor;

use crate::arguments::New;
use crate::origin::Origin;
use crate::project::PREFIX;
use crate::{Result, files, report};

/// Each file's path and text. In both, `$name` and the like are filled in.
const FILES: [(&str, &str); 12] = [
    (".github/workflows/release.yml", include_str!("../template/release.yml")),
    (".gitignore", "/dist\n/notes\n/target\n.terraform\n*.tfstate\n*.tfstate.*\n"),
    ("Cargo.toml", include_str!("../template/manifest.toml")),
    ("README.md", include_str!("../template/README.md")),
    ("examples/provider/provider.tf", "provider \"$name\" {\n  folder = \"notes\"\n}\n"),
    ("examples/resources/$name_note/import.sh", "terraform import $name_note.example hello\n"),
    ("examples/resources/$name_note/resource.tf", include_str!("../template/resource.tf")),
    ("main.tf", include_str!("../template/main.tf")),
    ("src/lib.rs", include_str!("../template/lib.rs.in")),
    ("src/main.rs", include_str!("../template/main.rs.in")),
    ("src/note.rs", include_str!("../template/note.rs.in")),
    ("tests/note.rs", include_str!("../template/test.rs.in")),
];

/// Terraform's rule for the parts of an address, in lowercase as the registry wants.
fn is_valid(part: &str) -> bool {
    let is_word =
        |word: &str| !word.is_empty() && word.chars().all(|c| matches!(c, 'a'..='z' | '0'..='9'));
    part.split('-').all(is_word)
}

pub(crate) fn run(New { name, source, out, crates }: New) -> Result {
    let name = name.strip_prefix(PREFIX).unwrap_or(&name);
    if !is_valid(name) || !name.starts_with(char::is_alphabetic) || name.starts_with("terraform") {
        return Err(format!(
            "{name:?} cannot name a provider: use lowercase letters, digits and single hyphens, start with a letter, and not with \"terraform\""
        )
        .into());
    }
    let source = source.unwrap_or_else(|| format!("example.com/demo/{name}"));
    let parts: Vec<_> = source.split('/').collect();
    if !matches!(parts[..], [_, last] | [_, _, last] if last == name)
        || !source.split(['/', '.', ':']).all(is_valid)
    {
        return Err(format!(
            "the source must be NAMESPACE/{name} or HOST/NAMESPACE/{name}, in lowercase"
        )
        .into());
    }
    let folder = out.unwrap_or_else(|| PathBuf::from(format!("{PREFIX}{name}")));
    let origin = Origin::find(crates)?;

    let variables = [
        ("name", name.to_owned()),
        ("crate", format!("terraform_provider_{}", name.replace('-', "_"))),
        ("source", source.clone()),
        ("tfserver", origin.dependency("server")),
        ("tftest", origin.dependency("testing")),
        ("install", serde_json::Value::from(origin.install_command()).to_string()),
    ];
    let fill = |template: &str| {
        let mut pieces = template.split('$');
        let filled = |piece: &str| {
            let known = variables
                .iter()
                .find_map(|(name, text)| Some(format!("{text}{}", piece.strip_prefix(name)?)));
            known.unwrap_or_else(|| format!("${piece}"))
        };
        pieces.next().unwrap_or_default().to_owned() + &pieces.map(filled).collect::<String>()
    };
    let files = FILES.map(|(path, text)| (folder.join(fill(path)), fill(text)));
    if let Some((taken, _)) = files.iter().find(|(path, _)| path.symlink_metadata().is_ok()) {
        return Err(format!("nothing was written, because {} exists", taken.display()).into());
    }
    files.iter().try_for_each(|(path, text)| files::write(path, text))?;

    if origin.is_local() {
        let warning = "Warning: tfsmith's crates come from this machine.\n  Before building elsewhere, put a git URL in Cargo.toml and in the release workflow.";
        report(AnsiColor::Yellow, warning);
    }
    let next = "cargo test\n  tfsmith dev -- terraform apply";
    Ok(writeln!(
        std::io::stdout(),
        "Made the provider {source}. In {}, try:\n\n  {next}",
        folder.display()
    )?)
}
