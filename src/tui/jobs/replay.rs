//! Replays the rules on the sessions, which gives the view that the screen shows.
//!
//! A *subject* is a valid rule as it is replayed. A *view* is the result for all subjects: the rows
//! of the timeline with their verdicts.

use std::io;
use std::sync::Arc;

use crate::activity::OwnRules;
use crate::places::Places;
use crate::settings::LockedRule;
use crate::tui::App;
use crate::tui::cache::SummaryCache;
use crate::tui::entry::Subject;
use crate::tui::state::{LoadId, SessionList};
use crate::tui::view::{HiddenRows, ShownRows, View, ViewRequest};
use crate::tui::worker::{UiSender, Worker};
use crate::workspace::Workspace;

/// All that a view depends on, in a form that is cheap to make and to compare at every keystroke.
#[derive(Clone, PartialEq)]
pub struct ReplayInputs {
    /// Differs whenever the loaded sessions do.
    pub sessions_revision: u64,
    /// Differs whenever scripts may have left new results in the caches.
    pub scripts_revision: u64,
    pub subjects: Vec<Subject>,
    /// The index of the subject in the editor.
    pub current: Option<usize>,
    pub baseline: Option<BaselineSource>,
    /// The index of the one session that is listed; `None` lists all.
    pub session: Option<usize>,
    pub shown: ShownRows,
    pub hidden: HiddenRows,
    pub filter: String,
}

/// What the subject in the editor is compared with.
#[derive(Clone, PartialEq)]
pub enum BaselineSource {
    Saved(Subject),
    /// It becomes a subject only when a replay starts, since that compiles it and reads its script.
    Installed(LockedRule),
}

impl BaselineSource {
    fn into_subject(self, places: &Places) -> Option<Subject> {
        match self {
            Self::Saved(subject) => Some(subject),
            Self::Installed(locked) => {
                let rule = locked.into_rule().ok()?;
                Some(Subject::new(rule.into(), "", places))
            }
        }
    }
}

pub struct FinishedReplay {
    /// Which list of sessions was replayed. The result is dropped if another has taken its place.
    pub load_id: LoadId,
    pub view: View,
    /// Which of the job's replays it was.
    number: u64,
}

pub struct ReplayJob {
    worker: Worker,
    cache: SummaryCache,
    view: Arc<View>,
    last_inputs: Option<ReplayInputs>,
    /// The numbers of the last replay that was started, and of the one that `view` comes from.
    started: u64,
    shown: u64,
}

impl ReplayJob {
    pub fn new(ui: &UiSender) -> io::Result<Self> {
        Ok(Self {
            worker: Worker::new(ui)?,
            cache: SummaryCache::default(),
            view: Arc::default(),
            last_inputs: None,
            started: 0,
            shown: 0,
        })
    }

    /// The newest view there is. It stays on screen until the next one is ready.
    pub fn view(&self) -> &Arc<View> {
        &self.view
    }

    pub fn cache(&self) -> &SummaryCache {
        &self.cache
    }

    pub fn is_running(&self) -> bool {
        self.started != self.shown
    }

    pub fn was_started_with(&self, inputs: &ReplayInputs) -> bool {
        self.last_inputs.as_ref() == Some(inputs)
    }

    /// Starts a replay. `then` gets its result on the drawing thread, unless a newer one replaces
    /// it before it has begun.
    pub fn start(
        &mut self,
        inputs: ReplayInputs,
        sessions: &SessionList,
        workspace: &Workspace,
        own_rules: &Arc<OwnRules>,
        then: fn(&mut App, FinishedReplay),
    ) {
        self.last_inputs = Some(inputs.clone());
        self.started += 1;

        let request = ViewRequest {
            sessions: sessions.loaded().to_vec(),
            subjects: inputs.subjects,
            current: inputs.current,
            baseline: inputs
                .baseline
                .and_then(|source| source.into_subject(workspace.places())),
            session: inputs.session,
            shown: inputs.shown,
            hidden: inputs.hidden,
            own_rules: own_rules.clone(),
            filter: inputs.filter,
            wrappers: workspace.wrappers().clone(),
        };
        let cache = self.cache.clone();
        let load_id = sessions.load_id();
        let number = self.started;
        self.worker.run(
            move || FinishedReplay {
                load_id,
                view: request.view(&cache),
                number,
            },
            then,
        );
    }

    pub fn show(&mut self, finished: FinishedReplay) {
        self.view = finished.view.into();
        self.shown = finished.number;
    }

    /// For when the sessions that the view is about are gone.
    pub fn clear_view(&mut self) {
        self.view = Arc::default();
    }
}
