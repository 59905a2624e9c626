//! `dryhook test` and `dryhook new`, and the rules that come with dryhook.

use dryhook::rule::templates;

use crate::scratch::{Ran, SETTINGS, Scratch};
use crate::{blocking, in_repository, scratch};

/// A rule against `go build`, whose one test, on line 6, has this expectation of `go build`.
fn expecting(expect: &str) -> String {
    let test = format!("[[test]]\nexpect = '{expect}'\ncommand = 'go build'");
    blocking(&format!("[when]\nruns = 'go build'\n{test}"))
}

fn with_draft(text: &str) -> Scratch {
    let scratch = scratch();
    scratch.rule("go", text);
    scratch
}

#[test]
fn a_rule_saved_on_windows_works() {
    let text = format!("\u{feff}{}", expecting("fire").replace('\n', "\r\n"));

    with_draft(&text)
        .run("test")
        .exits(0)
        .says("tests 1/1 pass");
}

#[test]
fn a_rule_that_is_tested_in_one_direction_gets_a_warning() {
    let ran = with_draft(&expecting("fire")).run("test");

    ran.exits(0).says("no test that expects it to pass");
}

#[test]
fn a_failing_test_shows_its_line() {
    let ran = with_draft(&expecting("pass")).run("test");

    ran.exits(1)
        .says("go.toml:6: should pass, but fires: go build");
}

#[test]
fn a_failing_test_stops_an_export() {
    let scratch = with_draft(&expecting("pass"));

    scratch.run("export --yes").exits(1);
    assert!(!scratch.has(SETTINGS));
}

/// Every test ran and passed, and no rule is tested in only one direction.
#[track_caller]
fn check_fully_tested(ran: Ran) {
    let report = ran.exits(0).stdout;
    assert!(!report.contains("warning"), "{report}");
    assert!(!report.contains("not run"), "{report}");
}

/// Stand-ins for ruff and pytest, so that the templates that run them need nothing installed.
fn add_python_tools(scratch: &Scratch) {
    let ruff = r#"for file; do :; done
        if [ "$1" = format ]; then echo "x = [1]" > "$file"; else ! grep -n broken "$file"; fi"#;
    let pytest = "! grep broken conftest.py";

    scratch.write("pyproject.toml", "[tool.ruff]");
    for (name, code) in [("ruff", ruff), ("pytest", pytest)] {
        scratch.write(format!(".venv/bin/{name}"), &format!("#!/bin/sh\n{code}"));
    }
}

#[test]
#[cfg(unix)]
fn a_command_that_succeeds_fires_only_a_rule_without_an_action() {
    let rule = "on = 'PostToolUse'\nrun = 'true'\nwhen.runs = 'make'\n\
                test = [{ expect = 'fire', command = 'make' }]";
    let warning = format!("action = 'warn'\nmessage = 'Failed.'\n{rule}");

    with_draft(rule).run("test go").exits(0).says("1/1 pass");
    with_draft(&warning).run("test go").exits(1);
    with_draft(&rule.replace("command = 'make'", "command = 'ls'"))
        .run("test go")
        .exits(1);
}

fn with_every_template() -> Scratch {
    let scratch = scratch();
    add_python_tools(&scratch);
    for template in templates::all() {
        let args = format!("new {0} --from {0} --with-agent", template.name);
        scratch.run(&args).exits(0);
    }
    scratch
}

#[test]
#[cfg(unix)]
fn every_template_passes_tests_in_both_directions() {
    check_fully_tested(with_every_template().run("test"));
}

#[test]
#[cfg(unix)]
fn every_draft_of_the_demo_passes_tests_in_both_directions() {
    let drafts = in_repository("recordings/shop/drafts");

    check_fully_tested(scratch().run(&format!("test --rules {}", crate::as_argument(&drafts))));
}

#[test]
fn a_template_can_bring_its_subagent() {
    let agent = with_every_template().read(".claude/agents/locale-sync.md");

    assert!(agent.contains("model: haiku"));
}

#[test]
fn a_new_rule_never_replaces_a_draft() {
    with_draft(&expecting("fire"))
        .run("new go")
        .exits(2)
        .says("exists already");
}

#[test]
fn a_new_rule_cannot_leave_the_folder_of_drafts() {
    scratch().run("new ../outside").exits(2);
}
