use serde::ser::{self, Serialize, Serializer};

use crate::{Error, Step, ToValue, Type, Value};

/// Turns anything serialisable into a value, with the shape that its JSON would have.
///
/// Sequences become tuples; structs and maps become objects. Follow with [`Value::convert`] for a
/// typed or dynamic value.
///
/// ```
/// use tftypes::{Type, Value};
///
/// let reply = serde_json::json!({ "ports": [80, 443], "ignored": true });
/// let ty = Type::object([("ports", Type::set(Type::Number))]);
/// let value = tftypes::serialize(&reply)?.convert(&ty)?;
/// assert_eq!(value["ports"], Value::set([443, 80]));
/// # Ok::<(), tftypes::Error>(())
/// ```
pub fn serialize<T: Serialize + ?Sized>(source: &T) -> Result<Value, Error> {
    source.serialize(Builder)
}

struct Builder;

/// The children of a sequence or a map, inside an object named for the enum variant if any.
#[derive(Default)]
struct Children {
    variant: Option<&'static str>,
    names: Vec<String>,
    values: Vec<Value>,
}

impl Children {
    fn push<T: Serialize + ?Sized>(&mut self, child: &T) -> Result<(), Error> {
        let index = self.values.len();
        let step = || {
            self.names
                .get(index)
                .map_or(Step::Index(index), |name| Step::Attribute(name.as_str().into()))
        };
        let value = serialize(child).map_err(|error| error.within(step()))?;
        self.values.push(value);
        Ok(())
    }

    fn tuple(self) -> Result<Value, Error> {
        Ok(tagged(self.variant, Value::Tuple(self.values.into())))
    }

    fn object(self) -> Result<Value, Error> {
        let object =
            super::object_or_json_number(self.names.into_iter().zip(self.values).collect())?;
        Ok(tagged(self.variant, object))
    }
}

fn tagged(variant: Option<&str>, value: Value) -> Value {
    match variant {
        Some(name) => Value::Object([(name, value)].into_iter().collect()),
        None => value,
    }
}

macro_rules! leaves {
    ($($method:ident: $ty:ty),+) => {$(
        fn $method(self, leaf: $ty) -> Result<Value, Error> {
            leaf.to_value()
        }
    )+};
}

impl Serializer for Builder {
    type Ok = Value;
    type Error = Error;
    type SerializeSeq = Children;
    type SerializeTuple = Children;
    type SerializeTupleStruct = Children;
    type SerializeTupleVariant = Children;
    type SerializeMap = Children;
    type SerializeStruct = Children;
    type SerializeStructVariant = Children;

    leaves!(serialize_i8: i8, serialize_i16: i16, serialize_i32: i32, serialize_i64: i64, serialize_i128: i128);
    leaves!(serialize_u8: u8, serialize_u16: u16, serialize_u32: u32, serialize_u64: u64, serialize_u128: u128);
    leaves!(serialize_bool: bool, serialize_f32: f32, serialize_f64: f64, serialize_str: &str);

    fn serialize_char(self, c: char) -> Result<Value, Error> {
        Ok(c.to_string().into())
    }

    fn serialize_bytes(self, bytes: &[u8]) -> Result<Value, Error> {
        self.collect_seq(bytes)
    }

    fn serialize_none(self) -> Result<Value, Error> {
        Ok(Value::Null)
    }

    fn serialize_some<T: Serialize + ?Sized>(self, inner: &T) -> Result<Value, Error> {
        serialize(inner)
    }

    fn serialize_unit(self) -> Result<Value, Error> {
        Ok(Value::Null)
    }

    fn serialize_unit_struct(self, _: &'static str) -> Result<Value, Error> {
        Ok(Value::Null)
    }

    fn serialize_unit_variant(
        self,
        _: &'static str,
        _: u32,
        variant: &'static str,
    ) -> Result<Value, Error> {
        Ok(variant.into())
    }

    fn serialize_newtype_struct<T: Serialize + ?Sized>(
        self,
        _: &'static str,
        inner: &T,
    ) -> Result<Value, Error> {
        serialize(inner)
    }

    fn serialize_newtype_variant<T: Serialize + ?Sized>(
        self,
        _: &'static str,
        _: u32,
        variant: &'static str,
        inner: &T,
    ) -> Result<Value, Error> {
        Ok(tagged(Some(variant), serialize(inner)?))
    }

    fn serialize_seq(self, _: Option<usize>) -> Result<Children, Error> {
        Ok(Children::default())
    }

    fn serialize_tuple(self, _: usize) -> Result<Children, Error> {
        Ok(Children::default())
    }

    fn serialize_tuple_struct(self, _: &'static str, _: usize) -> Result<Children, Error> {
        Ok(Children::default())
    }

    fn serialize_tuple_variant(
        self,
        _: &'static str,
        _: u32,
        variant: &'static str,
        _: usize,
    ) -> Result<Children, Error> {
        Ok(Children { variant: Some(variant), ..Children::default() })
    }

    fn serialize_map(self, _: Option<usize>) -> Result<Children, Error> {
        Ok(Children::default())
    }

    fn serialize_struct(self, _: &'static str, _: usize) -> Result<Children, Error> {
        Ok(Children::default())
    }

    fn serialize_struct_variant(
        self,
        _: &'static str,
        _: u32,
        variant: &'static str,
        _: usize,
    ) -> Result<Children, Error> {
        Ok(Children { variant: Some(variant), ..Children::default() })
    }
}

macro_rules! compounds {
    ($($serializer:ident::$method:ident($($name:ident)?) -> $finish:ident),+) => {$(
        impl ser::$serializer for Children {
            type Ok = Value;
            type Error = Error;

            fn $method<T: Serialize + ?Sized>(&mut self, $($name: &'static str,)? child: &T) -> Result<(), Error> {
                $(self.names.push($name.into());)?
                self.push(child)
            }

            fn end(self) -> Result<Value, Error> {
                self.$finish()
            }
        }
    )+};
}

compounds! {
    SerializeSeq::serialize_element() -> tuple,
    SerializeTuple::serialize_element() -> tuple,
    SerializeTupleStruct::serialize_field() -> tuple,
    SerializeTupleVariant::serialize_field() -> tuple,
    SerializeStruct::serialize_field(name) -> object,
    SerializeStructVariant::serialize_field(name) -> object
}

impl ser::SerializeMap for Children {
    type Ok = Value;
    type Error = Error;

    fn serialize_key<T: Serialize + ?Sized>(&mut self, key: &T) -> Result<(), Error> {
        self.names.push(serialize(key)?.convert(&Type::String)?.to()?);
        Ok(())
    }

    fn serialize_value<T: Serialize + ?Sized>(&mut self, element: &T) -> Result<(), Error> {
        self.push(element)
    }

    fn end(self) -> Result<Value, Error> {
        self.object()
    }
}
