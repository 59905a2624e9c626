//! The transcripts of other clients are refused by name.

#[cfg(unix)]
use crate::pty::Pty;
use crate::{blocking, scratch, scratch_with_session};

/// Each client, with the first lines of a transcript.
const SAMPLES: [(&str, &str); 3] = [
    (
        "Codex",
        r#"{"timestamp":"2027-01-04T10:00:00.000Z","ordinal":0,"type":"session_meta","payload":{}}
{"timestamp":"2027-01-04T10:00:01.000Z","ordinal":1,"type":"event_msg","payload":{}}"#,
    ),
    (
        "Copilot CLI",
        r#"{"type":"session.start","data":{"sessionId":"one"},"id":"1"}
{"type":"user.message","data":{"content":"Go."},"id":"2"}"#,
    ),
    (
        "Gemini CLI",
        r#"{"sessionId":"one","projectHash":"ab12","kind":"main"}
{"id":"1","type":"user","content":[{"text":"Go."}]}"#,
    ),
];

#[test]
fn each_command_names_the_client() {
    let scratch = scratch();
    scratch.rule("rule", &blocking("when.runs = 'go'"));
    for (client, text) in SAMPLES {
        scratch.write("other.jsonl", text);
        for command in ["sessions", "calls", "replay", "activity", "suggest"] {
            let ran = scratch.run(&format!("{command} other.jsonl")).exits(2);
            ran.says(&format!("{client} transcripts are not read yet"));
        }
    }
}

#[test]
fn among_readable_sessions_they_cost_one_line() {
    let scratch = scratch_with_session(&["echo '\"type\":\"session_meta\"'"]);
    scratch.write("a.jsonl", SAMPLES[0].1);
    scratch.write("b.jsonl", SAMPLES[0].1);

    let ran = scratch.run("calls . --json");
    assert_eq!(ran.rows().len(), 1);
    assert_eq!(ran.stderr.lines().count(), 1);
    ran.says("skipped 2 files").says("Codex transcripts");
}

#[test]
#[cfg(unix)]
fn the_tui_names_the_client() {
    let scratch = scratch();
    scratch.write("other.jsonl", SAMPLES[2].1);

    Pty::start(&scratch, "other.jsonl", (120, 32), &[])
        .sees("Gemini CLI transcripts are not read yet")
        .sees("1 file skipped");
}
