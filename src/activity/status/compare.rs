//! Sets the firings that a transcript records against those of replay, in both directions.

use std::cell::LazyCell;
use std::iter;

use super::rules::{ReplayedRule, SessionRules};
use super::signs::is_of_live_hook;
use crate::activity::own::has_spoken;
use crate::base::words;
use crate::protocol::{CallStatus, Event, EventKind, Verdict, Version};
use crate::replay::{Firing, Recording, Replay};
use crate::transcript::{HookRun, Origin, first_field};

const ABOUT_LENGTH: usize = 200;
/// Older clients cannot be relied on to record more of a hook than its blocks.
const RECORDS_TEXTS: &str = "2.1.0";
/// Nor these to record its output, which is all that shows a question or a rewrite.
const RECORDS_OUTPUT: &str = "2.1.77";

#[derive(Default)]
pub struct Comparison {
    /// How many live firings replay has too.
    pub agreed: usize,
    /// How many firings of either side the other can neither confirm nor deny.
    pub unchecked: usize,
    pub disagreements: Vec<Disagreement>,
}

/// A firing that only one side has.
pub struct Disagreement {
    pub side: Side,
    pub rule: String,
    pub verdict: Verdict,
    pub event: EventKind,
    pub call_id: Option<String>,
    /// The command, file, prompt or reply.
    pub about: String,
    pub file: String,
    pub line: u32,
    pub place: String,
    pub(super) row: u32,
    pub(super) time: i64,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Side {
    Replay,
    Live,
}

impl Side {
    pub fn name(self) -> &'static str {
        match self {
            Self::Replay => "replay",
            Self::Live => "live",
        }
    }
}

impl Comparison {
    pub(super) fn of(recording: &Recording, rules: &SessionRules) -> Self {
        let client = LazyCell::new(|| client_of(recording));
        let mut comparison = Self::default();
        for replayed in &rules.replayed {
            for firing in &replayed.replay.firings {
                if counts(replayed, firing.step, recording) {
                    comparison.add_replayed(replayed, firing, recording, *client);
                }
            }
            for run in &recording.session.story.hook_runs {
                let is_current = !run.is_repeat && run.time >= replayed.status.since;
                if is_current && has_spoken(&replayed.status.rule, run) {
                    comparison.add_recorded(replayed, run, recording, rules);
                }
            }
        }
        comparison.disagreements.sort_by_key(|one| one.row);
        comparison
    }

    pub fn only_in(&self, side: Side) -> impl Iterator<Item = &Disagreement> {
        let all = self.disagreements.iter();
        all.filter(move |one| one.side == side)
    }

    fn add_replayed(
        &mut self,
        replayed: &ReplayedRule,
        firing: &Firing,
        recording: &Recording,
        client: Option<Version>,
    ) {
        let mut runs = runs_at(firing.step, recording);
        if runs.any(|run| shows(run, replayed, firing)) {
            self.agreed += 1;
        } else if would_be_recorded(firing, recording, client)
            && was_as_replayed(replayed, firing.step, recording)
        {
            let origin = recording.step(firing.step).origin;
            let at = Spot::new(recording, firing.step, origin);
            let missed = at.disagreement(Side::Replay, replayed, firing.verdict);
            self.disagreements.push(missed);
        } else {
            self.unchecked += 1;
        }
    }

    /// A recorded firing that replay has too is counted from replay's side.
    fn add_recorded(
        &mut self,
        replayed: &ReplayedRule,
        run: &HookRun,
        recording: &Recording,
        rules: &SessionRules,
    ) {
        // Two rules can have one message, and then either accounts for the run.
        let others = rules.replayed.iter();
        let mut candidates = iter::once(replayed).chain(others);
        if candidates.any(|one| accounts_for(&one.replay, run, replayed, recording)) {
            return;
        }

        let replay = &replayed.replay;
        let asked = replay
            .asked_steps()
            .find(|step| is_on(run, *step, recording));
        if let (Some(step), Some(verdict)) = (asked, run.verdict())
            && replay.undecided_at(step).is_none()
            && records_hooks(&recording.step(step).event)
            && was_as_replayed(replayed, step, recording)
        {
            let at = Spot::new(recording, step, run.origin);
            let extra = at.disagreement(Side::Live, replayed, verdict);
            self.disagreements.push(extra);
        } else {
            self.unchecked += 1;
        }
    }
}

/// An event, and the line that tells of it.
struct Spot<'a> {
    recording: &'a Recording,
    step: u32,
    origin: Origin,
}

impl<'a> Spot<'a> {
    fn new(recording: &'a Recording, step: u32, origin: Origin) -> Self {
        Self {
            recording,
            step,
            origin,
        }
    }

    fn disagreement(&self, side: Side, replayed: &ReplayedRule, verdict: Verdict) -> Disagreement {
        let session = &self.recording.session;
        let step = self.recording.step(self.step);
        Disagreement {
            side,
            rule: replayed.status.rule.id.clone(),
            verdict,
            event: step.event.kind,
            call_id: step.event.call().map(|call| call.id.clone()),
            about: words::brief(&self.recording.summary(self.step), ABOUT_LENGTH),
            file: session.file_at(self.origin).display().to_string(),
            line: self.origin.line,
            place: session.place(self.origin),
            row: step.anchor,
            time: step.time,
        }
    }
}

fn client_of(recording: &Recording) -> Option<Version> {
    let file = recording.session.files.first()?;
    first_field(file, "version")?.parse().ok()
}

/// Whether the step is this session's own, and came after the rule's export.
fn counts(replayed: &ReplayedRule, step: u32, recording: &Recording) -> bool {
    recording.is_own(step) && recording.step(step).time >= replayed.status.since
}

/// Whether the live hook surely had the rule at this step as replay has it.
fn was_as_replayed(replayed: &ReplayedRule, step: u32, recording: &Recording) -> bool {
    let status = &replayed.status;
    let mut earliest = step;
    // A limit counts the rule's firings, and replay's may be from before it was in force.
    if (status.rule.once.is_some() || status.rule.max_blocks.is_some())
        && let Some(first) = replayed.replay.firings.first()
    {
        earliest = earliest.min(first.step);
    }
    recording.step(earliest).time >= status.unchanged_since
}

/// Whether the replay has a firing on the run's event, with the message of this rule.
fn accounts_for(
    replay: &Replay,
    run: &HookRun,
    speaker: &ReplayedRule,
    recording: &Recording,
) -> bool {
    // No event comes before the first step of its row.
    let first = replay
        .firings
        .partition_point(|firing| Some(firing.step) < run.step);
    replay.firings[first..].iter().any(|firing| {
        is_on(run, firing.step, recording) && speaker.status.rule.has_message_in(&firing.message)
    })
}

fn is_on(run: &HookRun, step: u32, recording: &Recording) -> bool {
    let step = recording.step(step);
    run.step == Some(step.anchor) && *run.event == *step.event.kind.name()
}

fn runs_at(step: u32, recording: &Recording) -> impl Iterator<Item = &HookRun> {
    let story = &recording.session.story;
    let on_row = &story.hook_runs[story.runs_on(recording.step(step).anchor)];
    on_row.iter().filter(move |run| is_on(run, step, recording))
}

/// Whether the run is the record of this firing.
fn shows(run: &HookRun, replayed: &ReplayedRule, firing: &Firing) -> bool {
    if firing.message.is_empty() {
        return is_of_live_hook(run) && run.verdict() >= Some(firing.verdict);
    }
    let mut texts = [&run.to_model, &run.to_user].into_iter().flatten();
    has_spoken(&replayed.status.rule, run) || texts.any(|text| text.contains(&firing.message))
}

/// Whether what hooks say on such an event is always recorded, and next to it. That is not so
/// around a compaction, or where a session takes up an earlier one.
fn records_hooks(event: &Event) -> bool {
    match event.kind {
        EventKind::SessionStart => event.start_source() == Some("startup"),
        // A compaction ends with the stop of an agent that has no name and no transcript.
        EventKind::SubagentStop => !event.agent_name().is_empty(),
        EventKind::PreToolUse | EventKind::UserPromptSubmit | EventKind::Stop => true,
        kind => kind.is_after_call(),
    }
}

/// Whether the transcript would show the firing, had it happened.
fn would_be_recorded(firing: &Firing, recording: &Recording, client: Option<Version>) -> bool {
    // Of several refusals only one is recorded, and a call without a result may still get one.
    let call = recording.step(firing.step).event.call();
    let is_open =
        call.is_some_and(|call| !matches!(call.status, CallStatus::Ok | CallStatus::Failed));
    let is_overruled = runs_at(firing.step, recording).any(|run| {
        run.is_block() || (is_of_live_hook(run) && run.verdict() > Some(firing.verdict))
    });
    if is_open || is_overruled || !records_hooks(&recording.step(firing.step).event) {
        return false;
    }

    let oldest = match firing.verdict {
        Verdict::Block | Verdict::Stop => return true,
        Verdict::Change | Verdict::Allow | Verdict::Error => return false,
        Verdict::Remind | Verdict::Warn => RECORDS_TEXTS,
        Verdict::Ask | Verdict::Rewrite => RECORDS_OUTPUT,
    };
    client.is_none() || client >= oldest.parse().ok()
}
