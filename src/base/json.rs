//! JSON as JavaScript writes it.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::sync::LazyLock;

use memchr::memmem::Finder;
use serde_json::Value;
use serde_json::value::RawValue;

/// The bytes as JSON text that `serde_json` accepts. JavaScript cuts strings in the middle of a character
/// and writes the half as an escape; that half becomes U+FFFD, as invalid UTF-8 does.
pub fn text(bytes: &[u8]) -> Cow<'_, str> {
    static ESCAPE: LazyLock<Finder> = LazyLock::new(|| Finder::new(br"\u"));
    // `from_utf8` checks a word at a time, and the lossy decoder a byte at a time.
    let mut text =
        str::from_utf8(bytes).map_or_else(|_| String::from_utf8_lossy(bytes), Cow::Borrowed);
    let mut from = 0;
    while let Some(at) = ESCAPE
        .find(&text.as_bytes()[from..])
        .map(|found| from + found)
    {
        from = at + 2;
        let escaped = text.as_bytes()[..at]
            .iter()
            .rev()
            .take_while(|byte| **byte == b'\\')
            .count()
            % 2
            == 1;
        match code_unit(&text, at).filter(|_| !escaped) {
            Some(0xd800..0xdc00) if matches!(code_unit(&text, at + 6), Some(0xdc00..0xe000)) => {
                from = at + 12
            }
            Some(0xd800..0xe000) => text.to_mut().replace_range(at + 2..at + 6, "fffd"),
            _ => {}
        }
    }
    text
}

fn code_unit(text: &str, at: usize) -> Option<u16> {
    u16::from_str_radix(text.get(at..at + 6)?.strip_prefix("\\u")?, 16).ok()
}

/// The value, with any field that is nested too deeply for `serde_json` as text.
pub fn value(raw: &RawValue) -> Value {
    let field =
        |raw: &RawValue| serde_json::from_str(raw.get()).unwrap_or_else(|_| Value::from(raw.get()));
    serde_json::from_str(raw.get()).unwrap_or_else(|_| {
        let fields: BTreeMap<String, &RawValue> =
            serde_json::from_str(raw.get()).unwrap_or_default();
        fields
            .into_iter()
            .map(|(key, raw)| (key, field(raw)))
            .collect()
    })
}

/// A string as it is, and any other value as JSON.
pub fn plain(value: &Value) -> Cow<'_, str> {
    value
        .as_str()
        .map_or_else(|| value.to_string().into(), Cow::Borrowed)
}

/// The value, indented.
pub fn pretty(value: &Value) -> String {
    format!("{value:#}")
}

#[cfg(test)]
mod tests {
    #[test]
    fn half_characters_are_replaced_and_whole_ones_kept() {
        let text = super::text(br#""a\ud83d b\ud83d\ude00 \\ud83d \ude00""#);
        assert_eq!(
            serde_json::from_str::<String>(&text).unwrap(),
            "a\u{fffd} b😀 \\ud83d \u{fffd}"
        );
    }
}
