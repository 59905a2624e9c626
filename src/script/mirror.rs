//! The mirror: a scratch folder that stands for `/`, with copies of the project and of the hook's
//! own files, and links to toolchains, each at its real path.
//!
//! A mirror serves one session after another. Before each, the runner compares it with the real
//! files by their metadata, and so copies only what differs.

use std::collections::{HashMap, VecDeque};
use std::ffi::{OsStr, OsString};
use std::fs::{self, File, Metadata};
use std::io;
use std::path::{Component, Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::platform;
use crate::base::{files, path};

/// What is copied of one folder, from its top down. The rest is linked, and cannot be written.
const MOST_ENTRIES: usize = 60_000;
const MOST_BYTES: u64 = 512 << 20;
const MOST_BYTES_OF_FILE: u64 = 32 << 20;

/// Where tools keep caches among the installed packages. They start empty, to be writable.
const CACHES_AMONG_PACKAGES: [&str; 5] = [".cache", ".tmp", ".vite", ".vite-temp", ".lock"];

/// What a mirror is to hold.
#[derive(Default, Serialize, Deserialize)]
pub struct MirrorPlan {
    pub root: PathBuf,
    /// A folder comes before those inside it.
    pub copies: Vec<MirroredPath>,
    pub links: Vec<MirroredPath>,
    /// Real paths that are left out of a folder that holds them.
    pub withheld: Vec<PathBuf>,
    /// The entries of the folders that hold something withheld, which a runner cannot list.
    pub listed: Vec<PathBuf>,
    /// Places that are to be there, if only as empty folders.
    pub folders: Vec<PathBuf>,
}

#[derive(Serialize, Deserialize)]
pub struct MirroredPath {
    pub real: PathBuf,
    pub place: PathBuf,
}

/// What becomes of a folder's entries.
#[derive(Clone, Copy, PartialEq)]
enum FolderTreatment {
    Copied,
    /// Installed packages are linked.
    Packages,
    /// A build's output has to be written anew, but a hook may be one of its programs. They are
    /// looked for this many folders further down.
    Programs(u8),
    /// Git reads the real objects, and writes new ones here.
    GitObjects,
    Emptied,
}

struct PendingFolder {
    real: PathBuf,
    place: PathBuf,
    treatment: FolderTreatment,
}

/// The making of one of a plan's copies.
struct Copying<'a> {
    plan: &'a MirrorPlan,
    top: &'a Path,
    pending: VecDeque<PendingFolder>,
    entries: usize,
    bytes: u64,
}

/// Where an absolute path lies in a folder that stands for `/`.
pub fn place_in(root: &Path, path: &Path) -> PathBuf {
    let mut place = root.to_owned();
    for part in path.components() {
        if let Component::Normal(name) = part {
            place.push(name);
        }
    }
    place
}

impl MirroredPath {
    /// Whether the other is there already as a part of this one.
    pub fn shows(&self, other: &Self, withheld: &[PathBuf]) -> bool {
        let mut between = withheld.iter().filter(|path| **path != self.real);
        other.place.starts_with(&self.place)
            && !between.any(|path| path.starts_with(&self.real) && other.real.starts_with(path))
    }
}

impl MirrorPlan {
    /// Brings the mirror to this plan, from whatever an earlier session has left in it.
    pub fn carry_out(&self) -> io::Result<()> {
        self.prune(&self.root)?;
        for copy in &self.copies {
            self.make_parent(&copy.place)?;
            Copying::run(self, copy)?;
        }
        for link in &self.links {
            self.make_parent(&link.place)?;
            link_missing(&link.real, &link.place)?;
        }
        for folder in &self.folders {
            make_folder(&self.root, folder)?;
        }
        Ok(())
    }

    fn entries_of(&self, real: &Path) -> Vec<(OsString, Metadata)> {
        if let Ok(entries) = fs::read_dir(real) {
            return entries
                .flatten()
                .filter_map(|entry| Some((entry.file_name(), entry.metadata().ok()?)))
                .collect();
        }
        self.listed
            .iter()
            .filter_map(|path| Some((name_in(real, path)?.into(), path.symlink_metadata().ok()?)))
            .collect()
    }

    fn make_parent(&self, place: &Path) -> io::Result<()> {
        make_folder(&self.root, place.parent().unwrap_or(&self.root))
    }

    /// Removes all but the copies, and the folders that lead to them.
    fn prune(&self, folder: &Path) -> io::Result<()> {
        for entry in fs::read_dir(folder)? {
            let entry = entry?;
            let place = entry.path();
            if self.copies.iter().any(|copy| copy.place == place) {
                continue;
            }
            let mut copies = self.copies.iter();
            if copies.any(|copy| copy.place.starts_with(&place)) && entry.file_type()?.is_dir() {
                self.prune(&place)?;
            } else {
                remove(&place)?;
            }
        }
        Ok(())
    }
}

impl<'a> Copying<'a> {
    fn run(plan: &'a MirrorPlan, copy: &'a MirroredPath) -> io::Result<()> {
        let mut copying = Self {
            plan,
            top: &copy.real,
            pending: VecDeque::new(),
            entries: 0,
            bytes: 0,
        };
        let Ok(source) = copy.real.metadata() else {
            return remove(&copy.place);
        };
        let present = copy.place.symlink_metadata().ok();
        copying.copy(&copy.real, &copy.place, &source, present.as_ref())?;

        while let Some(folder) = copying.pending.pop_front() {
            copying.fill(&folder)?;
        }
        Ok(())
    }

    fn fill(&mut self, folder: &PendingFolder) -> io::Result<()> {
        if folder.treatment == FolderTreatment::GitObjects {
            return borrow_objects(folder);
        }
        let mut present = HashMap::new();
        for entry in fs::read_dir(&folder.place)? {
            let entry = entry?;
            present.insert(entry.file_name(), entry.metadata()?);
        }

        let withheld = self.plan.withheld.iter();
        let withheld: Vec<&OsStr> = withheld
            .filter_map(|path| name_in(&folder.real, path))
            .collect();
        for (name, source) in self.plan.entries_of(&folder.real) {
            if !withheld.contains(&name.as_os_str()) && folder.shows(&name, &source) {
                self.show(folder, &name, &source, present.remove(&name).as_ref())?;
            }
        }

        for name in present.keys() {
            remove(&folder.place.join(name))?;
        }
        Ok(())
    }

    fn show(
        &mut self,
        folder: &PendingFolder,
        name: &OsStr,
        source: &Metadata,
        present: Option<&Metadata>,
    ) -> io::Result<()> {
        let real = folder.real.join(name);
        let place = folder.place.join(name);
        if source.is_symlink() {
            return set_link(&self.target_of(&real)?, &place);
        }
        match folder.treatment {
            FolderTreatment::Copied => self.copy(&real, &place, source, present),
            FolderTreatment::Programs(depth) if source.is_dir() => {
                self.enter(&real, &place, present, FolderTreatment::Programs(depth - 1))
            }
            _ => set_link(&real, &place),
        }
    }

    fn copy(
        &mut self,
        real: &Path,
        place: &Path,
        source: &Metadata,
        present: Option<&Metadata>,
    ) -> io::Result<()> {
        self.entries += 1;
        let is_too_big = source.len() > MOST_BYTES_OF_FILE.min(MOST_BYTES - self.bytes);
        if self.entries > MOST_ENTRIES || (source.is_file() && is_too_big) {
            return set_link(real, place);
        }
        if source.is_dir() {
            return self.enter(real, place, present, treatment_of(real));
        }

        self.bytes = MOST_BYTES.min(self.bytes + source.len());
        if present.is_some_and(|present| is_same_file(source, present)) {
            return Ok(());
        }
        if present.is_some() {
            remove(place)?;
        }
        match self.pointer_to_repository(real) {
            Some(pointer) => fs::write(place, pointer),
            None => copy_file(real, place, source),
        }
    }

    fn enter(
        &mut self,
        real: &Path,
        place: &Path,
        present: Option<&Metadata>,
        treatment: FolderTreatment,
    ) -> io::Result<()> {
        if !present.is_some_and(Metadata::is_dir) {
            remove(place)?;
            fs::create_dir(place)?;
        }
        self.pending.push_back(PendingFolder {
            real: real.into(),
            place: place.into(),
            treatment,
        });
        Ok(())
    }

    /// A link keeps its text, unless that would lead out of the copy and so to nothing.
    fn target_of(&self, link: &Path) -> io::Result<PathBuf> {
        let target = fs::read_link(link)?;
        let folder = link.parent().unwrap_or(link).to_string_lossy();
        let whole = PathBuf::from(path::resolve(&folder, &target.to_string_lossy()));
        Ok(if whole.starts_with(self.top) {
            target
        } else {
            whole
        })
    }

    /// The `.git` file of a worktree, made to name the repository's copy.
    fn pointer_to_repository(&self, real: &Path) -> Option<String> {
        if !real.ends_with(".git") {
            return None;
        }
        let text = fs::read_to_string(real).ok()?;
        let rest = text.strip_prefix("gitdir: /")?;
        Some(format!("gitdir: {}/{rest}", self.plan.root.display()))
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
            FolderTreatment::GitObjects | FolderTreatment::Emptied => false,
        }
    }
}

fn treatment_of(folder: &Path) -> FolderTreatment {
    if folder.ends_with("node_modules") || folder.join("pyvenv.cfg").exists() {
        FolderTreatment::Packages
    } else if folder.ends_with("objects") && folder.with_file_name("HEAD").exists() {
        FolderTreatment::GitObjects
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

fn borrow_objects(folder: &PendingFolder) -> io::Result<()> {
    remove(&folder.place)?;
    fs::create_dir_all(folder.place.join("info"))?;
    fs::create_dir(folder.place.join("pack"))?;
    let alternates = folder.place.join("info/alternates");
    fs::write(alternates, format!("{}\n", folder.real.display()))
}

fn is_same_file(source: &Metadata, copy: &Metadata) -> bool {
    copy.is_file()
        && copy.len() == source.len()
        && copy.permissions() == source.permissions()
        && copy.modified().ok() == source.modified().ok()
}

/// A file that cannot be read is left out.
fn copy_file(real: &Path, place: &Path, source: &Metadata) -> io::Result<()> {
    let Ok(mut original) = File::open(real) else {
        return Ok(());
    };
    let mut copy = File::create_new(place)?;
    io::copy(&mut original, &mut copy)?;
    copy.set_permissions(source.permissions())?;
    copy.set_modified(source.modified()?)
}

fn set_link(target: &Path, place: &Path) -> io::Result<()> {
    if fs::read_link(place).is_ok_and(|present| present == target) {
        return Ok(());
    }
    remove(place)?;
    platform::link(target, place)
}

/// Links the path, or those parts of it that no copy stands for.
fn link_missing(real: &Path, place: &Path) -> io::Result<()> {
    let Ok(present) = place.symlink_metadata() else {
        return platform::link(real, place);
    };
    if present.is_dir() {
        for entry in fs::read_dir(real).into_iter().flatten().flatten() {
            link_missing(&entry.path(), &place.join(entry.file_name()))?;
        }
    }
    Ok(())
}

/// Makes a folder below `root` that can be written to. A link on the way that leads out of `root`
/// becomes a folder of links to the same entries.
pub fn make_folder(root: &Path, folder: &Path) -> io::Result<()> {
    let mut place = root.to_owned();
    for name in folder.strip_prefix(root).map_err(io::Error::other)? {
        place.push(name);
        if place.symlink_metadata().is_ok_and(|found| found.is_dir()) {
            continue;
        }
        let target = place.canonicalize().ok().filter(|target| target.is_dir());
        if target.as_ref().is_some_and(|to| to.starts_with(root)) {
            continue;
        }

        remove(&place)?;
        fs::create_dir(&place)?;
        if let Some(target) = target {
            link_missing(&target, &place)?;
        }
    }
    Ok(())
}

/// Removes whatever is at the place, and follows no link.
pub fn remove(place: &Path) -> io::Result<()> {
    match place.symlink_metadata() {
        Ok(found) if found.is_dir() => fs::remove_dir_all(place),
        Ok(_) => fs::remove_file(place),
        Err(_) => Ok(()),
    }
}
