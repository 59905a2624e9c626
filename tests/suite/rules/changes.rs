//! `creates`, `removed`, `seen.same_command` and `{match}`.

use dryhook::author::short_form::{Expectation, short_form};
use dryhook::replay::Recording;
use dryhook::rule::{EvalMode, Judgment, Rule, Unknown};
use serde_json::{Value, json};

use super::{check, fires};
use crate::properties::read;
use crate::story::Story;
use crate::{blocking, scratch};

fn write(content: &str, existing: Value) -> Value {
    let input = json!({ "file_path": "a.md", "content": content });
    json!({ "tool": "Write", "input": input, "existing": existing })
}

fn edit(old: &str, new: &str) -> Value {
    json!({ "file_path": "a.md", "old_string": old, "new_string": new })
}

fn recorded(commands: &[&str]) -> Recording {
    let scratch = scratch();
    let story = commands
        .iter()
        .fold(Story::begin(&scratch), |story, command| story.bash(command));
    read(&scratch, story.text().as_bytes())
}

/// The rule's judgment of the start of the last of these commands.
fn judgment(rule: &str, commands: &[&str]) -> Judgment {
    let rule = Rule::parse("r", rule).unwrap();
    let recording = recorded(commands);
    let mut steps = recording.steps();
    let (last, _) = steps
        .rfind(|(_, step)| step.started_call().is_some())
        .unwrap();
    rule.judge(&recording.facts(last), None, EvalMode::Quick)
        .judgment
}

#[test]
fn a_file_is_created_if_it_was_not_there() {
    let creates = "when.creates = '*.md'";
    assert!(fires(creates, write("a", json!({}))));
    assert!(!fires(creates, write("a", json!({ "a.md": "" }))));
    assert!(fires(
        creates,
        json!({ "tool": "Edit", "input": edit("", "a") })
    ));
    assert!(!fires(
        creates,
        json!({ "tool": "Edit", "input": edit("a", "b") })
    ));

    let after = json!([{ "command": "touch a.md; ls" }]);
    assert!(!fires(
        creates,
        json!({ "command": "tee a.md", "after": after })
    ));
    let anew = json!({ "command": "rm a.md; touch a.md", "existing": { "a.md": "" } });
    assert!(fires(creates, anew));
    check(
        creates,
        &["cp a.txt b.md", "echo > a.md; ("],
        &["rm a.md", "sed -i s/a/b/ *.md", "touch a.txt"],
    );
}

#[test]
fn replay_knows_of_a_file_only_what_the_transcript_tells() {
    let rule = blocking("when.creates = 'a.md'");
    let unknown = Judgment::Unknown(Unknown::File);
    for (commands, expected) in [
        (&["touch a.md"][..], &unknown),
        (&["echo > a.md", "make", "touch a.md"], &Judgment::Pass),
        (&["echo > a.md", "git stash -u", "touch a.md"], &unknown),
        (&["echo > a.md", "rm *.md", "touch a.md"], &unknown),
        (&["rm a.md", "make", "touch a.md"], &unknown),
    ] {
        assert_eq!(judgment(&rule, commands), *expected, "{commands:?}");
    }
    let anew = judgment(&rule, &["rm a.md", "touch a.md"]);
    assert!(matches!(anew, Judgment::Fire(_)));
}

#[test]
fn only_lines_that_are_gone_count_as_removed() {
    let removed = "when.removed = '^assert'";
    for (edits, expected) in [
        (json!([edit("a\nassert b", "a")]), true),
        (json!([edit("assert b\nassert b", "assert b")]), true),
        (json!([edit("a\nassert b", "c\nassert b")]), false),
        (
            json!([edit("assert b", ""), edit("c", "c\nassert b")]),
            false,
        ),
    ] {
        let input = json!({ "file_path": "a.md", "edits": edits });
        let event = json!({ "tool": "MultiEdit", "input": input });
        assert_eq!(fires(removed, event), expected, "{input}");
    }

    assert!(fires(removed, write("a", json!({ "a.md": "assert b" }))));
    assert!(!fires(
        removed,
        write("assert b", json!({ "a.md": "assert b" }))
    ));
    let long = format!("assert b\n{}", "x".repeat(10_000));
    assert!(!fires(removed, write("a", json!({ "a.md": long }))));
}

#[test]
fn a_repeat_is_of_the_line_or_of_the_command_that_runs_names() {
    let of_line = "when.seen = { same_command = true, since = { writes = '*' } }";
    let of_make = "when.seen = { runs = 'make', same_command = true }";
    for (conditions, earlier, command, expected) in [
        (of_line, &["cd a && make", "ls"][..], "cd a &&  make", true),
        (of_line, &["cd a && make"], "cd a && ls", false),
        (of_line, &[], "ls; ls", false),
        (of_line, &["make", "touch a"], "make", false),
        (of_make, &["make 'a' | tail"], "time make a", true),
        (of_make, &["make a"], "make b", false),
    ] {
        let after: Vec<Value> = earlier
            .iter()
            .map(|one| json!({ "command": one }))
            .collect();
        let event = json!({ "command": command, "after": after });
        assert_eq!(fires(conditions, event), expected, "{earlier:?} {command}");
    }
}

#[test]
fn the_test_of_a_mark_says_how_the_file_was() {
    let scratch = scratch();
    let story = Story::begin(&scratch)
        .bash("rm b.md && touch a.md")
        .bash("echo > a.md")
        .bash("rm b.md")
        .bash("echo > b.md")
        .call("Edit", edit("a\nassert b", "a"));
    let recording = read(&scratch, story.text().as_bytes());
    let starts = recording
        .steps()
        .filter(|(_, step)| step.started_call().is_some());
    let starts: Vec<u32> = starts.map(|(index, _)| index).collect();

    for (conditions, call, expected) in [
        ("when.creates = '*.md'", 1, false),
        ("when.creates = '*.md'", 3, true),
        ("when.creates = '*.md'", 4, false),
        ("when.removed = '^assert'", 4, true),
    ] {
        let rule = Rule::parse("r", &blocking(conditions)).unwrap();
        let test = short_form(&rule, &recording, starts[call]).to_test(Expectation::Fire);
        assert_eq!(fires(conditions, test.clone()), expected, "{test}");
    }
}

fn saying_match(conditions: &str) -> String {
    format!("on = 'PreToolUse'\naction = 'block'\nmessage = 'No {{match}}.'\n{conditions}")
}

#[test]
fn a_message_has_the_most_telling_match() {
    for (conditions, command, expected) in [
        (
            "when.runs = 'git push'",
            "ls; git push -f",
            "No git push -f.",
        ),
        ("when = { args = '-?', runs = 'rm' }", "rm -r a", "No -r."),
        (
            "when = { content = 'TO.O', writes = '*' }",
            "echo a TODO > b",
            "No TODO.",
        ),
        (
            "when.all = [{ names = '*.pem' }]",
            "acme a/b.pem",
            "No a/b.pem.",
        ),
        (
            "when = [{ runs = 'a' }, { env = { A = '*' } }]",
            "A=1 b",
            "No A=1.",
        ),
        ("when.command = '.path.'", "echo {path}", "No {path}."),
    ] {
        let text = saying_match(conditions);
        let Judgment::Fire(answer) = judgment(&text, &[command]) else {
            panic!("{conditions} passes");
        };
        assert_eq!(answer.reason, expected);

        let rule = Rule::parse("r", &text).unwrap();
        assert!(rule.has_message_in(expected) && rule.warnings.is_empty());
    }
}

#[test]
fn a_match_that_nothing_can_give_is_warned_of() {
    for conditions in ["", "when.has = 'timeout'", "when.not.runs = 'ls'"] {
        let rule = Rule::parse("r", &saying_match(conditions)).unwrap();
        assert_eq!(rule.warnings.len(), 1, "{conditions}");
    }
}
