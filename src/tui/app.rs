//! The TUI's state, and keeping what is derived from it up to date.

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Context, Result};

use super::buffer::Buffer;
use super::cache::SummaryCache;
use super::detail::{self, Detail, SidePanel};
use super::entry::{Entry, Subject};
use super::layout::{Areas, Pane};
use super::overlay::{Overlay, Typing};
use super::terminal::Handover;
use super::theme::Theme;
use super::view::{Row, ShownRows, StepRef, TimelineSession, View, ViewRequest};
use super::worker::{Post, Worker};
use super::{TuiOptions, highlight, watch};
use crate::base::files;
use crate::replay::ScriptPolicy;
use crate::report::Line;
use crate::rule::config::Config;
use crate::rule::drafts;
use crate::script::Sandbox;
use crate::settings::{LockedRule, Scope, export};
use crate::styled;
use crate::transcript::Search;

/// The session picker.
#[derive(Default)]
pub struct Picker {
    pub is_open: bool,
    pub query: String,
    pub selected: usize,
    pub top: usize,
}

/// The first row shown in each pane.
#[derive(Default)]
pub struct Scroll {
    pub timeline: usize,
    pub detail: usize,
}

pub struct Workers {
    view: Worker,
    detail: Worker,
    highlight: Worker,
    pub scripts: Worker,
    /// For what the user asks for, and waits for.
    pub task: Worker,
}

/// What has to be worked out again.
#[derive(Default)]
pub struct Outdated {
    pub view: bool,
    pub files: bool,
    pub detail: bool,
}

pub struct App {
    pub options: TuiOptions,
    pub post: Post,
    pub workers: Workers,
    pub theme: Theme,
    pub config: Config,
    pub wrappers: Arc<[String]>,
    pub installed: Vec<(Scope, LockedRule)>,
    folders: watch::Folders,

    pub loaded: Vec<TimelineSession>,
    /// How many sessions there are, while they are still being read.
    pub loading: Option<usize>,
    /// Where the sessions were looked for.
    pub roots: Vec<PathBuf>,
    load: u64,
    pub entries: Vec<Entry>,
    pub current: usize,
    pub cache: SummaryCache,
    pub view: Arc<View>,
    pub detail: Detail,
    pub outdated: Outdated,
    /// The numbers of the last view that was asked for, and of the one on screen.
    pub views: (u64, u64),
    /// The scripts that are being run. Stopped by the user, they stay stopped until asked for again.
    pub running: Option<(Vec<u64>, ScriptPolicy)>,
    pub scripts_are_stopped: bool,
    pub sandbox: Option<Sandbox>,

    pub picker: Picker,
    pub session: Option<usize>,
    pub selected: StepRef,
    /// Go to the rule's first suspect or firing once the view is there.
    pub seeks_firing: bool,
    pub seeks_after_scripts: bool,
    /// Open the list of rules once the view is there.
    pub lists_rules: bool,
    pub show: ShownRows,
    pub filter: String,
    pub search: String,
    pub name: String,
    pub typing: Option<Typing>,
    pub focus: Pane,
    pub is_enlarged: bool,
    pub shows_payload: bool,
    pub compares_installed: bool,
    pub is_private: bool,
    pub has_mouse: bool,
    /// The completion that is picked, while they are offered.
    pub completion: Option<usize>,
    pub scroll: Scroll,
    pub areas: Areas,
    pub overlay: Option<Overlay>,
    /// What the user is waiting for.
    pub task: Option<&'static str>,
    pub notice: Option<Line>,
    /// Keys that act on verdicts wait here until those are current.
    pub held: Vec<crossterm::event::Event>,

    pub handover: Option<Handover>,
    pub quits: bool,
    pub wants_demo: bool,
}

impl App {
    pub fn new(options: TuiOptions, post: Post) -> Result<Self> {
        let config = Config::load(&options.places)?;
        let workers = Workers {
            view: Worker::new()?,
            detail: Worker::new()?,
            highlight: Worker::new()?,
            scripts: Worker::new()?,
            task: Worker::new()?,
        };
        Ok(Self {
            theme: Theme::load(options.theme.as_deref(), &options.places)?,
            wrappers: config.wrappers.clone().into(),
            folders: watch::Folders::new(post.clone()),
            picker: Picker {
                is_open: true,
                ..Picker::default()
            },
            options,
            post,
            workers,
            config,
            installed: Vec::new(),
            loaded: Vec::new(),
            loading: Some(0),
            roots: Vec::new(),
            load: 0,
            entries: Vec::new(),
            current: 0,
            cache: SummaryCache::default(),
            view: Arc::default(),
            detail: Detail::default(),
            outdated: Outdated::default(),
            views: (0, 0),
            running: None,
            scripts_are_stopped: false,
            sandbox: None,
            session: None,
            selected: StepRef::default(),
            seeks_firing: false,
            seeks_after_scripts: false,
            lists_rules: false,
            show: ShownRows::All,
            filter: String::new(),
            search: String::new(),
            name: String::new(),
            typing: None,
            focus: Pane::Timeline,
            is_enlarged: false,
            shows_payload: false,
            compares_installed: false,
            is_private: false,
            has_mouse: true,
            completion: None,
            scroll: Scroll::default(),
            areas: Areas::default(),
            overlay: None,
            task: None,
            notice: None,
            held: Vec::new(),
            handover: None,
            quits: false,
            wants_demo: false,
        })
    }

    /// Begins the work that the first frame does not wait for.
    pub fn start(&mut self) {
        self.post.send(|app| {
            app.attempt(Self::reload);
            app.attempt(|app| app.load(app.options.search.clone()));
            if app.entries.iter().any(Entry::is_unsaved) {
                app.say("Your unsaved edits from last time are back. Ctrl-S saves them, and u undoes them.");
            }
        });
    }

    pub fn load(&mut self, search: Search) -> Result<()> {
        (self.load, self.loading, self.loaded, self.session) =
            (self.load + 1, Some(0), Vec::new(), None);
        (self.options.search, self.view, self.outdated.view) =
            (search.clone(), Arc::default(), true);
        Ok(watch::sessions(
            self.load,
            search,
            self.options.places.clone(),
            self.wrappers.clone(),
            self.post.clone(),
        )?)
    }

    pub fn add_session(&mut self, load: u64, number: usize, loaded: TimelineSession, total: usize) {
        if load == self.load {
            self.loading = self.loading.map(|_| total);
            self.loaded
                .splice(number..self.loaded.len().min(number + 1), [loaded]);
            self.outdated.view = true;
        }
    }

    /// False if another search has taken this one's place.
    pub fn finish_loading(
        &mut self,
        load: u64,
        roots: Vec<PathBuf>,
        error: Option<anyhow::Error>,
    ) -> bool {
        if load == self.load && self.loading.take().is_some() {
            self.roots = roots;
            self.attempt(|_| error.map_or(Ok(()), Err));
            let is_only =
                self.loaded.len() == 1 && !self.loaded[0].recording.session.steps.is_empty();
            let first = self.loaded.iter().position(|loaded| {
                self.options.is_demo && loaded.recording.session.title == super::demo::OPENS_ON
            });
            if let Some(session) = first.or(is_only.then_some(0)) {
                self.open_session(Some(session));
            }
        }
        load == self.load
    }

    pub fn open_session(&mut self, session: Option<usize>) {
        (self.session, self.picker.is_open, self.typing, self.focus) =
            (session, false, None, Pane::Timeline);
        (self.selected, self.seeks_firing, self.outdated.view) =
            (StepRef::start_of(session.unwrap_or(0)), true, true);
    }

    /// Reads the drafts and the locks again. An unsaved text stays as it is.
    pub fn reload(&mut self) -> Result<()> {
        let places = self.options.places.clone();
        let folders = match &self.options.rules[..] {
            [] => vec![
                drafts::project_folder(&places),
                drafts::user_folder(&places),
            ],
            named => named
                .iter()
                .flat_map(std::path::absolute)
                .filter_map(|path| {
                    if path.is_dir() {
                        Some(path)
                    } else {
                        path.parent().map(Into::into)
                    }
                })
                .collect(),
        };
        let is_new_draft = |path: &PathBuf| {
            path.extension().is_some_and(|end| end == "toml")
                && !path.exists()
                && folders.iter().any(|folder| path.parent() == Some(folder))
        };
        let left = Buffer::left_unsaved(&places)
            .into_iter()
            .filter(is_new_draft);
        let mut failure = Ok(());
        for path in drafts::files(&self.options.rules, &places)
            .into_iter()
            .chain(left)
        {
            if self
                .entries
                .iter()
                .all(|entry| entry.toml.as_ref().is_none_or(|toml| toml.path != path))
            {
                failure = failure
                    .and(Entry::of_draft(path, &places).map(|entry| self.entries.push(entry)));
            }
        }
        for buffer in self
            .entries
            .iter_mut()
            .flat_map(Entry::buffers)
            .filter(|buffer| !buffer.is_unsaved())
        {
            failure = failure.and(buffer.revert());
        }
        // A draft whose file was deleted elsewhere goes, unless it has edits of its own.
        let shown = self.entry().map(|entry| entry.id.clone());
        self.entries
            .retain(|entry| entry.toml.as_ref().is_none_or(|toml| !toml.was_deleted));
        self.current = self
            .entries
            .iter()
            .position(|entry| Some(&entry.id) == shown.as_ref())
            .unwrap_or(0);
        let buffers = self.entries.iter_mut().flat_map(Entry::buffers);
        let of_files = buffers
            .filter_map(|buffer| Some(files::behind_links(&buffer.path).parent()?.to_owned()));
        self.folders.watch(
            folders
                .iter()
                .cloned()
                .chain(of_files)
                .chain([places.project_claude()]),
        );
        (self.outdated.files, self.outdated.view) = (true, true);
        self.config = Config::load(&places)?;
        self.installed = export::installed(&places)?;
        failure
    }

    pub fn entry(&self) -> Option<&Entry> {
        self.entries.get(self.current)
    }

    pub fn entry_mut(&mut self) -> Result<&mut Entry> {
        self.entries
            .get_mut(self.current)
            .context("There is no rule yet: c starts one from this row, and t from a template.")
    }

    pub fn row(&self) -> Option<Row> {
        self.view
            .rows
            .get(self.view.position(self.selected))
            .copied()
    }

    pub fn say(&mut self, text: impl Into<String>) {
        self.notice = Some(styled!(Good => text.into()));
    }

    /// Runs an action, and shows why if it cannot be done.
    pub fn attempt(&mut self, action: impl FnOnce(&mut Self) -> Result<()>) {
        if let Err(error) = action(self) {
            self.notice =
                Some(styled!(Warn => crate::base::words::brief(&format!("{error:#}"), 400)));
        }
    }

    pub fn is_replaying(&self) -> bool {
        self.views.0 != self.views.1 || self.outdated.view
    }

    /// Whether something is going on that no message will announce the progress of.
    pub fn is_busy(&self) -> bool {
        self.running.is_some()
            || self
                .entries
                .iter()
                .flat_map(|entry| entry.toml.iter().chain(&entry.script))
                .any(Buffer::is_at_risk)
    }

    pub fn keep_unsaved(&mut self) {
        self.attempt(|app| {
            app.entries
                .iter_mut()
                .flat_map(Entry::buffers)
                .try_for_each(Buffer::keep_unsaved)
        });
    }

    /// Notices edits to the rules.
    pub fn check_entries(&mut self) {
        let files_changed = std::mem::take(&mut self.outdated.files);
        for entry in &mut self.entries {
            self.outdated.view |= entry.check(files_changed, &self.options.places);
        }
    }

    /// Starts whatever work the last messages have made necessary.
    pub fn refresh(&mut self) {
        self.check_entries();
        if std::mem::take(&mut self.outdated.view) {
            self.views.0 += 1;
            let (request, cache, number, load) =
                (self.request(), self.cache.clone(), self.views.0, self.load);
            self.attempt(|app| app.run_scripts(&request));
            self.workers.view.run(
                &self.post,
                move || request.view(&cache),
                move |app, view| {
                    if load == app.load {
                        app.show_view(view, number);
                    }
                },
            );
        }
        let row = self.row().filter(|_| !self.picker.is_open);
        if std::mem::take(&mut self.outdated.detail) || row.map(|row| row.at()) != self.detail.at {
            if row.map(|row| row.at()) != self.detail.at {
                self.scroll.detail = 0;
            }
            self.detail.at = row.map(|row| row.at());
            let view = self.view.clone();
            let side = if self.shows_payload {
                SidePanel::Payload
            } else {
                SidePanel::Outcome
            };
            let work = move || {
                row.map(|row| detail::of(&view, row, side))
                    .unwrap_or_default()
            };
            self.workers.detail.run(&self.post, work, |app, detail| {
                app.detail = Detail {
                    at: app.detail.at,
                    ..detail
                }
            });
        }
        if let Some(buffer) = self
            .entries
            .get_mut(self.current)
            .and_then(Entry::buffer_mut)
            && buffer.highlighted.as_ref() != Some(&buffer.text())
        {
            let (path, text) = (
                buffer.path.clone(),
                buffer.highlighted.insert(buffer.text()).clone(),
            );
            let work = move || (highlight::roles(&path, &text), path);
            self.workers
                .highlight
                .run(&self.post, work, |app, (roles, path)| {
                    for buffer in app.entries.iter_mut().flat_map(Entry::buffers) {
                        if buffer.path == path {
                            buffer.roles.clone_from(&roles);
                        } else if buffer.roles.is_empty() {
                            // Its job may have been replaced by this one.
                            buffer.highlighted = None;
                        }
                    }
                });
        }
    }

    fn request(&self) -> ViewRequest {
        let with_subject = || {
            self.entries
                .iter()
                .enumerate()
                .filter_map(|(index, entry)| Some((index, entry.subject.clone()?)))
        };
        let entry = self.entry();
        let installed = || {
            let (_, locked) = self
                .installed
                .iter()
                .rfind(|(_, locked)| Some(&locked.id) == entry.map(|entry| &entry.id))?;
            Some(Subject::new(
                locked.to_rule().ok()?.into(),
                "",
                &self.options.places,
            ))
        };
        let compares_installed =
            self.compares_installed && entry.is_some_and(|entry| entry.hook.is_none());
        ViewRequest {
            loaded: self.loaded.clone(),
            subjects: with_subject().map(|(_, subject)| subject).collect(),
            current: with_subject().position(|(index, _)| index == self.current),
            baseline: if compares_installed {
                installed()
            } else {
                entry.and_then(|entry| entry.baseline.clone())
            },
            session: self.session,
            show: self.show.clone(),
            filter: self.filter.clone(),
            wrappers: self.wrappers.clone(),
        }
    }

    fn show_view(&mut self, view: View, number: u64) {
        let old = &self.view;
        let steps = |view: &View| {
            view.request
                .loaded
                .iter()
                .map(|l| l.recording.session.steps.len())
                .sum::<usize>()
        };
        let was_at_end = old
            .rows
            .last()
            .is_some_and(|last| last.at() == self.selected);
        let follows = was_at_end && self.loading.is_none() && steps(&view) > steps(old);
        let last = view.rows.last().filter(|_| follows).map(Row::at);
        self.selected = last
            .or_else(|| view.same_step(old, self.selected))
            .unwrap_or(self.selected);
        (self.view, self.views.1, self.outdated.detail) = (view.into(), number, true);
        if !self.is_replaying() {
            if std::mem::take(&mut self.seeks_firing) {
                self.seek_firing();
            }
            if std::mem::take(&mut self.lists_rules) {
                self.attempt(super::actions::draft::list);
            }
            std::mem::take(&mut self.held)
                .into_iter()
                .for_each(|event| self.handle(event));
        }
    }
}

impl Drop for App {
    fn drop(&mut self) {
        self.keep_unsaved();
    }
}
