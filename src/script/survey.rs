//! What the copy of a real folder is to hold, and where a mirror departs from that.
//!
//! A replay looks at the real files once. Before each session, only the mirror's metadata is read.
//! This runs outside the sandbox, so it opens no file, and follows no link in a mirror.

use std::collections::{HashMap, VecDeque};
use std::ffi::{OsStr, OsString};
use std::fs::{self, Metadata, Permissions};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, SystemTime};

use serde::{Deserialize, Serialize};

use crate::base::{files, path};

/// What is copied of one folder, from its top down. The rest is linked, and cannot be written.
const MOST_ENTRIES: usize = 60_000;
const MOST_BYTES: u64 = 512 << 20;
const MOST_BYTES_OF_FILE: u64 = 32 << 20;

/// Where tools keep caches among the installed packages. They start empty, to be writable.
const CACHES_AMONG_PACKAGES: [&str; 5] = [".cache", ".tmp", ".vite", ".vite-temp", ".lock"];

/// Folders are dated this far back, so that a coarse clock cannot give a change the same time.
const BACKDATING: Duration = Duration::from_secs(3);

/// The surveys that have been made.
#[derive(Default)]
pub struct Surveys(Mutex<HashMap<SurveySubject, Arc<Survey>>>);

#[derive(PartialEq, Eq, Hash)]
struct SurveySubject {
    real: PathBuf,
    withheld: Vec<PathBuf>,
}

/// A real file or folder, and all that its copy is to hold.
pub struct Survey {
    /// `None` if there is no such file.
    pub top: Option<WantedEntry>,
    /// A folder comes before those inside it.
    folders: Vec<WantedFolder>,
}

/// Names are no paths here, because JSON has no path that is not UTF-8.
#[derive(Clone, Serialize, Deserialize)]
pub struct WantedFolder {
    /// From the top of the survey.
    pub path: OsString,
    pub entries: Vec<(OsString, WantedEntry)>,
    /// The time that the copy is given once it is filled. No other folder has it, nor this one in
    /// another survey, and it is lost with any change to the list of entries.
    pub seal: SystemTime,
    /// The index of the folder that holds it.
    parent: Option<usize>,
}

#[derive(Clone, Serialize, Deserialize)]
pub enum WantedEntry {
    Folder,
    /// A runner is not told the looks, and takes them from the file as it copies it.
    File(#[serde(skip)] Option<FileLooks>),
    Link(OsString),
    /// A `.git` file, which has to name the repository's copy.
    RepositoryPointer,
    /// Git reads the real objects, and writes new ones here.
    GitObjects,
}

/// What a file shares with its copy, until one of them is written.
#[derive(Clone, PartialEq)]
pub struct FileLooks {
    length: u64,
    permissions: Permissions,
    modified: Option<SystemTime>,
}

/// What becomes of a folder's entries.
#[derive(Clone, Copy)]
enum FolderTreatment {
    Copied,
    /// Installed packages are linked.
    Packages,
    /// A build's output has to be written anew, but a hook may be one of its programs. They are
    /// looked for this many folders further down.
    Programs(u8),
    Emptied,
}

struct PendingFolder {
    real: PathBuf,
    treatment: FolderTreatment,
    parent: Option<usize>,
}

/// The making of a survey.
struct Surveyor<'a> {
    top: &'a Path,
    withheld: &'a [PathBuf],
    pending: VecDeque<PendingFolder>,
    /// The index of the folder that is being listed.
    current: Option<usize>,
    entries: usize,
    bytes: u64,
}

impl Surveys {
    pub fn of(&self, real: &Path, withheld: &[PathBuf]) -> Arc<Survey> {
        // Hooks differ in what is withheld elsewhere, and can still share the project's survey.
        let inside = withheld.iter().filter(|path| path.starts_with(real));
        let subject = SurveySubject {
            real: real.into(),
            withheld: inside.cloned().collect(),
        };
        let mut surveys = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let survey = surveys.entry(subject);
        Arc::clone(survey.or_insert_with(|| Arc::new(Survey::of(real, withheld))))
    }
}

impl Survey {
    /// The withheld paths are left out of a folder that holds them.
    pub fn of(real: &Path, withheld: &[PathBuf]) -> Self {
        let mut surveyor = Surveyor {
            top: real,
            withheld,
            pending: VecDeque::new(),
            current: None,
            entries: 0,
            bytes: 0,
        };
        let source = real.metadata().ok();
        let top = source.map(|source| surveyor.copy(real, &source));

        let first_seal = SystemTime::now() - BACKDATING;
        let mut folders = Vec::new();
        while let Some(folder) = surveyor.pending.pop_front() {
            surveyor.current = Some(folders.len());
            folders.push(WantedFolder {
                path: folder.real.strip_prefix(real).unwrap_or(real).into(),
                entries: surveyor.list(&folder),
                seal: first_seal + Duration::from_nanos(folders.len() as u64),
                parent: folder.parent,
            });
        }
        Self { top, folders }
    }

    pub fn folders(&self) -> &[WantedFolder] {
        &self.folders
    }

    /// The folders whose copies below this place are missing, or have been changed.
    pub fn folders_to_fill(&self, place: &Path) -> Vec<WantedFolder> {
        let is_reached_without_link = place.canonicalize().is_ok_and(|real| real == place);
        let mut is_there = Vec::with_capacity(self.folders.len());
        let mut due = Vec::new();
        for folder in &self.folders {
            let copy = folder.below(place);
            let is_parent_there = folder
                .parent
                .map_or(is_reached_without_link, |parent| is_there[parent]);
            let mut found = None;
            if is_parent_there {
                found = copy.symlink_metadata().ok().filter(Metadata::is_dir);
            }

            is_there.push(found.is_some());
            if !found.is_some_and(|found| folder.is_intact(&copy, &found)) {
                due.push(folder.clone());
            }
        }
        due
    }
}

impl WantedFolder {
    pub fn below(&self, top: &Path) -> PathBuf {
        if self.path.is_empty() {
            // A final slash would have a link followed.
            return top.into();
        }
        top.join(&self.path)
    }

    fn is_intact(&self, copy: &Path, found: &Metadata) -> bool {
        found.modified().ok() == Some(self.seal)
            && self.entries.iter().all(|(name, entry)| match entry {
                // To put something else in the place of these breaks the seal.
                WantedEntry::Folder | WantedEntry::Link(_) => true,
                WantedEntry::File(looks) => {
                    let found = copy.join(name).symlink_metadata();
                    found.is_ok_and(|found| FileLooks::of(&found) == *looks)
                }
                WantedEntry::RepositoryPointer | WantedEntry::GitObjects => false,
            })
    }
}

impl FileLooks {
    /// `None` for what is no regular file.
    pub fn of(metadata: &Metadata) -> Option<Self> {
        metadata.is_file().then(|| Self {
            length: metadata.len(),
            permissions: metadata.permissions(),
            modified: metadata.modified().ok(),
        })
    }
}

impl Surveyor<'_> {
    fn list(&mut self, folder: &PendingFolder) -> Vec<(OsString, WantedEntry)> {
        let withheld = self.withheld.iter();
        let withheld: Vec<&OsStr> = withheld
            .filter_map(|path| name_in(&folder.real, path))
            .collect();

        let mut entries = Vec::new();
        for entry in fs::read_dir(&folder.real).into_iter().flatten().flatten() {
            let name = entry.file_name();
            if !withheld.contains(&name.as_os_str())
                && let Ok(source) = entry.metadata()
                && folder.shows(&name, &source)
                && let Some(wanted) = self.show(&entry.path(), &source, folder.treatment)
            {
                entries.push((name, wanted));
            }
        }
        entries
    }

    fn show(
        &mut self,
        real: &Path,
        source: &Metadata,
        treatment: FolderTreatment,
    ) -> Option<WantedEntry> {
        if source.is_symlink() {
            return Some(WantedEntry::Link(self.target_of(real)?.into()));
        }
        Some(match treatment {
            FolderTreatment::Copied => self.copy(real, source),
            FolderTreatment::Programs(depth) if source.is_dir() => {
                self.enter(real, FolderTreatment::Programs(depth - 1))
            }
            _ => WantedEntry::Link(real.into()),
        })
    }

    fn copy(&mut self, real: &Path, source: &Metadata) -> WantedEntry {
        self.entries += 1;
        let is_too_big = source.len() > MOST_BYTES_OF_FILE.min(MOST_BYTES - self.bytes);
        if self.entries > MOST_ENTRIES || (source.is_file() && is_too_big) {
            return WantedEntry::Link(real.into());
        }
        if source.is_dir() {
            if real.ends_with("objects") && real.with_file_name("HEAD").exists() {
                return WantedEntry::GitObjects;
            }
            return self.enter(real, treatment_of(real));
        }

        self.bytes = MOST_BYTES.min(self.bytes + source.len());
        if real.ends_with(".git") {
            return WantedEntry::RepositoryPointer;
        }
        WantedEntry::File(FileLooks::of(source))
    }

    fn enter(&mut self, real: &Path, treatment: FolderTreatment) -> WantedEntry {
        self.pending.push_back(PendingFolder {
            real: real.into(),
            treatment,
            parent: self.current,
        });
        WantedEntry::Folder
    }

    /// A link keeps its text, unless that would lead out of the copy and so to nothing.
    fn target_of(&self, link: &Path) -> Option<PathBuf> {
        let target = fs::read_link(link).ok()?;
        let folder = link.parent().unwrap_or(link).to_string_lossy();
        let whole = PathBuf::from(path::resolve(&folder, &target.to_string_lossy()));
        Some(if whole.starts_with(self.top) {
            target
        } else {
            whole
        })
    }
}

impl PendingFolder {
    fn shows(&self, name: &OsStr, source: &Metadata) -> bool {
        // Named pipes, sockets and devices lead to other programs.
        if !(source.is_file() || source.is_dir() || source.is_symlink()) {
            return false;
        }
        match self.treatment {
            FolderTreatment::Copied => true,
            FolderTreatment::Packages => CACHES_AMONG_PACKAGES.iter().all(|cache| name != *cache),
            FolderTreatment::Programs(depth) if source.is_dir() => depth > 0,
            FolderTreatment::Programs(_) => {
                name == ".gitignore" || files::is_executable(&self.real.join(name))
            }
            FolderTreatment::Emptied => false,
        }
    }
}

fn treatment_of(folder: &Path) -> FolderTreatment {
    if folder.ends_with("node_modules") || folder.join("pyvenv.cfg").exists() {
        FolderTreatment::Packages
    } else if folder.ends_with(".claude/worktrees") || folder.ends_with(".git/lfs") {
        FolderTreatment::Emptied
    } else if folder.join("CACHEDIR.TAG").exists() {
        FolderTreatment::Programs(1)
    } else {
        FolderTreatment::Copied
    }
}

/// The path's name, if it lies right in the folder.
fn name_in<'a>(folder: &Path, path: &'a Path) -> Option<&'a OsStr> {
    if path.parent()?.as_os_str() != folder.as_os_str() {
        return None;
    }
    path.file_name()
}
