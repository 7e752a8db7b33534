//! Writing generated files without losing anyone's edits.

use std::collections::BTreeMap;
use std::io::ErrorKind;
use std::path::{Component, Path};

use base64::prelude::{BASE64_STANDARD_NO_PAD, Engine};
use sha2::{Digest, Sha256};

use crate::Result;

/// A line for each file as it was last generated: its digest, a space and its path.
const RECORD: &str = ".tfsmith-generated";

/// Whatever Git has done to line endings is no edit.
fn digest(contents: &[u8]) -> String {
    let contents: Vec<u8> = contents.iter().copied().filter(|&byte| byte != b'\r').collect();
    BASE64_STANDARD_NO_PAD.encode(Sha256::digest(contents))
}

fn read(path: &Path) -> Result<Option<Vec<u8>>> {
    match std::fs::read(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        read => Ok(Some(read.map_err(|error| format!("cannot read {}: {error}", path.display()))?)),
    }
}

/// Brings `folder` up to date, and says how many files that took. An edited file stays as it is, and
/// if it should have changed, nothing is written. `force` overwrites edited files instead.
pub(super) fn write(folder: &Path, files: &BTreeMap<String, String>, force: bool) -> Result<usize> {
    let record =
        String::from_utf8_lossy(&read(&folder.join(RECORD))?.unwrap_or_default()).into_owned();
    let is_inside =
        |path: &str| Path::new(path).components().all(|part| matches!(part, Component::Normal(_)));
    let recorded: BTreeMap<&str, &str> = record
        .lines()
        .filter_map(|line| line.split_once(' '))
        .map(|(digest, path)| (path, digest))
        .collect();
    let on_disk = |path: &str| read(&folder.join(path)).map(|found| found.as_deref().map(digest));

    let (mut changed, mut obsolete, mut edited, mut record) =
        (Vec::new(), Vec::new(), Vec::new(), String::new());
    for (path, contents) in files {
        let (wanted, last) = (digest(contents.as_bytes()), recorded.get(&**path).copied());
        match on_disk(path)? {
            Some(found) if found == wanted => {}
            Some(found) if !force && last != Some(&found) => {
                edited.extend((last != Some(&wanted)).then_some(&**path))
            }
            _ => changed.push((&**path, &**contents)),
        }
        record += &format!("{wanted} {path}\n");
    }
    for (path, last) in
        recorded.into_iter().filter(|(path, _)| !files.contains_key(*path) && is_inside(path))
    {
        match on_disk(path)? {
            Some(found) if found == last => obsolete.push(path),
            Some(_) if !force => edited.push(path),
            _ => {}
        }
    }
    if !edited.is_empty() {
        return Err(format!(
            "nothing was written, because these files in {} have edits and would change:\n  {}\n  \
             Generate into another folder and merge by hand, or overwrite them with --force.",
            folder.display(),
            edited.join("\n  ")
        )
        .into());
    }

    for (path, contents) in changed.iter().chain([&(RECORD, &*record)]) {
        let path = folder.join(path);
        (path
            .parent()
            .map_or(Ok(()), std::fs::create_dir_all)
            .and_then(|()| std::fs::write(&path, contents)))
        .map_err(|error| format!("cannot write {}: {error}", path.display()))?;
    }
    obsolete.into_iter().try_for_each(|path| std::fs::remove_file(folder.join(path)))?;
    Ok(changed.len())
}
