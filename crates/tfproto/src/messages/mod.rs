//! The messages of protocols 5.11 and 6.11, which are the same bytes apart from schemas.
//!
//! Messages that several methods have in common are defined once.
#![allow(missing_docs, reason = "fields carry the protocol's own names")]

mod common;
mod function;
mod operation;
mod provider;
mod resource;
mod state_store;

pub use self::common::*;
pub use self::function::*;
pub use self::operation::*;
pub use self::provider::*;
pub use self::resource::*;
pub use self::state_store::*;

/// Payloads hold secrets, so `Debug` leaves them out.
macro_rules! opaque_debug {
    ($($message:ident),+) => {$(
        impl std::fmt::Debug for $message {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                write!(f, "{}({} bytes)", stringify!($message), prost::Message::encoded_len(self))
            }
        }
    )+};
}

opaque_debug!(DynamicValue, RawState, ReadStateChunk, WriteStateChunk);
