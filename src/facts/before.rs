//! A file as it was before the act that writes it: whether it was there, and what it said.
//!
//! The live hook asks the disk and replay the transcript. What the call itself tells is read here,
//! so that both read it alike.

use foldhash::HashMap;
use serde_json::Value;

use super::{Act, CallFacts, Facts, Untold};
use crate::base::path;
use crate::protocol::{Call, CallStatus, EventKind, ToolKind};
use crate::shell::{Access, Target};

/// Claude Code keeps the old text of a file in the transcript up to this length, in UTF-16 units.
pub const MAX_OLD_TEXT: usize = 10_000;
/// How the model is told that a Write made its file.
const CREATED: &str = "File created successfully";
/// How it is told that the file was there.
const UPDATED: &str = "has been updated";

impl Facts<'_> {
    /// Whether the file that the act writes was there before it.
    pub fn existed(&self, act: &Act) -> Result<bool, Untold> {
        let (Some(call), Some(target)) = (act.call, act.target) else {
            return Err(Untold::ByCommand);
        };
        // A wildcard finds only what is there.
        if target.is_glob || needs_its_file(call) {
            return Ok(true);
        }
        match existed_by_line(act, target) {
            Some(existed) => Ok(existed),
            None => self.repositories.existed(&target.path, call, self.step),
        }
    }

    /// The lines that a file tool takes out of its file.
    pub fn removed_lines(&self, act: &Act) -> Result<Option<String>, Untold> {
        let (Some(call), Some(target)) = (act.call, act.target) else {
            return Ok(None);
        };
        let removed = match call.call.tool_kind() {
            ToolKind::EditFile => {
                let edits = edits(call.input());
                missing_lines(texts(edits, "old_string"), texts(edits, "new_string"))
            }
            ToolKind::WriteFile => {
                let old = self.overwritten_text(call, &target.path)?;
                let new = call.input()["content"].as_str().unwrap_or_default();
                missing_lines([old.as_str()], [new])
            }
            _ => return Ok(None),
        };
        Ok((!removed.is_empty()).then_some(removed))
    }

    /// What no transcript could tell, the live hook does not go by either.
    fn overwritten_text(&self, call: &CallFacts, path: &str) -> Result<String, Untold> {
        // A batch has only the words of each result.
        if self.event.kind == EventKind::PostToolBatch {
            return Err(Untold::ByCommand);
        }
        // A Write that failed has taken nothing out.
        if self.event.kind == EventKind::PostToolUseFailure {
            return Ok(String::new());
        }

        let text = self.repositories.old_text(path, call, self.step)?;
        if text.encode_utf16().count() > MAX_OLD_TEXT {
            return Err(Untold::ByCommand);
        }
        Ok(text)
    }
}

/// Whether the file was there, by the result of a Write that has run.
pub fn existed_by_result(call: &Call) -> Option<bool> {
    if call.tool_kind() != ToolKind::WriteFile || call.status != CallStatus::Ok {
        return None;
    }
    let told = call.response_text(EventKind::PostToolBatch);
    match call.response(EventKind::PostToolUse)["type"].as_str() {
        Some("create") => Some(false),
        Some("update") => Some(true),
        _ if told.starts_with(CREATED) => Some(false),
        _ => told.contains(UPDATED).then_some(true),
    }
}

/// The text that a Write which has run replaced, if its result speaks of that.
pub fn old_text_by_result(call: &Call) -> Option<Result<String, Untold>> {
    if !existed_by_result(call)? {
        return Some(Ok(String::new()));
    }
    match call.response(EventKind::PostToolUse).get("originalFile")? {
        Value::String(text) => Some(Ok(text.clone())),
        // It was too long to be kept.
        _ => Some(Err(Untold::ByCommand)),
    }
}

/// Whether deleting the target takes the file with it.
pub fn takes_away(deleted: &Target, file: &str) -> bool {
    deleted.path == file || (deleted.is_tree && path::below(file, &deleted.path).is_some())
}

/// Whether Claude Code rejects the call unless its file is there. Only an Edit that replaces no
/// text can make one.
fn needs_its_file(call: &CallFacts) -> bool {
    match call.call.tool_kind() {
        ToolKind::EditNotebook => true,
        ToolKind::EditFile => {
            let first = texts(edits(call.input()), "old_string").next();
            first.is_some_and(|old| !old.is_empty())
        }
        _ => false,
    }
}

/// What the latest earlier command of the line that writes or deletes the file leaves.
fn existed_by_line(act: &Act, file: &Target) -> Option<bool> {
    let (_, own) = act.command?;
    let case = act.call?.project().case;
    let file = file.folded(case);
    for (index, command) in act.earlier_commands().iter().enumerate().rev() {
        if own.other_readings.contains(&index) {
            continue;
        }
        for target in command.targets.iter().rev() {
            let target = &*target.folded(case);
            match target.access {
                Access::Write if target.path == file.path => return Some(true),
                Access::Delete if takes_away(target, &file.path) => return Some(false),
                Access::Read | Access::Write | Access::Delete => {}
            }
        }
    }
    None
}

/// MultiEdit lists its edits, and the input of Edit is one.
pub(super) fn edits(input: &Value) -> &[Value] {
    match input["edits"].as_array() {
        Some(edits) => edits,
        None => std::slice::from_ref(input),
    }
}

fn texts<'a>(edits: &'a [Value], field: &'a str) -> impl Iterator<Item = &'a str> {
    edits.iter().filter_map(move |edit| edit[field].as_str())
}

/// The old lines that the new texts have less often. A line that only moves is not among them.
fn missing_lines<'a>(
    old: impl IntoIterator<Item = &'a str>,
    new: impl IntoIterator<Item = &'a str>,
) -> String {
    let mut kept: HashMap<&str, usize> = HashMap::default();
    for line in new.into_iter().flat_map(str::lines) {
        *kept.entry(line).or_default() += 1;
    }

    let mut missing = Vec::new();
    for line in old.into_iter().flat_map(str::lines) {
        match kept.get_mut(line) {
            Some(count @ 1..) => *count -= 1,
            _ => missing.push(line),
        }
    }
    missing.join("\n")
}
