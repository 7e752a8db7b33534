//! Which changes force a replacement. This runs last, on the plan's kept form, so a value that is
//! merely unknown because something else changed never does.

use tfschema::{Block, Change, Contents, Field, Nested, Nesting};
use tftypes::{Path, Step, Value};

use super::matching::{Lens, Pairs, unpaired};

#[derive(Clone, Copy)]
struct Sides<'a> {
    config: &'a Value,
    planned: &'a Value,
    /// Null inside an object that is new.
    prior: &'a Value,
    /// Whether this is inside a list or set, where a computed value may be another element's.
    is_in_sequence: bool,
}

pub(super) fn paths(block: &Block, config: &Value, planned: &Value, prior: &Value) -> Vec<Path> {
    let mut paths = Vec::new();
    object(block, Sides { config, planned, prior, is_in_sequence: false }, &mut paths);
    paths
}

fn within(paths: &mut Vec<Path>, step: Option<&Step>, find: impl FnOnce(&mut Vec<Path>)) {
    let start = paths.len();
    find(paths);
    step.into_iter()
        .for_each(|step| paths[start..].iter_mut().for_each(|path| path.prepend(step.clone())));
}

fn object(block: &Block, parent: Sides<'_>, paths: &mut Vec<Path>) {
    for (index, field) in block
        .fields()
        .iter()
        .enumerate()
        .filter(|(index, _)| block.field_has(*index, Contents::REPLACE))
    {
        let [config, planned, prior] =
            [parent.config, parent.planned, parent.prior].map(|side| Block::field_of(side, index));
        let is_left_open = field.is_undecided() && config.is_null();
        if planned == prior || is_left_open && (parent.is_in_sequence || parent.prior.is_null()) {
            continue;
        }
        let sides = Sides { config, planned, prior, ..parent };
        let change = Change::new(config, (!parent.prior.is_null()).then_some(prior), planned);
        let replace = field.behavior.replace;
        let replaces = !replace.is_never()
            && differs(field, config, planned, prior)
            && replace.applies_to(&change.within(parent.config));
        within(paths, Some(&field.step()), |paths| match field.nested() {
            _ if replaces => paths.push(Path::root()),
            Some(nested) if nested.block.has(Contents::REPLACE) && !is_left_open => {
                elements(field, nested, sides, paths)
            }
            _ => {}
        });
    }
}

fn elements(field: &Field, nested: &Nested, sides: Sides<'_>, paths: &mut Vec<Path>) {
    if sides.planned.is_unknown() {
        return paths.push(Path::root());
    }
    let block = &*nested.block;
    let configs: Vec<_> = nested
        .elements(sides.planned)
        .map(|(step, _)| Nested::counterpart(sides.config, step.as_ref()))
        .collect();
    let pairs = Pairs::new(field, nested, sides.planned, sides.prior, |pairs| {
        if nested.nesting == Nesting::List {
            return pairs.pair_by_index();
        }
        let strip = |(planned, config): (&&Value, &&Value)| {
            configured_fields(block, config, planned).unwrap_or_else(|| (*planned).clone())
        };
        let patterns: Vec<Value> = pairs.left.iter().zip(&configs).map(strip).collect();
        pairs.partners = Lens::Replacing.pair_by_content(
            block,
            &patterns.iter().collect::<Vec<_>>(),
            &pairs.right,
        );
    });

    let start = paths.len();
    let is_in_sequence =
        sides.is_in_sequence || matches!(nested.nesting, Nesting::List | Nesting::Set);
    let none =
        Sides { config: &Value::Null, planned: &Value::Null, prior: &Value::Null, is_in_sequence };
    for (index, (step, planned)) in nested.elements(sides.planned).enumerate() {
        let element = Sides {
            config: configs[index],
            planned,
            prior: pairs.partner(index).unwrap_or(&Value::Null),
            ..none
        };
        within(paths, step.as_ref(), |paths| object(block, element, paths));
    }
    let steps: Vec<_> = nested.elements(sides.prior).map(|(step, _)| step).collect();
    for removed in unpaired(&pairs.partners, steps.len()) {
        within(paths, steps[removed].as_ref(), |paths| {
            object(block, Sides { prior: pairs.right[removed], ..none }, paths)
        });
    }
    // Terraform cannot follow a path into a set, and would follow one into a keyed list by index.
    if paths.len() > start && (nested.nesting == Nesting::Set || !field.behavior.key.is_empty()) {
        paths.truncate(start);
        paths.push(Path::root());
    }
}

fn differs(field: &Field, config: &Value, planned: &Value, prior: &Value) -> bool {
    !Lens::Configured.field_matches(field, &configured_part(field, config, planned), prior)
}

/// Whether a finished plan changes the field, other than by leaving computed values unknown.
pub(crate) fn is_changed(field: &Field, config: &Value, planned: &Value, prior: &Value) -> bool {
    !planned.is_unknown() && differs(field, config, planned, prior)
}

/// `planned` with null for each computed value inside it that `config` leaves to the provider.
fn configured_part(field: &Field, config: &Value, planned: &Value) -> Value {
    let stripped =
        field.nested().filter(|_| !(field.is_undecided() && config.is_null())).and_then(|nested| {
            nested.patch(planned, |step, element| {
                configured_fields(&nested.block, Nested::counterpart(config, step), element)
            })
        });
    stripped.unwrap_or_else(|| planned.clone())
}

fn configured_fields(block: &Block, config: &Value, planned: &Value) -> Option<Value> {
    block.patch(planned, Contents::UNDECIDED, |index, field, planned| {
        let config = Block::field_of(config, index);
        Some(if field.is_undecided() && config.is_null() {
            Value::Null
        } else {
            configured_part(field, config, planned)
        })
    })
}
