//! Replaying scripts, and the sandbox around them.

mod confinement;
mod files;
mod run;
mod sandbox;
mod tree;

use serde_json::json;

use crate::pty::Pty;
use crate::scratch::{Ran, SETTINGS, Scratch};
use crate::story::Story;
use crate::{scratch, scratch_with_session};

/// Replays a line of shell as a hook, on the session `s`.
fn replay_hook(scratch: &Scratch, event: &str, hook: &str) -> Ran {
    scratch.run(&format!(
        "replay s.jsonl --json --on {event} --hook '{hook}'"
    ))
}

/// Replays a bash script on each call of the session `s`.
#[track_caller]
fn replay_script(scratch: &Scratch, script: &str, options: &str) -> Ran {
    scratch.write("hook.sh", &format!("#!/bin/bash\n{script}\n"));
    let hook = "--hook '\"$CLAUDE_PROJECT_DIR\"/hook.sh' --on PreToolUse";
    scratch
        .run(&format!("replay s.jsonl --json {hook} {options}"))
        .exits(0)
}

/// A build, a commit that mentions one, and then a turn without work.
fn with_suspicious_session() -> Scratch {
    let scratch = scratch();
    Story::of_commands(&scratch, &["go build", "git commit -m 'no go build'"])
        .prompt("Do not deploy.")
        .say("No.")
        .save(&scratch);
    scratch
}

#[test]
fn a_mention_is_found_by_asking_the_script_again() {
    let ran = replay_script(
        &with_suspicious_session(),
        "! grep -q 'go build' || exit 2",
        "",
    );

    assert_eq!(ran.column("suspect"), ["null", "mention"]);
}

#[test]
fn a_negation_is_found_by_asking_the_script_again() {
    let hook = "! grep -q deploy || exit 2";
    let ran = replay_hook(&with_suspicious_session(), "UserPromptSubmit", hook);

    assert_eq!(ran.column("suspect"), ["negated"]);
}

#[test]
fn a_block_by_exit_1_has_no_effect() {
    let ran = replay_script(&with_suspicious_session(), "echo BLOCKED; exit 1", "");

    assert_eq!(ran.column("suspect"), ["no-effect"; 2]);
}

#[test]
fn a_gate_that_always_blocks_is_suspect_on_every_turn() {
    let ran = replay_hook(&with_suspicious_session(), "Stop", "exit 2");

    assert_eq!(ran.column("suspect"), ["loop", "idle-turn"]);
}

#[test]
fn a_gate_that_reads_stop_hook_active_blocks_once_a_turn() {
    let hook = "grep -q active.:true || exit 2";
    let ran = replay_hook(&with_suspicious_session(), "Stop", hook);

    assert_eq!(ran.column("blocks"), ["1", "1"]);
}

const GATED_RULE: &str = "on = 'PreToolUse'\nscript = 'no.sh'\nwhen.runs = 'rm'";

/// The script rule `gated`, as if it had come with a clone: nobody has agreed to run it.
fn with_cloned_script_rule() -> Scratch {
    let scratch = scratch_with_session(&["ls", "rm x"]);
    scratch.write(".claude/dryhook/no.sh", "#!/bin/sh\necho No. >&2; exit 2\n");
    scratch.rule("gated", GATED_RULE);
    scratch
}

#[test]
fn a_cloned_script_is_not_run_but_replay_shows_where_it_would_be() {
    let ran = with_cloned_script_rule().run("replay s.jsonl");

    ran.exits(0).says("1 would run").says("was not run");
}

#[test]
fn a_replay_that_can_fail_refuses_to_skip_a_cloned_script() {
    let ran = with_cloned_script_rule().run("replay s.jsonl --fail-on any");

    ran.exits(2).says("without its script");
}

#[test]
fn tests_refuse_to_skip_a_cloned_script() {
    let scratch = with_cloned_script_rule();
    let test = "[[test]]\nexpect = 'pass'\ncommand = 'rm x'";
    scratch.rule("tested", &format!("{GATED_RULE}\n{test}"));

    scratch.run("test").exits(2).says("need its script");
}

#[test]
fn a_cloned_script_runs_once_its_rule_is_named() {
    let ran = with_cloned_script_rule().run("replay s.jsonl --rule gated --json");

    assert_eq!(ran.column("tool_use_id"), ["toolu_1"]);
}

#[test]
fn an_installed_script_runs_only_where_its_conditions_hold() {
    let scratch = with_cloned_script_rule();
    scratch.export();

    scratch
        .bash("PreToolUse", "1", "rm x")
        .exits(0)
        .says("deny")
        .says("No.");
    scratch.bash("PreToolUse", "2", "ls").gives_no_reply();
}

#[test]
fn a_script_without_conditions_is_registered_with_no_dryhook_in_between() {
    let scratch = with_cloned_script_rule();
    scratch.rule("plain", "on = 'Stop'\nscript = 'no.sh'");
    scratch.export();

    for arg in scratch.exported("Stop").get_args() {
        assert!(!arg.to_string_lossy().contains("dryhook hook"));
    }
    scratch.hook("Stop", json!({})).exits(2);
}

/// Settings with a hook that blocks `git`, an HTTP hook, and a plugin that is switched on.
fn with_installed_hooks() -> Scratch {
    let scratch = scratch();
    Story::of_commands(&scratch, &["git push", "ls"])
        .call("Read", json!({ "file_path": "a" }))
        .save(&scratch);

    // It blocks only if the variable in its arguments was replaced by a folder.
    let blocks_git = json!({
        "type": "command",
        "command": "sh",
        "args": ["-c", "test -d \"$0\" && exit 2", "${CLAUDE_PROJECT_DIR}"],
        "if": "Bash(git *)",
    });
    let http = json!({ "type": "http", "url": "http://localhost/x" });
    let settings = json!({
        "hooks": { "PreToolUse": [{ "matcher": "^(?!Read)", "hooks": [blocks_git, http] }] },
        "enabledPlugins": { "p@m": true },
    });
    scratch.write(SETTINGS, &settings.to_string());
    scratch
}

/// Installs the plugin `p@m`, which blocks Read.
fn install_plugin(scratch: &Scratch) {
    let handler = json!({ "type": "command", "command": "${CLAUDE_PLUGIN_ROOT}/no.sh" });
    let hooks = json!({ "hooks": { "PreToolUse": [{ "matcher": "Read", "hooks": [handler] }] } });
    scratch.write("../home/p/hooks/hooks.json", &hooks.to_string());
    scratch.write("../home/p/no.sh", "#!/bin/sh\nexit 2\n");

    let list = json!({ "plugins": { "p@m": [{ "installPath": scratch.home.join("p") }] } });
    scratch.write(
        "../home/.claude/plugins/installed_plugins.json",
        &list.to_string(),
    );
}

#[track_caller]
fn replay_settings() -> Ran {
    let args = format!("replay s.jsonl --json --settings {SETTINGS}");
    with_installed_hooks().run(&args).exits(0)
}

#[test]
fn settings_are_replayed_with_their_matchers_and_ifs() {
    assert_eq!(replay_settings().column("tool_use_id"), ["toolu_0"]);
}

#[test]
fn a_hook_that_is_no_command_is_listed_as_not_replayed() {
    replay_settings().says("not replayed").says("http");
}

#[test]
fn the_installed_hooks_include_those_of_plugins() {
    let scratch = with_installed_hooks();
    install_plugin(&scratch);

    let ran = scratch.run("replay s.jsonl --json --installed");
    assert_eq!(ran.column("tool_use_id"), ["toolu_0", "toolu_2"]);
    assert_eq!(ran.column("verdict"), ["block"; 2]);
}

#[test]
fn a_slow_replay_shows_progress_before_its_first_session_ends() {
    let scratch = with_suspicious_session();
    let args = "replay s.jsonl --on Stop --hook 'sleep 5'";

    Pty::start(&scratch, args, (80, 24), &[]).sees("0 B of ");
}
