//! Turns a request into a view: replays the sessions in parallel, and adds them up.
//!
//! A *subject* is a valid rule as it is replayed. Each is replayed *alone*, which is cached, and
//! the results are then adjusted for what the rules do to each other when installed *together*. The
//! *baseline* is the saved or installed version of the rule in the editor. A session is *in view*
//! if the timeline lists it.

use std::sync::Arc;

use super::RowPart;
use super::View;
use super::listing::{EditedRule, MarksByStep, SessionListing, marks_of};
use super::request::ViewRequest;
use super::row::FiringCounts;
use crate::base::{hash, parallel};
use crate::replay::Recording;
use crate::replay::check::TestResult;
use crate::review::{self, Reviewed, Tally};
use crate::rule::Rule;
use crate::tui::cache::SummaryCache;
use crate::tui::entry::Subject;

impl ViewRequest {
    /// Replays whatever the caches do not have. No script is run.
    pub fn view(self, cache: &SummaryCache) -> View {
        let view = ViewBuilder::new(&self).build(cache);
        View {
            request: self,
            ..view
        }
    }
}

/// A request, with what all of its sessions need from it.
struct ViewBuilder<'a> {
    request: &'a ViewRequest,
    rules: Vec<Arc<Rule>>,
    /// The request's subjects, and after them its baseline.
    replayed: Vec<&'a Subject>,
    marks: MarksByStep,
}

/// One session's part of a view.
struct SessionPart {
    /// By subject.
    results: Vec<Reviewed>,
    /// By subject.
    summaries: Vec<ResultSummary>,
    /// `None` if the session is not in view.
    listing: Option<SessionListing>,
}

struct ResultSummary {
    counts: FiringCounts,
    /// A hash under which totals are cached. It changes whenever the subject's result on this
    /// session does. A result that another rule has altered has none, since it depends on more than
    /// the subject and the session.
    version: Option<u64>,
}

impl<'a> ViewBuilder<'a> {
    fn new(request: &'a ViewRequest) -> Self {
        let subjects = &request.subjects;
        Self {
            request,
            rules: subjects
                .iter()
                .map(|subject| subject.rule.clone())
                .collect(),
            replayed: subjects.iter().chain(&request.baseline).collect(),
            marks: request
                .subject()
                .map(|subject| marks_of(&subject.rule))
                .unwrap_or_default(),
        }
    }

    /// The view, all but its `request`.
    fn build(&self, cache: &SummaryCache) -> View {
        let indexes: Vec<usize> = (0..self.request.sessions.len()).collect();
        let parts = parallel::map(&indexes, |index| self.session_part(*index));

        let mut view = View {
            firings_everywhere: vec![0; self.rules.len()],
            ..View::default()
        };
        for (index, subject) in self.request.subjects.iter().enumerate() {
            let version = version_in_view(&parts, index);
            let tally = cache.tally(subject, version, || self.tally(&parts, index));
            view.tallies.push(tally);
            view.tests.push(self.test_results(subject, cache));
        }
        cache.keep_only(&self.replayed);

        for part in parts {
            part.add_to(&mut view);
        }
        view
    }

    fn session_part(&self, index: usize) -> SessionPart {
        let session = &self.request.sessions[index];
        session.results.keep_only(&self.replayed);
        let mut alone = session.results.of(&self.replayed, &session.recording);
        // Without a baseline, the empty replay makes every firing a newly caught one.
        let baseline = alone.split_off(self.rules.len()).pop().unwrap_or_default();
        let results = review::together(&self.rules, alone.clone(), &session.recording);

        let mut summaries = Vec::new();
        for (result, alone) in results.iter().zip(&alone) {
            // A script's result has no runs until the user has it run.
            let version = hash::mix(session.serial, result.replay.runs.len() as u64);
            summaries.push(ResultSummary {
                counts: count_firings(result, &session.recording),
                version: is_same(result, alone).then_some(version),
            });
        }

        let edited = self.request.current.map(|current| EditedRule {
            rule: &self.rules[current],
            replay: &alone[current].replay,
            baseline: &baseline.replay,
            marks: &self.marks,
        });
        let is_in_view = self.request.is_in_view(index);
        let listing = is_in_view.then(|| SessionListing::of(self.request, index, &results, edited));
        SessionPart {
            results,
            summaries,
            listing,
        }
    }

    fn tally(&self, parts: &[SessionPart], subject: usize) -> Tally {
        let mut tally = Tally::default();
        for (part, session) in parts.iter().zip(&self.request.sessions) {
            if part.is_in_view() {
                tally.add(&part.results[subject], &session.recording);
            }
        }
        tally
    }

    fn test_results(&self, subject: &Subject, cache: &SummaryCache) -> Vec<TestResult> {
        // A script's tests need consent and a sandbox, so they count as skipped until they are run.
        if cache.tests(subject).is_none() && subject.rule.script().is_none() {
            cache.test_without_script(subject, &self.request.wrappers);
        }
        cache
            .tests(subject)
            .unwrap_or_else(|| vec![TestResult::Skipped; subject.rule.tests.len()])
    }
}

impl SessionPart {
    fn is_in_view(&self) -> bool {
        self.listing.is_some()
    }

    fn add_to(self, view: &mut View) {
        let mut counts = FiringCounts::default();
        for (subject, summary) in self.summaries.iter().enumerate() {
            counts += summary.counts;
            view.firings_everywhere[subject] += summary.counts.firings;
        }
        view.counts.push(counts);
        view.results.push(self.results);

        if let Some(listing) = self.listing {
            let first = listing.rows.first();
            view.headings += usize::from(first.is_some_and(|row| row.part == RowPart::Heading));
            // The rows of a long session are not copied if it is the only one.
            if view.rows.is_empty() {
                view.rows = listing.rows;
            } else {
                view.rows.extend(listing.rows);
            }
            view.all_rows += listing.all_rows;
            view.changes += listing.changes;
        }
    }
}

/// One version for all of a subject's results in view, if each of them has one.
fn version_in_view(parts: &[SessionPart], subject: usize) -> Option<u64> {
    let mut version = 0;
    for part in parts.iter().filter(|part| part.is_in_view()) {
        version = hash::mix(version, part.summaries[subject].version?);
    }
    Some(version)
}

/// Whether the other rules have left the result as it was alone. Addresses are enough, because
/// `review::together` hands back what it does not alter.
fn is_same(result: &Reviewed, alone: &Reviewed) -> bool {
    Arc::ptr_eq(&result.replay, &alone.replay) && Arc::ptr_eq(&result.suspects, &alone.suspects)
}

fn count_firings(result: &Reviewed, recording: &Recording) -> FiringCounts {
    let mut counts = FiringCounts::default();
    for (_, suspect) in result.firings(recording) {
        counts.firings += 1;
        counts.suspects += usize::from(suspect.is_some());
    }
    counts
}
