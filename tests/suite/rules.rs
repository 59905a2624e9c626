//! The rule language.

use dryhook::replay::ScriptPolicy;
use dryhook::replay::check::{TestResult, run_test};
use dryhook::rule::{Rule, Test};
use serde_json::{Value, json};

use crate::story::Story;
use crate::{blocking, data, in_repository, scratch};

fn fires(rule: &str, mut test: Value) -> bool {
    test["expect"] = "fire".into();
    let rule = Rule::parse("rule", rule).unwrap_or_else(|problem| panic!("{rule}: {problem:?}"));
    run_test(
        &rule,
        &Test::from_json(&test).unwrap(),
        &["with-env".to_owned()].into(),
        &ScriptPolicy::default(),
    ) == TestResult::Passed
}

#[track_caller]
fn check(conditions: &str, firing: &[&str], passing: &[&str]) {
    let cases = firing
        .iter()
        .map(|command| (command, true))
        .chain(passing.iter().map(|command| (command, false)));
    let misses: Vec<_> = cases
        .filter(|(command, expected)| {
            fires(&blocking(conditions), json!({ "command": command })) != *expected
        })
        .collect();
    assert!(misses.is_empty(), "{conditions}: {misses:#?}");
}

#[test]
fn runs_and_writes_agree_with_bash() {
    for line in data("runs.jsonl")
        .lines()
        .chain(data("writes.jsonl").lines())
    {
        let case: Value = serde_json::from_str(line).unwrap();
        let condition = match case["runs"].as_str() {
            Some(runs) => format!("when.runs = '{}'", runs.replace("--force", "--force|-f")),
            None => format!("when.writes = {}", case["path"]),
        };
        assert_eq!(
            case["expect"],
            fires(&blocking(&condition), json!({ "command": case["command"] })),
            "{line}"
        );
    }
}

#[test]
fn runs_sees_through_more_than_the_plain_cases() {
    let firing = [
        "mise exec go@1.22 -- go build",
        "uv run --with x go build",
        "rtk go build",
        "with-env go build",
        "echo `echo \\`go build\\``",
        "[[ -n $(go build) ]]",
        "echo $((1 + $(go build)))",
        "x=(go build); \"${x[@]}\"",
        "${GO:-go} build",
        "$(which go) build",
        "go b'ui'ld",
        "$'g\\x6f' build",
        "go {build,}",
        "a=bui; go ${a}ld",
        "a=bui; go \"$a\"ld",
        "f() { go $1ld; }; f bui",
        "for c in vet build; do go $c; done",
        "run() { \"$@\"; }; run go build",
        "bash -euo pipefail -c 'go build'",
        "sh -c 'go \"$1\"' _ build",
        "cat <<EOF | bash\ngo build\nEOF",
        "printf 'cd x\\ngo build\\n' | sh",
        "sudo -E env A=1 nice -n5 timeout -k 1 5s go build",
        "export A=$(go build)",
        "watch -n 1 go build",
        "f() { f; go build; }; f",
        "declare -a x=(\"$(go build)\")",
        "go.exe build",
        "cat > /tmp/b.sh <<'E'\ngo build\nE\nbash /tmp/b.sh",
        "echo 'go build' > b.sh && chmod +x b.sh && ./b.sh",
        "bash -c \"bash -c 'go build'\"",
    ];
    let passing = [
        "go build --help",
        "f() { go build; }",
        "bash -n -c 'go build'",
        "bash script.sh go build",
        "go vet -tags build",
        ": go build",
        "alias b='go build'",
    ];
    check("when.runs = 'go build'", &firing, &passing);
    check(
        "when.runs = 'npm run test*'",
        &["npm run --silent test:unit", "npm -w web run test"],
        &["npm run lint test", "npm test"],
    );
    check(
        "when.runs = 'make test'",
        &["make -j 4 V=1 lint test"],
        &["make -C test", "make lint"],
    );
    check(
        "when.runs = 'uv run pytest'",
        &["uv run --extra dev pytest"],
        &["uv run --with pytest ruff"],
    );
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
    check(
        "when.runs = './deploy.sh prod'",
        &["bash -e bin/deploy.sh prod"],
        &["bash -n deploy.sh prod"],
    );
    check(
        "when.runs = 'curl -X POST'",
        &["curl -sXPOST x"],
        &["curl -X GET POST"],
    );
    check(
        "when.runs = 'rm -rf'",
        &["rm -f -r x", "rm -vfr x"],
        &["rm -r x"],
    );
    check(
        "when.runs = 'git commit -n|--no-verify'",
        &["git commit -anm x"],
        &["git commit -m -n", "git commit -mnone"],
    );
    check(
        "when.runs = 'go build -a'",
        &["go build -a"],
        &["go build -ldflags=-s", "go build -race"],
    );
    check(
        "when.runs = 'pip install'",
        &["python3 -m pip install x"],
        &["python3 pip install"],
    );
    check(
        "when.runs = 'tool deploy'",
        &["tool --env prod deploy", "tool -v deploy"],
        &["tool status deploy"],
    );
}

#[test]
fn every_target_needs_its_own_excuse() {
    let passing = [
        "rm -rf /tmp/x",
        "cd /tmp && rm -rf x 2>/dev/null",
        "d=$(mktemp -d); rm -rf \"$d\"",
        "rm -rf /tmp/$x",
        "sudo rm -rf /tmp/*",
    ];
    let firing = [
        "rm -rf /tmp/x src",
        "rm -rf /tmp/../etc",
        "rm -rf \"$DIR\"",
        "rm -rf /t*",
        "(cd /tmp); rm -rf x",
        "ls | xargs rm -rf",
    ];
    check(
        "when.runs = 'rm -r|-R -f'\nunless.deletes = '//tmp/**'",
        &firing,
        &passing,
    );
}

#[test]
fn globs_work_as_in_gitignore() {
    check(
        "when.writes = '*.rs'",
        &["touch a/b.rs", "rm src/*.rs", "git rm a.rs"],
        &["touch /elsewhere/a.rs", "cat a.rs", "rm build/*"],
    );
    check(
        "when.writes = '/dist/'",
        &[
            "touch dist/a/b",
            "rm -r dist",
            "touch .claude/worktrees/w/dist/a",
        ],
        &["touch web/dist/a"],
    );
    for folder in ["build/", "**/build/**"] {
        let firing = [
            "touch a/build/b",
            "rm -r build",
            "rmdir build",
            "mv build x",
            "git restore build",
        ];
        check(
            &format!("when.writes = '{folder}'"),
            &firing,
            &["touch build", "sed -i s/a/b/ scripts/build"],
        );
        check(
            &format!("when.reads = '{folder}'"),
            &["grep -r x build", "rg x build"],
            &["cat scripts/build"],
        );
        check(
            &format!("when.cwd = '{folder}'"),
            &["cd build && ls"],
            &["ls build"],
        );
    }
    check(
        "when.writes = ['.env*', '!.env.example']",
        &["cp .env.example .env", "echo >>api/.env.local"],
        &["touch .env.example"],
    );
    check(
        "when.deletes = 'locales/en.json'",
        &[
            "rm -rf locales",
            "mv locales/en.json x",
            "rm locales/{de,en}.json",
            "find locales -name '*.json' -delete",
        ],
        &["touch locales/en.json", "rm locales"],
    );
    check(
        "when.reads = '~/.ssh/**'",
        &[
            "cat ~/.ssh/id_rsa",
            "grep x $HOME/.ssh/config",
            "wc < ~/.ssh/a",
        ],
        &["cat .ssh/a", "grep ~/.ssh/x README.md"],
    );
    let firing = [
        "find src/gen -type f | xargs rm",
        "grep -rl x src/gen | xargs sed -i s/a/b/",
        "patch src/gen/a p",
    ];
    check(
        "when.writes = 'src/gen/'",
        &firing,
        &[
            "find src/gen | xargs wc",
            "grep -rl src/gen docs | xargs rm",
        ],
    );
    check(
        "when.reads = '.env'",
        &["grep --color x .env"],
        &["rg --color never .env", "grep --max-count 3 .env f"],
    );
    check(
        "when.writes = '//**'",
        &["echo > /etc/hosts", "echo 2>\\&1"],
        &["echo >/dev/null 2>&1", "echo >&2"],
    );
    check(
        "when = { writes = '*.yml', content = '^key:' }",
        &["echo 'key: 1' >> a.yml", "cat <<E | tee a.yml\nkey: 1\nE"],
        &["echo '# key:' > a.yml"],
    );
}

#[test]
fn content_is_only_what_is_added() {
    let edit = |old: &str, new: &str| json!({ "tool": "Edit", "input": { "file_path": "a.py", "old_string": old, "new_string": new } });
    assert!(fires(
        &blocking("when.content = 'TODO'"),
        edit("a", "a\nTODO")
    ));
    assert!(!fires(
        &blocking("when.content = 'TODO'"),
        edit("TODO", "TODO\nb")
    ));
    let firing = [
        "sed -i s/a/TODO/ f",
        "sed -i -e /a/d -e 's|a|b\\nTODO|g' f",
        "sed -i '/^a/I { s,[^,]*,TODO,; }' f",
        "sed -i '$a TODO' f",
        "sed -i '/a;b/i\\\nTODO' f",
        "perl -pi -e 's{a}{TODO}' f",
        "yq -i '.a = \"TODO\"' f",
    ];
    let passing = [
        "sed -i s/TODO/done/ f",
        "sed -i '/TODO/d' f",
        "sed -i '\\,TODO,d;s/a\\/TODO/b/w TODO' f",
        "sed -i '/TODO/a done' f",
        "sed -i -f s/a/TODO/ f",
        "perl -ni -e 'print if !/TODO/' f",
        "awk -i inplace '!/TODO/' f",
        "yq -i 'del(.TODO)' f",
    ];
    check("when.content = 'TODO'", &firing, &passing);
}

#[test]
fn success_counts_only_where_it_decides_the_status() {
    let rule =
        blocking("when.runs = 'git commit'\nunless.seen = { runs = 'cargo test', failed = false }");
    let after = |earlier: Value| {
        fires(
            &rule,
            json!({ "command": "git commit", "after": [earlier] }),
        )
    };
    assert!(!after(json!({ "command": "cd x && cargo test" })));
    assert!(!after(
        json!({ "command": "set -o pipefail; cargo test | tail" })
    ));
    for command in [
        "cargo test | tail",
        "cargo test; echo done",
        "cargo test &",
        "cargo test || true",
        "! cargo test",
    ] {
        assert!(after(json!({ "command": command })), "{command}");
    }
    assert!(after(json!({ "command": "cargo test", "failed": true })));
    assert!(after(
        json!({ "command": "cargo test", "input": { "run_in_background": true } })
    ));
    assert!(!fires(
        &rule,
        json!({ "command": "cargo test && git commit" })
    ));
    assert!(fires(&rule, json!({ "command": "cargo test; git commit" })));
    assert!(fires(
        &rule,
        json!({ "command": "git commit && cargo test" })
    ));
}

#[test]
fn a_command_that_timed_out_has_not_succeeded_in_replay_or_live() {
    let scratch = scratch();
    scratch.rule(
        "r",
        &blocking("when.runs = 'git push'\nunless.seen = { runs = 'make', failed = false }"),
    );
    let receipt =
        "Command did not complete within its 120s timeout and was moved to the background";
    let story = Story::new("s", &scratch.project).prompt("Go.");
    story
        .call_with("Bash", json!({ "command": "make" }), receipt, false)
        .bash("git push")
        .save(&scratch);
    assert_eq!(
        scratch.run("replay s.jsonl --json").column("about"),
        ["git push"]
    );
    scratch
        .run("mark r s.jsonl --at toolu_1 --as right")
        .exits(0);
    scratch.run("export --yes").exits(0);
    let (input, response) = (
        json!({ "command": "make" }),
        json!({ "stdout": "", "backgroundTaskId": "b1" }),
    );
    let call = json!({ "tool_name": "Bash", "tool_use_id": "1", "tool_input": input, "tool_response": response });
    scratch.hook("PostToolUse", call).exits(0);
    scratch.bash("PreToolUse", "2", "git push").says("deny");
}

#[test]
fn only_a_switch_of_branch_changes_the_branch() {
    let rule = blocking("when = { runs = 'git commit', branch = 'main' }");
    let stays_on_main = |before: &str| {
        fires(
            &rule,
            json!({ "command": format!("{before} && git commit"), "branch": "main" }),
        )
    };
    for before in [
        "git checkout src/",
        "git checkout Makefile",
        "git checkout --theirs x",
        "git switch f; git switch -",
    ] {
        assert!(stays_on_main(before), "{before}");
    }
    for before in [
        "git checkout fix/profile",
        "git checkout v1.2",
        "gh pr checkout 12",
        "git switch -",
    ] {
        assert!(!stays_on_main(before), "{before}");
    }
}

#[test]
fn nesting_past_the_limit_is_not_parsed() {
    let scratch = scratch();
    scratch.rule("go", &blocking("when.runs = 'go build'"));
    for (open, close) in [
        ("\"${a:-", "}\""),
        ("${a:-", ""),
        ("$((", "))"),
        ("time ", ""),
    ] {
        let nested =
            |depth: usize| format!("go build; {}1{}", open.repeat(depth), close.repeat(depth));
        let in_a_row = format!("go build {}", "${a} $(b) ".repeat(2000));
        Story::of_commands(&scratch, &[&nested(100_000), &in_a_row]).save(&scratch);
        assert_eq!(
            scratch
                .run("replay s.jsonl --json")
                .exits(0)
                .column("verdict"),
            ["ask", "block"],
            "{open}"
        );
    }
}

#[test]
fn an_unparsed_command_asks_if_it_names_the_target() {
    let scratch = scratch();
    scratch.rule("go", &blocking("when.runs = 'go build'"));
    let deep = format!("{}go build{}", "(".repeat(20_000), ")".repeat(20_000));
    Story::of_commands(
        &scratch,
        &[
            "go build \"unclosed",
            "ls \"unclosed",
            &deep,
            &format!("echo {}; go build", "x".repeat(2 << 20)),
        ],
    )
    .save(&scratch);
    let ran = scratch.run("replay s.jsonl --json").exits(0);
    assert_eq!(
        (ran.column("tool_use_id"), ran.column("verdict")),
        (
            ["toolu_0", "toolu_2", "toolu_3"].map(String::from).into(),
            vec!["ask".to_owned(); 3]
        )
    );
}

#[test]
fn a_blocked_call_has_no_after_events_and_a_notification_is_no_prompt() {
    let scratch = scratch();
    scratch.rule("a", &blocking("when.runs = 'rm'"));
    scratch
        .rule("b", "on = 'PostToolUse'\naction = 'remind'\nmessage = '{command}'\nonce = 'turn'\nwhen.prompt = 'Go'");
    Story::of_commands(&scratch, &["rm x", "ls {path}"])
        .prompt("<task-notification>Go</task-notification>")
        .bash("pwd")
        .prompt("Stop.")
        .bash("pwd")
        .save(&scratch);
    assert_eq!(
        scratch.run("replay s.jsonl --json").column("message"),
        ["No.", "ls {path}"]
    );
}

#[test]
fn errors_name_the_line_and_the_likely_fix() {
    let stop = |rest: &str| format!("on = 'Stop'\nmessage = 'x'\n{rest}");
    let rewrite = |with: &str| {
        blocking(&format!(
            "replace = {{ field = 'command', pattern = '(a)', with = '{with}' }}"
        ))
        .replace("block", "rewrite")
    };
    for (text, expected) in [
        (
            blocking("[when]\nrun = 'x'"),
            "5:1: unknown key `run`; did you mean `runs`?",
        ),
        (blocking("[when]\nRuns = 'x'"), "did you mean `runs`?"),
        (
            blocking("runs = 'x'"),
            "4:1: unknown key `runs`; it is a condition",
        ),
        (
            blocking("[when]\nruns = 'x'\nonce = 'turn'"),
            "6:1: unknown key `once`; it belongs at the top",
        ),
        (
            blocking("").replace("PreToolUse", "pretooluse"),
            "1:6: unknown event `pretooluse`; did you mean `PreToolUse`?",
        ),
        (blocking("tool = 'bash'"), "did you mean `Bash`?"),
        (blocking("tool = 'Edit'\nwhen.runs = 'x'"), "can never fire"),
        (
            blocking("when.command = '('"),
            "invalid regex: unclosed group",
        ),
        (blocking("when.command = \"\\bgo\""), "'single quotes'"),
        (blocking("when.command = \"\\d\""), "'single quotes'"),
        (blocking("when.runs = “go”"), "straight quotes"),
        (
            blocking(&format!("when.writes = '{}'", "{a,b}".repeat(9))),
            "fewer than 256 spellings",
        ),
        (
            blocking(&format!("when.command = '{}'", "a".repeat(10_001))),
            "limit of 10000",
        ),
        (
            blocking(&format!("when.args = '{}'", "*a".repeat(5001))),
            "limit of 10000",
        ),
        (
            blocking("when.mode = 'acceptedits'"),
            "did you mean `acceptEdits`?",
        ),
        (
            blocking("when = { runs = 'x', args = 'y' }\nunless.runs = 'x'"),
            "5:8: this can never fire",
        ),
        (blocking("when.writes = '$HOME/.ssh/*'"), "no variables"),
        (blocking("when.writes = '../x'"), "no `..`"),
        (
            blocking("when.runs = 'CI=1 make'"),
            "start with the program",
        ),
        (
            blocking("when.runs = 'git commit -m \"a b\"'"),
            "without their quotes",
        ),
        (rewrite("cd $HOME && $1"), "no group `HOME`"),
        (rewrite("$$HOME ${1}_x $1_x"), "no group `1_x`"),
        (
            blocking("when.failed = true"),
            "`failed` can never hold on PreToolUse",
        ),
        (blocking("[[test]]\ncommand = 'x'"), "no `expect`"),
        (
            blocking("").replace("PreToolUse", "SessionEnd"),
            "use on = \"Stop\"",
        ),
        (
            blocking("").replace("PreToolUse", "PostToolBatch"),
            "PostToolUse",
        ),
        (stop("action = 'remind'"), "acts as a block"),
        (stop("action = 'block'\nwhen.runs = 'x'"), "use `seen"),
    ] {
        let message = Rule::parse("rule", &text)
            .err()
            .unwrap_or_else(|| panic!("accepted: {text}"))
            .located("f", &text);
        assert!(message.contains(expected), "{message}");
    }
}

#[test]
fn a_rule_saved_on_windows_works_and_a_failing_test_shows_its_line() {
    let scratch = scratch();
    let rule =
        blocking("[when]\nruns = 'go build'\n[[test]]\nexpect = 'fire'\ncommand = 'go build'");
    scratch.rule("go", &format!("\u{feff}{}", rule.replace('\n', "\r\n")));
    scratch
        .run("test")
        .exits(0)
        .says("tests 1/1 pass")
        .says("no test that expects it to pass");
    scratch.rule("go", &rule.replace("'fire'", "'pass'"));
    scratch
        .run("test")
        .exits(1)
        .says("go.toml:6: should pass, but fires: go build");
    scratch.run("export --yes").exits(1);
    assert!(!scratch.project.join(".claude/settings.json").exists());
}

#[test]
fn every_template_and_demo_draft_passes_tests_in_both_directions() {
    let scratch = scratch();
    for template in dryhook::rule::templates::all() {
        scratch
            .run(&format!("new {0} --from {0} --with-agent", template.name))
            .exits(0);
    }
    assert!(
        scratch
            .read(".claude/agents/locale-sync.md")
            .contains("model: haiku")
    );
    scratch.run("new starter").exits(2).says("exists already");
    scratch.run("new ../outside").exits(2);
    for args in [
        String::new(),
        format!(
            "--rules {}",
            in_repository("recordings/shop/drafts").display()
        ),
    ] {
        let ran = scratch.run(&format!("test {args}")).exits(0);
        assert!(
            !ran.stdout.contains("warning") && !ran.stdout.contains("not run"),
            "{}",
            ran.stdout
        );
    }
}
