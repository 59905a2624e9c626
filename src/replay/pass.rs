//! One rule's pass over one recording.

use std::sync::Arc;

use foldhash::HashSet;

use super::Recording;
use super::scripts::{self, Runner, ScriptPolicy};
use crate::facts::Facts;
use crate::protocol::{Answer, Event, EventKind, Outcome, STOP_BLOCK_CAP, Verdict};
use crate::rule::{self, Effect, EvalMode, Evidence, Judgment, Memory, Rule, Unknown};
use crate::script::ScriptRun;

/// A rule acting on an event.
#[derive(Clone)]
pub struct Firing {
    pub step: u32,
    /// The step that stands for it in a list.
    pub anchor: u32,
    pub verdict: Verdict,
    pub message: String,
    pub answer: Box<Answer>,
    /// How many stops in a row it would block, if the agent did nothing about it.
    pub blocks_in_a_row: usize,
    /// A script stayed quiet once this unexecuted text was blanked.
    pub rests_on: Option<&'static str>,
}

/// Why there is no verdict on an event.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum NoVerdict {
    Unknown(Unknown),
    /// The script would run here, but was not run.
    NotRun,
}

/// A step that the rule was asked about.
#[derive(Clone, Copy)]
pub struct Asked {
    pub step: u32,
    /// A bit for each of the rule's stages that the event got past.
    pub stages: u32,
}

/// A step on which the rule has no verdict.
#[derive(Clone, Copy, PartialEq)]
pub struct Undecided {
    pub step: u32,
    pub why: NoVerdict,
}

/// A step on which the rule's script ran.
#[derive(Clone)]
pub struct StepRun {
    pub step: u32,
    pub run: ScriptRun,
}

/// What one rule does in one recording. Each list is in the order of the steps.
#[derive(Clone, Default)]
pub struct Replay {
    pub firings: Vec<Firing>,
    pub undecided: Vec<Undecided>,
    pub asked: Vec<Asked>,
    pub runs: Vec<StepRun>,
}

impl Firing {
    pub fn outcome(&self, event: &Event) -> Outcome {
        Outcome::of(event, &self.answer)
    }
}

impl Replay {
    pub fn firing_at(&self, step: u32) -> Option<usize> {
        self.firings
            .binary_search_by_key(&step, |firing| firing.step)
            .ok()
    }

    pub fn run_at(&self, step: u32) -> Option<&ScriptRun> {
        self.runs
            .binary_search_by_key(&step, |ran| ran.step)
            .ok()
            .map(|at| &self.runs[at].run)
    }

    /// The steps that the rule was asked about.
    pub fn asked_steps(&self) -> impl DoubleEndedIterator<Item = u32> {
        self.asked.iter().map(|asked| asked.step)
    }

    /// Whether the rule's script would have run on the step, but was not run.
    pub fn was_not_run(&self, step: u32) -> bool {
        let why = NoVerdict::NotRun;
        self.undecided.contains(&Undecided { step, why })
    }

    /// The steps that start the calls it blocks.
    fn blocked<'a>(&'a self, recording: &'a Recording) -> impl Iterator<Item = u32> + 'a {
        let is_before =
            |firing: &&Firing| recording.step(firing.step).event.kind == EventKind::PreToolUse;
        self.firings
            .iter()
            .filter(|firing| firing.verdict == Verdict::Block)
            .filter(is_before)
            .map(|firing| firing.step)
    }
}

/// The passes of rules that are installed together, from the pass of each one alone: a call that one rule blocks
/// has no after-events for the others either.
pub fn together(
    rules: &[Arc<Rule>],
    mut passes: Vec<Arc<Replay>>,
    recording: &Recording,
) -> Vec<Arc<Replay>> {
    let blocked: HashSet<u32> = passes
        .iter()
        .flat_map(|pass| pass.blocked(recording))
        .collect();
    for (rule, pass) in rules
        .iter()
        .zip(&mut passes)
        .filter(|_| !blocked.is_empty())
    {
        if pass
            .firings
            .iter()
            .any(|firing| is_hidden(recording, firing.step, &blocked))
        {
            if rule.script().is_none() {
                *pass = run(rule, recording, &ScriptPolicy::default(), blocked.clone()).into();
                continue;
            }
            // A script is not run a second time.
            let (pass, is_shown) = (Arc::make_mut(pass), |step| {
                !is_hidden(recording, step, &blocked)
            });
            pass.firings.retain(|firing| is_shown(firing.step));
            pass.asked.retain(|asked| is_shown(asked.step));
            pass.undecided.retain(|undecided| is_shown(undecided.step));
        }
    }
    passes
}

/// The pass of a rule that has the session to itself.
pub fn replay_one(rule: &Rule, recording: &Recording, scripts: &ScriptPolicy) -> Replay {
    run(rule, recording, scripts, HashSet::default())
}

fn is_hidden(recording: &Recording, index: u32, blocked: &HashSet<u32>) -> bool {
    let step = recording.step(index);
    matches!(
        step.event.kind,
        EventKind::PostToolUse | EventKind::PostToolUseFailure
    ) && blocked.contains(&step.anchor)
}

fn run(
    rule: &Rule,
    recording: &Recording,
    scripts: &ScriptPolicy,
    mut blocked: HashSet<u32>,
) -> Replay {
    let (mut pass, mut memory) = (Replay::default(), Memory::default());
    let mut runner = Runner::new(rule, recording, scripts);
    let has_memory = rule.has_memory();
    let wanted = rule
        .events
        .iter()
        .fold(0_u64, |kinds, kind| kinds | 1 << *kind as u32);
    for (index, kind) in (0..)
        .zip(&recording.kinds)
        .filter_map(|(index, kind)| Some((index, (*kind)?)))
    {
        let step = recording.step(index);
        if has_memory {
            rule::fold(&[rule], &recording.facts(index), &mut memory);
        }
        if wanted & 1 << kind as u32 == 0 || !rule.applies_to(&step.event) {
            continue;
        }
        let facts = recording.facts(index);
        let filter = rule.script().and_then(|handler| handler.filter.as_ref());
        if is_hidden(recording, index, &blocked)
            || filter.is_some_and(|f| !f.holds(facts.event, &recording.session_facts.project.start))
        {
            continue;
        }
        let judgment = rule.judge(&facts, Some(&memory), EvalMode::Quick);
        pass.asked.push(Asked {
            step: index,
            stages: judgment.reached,
        });
        let own_call = judgment
            .act
            .call
            .filter(|_| step.event.kind == EventKind::PostToolBatch)
            .map(|call| call.call.index);
        let answer = match judgment.judgment {
            Judgment::Pass => continue,
            Judgment::Fire(answer) => answer,
            Judgment::Unknown(why) => {
                pass.undecided.push(Undecided {
                    step: index,
                    why: NoVerdict::Unknown(why),
                });
                continue;
            }
            Judgment::Run => {
                let Some((run, answer)) = runner.run(index, facts.event) else {
                    pass.undecided.push(Undecided {
                        step: index,
                        why: NoVerdict::NotRun,
                    });
                    continue;
                };
                pass.runs.push(StepRun { step: index, run });
                Box::new(answer)
            }
        };
        let Some((verdict, message)) = answer.verdict(step.event.kind) else {
            continue;
        };
        if verdict != Verdict::Error {
            rule.remember_firing(&facts, &mut memory);
        }
        if verdict == Verdict::Block
            && step.event.kind == EventKind::PreToolUse
            && rule.events.len() > 1
        {
            blocked.insert(index);
        }
        let blocks = if verdict == Verdict::Block && step.event.kind.is_stop() {
            blocks_in_a_row(rule, &facts, &memory)
        } else {
            0
        };
        let before = &recording.session.steps[..index as usize];
        let start_of = |call| {
            before
                .iter()
                .rposition(|step| step.started_call().is_some_and(|own| own.index == call))
        };
        let anchor = own_call
            .and_then(start_of)
            .map_or(step.anchor, |anchor| anchor as u32);
        pass.firings.push(Firing {
            step: index,
            anchor,
            verdict,
            message,
            answer,
            blocks_in_a_row: blocks,
            rests_on: None,
        });
    }
    drop(runner);
    pass.asked.shrink_to_fit();
    scripts::probe(rule, recording, scripts, &mut pass);
    pass
}

/// Asks again, as Claude Code would after a block, until the rule lets go or the hook is overridden.
fn blocks_in_a_row(rule: &Rule, facts: &Facts, memory: &Memory) -> usize {
    let (again, mut memory) = (facts.event.repeated(), memory.clone());
    let facts = Facts {
        event: &again,
        ..*facts
    };
    let blocks_again = |_: &usize| {
        let blocks = match rule.judge(&facts, Some(&memory), EvalMode::Quick).judgment {
            Judgment::Fire(answer) => answer
                .verdict(again.kind)
                .is_some_and(|(verdict, _)| verdict == Verdict::Block),
            ruling => ruling == Judgment::Run,
        };
        rule.remember_firing(&facts, &mut memory);
        blocks
    };
    1 + (0..STOP_BLOCK_CAP).take_while(blocks_again).count()
}

/// The one answer that several firings on an event add up to.
pub fn combined<'a>(
    event: &Event,
    firings: impl IntoIterator<Item = (&'a Rule, &'a Firing)>,
) -> Answer {
    let answers = firings
        .into_iter()
        .map(|(rule, firing)| (rule, Answer::clone(&firing.answer)));
    Effect::combine(event, answers)
}

/// Why a rule did or did not fire on a step.
pub struct Explanation {
    pub judgment: Judgment,
    pub evidence: Vec<Evidence>,
}

/// Judges one step again, with the memory that the pass had there, and keeps the findings.
pub fn explain(rule: &Rule, recording: &Recording, pass: &Replay, index: u32) -> Explanation {
    let mut memory = Memory::default();
    for (earlier, _) in recording
        .steps()
        .take(index as usize + 1)
        .filter(|(_, step)| step.reached_hooks)
        .take_while(|_| rule.has_memory())
    {
        let facts = recording.facts(earlier);
        rule::fold(&[rule], &facts, &mut memory);
        if earlier < index
            && pass
                .firing_at(earlier)
                .is_some_and(|at| pass.firings[at].verdict != Verdict::Error)
        {
            rule.remember_firing(&facts, &mut memory);
        }
    }
    let judgment = rule.judge(&recording.facts(index), Some(&memory), EvalMode::Explain);
    Explanation {
        judgment: judgment.judgment,
        evidence: judgment.evidence,
    }
}
