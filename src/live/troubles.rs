//! What goes wrong in the live hook without stopping it.

use anyhow::Result;

/// Sentences for the user. One broken file costs its own rules, not the others'.
#[derive(Default)]
pub struct Troubles(pub Vec<String>);

impl Troubles {
    /// The value, or else `None` with the error noted.
    pub fn attempt<T>(&mut self, result: Result<T>) -> Option<T> {
        match result {
            Ok(value) => Some(value),
            Err(error) => {
                self.0.push(format!("{error:#}"));
                None
            }
        }
    }
}
