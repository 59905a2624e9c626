//! What a script gets in place of files that cannot be rebuilt. Its verdict counts only if it is
//! the same with each.

use crate::script::{PlacedFile, PlacedKind};

/// A file that a run may need, and that cannot be rebuilt.
pub struct UnknownFile<'a> {
    pub path: &'a str,
    pub kind: UnknownKind,
    pub surely_exists: bool,
}

pub enum UnknownKind {
    /// The event's own call writes it, and adds these lines.
    Written(String),
    /// A gate may ask for its size or its age, neither of which shows as a read.
    Marker,
}

impl UnknownFile<'_> {
    /// It has what the call adds, and text that no linter accepts, in case reading goes unnoticed.
    pub fn stand_in(&self) -> PlacedFile {
        let added = match &self.kind {
            UnknownKind::Written(added) => added,
            UnknownKind::Marker => "",
        };
        let text = format!("{added}\n)]}} This file could not be rebuilt. \t\n");
        self.placed(Some(text), PlacedKind::StandIn)
    }

    /// How else it may have been. The last is the least like the stand-in.
    fn alternatives(&self) -> Vec<PlacedFile> {
        let mut alternatives = Vec::new();
        if matches!(self.kind, UnknownKind::Marker) {
            alternatives.push(self.placed(Some(String::new()), PlacedKind::Backdated));
        }
        if !self.surely_exists {
            alternatives.push(self.placed(None, PlacedKind::Plain));
        }
        alternatives
    }

    fn placed(&self, text: Option<String>, kind: PlacedKind) -> PlacedFile {
        let path = self.path.into();
        PlacedFile { path, text, kind }
    }
}

/// The files for each further run: one changed at a time, and then all at once. Every combination
/// would take too many runs.
pub fn variations(unknown: &[UnknownFile]) -> Vec<Vec<PlacedFile>> {
    let stand_ins = Vec::from_iter(unknown.iter().map(UnknownFile::stand_in));
    let mut all_changed = stand_ins.clone();
    let mut variations = Vec::new();
    for (index, file) in unknown.iter().enumerate() {
        for alternative in file.alternatives() {
            let mut one_changed = stand_ins.clone();
            one_changed[index] = alternative.clone();
            variations.push(one_changed);
            all_changed[index] = alternative;
        }
    }

    if all_changed != stand_ins && !variations.contains(&all_changed) {
        variations.push(all_changed);
    }
    variations
}
