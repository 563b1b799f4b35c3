//! Reading a JSON file, whatever is at its path.

use std::error::Error;
use std::fs::{self, File};
use std::io::{ErrorKind, Read};
use std::path::Path;

use jsonschema::{Retrieve, Uri};
use serde_json::Value;

use crate::file_url;
use crate::number::Number;

const MAX_MEBIBYTES: u64 = 32;

/// Gives `None` if there is no such file.
pub(super) fn document(path: &Path) -> Result<Option<Value>, String> {
    // Opening a FIFO would wait for a writer, so look first.
    let size = match fs::metadata(path) {
        Err(error)
            if matches!(
                error.kind(),
                ErrorKind::NotFound | ErrorKind::InvalidFilename
            ) =>
        {
            return Ok(None);
        }
        Err(error) => return Err(error.to_string()),
        Ok(metadata) if !metadata.is_file() => return Err("it is not a regular file".to_owned()),
        Ok(metadata) => metadata.len(),
    };
    if size > MAX_MEBIBYTES << 20 {
        return Err(format!("it is larger than {MAX_MEBIBYTES} MiB"));
    }
    let mut bytes = Vec::new();
    File::open(path)
        .and_then(|file| file.take(size).read_to_end(&mut bytes))
        .map_err(|error| error.to_string())?;
    let text = krm_sdk::input::text(&bytes).map_err(|error| error.to_string())?;
    let mut document =
        serde_json::from_str(&text).map_err(|error| format!("it is not JSON: {error}"))?;
    respell_numbers(&mut document).ok_or("it is not JSON: number out of range")?;
    Ok(Some(document))
}

/// With `arbitrary_precision` serde_json keeps a number's spelling, and even one that no float can hold.
fn respell_numbers(value: &mut Value) -> Option<()> {
    match value {
        Value::Number(number) if number.is_i64() || number.is_u64() => {}
        Value::Number(number) => *number = Number::from(number.as_f64()?).to_json()?,
        Value::Array(items) => items.iter_mut().try_for_each(respell_numbers)?,
        Value::Object(fields) => fields.values_mut().try_for_each(respell_numbers)?,
        _ => {}
    }
    Some(())
}

/// The address against which a file's references are resolved.
pub(super) fn uri(path: &Path) -> Result<String, String> {
    let path = fs::canonicalize(path).map_err(|error| error.to_string())?;
    let path = file_url::from_path(&path);
    let escaped = path.iter().map(|&byte| match byte {
        b'/' | b'.' | b'-' | b'_' | b'0'..=b'9' | b'a'..=b'z' | b'A'..=b'Z' => {
            char::from(byte).to_string()
        }
        _ => format!("%{byte:02X}"),
    });
    Ok(format!("file://{}", escaped.collect::<String>()))
}

/// Follows a `$ref` to another file, and to nothing else.
pub(super) struct LocalFiles;

impl Retrieve for LocalFiles {
    fn retrieve(&self, uri: &Uri<String>) -> Result<Value, Box<dyn Error + Send + Sync>> {
        if uri.scheme().as_str() != "file" {
            return Err("this function has no HTTP client, so a $ref can only name a file".into());
        }
        Ok(document(Path::new(file_url::to_path(
            &uri.path().decode().to_string_lossy(),
        )))?
        .ok_or("there is no such file")?)
    }
}
