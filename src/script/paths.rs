//! Between the paths that a session recorded and their places in its scratch folders.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use serde_json::Value;

use super::mirror::place_in;
use super::moves::PathMoves;
use super::placed::PlacedFile;
use crate::base::path;
use crate::facts::Project;
use crate::protocol::HookOutput;

/// The keys of a payload, at any depth, whose values are paths.
const PATH_KEYS: &str = "cwd old_cwd new_cwd file_path filePath notebook_path path filenames \
    worktree_path worktreePath trigger_file_path parent_file_path";
const COMMAND_KEY: &str = "command";

/// How code can learn where the project is, and where the home is.
const WAYS_TO_PROJECT: &str = "CLAUDE_PROJECT_DIR cwd pwd PWD toplevel realpath abspath resolve(";
const WAYS_TO_HOME: &str = "HOME expanduser homedir home() Dir.home ~/";

/// Where the recorded session took place.
#[derive(Clone, Copy)]
pub struct RecordedPlaces<'a> {
    pub project: &'a Project,
    /// Empty if it is not known.
    pub home: &'a str,
}

/// What becomes of a payload's path that lies outside the project.
#[derive(Clone, Copy, PartialEq)]
pub enum OutsidePaths {
    /// It stays, for a guard that looks for `/etc` at its start.
    Kept,
    /// It leads to the file that has been placed for it, if any.
    Followed,
}

/// The scratch folders of one session.
pub struct ScratchPaths {
    /// The copy of the project.
    pub tree: PathBuf,
    pub(super) home: PathBuf,
    /// Stands for `/`, for files outside the project.
    pub(super) elsewhere: PathBuf,
    pub(super) placed_elsewhere: BTreeSet<PathBuf>,
    /// Whether the hook's code may compare a path with that of the project, or of the home. If it
    /// cannot, a path that stays as it was recorded gives the truer verdict.
    pub(super) knows_project: bool,
    pub(super) knows_home: bool,
    /// The paths in `/tmp` that the hook's code has had replaced.
    pub(super) tmp_moves: PathMoves,
    /// From the scratch folders to the real ones that they stand for.
    pub(super) to_real: PathMoves,
}

/// The paths of one run, on their way in and out.
pub struct PathMapping<'a> {
    scratch: &'a ScratchPaths,
    recorded: RecordedPlaces<'a>,
    back: PathMoves,
}

pub(super) fn knows_project(code: &str, project: &Path) -> bool {
    names_any(code, WAYS_TO_PROJECT) || code.contains(&*project.to_string_lossy())
}

pub(super) fn knows_home(code: &str) -> bool {
    names_any(code, WAYS_TO_HOME)
}

fn names_any(code: &str, words: &str) -> bool {
    words.split_whitespace().any(|word| code.contains(word))
}

impl ScratchPaths {
    /// Where a recorded file lies: in the tree, if it was in the project or one of its worktrees.
    pub fn place(&self, recorded_path: &str, recorded: RecordedPlaces) -> PathBuf {
        let path = path::normal(recorded_path);
        self.place_beside_hook(&path, recorded)
            .unwrap_or_else(|| place_in(&self.elsewhere, path.as_ref()))
    }

    /// Has the paths of these files lead to their places from now on.
    pub fn expect(&mut self, files: &[PlacedFile], recorded: RecordedPlaces) {
        for file in files {
            let place = self.place(&file.path, recorded);
            if place.starts_with(&self.elsewhere) {
                self.placed_elsewhere.insert(place);
            }
        }
    }

    /// The place of a path within a folder that the hook can know.
    fn place_beside_hook(&self, path: &str, recorded: RecordedPlaces) -> Option<PathBuf> {
        if let Some(inside) = recorded.project.inside(path) {
            return Some(place_in(&self.tree, inside.as_ref()));
        }
        let moved = self.tmp_moves.apply(path);
        if moved != path {
            return Some(moved.into());
        }
        if let Some(moved) = self.tmp_moves.by_start(path) {
            return Some(moved.into());
        }
        if !self.knows_home || recorded.home.is_empty() {
            return None;
        }
        let inside = path::below(path, &path::normal(recorded.home))?;
        Some(place_in(&self.home, inside.as_ref()))
    }
}

impl<'a> PathMapping<'a> {
    pub fn new(scratch: &'a ScratchPaths, recorded: RecordedPlaces<'a>) -> Self {
        Self {
            scratch,
            recorded,
            back: PathMoves::default(),
        }
    }

    /// The path that the script gets for a recorded one. A relative one stays as it is.
    pub fn path(&mut self, recorded_path: &str, outside: OutsidePaths) -> String {
        if !recorded_path.starts_with('/') && !path::has_drive(recorded_path) {
            return recorded_path.into();
        }
        let normal = path::normal(recorded_path);
        let place = self.scratch.place(&normal, self.recorded);
        if place.starts_with(&self.scratch.elsewhere)
            && (outside == OutsidePaths::Kept || !self.scratch.placed_elsewhere.contains(&place))
        {
            return self.scratch.tmp_moves.apply(recorded_path);
        }

        let place = place.to_string_lossy();
        self.back.add(&place, recorded_path);
        let Some(root) = self.recorded.project.root_of(&normal) else {
            return place.into();
        };
        let tree = self.scratch.tree.to_string_lossy();
        self.back.add(&tree, root);
        // A guard may look for `..` in the path, so its spelling is kept where that can be done.
        match recorded_path.strip_prefix(root) {
            Some(rest) if rest.starts_with('/') => format!("{tree}{rest}"),
            _ => place.into(),
        }
    }

    /// The command line, with those folders moved that the hook could compare it with.
    pub fn command(&self, line: &str, cwd: &str) -> String {
        let scratch = self.scratch;
        let project = self.recorded.project;
        let mut moves = scratch.tmp_moves.clone();
        let tree = scratch.tree.to_string_lossy();
        let cwd = path::normal(cwd);
        for root in [project.root_of(&cwd).unwrap_or_default(), &project.root] {
            moves.add(root, if scratch.knows_project { &tree } else { root });
        }
        if scratch.knows_home {
            moves.add(self.recorded.home, &scratch.home.to_string_lossy());
        }
        moves.apply(line)
    }

    /// Maps the paths and command lines of a payload.
    pub fn payload(&mut self, payload: &mut Value, outside: OutsidePaths) {
        let cwd = payload["cwd"].as_str().unwrap_or_default().to_owned();
        self.value(payload, "", &cwd, outside);
    }

    fn value(&mut self, value: &mut Value, key: &str, cwd: &str, outside: OutsidePaths) {
        match value {
            Value::Object(fields) => {
                for (key, field) in fields {
                    self.value(field, key, cwd, outside);
                }
            }
            Value::Array(items) => {
                for item in items {
                    self.value(item, key, cwd, outside);
                }
            }
            Value::String(text) if key == COMMAND_KEY => *text = self.command(text, cwd),
            Value::String(text) if PATH_KEYS.split_whitespace().any(|known| known == key) => {
                *text = self.path(text, outside);
            }
            _ => {}
        }
    }

    /// The way back, which gives each path the spelling that it came in with.
    pub fn into_way_back(mut self) -> WayBack {
        let scratch = self.scratch;
        let tree = scratch.tree.to_string_lossy();
        self.back.add(&tree, &self.recorded.project.root);
        if !self.recorded.home.is_empty() {
            let home = scratch.home.to_string_lossy();
            self.back.add(&home, self.recorded.home);
        }
        self.back.extend(&scratch.to_real);
        WayBack(self.back)
    }
}

/// Turns the scratch paths in a script's output into the recorded ones.
pub struct WayBack(PathMoves);

impl WayBack {
    pub fn restore(&self, output: &mut HookOutput) {
        output.stderr = self.0.apply_anywhere(&output.stderr);
        output.stdout = if output.stdout.trim_start().starts_with('{') {
            self.0.within_json().apply_anywhere(&output.stdout)
        } else {
            self.0.apply_anywhere(&output.stdout)
        };
    }
}
