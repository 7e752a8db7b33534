//! What the user wants, before any element is paired.

use tfschema::{Block, Contents, Diagnostic, Diagnostics, Field, Nested, Nesting};
use tftypes::{Step, Value};

use super::matching;

/// The configuration with defaults filled in, write-only values null, and the prior spelling of
/// each value that has not really changed.
///
/// Terraform accepts a prior spelling only from the same position, and only for a whole attribute.
/// It also plans again at apply and wants the same answer, although unknowns have been settled by
/// then. So only primitives outside sets are respelt: nothing else about them can sway the choice.
pub(crate) fn normalize(
    block: &Block,
    config: &Value,
    prior: &Value,
    diagnostics: &mut Diagnostics,
) -> Value {
    object(block, config, prior, diagnostics).unwrap_or_else(|| config.clone())
}

fn object(
    block: &Block,
    config: &Value,
    prior: &Value,
    diagnostics: &mut Diagnostics,
) -> Option<Value> {
    block.patch(
        config,
        Contents::DEFAULT | Contents::WRITE_ONLY | Contents::KEY | Contents::RESPELLED,
        |index, field, given| {
            if field.write_only {
                return (!given.is_null()).then_some(Value::Null);
            }
            let default = field.behavior.default.as_ref().filter(|_| given.is_null());
            let (value, prior) = (default.unwrap_or(given), Block::field_of(prior, index));
            let changed = match field.nested() {
                Some(nested) => diagnostics.within(
                    || Some(field.step()),
                    |found| elements(field, nested, value, prior, found),
                ),
                None => {
                    let is_primitive = matches!(value, Value::String(_) | Value::Number(_));
                    (is_primitive && value != prior && field.is_equivalent(value, prior))
                        .then(|| prior.clone())
                }
            };
            changed.or_else(|| default.cloned())
        },
    )
}

fn elements(
    field: &Field,
    nested: &Nested,
    config: &Value,
    prior: &Value,
    diagnostics: &mut Diagnostics,
) -> Option<Value> {
    let prior = if nested.nesting == Nesting::Set { &Value::Null } else { prior };
    let patched = nested.patch(config, |step, element| {
        let prior = Nested::counterpart(prior, step);
        diagnostics.within(|| step.cloned(), |found| object(&nested.block, element, prior, found))
    });
    let value = patched.as_ref().unwrap_or(config);
    let mut fail =
        |detail: String| diagnostics.push(Diagnostic::error("Duplicate elements", detail));
    if value.len() != config.len() {
        fail("two elements are the same once their defaults are filled in".to_owned());
    } else if nested.nesting == Nesting::Set
        && field.canonical(value).len().is_some_and(|len| Some(len) != value.len())
    {
        // The service would keep one of them, and Terraform would miss the other after the apply.
        fail("two elements mean the same, and differ only in how they are written".to_owned());
    } else if let Some((first, second)) = matching::duplicate_key(field, nested, value) {
        let key =
            field.behavior.key.iter().map(|name| name.as_str()).collect::<Vec<_>>().join(" and ");
        let which = if nested.nesting == Nesting::Set {
            "two elements".to_owned()
        } else {
            format!("elements {first} and {second}")
        };
        fail(format!("{which} have the same {key}"));
    }
    patched
}

/// `planned` with its write-only values from `config`, which is how handlers see it.
pub(crate) fn with_write_only(block: &Block, planned: &Value, config: &Value) -> Option<Value> {
    block.patch(planned, Contents::WRITE_ONLY, |index, field, planned| {
        let config = Block::field_of(config, index);
        let Some(nested) = field.nested().filter(|_| !field.write_only) else {
            return Some(config.clone());
        };
        nested.patch(planned, |step: Option<&Step>, element| {
            with_write_only(&nested.block, element, Nested::counterpart(config, step))
        })
    })
}
