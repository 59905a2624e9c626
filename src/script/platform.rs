//! The parts of running scripts that differ between systems.

use std::path::{Path, PathBuf};
use std::process::{Child, Command};

pub const SHELL: &str = if cfg!(unix) { "/bin/sh" } else { "sh" };

/// What a sandboxed process may see and change.
pub struct Walls<'a> {
    /// The one real folder that it may write to.
    pub scratch: &'a Path,
    /// Writes to these succeed, and are thrown away.
    pub overlaid: &'a [PathBuf],
    /// Must stay readable, even under `/tmp`.
    pub visible: &'a [PathBuf],
    pub hidden: &'a [PathBuf],
}

pub fn own_group(command: &mut Command) {
    #[cfg(unix)]
    std::os::unix::process::CommandExt::process_group(command, 0);
    #[cfg(not(unix))]
    let _ = command;
}

/// Stops the child and all that it started. It may be gone already.
pub fn kill_group(child: &mut Child) {
    #[cfg(unix)]
    let _ = rustix::process::kill_process_group(
        rustix::process::Pid::from_child(child),
        rustix::process::Signal::KILL,
    );
    let _ = child.kill();
    let _ = child.wait();
}

pub fn private_folder() -> std::io::Result<tempfile::TempDir> {
    let mut builder = tempfile::Builder::new();
    #[cfg(unix)]
    builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
    builder.prefix("dryhook-").tempdir()
}

/// Has a signal that ends the process delete the rooms first.
pub fn clean_up_on_signals() -> std::io::Result<()> {
    #[cfg(unix)]
    {
        use signal_hook::consts::*;
        let mut signals = signal_hook::iterator::Signals::new([SIGINT, SIGTERM, SIGHUP])?;
        std::thread::spawn(move || {
            for signal in signals.forever() {
                super::clean_up();
                let _ = signal_hook::low_level::emulate_default_handler(signal);
            }
        });
    }
    Ok(())
}

pub fn link(target: &Path, link: &Path) -> std::io::Result<()> {
    #[cfg(unix)]
    return std::os::unix::fs::symlink(target, link);
    #[cfg(windows)]
    std::os::windows::fs::symlink_dir(target, link)
}

/// The start of a command line that runs a program inside the walls.
#[cfg(target_os = "linux")]
pub fn confined(walls: &Walls) -> Result<Command, String> {
    const TMP_BYTES: &str = "1073741824";
    let missing = "it needs bubblewrap: install the `bubblewrap` package";
    let mut command = Command::new(crate::base::files::on_path("bwrap").ok_or(missing)?);
    command.args([
        "--unshare-all",
        "--cap-drop",
        "ALL",
        "--die-with-parent",
        "--new-session",
        "--as-pid-1",
    ]);
    command.args([
        "--ro-bind",
        "/",
        "/",
        "--dev",
        "/dev",
        "--proc",
        "/proc",
        "--remount-ro",
        "/proc",
    ]);
    command.args(["--size", TMP_BYTES, "--tmpfs", "/tmp"]);
    let under_tmp = |path: &&Path| path.starts_with("/tmp") && *path != Path::new("/tmp");
    for path in walls.visible.iter().map(PathBuf::as_path).filter(under_tmp) {
        command.arg("--ro-bind-try").arg(path).arg(path);
    }
    for folder in walls.overlaid {
        command
            .arg("--overlay-src")
            .arg(folder)
            .arg("--tmp-overlay")
            .arg(folder);
    }
    for path in walls
        .hidden
        .iter()
        .filter_map(|path| path.canonicalize().ok())
    {
        command
            .args(if path.is_dir() {
                &["--tmpfs"][..]
            } else {
                &["--ro-bind", "/dev/null"]
            })
            .arg(path);
    }
    command
        .arg("--bind")
        .arg(walls.scratch)
        .arg(walls.scratch)
        .arg("--");
    Ok(command)
}

#[cfg(target_os = "macos")]
pub fn confined(walls: &Walls) -> Result<Command, String> {
    let _ = (walls.overlaid, walls.visible);
    let mut profile = String::from(
        "(version 1)(allow default)(deny network*)(deny appleevent-send)(deny signal (target others))\
         (deny file-write*)(allow file-write* (subpath (param \"SCRATCH\")) (literal \"/dev/null\") (subpath \"/dev/fd\"))",
    );
    let mut command = Command::new("/usr/bin/sandbox-exec");
    command
        .arg("-D")
        .arg(format!("SCRATCH={}", walls.scratch.display()));
    for (index, path) in walls.hidden.iter().enumerate() {
        command
            .arg("-D")
            .arg(format!("HIDDEN{index}={}", path.display()));
        profile += &format!("(deny file-read* (subpath (param \"HIDDEN{index}\")))");
    }
    command.arg("-p").arg(profile);
    Ok(command)
}

#[cfg(not(any(target_os = "linux", target_os = "macos")))]
pub fn confined(_: &Walls) -> Result<Command, String> {
    Err("this system has none".into())
}

/// Refuses Unix sockets to this process and its children: a read-only mount does not stop a connection to one,
/// and behind them are Docker, the desktop and the SSH agent.
#[cfg(target_os = "linux")]
pub fn close_sockets() -> anyhow::Result<()> {
    use seccompiler::*;
    let is_unix = SeccompCondition::new(
        0,
        SeccompCmpArgLen::Dword,
        SeccompCmpOp::Eq,
        libc::AF_UNIX as u64,
    )?;
    let rules = [
        (libc::SYS_socket, vec![SeccompRule::new(vec![is_unix])?]),
        (libc::SYS_io_uring_setup, Vec::new()),
    ];
    let refuse = SeccompAction::Errno(libc::EACCES as u32);
    let filter = SeccompFilter::new(
        rules.into(),
        SeccompAction::Allow,
        refuse,
        std::env::consts::ARCH.try_into()?,
    )?;
    Ok(apply_filter(&BpfProgram::try_from(filter)?)?)
}

#[cfg(not(target_os = "linux"))]
pub fn close_sockets() -> anyhow::Result<()> {
    Ok(())
}
