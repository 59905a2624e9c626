//! Edits JSON by inserting and deleting text, so that every other byte stays and each edit can be undone exactly.

use anyhow::{Context, Result, bail};
use jsonc_parser::ast::Value as Ast;
use jsonc_parser::common::{Range, Ranged};
use serde::Serialize;
use serde_json::Value;
use serde_json::ser::PrettyFormatter;

/// One step from a container to a member.
#[derive(Clone, Copy)]
pub enum Member<'a> {
    Key(&'a str),
    Index(usize),
}

/// JSON text that is known to be strict JSON.
pub struct Document {
    pub text: String,
}

/// The syntax tree, with the place of every value.
pub fn tree(text: &str) -> Result<Ast<'_>> {
    jsonc_parser::parse_to_ast(text, &Default::default(), &Default::default())?
        .value
        .context("there is no JSON value")
}

/// Of two equal keys, JavaScript takes the last.
pub fn find<'a, 'b>(ast: &'a Ast<'b>, member: Member) -> Option<(usize, &'a Ast<'b>)> {
    match (ast, member) {
        (Ast::Object(object), Member::Key(key)) => {
            let at = object
                .properties
                .iter()
                .rposition(|property| property.name.as_str() == key)?;
            Some((at, &object.properties[at].value))
        }
        (Ast::Array(array), Member::Index(at)) => {
            array.elements.get(at).map(|element| (at, element))
        }
        _ => None,
    }
}

/// A container's own range and those of its members, and the index of one of them.
struct Container {
    range: Range,
    members: Vec<Range>,
    wanted: Option<usize>,
}

impl Document {
    pub fn value(&self) -> Result<Value> {
        Ok(serde_json::from_str(&self.text)?)
    }

    fn container(&self, path: &[Member], wanted: Option<Member>) -> Result<Container> {
        let root = tree(&self.text)?;
        let ast = path
            .iter()
            .try_fold(&root, |ast, member| Some(find(ast, *member)?.1))
            .context("no such entry")?;
        let members = match ast {
            Ast::Object(object) => object.properties.iter().map(Ranged::range).collect(),
            Ast::Array(array) => array.elements.iter().map(Ranged::range).collect(),
            _ => bail!("not an object or a list"),
        };
        Ok(Container {
            range: ast.range(),
            members,
            wanted: wanted.and_then(|member| Some(find(ast, member)?.0)),
        })
    }

    fn newline(&self) -> &'static str {
        if self.text.contains("\r\n") {
            "\r\n"
        } else {
            "\n"
        }
    }

    fn indent_at(&self, offset: usize) -> &str {
        let line = &self.text[self.text[..offset].rfind('\n').map_or(0, |at| at + 1)..offset];
        &line[..line.len() - line.trim_start_matches([' ', '\t']).len()]
    }

    /// Adds a last member to the container: a property if there is a key.
    pub fn append(&mut self, path: &[Member], key: Option<&str>, value: &Value) -> Result<()> {
        let Container { range, members, .. } = self.container(path, None)?;
        let first = self
            .container(&[], None)?
            .members
            .first()
            .map(|first| self.indent_at(first.start));
        let unit = first.filter(|indent| !indent.is_empty()).unwrap_or("  ");
        let (newline, outer) = (self.newline(), self.indent_at(range.start));
        let key = key
            .map(|key| format!("{}: ", Value::from(key)))
            .unwrap_or_default();
        let indented = |indent: &str| -> Result<String> {
            let mut bytes = Vec::new();
            value.serialize(&mut serde_json::Serializer::with_formatter(
                &mut bytes,
                PrettyFormatter::with_indent(unit.as_bytes()),
            ))?;
            Ok(format!("\n{key}{}", String::from_utf8(bytes)?)
                .replace('\n', &format!("{newline}{indent}")))
        };
        let (at, text) = match members.last() {
            None => (
                range.start + 1,
                format!("{}{newline}{outer}", indented(&format!("{outer}{unit}"))?),
            ),
            Some(last) if self.text[range.start..members[0].start].contains('\n') => (
                last.end,
                format!(",{}", indented(self.indent_at(last.start))?),
            ),
            Some(last) => (last.end, format!(", {key}{value}")),
        };
        self.text.insert_str(at, &text);
        Ok(())
    }

    /// Deletes a member of the container, with the comma and the space that `append` gave it.
    pub fn delete(&mut self, path: &[Member], member: Member) -> Result<()> {
        let Container {
            range,
            members,
            wanted,
        } = self.container(path, Some(member))?;
        let at = wanted.context("no such entry")?;
        let own = members[at];
        let gone = match (at.checked_sub(1), members.get(at + 1)) {
            (Some(before), _) => members[before].end..own.end,
            (None, Some(next)) => own.start..next.start,
            (None, None) => {
                let closing = format!("{}{}", self.newline(), self.indent_at(range.start));
                range.start + 1
                    ..own.end
                        + if self.text[own.end..].starts_with(&closing) {
                            closing.len()
                        } else {
                            0
                        }
            }
        };
        self.text.replace_range(gone, "");
        Ok(())
    }
}
