//! A session's state on disk: one file, locked while a hook works on it, and checked against a sum.
//!
//! It is written in place. Renaming over a file makes ext4 flush it, which would cost more than
//! the whole hook; a write that was cut short is caught by the sum instead.

use std::fs::{self, File, TryLockError};
use std::io::{self, Read, Seek, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail};

use super::state::{Loss, SessionState};
use crate::base::{files, hash};
use crate::places::Places;

/// Part of the file's name, so that after an upgrade the state is rebuilt from the transcript.
/// Raise it with any change to `SessionState`.
const FORMAT: u64 = 4;
const LOCK_WAIT: Duration = Duration::from_secs(10);
const LOCK_POLL: Duration = Duration::from_micros(300);
/// Claude Code deletes a transcript after as long.
const KEEP: Duration = Duration::from_secs(30 * 24 * 3600);

/// The state of one session, which no other hook can open until this is dropped.
pub struct Store {
    pub state: SessionState,
    file: File,
    path: PathBuf,
    on_disk: Vec<u8>,
}

impl Store {
    /// `names` tell the state from all others.
    ///
    /// Waits for other hooks of the session. A damaged file is emptied, for the next hook to fill.
    pub fn open(names: &[&str], places: &Places) -> Result<Self> {
        let name = format!("{:016x}.{FORMAT}", hash::of(names));
        let path = folder(places).join(name);
        let (file, on_disk) = lock_and_read(&path).with_context(|| {
            let path = path.display();
            format!("cannot keep history in {path}, so the rules that need it are skipped")
        })?;

        let mut store = Self {
            state: SessionState::default(),
            file,
            path,
            on_disk,
        };
        if store.on_disk.is_empty() {
            return Ok(store);
        }
        let Some(state) = decode(&store.on_disk) else {
            store.state.loss = Some(Loss::TranscriptUnread);
            store.save()?;
            bail!(
                "the session's history was damaged, and is rebuilt from the transcript; \
                 the rules that need it skip this event"
            );
        };
        Ok(Self { state, ..store })
    }

    pub fn save(mut self) -> Result<()> {
        let bytes = encode(&self.state)?;
        if bytes == self.on_disk {
            return Ok(());
        }

        let written = self.overwrite(&bytes);
        if written.is_err() {
            // Shrinking works on a full disk too. The next hook finds the file damaged, and does
            // not trust it.
            let _ = self.file.set_len(self.on_disk.len().min(1) as u64);
        }
        written.with_context(|| {
            let path = self.path.display();
            format!("cannot write {path}, so the rules that need history are skipped")
        })
    }

    fn overwrite(&mut self, bytes: &[u8]) -> io::Result<()> {
        self.file.rewind()?;
        self.file.write_all(bytes)?;
        if bytes.len() < self.on_disk.len() {
            self.file.set_len(bytes.len() as u64)?;
        }
        Ok(())
    }
}

/// Deletes the states of sessions that have long been quiet.
pub fn delete_old(places: &Places) {
    delete_old_in(&folder(places));
}

pub fn delete_old_in(folder: &Path) {
    for path in files::entries(folder) {
        let written = path.metadata().and_then(|file| file.modified());
        if written.is_ok_and(|time| time.elapsed().is_ok_and(|age| age > KEEP)) {
            // Another hook may have been quicker.
            let _ = fs::remove_file(path);
        }
    }
}

fn folder(places: &Places) -> PathBuf {
    places.state.join("memory")
}

fn lock_and_read(path: &Path) -> io::Result<(File, Vec<u8>)> {
    let mut options = File::options();
    options.read(true).write(true).create(true).truncate(false);
    // The folder is nearly always there, so it is made only when that turns out to be needed.
    let mut file = options.open(path).or_else(|_| {
        fs::create_dir_all(path.parent().unwrap_or(path))?;
        options.open(path)
    })?;

    // A blocking lock has no time limit, and a stuck hook must not hold up the session for ever.
    let began = Instant::now();
    loop {
        match file.try_lock() {
            Ok(()) => break,
            Err(TryLockError::WouldBlock) if began.elapsed() <= LOCK_WAIT => {
                std::thread::sleep(LOCK_POLL);
            }
            Err(error) => return Err(io::Error::other(error)),
        }
    }

    let mut bytes = Vec::new();
    file.read_to_end(&mut bytes)?;
    Ok((file, bytes))
}

/// The sum, then the state.
fn encode(state: &SessionState) -> Result<Vec<u8>> {
    let body = postcard::to_allocvec(state)?;
    let sum = hash::extend(FORMAT, &body);
    Ok([&sum.to_le_bytes()[..], &body].concat())
}

fn decode(bytes: &[u8]) -> Option<SessionState> {
    let (sum, body) = bytes.split_first_chunk()?;
    if u64::from_le_bytes(*sum) != hash::extend(FORMAT, body) {
        return None;
    }
    postcard::from_bytes(body).ok()
}
