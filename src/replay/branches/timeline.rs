//! Weighs a recording's switches against the branch that its records name.

use std::sync::Arc;

use foldhash::HashMap;

use super::switches::{SwitchResult, SwitchingCall, switching_calls};
use crate::base::path;
use crate::facts::{Branch, Repositories, Untold};
use crate::protocol::{EventKind, ToolKind};
use crate::replay::Recording;
use crate::transcript::{Provenance, Step};

/// For this many milliseconds after a switch, records can still name the branch before it.
const LAG: i64 = 1500;
/// A record can be written this much later than its time says, and then name a later branch.
const LEAD: i64 = 250;
const UNKNOWN: Branch = Branch::Unknown(Untold::ByTranscript);

/// For each checkout, by its top folder: the steps at which its branch changes.
#[derive(Default)]
pub struct BranchTimeline(HashMap<String, Vec<BranchChange>>);

struct BranchChange {
    /// The first step at which it holds.
    step: u32,
    branch: Branch,
}

impl BranchTimeline {
    pub fn of(recording: &Recording) -> Self {
        let switches = switching_calls(recording);
        let start = &recording.session_facts.project.start;
        let mut builder = TimelineBuilder {
            recording,
            switches: &switches,
            timeline: Self::default(),
            own: OwnCheckout::at(start, recording),
            has_main_agent: recording.steps().any(|(_, step)| is_main(step)),
        };

        let mut switches = switches.iter().peekable();
        for (index, step) in recording.steps() {
            builder.follow_worktrees(index, step);
            while let Some(switch) = switches.next_if(|switch| switch.step == index) {
                builder.apply(switch);
            }
            builder.weigh_record(index, step);
        }
        builder.timeline
    }

    /// `None` if the transcript says nothing of the checkout up to that step.
    pub fn at(&self, top: &str, step: u32) -> Option<&Branch> {
        let changes = self.0.get(top)?;
        let so_far = changes.partition_point(|change| change.step <= step);
        Some(&changes[so_far.checked_sub(1)?].branch)
    }

    /// Sets the branch from a step on, over whatever was thought of the later ones.
    fn set(&mut self, top: &str, step: u32, branch: Branch) {
        let changes = self.0.entry(top.into()).or_default();
        changes.truncate(changes.partition_point(|change| change.step < step));
        changes.push(BranchChange { step, branch });
    }
}

struct TimelineBuilder<'a> {
    recording: &'a Recording,
    switches: &'a [SwitchingCall],
    timeline: BranchTimeline,
    own: OwnCheckout<'a>,
    has_main_agent: bool,
}

/// The checkout whose branch the records name, and what they have said of it.
#[derive(Default)]
struct OwnCheckout<'a> {
    top: String,
    /// The checkout that the session was in before a worktree tool brought it here.
    moved_from: Option<String>,
    /// The latest record that could be trusted.
    trusted: Option<TrustedRecord>,
    /// The latest switch, if no trusted record has followed it.
    unsettled: Option<&'a SwitchingCall>,
    /// Another call has switched while the unsettled one ran in the background.
    is_overlapped: bool,
    /// Some clients go on naming the old branch until the turn ends.
    stale: Option<Option<Arc<str>>>,
}

struct TrustedRecord {
    step: u32,
    branch: Option<Arc<str>>,
}

impl OwnCheckout<'_> {
    fn at(folder: &str, recording: &Recording) -> Self {
        let folder = path::normal(folder);
        let location = recording.locate(&folder);
        Self {
            top: location.top().unwrap_or(&folder).into(),
            ..Self::default()
        }
    }
}

impl<'a> TimelineBuilder<'a> {
    fn follow_worktrees(&mut self, index: u32, step: &Step) {
        let event = &step.event;
        for (_, added) in self
            .recording
            .added_worktrees
            .iter()
            .filter(|(at, _)| *at == index)
        {
            self.timeline.set(&added.top, index, added.branch.clone());
        }

        if let (EventKind::SubagentStart, Some(agent)) = (event.kind, &event.context.agent) {
            self.note_agent_worktree(index, &event.context.cwd, agent.worktree_branch.as_deref());
        }

        // A `cd` does not change which checkout the records are about, but these do.
        let tool_kind = event.call().map(|call| call.tool_kind());
        let moves =
            event.kind == EventKind::PostToolUse && tool_kind == Some(ToolKind::ChangeWorktree);
        let starts = event.kind == EventKind::SessionStart && event.subject() != Some("compact");
        if is_main(step) && moves {
            let entered = OwnCheckout::at(&event.context.cwd, self.recording);
            let left = std::mem::replace(&mut self.own, entered).top;
            self.own.moved_from = Some(left).filter(|left| *left != self.own.top);
        } else if starts {
            let project = &self.recording.session_facts.project;
            let resumed_in = project.known_worktree(&path::normal(&event.context.cwd));
            let folder = resumed_in
                .as_ref()
                .map_or(&project.start, |worktree| &worktree.top);
            self.own = OwnCheckout::at(folder, self.recording);
        }
    }

    /// A subagent's records name its parent's branch, even if it has a worktree of its own.
    fn note_agent_worktree(&mut self, index: u32, cwd: &str, recorded: Option<&str>) {
        let project = &self.recording.session_facts.project;
        let Some(worktree) = project.known_worktree(&path::normal(cwd)) else {
            return;
        };
        // The record of a worktree goes when an unused one is cleaned away, but its name tells.
        let name = path::name(&worktree.top);
        let by_name = name
            .starts_with("agent-")
            .then(|| format!("worktree-{name}"));
        if self.timeline.at(&worktree.top, index).is_none()
            && let Some(branch) = recorded.or(by_name.as_deref())
        {
            self.timeline
                .set(&worktree.top, index, Branch::Named(branch.into()));
        }
    }

    fn apply(&mut self, switch: &'a SwitchingCall) {
        let running = self.own.unsettled.filter(|own| own.ended > switch.ended);
        if running.is_some_and(|running| running.top == switch.top) {
            self.own.is_overlapped = true;
            self.timeline.set(&switch.top, switch.step, UNKNOWN);
            return;
        }

        let meanwhile = self.branch_during(switch);
        if switch.result != SwitchResult::Likely(None)
            && let Some(step) = self.first_step_beside(switch)
        {
            self.timeline.set(&switch.top, step, meanwhile.clone());
        }

        match &switch.result {
            SwitchResult::Sure(branch) | SwitchResult::Likely(Some(branch)) => {
                self.timeline.set(&switch.top, switch.step, branch.clone());
            }
            SwitchResult::Likely(None) => {}
            SwitchResult::Open => self.timeline.set(&switch.top, switch.step, meanwhile),
        }

        if switch.top == self.own.top {
            self.own.unsettled = Some(switch);
            self.own.is_overlapped = false;
            let before = self
                .own
                .trusted
                .as_ref()
                .map(|record| record.branch.clone());
            self.own.stale = before.filter(|_| matches!(switch.result, SwitchResult::Sure(_)));
        }
    }

    fn branch_during(&self, switch: &SwitchingCall) -> Branch {
        let before = self.timeline.at(&switch.top, switch.step);
        match (before, &switch.only_target) {
            (Some(Branch::Named(old)), Some(Branch::Named(new))) => {
                Branch::Either(old.clone(), new.clone())
            }
            _ => UNKNOWN,
        }
    }

    /// The first step of another agent while the call ran.
    fn first_step_beside(&self, switch: &SwitchingCall) -> Option<u32> {
        let end = self.recording.step(switch.step);
        let mut between = end.anchor..switch.step;
        between.find(|step| self.recording.step(*step).event.agent_id() != end.event.agent_id())
    }

    fn weigh_record(&mut self, index: u32, step: &Step) {
        let is_about_own = is_main(step) || !self.has_main_agent;
        if self.recording.session.provenance == Provenance::RecordedWithoutBranch || !is_about_own {
            return;
        }
        if self.names_agent_worktree(step) || self.names_checkout_left(index, step) {
            return;
        }
        if step.event.person_prompt().is_some() {
            self.own.stale = None;
        }
        // The first record of a checkout is read afresh.
        let is_first = self.own.trusted.is_none() && self.own.unsettled.is_none();
        let is_stale = self.own.stale.as_ref() == Some(&step.branch);
        let recorded = Branch::from(step.branch.as_deref());
        if !is_first && (is_stale || self.may_lag(step, &recorded)) {
            return;
        }

        if self.timeline.at(&self.own.top, index) != Some(&recorded) {
            self.correct(index, recorded);
        }
        self.own.unsettled = None;
        self.own.trusted = Some(TrustedRecord {
            step: index,
            branch: step.branch.clone(),
        });
    }

    /// After an isolated subagent, the client can go on naming that one's branch until it exits.
    fn names_agent_worktree(&self, step: &Step) -> bool {
        let branch = step.branch.as_deref().unwrap_or_default();
        let worktree = branch.strip_prefix("worktree-");
        worktree.is_some_and(|name| name.starts_with("agent-") && name != path::name(&self.own.top))
    }

    /// Two checkouts cannot be on one branch, so such a record is from before the move.
    fn names_checkout_left(&self, index: u32, step: &Step) -> bool {
        let left = self.own.moved_from.as_deref();
        let its_branch = left.and_then(|top| self.timeline.at(top, index));
        let is_untouched = self.own.trusted.is_none() && self.own.unsettled.is_none();
        is_untouched
            && step.branch.is_some()
            && its_branch == Some(&Branch::from(step.branch.as_deref()))
    }

    /// Whether a record may name another branch than the one at its time.
    fn may_lag(&self, step: &Step, recorded: &Branch) -> bool {
        if step.time == 0 {
            return false;
        }
        // A call's start is noted only when its result comes, and so has that record's branch.
        if step.event.kind == EventKind::PreToolUse && self.own.trusted.is_some() {
            return true;
        }

        let mut near = self.switches.iter().filter(|switch| {
            let window = switch.began - LEAD..switch.ended.saturating_add(LAG);
            switch.top == self.own.top && window.contains(&step.time)
        });
        match (near.next(), near.next()) {
            (None, _) => false,
            (Some(only), None) => !self.shows_outcome(only, recorded),
            _ => true,
        }
    }

    /// A record that lags names the old branch. One that names another shows the switch's end.
    fn shows_outcome(&self, switch: &SwitchingCall, recorded: &Branch) -> bool {
        let is_awaited = self
            .own
            .unsettled
            .is_some_and(|own| own.step == switch.step);
        let before = self.branch_before_open(switch);
        is_awaited && before.is_some_and(|before| before != recorded)
    }

    /// The known branch before a switch that only records can settle, if nothing else changed it.
    fn branch_before_open(&self, switch: &SwitchingCall) -> Option<&Branch> {
        if switch.result != SwitchResult::Open
            || switch.only_target.is_none()
            || self.own.is_overlapped
        {
            return None;
        }
        let before = self.timeline.at(&switch.top, switch.step.checked_sub(1)?);
        before.filter(|branch| matches!(branch, Branch::Named(_) | Branch::None))
    }

    /// A trusted record names another branch than was thought.
    fn correct(&mut self, index: u32, recorded: Branch) {
        let top = &self.own.top;
        let step = self.recording.step(index);
        let from = match (self.own.unsettled, &self.own.trusted) {
            // The switch changed nothing, whenever it ran.
            (Some(switch), _) if self.branch_before_open(switch) == Some(&recorded) => switch.step,
            // That is how the switch ended, from the moment at which it was over.
            (Some(switch), _) if !matches!(switch.result, SwitchResult::Sure(_)) => {
                self.first_step_from(switch.ended, switch.step, index)
            }
            // A script or another terminal switched, some time after the old branch was last read.
            (None, Some(trusted)) if step.time != 0 && step.event.person_prompt().is_none() => {
                let last_read = self.recording.step(trusted.step).time - LAG;
                let doubtful = self.first_command_end_since(last_read, index);
                self.timeline.set(top, doubtful, UNKNOWN);
                index
            }
            _ => index,
        };
        self.timeline.set(top, from, recorded);
    }

    fn first_step_from(&self, time: i64, first: u32, last: u32) -> u32 {
        let mut steps = first..last;
        steps
            .find(|step| self.recording.step(*step).time >= time)
            .unwrap_or(last)
    }

    /// The first step in this turn, since the time, at which a command has run.
    fn first_command_end_since(&self, time: i64, last: u32) -> u32 {
        let turn = self.recording.turn_start(last)..last;
        let mut recent = turn.filter(|step| self.recording.step(*step).time >= time);
        let ends_command = recent.find(|step| {
            let event = &self.recording.step(*step).event;
            let mut calls = event.calls().iter();
            event.kind.is_after_call() && calls.any(|call| call.tool_kind().has_command())
        });
        ends_command.unwrap_or(last)
    }
}

fn is_main(step: &Step) -> bool {
    step.event.context.agent.is_none()
}
