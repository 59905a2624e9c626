//! Turns the `hooks` of some front matter into JSON, with every entry on the line that it had.
//!
//! That JSON is then read as any settings file is. Only the YAML that people write there is known:
//! maps and lists in both styles, and scalars. Anchors, tags and the like are refused.

use serde_json::Value;

/// More than any hook needs, and little enough for the stack.
const MAX_DEPTH: usize = 32;

/// The line, from 1, that could not be followed.
#[derive(Debug, PartialEq)]
pub struct UnknownYaml(pub usize);

/// `lines` are those of the file up to the end of the entry, and `start` is the index of its first.
pub fn entry_to_json(lines: &[&str], start: usize) -> Result<String, UnknownYaml> {
    let mut converter = YamlConverter {
        lines: lines.iter().map(|line| (*line).to_owned()).collect(),
        at: start,
        json: String::new(),
        json_line: 0,
        depth: 0,
    };
    converter.block()?;
    match converter.next_indent() {
        None => Ok(converter.json),
        Some(_) => Err(converter.unknown()),
    }
}

struct YamlConverter {
    lines: Vec<String>,
    /// The index of the line that is being read.
    at: usize,
    json: String,
    /// The index of the line that `json` has reached.
    json_line: usize,
    depth: usize,
}

impl YamlConverter {
    /// The map, list or scalar that starts on the next line with content.
    fn block(&mut self) -> Result<(), UnknownYaml> {
        let indent = self.next_indent().ok_or(self.unknown())?;
        if self.depth == MAX_DEPTH {
            return Err(self.unknown());
        }

        self.depth += 1;
        let content = self.content();
        if is_item(&content) {
            self.list(indent)?;
        } else if split_key(&content).is_some() {
            self.map(indent)?;
        } else {
            self.value(&content, indent.saturating_sub(1))?;
        }
        self.depth -= 1;
        Ok(())
    }

    fn list(&mut self, indent: usize) -> Result<(), UnknownYaml> {
        let mut separator = "[";
        while self.next_indent() == Some(indent) && is_item(&self.content()) {
            self.emit(separator);
            separator = ",";
            // Without its dash, the item is a block that is indented further.
            self.lines[self.at].replace_range(indent..=indent, " ");
            if self.next_indent().is_some_and(|inner| inner > indent) {
                self.block()?;
            } else {
                self.json += "null";
            }
        }
        self.json += "]";
        Ok(())
    }

    fn map(&mut self, indent: usize) -> Result<(), UnknownYaml> {
        let mut separator = "{";
        while self.next_indent() == Some(indent) {
            let content = self.content();
            let (key, rest) = split_key(&content).ok_or(self.unknown())?;
            self.emit(&format!("{separator}{}:", Value::from(key)));
            separator = ",";

            if !rest.is_empty() && !rest.starts_with('#') {
                self.value(rest, indent)?;
                continue;
            }
            self.at += 1;
            match self.next_indent() {
                Some(inner) if inner > indent => self.block()?,
                // A list may stand at the depth of its key.
                Some(inner) if inner == indent && is_item(&self.content()) => self.block()?,
                _ => self.json += "null",
            }
        }
        self.json += "}";
        Ok(())
    }

    /// The value that starts with `first`, and goes on over the lines deeper than `indent`.
    fn value(&mut self, first: &str, indent: usize) -> Result<(), UnknownYaml> {
        let unknown = self.unknown();
        self.emit("");
        self.at += 1;
        let mut more = Vec::new();
        while let Some(line) = self.lines.get(self.at)
            && (line.trim().is_empty() || indent_of(line) > indent)
        {
            more.push(line.trim());
            self.at += 1;
        }

        let value = if first.starts_with('|') {
            more.join("\n").trim_end().into()
        } else if first.starts_with('>') {
            more.join(" ").trim_end().into()
        } else {
            let text = format!("{first}\n{}", more.join("\n"));
            let mut rest = text.as_str();
            let value = inline(&mut rest, 0).filter(|_| after_comments(rest).is_empty());
            value.ok_or(unknown)?
        };
        self.json += &value.to_string();
        Ok(())
    }

    /// Moves to the next line with content, and gives its indentation.
    fn next_indent(&mut self) -> Option<usize> {
        while after_comments(self.lines.get(self.at)?).is_empty() {
            self.at += 1;
        }
        Some(indent_of(&self.lines[self.at]))
    }

    fn content(&self) -> String {
        let line = self.lines[self.at].trim_start_matches(' ');
        line.trim_end().into()
    }

    fn emit(&mut self, text: &str) {
        self.json += &"\n".repeat(self.at - self.json_line);
        self.json_line = self.at;
        self.json += text;
    }

    fn unknown(&self) -> UnknownYaml {
        UnknownYaml(self.at + 1)
    }
}

fn indent_of(line: &str) -> usize {
    line.len() - line.trim_start_matches(' ').len()
}

fn is_item(content: &str) -> bool {
    content == "-" || content.starts_with("- ")
}

/// The key of a line such as `key: value`, and what follows it.
fn split_key(content: &str) -> Option<(&str, &str)> {
    let (key, rest) = content.split_once(':')?;
    let key = key.trim_end_matches(' ').trim_matches(['"', '\'']);
    let is_name = key.chars().all(|c| c.is_alphanumeric() || "_-".contains(c));
    (is_name && (rest.is_empty() || rest.starts_with([' ', '\t']))).then(|| (key, rest.trim()))
}

fn after_comments(text: &str) -> &str {
    let mut text = text.trim_start();
    while text.starts_with('#') {
        text = text.split_once('\n').unwrap_or_default().1.trim_start();
    }
    text
}

/// Takes a scalar, or a collection in brackets, from the start of `rest`. `depth` counts the
/// brackets around it.
fn inline(rest: &mut &str, depth: usize) -> Option<Value> {
    *rest = after_comments(rest);
    match rest.chars().next()? {
        '[' | '{' if depth < MAX_DEPTH => collection(rest, depth + 1),
        quote @ ('"' | '\'') => quoted(rest, quote),
        '[' | '{' | '&' | '*' | '!' | '\t' => None,
        _ => plain(rest, depth),
    }
}

fn collection(rest: &mut &str, depth: usize) -> Option<Value> {
    let is_map = rest.starts_with('{');
    let end = if is_map { '}' } else { ']' };
    *rest = after_comments(&rest[1..]);

    let mut map = serde_json::Map::new();
    let mut list = Vec::new();
    while !rest.starts_with(end) {
        let item = inline(rest, depth)?;
        if is_map {
            *rest = rest.trim_start().strip_prefix(':')?;
            map.insert(item.as_str()?.into(), inline(rest, depth)?);
        } else {
            list.push(item);
        }
        *rest = after_comments(rest);
        if !rest.starts_with(end) {
            *rest = after_comments(rest.strip_prefix(',')?);
        }
    }
    *rest = &rest[1..];
    Some(if is_map { map.into() } else { list.into() })
}

fn quoted(rest: &mut &str, quote: char) -> Option<Value> {
    let mut chars = rest[1..].chars();
    let mut text = String::new();
    loop {
        match chars.next()? {
            '\'' if quote == '\'' && chars.as_str().starts_with('\'') => text.push(chars.next()?),
            '\\' if quote == '"' => text.push(match chars.next()? {
                'n' => '\n',
                't' => '\t',
                same @ ('"' | '\\' | '/') => same,
                _ => return None,
            }),
            '\n' => text.push(' '),
            c if c == quote => break,
            c => text.push(c),
        }
    }
    *rest = chars.as_str();
    Some(text.into())
}

fn plain(rest: &mut &str, depth: usize) -> Option<Value> {
    let ends: &[&str] = match depth {
        0 => &[" #", "\n#", ":\n"],
        _ => &[" #", "\n#", ":\n", ": ", ",", "]", "}"],
    };
    let end = ends.iter().filter_map(|end| rest.find(end)).min();
    let (text, after) = rest.split_at(end.unwrap_or(rest.len()));
    // A key on a later line is indented wrongly, and no part of this text.
    if text.lines().skip(1).any(|line| split_key(line).is_some()) {
        return None;
    }
    *rest = after;

    let text = text.trim().replace('\n', " ");
    match serde_json::from_str(&text) {
        Ok(value @ (Value::Null | Value::Bool(_) | Value::Number(_))) => Some(value),
        _ => Some(text.into()),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn convert(yaml: &str) -> Result<String, UnknownYaml> {
        entry_to_json(&yaml.lines().collect::<Vec<_>>(), 0)
    }

    #[track_caller]
    fn check(yaml: &str, expected: Value) {
        let found: Value = serde_json::from_str(&convert(yaml).unwrap()).unwrap();
        assert_eq!(found["a"], expected);
    }

    #[test]
    fn maps_and_lists() {
        check(
            "a:\n  - b: 1\n    c:\n  - d",
            json!([{"b": 1, "c": null}, "d"]),
        );
        check(
            "a: # note\n- b\n\n# note\n-\n  c: true",
            json!(["b", {"c": true}]),
        );
        check(
            "a: [{b: c d, \"e\":[1,]},\n  'f']",
            json!([{"b": "c d", "e": [1]}, "f"]),
        );
    }

    #[test]
    fn scalars() {
        check("a: $X/é.sh a#b # note", json!("$X/é.sh a#b"));
        check(r#"a: "\"$X\"/b # c""#, json!("\"$X\"/b # c"));
        check("a: 'it''s\n  5'", json!("it's 5"));
        check("a: |\n  # b\n  c: d\n", json!("# b\nc: d"));
        check("a: >-\n  b\n  c", json!("b c"));
    }

    #[test]
    fn entries_keep_their_lines() {
        let json = convert("a:\n  b: |\n    x\n\n  c: 1").unwrap();
        assert_eq!(json.lines().nth(4), Some(r#","c":1}}"#));
    }

    #[test]
    fn what_is_not_known_is_refused_with_its_line() {
        for yaml in [
            "a:\n  b: *c",
            "a:\n  b: \"$X\"/c.sh",
            "a:\n  b: [c",
            "a:\n\tb: c",
            "a:\n  b: c\n    d: e",
        ] {
            assert_eq!(convert(yaml), Err(UnknownYaml(2)), "{yaml}");
        }
    }
}
