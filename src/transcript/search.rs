//! Finds transcript files: named ones, those of this project, or all.

use std::collections::BTreeSet;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use foldhash::HashSet;
use walkdir::WalkDir;

use super::group::{SessionFiles, group, is_agent_file};
use super::head::first_field;
use crate::base::{files, git, parallel, path};
use crate::places::Places;

/// Claude Code cuts a longer name, and adds a hash.
const MAX_FOLDER_NAME: usize = 200;

/// Where to look for sessions.
#[derive(Clone, Debug)]
pub enum Search {
    Paths(Vec<PathBuf>),
    /// The current project and its worktrees.
    Project,
    All,
}

impl Search {
    /// The files and folders that are searched.
    pub fn roots(&self, places: &Places) -> Vec<PathBuf> {
        match self {
            Self::Paths(paths) => paths.clone(),
            Self::All => vec![all_projects(places)],
            Self::Project => Checkouts::of(places).session_folders(places),
        }
    }

    /// The sessions, oldest first, so that an original comes before the forks that repeat it.
    pub fn sources(&self, places: &Places) -> Result<Vec<SessionFiles>> {
        let mut wanted = HashSet::default();
        let mut named = BTreeSet::new();
        for root in self.roots(places) {
            match files::real(&root) {
                Ok(folder) if folder.is_dir() => wanted.extend(transcripts_below(&folder)),
                Ok(file) => {
                    named.insert(file);
                }
                Err(error) if matches!(self, Self::Paths(_)) => {
                    return Err(error).with_context(|| format!("cannot read {}", root.display()));
                }
                // A project that has no sessions yet has no folder either.
                Err(_) => {}
            }
        }

        let neighbours = agent_files_near(&named);
        wanted.extend(named);
        let sessions = group(&wanted, &neighbours);
        match self {
            Self::Project => Ok(Checkouts::of(places).keep_own(sessions)),
            Self::Paths(_) | Self::All => Ok(sessions),
        }
    }
}

impl SessionFiles {
    /// The session whose main file this is.
    pub fn of(file: &Path, places: &Places) -> Result<Self> {
        let sessions = Search::Paths(vec![file.to_owned()]).sources(places)?;
        let first = sessions.into_iter().next();
        first.with_context(|| format!("{} is not a transcript", file.display()))
    }
}

/// The name of the folder in which Claude Code keeps the sessions that began in `cwd`, up to its
/// length limit.
pub fn folder_name(cwd: &str) -> String {
    // Claude Code replaces each UTF-16 unit, so an emoji becomes two dashes.
    cwd.encode_utf16()
        .map(|unit| char::from_u32(unit.into()).filter(char::is_ascii_alphanumeric))
        .map(|plain| plain.unwrap_or('-'))
        .take(MAX_FOLDER_NAME)
        .collect()
}

fn all_projects(places: &Places) -> PathBuf {
    places.claude.join("projects")
}

/// The project's root first, then those of its worktrees.
struct Checkouts(Vec<String>);

impl Checkouts {
    fn of(places: &Places) -> Self {
        let project = places.project.to_string_lossy().into_owned();
        let mut roots = vec![project];
        for top in git::worktrees(&roots[0]) {
            roots.push(files::native(&top).to_string_lossy().into_owned());
        }
        Self(roots)
    }

    /// The folders that hold sessions of the project, also ones that began in a subfolder.
    fn session_folders(&self, places: &Places) -> Vec<PathBuf> {
        let all = all_projects(places);
        let own_names: Vec<String> = self.0.iter().map(|root| folder_name(root)).collect();
        let mut folders = BTreeSet::from([all.join(&own_names[0])]);

        for folder in files::entries(&all) {
            let name = folder.file_name().unwrap_or_default();
            if own_names.iter().any(|own| may_lie_below(name, own))
                && transcripts_in(&folder).any(|file| self.own_session(&file, name))
            {
                folders.insert(folder);
            }
        }
        folders.into_iter().collect()
    }

    fn keep_own(&self, sessions: Vec<SessionFiles>) -> Vec<SessionFiles> {
        let are_own = parallel::map(&sessions, |session| {
            let file = &session.files[0];
            project_folder_name(file).is_none_or(|folder| self.own_session(file, folder))
        });
        let judged = sessions.into_iter().zip(are_own);
        judged
            .filter_map(|(session, is_own)| is_own.then_some(session))
            .collect()
    }

    /// Different paths can get one folder name, as `shop-api` and `shop/api` do, so the session
    /// itself has to tell.
    fn own_session(&self, file: &Path, folder: &OsStr) -> bool {
        let is_own_folder = self.0.iter().any(|root| *folder == *folder_name(root));
        let Some(cwd) = first_field(file, "cwd") else {
            return is_own_folder;
        };

        let normal_cwd = path::normal(&cwd);
        let mut roots = self.0.iter().map(|root| path::normal(root));
        if roots.any(|root| path::below(&normal_cwd, &root).is_some()) {
            return true;
        }

        // A project that was moved with its sessions has a folder that their paths do not explain.
        let explains_folder = Path::new(&cwd)
            .ancestors()
            .any(|began| *folder == *folder_name(&began.to_string_lossy()));
        is_own_folder && !explains_folder
    }
}

/// Whether a folder's name starts with a project's. Case is ignored, since on Windows some
/// terminals start Claude Code in `c:` and others in `C:`.
fn may_lie_below(name: &OsStr, project_name: &str) -> bool {
    let start = name.as_encoded_bytes().get(..project_name.len());
    start.is_some_and(|start| start.eq_ignore_ascii_case(project_name.as_bytes()))
}

/// The name of the folder under `projects` that holds the file.
fn project_folder_name(file: &Path) -> Option<&OsStr> {
    file.ancestors()
        .find(|folder| folder.parent().is_some_and(|all| all.ends_with("projects")))?
        .file_name()
}

/// The subagent files that may belong to the named files, in any layout that a client has used.
fn agent_files_near(named: &BTreeSet<PathBuf>) -> HashSet<PathBuf> {
    let mut near = HashSet::default();
    let folders: BTreeSet<&Path> = named.iter().filter_map(|file| file.parent()).collect();
    for folder in folders {
        near.extend(transcripts_in(folder));
        near.extend(transcripts_in(&folder.join("subagents")));
    }
    for file in named {
        near.extend(transcripts_below(&file.with_extension("")));
    }

    near.retain(|file| is_agent_file(file));
    near
}

fn transcripts_in(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    transcripts(WalkDir::new(folder).max_depth(1))
}

fn transcripts_below(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    transcripts(WalkDir::new(folder))
}

fn transcripts(walk: WalkDir) -> impl Iterator<Item = PathBuf> {
    let entries = walk.min_depth(1).follow_links(true).into_iter();
    // A workflow's journal lies among the transcripts, but is none.
    entries
        .filter_map(transcript_path)
        .filter(|path| !path.ends_with("journal.jsonl"))
}

fn transcript_path(entry: walkdir::Result<walkdir::DirEntry>) -> Option<PathBuf> {
    match entry {
        Ok(entry) if entry.path().extension() == Some("jsonl".as_ref()) => Some(entry.into_path()),
        // What cannot be opened is passed on, so that reading it reports the cause.
        Err(error) if error.depth() > 0 && error.io_error().is_some() => {
            error.path().map(Path::to_owned)
        }
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn folders_are_named_as_claude_code_names_them() {
        assert_eq!(folder_name("/home/me/my.shop"), "-home-me-my-shop");
        assert_eq!(folder_name(r"D:\é😀"), "D-----");
        assert_eq!(folder_name(&"a".repeat(300)).len(), MAX_FOLDER_NAME);
    }
}
