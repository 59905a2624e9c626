//! The patches by which Codex and Copilot CLI edit files, which begin with `*** Begin Patch`.

use std::sync::Arc;

use super::files::FileCommand;
use super::line::{Target, Word};
use super::targets::Touch;

/// One thing that a patch does. Paths are as they are written.
#[derive(Debug, PartialEq)]
pub enum PatchChange<'a> {
    Add(&'a str, Hunks<'a>),
    Update(&'a str, Hunks<'a>),
    Delete(&'a str),
    Move { from: &'a str, to: &'a str },
}

/// The lines under one file's header.
#[derive(Debug, Default, PartialEq)]
pub struct Hunks<'a>(Vec<&'a str>);

impl Hunks<'_> {
    /// The lines that are taken out, with the unchanged ones around them.
    pub fn before(&self) -> String {
        self.with_signs(&['-', ' '])
    }

    /// The same for those that are put in.
    pub fn after(&self) -> String {
        self.with_signs(&['+', ' '])
    }

    fn with_signs(&self, signs: &[char]) -> String {
        let lines = self.0.iter().filter_map(|line| line.strip_prefix(signs));
        lines.flat_map(|line| [line, "\n"]).collect()
    }
}

pub fn changes(patch: &str) -> Vec<PatchChange<'_>> {
    let mut changes = Vec::new();
    for line in patch.lines() {
        // A header may be indented, but in an update a space begins an unchanged line.
        let is_unchanged_line =
            line.starts_with(' ') && matches!(changes.last(), Some(PatchChange::Update(..)));
        let header = line.trim().strip_prefix("*** ");
        let header = header.and_then(|header| header.split_once(": "));
        match (header, changes.last_mut()) {
            (Some((verb, path)), _) if !is_unchanged_line => start(verb, path.trim(), &mut changes),
            (_, Some(PatchChange::Add(_, hunks) | PatchChange::Update(_, hunks))) => {
                hunks.0.push(line);
            }
            _ => {}
        }
    }
    changes
}

fn start<'a>(verb: &str, path: &'a str, changes: &mut Vec<PatchChange<'a>>) {
    match (verb, changes.last()) {
        ("Add File", _) => changes.push(PatchChange::Add(path, Hunks::default())),
        ("Update File", _) => changes.push(PatchChange::Update(path, Hunks::default())),
        ("Delete File", _) => changes.push(PatchChange::Delete(path)),
        ("Move to", Some(&PatchChange::Update(from, _))) => {
            changes.pop();
            changes.push(PatchChange::Move { from, to: path });
            changes.push(PatchChange::Update(path, Hunks::default()));
        }
        _ => {}
    }
}

/// The files of the program `apply_patch`, which takes a patch as its argument or on stdin.
pub(super) fn targets(command: &FileCommand) -> Vec<Target> {
    let argument = command.words.get(1).map(|word| word.text.as_str());
    let patch = argument.or(command.stdin.map(Arc::as_ref));

    let mut touches = Vec::new();
    for change in changes(patch.unwrap_or_default()) {
        match change {
            PatchChange::Add(path, hunks) | PatchChange::Update(path, hunks) => {
                let touch = Touch {
                    content: Some(hunks.with_signs(&['+']).into()),
                    ..Touch::WRITE
                };
                touches.push((touch, path));
            }
            PatchChange::Delete(path) | PatchChange::Move { from: path, .. } => {
                touches.push((Touch::DELETE, path));
            }
        }
    }
    let touches = touches.into_iter();
    touches
        .filter_map(|(touch, path)| touch.target(&Word::from_expanded(path), command.cwd))
        .collect()
}

#[cfg(test)]
mod tests {
    use super::PatchChange::{Add, Delete, Move, Update};
    use super::*;

    #[test]
    fn a_header_may_be_indented_except_among_the_lines_of_an_update() {
        let patch = " *** Add File: a b \n+1\n  *** Update File: c\n *** Add File: d\n\
            \t*** Delete File: e";
        let expected = [
            Add("a b", Hunks(vec!["+1"])),
            Update("c", Hunks(vec![" *** Add File: d"])),
            Delete("e"),
        ];
        assert_eq!(changes(patch), expected);
    }

    #[test]
    fn the_hunks_of_a_moved_file_belong_to_its_new_path() {
        let patch = "*** Update File: a\r\n*** Move to: b\r\n@@\r\n 1\r\n-2\r\n+3\r\n\
            *** End of File\r\n@@\r\n+4\r\n*** End Patch\r\n";
        let [Move { from: "a", to: "b" }, Update("b", hunks)] = &changes(patch)[..] else {
            panic!("it is a move and an update");
        };
        assert_eq!(hunks.before(), "1\n2\n");
        assert_eq!(hunks.after(), "1\n3\n4\n");
    }
}
