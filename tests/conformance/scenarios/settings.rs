//! Which settings the client reads, and which it drops.

use anyhow::{Result, ensure};
use serde_json::{Value, json};

use crate::isolation::{HOME, PROJECT};
use crate::rig::Rig;
use crate::turn::bash;

/// Settings on either side of what the client takes. `H` stands for the fields of a sound handler.
const SAMPLES: [&str; 21] = [
    r#"{"cleanupPeriodDays": 0}"#,
    r#"{"cleanupPeriodDays": 30.0, "theme": 1, "env": {"PORT": 80}}"#,
    r#"{"model": null}"#,
    r#"{"env": []}"#,
    r#"{"permissions": {"defaultMode": "yolo"}}"#,
    r#"{"permissions": {"defaultMode": "manual", "allow": [1, "Bash("]}}"#,
    r#"{"permissions": {"deny": "Bash"}}"#,
    r#"{"sandbox": {"network": {"allowedDomains": "localhost"}}}"#,
    r#"{"statusLine": {"command": "true"}}"#,
    r#"{"enabledPlugins": ["a"]}"#,
    r#"{"disableWorkflows": null, "enabledMcpjsonServers": "a"}"#,
    r#"{"parked": {"PreToolUse": [{"hooks": [{H}]}]}}"#,
    r#"{"parked": {"Stop": [{"hooks": [{H}]}]}}"#,
    r#"{"hooks": {"PreToolUse": null, "noEvent": [{"hooks": [{H}]}]}}"#,
    r#"{"hooks": {"PreToolUse": [{"hooks": [{H, "async": "true"}]}]}}"#,
    r#"{"hooks": {"PreToolUse": [{"hooks": [{H, "url": 1, "unknown": 1}]}]}}"#,
    r#"{"hooks": {"PreToolUse": [{"hooks": [{"type": "http", "url": "/a"}]}]}}"#,
    r#"{"hooks": {"PermissionRequest": [{"hooks": [{H, "shell": "zsh"}]}]}}"#,
    r#"{"hooks": {"PreSkillShellCommand": [{"hooks": [{H, "args": "a"}]}]}}"#,
    r#"{"hooks": {"PostToolUse": [{"hooks": [{H, "shell": "zsh"}]}]}}"#,
    r#"{"hooks": {"Stop": "true"}}"#,
];

/// Export refuses just the files whose hooks the client does not run.
pub fn dropped_settings(rig: &mut Rig) -> Result<()> {
    rig.rule("note", "UserPromptSubmit", "remind", "")?;
    for samples in SAMPLES.chunks(3) {
        let mut files = Vec::new();
        for sample in samples {
            let text = sample.replace("{H", r#"{"type": "command", "command": "true""#);
            files.push(serde_json::from_str(&text)?);
        }
        compare_export_with_client(rig, &files)?;
    }
    Ok(())
}

/// It knows whose `disableAllHooks` counts.
pub fn disabled_hooks(rig: &mut Rig) -> Result<()> {
    rig.rule("note", "UserPromptSubmit", "remind", "")?;
    let off = json!({ "disableAllHooks": true });
    let on = json!({ "disableAllHooks": false });
    let silent = json!({});
    for files in [
        [&off, &on, &silent],
        [&silent, &off, &on],
        [&off, &silent, &on],
        [&on, &on, &off],
    ] {
        let ran = run_with(rig, &files.map(Value::clone))?;
        let is_exported = rig.dryhook("export --dry-run").is_ok();
        ensure!(is_exported == ran.contains("project"), "{files:?}: {ran}");
    }
    Ok(())
}

const SCOPES: [&str; 3] = ["user", "project", "local"];

fn compare_export_with_client(rig: &mut Rig, files: &[Value]) -> Result<()> {
    let ran = run_with(rig, files)?;
    for (scope, settings) in SCOPES.iter().zip(files) {
        let export = rig.dryhook(&format!("export note --dry-run --scope {scope}"));
        ensure!(
            export.is_ok() == ran.contains(scope),
            "with {settings}, the client ran the hooks of [{ran}], and export said {export:?}"
        );
    }
    Ok(())
}

/// Runs a session with these user, project and local settings. Returns the scopes whose hooks ran.
fn run_with(rig: &mut Rig, files: &[Value]) -> Result<String> {
    let paths = [
        &format!("{HOME}/.claude/settings.json"),
        ".claude/settings.json",
        ".claude/settings.local.json",
    ];
    for (index, settings) in files.iter().enumerate() {
        let command = format!("echo {} >> {PROJECT}/ran", SCOPES[index]);
        let mut settings = settings.clone();
        settings["hooks"]["SessionStart"] =
            json!([{ "hooks": [{ "type": "command", "command": command }] }]);
        rig.file(paths[index], &settings.to_string())?;
    }

    rig.file("ran", "")?;
    rig.work([])?;
    rig.shell("cat ran")
}

/// The project's rules reach a subfolder once the local settings relay them, and run once at the
/// top, where both files register the hook.
pub fn subfolder_relay(rig: &mut Rig) -> Result<()> {
    rig.file("api/main.go", "package main\n")?;
    rig.rule("block", "PreToolUse", "block", "when.runs = 'touch'")?;
    let counter = format!("#!/bin/sh\necho run >> {PROJECT}/runs\n");
    rig.script_rule("count", &counter, "when.runs = 'mkdir'")?;
    rig.export()?;

    rig.cwd = format!("{PROJECT}/api").into();
    rig.work([bash("touch missed")])?;
    rig.has_files(&["api/missed"])?;

    let said = rig.export()?;
    ensure!(said.contains("1 session"), "export said: {said}");
    rig.work([bash("touch reached")])?;
    rig.lacks_files(&["api/reached"])?;

    rig.cwd = PROJECT.into();
    rig.work([bash("touch top"), bash("mkdir once")])?;
    rig.lacks_files(&["top"])?;
    let runs = rig.shell("cat runs")?;
    ensure!(runs == "run\n", "the script's log is {runs:?}");

    rig.dryhook("remove --yes")?;
    rig.lacks_files(&[".claude/settings.local.json", ".claude/dryhook.local.lock"])
}
