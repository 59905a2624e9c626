//! The settings that an administrator has put on this machine.
//!
//! Policies that come from a server or a device profile are not seen.

use std::env;
use std::path::{Path, PathBuf};

use super::file::Settings;
use crate::base::files;

/// Names another folder for the managed settings than the system's.
const MANAGED_VARIABLE: &str = "DRYHOOK_MANAGED_DIR";

/// The main file and then its drop-ins, in the order in which they override each other.
pub fn read_all() -> Vec<Settings> {
    let folder = managed_folder();
    let mut paths = files::entries(&folder.join("managed-settings.d"));
    paths.retain(|path| is_drop_in(path));
    paths.sort();
    paths.insert(0, folder.join("managed-settings.json"));

    let mut all: Vec<Settings> = paths.iter().flat_map(|path| Settings::read(path)).collect();
    for settings in &mut all {
        // How much of a faulty managed file the client keeps has not been observed.
        settings.reword_drop("Claude Code may ignore this entry, or the whole file");
    }
    all
}

fn is_drop_in(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    name.ends_with(".json") && !name.starts_with('.')
}

fn managed_folder() -> PathBuf {
    match env::var_os(MANAGED_VARIABLE) {
        Some(folder) if !folder.is_empty() => folder.into(),
        _ if cfg!(target_os = "macos") => "/Library/Application Support/ClaudeCode".into(),
        _ if cfg!(windows) => r"C:\Program Files\ClaudeCode".into(),
        _ => "/etc/claude-code".into(),
    }
}
