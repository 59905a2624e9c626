//! Parallel commands, damaged files and edits by hand end in the right result or a clear refusal.

use std::process::Stdio;
use std::{fs, io, thread};

use serde_json::{Value, json};

use crate::scratch::{LOCK, SETTINGS, Scratch, finish};
use crate::{blocking, files_below, scratch, scratch_with_session};

const USER_CONFIG: &str = "../home/.claude/dryhook.toml";

fn with_rule() -> Scratch {
    let scratch = scratch();
    scratch.rule("go", &blocking("why = 'Because.'\nwhen.runs = 'go'"));
    scratch
}

fn run_at_once(scratch: &Scratch, commands: &[String]) {
    thread::scope(|scope| {
        for command in commands {
            scope.spawn(move || scratch.run(command).exits(0));
        }
    });
}

#[test]
fn parallel_exports_switches_and_removals_keep_each_others_writes() {
    let scratch = scratch();
    let ids = ["a", "b", "c", "d", "e", "f", "g", "h"];
    for id in ids {
        scratch.rule(id, &blocking(&format!("when.runs = '{id}'")));
    }

    run_at_once(&scratch, &ids.map(|id| format!("export {id} --yes")));
    assert_eq!(scratch.read(LOCK).matches("\"id\"").count(), ids.len());
    run_at_once(&scratch, &ids.map(|id| format!("off {id}")));
    assert_eq!(scratch.read(USER_CONFIG).split(',').count(), ids.len());
    run_at_once(&scratch, &ids.map(|id| format!("remove {id} --yes")));
    assert!(!scratch.has(SETTINGS));
}

#[test]
fn parallel_marks_are_all_kept() {
    let scratch = scratch_with_session(&["go a", "go b", "go c", "go d", "go e", "go f"]);
    scratch.rule("go", &blocking("when.runs = 'go'"));
    let ids = scratch.run("replay s.jsonl --json").column("tool_use_id");
    let marks: Vec<String> = ids
        .iter()
        .map(|id| format!("mark go s.jsonl --at {id} --as right"))
        .collect();

    run_at_once(&scratch, &marks);
    assert_eq!(scratch.read_rule("go").matches("\nmark").count(), 6);
}

/// A rule with docs, and a script outside the drafts' folder that Claude Code starts itself.
fn exported_with_script() -> Scratch {
    let scratch = with_rule();
    scratch.write("tools/gate.sh", "#!/bin/sh\n");
    scratch.rule("gate", "on = 'Stop'\nscript = '../../tools/gate.sh'");
    scratch.run("export --yes --docs").exits(0);
    scratch
}

/// Each way in which a lock can be lost, as its text afterwards.
fn lost_locks() -> [Option<String>; 4] {
    let lock = exported_with_script().read(LOCK);
    let conflict = format!("<<<<<<< a\n{lock}=======\n{{}}\n>>>>>>> b\n");
    let half = lock[..lock.len() / 2].to_owned();
    [Some(conflict), Some(half), Some(String::new()), None]
}

fn with_lock(text: Option<String>) -> Scratch {
    let scratch = exported_with_script();
    fs::remove_file(scratch.project.join(LOCK)).unwrap();
    if let Some(text) = text {
        scratch.write(LOCK, &text);
    }
    scratch
}

#[test]
fn a_removal_needs_no_sound_lock() {
    for scratch in lost_locks().map(with_lock) {
        scratch.run("remove --yes").exits(0).says("Removed");
        assert!(!scratch.has(SETTINGS) || !scratch.read(SETTINGS).contains("command"));
        assert!(!scratch.has("CLAUDE.md"));
    }
}

#[test]
fn a_removal_of_one_rule_names_the_ways_past_a_lost_lock() {
    for scratch in lost_locks().map(with_lock) {
        let before = scratch.read(SETTINGS);
        let refused = scratch.run("remove gate --yes").exits(2);
        refused
            .says("dryhook remove --scope project")
            .says("dryhook export --scope project");
        assert_eq!(scratch.read(SETTINGS), before);

        scratch.run("export --scope project --yes").exits(0);
        scratch.run("remove gate --yes").exits(0).says("Removed");
        assert!(scratch.read(LOCK).contains("\"go\""));
    }
}

#[test]
fn an_export_rebuilds_a_lost_lock_and_doubles_nothing() {
    for scratch in lost_locks().map(with_lock) {
        let before = scratch.read(SETTINGS);
        scratch.export();
        assert_eq!(scratch.read(SETTINGS), before);
        scratch.run("export --check").exits(0);
    }
}

#[test]
fn a_scripts_entry_that_was_edited_is_neither_doubled_nor_left() {
    for (args, entries) in [("export --yes", 1), ("remove gate --yes", 0)] {
        let scratch = exported_with_script();
        let mut settings: Value = serde_json::from_str(&scratch.read(SETTINGS)).unwrap();
        settings["hooks"]["Stop"][0]["hooks"][0]["timeout"] = json!(9);
        scratch.write(SETTINGS, &settings.to_string());

        scratch.run(args).exits(0);
        assert_eq!(scratch.read(SETTINGS).matches("gate.sh").count(), entries);
    }
}

#[test]
fn a_lock_of_a_later_release_is_not_taken_for_damaged() {
    let scratch = with_lock(Some("{\"version\": 9}".into()));
    for command in ["export --yes", "remove --yes"] {
        scratch.run(command).exits(2).says("newer dryhook");
    }
}

/// The rule is exported, and then every registered command is replaced by hand.
fn with_command(command: &str) -> Scratch {
    let scratch = with_rule();
    scratch.export();
    let mut settings: Value = serde_json::from_str(&scratch.read(SETTINGS)).unwrap();
    for groups in settings["hooks"].as_object_mut().unwrap().values_mut() {
        groups[0]["hooks"][0]["command"] = json!(command);
    }
    scratch.write(SETTINGS, &settings.to_string());
    scratch
}

#[test]
#[cfg(unix)]
fn an_edited_command_enforces_survives_an_export_and_is_removed() {
    let by_path = format!("\"{}\" hook", env!("CARGO_BIN_EXE_dryhook"));
    for command in [&by_path, "dryhook hook 2>>log", "dryhook hook || true"] {
        let scratch = with_command(command);
        scratch.bash("PreToolUse", "1", "go").says("deny");
        scratch.run("export --check").exits(0);
        scratch.export().says("nothing to change");
        scratch.run("remove --yes").exits(0).says("Removed");
        assert!(!scratch.has(SETTINGS));
    }
}

#[test]
#[cfg(unix)]
fn a_command_that_does_more_enforces_and_is_named_by_a_removal() {
    let scratch = with_command("dryhook hook | cat");
    scratch.bash("PreToolUse", "1", "go").says("deny");

    let removal = scratch.run("remove --yes").says("still runs");
    assert!(!removal.stdout.contains("Removed"));
}

#[test]
#[cfg(unix)]
fn a_hook_behind_a_script_says_that_it_enforces_nothing() {
    let scratch = with_command("./guard");
    scratch.write("guard", "#!/bin/sh\nexec dryhook hook\n");
    let ran = scratch.bash("PreToolUse", "1", "go");
    ran.exits(1).says("not enforced");
}

#[test]
fn a_removal_names_the_scope_that_still_has_the_rule() {
    let scratch = with_rule();
    scratch.export();
    scratch.run("export --yes --scope local").exits(0);
    scratch.run("remove --yes").says("installed in local scope");
}

#[test]
#[cfg(unix)]
fn the_users_folder_is_no_project_scope() {
    let scratch = with_rule();
    scratch.run("export go --yes --scope user").exits(0);
    scratch.write("../home/.claude/dryhook/mine.toml", &blocking(""));
    let linked = scratch.root().join("linked");
    fs::create_dir(&linked).unwrap();
    std::os::unix::fs::symlink(scratch.home.join(".claude"), linked.join(".claude")).unwrap();

    for folder in [&scratch.home, &linked] {
        for args in ["export mine --yes", "remove --yes", "export --check"] {
            let mut command = scratch.dryhook(args);
            command.current_dir(folder);
            finish(command, "").exits(2).says("--scope user");
        }
    }
}

#[test]
fn one_read_only_file_stops_the_whole_export() {
    for name in [SETTINGS, "CLAUDE.md"] {
        let scratch = with_rule();
        let path = scratch.write(name, "{}");
        let mut permissions = path.metadata().unwrap().permissions();
        permissions.set_readonly(true);
        fs::set_permissions(path, permissions).unwrap();
        let before = files_below(&scratch.project);

        scratch.run("export -y --docs").exits(2).says("read-only");
        assert_eq!(scratch.read(name), "{}");
        assert_eq!(files_below(&scratch.project), before);
    }
}

#[test]
#[cfg(unix)]
fn a_full_disk_leaves_no_file_behind() {
    let scratch = with_rule();
    let before = files_below(&scratch.project);
    for args in ["new other", "export --yes"] {
        let mut command = scratch.command("/bin/sh");
        let line = format!("trap '' XFSZ; ulimit -f 0; exec dryhook {args}");
        command.args(["-c", &line]);

        finish(command, "").exits(2);
        assert_eq!(files_below(&scratch.project), before);
    }
}

#[test]
fn a_typo_in_a_config_switches_no_rule_back_on() {
    let scratch = with_rule();
    scratch.export();
    scratch.write(".claude/dryhook.toml", "wrappers = [");
    scratch.run("off go").exits(0);
    let ran = scratch.bash("PreToolUse", "1", "go");
    ran.only_tells_of_failure("dryhook.toml");

    scratch.write(USER_CONFIG, "wraper = []\noff = ['go']");
    let ran = scratch.bash("PreToolUse", "1", "go");
    ran.only_tells_of_failure("wraper");
}

#[test]
fn a_check_with_nothing_to_check_exits_2() {
    let scratch = scratch_with_session(&["ls"]);
    scratch.run("export --check").exits(2).says("nothing");
    let replay = scratch.run("replay s.jsonl --installed --fail-on any");
    replay.exits(2).says("no hook");

    scratch.rule("go", &blocking(""));
    scratch.run("test").exits(2).says("no test");
}

#[test]
#[cfg(unix)]
fn hooks_are_narrowed_by_name_or_refused() {
    let scratch = scratch_with_session(&["ls"]);
    let handlers = ["exit 2", "false"].map(|line| json!({ "type": "command", "command": line }));
    let settings = json!({ "hooks": { "PreToolUse": [{ "hooks": handlers }] } });
    scratch.write(SETTINGS, &serde_json::to_string_pretty(&settings).unwrap());

    let replay = "replay s.jsonl --installed --json";
    let ids = scratch.run(replay).column("rule");
    assert_eq!(ids.len(), 2);
    let narrowed = scratch.run(&format!("{replay} --rule '{}'", ids[1]));
    assert_eq!(narrowed.column("rule"), ids[1..]);
    scratch.run(&format!("{replay} --rule other")).exits(2);
    let with_command = "replay s.jsonl --hook true --on Stop --rule a";
    scratch.run(with_command).exits(2);
}

fn exit_code(scratch: &Scratch, args: &str, stdout: impl Into<Stdio>) -> Option<i32> {
    let mut command = scratch.dryhook(args);
    command.stdout(stdout).output().unwrap().status.code()
}

#[test]
fn a_reader_that_leaves_changes_no_outcome() {
    let scratch = with_rule();
    for (args, code) in [("export --check", 1), ("export --yes", 0)] {
        let (_, unread) = io::pipe().unwrap();
        assert_eq!(exit_code(&scratch, args, unread), Some(code));
    }
    assert!(scratch.has(LOCK));
}

#[test]
#[cfg(target_os = "linux")]
fn output_that_cannot_be_written_is_an_error() {
    let scratch = scratch_with_session(&["ls"]);
    for args in ["new --list", "sessions s.jsonl", "doctor", "schema"] {
        let full = fs::File::options().write(true).open("/dev/full").unwrap();
        assert_eq!(exit_code(&scratch, args, full), Some(2), "{args}");
    }
}
