//! Create, update and delete. Whatever goes wrong, the reply holds the best record there is.

use tfproto::messages::{ApplyResourceChangeRequest, ApplyResourceChangeResponse};
use tfschema::{Block, Schema, rules};
use tftypes::Value;

use super::exchange::{Attempt, Exchange, Failed, Given};
use super::task::{self, Abandon};
use super::{detached, identity};
use crate::plan::{Lens, reconcile, settle, with_write_only};
use crate::runtime::{Applying, Registry};

pub(super) async fn apply(
    exchange: &mut Exchange,
    registry: &Registry,
    request: ApplyResourceChangeRequest,
    reply: &mut ApplyResourceChangeResponse,
) -> Attempt {
    (reply.new_state, reply.private) = (request.prior_state, request.planned_private.clone());
    reply.new_identity = request.planned_identity;
    let (entry, Schema { block, .. }) = exchange.find(&registry.resources, &request.type_name)?;
    let prior = exchange.decode(block, "prior state", &reply.new_state)?;
    let planned = exchange.decode(block, "planned state", &request.planned_state)?;
    let config = exchange.decode(block, "configuration", &request.config)?;
    let wanted = with_write_only(block, &planned, &config).unwrap_or_else(|| planned.clone());
    let (verb, timed_by) = match (prior.is_null(), planned.is_null()) {
        (true, true) => return Ok(()),
        (true, false) => ("create", &planned),
        (false, false) => ("update", &planned),
        (false, true) => ("delete", &prior),
    };
    exchange.verb = verb;
    let given = Given {
        config,
        private: request.planned_private,
        provider_meta: request.provider_meta,
        timed_by: Some(timed_by),
    };
    let call = exchange.call(given)?;
    exchange.attempt(call.0.setup.provider.get())?;

    if planned.is_null() {
        exchange
            .run(&call, detached!(entry, call => entry.handler.delete(&prior, &call).await))
            .await?;
        *reply = ApplyResourceChangeResponse {
            new_state: exchange.encode(block, Value::Null)?,
            ..Default::default()
        };
        return Ok(());
    }
    let result = if prior.is_null() {
        let creating =
            detached!(entry, call => entry.handler.create(&wanted, Applying(&call)).await);
        exchange.run_as(&call, Abandon::OnlyWithCheckpoint, Box::pin(creating)).await
    } else {
        let updating = detached!(entry, call, prior => entry.handler.update(&wanted, &prior, Applying(&call)).await);
        exchange.run_as(&call, Abandon::AfterGrace, Box::pin(updating)).await
    };
    let result = result.and_then(|state| {
        exchange.attempt(
            state.as_object().map(|_| state.clone()).ok_or("the provider returned no object"),
        )
    });

    let is_complete = result.is_ok();
    let (state, private) = match result {
        Ok(state) => (respelt(exchange, block, &planned, state), call.outcome().private.clone()),
        Err(Failed) => {
            let (checkpoint, private) = call.outcome().checkpoint.take().ok_or(Failed)?;
            let settled = settle(block, &checkpoint, &prior).0;
            (
                respelt(exchange, block, if prior.is_null() { &planned } else { &prior }, settled),
                private,
            )
        }
    };
    let (state, encoded) = exchange.store(block, state, &prior)?;
    (reply.new_state, reply.private) = (encoded, private.0);
    if is_complete && exchange.proceed().is_ok() {
        exchange.faults(
            "The provider's result differs from its plan",
            &rules::check_result(&planned, &state),
        );
    }

    // After a failure the state may be too partial to have an identity, which is no further error.
    let mut aside = Exchange::new(exchange.engine.clone(), verb);
    let reporter = if exchange.proceed().is_ok() { exchange } else { &mut aside };
    reply.new_identity = identity::of(
        reporter,
        registry,
        &request.type_name,
        &state,
        reply.new_identity.as_ref(),
        &call,
    )?;
    Ok(())
}

/// Comparing spellings runs the author's code, and a panic there must not cost the object.
fn respelt(exchange: &mut Exchange, block: &Block, earlier: &Value, state: Value) -> Value {
    let reconciled = task::catching(|| reconcile(block, earlier, state.clone(), Lens::Planned));
    exchange
        .attempt(reconciled)
        .unwrap_or_else(|Failed| block.without_write_only(rules::normalize_blocks(block, state)))
}
