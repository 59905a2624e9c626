//! The rows of the timeline with their verdicts, worked out off the drawing thread.

use std::num::NonZeroU32;
use std::sync::Arc;

use foldhash::{HashMap, HashSet};

use super::cache::{ResultCache, SummaryCache};
use super::entry::Subject;
use crate::base::{hash, parallel};
use crate::protocol::{EventKind, Verdict};
use crate::replay::check::TestResult;
use crate::replay::diff::{self, Change};
use crate::replay::{Recording, Replay, ScriptPolicy};
use crate::report::replay::{Tally, actor};
use crate::review::near::NearMissFinder;
use crate::review::{self, Reviewed};

/// A recording, with what never changes about its rows.
#[derive(Clone)]
pub struct TimelineSession {
    pub recording: Arc<Recording>,
    pub calls: usize,
    pub tools: Arc<[String]>,
    pub results: ResultCache,
    rows: Arc<[Row]>,
    /// Differs each time that a session is read.
    serial: u64,
}

/// One step of one of the loaded recordings. The order is that of the timeline.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct StepRef {
    pub recording: usize,
    pub step: u32,
}

impl StepRef {
    pub fn start_of(recording: usize) -> Self {
        Self { recording, step: 0 }
    }
}

/// A firing of a rule that is not the one in the editor.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct OtherFiring {
    pub verdict: Verdict,
    /// An index into `ViewRequest::subjects`.
    pub subject: u16,
}

#[derive(Clone, Copy, Default)]
pub struct FiringCounts {
    pub firings: usize,
    pub suspects: usize,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub struct ChangeCounts {
    pub caught: usize,
    pub released: usize,
    pub changed: usize,
}

#[derive(Clone, Copy, Default)]
pub struct Row {
    pub recording: u32,
    pub step: u32,
    pub tokens: u32,
    /// The call's number in its session, if the row is a call.
    pub number: Option<NonZeroU32>,
    /// The verdict of the rule in the editor, and the weightiest of any other with that rule's index.
    pub own: Option<Verdict>,
    pub other: Option<OtherFiring>,
    pub is_suspect: bool,
    pub change: Option<Change>,
    /// Whether its mark says that the rule should fire.
    pub should_fire: Option<bool>,
    /// A start or an end, listed only if a rule is about it.
    is_minor: bool,
    is_repeat: bool,
}

impl Row {
    pub fn at(&self) -> StepRef {
        StepRef {
            recording: self.recording as usize,
            step: self.step,
        }
    }
}

impl TimelineSession {
    pub fn new(recording: Recording, serial: u64) -> Self {
        let (mut rows, mut tools) = (Vec::new(), HashSet::default());
        for (index, step) in recording
            .steps()
            .filter(|(index, step)| step.anchor == *index)
        {
            use EventKind::*;
            tools.extend(step.event.call().map(|call| &call.tool));
            rows.push(Row {
                step: index,
                tokens: step.tokens,
                number: step
                    .event
                    .call()
                    .and_then(|call| NonZeroU32::new(call.index as u32 + 1)),
                is_minor: matches!(
                    step.event.kind,
                    SessionStart | SessionEnd | SubagentStart | PostCompact
                ),
                is_repeat: !recording.is_own(index),
                ..Row::default()
            });
        }
        let tools = tools.into_iter().cloned().collect();
        Self {
            calls: recording.own_calls(),
            tools,
            results: ResultCache::default(),
            rows: rows.into(),
            recording: recording.into(),
            serial,
        }
    }
}

/// Which rows are listed.
#[derive(Clone, Default, PartialEq)]
pub enum ShownRows {
    #[default]
    All,
    Firings,
    Suspects,
    Changes,
    NearMisses,
    Marks,
    Group(String, Arc<HashSet<StepRef>>),
}

impl ShownRows {
    pub fn name(&self) -> &str {
        match self {
            Self::All => "everything",
            Self::Firings => "firings",
            Self::Suspects => "suspects",
            Self::Changes => "changes",
            Self::NearMisses => "near misses",
            Self::Marks => "marks",
            Self::Group(shape, _) => shape,
        }
    }
}

/// All that a view depends on.
#[derive(Clone, Default)]
pub struct ViewRequest {
    pub loaded: Vec<TimelineSession>,
    pub subjects: Vec<Subject>,
    /// The index of the subject in the editor, and what it is compared with.
    pub current: Option<usize>,
    pub baseline: Option<Subject>,
    /// One recording, or all of them.
    pub session: Option<usize>,
    pub show: ShownRows,
    /// Words that a row must have; after `!`, must not.
    pub filter: String,
    pub wrappers: Arc<[String]>,
}

#[derive(Default)]
pub struct View {
    pub request: ViewRequest,
    /// By recording, then by subject.
    pub results: Vec<Vec<Reviewed>>,
    pub rows: Vec<Row>,
    /// How many rows there are without the filter.
    pub all_rows: usize,
    /// By subject: over the recordings in view, and over all.
    pub tallies: Vec<Tally>,
    pub firings_everywhere: Vec<usize>,
    /// By recording: its firings and its suspects.
    pub counts: Vec<FiringCounts>,
    pub changes: ChangeCounts,
    pub tests: Vec<Vec<TestResult>>,
}

impl ViewRequest {
    pub fn is_in_view(&self, recording: usize) -> bool {
        self.session.is_none_or(|session| session == recording)
    }

    pub fn subject(&self) -> Option<&Subject> {
        self.subjects.get(self.current?)
    }

    pub fn view(self, cache: &SummaryCache) -> View {
        let rules: Vec<_> = self
            .subjects
            .iter()
            .map(|subject| subject.rule.clone())
            .collect();
        let marks: HashMap<u64, bool> = self
            .subject()
            .iter()
            .flat_map(|subject| &subject.rule.tests)
            .filter_map(|test| Some((test.mark?.1, test.expects_firing)))
            .collect();
        let wanted: Vec<&Subject> = self.subjects.iter().chain(&self.baseline).collect();
        let numbered: Vec<_> = self.loaded.iter().enumerate().collect();
        let mut view = View {
            firings_everywhere: vec![0; rules.len()],
            ..View::default()
        };
        // By subject: a hash of its results in view, unless another rule has changed one of them.
        let mut counted = vec![Some(0); rules.len()];
        let work = |(index, loaded): &(usize, &TimelineSession)| {
            loaded.results.keep_only(&wanted);
            let mut alone = loaded.results.of(&wanted, &loaded.recording);
            let before = alone.drain(rules.len()..).next().unwrap_or_default().replay;
            let own = self.current.map(|current| alone[current].replay.clone());
            let identity = |result: &Reviewed| {
                hash::mix(
                    Arc::as_ptr(&result.replay) as u64,
                    result.suspects.as_ptr() as u64,
                )
            };
            let identities: Vec<u64> = alone.iter().map(identity).collect();
            let results = review::together(&rules, alone, &loaded.recording);
            let summary = |(result, alone): (&Reviewed, u64)| {
                let suspects = result
                    .firings(&loaded.recording)
                    .map(|(_, suspect)| usize::from(suspect.is_some()));
                let counts = suspects.fold((0, 0), |(firings, suspects), is_one| {
                    (firings + 1, suspects + is_one)
                });
                (
                    counts,
                    (identity(result) == alone)
                        .then(|| hash::mix(loaded.serial, result.replay.runs.len() as u64)),
                )
            };
            let summaries: Vec<_> = results.iter().zip(identities).map(summary).collect();
            let rows = self
                .is_in_view(*index)
                .then(|| self.rows(*index, &results, own.map(|own| [before, own]), &marks));
            (results, summaries, rows)
        };
        for (results, summaries, rows) in parallel::map(&numbered, work) {
            let mut counts = (0, 0);
            for (index, ((firings, suspects), hash)) in summaries.into_iter().enumerate() {
                counts = (counts.0 + firings, counts.1 + suspects);
                view.firings_everywhere[index] += firings;
                if rows.is_some() {
                    counted[index] = counted[index]
                        .zip(hash)
                        .map(|(so_far, own)| hash::mix(so_far, own));
                }
            }
            if let Some((mut rows, all, changes)) = rows {
                view.rows.append(&mut rows);
                view.all_rows += all;
                for change in changes {
                    match change {
                        Change::Caught => view.changes.caught += 1,
                        Change::Released => view.changes.released += 1,
                        Change::Changed => view.changes.changed += 1,
                    }
                }
            }
            view.counts.push(FiringCounts {
                firings: counts.0,
                suspects: counts.1,
            });
            view.results.push(results);
        }
        for (index, subject) in self.subjects.iter().enumerate() {
            view.tallies.push(cache.tally(subject, counted[index], || {
                let mut tally = Tally::default();
                for (at, loaded) in numbered.iter().filter(|(at, _)| self.is_in_view(*at)) {
                    tally.add(&view.results[*at][index], &loaded.recording);
                }
                tally
            }));
            if cache.tests(subject).is_none() && subject.rule.script().is_none() {
                cache.test(subject, &self.wrappers, &ScriptPolicy::default());
            }
            view.tests.push(
                cache
                    .tests(subject)
                    .unwrap_or_else(|| vec![TestResult::Skipped; subject.rule.tests.len()]),
            );
        }
        cache.keep_only(&wanted);
        View {
            request: self,
            ..view
        }
    }

    /// One recording's rows that pass the filter, how many there are in all, and what has changed in them.
    /// `compared` has the passes alone of the baseline and of the rule in the editor.
    fn rows(
        &self,
        index: usize,
        results: &[Reviewed],
        compared: Option<[Arc<Replay>; 2]>,
        marks: &HashMap<u64, bool>,
    ) -> (Vec<Row>, usize, Vec<Change>) {
        let (loaded, recording) = (&self.loaded[index], &*self.loaded[index].recording);
        let mut rows: Vec<Row> = loaded
            .rows
            .iter()
            .map(|row| Row {
                recording: index as u32,
                ..*row
            })
            .collect();
        let mut update = |anchor: u32, change: &mut dyn FnMut(&mut Row)| {
            if let Ok(at) = rows.binary_search_by_key(&anchor, |row| row.step) {
                rows[at].is_minor = false;
                change(&mut rows[at]);
            }
        };
        for (rule, result) in results.iter().enumerate() {
            for (firing, suspect) in result.replay.firings.iter().zip(result.suspects.iter()) {
                update(firing.anchor, &mut |row| match Some(rule) == self.current {
                    true => {
                        (row.own, row.is_suspect) = (
                            row.own.max(Some(firing.verdict)),
                            row.is_suspect || suspect.is_some(),
                        )
                    }
                    false => {
                        row.other = row.other.max(Some(OtherFiring {
                            verdict: firing.verdict,
                            subject: rule as u16,
                        }))
                    }
                });
            }
        }
        let (mut changes, mut near) = (Vec::new(), HashSet::default());
        if let Some((subject, [before, own])) = self.subject().zip(compared.as_ref()) {
            // A script that has not run has neither caught nor released anything.
            let is_comparable = !Arc::ptr_eq(before, own)
                && [before, own]
                    .iter()
                    .all(|pass| pass.undecided.is_empty() || subject.rule.script().is_none());
            for difference in if is_comparable {
                diff::between([&**before], [&**own])
            } else {
                Vec::new()
            } {
                update(difference.firing.anchor, &mut |row| {
                    row.change = Some(difference.change)
                });
                changes.extend(
                    recording
                        .is_own(difference.firing.step)
                        .then_some(difference.change),
                );
            }
            let is_about_starts = subject
                .rule
                .events
                .iter()
                .any(|kind| !kind.has_calls() && !kind.is_stop());
            for step in own
                .asked_steps()
                .filter(|_| is_about_starts || !marks.is_empty())
            {
                let step = recording.step(step);
                update(step.anchor, &mut |row| {
                    row.should_fire = marks.get(&step.key).copied().or(row.should_fire)
                });
            }
            if self.show == ShownRows::NearMisses {
                near.extend(
                    NearMissFinder::of(&subject.rule)
                        .near_misses(own, recording)
                        .iter()
                        .map(|miss| recording.step(miss.step).anchor),
                );
            }
        }
        // Among all sessions, each one's start is its heading.
        let is_heading = |row: &Row| row.step == 0 && self.session.is_none();
        rows.retain(|row| {
            is_heading(row) || !(row.is_minor || (row.is_repeat && self.session.is_none()))
        });
        let all = rows.len();
        rows.retain(|row| match &self.show {
            ShownRows::All => true,
            ShownRows::Firings => row.own.is_some() || row.change.is_some(),
            ShownRows::Suspects => row.is_suspect,
            ShownRows::Changes => row.change.is_some(),
            ShownRows::NearMisses => near.contains(&row.step),
            ShownRows::Marks => row.should_fire.is_some(),
            ShownRows::Group(_, members) => members.contains(&row.at()),
        });
        let (wanted, words) = self
            .filter
            .strip_prefix('!')
            .map_or((true, self.filter.as_str()), |words| (false, words));
        rows.retain(|row| {
            words.trim().is_empty() || has_words(recording, row.step, words) == wanted
        });
        (rows, all, changes)
    }
}

/// Whether the row's tool and text have all of the words, in any letter case.
pub fn has_words(recording: &Recording, step: u32, words: &str) -> bool {
    let text = format!("{} {}", actor(recording, step), recording.summary(step)).to_lowercase();
    words
        .to_lowercase()
        .split_whitespace()
        .all(|word| text.contains(word))
}

impl View {
    pub fn recording(&self, index: usize) -> &Arc<Recording> {
        &self.request.loaded[index].recording
    }

    /// Where a step of an earlier view is now. A subagent's new calls can land in the middle of a session.
    pub fn same_step(&self, old: &Self, StepRef { recording, step }: StepRef) -> Option<StepRef> {
        let [before, now] =
            [old, self].map(|view| Some(&view.request.loaded.get(recording)?.recording));
        let (before, now) = before
            .zip(now)
            .filter(|(before, now)| !Arc::ptr_eq(before, now))?;
        let key = before.session.steps.get(step as usize)?.key;
        now.steps()
            .find(|(_, step)| step.key == key)
            .map(|(step, _)| StepRef { recording, step })
    }

    /// The index of the row, or of the next one if it is not listed.
    pub fn position(&self, at: StepRef) -> usize {
        self.rows
            .partition_point(|row| row.at() < at)
            .min(self.rows.len().saturating_sub(1))
    }

    /// The step at which the subject was asked about the row: the one at which it fired, if it did.
    pub fn asked_step(
        &self,
        subject: usize,
        StepRef {
            recording,
            step: anchor,
        }: StepRef,
    ) -> Option<u32> {
        /// How far an after-event can be from its call, in events that the rule was asked about.
        const REACH: usize = 2000;
        let (pass, recording) = (
            &self.results[recording][subject].replay,
            self.recording(recording),
        );
        let later_firings =
            &pass.firings[pass.firings.partition_point(|firing| firing.step < anchor)..];
        let fired = later_firings
            .iter()
            .take(REACH)
            .filter(|firing| firing.anchor == anchor)
            .max_by_key(|firing| firing.verdict);
        let mut asked = pass.asked[pass.asked.partition_point(|asked| asked.step < anchor)..]
            .iter()
            .take(REACH)
            .map(|asked| asked.step);
        fired
            .map(|firing| firing.step)
            .or_else(|| asked.find(|step| recording.step(*step).anchor == anchor))
    }
}
