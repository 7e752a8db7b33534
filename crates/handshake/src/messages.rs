//! The services that go-plugin runs beside a plugin's own.

use bytes::Bytes;
use prost::Message;

pub(crate) const SHUTDOWN: &str = "/plugin.GRPCController/Shutdown";
pub(crate) const STDIO: &str = "/plugin.GRPCStdio/StreamStdio";
pub(crate) const BROKER: &str = "/plugin.GRPCBroker/StartStream";
pub(crate) const HEALTH: &str = "/grpc.health.v1.Health/Check";

#[derive(Clone, PartialEq, Message)]
pub(crate) struct StdioData {
    #[prost(int32, tag = 1)]
    pub(crate) channel: i32,
    #[prost(bytes = "bytes", tag = 2)]
    pub(crate) data: Bytes,
}

pub(crate) const STDOUT: i32 = 1;

#[derive(Clone, PartialEq, Message)]
pub(crate) struct HealthRequest {
    #[prost(string, tag = 1)]
    pub(crate) service: String,
}

pub(crate) const HEALTH_SERVICE: &str = "plugin";

#[derive(Clone, PartialEq, Message)]
pub(crate) struct HealthResponse {
    #[prost(int32, tag = 1)]
    pub(crate) status: i32,
}

pub(crate) const SERVING: i32 = 1;
