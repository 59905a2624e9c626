//! The project that a rule's globs start at: one function for replay and for the live hook.

use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use foldhash::HashMap;

use crate::base::git::{self, Checkout};
use crate::base::path::PathCase;
use crate::base::{files, path};

/// Where Claude Code makes its worktrees. They are known by this path alone, since they are
/// usually gone by the time of a replay.
const CLAUDE_WORKTREES: &str = "/.claude/worktrees/";

/// The project that a session works on.
pub struct Project {
    /// The folder that Claude Code was started in.
    pub start: String,
    /// The folder of the project that holds the rules. It is `start`, or lies above it.
    pub root: String,
    /// It goes by `start`, which the live hook and a transcript both tell.
    pub case: PathCase,
    /// The user's own command wrappers.
    pub wrappers: Arc<[String]>,
    /// Worktrees that the session added, and that may be gone since.
    pub added_worktrees: Vec<String>,
    pub line_keeping: LineKeeping,
    /// `None` if the project is not on this machine.
    on_disk: OnceLock<Option<ProjectOnDisk>>,
}

/// What stays in memory of a command line that was parsed.
#[derive(Clone, Copy, PartialEq)]
pub enum LineKeeping {
    Whole,
    /// Its outline, until a rule needs more. The line is then parsed a second time.
    Outline,
}

struct ProjectOnDisk {
    /// The root's counterpart in each checkout of its repository, and the root without links.
    roots: Vec<String>,
    /// What each path that was asked about is without its links.
    real_paths: Mutex<HashMap<String, String>>,
}

impl Project {
    /// A project whose root is the folder that Claude Code was started in.
    pub fn new(start: &str, wrappers: Arc<[String]>) -> Self {
        Self {
            start: path::normal(start),
            root: path::normal(start),
            case: PathCase::told_by(start),
            wrappers,
            added_worktrees: Vec::new(),
            line_keeping: LineKeeping::Whole,
            on_disk: OnceLock::new(),
        }
    }

    pub fn with_root(self, root: &str) -> Self {
        let root = path::normal(root);
        Self { root, ..self }
    }

    pub fn with_case(self, case: PathCase) -> Self {
        Self { case, ..self }
    }

    pub fn with_worktrees(self, added_worktrees: Vec<String>) -> Self {
        Self {
            added_worktrees,
            ..self
        }
    }

    /// The project of a rule's test, which has nothing to do with what is on this machine.
    pub fn made_up(self) -> Self {
        let on_disk = OnceLock::from(None);
        Self { on_disk, ..self }
    }

    pub fn is_on_disk(&self) -> bool {
        self.on_disk().is_some()
    }

    /// The path from the root, or from its counterpart in a worktree. `None` outside the project.
    pub fn inside<'a>(&self, path: &'a str) -> Option<&'a str> {
        if let Some(inside) = self.inside_claude_worktree(path) {
            return Some(inside);
        }

        // A session that started in a worktree works on its main checkout too.
        let main = claude_worktree(&self.root).and_then(|top| top.split_once(CLAUDE_WORKTREES));
        let on_disk = self.on_disk().into_iter().flat_map(|disk| &disk.roots);
        let roots = on_disk
            .chain(&self.added_worktrees)
            .map(String::as_str)
            .chain([self.root.as_str()])
            .chain(main.map(|(main, _)| main));

        // Roots can lie within each other, and the innermost one counts.
        roots
            .filter_map(|root| self.case.below(path, root))
            .min_by_key(|inside| inside.len())
    }

    fn inside_claude_worktree<'a>(&self, path: &'a str) -> Option<&'a str> {
        let top = claude_worktree(path)?;
        let (main, _name) = top.rsplit_once(CLAUDE_WORKTREES)?;
        let inside = path::below(path, top)?;

        match self.case.below(&self.root, main) {
            Some("") => Some(inside),
            Some(_) if self.root.contains(CLAUDE_WORKTREES) => Some(inside),
            // The project is one folder of its repository, and so one folder of the worktree.
            Some(subfolder) => self.case.below(inside, subfolder),
            None => self.case.below(main, &self.root).and(Some(inside)),
        }
    }

    /// The root, or its counterpart, that holds the path.
    pub fn root_of<'a>(&self, path: &'a str) -> Option<&'a str> {
        let inside = self.inside(path)?;
        Some(path[..path.len() - inside.len()].trim_end_matches('/'))
    }

    /// The worktree that holds the path, of those that are known without the disk.
    pub fn known_worktree(&self, path: &str) -> Option<Checkout> {
        let added = self.added_worktrees.iter().map(String::as_str);
        let holding = added.filter(|top| self.case.below(path, top).is_some());
        let innermost = holding
            .chain(claude_worktree(path))
            .max_by_key(|top| top.len());
        innermost.map(|top| Checkout::linked(top.into()))
    }

    /// The file that a path leads to through symbolic links, if that is another path. The links
    /// are today's.
    pub fn real_path(&self, path: &str) -> Option<String> {
        let known = &self.on_disk()?.real_paths;
        let mut known = known.lock().unwrap_or_else(PoisonError::into_inner);
        if !known.contains_key(path) {
            known.insert(path.into(), without_links(path));
        }
        known.get(path).filter(|real| *real != path).cloned()
    }

    /// A path as a message names it: from the root, from `~/`, or else whole.
    pub fn name(&self, path: &str, home: &str) -> String {
        match (
            self.inside(path),
            self.case.below(path, &path::normal(home)),
        ) {
            (Some(""), _) => ".".into(),
            (Some(inside), _) => inside.into(),
            (_, Some(rest)) if !home.is_empty() => format!("~/{rest}"),
            _ => path.into(),
        }
    }

    fn on_disk(&self) -> Option<&ProjectOnDisk> {
        let on_disk = self.on_disk.get_or_init(|| ProjectOnDisk::at(&self.root));
        on_disk.as_ref()
    }
}

impl ProjectOnDisk {
    fn at(root: &str) -> Option<Self> {
        let real_root = files::real(root).ok()?;
        let mut roots = vec![path::normal(&real_root.to_string_lossy())];

        if let Some(own) = git::checkout(root.as_ref())
            && let Some(main) = git::main_checkout(root.as_ref())
            && let Some(subfolder) = path::below(root, &own.top)
        {
            let main = path::normal(&main.to_string_lossy());
            let tops = git::worktrees(&main).into_iter().chain([main]);
            roots.extend(tops.map(|top| path::resolve(&top, subfolder)));
        }
        Some(Self {
            roots,
            real_paths: Mutex::default(),
        })
    }
}

/// The top of the worktree of Claude Code's that holds the path.
fn claude_worktree(path: &str) -> Option<&str> {
    // Few paths have one, and `contains` is much quicker than `rfind`.
    if !path.contains(CLAUDE_WORKTREES) {
        return None;
    }
    let name = path.rfind(CLAUDE_WORKTREES)? + CLAUDE_WORKTREES.len();
    let end = path[name..].find('/').map_or(path.len(), |at| name + at);
    Some(&path[..end])
}

/// A file that is about to be made has no real path yet, but the folder above it has.
fn without_links(path: &str) -> String {
    let target = files::behind_links(&files::native(path));
    for existing in target.ancestors() {
        if let (Ok(real), Ok(rest)) = (files::real(existing), target.strip_prefix(existing)) {
            return path::normal(&real.join(rest).to_string_lossy());
        }
    }
    path.into()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn paths_are_named_from_the_root_that_holds_them() {
        let worktree = "/shop/.claude/worktrees/fix";
        for (root, path, expected) in [
            ("/shop", "/shop", "."),
            ("/shop", "/shop/src/a.rs", "src/a.rs"),
            ("/shop", "/shop-api/a.rs", "/shop-api/a.rs"),
            ("/shop", "/home/me/.zshrc", "~/.zshrc"),
            ("/shop", "/shop/.claude/worktrees/fix/a.rs", "a.rs"),
            ("/shop", "/b/.claude/worktrees/c", "/b/.claude/worktrees/c"),
            ("/shop/web", "/shop/.claude/worktrees/fix/web/a.js", "a.js"),
            (worktree, "/shop/src/a.rs", "src/a.rs"),
            (r"D:\shop", "/d/shop/a.rs", "a.rs"),
        ] {
            let project = Project::new(root, [].into()).made_up();
            assert_eq!(project.name(path, "/home/me"), expected, "from {root}");
        }
    }

    #[test]
    fn globs_start_at_the_root_wherever_the_session_did() {
        let project = Project::new("/shop/web", [].into()).with_root("/shop");
        assert_eq!(project.inside("/shop/web/gen/a"), Some("web/gen/a"));
    }
}
