//! A file being edited: its text, its undo history, and what is on disk.

mod backup;
mod history;
mod text;

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use ratatui::style::Style;
use ratatui_textarea::TextArea;

pub use history::EditKind;

use crate::base::files;
use crate::base::write_turn::{self, WriteTurn};
use crate::places::Places;
use crate::report::Role;
use backup::{EditBackup, UnsavedText};
use history::{TextSnapshot, UndoDirection, UndoHistory};
use text::EditedText;

pub struct Buffer {
    path: PathBuf,
    text: EditedText,
    /// The text that was last read or written; `None` if there is no file.
    saved: Option<String>,
    /// The file was there, and has gone.
    was_deleted: bool,
    /// The highlighting: for each line, the role of each character.
    roles: Vec<Vec<Role>>,
    /// The text for which highlighting was last asked. `roles` can lag behind it.
    highlighted: Option<String>,
    history: UndoHistory,
    backup: EditBackup,
}

impl Buffer {
    /// The file's text, or the unsaved one that an earlier run left.
    pub fn open(path: PathBuf, places: &Places) -> Result<Self> {
        let saved = read_plain(&path)?;
        let mut buffer = Self {
            text: EditedText::new(saved.as_deref().unwrap_or_default()),
            backup: EditBackup::open(&path, places),
            path,
            saved,
            was_deleted: false,
            roles: Vec::new(),
            highlighted: None,
            history: UndoHistory::default(),
        };

        // The unsaved text comes in as an edit, so that undo leads to what the file has.
        if let Some(left) = buffer.backup.stored().cloned()
            && buffer.saved.as_ref() != Some(&left.text)
        {
            buffer.replace(&left.text);
            buffer.saved = left.saved;
        }
        Ok(buffer)
    }

    /// The files whose unsaved texts earlier runs left.
    pub fn left_unsaved(places: &Places) -> Vec<PathBuf> {
        backup::backed_up_files(places)
    }

    pub fn rename(&mut self, path: PathBuf) -> Result<()> {
        if self.path.exists() {
            fs::rename(&self.path, &path)?;
        }
        self.backup.store(None)?;
        self.path = path;
        Ok(())
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The widget, to draw it and to ask where its cursor is. It may lack lines far below that.
    pub fn area(&self) -> &TextArea<'static> {
        self.text.area()
    }

    /// The end of the text that the widget lacks.
    pub fn text_beyond_area(&self) -> &str {
        self.text.rest()
    }

    /// The text that was last read or written; `None` if there is no file.
    pub fn saved(&self) -> Option<&str> {
        self.saved.as_deref()
    }

    pub fn was_deleted(&self) -> bool {
        self.was_deleted
    }

    pub fn roles(&self) -> &[Vec<Role>] {
        &self.roles
    }

    pub fn set_roles(&mut self, roles: Vec<Vec<Role>>) {
        self.roles = roles;
    }

    /// The widget's text, unless it has been handed out for highlighting already.
    pub fn take_text_to_highlight(&mut self) -> Option<String> {
        let text = self.area().lines().join("\n");
        if self.highlighted.as_ref() == Some(&text) {
            return None;
        }
        self.highlighted = Some(text.clone());
        Some(text)
    }

    /// Has `take_text_to_highlight` hand out the text once more.
    pub fn highlight_again(&mut self) {
        self.highlighted = None;
    }

    pub fn set_styles(&mut self, cursor: Style, selection: Style) {
        self.text.set_styles(cursor, selection);
    }

    pub fn scroll(&mut self, rows: i16) {
        self.text.apply(|area| area.scroll((rows, 0)));
    }

    /// Starts a selection at the cursor, unless one is under way.
    pub fn keep_selecting(&mut self) {
        if !self.area().is_selecting() {
            self.text.apply(TextArea::start_selection);
        }
    }

    pub fn cancel_selection(&mut self) {
        self.text.apply(TextArea::cancel_selection);
    }

    pub fn text(&self) -> String {
        self.text.whole()
    }

    pub fn is_unsaved(&self) -> bool {
        self.saved.as_ref().is_none_or(|saved| !self.text.is(saved))
    }

    /// Moves the cursor. Both numbers count from 0.
    pub fn jump(&mut self, row: usize, column: usize) {
        let jump = text::jump_to((row, column));
        self.text.apply(|area| area.move_cursor(jump));
    }

    /// Lets `edit` work on the text, as one step of undo.
    pub fn change(&mut self, kind: EditKind, edit: impl Fn(&mut TextArea<'static>)) {
        let before = self.snapshot();
        self.text.apply(edit);
        self.note_change(before, kind);
    }

    fn note_change(&mut self, before: TextSnapshot, kind: EditKind) {
        if self.text.is(&before.text) {
            // What is typed after a move of the cursor is undone by itself.
            self.history.end_typing();
        } else {
            self.history.record(before, kind);
        }
    }

    /// Puts another text in, with the cursor where it was.
    pub fn replace(&mut self, text: &str) {
        let before = self.snapshot();
        self.text = EditedText::new(text);
        self.jump(before.cursor.0, before.cursor.1);
        self.note_change(before, EditKind::Other);
    }

    /// Makes an edit that is saved at once if nothing else is unsaved. It then starts from what the
    /// file holds now, which another process may just have changed.
    pub fn edit_and_keep_saved(&mut self, edit: impl FnOnce(&str) -> Result<String>) -> Result<()> {
        let _turn = WriteTurn::at_file(&self.path, write_turn::BRIEF)?;
        if !self.is_unsaved() {
            self.revert()?;
        }
        let was_saved = !self.is_unsaved();
        let before = self.text();
        self.replace(&edit(&before)?);

        if was_saved {
            if self.text() != before {
                self.history.note_last_saved();
            }
            self.save_unless_changed()?;
        }
        Ok(())
    }

    /// False if there is nothing to undo.
    pub fn undo(&mut self) -> Result<bool> {
        self.restore(UndoDirection::Back)
    }

    /// False if there is nothing to redo.
    pub fn redo(&mut self) -> Result<bool> {
        self.restore(UndoDirection::Forward)
    }

    /// Takes one step of undo or redo. False if there is none. A change that was saved as it was
    /// made, such as a mark, is taken back on disk too.
    fn restore(&mut self, direction: UndoDirection) -> Result<bool> {
        let Some(target) = self.history.take(direction) else {
            return Ok(false);
        };
        let must_save = target.is_saved_at_once && self.agrees_with_disk()?;

        let way_back = TextSnapshot {
            is_saved_at_once: target.is_saved_at_once,
            ..self.snapshot()
        };
        self.history.note_left(direction, way_back);
        self.text = EditedText::new(&target.text);
        self.jump(target.cursor.0, target.cursor.1);

        if must_save {
            self.save_unless_changed()?;
        }
        Ok(true)
    }

    fn snapshot(&self) -> TextSnapshot {
        TextSnapshot {
            text: self.text(),
            cursor: self.area().cursor(),
            is_saved_at_once: false,
        }
    }

    /// Whether saving would overwrite somebody else's change.
    pub fn has_changed_on_disk(&self) -> Result<bool> {
        let Some(on_disk) = read_plain(&self.path)? else {
            return Ok(false);
        };
        Ok(Some(&on_disk) != self.saved.as_ref() && on_disk != self.text())
    }

    /// Whether a change can be saved unasked: that stores no other edit, and overwrites none.
    fn agrees_with_disk(&self) -> Result<bool> {
        Ok(!self.is_unsaved() && !self.has_changed_on_disk()?)
    }

    /// Takes the file's text in place of this one. Undo brings this one back.
    pub fn revert(&mut self) -> Result<()> {
        self.saved = read_plain(&self.path)?;
        self.was_deleted = self.saved.is_none();
        if self.is_unsaved()
            && let Some(text) = self.saved.clone()
        {
            self.replace(&text);
        }
        Ok(())
    }

    /// Saves, unless that would overwrite somebody else's change.
    pub fn save_unless_changed(&mut self) -> Result<()> {
        let _turn = WriteTurn::at_file(&self.path, write_turn::BRIEF)?;
        ensure!(
            !self.has_changed_on_disk()?,
            "{} has changed on disk; Ctrl-S there shows how.",
            files::stem(&self.path)
        );
        self.save()
    }

    /// Writes the text, with the line ends that the file has.
    pub fn save(&mut self) -> Result<()> {
        let text = self.text();
        match files::read(&self.path)? {
            Some(old) => files::write(&self.path, &files::styled_like(&text, &old))?,
            None => files::create(&self.path, &text)?,
        }
        self.saved = Some(text);
        self.backup.store(None)
    }

    /// Whether the backup of the unsaved text is out of date, so that killing the TUI would lose
    /// edits.
    pub fn is_at_risk(&self) -> bool {
        self.unsaved_text().as_ref() != self.backup.stored()
    }

    /// Brings the backup up to date.
    pub fn keep_unsaved(&mut self) -> Result<()> {
        self.backup.store(self.unsaved_text())
    }

    /// Like `keep_unsaved`, but it also fails if an earlier write did and still does.
    pub fn ensure_kept(&mut self) -> Result<()> {
        self.keep_unsaved()?;
        self.backup.retry()
    }

    /// Gives the unsaved text up for good.
    pub fn discard(&mut self) -> Result<()> {
        // A text that counts as saved is not backed up again when the TUI ends.
        self.saved = Some(self.text());
        self.backup.store(None)
    }

    fn unsaved_text(&self) -> Option<UnsavedText> {
        self.is_unsaved().then(|| UnsavedText {
            path: self.path.clone(),
            saved: self.saved.clone(),
            text: self.text(),
        })
    }
}

/// The file's text as the editor holds it; `None` if there is no file.
fn read_plain(path: &Path) -> Result<Option<String>> {
    Ok(files::read(path)?.map(|text| files::plain(&text)))
}

#[cfg(test)]
mod tests {
    use tempfile::TempDir;

    use super::*;

    /// A file that holds `old`.
    struct FileOnDisk {
        path: PathBuf,
        places: Places,
        _folder: TempDir,
    }

    impl FileOnDisk {
        fn new() -> Self {
            let folder = tempfile::tempdir().unwrap();
            let path = folder.path().join("rule.toml");
            fs::write(&path, "old").unwrap();
            let places = Places::scratch(folder.path(), "shop");
            Self {
                path,
                places,
                _folder: folder,
            }
        }

        fn open(&self) -> Buffer {
            Buffer::open(self.path.clone(), &self.places).unwrap()
        }
    }

    fn insert(buffer: &mut Buffer, kind: EditKind, text: &str) {
        buffer.change(kind, |area| {
            area.insert_str(text);
        });
    }

    fn append_and_keep_saved(buffer: &mut Buffer, more: &str) {
        let edited = buffer.edit_and_keep_saved(|text| Ok(format!("{text}{more}")));
        edited.unwrap();
    }

    #[track_caller]
    fn check(buffer: &Buffer, in_editor: &str, on_disk: &str) {
        assert_eq!(buffer.text(), in_editor);
        assert_eq!(fs::read_to_string(&buffer.path).unwrap(), on_disk);
    }

    #[test]
    fn a_run_of_typing_is_undone_as_one() {
        let file = FileOnDisk::new();
        let mut buffer = file.open();
        insert(&mut buffer, EditKind::Typing, "a");
        insert(&mut buffer, EditKind::Typing, "b");
        insert(&mut buffer, EditKind::Other, " ");

        for text in ["abold", "old"] {
            assert!(buffer.undo().unwrap());
            check(&buffer, text, "old");
        }
        assert!(!buffer.undo().unwrap());
        assert!(buffer.redo().unwrap());
        check(&buffer, "abold", "old");

        insert(&mut buffer, EditKind::Typing, "c");
        assert!(!buffer.redo().unwrap());
    }

    #[test]
    fn a_change_that_was_saved_at_once_is_undone_and_redone_on_disk() {
        let file = FileOnDisk::new();
        let mut buffer = file.open();

        append_and_keep_saved(&mut buffer, "er");
        check(&buffer, "older", "older");
        buffer.undo().unwrap();
        check(&buffer, "old", "old");
        buffer.redo().unwrap();
        check(&buffer, "older", "older");
    }

    #[test]
    fn two_runs_keep_each_others_saved_changes() {
        let file = FileOnDisk::new();
        let mut first = file.open();
        let mut second = file.open();

        append_and_keep_saved(&mut first, " 1");
        append_and_keep_saved(&mut second, " 2");
        check(&second, "old 1 2", "old 1 2");
        second.undo().unwrap();
        check(&second, "old 1", "old 1");
    }

    #[test]
    fn nothing_is_saved_unasked_beside_an_unsaved_edit() {
        let file = FileOnDisk::new();
        let mut buffer = file.open();
        buffer.replace("mine");
        fs::write(&file.path, "theirs").unwrap();

        append_and_keep_saved(&mut buffer, " too");
        check(&buffer, "mine too", "theirs");
    }

    #[test]
    fn two_runs_keep_their_own_unsaved_texts() {
        let file = FileOnDisk::new();
        let mut runs = Vec::new();
        for text in ["first", "second"] {
            let mut buffer = file.open();
            check(&buffer, "old", "old");
            buffer.replace(text);
            buffer.keep_unsaved().unwrap();
            runs.push(buffer);
        }
        assert!(Buffer::left_unsaved(&file.places).is_empty());
        runs.clear();

        let mut texts = Vec::new();
        for _ in 0..3 {
            let mut buffer = file.open();
            texts.push(buffer.text());
            buffer.discard().unwrap();
        }
        texts.sort();
        assert_eq!(texts, ["first", "old", "second"]);
        assert!(files::entries(&file.places.state.join("unsaved")).is_empty());
    }

    #[test]
    fn a_text_that_could_not_be_set_aside_does_not_count_as_kept() {
        let file = FileOnDisk::new();
        files::create(&file.places.state, "no folder").unwrap();
        let mut buffer = file.open();
        buffer.replace("new");
        assert!(buffer.keep_unsaved().is_err());
        assert!(buffer.ensure_kept().is_err());

        fs::remove_file(&file.places.state).unwrap();
        buffer.ensure_kept().unwrap();
        drop(buffer);
        check(&file.open(), "new", "old");
    }

    #[test]
    fn an_unsaved_text_comes_back_until_it_is_discarded() {
        let file = FileOnDisk::new();
        let mut buffer = file.open();
        buffer.replace("new");
        assert!(buffer.is_at_risk());
        buffer.keep_unsaved().unwrap();
        assert!(!buffer.is_at_risk());
        drop(buffer);

        let mut reopened = file.open();
        check(&reopened, "new", "old");
        reopened.discard().unwrap();
        check(&file.open(), "old", "old");
    }
}
