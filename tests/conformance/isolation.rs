//! Keeps a scenario apart from the machine, in network, mount and process namespaces of its own.
//!
//! Inside, the scenario's scratch folder is `/tmp`, so the paths below are the same in every run.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use anyhow::{Context, Result, ensure};

use crate::Args;

pub const PROJECT: &str = "/tmp/demo/shop";
pub const HOME: &str = "/tmp/demo/home";
/// The first folder on the client's `PATH`.
pub const BIN: &str = "/tmp/rig/bin";
/// The binary under test. The `dryhook` in `BIN` is a spy around it.
pub const DRYHOOK: &str = "/tmp/rig/dryhook";
pub const CLIENT: &str = "/tmp/rig/claude";
/// The package of the old client, which has its `cli.js`.
pub const OLD_CLIENT: &str = "/tmp/rig/old";
/// The `node_modules` that has Codex and Copilot CLI.
pub const OTHER_CLIENTS: &str = "/tmp/rig/node_modules";
/// The random plan that this run plays.
pub const PLAN: &str = "/tmp/rig/plan.json";

/// Passes the machine's own home on, since the isolated process has no `HOME` to find it by.
const HOME_TO_HIDE: &str = "HIDDEN_HOME";
const MANAGED_SETTINGS: [&str; 3] = ["/etc/claude-code", "/etc/codex", "/etc/github-copilot"];

/// A command that starts this program in new namespaces, and kills it after three minutes.
pub fn this_program() -> Result<Command> {
    let mut command = Command::new("timeout");
    command
        .env_clear()
        .env("PATH", "/usr/sbin:/usr/bin:/sbin:/bin")
        .env(HOME_TO_HIDE, env::home_dir().unwrap_or_default())
        .args(["-s", "KILL", "180"])
        .args(["unshare", "--map-root-user", "--net", "--mount"])
        .args(["--pid", "--fork", "--kill-child", "--mount-proc"])
        .arg(env::current_exe()?);
    Ok(command)
}

/// Puts the scratch folder in place of `/tmp`, and hides the machine's own home and managed
/// settings. Only a process that `this_program` started may call it.
pub fn enter(scratch: &Path, args: &Args) -> Result<()> {
    // A new network namespace starts with its loopback down.
    run(Command::new("ip").args(["link", "set", "lo", "up"]))?;

    // The programs may lie in `/tmp` or the home, so they are mounted before those are covered.
    let old_package = args.old_client.parent().context("no folder")?;
    fs::create_dir_all(seen_from_outside(scratch, OLD_CLIENT)?)?;
    mount_read_only(&built_dryhook()?, &seen_from_outside(scratch, DRYHOOK)?)?;
    mount_read_only(&args.client, &seen_from_outside(scratch, CLIENT)?)?;
    mount_read_only(old_package, &seen_from_outside(scratch, OLD_CLIENT)?)?;
    if let Some(modules) = &args.other_clients {
        let target = seen_from_outside(scratch, OTHER_CLIENTS)?;
        fs::create_dir_all(&target)?;
        mount_read_only(modules, &target)?;
    }

    run(Command::new("mount")
        .arg("--rbind")
        .arg(scratch)
        .arg("/tmp"))?;
    hide(&env::var(HOME_TO_HIDE)?)?;
    MANAGED_SETTINGS.into_iter().try_for_each(hide)
}

/// Where the scratch folder holds what a scenario knows by this path.
pub fn seen_from_outside(scratch: &Path, inside: &str) -> Result<PathBuf> {
    Ok(scratch.join(Path::new(inside).strip_prefix("/tmp")?))
}

fn built_dryhook() -> Result<PathBuf> {
    // Examples are built one folder below the binary.
    let example = env::current_exe()?;
    let target = example.ancestors().nth(2).context("no target folder")?;
    Ok(target.join("dryhook"))
}

fn mount_read_only(source: &Path, target: &Path) -> Result<()> {
    // A file can only be mounted on a file.
    if source.is_file() {
        fs::write(target, "")?;
    }
    run(Command::new("mount")
        .args(["--bind", "-o", "ro"])
        .arg(source)
        .arg(target))
}

fn hide(folder: &str) -> Result<()> {
    if !Path::new(folder).is_dir() {
        return Ok(());
    }
    run(Command::new("mount").args(["-t", "tmpfs", "hidden", folder]))
}

fn run(command: &mut Command) -> Result<()> {
    ensure!(command.status()?.success(), "{command:?} failed");
    Ok(())
}
