//! Inputs of a given size, made from copies of a folder of transcripts.

use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use tempfile::TempDir;
use walkdir::{DirEntry, WalkDir};

pub const MB: u64 = 1_000_000;

/// What stands right before each id in a transcript.
const ID_STARTS: [&str; 4] = ["\"toolu_", "\"uuid\":\"", "\"parentUuid\":\"", "\"msg_"];

pub struct Corpus {
    pub source: PathBuf,
    files: Vec<PathBuf>,
    /// The size of one copy.
    bytes: u64,
    made: TempDir,
}

impl Corpus {
    pub fn new(source: &Path) -> Result<Self> {
        let source = source.canonicalize()?;
        let files: Vec<_> = WalkDir::new(&source)
            .sort_by_file_name()
            .into_iter()
            .flatten()
            .map(DirEntry::into_path)
            .filter(|path| path.extension().is_some_and(|end| end == "jsonl"))
            .collect();
        let bytes = files.iter().map(|file| size_of_file(file)).sum();
        ensure!(bytes > 0, "{} has no transcripts", source.display());

        Ok(Self {
            source,
            files,
            bytes,
            made: tempfile::tempdir()?,
        })
    }

    /// A folder of at least this many bytes. Every call adds to the same one, which never shrinks.
    pub fn many_sessions(&self, bytes: u64) -> Result<PathBuf> {
        let copies = self.made.path().join("copies");
        for copy in 0..bytes.div_ceil(self.bytes) {
            let folder = copies.join(copy.to_string());
            if !folder.exists() {
                self.write_copy(&self.files, &folder, copy)?;
            }
        }
        Ok(copies)
    }

    /// A folder of at least this many bytes, from the largest tenth of the transcripts.
    pub fn large_sessions(&self, bytes: u64) -> Result<PathBuf> {
        let mut by_size = self.files.clone();
        by_size.sort_by_cached_key(|file| size_of_file(file));
        let largest = &by_size[by_size.len() * 9 / 10..];
        let copy_bytes: u64 = largest.iter().map(|file| size_of_file(file)).sum();

        let copies = self.made.path().join("large");
        for copy in 0..bytes.div_ceil(copy_bytes) {
            self.write_copy(largest, &copies.join(copy.to_string()), copy)?;
        }
        Ok(copies)
    }

    /// One transcript of about this many bytes.
    pub fn one_session(&self, bytes: u64) -> Result<PathBuf> {
        let path = self.made.path().join("one.jsonl");
        let mut session = File::create(&path)?;
        for copy in 0..bytes.div_ceil(self.bytes) {
            for file in &self.files {
                writeln!(session, "{}", with_fresh_ids(file, copy)?)?;
            }
        }
        Ok(path)
    }

    fn write_copy(&self, files: &[PathBuf], folder: &Path, copy: u64) -> Result<()> {
        for file in files {
            let target = folder.join(file.strip_prefix(&self.source)?);
            if let Some(parent) = target.parent() {
                fs::create_dir_all(parent)?;
            }
            fs::write(target, with_fresh_ids(file, copy)?)?;
        }
        Ok(())
    }
}

fn size_of_file(file: &Path) -> u64 {
    file.metadata().map_or(0, |metadata| metadata.len())
}

/// The file's text with ids that no other copy has, since dryhook counts a repeated call once.
fn with_fresh_ids(file: &Path, copy: u64) -> Result<String> {
    let mut text = fs::read_to_string(file)?;
    for start in ID_STARTS {
        text = text.replace(start, &format!("{start}{copy}-"));
    }
    Ok(text)
}
