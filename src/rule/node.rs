//! A rule's values with their places in the file. Drafts come from TOML and locks from JSON; both
//! become nodes, so that one reader serves both.

use std::ops::Range;

use serde_json::Value;
use toml_edit::{Document, Item, TableLike, TomlError};

use super::problem::Problem;
use crate::protocol::EventKind;

/// The longest regex, glob or `runs`.
const MAX_PATTERN_BYTES: usize = 10_000;
/// The largest number that a key takes.
pub const MAX_COUNT: u64 = 10_000;

/// A value of any type.
pub struct Node {
    /// Its bytes in the file. Empty for a node from JSON, which has no text to point at.
    pub span: Range<usize>,
    content: NodeContent,
}

enum NodeContent {
    /// A string, number or boolean.
    Scalar(Value),
    List(Vec<Node>),
    Table(Vec<NodeEntry>),
}

/// A key of a table, with its value.
pub struct NodeEntry {
    pub key: String,
    pub key_span: Range<usize>,
    pub node: Node,
}

impl NodeEntry {
    /// From the key to the end of the value.
    pub fn span(&self) -> Range<usize> {
        self.key_span.start..self.node.span.end.max(self.key_span.end)
    }

    fn from_toml(table: &dyn TableLike, key: &str, item: &Item) -> Self {
        let key_span = table.key(key).and_then(toml_edit::Key::span);
        let key_span = key_span.unwrap_or_default();
        // A table that only a dotted key implies has no text of its own.
        let span = item.span().unwrap_or(key_span.clone());
        let content = NodeContent::from_item(item);
        Self {
            key: key.into(),
            key_span,
            node: Node { span, content },
        }
    }

    fn from_json(key: &str, value: &Value) -> Self {
        Self {
            key: key.into(),
            key_span: 0..0,
            node: Node::from_json(value),
        }
    }
}

impl NodeContent {
    fn from_item(item: &Item) -> Self {
        match item {
            Item::None => Self::Scalar(Value::Null),
            Item::Value(value) => Self::from_value(value),
            Item::Table(table) => Self::from_table(table),
            Item::ArrayOfTables(tables) => {
                let nodes = tables.iter().map(|table| Node {
                    span: table.span().unwrap_or_default(),
                    content: Self::from_table(table),
                });
                Self::List(nodes.collect())
            }
        }
    }

    fn from_table(table: &dyn TableLike) -> Self {
        let entries = table
            .iter()
            .map(|(key, item)| NodeEntry::from_toml(table, key, item));
        Self::Table(entries.collect())
    }

    fn from_value(value: &toml_edit::Value) -> Self {
        use toml_edit::Value as Toml;
        match value {
            Toml::String(text) => Self::Scalar(text.value().as_str().into()),
            Toml::Integer(number) => Self::Scalar((*number.value()).into()),
            Toml::Float(number) => Self::Scalar((*number.value()).into()),
            Toml::Boolean(flag) => Self::Scalar((*flag.value()).into()),
            Toml::Datetime(time) => Self::Scalar(time.value().to_string().into()),
            Toml::InlineTable(table) => Self::from_table(table),
            Toml::Array(items) => {
                let nodes = items.iter().map(|item| Node {
                    span: item.span().unwrap_or_default(),
                    content: Self::from_value(item),
                });
                Self::List(nodes.collect())
            }
        }
    }
}

impl Node {
    /// The top-level table of a TOML file.
    pub fn from_toml(text: &str) -> Result<Self, Problem> {
        let document = Document::parse(text).map_err(|error| syntax_problem(text, &error))?;
        Ok(Self {
            span: 0..0,
            content: NodeContent::from_table(document.as_table()),
        })
    }

    pub fn from_json(value: &Value) -> Self {
        let content = match value {
            Value::Array(items) => NodeContent::List(items.iter().map(Self::from_json).collect()),
            Value::Object(fields) => {
                let entries = fields
                    .iter()
                    .map(|(key, value)| NodeEntry::from_json(key, value));
                NodeContent::Table(entries.collect())
            }
            scalar => NodeContent::Scalar(scalar.clone()),
        };
        Self {
            span: 0..0,
            content,
        }
    }

    pub fn to_json(&self) -> Value {
        match &self.content {
            NodeContent::Scalar(value) => value.clone(),
            NodeContent::List(items) => items.iter().map(Self::to_json).collect(),
            NodeContent::Table(entries) => json_fields(entries).into(),
        }
    }

    /// The fields of a table, as JSON.
    pub fn to_json_fields(&self) -> Result<serde_json::Map<String, Value>, Problem> {
        self.entries().map(json_fields)
    }

    fn scalar(&self) -> Option<&Value> {
        match &self.content {
            NodeContent::Scalar(value) => Some(value),
            NodeContent::List(_) | NodeContent::Table(_) => None,
        }
    }

    fn expected(&self, what: &str) -> Problem {
        Problem::new(&self.span, format!("expected {what}"))
    }

    pub fn text(&self) -> Result<&str, Problem> {
        let text = self.scalar().and_then(Value::as_str);
        text.ok_or_else(|| self.expected("a string in quotes"))
    }

    pub fn owned_text(&self) -> Result<String, Problem> {
        self.text().map(String::from)
    }

    pub fn flag(&self) -> Result<bool, Problem> {
        let flag = self.scalar().and_then(Value::as_bool);
        flag.ok_or_else(|| self.expected("`true` or `false`, without quotes"))
    }

    pub fn count(&self) -> Result<usize, Problem> {
        match self.scalar().and_then(Value::as_u64) {
            Some(count @ 1..=MAX_COUNT) => Ok(count as usize),
            _ => Err(self.expected(&format!(
                "a whole number from 1 to {MAX_COUNT}, without quotes"
            ))),
        }
    }

    pub fn event_kind(&self) -> Result<EventKind, Problem> {
        let name = self.text()?;
        EventKind::named(name)
            .ok_or_else(|| Problem::unknown(&self.span, "event", name, EventKind::names()))
    }

    /// The value that goes with one of a few words. `what` names them in the error for another.
    pub fn choice<T: Copy>(&self, what: &str, choices: &[(&str, T)]) -> Result<T, Problem> {
        let typed = self.text()?;
        if let Some((_, value)) = choices.iter().find(|(word, _)| *word == typed) {
            return Ok(*value);
        }

        let words = choices.iter().map(|(word, _)| *word);
        Err(Problem::unknown(&self.span, what, typed, words))
    }

    pub fn is_table(&self) -> bool {
        matches!(self.content, NodeContent::Table(_))
    }

    pub fn entries(&self) -> Result<&[NodeEntry], Problem> {
        match &self.content {
            NodeContent::Table(entries) => Ok(entries),
            NodeContent::Scalar(_) | NodeContent::List(_) => {
                Err(self.expected("a table, such as { key = \"value\" }"))
            }
        }
    }

    /// The entry of a table that has this key.
    pub fn get(&self, key: &str) -> Option<&NodeEntry> {
        self.entries().ok()?.iter().find(|entry| entry.key == key)
    }

    /// Reads the value under a key that a table may lack.
    pub fn optional<T>(
        &self,
        key: &str,
        read: impl FnOnce(&Node) -> Result<T, Problem>,
    ) -> Result<Option<T>, Problem> {
        self.get(key).map(|entry| read(&entry.node)).transpose()
    }

    /// The items of a list, or else the one value.
    pub fn items(&self) -> &[Node] {
        match &self.content {
            NodeContent::List(items) => items,
            NodeContent::Scalar(_) | NodeContent::Table(_) => std::slice::from_ref(self),
        }
    }

    /// Where the last of its parts ends. A table can go on under a later header.
    pub fn end(&self) -> usize {
        let last_part = match &self.content {
            NodeContent::Scalar(_) => None,
            NodeContent::List(items) => items.iter().map(Self::end).max(),
            NodeContent::Table(entries) => entries.iter().map(|entry| entry.node.end()).max(),
        };
        self.span.end.max(last_part.unwrap_or(0))
    }

    /// The items under a key of a table; none if it lacks the key.
    pub fn items_under(&self, key: &str) -> &[Node] {
        self.get(key).map_or(&[], |entry| entry.node.items())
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

    /// Reads one pattern or several. The error of `read` becomes a problem at that pattern.
    pub fn each_text<T>(
        &self,
        mut read: impl FnMut(&str) -> Result<T, String>,
    ) -> Result<Vec<T>, Problem> {
        self.each(|item| {
            let text = item.text()?;
            if text.len() > MAX_PATTERN_BYTES {
                let message = format!("this is longer than the limit of {MAX_PATTERN_BYTES} bytes");
                return Err(Problem::new(&item.span, message));
            }
            read(text).map_err(|message| Problem::new(&item.span, message))
        })
    }

    /// One pattern or several, as they are written.
    pub fn texts(&self) -> Result<Vec<String>, Problem> {
        self.each_text(|text| Ok(text.to_owned()))
    }
}

fn json_fields(entries: &[NodeEntry]) -> serde_json::Map<String, Value> {
    entries
        .iter()
        .map(|entry| (entry.key.clone(), entry.node.to_json()))
        .collect()
}

fn syntax_problem(text: &str, error: &TomlError) -> Problem {
    let span = error.span().unwrap_or_default();
    let problem = Problem::new(&span, error.message().trim());
    match syntax_help(text, span.start) {
        Some(help) => problem.help(help),
        None => problem,
    }
}

/// The likely fix for a TOML error at this byte. The parser's own message does not name the
/// mistakes that come from pasting a regex, or text from a word processor.
fn syntax_help(text: &str, at: usize) -> Option<&'static str> {
    let before = &text[..text.floor_char_boundary(at)];
    let after = text.get(at..).unwrap_or_default();
    let rest_of_line = after.lines().next().unwrap_or_default();

    if before.ends_with('\\') || rest_of_line.starts_with('\\') {
        Some("put a regex in 'single quotes', where a backslash is plain")
    } else if rest_of_line.contains(['“', '”', '‘', '’']) {
        Some("use straight quotes, not curly ones")
    } else if rest_of_line.starts_with(|c: char| c.is_whitespace() && !c.is_ascii()) {
        Some("this is a special space; type a plain one")
    } else {
        None
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[track_caller]
    fn check(text: &str, help: &str) {
        let problem = Node::from_toml(text).err().expect("it is not TOML");
        let given = problem.help.unwrap_or_default();
        assert!(given.contains(help), "{given}");
    }

    #[test]
    fn a_syntax_error_names_its_likely_cause() {
        check(r#"command = "\d+""#, "single quotes");
        check("on = “Stop”", "straight quotes");
        check("on =\u{a0}\"Stop\"", "special space");
    }

    #[test]
    fn json_keeps_the_values_and_the_order_of_the_toml() {
        let toml = "b = [1, 'x']\na.c = true\n[[d]]\ne = { f = 0.5 }";
        let json = Node::from_toml(toml).unwrap().to_json();
        let expected = r#"{"b":[1,"x"],"a":{"c":true},"d":[{"e":{"f":0.5}}]}"#;
        assert_eq!(json.to_string(), expected);
        assert_eq!(Node::from_json(&json).to_json(), json);
    }
}
