//! The error for a faulty rule names its line, its column and the likely fix.

use dryhook::rule::Rule;

use crate::blocking;

#[track_caller]
fn check_rule(text: &str, expected: &str) {
    let Err(problem) = Rule::parse("rule", text) else {
        panic!("accepted: {text}");
    };
    let message = problem.located("f", text);
    assert!(message.contains(expected), "{message}");
}

/// Checks a blocking rule on PreToolUse that has these lines, from line 4 on.
#[track_caller]
fn check(lines: &str, expected: &str) {
    check_rule(&blocking(lines), expected);
}

fn blocking_on(event: &str) -> String {
    blocking("").replace("PreToolUse", event)
}

fn rewriting_with(replacement: &str) -> String {
    let replace = format!("field = 'command', pattern = '(a)', with = '{replacement}'");
    blocking(&format!("replace = {{ {replace} }}")).replace("block", "rewrite")
}

#[test]
fn a_misspelt_key_gets_the_right_one() {
    check(
        "[when]\nrun = 'x'",
        "5:1: unknown key `run`; did you mean `runs`?",
    );
    check("[when]\nRuns = 'x'", "did you mean `runs`?");
}

#[test]
fn a_misspelt_value_gets_the_right_one() {
    check_rule(
        &blocking_on("pretooluse"),
        "1:6: unknown event `pretooluse`; did you mean `PreToolUse`?",
    );
    check("tool = 'bash'", "did you mean `Bash`?");
    check("when.mode = 'acceptedits'", "did you mean `acceptEdits`?");
}

#[test]
fn a_misplaced_key_is_told_where_it_belongs() {
    check("runs = 'x'", "4:1: unknown key `runs`; it is a condition");
    check(
        "[when]\nruns = 'x'\nonce = 'turn'",
        "6:1: unknown key `once`; it belongs at the top",
    );
}

#[test]
fn a_rule_that_can_never_fire_is_refused() {
    check("tool = 'Edit'\nwhen.runs = 'x'", "can never fire");
    check(
        "when = { runs = 'x', args = 'y' }\nunless.runs = 'x'",
        "5:8: this can never fire",
    );
}

#[test]
fn a_condition_that_the_event_cannot_meet_is_refused() {
    check(
        "when.failed = true",
        "`failed` can never hold on PreToolUse",
    );
    check_rule(
        "on = 'Stop'\nmessage = 'x'\naction = 'block'\nwhen.runs = 'x'",
        "use `seen",
    );
}

#[test]
fn an_action_that_the_event_cannot_take_is_refused() {
    check_rule(&blocking_on("SessionEnd"), "use on = \"Stop\"");
    check_rule(&blocking_on("PostToolBatch"), "PostToolUse");
    check_rule(
        "on = 'Stop'\nmessage = 'x'\naction = 'remind'",
        "acts as a block",
    );
}

#[test]
fn an_invalid_regex_gives_its_reason() {
    check("when.command = '('", "invalid regex: unclosed group");
}

#[test]
fn the_wrong_kind_of_quotes_gets_the_right_kind() {
    check(r#"when.command = "\bgo""#, "'single quotes'");
    check(r#"when.command = "\d""#, "'single quotes'");
    check("when.runs = “go”", "straight quotes");
}

#[test]
fn a_pattern_that_is_too_large_names_the_limit() {
    let many_braces = format!("when.writes = '{}'", "{a,b}".repeat(9));
    check(&many_braces, "fewer than 256 spellings");

    let long_regex = format!("when.command = '{}'", "a".repeat(10_001));
    check(&long_regex, "limit of 10000");

    let long_glob = format!("when.args = '{}'", "*a".repeat(5001));
    check(&long_glob, "limit of 10000");
}

#[test]
fn a_glob_has_no_variable_and_no_parent_folder() {
    check("when.writes = '$HOME/.ssh/*'", "no variables");
    check("when.writes = '../x'", "no `..`");
}

#[test]
fn runs_takes_no_shell_syntax() {
    check("when.runs = 'CI=1 make'", "start with the program");
    check(
        "when.runs = 'git commit -m \"a b\"'",
        "without their quotes",
    );
}

#[test]
fn a_replacement_names_only_groups_of_its_pattern() {
    check_rule(&rewriting_with("cd $HOME && $1"), "no group `HOME`");
    check_rule(&rewriting_with("$$HOME ${1}_x $1_x"), "no group `1_x`");
}

#[test]
fn a_test_must_say_what_it_expects() {
    check("[[test]]\ncommand = 'x'", "no `expect`");
}
