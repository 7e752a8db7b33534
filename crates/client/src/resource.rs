//! Learning a resource's state: refresh, import and move.

use tfproto::messages::*;
use tfschema::{Kind, rules};
use tftypes::Value;

use crate::error::{INVALID_RESULT, INVALID_STATE, ensure_none};
use crate::provider::{decode, encode, padded};
use crate::state::{state_faults, unknowns};
use crate::{Error, Provider, Result, State};

impl Provider {
    /// The object as it is now, or `None` if it is gone.
    pub async fn refresh(&self, state: &State) -> Result<Option<State>> {
        let type_name = &state.type_name;
        let block = &self.schema_of(Kind::Resource, type_name).await?.block;
        let request = ReadResourceRequest {
            type_name: type_name.clone(),
            current_state: encode(block, &state.value, INVALID_STATE)?,
            private: state.private.clone(),
            current_identity: self.encode_identity(type_name, &state.identity).await?,
            provider_meta: self.provider_meta().await?,
            client_capabilities: self.capabilities(),
        };
        let reply = self.rpc(self.raw().read_resource(request)).await?;
        self.accept(reply.diagnostics)?;
        self.refuse_deferral(reply.deferred)?;
        let found = self
            .reported_state(type_name, reply.new_state, reply.private, reply.new_identity)
            .await?;
        Ok((!found.value.is_null()).then_some(State { tainted: state.tainted, ..found }))
    }

    /// Finds an existing object by its ID, and reads it.
    pub async fn import(&self, type_name: &str, id: &str) -> Result<State> {
        self.import_by(ImportResourceStateRequest {
            type_name: type_name.to_owned(),
            id: id.to_owned(),
            ..Default::default()
        })
        .await
    }

    /// Finds an existing object by its identity, which may be partial, and reads it.
    pub async fn import_identity(&self, type_name: &str, identity: &Value) -> Result<State> {
        let (_, identity_data) =
            padded(&self.schema_of(Kind::Identity, type_name).await?.block, identity)?;
        let identity = Some(IdentityData { identity_data });
        self.import_by(ImportResourceStateRequest {
            type_name: type_name.to_owned(),
            identity,
            ..Default::default()
        })
        .await
    }

    async fn import_by(&self, request: ImportResourceStateRequest) -> Result<State> {
        let type_name = request.type_name.clone();
        self.schema_of(Kind::Resource, &type_name).await?;
        let is_by_id = request.identity.is_none();
        let request =
            ImportResourceStateRequest { client_capabilities: self.capabilities(), ..request };
        let reply = self.rpc(self.raw().import_resource_state(request)).await?;
        self.accept(reply.diagnostics)?;
        self.refuse_deferral(reply.deferred)?;
        let [found] = <[_; 1]>::try_from(reply.imported_resources).map_err(|found| {
            Error::new(
                INVALID_RESULT,
                format_args!("expected it to import one object, found {}", found.len()),
            )
        })?;
        let found =
            self.reported_state(&type_name, found.state, found.private, found.identity).await?;
        if is_by_id && found.value.is_null() {
            return Err(Error::new(INVALID_RESULT, "it imported null"));
        }
        self.refresh(&found).await?.ok_or_else(|| {
            Error::new("Cannot import", format_args!("there is no such {type_name}"))
        })
    }

    /// Has the type `to` take over an object of the provider at `source_address`, as `moved` does.
    pub async fn move_state(
        &self,
        source_address: &str,
        from: &crate::StoredState,
        to: &str,
    ) -> Result<State> {
        self.schema_of(Kind::Resource, to).await?;
        if !self.description().await?.capabilities.move_resource_state {
            return Err(Error::new("Cannot move", "the provider cannot move state between types"));
        }
        let request = MoveResourceStateRequest {
            source_provider_address: source_address.to_owned(),
            target_type_name: to.to_owned(),
            ..from.as_move_source()?
        };
        let reply = self.rpc(self.raw().move_resource_state(request)).await?;
        self.accept(reply.diagnostics)?;
        let moved = self
            .reported_state(to, reply.target_state, reply.target_private, reply.target_identity)
            .await?;
        if moved.value.is_null() {
            Err(Error::new(INVALID_RESULT, "it moved the object to null"))
        } else {
            Ok(State { tainted: from.is_tainted(), ..moved })
        }
    }

    /// The configuration that the provider suggests for an object that was imported.
    pub async fn generate_config(&self, state: &State) -> Result<Value> {
        let block = &self.schema_of(Kind::Resource, &state.type_name).await?.block;
        let request = GenerateResourceConfigRequest {
            type_name: state.type_name.clone(),
            state: encode(block, &state.value, INVALID_STATE)?,
        };
        let reply = self.rpc(self.raw().generate_resource_config(request)).await?;
        self.accept(reply.diagnostics)?;
        decode(block, reply.config)
    }

    async fn reported_state(
        &self,
        type_name: &str,
        value: Option<DynamicValue>,
        private: tftypes::Bytes,
        identity: Option<IdentityData>,
    ) -> Result<State> {
        let block = &self.schema_of(Kind::Resource, type_name).await?.block;
        let (value, identity) =
            (decode(block, value)?, self.decode_identity(type_name, identity).await?);
        ensure_none(INVALID_RESULT, [state_faults(block, &value), unknowns(&identity)].concat())?;
        Ok(State {
            private,
            identity,
            ..State::new(type_name, rules::normalize_blocks(block, value))
        })
    }
}
