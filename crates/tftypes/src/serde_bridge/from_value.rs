use serde::de::value::MapAccessDeserializer;
use serde::de::{self, DeserializeOwned, DeserializeSeed, Deserializer, IntoDeserializer, Visitor};

use super::Machine;
use crate::{Error, Step, Text, Type, Value};

/// Reads anything deserialisable from a value. Errors have a path and quote no value.
///
/// ```
/// #[derive(serde::Deserialize, Debug)]
/// struct Rule {
///     port: u16,
/// }
///
/// let rules: Vec<Rule> = tftypes::deserialize(&tftypes::value!([{ port: 80 }]))?;
/// assert_eq!(rules[0].port, 80);
/// let error = tftypes::deserialize::<Vec<Rule>>(&tftypes::value!([{ port: "x" }])).unwrap_err();
/// assert_eq!(error.to_string(), "[0].port: expected a number, found a string");
/// # Ok::<(), tftypes::Error>(())
/// ```
pub fn deserialize<T: DeserializeOwned>(value: &Value) -> Result<T, Error> {
    T::deserialize(Reader { value, is_key: false })
}

struct Reader<'v> {
    value: &'v Value,
    /// Keys are always strings, but Rust maps may be keyed by numbers.
    is_key: bool,
}

macro_rules! numbers {
    ($($method:ident => $visit:ident),+) => {$(
        fn $method<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
            visitor.$visit(if self.is_key { self.value.convert(&Type::Number)?.to()? } else { self.value.to()? })
        }
    )+};
}

impl<'de> Deserializer<'de> for Reader<'_> {
    type Error = Error;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        match self.value.concrete() {
            Value::Null => visitor.visit_unit(),
            Value::Bool(flag) => visitor.visit_bool(*flag),
            Value::String(text) => visitor.visit_str(text),
            Value::Number(number) => match Machine::of(number)? {
                Machine::Signed(int) => visitor.visit_i64(int),
                Machine::Unsigned(int) => visitor.visit_u64(int),
                Machine::Float(float) => visitor.visit_f64(float),
                Machine::WideSigned(int) => visitor.visit_i128(int),
                Machine::WideUnsigned(int) => visitor.visit_u128(int),
            },
            Value::Map(_) | Value::Object(_) => visitor.visit_map(children(self.value)),
            Value::List(_) | Value::Set(_) | Value::Tuple(_) => {
                let mut elements = children(self.value);
                let read = visitor.visit_seq(&mut elements)?;
                elements
                    .rest
                    .next()
                    .map_or(Ok(read), |_| Err(Error::new("there are too many elements")))
            }
            other => Err(Error::mismatch(&visitor as &dyn de::Expected, other.describe())),
        }
    }

    numbers!(deserialize_i8 => visit_i8, deserialize_i16 => visit_i16, deserialize_i32 => visit_i32);
    numbers!(deserialize_u8 => visit_u8, deserialize_u16 => visit_u16, deserialize_u32 => visit_u32);
    numbers!(deserialize_i64 => visit_i64, deserialize_i128 => visit_i128, deserialize_f32 => visit_f32);
    numbers!(deserialize_u64 => visit_u64, deserialize_u128 => visit_u128, deserialize_f64 => visit_f64);

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        if self.value.is_null() { visitor.visit_none() } else { visitor.visit_some(self) }
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(
        self,
        _: &'static str,
        visitor: V,
    ) -> Result<V::Value, Error> {
        visitor.visit_newtype_struct(self)
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        _: &'static str,
        _: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Error> {
        match self.value.concrete() {
            Value::String(variant) => visitor.visit_enum(variant.as_str().into_deserializer()),
            Value::Map(_) | Value::Object(_) if self.value.children().count() == 1 => {
                visitor.visit_enum(MapAccessDeserializer::new(children(self.value)))
            }
            other => {
                Err(Error::mismatch("a string or an object with one attribute", other.describe()))
            }
        }
    }

    fn deserialize_ignored_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        visitor.visit_unit()
    }

    serde::forward_to_deserialize_any! {
        bool char str string bytes byte_buf unit unit_struct seq tuple tuple_struct map struct identifier
    }
}

struct Children<'v, I> {
    rest: I,
    current: Option<(Step, &'v Value)>,
}

fn children(value: &Value) -> Children<'_, impl Iterator<Item = (Step, &Value)>> {
    Children { rest: value.children(), current: None }
}

fn read_child<'de, S: DeserializeSeed<'de>>(
    seed: S,
    (step, value): (Step, &Value),
) -> Result<S::Value, Error> {
    seed.deserialize(Reader { value, is_key: false }).map_err(|error| error.within(step))
}

impl<'de, 'v, I: Iterator<Item = (Step, &'v Value)>> de::SeqAccess<'de> for Children<'v, I> {
    type Error = Error;

    fn next_element_seed<S: DeserializeSeed<'de>>(
        &mut self,
        seed: S,
    ) -> Result<Option<S::Value>, Error> {
        self.rest.next().map(|child| read_child(seed, child)).transpose()
    }
}

impl<'de, 'v, I: Iterator<Item = (Step, &'v Value)>> de::MapAccess<'de> for Children<'v, I> {
    type Error = Error;

    fn next_key_seed<S: DeserializeSeed<'de>>(
        &mut self,
        seed: S,
    ) -> Result<Option<S::Value>, Error> {
        self.current = self.rest.next();
        let name = self.current.as_ref().and_then(|(step, _)| step.name());
        let key = name.map(|name| Value::String(Text::from_normalized(name)));
        key.map(|key| seed.deserialize(Reader { value: &key, is_key: true })).transpose()
    }

    fn next_value_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<S::Value, Error> {
        read_child(
            seed,
            self.current.take().ok_or_else(|| Error::new("a value was read before its key"))?,
        )
    }
}
