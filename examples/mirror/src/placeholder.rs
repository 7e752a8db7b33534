//! Values that stand for what a real provider would have computed.

use tfserver::schema::{Block, Contents};
use tfserver::types::{List, Map, Object, Set, Type, Value};

pub(crate) fn of_type(ty: &Type) -> Value {
    match ty {
        Type::Bool => false.into(),
        Type::Number => 0.into(),
        Type::String | Type::Dynamic => "mirror".into(),
        Type::List(_) => List::default().into(),
        Type::Set(_) => Set::default().into(),
        Type::Map(_) => Map::default().into(),
        Type::Tuple(types) => Value::Tuple(types.iter().map(of_type).collect()),
        Type::Object(object) => {
            Object::from_fn(object, |index| of_type(&object.attributes()[index].ty)).into()
        }
    }
}

/// `value` with a placeholder for each computed attribute that `is_missing`.
pub(crate) fn fill(block: &Block, value: &Value, is_missing: fn(&Value) -> bool) -> Value {
    let filled = block.patch(value, Contents::COMPUTED, |_, field, child| {
        if field.presence.is_computed() && is_missing(child) {
            return Some(of_type(&field.ty()));
        }
        let nested = field.nested()?;
        nested.patch(child, |_, element| Some(fill(&nested.block, element, is_missing)))
    });
    filled.unwrap_or_else(|| value.clone())
}
