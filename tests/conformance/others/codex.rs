//! Codex, with the hook that `export --client codex` registers.

use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::{Result, ensure};
use serde_json::json;

use super::app_server::AppServer;
use super::model::{Move, ResponsesModel};
use super::{add_rules, break_lock, entry_starting, require_files, require_heard};
use crate::isolation::{HOME, OTHER_CLIENTS, PROJECT};
use crate::rig::{Rig, tag};

const EXPORT: &str = "export --yes --client codex";
/// Codex keeps no helper programs in a home that lies in its temporary folder.
const TEMPORARY: &str = "/tmp/rig/temporary";
/// It calls each tool directly.
const PLAIN_MODEL: &str = "gpt-5.5";
/// It calls them from JavaScript.
const CODE_MODEL: &str = "gpt-6.3-astra";
/// Among other commands, Codex leaves a patch to the shell.
const PATCH: &str = "*** Begin Patch\n*** Add File: ../generated/by-shell\n+a\n*** End Patch";

/// Nothing that would look for a network, and a sandbox that ends at the project.
const CONFIG: &str = "\
model_provider = 'scripted'
approval_policy = 'on-request'
sandbox_mode = 'workspace-write'
sandbox_workspace_write.exclude_slash_tmp = true
allow_login_shell = false
web_search = 'disabled'
check_for_update_on_startup = false
analytics.enabled = false
feedback.enabled = false
otel.metrics_exporter = 'none'
features.apps = false
features.plugins = false
features.remote_plugin = false
features.daemon_auto_start = false
features.api_key_model_discovery = false
features.unbounded_connection_retries = false
model_providers.scripted = { name = 'scripted', env_key = 'SCRIPTED_KEY' }
";

pub fn rules(rig: &mut Rig) -> Result<()> {
    add_rules(rig)?;
    rig.rule("anywhere", "PreToolUse", "block", "when.runs = 'git push'")?;
    rig.rule("start", "SessionStart", "remind", "")?;
    rig.dryhook(EXPORT)?;
    trust_hooks(rig)?;

    rig.cwd = Path::new(PROJECT).join("src");
    let moves = vec![
        Move::add_files(&[("first", "a"), ("../generated/second", "b")]),
        Move::add_files(&[("marked", "FIXME")]),
        Move::add_files(&[("plain", "a"), ("changed", "b")]),
        shell_in("touch by-folder", &format!("{PROJECT}/generated")),
        shell(&format!("true && apply_patch '{PATCH}'; true")),
        shell_in("git push", HOME),
        shell_in("cat .env", PROJECT),
        shell("touch asked"),
        shell("touch original"),
        Move::say("Done."),
        shell("../check.sh"),
    ];
    let (server, model) = work(rig, PLAIN_MODEL, moves)?;

    require_no_failed_hook(&server)?;
    require_files(
        &["src/plain", "src/changed", "src/rewritten"],
        &["src/first", "src/marked", "src/asked", "src/original"],
    )?;
    require_files(&[], &["generated/second", "generated/by-folder"])?;
    require_files(&[], &["generated/by-shell"])?;
    require_heard(&model, &[("generated", 3), ("content", 1), ("reads", 1)])?;
    require_heard(&model, &[("anywhere", 1), ("ask", 1), ("rewrite", 1)])?;
    require_heard(&model, &[("start", 1), ("failure", 1), ("gate", 2)])
}

/// The gate lets go once its command passes.
pub fn code_mode(rig: &mut Rig) -> Result<()> {
    add_rules(rig)?;
    rig.file("check.sh", "#!/bin/sh\n")?;
    rig.dryhook(EXPORT)?;
    trust_hooks(rig)?;

    let moves = vec![
        script("touch generated/by-script"),
        script("touch original"),
        script("touch src/new"),
        Move::say("Done."),
        script("./check.sh"),
    ];
    let (_, model) = work(rig, CODE_MODEL, moves)?;

    require_files(&["rewritten"], &["original", "generated/by-script"])?;
    require_heard(&model, &[("generated", 1), ("gate", 1), ("failure", 0)])
}

/// The `allow` that a rewrite needs lifts neither the question nor the sandbox.
pub fn rewrite_still_asks(rig: &mut Rig) -> Result<()> {
    add_rules(rig)?;
    rig.dryhook(EXPORT)?;
    trust_hooks(rig)?;

    let moves = vec![
        shell_unconfined("touch plain"),
        shell_unconfined("touch original asked-for"),
        shell("touch original ../outside"),
    ];
    let (server, _) = work(rig, PLAIN_MODEL, moves)?;

    let asked = &server.asked;
    ensure!(
        matches!(&asked[..], [plain, changed]
            if plain.contains("touch plain") && changed.contains("touch rewritten asked-for")),
        "the user was asked about {asked:?}"
    );
    require_files(&["rewritten"], &["plain", "asked-for", "../outside"])
}

/// Doctor knows of a hook that nobody has trusted, and trust outlasts an export of other rules.
pub fn trust(rig: &mut Rig) -> Result<()> {
    rig.rule("early", "PreToolUse", "block", "when.writes = 'early'")?;
    rig.dryhook(EXPORT)?;
    work(rig, PLAIN_MODEL, vec![shell("touch early")])?;
    require_files(&["early"], &[])?;
    ensure!(rig.dryhook("doctor || true")?.contains("not trusted"));

    trust_hooks(rig)?;
    ensure!(!rig.dryhook("doctor")?.contains("not trusted"));
    rig.rule("late", "UserPromptSubmit", "remind", "")?;
    rig.export()?;
    let (_, model) = work(rig, PLAIN_MODEL, vec![shell("rm early")])?;
    require_heard(&model, &[("early", 1), ("late", 1)])
}

/// With two registrations, each rule is judged once, and a script with no conditions runs.
pub fn scopes(rig: &mut Rig) -> Result<()> {
    let reply = json!({ "decision": "block", "reason": tag("script") });
    let script = format!("#!/bin/sh\nif grep -q forbidden; then echo '{reply}'; fi\n");
    rig.script_rule("script", &script, "")?;
    rig.rule("project", "PreToolUse", "remind", "once = 'session'")?;
    rig.dryhook(EXPORT)?;
    rig.user_rule("user", "PreToolUse", "remind", "once = 'session'")?;
    rig.dryhook(&format!("{EXPORT} --scope user"))?;
    trust_hooks(rig)?;

    let moves = vec![shell("true"), shell("touch forbidden"), shell("true")];
    let (server, model) = work(rig, PLAIN_MODEL, moves)?;

    require_no_failed_hook(&server)?;
    require_files(&[], &["forbidden"])?;
    require_heard(&model, &[("script", 1), ("project", 1), ("user", 1)])
}

/// Neither a broken lock nor a missing dryhook stops a call, and the user is told of each.
pub fn troubles(rig: &mut Rig) -> Result<()> {
    add_rules(rig)?;
    rig.dryhook(EXPORT)?;
    trust_hooks(rig)?;

    break_lock(rig)?;
    let (server, _) = work(rig, PLAIN_MODEL, vec![shell("touch broken")])?;
    require_told(&server, "is damaged")?;

    super::uninstall_dryhook()?;
    let (server, _) = work(rig, PLAIN_MODEL, vec![shell("touch missing")])?;
    require_told(&server, "dryhook is not installed")?;
    require_files(&["broken", "missing"], &[])
}

fn shell(line: &str) -> Move {
    Move::call("exec_command", json!({ "cmd": line }))
}

fn shell_in(line: &str, folder: &str) -> Move {
    Move::call("exec_command", json!({ "cmd": line, "workdir": folder }))
}

/// A command for which the model wants to leave the sandbox, so that the user is asked.
fn shell_unconfined(line: &str) -> Move {
    let input = json!({
        "cmd": line,
        "sandbox_permissions": "require_escalated",
        "justification": "It needs more.",
    });
    Move::call("exec_command", input)
}

fn script(line: &str) -> Move {
    let code = format!("text(await tools.exec_command({}))", json!({ "cmd": line }));
    Move::call_with_text("exec", &code)
}

fn trust_hooks(rig: &Rig) -> Result<()> {
    let model = ResponsesModel::start(Vec::new())?;
    AppServer::start(command(rig, &model)?)?.trust_hooks()
}

fn work(rig: &Rig, name: &str, moves: Vec<Move>) -> Result<(AppServer, ResponsesModel)> {
    let model = ResponsesModel::start(moves)?;
    let mut codex = command(rig, &model)?;
    codex.args(["-c", &format!("model={name}")]);

    let mut server = AppServer::start(codex)?;
    server.work()?;
    Ok((server, model))
}

fn command(rig: &Rig, model: &ResponsesModel) -> Result<Command> {
    // Codex adds the trust in hooks to this file.
    let config = format!("{HOME}/.codex/config.toml");
    if !Path::new(&config).exists() {
        let project = format!("projects.'{PROJECT}'.trust_level = 'trusted'");
        rig.file(&config, &format!("{CONFIG}{project}\n"))?;
    }
    fs::create_dir_all(TEMPORARY)?;

    let package = entry_starting(&Path::new(OTHER_CLIENTS).join("@openai"), "codex-linux")?;
    let program = entry_starting(&package.join("vendor"), "")?.join("bin/codex");
    let mut codex = rig.command(program);
    codex
        .env("TMPDIR", TEMPORARY)
        .env("SCRIPTED_KEY", "dummy")
        .arg("-c")
        .arg(format!("model_providers.scripted.base_url={}", model.url));
    Ok(codex)
}

fn require_no_failed_hook(server: &AppServer) -> Result<()> {
    for run in &server.hook_runs {
        ensure!(run["status"] != "failed", "Codex refused a reply: {run}");
    }
    Ok(())
}

fn require_told(server: &AppServer, text: &str) -> Result<()> {
    let mut said = server
        .hook_runs
        .iter()
        .map(|run| run["entries"].to_string());
    ensure!(
        said.any(|entries| entries.contains(text)),
        "the user was not told `{text}`"
    );
    require_no_failed_hook(server)
}
