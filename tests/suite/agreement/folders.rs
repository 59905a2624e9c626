//! The folder from which a path is found, and the file that it leads to.

#[cfg(unix)]
use std::os::unix::fs::symlink;

use serde_json::{Value, json};

use super::twin::Twin;
use super::{NONE, repository, warn};
use crate::scratch;
use crate::scratch::{Ran, Scratch, bash_fields, finish, with_fields};
use crate::story::Story;

/// A Bash call that ends in this folder of the project.
fn move_with(twin: &mut Twin, scratch: &Scratch, command: &str, folder: &str) -> Vec<String> {
    let folder = scratch.project.join(folder).components().collect();
    let input = json!({ "command": command });
    twin.call_that("Bash", input, "ok", |twin, _| twin.cwd = folder)
}

#[test]
fn after_a_call_its_paths_start_where_the_call_did() {
    let scratch = scratch();
    warn(&scratch, "inner", "PostToolUse", "when.writes = 'src/*.py'");
    warn(&scratch, "outer", "PostToolUse", "when.writes = '/a.py'");

    let mut twin = Twin::begin(&scratch);
    move_with(&mut twin, &scratch, "cd src", "src");
    let edit = "sed -i s/a/b/ a.py && cd ..";
    assert_eq!(move_with(&mut twin, &scratch, edit, ""), ["inner"]);
    let edit = "cd src && sed -i s/a/b/ a.py";
    assert_eq!(move_with(&mut twin, &scratch, edit, "src"), ["inner"]);
    twin.check_replay();
}

#[test]
fn a_write_before_a_cd_is_seen_in_its_own_folder() {
    let scratch = scratch();
    let seen = "when.runs = 'git commit'\nwhen.seen = { writes = 'src/*.py' }";
    warn(&scratch, "edited", "PreToolUse", seen);

    let mut twin = Twin::begin(&scratch);
    move_with(&mut twin, &scratch, "sed -i s/a/b/ a.py && cd src", "src");
    assert_eq!(twin.bash("git commit"), NONE);
    move_with(&mut twin, &scratch, "sed -i s/a/b/ a.py && cd ..", "");
    assert_eq!(twin.bash("git commit"), ["edited"]);
    twin.check_replay();
}

#[test]
#[cfg(unix)]
fn a_write_through_a_link_is_a_write_to_the_real_file() {
    let scratch = scratch();
    scratch.write("gen/a.rs", "");
    symlink("gen/a.rs", scratch.project.join("alias.rs")).unwrap();
    symlink("gen", scratch.project.join("out")).unwrap();
    warn(&scratch, "gen", "PreToolUse", "when.writes = 'gen/**'");

    let mut twin = Twin::begin(&scratch);
    assert_eq!(twin.write("alias.rs"), ["gen"]);
    assert_eq!(twin.write("out/new.rs"), ["gen"]);
    assert_eq!(twin.bash("echo x > alias.rs"), ["gen"]);
    assert_eq!(twin.bash("rm alias.rs"), NONE);
    assert_eq!(twin.write("other.rs"), NONE);
    twin.check_replay();
}

#[test]
#[cfg(unix)]
fn a_read_through_a_link_is_a_read_of_the_real_file() {
    let scratch = scratch();
    scratch.write("vault/key", "");
    scratch.write("notes", "");
    symlink("vault/key", scratch.project.join("alias")).unwrap();
    symlink("vault", scratch.project.join("out")).unwrap();
    warn(&scratch, "vault", "PreToolUse", "when.reads = 'vault/**'");

    let mut twin = Twin::begin(&scratch);
    for command in ["cat alias", "head out/key | wc", "f=alias; wc < $f"] {
        assert_eq!(twin.bash(command), ["vault"], "{command}");
    }
    assert_eq!(twin.bash("cat notes; ls -l alias"), NONE);
    twin.check_replay();
}

const WRITES_IN_WEB: [&str; 2] = ["touch gen/a.js", "touch web/gen/a.js"];

/// A rule about `web/gen`, and a session that starts in `web`. Only its first call writes there.
fn with_session_in_subfolder() -> Scratch {
    let scratch = repository();
    scratch.write("web/index.js", "");
    warn(&scratch, "gen", "PreToolUse", "when.writes = 'web/gen/**'");

    let story = Story::new("s", &scratch.project.join("web")).prompt("Go.");
    let story = WRITES_IN_WEB.into_iter().fold(story, Story::bash);
    story.save(&scratch);
    scratch
}

/// Starts the command of the local settings, as a session in `web` does.
fn local_hook_in_web(scratch: &Scratch, command: &str) -> Ran {
    let settings = scratch.read(".claude/settings.local.json");
    let settings: Value = serde_json::from_str(&settings).unwrap();
    let line = &settings["hooks"]["PreToolUse"][0]["hooks"][0]["command"];
    let web = scratch.project.join("web");

    let mut hook = scratch.in_shell(line.as_str().unwrap());
    hook.current_dir(&web).env("CLAUDE_PROJECT_DIR", &web);
    let fields = with_fields(bash_fields("1", command), json!({ "cwd": web }));
    finish(hook, &scratch.payload("PreToolUse", fields)).exits(0)
}

#[test]
fn a_session_in_a_subfolder_is_counted_as_not_enforced() {
    let scratch = with_session_in_subfolder();
    scratch.run("replay s.jsonl").says("1 not enforced");
    assert_eq!(scratch.run("replay s.jsonl --json").exits(0).stdout, "");
}

#[test]
fn a_local_rule_reaches_a_subfolder_and_its_globs_start_at_the_root() {
    let scratch = with_session_in_subfolder();
    scratch.run("export --yes --scope local").exits(0);

    local_hook_in_web(&scratch, WRITES_IN_WEB[0]).says("[gen]");
    local_hook_in_web(&scratch, WRITES_IN_WEB[1]).gives_no_reply();
    let replayed = scratch.run("replay s.jsonl --json");
    assert_eq!(replayed.column("tool_use_id"), ["toolu_0"]);
}
