//! The project root: one function for replay and for the live hook.

use std::sync::{Arc, OnceLock};

use crate::base::{git, path};

const CLAUDE_WORKTREES: &str = "/.claude/worktrees/";

/// The project that a session works on.
pub struct Project {
    /// The folder that Claude Code was started in.
    pub start: String,
    /// The user's own command wrappers.
    pub wrappers: Arc<[String]>,
    worktrees: OnceLock<Vec<String>>,
}

impl Project {
    pub fn new(start: &str, wrappers: Arc<[String]>) -> Self {
        Self {
            start: path::normal(start),
            wrappers,
            worktrees: OnceLock::new(),
        }
    }

    /// The path from the root that holds it: a worktree, or else the starting folder. `None` outside the project.
    pub fn inside<'a>(&self, path: &'a str) -> Option<&'a str> {
        if let Some((main, rest)) = path.rsplit_once(CLAUDE_WORKTREES)
            && (path::below(&self.start, main).is_some()
                || path::below(main, &self.start).is_some())
        {
            return Some(rest.split_once('/').map_or("", |(_, inside)| inside));
        }
        let main = self
            .start
            .split_once(CLAUDE_WORKTREES)
            .map(|(main, _)| main);
        let linked = self
            .worktrees
            .get_or_init(|| git::worktrees(&self.start))
            .iter()
            .map(String::as_str);
        let roots = linked.chain([self.start.as_str()]).chain(main);
        roots
            .filter_map(|root| path::below(path, root))
            .min_by_key(|inside| inside.len())
    }

    /// A path as a rule would name it: from the root, from `~/`, or from `//`.
    pub fn name(&self, path: &str, home: &str) -> String {
        match (self.inside(path), path::below(path, &path::normal(home))) {
            (Some(""), _) => ".".into(),
            (Some(inside), _) => inside.into(),
            (_, Some(rest)) if !home.is_empty() => format!("~/{rest}"),
            _ => path.into(),
        }
    }
}
