//! The values that Claude Code insists on, and where some JSON has others.
//!
//! The knowledge is in two tables, `settings_keys.txt` and `handler_keys.txt`. A row is a path with
//! dots, and then what may stand there. In a path, `*` is every member of an object or a list.
//! Whatever no row names is taken to be accepted, so a gap never gets a good file refused.

use serde_json::Value;

use super::handler::HandlerType;
use crate::base::words;
use crate::settings::splice::Member::{self, Index, Key};

const SETTINGS_KEYS: &str = include_str!("settings_keys.txt");
const HANDLER_KEYS: &str = include_str!("handler_keys.txt");

/// The first word after the path, in the row of a key that its object cannot do without.
const REQUIRED: &str = "required";

/// A value that Claude Code refuses, or one that it misses.
pub struct Mismatch<'a> {
    pub path: Vec<Member<'a>>,
    /// `None` if the key is missing.
    found: Option<&'a Value>,
    accepted: Vec<ValueShape>,
}

/// What is refused in a settings file, outside `hooks`.
pub fn in_settings(root: &Value) -> Vec<Mismatch<'_>> {
    let rows = rows(SETTINGS_KEYS);
    rows.flat_map(|row| row.mismatches(root)).collect()
}

/// What is refused in a handler. The path of a row starts with the handler's type, or with `*`.
pub fn in_handler(entry: &Value, handler_type: HandlerType) -> Vec<Mismatch<'_>> {
    let mut found = Vec::new();
    for mut row in rows(HANDLER_KEYS) {
        let of_type = row.path.remove(0);
        if of_type == "*" || of_type == handler_type.name() {
            found.extend(row.mismatches(entry));
        }
    }
    found
}

impl Mismatch<'_> {
    /// What is wrong, as a clause.
    pub fn what(&self) -> String {
        let name = dotted(&self.path);
        match self.found {
            Some(value) => {
                let value = words::brief(&value.to_string(), 40);
                format!("`{name}` cannot be {value}")
            }
            None => format!("`{name}` is missing"),
        }
    }

    pub fn fix(&self) -> String {
        let shapes: Vec<&str> = self
            .accepted
            .iter()
            .filter_map(ValueShape::advice)
            .collect();
        format!("write {}", shapes.join(" or "))
    }
}

/// A path as a person would write it, such as `sshConfigs[0].name`.
pub fn dotted(path: &[Member]) -> String {
    let mut text = String::new();
    for member in path {
        match member {
            Key(key) if text.is_empty() => text += key,
            Key(key) => text += &format!(".{key}"),
            Index(index) => text += &format!("[{index}]"),
        }
    }
    text
}

/// The members of an object or a list. Any other value has none.
pub fn members(container: &Value) -> Vec<(Member<'_>, &Value)> {
    match container {
        Value::Object(object) => object.iter().map(|(key, v)| (Key(key), v)).collect(),
        Value::Array(list) => (0..).map(Index).zip(list).collect(),
        _ => Vec::new(),
    }
}

/// One row of a table.
struct KeyRow {
    path: Vec<&'static str>,
    is_required: bool,
    accepted: Vec<ValueShape>,
}

fn rows(table: &'static str) -> impl Iterator<Item = KeyRow> {
    let lines = table.lines().filter(|line| !line.starts_with('#'));
    lines.filter_map(KeyRow::parse)
}

impl KeyRow {
    fn parse(line: &'static str) -> Option<Self> {
        let mut words = line.split_whitespace().peekable();
        let path = words.next()?.split('.').collect();
        let is_required = words.next_if_eq(&REQUIRED).is_some();
        Some(Self {
            path,
            is_required,
            accepted: words.map(ValueShape::named).collect::<Option<_>>()?,
        })
    }

    fn mismatches<'a>(&self, root: &'a Value) -> Vec<Mismatch<'a>> {
        let mut found = Vec::new();
        self.check(Some(root), Vec::new(), &mut found);
        found
    }

    /// `value` is what stands at `path`, which is as much of the row's path as has been followed.
    fn check<'a>(
        &self,
        value: Option<&'a Value>,
        path: Vec<Member<'a>>,
        found: &mut Vec<Mismatch<'a>>,
    ) {
        match (self.path.get(path.len()), value) {
            (None, _) if !self.accepts(value) => found.push(Mismatch {
                path,
                found: value,
                accepted: self.accepted.clone(),
            }),
            (Some(&"*"), Some(container)) => {
                for (member, inner) in members(container) {
                    self.check(Some(inner), [&path[..], &[member]].concat(), found);
                }
            }
            (Some(key), Some(Value::Object(object))) => {
                self.check(object.get(*key), [&path[..], &[Key(key)]].concat(), found);
            }
            // A container of the wrong kind is the business of its own row.
            _ => {}
        }
    }

    fn accepts(&self, value: Option<&Value>) -> bool {
        match value {
            Some(value) => self.accepted.iter().any(|shape| shape.fits(value)),
            None => !self.is_required,
        }
    }
}

/// One kind of value that a key takes.
#[derive(Clone, Copy)]
enum ValueShape {
    /// Just this value, as JSON.
    Exactly(&'static str),
    Boolean,
    Number,
    Positive,
    Count,
    Fraction,
    String,
    NonEmpty,
    /// For a key that is checked only if it is a string.
    NonString,
    Url,
    Strings,
    List,
    Object,
}

impl ValueShape {
    fn named(word: &'static str) -> Option<Self> {
        Some(match word {
            "boolean" => Self::Boolean,
            "number" => Self::Number,
            "positive" => Self::Positive,
            "count" => Self::Count,
            "fraction" => Self::Fraction,
            "string" => Self::String,
            "non-empty" => Self::NonEmpty,
            "non-string" => Self::NonString,
            "url" => Self::Url,
            "strings" => Self::Strings,
            "list" => Self::List,
            "object" => Self::Object,
            _ if word.starts_with('"') || word == "null" || word == "0" => Self::Exactly(word),
            _ => return None,
        })
    }

    /// How it is recommended, if it is of any use.
    fn advice(&self) -> Option<&'static str> {
        Some(match self {
            Self::Exactly("null") => return None,
            Self::Exactly(json) => json,
            Self::Boolean => "true or false, without quotes",
            Self::Number => "a number, without quotes",
            Self::Positive => "a number above 0, without quotes",
            Self::Count => "a whole number above 0, without quotes",
            Self::Fraction => "a number above 0 and up to 1",
            Self::String => "a string",
            Self::NonEmpty => "a string that is not empty",
            Self::NonString => return None,
            Self::Url => "a full URL",
            Self::Strings => "a list of strings",
            Self::List => "a list",
            Self::Object => "an object",
        })
    }

    fn fits(self, value: &Value) -> bool {
        let number = value.as_f64();
        match self {
            // JavaScript does not tell 0 from 0.0.
            Self::Exactly("0") => number == Some(0.0),
            Self::Exactly(json) => serde_json::from_str(json).is_ok_and(|v: Value| v == *value),
            Self::Boolean => value.is_boolean(),
            Self::Number => value.is_number(),
            Self::Positive => number.is_some_and(|n| n > 0.0),
            Self::Count => number.is_some_and(|n| n > 0.0 && n.fract() == 0.0),
            Self::Fraction => number.is_some_and(|n| n > 0.0 && n <= 1.0),
            Self::String => value.is_string(),
            Self::NonEmpty => value.as_str().is_some_and(|text| !text.is_empty()),
            Self::NonString => !value.is_string(),
            Self::Url => value.as_str().is_some_and(may_be_url),
            Self::Strings => value
                .as_array()
                .is_some_and(|list| list.iter().all(Value::is_string)),
            Self::List => value.is_array(),
            Self::Object => value.is_object(),
        }
    }
}

/// Whether the text has a scheme, and for the web a host and a port that can be one. Variables are
/// not filled in before the client checks this.
fn may_be_url(text: &str) -> bool {
    let Some((scheme, rest)) = text.trim().split_once(':') else {
        return false;
    };
    let is_scheme = scheme.starts_with(|c: char| c.is_ascii_alphabetic())
        && (scheme.chars()).all(|c| c.is_ascii_alphanumeric() || "+-.".contains(c));
    if !matches!(scheme, "http" | "https") {
        return is_scheme;
    }

    let mut parts = rest.trim_start_matches('/').split(['/', '\\', '?', '#']);
    let authority = parts.next().unwrap_or_default();
    let address = authority.rsplit('@').next().unwrap_or_default();
    match address.rsplit_once(':') {
        // The colons of an IPv6 address stand within brackets.
        Some((host, port)) if !port.ends_with(']') => {
            !host.is_empty() && (port.is_empty() || port.parse::<u16>().is_ok())
        }
        _ => !address.is_empty(),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn every_row_of_the_tables_can_be_read() {
        for line in SETTINGS_KEYS.lines().chain(HANDLER_KEYS.lines()) {
            let is_row = KeyRow::parse(line).is_some_and(|row| !row.accepted.is_empty());
            assert!(is_row || line.is_empty() || line.starts_with('#'), "{line}");
        }
    }

    #[track_caller]
    fn check(root: Value, expected: &[&str]) {
        let found: Vec<String> = in_settings(&root).iter().map(Mismatch::what).collect();
        assert_eq!(found, expected);
    }

    #[test]
    fn a_mismatch_is_named_by_its_path() {
        check(json!({ "model": "a", "unknown": 1, "theme": 1 }), &[]);
        check(json!({ "cleanupPeriodDays": 30.0 }), &[]);
        check(json!({ "model": null }), &["`model` cannot be null"]);
        check(json!({ "sandbox": [] }), &["`sandbox` cannot be []"]);
        check(
            json!({ "statusLine": { "command": "a" } }),
            &["`statusLine.type` is missing"],
        );
        check(
            json!({ "enabledPlugins": { "a": true, "b": 1 } }),
            &["`enabledPlugins.b` cannot be 1"],
        );
    }

    #[test]
    fn a_url_needs_a_scheme_a_host_and_a_plain_port() {
        for url in ["https://a/b:c", "http://${HOST}/a", "http://[::1]", "a:9/b"] {
            assert!(may_be_url(url), "{url}");
        }
        for url in ["", "/a", "127.0.0.1:9", "http://", "http://a:${PORT}/b"] {
            assert!(!may_be_url(url), "{url}");
        }
    }
}
