//! The drafts and hooks that can be replayed, which of them is open, and what is installed.
//!
//! Each is an *entry* of the list. A *draft* is a rule file of dryhook's, and a *hook* is one that
//! was installed without dryhook. An entry's *subject* is what is replayed for it: the rule from
//! its last valid text.

use std::path::{self, Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result};

use crate::activity::OwnRules;
use crate::base::files;
use crate::places::Places;
use crate::protocol::Handler;
use crate::rule::drafts::{self, Draft};
use crate::script::consent;
use crate::settings::ScopedRule;
use crate::settings::hooks::InstalledHook;
use crate::tui::buffer::Buffer;
use crate::tui::entry::{RuleEntry, Subject};
use crate::workspace::Workspace;

const NO_RULE_YET: &str =
    "There is no rule yet: c starts one from this row, and t from a template.";

pub struct RuleList {
    /// Rule files and folders that the user named in place of the drafts.
    named: Vec<PathBuf>,
    entries: Vec<RuleEntry>,
    /// The index of the entry in the editor.
    current: usize,
    /// The rules that dryhook has exported, in any scope.
    installed: Vec<ScopedRule>,
    /// The same, ready to be told in recorded runs.
    own: Arc<OwnRules>,
    /// Counts the times that files were written or read again. A rule also depends on its script
    /// and on the user's consent, which are too costly to read and compare at every keystroke.
    disk_revision: u64,
}

impl RuleList {
    /// Empty until the first `reload`.
    pub fn new(named: Vec<PathBuf>) -> Self {
        Self {
            named,
            entries: Vec::new(),
            current: 0,
            installed: Vec::new(),
            own: Arc::default(),
            disk_revision: 0,
        }
    }

    pub fn entries(&self) -> &[RuleEntry] {
        &self.entries
    }

    pub fn current_index(&self) -> usize {
        self.current
    }

    pub fn current(&self) -> Option<&RuleEntry> {
        self.entries.get(self.current)
    }

    /// For an action that needs a rule.
    pub fn require_current(&self) -> Result<&RuleEntry> {
        self.current().context(NO_RULE_YET)
    }

    pub fn require_current_mut(&mut self) -> Result<&mut RuleEntry> {
        self.entries.get_mut(self.current).context(NO_RULE_YET)
    }

    /// The file that the editor shows.
    pub fn current_buffer_mut(&mut self) -> Option<&mut Buffer> {
        self.entries.get_mut(self.current)?.buffer_mut()
    }

    pub fn buffers_mut(&mut self) -> impl Iterator<Item = &mut Buffer> {
        self.entries.iter_mut().flat_map(RuleEntry::buffers_mut)
    }

    pub fn select(&mut self, index: usize) {
        self.current = index;
    }

    /// What is replayed. An entry that has never been valid has no subject, so a subject's index
    /// here, which is also its index in a view, is not its entry's.
    pub fn subjects(&self) -> impl Iterator<Item = &Subject> {
        self.entries.iter().filter_map(RuleEntry::subject)
    }

    /// The index among `subjects` for the entry at an index, if that has a subject.
    pub fn subject_index(&self, entry: usize) -> Option<usize> {
        self.entries.get(entry)?.subject()?;
        Some(
            self.entries[..entry]
                .iter()
                .filter_map(RuleEntry::subject)
                .count(),
        )
    }

    /// The reverse of `subject_index`.
    pub fn entry_index(&self, subject: usize) -> Option<usize> {
        (0..self.entries.len())
            .filter(|index| self.entries[*index].subject().is_some())
            .nth(subject)
    }

    pub fn installed(&self) -> &[ScopedRule] {
        &self.installed
    }

    pub fn own(&self) -> &Arc<OwnRules> {
        &self.own
    }

    /// Of a rule that is installed in several scopes, the last.
    pub fn find_installed(&self, id: &str) -> Option<&ScopedRule> {
        self.installed.iter().rfind(|rule| rule.locked.id == id)
    }

    pub fn is_installed(&self, id: &str) -> bool {
        self.find_installed(id).is_some()
    }

    /// Reads again each rule whose text has changed, or whose files may have.
    pub fn notice_edits(&mut self, places: &Places) {
        for entry in &mut self.entries {
            entry.read_if_changed(self.disk_revision, places);
        }
    }
}

/// Adding and removing entries.
impl RuleList {
    /// Where a new draft goes.
    pub fn draft_folder(&self, places: &Places) -> PathBuf {
        let named = self.named.iter().find(|path| path.is_dir());
        named
            .and_then(|folder| path::absolute(folder).ok())
            .unwrap_or_else(|| drafts::project_folder(places))
    }

    /// Whether a file or an entry has the draft's name already.
    pub fn is_taken(&self, draft: &Draft) -> bool {
        draft.path.exists() || self.has_entry(&draft.id)
    }

    fn has_entry(&self, id: &str) -> bool {
        self.entries.iter().any(|entry| entry.id() == id)
    }

    /// Adds an unsaved draft as the last entry. Returns its id, which has a number after it if
    /// `wanted_id` is taken.
    pub fn add_draft(&mut self, wanted_id: &str, text: &str, places: &Places) -> Result<String> {
        let folder = self.draft_folder(places);
        let mut draft = Draft::new(wanted_id, &folder, String::new())?;
        let mut number = 1;
        while self.is_taken(&draft) {
            number += 1;
            draft = Draft::new(&format!("{wanted_id}-{number}"), &folder, String::new())?;
        }

        let mut entry = RuleEntry::of_draft(draft.path, places)?;
        if let Some(toml) = entry.toml_mut() {
            toml.replace(text);
        }
        self.entries.push(entry);
        Ok(draft.id)
    }

    /// Lists these hooks in place of those listed before, except for any with unsaved edits.
    /// Returns the index of the first new one, or else of the last entry.
    pub fn replace_hooks(&mut self, hooks: Vec<InstalledHook>, places: &Places) -> usize {
        self.entries.retain(|entry| !entry.is_unedited_hook());
        let first_new = self.entries.len();
        for hook in hooks {
            let entry = RuleEntry::of_hook(hook, places);
            if !self.has_entry(entry.id()) {
                self.entries.push(entry);
            }
        }
        first_new.min(self.entries.len().saturating_sub(1))
    }

    /// Takes a hook off the list, unless it has unsaved edits.
    pub fn remove_hook(&mut self, id: &str) {
        self.entries
            .retain(|entry| !(entry.is_unedited_hook() && entry.id() == id));
    }

    /// Deletes a draft's file, and gives up its unsaved edits.
    pub fn delete_draft(&mut self, path: &Path) -> Result<()> {
        if path.exists() {
            std::fs::remove_file(path)?;
        }
        for mut entry in self.entries.extract_if(.., |entry| entry.is_draft_at(path)) {
            entry.buffers_mut().try_for_each(Buffer::discard)?;
        }
        Ok(())
    }
}

/// Writing and reading files.
impl RuleList {
    pub fn save(&mut self, index: usize, places: &Places) -> Result<()> {
        self.entries[index].save(places)?;
        self.disk_revision += 1;
        Ok(())
    }

    pub fn rename_current(&mut self, renamed: Draft) -> Result<()> {
        self.require_current_mut()?.rename(renamed)?;
        self.disk_revision += 1;
        Ok(())
    }

    /// Records that the user agrees to run a script.
    pub fn consent_to_script(&mut self, handler: &Handler, places: &Places) -> Result<()> {
        self.disk_revision += 1;
        consent::give(handler, places)
    }

    /// Reads the drafts again. An unsaved text stays as it is. A file that cannot be read does not
    /// keep the others from being read, and the first such error is returned.
    pub fn reload(&mut self, places: &Places) -> Result<()> {
        let mut outcome = self.open_new_drafts(places);
        for buffer in self.buffers_mut() {
            if !buffer.is_unsaved() {
                outcome = outcome.and(buffer.revert());
            }
        }
        self.drop_deleted_drafts();
        self.disk_revision += 1;
        outcome
    }

    pub fn reload_installed(&mut self, workspace: &Workspace) -> Result<()> {
        self.installed = workspace.installed()?;
        self.own = OwnRules::installed(workspace).into();
        Ok(())
    }

    /// The folders in which a change calls for a `reload`.
    pub fn folders_to_watch(&self, places: &Places) -> Vec<PathBuf> {
        let mut folders = self.draft_folders(places);
        for buffer in self.entries.iter().flat_map(RuleEntry::buffers) {
            if let Some(folder) = files::behind_links(buffer.path()).parent() {
                folders.push(folder.into());
            }
        }
        folders.push(places.project_claude());
        folders
    }

    /// The folders that the drafts come from.
    fn draft_folders(&self, places: &Places) -> Vec<PathBuf> {
        if self.named.is_empty() {
            return vec![drafts::project_folder(places), drafts::user_folder(places)];
        }
        self.named
            .iter()
            .flat_map(path::absolute)
            .filter_map(folder_of)
            .collect()
    }

    fn open_new_drafts(&mut self, places: &Places) -> Result<()> {
        let mut paths = drafts::files(&self.named, places);
        paths.extend(self.never_saved_drafts(places));

        let mut outcome = Ok(());
        for path in paths {
            if self.entries.iter().any(|entry| entry.is_draft_at(&path)) {
                continue;
            }
            match RuleEntry::of_draft(path, places) {
                Ok(entry) => self.entries.push(entry),
                Err(error) => outcome = outcome.and(Err(error)),
            }
        }
        outcome
    }

    /// Drafts of these folders that have no file, but whose text was set aside.
    fn never_saved_drafts(&self, places: &Places) -> Vec<PathBuf> {
        let folders = self.draft_folders(places);
        let mut paths = Buffer::left_unsaved(places);
        paths.retain(|path| {
            path.extension()
                .is_some_and(|extension| extension == "toml")
                && !path.exists()
                && folders.iter().any(|folder| path.parent() == Some(folder))
        });
        paths
    }

    /// A draft with unsaved edits is not read again, so it outlives its file.
    fn drop_deleted_drafts(&mut self) {
        let open_id = self.current().map(|entry| entry.id().to_owned());
        self.entries
            .retain(|entry| entry.toml().is_none_or(|toml| !toml.was_deleted()));
        self.current = self
            .entries
            .iter()
            .position(|entry| Some(entry.id()) == open_id.as_deref())
            .unwrap_or(0);
    }
}

/// The path itself if it is a folder, or else the folder that it is in.
fn folder_of(path: PathBuf) -> Option<PathBuf> {
    if path.is_dir() {
        return Some(path);
    }
    path.parent().map(PathBuf::from)
}

#[cfg(test)]
mod tests {
    use super::*;

    const VALID: &str = "on = \"Stop\"\naction = \"block\"\nmessage = \"Not yet.\"\n";

    fn subjects_after_edits(rules: &mut RuleList, places: &Places) -> Vec<Subject> {
        rules.notice_edits(places);
        rules.subjects().cloned().collect()
    }

    /// Checks whether `change` gives a list with one valid draft something new to replay.
    #[track_caller]
    fn check(is_stale: bool, change: impl FnOnce(&mut RuleList, &Places)) {
        let folder = tempfile::tempdir().unwrap();
        let places = Places::scratch(folder.path(), "shop");
        let mut rules = RuleList::new(Vec::new());
        rules.add_draft("gate", VALID, &places).unwrap();
        let before = subjects_after_edits(&mut rules, &places);
        assert_eq!(before.len(), 1);

        change(&mut rules, &places);
        assert_eq!(
            subjects_after_edits(&mut rules, &places) != before,
            is_stale
        );
    }

    fn replace_text(rules: &mut RuleList, text: &str) {
        rules.current_buffer_mut().unwrap().replace(text);
    }

    #[test]
    fn a_rule_is_read_again_when_its_text_or_the_disk_changes() {
        check(false, |_, _| {});
        check(false, |rules, _| replace_text(rules, VALID));
        check(true, |rules, _| {
            replace_text(rules, &format!("# Why.\n{VALID}"))
        });
        check(true, |rules, places| rules.save(0, places).unwrap());
        check(true, |rules, places| rules.reload(places).unwrap());
    }

    #[test]
    fn an_invalid_text_keeps_the_last_valid_rule() {
        check(false, |rules, _| replace_text(rules, "on = "));
    }

    #[test]
    fn a_draft_that_was_never_valid_has_no_subject_index() {
        let folder = tempfile::tempdir().unwrap();
        let places = Places::scratch(folder.path(), "shop");
        let mut rules = RuleList::new(Vec::new());
        assert_eq!(rules.add_draft("gate", "on = ", &places).unwrap(), "gate");
        assert_eq!(rules.add_draft("gate", VALID, &places).unwrap(), "gate-2");
        rules.notice_edits(&places);

        assert_eq!(rules.subject_index(0), None);
        assert_eq!(rules.subject_index(1), Some(0));
        assert_eq!(rules.entry_index(0), Some(1));
    }
}
