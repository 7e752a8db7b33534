use std::convert::Infallible;
use std::sync::Arc;
use std::task::{Context, Poll};

use futures_util::TryStreamExt;
use futures_util::future::BoxFuture;
use tonic::body::Body;
use tonic::codec::EncodeBody;
use tonic::{Status, Streaming};

use super::codec::{Codec, Payload};
use crate::messages::*;
use crate::{Error, MAX_MESSAGE_SIZE, Reply, SchemaResponse, Service, Stream, Version};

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
        match Version::ALL.into_iter().find_map(method) {
            Some((version @ Version::V5, "PrepareProviderConfig")) => {
                answer(self.0.clone(), version, body, prepare_config)
            }
            Some((version, name)) if !name.is_empty() => {
                dispatch(self.0.clone(), version, name, body)
            }
            _ => unimplemented(),
        }
    }
}

macro_rules! dispatch {
    ($($(#[$doc:meta])* $method:ident($request:ty) -> $response:ty = $($name:literal)|+;)+) => {
        fn dispatch(service: Arc<dyn Service>, version: Version, name: &str, body: Body) -> Answer {
            $(if name == version.method_name(&[$($name),+]) {
                return answer::<$request, $response>(service, version, body, Service::$method);
            })+
            unimplemented()
        }
    };
}

crate::service::methods!(dispatch);

type Answer = BoxFuture<'static, Result<Response, Infallible>>;

fn unimplemented() -> Answer {
    Box::pin(async { Ok(Status::from(Error::Unimplemented).into_http()) })
}

fn answer<In: Payload, Out: Payload>(
    service: Arc<dyn Service>,
    version: Version,
    body: Body,
    method: for<'a> fn(&'a (dyn Service + 'static), In) -> Reply<'a, Out>,
) -> Answer {
    let codec = move || Codec::<Out::Item, In::Item>::new(version);
    Box::pin(async move {
        let items = Streaming::new_request(codec(), body, None, Some(MAX_MESSAGE_SIZE));
        let reply = async { method(&*service, In::from_items(items).await?).await };
        Ok(match reply.await {
            Ok(reply) => {
                let items = reply.into_items().map_err(Status::from);
                let body = EncodeBody::new_server(
                    codec(),
                    items,
                    None,
                    Default::default(),
                    Some(MAX_MESSAGE_SIZE),
                );
                let mut response = Response::new(Body::new(body));
                response
                    .headers_mut()
                    .insert(http::header::CONTENT_TYPE, tonic::metadata::GRPC_CONTENT_TYPE);
                response
            }
            Err(error) => Status::from(error).into_http(),
        })
    })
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
