//! Changes to a rule's text that keep its comments and layout. New values are given as JSON.
//!
//! No edit loses a comment, not even one on what it removes.

mod comments;
mod list;

use anyhow::{Context, Result, ensure};
use serde::Serialize;
use serde_json::{Value, json};
use toml_edit::{Array, ArrayOfTables, DocumentMut, Item, Table, TableLike};

/// Tables are written in the order of their positions, and this one comes after any other.
const END_OF_FILE: isize = isize::MAX;
/// The key of a test that a mark never writes, so that it is the user's own.
const TEST_NAME: &str = "name";

/// Sets a top-level key.
pub fn set(text: &str, key: &str, value: &Value) -> Result<String> {
    let mut document = parse(text)?;
    set_value(document.as_table_mut(), key, toml(value));
    Ok(edited_text(&document, text))
}

/// Removes a top-level key.
pub fn unset(text: &str, key: &str) -> Result<String> {
    let mut document = parse(text)?;
    document.remove(key);
    Ok(edited_text(&document, text))
}

/// In each `[when]`, puts a condition in place of the one called `old`. Without `old`, adds it.
/// A rule without a `[when]` gets one.
pub fn set_when(text: &str, old: Option<&str>, key: &str, value: &Value) -> Result<String> {
    let mut document = parse(text)?;
    let Some(when) = document.get_mut("when") else {
        return add_table(text, RuleTable::When, &json!({ key: value }));
    };

    for table in tables_mut(when) {
        if let Some(old) = old {
            if !table.contains_key(old) {
                continue;
            }
            ensure!(
                old == key || !table.contains_key(key),
                "the rule has both `{old}` and `{key}`"
            );
            rename_key(table, old, key);
        }
        set_value(table, key, toml(value));
    }
    Ok(edited_text(&document, text))
}

/// The tables of which a rule file can have several.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum RuleTable {
    When,
    Unless,
    Test,
}

impl RuleTable {
    fn key(self) -> &'static str {
        match self {
            Self::When => "when",
            Self::Unless => "unless",
            Self::Test => "test",
        }
    }
}

/// Adds one more `[when]`, `[unless]` or `[[test]]`, after those that are there. If they are
/// written inline, so is the new one.
pub fn add_table(text: &str, kind: RuleTable, fields: &Value) -> Result<String> {
    let mut document = parse(text)?;
    match document.get_mut(kind.key()) {
        Some(Item::Value(inline)) => add_inline(inline, toml(fields)),
        _ => add_with_header(&mut document, kind, to_table(fields)),
    }
    Ok(edited_text(&document, text))
}

fn add_inline(existing: &mut toml_edit::Value, table: toml_edit::Value) {
    if let Some(tables) = existing.as_array_mut() {
        list::push(tables, table);
        return;
    }
    let mut both: toml_edit::Value = Array::from_iter([existing.clone().decorated("", "")]).into();
    add_inline(&mut both, table);
    *both.decor_mut() = existing.decor().clone();
    *existing = both;
}

fn add_with_header(document: &mut DocumentMut, kind: RuleTable, mut table: Table) {
    let key = kind.key();
    let position = position_for_new(document, key);
    table.set_position(Some(position));

    // The comments at the end of the file are about what stands above them.
    let ending = document.trailing().as_str().unwrap_or_default().trim_end();
    if position == END_OF_FILE && !ending.is_empty() {
        table.decor_mut().set_prefix(format!("{ending}\n\n"));
        document.set_trailing("");
    }

    let item = match document.remove(key) {
        // A first `[when]` or `[unless]` is a plain table, but tests are always a list.
        None if kind != RuleTable::Test => Item::Table(table),
        existing => {
            let mut tables = into_list_of_tables(existing.unwrap_or_default(), position);
            tables.push(table);
            Item::ArrayOfTables(tables)
        }
    };
    document.insert(key, item);
}

/// Writes the test of a mark on the step with this key. It takes the place of an earlier one, whose
/// name and comments stay.
pub fn set_mark(text: &str, key: u64, fields: &Value) -> Result<String> {
    let mut document = parse(text)?;
    let tests = document.get_mut("test").map(tables_mut).unwrap_or_default();
    let mut marked: Vec<_> = tests.into_iter().filter(|old| has_id(*old, key)).collect();
    if marked.is_empty() {
        return add_table(text, RuleTable::Test, fields);
    }

    let new = to_table(fields);
    for test in &mut marked {
        replace_fields(*test, &new);
    }
    Ok(edited_text(&document, text))
}

fn replace_fields(test: &mut dyn TableLike, new: &Table) {
    let old_keys: Vec<String> = test.iter().map(|(key, _)| key.to_owned()).collect();
    for key in old_keys {
        if key != TEST_NAME && !new.contains_key(&key) {
            test.remove(&key);
        }
    }
    for (key, item) in new {
        if let Some(value) = item.as_value() {
            set_value(test, key, value.clone());
        }
    }
}

/// Removes the test that came from a mark on the step with this key, however tests are written.
pub fn remove_mark(text: &str, key: u64) -> Result<String> {
    let mut document = parse(text)?;
    match document.get_mut("test") {
        Some(Item::ArrayOfTables(tests)) => tests.retain(|test| !has_id(test, key)),
        Some(Item::Value(toml_edit::Value::Array(tests))) => {
            list::retain(tests, |test| {
                !test.as_inline_table().is_some_and(|test| has_id(test, key))
            });
            if tests.is_empty() {
                document.remove("test");
            }
        }
        Some(single) if single.as_table_like().is_some_and(|test| has_id(test, key)) => {
            document.remove("test");
        }
        Some(_) | None => {}
    }
    Ok(edited_text(&document, text))
}

fn has_id(test: &dyn TableLike, key: u64) -> bool {
    let id = test.get("id").and_then(Item::as_str);
    id.is_some_and(|id| u64::from_str_radix(id, 16) == Ok(key))
}

/// The text of a whole rule, from its definition and tests.
pub fn write(rule: &Value) -> String {
    let mut document = DocumentMut::new();
    for (key, value) in fields_with_values(rule) {
        document[key] = match (key, value) {
            ("when" | "unless" | "test", Value::Array(tables)) => {
                Item::ArrayOfTables(tables.iter().map(to_table).collect())
            }
            ("when" | "unless", _) => Item::Table(to_table(value)),
            _ => Item::Value(toml(value)),
        };
    }
    document.to_string()
}

/// Values as a rule file spells them: one alone, several as a list, and none as null.
pub fn one_or_all(all: &[impl Serialize]) -> Value {
    match all {
        [] => Value::Null,
        [one] => json!(one),
        several => json!(several),
    }
}

/// A value as TOML, which has no null: a null field is left out, and any other null is `""`.
pub fn toml(value: &Value) -> toml_edit::Value {
    match value {
        Value::Null => "".into(),
        Value::Bool(flag) => (*flag).into(),
        Value::Number(number) => match number.as_i64() {
            Some(integer) => integer.into(),
            None => number.as_f64().unwrap_or_default().into(),
        },
        Value::String(text) => text.as_str().into(),
        Value::Array(items) => items.iter().map(toml).collect(),
        Value::Object(_) => fields_with_values(value)
            .map(|(key, value)| (key, toml(value)))
            .collect(),
    }
}

fn parse(text: &str) -> Result<DocumentMut> {
    text.parse().context("the file is not valid TOML")
}

fn edited_text(document: &DocumentMut, before: &str) -> String {
    comments::restore(before, document.to_string())
}

/// The fields of an object that are not null.
fn fields_with_values(object: &Value) -> impl Iterator<Item = (&str, &Value)> {
    let fields = object.as_object().into_iter().flatten();
    fields
        .filter(|(_, value)| !value.is_null())
        .map(|(key, value)| (key.as_str(), value))
}

/// An object as a table with a header of its own.
fn to_table(fields: &Value) -> Table {
    let mut table = match toml(fields) {
        toml_edit::Value::InlineTable(inline) => inline.into_table(),
        _ => Table::new(),
    };
    // The history of a test is too long for one line.
    if let Some(steps) = table.get_mut("after").and_then(Item::as_array_mut)
        && steps.len() > 1
    {
        put_each_on_a_line(steps);
    }
    table
}

fn put_each_on_a_line(items: &mut Array) {
    for item in items.iter_mut() {
        item.decor_mut().set_prefix("\n    ");
    }
    items.set_trailing_comma(true);
    items.set_trailing("\n");
}

/// Sets a key, and keeps the spacing and the comment around a value that it had.
fn set_value(table: &mut dyn TableLike, key: &str, mut new: toml_edit::Value) {
    let Some(old) = table.get_mut(key).and_then(Item::as_value_mut) else {
        table.insert(key, new.into());
        return;
    };

    if let Some(list) = old.as_array_mut()
        && let Some(wanted) = new.as_array()
        && wanted.iter().all(toml_edit::Value::is_str)
    {
        list::set_strings(list, wanted);
    } else {
        *new.decor_mut() = old.decor().clone();
        *old = new;
    }
}

/// Moves a value to another key, with the comment above it.
fn rename_key(table: &mut dyn TableLike, old: &str, new: &str) {
    // Taking the key out would move it to the end of the table.
    if old == new {
        return;
    }

    let comment = table.key(old).map(|key| key.leaf_decor().clone());
    let item = table.remove(old).unwrap_or_default();
    table.insert(new, item);
    if let Some(mut key) = table.key_mut(new) {
        *key.leaf_decor_mut() = comment.unwrap_or_default();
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
            .filter_map(toml_edit::Value::as_inline_table_mut)
            .map(|table| table as &mut dyn TableLike)
            .collect(),
        single => single.as_table_like_mut().into_iter().collect(),
    }
}

/// The table or tables under a key as `[[key]]`, which has room for one more. One that was written
/// with dotted keys gets its header at `position`.
fn into_list_of_tables(item: Item, position: isize) -> ArrayOfTables {
    // Unlike `[when]`, `[[when]]` has to stand before `[when.seen]`.
    let first = positions(&item).into_iter().min();
    match item {
        Item::ArrayOfTables(tables) => tables,
        Item::Table(mut table) => {
            table.set_dotted(false);
            table.set_position(first.or(Some(position)));
            ArrayOfTables::from_iter([table])
        }
        Item::None | Item::Value(_) => ArrayOfTables::new(),
    }
}

/// Where a new table goes, so that the file reads `when`, `unless`, `test`. Of two tables with one
/// position, the newer is written later.
fn position_for_new(document: &DocumentMut, key: &str) -> isize {
    let follows: &[&str] = match key {
        "test" => return END_OF_FILE,
        "when" => &["when"],
        _ => &["when", "unless"],
    };
    let earlier = follows.iter().filter_map(|key| document.get(key));
    earlier.flat_map(positions).max().unwrap_or(0)
}

/// The positions of the tables under a key, at any depth. An inline or dotted table has none.
fn positions(item: &Item) -> Vec<isize> {
    let tables = match item {
        Item::Table(table) => vec![table],
        Item::ArrayOfTables(tables) => tables.iter().collect(),
        Item::None | Item::Value(_) => Vec::new(),
    };

    let mut found = Vec::new();
    for table in tables {
        found.extend(table.position());
        found.extend(table.iter().flat_map(|(_, inner)| positions(inner)));
    }
    found
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Checks the edited text, leaving its blank lines aside.
    #[track_caller]
    fn check(edited: Result<String>, expected: &str) {
        let edited = edited.unwrap();
        let lines: Vec<&str> = edited.lines().filter(|line| !line.is_empty()).collect();
        assert_eq!(lines.join("\n"), expected);
    }

    #[test]
    fn a_top_level_key_is_set_in_place() {
        let text = "a = 1 # why\n[when]\nb = 2\n";
        check(set(text, "a", &json!(3)), "a = 3 # why\n[when]\nb = 2");
        let added = "a = 1 # why\nc = true\n[when]\nb = 2";
        check(set(text, "c", &json!(true)), added);
        check(unset(text, "a"), "# why\n[when]\nb = 2");
    }

    #[test]
    fn a_condition_is_set_in_each_when() {
        for (text, old, expected) in [
            ("a = 1", None, "a = 1\n[when]\nn = 0"),
            ("[when]\na = 1", None, "[when]\na = 1\nn = 0"),
            ("[when]\nn = 1\na = 1", Some("n"), "[when]\nn = 0\na = 1"),
            (
                "[when]\n# x\na = 1 # y",
                Some("a"),
                "[when]\n# x\nn = 0 # y",
            ),
            (
                "[[when]]\na = 1\n[[when]]\nb = 1",
                Some("a"),
                "[[when]]\nn = 0\n[[when]]\nb = 1",
            ),
        ] {
            check(set_when(text, old, "n", &json!(0)), expected);
        }
    }

    #[test]
    fn a_new_table_follows_those_of_its_kind() {
        for (text, kind, expected) in [
            ("a = 1", RuleTable::Test, "a = 1\n[[test]]\nn = 0"),
            (
                "[when]\na = 1",
                RuleTable::When,
                "[[when]]\na = 1\n[[when]]\nn = 0",
            ),
            (
                "[when]\na = 1\n[[test]]\nb = 1",
                RuleTable::Unless,
                "[when]\na = 1\n[unless]\nn = 0\n[[test]]\nb = 1",
            ),
        ] {
            check(add_table(text, kind, &json!({ "n": 0 })), expected);
        }
    }

    #[test]
    fn a_table_is_added_however_the_others_are_written() {
        for (text, expected) in [
            (
                "# x\nwhen = { a = 1 } # y",
                "# x\nwhen = [{ a = 1 }, { n = 0 }] # y",
            ),
            (
                "when = [\n  { a = 1 }, # x\n]",
                "when = [\n  { a = 1 }, # x\n  { n = 0 },\n]",
            ),
            (
                "# x\nwhen.a = 1 # y\nb = 2\n[[test]]",
                "b = 2\n[[when]]\n# x\na = 1 # y\n[[when]]\nn = 0\n[[test]]",
            ),
            (
                "[when]\na = 1\n[when.seen]\nb = 1",
                "[[when]]\na = 1\n[when.seen]\nb = 1\n[[when]]\nn = 0",
            ),
            (
                "[when.seen]\nb = 1",
                "[[when]]\n[when.seen]\nb = 1\n[[when]]\nn = 0",
            ),
        ] {
            let edited = add_table(text, RuleTable::When, &json!({ "n": 0 }));
            check(edited, expected);
        }
    }

    #[test]
    fn what_is_removed_or_replaced_leaves_its_comments() {
        let text = "a = 1\n# x\nb = 2 # y\nc = 3";
        check(unset(text, "b"), "a = 1\n# x\n# y\nc = 3");
        let text = "[when]\na = [\n  'p', # x\n]";
        let edited = set_when(text, Some("a"), "n", &json!(0));
        check(edited, "[when]\n# x\nn = 0");
        let text = "a = 1\n# x\n[[test]]\nid = 'a' # y\n[[test]]\nid = 'b'";
        check(
            remove_mark(text, 0xa),
            "a = 1\n# x\n# y\n[[test]]\nid = 'b'",
        );
    }

    #[test]
    fn a_condition_does_not_take_the_place_of_another() {
        assert!(set_when("[when]\na = 1\nn = 2", Some("a"), "n", &json!(0)).is_err());
    }

    #[test]
    fn a_mark_is_replaced_where_it_stands() {
        let text = "# x\n[[test]]\nname = 'N'\nid = 'a'\nn = 1 # y\nold = 1\n[[test]]";
        check(
            set_mark(text, 0xa, &json!({ "id": "a", "n": 0 })),
            "# x\n[[test]]\nname = 'N'\nid = \"a\"\nn = 0 # y\n[[test]]",
        );
    }

    #[test]
    fn only_the_marked_test_is_removed() {
        let text = "[[test]]\nid = 'a'\n[[test]]\nid = 'b'\n";
        check(remove_mark(text, 0xa), "[[test]]\nid = 'b'");
        let inline = "test = [{ id = 'b' }, { id = '000A' }]";
        check(remove_mark(inline, 0xa), "test = [{ id = 'b' }]");
        check(remove_mark("a = 1\n[test]\nid = 'a'", 0xa), "a = 1");
    }

    #[test]
    fn a_whole_rule_has_no_nulls_and_a_line_for_each_step() {
        let rule = json!({ "a": null, "when": { "b": 1 }, "test": [{ "after": [1, 2] }] });
        let expected = "[when]\nb = 1\n[[test]]\nafter = [\n    1,\n    2,\n]";
        check(Ok(write(&rule)), expected);
    }
}
