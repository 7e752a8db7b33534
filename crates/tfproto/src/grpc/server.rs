use std::convert::Infallible;
use std::sync::Arc;
use std::task::{Context, Poll};

use futures_util::future::BoxFuture;
use futures_util::{FutureExt, TryFutureExt};
use tonic::body::Body;
use tonic::{Status, Streaming};

use super::codec::{Codec, Incoming, Payload};
use crate::limits::MAX_MESSAGE_SIZE;
use crate::messages::*;
use crate::{Error, Reply, SchemaResponse, Service, Stream, Version};

type Request = http::Request<Body>;
type Response = http::Response<Body>;

/// Serves a [`Service`] under both protocol versions, as an HTTP/2 tower service.
#[derive(Clone)]
pub struct Server(Arc<dyn Service>);

impl Server {
    /// Serves `service`.
    pub fn new(service: Arc<dyn Service>) -> Self {
        Self(service)
    }
}

impl tower_service::Service<Request> for Server {
    type Response = Response;
    type Error = Infallible;
    type Future = BoxFuture<'static, Result<Response, Infallible>>;

    fn poll_ready(&mut self, _: &mut Context<'_>) -> Poll<Result<(), Infallible>> {
        Poll::Ready(Ok(()))
    }

    fn call(&mut self, request: Request) -> Self::Future {
        let (head, body) = request.into_parts();
        let method = |version: Version| {
            Some((version, head.uri.path().strip_prefix(version.path_prefix())?))
        };
        let found = Version::ALL.into_iter().find_map(method);
        let found = found.and_then(|(version, name)| Some((version, find(version, name)?)));
        let service = self.0.clone();
        Box::pin(async move {
            let reply = match found {
                Some((version, method)) => answer(&*service, version, method, body).await,
                None => Err(Error::Unimplemented),
            };
            Ok(reply.unwrap_or_else(|error| Status::from(error).into_http()))
        })
    }
}

type Method = for<'a> fn(&'a dyn Service, Incoming, Version) -> Reply<'a, Body>;

macro_rules! erased {
    ($method:path, $request:ty, $response:ty) => {
        |service, messages, version| {
            let request = <$request>::receive(messages, version);
            let reply = request.and_then(|request| $method(service, request));
            Box::pin(reply.map(move |reply| <$response>::into_body(reply?, version)))
        }
    };
}

macro_rules! find {
    ($($(#[$doc:meta])* $method:ident($request:ty) -> $response:ty = $($name:literal)|+;)+) => {
        fn find(version: Version, name: &str) -> Option<Method> {
            Some(match (version, name) {
                (_, "") => return None,
                (Version::V5, "PrepareProviderConfig") => {
                    erased!(prepare_config, ValidateProviderConfigRequest, ValidateProviderConfigResponse)
                }
                $(_ if name == version.method_name(&[$($name),+]) => {
                    erased!(Service::$method, $request, $response)
                })+
                _ => return None,
            })
        }
    };
}

crate::service::methods!(find);

async fn answer(
    service: &dyn Service,
    version: Version,
    method: Method,
    body: Body,
) -> Result<Response, Error> {
    let messages = Streaming::new_request(Codec, body, None, Some(MAX_MESSAGE_SIZE));
    let mut response = Response::new(method(service, messages, version).await?);
    response.headers_mut().insert(http::header::CONTENT_TYPE, tonic::metadata::GRPC_CONTENT_TYPE);
    Ok(response)
}

/// Terraform 0.12 configures the provider with what this call returns, so it must return something.
fn prepare_config(
    service: &dyn Service,
    request: ValidateProviderConfigRequest,
) -> Reply<'_, ValidateProviderConfigResponse> {
    Box::pin(async move {
        let config = request.config.clone();
        let response = service.validate_provider_config(request).await?;
        Ok(ValidateProviderConfigResponse {
            prepared_config: response.prepared_config.or(config),
            ..response
        })
    })
}
