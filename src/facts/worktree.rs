//! The worktrees that a command line adds.

use super::{Branch, Untold};
use crate::base::path;
use crate::shell::{Command, Word};

/// What `git worktree add` makes.
#[derive(Clone, Debug, PartialEq)]
pub struct AddedWorktree {
    pub top: String,
    pub branch: Branch,
}

impl AddedWorktree {
    pub fn by(command: &Command) -> Option<Self> {
        if command.program() != "git" {
            return None;
        }
        let words = command.args();
        let mut pairs = words.windows(2);
        let at = pairs.position(|pair| pair[0].text == "worktree" && pair[1].text == "add")?;

        let mut branch = None;
        let mut operands = Vec::new();
        let mut rest = words[at + 2..].iter();
        while let Some(word) = rest.next() {
            match word.text.as_str() {
                "-b" | "-B" => branch = rest.next().map(named),
                "-d" | "--detach" => branch = Some(Branch::None),
                "--reason" => {
                    rest.next();
                }
                flag if flag.starts_with('-') => {}
                _ => operands.push(word),
            }
        }

        let folder = operands.first().filter(|folder| !folder.is_unknown)?;
        let top = folder.path_from(&command.cwd);
        // With no branch named, git makes one that is called like the folder.
        let branch = branch.or(operands.get(1).copied().map(named));
        let branch = branch.unwrap_or_else(|| Branch::Named(path::name(&top).into()));
        Some(Self { top, branch })
    }
}

fn named(word: &Word) -> Branch {
    if word.is_unknown {
        Branch::Unknown(Untold::ByCommand)
    } else {
        Branch::Named(word.text.as_str().into())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::shell::{self, Env};

    #[test]
    fn the_folder_and_the_branch() {
        for (command, top, branch) in [
            ("git worktree add ../fix", "/fix", Some("fix")),
            (
                "git worktree add -b feat trees/a main",
                "/shop/trees/a",
                Some("feat"),
            ),
            (
                "git worktree add trees/a -b feat",
                "/shop/trees/a",
                Some("feat"),
            ),
            (
                "git -C api worktree add -f a main",
                "/shop/api/a",
                Some("main"),
            ),
            ("git worktree add --detach a main", "/shop/a", None),
        ] {
            let env = Env {
                cwd: "/shop",
                ..Env::default()
            };
            let added = AddedWorktree::by(&shell::analyse(command, &env).commands[0]).unwrap();
            assert_eq!(added.top, top, "{command}");
            assert_eq!(added.branch, branch.into(), "{command}");
        }
    }
}
