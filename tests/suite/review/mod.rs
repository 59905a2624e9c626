//! Suspects, marks, fixes and the other reports.

mod advice;
mod faithful_marks;
mod fixes;
mod marks;
mod own_words;
mod reports;
mod suggestions;
mod suspect_causes;
mod suspected_secrets;
mod suspects;

use crate::scratch::Scratch;

/// Marks a call of the session `s`, by its number.
#[track_caller]
fn mark(scratch: &Scratch, rule: &str, call: usize, word: &str) {
    let args = format!("mark {rule} s.jsonl --at toolu_{call} --as {word}");
    scratch.run(&args).exits(0);
}
