//! `schema`.

use std::io::{self, BufWriter, Write};
use std::path::Path;

use anstyle::Style;
use tfhost::Provider;
use tfschema::{
    Block, Docs, Field, Function, Kind, Presence, ProviderSchema, Shape, did_you_mean, json,
};

use crate::{Result, arguments, printable};

const BOLD: Style = Style::new().bold();
const DIM: Style = Style::new().dimmed();

pub(crate) async fn run(arguments::Schema { target, name, source }: arguments::Schema) -> Result {
    let work = async |provider: &Provider| {
        let all = &**provider.schema().await?;
        let selected = name.as_deref().map(|name| only(all, name)).transpose()?;
        if target.json {
            let source = source.unwrap_or_else(|| source_address(&target.binary));
            let mut out = BufWriter::with_capacity(1 << 16, io::stdout().lock());
            json::write(&mut out, [(&*source, selected.as_ref().unwrap_or(all))])?;
            return Ok(writeln!(out).and_then(|()| out.flush())?);
        }
        let out = &mut BufWriter::new(anstream::stdout().lock());
        match &selected {
            Some(selected) => write_schemas(out, selected, name.as_deref() == Some("provider"))?,
            None => write_names(out, all)?,
        }
        Ok(out.flush()?)
    };
    target.with(work).await
}

/// From the layout of a plugin cache or mirror, or else as if HashiCorp published it.
pub(crate) fn source_address(binary: &Path) -> String {
    let file = binary.file_name().unwrap_or_default().to_string_lossy();
    let name = file
        .trim_start_matches("terraform-provider-")
        .trim_end_matches(".exe")
        .split('_')
        .next()
        .unwrap_or_default();
    match binary.iter().rev().skip(3).take(3).filter_map(|part| part.to_str()).collect::<Vec<_>>()[..]
    {
        [folder, namespace, host] if folder == name && host.contains('.') => {
            format!("{host}/{namespace}/{name}")
        }
        _ => format!("registry.terraform.io/hashicorp/{name}"),
    }
}

/// Everything that is called `name`, as a resource and its data source both may be.
fn only(all: &ProviderSchema, name: &str) -> Result<ProviderSchema> {
    let mut selected = ProviderSchema::default();
    selected.provider = all.provider.clone();
    selected.functions.extend(
        all.functions.get_key_value(name).map(|(name, function)| (name.clone(), function.clone())),
    );
    for kind in Kind::ALL {
        selected
            .section_mut(kind)
            .extend(all.section(kind).get(name).map(|schema| (name.to_owned(), schema.clone())));
    }
    if name != "provider" && names(&selected).next().is_none() {
        return Err(format!(
            "The provider has no type or function {name:?}.{}",
            did_you_mean(name, names(all))
        )
        .into());
    }
    Ok(selected)
}

fn names(schema: &ProviderSchema) -> impl Iterator<Item = &str> {
    Kind::ALL
        .into_iter()
        .flat_map(|kind| schema.section(kind).keys())
        .chain(schema.functions.keys())
        .map(String::as_str)
}

fn write_names(out: &mut impl Write, all: &ProviderSchema) -> io::Result<()> {
    writeln!(out, "provider")?;
    for kind in Kind::ALL.into_iter().filter(|&kind| kind != Kind::Identity) {
        all.section(kind)
            .keys()
            .try_for_each(|name| writeln!(out, "{DIM}{kind}{DIM:#} {}", printable(name)))?;
    }
    all.functions
        .keys()
        .try_for_each(|name| writeln!(out, "{DIM}function{DIM:#} {}", printable(name)))
}

fn write_schemas(
    out: &mut impl Write,
    selected: &ProviderSchema,
    with_provider: bool,
) -> io::Result<()> {
    let own = with_provider.then(|| ("provider".to_owned(), &selected.provider));
    let others = Kind::ALL.into_iter().flat_map(|kind| {
        selected.section(kind).iter().map(move |(name, schema)| (format!("{kind} {name}"), schema))
    });
    for (title, schema) in own.into_iter().chain(others) {
        writeln!(out, "{BOLD}{}{BOLD:#}", printable(&title))?;
        write_docs(out, &schema.docs, 1)?;
        write_fields(out, &schema.block, 1)?;
        writeln!(out)?;
    }
    selected.functions.iter().try_for_each(|(name, function)| write_function(out, name, function))
}

fn write_docs(out: &mut impl Write, docs: &Docs, depth: usize) -> io::Result<()> {
    let deprecation = docs
        .deprecation
        .as_ref()
        .map(|message| format!("Deprecated. {message}"))
        .unwrap_or_default();
    let text = printable(&format!("{}\n{deprecation}", docs.description));
    text.lines()
        .filter(|line| !line.trim().is_empty())
        .try_for_each(|line| writeln!(out, "{:1$}{DIM}{line}{DIM:#}", "", depth * 2))
}

fn write_fields(out: &mut impl Write, block: &Block, depth: usize) -> io::Result<()> {
    let (blocks, attributes): (Vec<_>, Vec<_>) =
        block.fields().iter().partition(|field| field.is_block());
    for field in attributes.into_iter().chain(blocks) {
        writeln!(
            out,
            "{:2$}{BOLD}{}{BOLD:#}: {3}",
            "",
            printable(&field.name),
            depth * 2,
            traits(field).join(", ")
        )?;
        write_docs(out, &field.docs, depth + 2)?;
        field.nested().map_or(Ok(()), |nested| write_fields(out, &nested.block, depth + 1))?;
    }
    Ok(())
}

fn traits(field: &Field) -> Vec<String> {
    let mut traits = match &field.shape {
        Shape::Value(ty) => vec![ty.to_string()],
        Shape::Attributes(nested) => vec![format!("{:?} object", nested.nesting).to_lowercase()],
        Shape::Blocks(nested) => {
            let least = (nested.min_items > 0).then(|| format!("at least {}", nested.min_items));
            let most = nested.max_items.map(|most| format!("at most {most}"));
            return [format!("{:?} block", nested.nesting).to_lowercase()]
                .into_iter()
                .chain(least)
                .chain(most)
                .collect();
        }
    };
    let flags = [
        (field.presence == Presence::Required, "required"),
        (field.presence.is_optional(), "optional"),
        (field.presence.is_computed(), "computed"),
        (field.sensitive, "sensitive"),
        (field.write_only, "write-only"),
    ];
    traits.extend(flags.into_iter().filter(|(is_set, _)| *is_set).map(|(_, flag)| flag.to_owned()));
    traits
}

fn write_function(out: &mut impl Write, name: &str, function: &Function) -> io::Result<()> {
    let parameters = || {
        function
            .parameters
            .iter()
            .map(|parameter| (parameter, ""))
            .chain(function.variadic.iter().map(|rest| (rest, "...")))
    };
    let list: Vec<_> = parameters()
        .map(|(parameter, dots)| format!("{}: {}{dots}", parameter.name, parameter.ty))
        .collect();
    writeln!(
        out,
        "{BOLD}{}{BOLD:#}",
        printable(&format!("function {name}({}) -> {}", list.join(", "), function.returns))
    )?;
    write_docs(out, &function.docs, 1)?;
    parameters().try_for_each(|(parameter, _)| {
        writeln!(out, "  {BOLD}{}{BOLD:#}", printable(&parameter.name))?;
        write_docs(out, &parameter.docs, 3)
    })
}
