//! Results that are kept between keystrokes, so that only the rule being edited is replayed again.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use foldhash::HashMap;

use super::entry::Subject;
use crate::replay::check::{TestResult, run_tests};
use crate::replay::{Recording, ScriptPolicy};
use crate::report::replay::Tally;
use crate::review::Reviewed;

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Each subject's result alone on one recording.
#[derive(Clone, Default)]
pub struct ResultCache(Arc<Mutex<Vec<CachedResult>>>);

struct CachedResult {
    key: u64,
    result: Reviewed,
    /// A script really ran for it, so it stays for as long as the recording does.
    has_run: bool,
}

impl ResultCache {
    pub fn keep_only(&self, subjects: &[&Subject]) {
        lock(&self.0)
            .retain(|kept| kept.has_run || subjects.iter().any(|subject| subject.key == kept.key));
    }

    /// The results of these subjects. No script is run for them.
    pub fn of(&self, subjects: &[&Subject], recording: &Recording) -> Vec<Reviewed> {
        let all = lock(&self.0);
        let known: Vec<_> = subjects
            .iter()
            .map(|subject| {
                all.iter()
                    .rfind(|kept| kept.key == subject.key)
                    .map(|kept| kept.result.clone())
            })
            .collect();
        // The drawing thread asks `has_run`, and must not wait for a replay.
        drop(all);
        let replay = |subject: &Subject| {
            let result = Reviewed::alone(&subject.rule, recording, &ScriptPolicy::default());
            lock(&self.0).insert(
                0,
                CachedResult {
                    key: subject.key,
                    result: result.clone(),
                    has_run: false,
                },
            );
            result
        };
        known
            .into_iter()
            .zip(subjects)
            .map(|(known, subject)| known.unwrap_or_else(|| replay(subject)))
            .collect()
    }

    pub fn has_run(&self, subject: &Subject) -> bool {
        lock(&self.0)
            .iter()
            .any(|kept| kept.has_run && kept.key == subject.key)
    }

    pub fn run(&self, subject: &Subject, recording: &Recording, scripts: &ScriptPolicy) {
        let result = Reviewed::alone(&subject.rule, recording, scripts);
        if !scripts.is_cancelled() {
            lock(&self.0).push(CachedResult {
                key: subject.key,
                result,
                has_run: true,
            });
        }
    }
}

/// What belongs to a subject, and to no one recording.
#[derive(Clone, Default)]
pub struct SummaryCache(Arc<Mutex<Summaries>>);

#[derive(Default)]
struct Summaries {
    tested: HashMap<Arc<str>, (u64, Vec<TestResult>)>,
    /// Each with a hash of the results that it counts.
    tallies: HashMap<u64, (u64, Tally)>,
}

impl SummaryCache {
    /// The tally of results that hash to `counted`. Without a hash, it is counted afresh.
    pub fn tally(
        &self,
        subject: &Subject,
        counted: Option<u64>,
        count: impl FnOnce() -> Tally,
    ) -> Tally {
        let known = lock(&self.0)
            .tallies
            .remove(&subject.key)
            .filter(|(hash, _)| Some(*hash) == counted);
        let tally = known.map_or_else(count, |(_, tally)| tally);
        lock(&self.0)
            .tallies
            .extend(counted.map(|hash| (subject.key, (hash, tally.clone()))));
        tally
    }

    pub fn tests(&self, subject: &Subject) -> Option<Vec<TestResult>> {
        lock(&self.0)
            .tested
            .get(&subject.text)
            .filter(|(key, _)| *key == subject.key)
            .map(|(_, results)| results.clone())
    }

    pub fn test(&self, subject: &Subject, wrappers: &Arc<[String]>, scripts: &ScriptPolicy) {
        let results = run_tests(&subject.rule, wrappers, scripts);
        if !scripts.is_cancelled() {
            lock(&self.0)
                .tested
                .insert(subject.text.clone(), (subject.key, results));
        }
    }

    pub fn keep_only(&self, subjects: &[&Subject]) {
        let mut summaries = lock(&self.0);
        summaries
            .tallies
            .retain(|key, _| subjects.iter().any(|subject| subject.key == *key));
        summaries
            .tested
            .retain(|text, _| subjects.iter().any(|subject| subject.text == *text));
    }
}
