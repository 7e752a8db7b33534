//! Local files as Terraform resources and data sources.
//!
//! A drop-in for the file types of HashiCorp's `local` provider 2.9: each reads the other's state.

mod content;
mod data_sources;
mod disk;
mod resources;

use std::io::ErrorKind;
use std::path::PathBuf;

use tfserver::prelude::*;

/// The provider, which has nothing to configure.
pub struct Local;

impl Provider for Local {
    const SOURCE: &str = "hashicorp/local";
    type Config = ();

    async fn configure((): (), _: &Call) -> Result<Self> {
        Ok(Self)
    }
}

/// The provider with all of its types.
pub fn server() -> Server<Local> {
    Server::new()
        .resource::<resources::File>()
        .resource::<resources::SensitiveFile>()
        .data_source::<data_sources::File>()
        .data_source::<data_sources::SensitiveFile>()
        .function::<direxists>()
}

/// Whether a directory exists.
///
/// It is an error if something other than a directory is there. `~` is not expanded.
#[function]
fn direxists(
    /// An absolute path, or one relative to the working directory.
    path: PathBuf,
) -> Result<bool> {
    // An empty path is the working directory.
    match std::fs::metadata(PathBuf::from(".").join(path)) {
        Ok(found) if found.is_dir() => Ok(true),
        Ok(_) => Err(Error::new("this exists, but is not a directory").at("path")),
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(false),
        Err(error) => Err(error).at("path"),
    }
}
