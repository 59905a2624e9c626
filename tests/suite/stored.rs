//! A project that dryhook 0.1.0 stored still works. `tests/data/README.md` describes it.
//!
//! A failure here means that a change would break users' files. Fix the change, not the files.

use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;

use serde_json::{Value, json};

use crate::scratch::{LOCK, Ran, SETTINGS, Scratch};
use crate::{files_below, in_repository, scratch};

/// Every stored mark: its rule, and the event of the stored sessions that it was made on.
const MARKS: &[(&str, &str)] = &[
    ("commit-on-main", "toolu_a0130"),
    ("install-timeout", "toolu_d0060"),
    ("mind-the-seed", "version-stamp.jsonl:31"),
    ("no-go-build", "toolu_b0040"),
    ("no-go-build", "toolu_b0070"),
    ("no-go-build", "toolu_b0110"),
    ("no-go-build", "toolu_b0170"),
    ("restate", "locales.jsonl:95"),
    ("review-first", "greeting.jsonl:12"),
    ("risky-shell", "toolu_d0100"),
    ("sync-locales", "toolu_c0030"),
    ("sync-locales", "toolu_c0050"),
    ("use-uv", "toolu_b0200"),
    ("use-uv", "toolu_b0210"),
];

fn stored_project() -> Scratch {
    let scratch = scratch();
    for (name, root) in [("project", &scratch.project), ("user", &scratch.home)] {
        let stored = in_repository("tests/data/stored-0.1.0").join(name);
        for file in files_below(&stored) {
            let target = root
                .join(".claude")
                .join(file.strip_prefix(&stored).unwrap());
            scratch.write(target, &fs::read_to_string(&file).unwrap());
        }
    }
    scratch
}

/// The text of each file in the project, and in the user's Claude folder.
fn contents(scratch: &Scratch) -> BTreeMap<PathBuf, String> {
    let mut paths = files_below(&scratch.project);
    paths.extend(files_below(&scratch.home.join(".claude")));

    let mut contents = BTreeMap::new();
    for path in paths {
        let text = fs::read_to_string(&path).unwrap();
        contents.insert(path, text);
    }
    contents
}

fn count_marks(scratch: &Scratch) -> usize {
    let contents = contents(scratch);
    contents
        .values()
        .map(|text| text.matches("\nmark = ").count())
        .sum()
}

fn recordings() -> String {
    let sessions = in_repository("tests/data/stored-0.1.0/sessions");
    crate::as_argument(&sessions)
}

/// Asks the command that the stored settings register about a Bash call, through `sh`.
#[track_caller]
fn ask_hook(scratch: &Scratch, command: &str) -> Ran {
    scratch.bash("PreToolUse", "1", command).exits(0)
}

#[test]
#[cfg(unix)]
fn the_drafts_pass_their_tests() {
    let ran = stored_project().run("test --run-scripts").exits(0);

    let drafts = ran.stdout.lines().filter(|line| line.contains(" tests "));
    assert_eq!(drafts.count(), 13, "{}", ran.stdout);
    assert!(!ran.stdout.contains("not run"), "{}", ran.stdout);
}

/// A mark knows its event by a hash alone. Taking the mark off an event therefore removes a test
/// only if the event still has the hash that was stored.
#[test]
fn the_marks_find_their_events() {
    let scratch = stored_project();
    let mut left = MARKS.len();
    assert_eq!(count_marks(&scratch), left);

    for (rule, event) in MARKS {
        let args = format!("mark {rule} {} --at {event} --as none", recordings());
        scratch.run(&args).exits(0);
        left -= 1;
        assert_eq!(count_marks(&scratch), left, "{rule} at {event}");
    }
}

/// Rules may have come to need more events than 0.1.0 registered for them.
#[test]
#[cfg(unix)]
fn the_lock_agrees_with_the_drafts_and_at_most_the_registration_lacks_something() {
    let scratch = stored_project();

    let check = scratch.run("export --check");
    let is_current = check
        .stdout
        .contains("What is installed is what the drafts say");
    assert!(
        is_current || check.stdout.contains("only the registration lacks"),
        "{}",
        check.stdout
    );
    let codes = scratch.run("doctor --json").column("code");
    assert!(
        codes.iter().all(|code| code == "stale-settings"),
        "{codes:?}"
    );
}

#[test]
#[cfg(unix)]
fn an_export_completes_the_registration_and_changes_no_rule() {
    let scratch = stored_project();
    let rules = locked_rules(&scratch);

    scratch.run("export no-go-build --yes").exits(0);

    assert_eq!(locked_rules(&scratch), rules);
    assert!(scratch.read(SETTINGS).contains("PreSkillShellCommand"));
    assert!(!scratch.read(SETTINGS).contains("exec dryhook"));
    scratch.run("export --check").exits(0);
    scratch.run("doctor").exits(0);
}

fn locked_rules(scratch: &Scratch) -> Value {
    let lock: Value = serde_json::from_str(&scratch.read(LOCK)).unwrap();
    lock["rules"].clone()
}

#[test]
fn an_enforced_rule_blocks_from_the_lock_alone() {
    let scratch = stored_project();
    fs::remove_dir_all(scratch.project.join(".claude/dryhook")).unwrap();

    ask_hook(&scratch, "go build -o shop .")
        .says("\"deny\"")
        .says("make build");
    ask_hook(&scratch, "go build ./...").gives_no_reply();
}

#[test]
fn a_shadow_rule_only_logs() {
    let scratch = stored_project();

    ask_hook(&scratch, "docker build .").gives_no_reply();
    assert_eq!(
        scratch.run("shadow --json").column("about"),
        ["docker build ."]
    );
}

#[test]
fn a_rewrite_changes_the_input() {
    let reply = &ask_hook(&stored_project(), "python seed.py").rows()[0];

    let input = &reply["hookSpecificOutput"]["updatedInput"];
    assert_eq!(*input, json!({ "command": "uv run python seed.py" }));
}

#[test]
#[cfg(unix)]
fn a_script_rule_runs_its_script() {
    let scratch = stored_project();

    ask_hook(&scratch, "npm publish")
        .says("\"deny\"")
        .says("Only CI publishes.");
    ask_hook(&scratch, "npm publish --dry-run").gives_no_reply();
}

#[test]
fn a_gate_knows_the_history() {
    let scratch = stored_project();
    scratch.hook("Stop", json!({})).exits(0).gives_no_reply();

    scratch.bash("PostToolUse", "1", "touch a.go").exits(0);
    scratch
        .hook("Stop", json!({}))
        .exits(0)
        .says("No subagent saw this work.");
}

#[test]
fn a_rule_that_was_switched_off_stays_off_until_it_is_switched_on() {
    let scratch = stored_project();
    ask_hook(&scratch, "curl example.com").gives_no_reply();

    scratch.run("on no-curl").exits(0);
    ask_hook(&scratch, "curl example.com").says("\"deny\"");
}

#[test]
fn the_wrappers_of_the_project_and_of_the_user_are_seen_through() {
    let scratch = stored_project();

    ask_hook(&scratch, "with-env go build").says("\"deny\"");
    ask_hook(&scratch, "my-shell go build").says("\"deny\"");
    ask_hook(&scratch, "no-wrapper go build").gives_no_reply();
}

#[test]
#[cfg(unix)]
fn nothing_is_rewritten() {
    let scratch = stored_project();
    let before = contents(&scratch);

    scratch.run("test --run-scripts").exits(0);
    scratch.run(&format!("replay {}", recordings())).exits(0);
    scratch.run("doctor");
    scratch.run("export --check");
    scratch
        .hook("SessionStart", json!({ "source": "startup" }))
        .exits(0);
    ask_hook(&scratch, "go build && docker build .");

    assert_eq!(contents(&scratch), before);
}
