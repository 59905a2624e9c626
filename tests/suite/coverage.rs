//! What a registration covers: sessions in subfolders, a skill's inline commands, and all that the
//! rules need.

use std::fs;

use dryhook::transcript::folder_name;
use serde_json::{Value, json};

use crate::scratch::{LOCK, Ran, SETTINGS, Scratch, bash_fields, finish};
use crate::{blocking, scratch};

const LOCAL: &str = ".claude/settings.local.json";
const LOCAL_LOCK: &str = ".claude/dryhook.local.lock";
const SKILL_EVENT: &str = "PreSkillShellCommand";

/// A repository with the draft `go`, and one recorded session for each folder.
fn repository(launches: &[&str], version: &str) -> Scratch {
    let scratch = scratch();
    scratch.write(".git/HEAD", "ref: refs/heads/main\n");
    scratch.write("api/main.go", "");
    scratch.rule("go", &blocking("when.runs = 'go build'"));

    for (index, launch) in launches.iter().enumerate() {
        let cwd = format!("{}{launch}", scratch.project.display());
        let record = json!({ "type": "user", "cwd": cwd, "version": version });
        let file = format!(".claude/projects/{}/{index}.jsonl", folder_name(&cwd));
        scratch.write(scratch.home.join(file), &format!("{record}\n"));
    }
    scratch
}

fn with_subfolder_sessions() -> Scratch {
    repository(&["", "/api", "/api/gone"], "2.0.76")
}

/// What the live hook says to `go build` in a session that began in `folder`.
fn build_in(scratch: &Scratch, folder: &str) -> Ran {
    let mut hook = scratch.dryhook("hook");
    hook.env("CLAUDE_PROJECT_DIR", scratch.project.join(folder));
    let payload = scratch.payload("PreToolUse", bash_fields("1", "go build"));
    finish(hook, &payload).exits(0)
}

fn hooks_in(scratch: &Scratch, file: &str) -> Value {
    let settings: Value = serde_json::from_str(&scratch.read(file)).unwrap();
    settings["hooks"].clone()
}

#[test]
fn yes_takes_the_offer_to_reach_subfolders() {
    let scratch = with_subfolder_sessions();
    scratch.export().says("2 sessions").says("subfolder");

    assert_eq!(hooks_in(&scratch, LOCAL), hooks_in(&scratch, SETTINGS));
    assert!(!scratch.read(LOCAL_LOCK).contains("go build"));
    assert_eq!(
        build_in(&scratch, "api").says("deny").stdout,
        build_in(&scratch, ".").stdout
    );
    scratch.export().says("nothing to change");
    scratch.run("doctor").exits(0);
}

#[test]
fn a_flag_answers_the_offer_either_way() {
    let scratch = with_subfolder_sessions();
    scratch.run("export --yes --no-subfolders").exits(0);
    assert!(!scratch.has(LOCAL));
    scratch.run("export --check").exits(0);

    let scratch = repository(&[""], "2.0.76");
    scratch.export();
    assert!(!scratch.has(LOCAL));
    scratch.run("export --yes --subfolders").exits(0);
    build_in(&scratch, "api").says("deny");
    scratch.run("export --yes --no-subfolders").exits(0);
    assert!(!scratch.has(LOCAL) && !scratch.has(LOCAL_LOCK));
}

#[test]
fn a_local_rule_does_not_bring_the_projects_rules_along() {
    let scratch = repository(&[], "");
    scratch.export();
    scratch.rule("rm", &blocking("when.runs = 'rm'"));
    scratch.run("export rm --yes --scope local").exits(0);

    build_in(&scratch, "api").gives_no_reply();
}

#[test]
fn the_local_settings_follow_later_exports_and_removals() {
    let scratch = with_subfolder_sessions();
    scratch.write(LOCAL, "{ \"model\": \"a\" }");
    scratch.export();

    scratch.rule("fetch", &blocking("tool = 'WebFetch'"));
    scratch.export();
    assert!(scratch.read(LOCAL).contains("WebFetch"));
    scratch.run("remove fetch --yes").exits(0);
    assert!(!scratch.read(LOCAL).contains("WebFetch"));

    scratch.run("export fetch --yes --scope local").exits(0);
    scratch.run("remove --yes --scope local").exits(0);
    build_in(&scratch, "api").says("deny");

    scratch.run("remove --yes").exits(0);
    assert_eq!(scratch.read(LOCAL), "{ \"model\": \"a\" }");
    assert!(!scratch.has(LOCAL_LOCK) && !scratch.has(LOCK));
}

#[test]
fn local_settings_that_lag_behind_a_teammates_export_fail_no_check() {
    let scratch = with_subfolder_sessions();
    scratch.export();
    let before = scratch.read(LOCAL);
    scratch.rule("fetch", &blocking("tool = 'WebFetch'"));
    scratch.export();
    scratch.write(LOCAL, &before);

    scratch.run("export --check").exits(0).says("lags behind");
    scratch.run("doctor").says("lags behind");
}

#[test]
fn outside_git_no_subfolder_can_be_reached() {
    let scratch = with_subfolder_sessions();
    fs::remove_dir_all(scratch.project.join(".git")).unwrap();

    scratch.export().says("2 sessions").says("do not reach");
    assert!(!scratch.has(LOCAL));
    scratch.run("export --yes --subfolders").exits(2);
}

#[test]
fn local_settings_that_the_client_drops_cannot_relay() {
    let scratch = with_subfolder_sessions();
    scratch.write(LOCAL, "{\n\"model\": 1}");

    let ran = scratch.run("export --yes").exits(2);
    ran.says("settings.local.json:2").says("--no-subfolders");
    scratch.run("export --yes --no-subfolders").exits(0);
}

#[test]
fn skills_are_covered_in_project_scope_once_the_team_has_a_new_client() {
    let scratch = repository(&[""], "2.1.358");
    scratch.export().says("inline commands");
    assert!(!scratch.read(SETTINGS).contains(SKILL_EVENT));

    let ran = scratch.run("export --yes --min-client 2.1.300").exits(0);
    assert!(!ran.stdout.contains("inline commands"));
    assert_eq!(
        hooks_in(&scratch, SETTINGS)[SKILL_EVENT][0]["matcher"],
        "Bash"
    );
    scratch.run("export --check").exits(0);

    scratch.run("export --yes --min-client 2.0.76").exits(0);
    assert!(!scratch.read(SETTINGS).contains(SKILL_EVENT));
}

#[test]
fn skills_are_covered_in_local_scope_if_the_latest_sessions_had_a_new_client() {
    for (launches, version, is_covered) in [
        (&[""][..], "2.1.358", true),
        (&[""], "2.0.76", false),
        (&[], "", false),
    ] {
        let scratch = repository(launches, version);
        let ran = scratch.run("export --yes --scope local").exits(0);

        assert_eq!(scratch.read(LOCAL).contains(SKILL_EVENT), is_covered);
        assert_eq!(ran.stdout.contains("inline commands"), !is_covered);
        scratch.run("export --check --scope local").exits(0);
    }
}

#[test]
fn the_skill_event_goes_with_the_last_rule_that_stops_commands() {
    let scratch = repository(&[], "");
    scratch.rule("fetch", &blocking("tool = 'WebFetch'"));
    scratch.run("export --yes --min-client 2.1.300").exits(0);

    scratch.run("remove go --yes").exits(0);
    assert!(!scratch.read(SETTINGS).contains(SKILL_EVENT));
}

#[test]
fn the_check_names_what_the_registration_lacks() {
    let scratch = scratch();
    scratch.rule("web", &blocking("tool = 'WebFetch|WebSearch'"));
    scratch.export();
    scratch.write(SETTINGS, &scratch.read(SETTINGS).replace("|WebSearch", ""));

    scratch
        .run("export --check")
        .exits(1)
        .says("does not register PreToolUse for WebSearch")
        .says("The lock is current")
        .says("`dryhook export` adds it");
    scratch.export();
    scratch.run("export --check").exits(0);
}
