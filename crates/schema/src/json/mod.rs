//! The format of `terraform providers schema -json`.
//!
//! ```
//! let text = r#"{"format_version":"1.0","provider_schemas":{"example.com/acme/acme":{"provider":{"version":0,"block":{"description_kind":"plain"}}}}}"#;
//! let providers = tfschema::json::read(text)?;
//! assert!(providers["example.com/acme/acme"].provider.block.fields().is_empty());
//!
//! let mut written = Vec::new();
//! tfschema::json::write(&mut written, providers.iter().map(|(address, schema)| (address.as_str(), schema)))?;
//! assert_eq!(written, text.as_bytes());
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod format;
mod read;
mod write;

pub use read::read;
pub use write::write;
