//! Streams a file line by line, and finds a line again later.

use std::cell::Cell;
use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::ops::ControlFlow;
use std::path::Path;

/// The longest line that is read. Published transcripts reach about 1 MiB.
pub const MAX_LINE_BYTES: usize = 128 << 20;
const CHUNK_BYTES: usize = 128 << 10;
const MAX_SPARE_BYTES: usize = 2 << 20;

thread_local! {
    /// Kept from file to file, since clearing a new one takes longer than reading a small file.
    static SPARE_BUFFER: Cell<Vec<u8>> = const { Cell::new(Vec::new()) };
}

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

    /// The line, read again.
    pub fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        let mut file = File::open(path)?;
        file.seek(SeekFrom::Start(self.start))?;
        let mut bytes = vec![0; self.len as usize];
        file.read_exact(&mut bytes)?;
        Ok(bytes)
    }
}

/// Hands each line to `visit`, as `None` if it is over the limit, until `visit` breaks.
///
/// Lines are lent straight from the buffer that they were read into, which `BufRead` would copy.
pub fn each(
    path: &Path,
    file: u32,
    visit: impl FnMut(Origin, Option<&[u8]>) -> ControlFlow<()>,
) -> io::Result<()> {
    let mut buffer = SPARE_BUFFER.take();
    buffer.resize(buffer.len().max(CHUNK_BYTES), 0);
    let result = each_through(&mut buffer, File::open(path)?, file, visit);
    if buffer.len() <= MAX_SPARE_BYTES {
        SPARE_BUFFER.set(buffer);
    }
    result
}

fn each_through(
    buffer: &mut Vec<u8>,
    mut source: File,
    file: u32,
    mut visit: impl FnMut(Origin, Option<&[u8]>) -> ControlFlow<()>,
) -> io::Result<()> {
    let mut origin = Origin {
        file,
        line: 1,
        start: 0,
        len: 0,
    };
    // The buffer begins with this much of a line whose end has not been read yet.
    let mut carried = 0;
    // The bytes of an overlong line that were thrown away.
    let mut dropped = 0;

    loop {
        if carried >= MAX_LINE_BYTES {
            dropped += carried as u64;
            carried = 0;
        } else if carried == buffer.len() {
            buffer.resize(2 * carried, 0);
        }
        let room = buffer.len().min(carried + CHUNK_BYTES);
        let filled = carried + source.read(&mut buffer[carried..room])?;

        if filled == carried {
            // The last line need not end in a newline.
            if carried > 0 || dropped > 0 {
                origin.len = carried as u32;
                let _ = visit(origin, (dropped == 0).then_some(&buffer[..carried]));
            }
            return Ok(());
        }

        let mut start = 0;
        for at in memchr::memchr_iter(b'\n', &buffer[carried..filled]) {
            let line = &buffer[start..carried + at];
            origin.len = line.len() as u32;
            if visit(origin, (dropped == 0).then_some(line)).is_break() {
                return Ok(());
            }
            origin.line += 1;
            origin.start = origin.end() + dropped;
            dropped = 0;
            start = carried + at + 1;
        }
        buffer.copy_within(start..filled, 0);
        carried = filled - start;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_line_comes_once_and_can_be_found_again() {
        let long = "x".repeat(3 * CHUNK_BYTES);
        let written = ["a", "", &long, "last, with no newline"];
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, written.join("\n")).unwrap();

        let mut read = Vec::new();
        each(file.path(), 0, |origin, line| {
            assert_eq!(line, Some(&origin.read(file.path()).unwrap()[..]));
            assert_eq!(origin.line as usize, read.len() + 1);
            read.push(String::from_utf8(line.unwrap().to_vec()).unwrap());
            ControlFlow::Continue(())
        })
        .unwrap();
        assert_eq!(read, written);
    }
}
