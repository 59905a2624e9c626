//! Whether `set` and `replace` fit the inputs of the rule's tools.

use crate::protocol::Matcher;
use crate::protocol::tool_inputs::{self, FieldType};
use crate::rule::Problem;
use crate::rule::node::{Node, NodeEntry};

/// Refuses a change for which Claude Code would refuse the call, or which it would ignore.
pub fn check(tools: &Matcher, file: &Node) -> Result<(), Problem> {
    if let Some(set) = file.get("set") {
        for entry in set.node.entries()? {
            check_set(tools, entry)?;
        }
    }
    for table in file.items_under("replace") {
        if let Some(field) = table.get("field") {
            check_replaced(tools, &field.node)?;
        }
    }
    Ok(())
}

fn check_set(tools: &Matcher, entry: &NodeEntry) -> Result<(), Problem> {
    let field = entry.key.as_str();
    let value = entry.node.to_json();
    let owners = owners_of(field, tools);
    if owners.is_empty() && are_all_known(tools) {
        return Err(Problem::unknown(
            &entry.key_span,
            "field",
            field,
            field_names(tools),
        ));
    }

    match owners.iter().find(|(_, wanted)| !wanted.accepts(&value)) {
        Some((tool, wanted)) => {
            let message = format!("`{field}` of {tool} must be {wanted}");
            let help = "with this value, Claude Code refuses the call";
            Err(Problem::new(&entry.node.span, message).help(help))
        }
        None => Ok(()),
    }
}

fn check_replaced(tools: &Matcher, node: &Node) -> Result<(), Problem> {
    let field = node.text()?;
    let owners = owners_of(field, tools);
    if !are_all_known(tools) || owners.iter().any(|(_, wanted)| wanted.is_text()) {
        return Ok(());
    }

    match owners.first() {
        Some((tool, wanted)) => {
            let message = format!("`{field}` of {tool} is {wanted}, and `replace` needs a text");
            Err(Problem::new(&node.span, message).help("use `set`"))
        }
        None => Err(Problem::unknown(
            &node.span,
            "field",
            field,
            field_names(tools),
        )),
    }
}

/// Those of the tools that are known to have the field, each with the field's type.
fn owners_of(field: &str, tools: &Matcher) -> Vec<(&'static str, FieldType)> {
    tool_inputs::known()
        .filter(|(name, _)| tools.matches(name))
        .filter_map(|(name, _)| Some((name, tool_inputs::field_type(name, field)?)))
        .collect()
}

/// Whether no tool with other fields, such as one of an MCP server, can be among them.
fn are_all_known(tools: &Matcher) -> bool {
    match tools {
        Matcher::Names(names) => names.iter().all(|name| tool_inputs::is_known(name)),
        Matcher::Any | Matcher::Regex(..) => false,
    }
}

fn field_names(tools: &Matcher) -> Vec<&'static str> {
    let mut names = Vec::new();
    for (_, fields) in tool_inputs::known().filter(|(name, _)| tools.matches(name)) {
        for (name, _) in fields {
            if !names.contains(name) {
                names.push(*name);
            }
        }
    }
    names
}

#[cfg(test)]
mod tests {
    use crate::rule::Rule;

    /// Checks a part of the error that a rewrite gets, or with `None` that it gets none.
    #[track_caller]
    fn check(scope: &str, change: &str, expected: Option<&str>) {
        let text = format!("on = 'PreToolUse'\naction = 'rewrite'\n{scope}\n{change}");
        match (Rule::parse("rule", &text).err(), expected) {
            (Some(problem), Some(part)) => assert!(problem.message.contains(part), "{problem:?}"),
            (None, None) => {}
            (problem, _) => panic!("{text}: {problem:?}"),
        }
    }

    #[test]
    fn a_value_must_be_one_that_the_tool_takes() {
        let npm = "when.runs = 'npm'";
        check(npm, "set.timeout = '10m'", Some("must be a number"));
        check("", "set.timeout = '10m'", Some("must be a number"));
        check(npm, "set.timeout = 9000", None);
        check(npm, "set.timeout = '9000'", None);
        check(npm, "set.run_in_background = 'false'", None);
        check(npm, "set.run_in_background = 0", Some("true or false"));
        check(
            "tool = 'Agent'",
            "set.run_in_background = 'false'",
            Some("true or false"),
        );
        check("tool = 'Task'", "set.model = 'gpt'", Some("one of sonnet"));
        check("tool = 'Read'", "set.limit = 0", Some("from 1 on"));
        check("tool = 'Read'", "set.limit = 1.5", Some("whole number"));
        check("tool = 'mcp__stock__look'", "set.timeout = '10m'", None);
    }

    #[test]
    fn a_field_must_be_one_that_some_tool_of_the_rule_may_have() {
        let unknown = Some("unknown field");
        check("when.runs = 'npm'", "set.timeuot = 1", unknown);
        check("when.command = 'npm'", "set.timeuot = 1", unknown);
        check("tool = 'Read'", "set.timeout = 1", unknown);
        check("tool = ['Read', 'Bash']", "set.timeout = 1", None);
        check("tool = 'mcp__.*'", "set.anything = 1", None);
    }

    #[test]
    fn only_a_text_can_be_replaced() {
        for (field, expected) in [
            ("command", None),
            ("cmd", Some("unknown field")),
            ("timeout", Some("needs a text")),
        ] {
            let change = format!("replace = {{ field = '{field}', pattern = 'a', with = 'b' }}");
            check("tool = 'Bash'", &change, expected);
        }
    }
}
