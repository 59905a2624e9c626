//! Looks at the start of a transcript, to learn whose it is without reading all of it.

use std::fs::File;
use std::io::Read;
use std::path::Path;

/// Usually enough. A long first prompt can push a field further in.
const SHORT_HEAD_BYTES: u64 = 4096;
const HEAD_BYTES: [u64; 3] = [SHORT_HEAD_BYTES, 16 * SHORT_HEAD_BYTES, 1 << 20];

/// The first string under this key, within the first mebibyte.
pub fn first_field(file: &Path, key: &str) -> Option<String> {
    HEAD_BYTES
        .into_iter()
        .find_map(|bytes| field(&head(file, bytes), key))
}

/// The same, for a key that is not worth a second read.
pub fn early_field(file: &Path, key: &str) -> Option<String> {
    field(&head(file, SHORT_HEAD_BYTES), key)
}

fn head(file: &Path, bytes: u64) -> Vec<u8> {
    let mut head = Vec::with_capacity(SHORT_HEAD_BYTES as usize);
    // A file that cannot be read is reported when its session is.
    let _ = File::open(file).and_then(|file| file.take(bytes).read_to_end(&mut head));
    head
}

/// Quotes inside strings are escaped, so no text can be mistaken for the key.
fn field(head: &[u8], key: &str) -> Option<String> {
    let key = format!("\"{key}\":");
    let start = memchr::memmem::find(head, key.as_bytes())? + key.len();
    let mut values = serde_json::Deserializer::from_slice(&head[start..]).into_iter();
    values.next()?.ok()
}
