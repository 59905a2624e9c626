//! Which scripts the user has agreed to replay. It is kept outside the project, by content, so that a clone brings
//! none with it and a changed script is asked about again.

use std::fs;
use std::path::PathBuf;

use anyhow::Result;
use sha2::{Digest, Sha256};

use super::named;
use crate::base::files;
use crate::places::Places;
use crate::protocol::Handler;

/// A hash of the command, and of the scripts that it names.
pub fn digest(handler: &Handler, places: &Places) -> String {
    let mut hash = Sha256::new().chain_update(handler.line());
    for script in named::scripts(handler, places)
        .iter()
        .filter(|script| script.path.is_file())
    {
        hash.update(Sha256::digest(fs::read(&script.path).unwrap_or_default()));
    }
    format!("{:x}", hash.finalize())
}

fn file(handler: &Handler, places: &Places) -> PathBuf {
    places.state.join("consent").join(digest(handler, places))
}

pub fn is_given(handler: &Handler, places: &Places) -> bool {
    file(handler, places).exists()
}

pub fn give(handler: &Handler, places: &Places) -> Result<()> {
    files::write(&file(handler, places), "")
}
