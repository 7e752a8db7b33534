//! Keeping secrets out of what people and logs see.

use tftypes::{Difference, Path, Step, Value};

use crate::{Block, Contents, Field};

const HIDDEN: &str = "(sensitive value)";

impl Field {
    /// Whether it is sensitive or write-only.
    pub fn is_secret(&self) -> bool {
        self.sensitive || self.write_only
    }
}

impl Block {
    /// The fields that `path` passes through, each with the number of steps that lead to it.
    pub fn fields_along<'a>(
        &'a self,
        path: &'a [Step],
    ) -> impl Iterator<Item = (usize, &'a Field)> {
        let mut block = Some(self);
        let names = (1..).zip(path).filter(|(_, step)| matches!(step, Step::Attribute(_)));
        names.map_while(move |(len, step)| {
            let field = block?.field(step.name()?)?;
            block = field.nested().map(|nested| &*nested.block);
            Some((len, field))
        })
    }

    /// `path`, ending before any name that is not the schema's and lies within a secret, since the
    /// keys of a secret map are part of the secret.
    #[doc(hidden)]
    pub fn without_secret_keys(&self, path: &Path) -> Path {
        let Some((secret, _)) = self.fields_along(path).find(|(_, field)| field.is_secret()) else {
            return path.clone();
        };
        let declared = self.fields_along(path).last().map_or(0, |(len, _)| len);
        let is_safe = |(index, step): &(usize, &Step)| match step {
            Step::Key(_) => *index < secret,
            Step::Attribute(_) => *index < declared,
            Step::Index(_) | Step::Member(_) => true,
        };
        path.iter().enumerate().take_while(is_safe).map(|(_, step)| step.clone()).collect()
    }

    /// The part `value`, which is at `path`, as HCL with its secrets hidden and its nulls left out.
    pub fn show(&self, path: &[Step], value: &Value) -> String {
        let hidden = match self.fields_along(path).last() {
            _ if self.fields_along(path).any(|(_, field)| field.is_secret()) => hide_all(value),
            Some((len, field)) if len == path.len() => hide_in_field(field, value),
            Some((_, field)) => field
                .nested()
                .map_or_else(|| value.clone(), |nested| hide_in_object(&nested.block, value)),
            None => hide_in_object(self, value),
        };
        format!("{hidden:#}").replace(&format!("{HIDDEN:?}"), HIDDEN)
    }

    /// One of the changes between two of this block's values, with its secrets hidden.
    pub fn show_change(&self, change: &Difference<'_>) -> String {
        let show = |side: Option<&Value>| {
            side.map_or("(absent)".to_owned(), |value| self.show(&change.path, value))
        };
        format!(
            "{}: {} -> {}",
            self.without_secret_keys(&change.path),
            show(change.before),
            show(change.after)
        )
    }

    /// Whether any attribute at any depth is sensitive or write-only.
    #[doc(hidden)]
    pub fn has_secrets(&self) -> bool {
        self.has(Contents::SENSITIVE | Contents::WRITE_ONLY)
    }
}

fn hide_all(value: &Value) -> Value {
    if value.is_null() || value.is_unknown() { value.clone() } else { HIDDEN.into() }
}

fn hide_in_object(block: &Block, value: &Value) -> Value {
    let Some(object) = value.as_object() else { return value.clone() };
    let shown = object.iter().filter_map(|(name, child)| {
        let field =
            block.field(name).filter(|field| !child.is_null() && *child != field.absent())?;
        Some((name.clone(), hide_in_field(field, child)))
    });
    Value::Object(shown.collect())
}

fn hide_in_field(field: &Field, value: &Value) -> Value {
    match (field.nested(), value.as_slice()) {
        _ if field.is_secret() => hide_all(value),
        // As a list, since set elements that differ only in secrets must not merge.
        (Some(nested), Some(elements)) => {
            Value::list(elements.iter().map(|element| hide_in_object(&nested.block, element)))
        }
        (Some(nested), None) => nested
            .patch(value, |_, element| Some(hide_in_object(&nested.block, element)))
            .unwrap_or_else(|| value.clone()),
        (None, _) => value.clone(),
    }
}
