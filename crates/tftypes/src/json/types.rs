//! Types as JSON, the form that schemas and dynamic values use.

use std::convert::Infallible;

use jiter::{Jiter, Peek};

use super::{Failure, read_array, read_whole, unexpected, write_joined, write_str};
use crate::limits::{Budget, descend};
use crate::{AttributeType, Error, ObjectType, Text, Type};

impl Type {
    /// Reads a type such as `["list","string"]`.
    pub fn from_json(json: &[u8]) -> Result<Self, Error> {
        Self::from_json_within(json, &mut Budget::new())
    }

    pub(crate) fn from_json_within(json: &[u8], budget: &mut Budget) -> Result<Self, Error> {
        read_whole(json, |json| read(json, budget, 0))
    }

    /// Writes the type in the form that [`Type::from_json`] reads.
    pub fn to_json(&self) -> Vec<u8> {
        let mut out = Vec::with_capacity(16);
        let Ok(()) = write(&mut out, self);
        out
    }
}

/// An object's attribute, the largest part of a type, takes the memory of this many values.
const PART_COST: usize = 4;

pub(super) fn read(
    json: &mut Jiter<'_>,
    budget: &mut Budget,
    depth: usize,
) -> Result<Type, Failure> {
    budget.spend(PART_COST)?;
    let not_a_type = |name: &str| Error::new(format_args!("{name:?} is not a type")).into();
    match json.peek()? {
        Peek::String => match json.known_str()? {
            "string" => Ok(Type::String),
            "number" => Ok(Type::Number),
            "bool" => Ok(Type::Bool),
            "dynamic" => Ok(Type::Dynamic),
            other => Err(not_a_type(other)),
        },
        Peek::Array => {
            let depth = descend(depth)?;
            json.known_array()?.ok_or_else(wrong_length)?;
            let kind = Text::new(json.next_str()?);
            let argument = json.array_step()?.ok_or_else(wrong_length)?;
            let ty = match &*kind {
                "list" => Type::list(read(json, budget, depth)?),
                "set" => Type::set(read(json, budget, depth)?),
                "map" => Type::map(read(json, budget, depth)?),
                // Go writes an empty tuple's elements as null when their slice is nil.
                "tuple" if argument == Peek::Null => json.known_null().map(|()| Type::tuple([]))?,
                "tuple" => Type::tuple(read_array(json, |json, _| read(json, budget, depth))?),
                "object" => return read_object(json, budget, depth),
                other => return Err(not_a_type(other)),
            };
            finish(json, ty)
        }
        peek => Err(unexpected(json, peek, "a type")),
    }
}

fn read_object(json: &mut Jiter<'_>, budget: &mut Budget, depth: usize) -> Result<Type, Failure> {
    let mut attributes = Vec::new();
    let mut next = json.next_object()?.map(Text::new);
    while let Some(name) = next {
        attributes.push(AttributeType { name, ty: read(json, budget, depth)?, optional: false });
        next = json.next_key()?.map(Text::new);
    }
    let required = ObjectType::new(attributes);
    if json.array_step()?.is_none() {
        return Ok(Type::Object(required));
    }
    let mut attributes = required.attributes().to_vec();
    read_array(json, |json, _| {
        let name = json.next_str()?;
        attributes[required.position(name).ok_or_else(|| Error::unexpected_attribute(name))?]
            .optional = true;
        Ok(())
    })?;
    finish(json, Type::Object(ObjectType::new(attributes)))
}

fn finish(json: &mut Jiter<'_>, ty: Type) -> Result<Type, Failure> {
    json.array_step()?.map_or(Ok(ty), |_| Err(wrong_length().into()))
}

fn wrong_length() -> Error {
    Error::mismatch(r#"a type such as ["list","string"]"#, "an array of another length")
}

pub(super) fn write(out: &mut Vec<u8>, ty: &Type) -> Result<(), Infallible> {
    let start = match ty {
        Type::Bool => r#""bool""#,
        Type::Number => r#""number""#,
        Type::String => r#""string""#,
        Type::Dynamic => r#""dynamic""#,
        Type::List(_) => r#"["list","#,
        Type::Set(_) => r#"["set","#,
        Type::Map(_) => r#"["map","#,
        Type::Tuple(_) => r#"["tuple","#,
        Type::Object(_) => r#"["object","#,
    };
    out.extend_from_slice(start.as_bytes());
    match ty {
        Type::Bool | Type::Number | Type::String | Type::Dynamic => return Ok(()),
        Type::List(element) | Type::Set(element) | Type::Map(element) => write(out, element)?,
        Type::Tuple(elements) => write_joined(out, b"[]", elements.iter(), write)?,
        Type::Object(object) => {
            write_joined(out, b"{}", object.attributes(), |out, attribute| {
                write_str(out, &attribute.name);
                out.push(b':');
                write(out, &attribute.ty)
            })?;
            let mut optional =
                object.attributes().iter().filter(|attribute| attribute.optional).peekable();
            if optional.peek().is_some() {
                out.push(b',');
                write_joined(out, b"[]", optional, |out, attribute| {
                    write_str(out, &attribute.name);
                    Ok::<_, Infallible>(())
                })?;
            }
        }
    }
    out.push(b']');
    Ok(())
}
