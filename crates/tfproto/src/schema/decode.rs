use std::sync::Arc;

use bytes::Bytes;
use foldhash::HashMap;
use prost::Message;
use tfschema::{
    Block, Docs, Field, Kind, MAX_NESTING, Nested, Nesting, Presence, ProviderSchema, Schema, Shape,
};
use tftypes::{Error, Step, Type};

use super::{SchemaResponse, wire};
use crate::Version;

impl SchemaResponse {
    /// Reads the reply from protobuf. Identical blocks come out shared.
    pub fn decode(encoded: Bytes, version: Version) -> Result<Self, Error> {
        let mut response: wire::Response = parse(encoded)?;
        let mut decoder = Decoder { version, decoded: HashMap::default() };
        let mut schema = ProviderSchema::default();
        for (kind, section) in response.sections() {
            let entry = |(name, wire): (String, _)| {
                named(&name, decoder.schema(wire)).map(|schema| (name, schema))
            };
            *schema.section_mut(kind) =
                std::mem::take(section).into_iter().map(entry).collect::<Result<_, _>>()?;
        }
        for (name, action) in response.actions {
            let action = named(&name, decoder.schema(action.schema))?;
            schema.section_mut(Kind::Action).insert(name, action);
        }
        for (name, function) in response.functions {
            let function = named(&name, function.try_into())?;
            schema.functions.insert(name, function);
        }
        schema.provider = named("provider", decoder.schema(response.provider.unwrap_or_default()))?;
        schema.provider_meta = response
            .provider_meta
            .map(|meta| named("provider_meta", decoder.schema(meta)))
            .transpose()?;
        Ok(Self {
            schema: Arc::new(schema),
            capabilities: response.capabilities.unwrap_or_default(),
            diagnostics: response.diagnostics.into_iter().map(Into::into).collect(),
        })
    }
}

fn parse<M: Message + Default>(encoded: Bytes) -> Result<M, Error> {
    M::decode(encoded).map_err(Error::new)
}

fn named<T>(name: &str, result: Result<T, Error>) -> Result<T, Error> {
    result.map_err(|error| error.within(Step::Attribute(name.into())))
}

fn nesting(number: i32) -> Result<Nesting, Error> {
    let known = wire::NESTINGS.into_iter().zip(1..).find(|(_, each)| *each == number);
    known.map(|(nesting, _)| nesting).ok_or_else(|| Error::mismatch("a nesting mode", number))
}

fn deeper(depth: usize) -> Result<usize, Error> {
    let too_deep =
        || Error::new(format_args!("the schema is nested more than {MAX_NESTING} levels deep"));
    Some(depth + 1).filter(|&depth| depth <= MAX_NESTING).ok_or_else(too_deep)
}

struct Decoder {
    version: Version,
    decoded: HashMap<Bytes, (Arc<Block>, Docs)>,
}

impl Decoder {
    fn schema(&mut self, schema: wire::Schema) -> Result<Schema, Error> {
        let (block, docs) = self.block(schema.block, 0)?;
        Ok(Schema { version: schema.version, block, docs })
    }

    fn block(&mut self, encoded: Bytes, depth: usize) -> Result<(Arc<Block>, Docs), Error> {
        if let Some(decoded) = self.decoded.get(&encoded) {
            return Ok(decoded.clone());
        }
        let message: wire::Block = parse(encoded.clone())?;
        let mut fields = self.attributes(message.attributes, depth)?;
        for nested in message.blocks {
            fields.push(named(&nested.name.clone(), self.nested_block(nested, depth))?);
        }
        let docs = wire::docs(
            message.description,
            message.description_kind,
            message.deprecated,
            message.deprecation_message,
        );
        Ok(self.decoded.entry(encoded).or_insert((Block::new(fields), docs)).clone())
    }

    fn nested_block(&mut self, message: wire::NestedBlock, depth: usize) -> Result<Field, Error> {
        let (block, docs) = self.block(message.block, deeper(depth)?)?;
        let count = |count: i64| usize::try_from(count).unwrap_or(0);
        let (min_items, max_items) =
            (count(message.min_items), Some(count(message.max_items)).filter(|&max| max > 0));
        let nested = Nested { nesting: nesting(message.nesting)?, block, min_items, max_items };
        Ok(Field { docs, ..Field::block(message.name, nested) })
    }

    fn attributes(&self, attributes: Vec<Bytes>, depth: usize) -> Result<Vec<Field>, Error> {
        let attribute = |encoded: Bytes| {
            let common: wire::Attribute = parse(encoded.clone())?;
            named(&common.name.clone(), self.attribute(common, encoded, depth))
        };
        attributes.into_iter().map(attribute).collect()
    }

    fn attribute(
        &self,
        common: wire::Attribute,
        encoded: Bytes,
        depth: usize,
    ) -> Result<Field, Error> {
        let rest = match self.version {
            Version::V6 => parse(encoded)?,
            Version::V5 => {
                let wire::AttributeRest5 { write_only, deprecation_message } = parse(encoded)?;
                wire::AttributeRest6 { nested_type: None, write_only, deprecation_message }
            }
        };
        let shape = match rest.nested_type.map(parse).transpose()? {
            Some(wire::NestedType { attributes, nesting: number }) => {
                Shape::Attributes(Nested::new(
                    nesting(number)?,
                    Block::new(self.attributes(attributes, deeper(depth)?)?),
                ))
            }
            None => Shape::Value(Type::from_json(&common.ty)?),
        };
        Ok(Field {
            sensitive: common.sensitive,
            write_only: rest.write_only,
            docs: wire::docs(
                common.description,
                common.description_kind,
                common.deprecated,
                rest.deprecation_message,
            ),
            ..Field::new(
                common.name,
                shape,
                Presence::from_flags(common.required, common.optional, common.computed)?,
            )
        })
    }
}
