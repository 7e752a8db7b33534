use tfproto::messages::{PlanResourceChangeRequest, ValidateResourceConfigRequest};
use tfschema::{Block, Kind, rules};
use tftypes::{Bytes, Path, Value};

use crate::error::{INVALID_CONFIG, INVALID_STATE, ensure_none};
use crate::provider::{decode, encode, padded};
use crate::state::write_only_values;
use crate::{Error, Provider, Result, State};

const INVALID_PLAN: &str = "Provider produced an invalid plan";

/// What a plan does to an object.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Action {
    /// Nothing.
    NoOp,
    /// Creates it.
    Create,
    /// Changes it in place.
    Update,
    /// Deletes it and then creates another.
    Replace,
    /// Deletes it.
    Delete,
}

/// A change to one object, ready for [`Provider::apply`].
#[derive(Clone)]
#[non_exhaustive]
pub struct Plan {
    /// The resource type.
    pub type_name: String,
    /// What is to be done.
    pub action: Action,
    /// The object as it is, unless it is to be created.
    pub prior: Option<State>,
    /// The whole configuration, or null for a delete.
    pub config: Value,
    /// The object as it will be, or null for a delete.
    pub after: Value,
    /// The changes that force a replacement.
    pub replace_paths: Vec<Path>,
    pub(crate) private: Bytes,
    pub(crate) identity: Value,
}

debug_without_values!(Plan { type_name, action });

impl Plan {
    /// The object's attributes as they are, or null.
    pub fn before(&self) -> &Value {
        self.prior.as_ref().map_or(&Value::Null, |prior| &prior.value)
    }
}

/// One reply to PlanResourceChange, once it has been checked.
pub(crate) struct Planned {
    pub(crate) value: Value,
    pub(crate) private: Bytes,
    pub(crate) identity: Value,
    pub(crate) replace_paths: Vec<Path>,
}

impl Provider {
    /// Checks a resource's configuration, which may be partial and hold unknowns.
    pub async fn validate(&self, type_name: &str, config: &Value) -> Result<()> {
        self.validated(type_name, config).await.map(drop)
    }

    pub(crate) async fn validated(&self, type_name: &str, config: &Value) -> Result<Value> {
        let (config, encoded) =
            padded(&self.schema_of(Kind::Resource, type_name).await?.block, config)?;
        let request = ValidateResourceConfigRequest {
            type_name: type_name.to_owned(),
            config: encoded,
            client_capabilities: self.capabilities(),
        };
        self.accept(self.rpc(self.raw().validate_resource_config(request)).await?.diagnostics)?;
        Ok(config)
    }

    /// Validates `config`, which may be partial and hold unknowns, and plans the change to it from
    /// `prior`. Terraform would [`refresh`](Self::refresh) that first.
    pub async fn plan(
        &self,
        type_name: &str,
        prior: Option<&State>,
        config: &Value,
    ) -> Result<Plan> {
        if let Some(other) = prior.filter(|prior| prior.type_name != type_name) {
            return Err(Error::new(
                INVALID_STATE,
                format_args!("it is of a {}, not of a {type_name}", other.type_name),
            ));
        }
        let config = self.validated(type_name, config).await?;
        let mut planned =
            self.plan_once(type_name, prior.filter(|prior| !prior.tainted), &config).await?;
        let replace_paths = std::mem::take(&mut planned.replace_paths);
        let action = match prior {
            None => Action::Create,
            Some(prior) if prior.tainted => Action::Replace,
            Some(_) if !replace_paths.is_empty() => {
                let carried = State {
                    private: planned.private,
                    identity: planned.identity,
                    ..State::new(type_name, Value::Null)
                };
                planned = self.plan_once(type_name, Some(&carried), &config).await?;
                Action::Replace
            }
            Some(prior) if prior.value == planned.value => Action::NoOp,
            Some(_) => Action::Update,
        };
        let Planned { value: after, private, identity, .. } = planned;
        Ok(Plan {
            type_name: type_name.to_owned(),
            action,
            prior: prior.cloned(),
            config,
            after,
            replace_paths,
            private,
            identity,
        })
    }

    /// Plans a replacement whether or not one is needed, as `terraform plan -replace` does.
    pub async fn plan_replace(&self, prior: &State, config: &Value) -> Result<Plan> {
        let plan = self
            .plan(&prior.type_name, Some(&State { tainted: true, ..prior.clone() }), config)
            .await?;
        Ok(Plan { prior: Some(prior.clone()), ..plan })
    }

    /// Plans to delete the object.
    pub async fn plan_destroy(&self, prior: &State) -> Result<Plan> {
        let private = match self.description().await?.capabilities.plan_destroy {
            true => self.plan_once(&prior.type_name, Some(prior), &Value::Null).await?.private,
            false => prior.private.clone(),
        };
        Ok(Plan {
            type_name: prior.type_name.clone(),
            action: Action::Delete,
            prior: Some(prior.clone()),
            config: Value::Null,
            after: Value::Null,
            replace_paths: Vec::new(),
            private,
            identity: prior.identity.clone(),
        })
    }

    pub(crate) async fn plan_once(
        &self,
        type_name: &str,
        state: Option<&State>,
        config: &Value,
    ) -> Result<Planned> {
        let block = &self.schema_of(Kind::Resource, type_name).await?.block;
        let prior = state.map_or(&Value::Null, |state| &state.value);
        let proposed =
            if config.is_null() { Value::Null } else { rules::proposed_new(block, prior, config) };
        let request = PlanResourceChangeRequest {
            type_name: type_name.to_owned(),
            prior_state: encode(block, prior, INVALID_STATE)?,
            config: encode(block, config, INVALID_CONFIG)?,
            proposed_new_state: encode(block, &proposed, INVALID_CONFIG)?,
            prior_private: state.map(|state| state.private.clone()).unwrap_or_default(),
            prior_identity: self
                .encode_identity(type_name, state.map_or(&Value::Null, |state| &state.identity))
                .await?,
            provider_meta: self.provider_meta().await?,
            client_capabilities: self.capabilities(),
        };
        let reply = self.rpc(self.raw().plan_resource_change(request)).await?;
        self.accept(reply.diagnostics)?;
        self.refuse_deferral(reply.deferred)?;
        let value = decode(block, reply.planned_state)?;
        ensure_none(INVALID_PLAN, write_only_values(block, &value))?;
        if !reply.legacy_type_system || value.is_null() != config.is_null() {
            ensure_none(INVALID_PLAN, rules::check_plan(block, prior, config, &value))?;
            if self.options.check_set_contents {
                ensure_none(INVALID_PLAN, rules::check_set_contents(block, prior, config, &value))?;
            }
        }
        let asked = reply
            .requires_replace
            .into_iter()
            .map(Path::from)
            .filter(|_| !prior.is_null() && !value.is_null());
        let mut replace_paths = asked
            .filter_map(|path| forces_replacement(block, prior, &value, path).transpose())
            .collect::<Result<Vec<_>>>()?;
        replace_paths.sort();
        replace_paths.dedup();
        let identity = self.decode_identity(type_name, reply.planned_identity).await?;
        Ok(Planned { value, private: reply.planned_private, identity, replace_paths })
    }
}

/// Providers name paths that would force a replacement if they changed. Not all of them do.
fn forces_replacement(
    block: &Block,
    prior: &Value,
    planned: &Value,
    path: Path,
) -> Result<Option<Path>> {
    let is_under_unknown =
        (0..path.len()).any(|len| planned.at(&path[..len]).is_some_and(Value::is_unknown));
    let (before, after) = (prior.at(&path), planned.at(&path));
    if before.is_none() && after.is_none() && !is_under_unknown {
        let detail = "it is said to force a replacement, but is in neither the state nor the plan";
        return Err(tfschema::Diagnostic::error(INVALID_PLAN, detail).at(path).into());
    }
    let [before, after] = [before, after].map(|side| side.unwrap_or(&Value::Null));
    let is_write_only = block.fields_along(&path).any(|(_, field)| field.write_only);
    let may_differ = is_under_unknown || before != after && !(before.is_null() && after.is_null());
    Ok((may_differ || is_write_only).then_some(path))
}
