//! The branch that an act runs on.

use std::path::Path;

use super::{Act, BranchSwitch, Facts};
use crate::base::{git, path};

/// Where the branch at the start of an event comes from.
#[derive(Clone, Copy)]
pub enum BranchSource<'a> {
    /// `.git/HEAD`, as it is now.
    Disk,
    /// The transcript, which knows only the session's own checkout.
    Recorded(Option<&'a str>),
}

impl Facts<'_> {
    /// The branch under the act, with the switches earlier in its line followed.
    pub fn branch_of(&self, act: &Act) -> Option<String> {
        let cwd = path::normal(act.cwd(self.event));
        let project = &self.session.project;

        let in_project = project.inside(&cwd).is_some();
        let earlier_here = act.earlier_commands().iter().filter(|command| {
            *command.cwd == cwd || (in_project && project.inside(&command.cwd).is_some())
        });
        if let Some(switch) = BranchSwitch::after(earlier_here) {
            return switch.name().map(String::from);
        }

        match self.branch {
            BranchSource::Disk => git::branch(Path::new(&cwd)),
            BranchSource::Recorded(branch) if self.is_in_own_checkout(&cwd) => {
                branch.map(String::from)
            }
            BranchSource::Recorded(_) => None,
        }
    }

    /// Whether the folder lies in the checkout that the session is in.
    fn is_in_own_checkout(&self, folder: &str) -> bool {
        let session_cwd = path::normal(&self.event.context.cwd);
        let project = &self.session.project;
        let root = project.root_of(folder);
        folder == session_cwd || (root.is_some() && root == project.root_of(&session_cwd))
    }
}
