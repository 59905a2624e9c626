//! Writes a recorded call as a test gives it.

use std::collections::BTreeMap;

use serde_json::{Map, Value};

use super::form::TestCall;
use super::needs::TestNeeds;
use crate::base::{path, words};
use crate::facts::{CallFacts, Facts, Project};
use crate::protocol::{CallStatus, EventKind, ToolKind, tool};
use crate::shell::Access;

const FILE_PATH: &str = "file_path";
/// The fields of an input that can name its file, in the order in which they are looked at.
pub const FILE_FIELDS: [&str; 3] = [FILE_PATH, "notebook_path", "path"];
const IN_BACKGROUND: &str = "run_in_background";
/// Long or chatty fields, which a test keeps only if the rule names them.
const BULKY_FIELDS: &str = "content new_string old_string new_source edits prompt plan description";

/// The call as an event of this kind shows it, with only what the rule needs.
pub fn recorded(
    facts: &CallFacts,
    kind: EventKind,
    needs: &TestNeeds,
    project: &Project,
) -> TestCall {
    let call = &facts.call;
    // An invalid call ends at once, so its result is known at its first step.
    let has_ended = kind != EventKind::PreToolUse || call.status == CallStatus::Invalid;
    let cwd = needed_cwd(facts, needs, project);

    let mut input = needed_input(facts, needs);
    if has_ended && needs.background && facts.is_in_background() {
        input.insert(IN_BACKGROUND.into(), true.into());
    }
    add_content(&mut input, facts, needs);
    if let Some(file) = &facts.file {
        // A test's relative paths start at its `cwd`, so beside one the path must be absolute.
        let name = match cwd {
            Some(_) => file.path.clone(),
            None => project.name(&file.path, &call.context.home),
        };
        set_file(&mut input, name);
    }

    let is_tool_implied = &*call.tool == tool::BASH && facts.command.is_some();
    let needs_output = has_ended && needs.output.is_read;
    TestCall {
        index: Some(call.index),
        tool: (!is_tool_implied).then(|| call.tool.to_string()),
        command: facts.command.clone(),
        input: (!input.is_empty()).then_some(input),
        existing: BTreeMap::new(),
        cwd,
        failed: has_ended && call.status == CallStatus::Failed,
        invalid: call.status == CallStatus::Invalid,
        output: needs_output.then(|| needs.output.excerpt(&call.response_text(kind))),
    }
}

/// The folder that the call started in, if it matters and is not the project root.
fn needed_cwd(facts: &CallFacts, needs: &TestNeeds, project: &Project) -> Option<String> {
    let matters = needs.cwd || (needs.command_cwd && facts.command.is_some());
    if !matters {
        return None;
    }
    let context = &facts.call.context;
    let cwd = project.name(&path::normal(&context.cwd), &context.home);
    (cwd != ".").then_some(cwd)
}

fn needed_input(facts: &CallFacts, needs: &TestNeeds) -> Map<String, Value> {
    let mut input = facts.input().as_object().cloned().unwrap_or_default();
    input.retain(|name, _| is_needed(name, needs));
    // A test has a key of its own for the command line.
    if facts.command.is_some() {
        input.shift_remove("command");
    }
    input
}

fn is_needed(field: &str, needs: &TestNeeds) -> bool {
    FILE_FIELDS.contains(&field)
        || field == IN_BACKGROUND
        || needs.names_input_field(field)
        || (needs.has_script && !words::listed(BULKY_FIELDS, field))
}

/// Adds an excerpt of the lines that a file tool adds, unless the input has that field in full.
fn add_content(input: &mut Map<String, Value>, facts: &CallFacts, needs: &TestNeeds) {
    if !needs.content.is_read {
        return;
    }
    let Some(added) = facts.whole().added_lines() else {
        return;
    };

    let field = match facts.call.tool_kind() {
        ToolKind::WriteFile => "content",
        _ => "new_string",
    };
    let excerpt = needs.content.excerpt(&added);
    input.entry(field).or_insert(excerpt.into());
}

/// Adds what `creates` and `removed` read of the files as they were before the call.
pub fn add_earlier_state(test: &mut TestCall, call: &CallFacts, facts: &Facts, needs: &TestNeeds) {
    let project = &facts.session.project;
    let home = &call.call.context.home;
    if needs.existing {
        for act in call.acts() {
            // A rule passes where it is unknown, as it does where the file was there.
            if let Some(target) = act.target.filter(|target| target.access == Access::Write)
                && facts.existed(&act) != Ok(false)
            {
                test.existing
                    .insert(project.name(&target.path, home), String::new());
            }
        }
    }

    if needs.removed.is_read
        && let Some(file) = &call.file
        && let Ok(Some(lines)) = facts.removed_lines(&call.whole())
    {
        let excerpt = needs.removed.excerpt(&lines);
        if call.call.tool_kind() == ToolKind::WriteFile {
            test.existing
                .insert(project.name(&file.path, home), excerpt);
        } else {
            let input = test.input.get_or_insert_default();
            input.entry("old_string").or_insert(excerpt.into());
        }
    }
}

fn set_file(input: &mut Map<String, Value>, name: String) {
    let field = FILE_FIELDS
        .into_iter()
        .find(|field| input.contains_key(*field))
        .unwrap_or(FILE_PATH);
    input.insert(field.into(), name.into());
}

/// A made-up call in place of one that no condition looks at. It shows only that the tool was
/// used, and the first file of the project that it changed.
pub fn stand_in(facts: &CallFacts, project: &Project) -> TestCall {
    let changed_file = facts
        .acts()
        .filter_map(|act| act.target)
        .find(|target| target.access != Access::Read && project.inside(&target.path).is_some())
        .map(|target| project.name(&target.path, ""));

    if let Some(file) = &changed_file
        && facts.command.is_some()
    {
        let quoted = shlex::try_quote(file).unwrap_or_default();
        return TestCall {
            command: Some(format!("touch {quoted}")),
            ..TestCall::default()
        };
    }
    TestCall {
        tool: Some(facts.call.tool.to_string()),
        input: changed_file.map(|file| Map::from_iter([(FILE_PATH.into(), file.into())])),
        ..TestCall::default()
    }
}
