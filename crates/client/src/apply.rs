use tfproto::messages::ApplyResourceChangeRequest;
use tfschema::{Kind, rules};
use tftypes::{Bytes, Value};

use crate::error::{INVALID_CONFIG, INVALID_RESULT, INVALID_STATE, ensure_none};
use crate::provider::{decode, encode};
use crate::state::{state_faults, unknowns};
use crate::{Action, Error, Plan, Provider, Result, State};

/// A failed apply, with what exists now. Keep that state, or the object is lost.
#[derive(Debug, thiserror::Error)]
#[error("{error}")]
#[non_exhaustive]
pub struct ApplyError {
    /// The object as far as anyone knows, or `None` if there is none.
    pub state: Option<State>,
    /// What went wrong.
    pub error: Error,
}

const INCONSISTENT_PLAN: &str = "Provider produced an inconsistent final plan";

/// What one ApplyResourceChange asks for.
struct Step<'a> {
    config: &'a Value,
    planned: &'a Value,
    private: &'a Bytes,
    identity: &'a Value,
}

impl Provider {
    /// Carries out `plan`, and gives the object, or `None` once it is deleted.
    pub async fn apply(&self, plan: &Plan) -> Result<Option<State>, Box<ApplyError>> {
        self.apply_with(plan, &plan.config).await
    }

    /// The same for a plan whose configuration had unknowns. `config` has them settled.
    pub async fn apply_with(
        &self,
        plan: &Plan,
        config: &Value,
    ) -> Result<Option<State>, Box<ApplyError>> {
        let mut state = plan.prior.clone();
        match self.carry_out(plan, config, &mut state).await {
            Ok(()) => Ok(state),
            Err(error) => Err(Box::new(ApplyError { state, error })),
        }
    }

    async fn carry_out(
        &self,
        plan: &Plan,
        config: &Value,
        state: &mut Option<State>,
    ) -> Result<()> {
        let type_name = &plan.type_name;
        let delete = |private, identity| Step {
            config: &Value::Null,
            planned: &Value::Null,
            private,
            identity,
        };
        match plan.action {
            Action::NoOp => return Ok(()),
            Action::Delete => {
                return self
                    .apply_step(type_name, delete(&plan.private, &plan.identity), state)
                    .await;
            }
            Action::Create | Action::Update | Action::Replace => {}
        }
        // Checked before a replacement's delete, so that a bad configuration destroys nothing.
        let config = self.validated(type_name, config).await?;
        ensure_none(INVALID_CONFIG, unknowns(&config))?;
        if let (Action::Replace, Some(prior)) = (plan.action, &plan.prior) {
            // The plan's private state is the new object's.
            self.apply_step(type_name, delete(&prior.private, &Value::Null), state).await?;
        }

        let last = self.plan_once(type_name, state.as_ref(), &config).await?;
        if !last.replace_paths.is_empty() {
            return Err(Error::new(
                INCONSISTENT_PLAN,
                "it planned an update, and now a replacement",
            ));
        }
        ensure_none(INCONSISTENT_PLAN, rules::check_result(&plan.after, &last.value))?;
        if state.as_ref().is_some_and(|state| state.value == last.value) {
            return Ok(());
        }
        let step = Step {
            config: &config,
            planned: &last.value,
            private: &last.private,
            identity: &last.identity,
        };
        self.apply_step(type_name, step, state).await
    }

    /// Updates `state` with whatever can be believed of the reply, even when it then fails.
    async fn apply_step(
        &self,
        type_name: &str,
        step: Step<'_>,
        state: &mut Option<State>,
    ) -> Result<()> {
        let block = &self.schema_of(Kind::Resource, type_name).await?.block;
        let request = ApplyResourceChangeRequest {
            type_name: type_name.to_owned(),
            prior_state: encode(
                block,
                state.as_ref().map_or(&Value::Null, |state| &state.value),
                INVALID_STATE,
            )?,
            planned_state: encode(block, step.planned, INVALID_CONFIG)?,
            config: encode(block, step.config, INVALID_CONFIG)?,
            planned_private: step.private.clone(),
            planned_identity: self.encode_identity(type_name, step.identity).await?,
            provider_meta: self.provider_meta().await?,
        };
        let reply = self.rpc(self.raw().apply_resource_change(request)).await?;
        let reported = self.accept(reply.diagnostics);
        let value = match decode(block, reply.new_state) {
            Ok(value) => value,
            Err(malformed) => return reported.and(Err(malformed)),
        };
        if value.is_null() {
            reported?;
            // A provider that has lost the object says so with null, and Terraform believes it.
            *state = None;
            return if step.planned.is_null() {
                Ok(())
            } else {
                Err(Error::new(INVALID_RESULT, "it returned no object"))
            };
        }

        let identity = self.decode_identity(type_name, reply.new_identity).await;
        let mut outcome = reported.and(ensure_none(INVALID_RESULT, state_faults(block, &value)));
        if outcome.is_ok() && step.planned.is_null() {
            outcome =
                Err(Error::new(INVALID_RESULT, "it returned an object that it was to delete"));
        } else if outcome.is_ok() && !reply.legacy_type_system {
            outcome = ensure_none(
                "Provider produced an inconsistent result after apply",
                rules::check_result(step.planned, &value),
            );
        }
        let earlier_identity =
            state.as_ref().map(|state| state.identity.clone()).unwrap_or_default();
        // Not every provider repeats the private state of an object that it has failed to delete.
        let private = match state.as_ref() {
            Some(prior) if step.planned.is_null() && reply.private.is_empty() => {
                prior.private.clone()
            }
            _ => reply.private,
        };
        *state = Some(State {
            type_name: type_name.to_owned(),
            value: block.without_write_only(value.with_unknowns_as_null()),
            private,
            identity: identity
                .as_ref()
                .ok()
                .filter(|identity| !identity.is_null())
                .map_or(earlier_identity, Value::with_unknowns_as_null),
            tainted: state.as_ref().map_or(outcome.is_err(), |prior| prior.tainted),
        });
        outcome.and(identity.and_then(|identity| ensure_none(INVALID_RESULT, unknowns(&identity))))
    }
}
