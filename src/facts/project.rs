//! The project root: one function for replay and for the live hook.

use std::sync::{Arc, OnceLock};

use crate::base::{git, path};

/// Where Claude Code makes its worktrees. They are known by this path alone, since they are
/// usually gone by the time of a replay.
const CLAUDE_WORKTREES: &str = "/.claude/worktrees/";

/// The project that a session works on.
pub struct Project {
    /// The folder that Claude Code was started in.
    pub start: String,
    /// The user's own command wrappers.
    pub wrappers: Arc<[String]>,
    /// The linked worktrees that git lists today.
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

    /// The path from the root that holds it: a worktree, or else the starting folder. `None`
    /// outside the project.
    pub fn inside<'a>(&self, path: &'a str) -> Option<&'a str> {
        if let Some(inside) = self.inside_claude_worktree(path) {
            return Some(inside);
        }

        let linked = self.worktrees.get_or_init(|| git::worktrees(&self.start));
        // A session that started in a worktree works on its main checkout too.
        let main = self.start.split_once(CLAUDE_WORKTREES);
        let roots = linked
            .iter()
            .map(String::as_str)
            .chain([self.start.as_str()])
            .chain(main.map(|(main, _)| main));

        // Roots can lie within each other, and the innermost one counts.
        roots
            .filter_map(|root| path::below(path, root))
            .min_by_key(|inside| inside.len())
    }

    fn inside_claude_worktree<'a>(&self, path: &'a str) -> Option<&'a str> {
        let (main, rest) = path.rsplit_once(CLAUDE_WORKTREES)?;
        let is_ours =
            path::below(&self.start, main).is_some() || path::below(main, &self.start).is_some();
        let inside = rest.split_once('/').map_or("", |(_name, inside)| inside);
        is_ours.then_some(inside)
    }

    /// The root that holds the path.
    pub fn root_of<'a>(&self, path: &'a str) -> Option<&'a str> {
        let inside = self.inside(path)?;
        Some(path[..path.len() - inside.len()].trim_end_matches('/'))
    }

    /// A path as a message names it: from the root, from `~/`, or else whole.
    pub fn name(&self, path: &str, home: &str) -> String {
        match (self.inside(path), path::below(path, &path::normal(home))) {
            (Some(""), _) => ".".into(),
            (Some(inside), _) => inside.into(),
            (_, Some(rest)) if !home.is_empty() => format!("~/{rest}"),
            _ => path.into(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn paths_are_named_from_the_root_that_holds_them() {
        let worktree = "/shop/.claude/worktrees/fix";
        for (start, path, expected) in [
            ("/shop", "/shop", "."),
            ("/shop", "/shop/src/a.rs", "src/a.rs"),
            ("/shop", "/shop-api/a.rs", "/shop-api/a.rs"),
            ("/shop", "/home/me/.zshrc", "~/.zshrc"),
            ("/shop", "/shop/.claude/worktrees/fix/a.rs", "a.rs"),
            ("/shop", "/b/.claude/worktrees/c", "/b/.claude/worktrees/c"),
            (worktree, "/shop/src/a.rs", "src/a.rs"),
            (r"D:\shop", "/d/shop/a.rs", "a.rs"),
        ] {
            let project = Project::new(start, [].into());
            assert_eq!(project.name(path, "/home/me"), expected, "from {start}");
        }
    }
}
