//! Between values and anything that serde knows, such as an API's request and response types.

mod from_value;
mod to_value;

use std::fmt;

use serde::de::{self, Deserialize, Deserializer, MapAccess, SeqAccess, Unexpected, Visitor};
use serde::ser::{self, Serialize, Serializer};

pub use self::from_value::deserialize;
pub use self::to_value::serialize;
use crate::{Error, Number, Value};

impl ser::Error for Error {
    fn custom<T: fmt::Display>(message: T) -> Self {
        Self::new(message)
    }
}

/// Serde's stock messages quote the value, so they are replaced.
impl de::Error for Error {
    fn custom<T: fmt::Display>(message: T) -> Self {
        Self::new(message)
    }

    fn invalid_type(found: Unexpected<'_>, expected: &dyn de::Expected) -> Self {
        let found = match found {
            Unexpected::Bool(_) => "a bool",
            Unexpected::Unsigned(_) | Unexpected::Signed(_) | Unexpected::Float(_) => "a number",
            Unexpected::Char(_) | Unexpected::Str(_) => "a string",
            Unexpected::Unit | Unexpected::Option => "null",
            Unexpected::Seq => "a list",
            Unexpected::Map => "an object",
            _ => "something else",
        };
        Self::mismatch(expected, found)
    }

    fn invalid_value(_: Unexpected<'_>, expected: &dyn de::Expected) -> Self {
        Self::mismatch(expected, "another value")
    }

    fn unknown_variant(_: &str, expected: &'static [&'static str]) -> Self {
        Self::mismatch(format_args!("one of {expected:?}"), "another value")
    }

    fn missing_field(name: &'static str) -> Self {
        Self::missing_attribute(name)
    }
}

/// The narrowest of serde's number types that loses no digit.
enum Machine {
    Signed(i64),
    Unsigned(u64),
    Float(f64),
    WideSigned(i128),
    WideUnsigned(u128),
}

impl Machine {
    fn of(number: &Number) -> Result<Self, Error> {
        let float = || {
            Some(number.to_f64()).filter(|&float| Number::try_from(float).as_ref() == Ok(number))
        };
        (number.to_integer().map(Self::Signed))
            .or_else(|| number.to_integer().map(Self::Unsigned))
            .or_else(|| float().filter(|float| float.is_finite()).map(Self::Float))
            .or_else(|| number.to_integer().map(Self::WideSigned))
            .or_else(|| number.to_integer().map(Self::WideUnsigned))
            .ok_or_else(|| {
                Error::new("no machine number holds this one exactly; `json::encode_plain` keeps every digit")
            })
    }
}

/// Fails on an unknown, and on a number that would lose digits.
impl Serialize for Value {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Null => out.serialize_none(),
            Self::Unknown(_) => Err(ser::Error::custom("an unknown value cannot be serialised")),
            Self::Bool(flag) => out.serialize_bool(*flag),
            Self::Number(number) => match Machine::of(number).map_err(ser::Error::custom)? {
                Machine::Signed(int) => out.serialize_i64(int),
                Machine::Unsigned(int) => out.serialize_u64(int),
                Machine::Float(float) => out.serialize_f64(float),
                Machine::WideSigned(int) => out.serialize_i128(int),
                Machine::WideUnsigned(int) => out.serialize_u128(int),
            },
            Self::String(text) => out.serialize_str(text),
            Self::List(elements) | Self::Tuple(elements) => out.collect_seq(elements.iter()),
            Self::Set(elements) => out.collect_seq(elements.iter()),
            Self::Map(map) => {
                out.collect_map(map.iter().map(|(key, element)| (key.as_str(), element)))
            }
            Self::Object(object) => {
                out.collect_map(object.iter().map(|(name, field)| (name.as_str(), field)))
            }
            Self::Dynamic(dynamic) => dynamic.value().serialize(out),
        }
    }
}

/// Sequences become tuples, and maps become objects.
impl<'de> Deserialize<'de> for Value {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        input.deserialize_any(AnyValue)
    }
}

/// The one key of the map as which serde_json passes a number when any crate in the build turns
/// on its `arbitrary_precision` feature.
const JSON_NUMBER: &str = "$serde_json::private::Number";

fn object_or_json_number(fields: Vec<(String, Value)>) -> Result<Value, Error> {
    match fields.as_slice() {
        [(name, Value::String(digits))] if name == JSON_NUMBER => digits.parse().map(Value::Number),
        _ => Ok(Value::Object(fields.into_iter().collect())),
    }
}

struct AnyValue;

macro_rules! visit_leaves {
    ($($method:ident: $ty:ty),+) => {$(
        fn $method<E: de::Error>(self, leaf: $ty) -> Result<Value, E> {
            crate::ToValue::to_value(&leaf).map_err(E::custom)
        }
    )+};
}

impl<'de> Visitor<'de> for AnyValue {
    type Value = Value;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("any value")
    }

    visit_leaves!(visit_bool: bool, visit_i64: i64, visit_i128: i128, visit_u64: u64, visit_u128: u128);
    visit_leaves!(visit_f32: f32, visit_f64: f64, visit_str: &str);

    fn visit_unit<E>(self) -> Result<Value, E> {
        Ok(Value::Null)
    }

    fn visit_none<E>(self) -> Result<Value, E> {
        Ok(Value::Null)
    }

    fn visit_some<D: Deserializer<'de>>(self, input: D) -> Result<Value, D::Error> {
        Value::deserialize(input)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut elements: A) -> Result<Value, A::Error> {
        std::iter::from_fn(|| elements.next_element().transpose())
            .collect::<Result<_, _>>()
            .map(Value::Tuple)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut entries: A) -> Result<Value, A::Error> {
        let fields =
            std::iter::from_fn(|| entries.next_entry().transpose()).collect::<Result<_, _>>()?;
        object_or_json_number(fields).map_err(de::Error::custom)
    }
}
