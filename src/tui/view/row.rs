//! One row of the timeline, and the counts that sum rows up.

use std::num::NonZeroU32;
use std::ops::AddAssign;

use crate::protocol::Verdict;
use crate::replay::check::Conduct;
use crate::replay::diff::Change;
use crate::replay::{NoVerdict, Recording, StepRef};
use crate::transcript::HookRun;

/// A prompt, a stop, another event, or a call together with the events that follow from it; or
/// else a row that goes with one of those, which has no verdict.
///
/// Every row in view is copied on each keystroke, which is why its numbers are narrow.
#[derive(Clone, Copy, Default)]
pub struct Row {
    pub recording: u32,
    /// The row's first step. Its other steps name this one as their `anchor`.
    pub step: u32,
    pub part: RowPart,
    /// How many tokens the model's context holds at this point.
    pub tokens: u32,
    /// The call's number in its session, if the row is a call.
    pub number: Option<NonZeroU32>,
    /// The weightiest verdict of the rule in the editor.
    pub own: Option<Verdict>,
    /// What that verdict means to a mark.
    pub conduct: Conduct,
    /// Why that rule has no verdict on one of the row's steps.
    pub undecided: Option<NoVerdict>,
    /// The weightiest firing of any other rule.
    pub other: Option<OtherFiring>,
    /// A firing of the rule in the editor looks wrong.
    pub is_suspect: bool,
    /// How the rule in the editor differs here from its saved or installed version.
    pub change: Option<Change>,
    /// Whether the row's mark, if it has one, says that the rule should fire.
    pub should_fire: Option<bool>,
    /// A start or an end, which is listed only if a rule is about it or a hook ran on it.
    pub(super) is_minor: bool,
    /// An earlier session has this event too, as after a fork or a resume.
    pub(super) is_repeat: bool,
}

/// Which of an event's rows one is, in the order in which they are listed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum RowPart {
    /// The title of the session, above its first listed row. It cannot be selected.
    Heading,
    ModelText,
    #[default]
    Event,
    /// An index into the session's hook runs.
    HookRun(u32),
}

/// Names a row, listed or not.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct RowRef {
    pub at: StepRef,
    pub part: RowPart,
}

impl RowRef {
    pub fn new(recording: usize, step: u32, part: RowPart) -> Self {
        let at = StepRef { recording, step };
        Self { at, part }
    }
}

impl Row {
    pub fn id(&self) -> RowRef {
        RowRef::new(self.recording as usize, self.step, self.part)
    }

    /// Another row of the same event.
    pub(super) fn with_part(&self, part: RowPart) -> Self {
        Self {
            recording: self.recording,
            step: self.step,
            tokens: self.tokens,
            part,
            ..Self::default()
        }
    }

    pub fn hook_run<'a>(&self, recording: &'a Recording) -> Option<&'a HookRun> {
        match self.part {
            RowPart::HookRun(index) => recording.session.story.hook_runs.get(index as usize),
            RowPart::Heading | RowPart::ModelText | RowPart::Event => None,
        }
    }

    /// Its command, file or text, in full.
    pub fn text(&self, recording: &Recording) -> String {
        let text = match self.part {
            RowPart::Event => return recording.summary(self.step),
            RowPart::Heading => None,
            RowPart::ModelText => recording.session.story.text_before(self.step),
            RowPart::HookRun(_) => self
                .hook_run(recording)
                .and_then(|run| run.command.as_deref()),
        };
        text.unwrap_or_default().into()
    }

    pub fn at(&self) -> StepRef {
        StepRef {
            recording: self.recording as usize,
            step: self.step,
        }
    }
}

/// A firing of a rule that is not the one in the editor. The greater has the weightier verdict.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct OtherFiring {
    pub verdict: Verdict,
    /// An index into `ViewRequest::subjects`.
    pub subject: u16,
}

#[derive(Clone, Copy, Default)]
pub struct FiringCounts {
    pub firings: usize,
    /// Those of the firings that look wrong.
    pub suspects: usize,
}

impl AddAssign for FiringCounts {
    fn add_assign(&mut self, other: Self) {
        self.firings += other.firings;
        self.suspects += other.suspects;
    }
}

/// How many events there are of each kind of [`Change`].
#[derive(Clone, Copy, Default, PartialEq)]
pub struct ChangeCounts {
    pub caught: usize,
    pub released: usize,
    pub changed: usize,
}

impl ChangeCounts {
    pub(super) fn count(&mut self, change: Change) {
        match change {
            Change::Caught => self.caught += 1,
            Change::Released => self.released += 1,
            Change::Changed => self.changed += 1,
        }
    }
}

impl AddAssign for ChangeCounts {
    fn add_assign(&mut self, other: Self) {
        self.caught += other.caught;
        self.released += other.released;
        self.changed += other.changed;
    }
}
