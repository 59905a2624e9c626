//! Edits JSON by inserting and deleting text, so that every other byte stays and each edit can be
//! undone exactly.

use anyhow::{Context, Result, bail};
use jsonc_parser::ast::Value as Ast;
use jsonc_parser::common::{Range, Ranged};
use serde::Serialize;
use serde_json::Value;
use serde_json::ser::PrettyFormatter;

/// One level of indentation, for a text that shows none of its own.
const DEFAULT_INDENT: &str = "  ";
const NO_ENTRY: &str = "no such entry";

/// One step from a container, which is an object or a list, to a member. A path is a list of steps
/// from the root.
#[derive(Clone, Copy, PartialEq)]
pub enum Member<'a> {
    Key(&'a str),
    Index(usize),
}

/// The syntax tree, with the place of every value.
pub fn tree(text: &str) -> Result<Ast<'_>> {
    let parsed = jsonc_parser::parse_to_ast(text, &Default::default(), &Default::default())?;
    parsed.value.context("there is no JSON value")
}

fn value_of(ast: &Ast) -> Value {
    match ast {
        Ast::Object(object) => {
            let properties = object.properties.iter();
            let pairs = properties.map(|pair| (pair.name.as_str(), value_of(&pair.value)));
            pairs.collect()
        }
        Ast::Array(array) => array.elements.iter().map(value_of).collect(),
        Ast::StringLit(text) => text.value.as_ref().into(),
        Ast::NumberLit(number) => number.value.parse().unwrap_or_default(),
        Ast::BooleanLit(boolean) => boolean.value.into(),
        Ast::NullKeyword(_) => Value::Null,
    }
}

/// The value of one member of a container.
pub fn child<'a, 'text>(container: &'a Ast<'text>, member: Member) -> Option<&'a Ast<'text>> {
    let index = position(container, member)?;
    match container {
        Ast::Object(object) => Some(&object.properties[index].value),
        Ast::Array(array) => Some(&array.elements[index]),
        _ => None,
    }
}

/// Where a member stands among those of its container.
fn position(container: &Ast, member: Member) -> Option<usize> {
    match (container, member) {
        // Of two equal keys, JavaScript takes the last.
        (Ast::Object(object), Member::Key(key)) => object
            .properties
            .iter()
            .rposition(|property| property.name.as_str() == key),
        (Ast::Array(array), Member::Index(index)) if index < array.elements.len() => Some(index),
        _ => None,
    }
}

fn descend<'a, 'text>(root: &'a Ast<'text>, path: &[Member]) -> Result<&'a Ast<'text>> {
    let mut ast = root;
    for member in path {
        ast = child(ast, *member).context(NO_ENTRY)?;
    }
    Ok(ast)
}

/// Where a container and its members stand in the text.
struct ContainerLayout {
    /// From its opening bracket to its closing one.
    range: Range,
    /// The range of a property includes its key.
    members: Vec<Range>,
}

impl ContainerLayout {
    fn of(container: &Ast) -> Result<Self> {
        let members = match container {
            Ast::Object(object) => object.properties.iter().map(Ranged::range).collect(),
            Ast::Array(array) => array.elements.iter().map(Ranged::range).collect(),
            _ => bail!("not an object or a list"),
        };
        Ok(Self {
            range: container.range(),
            members,
        })
    }

    /// The offset after the opening bracket.
    fn inside(&self) -> usize {
        self.range.start + 1
    }
}

/// A JSON text that is being edited.
pub struct JsonDocument {
    pub text: String,
}

impl JsonDocument {
    /// The value as it is now. Comments and trailing commas are passed over, so that entries can
    /// still be taken out of a file that has got some.
    pub fn value(&self) -> Result<Value> {
        match serde_json::from_str(&self.text) {
            Ok(value) => Ok(value),
            Err(_) => Ok(value_of(&tree(&self.text)?)),
        }
    }

    /// Adds a last property to the object at `path`.
    pub fn add_property(&mut self, path: &[Member], key: &str, value: &Value) -> Result<()> {
        self.append(path, &format!("{}: ", Value::from(key)), value)
    }

    /// Adds a last element to the list at `path`.
    pub fn add_element(&mut self, path: &[Member], value: &Value) -> Result<()> {
        self.append(path, "", value)
    }

    /// Deletes a member of the container at `path`, with the comma and the white space that adding
    /// it would have brought.
    pub fn delete(&mut self, path: &[Member], member: Member) -> Result<()> {
        let root = tree(&self.text)?;
        let container = descend(&root, path)?;
        let layout = ContainerLayout::of(container)?;
        let index = position(container, member).context(NO_ENTRY)?;

        let own = layout.members[index];
        let deleted = if index > 0 {
            layout.members[index - 1].end..own.end
        } else if let Some(next) = layout.members.get(1) {
            own.start..next.start
        } else {
            // The only member takes along the line break before the closing bracket.
            let end = self.after_trailing_comma(own.end);
            let closing = self.closing_break(&layout);
            let has_break = self.text[end..].starts_with(&closing);
            let trailing = if has_break { closing.len() } else { 0 };
            layout.inside()..end + trailing
        };
        self.text.replace_range(deleted, "");
        Ok(())
    }

    /// The offset after a comma that follows `end`, or else `end`.
    fn after_trailing_comma(&self, end: usize) -> usize {
        match self.text[end..].trim_start().strip_prefix(',') {
            Some(rest) => self.text.len() - rest.len(),
            None => end,
        }
    }

    /// Adds `label` and `value` as a last member, laid out like the members before it.
    fn append(&mut self, path: &[Member], label: &str, value: &Value) -> Result<()> {
        let root = tree(&self.text)?;
        let layout = ContainerLayout::of(descend(&root, path)?)?;
        let unit = self.indent_unit(&ContainerLayout::of(&root)?);
        let member = format!("{label}{}", pretty(value, unit)?);

        let Some(last) = layout.members.last() else {
            let indent = format!("{}{unit}", self.indent_at(layout.range.start));
            let text = self.on_new_lines(&member, &indent) + &self.closing_break(&layout);
            self.text.insert_str(layout.inside(), &text);
            return Ok(());
        };

        let before_first = &self.text[layout.range.start..layout.members[0].start];
        let text = if before_first.contains('\n') {
            let indent = self.indent_at(last.start);
            format!(",{}", self.on_new_lines(&member, indent))
        } else {
            // A container that is written on one line stays on one line.
            format!(", {label}{value}")
        };
        self.text.insert_str(last.end, &text);
        Ok(())
    }

    /// Each line of `text` after a line break and `indent`.
    fn on_new_lines(&self, text: &str, indent: &str) -> String {
        let line_break = format!("{}{indent}", self.newline());
        format!("\n{text}").replace('\n', &line_break)
    }

    /// What puts a container's closing bracket under the start of the line that opens it.
    fn closing_break(&self, layout: &ContainerLayout) -> String {
        format!("{}{}", self.newline(), self.indent_at(layout.range.start))
    }

    /// One level of indentation, as the root's first member shows it.
    fn indent_unit(&self, root: &ContainerLayout) -> &str {
        root.members
            .first()
            .map(|first| self.indent_at(first.start))
            .filter(|indent| !indent.is_empty())
            .unwrap_or(DEFAULT_INDENT)
    }

    /// The white space at the start of the line that `offset` is in.
    fn indent_at(&self, offset: usize) -> &str {
        let line_start = self.text[..offset].rfind('\n').map_or(0, |end| end + 1);
        let line = &self.text[line_start..offset];
        let content = line.trim_start_matches([' ', '\t']);
        &line[..line.len() - content.len()]
    }

    fn newline(&self) -> &'static str {
        newline_of(&self.text)
    }
}

/// The line end that a text uses.
pub fn newline_of(text: &str) -> &'static str {
    if text.contains("\r\n") { "\r\n" } else { "\n" }
}

/// The value on several lines, indented by `unit` for each level.
fn pretty(value: &Value, unit: &str) -> Result<String> {
    let formatter = PrettyFormatter::with_indent(unit.as_bytes());
    let mut serializer = serde_json::Serializer::with_formatter(Vec::new(), formatter);
    value.serialize(&mut serializer)?;
    Ok(String::from_utf8(serializer.into_inner())?)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::Member::{Index, Key};
    use super::*;

    /// Adding `"n": [1]` to the object at `path` gives `after`, and deleting it `before` again.
    #[track_caller]
    fn check(before: &str, path: &[Member], after: &str) {
        let mut document = JsonDocument {
            text: before.into(),
        };
        document.add_property(path, "n", &json!([1])).unwrap();
        assert_eq!(document.text, after);

        document.delete(path, Key("n")).unwrap();
        assert_eq!(document.text, before);
    }

    #[test]
    fn a_new_member_follows_the_layout() {
        check("{}", &[], "{\n  \"n\": [\n    1\n  ]\n}");
        check(r#"{"a":0}"#, &[], r#"{"a":0, "n": [1]}"#);
        check(
            "{\n\t\"a\": 0\n}",
            &[],
            "{\n\t\"a\": 0,\n\t\"n\": [\n\t\t1\n\t]\n}",
        );
        check(
            "{\r\n \"a\": {}\r\n}",
            &[Key("a")],
            "{\r\n \"a\": {\r\n  \"n\": [\r\n   1\r\n  ]\r\n }\r\n}",
        );
    }

    #[test]
    fn of_two_equal_keys_the_last_is_edited() {
        check(
            r#"{"a": 0, "a": [{"b": 0}]}"#,
            &[Key("a"), Index(0)],
            r#"{"a": 0, "a": [{"b": 0, "n": [1]}]}"#,
        );
    }

    #[test]
    fn a_deleted_member_takes_one_comma() {
        for (before, index, after) in [
            ("[1, 2, 3]", 0, "[2, 3]"),
            ("[1, 2, 3]", 1, "[1, 3]"),
            ("[1, 2, 3]", 2, "[1, 2]"),
            ("[1]", 0, "[]"),
            ("[\n  1\n]", 0, "[]"),
        ] {
            let mut document = JsonDocument {
                text: before.into(),
            };
            document.delete(&[], Index(index)).unwrap();
            assert_eq!(document.text, after);
        }
    }

    #[test]
    fn a_wrong_path_is_an_error() {
        let mut document = JsonDocument { text: "[1]".into() };
        assert!(document.delete(&[], Index(1)).is_err());
        assert!(document.add_element(&[Key("a")], &json!(2)).is_err());
        assert!(document.add_element(&[Index(0)], &json!(2)).is_err());
    }
}
