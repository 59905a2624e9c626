//! A session's memory on disk: one file, locked while a hook works on it, and checked against a sum.
//!
//! It is written in place. Renaming over a file makes ext4 flush it, which would cost more than the whole hook;
//! a write that was cut short is caught by the sum instead.

use std::fs::{self, File, TryLockError};
use std::io::{Read, Seek, Write};
use std::path::PathBuf;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail};

use crate::base::{files, hash};
use crate::places::Places;
use crate::protocol::{CallStatus, Event, EventKind};
use crate::rule::Memory;

/// Part of the sum, so that a file of another format is rebuilt.
const FORMAT: u64 = 1;
const LOCK_WAIT: Duration = Duration::from_secs(10);
/// Claude Code deletes a transcript after as long.
const KEEP: Duration = Duration::from_secs(30 * 24 * 3600);
/// The latest finished calls, by number. An item is the hash of an id, with its lowest bit set if the call failed.
pub const FINISHED: u64 = 16;
const MAX_FINISHED: usize = 256;
/// The memory was lost. The item is the size of the transcript when it was last read for that reason.
pub const LOST: u64 = 20;

pub struct Store {
    pub memory: Memory,
    file: File,
    path: PathBuf,
    on_disk: Vec<u8>,
}

fn folder(places: &Places) -> PathBuf {
    places.state.join("memory")
}

impl Store {
    /// Waits for other hooks of the session. A damaged file is emptied, for the next hook to fill again.
    pub fn open(session_id: &str, places: &Places) -> Result<Self> {
        let path = folder(places).join(format!("{:016x}", hash::of(&[session_id])));
        let open = || {
            File::options()
                .read(true)
                .write(true)
                .create(true)
                .truncate(false)
                .open(&path)
        };
        let cannot = || {
            format!(
                "cannot keep history in {}, so the rules that need it are skipped",
                path.display()
            )
        };
        let mut file = open()
            .or_else(|_| fs::create_dir_all(folder(places)).and_then(|()| open()))
            .with_context(cannot)?;
        let began = Instant::now();
        while let Err(error) = file.try_lock() {
            if !matches!(error, TryLockError::WouldBlock) || began.elapsed() > LOCK_WAIT {
                return Err(error).with_context(cannot);
            }
            std::thread::sleep(Duration::from_micros(300));
        }
        let mut on_disk = Vec::new();
        file.read_to_end(&mut on_disk).with_context(cannot)?;
        let memory = match on_disk.split_first_chunk() {
            _ if on_disk.is_empty() => Memory::default(),
            Some((sum, traces)) if u64::from_le_bytes(*sum) == hash::extend(FORMAT, traces) => {
                Memory::from_bytes(traces)
            }
            _ => {
                let mut emptied = Self {
                    memory: Memory::default(),
                    file,
                    path,
                    on_disk,
                };
                emptied.memory.add(LOST, 0, u64::MAX, 1);
                emptied.save()?;
                bail!(
                    "the session's history was damaged, and is rebuilt from the transcript; the rules that need it skip this event"
                );
            }
        };
        Ok(Self {
            memory,
            file,
            path,
            on_disk,
        })
    }

    pub fn save(&mut self) -> Result<()> {
        let traces = self.memory.to_bytes();
        if self.on_disk.get(8..) == Some(&traces) {
            return Ok(());
        }
        let bytes = [&hash::extend(FORMAT, &traces).to_le_bytes()[..], &traces].concat();
        let mut write = || {
            self.file.rewind()?;
            self.file.write_all(&bytes)?;
            if bytes.len() < self.on_disk.len() {
                self.file.set_len(bytes.len() as u64)
            } else {
                Ok(())
            }
        };
        let written = write();
        if written.is_err() {
            // Shrinking works on a full disk too. The next hook finds the file damaged, and does not trust it.
            let _ = self.file.set_len(self.on_disk.len().min(1) as u64);
        }
        written.with_context(|| {
            format!(
                "cannot write {}, so the rules that need history are skipped",
                self.path.display()
            )
        })
    }

    /// Notes a finished call. False if the event has been folded in before.
    pub fn note_call(&mut self, event: &Event) -> bool {
        note_call(&mut self.memory, event)
    }

    /// How a recent call ended, if it ran.
    pub fn status_of(&self, id: &str) -> Option<CallStatus> {
        let (_, item) = self
            .memory
            .traces(FINISHED)
            .rfind(|(_, item)| item | 1 == hash::of(&[id]) | 1)?;
        Some(if item & 1 == 1 {
            CallStatus::Failed
        } else {
            CallStatus::Ok
        })
    }
}

pub fn note_call(memory: &mut Memory, event: &Event) -> bool {
    let is_result = matches!(
        event.kind,
        EventKind::PostToolUse | EventKind::PostToolUseFailure
    );
    let Some(call) = event.call().filter(|_| is_result) else {
        return true;
    };
    let item = hash::of(&[&call.id]) & !1 | u64::from(call.status == CallStatus::Failed);
    if memory
        .traces(FINISHED)
        .any(|(_, other)| other | 1 == item | 1)
    {
        return false;
    }
    let number = memory
        .traces(FINISHED)
        .next_back()
        .map_or(0, |(number, _)| number + 1);
    memory.add(FINISHED, number, item, 1);
    if let Some(oldest) = number.checked_sub(MAX_FINISHED as u64) {
        memory.clear(FINISHED, Some(oldest));
    }
    true
}

/// Deletes the memories of sessions that have long been quiet.
pub fn clean_up(places: &Places) {
    for path in files::entries(&folder(places)) {
        if path
            .metadata()
            .and_then(|file| file.modified())
            .is_ok_and(|time| time.elapsed().is_ok_and(|age| age > KEEP))
        {
            // Another hook may have been quicker.
            let _ = fs::remove_file(path);
        }
    }
}
