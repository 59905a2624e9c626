//! The traces that dryhook's hook left of one session since the export.

use super::rules::SessionRules;
use super::written;
use crate::activity::own::has_spoken;
use crate::live::heard;
use crate::places::Places;
use crate::protocol::{EventKind, own_notice};
use crate::replay::Recording;
use crate::settings::live_command;
use crate::transcript::{HookRun, RunResult};

/// Each time is the latest, in milliseconds since 1970.
#[derive(Default)]
pub struct Signs {
    /// A rule's firing is recorded.
    pub fired: Option<i64>,
    /// The live hook left its mark.
    pub marked: Option<i64>,
    /// A quiet run of the registered command is recorded. It is quiet without the binary too.
    pub started: Option<i64>,
    /// The registered command said that it did not find the binary.
    pub lacked_binary: bool,
    /// A Stop's hooks are listed without the live hook, though a rule needs it there.
    pub was_left_out: bool,
    pub failures: Vec<Failure>,
}

/// A run of the live hook that ended in an error or a timeout.
#[derive(Clone)]
pub struct Failure {
    pub place: String,
    pub message: String,
    pub(super) row: Option<u32>,
}

impl Signs {
    pub fn collect(
        recording: &Recording,
        rules: &SessionRules,
        since: i64,
        places: &Places,
    ) -> Self {
        let session = &recording.session;
        let mark = written(&heard::file(&session.id, places));
        let mut signs = Self {
            marked: mark.filter(|time| *time >= since),
            ..Self::default()
        };

        let runs = session.story.hook_runs.iter();
        let runs: Vec<&HookRun> = runs
            .filter(|run| !run.is_repeat && run.time >= since)
            .collect();
        for run in &runs {
            signs.note(run, recording, rules);
        }
        let mut rows = runs.chunk_by(|one, next| one.step == next.step);
        signs.was_left_out = rows.any(|row| leaves_out_live_hook(row, rules));
        signs
    }

    pub fn is_any_recorded(&self) -> bool {
        self.fired.or(self.started).is_some() || self.lacked_binary || !self.failures.is_empty()
    }

    fn note(&mut self, run: &HookRun, recording: &Recording, rules: &SessionRules) {
        let is_live = is_of_live_hook(run);
        let has_failed = run.timed_out || run.result == Some(RunResult::Error);
        let mut meant = rules.all.iter();

        if run
            .message()
            .is_some_and(own_notice::tells_of_missing_binary)
        {
            self.lacked_binary = true;
        } else if run.is_own_failure || (is_live && has_failed) {
            let silence = if run.timed_out { "timed out" } else { "failed" };
            self.failures.push(Failure {
                place: recording.session.place(run.origin),
                message: run.message().unwrap_or(silence).into(),
                row: run.step,
            });
        } else if has_failed {
            // Another hook's failure says nothing of this one.
        } else if (is_live && run.verdict().is_some())
            || meant.any(|status| has_spoken(&status.rule, run))
        {
            self.fired = self.fired.max(Some(run.time));
        } else if is_live {
            self.started = self.started.max(Some(run.time));
        }
    }
}

pub fn is_of_live_hook(run: &HookRun) -> bool {
    let command = run.command.as_deref();
    command.is_some_and(live_command::is_started_by)
}

/// Stop is the one event of which Claude Code lists every hook that it started.
fn leaves_out_live_hook(row: &[&HookRun], rules: &SessionRules) -> bool {
    let stops = row.iter().filter(|run| run.kind() == Some(EventKind::Stop));
    let stops: Vec<_> = stops.collect();
    let Some(first) = stops.first() else {
        return false;
    };

    let is_needed = rules.all.iter().any(|status| {
        status.since <= first.time
            && status.rule.events.contains(&EventKind::Stop)
            && status.locked.needs_live_hook()
    });
    let mut stops = stops.iter();
    is_needed && stops.all(|run| run.command.is_some() && !is_of_live_hook(run))
}
