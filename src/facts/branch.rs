//! The branch that an act runs on.

use std::path::Path;

use super::{Act, Facts};
use crate::base::{git, path};
use crate::shell::Command;
use crate::shell::options::Args;

/// Where the branch comes from.
#[derive(Clone, Copy)]
pub enum Branch<'a> {
    /// `.git/HEAD`, as it is now.
    Disk,
    /// The transcript, which knows only the session's own checkout.
    Recorded(Option<&'a str>),
}

/// A change of branch; `None` inside where the line does not tell to which.
pub struct Switch<'a>(pub Option<&'a str>);

impl<'a> Switch<'a> {
    pub fn by(command: &'a Command) -> Option<Self> {
        let mut args = Args::of(&command.words);
        let subcommand = args.by_ref().find_map(|arg| arg.operand()).filter(|_| command.program() == "git")?;
        let creates = match subcommand.text.as_str() {
            "switch" => "-c -C --create --force-create --orphan",
            "checkout" if args.rest.iter().all(|word| word.text != "--") => "-b -B --orphan",
            _ => return None,
        };
        if let Some(name) = args.flag(creates) {
            return Some(Self(Some(name).filter(|name| !name.starts_with('$'))));
        }
        let detaches = args.flag("--detach -d").is_some();
        let operands: Vec<_> = args.operands().collect();
        let [name] = operands[..] else { return None };
        // `git checkout` also restores files, and only the name can tell which is meant.
        let extension = name.text.rsplit_once('.').map(|(_, extension)| extension);
        if subcommand.text == "checkout" && extension.is_some_and(|end| end.chars().all(char::is_alphabetic)) {
            return None;
        }
        Some(Self(Some(name.text.as_str()).filter(|text| !detaches && !name.is_unknown && *text != "-")))
    }
}

impl Facts<'_> {
    /// The branch under the act, with the switches earlier in its line followed.
    pub fn branch_of(&self, act: &Act) -> Option<String> {
        let cwd = path::normal(act.cwd(self.event));
        let project = &self.scene.project;
        let same_checkout =
            |other: &str| other == cwd || (project.inside(other).is_some() && project.inside(&cwd).is_some());
        if let Some(switch) = act.earlier_commands().iter().rev().filter(|c| same_checkout(&c.cwd)).find_map(Switch::by)
        {
            return switch.0.map(String::from);
        }
        match self.branch {
            Branch::Disk => git::branch(Path::new(&cwd)),
            Branch::Recorded(branch) => {
                let top = |folder: &str| {
                    project
                        .inside(folder)
                        .map(|inside| folder[..folder.len() - inside.len()].trim_end_matches('/').to_owned())
                };
                let session_cwd = path::normal(&self.event.context.cwd);
                branch
                    .filter(|_| cwd == session_cwd || (top(&cwd).is_some() && top(&cwd) == top(&session_cwd)))
                    .map(String::from)
            }
        }
    }
}
