//! A file being edited: its text, its undo history, and what is on disk.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;
use ratatui::style::Style;
use ratatui_textarea::{CursorMove, DataCursor, TextArea, WrapMode};
use serde::{Deserialize, Serialize};

use crate::base::{files, hash};
use crate::places::Places;
use crate::report::Role;

const MAX_UNDO: usize = 500;

#[derive(Clone, Copy, PartialEq)]
pub enum EditKind {
    /// A key within a word. A run of these is undone as one.
    Typing,
    Other,
}

pub struct Buffer {
    pub path: PathBuf,
    pub area: TextArea<'static>,
    /// The text that was last read or written; `None` if there is no file.
    pub saved: Option<String>,
    /// The file was there, and has gone.
    pub was_deleted: bool,
    /// The highlighting, and the text that it was last asked for.
    pub roles: Vec<Vec<Role>>,
    pub highlighted: Option<String>,
    undo: Vec<Snapshot>,
    redo: Vec<Snapshot>,
    /// The last change was typing, which more typing is undone with.
    is_typing: bool,
    /// Where an unsaved text waits in case the TUI is killed, and what is there now.
    aside: (PathBuf, Option<Unsaved>),
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
struct Unsaved {
    path: PathBuf,
    /// What the file held, so that a change made meanwhile is noticed.
    saved: Option<String>,
    text: String,
}

impl Unsaved {
    fn place(path: &Path, places: &Places) -> PathBuf {
        places
            .state
            .join("unsaved")
            .join(format!("{:016x}", hash::of(&[&path.to_string_lossy()])))
    }

    fn read(place: &Path) -> Option<Self> {
        serde_json::from_str(&files::read(place).ok()??).ok()
    }
}

struct Snapshot {
    text: String,
    cursor: DataCursor,
    /// The change that followed was saved as it was made, so its undoing is too.
    saves: bool,
}

impl Buffer {
    /// The file's text, or the unsaved one that an earlier run left.
    pub fn open(path: PathBuf, places: &Places) -> Result<Self> {
        let saved = files::read(&path)?.map(|text| files::plain(&text));
        let aside = Unsaved::place(&path, places);
        let left = Unsaved::read(&aside);
        let (roles, undo, redo) = Default::default();
        let area = area(saved.as_deref().unwrap_or_default());
        let mut buffer = Self {
            path,
            area,
            saved,
            was_deleted: false,
            roles,
            highlighted: None,
            undo,
            redo,
            is_typing: false,
            aside: (aside, left.clone()),
        };
        if let Some(left) = left.filter(|left| buffer.saved.as_ref() != Some(&left.text)) {
            buffer.replace(&left.text);
            buffer.saved = left.saved;
        }
        Ok(buffer)
    }

    /// The files whose unsaved texts earlier runs left.
    pub fn left_unsaved(places: &Places) -> Vec<PathBuf> {
        files::entries(&places.state.join("unsaved"))
            .iter()
            .filter_map(|file| Some(Unsaved::read(file)?.path))
            .collect()
    }

    pub fn rename(&mut self, path: PathBuf, places: &Places) -> Result<()> {
        if self.path.exists() {
            fs::rename(&self.path, &path)?;
        }
        self.set_aside(None)?;
        (self.aside.0, self.path) = (Unsaved::place(&path, places), path);
        Ok(())
    }

    pub fn text(&self) -> String {
        self.area.lines().join("\n")
    }

    pub fn is_unsaved(&self) -> bool {
        self.saved
            .as_ref()
            .is_none_or(|saved| !saved.split('\n').eq(self.area.lines()))
    }

    fn snapshot(&self, saves: bool) -> Snapshot {
        Snapshot {
            text: self.text(),
            cursor: self.area.cursor(),
            saves,
        }
    }

    /// Lets `edit` work on the text, as one step of undo.
    pub fn change(&mut self, kind: EditKind, edit: impl FnOnce(&mut TextArea<'static>)) {
        let is_typing = kind == EditKind::Typing;
        let before = self.snapshot(false);
        edit(&mut self.area);
        let has_changed = before.text != self.text();
        if has_changed && !(is_typing && self.is_typing) {
            self.undo.push(before);
            self.undo.drain(..self.undo.len().saturating_sub(MAX_UNDO));
        }
        if has_changed {
            self.redo.clear();
        }
        self.is_typing = is_typing && has_changed;
    }

    /// Puts another text in, with the cursor where it was.
    pub fn replace(&mut self, text: &str) {
        let cursor = self.area.cursor();
        self.change(EditKind::Other, |own| *own = area(text));
        self.jump(cursor.0, cursor.1);
    }

    /// Like `replace`, but saved at once if nothing else is unsaved.
    pub fn replace_and_keep_saved(&mut self, text: &str) -> Result<()> {
        let (saves, steps) = (
            !self.is_unsaved() && !self.has_changed_on_disk()?,
            self.undo.len(),
        );
        self.replace(text);
        self.undo
            .iter_mut()
            .skip(steps)
            .for_each(|step| step.saves = saves);
        if saves { self.save() } else { Ok(()) }
    }

    pub fn jump(&mut self, row: usize, column: usize) {
        let short = |n: usize| n.try_into().unwrap_or(u16::MAX);
        self.area
            .move_cursor(CursorMove::Jump(short(row), short(column)));
    }

    /// False if there is nothing to undo.
    pub fn undo(&mut self) -> Result<bool> {
        self.travel(true)
    }

    /// False if there is nothing to redo.
    pub fn redo(&mut self) -> Result<bool> {
        self.travel(false)
    }

    fn travel(&mut self, back: bool) -> Result<bool> {
        let Some(step) = (if back { &mut self.undo } else { &mut self.redo }).pop() else {
            return Ok(false);
        };
        let (now, saves) = (
            self.snapshot(step.saves),
            step.saves && !self.is_unsaved() && !self.has_changed_on_disk()?,
        );
        if back { &mut self.redo } else { &mut self.undo }.push(now);
        (self.area, self.is_typing) = (area(&step.text), false);
        self.jump(step.cursor.0, step.cursor.1);
        if saves {
            self.save().map(|()| true)
        } else {
            Ok(true)
        }
    }

    fn on_disk(&self) -> Result<Option<String>> {
        Ok(files::read(&self.path)?.map(|text| files::plain(&text)))
    }

    /// Whether saving would overwrite somebody else's change.
    pub fn has_changed_on_disk(&self) -> Result<bool> {
        Ok(self
            .on_disk()?
            .is_some_and(|text| Some(&text) != self.saved.as_ref() && text != self.text()))
    }

    /// Takes the file's text in place of this one. Undo brings this one back.
    pub fn revert(&mut self) -> Result<()> {
        self.saved = self.on_disk()?;
        self.was_deleted = self.saved.is_none();
        if let Some(text) = self.saved.clone().filter(|_| self.is_unsaved()) {
            self.replace(&text);
        }
        Ok(())
    }

    pub fn save(&mut self) -> Result<()> {
        let text = self.text();
        match files::read(&self.path)? {
            Some(old) => files::write(&self.path, &files::styled_like(&text, &old))?,
            None => files::create(&self.path, &text)?,
        }
        self.saved = Some(text);
        self.set_aside(None)
    }

    /// What has to be set aside now; `None` if all is saved.
    fn to_set_aside(&self) -> Option<Unsaved> {
        self.is_unsaved().then(|| Unsaved {
            path: self.path.clone(),
            saved: self.saved.clone(),
            text: self.text(),
        })
    }

    pub fn is_at_risk(&self) -> bool {
        self.to_set_aside() != self.aside.1
    }

    pub fn keep_unsaved(&mut self) -> Result<()> {
        self.set_aside(self.to_set_aside())
    }

    /// Gives the unsaved text up for good.
    pub fn discard(&mut self) -> Result<()> {
        self.saved = Some(self.text());
        self.set_aside(None)
    }

    fn set_aside(&mut self, unsaved: Option<Unsaved>) -> Result<()> {
        match (std::mem::replace(&mut self.aside.1, unsaved), &self.aside.1) {
            (old, Some(new)) if old.as_ref() != Some(new) => {
                files::write(&self.aside.0, &serde_json::to_string(new)?)
            }
            (Some(_), None) if self.aside.0.exists() => Ok(fs::remove_file(&self.aside.0)?),
            _ => Ok(()),
        }
    }
}

fn area(text: &str) -> TextArea<'static> {
    let mut area = TextArea::from(text.split('\n'));
    area.set_wrap_mode(WrapMode::WordOrGlyph);
    area.set_cursor_line_style(Style::new());
    area.set_max_histories(0);
    area
}
