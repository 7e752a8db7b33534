//! `generate`: a Rust provider from a schema.

mod handlers;
mod layout;
mod models;
mod names;
mod source;

use std::io::{Read, Write};
use std::path::Path;

use anstyle::AnsiColor;
use tfhost::Provider;
use tfschema::{ProviderSchema, json};

use crate::arguments::{Generate, Target};
use crate::files::Update;
use crate::origin::Origin;
use crate::{Result, input, report, schema};

pub(crate) async fn run(Generate { from, out, source, force, crates }: Generate) -> Result {
    let tfserver = Origin::find(crates)?.dependency("server");
    let (source, schema) = if is_program(&from) {
        let source = source.unwrap_or_else(|| schema::source_address(&from));
        let mut schema = ProviderSchema::default();
        let fetch = async |provider: &Provider| {
            schema.clone_from(provider.schema().await?);
            Ok(())
        };
        Target { binary: from, reattach: false, json: false, log: false }.with(fetch).await?;
        (source, schema)
    } else {
        read(&from, source).map_err(|error| format!("{}: {error}", input::name(&from)))?
    };
    let project = layout::project(&source, &schema, tfserver)?;
    for approximation in &project.approximations {
        report(AnsiColor::Yellow, &format!("Warning: {approximation}"));
    }
    let written = Update::plan(&out, &project.files, force)?.apply()?;
    let total = project.files.len();
    Ok(writeln!(std::io::stdout(), "Wrote {written} of the {total} files in {}.", out.display())?)
}

/// By its first bytes, since file names and modes are no guide: ELF, Mach-O, Windows or a script.
fn is_program(path: &Path) -> bool {
    const STARTS: [&[u8]; 5] = [b"\x7fELF", b"\xcf\xfa\xed\xfe", b"\xca\xfe\xba\xbe", b"MZ", b"#!"];
    let mut start = [0; 4];
    // Reading from a pipe would use up what it holds.
    path.is_file()
        && std::fs::File::open(path).and_then(|mut file| file.read_exact(&mut start)).is_ok()
        && STARTS.iter().any(|known| start.starts_with(known))
}

fn read(path: &Path, wanted: Option<String>) -> Result<(String, ProviderSchema)> {
    let mut providers = json::read(&input::read_text(path)?)?;
    let sources: Vec<String> = providers.keys().cloned().collect();
    if let Some(wanted) = wanted.as_ref().filter(|_| providers.len() > 1) {
        providers.retain(|source, _| tfschema::names_source(wanted, source));
    }
    let (source, schema) = (providers.pop_first().filter(|_| providers.is_empty()))
        .ok_or_else(|| format!("it has the providers {sources:?}: name one with --source"))?;
    Ok((wanted.filter(|wanted| wanted.contains('/')).unwrap_or(source), schema))
}
