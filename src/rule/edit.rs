//! Changes to a rule's text that keep its comments and layout.

use anyhow::{Context, Result};
use serde::Serialize;
use serde_json::{Value, json};
use toml_edit::{ArrayOfTables, DocumentMut, Item, Table, TableLike};

fn edit(text: &str, change: impl FnOnce(&mut DocumentMut)) -> Result<String> {
    let mut document: DocumentMut = text.parse().context("the file is not valid TOML")?;
    change(&mut document);
    Ok(document.to_string())
}

/// Values as a rule file spells them: one alone, several as a list, and none as null.
pub fn one_or_all(all: &[impl Serialize]) -> Value {
    if all.len() > 1 {
        json!(all)
    } else {
        json!(all.first())
    }
}

/// A value as TOML. A null, which TOML lacks, is left out.
pub fn toml(value: &Value) -> toml_edit::Value {
    match value {
        Value::Null => "".into(),
        Value::Bool(flag) => (*flag).into(),
        Value::Number(number) => number
            .as_i64()
            .map_or_else(|| number.as_f64().unwrap_or(0.0).into(), Into::into),
        Value::String(text) => text.as_str().into(),
        Value::Array(items) => items.iter().map(toml).collect(),
        Value::Object(fields) => fields
            .iter()
            .filter(|(_, value)| !value.is_null())
            .map(|(key, value)| (key.as_str(), toml(value)))
            .collect(),
    }
}

fn table(fields: &Value) -> Table {
    let mut table = toml(fields)
        .as_inline_table()
        .cloned()
        .unwrap_or_default()
        .into_table();
    if let Some(steps) = table
        .get_mut("after")
        .and_then(Item::as_array_mut)
        .filter(|steps| steps.len() > 1)
    {
        steps
            .iter_mut()
            .for_each(|step| step.decor_mut().set_prefix("\n    "));
        steps.set_trailing_comma(true);
        steps.set_trailing("\n");
    }
    table
}

fn put(table: &mut dyn TableLike, key: &str, value: &Value) {
    let mut new = toml(value);
    match table.get_mut(key).and_then(Item::as_value_mut) {
        Some(old) => {
            *new.decor_mut() = old.decor().clone();
            *old = new;
        }
        None => drop(table.insert(key, new.into())),
    }
}

/// The tables under a key, whichever way they are written.
fn tables_mut(item: &mut Item) -> Vec<&mut dyn TableLike> {
    match item {
        Item::ArrayOfTables(tables) => tables
            .iter_mut()
            .map(|table| table as &mut dyn TableLike)
            .collect(),
        Item::Value(toml_edit::Value::Array(items)) => items
            .iter_mut()
            .filter_map(|item| Some(item.as_inline_table_mut()? as &mut dyn TableLike))
            .collect(),
        other => other.as_table_like_mut().into_iter().collect(),
    }
}

/// Sets a top-level key.
pub fn set(text: &str, key: &str, value: &Value) -> Result<String> {
    edit(text, |document| put(document.as_table_mut(), key, value))
}

/// Removes a top-level key.
pub fn unset(text: &str, key: &str) -> Result<String> {
    edit(text, |document| drop(document.remove(key)))
}

/// In each `[when]`, puts a condition in place of the one called `old`. Without `old`, adds it.
pub fn set_when(text: &str, old: Option<&str>, key: &str, value: &Value) -> Result<String> {
    if !text.parse::<DocumentMut>()?.contains_key("when") {
        return add_table(text, "when", &Value::from_iter([(key, value.clone())]));
    }
    edit(text, |document| {
        for table in document.get_mut("when").map(tables_mut).unwrap_or_default() {
            match old {
                Some(old) if !table.contains_key(old) => {}
                Some(old) if old != key => {
                    let comment = table
                        .key(old)
                        .map(|old| old.leaf_decor().clone())
                        .unwrap_or_default();
                    let item = table.remove(old).unwrap_or_default();
                    table.insert(key, item);
                    put(table, key, value);
                    table
                        .key_mut(key)
                        .into_iter()
                        .for_each(|mut new| *new.leaf_decor_mut() = comment.clone());
                }
                _ => put(table, key, value),
            }
        }
    })
}

/// Adds one more `[when]`, `[unless]` or `[[test]]`, after those that are there.
pub fn add_table(text: &str, key: &str, fields: &Value) -> Result<String> {
    edit(text, |document| {
        let last_position = |item: &Item| {
            item.as_array_of_tables()
                .and_then(|all| all.iter().last())
                .or(item.as_table())?
                .position()
        };
        let before: &[&str] = if key == "when" {
            &["when"]
        } else {
            &["when", "unless"]
        };
        let mut new = table(fields);
        let position = before
            .iter()
            .filter_map(|key| last_position(document.get(key)?))
            .max()
            .unwrap_or(0);
        new.set_position(Some(if key == "test" { isize::MAX } else { position }));
        let mut tables = match document.remove(key).map(Item::into_array_of_tables) {
            None if key != "test" => return drop(document.insert(key, Item::Table(new))),
            Some(Ok(tables)) => tables,
            Some(Err(one)) => one.into_table().into_iter().collect(),
            None => ArrayOfTables::new(),
        };
        tables.push(new);
        document.insert(key, Item::ArrayOfTables(tables));
    })
}

/// Removes the test that came from a mark on this event.
pub fn remove_mark(text: &str, id: &str) -> Result<String> {
    edit(text, |document| {
        if let Some(tests) = document
            .get_mut("test")
            .and_then(Item::as_array_of_tables_mut)
        {
            tests.retain(|test| test.get("id").and_then(Item::as_str) != Some(id));
        }
    })
}

/// A whole rule, from its definition and tests.
pub fn write(rule: &Value) -> String {
    let mut document = DocumentMut::new();
    for (key, value) in rule
        .as_object()
        .into_iter()
        .flatten()
        .filter(|(_, value)| !value.is_null())
    {
        document[key] = match (key.as_str(), value) {
            ("when" | "unless" | "test", Value::Array(tables)) => {
                Item::ArrayOfTables(tables.iter().map(table).collect())
            }
            ("when" | "unless", _) => Item::Table(table(value)),
            _ => toml(value).into(),
        };
    }
    document.to_string()
}
