//! `docs`: a provider's pages, as the registry lays them out.

mod examples;
mod fields;
mod markdown;
mod page;

use std::collections::BTreeMap;
use std::io::Write;
use std::path::PathBuf;
use std::process::Command;

use anstyle::AnsiColor;
use tfhost::Launch;

use self::page::{KINDS, Pages};
use crate::arguments::Docs;
use crate::files::Update;
use crate::project::Project;
use crate::{Result, report, schema};

/// The registry cuts a longer page short.
const LONGEST_PAGE: usize = 500_000;

/// A name as part of a path or an anchor.
fn slug(name: &str) -> String {
    name.replace(|c: char| !c.is_ascii_alphanumeric() && c != '_', "-")
}

pub(crate) async fn run(Docs { binary, out, examples, check, force }: Docs) -> Result {
    let (binary, root) = match binary {
        Some(binary) => (std::path::absolute(binary)?, PathBuf::new()),
        None => Project::find().and_then(|project| Ok((project.build(&[])?, project.root)))?,
    };
    let mut command = Command::new(&binary);
    command.env(tfschema::notes::VARIABLE, "1");
    let provider = Launch::new(command).start().await?;
    let schema = provider.schema().await.cloned();
    provider.close().await;

    let (source, examples) =
        (schema::source_address(&binary), examples.unwrap_or_else(|| root.join("examples")));
    let pages = all(&Pages {
        provider: source.rsplit('/').next().unwrap_or_default(),
        schema: &*schema?,
        examples: &examples,
    })?;
    for (path, _) in pages.iter().filter(|(_, page)| page.len() > LONGEST_PAGE) {
        report(
            AnsiColor::Yellow,
            &format!("Warning: the registry shows only the first 500 kB of {path}"),
        );
    }
    let out = out.unwrap_or_else(|| root.join("docs"));
    let update = Update::plan(&out, &pages, force || check)?;
    if !check {
        let (written, total) = (update.apply()?, pages.len());
        return Ok(writeln!(
            std::io::stdout(),
            "Wrote {written} of the {total} pages in {}.",
            out.display()
        )?);
    }
    match update.paths().collect::<Vec<_>>() {
        stale if stale.is_empty() => Ok(()),
        stale => Err(format!(
            "these pages in {} are stale, so run `tfsmith docs`:\n  {}",
            out.display(),
            stale.join("\n  ")
        )
        .into()),
    }
}

fn all(pages: &Pages<'_>) -> Result<BTreeMap<String, String>> {
    let mut all = BTreeMap::from([("index.md".to_owned(), pages.index()?)]);
    let mut add = |folder: &str, name: &str, page| {
        let short = name.strip_prefix(pages.provider).and_then(|rest| rest.strip_prefix('_'));
        let path = format!("{folder}/{}.md", slug(short.unwrap_or(name)));
        all.insert(path.clone(), page)
            .map_or(Ok(()), |_| Err(format!("two types would both have the page {path}")))
    };
    for names in &KINDS {
        for (name, schema) in pages.schema.section(names.kind) {
            add(names.folder, name, pages.of_type(names, name, schema)?)?;
        }
    }
    for (name, function) in &pages.schema.functions {
        add("functions", name, pages.of_function(name, function)?)?;
    }
    Ok(all.into_iter().map(|(path, page)| (path, format!("{}\n", page.trim_end()))).collect())
}
