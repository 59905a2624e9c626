//! Export and remove.

use serde_json::{Value, json};

use crate::scratch::{LOCK, SETTINGS, Scratch, finish};
use crate::{blocking, scratch};

/// Settings in a layout that no formatter would keep.
const ODD_SETTINGS: &str = "\u{feff}{\r\n\t\"n\": 1.50,\r\n\t\"hooks\": {\"Stop\": [ ]}\r\n}";
const USER_SETTINGS: &str = "../home/.claude/settings.json";
const SKILL: &str = ".claude/skills/release/SKILL.md";

fn with_go_draft() -> Scratch {
    let scratch = scratch();
    scratch.rule("go", &blocking("when.runs = 'go build'"));
    scratch
}

/// The drafts `go` and `fetch`, and odd settings that are a symlink to `dotfiles.json`.
fn with_linked_settings() -> Scratch {
    let scratch = with_go_draft();
    let fetch = blocking("tool = 'WebFetch'\nunless.seen = { tool = 'WebSearch' }");
    scratch.rule("fetch", &fetch);

    let target = scratch.write("dotfiles.json", ODD_SETTINGS);
    #[cfg(unix)]
    std::os::unix::fs::symlink(target, scratch.project.join(SETTINGS)).unwrap();
    // On Windows, only some users may make a link.
    #[cfg(windows)]
    std::fs::rename(target, scratch.project.join(SETTINGS)).unwrap();
    scratch
}

#[test]
fn without_a_terminal_nothing_is_exported_unless_agreed_to() {
    let scratch = with_linked_settings();

    scratch.run("export").exits(2).says("--yes");
    assert_eq!(scratch.read(SETTINGS), ODD_SETTINGS);
}

#[test]
fn a_dry_run_shows_the_change_and_does_not_make_it() {
    let scratch = with_linked_settings();

    scratch
        .run("export --dry-run")
        .exits(0)
        .says("dryhook hook; exit 0");
    assert_eq!(scratch.read(SETTINGS), ODD_SETTINGS);
}

#[test]
fn an_export_says_how_to_undo_it() {
    with_linked_settings().export().says("dryhook remove");
}

#[test]
fn the_narrowest_handlers_are_added_through_a_symlink() {
    let scratch = with_linked_settings();
    scratch.export();

    assert_eq!(scratch.project.join(SETTINGS).is_symlink(), cfg!(unix));
    let text = scratch.read(SETTINGS);
    let settings: Value = serde_json::from_str(text.strip_prefix('\u{feff}').unwrap()).unwrap();
    assert_eq!(
        settings["hooks"]["PreToolUse"][0]["matcher"],
        "Bash|PowerShell|WebFetch"
    );
    assert_eq!(settings["hooks"]["PostToolUse"][0]["matcher"], "WebSearch");
}

#[test]
fn exported_settings_name_no_path_of_the_machine() {
    let scratch = with_linked_settings();
    scratch.export();

    assert!(
        !scratch
            .read(SETTINGS)
            .contains(scratch.root().to_str().unwrap())
    );
}

#[test]
fn a_second_export_changes_nothing() {
    let scratch = with_linked_settings();
    scratch.export();

    scratch.export().says("nothing to change");
}

#[test]
fn removing_a_rule_takes_out_the_handlers_that_only_it_needed() {
    let scratch = with_linked_settings();
    scratch.export();

    scratch.run("remove fetch --yes").exits(0);
    assert!(!scratch.read(SETTINGS).contains("PostToolUse"));
}

#[test]
fn removing_the_last_rule_restores_every_byte_and_leaves_no_file() {
    let scratch = with_linked_settings();
    scratch.export();
    scratch.run("remove fetch --yes").exits(0);
    scratch.run("remove --yes").exits(0);

    assert_eq!(scratch.read(SETTINGS), ODD_SETTINGS);
    assert_eq!(scratch.project.join(SETTINGS).is_symlink(), cfg!(unix));
    assert!(!scratch.has(LOCK));
    assert!(!scratch.has(".claude/dryhook.toml"));
}

#[test]
fn settings_that_cannot_be_parsed_are_left_alone() {
    let scratch = with_go_draft();
    for broken in [
        r#"{"a": 1,}"#,
        "// note\n{}",
        "[]",
        r#"{"hooks": []}"#,
        r#"{"hooks": {"PreToolUse": "x.sh"}}"#,
    ] {
        scratch.write(SETTINGS, broken);

        scratch.run("export --yes").exits(2).says("settings.json");
        assert_eq!(scratch.read(SETTINGS), broken);
        assert!(!scratch.has(LOCK));
    }
}

#[test]
fn a_hook_that_only_mentions_dryhook_stays_the_users() {
    let scratch = with_go_draft();
    let handler = json!({ "type": "command", "command": "./audit.sh; dryhook hook" });
    let original = json!({ "hooks": { "Stop": [{ "hooks": [handler] }] } }).to_string();
    scratch.write(SETTINGS, &original);

    scratch.export();
    scratch.run("remove --yes").exits(0);
    assert_eq!(scratch.read(SETTINGS), original);
}

#[test]
fn the_check_fails_until_a_new_draft_is_exported() {
    let scratch = with_go_draft();
    scratch
        .run("export --check")
        .exits(1)
        .says("go is not installed");

    scratch.export();
    scratch.run("export --check").exits(0);
}

/// The rule `go` was exported against `go build`, and its draft is now about `go vet`.
fn with_edited_draft() -> Scratch {
    let scratch = with_go_draft();
    scratch.export();
    scratch.rule("go", &blocking("when.runs = 'go vet'"));
    scratch
}

#[test]
fn an_edited_draft_changes_nothing_until_it_is_exported() {
    with_edited_draft()
        .bash("PreToolUse", "1", "go build")
        .exits(0)
        .says("\"deny\"");
}

#[test]
fn the_check_and_doctor_report_an_edited_draft() {
    let scratch = with_edited_draft();

    scratch
        .run("export --check")
        .exits(1)
        .says("differs from its draft");
    scratch.run("doctor").exits(1).says("stale-lock");
}

/// A draft on an event that came with Claude Code 2.1.300.
fn with_batch_draft() -> Scratch {
    let scratch = scratch();
    scratch.rule(
        "batch",
        "on = 'PostToolBatch'\naction = 'remind'\nmessage = 'x'",
    );
    scratch
}

#[test]
fn an_event_that_old_clients_lack_is_refused_in_project_scope() {
    let scratch = with_batch_draft();

    scratch
        .run("export --yes")
        .exits(2)
        .says("--min-client 2.1.300");
    scratch.run("export --yes --min-client 2.0.76").exits(2);
    assert!(!scratch.has(SETTINGS));
}

#[test]
fn an_event_that_old_clients_lack_is_fine_in_local_scope() {
    with_batch_draft()
        .run("export --yes --scope local")
        .exits(0);
}

#[test]
fn min_client_opens_project_scope_to_an_event_that_old_clients_lack() {
    let scratch = with_batch_draft();
    scratch.write(
        ".claude/dryhook.toml",
        "min_client = '2.1.300' # the whole team\n",
    );

    scratch.export();
    assert!(scratch.read(SETTINGS).contains("PostToolBatch"));
}

/// The user's rule `mine` and the project's rule `ours`, which both block every call.
fn with_two_scopes() -> Scratch {
    let scratch = scratch();
    let mine = blocking("").replace("No.", "Mine.");
    scratch.write("../home/.claude/dryhook/mine.toml", &mine);
    scratch.rule("ours", &blocking("").replace("No.", "Ours."));

    scratch.run("export --yes --scope user").exits(0);
    scratch.export();
    scratch
}

fn reason_for_blocking(scratch: &Scratch) -> Value {
    let reply = &scratch.bash("PreToolUse", "1", "ls").rows()[0];
    reply["hookSpecificOutput"]["permissionDecisionReason"].clone()
}

#[test]
fn scopes_register_the_same_command() {
    let scratch = with_two_scopes();

    assert_eq!(scratch.read(USER_SETTINGS), scratch.read(SETTINGS));
}

#[test]
fn the_projects_lock_has_none_of_the_users_rules() {
    assert!(!with_two_scopes().read(LOCK).contains("Mine."));
}

#[test]
fn scopes_share_one_reply() {
    assert_eq!(reason_for_blocking(&with_two_scopes()), "Mine.\nOurs.");
}

#[test]
fn a_rule_can_be_switched_off_and_on_again() {
    let scratch = with_two_scopes();

    scratch.run("off ours").exits(0);
    assert_eq!(reason_for_blocking(&scratch), "Mine.");
    scratch.run("on ours").exits(0);
    assert_eq!(reason_for_blocking(&scratch), "Mine.\nOurs.");
}

#[test]
fn a_lock_counts_only_while_its_settings_register_the_hook() {
    let scratch = with_two_scopes();
    scratch.write(USER_SETTINGS, "{}");

    assert_eq!(reason_for_blocking(&scratch), "Ours.");
}

#[test]
fn a_shadow_rule_only_logs_and_masks_secrets() {
    let scratch = with_go_draft();
    scratch.run("export --yes --shadow").exits(0);

    scratch
        .bash("PreToolUse", "1", "TOKEN=abc go build")
        .exits(0)
        .gives_no_reply();
    assert_eq!(
        scratch.run("shadow --json").column("about"),
        ["TOKEN=XXX go build"]
    );
}

fn documented_rule(why: &str) -> String {
    blocking(&format!("why = '{why}'\nskill = 'release'"))
}

fn exported_with_docs() -> Scratch {
    let scratch = scratch();
    scratch.write(SKILL, "# Release");
    scratch.rule("go", &documented_rule("Stamps matter."));
    scratch.run("export --yes --docs").exits(0);
    scratch
}

#[test]
fn docs_go_into_claude_md_and_the_skill() {
    let scratch = exported_with_docs();

    assert!(scratch.read("CLAUDE.md").contains("**go**: Stamps matter."));
    assert!(scratch.read(SKILL).contains("Reminder (go): No."));
}

#[test]
fn docs_stay_current_without_the_flag() {
    let scratch = exported_with_docs();
    scratch.rule("go", &documented_rule("They still do."));
    scratch.export();

    assert!(!scratch.read("CLAUDE.md").contains("Stamps"));
}

#[test]
fn remove_takes_out_the_docs_and_the_files_that_the_first_export_made() {
    let scratch = exported_with_docs();
    scratch.rule("go", &documented_rule("They still do."));
    scratch.export();
    scratch.run("remove --yes").exits(0);

    assert_eq!(scratch.read(SKILL), "# Release");
    assert!(!scratch.has("CLAUDE.md"));
    assert!(!scratch.has(SETTINGS));
}

#[test]
#[cfg(unix)]
fn without_the_binary_only_the_start_of_a_session_says_so() {
    let scratch = with_go_draft();
    scratch.export();

    let [call, start] = ["PreToolUse", "SessionStart"].map(|event| {
        let mut command = scratch.exported(event);
        command.env("PATH", "/nowhere");
        finish(command, &scratch.payload(event, json!({}))).exits(0)
    });
    call.gives_no_reply();
    assert!(start.column("systemMessage")[0].contains("not enforced"));
}
