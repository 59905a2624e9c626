//! Streams a file line by line, and finds a line again later.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::Path;

/// The longest line that is read. Published transcripts reach about 1 MiB.
pub const MAX_LINE_BYTES: usize = 128 << 20;
const CHUNK_BYTES: usize = 128 << 10;

/// Where a line is.
#[derive(Clone, Copy, Debug, Default)]
pub struct Origin {
    /// An index into the session's files.
    pub file: u32,
    pub line: u32,
    pub start: u64,
    pub len: u32,
}

impl Origin {
    /// The offset just past the line's newline.
    pub fn end(&self) -> u64 {
        self.start + u64::from(self.len) + 1
    }

    pub fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        let mut file = File::open(path)?;
        file.seek(SeekFrom::Start(self.start))?;
        let mut bytes = vec![0; self.len as usize];
        file.read_exact(&mut bytes)?;
        Ok(bytes)
    }
}

/// Hands each line to `visit`, as `None` if it is over the limit, until `visit` returns false.
pub fn each(
    path: &Path,
    file: u32,
    mut visit: impl FnMut(Origin, Option<&[u8]>) -> bool,
) -> io::Result<()> {
    let mut source = File::open(path)?;
    let mut buffer = vec![0; CHUNK_BYTES];
    let mut origin = Origin {
        file,
        line: 1,
        start: 0,
        len: 0,
    };
    // `dropped` counts the bytes of an overlong line that were thrown away.
    let (mut filled, mut dropped) = (0, 0_u64);
    loop {
        if filled >= MAX_LINE_BYTES {
            dropped += std::mem::take(&mut filled) as u64;
        } else if filled == buffer.len() {
            buffer.resize(2 * filled, 0);
        }
        let room = buffer.len().min(filled + CHUNK_BYTES);
        let read = source.read(&mut buffer[filled..room])?;
        let last = (read == 0 && filled as u64 + dropped > 0).then_some(0);
        let mut from = 0;
        for end in memchr::memchr_iter(b'\n', &buffer[filled..filled + read])
            .chain(last)
            .map(|at| filled + at)
        {
            origin.len = (end - from) as u32;
            if !visit(origin, (dropped == 0).then_some(&buffer[from..end])) {
                return Ok(());
            }
            origin = Origin {
                line: origin.line + 1,
                start: origin.end() + std::mem::take(&mut dropped),
                ..origin
            };
            from = end + 1;
        }
        if read == 0 {
            return Ok(());
        }
        buffer.copy_within(from..filled + read, 0);
        filled = filled + read - from;
    }
}
