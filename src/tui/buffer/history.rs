//! The steps of undo and redo. Each is a whole text, since rules and scripts are short.

use ratatui_textarea::DataCursor;

const MAX_UNDO_STEPS: usize = 500;

#[derive(Clone, Copy, PartialEq)]
pub enum EditKind {
    /// A key within a word. A run of these is undone as one.
    Typing,
    Other,
}

#[derive(Clone, Copy)]
pub enum UndoDirection {
    Back,
    Forward,
}

/// A state of the editor that undo or redo can return to.
pub struct TextSnapshot {
    pub text: String,
    pub cursor: DataCursor,
    /// The change that left this state was saved as it was made, so the return is too.
    pub is_saved_at_once: bool,
}

#[derive(Default)]
pub struct UndoHistory {
    undo: Vec<TextSnapshot>,
    redo: Vec<TextSnapshot>,
    /// The last change was typing, so more typing belongs to its step.
    is_typing: bool,
}

impl UndoHistory {
    /// Notes an edit that changed the text, with the state before it.
    pub fn record(&mut self, before: TextSnapshot, kind: EditKind) {
        let continues_typing = self.is_typing && kind == EditKind::Typing;
        if !continues_typing {
            self.undo.push(before);
            if self.undo.len() > MAX_UNDO_STEPS {
                self.undo.remove(0);
            }
        }

        self.redo.clear();
        self.is_typing = kind == EditKind::Typing;
    }

    /// Makes the next typing a step of its own.
    pub fn end_typing(&mut self) {
        self.is_typing = false;
    }

    /// Notes that the last change was saved as it was made.
    pub fn note_last_saved(&mut self) {
        if let Some(snapshot) = self.undo.last_mut() {
            snapshot.is_saved_at_once = true;
        }
    }

    /// Takes out the nearest state in that direction.
    pub fn take(&mut self, direction: UndoDirection) -> Option<TextSnapshot> {
        match direction {
            UndoDirection::Back => self.undo.pop(),
            UndoDirection::Forward => self.redo.pop(),
        }
    }

    /// Notes the state that a step in that direction has left, for the step that reverses it.
    pub fn note_left(&mut self, direction: UndoDirection, left: TextSnapshot) {
        match direction {
            UndoDirection::Back => self.redo.push(left),
            UndoDirection::Forward => self.undo.push(left),
        }
        self.end_typing();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_saved_change_is_known_when_the_history_is_full() {
        let mut history = UndoHistory::default();
        for _ in 0..=MAX_UNDO_STEPS {
            let before = TextSnapshot {
                text: String::new(),
                cursor: DataCursor(0, 0),
                is_saved_at_once: false,
            };
            history.record(before, EditKind::Other);
        }
        history.note_last_saved();

        assert!(history.take(UndoDirection::Back).unwrap().is_saved_at_once);
        assert!(!history.take(UndoDirection::Back).unwrap().is_saved_at_once);
    }
}
