//! What can be a call's request or reply: one message, or a stream of them.

use std::marker::PhantomData;

use bytes::{Buf, Bytes};
use futures_util::{StreamExt, TryStreamExt, stream};
use prost::Message;
use tonic::codec::{BufferSettings, DecodeBuf, EncodeBuf};
use tonic::{Status, Streaming};

use crate::messages::*;
use crate::{Error, SchemaResponse, Stream, Version};

/// One message, whose encoding may depend on the version.
pub(super) trait Item: Sized + Send + Sync + 'static {
    fn encode(self, version: Version, out: &mut EncodeBuf<'_>) -> Result<(), Error>;
    fn decode(encoded: Bytes, version: Version) -> Result<Self, Error>;
}

fn encode(message: &impl Message, out: &mut EncodeBuf<'_>) -> Result<(), Error> {
    out.reserve(message.encoded_len());
    message.encode(out).map_err(failed)
}

fn failed(error: impl std::fmt::Display) -> Error {
    Error::Failed(format!("malformed message: {error}"))
}

impl Item for SchemaResponse {
    fn encode(self, version: Version, out: &mut EncodeBuf<'_>) -> Result<(), Error> {
        encode(&self.to_message(version), out)
    }

    fn decode(encoded: Bytes, version: Version) -> Result<Self, Error> {
        Self::decode(encoded, version).map_err(failed)
    }
}

/// A request or reply. To gRPC, one message is just a stream that has one.
pub(super) trait Payload: Sized + Send + 'static {
    type Item: Item;

    fn into_items(
        self,
    ) -> impl futures_util::Stream<Item = Result<Self::Item, Error>> + Send + 'static;
    fn from_items(items: Streaming<Self::Item>)
    -> impl Future<Output = Result<Self, Error>> + Send;
}

impl<T: Item> Payload for Stream<T> {
    type Item = T;

    fn into_items(self) -> impl futures_util::Stream<Item = Result<T, Error>> + Send + 'static {
        self
    }

    async fn from_items(items: Streaming<T>) -> Result<Self, Error> {
        Ok(items.map_err(Error::from).boxed())
    }
}

impl<T: Item> Payload for T {
    type Item = T;

    fn into_items(self) -> impl futures_util::Stream<Item = Result<T, Error>> + Send + 'static {
        stream::iter([Ok(self)])
    }

    async fn from_items(mut items: Streaming<T>) -> Result<Self, Error> {
        let message = items.message().await?.ok_or_else(|| failed("it is missing"))?;
        // Reading on to the end collects the call's status, and lets the stream close cleanly.
        items.message().await?.map_or(Ok(message), |_| Err(failed("there are two")))
    }
}

macro_rules! protobuf_items {
    ($($message:ty),+) => {$(
        impl Item for $message {
            fn encode(self, _: Version, out: &mut EncodeBuf<'_>) -> Result<(), Error> {
                encode(&self, out)
            }

            fn decode(encoded: Bytes, _: Version) -> Result<Self, Error> {
                Message::decode(encoded).map_err(failed)
            }
        }
    )+};
}

protobuf_items!(
    ActionEvent,
    ActionRequest,
    ApplyResourceChangeRequest,
    ApplyResourceChangeResponse,
    CallFunctionRequest,
    CallFunctionResponse,
    ConfigureProviderRequest,
    ConfigureStateStoreRequest,
    ConfigureStateStoreResponse,
    DiagnosticsResponse,
    Empty,
    GenerateResourceConfigRequest,
    GenerateResourceConfigResponse,
    GetFunctionsResponse,
    GetMetadataResponse,
    GetResourceIdentitySchemasResponse,
    GetStatesResponse,
    ImportResourceStateRequest,
    ImportResourceStateResponse,
    LeaseRequest,
    ListEvent,
    ListResourceRequest,
    LockStateRequest,
    LockStateResponse,
    MoveResourceStateRequest,
    MoveResourceStateResponse,
    Named,
    OpenEphemeralResourceRequest,
    OpenEphemeralResourceResponse,
    PlanActionResponse,
    PlanResourceChangeRequest,
    PlanResourceChangeResponse,
    ReadDataSourceRequest,
    ReadDataSourceResponse,
    ReadResourceRequest,
    ReadResourceResponse,
    ReadStateChunk,
    RenewEphemeralResourceResponse,
    StateName,
    StopProviderResponse,
    TypedConfigRequest,
    UnlockStateRequest,
    UpgradeRequest,
    UpgradeResourceIdentityResponse,
    UpgradeResourceStateResponse,
    ValidateListResourceConfigRequest,
    ValidateProviderConfigRequest,
    ValidateProviderConfigResponse,
    ValidateResourceConfigRequest,
    WriteStateChunk
);

/// Writes `Out` and reads `In`.
pub(super) struct Codec<Out, In>(Version, PhantomData<fn(Out) -> In>);

/// Most messages are small, and a buffer grows at once to the size of a larger one.
const BUFFER_SIZE: usize = 1024;
const YIELD_THRESHOLD: usize = 32 * 1024;

impl<Out, In> Codec<Out, In> {
    pub(super) fn new(version: Version) -> Self {
        Self(version, PhantomData)
    }
}

impl<Out: Item, In: Item> tonic::codec::Codec for Codec<Out, In> {
    type Encode = Out;
    type Decode = In;
    type Encoder = Self;
    type Decoder = Self;

    fn encoder(&mut self) -> Self {
        Self::new(self.0)
    }

    fn decoder(&mut self) -> Self {
        Self::new(self.0)
    }
}

impl<Out: Item, In> tonic::codec::Encoder for Codec<Out, In> {
    type Item = Out;
    type Error = Status;

    fn encode(&mut self, item: Out, out: &mut EncodeBuf<'_>) -> Result<(), Status> {
        Ok(item.encode(self.0, out)?)
    }

    fn buffer_settings(&self) -> BufferSettings {
        BufferSettings::new(BUFFER_SIZE, YIELD_THRESHOLD)
    }
}

impl<Out, In: Item> tonic::codec::Decoder for Codec<Out, In> {
    type Item = In;
    type Error = Status;

    fn decode(&mut self, input: &mut DecodeBuf<'_>) -> Result<Option<In>, Status> {
        Ok(Some(In::decode(input.copy_to_bytes(input.remaining()), self.0)?))
    }

    fn buffer_settings(&self) -> BufferSettings {
        BufferSettings::new(BUFFER_SIZE, YIELD_THRESHOLD)
    }
}
