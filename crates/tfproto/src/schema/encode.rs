use bytes::Bytes;
use foldhash::HashMap;
use prost::Message;
use tfschema::{
    Block, Contents, Diagnostic, Docs, Field, Kind, Nesting, ProviderSchema, Schema, Shape,
};
use tftypes::Path;

use super::{SchemaResponse, wire};
use crate::Version;

impl SchemaResponse {
    /// The reply as protobuf. Protocol 5 gets an error in place of a schema that it cannot express.
    pub fn encode(&self, version: Version) -> Vec<u8> {
        self.to_message(version).encode_to_vec()
    }

    pub(crate) fn to_message(&self, version: Version) -> impl Message + use<> {
        let mut diagnostics = self.diagnostics.clone();
        let nothing = Schema::default();
        let mut encoder = Encoder { version, encoded: HashMap::default() };
        let mut response =
            wire::Response { provider: Some(encoder.schema(&nothing)), ..Default::default() };
        match nested_attribute(&self.schema).filter(|_| version == Version::V5) {
            Some(diagnostic) => diagnostics.push(diagnostic),
            None => encoder.provider(&self.schema, &mut response),
        }
        response.capabilities = Some(self.capabilities.clone());
        response.diagnostics = diagnostics.into_iter().map(Into::into).collect();
        response
    }
}

fn nested_attribute(provider: &ProviderSchema) -> Option<Diagnostic> {
    fn find(block: &Block) -> Option<Path> {
        let field = block
            .fields()
            .iter()
            .find(|field| field.contents().contains(Contents::NESTED_ATTRIBUTES))?;
        let mut path = if field.is_block() { find(&field.nested()?.block)? } else { Path::root() };
        path.prepend(field.step());
        Some(path)
    }
    let own = [
        ("provider", Some(&provider.provider)),
        ("provider_meta", provider.provider_meta.as_ref()),
    ];
    let in_own = own
        .into_iter()
        .find_map(|(name, schema)| Some((format!("the {name} block"), find(&schema?.block)?)));
    let in_section = |kind| {
        let mut offenders = provider
            .section(kind)
            .iter()
            .filter(|(_, schema)| schema.block.has(Contents::NESTED_ATTRIBUTES));
        offenders.find_map(|(name, schema)| Some((format!("{kind} {name}"), find(&schema.block)?)))
    };
    let (owner, path) = in_own.or_else(|| {
        Kind::ALL.into_iter().filter(|&kind| kind != Kind::StateStore).find_map(in_section)
    })?;
    Some(Diagnostic::error(
        "This provider needs plugin protocol 6",
        format_args!(
            "In {owner}, {path} is a nested attribute, which protocol 5 cannot describe. Use Terraform 1.0 or later, or \
             OpenTofu. When reattaching, set \"ProtocolVersion\": 6 in TF_REATTACH_PROVIDERS. To support protocol 5, \
             the provider must declare it as a block or as a plain object."
        ),
    ))
}

fn nesting_number(nesting: Nesting) -> i32 {
    wire::NESTINGS
        .iter()
        .zip(1..)
        .find(|(each, _)| **each == nesting)
        .map_or(0, |(_, number)| number)
}

struct Encoder<'a> {
    version: Version,
    encoded: HashMap<(*const Block, &'a Docs), Bytes>,
}

impl<'a> Encoder<'a> {
    fn provider(&mut self, provider: &'a ProviderSchema, response: &mut wire::Response) {
        response.provider = Some(self.schema(&provider.provider));
        response.provider_meta = provider.provider_meta.as_ref().map(|schema| self.schema(schema));
        response.functions = provider
            .functions
            .iter()
            .map(|(name, function)| (name.clone(), function.into()))
            .collect();
        for (kind, section) in response.sections() {
            if kind != Kind::StateStore || self.version == Version::V6 {
                *section = provider
                    .section(kind)
                    .iter()
                    .map(|(name, schema)| (name.clone(), self.schema(schema)))
                    .collect();
            }
        }
        let action = |(name, schema): (&String, _)| {
            (name.clone(), wire::ActionSchema { schema: self.schema(schema) })
        };
        response.actions = provider.section(Kind::Action).iter().map(action).collect();
    }

    fn schema(&mut self, schema: &'a Schema) -> wire::Schema {
        wire::Schema { version: schema.version, block: self.block(&schema.block, &schema.docs) }
    }

    fn block(&mut self, block: &'a Block, docs: &'a Docs) -> Bytes {
        if let Some(encoded) = self.encoded.get(&(block as _, docs)) {
            return encoded.clone();
        }
        let attributes = self.attributes(block);
        let nested_block = |field: &'a Field| {
            let Shape::Blocks(nested) = &field.shape else { return None };
            Some(wire::NestedBlock {
                name: field.name.to_string(),
                block: self.block(&nested.block, &field.docs),
                nesting: nesting_number(nested.nesting),
                min_items: nested.min_items as i64,
                max_items: nested.max_items.unwrap_or(0) as i64,
            })
        };
        let message = wire::Block {
            version: 0,
            attributes,
            blocks: block.fields().iter().filter_map(nested_block).collect(),
            description: docs.description.to_string(),
            description_kind: wire::description_kind(docs),
            deprecated: docs.deprecation.is_some(),
            deprecation_message: wire::deprecation_message(docs),
        };
        self.encoded.entry((block, docs)).or_insert(message.encode_to_vec().into()).clone()
    }

    fn attributes(&self, block: &Block) -> Vec<Bytes> {
        block
            .fields()
            .iter()
            .filter(|field| !field.is_block())
            .map(|field| self.attribute(field))
            .collect()
    }

    fn attribute(&self, field: &Field) -> Bytes {
        let common = wire::Attribute {
            name: field.name.to_string(),
            ty: if let Shape::Value(ty) = &field.shape {
                ty.to_json().into()
            } else {
                Bytes::new()
            },
            description: field.docs.description.to_string(),
            required: field.presence.is_required(),
            optional: field.presence.is_optional(),
            computed: field.presence.is_computed(),
            sensitive: field.sensitive,
            description_kind: wire::description_kind(&field.docs),
            deprecated: field.docs.deprecation.is_some(),
        };
        let (write_only, deprecation_message) =
            (field.write_only, wire::deprecation_message(&field.docs));
        let nested_type = field.nested().map(|nested| {
            let attributes = self.attributes(&nested.block);
            wire::NestedType { attributes, nesting: nesting_number(nested.nesting) }
                .encode_to_vec()
                .into()
        });
        let mut encoded = common.encode_to_vec();
        encoded.extend(match self.version {
            Version::V5 => wire::AttributeRest5 { write_only, deprecation_message }.encode_to_vec(),
            Version::V6 => wire::AttributeRest6 { nested_type, write_only, deprecation_message }
                .encode_to_vec(),
        });
        encoded.into()
    }
}
