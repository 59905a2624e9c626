//! The registered commands in each shell that a client may start them in. `DRYHOOK_PWSH` names a
//! PowerShell to try as well.

use std::env;

use dryhook::base::files;
use serde_json::{Value, json};

use crate::scratch::{LOCK, Ran, SETTINGS, Scratch, bash_fields, finish};
use crate::{blocking, scratch_with_exported};

fn exported() -> Scratch {
    scratch_with_exported(&blocking("when.runs = 'go'"))
}

/// What the event's command does in each shell, with this `PATH` or else the usual one.
fn in_each_shell(scratch: &Scratch, event: &str, path: Option<&str>) -> Vec<Ran> {
    let settings: Value = serde_json::from_str(&scratch.read(SETTINGS)).unwrap();
    let line = settings["hooks"][event][0]["hooks"][0]["command"].as_str();
    let fields = match event {
        "SessionStart" => json!({ "source": "startup" }),
        _ => bash_fields("1", "go build"),
    };

    let mut shells = Vec::from_iter(["sh", "bash", "zsh"].into_iter().filter_map(files::on_path));
    shells.extend(env::var_os("DRYHOOK_PWSH").map(Into::into));
    assert!(!shells.is_empty());

    let mut results = Vec::new();
    for shell in shells {
        let mut command = scratch.command(shell);
        command.args(["-c", line.unwrap()]);
        command.env("DOTNET_SYSTEM_GLOBALIZATION_INVARIANT", "1");
        command.envs(path.map(|path| ("PATH", path)));
        results.push(finish(command, &scratch.payload(event, fields.clone())));
    }
    results
}

#[test]
fn a_rule_blocks_and_a_start_is_quiet() {
    let scratch = exported();

    for ran in in_each_shell(&scratch, "PreToolUse", None) {
        ran.exits(0).says("\"deny\"");
    }
    for ran in in_each_shell(&scratch, "SessionStart", None) {
        ran.exits(0).gives_no_reply();
    }
}

#[test]
fn a_missing_binary_is_told_only_at_the_start() {
    let scratch = exported();

    for ran in in_each_shell(&scratch, "PreToolUse", Some("/nowhere")) {
        ran.exits(0).gives_no_reply();
    }
    for ran in in_each_shell(&scratch, "SessionStart", Some("/nowhere")) {
        let messages = ran.exits(0).column("systemMessage");
        assert_eq!(messages.len(), 1);
        assert!(messages[0].starts_with("dryhook is not installed"));
    }
}

#[test]
fn a_conflict_in_the_lock_is_told_and_fails_no_command() {
    let scratch = exported();
    scratch.write(LOCK, "<<<<<<< HEAD");

    for event in ["PreToolUse", "SessionStart"] {
        for ran in in_each_shell(&scratch, event, None) {
            ran.only_tells_of_failure("damaged");
        }
    }
}

#[test]
fn a_scope_that_still_has_the_old_command_is_told_of() {
    let scratch = exported();
    let old = "command -v dryhook >/dev/null || exit 0; exec dryhook hook";
    let hooks = json!({ "PreToolUse": [{ "hooks": [{ "type": "command", "command": old }] }] });
    let user_settings = scratch.home.join(".claude/settings.json");
    scratch.run("export --yes --scope user").exits(0);
    scratch.write(user_settings, &json!({ "hooks": hooks }).to_string());

    let ran = scratch.hook("SessionStart", json!({ "source": "startup" }));
    ran.exits(0).says("runs twice");
}
