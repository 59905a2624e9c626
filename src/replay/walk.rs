//! Takes one rule through one recording, step by step, as the live hook would meet them.

use std::ops::Range;
use std::sync::Arc;

use foldhash::HashSet;

use super::attempt::{FinishedRun, RunAttempt, StepAttempt};
use super::files::FileFindings;
use super::probe::probe;
use super::races::RaceWatch;
use super::runner::ScriptRunner;
use super::seams;
use super::{Asked, Firing, NoVerdict, Recording, Replay, ScriptPolicy, StepRun, Undecided};
use crate::base::parallel;
use crate::facts::{Act, Facts};
use crate::protocol::{Answer, EventKind, STOP_BLOCK_CAP, Verdict};
use crate::rule::{self, EvalMode, Judgment, Memory, Rule, RunRequest, Unknown};

/// A thread takes this many steps of a long recording at a time.
const STEPS_PER_STRETCH: usize = 4096;

/// The steps that start calls which a rule blocks. Such a call has no events after it.
#[derive(Clone, Default)]
pub struct BlockedCalls(HashSet<u32>);

impl BlockedCalls {
    /// Takes note of the firing, if it blocks a call.
    pub fn add(&mut self, firing: &Firing, recording: &Recording) {
        let kind = recording.step(firing.step).event.kind;
        if firing.verdict == Verdict::Block && kind == EventKind::PreToolUse {
            self.0.insert(firing.step);
        }
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Whether the step would not have happened.
    pub fn hides(&self, index: u32, recording: &Recording) -> bool {
        let step = recording.step(index);
        matches!(
            step.event.kind,
            EventKind::PostToolUse | EventKind::PostToolUseFailure
        ) && self.0.contains(&step.anchor)
    }
}

/// The replay of a rule that has the session to itself.
pub fn replay_one(rule: &Rule, recording: &Recording, policy: &ScriptPolicy) -> Replay {
    replay_without(BlockedCalls::default(), rule, recording, policy)
}

/// The replay of a rule beside others that block these calls.
pub fn replay_without(
    blocked: BlockedCalls,
    rule: &Rule,
    recording: &Recording,
    policy: &ScriptPolicy,
) -> Replay {
    let steps = recording.session.steps.len();
    let mut replay = if is_long(recording) && judges_steps_apart(rule) {
        Replay::joined(parallel::map_ranges(steps, STEPS_PER_STRETCH, |stretch| {
            ReplayWalk::new(blocked.clone(), rule, recording, policy).through(stretch)
        }))
    } else {
        ReplayWalk::new(blocked, rule, recording, policy).through(0..steps)
    };

    if !recording.enforces(rule) {
        replay.set_firings_apart();
    }

    // The TUI keeps a replay for each rule and session.
    replay.asked.shrink_to_fit();
    probe(rule, recording, policy, &mut replay);

    // Through a memory or a script's files, one missing input can bear on any verdict.
    if recording.session.has_lost_input() {
        replay.withdraw_verdicts(Unknown::LostInput);
    }
    replay
}

/// Whether a replay of it is worth several threads.
pub fn is_long(recording: &Recording) -> bool {
    recording.session.steps.len() > 2 * STEPS_PER_STRETCH
}

/// Whether what the rule does on one step has no bearing on what it does on another.
pub fn judges_steps_apart(rule: &Rule) -> bool {
    let may_hide_own_steps = rule.events.contains(&EventKind::PreToolUse)
        && rule.events.iter().any(|kind| kind.is_after_call());
    !rule.has_memory() && rule.script().is_none() && !may_hide_own_steps
}

struct ReplayWalk<'a> {
    rule: &'a Rule,
    recording: &'a Recording,
    runner: ScriptRunner<'a>,
    memory: Memory,
    races: RaceWatch<'a>,
    blocked: BlockedCalls,
    replay: Replay,
}

impl<'a> ReplayWalk<'a> {
    fn new(
        blocked: BlockedCalls,
        rule: &'a Rule,
        recording: &'a Recording,
        policy: &'a ScriptPolicy,
    ) -> Self {
        Self {
            rule,
            recording,
            runner: ScriptRunner::new(rule, recording, policy),
            memory: Memory::default(),
            races: RaceWatch::new(rule, recording),
            blocked,
            replay: Replay::default(),
        }
    }

    fn through(mut self, steps: Range<usize>) -> Replay {
        let has_memory = self.rule.has_memory();
        for (index, kind) in self.recording.hooked_kinds_in(steps) {
            if has_memory {
                self.races.note(index, &self.memory);
                let facts = self.recording.facts(index);
                rule::fold(&[self.rule], &facts, &mut self.memory);
            }
            // The kind is tested first, since it is known without touching the step.
            if self.rule.events.contains(&kind) && self.is_asked(index) {
                self.ask(index);
            }
        }
        self.replay
    }

    fn is_asked(&self, index: u32) -> bool {
        let event = &self.recording.step(index).event;
        let root = &self.recording.session_facts.project.start;
        let filter = self.rule.script().and_then(|script| script.filter.as_ref());
        self.rule.applies_to(event)
            && !self.blocked.hides(index, self.recording)
            && filter.is_none_or(|filter| filter.holds(event, root))
    }

    fn ask(&mut self, step: u32) {
        let facts = self.recording.facts(step);
        let mut evaluation = self.rule.judge(&facts, Some(&self.memory), EvalMode::Quick);
        let stages = evaluation.reached;
        self.replay.asked.push(Asked { step, stages });
        if let Some(why) = seams::doubt(self.rule, self.recording, step, &evaluation.judgment) {
            evaluation.judgment = Judgment::Unknown(why);
        } else if self
            .races
            .depends_on_order(&facts, &self.memory, &evaluation.judgment)
        {
            evaluation.judgment = Judgment::Unknown(Unknown::Order);
        }
        if evaluation.judgment == Judgment::Pass {
            return;
        }

        let anchor = self.anchor(step, &evaluation.act);
        match evaluation.judgment {
            Judgment::Pass => {}
            Judgment::Unknown(why) => self.leave_unknown(step, why),
            Judgment::Fire(answer) => self.fire(step, anchor, answer, None),
            Judgment::Run(request) => self.run(step, anchor, request),
        }
    }

    fn run(&mut self, step: u32, anchor: u32, mut request: Box<RunRequest>) {
        let attempt = StepAttempt {
            rule: self.rule,
            recording: self.recording,
            runner: &mut self.runner,
            step,
        };
        let FinishedRun {
            runs,
            answer,
            findings,
        } = match attempt.make(&mut request) {
            RunAttempt::Ran(finished) => *finished,
            RunAttempt::Withheld => return self.leave_undecided(step, NoVerdict::NotRun),
            RunAttempt::FileUnknown => return self.leave_unknown(step, Unknown::NotRebuilt),
            RunAttempt::NothingToRun => return,
        };

        let findings = (findings != FileFindings::default()).then(|| Arc::new(findings));
        self.replay.runs.push(StepRun {
            step,
            request,
            runs,
            findings: findings.clone(),
        });
        self.fire(step, anchor, Box::new(answer), findings);
    }

    fn leave_unknown(&mut self, step: u32, why: Unknown) {
        if why.is_known_live() {
            let facts = self.recording.facts(step);
            self.rule.remember_possible_firing(&facts, &mut self.memory);
        }
        self.leave_undecided(step, NoVerdict::Unknown(why));
    }

    fn leave_undecided(&mut self, step: u32, why: NoVerdict) {
        self.replay.undecided.push(Undecided { step, why });
    }

    /// The step under which a firing is listed. In a batch, that is the call that caused it.
    fn anchor(&self, index: u32, act: &Act) -> u32 {
        let step = self.recording.step(index);
        match act.call {
            Some(own) if step.event.kind == EventKind::PostToolBatch => {
                let start = self.recording.start_of_call(&own.call, index);
                start.unwrap_or(step.anchor)
            }
            _ => step.anchor,
        }
    }

    fn fire(
        &mut self,
        step: u32,
        anchor: u32,
        answer: Box<Answer>,
        findings: Option<Arc<FileFindings>>,
    ) {
        let facts = self.recording.facts(step);
        let kind = facts.event.kind;
        let changes_files = findings
            .as_ref()
            .is_some_and(|found| !found.diff.is_empty());
        let (verdict, message) = match answer.verdict(kind) {
            Some(given) => given,
            None if changes_files => (Verdict::Change, String::new()),
            // A script can answer with a plain pass.
            None => return,
        };
        if verdict.is_remembered() {
            self.rule.remember_firing(&facts, &mut self.memory);
        }

        let mut firing = Firing {
            step,
            anchor,
            verdict,
            message,
            answer,
            blocks_in_a_row: 0,
            rests_on: None,
            findings,
        };
        if verdict == Verdict::Block && kind.is_stop() {
            firing.blocks_in_a_row = self.blocks_in_a_row(&facts);
        }
        self.blocked.add(&firing, self.recording);
        self.replay.firings.push(firing);
    }

    /// Asks again, as Claude Code would after a block, until the rule lets go or is overridden.
    fn blocks_in_a_row(&self, facts: &Facts) -> usize {
        let again = facts.event.repeated();
        let facts = Facts {
            event: &again,
            ..*facts
        };
        let mut memory = self.memory.clone();

        let mut blocks = 1;
        while blocks <= STOP_BLOCK_CAP && self.may_block(&facts, &memory) {
            self.rule.remember_firing(&facts, &mut memory);
            blocks += 1;
        }
        blocks
    }

    fn may_block(&self, facts: &Facts, memory: &Memory) -> bool {
        let evaluation = self.rule.judge(facts, Some(memory), EvalMode::Quick);
        match evaluation.judgment {
            Judgment::Fire(answer) => {
                matches!(answer.verdict(facts.event.kind), Some((Verdict::Block, _)))
            }
            // `probe` asks the script later.
            Judgment::Run(request) => request.notice_of_giving_up.is_none(),
            Judgment::Pass | Judgment::Unknown(_) => false,
        }
    }
}
