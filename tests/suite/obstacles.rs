//! Settings under which exported rules would never run. Export, its check and doctor agree on them.

use crate::scratch::{LOCK, SETTINGS, Scratch, finish};
use crate::{blocking, scratch};

const USER: &str = "../home/.claude/settings.json";
const LOCAL: &str = ".claude/settings.local.json";
const HOOKS_OFF: &str = "{\n  \"disableAllHooks\": true\n}";
const HOOKS_ON: &str = r#"{ "disableAllHooks": false }"#;

fn project_with(files: &[(&str, &str)]) -> Scratch {
    let scratch = scratch();
    scratch.rule("go", &blocking("when.runs = 'go build'"));
    for (path, text) in files {
        scratch.write(path, text);
    }
    scratch
}

#[track_caller]
fn check_refused(files: &[(&str, &str)], place: &str) {
    let scratch = project_with(files);

    scratch.run("export --yes").exits(2).says(place);
    assert!(!scratch.has(LOCK));
    scratch.run("export --check").exits(1).says(place);
    scratch.run("doctor").exits(1).says(place);
}

#[test]
fn a_file_that_the_client_drops_is_refused_with_its_line() {
    for second_line in [
        r#""cleanupPeriodDays": 0"#,
        r#""permissions": { "defaultMode": "yolo" }"#,
        r#""permissions": { "deny": "Bash" }"#,
        r#""env": []"#,
        r#""sandbox": { "enabled": "true" }"#,
        r#""statusLine": { "command": "date" }"#,
        r#""_off": { "PreToolUse": [{ "hooks": [] }] }"#,
        r#""hooks": { "PreToolUse": [{ "hooks": [{ "type": "http", "url": "/a" }] }] }"#,
        r#""hooks": { "PreSkillShellCommand": "gate.sh" }"#,
        "// note",
    ] {
        let settings = format!("{{\n{second_line}\n}}");
        check_refused(&[(SETTINGS, &settings)], ".claude/settings.json:2");
    }
}

#[test]
fn a_fault_that_the_client_passes_over_stops_no_export() {
    for settings in [
        r#"{ "env": { "PORT": 80 }, "theme": 1, "unknown": [] }"#,
        r#"{ "permissions": { "allow": [1, "Bash("], "defaultMode": "manual" } }"#,
        r#"{ "hooks": { "Stop": [{ "hooks": [{ "type": "http", "url": "/a" }] }] } }"#,
    ] {
        project_with(&[(SETTINGS, settings)]).export();
    }
    project_with(&[(USER, "[]"), (LOCAL, "[]")]).export();
}

#[test]
fn hooks_that_are_switched_off_in_any_file_are_refused() {
    check_refused(&[(SETTINGS, HOOKS_OFF)], ".claude/settings.json:2");
    check_refused(&[(LOCAL, HOOKS_OFF)], ".claude/settings.local.json:2");
    check_refused(
        &[(USER, HOOKS_OFF), (SETTINGS, HOOKS_ON)],
        "~/.claude/settings.json:2",
    );
}

#[test]
fn a_switch_that_does_not_count_stops_no_export() {
    let overridden = project_with(&[(USER, HOOKS_OFF), (LOCAL, HOOKS_ON)]);
    overridden.export();
    overridden.run("doctor").exits(0);

    project_with(&[(USER, r#"{ "disableAllHooks": true, "model": 1 }"#)]).export();
    project_with(&[(SETTINGS, r#"{ "allowManagedHooksOnly": true }"#)]).export();
}

#[test]
fn a_switch_that_counts_only_for_some_is_a_warning() {
    let for_teammates = project_with(&[(SETTINGS, HOOKS_OFF), (LOCAL, HOOKS_ON)]);
    for_teammates.export().says("disableAllHooks");

    let in_this_project = project_with(&[(SETTINGS, HOOKS_OFF)]);
    let ran = in_this_project.run("export --yes --scope user");
    ran.exits(0).says("disableAllHooks");
}

#[test]
fn managed_settings_can_shut_out_all_other_hooks() {
    for (file, policy, code) in [
        ("managed-settings.json", r#""disableAllHooks": true"#, 2),
        (
            "managed-settings.d/a.json",
            r#""allowManagedHooksOnly": true"#,
            2,
        ),
        (
            "managed-settings.json",
            r#""strictPluginOnlyCustomization": ["hooks"]"#,
            2,
        ),
        (
            "managed-settings.json",
            r#""strictPluginOnlyCustomization": ["mcp"]"#,
            0,
        ),
    ] {
        let scratch = project_with(&[(&format!("policy/{file}"), &format!("{{\n{policy}}}"))]);
        let mut export = scratch.dryhook("export --yes");
        export.env("DRYHOOK_MANAGED_DIR", scratch.project.join("policy"));

        let ran = finish(export, "").exits(code);
        if code != 0 {
            ran.says(&format!("{file}:2"));
        }
    }
}

#[test]
fn rules_can_be_removed_from_a_file_that_has_gone_bad() {
    for (good, bad) in [
        (r#""model": "a""#, r#""model": 1"#),
        (r#""model": "a""#, r#""disableAllHooks": true"#),
        (r#""model": "a""#, r#"/* note */ "model": "a""#),
        ("\n      }\n    ]", "\n      },\n    ]"),
    ] {
        let original = "{\n  \"model\": \"a\"\n}\n";
        let scratch = project_with(&[(SETTINGS, original)]);
        scratch.rule("rm", &blocking("when.runs = 'rm'"));
        scratch.export();
        assert!(scratch.read(SETTINGS).contains(good));
        scratch.write(SETTINGS, &scratch.read(SETTINGS).replace(good, bad));

        scratch.run("remove rm --yes").exits(0);
        scratch.run("remove --yes").exits(0);
        assert_eq!(scratch.read(SETTINGS), original.replace(good, bad));
        assert!(!scratch.has(LOCK));
    }
}
