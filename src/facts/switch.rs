//! The changes of branch that a command line makes.

use crate::base::path;
use crate::base::words::listed;
use crate::shell::Command;
use crate::shell::options::Args;

/// With one of these, `git checkout` restores files.
const RESTORING_FLAGS: &str = "-- --ours --theirs -p --patch";

/// A change of branch.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum BranchSwitch<'a> {
    To(&'a str),
    Detach,
    /// The line does not tell to which branch.
    Unknown,
}

impl<'a> BranchSwitch<'a> {
    /// Where the commands end up; `None` if that is where they began.
    pub fn after(commands: impl Iterator<Item = &'a Command>) -> Option<Self> {
        let mut current = None;
        // What `-` stands for. Before the line's own first switch, that cannot be told.
        let mut previous = Some(Self::Unknown);
        for switch in commands.filter_map(Self::by) {
            let next = match switch {
                Self::To("-" | "@{-1}") => previous,
                Self::To(name) if name.starts_with("@{") => Some(Self::Unknown),
                _ => Some(switch),
            };
            previous = current;
            current = next;
        }
        current
    }

    pub fn by(command: &'a Command) -> Option<Self> {
        let args = Args::of(&command.words);
        match command.program() {
            "git" => Self::by_git(args),
            "gh" => {
                let subcommands = args.operands().take(2).map(|word| &word.text);
                subcommands.eq(["pr", "checkout"]).then_some(Self::Unknown)
            }
            _ => None,
        }
    }

    fn by_git(mut args: Args<'a>) -> Option<Self> {
        let subcommand = args.by_ref().find_map(|arg| arg.operand())?.text.as_str();
        let mut words = args.rest.iter();
        let restores = words.any(|word| listed(RESTORING_FLAGS, &word.text));
        let creating_flags = match subcommand {
            "switch" => "-c -C --create --force-create --orphan",
            "checkout" if !restores => "-b -B --orphan",
            _ => return None,
        };
        match args.flag(creating_flags) {
            Some(name) if name.starts_with('$') => return Some(Self::Unknown),
            Some(name) => return Some(Self::To(name)),
            None => {}
        }

        if args.flag("--detach -d").is_some() {
            return Some(Self::Detach);
        }
        let operands: Vec<_> = args.operands().collect();
        let [name] = operands[..] else {
            return None;
        };
        // `git checkout` also restores files, and only the name can tell which is meant.
        if subcommand == "checkout" && (name.is_glob || cannot_be_branch(&name.text)) {
            None
        } else if name.is_unknown {
            Some(Self::Unknown)
        } else if listed("HEAD @", &name.text) {
            None
        } else {
            Some(Self::To(&name.text))
        }
    }
}

fn cannot_be_branch(name: &str) -> bool {
    // `v1.2` and `release-1.x2` are branches, and `main.rs` is a file.
    let has_extension = name
        .rsplit_once('.')
        .is_some_and(|(_, extension)| extension.chars().all(char::is_alphabetic));
    name.starts_with(['.', '/'])
        || name.ends_with('/')
        || has_extension
        || path::is_named_like_a_file(name)
}

#[cfg(test)]
mod tests {
    use super::BranchSwitch::{Detach, To, Unknown};
    use super::*;
    use crate::shell;

    #[test]
    fn where_a_line_ends_up() {
        for (command, expected) in [
            ("git status", None),
            ("git switch feat", Some(To("feat"))),
            ("git checkout -b feat main", Some(To("feat"))),
            ("git checkout v1.2", Some(To("v1.2"))),
            ("git checkout main.rs", None),
            ("git checkout main -- src", None),
            ("git switch a && git switch -", None),
            ("git switch -", Some(Unknown)),
            ("git switch a && git checkout @{-1}", None),
            ("git checkout @{-1}", Some(Unknown)),
            ("git switch a && git switch @{-2}", Some(Unknown)),
            ("git checkout HEAD", None),
            ("git checkout @", None),
            ("git checkout --detach HEAD", Some(Detach)),
            ("git switch --detach", Some(Detach)),
            ("git switch --detach main", Some(Detach)),
            ("git switch -c $NAME", Some(Unknown)),
            ("gh pr checkout 12", Some(Unknown)),
        ] {
            let line = shell::analyse(command, &shell::Env::default());
            let switch = BranchSwitch::after(line.commands.iter());
            assert_eq!(switch, expected, "{command}");
        }
    }
}
