//! Templates and hookify rules as suggestions.

use serde_json::{Value, json};

use crate::story::Story;
use crate::{scratch, scratch_with_session};

#[test]
fn a_template_is_suggested_if_it_would_have_fired_until_it_is_saved() {
    let scratch = scratch_with_session(&["go build", "go build", "git push -f"]);
    let ran = scratch.run("suggest s.jsonl --json").exits(0);
    assert_eq!(ran.column("rule"), ["no-force-push", "no-bare-go-build"]);
    scratch.run("suggest s.jsonl").says("git push -f");

    scratch.run("suggest s.jsonl --save no-force-push").exits(0);
    let ran = scratch.run("suggest s.jsonl --json").exits(0);
    assert_eq!(ran.column("rule"), ["no-bare-go-build"]);
}

/// The row for a hookify file with this front matter, on a session with a bit of everything.
fn converted(front_matter: &str) -> Value {
    let scratch = scratch();
    let file = |name: &str| scratch.project.join(name);
    let write = |name, text| json!({ "file_path": file(name), "content": text });
    let edit = json!({ "file_path": file("b.ts"), "old_string": "x", "new_string": "log(1)" });
    Story::of_commands(&scratch, &["RM  -rf a", "rm -rf cache", "ls"])
        .prompt("Deploy it.")
        .call("Write", write("a.ts", "log(2) // keep"))
        .call("Write", write("a.py", "log(3)"))
        .call("Edit", edit)
        .save(&scratch);
    let text = format!("---\nname: r\n{front_matter}\n---\n\nDo not.\n");
    scratch.write(".claude/hookify.r.local.md", &text.replace('\n', "\r\n"));

    let rows = scratch.run("suggest s.jsonl --json").exits(0).rows();
    rows.into_iter().find(|row| row["text"] == "r").unwrap()
}

fn conditions(event: &str, conditions: &[(&str, &str, &str)]) -> String {
    let mut text = format!("event: {event}\nconditions:");
    for (field, operator, pattern) in conditions {
        text += &format!("\n  - field: {field}\n    operator: {operator}\n    pattern: {pattern}");
    }
    text
}

#[test]
fn a_hookify_rule_fires_where_its_author_meant() {
    let typescript = ("file_path", "ends_with", ".ts");
    let logs = ("new_text", "contains", "log(");
    let unless_kept = ("content", "not_contains", "keep");
    for (front_matter, action, firings) in [
        ("event: bash\naction: block\npattern: rm\\s+-rf", "block", 2),
        ("event: file\npattern: 'log\\('", "remind", 3),
        ("event: file\ntool_matcher: Edit\npattern: log", "remind", 1),
        ("event: prompt\npattern: deploy", "remind", 1),
        ("event: stop\npattern: .*", "warn", 1),
        (&conditions("file", &[typescript, logs]), "remind", 2),
        (&conditions("all", &[typescript, unless_kept]), "remind", 1),
        (
            &conditions("bash", &[("command", "not_contains", "-rf")]),
            "remind",
            1,
        ),
    ] {
        let row = converted(front_matter);
        let count = |key: &str| row[key].as_u64().unwrap();
        assert_eq!(count("violations") + count("suspects"), firings, "{row}");
        let draft = row["draft"].as_str().unwrap();
        assert!(draft.contains(&format!("action = \"{action}\"")), "{draft}");
    }
}

#[test]
fn a_hookify_rule_that_cannot_be_converted_is_named_with_the_reason() {
    for (front_matter, reason) in [
        ("event: bash\npattern: rm(?! -i)", "look-around"),
        ("event: bash\nenabled: false\npattern: rm", "switched off"),
        ("event: bash", "no pattern"),
        ("event: shell\npattern: rm", "no event"),
        (
            &conditions("stop", &[("transcript", "not_contains", "test")]),
            "`seen`",
        ),
        (
            &conditions("bash", &[("command", "like", "rm")]),
            "no operator",
        ),
        (
            &conditions("bash", &[("file_path", "contains", "a")]),
            "does not have",
        ),
    ] {
        let row = converted(front_matter);
        assert_eq!(row["draft"], Value::Null, "{row}");
        assert!(row["reason"].as_str().unwrap().contains(reason), "{row}");
    }
}
