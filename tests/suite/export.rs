//! Export and remove.

use serde_json::{Value, json};

use crate::{blocking, scratch};

const SETTINGS: &str = ".claude/settings.json";

#[test]
fn export_adds_the_narrowest_handlers_through_a_symlink_and_remove_restores_every_byte() {
    let scratch = scratch();
    let original = "\u{feff}{\r\n\t\"n\": 1.50,\r\n\t\"hooks\": {\"Stop\": [ ]}\r\n}";
    let target = scratch.write("dotfiles.json", original);
    std::os::unix::fs::symlink(target, scratch.project.join(SETTINGS)).unwrap();
    scratch.rule("go", &blocking("when.runs = 'go build'"));
    scratch.rule(
        "fetch",
        &blocking("tool = 'WebFetch'\nunless.seen = { tool = 'WebSearch' }"),
    );
    scratch.run("export").exits(2).says("--yes");
    scratch
        .run("export --dry-run")
        .exits(0)
        .says("exec dryhook hook");
    assert_eq!(scratch.read(SETTINGS), original);
    scratch.run("export --yes").exits(0).says("dryhook remove");
    let exported = scratch.read("dotfiles.json");
    let hooks = &serde_json::from_str::<Value>(&exported[3..]).unwrap()["hooks"];
    assert_eq!(
        [
            &hooks["PreToolUse"][0]["matcher"],
            &hooks["PostToolUse"][0]["matcher"]
        ],
        ["Bash|WebFetch", "WebSearch"]
    );
    assert!(!exported.contains(scratch.home.parent().unwrap().to_str().unwrap()));
    scratch
        .run("export --yes")
        .exits(0)
        .says("nothing to change");
    scratch.run("remove fetch --yes").exits(0);
    assert!(!scratch.read(SETTINGS).contains("PostToolUse"));
    scratch.run("remove --yes").exits(0);
    assert_eq!(scratch.read("dotfiles.json"), original);
    assert!(
        scratch.project.join(SETTINGS).is_symlink()
            && !scratch.project.join(".claude/dryhook.lock").exists()
    );
    assert!(!scratch.project.join(".claude/dryhook.toml").exists());
}

#[test]
fn settings_that_cannot_be_parsed_are_left_alone() {
    let scratch = scratch();
    scratch.rule("go", &blocking(""));
    for broken in [
        "{\"a\": 1,}",
        "// note\n{}",
        "[]",
        "{\"hooks\": []}",
        "{\"hooks\": {\"PreToolUse\": \"x.sh\"}}",
    ] {
        scratch.write(SETTINGS, broken);
        scratch.run("export --yes").exits(2).says("settings.json");
        assert_eq!(scratch.read(SETTINGS), broken);
        assert!(!scratch.project.join(".claude/dryhook.lock").exists());
    }
}

#[test]
fn a_hook_that_only_mentions_dryhook_stays_the_users() {
    let scratch = scratch();
    let handler = json!({ "type": "command", "command": "./audit.sh; dryhook hook" });
    let original = json!({ "hooks": { "Stop": [{ "hooks": [handler] }] } }).to_string();
    scratch.write(SETTINGS, &original);
    scratch.rule("go", &blocking(""));
    scratch.run("export --yes").exits(0);
    scratch.run("remove --yes").exits(0);
    assert_eq!(scratch.read(SETTINGS), original);
}

#[test]
fn a_saved_draft_changes_nothing_until_it_is_exported() {
    let scratch = scratch();
    scratch.rule("go", &blocking("when.runs = 'go build'"));
    scratch
        .run("export --check")
        .exits(1)
        .says("go is not installed");
    scratch.run("export --yes").exits(0);
    scratch.run("export --check").exits(0);
    scratch.rule("go", &blocking("when.runs = 'go vet'"));
    scratch
        .bash("PreToolUse", "1", "go build")
        .exits(0)
        .says("\"deny\"");
    scratch
        .run("export --check")
        .exits(1)
        .says("differs from its draft");
    scratch.run("doctor").exits(1).says("stale-lock");
}

#[test]
fn an_event_that_old_clients_lack_needs_min_client_in_project_scope() {
    let scratch = scratch();
    scratch.rule(
        "batch",
        "on = 'PostToolBatch'\naction = 'remind'\nmessage = 'x'",
    );
    scratch
        .run("export --yes")
        .exits(2)
        .says("--min-client 2.1.300");
    scratch.run("export --yes --min-client 2.0.76").exits(2);
    assert!(!scratch.project.join(SETTINGS).exists());
    scratch.run("export --yes --scope local").exits(0);
    scratch.write(
        ".claude/dryhook.toml",
        "min_client = '2.1.300' # the whole team\n",
    );
    scratch.run("export --yes").exits(0);
    assert!(scratch.read(SETTINGS).contains("PostToolBatch"));
}

#[test]
fn scopes_share_one_command_and_one_reply_and_a_rule_can_be_switched_off() {
    let scratch = scratch();
    scratch.write(
        scratch.home.join(".claude/dryhook/mine.toml"),
        &blocking("").replace("No.", "Mine."),
    );
    scratch.rule("ours", &blocking("").replace("No.", "Ours."));
    scratch.run("export --yes --scope user").exits(0);
    scratch.run("export --yes").exits(0);
    assert_eq!(
        scratch.read("../home/.claude/settings.json"),
        scratch.read(SETTINGS)
    );
    assert!(!scratch.read(".claude/dryhook.lock").contains("Mine."));
    let reason = || {
        scratch.bash("PreToolUse", "1", "ls").rows()[0]["hookSpecificOutput"]["permissionDecisionReason"].clone()
    };
    assert_eq!(reason(), "Mine.\nOurs.");
    scratch.run("off ours").exits(0);
    assert_eq!(reason(), "Mine.");
    scratch.run("on ours").exits(0);
    scratch.write("../home/.claude/settings.json", "{}");
    assert_eq!(reason(), "Ours.");
}

#[test]
fn a_shadow_rule_only_logs_and_masks_secrets() {
    let scratch = scratch();
    scratch.rule("go", &blocking("when.runs = 'go build'"));
    scratch.run("export --yes --shadow").exits(0);
    assert_eq!(
        scratch
            .bash("PreToolUse", "1", "TOKEN=abc go build")
            .exits(0)
            .stdout,
        ""
    );
    assert_eq!(
        scratch.run("shadow --json").column("about"),
        ["TOKEN=XXX go build"]
    );
}

#[test]
fn docs_keep_a_marked_block_that_remove_takes_out() {
    let scratch = scratch();
    let (skill, rule) = (".claude/skills/release/SKILL.md", |why: &str| {
        blocking(&format!("why = '{why}'\nskill = 'release'"))
    });
    scratch.write(skill, "# Release");
    scratch.rule("go", &rule("Stamps matter."));
    scratch.run("export --yes --docs").exits(0);
    assert!(
        scratch.read("CLAUDE.md").contains("**go**: Stamps matter.")
            && scratch.read(skill).contains("Reminder (go): No.")
    );
    scratch.rule("go", &rule("They still do."));
    scratch.run("export --yes").exits(0);
    assert!(!scratch.read("CLAUDE.md").contains("Stamps"));
    scratch.run("remove --yes").exits(0);
    assert_eq!(scratch.read(skill), "# Release");
    assert!(
        !scratch.project.join("CLAUDE.md").exists() && !scratch.project.join(SETTINGS).exists()
    );
}

#[test]
fn without_the_binary_only_the_start_of_a_session_says_so() {
    let scratch = scratch();
    scratch.rule("go", &blocking(""));
    scratch.run("export --yes").exits(0);
    let without = |event| {
        let mut command = scratch.exported(event);
        command.env("PATH", "/nowhere");
        crate::scratch::finish(command, &scratch.payload(event, json!({}))).exits(0)
    };
    assert_eq!(without("PreToolUse").stdout, "");
    assert!(without("SessionStart").column("systemMessage")[0].contains("not enforced"));
}
