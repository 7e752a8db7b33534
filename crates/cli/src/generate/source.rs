//! The text of one Rust file. Whatever comes from the schema is escaped here, and stays text.

use std::collections::BTreeSet;

use tfschema::Docs;

use super::models::{Id, Member, RustType};
use super::names::Names;

pub(super) struct Source<'a> {
    /// How this file refers to a struct.
    path_of: &'a dyn Fn(Id) -> String,
    imports: BTreeSet<String>,
    items: Vec<String>,
}

impl<'a> Source<'a> {
    pub(super) fn new(path_of: &'a dyn Fn(Id) -> String) -> Self {
        Self { path_of, imports: ["tfserver::prelude::*".to_owned()].into(), items: Vec::new() }
    }

    pub(super) fn import(&mut self, path: impl Into<String>) {
        self.imports.insert(path.into());
    }

    pub(super) fn item(&mut self, text: String) {
        self.items.push(text);
    }

    pub(super) fn ty(&mut self, ty: &RustType) -> String {
        match ty {
            RustType::Leaf(name @ ("Number" | "Value")) => {
                self.import(format!("tfserver::{name}"));
                (*name).to_owned()
            }
            RustType::Leaf(name) => (*name).to_owned(),
            RustType::Model(id) => {
                let path = (self.path_of)(*id);
                self.imports
                    .extend(path.starts_with("shared::").then(|| "crate::shared".to_owned()));
                path
            }
            RustType::Generic("BTreeMap", element) => {
                self.import("std::collections::BTreeMap");
                format!("BTreeMap<String, {}>", self.ty(element))
            }
            RustType::Generic(wrapper, inner) => format!("{wrapper}<{}>", self.ty(inner)),
        }
    }

    pub(super) fn model(&mut self, name: &str, docs: &Docs, members: &[Member]) {
        let mut described = std::iter::once(docs).chain(members.iter().map(|member| &member.docs));
        let is_plain =
            described.find(|docs| !docs.description.is_empty()).is_some_and(|docs| !docs.markdown);
        let options =
            is_plain.then(|| "plain_docs".to_owned()).into_iter().chain(deprecation(docs));
        let (mut names, mut body) = (Names::default(), String::new());
        for Member { name, ty, options, docs } in members {
            let ident = names.value(name);
            let rename =
                (ident.trim_start_matches("r#") != &**name).then(|| format!("rename = {name:?}"));
            let is_odd = !docs.description.is_empty() && docs.markdown == is_plain;
            let kind =
                is_odd.then(|| if is_plain { "markdown_docs" } else { "plain_docs" }.to_owned());
            let options = rename
                .into_iter()
                .chain(options.iter().cloned())
                .chain(kind)
                .chain(deprecation(docs));
            body += &comment("    ", docs);
            body += &attribute("    ", "tf", options);
            let (head, ty) = (format!("    pub {ident}:"), format!("{},", self.ty(ty)));
            let gap = if head.len() + ty.len() < WIDTH { " " } else { "\n        " };
            body += &format!("{head}{gap}{ty}\n");
        }
        let (comment, options, newline) = (
            comment("", docs),
            attribute("", "tf", options),
            if body.is_empty() { "" } else { "\n" },
        );
        self.item(format!(
            "{comment}#[derive(Model)]\n{options}pub struct {name} {{{newline}{body}}}\n"
        ));
    }

    pub(super) fn finish(mut self) -> String {
        let is_item = |import: &String| import.starts_with("tfserver::") && !import.ends_with('*');
        let (items, others): (BTreeSet<_>, _) = self.imports.into_iter().partition(is_item);
        let items: Vec<_> =
            items.iter().map(|item| item.trim_start_matches("tfserver::")).collect();
        self.imports = others;
        self.imports.extend(match items[..] {
            [] => None,
            [only] => Some(format!("tfserver::{only}")),
            _ => Some(format!("tfserver::{{{}}}", items.join(", "))),
        });
        let group = |import: &str| match import.split("::").next() {
            Some("std") => 0,
            Some("crate") => 2,
            _ => 1,
        };
        let lines = |wanted| self.imports.iter().filter(move |import| group(import) == wanted);
        let imports = (0..3).map(|wanted| {
            lines(wanted).map(|import| format!("use {import};\n")).collect::<String>()
        });
        imports
            .filter(|group| !group.is_empty())
            .chain(self.items.iter().cloned())
            .collect::<Vec<_>>()
            .join("\n")
    }
}

pub(super) fn deprecation(docs: &Docs) -> Option<String> {
    let message = docs.deprecation.as_deref()?;
    Some(if message.is_empty() {
        "deprecated".to_owned()
    } else {
        format!("deprecated = {message:?}")
    })
}

/// The width of a line in the generated `rustfmt.toml`. What is too long breaks as rustfmt would.
pub(super) const WIDTH: usize = 140;

pub(super) fn attribute(indent: &str, name: &str, options: impl Iterator<Item = String>) -> String {
    let options: Vec<_> = options.collect();
    let joined = options.join(", ");
    let line = format!("{indent}#[{name}({joined})]\n");
    match options.len() {
        0 => String::new(),
        count if line.len() <= WIDTH && (count == 1 || joined.len() <= WIDTH * 7 / 10) => line,
        _ => {
            let options = options.join(&format!(",\n{indent}    "));
            format!("{indent}#[{name}(\n{indent}    {options}\n{indent})]\n")
        }
    }
}

/// The statement that calls a method on `server` and keeps the result.
pub(super) fn server_call(call: &str) -> String {
    let fits = |text: &String| text.lines().all(|line| line.len() <= WIDTH);
    let whole = format!("    server = server.{call};\n");
    let broken = [
        format!("    server =\n        server.{call};\n"),
        format!("    server = server\n        .{call};\n"),
        format!("    server = server\n        .{};\n", call.replace("()", "(\n        )")),
    ];
    if fits(&whole) { whole } else { broken.into_iter().find(fits).unwrap_or(whole) }
}

/// A doc comment from which the derive gets the description back, to the byte.
pub(super) fn comment(indent: &str, Docs { description, .. }: &Docs) -> String {
    let is_safe = |c: char| matches!(c, '"' | '\'' | '\\') || c.escape_debug().len() == 1;
    let line = |line: &str| match line {
        "" => format!("{indent}///\n"),
        // rustc refuses some characters in a comment, and rustfmt trims its end.
        _ if line.chars().all(is_safe) && line == line.trim_end() => {
            format!("{indent}/// {line}\n")
        }
        _ => format!("{indent}#[doc = {:?}]\n", format!(" {line}")),
    };
    if description.is_empty() { String::new() } else { description.split('\n').map(line).collect() }
}
