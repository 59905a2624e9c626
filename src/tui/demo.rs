//! The demo: the bundled sessions and drafts, in a scratch project.

use std::path::{self, Path, PathBuf};

use anyhow::{Result, ensure};
use include_dir::{Dir, File, include_dir};

use super::{Charset, TuiOptions};
use crate::base::files;
use crate::places::Places;
use crate::rule::drafts;
use crate::transcript::Search;

static SESSIONS: Dir = include_dir!("$CARGO_MANIFEST_DIR/recordings/sessions");
/// The drafts, settings, hooks and instructions of the project that the sessions were recorded in.
static SHOP: Dir = include_dir!("$CARGO_MANIFEST_DIR/recordings/shop");

/// Opens the demo. Its project is deleted afterwards, unless a folder to keep it in is given.
pub fn demo(theme: Option<&str>, charset: Charset, keep: Option<&Path>) -> Result<()> {
    let scratch = tempfile::Builder::new().prefix("dryhook-demo-").tempdir()?;
    let folder = path::absolute(keep.unwrap_or(scratch.path()))?;
    ensure!(
        files::entries(&folder).is_empty(),
        "{} is not empty",
        folder.display()
    );

    let mut places = Places::scratch(&folder, "shop");
    // The user's own themes work in the demo too.
    if let Ok(own) = Places::here() {
        places.config = own.config;
    }
    let sessions = unpack(&places)?;

    super::open(TuiOptions {
        places,
        search: Search::Paths(vec![sessions]),
        rules: Vec::new(),
        theme: theme.map(String::from),
        charset,
        no_sandbox: false,
        is_demo: true,
        is_throwaway: keep.is_none(),
    })
}

/// Writes the demo's files into the project. Returns the folder of its sessions.
fn unpack(places: &Places) -> Result<PathBuf> {
    let sessions = places.project.join("sessions");
    for file in files_below(&SESSIONS) {
        write(file, &sessions.join(file.path()))?;
    }
    for file in files_below(&SHOP) {
        write(file, &place_in_project(file.path(), places))?;
    }
    Ok(sessions)
}

/// The shop's files are bundled under other names than they have in a project, so that Claude Code
/// does not take them for this repository's own.
fn place_in_project(bundled: &Path, places: &Places) -> PathBuf {
    if let Ok(name) = bundled.strip_prefix("drafts") {
        drafts::project_folder(places).join(name)
    } else if bundled.ends_with("instructions.md") {
        places.project.join("CLAUDE.md")
    } else {
        places.project_claude().join(bundled)
    }
}

fn files_below<'a>(folder: &'a Dir<'a>) -> Vec<&'a File<'a>> {
    let mut found: Vec<_> = folder.files().collect();
    found.extend(folder.dirs().flat_map(files_below));
    found
}

fn write(file: &File, target: &Path) -> Result<()> {
    files::create(target, file.contents_utf8().unwrap_or_default())
}
