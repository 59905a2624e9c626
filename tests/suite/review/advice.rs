//! Fixes and groups for blunt rules: none kills the rule, and none hides what it releases.

use super::mark;
use crate::scratch::Scratch;
use crate::{blocking, scratch_with_session};

const REMOVALS: [&str; 6] = [
    "rm -rf /tmp/a/x",
    "rm -rf /tmp/b",
    "rm -rf /private/tmp/c",
    "rm -rf /tmp/d",
    "rm -rf src/old",
    "rm -rf dist",
];

/// The rule `r`, with the first `wrong` commands marked wrong.
fn marked(when: &str, commands: &[&str], wrong: usize) -> Scratch {
    let scratch = scratch_with_session(commands);
    scratch.rule("r", &blocking(when));
    for call in 0..wrong {
        mark(&scratch, "r", call, "wrong");
    }
    scratch
}

fn titles(scratch: &Scratch) -> Vec<String> {
    scratch.run("fixes r s.jsonl --json").column("title")
}

#[test]
fn a_regex_becomes_runs_only_if_its_words_are_a_whole_command() {
    let commands = ["echo 'git push -f origin main'"];
    for (regex, is_offered) in [
        ("(?s)push.*main", false),
        ("git push.*main", false),
        ("git push.*-f", true),
    ] {
        let scratch = marked(&format!("when.command = '{regex}'"), &commands, 1);
        let has_runs = titles(&scratch)
            .iter()
            .any(|title| title.contains("`runs`"));
        assert_eq!(has_runs, is_offered, "{regex}");
    }
}

#[test]
fn no_exception_takes_in_the_whole_rule() {
    for (when, command) in [
        ("when.runs = 'git stash'", "git stash"),
        ("when.writes = '/.env'", "echo A=1 > .env"),
    ] {
        let scratch = marked(when, &[command], 1);
        assert_eq!(titles(&scratch), [""; 0], "{when}");
        scratch.run("groups r s.jsonl --exempt 1").exits(2);
    }
}

#[test]
fn three_marks_give_their_folder() {
    let generated = ["rm -rf web/gen/a", "rm -rf web/gen/b/c", "rm -rf web/gen/d"];
    for (commands, expected) in [
        (&REMOVALS[..], "Allow it in `//tmp/`"),
        (&generated[..], "Allow it in `/web/gen/`"),
    ] {
        assert_eq!(
            titles(&marked("when.runs = 'rm -rf'", commands, 3))[0],
            expected
        );
    }
}

#[test]
fn a_released_firing_that_nobody_doubted_is_shown_apart() {
    let commands = [
        "rm -rf gen/a",
        "rm -rf gen/b",
        "rm -rf gen/c",
        "rm -rf gen/d",
    ];
    let scratch = marked("when.runs = 'rm -rf'", &commands, 3);

    scratch
        .run("fixes r s.jsonl --json")
        .says(r#""released":4,"released_undoubted":1"#);
    scratch
        .run("fixes r s.jsonl --apply 1")
        .says("It releases 1 firing that nobody doubted");
}

#[test]
fn groups_go_by_target() {
    let commands = ["rm -rf gen/a", "rm -rf gen/b", "rm -rf dist"];
    let scratch = marked("when.runs = 'rm -rf'", &commands, 0);

    let shapes = scratch.run("groups r s.jsonl --json").column("shape");
    assert_eq!(shapes, ["rm -rf … in gen/", "rm -rf … on dist"]);

    scratch.run("groups r s.jsonl --exempt 1").exits(0);
    let left = scratch.run("replay s.jsonl --json").column("about");
    assert_eq!(left, ["rm -rf dist"]);
}

#[test]
fn a_suspect_that_still_fires_is_not_gone() {
    let commands = ["echo 'git push'", "git -C api push # git push"];
    marked("when.command = 'git push'", &commands, 0)
        .run("fixes r s.jsonl --json")
        .says(r#""released":1,"released_undoubted":0,"caught":0,"suspects_gone":1"#);
}

#[test]
fn an_edit_that_settles_no_doubt_is_no_fix() {
    let scratch = marked("when.runs = 'rm -rf'", &["rm -rf src/a", "rm -rf docs"], 0);
    assert_eq!(titles(&scratch), [""; 0]);
}
