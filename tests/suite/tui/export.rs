//! What the export page offers and refuses.

use dryhook::transcript::folder_name;

use super::with_go_rule;
use crate::scratch::SETTINGS;
use crate::story::Story;

#[test]
fn sessions_in_a_subfolder_are_reached_unless_the_user_says_no() {
    let (scratch, mut pty) = with_go_rule(&[]);
    scratch.write(".git/HEAD", "ref: refs/heads/main\n");
    let api = scratch.project.join("api");
    let file = format!(
        ".claude/projects/{}/a.jsonl",
        folder_name(&api.to_string_lossy())
    );
    scratch.write(
        scratch.home.join(file),
        &Story::new("a", &api).prompt("Go.").text(),
    );

    pty.press("x").sees("1 session").sees("subfolders: on");
    pty.press("r").sees("subfolders: off");
    pty.press("r").sees("subfolders: on");
    pty.press("y").sees("Exported.");

    assert!(
        scratch
            .read(".claude/settings.local.json")
            .contains("dryhook hook")
    );
}

#[test]
fn a_file_that_the_client_drops_is_named_with_its_line() {
    let (scratch, mut pty) = with_go_rule(&[]);
    scratch.write(SETTINGS, "{\n\"model\": 1}");

    pty.press("x").sees(".claude/settings.json:2");
}

#[test]
fn a_key_registers_the_hook_for_codex() {
    let (scratch, mut pty) = with_go_rule(&[]);
    scratch.write(".codex/config.toml", "");

    pty.press("x").sees("Codex: off");
    pty.press("c").sees("register the hook for Codex");
    pty.press("y").sees("Exported.");
    assert!(scratch.read(".codex/hooks.json").contains("dryhook hook"));
}
