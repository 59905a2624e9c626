//! What a hook's process leaves behind, read as an answer and written from one.

mod background;
mod read;
mod schema;
mod unheard;
mod write;

use serde::{Deserialize, Serialize};

/// What a hook's process gave back.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct HookOutput {
    /// `None` if it was stopped for taking too long.
    pub exit: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}
