use std::fmt;

use futures_util::future::BoxFuture;
use futures_util::stream::BoxStream;

use crate::SchemaResponse;
use crate::messages::*;

/// Why a call got no reply. A provider's own failures are diagnostics inside a reply.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Error {
    /// The provider does not have the method, or the protocol version does not.
    Unimplemented,
    /// The call did not get through, or its messages were malformed or too large.
    Failed(String),
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Unimplemented => f.write_str("the provider does not implement this call"),
            Self::Failed(reason) => f.write_str(reason),
        }
    }
}

impl std::error::Error for Error {}

/// The reply to a call.
pub type Reply<'a, T> = BoxFuture<'a, Result<T, Error>>;

/// Messages that follow one another within one call.
pub type Stream<T> = BoxStream<'static, Result<T, Error>>;

/// The one table of methods, which `$use` turns into the trait, the server or the client. Each row
/// has the method's name in protocol 6, and then in protocol 5 if that differs.
macro_rules! methods {
    ($use:ident) => {
        $use! {
            /// Lists the provider's types and functions by name.
            get_metadata(Empty) -> GetMetadataResponse = "GetMetadata";
            /// Gives every schema but those of identities.
            get_provider_schema(Empty) -> SchemaResponse = "GetProviderSchema" | "GetSchema";
            /// Gives the schemas of resources' identities.
            get_resource_identity_schemas(Empty) -> GetResourceIdentitySchemasResponse = "GetResourceIdentitySchemas";
            /// Checks the `provider` block.
            validate_provider_config(ValidateProviderConfigRequest) -> ValidateProviderConfigResponse
                = "ValidateProviderConfig" | "PrepareProviderConfig";
            /// Hands the provider its configuration.
            configure_provider(ConfigureProviderRequest) -> DiagnosticsResponse = "ConfigureProvider" | "Configure";
            /// Asks the calls in flight to finish soon.
            stop_provider(Empty) -> StopProviderResponse = "StopProvider" | "Stop";

            /// Checks a resource's configuration.
            validate_resource_config(ValidateResourceConfigRequest) -> DiagnosticsResponse
                = "ValidateResourceConfig" | "ValidateResourceTypeConfig";
            /// Reads stored state under the current schema.
            upgrade_resource_state(UpgradeRequest) -> UpgradeResourceStateResponse = "UpgradeResourceState";
            /// Reads a stored identity under the current schema.
            upgrade_resource_identity(UpgradeRequest) -> UpgradeResourceIdentityResponse = "UpgradeResourceIdentity";
            /// Refreshes a resource's state.
            read_resource(ReadResourceRequest) -> ReadResourceResponse = "ReadResource";
            /// Plans a create, update or delete.
            plan_resource_change(PlanResourceChangeRequest) -> PlanResourceChangeResponse = "PlanResourceChange";
            /// Carries out a plan.
            apply_resource_change(ApplyResourceChangeRequest) -> ApplyResourceChangeResponse = "ApplyResourceChange";
            /// Finds an existing object by ID or identity.
            import_resource_state(ImportResourceStateRequest) -> ImportResourceStateResponse = "ImportResourceState";
            /// Takes over the state of another resource type.
            move_resource_state(MoveResourceStateRequest) -> MoveResourceStateResponse = "MoveResourceState";
            /// Suggests a configuration for an imported object.
            generate_resource_config(GenerateResourceConfigRequest) -> GenerateResourceConfigResponse
                = "GenerateResourceConfig";

            /// Checks a data source's configuration.
            validate_data_resource_config(TypedConfigRequest) -> DiagnosticsResponse
                = "ValidateDataResourceConfig" | "ValidateDataSourceConfig";
            /// Reads a data source.
            read_data_source(ReadDataSourceRequest) -> ReadDataSourceResponse = "ReadDataSource";

            /// Gives the functions' signatures.
            get_functions(Empty) -> GetFunctionsResponse = "GetFunctions";
            /// Calls a function.
            call_function(CallFunctionRequest) -> CallFunctionResponse = "CallFunction";

            /// Checks an ephemeral resource's configuration.
            validate_ephemeral_resource_config(TypedConfigRequest) -> DiagnosticsResponse
                = "ValidateEphemeralResourceConfig";
            /// Opens an ephemeral resource.
            open_ephemeral_resource(OpenEphemeralResourceRequest) -> OpenEphemeralResourceResponse
                = "OpenEphemeralResource";
            /// Keeps an ephemeral resource alive.
            renew_ephemeral_resource(LeaseRequest) -> RenewEphemeralResourceResponse = "RenewEphemeralResource";
            /// Closes an ephemeral resource.
            close_ephemeral_resource(LeaseRequest) -> DiagnosticsResponse = "CloseEphemeralResource";

            /// Checks a query's configuration.
            validate_list_resource_config(ValidateListResourceConfigRequest) -> DiagnosticsResponse
                = "ValidateListResourceConfig";
            /// Lists existing objects.
            list_resource(ListResourceRequest) -> Stream<ListEvent> = "ListResource";

            /// Checks an action's configuration.
            validate_action_config(TypedConfigRequest) -> DiagnosticsResponse = "ValidateActionConfig";
            /// Checks an action once the provider is configured.
            plan_action(ActionRequest) -> PlanActionResponse = "PlanAction";
            /// Runs an action.
            invoke_action(ActionRequest) -> Stream<ActionEvent> = "InvokeAction";

            /// Checks a state store's configuration.
            validate_state_store_config(TypedConfigRequest) -> DiagnosticsResponse = "ValidateStateStoreConfig" | "";
            /// Hands a state store its configuration, and agrees on a chunk size.
            configure_state_store(ConfigureStateStoreRequest) -> ConfigureStateStoreResponse
                = "ConfigureStateStore" | "";
            /// Reads a state.
            read_state_bytes(StateName) -> Stream<ReadStateChunk> = "ReadStateBytes" | "";
            /// Writes a state.
            write_state_bytes(Stream<WriteStateChunk>) -> DiagnosticsResponse = "WriteStateBytes" | "";
            /// Locks a state.
            lock_state(LockStateRequest) -> LockStateResponse = "LockState" | "";
            /// Unlocks a state.
            unlock_state(UnlockStateRequest) -> DiagnosticsResponse = "UnlockState" | "";
            /// Lists a store's states.
            get_states(Named) -> GetStatesResponse = "GetStates" | "";
            /// Deletes a state.
            delete_state(StateName) -> DiagnosticsResponse = "DeleteState" | "";
        }
    };
}

#[cfg(feature = "grpc")]
pub(crate) use methods;

macro_rules! service {
    ($($(#[$doc:meta])* $method:ident($request:ty) -> $response:ty = $($name:literal)|+;)+) => {
        /// A provider, as the protocol sees it. Every method is unimplemented by default.
        pub trait Service: Send + Sync + 'static {$(
            $(#[$doc])*
            fn $method(&self, request: $request) -> Reply<'_, $response> {
                let _ = request;
                Box::pin(async { Err(Error::Unimplemented) })
            }
        )+}
    };
}

methods!(service);
