//! What only the text of a JSON file tells, and its parsed value does not: the line of each entry,
//! and the keys that stand twice.

use anyhow::Result;
use jsonc_parser::ast::Value as Ast;
use jsonc_parser::common::Ranged;

use crate::settings::splice::{self, Member};

/// The syntax tree of a JSON text, with its lines.
pub struct JsonSource<'a> {
    root: Ast<'a>,
    /// The offset of each line's end.
    line_ends: Vec<usize>,
}

/// A key that an object has had before.
pub struct RepeatedKey {
    pub name: String,
    pub line: usize,
}

impl<'a> JsonSource<'a> {
    pub fn new(text: &'a str) -> Result<Self> {
        Ok(Self {
            root: splice::tree(text)?,
            line_ends: memchr::memchr_iter(b'\n', text.as_bytes()).collect(),
        })
    }

    /// The line of the entry, or of the nearest one around it that exists.
    pub fn line(&self, path: &[Member]) -> usize {
        let mut ast = &self.root;
        for member in path {
            if let Some(inner) = splice::child(ast, *member) {
                ast = inner;
            }
        }
        self.line_at(ast.range().start)
    }

    /// The repeated keys at any depth, in the order of the text.
    pub fn repeated_keys(&self) -> Vec<RepeatedKey> {
        let mut repeated = Vec::new();
        self.collect_repeated_keys(&self.root, &mut repeated);
        repeated
    }

    fn collect_repeated_keys(&self, ast: &Ast, repeated: &mut Vec<RepeatedKey>) {
        match ast {
            Ast::Array(array) => {
                for element in &array.elements {
                    self.collect_repeated_keys(element, repeated);
                }
            }
            Ast::Object(object) => {
                let mut seen = foldhash::HashSet::default();
                for property in &object.properties {
                    let name = property.name.as_str();
                    if !seen.insert(name) {
                        repeated.push(RepeatedKey {
                            name: name.into(),
                            line: self.line_at(property.range().start),
                        });
                    }
                    self.collect_repeated_keys(&property.value, repeated);
                }
            }
            _ => {}
        }
    }

    fn line_at(&self, offset: usize) -> usize {
        self.line_ends.partition_point(|end| *end < offset) + 1
    }
}
