//! A rule's values with their places in the file. Drafts come from TOML and locks from JSON; both become nodes.

use std::ops::Range;

use serde_json::Value;
use toml_edit::{Document, Item, TableLike};

use super::Problem;

/// The longest regex, glob or `runs`.
const MAX_PATTERN_BYTES: usize = 10_000;

pub struct Node {
    pub span: Range<usize>,
    pub kind: Kind,
}

pub enum Kind {
    /// A string, number or boolean.
    Scalar(Value),
    List(Vec<Node>),
    Table(Vec<Entry>),
}

pub struct Entry {
    pub key: String,
    pub key_span: Range<usize>,
    pub node: Node,
}

impl Entry {
    /// From the key to the end of the value.
    pub fn span(&self) -> Range<usize> {
        self.key_span.start..self.node.span.end.max(self.key_span.end)
    }
}

impl Node {
    pub fn from_toml(text: &str) -> Result<Self, Problem> {
        let document = Document::parse(text).map_err(|error| {
            let span = error.span().unwrap_or(0..0);
            let line = text[..text.floor_char_boundary(span.start)]
                .rsplit('\n')
                .next()
                .unwrap_or_default();
            let rest = text
                .get(span.start..)
                .and_then(|rest| rest.lines().next())
                .unwrap_or_default();
            let problem = Problem::new(&span, error.message().trim());
            match () {
                _ if line.ends_with('\\') || rest.starts_with('\\') => {
                    problem.help("put a regex in 'single quotes', where a backslash is plain")
                }
                _ if rest.contains(['“', '”', '‘', '’']) => {
                    problem.help("use straight quotes, not curly ones")
                }
                _ if rest.starts_with(|c: char| c.is_whitespace() && !c.is_ascii()) => {
                    problem.help("this is a special space; type a plain one")
                }
                _ => problem,
            }
        })?;
        Ok(Self::from_table(document.as_table(), 0..0))
    }

    fn from_table(table: &dyn TableLike, span: Range<usize>) -> Self {
        let entry = |(key, item): (&str, &Item)| {
            let key_span = table
                .key(key)
                .and_then(toml_edit::Key::span)
                .unwrap_or(0..0);
            let span = item.span().unwrap_or(key_span.clone());
            let node = match item {
                Item::Value(value) => Self::from_value(value, span),
                Item::Table(table) => Self::from_table(table, span),
                Item::ArrayOfTables(tables) => {
                    let each = tables
                        .iter()
                        .map(|table| Self::from_table(table, table.span().unwrap_or(0..0)));
                    Self {
                        span,
                        kind: Kind::List(each.collect()),
                    }
                }
                Item::None => Self {
                    span,
                    kind: Kind::Scalar(Value::Null),
                },
            };
            Entry {
                key: key.into(),
                key_span,
                node,
            }
        };
        Self {
            span,
            kind: Kind::Table(table.iter().map(entry).collect()),
        }
    }

    fn from_value(value: &toml_edit::Value, span: Range<usize>) -> Self {
        use toml_edit::Value::*;
        let kind = match value {
            String(text) => Kind::Scalar(text.value().as_str().into()),
            Integer(number) => Kind::Scalar((*number.value()).into()),
            Float(number) => Kind::Scalar((*number.value()).into()),
            Boolean(flag) => Kind::Scalar((*flag.value()).into()),
            Datetime(time) => Kind::Scalar(time.value().to_string().into()),
            Array(items) => Kind::List(
                items
                    .iter()
                    .map(|item| Self::from_value(item, item.span().unwrap_or(0..0)))
                    .collect(),
            ),
            InlineTable(table) => return Self::from_table(table, span),
        };
        Self { span, kind }
    }

    pub fn from_json(value: &Value) -> Self {
        let entry = |(key, value): (&String, _)| Entry {
            key: key.clone(),
            key_span: 0..0,
            node: Self::from_json(value),
        };
        let kind = match value {
            Value::Array(items) => Kind::List(items.iter().map(Self::from_json).collect()),
            Value::Object(fields) => Kind::Table(fields.iter().map(entry).collect()),
            scalar => Kind::Scalar(scalar.clone()),
        };
        Self { span: 0..0, kind }
    }

    pub fn to_json(&self) -> Value {
        match &self.kind {
            Kind::Scalar(value) => value.clone(),
            Kind::List(items) => items.iter().map(Self::to_json).collect(),
            Kind::Table(entries) => entries
                .iter()
                .map(|entry| (entry.key.clone(), entry.node.to_json()))
                .collect(),
        }
    }

    fn expect<'a, T>(
        &'a self,
        what: &str,
        read: impl FnOnce(&'a Value) -> Option<T>,
    ) -> Result<T, Problem> {
        let read = if let Kind::Scalar(value) = &self.kind {
            read(value)
        } else {
            None
        };
        read.ok_or_else(|| Problem::new(&self.span, format!("expected {what}")))
    }

    pub fn text(&self) -> Result<&str, Problem> {
        self.expect("a string in quotes", Value::as_str)
    }

    pub fn flag(&self) -> Result<bool, Problem> {
        self.expect("`true` or `false`, without quotes", Value::as_bool)
    }

    pub fn count(&self) -> Result<usize, Problem> {
        let in_range = |value: &Value| {
            value
                .as_u64()
                .filter(|n| (1..=10_000).contains(n))
                .map(|n| n as usize)
        };
        self.expect("a whole number from 1 to 10000, without quotes", in_range)
    }

    pub fn entries(&self) -> Result<&[Entry], Problem> {
        match &self.kind {
            Kind::Table(entries) => Ok(entries),
            _ => Err(Problem::new(
                &self.span,
                "expected a table, such as { key = \"value\" }",
            )),
        }
    }

    pub fn get(&self, key: &str) -> Option<&Entry> {
        self.entries().ok()?.iter().find(|entry| entry.key == key)
    }

    /// The items of a list, or else the one value.
    pub fn items(&self) -> &[Node] {
        if let Kind::List(items) = &self.kind {
            items
        } else {
            std::slice::from_ref(self)
        }
    }

    /// Reads one value, or each of a list that is not empty.
    pub fn each<T>(
        &self,
        read: impl FnMut(&Node) -> Result<T, Problem>,
    ) -> Result<Vec<T>, Problem> {
        if self.items().is_empty() {
            return Err(Problem::new(&self.span, "an empty list never matches"));
        }
        self.items().iter().map(read).collect()
    }

    /// Reads one pattern or several. The reader's error becomes a problem at that pattern.
    pub fn texts<T>(
        &self,
        mut read: impl FnMut(&str) -> Result<T, String>,
    ) -> Result<Vec<T>, Problem> {
        self.each(|item| {
            let pattern = match item.text()? {
                text if text.len() <= MAX_PATTERN_BYTES => read(text),
                _ => Err(format!(
                    "this is longer than the limit of {MAX_PATTERN_BYTES} bytes"
                )),
            };
            pattern.map_err(|message| Problem::new(&item.span, message))
        })
    }

    /// The value that goes with one of a few words.
    pub fn choice<T: Clone>(&self, what: &str, choices: &[(&str, T)]) -> Result<T, Problem> {
        let typed = self.text()?;
        let found = choices
            .iter()
            .find(|(word, _)| *word == typed)
            .map(|(_, value)| value.clone());
        found.ok_or_else(|| {
            Problem::unknown(
                &self.span,
                what,
                typed,
                choices.iter().map(|(word, _)| *word),
            )
        })
    }
}
