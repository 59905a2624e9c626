//! Suspects, marks, fixes and the other reports.

use serde_json::json;

use crate::story::Story;
use crate::{blocking, in_repository, scratch};

#[test]
fn a_mention_is_text_that_nothing_executes() {
    let scratch = scratch();
    scratch.rule("go", &blocking("when.command = 'go build'"));
    let mentions = [
        "git commit -m 'no go build'",
        "cat >a <<E\ngo build\nE",
        "grep 'go build' .",
        "ls # go build",
        "cargo build",
        "echo go build",
    ];
    let real = [
        "go build # go build",
        "echo 'go build' | sh",
        "ssh host 'go build'",
        "echo \"$(go build)\"",
        "bash <<E\ngo build\nE",
    ];
    Story::of_commands(&scratch, &[&mentions[..], &real].concat()).save(&scratch);
    assert_eq!(
        scratch.run("replay s.jsonl --json").column("suspect"),
        [&["mention"; 6][..], &["null"; 5]].concat()
    );
    scratch
        .run("replay s.jsonl --fail-on suspect")
        .exits(1)
        .says("only in a commit message");
    scratch
        .run("replay --fail-on suspect")
        .exits(2)
        .says("no session");
}

#[test]
fn the_other_kinds_of_suspect() {
    let scratch = scratch();
    let edit = || json!({ "file_path": "a.rs" });
    let story = Story::new("s", &scratch.project)
        .prompt("hello")
        .say("Hi.")
        .prompt("Do NOT deploy.")
        .bash("ls")
        .say("Looked.");
    let story = story
        .prompt("Deploy.")
        .call("Edit", edit())
        .say("Which one?")
        .prompt("Both.");
    (0..4)
        .fold(story, |story, _| story.call("Edit", edit()))
        .say("Done.")
        .save(&scratch);
    let suspects = |rules: &[&str]| {
        rules
            .iter()
            .enumerate()
            .for_each(|(index, rule)| scratch.rule(&format!("r{index}"), rule));
        scratch
            .run("replay s.jsonl --json")
            .exits(0)
            .column("suspect")
            .join(" ")
    };
    let gate = "on = 'Stop'\naction = 'block'\nmessage = 'x'\nskip_idle = false\n";
    assert_eq!(
        suspects(&[gate]),
        "idle-turn unfinished-turn unfinished-turn null"
    );
    assert!(suspects(&[&format!("{gate}max_blocks = 20")]).ends_with("loop"));
    assert_eq!(
        suspects(&[
            "on = 'UserPromptSubmit'\naction = 'remind'\nmessage = 'x'\nwhen.prompt = '(?i)deploy'"
        ]),
        "negated null"
    );
    assert_eq!(
        suspects(&["on = 'PostToolUse'\ntool = 'Edit'\naction = 'remind'\nmessage = 'x'"]),
        "null null noise noise noise"
    );
    let timeout = |ms: u32| {
        format!("on = 'PreToolUse'\ntool = 'Bash'\naction = 'rewrite'\nset.timeout = {ms}")
    };
    assert_eq!(suspects(&[&timeout(1), &timeout(2)]), "conflict conflict");
    scratch.run("overlap s.jsonl").says("r0 + r1");
}

#[test]
fn a_rule_that_never_fires_or_always_does_says_so() {
    let scratch = scratch();
    Story::of_commands(&scratch, &["git push"; 6]).save(&scratch);
    scratch.rule(
        "never",
        &blocking("when = { runs = 'git push', args = 'main' }"),
    );
    scratch.rule("always", &blocking("when.command = '.'"));
    scratch
        .run("replay s.jsonl")
        .says("`args` removes the last 6 events")
        .says("every one of 6 events");
}

#[test]
fn near_misses_and_spellings_show_what_a_regex_lets_through() {
    let scratch = scratch();
    Story::of_commands(
        &scratch,
        &[
            "go -C api build",
            "go vet",
            "python -c \"open('.env', 'w')\"",
            "cat .env",
        ],
    )
    .save(&scratch);
    scratch.rule("regex", &blocking("when.command = '^go build'"));
    scratch.rule("runs", &blocking("when.runs = 'go build'"));
    scratch.rule("env", &blocking("when.writes = '.env'"));
    assert_eq!(
        scratch
            .run("near regex s.jsonl --json")
            .column("tool_use_id"),
        ["toolu_0"]
    );
    assert_eq!(
        scratch.run("near env s.jsonl --json").column("tool_use_id"),
        ["toolu_2"]
    );
    assert_eq!(
        scratch
            .run("respell regex 'go build .' --json")
            .exits(1)
            .column("caught")
            .iter()
            .filter(|caught| *caught == "true")
            .count(),
        1
    );
    scratch
        .run("respell runs 'go build .'")
        .exits(0)
        .says("go -C . build .");
}

#[test]
fn a_mark_is_a_test_with_its_history_and_nothing_private() {
    let scratch = scratch();
    let rule = format!(
        "# Why.\n{}",
        blocking(
            "[when]\nruns = 'git commit' # this one\n\n[unless]\nseen = { runs = 'make', since = { writes = '*.rs' } }"
        )
    );
    scratch.rule("r", &rule);
    let commit = format!(
        "GH_TOKEN=ghp_abcdefghijklmnop git -C {} commit -F {}/note",
        scratch.project.display(),
        scratch.home.display()
    );
    let story = Story::new("s", &scratch.project)
        .prompt("private words")
        .bash("make")
        .bash("ls")
        .call(
            "Edit",
            json!({ "file_path": "a.rs", "new_string": "private" }),
        );
    story
        .bash(&commit)
        .bash("make")
        .bash("git commit")
        .save(&scratch);
    scratch
        .run("mark r s.jsonl --at toolu_3 --as right")
        .exits(0);
    scratch
        .run("mark r s.jsonl --at toolu_5 --as right")
        .exits(0);
    let marked = scratch.read(".claude/dryhook/r.toml");
    assert!(marked.starts_with(&rule), "{marked}");
    assert!(
        ![
            "private",
            "abcdefgh",
            scratch.home.parent().unwrap().to_str().unwrap(),
            "\"ls\""
        ]
        .iter()
        .any(|word| marked.contains(word)),
        "{marked}"
    );
    scratch
        .run("test")
        .exits(0)
        .says("marks 2/2 met, 100% right");
    scratch
        .run("mark r s.jsonl --at toolu_3 --as wrong")
        .exits(0);
    scratch.run("test").exits(1).says("marks 1/2 met");
    ["toolu_3", "toolu_5"].iter().for_each(|id| {
        drop(
            scratch
                .run(&format!("mark r s.jsonl --at {id} --as none"))
                .exits(0),
        )
    });
    assert_eq!(scratch.read(".claude/dryhook/r.toml"), rule);
}

#[test]
fn a_mark_on_a_pass_that_once_explains_has_the_earlier_firing() {
    let scratch = scratch();
    Story::of_commands(&scratch, &["ls a", "pwd", "ls b"]).save(&scratch);
    for on in ["PreToolUse", "PostToolUse"] {
        scratch.rule(
            "r",
            &format!(
                "on = '{on}'\naction = 'remind'\nmessage = 'x'\nonce = 'session'\nwhen.runs = 'ls'"
            ),
        );
        scratch
            .run("mark r s.jsonl --at toolu_2 --as right")
            .exits(0);
        scratch.run("test").exits(0).says("marks 1/1 met");
    }
}

#[test]
fn a_fix_meets_the_marks_and_never_loses_a_right_one() {
    let scratch = scratch();
    Story::of_commands(
        &scratch,
        &[
            "go build ./...",
            "go build ./...",
            "go build -o x .",
            "go install .",
        ],
    )
    .save(&scratch);
    scratch.rule("go", &blocking("[when]\nruns = 'go build'"));
    assert_eq!(
        scratch.run("groups go s.jsonl --json").column("shape"),
        ["go build ./...", "go build -o … ."]
    );
    for (id, mark) in [(0, "wrong"), (2, "right"), (3, "missed")] {
        scratch
            .run(&format!("mark go s.jsonl --at toolu_{id} --as {mark}"))
            .exits(0);
    }
    scratch
        .run("groups go s.jsonl --exempt 2")
        .exits(2)
        .says("lose a right mark");
    scratch
        .run("export --yes --rules .claude/dryhook/go.toml")
        .exits(1);
    scratch.write("before/go.toml", &scratch.read(".claude/dryhook/go.toml"));
    (0..2).for_each(|_| drop(scratch.run("fixes go s.jsonl --apply 1").exits(0)));
    scratch.run("test").exits(0).says("marks 3/3 met");
    assert_eq!(
        scratch
            .run("diff s.jsonl --before before --json")
            .column("change"),
        ["released", "released", "caught"]
    );
    scratch
        .run("diff s.jsonl --markdown")
        .says("### dryhook: 2 caught, 0 released, 0 changed")
        .says("| caught | `go` | pass | block | `Bash go install .` |");
}

#[test]
fn firings_that_only_their_operand_tells_apart_can_be_exempted() {
    let scratch = scratch();
    let commands = [
        "rm -rf dist",
        "rm -rf src",
        "rm -rf dist src",
        "go build ./lib",
        "go build -o x ./app",
    ];
    Story::of_commands(&scratch, &commands).save(&scratch);
    scratch.rule("rm", &blocking("when.runs = 'rm -rf'"));
    scratch.rule("go", &blocking("when.runs = 'go build'"));
    scratch
        .run("mark rm s.jsonl --at toolu_0 --as wrong")
        .exits(0);
    scratch.run("fixes rm s.jsonl --apply 1").exits(0);
    let shapes = scratch.run("groups go s.jsonl --json").column("shape");
    let number = 1 + shapes
        .iter()
        .position(|shape| shape == "go build …")
        .unwrap();
    scratch
        .run(&format!("groups go s.jsonl --exempt {number}"))
        .exits(0);
    assert_eq!(
        scratch.run("replay s.jsonl --json").column("about"),
        [commands[1], commands[2], commands[4]]
    );
}

#[test]
fn suggestions_are_ranked_by_real_violations() {
    let scratch = scratch();
    scratch.write(
        "CLAUDE.md",
        "- Never use `pip`.\n- Never run `go build`; use\n  `make`.\n- Always be concise.\n```\nnever run `ls`\n```\n",
    );
    let refuse = |story: Story| {
        story.call_with(
            "Bash",
            json!({ "command": "git push origin x" }),
            "The user doesn't want to proceed",
            true,
        )
    };
    refuse(refuse(Story::of_commands(
        &scratch,
        &["go build", "go build", "go build", "echo pip"],
    )))
    .save(&scratch);
    let ran = scratch.run("suggest s.jsonl --json").exits(0);
    assert_eq!(
        ran.column("rule"),
        ["no-go-build", "ask-git-push", "no-pip", "null"]
    );
    assert_eq!(ran.column("violations"), ["3", "2", "0", "0"]);
    scratch.run("suggest s.jsonl --save no-go-build").exits(0);
    assert!(
        scratch
            .read(".claude/dryhook/no-go-build.toml")
            .contains("instead = \"make\"")
    );
}

#[test]
fn the_demo_shows_the_greeting_and_the_forgotten_locales() {
    let scratch = scratch();
    let demo = format!(
        "{0}/sessions --rules {0}/shop/drafts",
        in_repository("recordings").display()
    );
    let greeting = &scratch
        .run(&format!("replay {demo} --rule delegate-first --json"))
        .rows()[0];
    assert_eq!(
        json!([greeting["suspect"], greeting["blocks"]]),
        json!(["idle-turn", 3])
    );
    let bands = scratch
        .run(&format!("drift {demo} --rule sync-locales --json"))
        .rows();
    assert_eq!(
        json!(
            bands
                .iter()
                .map(|band| [&band["firings"], &band["followed"]])
                .take(4)
                .collect::<Vec<_>>()
        ),
        json!([[2, 2], [1, 1], [1, 0], [1, 0]])
    );
    scratch
        .run(&format!("drift {demo} --rule sync-locales"))
        .says("too few");
}
