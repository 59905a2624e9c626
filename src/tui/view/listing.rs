//! One session's rows: puts verdicts, changes and marks on them, and picks those that are listed.
//!
//! A row's first step is the *anchor* of its others. A *minor* row, such as a session's start, is
//! hidden until a rule has something to say of it. *Own* firings are those of the rule in the
//! editor, and its *baseline* is its saved or installed version. A *mark* is a person's word on
//! whether it should fire on a step.

use std::sync::Arc;

use foldhash::{HashMap, HashSet};

use super::request::{ShownRows, ViewRequest};
use super::row::{ChangeCounts, OtherFiring, Row, RowPart};
use super::story_rows;
use crate::replay::check::Conduct;
use crate::replay::{Recording, Replay, diff};
use crate::review::Reviewed;
use crate::review::near::NearMissFinder;
use crate::rule::Rule;

/// For the key of each marked step, whether the rule should fire on it.
pub type MarksByStep = HashMap<u64, bool>;

pub fn marks_of(rule: &Rule) -> MarksByStep {
    let mut marks = MarksByStep::default();
    for test in &rule.tests {
        if let Some(mark) = test.mark {
            marks.insert(mark.key, test.expects_firing);
        }
    }
    marks
}

/// The rule in the editor, on one session. Both replays are of a rule alone, so that what other
/// rules do never shows up as an effect of the edit.
#[derive(Clone, Copy)]
pub struct EditedRule<'a> {
    pub rule: &'a Rule,
    pub replay: &'a Arc<Replay>,
    pub baseline: &'a Arc<Replay>,
    pub marks: &'a MarksByStep,
}

impl EditedRule<'_> {
    fn may_differ_from_baseline(&self) -> bool {
        if Arc::ptr_eq(self.replay, self.baseline) {
            return false;
        }
        // A script that has not run has neither caught nor released anything.
        let has_run = self.replay.undecided.is_empty() && self.baseline.undecided.is_empty();
        has_run || self.rule.script().is_none()
    }

    /// Whether the rule is on an event whose rows may be minor ones.
    fn is_about_starts_or_ends(&self) -> bool {
        let mut events = self.rule.events.iter();
        events.any(|kind| !kind.has_calls() && !kind.is_stop())
    }

    /// The steps of the rows on which the rule nearly fires.
    fn near_misses(&self, recording: &Recording) -> HashSet<u32> {
        NearMissFinder::of(self.rule)
            .near_misses(self.replay, recording)
            .iter()
            .map(|miss| recording.step(miss.step).anchor)
            .collect()
    }
}

pub struct SessionListing {
    pub rows: Vec<Row>,
    /// How many rows there were before the request's `shown` and `filter` hid some.
    pub all_rows: usize,
    pub changes: ChangeCounts,
}

impl SessionListing {
    /// Lists the request's recording of that index. `results` has one result for each subject.
    pub fn of(
        request: &ViewRequest,
        index: usize,
        results: &[Reviewed],
        edited: Option<EditedRule>,
    ) -> Self {
        let recording = &*request.sessions[index].recording;
        let mut listing = Self::blank(request, index);

        for (subject, result) in results.iter().enumerate() {
            if request.current == Some(subject) {
                listing.add_own_firings(&request.subjects[subject].rule, result);
                listing.add_undecided(&result.replay, recording);
            } else {
                listing.add_other_firings(subject, result);
            }
        }
        if let Some(edited) = edited {
            listing.add_changes(edited, recording);
            listing.add_marks(edited, recording);
        }

        listing.rows.retain(|row| is_listable(row, request));
        let story = &recording.session.story;
        let is_narrowed = request.shown != ShownRows::All || !request.filter.is_empty();
        let all_rows = is_narrowed.then(|| story_rows::count(&listing.rows, story, request.hidden));
        listing.keep_shown(&request.shown, edited, recording);
        listing.rows = story_rows::interleave(listing.rows, recording, request);
        listing.all_rows = all_rows.unwrap_or(listing.rows.len());
        if request.session.is_none()
            && let Some(first) = listing.rows.first()
        {
            let heading = Row {
                step: 0,
                ..first.with_part(RowPart::Heading)
            };
            listing.rows.insert(0, heading);
        }
        listing
    }

    fn blank(request: &ViewRequest, index: usize) -> Self {
        let rows = request.sessions[index].blank_rows.iter();
        let recording = index as u32;
        Self {
            rows: rows.map(|row| Row { recording, ..*row }).collect(),
            all_rows: 0,
            changes: ChangeCounts::default(),
        }
    }

    /// The row that starts at `anchor`. A rule has something to say of it, so it is minor no more.
    fn reveal(&mut self, anchor: u32) -> Option<&mut Row> {
        let position = self
            .rows
            .binary_search_by_key(&anchor, |row| row.step)
            .ok()?;
        let row = &mut self.rows[position];
        row.is_minor = false;
        Some(row)
    }

    fn add_own_firings(&mut self, rule: &Rule, result: &Reviewed) {
        for (firing, suspect) in result.replay.firings.iter().zip(result.suspects.iter()) {
            if let Some(row) = self.reveal(firing.anchor) {
                row.own = row.own.max(Some(firing.verdict));
                row.conduct = Conduct::of(row.own, rule);
                row.is_suspect |= suspect.is_some();
            }
        }
    }

    fn add_undecided(&mut self, replay: &Replay, recording: &Recording) {
        for undecided in &replay.undecided {
            if let Some(row) = self.reveal(recording.step(undecided.step).anchor) {
                row.undecided = Some(undecided.why);
            }
        }
    }

    fn add_other_firings(&mut self, subject: usize, result: &Reviewed) {
        for firing in &result.replay.firings {
            if let Some(row) = self.reveal(firing.anchor) {
                let other = OtherFiring {
                    verdict: firing.verdict,
                    subject: subject as u16,
                };
                row.other = row.other.max(Some(other));
            }
        }
    }

    fn add_changes(&mut self, edited: EditedRule, recording: &Recording) {
        if !edited.may_differ_from_baseline() {
            return;
        }
        for difference in diff::between([&**edited.baseline], [&**edited.replay]) {
            if let Some(row) = self.reveal(difference.firing.anchor) {
                row.change = Some(difference.change);
            }
            // An event that an earlier session has too is counted there.
            if recording.is_own(difference.firing.step) {
                self.changes.count(difference.change);
            }
        }
    }

    /// Reveals each row that the rule was asked about, and gives it its mark.
    fn add_marks(&mut self, edited: EditedRule, recording: &Recording) {
        // Most rules have nothing to mark or reveal, which saves a search for each call.
        if edited.marks.is_empty() && !edited.is_about_starts_or_ends() {
            return;
        }
        for index in edited.replay.asked_steps() {
            let step = recording.step(index);
            if let Some(row) = self.reveal(step.anchor)
                && let Some(should_fire) = edited.marks.get(&step.key)
            {
                row.should_fire = Some(*should_fire);
            }
        }
    }

    fn keep_shown(&mut self, shown: &ShownRows, edited: Option<EditedRule>, recording: &Recording) {
        let rows = &mut self.rows;
        match shown {
            ShownRows::All | ShownRows::HookRuns(..) => {}
            // A released row stays among the firings, so that an edit's effect can be seen.
            ShownRows::Firings => rows.retain(|row| row.own.is_some() || row.change.is_some()),
            ShownRows::Suspects => rows.retain(|row| row.is_suspect),
            ShownRows::Changes => rows.retain(|row| row.change.is_some()),
            ShownRows::NearMisses => {
                let near = edited
                    .map(|edited| edited.near_misses(recording))
                    .unwrap_or_default();
                rows.retain(|row| near.contains(&row.step));
            }
            ShownRows::Marks => rows.retain(|row| row.should_fire.is_some()),
            ShownRows::Group(_, members) => rows.retain(|row| members.contains(&row.at())),
        }
    }
}

/// Whether the row is listed when the user hides nothing.
fn is_listable(row: &Row, request: &ViewRequest) -> bool {
    // Among all sessions, an event that several have is listed once.
    !row.is_minor && (request.session.is_some() || !row.is_repeat)
}
