//! Writing files, and generated ones without losing anyone's edits.

use std::collections::BTreeMap;
use std::io::ErrorKind;
use std::path::{Component, Path};

use base64::prelude::{BASE64_STANDARD_NO_PAD, Engine};
use sha2::{Digest, Sha256};

use crate::{Error, Result};

/// A line for each file as it was last generated: its digest, a space and its path.
const RECORD: &str = ".tfsmith-generated";

/// Whatever Git has done to line endings is no edit.
fn digest(contents: &[u8]) -> String {
    let contents: Vec<u8> = contents.iter().copied().filter(|&byte| byte != b'\r').collect();
    BASE64_STANDARD_NO_PAD.encode(Sha256::digest(contents))
}

pub(crate) fn cannot(verb: &str, path: &Path) -> impl FnOnce(std::io::Error) -> Error {
    move |error| format!("cannot {verb} {}: {error}", path.display()).into()
}

fn read(path: &Path) -> Result<Option<Vec<u8>>> {
    match std::fs::read(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        read => read.map(Some).map_err(cannot("read", path)),
    }
}

/// Makes the file's folder too.
pub(crate) fn write(path: &Path, contents: impl AsRef<[u8]>) -> Result {
    let made = path.parent().map_or(Ok(()), std::fs::create_dir_all);
    made.and_then(|()| std::fs::write(path, contents)).map_err(cannot("write", path))
}

/// What it takes to bring a folder of generated files up to date.
pub(crate) struct Update<'a> {
    folder: &'a Path,
    changed: Vec<(&'a str, &'a str)>,
    obsolete: Vec<String>,
    record: String,
}

impl<'a> Update<'a> {
    /// An edited file stays as it is, and it is an error if it should change. `force` overwrites
    /// edited files instead.
    pub(crate) fn plan(
        folder: &'a Path,
        files: &'a BTreeMap<String, String>,
        force: bool,
    ) -> Result<Self> {
        let record =
            String::from_utf8_lossy(&read(&folder.join(RECORD))?.unwrap_or_default()).into_owned();
        let is_inside = |path: &str| {
            Path::new(path).components().all(|part| matches!(part, Component::Normal(_)))
        };
        let recorded: BTreeMap<&str, &str> = record
            .lines()
            .filter_map(|line| line.split_once(' '))
            .map(|(digest, path)| (path, digest))
            .collect();
        let on_disk =
            |path: &str| read(&folder.join(path)).map(|found| found.as_deref().map(digest));

        let (changed, obsolete, record) = Default::default();
        let (mut update, mut edited) = (Self { folder, changed, obsolete, record }, Vec::new());
        for (path, contents) in files {
            let (wanted, last) = (digest(contents.as_bytes()), recorded.get(&**path).copied());
            match on_disk(path)? {
                Some(found) if found == wanted => {}
                Some(found) if !force && last != Some(&found) => {
                    edited.extend((last != Some(&wanted)).then_some(&**path))
                }
                _ => update.changed.push((path, contents)),
            }
            update.record += &format!("{wanted} {path}\n");
        }
        for (path, last) in
            recorded.into_iter().filter(|(path, _)| !files.contains_key(*path) && is_inside(path))
        {
            match on_disk(path)? {
                Some(found) if found == last => update.obsolete.push(path.to_owned()),
                Some(_) if !force => edited.push(path),
                _ => {}
            }
        }
        if edited.is_empty() {
            return Ok(update);
        }
        Err(format!(
            "nothing was written, because these files in {} have edits and would change:\n  {}\n  \
             Generate into another folder and merge by hand, or overwrite them with --force.",
            folder.display(),
            edited.join("\n  ")
        )
        .into())
    }

    /// The files that would be written or removed.
    pub(crate) fn paths(&self) -> impl Iterator<Item = &str> {
        self.changed.iter().map(|(path, _)| *path).chain(self.obsolete.iter().map(String::as_str))
    }

    /// Says how many files it wrote.
    pub(crate) fn apply(&self) -> Result<usize> {
        for (path, contents) in self.changed.iter().chain([&(RECORD, &*self.record)]) {
            write(&self.folder.join(path), contents)?;
        }
        for path in self.obsolete.iter().map(|path| self.folder.join(path)) {
            std::fs::remove_file(&path).map_err(cannot("remove", &path))?;
        }
        Ok(self.changed.len())
    }
}
