//! Values that are likely, but not certain: a default, or one of too many choices.
//!
//! Such a *guess* is enough to accuse a command, and must not excuse it. So a file that is named by
//! a guess gives two targets: the likely one, and one in the unknown folder.

use std::{iter, mem, slice};

use super::choices::MAX_CHOICES;
use super::line::{Target, UNKNOWN_FOLDER, Word, in_unknown_folder};
use super::walker::{ARGUMENTS, COPY_COST, ShellState, Walker};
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

    /// Allows for code that the line does not spell, which may set any variable.
    pub fn doubt_variables(&mut self) {
        self.charge_budget(COPY_COST * self.shell.variables.count());
        self.shell.variables.doubt(|name| name != ARGUMENTS);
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
    /// Joins the state at the end of another way through the line to this one. The folder and each
    /// variable may then have the value of either.
    pub fn join(&mut self, other: Self) {
        self.join_folders(&other);
        self.variables.join(&other.variables);
        self.functions.extend(other.functions);
        self.exported.join(other.exported);
        self.allexport &= other.allexport;
        self.errexit &= other.errexit;
        self.pipefail &= other.pipefail;
    }

    /// The same for a branch that began at `start`. Its folder is the likelier one if only the
    /// branch has moved.
    pub fn join_branch(&mut self, mut branch: Self, start: &Self) {
        if self.cwd == start.cwd {
            mem::swap(self, &mut branch);
        }
        self.join(branch);
    }

    fn join_folders(&mut self, other: &Self) {
        let mut folders = self.possible_folders();
        for mut folder in other.possible_folders() {
            if !has_folder(&folders, &folder) && folders.len() >= MAX_CHOICES {
                folder = Word::plain(UNKNOWN_FOLDER);
            }
            if !has_folder(&folders, &folder) {
                folders.push(folder);
            }
        }
        if folders.len() > 1 {
            self.is_cwd_a_guess = true;
            self.folders = folders;
        }

        let previous = self.previous_folder.as_slice();
        if !Word::are_alike(previous, other.previous_folder.as_slice()) {
            self.previous_folder = previous.first().map(Word::as_guess);
        }
        if !Word::are_alike(&self.pushed_folders, &other.pushed_folders) {
            self.pushed_folders = self.pushed_folders.iter().map(Word::as_guess).collect();
        }
    }

    fn possible_folders(&self) -> Vec<Word> {
        if self.folders.is_empty() {
            return vec![self.folder()];
        }
        self.folders.clone()
    }

    /// Takes the shell to be in this folder, and in no other.
    pub fn settle_in(&mut self, folder: &Word) {
        self.cwd = folder.text.as_str().into();
        self.is_cwd_a_guess = folder.is_guess;
        self.folders.clear();
    }

    /// A child process has a variable that the line did not export only if an earlier line did.
    pub fn doubt_unexported(&mut self) {
        self.variables.doubt(|name| !self.exported.contains(name));
    }
}

fn has_folder(folders: &[Word], folder: &Word) -> bool {
    let mut each = folders.chunks(1);
    each.any(|known| Word::are_alike(known, slice::from_ref(folder)))
}
