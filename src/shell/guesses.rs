//! Values that are likely, but not certain: a default, or what one branch of an `if` has set.
//!
//! Such a *guess* is enough to accuse a command, and must not excuse it. So a file that is named by
//! a guess gives two targets: the likely one, and one in the unknown folder.

use std::iter;
use std::sync::Arc;

use super::line::{Target, UNKNOWN_FOLDER, Word, in_unknown_folder};
use super::walker::{ShellState, Walker};
use crate::base::path;

impl Walker<'_> {
    /// Adds an unknown target for each one that rests on a guess, in the words or in the folder.
    pub fn add_unknown_for_guesses(&self, words: &[Word], targets: &mut Vec<Target>) {
        if targets.is_empty() {
            return;
        }
        let guessed = self.guessed_paths(words);

        let mut unknown = Vec::new();
        for target in targets.iter() {
            let is_guessed = guessed
                .iter()
                .any(|top| path::below(&target.path, top).is_some());
            if is_guessed && path::below(&target.path, UNKNOWN_FOLDER).is_none() {
                unknown.push(Target {
                    path: in_unknown_folder(path::name(&target.path)),
                    ..target.clone()
                });
            }
        }
        targets.append(&mut unknown);
    }

    /// The paths that the command's words name by a guess.
    fn guessed_paths(&self, words: &[Word]) -> Vec<String> {
        // `find` and `xargs` make a command's words from their own, or from those before the pipe.
        let commands = &self.line.commands;
        let wrappers = iter::successors(self.inherited.via, |index| commands[*index].via);
        let sources = wrappers.chain(self.inherited.piped_from.last().copied());
        let all_words = words
            .iter()
            .chain(sources.flat_map(|index| commands[index].args()));

        let mut paths = Vec::new();
        for word in all_words {
            if word.is_guess || (self.shell.is_cwd_a_guess && !word.text.starts_with('/')) {
                paths.push(word.path_from(&self.shell.cwd));
            }
        }
        if self.shell.is_cwd_a_guess {
            paths.push(self.shell.cwd.to_string());
        }
        paths
    }
}

impl ShellState {
    /// Joins the state at the end of another way through the line to this one. Where they differ,
    /// the value becomes a guess: this one's, unless only the other has changed it since `start`.
    pub fn join(&mut self, other: Self, start: &Self) {
        self.is_cwd_a_guess |= other.is_cwd_a_guess || self.cwd != other.cwd;
        if self.cwd == start.cwd {
            self.cwd = other.cwd;
            self.previous_folder = other.previous_folder;
            self.pushed_folders = other.pushed_folders;
        }

        for (name, own) in &mut self.variables {
            let others = other.variables.get(name);
            if others.is_some_and(|others| Arc::ptr_eq(own, others)) {
                continue;
            }
            let is_unchanged = start
                .variables
                .get(name)
                .is_some_and(|old| Arc::ptr_eq(own, old));
            *own = match others {
                Some(others) if is_unchanged => as_guesses(others),
                _ => as_guesses(own),
            };
        }
        for (name, others) in other.variables {
            self.variables
                .entry(name)
                .or_insert_with(|| as_guesses(&others));
        }

        self.functions.extend(other.functions);
        self.exported.extend(other.exported);
        self.errexit &= other.errexit;
        self.pipefail &= other.pipefail;
    }

    /// A child process has a variable that the line did not export only if an earlier line did.
    pub fn doubt_unexported(&mut self) {
        for (name, values) in &mut self.variables {
            if !self.exported.contains(name) {
                *values = as_guesses(values);
            }
        }
    }
}

fn as_guesses(values: &Arc<[Word]>) -> Arc<[Word]> {
    if values.iter().all(|value| value.is_guess) {
        return values.clone();
    }
    let guesses = values.iter().map(|value| Word {
        is_guess: true,
        ..value.clone()
    });
    guesses.collect()
}
