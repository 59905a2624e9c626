//! A session that is ready for rules.

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use super::branches::{BranchTimeline, added_worktrees};
use super::files::FileLog;
use super::landmarks::Landmarks;
use crate::facts::{AddedWorktree, Facts, LineKeeping, Project, SessionFacts};
use crate::protocol::{Body, Call, EventKind, prompt};
use crate::rule::Rule;
use crate::transcript::{Provenance, ReadingDepth, Session, Step};

pub struct Recording {
    pub session: Session,
    pub session_facts: SessionFacts,
    /// The kind of each step that reached the hooks. It is small enough to stay in the processor's
    /// cache, so a replay can skip steps without touching them.
    kinds: Vec<Option<EventKind>>,
    /// For each step, whether an earlier session has it too. Such a step is history, but is not
    /// reported again.
    pub(super) repeated: Vec<bool>,
    pub(super) enforcement: Enforcement,
    /// Each with the step at which the call that adds it ends.
    pub(super) added_worktrees: Vec<(u32, AddedWorktree)>,
    /// Worked out when a rule first asks about a branch.
    pub(super) branches: OnceLock<BranchTimeline>,
    /// Worked out when a script first runs.
    pub(super) file_log: OnceLock<FileLog>,
    /// Worked out when something first asks where a turn began.
    pub(super) landmarks: OnceLock<Landmarks>,
}

/// Which of the project's drafts would run in a session, with the settings as they are now.
#[derive(Clone)]
pub enum Enforcement {
    All,
    /// The session does not read the project's settings. The rules with these ids are installed in
    /// another scope, which it does read.
    Only(Arc<[String]>),
}

impl Recording {
    pub fn new(session: Session, wrappers: Arc<[String]>) -> Self {
        let added_worktrees = added_worktrees(&session, &wrappers);
        let tops = added_worktrees.iter().map(|(_, added)| added.top.clone());
        let mut project = Project::new(&session.root, wrappers).with_worktrees(tops.collect());
        if let Some(root) = &session.enclosing_project {
            project = project.with_root(root);
        }
        if let Some(case) = session.stated_case {
            project = project.with_case(case);
        }
        if session.provenance == Provenance::MadeUp {
            project = project.made_up();
        }
        if session.depth == ReadingDepth::Story {
            project.line_keeping = LineKeeping::Outline;
        }
        let session_facts = SessionFacts::new(project, session.calls);

        let steps = session.steps.iter();
        let kinds = steps.map(|step| step.reached_hooks.then_some(step.event.kind));
        Self {
            kinds: kinds.collect(),
            session,
            session_facts,
            repeated: Vec::new(),
            enforcement: Enforcement::All,
            added_worktrees,
            branches: OnceLock::new(),
            file_log: OnceLock::new(),
            landmarks: OnceLock::new(),
        }
    }

    pub fn step(&self, index: u32) -> &Step {
        &self.session.steps[index as usize]
    }

    pub fn facts(&self, index: u32) -> Facts<'_> {
        let step = self.step(index);
        Facts {
            event: &step.event,
            session: &self.session_facts,
            repositories: self,
            step: index,
        }
    }

    pub(super) fn file_log(&self) -> &FileLog {
        self.file_log.get_or_init(|| FileLog::of(self))
    }

    pub fn enforces(&self, rule: &Rule) -> bool {
        match &self.enforcement {
            Enforcement::Only(ids) if rule.is_projects_draft => ids.contains(&rule.id),
            Enforcement::Only(_) | Enforcement::All => true,
        }
    }

    /// Whether no earlier session has the step.
    pub fn is_own(&self, index: u32) -> bool {
        self.repeated.get(index as usize) != Some(&true)
    }

    /// Every step with its index.
    pub fn steps(&self) -> impl DoubleEndedIterator<Item = (u32, &Step)> {
        let numbered = self.session.steps.iter().enumerate();
        numbered.map(|(index, step)| (index as u32, step))
    }

    /// The index and kind of each step that reached the hooks.
    pub fn hooked_kinds(&self) -> impl Iterator<Item = (u32, EventKind)> {
        self.hooked_kinds_in(0..self.kinds.len())
    }

    pub fn hooked_kinds_in(&self, steps: Range<usize>) -> impl Iterator<Item = (u32, EventKind)> {
        let numbered = (steps.start as u32..).zip(&self.kinds[steps]);
        numbered.filter_map(|(index, kind)| Some((index, (*kind)?)))
    }

    /// The steps that no earlier session has.
    pub fn own_steps(&self) -> impl Iterator<Item = (u32, &Step)> {
        self.steps().filter(|(index, _)| self.is_own(*index))
    }

    pub fn own_calls(&self) -> usize {
        let calls = self.own_steps().filter_map(|(_, step)| step.started_call());
        calls.count()
    }

    /// The step that starts a call, searching back from a later one.
    pub fn start_of_call(&self, call: &Call, later: u32) -> Option<u32> {
        (0..later).rfind(|index| {
            let started = self.step(*index).started_call();
            started.is_some_and(|started| started.index == call.index)
        })
    }

    /// A few words for the step: its command, file, prompt or reply.
    pub fn summary(&self, index: u32) -> String {
        match &self.step(index).event.body {
            Body::Call(_) | Body::Batch(_) => {
                let calls = self.facts(index).calls();
                let summaries: Vec<String> = calls.map(|call| call.summary()).collect();
                summaries.join(", ")
            }
            Body::Prompt(text) => prompt::without_context(text).into(),
            Body::Stop { reply: text, .. } | Body::Source(text) => text.to_string(),
        }
    }
}
