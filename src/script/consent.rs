//! Which scripts the user has agreed to replay.
//!
//! Consent is kept outside the project, so that a clone brings none with it. It goes by content, so
//! that a changed script is asked about again.

use std::fs;
use std::path::PathBuf;

use anyhow::Result;
use sha2::{Digest, Sha256};

use super::{named, reached};
use crate::base::files;
use crate::places::Places;
use crate::protocol::Handler;

/// Whether the user has agreed to this command, with its scripts as they are now.
pub fn is_given(handler: &Handler, places: &Places) -> bool {
    marker_file(handler, places).exists()
}

/// Records that the user agrees to this command, with its scripts as they are now.
pub fn give(handler: &Handler, places: &Places) -> Result<()> {
    files::write(&marker_file(handler, places), "")
}

/// A hash of the command, and of the content of the scripts that it names and the files that those
/// run, source or import. It is the name under which consent is kept.
pub fn digest(handler: &Handler, places: &Places) -> String {
    let mut hash = Sha256::new().chain_update(handler.line());
    for script in covered_files(handler, places) {
        let content = fs::read(script).unwrap_or_default();
        hash.update(Sha256::digest(content));
    }
    format!("{:x}", hash.finalize())
}

/// The real paths of the handler's scripts, and of what those load from beside them. A file of
/// the project that the handler only works on, such as a test, is not among them.
pub(super) fn code_of_hook(handler: &Handler, places: &Places) -> Vec<PathBuf> {
    let named = named::scripts(handler, places).into_iter();
    let scripts: Vec<PathBuf> = named
        .filter_map(|one| one.path.canonicalize().ok())
        .collect();
    let project = places.project.canonicalize().unwrap_or_default();
    let folders = scripts.iter().filter_map(|script| script.parent());
    let folders: Vec<_> = folders.filter(|folder| *folder != project).collect();

    let mut loaded = reached::beyond(&scripts, handler, places);
    loaded.retain(|file| {
        !file.starts_with(&project)
            || file.starts_with(project.join(".claude"))
            || folders.iter().any(|folder| file.starts_with(folder))
    });
    loaded.into_iter().chain(scripts).collect()
}

fn covered_files(handler: &Handler, places: &Places) -> Vec<PathBuf> {
    let mut scripts: Vec<PathBuf> = named::scripts(handler, places)
        .into_iter()
        .map(|script| script.path)
        .filter(|path| path.is_file())
        .collect();
    scripts.extend(reached::beyond(&scripts, handler, places));
    scripts
}

/// The empty file whose presence stands for consent.
fn marker_file(handler: &Handler, places: &Places) -> PathBuf {
    places.state.join("consent").join(digest(handler, places))
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    /// Whether consent to the command lasts when the last of the files changes.
    fn lasts(command: &str, scripts: &[(&str, &str)]) -> bool {
        let folder = tempfile::tempdir().unwrap();
        let places = Places::scratch(folder.path(), "shop");
        let handler = Handler::shell(command);
        for (name, text) in scripts {
            files::write(&places.project.join(name), text).unwrap();
        }
        assert!(!is_given(&handler, &places));

        give(&handler, &places).unwrap();
        assert!(is_given(&handler, &places));

        let (last, _) = scripts.last().unwrap();
        files::write(&places.project.join(last), "exit 2").unwrap();
        is_given(&handler, &places)
    }

    #[test]
    fn consent_ends_when_the_script_changes() {
        assert!(!lasts("sh gate.sh", &[("gate.sh", "exit 0")]));
        for command in ["sh gate", "bash -eu ./gate", "python3.13 gate", "sh < gate"] {
            assert!(!lasts(command, &[("gate", "exit 0")]), "{command}");
        }
    }

    #[test]
    fn consent_covers_what_scripts_source_in_a_circle() {
        let scripts = [("a.sh", ". b.sh"), ("b.sh", ". c"), ("c", ". a.sh")];
        assert!(!lasts("sh a.sh", &scripts));
    }

    #[test]
    fn consent_covers_what_a_task_runs() {
        let manifest = r#"{ "main": "app.js", "scripts": { "guard": "node guard.js" } }"#;
        for (changed, expected) in [("guard.js", false), ("app.js", true)] {
            let scripts = [("package.json", manifest), (changed, "")];
            assert_eq!(lasts("npm run guard", &scripts), expected, "{changed}");
        }
    }

    #[test]
    fn consent_covers_a_program_on_the_hooks_own_path() {
        let scripts = [
            ("a.sh", "PATH=./bin:$PATH\nlint"),
            ("bin/lint", "#!/bin/sh"),
        ];
        assert!(!lasts("sh a.sh", &scripts));
    }

    #[test]
    fn consent_outlasts_the_hooks_log() {
        assert!(lasts(
            "sh a.sh ./log",
            &[("a.sh", "date > log"), ("log", "")]
        ));
    }

    #[test]
    fn a_script_that_stands_alone_keeps_its_stored_consent() {
        let folder = tempfile::tempdir().unwrap();
        let places = Places::scratch(folder.path(), "shop");
        let text = "#!/usr/bin/env bash\nexit 0";
        files::write(&places.project.join("a.sh"), text).unwrap();

        let stored = Sha256::new()
            .chain_update("sh a.sh")
            .chain_update(Sha256::digest(text));
        let digest = digest(&Handler::shell("sh a.sh"), &places);
        assert_eq!(digest, format!("{:x}", stored.finalize()));
    }
}
