use base64::prelude::{BASE64_STANDARD, Engine};
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use tfproto::messages::{IdentityData, MoveResourceStateRequest, RawState, UpgradeRequest};
use tfschema::{Block, Kind, Schema, rules};
use tftypes::{Bytes, Value};

use crate::error::{INVALID_RESULT, INVALID_STATE, ensure_none};
use crate::provider::decode;
use crate::{Error, Provider, Result};

/// One object that a provider manages, under the provider's current schema.
#[derive(Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct State {
    /// The resource type.
    pub type_name: String,
    /// Its attributes.
    pub value: Value,
    /// What the provider keeps for itself.
    pub private: Bytes,
    /// Its identity, or null.
    pub identity: Value,
    /// Whether its creation failed part-way, so that the next plan replaces it.
    pub tainted: bool,
}

debug_without_values!(State { type_name, tainted });

impl State {
    /// An object with these attributes and nothing else.
    pub fn new(type_name: impl Into<String>, value: Value) -> Self {
        Self {
            type_name: type_name.into(),
            value,
            private: Bytes::new(),
            identity: Value::Null,
            tainted: false,
        }
    }
}

/// A [`State`] to keep between runs and provider releases, through serde_json.
///
/// Apart from `type`, the fields are those of an instance in Terraform's state file. They hold
/// secrets in the clear.
#[derive(Clone, Serialize, Deserialize)]
pub struct StoredState {
    /// The resource type.
    #[serde(rename = "type")]
    pub type_name: String,
    /// `tainted`, or nothing.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    status: Option<Status>,
    /// The version of the schema that the attributes are under.
    pub schema_version: i64,
    attributes: Box<RawValue>,
    #[serde(default)]
    identity_schema_version: i64,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    identity: Option<Box<RawValue>>,
    /// As base64.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    private: String,
}

debug_without_values!(StoredState { type_name, schema_version });

#[derive(Clone, Copy, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Status {
    Tainted,
}

impl StoredState {
    /// An object whose `attributes` are state JSON under `schema_version`.
    pub fn new(
        type_name: impl Into<String>,
        schema_version: i64,
        attributes: &str,
    ) -> Result<Self> {
        let attributes =
            serde_json::from_str(attributes).map_err(|error| Error::new(INVALID_STATE, error))?;
        let (status, identity_schema_version, identity, private) = Default::default();
        Ok(Self {
            type_name: type_name.into(),
            status,
            schema_version,
            attributes,
            identity_schema_version,
            identity,
            private,
        })
    }

    pub(crate) fn is_tainted(&self) -> bool {
        self.status.is_some()
    }

    fn private(&self) -> Result<Bytes> {
        BASE64_STANDARD
            .decode(&self.private)
            .map(Bytes::from)
            .map_err(|_| Error::new(INVALID_STATE, "its private part is not base64"))
    }

    pub(crate) fn as_move_source(&self) -> Result<MoveResourceStateRequest> {
        Ok(MoveResourceStateRequest {
            source_type_name: self.type_name.clone(),
            source_schema_version: self.schema_version,
            source_state: Some(raw(&self.attributes)),
            source_private: self.private()?,
            source_identity: self.identity.as_deref().map(raw),
            source_identity_schema_version: self.identity_schema_version,
            ..Default::default()
        })
    }
}

fn to_json(block: &Block, value: &Value) -> Result<Box<RawValue>> {
    let stored =
        RawState::from_object(value.clone(), block).map_err(Error::about(INVALID_STATE))?;
    serde_json::from_slice(&stored.json).map_err(|error| Error::new(INVALID_STATE, error))
}

fn raw(json: &RawValue) -> RawState {
    RawState { json: Bytes::copy_from_slice(json.get().as_bytes()), ..RawState::default() }
}

impl Provider {
    /// `state` in the form to keep.
    pub async fn store(&self, state: &State) -> Result<StoredState> {
        let Schema { version, block, .. } =
            self.schema_of(Kind::Resource, &state.type_name).await?;
        let identity_schema =
            self.identity_schema(&state.type_name).await?.filter(|_| !state.identity.is_null());
        Ok(StoredState {
            type_name: state.type_name.clone(),
            status: state.tainted.then_some(Status::Tainted),
            schema_version: *version,
            attributes: to_json(block, &state.value)?,
            identity_schema_version: identity_schema.map_or(0, |schema| schema.version),
            identity: identity_schema
                .map(|schema| to_json(&schema.block, &state.identity))
                .transpose()?,
            private: BASE64_STANDARD.encode(&state.private),
        })
    }

    /// Has the provider bring `stored` up to its current schema.
    pub async fn load(&self, stored: &StoredState) -> Result<State> {
        let type_name = &stored.type_name;
        let schema = self.schema_of(Kind::Resource, type_name).await?;
        let reply = self
            .rpc(self.raw().upgrade_resource_state(upgrade(
                schema,
                type_name,
                stored.schema_version,
                &stored.attributes,
            )?))
            .await?;
        self.accept(reply.diagnostics)?;
        let value = decode(&schema.block, reply.upgraded_state)?;
        if value.is_null() {
            return Err(Error::new(INVALID_RESULT, "it upgraded the state to null"));
        }
        ensure_none(INVALID_RESULT, state_faults(&schema.block, &value))?;

        let identity = match (self.identity_schema(type_name).await?, &stored.identity) {
            (Some(schema), Some(json)) if schema.version == stored.identity_schema_version => {
                raw(json).to_object(&schema.block).map_err(Error::about(INVALID_STATE))?
            }
            (Some(schema), Some(json)) => {
                let request = upgrade(schema, type_name, stored.identity_schema_version, json)?;
                let reply = self.rpc(self.raw().upgrade_resource_identity(request)).await?;
                self.accept(reply.diagnostics)?;
                self.decode_identity(type_name, reply.upgraded_identity).await?
            }
            _ => Value::Null,
        };
        let value = rules::normalize_blocks(&schema.block, value);
        Ok(State {
            type_name: type_name.clone(),
            value,
            private: stored.private()?,
            identity,
            tainted: stored.is_tainted(),
        })
    }

    pub(crate) async fn identity_schema(&self, type_name: &str) -> Result<Option<&Schema>> {
        Ok(self.schema().await?.section(Kind::Identity).get(type_name))
    }

    pub(crate) async fn encode_identity(
        &self,
        type_name: &str,
        identity: &Value,
    ) -> Result<Option<IdentityData>> {
        let schema = self.identity_schema(type_name).await?.filter(|_| !identity.is_null());
        schema
            .map(|schema| IdentityData::from_object(identity.clone(), &schema.block))
            .transpose()
            .map_err(Error::about(INVALID_STATE))
    }

    pub(crate) async fn decode_identity(
        &self,
        type_name: &str,
        identity: Option<IdentityData>,
    ) -> Result<Value> {
        match (self.identity_schema(type_name).await?, identity) {
            (Some(schema), Some(identity)) => decode(&schema.block, identity.identity_data),
            _ => Ok(Value::Null),
        }
    }
}

fn upgrade(
    schema: &Schema,
    type_name: &str,
    version: i64,
    json: &RawValue,
) -> Result<UpgradeRequest> {
    let stored = match version.cmp(&schema.version) {
        std::cmp::Ordering::Less => raw(json),
        // Providers on the old SDK fail on attributes that they have dropped.
        std::cmp::Ordering::Equal => (raw(json).to_object(&schema.block))
            .and_then(|value| RawState::from_object(value, &schema.block))
            .unwrap_or_else(|_| raw(json)),
        std::cmp::Ordering::Greater => {
            let detail = format_args!(
                "it has schema version {version}, and this release of the provider only {}",
                schema.version
            );
            return Err(Error::new("The state is from a newer provider", detail));
        }
    };
    Ok(UpgradeRequest { type_name: type_name.to_owned(), version, raw: Some(stored) })
}

/// The places where `value` is unknown.
pub(crate) fn unknowns(value: &Value) -> Vec<tftypes::Error> {
    let mut faults = Vec::new();
    if !value.is_wholly_known() {
        value.walk(|path, part| {
            faults.extend(
                part.is_unknown()
                    .then(|| tftypes::Error::new("it is still unknown").within_path(path)),
            );
            true
        });
    }
    faults
}

/// The write-only attributes that are not null.
pub(crate) fn write_only_values(block: &Block, value: &Value) -> Vec<tftypes::Error> {
    let fault = tftypes::Error::new("it is write-only, but not null");
    block.write_only_paths(value).iter().map(|path| fault.clone().within_path(path)).collect()
}

pub(crate) fn state_faults(block: &Block, value: &Value) -> Vec<tftypes::Error> {
    [unknowns(value), write_only_values(block, value)].concat()
}
