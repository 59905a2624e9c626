//! Made-up commands that a rule's `[when]` is plainly after. They tell a rule that has merely no
//! recorded firing left from one that can no longer fire.

use toml_edit::{DocumentMut, Item, TableLike};

use crate::rule::ConditionKey;

/// Stands for whatever a pattern leaves open.
const ANY_NAME: &str = "sample";

/// The conditions on files, each with the start of a command that meets it.
const FILE_COMMANDS: [(ConditionKey, &str); 5] = [
    (ConditionKey::Writes, "echo x >"),
    (ConditionKey::Creates, "echo x >"),
    (ConditionKey::Deletes, "rm"),
    (ConditionKey::Reads, "cat"),
    (ConditionKey::Names, "cat"),
];

/// A command for each pattern on a command or a file in the `[when]` of this rule file.
pub fn commands(text: &str) -> Vec<String> {
    let Ok(document) = text.parse::<DocumentMut>() else {
        return Vec::new();
    };
    let mut all = Vec::new();
    for table in document.get("when").map(tables).unwrap_or_default() {
        all.extend(patterns(table, ConditionKey::Runs).into_iter().map(command));
        for (key, start) in FILE_COMMANDS {
            let globs = patterns(table, key).into_iter();
            all.extend(globs.map(|glob| format!("{start} {}", file(glob))));
        }
    }
    all
}

fn tables(item: &Item) -> Vec<&dyn TableLike> {
    let listed = (0..).map_while(|index: usize| item.get(index));
    match item.as_table_like() {
        Some(table) => vec![table],
        None => listed.filter_map(Item::as_table_like).collect(),
    }
}

fn patterns(table: &dyn TableLike, key: ConditionKey) -> Vec<&str> {
    let Some(item) = table.get(key.name()) else {
        return Vec::new();
    };
    match item.as_array() {
        Some(list) => list.iter().filter_map(|value| value.as_str()).collect(),
        None => item.as_str().into_iter().collect(),
    }
}

fn command(runs: &str) -> String {
    let words: Vec<&str> = runs
        .split_whitespace()
        .filter_map(|word| word.split('|').next())
        .collect();
    format!("{} {ANY_NAME}", words.join(" ").replace('*', ANY_NAME))
}

fn file(glob: &str) -> String {
    let path = glob.strip_prefix('/').unwrap_or(glob);
    let path = path.replace("**", ANY_NAME).replace('*', ANY_NAME);
    if path.ends_with('/') {
        path + ANY_NAME
    } else {
        path
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn check(text: &str, expected: &[&str]) {
        assert_eq!(commands(text), expected, "{text}");
    }

    #[test]
    fn each_pattern_gives_a_command() {
        check("when.runs = 'rm -r|-R'", &["rm -r sample"]);
        check("[[when]]\ndeletes = '//tmp/'", &["rm /tmp/sample"]);
        check("when = [{ reads = ['*.pem'] }]", &["cat sample.pem"]);
        check("when.prompt = 'deploy'", &[]);
    }
}
