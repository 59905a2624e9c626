//! `App` holds the TUI's state and its jobs, and does what takes more than one of them.
//!
//! `loading` brings in sessions and files, `editing` changes the list of rules, and `refresh`
//! keeps what is derived from them up to date.

mod editing;
mod loading;
mod refresh;

use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use crossterm::event::{Event, KeyEvent};

use super::cache::SummaryCache;
use super::detail::Detail;
use super::jobs::{ActivityJob, DetailJob, HighlightJob, ReplayJob, ScriptJob, TaskJob};
use super::overlay::Overlay;
use super::state::{Direction, Picker, RuleList, ScreenState, SessionList, Timeline};
use super::terminal::TerminalRequest;
use super::theme::Theme;
use super::view::{Row, RowPart, RowRef, ShownRows, View};
use super::watch::FolderWatcher;
use super::worker::{UiSender, Worker};
use super::{Charset, TuiOptions};
use crate::base::words;
use crate::places::Places;
use crate::report::Line;
use crate::script::ScriptIsolation;
use crate::styled;
use crate::workspace::Workspace;
use refresh::FollowUps;

/// The most characters of an error that the status line shows.
const MAX_ERROR_LENGTH: usize = 400;

/// What the user wants once the TUI has closed.
#[derive(Clone, Copy, PartialEq)]
pub enum TuiExit {
    Quit,
    OpenDemo,
}

pub struct App {
    workspace: Workspace,
    is_demo: bool,
    /// The project is deleted on quitting.
    is_throwaway: bool,
    /// The characters that the terminal can show.
    charset: Charset,

    sessions: SessionList,
    rules: RuleList,
    screen: ScreenState,

    ui: UiSender,
    folders: FolderWatcher,
    replay: ReplayJob,
    scripts: ScriptJob,
    detail: DetailJob,
    highlight: HighlightJob,
    activity: ActivityJob,
    /// Work that the user waits for, which ends in a menu or a page.
    task: TaskJob,

    follow_ups: FollowUps,
    /// The user has pressed a key or clicked since the start.
    has_had_input: bool,
    /// Keys that were typed ahead of the verdicts or the task that they are meant for.
    held_keys: Vec<KeyEvent>,
    terminal_request: Option<TerminalRequest>,
    exit: Option<TuiExit>,
}

impl App {
    /// An app with no sessions and no rules. `start` reads them.
    pub fn new(options: TuiOptions, ui: UiSender) -> Result<Self> {
        let workspace = Workspace::open(options.places)?;
        let theme = Theme::load(options.theme.as_deref(), workspace.places())?;
        let isolation = if options.no_sandbox {
            ScriptIsolation::Unconfined
        } else {
            ScriptIsolation::Sandboxed
        };
        Ok(Self {
            workspace,
            is_demo: options.is_demo,
            is_throwaway: options.is_throwaway,
            charset: options.charset,
            sessions: SessionList::new(options.search),
            rules: RuleList::new(options.rules),
            screen: ScreenState::new(theme),
            folders: FolderWatcher::new(ui.clone()),
            replay: ReplayJob::new(&ui)?,
            scripts: ScriptJob::new(isolation, &ui)?,
            detail: DetailJob::new(&ui)?,
            highlight: HighlightJob::new(&ui)?,
            activity: ActivityJob::new(&ui)?,
            task: TaskJob::new(&ui)?,
            ui,
            follow_ups: FollowUps::default(),
            has_had_input: false,
            held_keys: Vec::new(),
            terminal_request: None,
            exit: None,
        })
    }

    pub fn workspace(&self) -> &Workspace {
        &self.workspace
    }

    pub fn places(&self) -> &Places {
        self.workspace.places()
    }

    pub fn is_demo(&self) -> bool {
        self.is_demo
    }

    pub fn is_throwaway(&self) -> bool {
        self.is_throwaway
    }

    pub fn charset(&self) -> Charset {
        self.charset
    }

    pub fn sessions(&self) -> &SessionList {
        &self.sessions
    }

    pub fn rules(&self) -> &RuleList {
        &self.rules
    }

    pub fn rules_mut(&mut self) -> &mut RuleList {
        &mut self.rules
    }

    pub fn screen(&self) -> &ScreenState {
        &self.screen
    }

    pub fn screen_mut(&mut self) -> &mut ScreenState {
        &mut self.screen
    }

    pub fn picker(&self) -> &Picker {
        self.screen.picker()
    }

    pub fn timeline(&self) -> &Timeline {
        self.screen.timeline()
    }

    pub fn timeline_mut(&mut self) -> &mut Timeline {
        self.screen.timeline_mut()
    }

    pub fn scripts(&self) -> &ScriptJob {
        &self.scripts
    }

    pub fn scripts_mut(&mut self) -> &mut ScriptJob {
        &mut self.scripts
    }

    pub fn cache(&self) -> &SummaryCache {
        self.replay.cache()
    }

    /// The verdicts on screen, which lag behind the rules while `is_replaying`.
    pub fn view(&self) -> &Arc<View> {
        self.replay.view()
    }

    pub fn detail(&self) -> &Detail {
        self.detail.detail()
    }

    /// What the recorded hooks did, in one line; empty if no run is recorded.
    pub fn activity_headline(&self) -> &Line {
        self.activity.headline()
    }
}

/// The selection.
impl App {
    pub fn selected_row(&self) -> Option<Row> {
        self.timeline().selected_row(self.view())
    }

    /// For an action that needs a row.
    pub fn require_any_row(&self) -> Result<Row> {
        self.selected_row().context("No row is selected.")
    }

    /// For an action that needs the row of an event.
    pub fn require_row(&self) -> Result<Row> {
        let row = self.require_any_row()?;
        ensure!(
            row.part == RowPart::Event,
            "That key works on a call, a prompt or a stop."
        );
        Ok(row)
    }

    /// The selected row, unless the picker covers the timeline.
    pub fn row_on_screen(&self) -> Option<Row> {
        if self.picker().is_open() {
            return None;
        }
        self.selected_row()
    }

    /// The step at which the rule in the editor was evaluated for a row, if it was. A call's row
    /// stands for several steps, such as the events before and after the call.
    pub fn asked_step(&self, row: Row) -> Option<u32> {
        let view = self.view();
        view.asked_step(view.request.current?, row.at())
    }

    pub fn step_timeline(&mut self, by: isize) {
        self.screen.timeline_mut().step(by, self.replay.view());
    }

    /// Selects the row at an index, or the last one if there are fewer.
    pub fn select_row(&mut self, index: usize) {
        self.screen
            .timeline_mut()
            .select_index(index, self.replay.view());
    }

    /// Selects the next row that is wanted, going round at the end. False if there is none.
    pub fn seek(&mut self, direction: Direction, is_wanted: impl Fn(&Row) -> bool) -> bool {
        self.screen
            .timeline_mut()
            .seek(direction, self.replay.view(), is_wanted)
    }

    pub fn step_picker(&mut self, by: isize) {
        self.screen.picker_mut().step(by, self.sessions.loaded());
    }

    pub fn open_picker(&mut self) {
        let session = self.timeline().session();
        self.screen
            .picker_mut()
            .open_on(session, self.sessions.loaded());
    }

    /// Shows a row in one session, or among all of them.
    pub fn show_row(&mut self, session: Option<usize>, shown: ShownRows, row: RowRef) {
        self.screen.open_session(session);
        self.timeline_mut().show_row(shown, row);
    }

    /// Shows one session, or all of them, where the rule first fires.
    pub fn open_session(&mut self, session: Option<usize>) {
        self.screen.open_session(session);
        self.seek_firing_after_replay();
    }
}

/// Answering the user.
impl App {
    /// Shows a notice above the status line, until the next key.
    pub fn say(&mut self, text: impl Into<String>) {
        self.screen.show_notice(styled!(Good => text.into()));
    }

    /// Runs an action, and shows why if it cannot be done.
    pub fn attempt(&mut self, action: impl FnOnce(&mut Self) -> Result<()>) {
        if let Err(error) = action(self) {
            self.complain(&error);
        }
    }

    /// Shows an error as a notice.
    pub fn complain(&mut self, error: &anyhow::Error) {
        let text = words::brief(&format!("{error:#}"), MAX_ERROR_LENGTH);
        self.screen.show_notice(styled!(Warn => text));
    }

    pub fn open_overlay(&mut self, overlay: Overlay) {
        self.screen.open_overlay(overlay);
    }

    /// Works an overlay out behind the screen, which meanwhile shows `label`. Esc gives up on it.
    pub fn open_overlay_later(
        &mut self,
        label: &'static str,
        work: impl FnOnce() -> Result<Overlay> + Send + 'static,
    ) {
        self.run_task(label, work, |app, overlay| {
            app.open_overlay(overlay);
            Ok(())
        });
    }

    /// Does `work` behind the screen, and `then` with its result, unless the user has stopped
    /// waiting for it.
    pub fn run_task<T: Send + 'static>(
        &mut self,
        label: &'static str,
        work: impl FnOnce() -> Result<T> + Send + 'static,
        then: impl FnOnce(&mut Self, T) -> Result<()> + Send + 'static,
    ) {
        self.task.start(label, work, move |app, result| {
            if app.awaited_task() != Some(label) {
                return;
            }
            app.task.stop_waiting();
            app.attempt(|app| then(app, result?));
            app.release_held_keys();
        });
    }

    /// Does work that the user did not ask for, so no key waits for it.
    pub fn run_unasked<T: Send + 'static>(
        &self,
        work: impl FnOnce() -> T + Send + 'static,
        then: impl FnOnce(&mut Self, T) + Send + 'static,
    ) -> Result<()> {
        Worker::new(&self.ui)?.run(work, then);
        Ok(())
    }

    pub fn note_input(&mut self) {
        self.has_had_input = true;
    }

    pub fn has_had_input(&self) -> bool {
        self.has_had_input
    }

    pub fn awaited_task(&self) -> Option<&'static str> {
        self.task.awaited()
    }

    /// The keys that were typed ahead were meant for the task's overlay, and go with it.
    pub fn abandon_task(&mut self) {
        self.task.stop_waiting();
        self.drop_held_keys();
    }

    pub fn has_held_keys(&self) -> bool {
        !self.held_keys.is_empty()
    }

    /// Keeps a key back until the replay or the task is done.
    pub fn hold_key(&mut self, key: KeyEvent) {
        self.held_keys.push(key);
    }

    pub fn drop_held_keys(&mut self) {
        self.held_keys.clear();
    }

    /// Handles the keys that were kept back. One of them can start more work, and then those after
    /// it are held again.
    fn release_held_keys(&mut self) {
        for key in std::mem::take(&mut self.held_keys) {
            self.handle(Event::Key(key));
        }
    }
}

/// What the main loop is asked to do.
impl App {
    pub fn ask_terminal(&mut self, request: TerminalRequest) {
        self.terminal_request = Some(request);
    }

    pub fn take_terminal_request(&mut self) -> Option<TerminalRequest> {
        self.terminal_request.take()
    }

    pub fn quit(&mut self) {
        self.exit.get_or_insert(TuiExit::Quit);
    }

    pub fn quit_for_demo(&mut self) {
        self.exit = Some(TuiExit::OpenDemo);
    }

    pub fn exit(&self) -> Option<TuiExit> {
        self.exit
    }

    /// Whether the main loop has something to do before the next message may be handled.
    pub fn needs_main_loop(&self) -> bool {
        self.exit.is_some() || self.terminal_request.is_some()
    }
}

/// However the TUI ends, unsaved edits are there the next time.
impl Drop for App {
    fn drop(&mut self) {
        self.keep_unsaved();
    }
}
