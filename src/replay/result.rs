//! What one rule does in one recording.

use std::sync::Arc;

use super::files::FileFindings;
use crate::protocol::{Answer, Event, Outcome, Verdict};
use crate::rule::RunRequest;
use crate::rule::Unknown;
use crate::script::ScriptRun;

/// What one rule does in one recording. Each list is in the order of the steps.
#[derive(Clone, Default)]
pub struct Replay {
    pub asked: Vec<Asked>,
    pub firings: Vec<Firing>,
    pub undecided: Vec<Undecided>,
    pub runs: Vec<StepRun>,
}

/// A step that the rule was asked about.
#[derive(Clone, Copy)]
pub struct Asked {
    pub step: u32,
    /// A bit for each of the rule's stages that the event got past.
    pub stages: u32,
}

/// A rule acting on an event.
#[derive(Clone)]
pub struct Firing {
    pub step: u32,
    /// The step that stands for it in a list.
    pub anchor: u32,
    pub verdict: Verdict,
    pub message: String,
    pub answer: Box<Answer>,
    /// How many stops in a row it would block, if the agent did nothing about it.
    pub blocks_in_a_row: usize,
    /// A script stayed quiet once this kind of unexecuted text was blanked.
    pub rests_on: Option<&'static str>,
    /// Those of the script's run.
    pub findings: Option<Arc<FileFindings>>,
}

/// A step on which the rule has no verdict.
#[derive(Clone, Copy, PartialEq)]
pub struct Undecided {
    pub step: u32,
    pub why: NoVerdict,
}

/// Why there is no verdict on an event.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum NoVerdict {
    Unknown(Unknown),
    /// The script would run here, but was not run.
    NotRun,
    /// The rule would fire, but Claude Code does not run the project's hooks in this session.
    NotEnforced,
}

/// A step on which the rule's script ran.
#[derive(Clone)]
pub struct StepRun {
    pub step: u32,
    pub request: Box<RunRequest>,
    /// One for each of the request's inputs, up to one that was stopped.
    pub runs: Vec<ScriptRun>,
    /// `None` if there are none.
    pub findings: Option<Arc<FileFindings>>,
}

impl NoVerdict {
    /// The word for it in JSON.
    pub fn name(self) -> &'static str {
        match self {
            Self::Unknown(why) => why.name(),
            Self::NotRun => "not-run",
            Self::NotEnforced => "not-enforced",
        }
    }

    pub fn reason(self) -> &'static str {
        match self {
            Self::Unknown(why) => why.reason(),
            Self::NotRun => "its script was not run",
            Self::NotEnforced => {
                "the session began in a subfolder, where Claude Code skips the project's hooks"
            }
        }
    }
}

impl Firing {
    pub fn outcome(&self, event: &Event) -> Outcome {
        Outcome::of(event, &self.answer)
    }
}

impl Replay {
    /// The replays of stretches of steps that follow each other, as one.
    pub(super) fn joined(stretches: Vec<Self>) -> Self {
        let mut whole = Self::default();
        let asked = stretches.iter().map(|stretch| stretch.asked.len());
        whole.asked.reserve_exact(asked.sum());
        for stretch in stretches {
            whole.asked.extend(stretch.asked);
            whole.firings.extend(stretch.firings);
            whole.undecided.extend(stretch.undecided);
            whole.runs.extend(stretch.runs);
        }
        whole
    }

    /// The index in `firings` of the one on this step.
    pub fn firing_at(&self, step: u32) -> Option<usize> {
        let found = self.firings.binary_search_by_key(&step, |one| one.step);
        found.ok()
    }

    pub fn run_at(&self, step: u32) -> Option<&StepRun> {
        let at = self.runs.binary_search_by_key(&step, |one| one.step).ok()?;
        Some(&self.runs[at])
    }

    /// The steps that the rule was asked about.
    pub fn asked_steps(&self) -> impl DoubleEndedIterator<Item = u32> {
        self.asked.iter().map(|asked| asked.step)
    }

    /// Counts every step as unknown.
    pub(super) fn withdraw_verdicts(&mut self, why: Unknown) {
        let why = NoVerdict::Unknown(why);
        self.undecided = Vec::from_iter(self.asked_steps().map(|step| Undecided { step, why }));
        self.firings.clear();
        self.runs.clear();
    }

    /// Counts the firings as not enforced.
    pub(super) fn set_firings_apart(&mut self) {
        let why = NoVerdict::NotEnforced;
        let steps = self.firings.drain(..).map(|firing| firing.step);
        self.undecided
            .extend(steps.map(|step| Undecided { step, why }));
        self.undecided.sort_by_key(|one| one.step);
    }

    pub fn undecided_at(&self, step: u32) -> Option<NoVerdict> {
        let found = self.undecided.binary_search_by_key(&step, |one| one.step);
        Some(self.undecided[found.ok()?].why)
    }

    /// Why the step could not be judged.
    pub fn unknown_at(&self, step: u32) -> Option<Unknown> {
        match self.undecided_at(step)? {
            NoVerdict::Unknown(why) => Some(why),
            NoVerdict::NotRun | NoVerdict::NotEnforced => None,
        }
    }

    /// Whether the rule's script would have run on the step, but was not run.
    pub fn was_not_run(&self, step: u32) -> bool {
        self.undecided_at(step) == Some(NoVerdict::NotRun)
    }
}
