//! Copies of a session's files that grow with the replay, so that a script cannot see the future.

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use crate::transcript::Session;

pub struct TranscriptCopies<'a> {
    session: &'a Session,
    /// One for each of the session's files, once the first step has been copied.
    files: Vec<GrowingFile>,
    /// The steps before this one are in the copies.
    copied_steps: usize,
}

struct GrowingFile {
    source: File,
    copy: File,
    length: u64,
}

impl<'a> TranscriptCopies<'a> {
    pub fn new(session: &'a Session) -> Self {
        Self {
            session,
            files: Vec::new(),
            copied_steps: 0,
        }
    }

    /// Where the copy of one of the session's files is. The layout is that of today's client.
    pub fn path(&self, file: u32, scratch: &Path) -> PathBuf {
        let main = scratch.join(self.name(0).unwrap_or("session.jsonl".as_ref()));
        if file == 0 {
            return main;
        }
        let subagents = main.with_extension("").join("subagents");
        subagents.join(self.name(file).unwrap_or_default())
    }

    fn name(&self, file: u32) -> Option<&OsStr> {
        self.session.files.get(file as usize)?.file_name()
    }

    /// Appends to each copy what was recorded up to the step, its own record included.
    pub fn grow_to(&mut self, step: u32, scratch: &Path) -> io::Result<()> {
        self.open_all(scratch)?;

        let new_steps = self.session.steps.get(self.copied_steps..=step as usize);
        let mut ends = BTreeMap::new();
        for origin in new_steps.unwrap_or_default().iter().map(|step| step.origin) {
            let end = ends.entry(origin.file as usize).or_insert(0);
            *end = origin.end().max(*end);
        }
        self.copied_steps = self.copied_steps.max(step as usize + 1);

        for (file, end) in ends {
            // A SessionStart before the first line has no record, yet "ends" at 1.
            if let Some(file) = self.files.get_mut(file)
                && end > file.length.max(1)
            {
                let mut missing = file.source.by_ref().take(end - file.length);
                file.length += io::copy(&mut missing, &mut file.copy)?;
            }
        }
        Ok(())
    }

    /// All are opened before the script first runs, so that it cannot put a link in one's place.
    fn open_all(&mut self, scratch: &Path) -> io::Result<()> {
        for (index, source) in (0..).zip(&self.session.files).skip(self.files.len()) {
            let path = self.path(index, scratch);
            if let Some(folder) = path.parent() {
                fs::create_dir_all(folder)?;
            }
            self.files.push(GrowingFile {
                source: File::open(source)?,
                copy: File::create(path)?,
                length: 0,
            });
        }
        Ok(())
    }
}
