//! The repositories as the live hook finds them.

use std::fs;
use std::io::ErrorKind;

use super::starts::CallStarts;
use crate::base::{files, git};
use crate::facts::before::{self, MAX_OLD_TEXT};
use crate::facts::{Branch, BranchSwitch, CallFacts, Location, Repositories, Untold};

/// No UTF-16 unit takes more bytes than this in UTF-8.
const MAX_BYTES_PER_UNIT: usize = 3;

pub struct DiskRepositories {
    /// On an event after a call, the disk no longer shows how things were before it.
    pub starts_of_finished: Option<CallStarts>,
}

impl Repositories for DiskRepositories {
    fn locate(&self, path: &str) -> Location {
        git::checkout(path.as_ref()).map_or(Location::OutsideGit, Location::In)
    }

    fn existed(&self, path: &str, call: &CallFacts, _step: u32) -> Result<bool, Untold> {
        let Some(starts) = &self.starts_of_finished else {
            return Ok(fs::symlink_metadata(files::native(path)).is_ok());
        };
        before::existed_by_result(&call.call)
            .or_else(|| Some(starts.of(&call.call.id)?.had_file(path)))
            .ok_or(Untold::ByCommand)
    }

    fn old_text(&self, path: &str, call: &CallFacts, _step: u32) -> Result<String, Untold> {
        if self.starts_of_finished.is_some() {
            return before::old_text_by_result(&call.call).unwrap_or(Err(Untold::ByCommand));
        }
        let most_bytes = (MAX_OLD_TEXT * MAX_BYTES_PER_UNIT) as u64;
        let path = files::native(path);
        match fs::metadata(&path) {
            // Reading a pipe or a device might never end.
            Ok(file) if file.is_file() && file.len() <= most_bytes => {
                let bytes = fs::read(path).map_err(|_| Untold::ByCommand)?;
                Ok(String::from_utf8_lossy(&bytes).into_owned())
            }
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(String::new()),
            Ok(_) | Err(_) => Err(Untold::ByCommand),
        }
    }

    fn branch(&self, top: &str, call: Option<&CallFacts>, _step: u32) -> Branch {
        if let (Some(starts), Some(call)) = (&self.starts_of_finished, call) {
            let start = starts.of(&call.call.id).into_iter();
            let mut kept = start.flat_map(|start| &start.branches);
            if let Some(kept) = kept.find(|kept| kept.top == top) {
                return kept.name.as_deref().into();
            }

            let mut commands = call.line().into_iter().flat_map(|line| &line.commands);
            if commands.any(|command| BranchSwitch::by(command).is_some()) {
                return Branch::Unknown(Untold::ByCommand);
            }
        }
        git::branch(top.as_ref()).as_deref().into()
    }
}
