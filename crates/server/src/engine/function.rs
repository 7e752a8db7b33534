//! Provider functions, which fail with one message and no diagnostics.

use tfproto::messages::*;
use tfschema::Diagnostic;
use tftypes::{Path, Step, Value};
use tracing::Instrument;

use super::exchange::{Attempt, Exchange, Given};
use super::task::{self, Abandon};
use super::{Engine, detached};
use crate::runtime::Registry;
use crate::{Error, Result};

pub(super) async fn signatures(
    exchange: &mut Exchange,
    registry: &Registry,
    _: Empty,
    reply: &mut GetFunctionsResponse,
) -> Attempt {
    for entry in exchange.check(registry.functions.sorted())? {
        reply.functions.insert(entry.name.to_string(), exchange.check(entry.signature())?.into());
    }
    Ok(())
}

pub(super) async fn call(engine: &Engine, request: CallFunctionRequest) -> CallFunctionResponse {
    let span =
        tracing::error_span!("call", tf_rpc = "call_function", tf_function_name = request.name);
    match evaluate(engine, request).instrument(span).await {
        Ok(result) => CallFunctionResponse { result: Some(result), error: None },
        Err(error) => {
            let (argument, within) = match error.path().split_first() {
                Some((Step::Index(index), rest)) => {
                    (Some(*index as i64), rest.iter().cloned().collect())
                }
                _ => (None, error.path().clone()),
            };
            let text =
                if within.is_root() { error.to_string() } else { format!("{within}: {error}") };
            CallFunctionResponse {
                result: None,
                error: Some(FunctionError { text, function_argument: argument }),
            }
        }
    }
}

/// An error about an argument has a path that starts with the argument's index.
async fn evaluate(engine: &Engine, request: CallFunctionRequest) -> Result<DynamicValue> {
    let explained = |diagnostic: Diagnostic| Error::new(diagnostic.detail);
    let entry = engine.registry().functions.get(&request.name).map_err(explained)?;
    let signature = task::catching(|| entry.signature())?.map_err(explained)?;
    let Some(arguments) = signature.arguments(&request.arguments, DynamicValue::to_value)? else {
        return Ok(DynamicValue::from_value(&Value::UNKNOWN, &signature.returns)?);
    };

    let count = arguments.len();
    let call = Exchange::new(engine.clone(), "call")
        .call(Given::default())
        .map_err(|_| "cannot start the call")?;
    let result = task::run(
        &call,
        Abandon::AfterGrace,
        Box::pin(detached!(entry => entry.handler.call(&arguments).await)),
    )
    .await;
    let result = result.map_err(|error| {
        let named = |name| {
            (0..count).find(|&index| {
                signature.parameter(index).is_some_and(|parameter| parameter.name == name)
            })
        };
        match error.path().first().and_then(Step::name).and_then(named) {
            Some(index) => {
                let path = [Step::Index(index)]
                    .into_iter()
                    .chain(error.path()[1..].iter().cloned())
                    .collect::<Path>();
                Error::new(&error).at(path)
            }
            None => error,
        }
    })?;
    DynamicValue::from_value(&result, &signature.returns)
        .map_err(|error| Error::new(error).context("the function's result is invalid"))
}
