//! The parts of running scripts that differ between systems.

use std::io;
use std::path::{Path, PathBuf};
use std::process::{Child, Command};

use anyhow::Result;
use tempfile::TempDir;

#[cfg(target_os = "linux")]
pub use super::linux::{landlock_version as sandbox_version, restrict_calls, restrict_files};
use super::view::FileAccess;
use crate::base::files;

/// The shell in which Claude Code runs a hook's command.
pub fn shell() -> String {
    if cfg!(unix) {
        return "/bin/sh".into();
    }
    let found = files::on_path("sh").or_else(shell_of_git);
    found.map_or("sh".into(), |shell| shell.to_string_lossy().into())
}

/// Git for Windows puts only its `cmd` folder on PATH, and has its shell in `bin` beside that.
fn shell_of_git() -> Option<PathBuf> {
    let shell = files::on_path("git")?.parent()?.with_file_name("bin");
    Some(shell.join("sh.exe")).filter(|shell| shell.is_file())
}

/// Why a program did not start, for the user.
pub fn start_failure(program: &str, error: &io::Error) -> String {
    if cfg!(windows) && program == "sh" {
        return "there is no `sh` on PATH; install Git for Windows".into();
    }
    format!("{program}: {error}")
}

/// Fails where scripts cannot be replayed at all. Even without a sandbox they work in a copy of
/// the project, which is made of symbolic links below a single root.
pub fn ensure_scripts_replay() -> Result<()> {
    anyhow::ensure!(
        cfg!(unix),
        "scripts and `run` commands cannot be replayed or tested on Windows; use dryhook in WSL 2"
    );
    Ok(())
}

/// Which version of the system's sandbox is used, where it has several.
pub type SandboxVersion = i32;

/// Has the command start a process group of its own, which `kill_group` can stop as a whole.
pub fn own_group(command: &mut Command) {
    #[cfg(unix)]
    std::os::unix::process::CommandExt::process_group(command, 0);
    #[cfg(not(unix))]
    let _ = command;
}

/// Stops the child and all that it started. It may be gone already, so errors mean nothing.
pub fn kill_group(child: &mut Child) {
    #[cfg(unix)]
    {
        use rustix::process::{Pid, Signal, kill_process_group};
        let _ = kill_process_group(Pid::from_child(child), Signal::KILL);
    }
    #[cfg(windows)]
    let _ = Command::new("taskkill")
        .args(["/F", "/T", "/PID", &child.id().to_string()])
        .output();
    let _ = child.kill();
    let _ = child.wait();
}

/// A new temporary folder that only the user can enter.
pub fn private_folder() -> io::Result<TempDir> {
    let mut builder = tempfile::Builder::new();
    #[cfg(unix)]
    builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
    builder.prefix("dryhook-");

    // Hooks pass over files below `/tmp`, as they must not over the project's copy. It is also
    // often held in memory.
    if std::env::temp_dir() == Path::new("/tmp")
        && let Ok(folder) = builder.tempdir_in("/var/tmp")
    {
        return Ok(folder);
    }
    builder.tempdir()
}

/// Gives the owner all rights to the folder and to those below it. It follows no link.
pub fn unlock_folders(folder: &Path) {
    #[cfg(unix)]
    let _ = std::fs::set_permissions(folder, std::os::unix::fs::PermissionsExt::from_mode(0o700));
    for entry in std::fs::read_dir(folder).into_iter().flatten().flatten() {
        if entry.file_type().is_ok_and(|kind| kind.is_dir()) {
            unlock_folders(&entry.path());
        }
    }
}

/// Has `last_act` run when a signal ends the process.
#[cfg(unix)]
pub fn before_ending_by_signal(last_act: fn()) -> io::Result<()> {
    use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};

    let mut signals = signal_hook::iterator::Signals::new([SIGINT, SIGTERM, SIGHUP])?;
    std::thread::spawn(move || {
        for signal in signals.forever() {
            last_act();
            // The parent should see that the signal ended the process, not an ordinary exit.
            let _ = signal_hook::low_level::emulate_default_handler(signal);
        }
    });
    Ok(())
}

#[cfg(not(unix))]
pub fn before_ending_by_signal(_: fn()) -> io::Result<()> {
    Ok(())
}

/// Makes a symbolic link.
pub fn link(target: &Path, link: &Path) -> io::Result<()> {
    #[cfg(unix)]
    return std::os::unix::fs::symlink(target, link);
    #[cfg(windows)]
    std::os::windows::fs::symlink_dir(target, link)
}

/// Makes this process the leader of a new session, which has no terminal.
pub fn start_session() -> io::Result<()> {
    #[cfg(unix)]
    rustix::process::setsid()?;
    Ok(())
}

/// Stops the leader of a session, and all that is in it.
pub fn kill_session(leader: u32) {
    kill_processes(leader, None);
}

pub fn kill_rest_of_session(leader: u32) {
    kill_processes(leader, Some(leader));
}

#[cfg(unix)]
fn kill_processes(session: u32, spared: Option<u32>) {
    use rustix::process::{Pid, Signal, kill_process, kill_process_group};
    /// A process may start another before it dies, and one that waits for a disk may not die.
    const MOST_ROUNDS: usize = 200;

    for _ in 0..MOST_ROUNDS {
        let mut members = members_of(session);
        members.retain(|member| Some(*member) != spared);
        if members.is_empty() {
            return;
        }
        for member in members.iter().filter_map(|id| Pid::from_raw(*id as i32)) {
            // A signal to a whole group cannot be outrun by forking.
            let _ = kill_process_group(member, Signal::KILL);
            let _ = kill_process(member, Signal::KILL);
        }
        std::thread::sleep(std::time::Duration::from_millis(1));
    }
}

#[cfg(not(unix))]
fn kill_processes(_: u32, _: Option<u32>) {}

/// The processes of a session that have not ended.
#[cfg(target_os = "linux")]
fn members_of(session: u32) -> Vec<u32> {
    let entries = std::fs::read_dir("/proc").into_iter().flatten().flatten();
    entries
        .filter_map(|entry| entry.file_name().to_str()?.parse().ok())
        .filter(|id| session_of(*id) == Some(session))
        .collect()
}

#[cfg(target_os = "linux")]
fn session_of(id: u32) -> Option<u32> {
    // The fields after the program's name, which can hold any bytes.
    const STATE: usize = 0;
    const SESSION: usize = 3;
    const THREADS: usize = 17;

    let status = std::fs::read(format!("/proc/{id}/stat")).ok()?;
    let status = String::from_utf8_lossy(&status);
    let fields: Vec<&str> = status.rsplit_once(") ")?.1.split(' ').collect();
    if *fields.get(STATE)? == "Z" && *fields.get(THREADS)? == "1" {
        return None;
    }
    fields.get(SESSION)?.parse().ok()
}

#[cfg(all(unix, not(target_os = "linux")))]
fn members_of(session: u32) -> Vec<u32> {
    use rustix::process::{Pid, getsid};

    let Ok(listed) = Command::new("/bin/ps").args(["-axo", "pid="]).output() else {
        return Vec::new();
    };
    let leader = Pid::from_raw(session as i32);
    String::from_utf8_lossy(&listed.stdout)
        .split_whitespace()
        .filter_map(|id| Pid::from_raw(id.parse().ok()?))
        .filter(|id| getsid(Some(*id)).ok() == leader)
        .map(|id| id.as_raw_nonzero().get() as u32)
        .collect()
}

/// The command that starts a runner. Here, the runner confines itself.
#[cfg(not(target_os = "macos"))]
pub fn confined(runner: &Path, _: &FileAccess) -> Command {
    Command::new(runner)
}

#[cfg(target_os = "macos")]
const SANDBOX_EXEC: &str = "/usr/bin/sandbox-exec";

#[cfg(target_os = "macos")]
pub fn confined(runner: &Path, access: &FileAccess) -> Command {
    const BASE_PROFILE: &str = concat!(
        "(version 1)(deny default)",
        "(allow process-fork process-exec sysctl-read file-read-metadata)",
        r#"(deny sysctl-read (sysctl-name-prefix "kern.procargs"))"#,
        "(allow signal (target same-sandbox))(allow process-info* (target same-sandbox))",
        r#"(allow mach-lookup (global-name "com.apple.system.opendirectoryd.libinfo"))"#,
        r#"(allow file-read* (literal "/") (literal "/dev/random") (literal "/dev/urandom"))"#,
        r#"(allow file-read* file-write-data (literal "/dev/null") (literal "/dev/zero") "#,
        r#"(subpath "/dev/fd"))"#,
    );

    // Paths go in as parameters, so that none needs quoting in the profile's language.
    let mut command = Command::new(SANDBOX_EXEC);
    let mut profile = String::from(BASE_PROFILE);
    for (name, rights, paths) in [
        ("R", "file-read* file-map-executable", &access.readable),
        (
            "W",
            "file-read* file-map-executable file-write*",
            &access.writable,
        ),
    ] {
        for (index, path) in paths.iter().enumerate() {
            command.args(["-D", &format!("{name}{index}={}", path.display())]);
            profile += &format!("(allow {rights} (subpath (param \"{name}{index}\")))");
        }
    }
    command.arg("-p").arg(profile).arg(runner);
    command
}

#[cfg(target_os = "macos")]
pub fn sandbox_version() -> Result<SandboxVersion> {
    let trial = Command::new(SANDBOX_EXEC)
        .args(["-p", "(version 1)(allow default)", "/usr/bin/true"])
        .output()?;
    anyhow::ensure!(
        trial.status.success(),
        "sandbox-exec does not work within another sandbox: run dryhook from a plain terminal"
    );
    Ok(0)
}

#[cfg(not(any(target_os = "linux", target_os = "macos")))]
pub fn sandbox_version() -> Result<SandboxVersion> {
    anyhow::bail!("only Linux and macOS have one")
}

#[cfg(not(target_os = "linux"))]
pub fn restrict_files(_: &FileAccess, _: SandboxVersion) -> Result<()> {
    Ok(())
}

#[cfg(not(target_os = "linux"))]
pub fn restrict_calls(_: SandboxVersion) -> Result<()> {
    Ok(())
}
