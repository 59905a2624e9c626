//! The shortcuts for sessions that are long, or that stay in memory, against the plain path.

use std::fs;
use std::path::Path;
use std::sync::Arc;

use dryhook::protocol::payload;
use dryhook::replay::{Recording, Replay, ScriptPolicy, is_long, replay_one};
use dryhook::review;
use dryhook::rule::{Rule, Unknown};
use dryhook::transcript::{self, ReadingDepth, SessionFiles};
use serde_json::json;

use crate::scratch::Scratch;
use crate::story::Story;
use crate::{blocking, scratch};

fn read(scratch: &Scratch, path: &Path, depth: ReadingDepth) -> Recording {
    let files = SessionFiles {
        files: vec![path.into()],
        bytes: 0,
    };
    let session = transcript::read(&files, &scratch.places(), depth);
    Recording::new(session, [].into())
}

fn rule(text: &str) -> Arc<Rule> {
    Rule::parse("rule", text).unwrap().into()
}

fn fired_steps(replay: &Replay) -> Vec<u32> {
    replay.firings.iter().map(|firing| firing.step).collect()
}

#[test]
fn a_long_session_gets_the_verdicts_of_a_walk_in_order() {
    let scratch = scratch();
    let commands = ["go build", "ls $HOME", "go vet", "rm a"].repeat(750);
    let path = Story::of_commands(&scratch, &commands).save(&scratch);
    let recording = read(&scratch, &path, ReadingDepth::Story);
    assert!(is_long(&recording));

    // An exception that never holds gives a rule a memory, and so makes it go step by step.
    let never = "unless.seen.runs = 'never'";
    let after_own_block = "on = ['PreToolUse', 'PostToolUse']\naction = 'block'\nmessage = 'No.'";
    for text in [
        blocking("when.runs = 'go build'"),
        blocking("when.deletes = 'a'"),
        format!("{after_own_block}\nwhen.runs = 'go vet'"),
    ] {
        let rules = [rule(&format!("{text}\n{never}")), rule(&text)];
        let results = review::each_alone(&rules, &recording, &ScriptPolicy::default());
        let [in_order, quick] = [&results[0].replay, &results[1].replay];
        assert_eq!(quick.firings.len(), 750, "{text}");
        assert_eq!(fired_steps(quick), fired_steps(in_order), "{text}");
        assert!(quick.asked_steps().eq(in_order.asked_steps()), "{text}");
    }
}

/// Only a call with a random id leaves its input on disk.
fn with_random_ids(story: &Story) -> String {
    story.text().replace("toolu_", "toolu_0123456789")
}

#[test]
fn inputs_that_are_left_on_disk_come_back_as_they_were() {
    let scratch = scratch();
    let long = "a \"quoted\" line, é\n".repeat(50);
    let edit = json!({ "old_string": "a", "new_string": long, "file_path": "b.txt" });
    let cell = json!({ "notebook_path": "c.ipynb", "new_source": long });
    let story = Story::begin(&scratch)
        .call("Write", json!({ "file_path": "a.txt", "content": long }))
        .call("Write", json!({ "file_path": "a.txt", "content": "short" }))
        .call("Write", json!({ "content": long }))
        .call("Edit", edit)
        .call("NotebookEdit", cell)
        .bash(&format!("echo '{long}'"));
    let path = scratch.write("s.jsonl", &with_random_ids(&story));
    let held = read(&scratch, &path, ReadingDepth::Events);
    let lean = read(&scratch, &path, ReadingDepth::Story);

    let mut fetched = 0;
    for ((index, step), (_, same)) in held.steps().zip(lean.steps()) {
        assert_eq!(payload::write(&step.event), payload::write(&same.event));
        assert_eq!(held.summary(index), lean.summary(index));
        if let Some(call) = same.started_call() {
            let input = &call.raw_input;
            fetched += usize::from(input.main_fields().get() != input.whole().get());
        }
    }
    assert_eq!(fetched, 3);
    assert!(!lean.session.has_lost_input());
}

#[test]
fn an_input_that_has_changed_on_disk_gives_no_verdict() {
    let scratch = scratch();
    let input = json!({ "file_path": "a.txt", "content": "secret ".repeat(100) });
    let transcript = with_random_ids(&Story::begin(&scratch).call("Write", input));
    let path = scratch.write("s.jsonl", &transcript);
    let rule = rule(&blocking("when.content = 'secret'"));
    let policy = ScriptPolicy::default();

    let intact = read(&scratch, &path, ReadingDepth::Story);
    let [step] = fired_steps(&replay_one(&rule, &intact, &policy))[..] else {
        panic!("it fires once");
    };

    let changed = read(&scratch, &path, ReadingDepth::Story);
    fs::write(&path, transcript.replace("secret", "public")).unwrap();
    let replay = replay_one(&rule, &changed, &policy);
    assert_eq!(replay.unknown_at(step), Some(Unknown::LostInput));
    let input = changed.step(step).started_call().unwrap().input();
    assert!(input["content"].is_null() && input["unavailable"].is_string());
}
