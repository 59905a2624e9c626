//! Keeps the verdicts, the detail and the highlighting in step with the state.
//!
//! Each job is offered its present inputs, and starts anew if they have changed. The replay job
//! makes the *view*, the rows with their verdicts, from the *subjects*, the rules that are valid.

use std::mem;

use anyhow::Result;

use super::App;
use crate::tui::jobs::{BaselineSource, DetailInputs, FinishedReplay, ReplayInputs, ScriptWork};
use crate::tui::state::Comparison;
use crate::tui::view::TimelineSession;

/// What an action has left to be done once its verdicts are there.
#[derive(Default)]
pub struct FollowUps {
    /// The rule's first suspect or firing is to be selected.
    seek_firing: bool,
    /// Becomes `seek_firing` once the scripts have run.
    seek_firing_after_scripts: bool,
    action: Option<fn(&mut App) -> Result<()>>,
}

impl FollowUps {
    fn are_waiting_for_replay(&self) -> bool {
        self.seek_firing || self.action.is_some()
    }
}

impl App {
    /// Starts whatever work the last messages have made necessary.
    pub fn refresh(&mut self) {
        self.notice_edits();
        self.attempt(Self::refresh_scripts);
        self.refresh_replay();
        self.refresh_detail();
        self.activity
            .start_if_stale(&self.sessions, self.rules.own(), |app, headline| {
                app.activity.show(headline)
            });
        if let Some(buffer) = self.rules.current_buffer_mut() {
            self.highlight.start_if_stale(buffer);
        }
    }

    /// Whether the verdicts on screen, or the selection among them, are about to change.
    pub fn is_replaying(&self) -> bool {
        self.follow_ups.are_waiting_for_replay() || !self.is_view_current()
    }

    /// Has the rule's first suspect or firing selected, once the verdicts are current.
    pub fn seek_firing_after_replay(&mut self) {
        self.follow_ups.seek_firing = true;
    }

    pub fn seek_firing_after_scripts(&mut self) {
        self.follow_ups.seek_firing_after_scripts = true;
    }

    pub fn is_about_to_seek_firing(&self) -> bool {
        self.follow_ups.seek_firing
    }

    /// Has an action run once the verdicts are current.
    pub fn act_after_replay(&mut self, action: fn(&mut App) -> Result<()>) {
        self.follow_ups.action = Some(action);
    }

    fn is_view_current(&self) -> bool {
        !self.replay.is_running() && self.replay.was_started_with(&self.replay_inputs())
    }

    fn replay_inputs(&self) -> ReplayInputs {
        let timeline = self.timeline();
        ReplayInputs {
            sessions_revision: self.sessions.revision(),
            scripts_revision: self.scripts.revision(),
            subjects: self.rules.subjects().cloned().collect(),
            current: self.rules.subject_index(self.rules.current_index()),
            baseline: self.baseline(),
            session: timeline.session(),
            shown: timeline.shown().clone(),
            hidden: timeline.hidden(),
            filter: timeline.filter().into(),
        }
    }

    /// What the rule in the editor is compared with, to show what an edit has changed.
    fn baseline(&self) -> Option<BaselineSource> {
        let entry = self.rules.current()?;
        // Only dryhook's own rules have an installed copy. A hook is always compared with its
        // script's last version.
        if self.timeline().comparison() == Comparison::Installed && entry.hook().is_none() {
            let locked = &self.rules.find_installed(entry.id())?.locked;
            return Some(BaselineSource::Installed(locked.clone()));
        }
        entry.baseline().cloned().map(BaselineSource::Saved)
    }

    fn refresh_replay(&mut self) {
        let inputs = self.replay_inputs();
        // Follow-ups run when a replay ends, so they need one even if nothing has changed.
        let is_awaited = self.follow_ups.are_waiting_for_replay() && !self.replay.is_running();
        if is_awaited || !self.replay.was_started_with(&inputs) {
            self.replay.start(
                inputs,
                &self.sessions,
                &self.workspace,
                self.rules.own(),
                Self::finish_replay,
            );
        }
    }

    fn finish_replay(&mut self, finished: FinishedReplay) {
        // The sessions that were replayed may have been replaced by those of another search.
        if finished.load_id != self.sessions.load_id() {
            return;
        }
        let timeline = self.screen.timeline_mut();
        // While sessions are being read the view grows too, but not because one of them is running.
        if self.sessions.is_loading() {
            timeline.keep_selection(self.replay.view(), &finished.view);
        } else {
            timeline.keep_selection_or_follow(self.replay.view(), &finished.view);
        }
        self.replay.show(finished);

        if self.is_view_current() {
            self.run_follow_ups();
            self.release_held_keys();
        }
    }

    fn run_follow_ups(&mut self) {
        if mem::take(&mut self.follow_ups.seek_firing) {
            self.screen
                .timeline_mut()
                .select_first_firing(self.replay.view());
        }
        if let Some(action) = self.follow_ups.action.take() {
            self.attempt(action);
        }
    }

    fn refresh_scripts(&mut self) -> Result<()> {
        let session = self.timeline().session();
        // Scripts are slow, so they run only on what the user is looking at.
        let on_screen = if self.picker().is_open() {
            &[]
        } else {
            listed_sessions(self.sessions.loaded(), session)
        };
        let work = ScriptWork {
            subjects: self
                .rules
                .subjects()
                .filter(|subject| subject.may_run)
                .cloned()
                .collect(),
            session,
            sessions: on_screen,
            cache: self.replay.cache(),
        };
        self.scripts
            .start_if_stale(&work, &self.workspace, Self::finish_scripts)
    }

    fn finish_scripts(&mut self) {
        if mem::take(&mut self.follow_ups.seek_firing_after_scripts) {
            self.seek_firing_after_replay();
        }
    }

    fn refresh_detail(&mut self) {
        let inputs = DetailInputs {
            view: self.view().clone(),
            row: self.row_on_screen(),
            side_panel: self.screen.side_panel(),
            is_private: self.screen.is_private(),
        };
        if inputs.row_id() != self.detail.row_id() {
            self.screen.rewind_detail();
        }
        self.detail
            .start_if_stale(inputs, |app, detail| app.detail.show(detail));
    }
}

/// The one session at that index, or all of them.
fn listed_sessions(loaded: &[TimelineSession], session: Option<usize>) -> &[TimelineSession] {
    match session {
        Some(index) => loaded.get(index..=index).unwrap_or_default(),
        None => loaded,
    }
}
