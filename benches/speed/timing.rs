//! Times commands side by side, so that whatever else the machine does slows them all alike.

use std::fs::File;
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

pub struct Timed {
    pub command: Command,
    pub stdin: Option<PathBuf>,
}

impl Timed {
    pub fn once(&mut self) -> Duration {
        self.command.stdin(
            self.stdin
                .as_ref()
                .map_or(Stdio::null(), |path| File::open(path).unwrap().into()),
        );
        self.command.stdout(Stdio::piped()).stderr(Stdio::null());
        let began = Instant::now();
        let mut child = self.command.spawn().unwrap();
        std::io::copy(&mut child.stdout.take().unwrap(), &mut std::io::sink()).unwrap();
        child.wait().unwrap();
        began.elapsed()
    }
}

pub fn median(mut times: Vec<Duration>) -> f64 {
    times.sort();
    times[times.len() / 2].as_secs_f64() * 1000.0
}

/// Each command's median in milliseconds, over rounds in which they take turns. One more round warms the caches.
pub fn medians(rounds: usize, mut commands: Vec<Timed>) -> Vec<f64> {
    let rounds: Vec<Vec<Duration>> = (0..=rounds)
        .map(|_| commands.iter_mut().map(Timed::once).collect())
        .collect();
    (0..commands.len())
        .map(|index| median(rounds[1..].iter().map(|round| round[index]).collect()))
        .collect()
}

/// The most memory that a running process has had, in MiB. Only Linux tells.
pub fn peak_memory(pid: u32) -> Option<u64> {
    let status = std::fs::read_to_string(format!("/proc/{pid}/status")).ok()?;
    Some(
        status
            .split_once("VmHWM:")?
            .1
            .split_whitespace()
            .next()?
            .parse::<u64>()
            .ok()?
            / 1024,
    )
}

pub fn peak_memory_of(mut command: Command) -> u64 {
    let mut child = command
        .stdout(Stdio::null())
        .stderr(Stdio::null())
        .spawn()
        .unwrap();
    let mut peak = 0;
    while child.try_wait().unwrap().is_none() {
        peak = peak_memory(child.id()).unwrap_or(peak);
        std::thread::sleep(Duration::from_millis(1));
    }
    peak
}
