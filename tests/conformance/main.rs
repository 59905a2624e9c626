//! Runs the real Claude Code against a scripted model, and checks that what ran live is what replay shows.
//!
//! Each scenario gets its own network, mount and process namespaces: loopback only, no account, a scratch home.

mod demo;
mod model;
mod rig;
mod scenarios;

use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};
use std::{env, fs};

use anyhow::{Context, Result, ensure};
use clap::Parser;
use dryhook::base::parallel;

use rig::Rig;

type Scenario = (&'static str, fn(&mut Rig) -> Result<()>);

#[derive(Parser)]
struct Args {
    /// Only the scenarios whose name contains this
    filter: Option<String>,
    /// The `claude` binary of a fresh npm install
    #[arg(long)]
    client: PathBuf,
    /// The `cli.js` of version 2.0.76
    #[arg(long)]
    old_client: PathBuf,
    /// Record the demo's sessions into this folder, in place of checking
    #[arg(long, value_name = "DIR")]
    record: Option<PathBuf>,
    /// The scratch folder of the one scenario to run in this process
    #[arg(long, hide = true)]
    inside: Option<PathBuf>,
}

fn main() -> Result<ExitCode> {
    let args = Args::parse();
    let all = if args.record.is_some() {
        demo::SESSIONS
    } else {
        scenarios::ALL
    };
    let filter = args.filter.as_deref().unwrap_or_default();
    if let Some(scratch) = &args.inside {
        let (_, scenario) = all
            .iter()
            .find(|(name, _)| *name == filter)
            .context("no such scenario")?;
        isolate(scratch, &args)?;
        return scenario(&mut Rig::new()?).map(|()| ExitCode::SUCCESS);
    }
    let names: Vec<&str> = all
        .iter()
        .map(|(name, _)| *name)
        .filter(|name| name.contains(filter))
        .collect();
    let passed = parallel::map(&names, |name| {
        let result = launch(name, &args);
        println!(
            "{name}: {}",
            result
                .as_ref()
                .map_or_else(|error| format!("FAILED\n{error:#}"), |()| "ok".into())
        );
        result.is_ok()
    });
    let failed = passed.iter().filter(|passed| !**passed).count();
    println!(
        "conformance: {} passed, {failed} failed",
        passed.len() - failed
    );
    Ok(ExitCode::from(u8::from(failed > 0 || passed.is_empty())))
}

fn launch(name: &str, args: &Args) -> Result<()> {
    let scratch = tempfile::tempdir()?;
    let mut command = Command::new("timeout");
    command
        .env_clear()
        .env("PATH", "/usr/sbin:/usr/bin:/sbin:/bin")
        .env("HIDDEN_HOME", env::home_dir().unwrap_or_default());
    command.args([
        "-s",
        "KILL",
        "180",
        "unshare",
        "--map-root-user",
        "--net",
        "--mount",
        "--pid",
        "--fork",
        "--kill-child",
        "--mount-proc",
    ]);
    command
        .arg(env::current_exe()?)
        .arg(name)
        .arg("--inside")
        .arg(scratch.path());
    command
        .arg("--client")
        .arg(args.client.canonicalize()?)
        .arg("--old-client")
        .arg(args.old_client.canonicalize()?);
    let output = command
        .args(args.record.iter().flat_map(|_| ["--record", "."]))
        .output()?;
    ensure!(
        output.status.success(),
        "{}",
        String::from_utf8_lossy(&output.stderr)
    );
    args.record
        .as_ref()
        .map_or(Ok(()), |folder| demo::keep(name, scratch.path(), folder))
}

/// Puts the scratch folder in place of `/tmp`, and hides the machine's own home and managed settings.
fn isolate(scratch: &Path, args: &Args) -> Result<()> {
    let run = |command: &mut Command| -> Result<()> {
        ensure!(command.status()?.success(), "{command:?} failed");
        Ok(())
    };
    run(Command::new("ip").args(["link", "set", "lo", "up"]))?;
    // Examples are built one folder below the binary.
    let dryhook = env::current_exe()?
        .ancestors()
        .nth(2)
        .context("no target folder")?
        .join("dryhook");
    let old_client = args.old_client.parent().context("no folder")?;
    fs::create_dir_all(scratch.join("rig/old"))?;
    for (from, to) in [
        (&*dryhook, "rig/dryhook"),
        (&args.client, "rig/claude"),
        (old_client, "rig/old"),
    ] {
        if from.is_file() {
            fs::write(scratch.join(to), "")?;
        }
        run(Command::new("mount")
            .args(["--bind", "-o", "ro"])
            .arg(from)
            .arg(scratch.join(to)))?;
    }
    run(Command::new("mount")
        .arg("--rbind")
        .arg(scratch)
        .arg("/tmp"))?;
    for folder in [env::var("HIDDEN_HOME")?, "/etc/claude-code".into()]
        .iter()
        .filter(|folder| Path::new(folder).is_dir())
    {
        run(Command::new("mount").args(["-t", "tmpfs", "hidden", folder]))?;
    }
    Ok(())
}
