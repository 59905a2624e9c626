//! The parts of running scripts that differ between systems.

use std::io;
use std::path::{Path, PathBuf};
use std::process::{Child, Command};

use anyhow::Result;
use tempfile::TempDir;

/// The shell in which Claude Code runs a hook's command.
pub const SHELL: &str = if cfg!(unix) { "/bin/sh" } else { "sh" };

/// What a sandboxed process may see and change. Any other file can be read, but not written.
pub struct Mounts<'a> {
    /// The one real folder that it may write to.
    pub scratch: &'a Path,
    /// Writes to these succeed, and are thrown away.
    pub overlaid: &'a [PathBuf],
    /// These stay readable even under `/tmp`, which the process otherwise finds empty.
    pub visible: &'a [PathBuf],
    /// These cannot be read.
    pub hidden: &'a [PathBuf],
}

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
    let _ = child.kill();
    let _ = child.wait();
}

/// A new temporary folder that only the user can enter.
pub fn private_folder() -> io::Result<TempDir> {
    let mut builder = tempfile::Builder::new();
    #[cfg(unix)]
    builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
    builder.prefix("dryhook-").tempdir()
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

/// The start of a command line that runs a program with these mounts and no network. The caller
/// adds the program.
#[cfg(target_os = "linux")]
pub fn confined(mounts: &Mounts) -> Result<Command> {
    use anyhow::Context;

    /// The size of the sandbox's own `/tmp`, which is held in memory.
    const TMP_BYTES: &str = "1073741824";

    let bubblewrap = crate::base::files::on_path("bwrap")
        .context("it needs bubblewrap: install the `bubblewrap` package")?;
    let mut command = Command::new(bubblewrap);
    command.args(["--unshare-all", "--cap-drop", "ALL"]);
    command.args(["--die-with-parent", "--new-session", "--as-pid-1"]);

    // A later mount covers an earlier one, so they go from the widest to the most particular.
    command.args(["--ro-bind", "/", "/"]);
    command.args(["--dev", "/dev"]);
    command.args(["--proc", "/proc", "--remount-ro", "/proc"]);
    command.args(["--size", TMP_BYTES, "--tmpfs", "/tmp"]);
    for path in mounts.visible {
        if path.starts_with("/tmp") && path != Path::new("/tmp") {
            command.arg("--ro-bind-try").args([path, path]);
        }
    }
    for folder in mounts.overlaid {
        command.arg("--overlay-src").arg(folder);
        command.arg("--tmp-overlay").arg(folder);
    }
    for path in mounts.hidden {
        hide(&mut command, path);
    }
    command.arg("--bind").args([mounts.scratch, mounts.scratch]);

    command.arg("--");
    Ok(command)
}

/// Has bubblewrap cover a folder or a file with an empty one.
#[cfg(target_os = "linux")]
fn hide(bubblewrap: &mut Command, path: &Path) {
    // A mount needs the real path, and what does not exist needs no hiding.
    let Ok(path) = path.canonicalize() else {
        return;
    };
    if path.is_dir() {
        bubblewrap.arg("--tmpfs").arg(path);
    } else {
        bubblewrap.args(["--ro-bind", "/dev/null"]).arg(path);
    }
}

#[cfg(target_os = "macos")]
pub fn confined(mounts: &Mounts) -> Result<Command> {
    const BASE_PROFILE: &str = concat!(
        "(version 1)(allow default)",
        "(deny network*)(deny appleevent-send)(deny signal (target others))",
        "(deny file-write*)",
        r#"(allow file-write* (subpath (param "SCRATCH")) "#,
        r#"(literal "/dev/null") (subpath "/dev/fd"))"#,
    );

    // sandbox-exec only allows and denies: it has no overlays, and leaves `/tmp` readable.
    let _ = (mounts.overlaid, mounts.visible);

    // Paths go in as parameters, so that none needs quoting in the profile's language.
    let mut command = Command::new("/usr/bin/sandbox-exec");
    let mut profile = String::from(BASE_PROFILE);
    command.args(["-D", &format!("SCRATCH={}", mounts.scratch.display())]);
    for (index, path) in mounts.hidden.iter().enumerate() {
        command.args(["-D", &format!("HIDDEN{index}={}", path.display())]);
        profile += &format!("(deny file-read* (subpath (param \"HIDDEN{index}\")))");
    }

    command.arg("-p").arg(profile);
    Ok(command)
}

#[cfg(not(any(target_os = "linux", target_os = "macos")))]
pub fn confined(_: &Mounts) -> Result<Command> {
    anyhow::bail!("this system has none")
}

/// Refuses Unix sockets to this process and its children: a read-only mount does not stop a
/// connection to one, and behind them are Docker, the desktop and the SSH agent.
#[cfg(target_os = "linux")]
pub fn close_sockets() -> Result<()> {
    use seccompiler::{
        BpfProgram, SeccompAction, SeccompCmpArgLen, SeccompCmpOp, SeccompCondition, SeccompFilter,
        SeccompRule,
    };

    /// Which argument of `socket` is the address family.
    const FAMILY_ARGUMENT: u8 = 0;

    let is_unix = SeccompCondition::new(
        FAMILY_ARGUMENT,
        SeccompCmpArgLen::Dword,
        SeccompCmpOp::Eq,
        libc::AF_UNIX as u64,
    )?;
    let refused_calls = [
        (libc::SYS_socket, vec![SeccompRule::new(vec![is_unix])?]),
        // io_uring can open a socket without that call. With no rule, it is always refused.
        (libc::SYS_io_uring_setup, Vec::new()),
    ];

    let filter = SeccompFilter::new(
        refused_calls.into(),
        SeccompAction::Allow,
        SeccompAction::Errno(libc::EACCES as u32),
        std::env::consts::ARCH.try_into()?,
    )?;
    Ok(seccompiler::apply_filter(&BpfProgram::try_from(filter)?)?)
}

#[cfg(not(target_os = "linux"))]
pub fn close_sockets() -> Result<()> {
    Ok(())
}
