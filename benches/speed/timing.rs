//! Times commands side by side, so that whatever else the machine does slows them all alike.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};
use std::{io, thread};

/// A command that can be timed again and again.
pub struct Timed {
    command: Command,
    stdin: Option<PathBuf>,
}

impl Timed {
    pub fn new(command: Command) -> Self {
        Self {
            command,
            stdin: None,
        }
    }

    pub fn reading(command: Command, stdin: &Path) -> Self {
        Self {
            command,
            stdin: Some(stdin.into()),
        }
    }

    pub fn once(&mut self) -> Duration {
        let stdin = match &self.stdin {
            Some(path) => File::open(path).unwrap().into(),
            None => Stdio::null(),
        };
        // Stdout is a pipe that is read to its end, so the time includes the printing.
        self.command
            .stdin(stdin)
            .stdout(Stdio::piped())
            .stderr(Stdio::null());

        let began = Instant::now();
        let mut child = self.command.spawn().unwrap();
        io::copy(&mut child.stdout.take().unwrap(), &mut io::sink()).unwrap();
        child.wait().unwrap();
        began.elapsed()
    }
}

/// In milliseconds.
pub fn median(mut times: Vec<Duration>) -> f64 {
    times.sort();
    times[times.len() / 2].as_secs_f64() * 1000.0
}

/// Each command's median in milliseconds, over rounds in which they take turns.
pub fn medians<const N: usize>(rounds: usize, mut commands: [Timed; N]) -> [f64; N] {
    // The first run of each only warms the caches.
    for command in &mut commands {
        command.once();
    }

    let mut times = [const { Vec::new() }; N];
    for _ in 0..rounds {
        for (command, times) in commands.iter_mut().zip(&mut times) {
            times.push(command.once());
        }
    }
    times.map(median)
}

/// The most memory that a running process has had, in MiB. Only Linux tells.
pub fn peak_memory(pid: u32) -> Option<u64> {
    let status = fs::read_to_string(format!("/proc/{pid}/status")).ok()?;
    let (_, after_label) = status.split_once("VmHWM:")?;
    let kibibytes: u64 = after_label.split_whitespace().next()?.parse().ok()?;
    Some(kibibytes / 1024)
}

/// Runs the command, and gives the most memory that it had, in MiB.
pub fn peak_memory_of(mut command: Command) -> u64 {
    let mut child = command
        .stdout(Stdio::null())
        .stderr(Stdio::null())
        .spawn()
        .unwrap();

    // The figure is gone once the process has ended, so the last one seen must do.
    let mut peak = 0;
    while child.try_wait().unwrap().is_none() {
        peak = peak_memory(child.id()).unwrap_or(peak);
        thread::sleep(Duration::from_millis(1));
    }
    peak
}
