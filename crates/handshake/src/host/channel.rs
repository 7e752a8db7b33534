use std::sync::Arc;
use std::task::{Context, Poll};

use futures_util::future::BoxFuture;
use http::uri::PathAndQuery;
use hyper::client::conn::http2::{Builder, SendRequest};
use hyper_util::rt::{TokioExecutor, TokioIo};
use prost::Message;
use rustls::ClientConfig;
use tokio_rustls::TlsConnector;
use tonic::body::Body;
use tonic::{Status, Streaming};
use tonic_prost::ProstCodec;

use crate::messages::{self, HealthRequest, HealthResponse, StdioData};
use crate::socket::Socket;
use crate::{Address, Error, FRAME_SIZE, WINDOW_SIZE, tls};

/// One HTTP/2 connection to a plugin, as a tower service. Clones share it, and calls run at once.
#[derive(Clone, Debug)]
pub struct Channel(SendRequest<Body>);

impl Channel {
    /// Connects in plaintext to a plugin that is already running, as under a debugger.
    pub async fn attach(address: &Address) -> Result<Self, Error> {
        Self::open(address, None).await
    }

    pub(crate) async fn open(address: &Address, tls: Option<ClientConfig>) -> Result<Self, Error> {
        let open = async {
            let mut socket = address.connect().await?;
            if let Some(config) = tls {
                let name = tls::SERVER_NAME.try_into().map_err(std::io::Error::other)?;
                socket = Box::new(TlsConnector::from(Arc::new(config)).connect(name, socket).await?)
                    as Box<dyn Socket>;
            }
            let mut http = Builder::new(TokioExecutor::new());
            http.initial_stream_window_size(WINDOW_SIZE)
                .initial_connection_window_size(WINDOW_SIZE);
            http.max_frame_size(FRAME_SIZE)
                .handshake(TokioIo::new(socket))
                .await
                .map_err(std::io::Error::other)
        };
        let (sender, connection) =
            open.await.map_err(Error::cannot(format!("connect to the plugin at {address}")))?;
        tokio::spawn(connection);
        Ok(Self(sender))
    }

    /// Fails unless the plugin says that it is serving.
    pub async fn check_health(&self) -> Result<(), Error> {
        let request = HealthRequest { service: messages::HEALTH_SERVICE.to_owned() };
        let reply = async {
            self.clone().call::<_, HealthResponse>(messages::HEALTH, request).await?.message().await
        };
        match reply.await.map_err(Error::cannot("check the plugin's health"))? {
            Some(HealthResponse { status: messages::SERVING }) => Ok(()),
            _ => Err(Error::Handshake("the plugin says that it is not serving".to_owned())),
        }
    }

    /// Go plugins hang up without replying, so the outcome says nothing.
    pub(crate) async fn request_shutdown(&self) {
        let _ = self.clone().call::<(), ()>(messages::SHUTDOWN, ()).await;
    }

    pub(super) async fn into_stdio(self) -> Result<Streaming<StdioData>, Status> {
        self.call(messages::STDIO, ()).await
    }

    async fn call<In, Out>(self, path: &'static str, request: In) -> Result<Streaming<Out>, Status>
    where
        In: Message + 'static,
        Out: Message + Default + 'static,
    {
        let mut grpc = tonic::client::Grpc::new(self);
        let reply = grpc.server_streaming(
            tonic::Request::new(request),
            PathAndQuery::from_static(path),
            ProstCodec::default(),
        );
        Ok(reply.await?.into_inner())
    }
}

impl tower_service::Service<http::Request<Body>> for Channel {
    type Response = http::Response<Body>;
    type Error = hyper::Error;
    type Future = BoxFuture<'static, Result<Self::Response, hyper::Error>>;

    fn poll_ready(&mut self, cx: &mut Context<'_>) -> Poll<Result<(), hyper::Error>> {
        self.0.poll_ready(cx)
    }

    fn call(&mut self, mut request: http::Request<Body>) -> Self::Future {
        // gRPC clients give only a path, and HTTP/2 needs a scheme and an authority too.
        let mut uri = std::mem::take(request.uri_mut()).into_parts();
        uri.scheme = Some(http::uri::Scheme::HTTP);
        uri.authority = Some(http::uri::Authority::from_static(tls::SERVER_NAME));
        *request.uri_mut() = uri.try_into().unwrap_or_default();
        let response = self.0.send_request(request);
        Box::pin(async { Ok(response.await?.map(Body::new)) })
    }
}
