//! Choosing, adding and saving rules, with what follows from it for the screen and the scripts.
//!
//! Three types stand for a rule here:
//!
//! - A `RuleEntry` is an item of the TUI's list of rules, valid or not, with its open files. It is
//!   a draft, or a hook that was installed without dryhook. The *current* one is in the editor.
//! - A `Draft` is a rule file: its id, its path and its text.
//! - A `Subject` is what is replayed for an entry: the rule from its last valid text. An entry that
//!   was never valid has none, so entries and subjects are numbered differently.

use anyhow::Result;
use ratatui_textarea::DataCursor;

use super::App;
use crate::protocol::Handler;
use crate::replay::ScriptPolicy;
use crate::rule::drafts::Draft;
use crate::settings::ScopedRule;
use crate::settings::hooks::InstalledHook;
use crate::tui::buffer::Buffer;
use crate::tui::complete::{self, Completion};
use crate::tui::entry::{RuleEntry, Subject};
use crate::tui::layout::Pane;
use crate::tui::results::RuleResults;

impl App {
    /// The current entry's subject. It fails if the text in the editor is invalid, or if the entry
    /// is a hook that cannot be replayed.
    pub fn valid_subject(&self) -> Result<Subject> {
        self.rules.require_current()?.valid_subject().cloned()
    }

    /// Makes new subjects for the entries that have been edited. `refresh` does so too, but only
    /// after a whole batch of messages.
    pub fn notice_edits(&mut self) {
        self.rules.notice_edits(self.workspace.places());
    }

    /// Makes an entry the current one. A list narrowed to a group of the last one's firings is
    /// widened again.
    pub fn select_entry(&mut self, index: usize) {
        self.rules.select(index);
        self.timeline_mut().leave_group();
    }

    pub fn select_last_entry(&mut self) {
        self.select_entry(self.rules.entries().len().saturating_sub(1));
    }

    /// Shows an entry where it fires: in all sessions, if it does not in this one.
    pub fn visit_entry(&mut self, index: usize) {
        if self.timeline().session().is_some() && self.fires_only_elsewhere(index) {
            self.timeline_mut().widen_to_all_sessions();
            let id = self.rules.entries()[index].id();
            self.say(format!(
                "{id} fires only in other sessions, so all are shown."
            ));
        }
        self.select_entry(index);
        self.seek_firing_after_replay();
    }

    fn fires_only_elsewhere(&self, entry_index: usize) -> bool {
        self.rules
            .subject_index(entry_index)
            .and_then(|subject_index| RuleResults::of(self.view(), subject_index))
            .is_some_and(|results| results.fires_only_elsewhere())
    }

    /// Adds an unsaved draft under a name that is free, and opens it in the editor.
    pub fn add_draft(&mut self, wanted_id: &str, text: &str) -> Result<()> {
        let id = self
            .rules
            .add_draft(wanted_id, text, self.workspace.places())?;
        self.select_last_entry();
        self.screen.set_focus(Pane::Editor);
        self.say(format!(
            "{id} is a new draft. Verdicts follow your typing; \
             Ctrl-S saves, and Esc leaves the editor."
        ));
        Ok(())
    }

    /// Lists installed hooks beside the drafts, and selects the first of them.
    pub fn add_hooks(&mut self, hooks: Vec<InstalledHook>) -> Result<()> {
        let first = self.rules.replace_hooks(hooks, self.workspace.places());
        self.select_entry(first);
        // Reading the hooks opens their scripts, whose folders the reload then has watched.
        self.notice_edits();
        self.reload()
    }

    /// Gives the current entry the id and the path of `renamed`.
    pub fn rename_current(&mut self, renamed: Draft) -> Result<()> {
        self.rules.rename_current(renamed)
    }

    /// Saves an entry's files. A script replays on saving, also if scripts had been stopped.
    pub fn save_entry(&mut self, index: usize) -> Result<()> {
        self.rules.save(index, self.workspace.places())?;
        self.scripts.resume();
        Ok(())
    }

    pub fn save_current(&mut self) -> Result<()> {
        self.save_entry(self.rules.current_index())
    }

    /// Sets unsaved texts aside, where the next run finds them if this one is killed.
    pub fn keep_unsaved(&mut self) {
        self.attempt(|app| app.rules.buffers_mut().try_for_each(Buffer::keep_unsaved));
    }

    /// Whether the main loop must wake up by the clock, because no message will come: to redraw the
    /// count of script runs, or to back up unsaved edits.
    pub fn needs_tick(&self) -> bool {
        let mut buffers = self.rules.entries().iter().flat_map(RuleEntry::buffers);
        self.scripts.is_running() || buffers.any(Buffer::is_at_risk)
    }

    /// Records that the user agrees to have this hook command run on recorded events, with its
    /// script files as they are now.
    pub fn consent_to_script(&mut self, handler: &Handler) -> Result<()> {
        self.rules
            .consent_to_script(handler, self.workspace.places())
    }

    /// Permission for a replay to run those of the subjects' scripts that the user has agreed to.
    /// It fails if they need a sandbox and there is none.
    pub fn script_policy(&mut self, subjects: &[Subject]) -> Result<ScriptPolicy> {
        self.scripts.policy_for(subjects, self.workspace.places())
    }

    /// Where the entry stands with Claude Code, in words.
    pub fn installation_status(&self, entry: &RuleEntry) -> String {
        if let Some(hook) = entry.hook() {
            return format!(
                "installed: {}:{}",
                self.places().show(&hook.file),
                hook.line
            );
        }
        let Some(ScopedRule { scope, locked }) = self.rules.find_installed(entry.id()) else {
            return "not installed".into();
        };
        if self.workspace.config().off.contains(&locked.id) {
            return "switched off for you".into();
        }

        let mode = if locked.shadow { "shadow" } else { "installed" };
        let is_same = entry
            .subject()
            .is_some_and(|subject| locked.is(&subject.rule));
        let difference = if is_same { "" } else { ", but differs" };
        format!("{mode} in {} scope{difference}", scope.name())
    }

    /// What the word before the editor's cursor could become, while completions are offered.
    pub fn completions(&self) -> Vec<Completion> {
        if self.screen.completion().is_none() {
            return Vec::new();
        }
        let entry = self.rules.current().filter(|entry| entry.shows_toml());
        let Some(before) = entry.and_then(RuleEntry::toml).and_then(text_to_complete) else {
            return Vec::new();
        };
        let sessions = self.sessions.loaded().iter();
        let tools_seen = sessions.flat_map(|session| session.tools.iter().map(String::as_str));
        complete::completions(&before, tools_seen)
    }
}

/// The whole text before the cursor, or `None` if the cursor is inside a word.
fn text_to_complete(buffer: &Buffer) -> Option<String> {
    let DataCursor(row, column) = buffer.area().cursor();
    let lines = buffer.area().lines();
    if lines[row]
        .chars()
        .nth(column)
        .is_some_and(char::is_alphanumeric)
    {
        return None;
    }
    let start_of_line: String = lines[row].chars().take(column).collect();
    Some(format!("{}\n{start_of_line}", lines[..row].join("\n")))
}
