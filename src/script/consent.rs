//! Which scripts the user has agreed to replay.
//!
//! Consent is kept outside the project, so that a clone brings none with it. It goes by content, so
//! that a changed script is asked about again.

use std::fs;
use std::path::PathBuf;

use anyhow::Result;
use sha2::{Digest, Sha256};

use super::named;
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

/// A hash of the command, and of the content of the scripts that it names. It is the name under
/// which consent is kept.
pub fn digest(handler: &Handler, places: &Places) -> String {
    let mut hash = Sha256::new().chain_update(handler.line());
    for script in named::scripts(handler, places) {
        if script.path.is_file() {
            let content = fs::read(&script.path).unwrap_or_default();
            hash.update(Sha256::digest(content));
        }
    }
    format!("{:x}", hash.finalize())
}

/// The empty file whose presence stands for consent.
fn marker_file(handler: &Handler, places: &Places) -> PathBuf {
    places.state.join("consent").join(digest(handler, places))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn consent_ends_when_the_script_changes() {
        let folder = tempfile::tempdir().unwrap();
        let places = Places::scratch(folder.path(), "shop");
        let handler = Handler::shell("sh gate.sh");
        let script = places.project.join("gate.sh");
        files::write(&script, "exit 0").unwrap();
        assert!(!is_given(&handler, &places));

        give(&handler, &places).unwrap();
        assert!(is_given(&handler, &places));

        files::write(&script, "exit 2").unwrap();
        assert!(!is_given(&handler, &places));
    }
}
