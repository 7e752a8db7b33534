#![doc = include_str!("../README.md")]

mod apply;
mod error;
mod launch;
mod operations;
mod plan;
mod provider;
mod resource;
mod state;
mod state_store;

pub use tfproto::Version;
pub use tftypes::{Value, value};
pub use {tfproto as proto, tfschema as schema, tftypes as types};

pub use self::apply::ApplyError;
pub use self::error::{Error, Result};
pub use self::launch::{Launch, Reattach};
pub use self::operations::{Found, Lease};
pub use self::plan::{Action, Plan};
pub use self::provider::{Options, Provider};
pub use self::state::{State, StoredState};
pub use self::state_store::StateStore;
