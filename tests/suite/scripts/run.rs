//! Rules with `run`, in the live hook.

use serde_json::{Value, json};

use crate::scratch;
use crate::scratch::{Scratch, bash_fields};

/// A project in which the rule is installed.
fn with_rule(text: &str) -> Scratch {
    let scratch = scratch();
    scratch.rule("r", text);
    scratch.run("export --yes --run-scripts").exits(0);
    scratch
}

fn after_edit(rest: &str) -> Scratch {
    with_rule(&format!(
        "on = 'PostToolUse'\nwhen.writes = '*.py'\n{rest}\n"
    ))
}

/// The hook's reply, or null if it has none.
fn reply(scratch: &Scratch, event: &str, fields: Value) -> Value {
    let rows = scratch.hook(event, fields).exits(0).rows();
    rows.into_iter().next().unwrap_or_default()
}

fn reply_to_write(scratch: &Scratch, name: &str, text: &str) -> Value {
    let input = json!({ "file_path": scratch.write(name, text), "content": text });
    let fields = json!({ "tool_name": "Write", "tool_use_id": name, "tool_input": input });
    reply(scratch, "PostToolUse", fields)
}

#[test]
fn a_block_fires_only_on_a_failure_and_adds_the_output() {
    let scratch =
        after_edit("action = 'block'\nmessage = 'Fix {path}.'\nrun = '! grep -n TODO {path}'");
    assert_eq!(reply_to_write(&scratch, "a.py", "x\n"), Value::Null);

    let name = "it's $(touch made); a.py";
    let blocked = reply_to_write(&scratch, name, "x\nTODO\n");
    assert_eq!(blocked["decision"], "block");
    assert_eq!(blocked["reason"], format!("Fix {name}.\n2:TODO"));
    assert!(!scratch.has("made"));
}

#[test]
fn without_an_action_only_the_user_hears_of_a_failure() {
    let scratch = after_edit("run = 'grep -q x {path} && echo y > {path}'");
    assert_eq!(reply_to_write(&scratch, "a.py", "x\n"), Value::Null);
    assert_eq!(scratch.read("a.py"), "y\n");

    let told = "`grep -q x {path} && echo y > {path}` failed with exit code 1.";
    assert_eq!(
        reply_to_write(&scratch, "a.py", "z\n"),
        json!({ "systemMessage": told })
    );
}

#[test]
fn a_reminder_gives_the_output_if_there_is_any() {
    let scratch =
        after_edit("action = 'remind'\nmessage = 'Left to do:'\nrun = 'grep TODO {path}'");
    assert_eq!(reply_to_write(&scratch, "a.py", "x\n"), Value::Null);
    let reminded = reply_to_write(&scratch, "a.py", "TODO\n");
    assert_eq!(
        reminded["hookSpecificOutput"]["additionalContext"],
        "Left to do:\nTODO"
    );
}

#[test]
fn it_runs_in_the_root_once_for_each_file_that_is_still_there() {
    let scratch = after_edit("run = 'basename {path} >> log'");
    for name in ["sub/a.py", "sub/b.py", "sub/c.txt"] {
        scratch.write(name, "");
    }
    let command = "cd sub; touch a.py b.py c.txt a.py; rm gone.py";
    for event in ["PreToolUse", "PostToolUse"] {
        reply(&scratch, event, bash_fields("1", command));
    }
    assert_eq!(scratch.read("log"), "a.py\nb.py\n");
}

#[test]
fn a_missing_or_slow_program_never_blocks_and_the_user_is_told() {
    for (run, told) in [
        ("no-such-linter {path}", "could not be run"),
        ("sleep 5; false", "was stopped: it took longer than 1s"),
    ] {
        let scratch = after_edit(&format!("action = 'block'\ntimeout = 1\nrun = '{run}'"));
        let answer = reply_to_write(&scratch, "a.py", "x\n");
        assert_eq!(answer["decision"], Value::Null);
        assert!(
            answer["systemMessage"].as_str().unwrap().contains(told),
            "{answer}"
        );
    }
}

#[test]
fn a_gate_that_has_blocked_often_enough_gives_up_only_if_it_still_fails() {
    let scratch = with_rule(
        "on = 'Stop'\naction = 'block'\nmax_blocks = 1\nskip_idle = false\nrun = 'test -e fixed'",
    );
    assert_eq!(reply(&scratch, "Stop", json!({}))["decision"], "block");

    let again = json!({ "stop_hook_active": true });
    let notice = json!({ "systemMessage": "dryhook: r gave up after 1 block." });
    assert_eq!(reply(&scratch, "Stop", again.clone()), notice);
    scratch.write("fixed", "");
    assert_eq!(reply(&scratch, "Stop", again), Value::Null);
}

#[test]
fn a_run_that_cannot_work_is_refused() {
    for (rule, problem) in [
        (
            "on = 'Stop'\nrun = 'lint {path}'",
            "Stop has no file for {path}",
        ),
        ("on = 'Stop'\nrun = ' '", "`run` has no command"),
        ("on = 'Stop'\nrun = 'a'\nscript = 'b.sh'", "not both"),
        (
            "on = 'PreToolUse'\nrun = 'eval {command}'",
            "cannot be kept as data",
        ),
    ] {
        let scratch = scratch();
        scratch.rule("r", rule);
        scratch.run("test").exits(2).says(problem);
    }
}
