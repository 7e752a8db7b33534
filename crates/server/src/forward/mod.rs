//! Serving the types that are written in Rust, and passing the rest to an existing provider.

mod child;
mod merge;

use std::process::{Command, ExitCode};
use std::sync::Arc;

use futures_util::{StreamExt, stream};
use tfproto::messages::*;
use tfproto::{Reply, SchemaResponse, Service, Stream};

use self::child::Launcher;
use crate::engine::task::GRACE;
use crate::runtime::Registry;
use crate::serve::{self, Served};
use crate::{Engine, Provider, Server};

impl<P: Provider> Server<P> {
    /// Passes every type and function that has not been added to the provider that `command` starts,
    /// which may speak either protocol version. Both get the provider's configuration, so
    /// [`Provider::Config`] must have that provider's attributes, or else be `()`.
    pub fn forward_to(self, command: Command) -> Forwarder {
        let launcher = Arc::new(Launcher::new(command));
        Forwarder { source: P::SOURCE, engine: self.into_engine(), launcher }
    }
}

/// A provider in front of another, as a [`tfproto::Service`]. See [`Server::forward_to`].
///
/// Forwarded calls bypass the engine: requests and replies pass as they are.
#[derive(Clone)]
pub struct Forwarder {
    source: &'static str,
    engine: Engine,
    launcher: Arc<Launcher>,
}

impl Forwarder {
    /// Runs the provider as this process, as [`Server::serve`] does.
    pub fn serve(self) -> ExitCode {
        serve::main(self.source, self)
    }

    fn ours(&self) -> &Registry {
        self.engine.registry()
    }

    fn forward<T: Send + 'static>(
        &self,
        call: impl FnOnce(&dyn Service) -> Reply<'_, T> + Send + 'static,
    ) -> Reply<'_, T> {
        Box::pin(async { self.launcher.child().await?.call(call).await })
    }

    /// The part of the provider's configuration that the engine is given.
    fn our_config(&self, config: &Option<DynamicValue>) -> Option<DynamicValue> {
        let takes_none = self.ours().provider.schema().is_ok_and(merge::is_empty);
        config.clone().filter(|_| !takes_none)
    }

    async fn stop_child(&self) -> Result<StopProviderResponse, tfproto::Error> {
        match self.launcher.running().await {
            Some(child) => child.call(|child| child.stop_provider(Empty {})).await,
            None => Ok(StopProviderResponse::default()),
        }
    }
}

impl Served for Forwarder {
    async fn wind_down(&self) {
        self.engine.wind_down().await;
        // A child that answers is waited for, since its reply may be the only record of an object.
        if tokio::time::timeout(GRACE, self.stop_child()).await.is_err() {
            self.launcher.close().await;
        }
    }

    async fn end(&self) {
        tokio::join!(self.engine.end(), self.launcher.close());
    }
}

/// Calls that go to whichever side has the type that they name.
macro_rules! routed {
    ($($method:ident($request:ty) -> $response:ty = $section:ident[$name:ident];)+) => {$(
        fn $method(&self, request: $request) -> Reply<'_, $response> {
            match self.ours().$section.find(&request.$name) {
                Some(_) => self.engine.$method(request),
                None => self.forward(|child| child.$method(request)),
            }
        }
    )+};
}

impl Service for Forwarder {
    routed! {
        validate_resource_config(ValidateResourceConfigRequest) -> DiagnosticsResponse = resources[type_name];
        upgrade_resource_state(UpgradeRequest) -> UpgradeResourceStateResponse = resources[type_name];
        upgrade_resource_identity(UpgradeRequest) -> UpgradeResourceIdentityResponse = resources[type_name];
        read_resource(ReadResourceRequest) -> ReadResourceResponse = resources[type_name];
        apply_resource_change(ApplyResourceChangeRequest) -> ApplyResourceChangeResponse = resources[type_name];
        import_resource_state(ImportResourceStateRequest) -> ImportResourceStateResponse = resources[type_name];
        generate_resource_config(GenerateResourceConfigRequest) -> GenerateResourceConfigResponse = resources[type_name];
        validate_list_resource_config(ValidateListResourceConfigRequest) -> DiagnosticsResponse = resources[type_name];
        list_resource(ListResourceRequest) -> Stream<ListEvent> = resources[type_name];

        validate_data_resource_config(TypedConfigRequest) -> DiagnosticsResponse = data_sources[type_name];
        read_data_source(ReadDataSourceRequest) -> ReadDataSourceResponse = data_sources[type_name];
        call_function(CallFunctionRequest) -> CallFunctionResponse = functions[name];

        validate_ephemeral_resource_config(TypedConfigRequest) -> DiagnosticsResponse = ephemerals[type_name];
        open_ephemeral_resource(OpenEphemeralResourceRequest) -> OpenEphemeralResourceResponse = ephemerals[type_name];
        renew_ephemeral_resource(LeaseRequest) -> RenewEphemeralResourceResponse = ephemerals[type_name];
        close_ephemeral_resource(LeaseRequest) -> DiagnosticsResponse = ephemerals[type_name];

        validate_action_config(TypedConfigRequest) -> DiagnosticsResponse = actions[type_name];
        plan_action(ActionRequest) -> PlanActionResponse = actions[type_name];
        invoke_action(ActionRequest) -> Stream<ActionEvent> = actions[type_name];

        validate_state_store_config(TypedConfigRequest) -> DiagnosticsResponse = state_stores[type_name];
        configure_state_store(ConfigureStateStoreRequest) -> ConfigureStateStoreResponse = state_stores[type_name];
        read_state_bytes(StateName) -> Stream<ReadStateChunk> = state_stores[type_name];
        lock_state(LockStateRequest) -> LockStateResponse = state_stores[type_name];
        unlock_state(UnlockStateRequest) -> DiagnosticsResponse = state_stores[type_name];
        get_states(Named) -> GetStatesResponse = state_stores[name];
        delete_state(StateName) -> DiagnosticsResponse = state_stores[type_name];
    }

    fn get_metadata(&self, _: Empty) -> Reply<'_, GetMetadataResponse> {
        Box::pin(async { Ok(merge::metadata(self.get_provider_schema(Empty {}).await?)) })
    }

    fn get_provider_schema(&self, _: Empty) -> Reply<'_, SchemaResponse> {
        Box::pin(async {
            let mut ours = self.engine.get_provider_schema(Empty {}).await?;
            match self.launcher.child().await {
                Ok(child) => return Ok(merge::schemas(ours, child.description.clone())),
                Err(error) => {
                    ours.diagnostics.push(crate::Diagnostic::error("Cannot forward", error))
                }
            }
            Ok(ours)
        })
    }

    fn get_resource_identity_schemas(
        &self,
        _: Empty,
    ) -> Reply<'_, GetResourceIdentitySchemasResponse> {
        Box::pin(async {
            let mut all = or_nothing(
                self.forward(|child| child.get_resource_identity_schemas(Empty {})).await,
            )?;
            let ours = self.engine.get_resource_identity_schemas(Empty {}).await?;
            all.identity_schemas.retain(|name, _| self.ours().resources.find(name).is_none());
            all.identity_schemas.extend(ours.identity_schemas);
            all.diagnostics.extend(ours.diagnostics);
            Ok(all)
        })
    }

    fn get_functions(&self, _: Empty) -> Reply<'_, GetFunctionsResponse> {
        Box::pin(async {
            let mut all = or_nothing(self.forward(|child| child.get_functions(Empty {})).await)?;
            let ours = self.engine.get_functions(Empty {}).await?;
            all.functions.extend(ours.functions);
            all.diagnostics.extend(ours.diagnostics);
            Ok(all)
        })
    }

    fn validate_provider_config(
        &self,
        request: ValidateProviderConfigRequest,
    ) -> Reply<'_, ValidateProviderConfigResponse> {
        Box::pin(async move {
            let config = self.our_config(&request.config);
            let mut ours = self
                .engine
                .validate_provider_config(ValidateProviderConfigRequest { config })
                .await?;
            ours.diagnostics.extend(
                self.forward(|child| child.validate_provider_config(request)).await?.diagnostics,
            );
            Ok(ours)
        })
    }

    fn configure_provider(
        &self,
        request: ConfigureProviderRequest,
    ) -> Reply<'_, DiagnosticsResponse> {
        Box::pin(async move {
            let config = self.our_config(&request.config);
            let (ours, theirs) = tokio::join!(
                self.engine
                    .configure_provider(ConfigureProviderRequest { config, ..request.clone() }),
                self.forward(|child| child.configure_provider(request)),
            );
            Ok(DiagnosticsResponse {
                diagnostics: [ours?.diagnostics, theirs?.diagnostics].concat(),
            })
        })
    }

    fn stop_provider(&self, _: Empty) -> Reply<'_, StopProviderResponse> {
        Box::pin(async {
            self.engine.stop_provider(Empty {}).await?;
            self.stop_child().await
        })
    }

    fn plan_resource_change(
        &self,
        request: PlanResourceChangeRequest,
    ) -> Reply<'_, PlanResourceChangeResponse> {
        if self.ours().resources.find(&request.type_name).is_some() {
            return self.engine.plan_resource_change(request);
        }
        Box::pin(async { self.launcher.child().await?.plan(request).await })
    }

    fn move_resource_state(
        &self,
        request: MoveResourceStateRequest,
    ) -> Reply<'_, MoveResourceStateResponse> {
        if self.ours().resources.find(&request.target_type_name).is_some() {
            return self.engine.move_resource_state(request);
        }
        Box::pin(async { self.launcher.child().await?.move_state(request).await })
    }

    fn write_state_bytes(
        &self,
        mut chunks: Stream<WriteStateChunk>,
    ) -> Reply<'_, DiagnosticsResponse> {
        Box::pin(async move {
            let first = chunks.next().await.transpose()?;
            let meta = first.as_ref().and_then(|first| first.meta.as_ref());
            let is_ours =
                meta.is_none_or(|meta| self.ours().state_stores.find(&meta.type_name).is_some());
            let chunks = stream::iter(first.map(Ok)).chain(chunks).boxed();
            match is_ours {
                true => self.engine.write_state_bytes(chunks).await,
                false => self.forward(|child| child.write_state_bytes(chunks)).await,
            }
        })
    }
}

/// A provider that predates a feature has none of its things.
fn or_nothing<T: Default>(reply: Result<T, tfproto::Error>) -> Result<T, tfproto::Error> {
    reply.or_else(|error| {
        if error == tfproto::Error::Unimplemented { Ok(T::default()) } else { Err(error) }
    })
}
