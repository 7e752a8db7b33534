//! Whether Terraform accepts what a provider did with a plan.

use tftypes::{Error, Type, Value};

use super::Faults;
use crate::Block;
use crate::pairing::{self, Matcher};

/// The reasons for which Terraform would call `actual` inconsistent with `planned`.
///
/// Terraform asks this of the result of an apply, and of the final plan against the saved one.
pub fn check_result(planned: &Value, actual: &Value) -> Vec<Error> {
    let mut faults = Faults::default();
    check(planned, actual, &mut faults);
    faults.0
}

fn check(planned: &Value, actual: &Value, faults: &mut Faults) {
    if let Some(reason) = outer_mismatch(planned, actual) {
        return faults.add(reason);
    }
    match (planned.concrete(), actual.concrete()) {
        (Value::Set(planned), Value::Set(actual)) => {
            if let Some(reason) = set_mismatch(planned, actual) {
                faults.add(reason);
            }
        }
        (Value::Object(planned), Value::Object(actual)) => {
            for ((name, planned), actual) in planned.iter().zip(actual.fields()) {
                let step = || Some(tftypes::Step::Attribute(name.clone()));
                faults.within(step, |faults| check(planned, actual, faults));
            }
        }
        _ => {
            for ((step, planned), (_, actual)) in planned.children().zip(actual.children()) {
                faults.within(|| Some(step), |faults| check(planned, actual, faults));
            }
        }
    }
}

/// The same test with no messages, for pairing set elements.
fn is_compatible(planned: &Value, actual: &Value) -> bool {
    outer_mismatch(planned, actual).is_none()
        && match (planned.concrete(), actual.concrete()) {
            (Value::Set(planned), Value::Set(actual)) => set_mismatch(planned, actual).is_none(),
            (Value::Object(a), Value::Object(b)) => {
                a.fields().iter().zip(b.fields()).all(|(a, b)| is_compatible(a, b))
            }
            _ => planned
                .children()
                .zip(actual.children())
                .all(|((_, a), (_, b))| is_compatible(a, b)),
        }
}

/// Compares all but the children, and makes sure that those line up.
#[inline]
fn outer_mismatch(planned: &Value, actual: &Value) -> Option<&'static str> {
    if let (Value::Dynamic(planned), Value::Dynamic(actual)) = (planned, actual)
        && !conforms(actual.ty(), planned.ty())
    {
        return Some("its type is not the planned one");
    }
    match (planned.concrete(), actual.concrete()) {
        (Value::Unknown(unknown), _) => {
            (!unknown.admits(actual)).then_some("it is not within what the plan promised")
        }
        (Value::Null, Value::Null) | (Value::Set(_), Value::Set(_)) => None,
        (Value::Null, _) => Some("it was planned as null, but has a value"),
        (_, Value::Null) => Some("it was planned with a value, but is null"),
        (_, Value::Unknown(_)) => Some("it was known in the plan, but is unknown"),
        (Value::List(a), Value::List(b)) | (Value::Tuple(a), Value::Tuple(b)) => {
            (a.len() != b.len()).then_some("its length is not the planned one")
        }
        (Value::Map(a), Value::Map(b)) => a
            .iter()
            .map(|(key, _)| key)
            .ne(b.iter().map(|(key, _)| key))
            .then_some("its keys are not the planned ones"),
        (Value::Object(a), Value::Object(b)) => {
            (!a.ty().has_same_names(b.ty())).then_some("its attributes are not the planned ones")
        }
        (a, b) => (a != b).then_some("its value is not the planned one"),
    }
}

/// Whether `actual` is `planned`, apart from where that is dynamic.
fn conforms(actual: &Type, planned: &Type) -> bool {
    match (actual, planned) {
        _ if actual == planned => true,
        (_, Type::Dynamic) => true,
        (Type::List(a), Type::List(p))
        | (Type::Set(a), Type::Set(p))
        | (Type::Map(a), Type::Map(p)) => conforms(a, p),
        (Type::Tuple(a), Type::Tuple(p)) => {
            a.len() == p.len() && a.iter().zip(p.iter()).all(|(a, p)| conforms(a, p))
        }
        (Type::Object(a), Type::Object(p)) => {
            a.has_same_names(p)
                && a.attributes().iter().zip(p.attributes()).all(|(a, p)| conforms(&a.ty, &p.ty))
        }
        _ => false,
    }
}

/// Every element must suit some element opposite, though not one to one.
fn set_mismatch(planned: &tftypes::Set, actual: &tftypes::Set) -> Option<&'static str> {
    if actual.len() > planned.len() {
        return Some("it has more elements than were planned");
    }
    if planned == actual {
        return None;
    }
    let partners = pairing::most(&Elements { planned, actual });
    let mut is_paired = vec![false; actual.len()];
    partners.iter().flatten().for_each(|&index| is_paired[index] = true);
    let mut planned_left = planned.iter().zip(&partners).filter(|(_, partner)| partner.is_none());
    let mut actual_left = actual.iter().zip(is_paired).filter(|(_, is_paired)| !is_paired);
    if !planned_left.all(|(planned, _)| actual.iter().any(|actual| is_compatible(planned, actual)))
    {
        Some("a planned element is missing or has changed")
    } else if !actual_left
        .all(|(actual, _)| planned.iter().any(|planned| is_compatible(planned, actual)))
    {
        Some("it has an element that was not planned")
    } else {
        None
    }
}

struct Elements<'a> {
    planned: &'a [Value],
    actual: &'a [Value],
}

/// Columns are an object's fields. Any other element is its own first column.
fn column(element: &Value, index: usize) -> &Value {
    if element.as_object().is_some() { Block::field_of(element, index) } else { element }
}

impl Matcher for Elements<'_> {
    fn sizes(&self) -> (usize, usize, usize) {
        let width = self
            .planned
            .iter()
            .find_map(Value::as_object)
            .map_or(1, |object| object.fields().len());
        (self.planned.len(), self.actual.len(), width)
    }

    fn pattern_hash(&self, pattern: usize, index: usize) -> Option<u64> {
        Some(column(&self.planned[pattern], index))
            .filter(|value| value.is_wholly_known())
            .map(pairing::hash)
    }

    fn candidate_hash(&self, candidate: usize, index: usize) -> u64 {
        pairing::hash(column(&self.actual[candidate], index))
    }

    fn matches(&self, pattern: usize, candidate: usize) -> bool {
        is_compatible(&self.planned[pattern], &self.actual[candidate])
    }
}
