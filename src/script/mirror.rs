//! The mirror: a scratch folder that stands for `/`, with copies of the project and of the hook's
//! own files, and links to toolchains, each at its real path.
//!
//! A mirror serves one session after another. Before each, the runner fills those folders anew
//! that are no longer as the `survey` wants them.

use std::collections::HashMap;
use std::ffi::OsString;
use std::fs::{self, File, Metadata};
use std::io;
use std::path::{Component, Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::platform;
use super::survey::{FileLooks, Survey, WantedEntry, WantedFolder};

/// What has to be done to a mirror.
#[derive(Default, Serialize, Deserialize)]
pub struct MirrorPlan {
    pub root: PathBuf,
    /// A folder comes before those inside it.
    pub copies: Vec<PlannedCopy>,
    pub links: Vec<MirroredPath>,
    /// Places that are to be there, if only as empty folders.
    pub folders: Vec<PathBuf>,
}

#[derive(Serialize, Deserialize)]
pub struct MirroredPath {
    pub real: PathBuf,
    pub place: PathBuf,
}

#[derive(Serialize, Deserialize)]
pub struct PlannedCopy {
    pub path: MirroredPath,
    top: Option<WantedEntry>,
    to_fill: Vec<WantedFolder>,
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
    /// Plans a copy, by what an earlier session has left in its place.
    pub fn add_copy(&mut self, path: MirroredPath, survey: &Survey) {
        // Filling an outer copy removes what is no part of it.
        let mut earlier = self.copies.iter();
        let to_fill = if earlier.any(|outer| path.place.starts_with(&outer.path.place)) {
            survey.folders().to_vec()
        } else {
            survey.folders_to_fill(&path.place)
        };
        self.copies.push(PlannedCopy {
            path,
            top: survey.top.clone(),
            to_fill,
        });
    }

    pub fn carry_out(&self) -> io::Result<()> {
        self.prune(&self.root)?;
        for copy in &self.copies {
            self.make_parent(&copy.path.place)?;
            self.copy(copy)?;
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

    fn make_parent(&self, place: &Path) -> io::Result<()> {
        make_folder(&self.root, place.parent().unwrap_or(&self.root))
    }

    /// Removes all but the copies, and the folders that lead to them.
    fn prune(&self, folder: &Path) -> io::Result<()> {
        for entry in fs::read_dir(folder)? {
            let entry = entry?;
            let place = entry.path();
            let mut copies = self.copies.iter().map(|copy| &copy.path);
            if copies.clone().any(|copy| copy.place == place) {
                continue;
            }
            if copies.any(|copy| copy.place.starts_with(&place)) && entry.file_type()?.is_dir() {
                self.prune(&place)?;
            } else {
                remove(&place)?;
            }
        }
        Ok(())
    }

    fn copy(&self, copy: &PlannedCopy) -> io::Result<()> {
        let Some(top) = &copy.top else {
            return remove(&copy.path.place);
        };
        let present = copy.path.place.symlink_metadata().ok();
        self.put(top, &copy.path, present.as_ref())?;

        for folder in &copy.to_fill {
            let path = MirroredPath {
                real: folder.below(&copy.path.real),
                place: folder.below(&copy.path.place),
            };
            self.fill(folder, &path)?;
        }
        Ok(())
    }

    fn fill(&self, folder: &WantedFolder, path: &MirroredPath) -> io::Result<()> {
        let mut present = match entries_of(&path.place) {
            // It lies in a folder that was left empty.
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(()),
            present => present?,
        };

        // Root's survey also lists folders that are closed to a runner, which lacks root's powers.
        let is_open = path.real.join(".").exists();
        if is_open {
            for (name, entry) in &folder.entries {
                let inner = MirroredPath {
                    real: path.real.join(name),
                    place: path.place.join(name),
                };
                self.put(entry, &inner, present.remove(name).as_ref())?;
            }
        }
        for name in present.keys() {
            remove(&path.place.join(name))?;
        }

        if is_open {
            // A folder without its seal is only filled again.
            let _ = File::open(&path.place).and_then(|copy| copy.set_modified(folder.seal));
        }
        Ok(())
    }

    fn put(
        &self,
        entry: &WantedEntry,
        path: &MirroredPath,
        present: Option<&Metadata>,
    ) -> io::Result<()> {
        match entry {
            WantedEntry::Folder if present.is_some_and(Metadata::is_dir) => Ok(()),
            WantedEntry::Folder => remove(&path.place).and_then(|()| fs::create_dir(&path.place)),
            WantedEntry::File(_) => update_file(path, present),
            WantedEntry::Link(target) => set_link(target.as_ref(), &path.place),
            WantedEntry::RepositoryPointer => match self.pointer_to_repository(&path.real) {
                Some(pointer) => remove(&path.place).and_then(|()| fs::write(&path.place, pointer)),
                None => update_file(path, present),
            },
            WantedEntry::GitObjects => borrow_objects(path),
        }
    }

    /// The `.git` file of a worktree, made to name the repository's copy.
    fn pointer_to_repository(&self, real: &Path) -> Option<String> {
        let text = fs::read_to_string(real).ok()?;
        let rest = text.strip_prefix("gitdir: /")?;
        Some(format!("gitdir: {}/{rest}", self.root.display()))
    }
}

fn entries_of(folder: &Path) -> io::Result<HashMap<OsString, Metadata>> {
    let mut entries = HashMap::new();
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        entries.insert(entry.file_name(), entry.metadata()?);
    }
    Ok(entries)
}

fn borrow_objects(folder: &MirroredPath) -> io::Result<()> {
    remove(&folder.place)?;
    fs::create_dir_all(folder.place.join("info"))?;
    fs::create_dir(folder.place.join("pack"))?;
    let alternates = folder.place.join("info/alternates");
    fs::write(alternates, format!("{}\n", folder.real.display()))
}

/// A file that has gone since the survey, or cannot be read, is left out.
fn update_file(file: &MirroredPath, present: Option<&Metadata>) -> io::Result<()> {
    let Some(source) = file.real.symlink_metadata().ok().filter(Metadata::is_file) else {
        return remove(&file.place);
    };
    if let Some(present) = present {
        if FileLooks::of(present) == FileLooks::of(&source) {
            return Ok(());
        }
        remove(&file.place)?;
    }

    let Ok(mut original) = File::open(&file.real) else {
        return Ok(());
    };
    let mut copy = File::create_new(&file.place)?;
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

#[cfg(all(test, unix))]
mod tests {
    use std::os::unix::ffi::OsStrExt;
    use std::process::Command;

    use super::*;

    const PROJECT: &str = "mkdir -p src/deep docs node_modules/left .git/objects && \
        echo one > src/a && echo two > src/deep/b && echo three > docs/c && ln -s a src/link && \
        echo main > .git/HEAD && echo key > secret";

    fn run(script: &str, folder: &Path) {
        let mut shell = Command::new("sh");
        shell.args(["-ec", script]).current_dir(folder);
        assert!(shell.status().unwrap().success(), "{script}");
    }

    /// Gives the number of folders that were filled.
    fn reset(root: &Path, real: &Path, survey: &Survey) -> usize {
        let mut plan = MirrorPlan {
            root: root.into(),
            ..MirrorPlan::default()
        };
        let path = MirroredPath {
            real: real.into(),
            place: root.join("home/shop"),
        };
        plan.add_copy(path, survey);
        let plan: MirrorPlan = serde_json::from_value(serde_json::json!(plan)).unwrap();
        plan.carry_out().unwrap();
        plan.copies[0].to_fill.len()
    }

    fn contents(root: &Path) -> Vec<String> {
        let entries = walkdir::WalkDir::new(root).sort_by_file_name().into_iter();
        let paths = entries.map(|entry| entry.unwrap().into_path());
        paths
            .map(|path| {
                let name = path.strip_prefix(root).unwrap();
                let mode = path.symlink_metadata().unwrap().permissions();
                let target = fs::read_link(&path).ok();
                format!("{name:?} {mode:?} {target:?} {:?}", fs::read(&path).ok())
            })
            .collect()
    }

    /// A mirror that was reset after the damage has to equal a new one.
    #[track_caller]
    fn check(damage: &str, folders_filled: usize) {
        let folder = tempfile::tempdir().unwrap();
        let top = folder.path().canonicalize().unwrap();
        run("mkdir real used new", &top);
        let [real, used, new] = ["real", "used", "new"].map(|name| top.join(name));
        run(PROJECT, &real);
        // Not every file system takes such a name.
        let _ = fs::write(real.join(std::ffi::OsStr::from_bytes(b"\xff")), "odd");
        let survey = Survey::of(&real, &[real.join("secret")]);
        reset(&used, &real, &survey);
        reset(&new, &real, &survey);
        let real_before = contents(&real);

        run(damage, &used.join("home/shop"));
        // The repository's folder is filled each time.
        assert_eq!(reset(&used, &real, &survey), 1 + folders_filled);

        assert_eq!(contents(&used), contents(&new));
        assert_eq!(contents(&real), real_before);
        assert!(used.join("home/shop/src/deep/b").is_file());
        assert!(!used.join("home/shop/secret").exists());
    }

    #[test]
    fn only_the_folders_that_a_script_changed_are_filled_again() {
        check("cat src/a > /dev/null", 0);
        check("echo ONE > src/a", 1);
        check("chmod +x src/a", 1);
        check("touch docs/new node_modules/new .git/objects/new", 2);
        check("rm src/link; ln -s deep src/link", 1);
        check("ln src/a ../other; echo ONE > ../other", 1);
        check("rm -r src", 3);
        check("mv src x; mv docs src; mv x docs", 4);
    }

    #[test]
    fn a_link_does_not_pass_for_the_folder_that_it_leads_to() {
        check("mv src moved; ln -s moved src", 3);
        check("rm -r src; ln -s ../../../real/src src", 3);
        check("cd ..; mv shop moved; ln -s moved shop", 5);
        check("cd ../..; mv home moved; ln -s moved home", 5);
    }
}
