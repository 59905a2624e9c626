//! The tokens that a request took.

use std::fmt;

use serde::Deserialize;
use serde::de::{Deserializer, IgnoredAny, MapAccess, Visitor};
use serde_json::value::RawValue;

/// How many of a usage's fields add up to the context's depth.
const COUNTS: usize = 4;

/// The `usage` of a message. Like its counts, it may have any shape.
#[derive(Clone, Copy, Default)]
pub struct Usage {
    /// How full the context is after the request.
    pub depth: u32,
}

/// Proxies write these counts, so one can have any shape. That must not cost the record.
#[derive(Clone, Copy, Default)]
pub struct Tokens(pub u32);

#[derive(Deserialize, PartialEq)]
#[serde(field_identifier)]
enum UsageKey {
    #[serde(
        rename = "input_tokens",
        alias = "cache_creation_input_tokens",
        alias = "cache_read_input_tokens",
        alias = "output_tokens"
    )]
    Count,
    #[serde(other)]
    Other,
}

impl Usage {
    /// Reads the usage that the JSON starts with, only as far as its counts. Most of a usage comes
    /// after them.
    pub fn from_start(json: &str) -> Option<Self> {
        let mut usage = None;
        let reader = CountReader { usage: &mut usage };
        // The error for the part that is left unread is of no interest.
        let _ = serde_json::Deserializer::from_str(json).deserialize_map(reader);
        usage
    }
}

impl<'de> Deserialize<'de> for Usage {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let json = <&RawValue>::deserialize(deserializer)?.get();
        Ok(Self::from_start(json).unwrap_or_default())
    }
}

struct CountReader<'a> {
    /// Set once the counts have been read.
    usage: &'a mut Option<Usage>,
}

impl<'de> Visitor<'de> for CountReader<'_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("counts of tokens")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut fields: A) -> Result<(), A::Error> {
        let mut depth: u32 = 0;
        let mut counts = 0;
        while counts < COUNTS
            && let Some(key) = fields.next_key::<UsageKey>()?
        {
            if key == UsageKey::Count {
                depth = depth.saturating_add(fields.next_value::<Tokens>()?.0);
                counts += 1;
            } else {
                fields.next_value::<IgnoredAny>()?;
            }
        }
        *self.usage = Some(Usage { depth });
        Ok(())
    }
}

impl<'de> Deserialize<'de> for Tokens {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let json = <&RawValue>::deserialize(deserializer)?.get();
        let number: f64 = json.trim_matches('"').parse().unwrap_or_default();
        Ok(Self(number as u32))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_start_of_a_usage_tells_what_the_whole_does() {
        for (json, depth) in [
            (r#"{"input_tokens":1,"output_tokens":"2"}"#, 3),
            (r#"{"input_tokens":null,"output_tokens":{"a":1}}"#, 0),
            (
                r#"{"input_tokens":1,"cache_creation_input_tokens":2,"cache":{"input_tokens":50},
                    "cache_read_input_tokens":3.0,"output_tokens":4,"more":[{"input_tokens":60}]}"#,
                10,
            ),
        ] {
            assert_eq!(serde_json::from_str::<Usage>(json).unwrap().depth, depth);
            assert_eq!(Usage::from_start(json).unwrap().depth, depth);
        }
        assert!(Usage::from_start(r#"{"input_tokens":1,"outp"#).is_none());
    }

    #[test]
    fn a_usage_that_is_no_object_counts_nothing() {
        for json in ["[]", "0", r#""none""#] {
            assert_eq!(serde_json::from_str::<Usage>(json).unwrap().depth, 0);
        }
    }
}
