//! The file that records one object.

use std::fs::{File, TryLockError};
use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use tempfile::NamedTempFile;
use tfhost::StoredState;

use crate::{Result, input};

const FORMAT_VERSION: u32 = 1;

#[derive(Serialize, Deserialize)]
struct Contents {
    format_version: u32,
    /// Null once the object is deleted.
    resource: Option<StoredState>,
}

#[derive(Deserialize)]
struct Header {
    format_version: u32,
}

pub(crate) struct StateFile {
    path: PathBuf,
    type_name: String,
}

impl StateFile {
    pub(crate) fn new(path: Option<&Path>, type_name: &str) -> Self {
        let path = path.map_or_else(|| format!("{type_name}.state.json").into(), Path::to_owned);
        // Writing goes through a rename, which would otherwise replace a link and not its target.
        let path = if path.is_symlink() { path.canonicalize().unwrap_or(path) } else { path };
        Self {
            path: if path == Path::new("-") { "./-".into() } else { path },
            type_name: type_name.to_owned(),
        }
    }

    pub(crate) fn path(&self) -> &Path {
        &self.path
    }

    fn describe(&self, error: impl std::fmt::Display) -> String {
        format!("{}: {error}", self.path.display())
    }

    /// The object, unless there is no file or it has been deleted.
    pub(crate) fn read(&self) -> Result<Option<StoredState>> {
        let read = || -> Result<_> {
            let text = match input::read_text(&self.path) {
                Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
                text => text?,
            };
            let Header { format_version } = serde_json::from_str(&text)
                .map_err(|error| format!("not a tfsmith state file: {error}"))?;
            if format_version != FORMAT_VERSION {
                return Err(
                    format!("it has format {format_version}, which needs a newer tfsmith").into()
                );
            }
            match serde_json::from_str::<Contents>(&text)?.resource {
                Some(other) if other.type_name != self.type_name => {
                    Err(format!("it records a {}, not a {}", other.type_name, self.type_name)
                        .into())
                }
                stored => Ok(stored),
            }
        };
        Ok(read().map_err(|error| self.describe(error))?)
    }

    /// Keeps other runs out, and makes sure that the file can be written before anything is done.
    pub(crate) fn claim(&self) -> Result<Claim<'_>> {
        let claim = || -> Result<_> {
            let mut lock_path = self.path.clone().into_os_string();
            lock_path.push(".lock");
            let lock = File::options().create(true).write(true).truncate(false).open(lock_path)?;
            match lock.try_lock() {
                Err(TryLockError::WouldBlock) => return Err("another run is using it".into()),
                locked => locked?,
            }
            let folder = self
                .path
                .parent()
                .filter(|folder| !folder.as_os_str().is_empty())
                .unwrap_or(".".as_ref());
            NamedTempFile::new_in(folder)?;
            Ok(Claim { file: self, folder, _lock: lock })
        };
        Ok(claim().map_err(|error| self.describe(error))?)
    }
}

pub(crate) struct Claim<'a> {
    file: &'a StateFile,
    folder: &'a Path,
    _lock: File,
}

impl Claim<'_> {
    /// Replaces the file at once. Temporary files are their owner's alone, and so then is this.
    pub(crate) fn write(&self, resource: Option<StoredState>) -> Result {
        let text =
            serde_json::to_string_pretty(&Contents { format_version: FORMAT_VERSION, resource })?
                + "\n";
        let written_in = |folder: &Path| {
            let mut new = NamedTempFile::new_in(folder)?;
            new.write_all(text.as_bytes()).and_then(|()| new.as_file().sync_all()).map(|()| new)
        };
        let Err(error) = written_in(self.folder).and_then(|new| Ok(new.persist(&self.file.path)?))
        else {
            return Ok(());
        };
        let (_, rescued) = written_in(&std::env::temp_dir())
            .and_then(|new| Ok(new.keep()?))
            .map_err(|_| self.file.describe(&error))?;
        Err(format!("{}. The state is in {} instead", self.file.describe(error), rescued.display())
            .into())
    }
}
