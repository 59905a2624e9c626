//! Reading and writing the small text files that users own.

use std::borrow::Cow;
use std::env;
use std::fs::{self, File, OpenOptions};
use std::io::{self, ErrorKind, Read, Write};
#[cfg(unix)]
use std::os::unix::fs::PermissionsExt;
use std::path::{MAIN_SEPARATOR, Path, PathBuf};

use anyhow::{Context, Result, ensure};
use atomic_write_file::AtomicWriteFile;

/// The largest file that is read.
pub const MAX_BYTES: u64 = 8 << 20;
/// The byte order mark that Windows editors put first.
pub const BOM: &str = "\u{feff}";
/// Room for most files, so that one read gets them without first asking for their size.
const USUAL_BYTES: usize = 8192;
/// The most links that are followed in a row, since links may form a circle.
const MAX_LINKS: usize = 39;

/// The file's text, or `None` if there is no such file.
pub fn read(path: &Path) -> Result<Option<String>> {
    let shown = path.display();
    let Some(bytes) = read_bytes(path).with_context(|| format!("cannot read {shown}"))? else {
        return Ok(None);
    };

    ensure!(
        bytes.len() as u64 <= MAX_BYTES,
        "{shown} is larger than the limit of {} MiB",
        MAX_BYTES >> 20
    );
    let text = String::from_utf8(bytes)
        .with_context(|| format!("{shown} is not UTF-8; save it as UTF-8"))?;
    Ok(Some(text))
}

/// Reads up to one byte more than the limit, which is enough to tell that a file is over it.
fn read_bytes(path: &Path) -> io::Result<Option<Vec<u8>>> {
    let file = match File::open(path) {
        Ok(file) => file,
        Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => {
            return Ok(None);
        }
        Err(error) => return Err(error),
    };

    let mut bytes = Vec::with_capacity(USUAL_BYTES);
    file.take(MAX_BYTES + 1).read_to_end(&mut bytes)?;
    Ok(Some(bytes))
}

/// The text of a file that must exist.
pub fn read_existing(path: &Path) -> Result<String> {
    read(path)?.with_context(|| format!("{} does not exist", path.display()))
}

/// Replaces the file all at once. A symlink stays a symlink, and the file keeps its mode. A
/// read-only file is refused.
pub fn write(path: &Path, text: &str) -> Result<()> {
    StagedWrite::new(path, text)?.commit()
}

/// A file's new text, which is on the disk but not yet in its place. Dropping it changes nothing.
pub struct StagedWrite {
    path: PathBuf,
    file: AtomicWriteFile,
}

impl StagedWrite {
    pub fn new(path: &Path, text: &str) -> Result<Self> {
        ensure_writable(path)?;
        let file = write_beside(&behind_links(path), text)
            .with_context(|| format!("cannot write {}", path.display()))?;
        let path = path.to_owned();
        Ok(Self { path, file })
    }

    pub fn commit(self) -> Result<()> {
        let committed = self.file.commit();
        committed.with_context(|| format!("cannot write {}", self.path.display()))
    }
}

fn write_beside(path: &Path, text: &str) -> io::Result<AtomicWriteFile> {
    create_parent(path)?;
    let mut file = AtomicWriteFile::open(path)?;
    file.write_all(text.as_bytes())?;
    Ok(file)
}

/// Fails for a read-only file. The system lets anybody replace or delete one who may write to its
/// folder.
pub fn ensure_writable(path: &Path) -> Result<()> {
    let Ok(about) = path.metadata() else {
        return Ok(());
    };
    // The mode speaks for root too, whom nothing stops. Opening tells of another owner's file.
    let is_read_only = about.permissions().readonly() || (about.is_file() && is_denied(path));
    ensure!(
        !is_read_only,
        "{} is read-only; make it writable first",
        path.display()
    );
    Ok(())
}

fn is_denied(path: &Path) -> bool {
    let opened = OpenOptions::new().write(true).open(path);
    opened.is_err_and(|error| error.kind() == ErrorKind::PermissionDenied)
}

/// Writes a new file, as a program if it starts with `#!`. It never replaces one, and the file is
/// there whole or not at all.
pub fn create(path: &Path, text: &str) -> Result<()> {
    write_new(path, text).with_context(|| format!("cannot create {}", path.display()))
}

fn write_new(path: &Path, text: &str) -> io::Result<()> {
    create_parent(path)?;

    let mut file = builder_for(text).tempfile_in(path.parent().unwrap_or(Path::new(".")))?;
    file.as_file_mut().write_all(text.as_bytes())?;
    Ok(file.into_temp_path().persist_noclobber(path)?)
}

#[cfg(unix)]
fn builder_for(text: &str) -> tempfile::Builder<'static, 'static> {
    // The user's umask narrows these modes.
    let mode = if text.starts_with("#!") { 0o777 } else { 0o666 };
    let mut builder = tempfile::Builder::new();
    builder.permissions(fs::Permissions::from_mode(mode));
    builder
}

#[cfg(not(unix))]
fn builder_for(_: &str) -> tempfile::Builder<'static, 'static> {
    tempfile::Builder::new()
}

/// The path as this system opens it. Rules see `D:\shop` as `/d/shop`, which Windows cannot find.
pub fn native(path: &(impl AsRef<Path> + ?Sized)) -> Cow<'_, Path> {
    let path = path.as_ref();
    if cfg!(windows)
        && let Some(with_drive) = path.to_str().and_then(with_drive_letter)
    {
        return Cow::Owned(with_drive.into());
    }
    path.into()
}

fn with_drive_letter(path: &str) -> Option<String> {
    let below_root = path.strip_prefix('/')?;
    let (drive, rest) = below_root.split_once('/').unwrap_or((below_root, ""));
    let is_drive = matches!(drive.as_bytes(), [letter] if letter.is_ascii_alphabetic());
    is_drive.then(|| format!("{}:\\{}", drive.to_uppercase(), rest.replace('/', "\\")))
}

/// The absolute path without links, spelled as a person or a transcript would.
pub fn real(path: &(impl AsRef<Path> + ?Sized)) -> io::Result<PathBuf> {
    let real = native(path).canonicalize()?;
    if cfg!(windows)
        && let Some(usual) = real.to_str().and_then(without_verbatim_prefix)
    {
        return Ok(usual.into());
    }
    Ok(real)
}

fn without_verbatim_prefix(path: &str) -> Option<String> {
    let rest = path.strip_prefix(r"\\?\")?;
    match rest.strip_prefix(r"UNC\") {
        Some(share) => Some(format!(r"\\{share}")),
        None => super::path::has_drive(rest).then(|| rest.into()),
    }
}

/// The path with `/` between its parts, as it reads the same on every system.
pub fn with_slashes(path: &Path) -> String {
    path.to_string_lossy().replace(MAIN_SEPARATOR, "/")
}

/// Whether both paths lead to one file or folder, which need not exist if they are spelled alike.
pub fn is_same(a: &Path, b: &Path) -> bool {
    a == b || matches!((a.canonicalize(), b.canonicalize()), (Ok(a), Ok(b)) if a == b)
}

fn create_parent(path: &Path) -> io::Result<()> {
    match path.parent() {
        Some(folder) => fs::create_dir_all(folder),
        None => Ok(()),
    }
}

/// The file that a chain of symlinks ends at. They are followed by hand, since the last one may
/// point at a file that is not there yet.
pub fn behind_links(path: &Path) -> PathBuf {
    let mut path = path.to_owned();
    for _ in 0..MAX_LINKS {
        match link_target(&path) {
            Some(target) => path = target,
            None => break,
        }
    }
    path
}

fn link_target(link: &Path) -> Option<PathBuf> {
    let folder = link.parent()?;
    Some(folder.join(fs::read_link(link).ok()?))
}

/// The entries of a folder in name order; none if it cannot be listed.
pub fn entries(folder: &Path) -> Vec<PathBuf> {
    let Ok(listing) = fs::read_dir(folder) else {
        return Vec::new();
    };
    let mut paths: Vec<_> = listing.flatten().map(|entry| entry.path()).collect();
    paths.sort();
    paths
}

/// The file's name without its extension.
pub fn stem(path: &Path) -> String {
    let stem = path.file_stem().unwrap_or_default();
    stem.to_string_lossy().into_owned()
}

/// Whether the file can be started as a program.
#[cfg(unix)]
pub fn is_executable(path: &Path) -> bool {
    path.metadata()
        .is_ok_and(|file| file.is_file() && file.permissions().mode() & 0o111 != 0)
}

/// Whether the file can be started as a program. Only Unix has a mode for that.
#[cfg(not(unix))]
pub fn is_executable(path: &Path) -> bool {
    path.is_file()
}

/// The program of this name on PATH.
pub fn on_path(name: &str) -> Option<PathBuf> {
    let file_name = format!("{name}{}", env::consts::EXE_SUFFIX);
    env::split_paths(&env::var_os("PATH")?)
        .map(|folder| folder.join(&file_name))
        .find(|path| is_executable(path))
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
    let line_end = if model.contains("\r\n") { "\r\n" } else { "\n" };
    format!("{bom}{}", plain.replace('\n', line_end))
}

/// A place in a text. Both numbers start at 1, and columns count characters.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct TextPosition {
    pub line: usize,
    pub column: usize,
}

/// Where a byte offset is.
pub fn position(text: &str, offset: usize) -> TextPosition {
    let before = &text[..text.floor_char_boundary(offset)];
    let line_start = before.rfind('\n').map_or(0, |line_break| line_break + 1);

    let line = line_breaks(before) + 1;
    let column = before[line_start..].chars().count() + 1;
    TextPosition { line, column }
}

pub fn line_breaks(text: &str) -> usize {
    memchr::memchr_iter(b'\n', text.as_bytes()).count()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_gets_its_style_back() {
        for text in ["a\nb\n", "a\r\nb\r\n", "\u{feff}a\r\nb\r\n"] {
            assert_eq!(plain(text), "a\nb\n");
            assert_eq!(styled_like("a\nb\n", text), text);
        }
    }

    #[test]
    fn a_folder_of_one_letter_stands_for_a_drive() {
        for (path, expected) in [
            ("/d/my shop/a.rs", Some(r"D:\my shop\a.rs")),
            ("/c", Some(r"C:\")),
            ("/tmp/a", None),
            ("/1/a", None),
            ("d/a", None),
        ] {
            assert_eq!(with_drive_letter(path).as_deref(), expected, "{path}");
        }
    }

    #[test]
    fn a_verbatim_path_gets_its_usual_spelling() {
        for (path, expected) in [
            (r"\\?\C:\shop", Some(r"C:\shop")),
            (r"\\?\UNC\nas\code", Some(r"\\nas\code")),
            (r"\\?\Volume{1}\shop", None),
        ] {
            assert_eq!(without_verbatim_prefix(path).as_deref(), expected, "{path}");
        }
    }

    #[test]
    fn positions_count_lines_and_characters() {
        for (offset, line, column) in [(0, 1, 1), (3, 2, 1), (4, 2, 1), (99, 2, 3)] {
            let expected = TextPosition { line, column };
            assert_eq!(position("ab\néc", offset), expected, "offset {offset}");
        }
    }
}
