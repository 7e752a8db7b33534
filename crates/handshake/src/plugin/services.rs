//! Routing a call to the plugin's own service, or to one of go-plugin's.

use std::convert::Infallible;
use std::future::{poll_fn, ready};

use bytes::Bytes;
use futures_util::future::BoxFuture;
use futures_util::{Stream, StreamExt, stream};
use hyper::body::Incoming;
use prost::Message;
use tokio::sync::broadcast;
use tokio_util::sync::CancellationToken;
use tonic::body::Body;
use tonic::codec::{Codec, EncodeBody};
use tonic::{Status, Streaming};
use tonic_prost::ProstCodec;

use super::Service;
use crate::messages::{self, HealthRequest, HealthResponse, StdioData};

/// What the process prints. A subscriber that falls behind loses some, and never holds it up.
pub(super) type Printed = broadcast::Sender<Bytes>;

#[derive(Clone)]
pub(super) struct Router<S> {
    pub(super) service: S,
    /// Cancelled here, when the host asks.
    pub(super) shutdown: CancellationToken,
    /// Ends the streams that would otherwise stay open for ever.
    pub(super) closing: CancellationToken,
    pub(super) printed: Option<Printed>,
}

type Response = http::Response<Body>;

impl<S: Service> Router<S> {
    pub(super) fn call(
        &self,
        request: http::Request<Incoming>,
    ) -> BoxFuture<'static, Result<Response, Infallible>> {
        let closed = || self.closing.clone().cancelled_owned();
        let response = match request.uri().path() {
            messages::SHUTDOWN => {
                self.shutdown.cancel();
                reply(stream::iter([()]))
            }
            messages::STDIO => reply(printed(self.printed.as_ref()).take_until(closed())),
            // The plugin has no connections to offer, but the host expects the stream to stay open.
            messages::BROKER => reply(stream::once(closed()).filter(move |()| {
                let _open = &request;
                ready(false)
            })),
            messages::HEALTH => {
                return Box::pin(async {
                    Ok(health(request.into_body()).await.unwrap_or_else(Status::into_http))
                });
            }
            _ => {
                let mut service = self.service.clone();
                return Box::pin(async move {
                    poll_fn(|cx| service.poll_ready(cx)).await?;
                    service.call(request.map(Body::new)).await
                });
            }
        };
        Box::pin(ready(Ok(response)))
    }
}

fn reply<M: Message + 'static>(messages: impl Stream<Item = M> + Send + 'static) -> Response {
    let encoder = ProstCodec::<M, ()>::default().encoder();
    let mut response = Response::new(Body::new(EncodeBody::new_server(
        encoder,
        messages.map(Ok),
        None,
        Default::default(),
        None,
    )));
    response.headers_mut().insert(http::header::CONTENT_TYPE, tonic::metadata::GRPC_CONTENT_TYPE);
    response
}

fn printed(printed: Option<&Printed>) -> impl Stream<Item = StdioData> + use<> {
    let next = |mut receiver: broadcast::Receiver<Bytes>| async {
        loop {
            match receiver.recv().await {
                Ok(data) => return Some((StdioData { channel: messages::STDOUT, data }, receiver)),
                Err(broadcast::error::RecvError::Lagged(_)) => {}
                Err(broadcast::error::RecvError::Closed) => return None,
            }
        }
    };
    stream::iter(printed.map(Printed::subscribe))
        .flat_map(move |receiver| stream::unfold(receiver, next))
}

async fn health(body: Incoming) -> Result<Response, Status> {
    let decoder = ProstCodec::<(), HealthRequest>::default().decoder();
    let request =
        Streaming::new_request(decoder, body, None, None).message().await?.unwrap_or_default();
    match request.service.as_str() {
        "" | messages::HEALTH_SERVICE => {
            Ok(reply(stream::iter([HealthResponse { status: messages::SERVING }])))
        }
        _ => Err(Status::not_found("unknown service")),
    }
}
