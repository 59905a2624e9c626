//! The branch that an act runs on.

use std::path::Path;

use super::{Act, Facts};
use crate::base::words::listed;
use crate::base::{git, path};
use crate::shell::Command;
use crate::shell::options::Args;

/// Where the branch comes from.
#[derive(Clone, Copy)]
pub enum BranchSource<'a> {
    /// `.git/HEAD`, as it is now.
    Disk,
    /// The transcript, which knows only the session's own checkout.
    Recorded(Option<&'a str>),
}

/// A change of branch; `None` inside where the line does not tell to which.
#[derive(Clone, Copy)]
pub struct BranchSwitch<'a>(pub Option<&'a str>);

impl<'a> BranchSwitch<'a> {
    /// Where the commands end up; `None` if that is where they began.
    pub fn after(commands: impl Iterator<Item = &'a Command>) -> Option<Self> {
        let (mut current, mut previous) = (None, Some(Self(None)));
        for switch in commands.filter_map(Self::by) {
            let next = if switch.0 == Some("-") {
                previous
            } else {
                Some(switch)
            };
            previous = std::mem::replace(&mut current, next);
        }
        current
    }

    fn by(command: &'a Command) -> Option<Self> {
        let mut args = Args::of(&command.words);
        if command.program() == "gh" {
            return args
                .operands()
                .take(2)
                .map(|word| &word.text)
                .eq(["pr", "checkout"])
                .then_some(Self(None));
        }
        let subcommand = args
            .by_ref()
            .find_map(|arg| arg.operand())
            .filter(|_| command.program() == "git")?;
        let creates = match subcommand.text.as_str() {
            "switch" => "-c -C --create --force-create --orphan",
            "checkout"
                if args
                    .rest
                    .iter()
                    .all(|word| !listed("-- --ours --theirs -p --patch", &word.text)) =>
            {
                "-b -B --orphan"
            }
            _ => return None,
        };
        if let Some(name) = args.flag(creates) {
            return Some(Self(Some(name).filter(|name| !name.starts_with('$'))));
        }
        let detaches = args.flag("--detach -d").is_some();
        let operands: Vec<_> = args.operands().collect();
        let [name] = operands[..] else { return None };
        // `git checkout` also restores files, and only the name can tell which is meant.
        if subcommand.text == "checkout" && (name.is_glob || cannot_be_branch(&name.text)) {
            return None;
        }
        Some(Self(
            Some(name.text.as_str()).filter(|_| !detaches && !name.is_unknown),
        ))
    }
}

fn cannot_be_branch(name: &str) -> bool {
    let extension = name.rsplit_once('.').map(|(_, extension)| extension);
    name.starts_with(['.', '/'])
        || name.ends_with('/')
        || extension.is_some_and(|extension| extension.chars().all(char::is_alphabetic))
        || path::is_named_like_a_file(name)
}

impl Facts<'_> {
    /// The branch under the act, with the switches earlier in its line followed.
    pub fn branch_of(&self, act: &Act) -> Option<String> {
        let cwd = path::normal(act.cwd(self.event));
        let project = &self.session.project;
        let same_checkout = |other: &str| {
            other == cwd || (project.inside(other).is_some() && project.inside(&cwd).is_some())
        };
        if let Some(switch) = BranchSwitch::after(
            act.earlier_commands()
                .iter()
                .filter(|c| same_checkout(&c.cwd)),
        ) {
            return switch.0.map(String::from);
        }
        match self.branch {
            BranchSource::Disk => git::branch(Path::new(&cwd)),
            BranchSource::Recorded(branch) => {
                let top = |folder: &str| {
                    project.inside(folder).map(|inside| {
                        folder[..folder.len() - inside.len()]
                            .trim_end_matches('/')
                            .to_owned()
                    })
                };
                let session_cwd = path::normal(&self.event.context.cwd);
                branch
                    .filter(|_| {
                        cwd == session_cwd
                            || (top(&cwd).is_some() && top(&cwd) == top(&session_cwd))
                    })
                    .map(String::from)
            }
        }
    }
}
