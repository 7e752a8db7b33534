//! The one walk that carries configuration and prior state down the schema to make a plan.

use tfschema::{Block, Change, Contents, Diagnostic, Diagnostics, Field, Keep, Modifier, Nested};
use tftypes::{Object, Type, Value};

use super::matching::Pairs;

/// A plan in both of its forms, since whether anything changes is only known at the very end:
/// a modifier or hook may yet make the only change, or take it back.
#[derive(Clone)]
pub(super) struct Planned {
    /// With computed values as they were. If this equals the prior state, nothing changes.
    pub(super) kept: Value,
    /// With computed values unknown. This is the plan if anything changes.
    pub(super) marked: Value,
}

impl Planned {
    fn both(value: Value) -> Self {
        Self { kept: value.clone(), marked: value }
    }
}

/// `other` with the edits that turned `seen` into `edited`, where `other` is the plan's other form.
pub(super) fn replay(seen: &Value, edited: &Value, other: &Value) -> Value {
    let child = |seen: &Value, edited: &Value, other: &Value| {
        if seen == edited { other.clone() } else { replay(seen, edited, other) }
    };
    match (seen, edited, other) {
        (Value::Object(seen), Value::Object(edited), Value::Object(other))
            if seen.ty().has_same_names(edited.ty()) =>
        {
            Object::from_fn(other.ty(), |at| {
                child(&seen.fields()[at], &edited.fields()[at], &other.fields()[at])
            })
            .into()
        }
        _ if seen.len().is_some() && seen.len() == edited.len() && seen.len() == other.len() => {
            let children = seen.children().zip(edited.children()).zip(other.children());
            let children = children.map(|(((_, seen), (step, edited)), (_, other))| {
                (step, child(seen, edited, other))
            });
            match edited {
                Value::List(_) => Value::list(children.map(|(_, child)| child)),
                Value::Set(_) => Value::set(children.map(|(_, child)| child)),
                Value::Map(_) => Value::map(
                    children
                        .map(|(step, child)| (step.name().unwrap_or_default().to_owned(), child)),
                ),
                _ => edited.clone(),
            }
        }
        _ => edited.clone(),
    }
}

/// The three sides of one object or field.
#[derive(Clone, Copy)]
pub(super) struct Sides<'a> {
    pub(super) config: &'a Value,
    pub(super) wanted: &'a Value,
    /// `None` inside an object that is new, which is not the same as a prior value of null.
    pub(super) prior: Option<&'a Value>,
    pub(super) parent_config: &'a Value,
    /// Whether all that is configured in `wanted` is known to match `prior`.
    pub(super) is_matched: bool,
}

const WORK: Contents = Contents::UNDECIDED.union(Contents::MODIFIER);

pub(super) fn object(block: &Block, sides: Sides<'_>, diagnostics: &mut Diagnostics) -> Planned {
    let Some(wanted) = sides.wanted.as_object().filter(|_| block.has(WORK)) else {
        return Planned::both(sides.wanted.clone());
    };
    let prior = sides.prior.filter(|prior| !prior.is_null());
    let (mut kept, mut marked): (Option<Object>, Option<Object>) = (None, None);
    for (index, child) in
        block.fields().iter().enumerate().filter(|(index, _)| block.field_has(*index, WORK))
    {
        let child_sides = Sides {
            config: Block::field_of(sides.config, index),
            wanted: &wanted.fields()[index],
            prior: prior.map(|prior| Block::field_of(prior, index)),
            parent_config: sides.config,
            is_matched: sides.is_matched,
        };
        let (planned, forms_differ) =
            diagnostics.within(|| Some(child.step()), |found| field(child, child_sides, found));
        let kept = kept.get_or_insert_with(|| wanted.clone());
        kept.edit(|fields| fields[index] = planned.kept);
        if forms_differ || marked.is_some() {
            marked
                .get_or_insert_with(|| kept.clone())
                .edit(|fields| fields[index] = planned.marked);
        }
    }
    let kept = kept.unwrap_or_else(|| wanted.clone());
    let planned =
        Planned { marked: marked.unwrap_or_else(|| kept.clone()).into(), kept: kept.into() };
    modify(
        &block.behavior().modifiers,
        || block.ty().clone(),
        Sides { prior, ..sides },
        planned,
        diagnostics,
    )
}

/// Also says whether the two forms can differ. Where they cannot, the object shares one.
fn field(field: &Field, sides: Sides<'_>, diagnostics: &mut Diagnostics) -> (Planned, bool) {
    let (planned, forms_differ) = match (field.nested(), sides.prior) {
        (_, None) if field.is_undecided() && sides.wanted.is_null() => {
            (Planned::both(Value::UNKNOWN), false)
        }
        (_, Some(prior)) if field.is_undecided() && sides.wanted.is_null() => {
            let stays = field.behavior.keep == Keep::Always
                || field.behavior.keep == Keep::UnlessNull && !prior.is_null();
            (
                Planned {
                    kept: prior.clone(),
                    marked: if stays { prior.clone() } else { Value::UNKNOWN },
                },
                !stays,
            )
        }
        (Some(nested), prior) if nested.block.has(WORK) => {
            (elements(field, nested, sides, diagnostics), prior.is_some())
        }
        _ => (Planned::both(sides.wanted.clone()), false),
    };
    (modify(&field.behavior.modifiers, || field.ty(), sides, planned, diagnostics), forms_differ)
}

fn elements(
    field: &Field,
    nested: &Nested,
    sides: Sides<'_>,
    diagnostics: &mut Diagnostics,
) -> Planned {
    let prior = sides.prior.unwrap_or(&Value::Null);
    let (pairs, is_matched) =
        Pairs::with_prior(field, nested, sides.wanted, prior, sides.is_matched);
    let (mut kept, mut marked) =
        (Vec::with_capacity(pairs.left.len()), Vec::with_capacity(pairs.left.len()));
    for (index, (step, wanted)) in nested.elements(sides.wanted).enumerate() {
        // Normalising keeps every element in its place, even in a set.
        let config = Nested::counterpart(sides.config, step.as_ref());
        let element = Sides { config, wanted, prior: pairs.partner(index), is_matched, ..sides };
        let planned = diagnostics.within(|| step, |found| object(&nested.block, element, found));
        kept.push(planned.kept);
        marked.push(planned.marked);
    }
    if kept == marked {
        return Planned::both(nested.with_elements(sides.wanted, kept));
    }
    Planned {
        kept: nested.with_elements(sides.wanted, kept),
        marked: nested.with_elements(sides.wanted, marked),
    }
}

#[inline]
fn modify(
    modifiers: &[Modifier],
    ty: impl Fn() -> Type,
    sides: Sides<'_>,
    mut planned: Planned,
    diagnostics: &mut Diagnostics,
) -> Planned {
    for modifier in modifiers {
        let Sides { config, parent_config, prior, .. } = sides;
        let change = Change::new(config, prior, &planned.marked).within(parent_config);
        match modifier
            .run(&change)
            .and_then(|edited| edited.map(|edited| edited.convert(&ty())).transpose())
        {
            Ok(Some(edited)) => {
                planned = Planned {
                    kept: replay(&planned.marked, &edited, &planned.kept),
                    marked: edited,
                }
            }
            Ok(None) => {}
            Err(error) => {
                diagnostics.push(Diagnostic::from_error("Cannot plan this attribute", &error))
            }
        }
    }
    planned
}
