//! `runs` and `branch`, and commands that cannot be parsed.

use serde_json::json;

use super::{check, fires, fires_on_command};
use crate::scratch::Ran;
use crate::{blocking, data_rows, scratch_with_session};

const GO_BUILD: &str = "when.runs = 'go build'";

#[test]
fn runs_agrees_with_bash() {
    for case in data_rows("runs.jsonl") {
        // The data takes either spelling for a force push, and a rule must name both.
        let pattern = case["runs"]
            .as_str()
            .unwrap()
            .replace("--force", "--force|-f");
        let condition = format!("when.runs = '{pattern}'");

        let command = case["command"].as_str().unwrap();
        assert_eq!(
            case["expect"],
            fires_on_command(&condition, command),
            "{case}"
        );
    }
}

#[test]
fn runs_sees_through_wrappers() {
    let firing = [
        "mise exec go@1.22 -- go build",
        "uv run --with x go build",
        "rtk go build",
        "with-env go build",
        "sudo -E env A=1 nice -n5 timeout -k 1 5s go build",
        "watch -n 1 go build",
    ];
    check(GO_BUILD, &firing, &[]);
}

#[test]
fn runs_looks_inside_substitutions() {
    let firing = [
        "echo `echo \\`go build\\``",
        "[[ -n $(go build) ]]",
        "echo $((1 + $(go build)))",
        "export A=$(go build)",
        "declare -a x=(\"$(go build)\")",
    ];
    check(GO_BUILD, &firing, &[]);
}

#[test]
fn runs_knows_other_spellings_of_a_word() {
    let firing = [
        "$(which go) build",
        "go b'ui'ld",
        "$'g\\x6f' build",
        "go {build,}",
        "go.exe build",
    ];
    check(GO_BUILD, &firing, &[]);
}

#[test]
fn runs_follows_variables() {
    let firing = [
        "x=(go build); \"${x[@]}\"",
        "${GO:-go} build",
        "a=bui; go ${a}ld",
        "a=bui; go \"$a\"ld",
        "for c in vet build; do go $c; done",
    ];
    check(GO_BUILD, &firing, &[]);
}

#[test]
fn runs_follows_a_function_only_when_it_is_called() {
    let firing = [
        "f() { go $1ld; }; f bui",
        "run() { \"$@\"; }; run go build",
        "f() { f; go build; }; f",
    ];
    check(GO_BUILD, &firing, &["f() { go build; }"]);
}

#[test]
fn runs_reads_the_code_that_another_shell_executes() {
    let firing = [
        "bash -euo pipefail -c 'go build'",
        "sh -c 'go \"$1\"' _ build",
        "bash -c \"bash -c 'go build'\"",
        "cat <<EOF | bash\ngo build\nEOF",
        "printf 'cd x\\ngo build\\n' | sh",
    ];
    check(
        GO_BUILD,
        &firing,
        &["bash -n -c 'go build'", "bash script.sh go build"],
    );
}

#[test]
fn runs_reads_a_script_that_the_same_line_writes() {
    let firing = [
        "cat > /tmp/b.sh <<'E'\ngo build\nE\nbash /tmp/b.sh",
        "echo 'go build' > b.sh && chmod +x b.sh && ./b.sh",
    ];
    check(GO_BUILD, &firing, &[]);
}

#[test]
fn runs_passes_words_that_build_nothing() {
    let passing = [
        "go build --help",
        "go vet -tags build",
        ": go build",
        "alias b='go build'",
    ];
    check(GO_BUILD, &[], &passing);
}

#[test]
fn a_word_of_the_pattern_may_be_a_glob() {
    check(
        "when.runs = 'npm run test*'",
        &[
            "npm run --silent test:unit",
            "npm -w web run test",
            "npm test",
        ],
        &["npm run lint test"],
    );
}

#[test]
fn a_target_of_make_may_stand_anywhere() {
    check(
        "when.runs = 'make test'",
        &["make -j 4 V=1 lint test"],
        &["make -C test", "make lint"],
    );
}

#[test]
fn the_value_of_an_option_is_no_operand() {
    check(
        "when.runs = 'uv run pytest'",
        &["uv run --extra dev pytest"],
        &["uv run --with pytest ruff"],
    );
}

#[test]
fn the_option_of_an_unknown_program_may_or_may_not_take_a_value() {
    check(
        "when.runs = 'tool deploy'",
        &["tool --env prod deploy", "tool -v deploy"],
        &["tool status deploy"],
    );
}

#[test]
fn a_package_runner_runs_its_package() {
    let firing = [
        "npx -y prettier@3 .",
        "pnpm prettier .",
        "bun x prettier",
        "uv tool run prettier@latest",
    ];
    check(
        "when.runs = 'prettier'",
        &firing,
        &["pnpm add prettier", "npx @prettier/other"],
    );
}

#[test]
fn a_shell_runs_its_script_file() {
    check(
        "when.runs = './deploy.sh prod'",
        &["bash -e bin/deploy.sh prod"],
        &["bash -n deploy.sh prod"],
    );
}

#[test]
fn python_runs_its_module() {
    check(
        "when.runs = 'pip install'",
        &["python3 -m pip install x"],
        &["python3 pip install"],
    );
}

#[test]
fn a_value_in_the_pattern_belongs_to_its_flag() {
    check(
        "when.runs = 'curl -X POST'",
        &["curl -sXPOST x"],
        &["curl -X GET POST"],
    );
}

#[test]
fn short_flags_match_in_any_order_and_bundle() {
    check(
        "when.runs = 'rm -rf'",
        &["rm -f -r x", "rm -vfr x"],
        &["rm -r x"],
    );
}

#[test]
fn the_value_of_an_option_is_no_flag() {
    check(
        "when.runs = 'git commit -n|--no-verify'",
        &["git commit -anm x"],
        &["git commit -m -n", "git commit -mnone"],
    );
}

#[test]
fn a_long_flag_with_one_dash_is_no_bundle() {
    check(
        "when.runs = 'go build -a'",
        &["go build -a"],
        &["go build -ldflags=-s", "go build -race"],
    );
}

/// Whether a commit is on `main`, in a line that starts there and runs this first.
fn stays_on_main(first: &str) -> bool {
    let event = json!({ "command": format!("{first} && git commit"), "branch": "main" });
    fires("when = { runs = 'git commit', branch = 'main' }", event)
}

#[test]
fn a_checkout_of_files_or_a_switch_back_keeps_the_branch() {
    for first in [
        "git checkout src/",
        "git checkout Makefile",
        "git checkout --theirs x",
        "git switch f; git switch -",
    ] {
        assert!(stays_on_main(first), "{first}");
    }
}

#[test]
fn a_switch_earlier_in_the_line_changes_the_branch() {
    for first in [
        "git checkout fix/profile",
        "git checkout v1.2",
        "gh pr checkout 12",
        "git switch -",
    ] {
        assert!(!stays_on_main(first), "{first}");
    }
}

/// Replays a rule against `go build` in the real binary, where a stack overflow fails one test.
#[track_caller]
fn replay_go_build(commands: &[&str]) -> Ran {
    let scratch = scratch_with_session(commands);
    scratch.rule("go", &blocking(GO_BUILD));
    scratch.run("replay s.jsonl --json").exits(0)
}

#[test]
fn nesting_past_the_limit_is_not_parsed() {
    for (open, close) in [
        ("\"${a:-", "}\""),
        ("${a:-", ""),
        ("$((", "))"),
        ("time ", ""),
    ] {
        let nested = format!(
            "go build; {}1{}",
            open.repeat(100_000),
            close.repeat(100_000)
        );

        assert_eq!(
            replay_go_build(&[&nested]).column("verdict"),
            ["ask"],
            "{open}"
        );
    }
}

#[test]
fn many_expansions_in_a_row_are_no_nesting() {
    let in_a_row = format!("go build {}", "${a} $(b) ".repeat(2000));

    assert_eq!(replay_go_build(&[&in_a_row]).column("verdict"), ["block"]);
}

#[test]
fn an_unparsed_command_asks_if_it_names_the_target() {
    let too_deep = format!("{}go build{}", "(".repeat(20_000), ")".repeat(20_000));
    let too_long = format!("echo {}; go build", "x".repeat(2 << 20));

    let ran = replay_go_build(&["go build \"unclosed", "ls \"unclosed", &too_deep, &too_long]);

    assert_eq!(ran.column("tool_use_id"), ["toolu_0", "toolu_2", "toolu_3"]);
    assert_eq!(ran.column("verdict"), ["ask"; 3]);
}
