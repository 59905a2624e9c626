//! An empty file for each session, whose time is that of the live hook's latest answer in it.
//!
//! A hook that lets everything pass leaves no record in a transcript, so without this mark `status`
//! could not tell it from one that never ran. Its absence proves nothing.

use std::fs::{self, File};
use std::path::PathBuf;

use super::store;
use crate::base::hash;
use crate::places::Places;

/// Notes that the hook has answered. A failure must not disturb the session.
pub(super) fn mark(session: &str, places: &Places) {
    let path = file(session, places);
    // Emptying a file sets its time, even if it is empty already.
    let created = File::create(&path).or_else(|_| {
        fs::create_dir_all(folder(places))?;
        File::create(&path)
    });
    // The process is about to end, which spares the system call that closes the file.
    std::mem::forget(created);
}

/// The file of the session's mark, which need not exist.
pub fn file(session: &str, places: &Places) -> PathBuf {
    folder(places).join(format!("{:016x}", hash::of(&[session])))
}

pub(super) fn delete_old(places: &Places) {
    store::delete_old_in(&folder(places));
}

fn folder(places: &Places) -> PathBuf {
    places.state.join("heard")
}
