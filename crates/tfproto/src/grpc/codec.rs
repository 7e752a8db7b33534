//! What can be a call's request or reply: one message, or a stream of them.
//!
//! Only the protobuf is generic. The rest of gRPC is then compiled once, and not for each method.

use bytes::{Buf, Bytes};
use futures_util::future::BoxFuture;
use futures_util::{FutureExt, StreamExt, TryStreamExt, stream};
use prost::Message;
use tonic::codec::{BufferSettings, DecodeBuf, EncodeBuf};
use tonic::{Status, Streaming};

use crate::limits::{self, MAX_MESSAGE_SIZE};
use crate::messages::*;
use crate::{Error, SchemaResponse, Stream, Version};

pub(super) type Outgoing = Stream<Box<dyn Item>>;
pub(super) type Incoming = Streaming<Bytes>;

/// One message, whose encoding may depend on the version.
pub(super) trait Item: Send + Sync + 'static {
    fn encode(&self, version: Version, out: &mut EncodeBuf<'_>) -> Result<(), Error>;

    fn decode(encoded: Bytes, version: Version) -> Result<Self, Error>
    where
        Self: Sized;
}

fn reserve(out: &mut EncodeBuf<'_>, len: usize) -> Result<(), Error> {
    if len > MAX_MESSAGE_SIZE {
        let reason = format!("the message has {len} bytes, and the limit is {MAX_MESSAGE_SIZE}");
        return Err(Error::Failed(reason));
    }
    out.reserve(len);
    Ok(())
}

fn malformed(error: impl std::fmt::Display) -> Error {
    Error::Failed(format!("malformed message: {error}"))
}

impl Item for SchemaResponse {
    fn encode(&self, version: Version, out: &mut EncodeBuf<'_>) -> Result<(), Error> {
        let rope = self.to_rope(version);
        reserve(out, rope.len()).map(|()| rope.write(out))
    }

    fn decode(encoded: Bytes, version: Version) -> Result<Self, Error> {
        Self::decode(encoded, version).map_err(malformed)
    }
}

/// A request or reply. To gRPC, one message is just a stream that has one.
pub(super) trait Payload: Sized + Send + 'static {
    fn send(self) -> Outgoing;

    fn receive(
        messages: Incoming,
        version: Version,
    ) -> impl Future<Output = Result<Self, Error>> + Send;
}

impl<T: Item> Payload for Stream<T> {
    fn send(self) -> Outgoing {
        self.map_ok(|item| Box::new(item) as _).boxed()
    }

    async fn receive(messages: Incoming, version: Version) -> Result<Self, Error> {
        Ok(messages.map(move |message| T::decode(message?, version)).boxed())
    }
}

impl<T: Item> Payload for T {
    fn send(self) -> Outgoing {
        send_one(Box::new(self))
    }

    fn receive(
        messages: Incoming,
        version: Version,
    ) -> impl Future<Output = Result<Self, Error>> + Send {
        receive_one(messages).map(move |message| T::decode(message?, version))
    }
}

#[inline(never)]
fn send_one(item: Box<dyn Item>) -> Outgoing {
    stream::iter([Ok(item)]).boxed()
}

#[inline(never)]
fn receive_one(mut messages: Incoming) -> BoxFuture<'static, Result<Bytes, Error>> {
    Box::pin(async move {
        let message = messages.message().await?.ok_or_else(|| malformed("it is missing"))?;
        // Reading on to the end collects the call's status, and lets the stream close cleanly.
        messages.message().await?.map_or(Ok(message), |_| Err(malformed("there are two")))
    })
}

macro_rules! protobuf_items {
    ($($message:ty),+) => {$(
        impl Item for $message {
            fn encode(&self, _: Version, out: &mut EncodeBuf<'_>) -> Result<(), Error> {
                reserve(out, self.encoded_len())?;
                Message::encode(self, out).map_err(malformed)
            }

            fn decode(encoded: Bytes, _: Version) -> Result<Self, Error> {
                limits::decode(encoded).map_err(malformed)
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

#[derive(Clone, Copy)]
pub(super) struct Codec(pub(super) Version);

/// Most messages are small, and a buffer grows at once to the size of a larger one.
const BUFFER_SIZE: usize = 1024;
const YIELD_THRESHOLD: usize = 32 * 1024;

impl tonic::codec::Codec for Codec {
    type Encode = Box<dyn Item>;
    type Decode = Bytes;
    type Encoder = Self;
    type Decoder = Self;

    fn encoder(&mut self) -> Self {
        *self
    }

    fn decoder(&mut self) -> Self {
        *self
    }
}

impl tonic::codec::Encoder for Codec {
    type Item = Box<dyn Item>;
    type Error = Status;

    fn encode(&mut self, item: Box<dyn Item>, out: &mut EncodeBuf<'_>) -> Result<(), Status> {
        Ok(item.encode(self.0, out)?)
    }

    fn buffer_settings(&self) -> BufferSettings {
        BufferSettings::new(BUFFER_SIZE, YIELD_THRESHOLD)
    }
}

impl tonic::codec::Decoder for Codec {
    type Item = Bytes;
    type Error = Status;

    fn decode(&mut self, input: &mut DecodeBuf<'_>) -> Result<Option<Bytes>, Status> {
        Ok(Some(input.copy_to_bytes(input.remaining())))
    }

    fn buffer_settings(&self) -> BufferSettings {
        BufferSettings::new(BUFFER_SIZE, YIELD_THRESHOLD)
    }
}
