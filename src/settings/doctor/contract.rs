//! Whether a hook's code reads fields that its payload has, and writes a reply that counts.
//!
//! The code can be in any language, so this goes by its text, and keeps quiet when in doubt.

use std::sync::LazyLock;

use regex::Regex;

use super::fixed_regex;
use crate::base::words;
use crate::protocol::EventKind;
use crate::settings::finding::{Diagnosis, FindingCode};

/// Each field of a payload, with the names that are mistaken for it.
const MISTAKEN_FIELDS: [(&str, &str); 7] = [
    (
        "tool_response",
        "tool_result tool_output toolResult toolOutput toolResponse",
    ),
    (
        "tool_input",
        "toolInput tool_args toolArgs tool_params tool_parameters tool_arguments",
    ),
    ("tool_name", "toolName"),
    ("prompt", "user_prompt userPrompt user_message user_input"),
    ("hook_event_name", "hook_event hook_type"),
    ("stop_hook_active", "stopHookActive"),
    ("transcript_path", "transcriptPath"),
];

/// The filter that jq is given, as the group that takes part.
static JQ_FILTER: LazyLock<Regex> =
    LazyLock::new(|| fixed_regex(r#"\bjq(?: -\w+)* (?:'([^']*)'|"([^"]*)"|(\.\S+))"#));

/// The first key of a path in such a filter.
static PATH_START: LazyLock<Regex> = LazyLock::new(|| fixed_regex(r"(?:^|[\s(\[,|])\.(\w+)"));

/// A read of a key in another language. The group that takes part is the key.
static READS_FIELD: LazyLock<Regex> = LazyLock::new(|| {
    fixed_regex(concat!(
        // By subscript, and as a property of what is usually the payload.
        r#"(?:\.get\(|[\w)]\[)\\?["'](\w+)\\?["']"#,
        r"|\b(?:input|data|payload|event|hookData|hookInput|inputData)\??\.(\w+)",
    ))
});

/// jq reads a key of the tool's input as if it were at the top. The group is the key.
static READS_INPUT_AT_TOP: LazyLock<Regex> = LazyLock::new(|| {
    fixed_regex(concat!(
        r#"(?m)\bjq(?: -\w+)* ['"]?\.(command|file_path|prompt)\b(?: // [\w"]+)?['"]?"#,
        // With a file after the filter, it is not the payload that is read.
        r"\s*(?:$|[)|;<])",
    ))
});

static WRITES_SPECIFIC_OUTPUT: LazyLock<Regex> =
    LazyLock::new(|| fixed_regex(r#"hookSpecificOutput\\?["']?\]?\s*(?::|=>?)\s*\{"#));

/// A `hookEventName` with its value. The group is the value, if it is a plain text.
static NAMES_EVENT: LazyLock<Regex> =
    LazyLock::new(|| fixed_regex(r#"hookEventName(?:\\?["']?\s*:\s*\\?["'](\w+)\\?["'])?"#));

/// A key that counts only in `hookSpecificOutput`, written as JSON. The group is the key.
static WRITES_SPECIFIC_KEY: LazyLock<Regex> = LazyLock::new(|| {
    fixed_regex(r#"["'](permissionDecision|additionalContext|updatedInput)\\?["']\s*:"#)
});

static DECIDES_DENY: LazyLock<Regex> =
    LazyLock::new(|| fixed_regex(r#"\bdecision\\?["']?\s*:\s*\\?["']deny\b"#));

/// `kinds` are all the events that this code is installed under.
pub fn check_fields(kinds: &[EventKind], code: &str) -> Option<Diagnosis> {
    let mut read: Vec<&str> = groups(&READS_FIELD, code).collect();
    for filter in groups(&JQ_FILTER, code) {
        read.extend(groups(&PATH_START, filter));
    }

    for (field, mistaken) in MISTAKEN_FIELDS {
        // Code that also reads the right name tries the other for the sake of another client.
        if let Some(name) = read.iter().find(|name| words::listed(mistaken, name))
            && !mentions(code, field)
        {
            let what = format!("the hook reads `{name}`, which no payload has");
            return Some(unknown_field(what, format!("read `{field}`")));
        }
    }
    input_at_top(kinds, code).or_else(|| field_of_another_event(kinds, code, &read))
}

/// For each match, the first group that takes part.
fn groups<'a>(regex: &'a Regex, text: &'a str) -> impl Iterator<Item = &'a str> {
    let matches = regex.captures_iter(text);
    matches.filter_map(|found| Some(found.iter().skip(1).flatten().next()?.as_str()))
}

fn input_at_top(kinds: &[EventKind], code: &str) -> Option<Diagnosis> {
    if code.contains("tool_input") || code.contains("hook_event_name") {
        return None;
    }
    let name = groups(&READS_INPUT_AT_TOP, code).next()?;

    let fix = if kinds.iter().all(|kind| kind.has_tool()) {
        format!("read `.tool_input.{name}`")
    } else if name == "prompt" && kinds.iter().all(|kind| kind.is_stop()) {
        "take the prompt from the file at `transcript_path`".into()
    } else {
        return None;
    };
    let what = format!("the hook reads `{name}`, which is not at the top of its payload");
    Some(unknown_field(what, fix))
}

fn field_of_another_event(kinds: &[EventKind], code: &str, read: &[&str]) -> Option<Diagnosis> {
    // Such code serves several events, or reads other JSON than its payload.
    let signs = ["hook_event_name", "transcript", ".jsonl", "tool_calls"];
    if signs.iter().any(|sign| code.contains(sign)) {
        return None;
    }

    let name = read
        .iter()
        .find(|name| kinds.iter().all(|kind| lacks(*kind, name)))?;
    Some(unknown_field(
        format!(
            "the hook reads `{name}`, which {} does not have",
            kinds.first()?
        ),
        "run it on an event that has the field, such as PostToolUse".into(),
    ))
}

fn lacks(kind: EventKind, field: &str) -> bool {
    match field {
        "tool_name" | "tool_input" => !kind.has_tool(),
        "tool_response" => kind != EventKind::PostToolUse,
        _ => false,
    }
}

/// Whether the code has the name as a key, and not only as a variable or a word of a sentence.
fn mentions(code: &str, field: &str) -> bool {
    let forms = [
        format!(".{field}"),
        format!("\"{field}\""),
        format!("'{field}'"),
    ];
    forms.iter().any(|form| code.contains(form))
}

fn unknown_field(what: String, fix: String) -> Diagnosis {
    Diagnosis {
        code: FindingCode::InventedField,
        what,
        consequence: "it gets nothing there".into(),
        fix,
    }
}

/// `kinds` are all the events that this code is installed under, and `kind` is one of them.
pub fn check_reply(kind: EventKind, kinds: &[EventKind], code: &str) -> Option<Diagnosis> {
    if WRITES_SPECIFIC_OUTPUT.is_match(code) {
        return check_event_name(kind, kinds, code);
    }
    if !code.contains("hookSpecificOutput")
        && let Some(key) = groups(&WRITES_SPECIFIC_KEY, code).next()
    {
        let what = format!("the reply has `{key}` outside `hookSpecificOutput`");
        let fix = format!(r#"put it in "hookSpecificOutput", beside "hookEventName": "{kind}""#);
        return Some(ignored_reply(what, fix));
    }

    let can_refuse = code.contains("permissionDecision") || super::commands::blocks(code);
    (DECIDES_DENY.is_match(code) && !can_refuse && kind.can_block()).then(|| {
        let fix = r#"write "decision": "block", or exit 2"#;
        ignored_reply("a reply's `decision` cannot be `deny`".into(), fix.into())
    })
}

fn check_event_name(kind: EventKind, kinds: &[EventKind], code: &str) -> Option<Diagnosis> {
    let mut what = "the reply's `hookSpecificOutput` has no `hookEventName`".to_owned();
    for found in NAMES_EVENT.captures_iter(code) {
        // A name that is computed may well be right.
        let name = found.get(1)?.as_str();
        if code.contains("hook_event_name") || kinds.iter().any(|kind| kind.name() == name) {
            return None;
        }
        what = format!("the reply's `hookEventName` is {name}, but the hook runs on {kind}");
    }

    let fix = if kind.traits().output_keys.is_empty() {
        format!("leave it out, since {kind} takes none")
    } else {
        format!(r#"write "hookEventName": "{kind}" in it"#)
    };
    Some(ignored_reply(what, fix))
}

fn ignored_reply(what: String, fix: String) -> Diagnosis {
    Diagnosis {
        code: FindingCode::IgnoredReply,
        what,
        consequence: "Claude Code ignores the reply".into(),
        fix,
    }
}

#[cfg(test)]
mod tests {
    use super::EventKind::{PostToolUse, PreToolUse, Stop, UserPromptSubmit};
    use super::*;

    /// `expected` is a part of what is wrong, or empty if nothing is.
    #[track_caller]
    fn check(kinds: &[EventKind], code: &str, expected: &str) {
        let found = check_fields(kinds, code).or_else(|| check_reply(kinds[0], kinds, code));
        let what = found.map(|diagnosis| diagnosis.what).unwrap_or_default();
        assert_eq!(what.is_empty(), expected.is_empty(), "{what}");
        assert!(what.contains(expected), "{what}");
    }

    #[test]
    fn a_field_must_exist() {
        check(&[PostToolUse], "jq -r '.tool_result.a'", "`tool_result`");
        check(&[PreToolUse], "input?.toolName", "`toolName`");
        check(
            &[UserPromptSubmit],
            "prompt = d.get('user_prompt')",
            "user_",
        );
        check(
            &[PreToolUse],
            "c=$(jq -r '.command // empty')",
            "at the top",
        );
        check(&[PreToolUse], "jq -r .command config.json", "");
        check(&[PostToolUse], "jq '.tool_result // .tool_response'", "");
        check(&[Stop], "if block['type'] in ['tool_result']:", "");
    }

    #[test]
    fn a_field_must_belong_to_one_of_the_events() {
        check(&[Stop], "jq -r .tool_name", "Stop does not have");
        check(&[PreToolUse], r#"d["tool_response"]"#, "does not have");
        check(&[Stop], "jq -r '[.cwd, .tool_name] | @tsv'", "`tool_name`");
        check(&[Stop], "jq -r .prompt", "`prompt`");
        check(&[UserPromptSubmit], "jq -r .prompt", "");
        check(&[Stop, PreToolUse], "jq -r .tool_name", "");
        check(&[Stop], "jq .hook_event_name; jq .tool_name", "");
    }

    #[test]
    fn a_reply_must_name_its_event() {
        let named = r#"{hookSpecificOutput: {hookEventName: "PreToolUse"}}"#;
        check(&[PreToolUse], named, "");
        check(&[PostToolUse], named, "is PreToolUse");
        check(&[Stop], r#"{\"hookSpecificOutput\":{}}"#, "has no");
        check(&[Stop], "{hookSpecificOutput: {hookEventName: name}}", "");
        check(&[Stop], r#"{"additionalContext": "a"}"#, "outside");
        check(&[Stop], "jq .hookSpecificOutput", "");
    }

    #[test]
    fn deny_is_no_decision() {
        check(&[PreToolUse], r#"{"decision": "deny"}"#, "`deny`");
        check(&[PreToolUse], r#"log '{"decision": "deny"}'; exit 2"#, "");
    }
}
