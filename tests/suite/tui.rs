//! Journeys through the real binary in a pseudo-terminal.

mod screens;

use serde_json::json;

use crate::pty::Pty;
use crate::scratch::Scratch;
use crate::story::Story;
use crate::{blocking, scratch};

const SIZE: (u16, u16) = (120, 32);
const DRAFT: &str = ".claude/dryhook/go.toml";

/// The demo, with the scratch project pointed at the demo's own.
fn demo(scratch: &mut Scratch) -> Pty {
    let mut pty = Pty::start(scratch, "demo --keep kept", SIZE, &[]);
    scratch.project.push("kept/shop");
    pty.sees("idle-turn");
    pty
}

fn with_go_rule(env: &[(&str, &str)]) -> (Scratch, Pty) {
    let scratch = scratch();
    scratch.rule("go", &blocking("[when]\nruns = 'go build'"));
    Story::of_commands(
        &scratch,
        &["go build", "go vet", "echo 日本語 \x1b]0;evil\x07"],
    )
    .save(&scratch);
    let mut pty = Pty::start(&scratch, "s.jsonl", SIZE, env);
    pty.sees("Why #1 fires");
    (scratch, pty)
}

#[test]
fn the_greeting_is_released_by_an_edit_and_the_exported_gate_agrees() {
    let mut scratch = scratch();
    let mut pty = demo(&mut scratch);
    pty.sees("✗ 3 block")
        .sees("Hello! What would you like")
        .sees("blocks 3 stops in a row");
    pty.press("e")
        .press(&"\x1b[B".repeat(5))
        .press("\x1b[F\x7f\x7f")
        .sees("✗ invalid")
        .sees("stale");
    pty.press("\x7f\x7f\x7ftrue")
        .sees("-2 released")
        .sees("Why this stop passes")
        .sees("✗ 1 block");
    pty.escape()
        .press("x")
        .sees("tests 2/2 pass")
        .sees("exec dryhook hook")
        .press("y")
        .sees("Exported.");
    pty.press("q").ends_restored();
    scratch
        .hook(
            "UserPromptSubmit",
            json!({ "prompt": "hello", "prompt_id": "1" }),
        )
        .exits(0);
    assert_eq!(scratch.hook("Stop", json!({})).exits(0).stdout, "");
    scratch
        .hook(
            "UserPromptSubmit",
            json!({ "prompt": "Fix it.", "prompt_id": "2" }),
        )
        .exits(0);
    scratch.bash("PreToolUse", "1", "make").exits(0);
    assert_eq!(
        scratch.hook("Stop", json!({})).column("decision"),
        ["block"]
    );
    scratch
        .hook(
            "PostToolUse",
            json!({ "tool_name": "Agent", "tool_use_id": "2" }),
        )
        .exits(0);
    assert_eq!(scratch.hook("Stop", json!({})).stdout, "");
}

#[test]
fn two_regexes_are_brought_to_no_wrong_firing_by_marks_and_fixes_alone() {
    let mut scratch = scratch();
    let mut pty = demo(&mut scratch);
    pty.press("ll")
        .sees("no-go-build.toml")
        .press("F")
        .sees("use `runs`")
        .press("\r")
        .sees("+1 caught");
    pty.press("nw")
        .sees("Marked wrong")
        .press("F")
        .sees("Allow it on")
        .press("\r")
        .press("xy")
        .sees("Exported.");
    pty.press("lll")
        .sees("use-uv.toml")
        .press("F\r")
        .press("nnwF")
        .sees("through `uv run`")
        .press("\rxy")
        .sees("Exported.");
    assert!(pty.keystrokes < 30, "{}", pty.keystrokes);
    pty.press("q").ends_restored();
    let about = |rule: &str| {
        scratch
            .run(&format!("replay sessions --json --rule {rule}"))
            .column("about")
    };
    assert_eq!(
        about("no-go-build"),
        ["go build -o shop ./api", "go -C api build"]
    );
    assert_eq!(about("use-uv"), ["python scripts/seed.py"]);
    scratch.run("export --check no-go-build use-uv").exits(0);
}

#[test]
fn a_kept_demo_asks_before_it_leaves_an_edit_unsaved() {
    let mut scratch = scratch();
    let mut pty = demo(&mut scratch);
    pty.press("F")
        .sees("skip_idle")
        .press("\r")
        .sees("[unsaved]")
        .press("q")
        .sees("unsaved edits");
    pty.press("s").ends_restored();
    assert!(
        !scratch
            .read(".claude/dryhook/delegate-first.toml")
            .contains("skip_idle = false")
    );
}

#[test]
fn an_installed_script_runs_only_after_consent() {
    let mut scratch = scratch();
    let mut pty = demo(&mut scratch);
    pty.press("H")
        .sees("would run")
        .press("\r")
        .sees("Run no-force-push.sh")
        .sees("sandbox")
        .press("y");
    pty.press("A")
        .sees("1 error")
        .press("n")
        .sees("exit 1 blocks nothing; the call goes ahead")
        .sees("BLOCKED: no force pushes.");
    pty.press("e")
        .press(&"\x1b[B".repeat(4))
        .press("\x1b[F\x7f2\x13")
        .sees("1 block")
        .sees("~1 changed");
    pty.escape()
        .press("D")
        .sees("stop-loop")
        .escape()
        .press("q")
        .ends_restored();
}

#[test]
fn a_change_on_disk_reloads_but_never_overwrites_an_unsaved_draft() {
    let (scratch, mut pty) = with_go_rule(&[]);
    scratch.write(DRAFT, &blocking("[when]\nruns = 'go'"));
    pty.sees("✗ 2 block").press("e# mine\r").sees("[unsaved]");
    scratch.write(DRAFT, &blocking("# theirs"));
    pty.press("\x13")
        .sees("changed on disk")
        .sees("- # theirs")
        .escape()
        .sees("# mine");
    assert!(scratch.read(DRAFT).contains("theirs"));
    rustix::process::kill_process(
        rustix::process::Pid::from_raw(pty.child.process_id().unwrap() as i32).unwrap(),
        rustix::process::Signal::TERM,
    )
    .unwrap();
    pty.ends_restored();
    let mut pty = Pty::start(&scratch, "s.jsonl", SIZE, &[]);
    pty.sees("# mine")
        .sees("[unsaved]")
        .press("\x13")
        .sees("- # theirs")
        .press("o")
        .loses("[unsaved]");
    assert!(scratch.read(DRAFT).starts_with("# mine"));
}

#[test]
fn a_renamed_draft_keeps_its_undo_history() {
    let (scratch, mut pty) = with_go_rule(&[]);
    pty.press("e# mine\r")
        .escape()
        .press("\x1b[17~2\r")
        .sees("go2.toml [unsaved]")
        .press("uu")
        .loses("# mine");
    assert!(
        scratch
            .read(".claude/dryhook/go2.toml")
            .contains("go build")
            && !scratch.project.join(DRAFT).exists()
    );
}

#[test]
fn the_selection_stays_on_its_call_when_a_subagent_adds_an_earlier_one() {
    let (scratch, mut pty) = with_go_rule(&[]);
    let agent = Story::new("a", &scratch.project)
        .prompt("Look.")
        .bash("go build ./sub")
        .text();
    scratch.write(
        "s/subagents/agent-a.jsonl",
        &agent.replace("T10:", "T09:").replace("toolu_", "toolu_a"),
    );
    Story::of_commands(&scratch, &["go build", "go vet", "pwd"]).save(&scratch);
    pty.sees("go build ./sub").sees("Why #2 fires");
}

#[test]
fn an_adopted_hook_keeps_its_if() {
    let scratch = scratch();
    Story::of_commands(&scratch, &["ls", "rm x"]).save(&scratch);
    let handler = json!({ "type": "command", "command": "exit 2", "if": "Bash(rm *)" });
    scratch.write(
        ".claude/settings.json",
        &json!({ "hooks": { "PreToolUse": [{ "hooks": [handler] }] } }).to_string(),
    );
    let mut pty = Pty::start(&scratch, "s.jsonl", SIZE, &[]);
    pty.sees("rm x")
        .press("H")
        .sees("would run")
        .press("\r")
        .sees("sandbox")
        .press("y")
        .sees("✗ 1 block");
    pty.press("a").sees("runs = \"rm\"").sees("✗ 1 block");
}

#[test]
fn saving_a_rule_gives_no_consent_to_a_script_that_somebody_else_changed() {
    let scratch = scratch();
    Story::of_commands(&scratch, &["ls"]).save(&scratch);
    scratch.write(".claude/dryhook/no.sh", "#!/bin/sh\nexit 2\n");
    scratch.rule("go", "on = 'PreToolUse'\nscript = 'no.sh'");
    let mut pty = Pty::start(&scratch, "s.jsonl", SIZE, &[]);
    pty.sees("would run")
        .press("!")
        .sees("sandbox")
        .press("y")
        .sees("✗ 1 block")
        .press("ex")
        .sees("✗ invalid");
    scratch.write(".claude/dryhook/no.sh", "#!/bin/sh\necho other; exit 2\n");
    pty.press("\x13")
        .sees("Saved")
        .press("\x1a\x13")
        .sees("✓ valid")
        .loses("[unsaved]")
        .sees("would run");
}

#[test]
fn a_mark_is_saved_and_undone_and_a_growing_session_is_followed() {
    let (scratch, mut pty) = with_go_rule(&[]);
    let before = scratch.read(DRAFT);
    pty.press("w").sees("≠ wrong");
    assert!(scratch.read(DRAFT).contains("mark = \"wrong\""));
    pty.press("u")
        .loses("≠ wrong")
        .press("G")
        .sees("Why this stop passes");
    assert_eq!(scratch.read(DRAFT), before);
    let mut grown = Story::of_commands(&scratch, &["go build", "go vet", "echo"])
        .prompt("More.")
        .bash("go build ./late");
    grown.records.pop();
    grown.save(&scratch);
    pty.sees("✗ 2 block").sees("Why #4 fires");
}

#[test]
fn the_outer_editor_paste_completion_and_the_mouse_work() {
    let (scratch, mut pty) = with_go_rule(&[("EDITOR", "sed -i s/build/vet/")]);
    pty.press("E")
        .sees("runs = 'go vet'")
        .press("\x1b[<0;30;7M")
        .sees("Why #3 passes");
    pty.press("e\r\x1b[Aonc")
        .sees("Fire at most once")
        .press("\t")
        .press("\x1b[200~'turn'\x1b[201~")
        .sees("once = 'turn'")
        .sees("✓ valid");
    pty.press("\x1a\x1a\x1a\x1a")
        .loses("[unsaved]")
        .escape()
        .press("y")
        .sees("Copied");
    assert!(scratch.read(DRAFT).contains("go vet"));
    assert!(pty.look(|shown| !String::from_utf8_lossy(&shown.bytes).contains("\x1b]0;evil")));
}

#[test]
fn every_size_draws_and_no_color_keeps_the_selection_visible() {
    let (_scratch, mut pty) = with_go_rule(&[("NO_COLOR", "1")]);
    pty.look(|shown| {
        let cells = || {
            (0..SIZE.1).flat_map(|row| {
                (0..SIZE.0).filter_map(move |column| shown.parser.screen().cell(row, column))
            })
        };
        assert!(
            cells().all(|cell| cell.fgcolor() == vt100::Color::Default)
                && cells().any(vt100::Cell::inverse)
        );
    });
    pty.resize(80, 24)
        .loses("✓ valid")
        .sees("Why #1 fires")
        .resize(20, 5)
        .sees("dryhook needs");
    for (columns, rows) in [(36, 9), (59, 15), (60, 16), (99, 20), (100, 16), (250, 70)] {
        pty.resize(columns, rows);
        for (keys, title) in [
            ("?", "Keys"),
            ("t", "Templates"),
            ("x", "Export to"),
            ("e", "go.toml"),
            ("3", "3 Why"),
        ] {
            pty.press(keys).sees(title).escape().sees("Timeline");
        }
    }
    pty.press("q").ends_restored();
}

#[test]
fn empty_states_say_where_to_go() {
    let scratch = scratch();
    let mut pty = Pty::start(&scratch, "", SIZE, &[]);
    pty.sees("no sessions here yet")
        .sees("~/.claude/projects/")
        .press("d")
        .sees("idle-turn")
        .press("q")
        .ends_restored();
    Story::of_commands(&scratch, &["cd x && npm run build"]).save(&scratch);
    let mut pty = Pty::start(&scratch, "s.jsonl", SIZE, &[]);
    pty.sees("There is no rule yet")
        .sees("npm run build")
        .press("jc")
        .sees("runs = \"npm run build\"")
        .sees("+1 caught")
        .press("\x13")
        .sees("Saved");
    scratch.run("test no-npm-run-build").exits(0);
}
