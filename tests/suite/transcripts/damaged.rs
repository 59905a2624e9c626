//! Odd and damaged transcripts neither lose nor invent a call, and what cannot be read is named.

use std::fs;

use serde_json::json;

use crate::story::Story;
use crate::{scratch, scratch_with_session};

/// A transcript of six lines: a prompt, the calls `one` and `two` with their results, a reply.
fn sound() -> String {
    Story::of_commands(&scratch(), &["one", "two"]).text()
}

/// The lines of the sound transcript, with their ends.
fn sound_lines() -> Vec<String> {
    sound().split_inclusive('\n').map(Into::into).collect()
}

/// The transcript has exactly these commands, and all of them succeeded.
#[track_caller]
fn check_commands(transcript: &[u8], expected: [&str; 2]) {
    let scratch = scratch();
    fs::write(scratch.project.join("odd.jsonl"), transcript).unwrap();

    let ran = scratch.run("calls odd.jsonl --json").exits(0);
    let rows = ran.rows();
    let commands: Vec<_> = rows.iter().map(|row| &row["input"]["command"]).collect();
    assert_eq!(commands, expected);
    assert_eq!(ran.column("status"), ["ok"; 2]);
}

/// The transcript reads as the sound one does.
#[track_caller]
fn check(transcript: &str) {
    check_commands(transcript.as_bytes(), ["one", "two"]);
}

#[test]
fn a_byte_order_mark_and_windows_line_ends_are_read() {
    check(&format!("\u{feff}{}", sound().replace('\n', "\r\n")));
}

#[test]
fn line_ends_may_be_doubled_or_missing() {
    check(&sound().replace('\n', "\n\n  \n"));
    check(sound().trim_end());
    check(&sound().replace('\n', ""));
}

#[test]
fn spaces_between_fields_are_read() {
    check(&sound().replace("\":", "\" : ").replace(",\"", ", \""));
}

#[test]
fn a_torn_last_line_is_left_out() {
    let lines = sound_lines();
    check(&format!("{}{}", lines.concat(), &lines[1][..90]));
}

#[test]
fn a_record_right_behind_a_torn_one_is_found() {
    let mut lines = sound_lines();
    let torn = lines[5][..90].to_owned();
    lines.insert(1, torn);
    check(&lines.concat());
}

#[test]
fn a_result_may_come_before_its_call() {
    let mut lines = sound_lines();
    lines.swap(1, 2);
    lines.swap(3, 4);
    check(&lines.concat());
}

#[test]
fn repeated_history_counts_once() {
    check(&sound().repeat(2));
}

#[test]
fn echoes_and_records_of_unknown_types_make_no_call() {
    let ghost = json!({ "type": "tool_use", "id": "ghost", "name": "Bash", "input": {} });
    let mut transcript = sound();
    for record in [
        json!({ "type": "api-request-blob", "message": { "content": [ghost] } }),
        json!({ "type": "future", "message": { "content": [ghost] } }),
        json!({ "type": "x", "message": 7, "cwd": [] }),
    ] {
        transcript += &format!("{record}\n");
    }
    check(&transcript);
}

#[test]
fn usage_that_is_no_number_costs_no_call() {
    let null_tokens = sound().replace(r#""input_tokens":1000"#, r#""input_tokens":null"#);
    check(&null_tokens.replace(r#"{"input_tokens":3000}"#, "null"));
    check(&sound().replace(r#""input_tokens":1000"#, r#""input_tokens":"n/a""#));
}

#[test]
fn a_line_of_20_megabytes_is_read() {
    let huge_result = format!("\"{}\"", "x".repeat(20 << 20));
    check(&sound().replacen("\"ok\"", &huge_result, 1));
}

#[test]
fn a_line_of_endless_nesting_is_left_out() {
    check(&format!("{}{}\n", sound(), "[".repeat(100_000)));
}

#[test]
fn a_lone_surrogate_and_an_invalid_byte_become_replacement_characters() {
    let text = sound().replace("one", r"o\ud83dne");
    let middle_of_two = text.find("\"two\"").unwrap() + 2;
    let mut bytes = text.into_bytes();
    bytes[middle_of_two] = 0xff;

    check_commands(&bytes, ["o\u{fffd}ne", "t\u{fffd}o"]);
}

#[test]
fn an_input_that_is_nested_too_deeply_costs_only_that_field_its_shape() {
    let deep = format!("\"deep\":{}{},", "[".repeat(200), "]".repeat(200));
    let transcript = sound().replacen("\"command\"", &format!("{deep}\"command\""), 1);
    check(&transcript);

    let scratch = scratch();
    scratch.write("s.jsonl", &transcript);
    scratch
        .run("payloads s.jsonl")
        .exits(0)
        .says(r#""command":"one""#);
}

#[test]
fn a_line_that_is_no_record_is_named_and_the_rest_is_read() {
    let scratch = scratch_with_session(&["ls"]);
    scratch.write("s.jsonl", &format!("garbage\n{}", scratch.read("s.jsonl")));

    scratch
        .run("calls s.jsonl")
        .exits(0)
        .says("skipped 1 line")
        .says("s.jsonl:1: not a JSON record")
        .says("ls");
}

const OTHER_JSONL: &str = "{\"name\": \"x\"}\n";

#[test]
fn a_file_that_is_no_transcript_is_refused() {
    let scratch = scratch();
    scratch.write("other.jsonl", OTHER_JSONL);

    scratch
        .run("calls other.jsonl")
        .exits(2)
        .says("not a Claude Code transcript");
}

#[test]
fn a_file_that_cannot_be_read_is_named_and_the_others_are_read() {
    let scratch = scratch_with_session(&["ls"]);
    scratch.write("other.jsonl", OTHER_JSONL);
    fs::create_dir(scratch.project.join("folder.jsonl")).unwrap();

    let ran = scratch.run("calls . --json").exits(1).says("folder.jsonl");
    assert_eq!(ran.column("id"), ["toolu_0"]);
}

#[test]
fn a_missing_path_is_named() {
    scratch()
        .run("calls nowhere")
        .exits(2)
        .says("cannot read nowhere");
}
