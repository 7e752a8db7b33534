//! The attributes and blocks of a schema, as sections of a page.

use std::collections::{HashMap, VecDeque};
use std::sync::Arc;

use tfschema::notes::{self, Note};
use tfschema::{Block, Docs, Field, Nested, Nesting, Presence, Shape};
use tftypes::{ObjectType, Type};

use super::markdown::{code, description, escaped, prefixed, starts_with_prose};

/// The description, and then what else is known, as whole blocks.
pub(super) fn described(docs: &Docs) -> String {
    let (own, notes) = notes::detach(docs);
    let sentence = |Note { text, value }: &Note| {
        let value = value.as_deref().map(|value| format!(" {}", code(value)));
        format!("{}{}.", escaped(text), value.unwrap_or_default())
    };
    let deprecation = docs
        .deprecation
        .as_deref()
        .map(|message| format!("**Deprecated.** {}", escaped(message.trim())));
    let remarks = notes.iter().map(sentence).chain(deprecation).collect::<Vec<_>>().join(" ");
    let own = description(&own);
    let gap = if starts_with_prose(&own) && !own.contains('\n') { " " } else { "\n\n" };
    [own, remarks].join(gap).trim().to_owned()
}

/// A bullet, with `about` after its `head`.
pub(super) fn item(head: &str, about: &str) -> String {
    let gap = if starts_with_prose(about) { " " } else { "\n\n" };
    prefixed([head, about].join(gap).trim_end(), "- ", "  ") + "\n"
}

/// Writes the sections of one page. A block that recurs has one section, which keeps pages within the
/// registry's limit on size.
#[derive(Default)]
pub(super) struct Sections {
    anchors: HashMap<*const Block, String>,
    objects: HashMap<ObjectType, Arc<Block>>,
    waiting: VecDeque<Section>,
}

struct Section {
    path: String,
    block: Arc<Block>,
    /// Whether it is an object type, whose attributes have no flags of their own.
    is_plain: bool,
}

impl Sections {
    /// The fields of `block`, and then a section for each block within it.
    pub(super) fn write(&mut self, block: &Arc<Block>) -> String {
        let mut out = self.fields(
            &Section { path: String::new(), block: block.clone(), is_plain: false },
            "### ",
        );
        while let Some(section) = self.waiting.pop_front() {
            let (anchor, path) = (&self.anchors[&Arc::as_ptr(&section.block)], code(&section.path));
            out += &format!("<a id=\"{anchor}\"></a>\n\n### Nested schema for {path}\n\n");
            out += &self.fields(&section, "#### ");
        }
        out
    }

    fn fields(&mut self, Section { path, block, is_plain }: &Section, heading: &str) -> String {
        let mut groups = [
            ("Required", String::new()),
            ("Optional", String::new()),
            ("Read-only", String::new()),
        ];
        for field in block.fields() {
            let is_required = field.presence.is_required()
                || field.nested().is_some_and(|nested| nested.min_items > 0);
            let group =
                if is_required { 0 } else { 1 + usize::from(field.presence == Presence::Computed) };
            let path = if path.is_empty() {
                field.name.to_string()
            } else {
                format!("{path}.{}", field.name)
            };
            let flags = [(field.sensitive, ", sensitive"), (field.write_only, ", write-only")];
            let flags: String =
                flags.iter().filter(|(is_set, _)| *is_set).map(|(_, flag)| *flag).collect();
            let head = format!("{} ({}{flags})", code(&field.name), self.kind(field, path));
            groups[group].1 += &item(&head, &described(&field.docs));
        }
        let group = |(title, items): (_, String)| match is_plain {
            _ if items.is_empty() => items,
            true => items + "\n",
            false => format!("{heading}{title}\n\n{items}\n"),
        };
        let all: String = groups.into_iter().map(group).collect();
        if all.is_empty() { "There are no attributes.\n\n".to_owned() } else { all }
    }

    fn kind(&mut self, field: &Field, path: String) -> String {
        let (Nested { nesting, block, min_items, max_items }, noun) = match &field.shape {
            Shape::Value(ty) => return self.value_type(ty, path),
            Shape::Attributes(nested) => (nested, "object"),
            Shape::Blocks(nested) => (nested, "block"),
        };
        let link = self.link(noun, Section { path, block: block.clone(), is_plain: false });
        let collection = match nesting {
            Nesting::Single | Nesting::Group => return link,
            Nesting::List => "list",
            Nesting::Set => "set",
            Nesting::Map => "map",
        };
        let least = if *min_items > 0 { format!(", at least {min_items}") } else { String::new() };
        let most = max_items.map(|most| format!(", at most {most}")).unwrap_or_default();
        format!("{collection} of {link}{least}{most}")
    }

    fn value_type(&mut self, ty: &Type, path: String) -> String {
        match ty {
            Type::List(element) => format!("list of {}", self.value_type(element, path)),
            Type::Set(element) => format!("set of {}", self.value_type(element, path)),
            Type::Map(element) => format!("map of {}", self.value_type(element, path)),
            Type::Object(object) => {
                let fields = object
                    .attributes()
                    .iter()
                    .map(|it| Field::new(it.name.clone(), it.ty.clone(), Presence::Optional));
                let block = self
                    .objects
                    .entry(object.clone())
                    .or_insert_with(|| Block::new(fields))
                    .clone();
                self.link("object", Section { path, block, is_plain: true })
            }
            other => escaped(&other.to_string()),
        }
    }

    fn link(&mut self, noun: &str, section: Section) -> String {
        let anchor = self.anchors.entry(Arc::as_ptr(&section.block)).or_insert_with(|| {
            let anchor = format!("nested-{}", super::slug(&section.path));
            self.waiting.push_back(section);
            anchor
        });
        format!("[{noun}](#{anchor})")
    }
}
