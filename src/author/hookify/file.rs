//! Reads a hookify file: front matter that only looks like YAML, and then the message.

use std::collections::BTreeMap;

use anyhow::{Context, Result};

pub type Fields<'a> = BTreeMap<&'a str, &'a str>;

/// The values keep their quotes, which `unquoted` takes off.
#[derive(Default)]
pub struct HookifyFile<'a> {
    keys: Fields<'a>,
    pub conditions: Vec<Fields<'a>>,
    pub message: &'a str,
}

impl<'a> HookifyFile<'a> {
    pub fn parse(text: &'a str) -> Result<Self> {
        let (front_matter, message) = text
            .strip_prefix("---")
            .and_then(|rest| rest.split_once("\n---"))
            .context("it has no front matter between `---` lines")?;
        let mut file = Self {
            message: message.trim(),
            ..Self::default()
        };

        let mut last_key = "";
        for line in front_matter.lines() {
            let content = line.trim();
            if content.is_empty() || content.starts_with('#') {
                continue;
            }
            if !line.starts_with([' ', '\t', '-']) {
                let (key, value) = pair(content)?;
                file.keys.insert(key, value);
                last_key = key;
            } else if last_key == "conditions" {
                file.add_condition_line(content)?;
            }
        }
        Ok(file)
    }

    fn add_condition_line(&mut self, line: &'a str) -> Result<()> {
        let item = line.strip_prefix('-');
        if item.is_some() || self.conditions.is_empty() {
            self.conditions.push(Fields::new());
        }
        // An item may have all its keys on one line, with commas between them.
        let parts = match item {
            Some(item) if item.contains(", operator:") => item.splitn(3, ',').collect(),
            _ => vec![item.unwrap_or(line)],
        };
        let pairs = parts.into_iter().map(pair).collect::<Result<Vec<_>>>()?;
        if let Some(condition) = self.conditions.last_mut() {
            condition.extend(pairs);
        }
        Ok(())
    }

    /// The value as it is written. An empty one counts as missing.
    pub fn raw(&self, key: &str) -> Option<&'a str> {
        let value = self.keys.get(key).copied();
        value.filter(|value| !unquoted(value).is_empty())
    }

    pub fn get(&self, key: &str) -> Option<&'a str> {
        self.raw(key).map(unquoted)
    }
}

fn pair(line: &str) -> Result<(&str, &str)> {
    let (key, value) = line
        .split_once(':')
        .with_context(|| format!("`{}` is not a key with a value", line.trim()))?;
    Ok((key.trim(), value.trim()))
}

pub fn unquoted(value: &str) -> &str {
    ['"', '\'']
        .into_iter()
        .find_map(|quote| value.strip_prefix(quote)?.strip_suffix(quote))
        .unwrap_or(value)
}
