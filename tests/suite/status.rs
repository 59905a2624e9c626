//! `status`: what is installed, and the evidence on whether it ran.

use std::fs::File;
use std::path::Path;
use std::time::{Duration, SystemTime};

use jiff::Timestamp;
use serde_json::{Value, json};

use crate::scratch::{LOCK, SETTINGS, Scratch};
use crate::story::{CallResult, Story};
use crate::{blocking, scratch};

const EXPORTED: u64 = 60;
const BEFORE: u64 = 90;
const AFTER: u64 = 30;

fn minutes_ago(minutes: u64) -> SystemTime {
    SystemTime::now() - Duration::from_secs(60 * minutes)
}

fn backdate(file: &Path, minutes: u64) {
    let file = File::options().write(true).open(file).unwrap();
    file.set_modified(minutes_ago(minutes)).unwrap();
}

/// A project with this rule, as `guard`, which was exported an hour ago.
fn with_rule(text: &str) -> Scratch {
    let scratch = scratch();
    scratch.rule("guard", text);
    scratch.export();
    backdate(&scratch.project.join(LOCK), EXPORTED);
    scratch
}

fn blocking_rm() -> Scratch {
    with_rule(&blocking("when.runs = 'rm'"))
}

/// The session that `Scratch::hook` speaks for.
fn live(scratch: &Scratch) -> Story {
    Story::new("live", &scratch.project).prompt("Go.")
}

fn blocked(story: Story, command: &str, reason: &str) -> Story {
    let error = format!("PreToolUse:Bash hook error: {reason}");
    let input = json!({ "command": command });
    story.call_with("Bash", input, CallResult::Error(&error))
}

/// Saves the story, with its first `earlier` records dated before the export and the rest after.
fn save(scratch: &Scratch, mut story: Story, earlier: usize) {
    for (index, record) in story.records.iter_mut().enumerate() {
        let minutes = if index < earlier { BEFORE } else { AFTER };
        let time = Timestamp::try_from(minutes_ago(minutes)).unwrap();
        record["timestamp"] = format!("{time:.3}").into();
    }
    story.save(scratch);
}

fn rows(scratch: &Scratch, exit: i32, kind: &str, keys: &[&str]) -> Vec<String> {
    let rows = scratch.run("status live.jsonl --json").exits(exit).rows();
    let rows = rows.iter().filter(|row| row["type"] == kind);
    rows.map(|row| words(row, keys)).collect()
}

fn words(row: &Value, keys: &[&str]) -> String {
    let words: Vec<String> = keys.iter().map(|key| row[key].to_string()).collect();
    words.join(" ").replace('"', "")
}

fn hearing(scratch: &Scratch, exit: i32) -> String {
    let keys = ["hook", "evidence", "cause", "agreed", "disagreed"];
    rows(scratch, exit, "session", &keys).concat()
}

#[test]
fn rules_are_listed_with_their_state_and_their_draft() {
    let scratch = blocking_rm();
    save(&scratch, live(&scratch), 9);
    scratch.rule("guard", &blocking("when.runs = 'mv'"));
    scratch.rule("trial", &blocking("when.runs = 'cp'"));
    scratch
        .run("export trial --yes --shadow --scope local")
        .exits(0);
    scratch.run("off guard").exits(0);

    let listed = rows(&scratch, 0, "rule", &["rule", "scope", "state", "draft"]);
    assert_eq!(
        listed,
        ["guard project off differs", "trial local shadow same"]
    );
}

#[test]
fn a_call_that_should_have_been_blocked_shows_the_silence() {
    let scratch = blocking_rm();
    save(&scratch, live(&scratch).bash("rm a"), 0);
    // An export that changes nothing does not move the time.
    scratch.export();

    assert_eq!(hearing(&scratch, 1), "never missed-firing unknown 0 1");
    let page = scratch.run("status live.jsonl").exits(1);
    page.says("never heard in 1 session").says("live.jsonl:2");
}

#[test]
fn a_quiet_session_is_unknown_until_the_hook_has_left_its_mark() {
    let scratch = blocking_rm();
    save(&scratch, live(&scratch).bash("ls"), 0);
    assert_eq!(hearing(&scratch, 0), "unknown null null 0 0");

    scratch.bash("PreToolUse", "toolu_0", "ls").gives_no_reply();
    assert_eq!(hearing(&scratch, 0), "heard mark null 0 0");
}

#[test]
fn disagreements_are_listed_in_both_directions() {
    let scratch = blocking_rm();
    let story = blocked(blocked(live(&scratch), "rm a", "No."), "ls", "No.");
    save(&scratch, story.bash("rm b"), 0);

    assert_eq!(hearing(&scratch, 0), "heard firing null 1 2");
    let found = rows(&scratch, 0, "disagreement", &["only", "about", "line"]);
    assert_eq!(found, ["live ls 5", "replay rm b 6"]);
}

#[test]
fn events_before_the_export_do_not_count() {
    let scratch = blocking_rm();
    save(&scratch, live(&scratch).bash("rm a"), 9);
    assert_eq!(hearing(&scratch, 0), "");

    save(&scratch, live(&scratch).bash("rm a").bash("ls"), 3);
    assert_eq!(hearing(&scratch, 0), "unknown null null 0 0");

    save(&scratch, live(&scratch).bash("rm a").bash("rm b"), 3);
    assert_eq!(hearing(&scratch, 1), "never missed-firing already-open 0 1");
}

#[test]
fn events_while_a_rule_may_have_been_off_do_not_count() {
    let scratch = blocking_rm();
    save(&scratch, live(&scratch).bash("rm a"), 0);
    for switch in ["off guard", "on guard"] {
        scratch.run(switch).exits(0);
        assert_eq!(hearing(&scratch, 0), "unknown null null 0 0");
    }
}

#[test]
fn another_hooks_block_and_another_project_prove_nothing() {
    let scratch = blocking_rm();
    save(&scratch, blocked(live(&scratch), "rm a", "Not mine."), 0);
    assert_eq!(hearing(&scratch, 0), "unknown null null 0 0");

    save(&scratch, Story::new("live", &scratch.home).bash("rm a"), 0);
    assert_eq!(hearing(&scratch, 0), "");
}

#[test]
fn a_limit_that_replay_used_up_before_the_export_is_no_disagreement() {
    let scratch = with_rule(&blocking("once = 'session'\nwhen.runs = 'rm'"));
    save(
        &scratch,
        blocked(live(&scratch).bash("rm a"), "rm b", "No."),
        3,
    );
    assert_eq!(hearing(&scratch, 0), "heard firing null 0 0");
}

#[test]
fn a_setting_proves_silence_only_if_it_is_older_than_the_session() {
    let scratch = blocking_rm();
    save(&scratch, live(&scratch).bash("ls"), 0);
    let file = scratch.write(".claude/settings.local.json", r#"{"disableAllHooks":true}"#);
    assert_eq!(hearing(&scratch, 0), "unknown null null 0 0");
    scratch.run("status").says("Not running now");

    backdate(&file, EXPORTED);
    assert_eq!(hearing(&scratch, 1), "never settings hooks-disabled 0 0");
}

#[test]
fn a_registration_that_was_deleted_is_named() {
    let scratch = blocking_rm();
    save(&scratch, live(&scratch).bash("rm a"), 0);
    scratch.write(SETTINGS, "{}");
    assert_eq!(
        hearing(&scratch, 1),
        "never missed-firing not-registered 0 1"
    );
}

#[test]
fn a_timeout_that_cost_a_firing_is_a_finding_though_the_hook_was_heard() {
    let scratch = blocking_rm();
    let story = live(&scratch).bash("rm a").attach(json!({
        "type": "hook_cancelled",
        "hookEvent": "PreToolUse",
        "toolUseID": "toolu_0",
        "command": "dryhook hook",
        "timedOut": true,
    }));
    save(&scratch, story, 0);
    assert_eq!(hearing(&scratch, 1), "never failure hook-failed 0 1");

    scratch.hook("SessionStart", json!({ "source": "startup" }));
    assert_eq!(hearing(&scratch, 1), "partly missed-firing hook-failed 0 1");
}

#[test]
fn a_stop_whose_hooks_are_listed_shows_whether_the_hook_ran() {
    let scratch =
        with_rule("on = 'Stop'\naction = 'block'\nmessage = 'No.'\nwhen.seen.runs = 'rm'");
    for (command, exit, expected) in [
        ("dryhook hook", 0, "heard run null 0 0"),
        ("./notify.sh", 1, "never stop-summary unknown 0 0"),
    ] {
        let story = live(&scratch).say("Done.").with_fields(json!({
            "type": "system",
            "subtype": "stop_hook_summary",
            "hookInfos": [{ "command": command, "durationMs": 4 }],
        }));
        save(&scratch, story, 0);
        assert_eq!(hearing(&scratch, exit), expected);
    }
}

#[test]
fn old_marks_are_deleted_when_a_session_starts() {
    let scratch = blocking_rm();
    let old = scratch.write(scratch.places().state.join("heard/old"), "");
    backdate(&old, 31 * 24 * 60);

    scratch.hook("SessionStart", json!({ "source": "startup" }));
    assert!(!old.exists());
}
