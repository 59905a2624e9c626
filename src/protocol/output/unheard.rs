//! What a hook says that reaches neither the model nor the user.
//!
//! Claude Code drops such output without a word, so the hook's author seldom learns of it. Only a
//! replay asks: the live hook must not report what Claude Code would let pass in silence.

use std::sync::LazyLock;

use regex::Regex;
use serde_json::Value;

use super::HookOutput;
use super::read::{NO_REASON, NO_STDERR, json_in};
use crate::base::words;
use crate::protocol::traits::{Halt, Notice};
use crate::protocol::{Answer, EventKind, Verdict};

/// How much of the lost text is quoted.
const QUOTE_LENGTH: usize = 60;
/// The keys at the top that Claude Code knows, although dryhook only hands them on.
const HANDED_ON: &str = "suppressOutput terminalSequence asyncTimeout";

/// How dash, bash, zsh and `env` say that a program is not there. The group is its name.
static MISSING_PROGRAM: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = concat!(
        r"(?m)^.+: \d+: (?:exec: )?(\S+): not found$",
        r"|: (\S+): command not found$",
        r"|: command not found: (\S+)$",
        r"|^(?:/usr/bin/)?env: ['‘]?([^\s'’]+)['’]?: No such file or directory$",
    );
    Regex::new(pattern).expect("the pattern is fixed, and tested")
});

impl Answer {
    /// Puts into `error` what of the output, from which this answer was read, reaches nobody.
    pub fn note_unheard(&mut self, kind: EventKind, output: &HookOutput) {
        if let Some(program) = missing_program(&output.stderr) {
            // This is the cause of whatever else went wrong.
            self.error = Some(format!(
                "the program `{program}` was not found, so the hook ran without it"
            ));
        } else if self.error.is_none() {
            self.error = self.unheard(kind, output);
        }
    }

    fn unheard(&self, kind: EventKind, output: &HookOutput) -> Option<String> {
        let json: Value = serde_json::from_str(output.stdout.trim()).unwrap_or_default();
        let Some((verdict, message)) = self.verdict(kind) else {
            return self
                .invented_key(kind)
                .or_else(|| idle_key(kind, &json))
                .or_else(|| self.dropped_text(output));
        };

        match verdict {
            Verdict::Block | Verdict::Ask => self.lost_reason(kind, &message, output),
            Verdict::Warn if kind.traits().notice == Notice::Nowhere => {
                Some(format!("nobody is shown a `systemMessage` on {kind}"))
            }
            Verdict::Warn | Verdict::Allow => self.invented_key(kind),
            // The hook is heard, and any further keys are likely meant for another client.
            Verdict::Remind
            | Verdict::Rewrite
            | Verdict::Stop
            | Verdict::Error
            | Verdict::Change => None,
        }
    }

    /// The hook decides without a reason, although it gave one somewhere else.
    fn lost_reason(&self, kind: EventKind, message: &str, output: &HookOutput) -> Option<String> {
        let has_reason =
            !message.is_empty() && message != NO_REASON && !message.ends_with(NO_STDERR);
        if has_reason || !self.notices.is_empty() || !self.context.is_empty() {
            return None;
        }

        let why = if !output.stderr.trim().is_empty() {
            "stderr is not read beside a decision in JSON".into()
        } else if message.ends_with(NO_STDERR) && output.stdout.contains(char::is_alphanumeric) {
            "exit 2 takes it from stderr, and it is on stdout".into()
        } else {
            self.invented_key(kind)?
        };
        Some(format!("its reason is lost: {why}"))
    }

    fn invented_key(&self, kind: EventKind) -> Option<String> {
        let common = &self.passthrough.common;
        // Some hooks print their payload, as a filter in a pipe would, and mean a plain pass.
        if common.contains_key("hook_event_name") {
            return None;
        }
        if let Some(key) = common.keys().find(|key| !words::listed(HANDED_ON, key)) {
            return Some(format!(
                "Claude Code reads no `{key}` at the top of a reply"
            ));
        }

        let known = kind.traits().output_keys;
        let mut specific = self.passthrough.specific.keys();
        let key = specific.find(|key| !known.contains(&key.as_str()))?;
        Some(format!(
            "Claude Code reads no `{key}` in the `hookSpecificOutput` of {kind}"
        ))
    }

    /// What a hook that passes has printed all the same.
    fn dropped_text(&self, output: &HookOutput) -> Option<String> {
        let is_stdout_read = json_in(output).is_some() || !self.passthrough.plain_text.is_empty();
        let (stream, text) = if is_stdout_read || output.stdout.trim().is_empty() {
            ("stderr", output.stderr.trim())
        } else {
            ("stdout", output.stdout.trim())
        };

        // A hook may pass with `{}` or `true`, or with a test's own output, such as a count.
        let has_words = text.contains(char::is_alphabetic) && !words::listed("true false", text);
        has_words.then(|| {
            let quote = words::brief(text, QUOTE_LENGTH);
            format!("its {stream} reaches neither the model nor the user: {quote}")
        })
    }
}

fn missing_program(stderr: &str) -> Option<&str> {
    if !stderr.contains("not found") && !stderr.contains("env: ") {
        return None;
    }
    let found = MISSING_PROGRAM.captures(stderr)?;
    let name = found.iter().skip(1).flatten().next()?;
    Some(name.as_str())
}

/// A key that Claude Code knows, but that does nothing in a reply which passes.
fn idle_key(kind: EventKind, json: &Value) -> Option<String> {
    if json["continue"] == false && kind.traits().halt == Halt::Ignored {
        return Some(format!("`continue: false` does nothing on {kind}"));
    }
    // The reason of an explicit approval is a remark, and nobody is meant to act on it.
    if !json["decision"].is_null() {
        return None;
    }

    let specific = &json["hookSpecificOutput"];
    for (object, key, partner) in [
        (json, "reason", "`decision`"),
        (json, "stopReason", "`continue: false`"),
        (specific, "permissionDecisionReason", "`permissionDecision`"),
    ] {
        if object[key].as_str().is_some_and(|text| !text.is_empty()) {
            return Some(format!("`{key}` reaches nobody without {partner}"));
        }
    }
    None
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::protocol::EventKind::*;
    use crate::protocol::Handler;

    /// `expected` is a part of the error, or empty if there must be none.
    #[track_caller]
    fn check(kind: EventKind, exit: i32, stdout: &str, stderr: &str, expected: &str) {
        let output = HookOutput {
            exit: Some(exit),
            stdout: stdout.into(),
            stderr: stderr.into(),
        };
        let mut answer = Answer::read(kind, &output, &Handler::shell("x.sh"));
        answer.note_unheard(kind, &output);

        let error = answer.error.unwrap_or_default();
        assert_eq!(error.is_empty(), expected.is_empty(), "{error}");
        assert!(error.contains(expected), "{error}");
    }

    fn specific(keys: &str) -> String {
        format!(r#"{{"hookSpecificOutput":{{"hookEventName":"PreToolUse",{keys}}}}}"#)
    }

    #[test]
    fn text_beside_exit_0_is_dropped() {
        check(PreToolUse, 0, "Careful", "", "its stdout");
        check(Stop, 0, "{}", "Careful", "its stderr");
        check(UserPromptSubmit, 0, "", "Careful", "its stderr");
        check(UserPromptSubmit, 0, "Careful", "debug", "");
        check(PreCompact, 0, "Keep the plan", "", "");
        check(PreToolUse, 0, "true\n", "\n", "");
    }

    #[test]
    fn a_reply_needs_the_clients_keys() {
        check(PreToolUse, 0, r#"{"result":"block"}"#, "", "`result`");
        check(PreToolUse, 0, &specific(r#""deny":true"#), "", "`deny`");
        check(Stop, 0, r#"{"systemMessage":"a","ok":0}"#, "", "`ok`");
        check(Stop, 0, r#"{"reason":"a"}"#, "", "without `decision`");
        check(SessionStart, 0, r#"{"continue":false}"#, "", "does nothing");
        check(SessionEnd, 0, r#"{"systemMessage":"a"}"#, "", "nobody");
    }

    #[test]
    fn a_plain_pass_has_many_spellings() {
        for stdout in [
            "",
            "{}",
            r#"{"continue":true,"suppressOutput":true}"#,
            r#"{"decision":"approve","reason":"Fine"}"#,
            r#"{"hook_event_name":"Stop","cwd":"/"}"#,
        ] {
            check(Stop, 0, stdout, "", "");
        }
    }

    #[test]
    fn a_reason_in_the_wrong_place_is_lost() {
        let misnamed = specific(r#""permissionDecision":"ask","reason":"No""#);
        check(PreToolUse, 0, &misnamed, "", "lost");
        check(PreToolUse, 2, "No", "", "on stdout");
        check(Stop, 0, r#"{"decision":"block"}"#, "No", "stderr");
        check(PreToolUse, 2, "Checking", "No", "");
        check(PreToolUse, 2, "", "", "");
        check(Stop, 0, r#"{"decision":"block","reason":"No"}"#, "a", "");
    }

    #[test]
    fn a_missing_program_is_named_whatever_the_exit_code() {
        for (exit, stderr) in [
            (0, "/bin/sh: 1: jq: not found\n"),
            (2, "./a b.sh: line 3: jq: command not found\nNo"),
            (0, "a.zsh:3: command not found: jq"),
            (127, "/usr/bin/env: ‘jq’: No such file or directory"),
        ] {
            check(PreToolUse, exit, "", stderr, "`jq` was not found");
        }
        check(PreToolUse, 2, "", "Blocked: plan.md: not found", "");
    }
}
