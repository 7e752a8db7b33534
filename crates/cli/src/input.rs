//! JSON from files and standard input.

use std::io::Read;
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};

use tftypes::{Value, json, value};

use crate::Result;

static STDIN_IS_USED: AtomicBool = AtomicBool::new(false);

pub(crate) fn stdin_is_used() -> bool {
    STDIN_IS_USED.load(Ordering::Relaxed)
}

pub(crate) fn name(path: &Path) -> String {
    if path.as_os_str() == "-" { "standard input".to_owned() } else { path.display().to_string() }
}

/// Without the byte order mark that Windows tools put first.
pub(crate) fn read_text(path: &Path) -> std::io::Result<String> {
    let mut text = String::new();
    if path.as_os_str() != "-" {
        text = std::fs::read_to_string(path)?;
    } else if STDIN_IS_USED.swap(true, Ordering::Relaxed) {
        return Err(std::io::Error::other("it can hold only one of the configurations"));
    } else {
        std::io::stdin().read_to_string(&mut text)?;
    }
    Ok(text.trim_start_matches('\u{feff}').to_owned())
}

/// A configuration, which is empty if there is no file.
pub(crate) fn config(path: Option<&Path>) -> Result<Value> {
    let Some(path) = path else { return Ok(value!({})) };
    let read = || -> Result<Value> {
        match json::decode_config(read_text(path)?)? {
            config @ Value::Object(_) => Ok(config),
            other => Err(format!("expected a JSON object, found {}", other.describe()).into()),
        }
    };
    Ok(read().map_err(|error| format!("{}: {error}", name(path)))?)
}
