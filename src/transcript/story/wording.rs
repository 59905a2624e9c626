//! The words that the client puts around what a hook said.

use super::RunResult;
use super::trace::EndedRun;
use crate::protocol::EventKind;

const NON_BLOCKING: &str = "Failed with non-blocking status code: ";
const BOLD: &str = "\x1b[1m";
const END_OF_BOLD: &str = "\x1b[22m";
/// How version 1 starts each hook's part of a message.
const BULLET: &str = "\n- ";

/// The reason in the result of a call that a hook denied.
pub fn denial(error: &str) -> Option<&str> {
    let (first_line, rest) = error.split_once('\n').unwrap_or((error, ""));
    let (first_word, after_it) = first_line.split_once(' ')?;

    if first_word.starts_with("PreToolUse:") {
        let framed = &error[first_word.len()..];
        let reason = framed.strip_prefix(" hook error: ");
        reason.or(framed.strip_prefix(" hook blocking error from command: "))
    } else if first_word == "Hook" && after_it.starts_with("PreToolUse:") {
        Some(error)
    } else if after_it == "operation blocked by hook:" {
        Some(rest.trim_start_matches("- "))
    } else {
        None
    }
}

/// The reason in the notice of a blocked prompt.
pub fn prompt_block(notice: &str) -> Option<&str> {
    let rest = notice.strip_prefix("UserPromptSubmit operation blocked by hook")?;
    let reason = rest.split("\n\nOriginal prompt: ").next()?;
    Some(reason.trim_start_matches([':', '\n']))
}

/// The event and the reasons in a message by which hooks send the model back to work. The client
/// writes `Stop` for a subagent's too.
pub fn feedback(text: &str) -> Option<(EventKind, Vec<&str>)> {
    let colon = text.find(":\n")?;
    let event = match text[..colon].split_once(' ')? {
        ("Stop" | "SubagentStop", "hook feedback") => EventKind::Stop,
        (_, "operation feedback") => EventKind::PostToolUse,
        _ => return None,
    };

    let rest = &text[colon + 1..];
    let reasons = match rest.strip_prefix(BULLET) {
        Some(list) if list.starts_with('[') => hooks_in_list(list),
        _ => vec![&rest[1..]],
    };
    Some((event, reasons))
}

/// The parts of `[a]: x\n- [b]: y`. A reason's own list has no brackets.
fn hooks_in_list(list: &str) -> Vec<&str> {
    let mut parts = Vec::new();
    let mut rest = list;
    while let Some(end) = rest.find("\n- [") {
        parts.push(&rest[..end]);
        rest = &rest[end + BULLET.len()..];
    }
    parts.push(rest);
    parts
}

/// The command and the rest of `[command]: text`, which is how stderr is passed on after exit 2.
pub fn bracketed(reason: &str) -> Option<(&str, &str)> {
    reason.strip_prefix('[')?.split_once("]: ")
}

/// What the hook with this command said itself.
pub fn own_words<'a>(text: &'a str, command: Option<&str>) -> &'a str {
    let after_command = command.and_then(|command| after_bracketed(text, command));
    let text = after_command.unwrap_or(text);
    text.strip_prefix(NON_BLOCKING).unwrap_or(text).trim()
}

/// The rest of `[command]: text` for a known command, which may have brackets of its own.
pub fn after_bracketed<'a>(text: &'a str, command: &str) -> Option<&'a str> {
    let rest = text.strip_prefix('[')?.strip_prefix(command)?;
    rest.strip_prefix("]: ")
}

/// The event and the run in a notice such as `PostToolUse:Edit [ruff] completed successfully`.
pub fn run_of_version_1(notice: &str) -> Option<(&str, EndedRun)> {
    let (name, rest) = notice.strip_prefix(BOLD)?.split_once(END_OF_BOLD)?;
    let event = EventKind::named(name.split(':').next()?)?;
    let rest = rest.strip_prefix(" [")?;

    let endings = [
        ("] completed successfully", RunResult::Ok),
        ("] failed", RunResult::Error),
        ("] cancelled", RunResult::Cancelled),
    ];
    let found = endings.into_iter().filter_map(|(ending, result)| {
        let at = rest.find(ending)?;
        Some((at, result))
    });
    let (end_of_command, result) = found.min()?;
    let (_, text) = rest[end_of_command..].split_once(": ").unwrap_or_default();
    let run = EndedRun {
        command: Some(rest[..end_of_command].into()),
        ..EndedRun::new(result, text)
    };
    Some((event.name(), run))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_denial_is_told_from_other_errors() {
        for (error, expected) in [
            ("PreToolUse:Bash hook error: No.\nAsk.", Some("No.\nAsk.")),
            (
                "Bash operation blocked by hook:\n- [a]: No.",
                Some("[a]: No."),
            ),
            ("Exit code 1\nPreToolUse:Bash hook error: No.", None),
            ("Permission to use Bash has been denied.", None),
            ("", None),
        ] {
            assert_eq!(denial(error), expected, "{error}");
        }
    }

    #[test]
    fn feedback_has_a_reason_for_each_hook() {
        for (text, expected) in [
            ("Stop hook feedback:\nDo:\n- a\n- b", vec!["Do:\n- a\n- b"]),
            (
                "Stop hook feedback:\n- [a]: x\n- [b]: y",
                vec!["[a]: x", "[b]: y"],
            ),
            ("Here is the Stop hook feedback:\nx", vec![]),
        ] {
            let reasons = feedback(text).map(|(_, reasons)| reasons);
            assert_eq!(reasons.unwrap_or_default(), expected, "{text}");
        }
    }

    #[test]
    fn a_notice_of_version_1_is_a_run() {
        let notice = "\x1b[1mPostToolUse:Edit\x1b[22m [lint a] failed with non-blocking status \
                      code 1: [x] completed successfully";
        let (event, run) = run_of_version_1(notice).unwrap();
        assert_eq!(event, "PostToolUse");
        assert_eq!(run.command.as_deref(), Some("lint a"));
        assert_eq!(run.result, RunResult::Error);
        assert_eq!(run.text, "[x] completed successfully");
    }
}
