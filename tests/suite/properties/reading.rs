//! The reader of transcripts, on odd and damaged input.

use std::fs;

use dryhook::protocol::payload;
use dryhook::replay::Recording;
use fastrand::Rng;
use serde_json::{Value, json};

use super::random::{self, pick};
use super::{read, seeds};
use crate::scratch::Scratch;
use crate::{files_below, in_repository, scratch};

/// Contents of JSON strings that look like the structure around them.
const DECOYS: &[&str] = &[
    r#"\"cwd\":\"/x\"}]},\"uuid\":"#,
    r"\\",
    r"\ud83d",
    "{",
    r#"\"is_error\":true"#,
    ",{",
];

/// The transcript with decoys in its texts, and with a record's own keys inside its results.
fn with_decoys(rng: &mut Rng, transcript: &str) -> String {
    let stdout = format!(r#""cwd":"/x","userType":1,"stdout":"{}"#, pick(rng, DECOYS));
    let content = format!(r#""content":"{}"#, pick(rng, DECOYS));
    transcript
        .replace(r#""stdout":""#, &stdout)
        .replace(r#""content":""#, &content)
}

/// What the reader finds out about each step.
fn steps(recording: &Recording) -> Vec<Value> {
    let mut steps = Vec::new();
    for (_, step) in recording.steps() {
        steps.push(json!({
            "payload": payload::write(&step.event),
            "key": step.key,
            "tokens": step.tokens,
            "branch": step.branch,
        }));
    }

    let story = &recording.session.story;
    for run in &story.hook_runs {
        steps.push(json!([run.step, run.command, run.ms, run.message()]));
    }
    for text in &story.texts {
        steps.push(json!([text.step, text.text]));
    }
    steps
}

fn skimming_agrees(scratch: &Scratch, transcript: &str) -> bool {
    // A space in front of a line keeps the reader from skimming it.
    let indented = transcript.replace("\n{", "\n {");
    steps(&read(scratch, transcript.as_bytes())) == steps(&read(scratch, indented.as_bytes()))
}

#[test]
fn skimming_gives_what_full_parsing_gives() {
    let scratch = scratch();
    let mut rng = Rng::with_seed(1);
    let mut paths = files_below(&in_repository("tests/data/golden"));
    paths.extend(files_below(&in_repository("recordings/sessions")));
    paths.retain(|path| path.extension().is_some_and(|end| end == "jsonl"));

    for path in paths {
        let name = path.display();
        let plain = fs::read_to_string(&path).unwrap();
        assert!(skimming_agrees(&scratch, &plain), "{name}");

        let tricky = with_decoys(&mut rng, &plain);
        assert!(skimming_agrees(&scratch, &tricky), "{name}, with decoys");
    }
}

/// Cuts the line off, changes one of its bytes, or inserts a piece of JSON.
fn damage(rng: &mut Rng, line: &mut Vec<u8>) {
    let way = rng.u8(..3);
    let at = rng.usize(..line.len());
    match way {
        0 => line.truncate(at),
        1 => line[at] = rng.u8(..),
        _ => {
            let piece = pick(rng, &["\\ud800", "\"", "{", "null", "\0", "\\"]);
            line.splice(at..at, piece.bytes());
        }
    }
}

fn call_ids(recording: &Recording) -> Vec<String> {
    let calls = recording
        .steps()
        .filter_map(|(_, step)| step.started_call());
    calls.map(|call| call.id.clone()).collect()
}

#[test]
fn damage_to_a_line_costs_at_most_that_line() {
    let scratch = scratch();
    for seed in seeds(200) {
        let mut rng = Rng::with_seed(seed);
        let whole = random::story(&mut rng, &scratch).text();
        let mut lines: Vec<Vec<u8>> = whole.lines().map(Into::into).collect();
        let victim = rng.usize(..lines.len());
        damage(&mut rng, &mut lines[victim]);

        let damaged = read(&scratch, &lines.join(&b'\n'));
        // Some fields are parsed only when a payload is written, and that must not panic either.
        steps(&damaged);

        let before = call_ids(&read(&scratch, whole.as_bytes()));
        let after = call_ids(&damaged);
        assert!(
            after.len() <= before.len(),
            "seed {seed}: a call was invented"
        );

        let victim = whole.lines().nth(victim).unwrap();
        let lost_only_one = victim.contains("tool_use\"") && after.len() + 1 == before.len();
        for lost in before.iter().filter(|id| !after.contains(id)) {
            let was_the_victim = victim.contains(&format!("\"id\":\"{lost}\""));
            assert!(
                was_the_victim || lost_only_one,
                "seed {seed}: {lost} was lost"
            );
        }
    }
}
