//! The pages: the provider's own, and one for each type and function.

use std::path::Path;

use tfschema::{Docs, Function, Kind, Parameter, ProviderSchema, Schema, notes};

use super::examples::{self, braced, placeholder, required};
use super::fields::{Sections, described, item};
use super::markdown::{code, code_block, escaped};
use crate::Result;

/// What the registry and the language call a kind of type.
pub(super) struct Names {
    pub(super) kind: Kind,
    /// Under `docs` and `examples`.
    pub(super) folder: &'static str,
    title: &'static str,
    /// How the names of its examples' files start.
    stem: &'static str,
    keyword: &'static str,
}

pub(super) const KINDS: [Names; 6] = {
    const fn names(kind: Kind, [folder, title, stem, keyword]: [&'static str; 4]) -> Names {
        Names { kind, folder, title, stem, keyword }
    }
    [
        names(Kind::Resource, ["resources", "Resource", "resource", "resource"]),
        names(Kind::DataSource, ["data-sources", "Data Source", "data-source", "data"]),
        names(
            Kind::Ephemeral,
            ["ephemeral-resources", "Ephemeral Resource", "ephemeral-resource", "ephemeral"],
        ),
        names(Kind::List, ["list-resources", "List Resource", "list-resource", "list"]),
        names(Kind::Action, ["actions", "Action", "action", "action"]),
        names(Kind::StateStore, ["state-stores", "State Store", "state-store", "state_store"]),
    ]
};

pub(super) struct Pages<'a> {
    /// The provider's short name.
    pub(super) provider: &'a str,
    pub(super) schema: &'a ProviderSchema,
    pub(super) examples: &'a Path,
}

impl Pages<'_> {
    /// Everything down to the examples, which are those in `folder` or else `least`.
    fn start(
        &self,
        title: &str,
        docs: &Docs,
        (folder, stem): (&Path, &str),
        least: &str,
    ) -> Result<String> {
        let own = notes::detach(docs).0.description;
        let summary = own
            .trim()
            .lines()
            .take_while(|line| !line.trim().is_empty())
            .collect::<Vec<_>>()
            .join(" ");
        // A JSON string on one line is a YAML one too.
        let quoted = |text: &str| {
            let breaks_yaml =
                |c: char| c.is_control() || "\u{2028}\u{2029}\u{fffe}\u{ffff}".contains(c);
            serde_json::Value::from(text.replace(breaks_yaml, " "))
        };
        let front = format!(
            "---\npage_title: {}\ndescription: {}\n---",
            quoted(&format!("{title} - {}", self.provider)),
            quoted(&summary)
        );
        let mut shown = examples::written(&self.examples.join(folder), stem)?;
        if shown.is_empty() {
            shown.push(code_block("terraform", least));
        }
        let blocks = [
            front,
            format!("# {}", escaped(title)),
            described(docs),
            "## Example Usage".to_owned(),
        ];
        Ok(blocks
            .into_iter()
            .chain(shown)
            .filter(|block| !block.is_empty())
            .map(|block| block + "\n\n")
            .collect())
    }

    pub(super) fn index(&self) -> Result<String> {
        let (Schema { block, docs, .. }, name) = (&self.schema.provider, self.provider);
        let least = braced(&format!("provider {name:?} "), &required(block));
        let start = self.start(
            &format!("{name} Provider"),
            docs,
            ("provider".as_ref(), "provider"),
            &least,
        )?;
        Ok(format!("{start}## Schema\n\n{}", Sections::default().write(block)))
    }

    pub(super) fn of_type(
        &self,
        names: &Names,
        name: &str,
        Schema { block, docs, .. }: &Schema,
    ) -> Result<String> {
        let (Names { kind, title, stem, keyword, .. }, provider) = (names, self.provider);
        let (head, body) = (format!("{keyword} {name:?} \"example\" "), required(block));
        let least = match kind {
            Kind::Action => braced(&head, &braced("config ", &body)),
            Kind::List => {
                braced(&head, &format!("provider = {provider}\n{}", braced("config ", &body)))
            }
            Kind::StateStore => braced(
                "terraform ",
                &braced(
                    &format!("{keyword} {name:?} "),
                    &format!("provider {provider:?} {{}}\n{body}"),
                ),
            ),
            _ => braced(&head, &body),
        };
        let folder = Path::new(names.folder).join(super::slug(name));
        let start = self.start(&format!("{name} ({title})"), docs, (&folder, stem), &least)?;
        let import =
            if *kind == Kind::Resource { self.import(name, &folder)? } else { String::new() };
        Ok(format!("{start}## Schema\n\n{}{import}", Sections::default().write(block)))
    }

    /// No schema says whether there is an import by ID, or what an ID is like. Only an example can.
    fn import(&self, name: &str, folder: &Path) -> Result<String> {
        let mut blocks = examples::written(&self.examples.join(folder), "import")?;
        if let Some(Schema { block, .. }) = self.schema.section(Kind::Identity).get(name) {
            if !blocks.iter().any(|example| example.contains("identity")) {
                let body =
                    format!("to = {name}.example\n{}", braced("identity = ", &required(block)));
                blocks.push(code_block("terraform", &braced("import ", &body)));
            }
            let attribute = |field: &tfschema::Field| {
                let optional = if field.presence.is_required() { "" } else { ", optional" };
                item(
                    &format!(
                        "{} ({}{optional})",
                        code(&field.name),
                        escaped(&field.ty().to_string())
                    ),
                    &described(&field.docs),
                )
            };
            blocks.push(format!(
                "### Identity\n\n{}",
                block.fields().iter().map(attribute).collect::<String>()
            ));
        }
        Ok(if blocks.is_empty() {
            String::new()
        } else {
            format!("## Import\n\n{}", blocks.join("\n\n"))
        })
    }

    pub(super) fn of_function(&self, name: &str, function: &Function) -> Result<String> {
        let Function { parameters, variadic, returns, summary, docs } = function;
        let arguments: Vec<_> =
            parameters.iter().map(|parameter| placeholder(&parameter.ty)).collect();
        let least = braced(
            "output \"example\" ",
            &format!("value = provider::{}::{name}({})", self.provider, arguments.join(", ")),
        );
        let description =
            if docs.description.is_empty() { summary } else { &docs.description }.clone();
        let folder = Path::new("functions").join(super::slug(name));
        let start = self.start(
            &format!("{name} (Function)"),
            &Docs { description, ..docs.clone() },
            (&folder, "function"),
            &least,
        )?;

        let all = || {
            parameters
                .iter()
                .map(|parameter| (parameter, ""))
                .chain(variadic.iter().map(|rest| (rest, "...")))
        };
        let declared: Vec<_> =
            all().map(|(Parameter { name, ty, .. }, dots)| format!("{name} {dots}{ty}")).collect();
        let signature = code_block("text", &format!("{name}({}) {returns}", declared.join(", ")));
        let argument =
            |(Parameter { name, ty, allows_null, docs, .. }, dots): (&Parameter, &str)| {
                let (nullable, repeated) = (
                    if *allows_null { ", may be null" } else { "" },
                    if dots.is_empty() { "" } else { ", any number" },
                );
                item(
                    &format!("{} ({}{nullable}{repeated})", code(name), escaped(&ty.to_string())),
                    &described(docs),
                )
            };
        let arguments: String = all().map(argument).collect();
        let heading = if arguments.is_empty() { "" } else { "## Arguments\n\n" };
        Ok(format!("{start}## Signature\n\n{signature}\n\n{heading}{arguments}"))
    }
}
