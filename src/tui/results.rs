//! One rule's share of a view.
//!
//! A *view* holds the results of all rules in parallel lists. A *subject* is one of those rules, as
//! it was replayed.

use super::entry::Subject;
use super::view::View;
use crate::replay::check::TestResult;
use crate::report::{self, Line};
use crate::review::Tally;

/// What a view says of one of its subjects, gathered from its lists.
pub struct RuleResults<'a> {
    /// The rule as it was replayed, which can be older than the text in the editor.
    pub subject: &'a Subject,
    /// Over the sessions that the timeline lists.
    pub tally: &'a Tally,
    pub tests: &'a [TestResult],
    /// Over all loaded sessions, listed or not.
    pub firings_everywhere: usize,
}

impl<'a> RuleResults<'a> {
    /// `None` if the view is older than the subject at that index.
    pub fn of(view: &'a View, subject: usize) -> Option<Self> {
        Some(Self {
            subject: view.request.subjects.get(subject)?,
            tally: &view.tallies[subject],
            tests: &view.tests[subject],
            firings_everywhere: view.firings_everywhere[subject],
        })
    }

    /// Those of the rule that was in the editor when the view was asked for.
    pub fn of_current(view: &'a View) -> Option<Self> {
        Self::of(view, view.request.current?)
    }

    /// Whether it fires in none of the listed sessions, but in others.
    pub fn fires_only_elsewhere(&self) -> bool {
        self.tally.totals.firings() == 0 && self.firings_everywhere > 0
    }

    /// What stands out in the totals, if anything does.
    pub fn remark(&self) -> Option<Line> {
        report::replay::remark(self.tally, &self.subject.rule, self.tests).map(|note| note.line())
    }
}
