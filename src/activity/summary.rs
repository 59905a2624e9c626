//! Adds up the recorded runs of each hook.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::sync::Arc;

use super::{OwnRules, Sequel, SequelKind};
use crate::replay::Recording;
use crate::transcript::{HookRun, RunResult};

/// A person notices a wait of this length.
const SLOW_RUN_MS: u32 = 5_000;
/// So they do with this much in an average session.
const SLOW_SESSION_MS: u64 = 30_000;
/// About 5,000 tokens in an average session.
const MUCH_TEXT: usize = 20_000;

/// The runs in some sessions, by hook.
#[derive(Default)]
pub struct Activity {
    hooks: BTreeMap<HookKey, HookActivity>,
    pub sessions: usize,
}

/// What tells hooks apart.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct HookKey {
    pub event: Arc<str>,
    /// Set in place of the command for a firing of dryhook's own.
    pub rule: Option<String>,
    pub command: Option<Arc<str>>,
}

/// One run among several recordings.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct RunRef {
    pub recording: usize,
    /// An index into the session's hook runs.
    pub run: usize,
}

/// A run that is worth a look.
#[derive(Clone)]
pub struct RunSample {
    pub at: RunRef,
    pub run: HookRun,
    /// Its file's name and its line.
    pub place: String,
}

#[derive(Clone, Default)]
pub struct HookActivity {
    pub key: HookKey,
    pub sessions: usize,
    /// The runs whose result is recorded.
    pub runs: usize,
    /// The runs of which only the start is.
    pub starts: usize,
    pub blocks: usize,
    pub errors: usize,
    pub cancelled: usize,
    pub timed_out: usize,
    pub retried: usize,
    pub got_round: usize,
    /// How many runs have a time, and its sum.
    pub timed: usize,
    pub total_ms: u64,
    /// How many characters it gave the model.
    pub context: usize,
    pub slowest: Option<RunSample>,
    pub latest_error: Option<RunSample>,
    pub latest_got_round: Option<RunSample>,
    latest_recording: Option<usize>,
}

/// What deserves action, the gravest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Concern {
    GotRound,
    Fails,
    TimesOut,
    Slow,
    MuchText,
}

impl HookKey {
    /// One key for each rule that spoke in the run, or else that of its command.
    pub fn all_of(run: &HookRun, own: &OwnRules) -> Vec<Self> {
        let by_rule = own.behind(run).into_iter().map(|id| Self {
            event: run.event.clone(),
            rule: Some(id.into()),
            command: None,
        });
        let mut keys: Vec<Self> = by_rule.collect();
        if keys.is_empty() {
            keys.push(Self {
                event: run.event.clone(),
                rule: None,
                command: run.command.clone(),
            });
        }
        keys
    }
}

impl Activity {
    pub fn of(recordings: &[Arc<Recording>], own: &OwnRules) -> Self {
        let mut activity = Self::default();
        for (number, recording) in recordings.iter().enumerate() {
            if !recording.session.is_empty() {
                activity.add(number, recording, own);
            }
        }
        activity
    }

    /// Adds the runs that no earlier session has. `number` is the recording's in a `RunRef`.
    pub fn add(&mut self, number: usize, recording: &Recording, own: &OwnRules) {
        self.sessions += 1;
        for (index, run) in recording.session.story.hook_runs.iter().enumerate() {
            if run.is_repeat {
                continue;
            }
            let at = RunRef {
                recording: number,
                run: index,
            };
            for key in HookKey::all_of(run, own) {
                let hook = self.hooks.entry(key).or_insert_with_key(HookActivity::new);
                hook.add(at, run, recording);
            }
        }
    }

    pub fn is_empty(&self) -> bool {
        self.hooks.is_empty()
    }

    /// Those with a concern or a block come first, and among them and among the rest the costliest.
    pub fn hooks(&self) -> Vec<&HookActivity> {
        let mut hooks: Vec<&HookActivity> = self.hooks.values().collect();
        hooks.sort_by_key(|hook| {
            let cost = Reverse((hook.total_ms, hook.runs + hook.starts));
            (hook.concerns().is_empty() && hook.blocks == 0, cost)
        });
        hooks
    }

    /// Each concern with its hook, the gravest first.
    pub fn concerns(&self) -> Vec<(Concern, &HookActivity)> {
        let mut concerns = Vec::new();
        for hook in self.hooks() {
            concerns.extend(hook.concerns().into_iter().map(|concern| (concern, hook)));
        }
        concerns.sort_by_key(|(concern, _)| *concern);
        concerns
    }
}

impl HookActivity {
    fn new(key: &HookKey) -> Self {
        Self {
            key: key.clone(),
            ..Self::default()
        }
    }

    pub fn worst_ms(&self) -> Option<u32> {
        self.slowest.as_ref()?.run.ms
    }

    pub fn concerns(&self) -> Vec<Concern> {
        let sessions = self.sessions.max(1);
        let is_slow = self.worst_ms() >= Some(SLOW_RUN_MS)
            || self.total_ms / sessions as u64 >= SLOW_SESSION_MS;
        let all = [
            (Concern::GotRound, self.got_round > 0),
            (Concern::Fails, self.errors > 0),
            (Concern::TimesOut, self.timed_out > 0),
            (Concern::Slow, is_slow),
            (Concern::MuchText, self.context / sessions >= MUCH_TEXT),
        ];
        let present = all.into_iter().filter(|(_, holds)| *holds);
        present.map(|(concern, _)| concern).collect()
    }

    fn add(&mut self, at: RunRef, run: &HookRun, recording: &Recording) {
        if self.latest_recording.replace(at.recording) != Some(at.recording) {
            self.sessions += 1;
        }
        let Some(result) = run.result else {
            self.starts += 1;
            return;
        };

        self.runs += 1;
        self.context += run.to_model.as_deref().unwrap_or_default().chars().count();
        if let Some(ms) = run.ms {
            self.timed += 1;
            self.total_ms += u64::from(ms);
            if run.ms > self.worst_ms() {
                self.slowest = Some(RunSample::new(at, run, recording));
            }
        }

        match result {
            RunResult::Ok => {}
            RunResult::Block => self.add_block(at, run, recording),
            RunResult::Error => {
                self.errors += 1;
                self.latest_error = Some(RunSample::new(at, run, recording));
            }
            RunResult::Cancelled => {
                self.cancelled += 1;
                self.timed_out += usize::from(run.timed_out);
            }
        }
    }

    fn add_block(&mut self, at: RunRef, run: &HookRun, recording: &Recording) {
        self.blocks += 1;
        match Sequel::of(run, recording).map(|sequel| sequel.kind) {
            Some(SequelKind::Retried) => self.retried += 1,
            Some(SequelKind::GotRound) => {
                self.got_round += 1;
                self.latest_got_round = Some(RunSample::new(at, run, recording));
            }
            None => {}
        }
    }
}

impl RunSample {
    fn new(at: RunRef, run: &HookRun, recording: &Recording) -> Self {
        Self {
            at,
            run: run.clone(),
            place: recording.session.place(run.origin),
        }
    }
}
