//! The meaning of what a hook leaves behind when Claude Code has not waited for it.

use serde_json::Value;

use super::HookOutput;
use crate::protocol::{Answer, Decision, EventKind, Handler};

impl Answer {
    /// `None` if Claude Code waits for the hook.
    pub(super) fn read_background(
        kind: EventKind,
        output: &HookOutput,
        handler: &Handler,
    ) -> Option<Self> {
        let after_announcement = after_async_line(&output.stdout);
        if !handler.is_async && !handler.wakes_model && after_announcement.is_none() {
            return None;
        }
        let output = HookOutput {
            stdout: after_announcement.unwrap_or(&output.stdout).into(),
            ..output.clone()
        };

        if handler.wakes_model && output.exit == Some(2) {
            return Some(waking(&output));
        }
        let mut answer = late(kind, &output, handler);
        if handler.wakes_model && !answer.late_context.is_empty() {
            answer.late_context.clear();
            answer.error = Some("with `asyncRewake`, only exit 2 reaches the model".into());
        }
        Some(answer)
    }
}

/// The rest of a stdout whose first line is `{"async": true}`, with which a hook sends itself to
/// the background.
fn after_async_line(stdout: &str) -> Option<&str> {
    let (first, rest) = stdout.split_once('\n').unwrap_or((stdout, ""));
    let announces = first.contains("\"async\"")
        && serde_json::from_str::<Value>(first).is_ok_and(|json| json["async"] == true);
    announces.then_some(rest)
}

fn waking(output: &HookOutput) -> Answer {
    let text = match output.stderr.trim() {
        "" => output.stdout.trim(),
        stderr => stderr,
    };
    Answer {
        wake_ups: vec![text.into()],
        ..Answer::default()
    }
}

/// Such a hook decides nothing. Its texts go to the model on any event, even those for the user.
fn late(kind: EventKind, output: &HookOutput, handler: &Handler) -> Answer {
    let mut meant = Answer::default();
    let failure = meant.read_output(kind, output, handler).err();
    let mut answer = Answer {
        error: failure.or(meant.error),
        ..Answer::default()
    };

    // Plain text is ignored even on the events that otherwise take it.
    if output.stdout.trim_start().starts_with('{') {
        answer.late_context = meant.notices;
        answer.late_context.extend(meant.context);
    }
    let stderr = output.stderr.trim();
    if output.exit == Some(2) && !stderr.is_empty() {
        answer.late_context.push(stderr.into());
    }

    if meant.decision > Decision::Allow {
        answer.error = Some("an async hook cannot block".into());
    } else if meant.input.is_some() || meant.output.is_some() {
        answer.error = Some("an async hook cannot rewrite".into());
    }
    answer
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::protocol::EventKind::*;
    use crate::protocol::Verdict::{self, Error, Remind};

    const CONTEXT: &str =
        r#"{"hookSpecificOutput":{"hookEventName":"Stop","additionalContext":"x"}}"#;

    /// Checks the verdict for a hook that has a key of its settings switched on, and says `no` on
    /// stderr. It never decides anything.
    #[track_caller]
    fn check(key: &str, kind: EventKind, exit: i32, stdout: &str, expected: Option<Verdict>) {
        let handler = Handler {
            is_async: key == "async",
            wakes_model: key == "asyncRewake",
            blocks_on_failure: true,
            ..Handler::default()
        };
        let output = HookOutput {
            exit: Some(exit),
            stdout: stdout.into(),
            stderr: "no".into(),
        };

        let answer = Answer::read(kind, &output, &handler);
        assert_eq!(answer.verdict(kind).map(|(verdict, _)| verdict), expected);
        assert_eq!(answer.decision, Decision::None);
    }

    #[test]
    fn an_async_hook_can_only_tell_the_model() {
        check("async", Stop, 0, CONTEXT, Some(Remind));
        check(
            "async",
            CwdChanged,
            0,
            r#"{"systemMessage":"x"}"#,
            Some(Remind),
        );
        check("async", PreToolUse, 2, "", Some(Remind));
        check("async", PreToolUse, 1, "", Some(Error));
        check("async", Stop, 0, r#"{"decision":"block"}"#, Some(Error));
        check("async", PreToolUse, 0, r#"{"decision":"approve"}"#, None);
        check("async", Stop, 0, r#"{"continue":false}"#, None);
        check("async", UserPromptSubmit, 0, "hello", None);
    }

    #[test]
    fn a_waking_hook_is_heard_only_with_exit_2() {
        check("asyncRewake", Stop, 2, "", Some(Remind));
        check("asyncRewake", Stop, 0, CONTEXT, Some(Error));
        check("asyncRewake", Stop, 0, "", None);
    }

    #[test]
    fn a_hook_can_send_itself_to_the_background() {
        check("", PreToolUse, 2, "{\"async\": true}\n", Some(Remind));
        let stdout = format!("{{\"async\":true}}\n{CONTEXT}");
        check("", Stop, 0, &stdout, Some(Remind));
    }
}
