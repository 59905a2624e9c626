//! Reading and writing the small text files that users own.

use std::fs;
use std::io::{ErrorKind, Read, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use atomic_write_file::AtomicWriteFile;

/// The largest rule, settings or lock file that is read.
pub const MAX_BYTES: u64 = 8 << 20;
/// The byte order mark that Windows editors put first.
pub const BOM: &str = "\u{feff}";

/// The file's text, or `None` if there is no such file.
pub fn read(path: &Path) -> Result<Option<String>> {
    let cannot_read = || format!("cannot read {}", path.display());
    let file = match fs::File::open(path) {
        Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => {
            return Ok(None);
        }
        opened => opened.with_context(cannot_read)?,
    };
    let mut bytes = Vec::with_capacity(8192);
    file.take(MAX_BYTES + 1)
        .read_to_end(&mut bytes)
        .with_context(cannot_read)?;
    ensure!(
        bytes.len() as u64 <= MAX_BYTES,
        "{} is larger than the limit of {} MiB",
        path.display(),
        MAX_BYTES >> 20
    );
    String::from_utf8(bytes)
        .map(Some)
        .with_context(|| format!("{} is not UTF-8; save it as UTF-8", path.display()))
}

/// The text of a file that must exist.
pub fn read_existing(path: &Path) -> Result<String> {
    read(path)?.with_context(|| format!("{} does not exist", path.display()))
}

/// The text without a byte order mark.
pub fn without_bom(text: &str) -> &str {
    text.strip_prefix(BOM).unwrap_or(text)
}

/// The text with plain line ends and no byte order mark.
pub fn plain(text: &str) -> String {
    without_bom(text).replace("\r\n", "\n")
}

/// Plain text with the line ends and byte order mark of `model`.
pub fn styled_like(plain: &str, model: &str) -> String {
    let bom = if model.starts_with(BOM) { BOM } else { "" };
    bom.to_owned() + &plain.replace('\n', if model.contains("\r\n") { "\r\n" } else { "\n" })
}

/// Replaces the file all at once. A symlink stays a symlink, and the file keeps its mode.
pub fn write(path: &Path, text: &str) -> Result<()> {
    let write = || {
        let target = behind_links(path);
        if let Some(folder) = target.parent() {
            fs::create_dir_all(folder)?;
        }
        let mut file = AtomicWriteFile::open(target)?;
        file.write_all(text.as_bytes())?;
        file.commit()
    };
    write().with_context(|| format!("cannot write {}", path.display()))
}

/// Follows links by hand, since the last one may point at a file that is not there yet.
pub fn behind_links(path: &Path) -> PathBuf {
    let hop = |path: &PathBuf| Some(path.parent()?.join(fs::read_link(path).ok()?));
    std::iter::successors(Some(path.to_owned()), hop)
        .take(40)
        .last()
        .unwrap_or_default()
}

/// The entries of a folder in name order; none if it cannot be listed.
pub fn entries(folder: &Path) -> Vec<PathBuf> {
    let mut paths: Vec<_> = fs::read_dir(folder)
        .into_iter()
        .flatten()
        .flatten()
        .map(|entry| entry.path())
        .collect();
    paths.sort();
    paths
}

/// The file's name without its extension.
pub fn stem(path: &Path) -> String {
    path.file_stem()
        .unwrap_or_default()
        .to_string_lossy()
        .into_owned()
}

/// The line and column, from 1, of a byte offset.
pub fn position(text: &str, offset: usize) -> (usize, usize) {
    let before = &text[..text.floor_char_boundary(offset)];
    (
        before.matches('\n').count() + 1,
        before
            .rsplit('\n')
            .next()
            .unwrap_or_default()
            .chars()
            .count()
            + 1,
    )
}

/// Whether the file can be started as a program. Only Unix has a mode for that.
pub fn is_executable(path: &Path) -> bool {
    #[cfg(unix)]
    return path.metadata().is_ok_and(|file| {
        file.is_file() && std::os::unix::fs::PermissionsExt::mode(&file.permissions()) & 0o111 != 0
    });
    #[cfg(not(unix))]
    path.is_file()
}

/// Writes a new file, as a program if it starts with `#!`. It never replaces one.
pub fn create(path: &Path, text: &str) -> Result<()> {
    let create = || {
        path.parent().map(fs::create_dir_all).transpose()?;
        let mut options = fs::OpenOptions::new();
        #[cfg(unix)]
        std::os::unix::fs::OpenOptionsExt::mode(
            &mut options,
            if text.starts_with("#!") { 0o777 } else { 0o666 },
        );
        options
            .write(true)
            .create_new(true)
            .open(path)?
            .write_all(text.as_bytes())
    };
    create().with_context(|| format!("cannot create {}", path.display()))
}

/// The program of this name on PATH.
pub fn on_path(name: &str) -> Option<PathBuf> {
    let name = format!("{name}{}", std::env::consts::EXE_SUFFIX);
    std::env::split_paths(&std::env::var_os("PATH")?)
        .map(|folder| folder.join(&name))
        .find(|path| is_executable(path))
}
