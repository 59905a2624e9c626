//! The rows of the timeline with their verdicts, worked out off the drawing thread.
//!
//! A [`ViewRequest`] holds all that the timeline depends on, and `build` turns it into a [`View`].
//! A view never changes: after an edit, a new one takes its place.
//!
//! A *subject* is a valid rule as it is replayed. A call has several steps, such as the events
//! before and after it. They share one row, whose first step is their *anchor*. A rule is *asked*
//! about a step if it is evaluated there.

mod build;
mod listing;
mod request;
mod row;
mod session;
mod story_rows;
mod word_filter;

use std::sync::Arc;

pub use request::{HiddenRows, ShownRows, ViewRequest};
pub use row::{ChangeCounts, FiringCounts, Row, RowPart, RowRef};
pub use session::TimelineSession;
pub use word_filter::{find_words, next_with_words};

use crate::replay::check::TestResult;
use crate::replay::{Recording, Replay, StepRef};
use crate::review::{Reviewed, Tally};

/// How far a call's later steps can be from its anchor, in events that the rule was asked about.
/// The limit keeps a row that has none from costing a search to the end of the session.
const MAX_DISTANCE_FROM_ANCHOR: usize = 2000;

/// The rules replayed on the sessions. Recordings and subjects have the indexes of `request`.
#[derive(Default)]
pub struct View {
    pub request: ViewRequest,
    /// By recording, then by subject.
    pub results: Vec<Vec<Reviewed>>,
    /// The rows that are listed, in the order of their [`RowRef`]s.
    pub rows: Vec<Row>,
    /// How many rows there would be if the request hid none.
    pub all_rows: usize,
    /// How many of the listed rows are headings, which `all_rows` does not count.
    pub headings: usize,
    /// By subject, over the recordings in view.
    pub tallies: Vec<Tally>,
    /// By subject, over all recordings.
    pub firings_everywhere: Vec<usize>,
    /// By recording, over all subjects.
    pub counts: Vec<FiringCounts>,
    /// How the rule in the editor differs from its saved or installed version, in the recordings in
    /// view.
    pub changes: ChangeCounts,
    /// By subject, then by test.
    pub tests: Vec<Vec<TestResult>>,
}

impl View {
    pub fn recording(&self, index: usize) -> &Arc<Recording> {
        &self.request.sessions[index].recording
    }

    /// Where a row of an earlier view is now, if its session has been read again since. The indexes
    /// will not do, because a subagent's new calls can land in the middle of a session.
    pub fn same_row(&self, old: &Self, row: RowRef) -> Option<RowRef> {
        let before = &old.request.sessions.get(row.at.recording)?.recording;
        let now = &self.request.sessions.get(row.at.recording)?.recording;
        if Arc::ptr_eq(before, now) {
            return None;
        }

        let key = before.session.steps.get(row.at.step as usize)?.key;
        let (step, _) = now.steps().find(|(_, step)| step.key == key)?;
        let mut part = row.part;
        if let RowPart::HookRun(index) = &mut part {
            let key = before.session.story.hook_runs.get(*index as usize)?.key;
            let mut runs = now.session.story.hook_runs.iter();
            *index = runs.position(|run| run.key == key)? as u32;
        }
        Some(RowRef::new(row.at.recording, step, part))
    }

    /// The index of the row. If that is not listed, of its event's or the next, or else of the
    /// last. It is never that of a heading.
    pub fn position(&self, wanted: RowRef) -> usize {
        let mut index = self.rows.partition_point(|row| row.id() < wanted);
        let next = self.rows.get(index);
        if next.is_none_or(|next| next.at() != wanted.at)
            && self.rows[..index]
                .last()
                .is_some_and(|row| row.at() == wanted.at)
        {
            index -= 1;
        } else if next.is_some_and(|next| next.part == RowPart::Heading) {
            index += 1;
        }
        index.min(self.rows.len().saturating_sub(1))
    }

    /// The step at which the subject was asked about a row. A call's row also stands for the events
    /// after the call, so there can be several: one at which the subject fired is preferred.
    pub fn asked_step(&self, subject: usize, row: StepRef) -> Option<u32> {
        let replay = &self.results[row.recording][subject].replay;
        weightiest_fired_step(replay, row.step)
            .or_else(|| first_asked_step(replay, self.recording(row.recording), row.step))
    }
}

fn weightiest_fired_step(replay: &Replay, anchor: u32) -> Option<u32> {
    let first = replay
        .firings
        .partition_point(|firing| firing.step < anchor);
    replay.firings[first..]
        .iter()
        .take(MAX_DISTANCE_FROM_ANCHOR)
        .filter(|firing| firing.anchor == anchor)
        .max_by_key(|firing| firing.verdict)
        .map(|firing| firing.step)
}

fn first_asked_step(replay: &Replay, recording: &Recording, anchor: u32) -> Option<u32> {
    let first = replay.asked.partition_point(|asked| asked.step < anchor);
    replay.asked[first..]
        .iter()
        .take(MAX_DISTANCE_FROM_ANCHOR)
        .map(|asked| asked.step)
        .find(|step| recording.step(*step).anchor == anchor)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn row(recording: u32, step: u32) -> Row {
        Row {
            recording,
            step,
            ..Row::default()
        }
    }

    #[track_caller]
    fn check(recording: usize, step: u32, position: usize) {
        let view = View {
            rows: vec![row(0, 2), row(0, 5), row(1, 0)],
            ..View::default()
        };
        assert_eq!(
            view.position(RowRef::new(recording, step, RowPart::Event)),
            position
        );
    }

    #[test]
    fn a_step_that_is_not_listed_has_the_position_of_the_next_row() {
        check(0, 5, 1);
        check(0, 0, 0);
        check(0, 3, 1);
        check(0, 9, 2);
        check(4, 0, 2);
    }
}
