//! Results that are kept between keystrokes, so that only the rule being edited is replayed again.
//!
//! Several threads share these caches. None holds a lock while it replays or counts, because the
//! drawing thread takes the same locks and must not wait.
//!
//! A *subject* is a valid rule as it is replayed. Subjects with the same `key` have the same
//! results. A replay here starts no script unless it is called a *run*, which the user must have
//! agreed to.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use foldhash::HashMap;

use super::entry::Subject;
use crate::replay::check::{TestRecordings, TestResult, run_tests};
use crate::replay::{Recording, ScriptPolicy};
use crate::review::{self, Reviewed, Tally};

/// A panic on another thread leaves a cache usable, since each item is stored whole or not at all.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Each subject's result alone on one recording. Clones share their contents.
///
/// Of two results for one subject the later in the list counts. Those of real runs are added at the
/// end and the others at the start, so a run wins whichever thread finishes first.
#[derive(Clone, Default)]
pub struct ResultCache(Arc<Mutex<Vec<CachedResult>>>);

struct CachedResult {
    subject_key: u64,
    result: Reviewed,
    /// A script really ran for it, so it stays for as long as the recording does.
    has_run: bool,
}

impl ResultCache {
    /// Forgets the results of all other subjects, except where a script ran.
    pub fn keep_only(&self, subjects: &[&Subject]) {
        lock(&self.0).retain(|cached| cached.has_run || has_key(subjects, cached.subject_key));
    }

    /// The results of these subjects, replayed if they are missing. No script is run for them.
    pub fn of(&self, subjects: &[&Subject], recording: &Recording) -> Vec<Reviewed> {
        let mut known = self.known(subjects);
        let mut missing: Vec<&Subject> = Vec::new();
        for (subject, result) in subjects.iter().zip(&known) {
            if result.is_none() && !has_key(&missing, subject.key) {
                missing.push(subject);
            }
        }

        for (replayed, fresh) in missing.iter().zip(self.replay(&missing, recording)) {
            for (subject, result) in subjects.iter().zip(&mut known) {
                if subject.key == replayed.key {
                    *result = Some(fresh.clone());
                }
            }
        }
        known.into_iter().flatten().collect()
    }

    /// Whether the subject's script has really been run on this recording.
    pub fn has_run(&self, subject: &Subject) -> bool {
        lock(&self.0)
            .iter()
            .any(|cached| cached.has_run && cached.subject_key == subject.key)
    }

    /// Replays the subject with its script, and keeps the result unless the user stopped it.
    pub fn run(&self, subject: &Subject, recording: &Recording, policy: &ScriptPolicy) {
        let result = Reviewed::alone(&subject.rule, recording, policy);
        if !policy.is_cancelled() {
            lock(&self.0).push(CachedResult {
                subject_key: subject.key,
                result,
                has_run: true,
            });
        }
    }

    /// The cached result of each subject. All are looked up under one lock, so that two subjects
    /// with one key get the same result even if a run ends meanwhile.
    fn known(&self, subjects: &[&Subject]) -> Vec<Option<Reviewed>> {
        let all = lock(&self.0);
        subjects
            .iter()
            .map(|subject| all.iter().rfind(|cached| cached.subject_key == subject.key))
            .map(|cached| Some(cached?.result.clone()))
            .collect()
    }

    fn replay(&self, subjects: &[&Subject], recording: &Recording) -> Vec<Reviewed> {
        let rules: Vec<_> = subjects
            .iter()
            .map(|subject| subject.rule.clone())
            .collect();
        let results = review::each_alone(&rules, recording, &ScriptPolicy::default());
        let cached = subjects
            .iter()
            .zip(&results)
            .map(|(subject, result)| CachedResult {
                subject_key: subject.key,
                result: result.clone(),
                has_run: false,
            });
        lock(&self.0).splice(0..0, cached);
        results
    }
}

/// What belongs to a subject, and to no one recording. Clones share their contents.
#[derive(Clone, Default)]
pub struct SummaryCache(Arc<Mutex<CachedSummaries>>);

#[derive(Default)]
struct CachedSummaries {
    tests: Vec<CachedTests>,
    /// By the rule's id.
    test_recordings: HashMap<String, TestRecordings>,
    /// By the subject's key.
    tallies: HashMap<u64, CachedTally>,
}

struct CachedTests {
    /// The key changes with the rule's script, which the text only names.
    subject_key: u64,
    /// The key stays the same when only the tests are edited.
    text: Arc<str>,
    results: Vec<TestResult>,
}

impl CachedTests {
    fn is_of(&self, subject: &Subject) -> bool {
        self.subject_key == subject.key && self.text == subject.text
    }
}

struct CachedTally {
    version: u64,
    tally: Tally,
}

impl SummaryCache {
    /// The subject's totals, from the cache or else from `count`. `version` is a hash of the
    /// results that they add up: the cached totals serve if it is the same as last time. With
    /// `None`, nothing is cached.
    pub fn tally(
        &self,
        subject: &Subject,
        version: Option<u64>,
        count: impl FnOnce() -> Tally,
    ) -> Tally {
        let cached = lock(&self.0).tallies.remove(&subject.key);
        let tally = match cached {
            Some(cached) if Some(cached.version) == version => cached.tally,
            _ => count(),
        };

        if let Some(version) = version {
            let cached = CachedTally {
                version,
                tally: tally.clone(),
            };
            lock(&self.0).tallies.insert(subject.key, cached);
        }
        tally
    }

    /// The results of the subject's tests, if they have been run.
    pub fn tests(&self, subject: &Subject) -> Option<Vec<TestResult>> {
        lock(&self.0)
            .tests
            .iter()
            .rfind(|cached| cached.is_of(subject))
            .map(|cached| cached.results.clone())
    }

    /// Runs the subject's tests, and keeps the results unless the user stopped them.
    pub fn test(&self, subject: &Subject, wrappers: &Arc<[String]>, policy: &ScriptPolicy) {
        let results = run_tests(&subject.rule, wrappers, policy);
        if !policy.is_cancelled() {
            self.keep_tests(subject, results);
        }
    }

    /// Runs the tests of a subject that has no script, and keeps the results.
    pub fn test_without_script(&self, subject: &Subject, wrappers: &Arc<[String]>) {
        let id = &subject.rule.id;
        let kept = lock(&self.0).test_recordings.remove(id);
        let mut recordings = kept.unwrap_or_default();
        self.keep_tests(subject, recordings.run(&subject.rule, wrappers));
        lock(&self.0).test_recordings.insert(id.clone(), recordings);
    }

    fn keep_tests(&self, subject: &Subject, results: Vec<TestResult>) {
        lock(&self.0).tests.push(CachedTests {
            subject_key: subject.key,
            text: subject.text.clone(),
            results,
        });
    }

    /// Forgets all other subjects.
    pub fn keep_only(&self, subjects: &[&Subject]) {
        let mut summaries = lock(&self.0);
        summaries.tallies.retain(|key, _| has_key(subjects, *key));
        summaries
            .tests
            .retain(|cached| subjects.iter().any(|subject| cached.is_of(subject)));
        summaries
            .test_recordings
            .retain(|id, _| subjects.iter().any(|subject| subject.rule.id == *id));
    }
}

fn has_key(subjects: &[&Subject], key: u64) -> bool {
    subjects.iter().any(|subject| subject.key == key)
}
