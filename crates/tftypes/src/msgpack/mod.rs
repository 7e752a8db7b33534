//! The msgpack encoding in which Terraform and providers exchange values.
//!
//! ```
//! use tftypes::{Type, Value, msgpack};
//!
//! let ty = Type::list(Type::String);
//! let value = Value::list(["a".into(), Value::UNKNOWN]);
//! let bytes = msgpack::encode(&value, &ty)?;
//! assert_eq!(bytes, b"\x92\xa1a\xd4\0\0");
//! assert_eq!(msgpack::decode(bytes, &ty)?, value);
//! # Ok::<(), tftypes::Error>(())
//! ```

mod decode;
mod encode;
mod key;
mod reader;
mod refinements;
mod view;

pub use decode::decode;
pub use encode::encode;
pub(crate) use key::Key;
pub use view::View;
