//! JSON as JavaScript writes it, which is not always what `serde_json` accepts.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::LazyLock;

use memchr::memmem::Finder;
use serde_json::Value;
use serde_json::value::RawValue;

/// The length of an escape such as `\u00e9`.
const ESCAPE_BYTES: usize = 6;
// UTF-16 writes a character such as an emoji as two halves, one from each of these ranges.
const FIRST_HALVES: Range<u16> = 0xd800..0xdc00;
const SECOND_HALVES: Range<u16> = 0xdc00..0xe000;

/// The bytes as JSON text that `serde_json` accepts. JavaScript cuts strings in the middle of a
/// character and writes the half as an escape; that half becomes U+FFFD, as invalid UTF-8 does.
pub fn text(bytes: &[u8]) -> Cow<'_, str> {
    static ESCAPE: LazyLock<Finder> = LazyLock::new(|| Finder::new(br"\u"));

    // `from_utf8` goes first: it checks many bytes at a time, and the lossy decoder one.
    let mut text = match simdutf8::basic::from_utf8(bytes) {
        Ok(text) => Cow::Borrowed(text),
        Err(_) => String::from_utf8_lossy(bytes),
    };

    let mut from = 0;
    while let Some(offset) = ESCAPE.find(&text.as_bytes()[from..]) {
        let at = from + offset;
        from = at + r"\u".len();
        if is_escaped(&text, at) {
            continue;
        }
        let Some(unit) = code_unit(&text, at) else {
            continue;
        };

        let end = at + ESCAPE_BYTES;
        if FIRST_HALVES.contains(&unit) && is_second_half(&text, end) {
            from = end + ESCAPE_BYTES;
        } else if FIRST_HALVES.contains(&unit) || SECOND_HALVES.contains(&unit) {
            text.to_mut().replace_range(at..end, r"\ufffd");
        }
    }
    text
}

/// Whether the backslash at this offset is itself escaped, and so starts no escape.
fn is_escaped(text: &str, at: usize) -> bool {
    let before = text.as_bytes()[..at].iter().rev();
    let backslashes = before.take_while(|byte| **byte == b'\\').count();
    backslashes % 2 == 1
}

/// The number in the `\u` escape at this offset.
fn code_unit(text: &str, at: usize) -> Option<u16> {
    let digits = text.get(at..at + ESCAPE_BYTES)?.strip_prefix(r"\u")?;
    u16::from_str_radix(digits, 16).ok()
}

fn is_second_half(text: &str, at: usize) -> bool {
    code_unit(text, at).is_some_and(|unit| SECOND_HALVES.contains(&unit))
}

/// The value, with any field that is nested too deeply for `serde_json` as text.
pub fn value(raw: &RawValue) -> Value {
    if let Ok(value) = serde_json::from_str(raw.get()) {
        return value;
    }

    // Raw values have no limit of depth, so the other fields can still be read one by one.
    let fields: BTreeMap<String, &RawValue> = serde_json::from_str(raw.get()).unwrap_or_default();
    fields
        .into_iter()
        .map(|(key, field)| (key, value_or_text(field)))
        .collect()
}

fn value_or_text(raw: &RawValue) -> Value {
    serde_json::from_str(raw.get()).unwrap_or_else(|_| Value::from(raw.get()))
}

/// A string as it is, and any other value as JSON.
pub fn plain(value: &Value) -> Cow<'_, str> {
    match value {
        Value::String(text) => Cow::Borrowed(text),
        other => Cow::Owned(other.to_string()),
    }
}

/// The value, indented.
pub fn pretty(value: &Value) -> String {
    format!("{value:#}")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[track_caller]
    fn check(json: &[u8], expected: &str) {
        let read: String = serde_json::from_str(&text(json)).unwrap();
        assert_eq!(read, expected);
    }

    #[test]
    fn half_characters_are_replaced_and_whole_ones_kept() {
        check(br#""a\ud83d b""#, "a\u{fffd} b");
        check(br#""\ude00""#, "\u{fffd}");
        check(br#""\ud83d\ud83d\ude00""#, "\u{fffd}😀");
        check(br#""\u00e9""#, "é");
        check(br#""\\ud83d""#, r"\ud83d");
        check(br#""\\\ud83d""#, "\\\u{fffd}");
        check(b"\"\xff\"", "\u{fffd}");
    }

    #[test]
    fn a_field_that_is_too_deep_costs_only_itself() {
        let deep = "[".repeat(200) + &"]".repeat(200);
        let raw = RawValue::from_string(format!(r#"{{"a":1,"b":{deep}}}"#)).unwrap();
        assert_eq!(value(&raw), serde_json::json!({ "a": 1, "b": deep }));
    }
}
