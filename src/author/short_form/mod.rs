//! Writes a recorded step as a test, in the short form that rule files use for events.
//!
//! `needs` says what the rule reads, and `history` which earlier steps matter. This file and `call`
//! put just that into the structs of `form`, and `scrub` takes out what is private. `trim` can then
//! cut its command lines down.

mod call;
mod excerpt;
mod files;
mod form;
mod history;
mod needs;
mod scrub;
mod trim;

pub use files::with_one_line;
pub use form::{Expectation, ShortForm};
pub use trim::CommandTrimmer;

use std::collections::BTreeMap;

use crate::base::path::PathCase;
use crate::base::secrets::MaskStyle;
use crate::facts::{Act, Branch, CallFacts, Facts, Location, Project};
use crate::protocol::{Body, EventKind};
use crate::replay::Recording;
use crate::rule::{EvalMode, Rule};
use form::{TestBody, TestCall, TestStep};
use history::TestHistory;
use needs::TestNeeds;
use scrub::TestScrubber;

/// The step as a test would give it: only what the rule reads, with the history that it needs,
/// and nothing private.
pub fn short_form(rule: &Rule, recording: &Recording, index: u32) -> ShortForm {
    let mut form = unscrubbed(rule, recording, index);
    form.scrub(&scrubber(recording, index, &[], MaskStyle::Blank));
    form
}

/// The short form, and then others to try if the rule gives that one another verdict.
pub fn short_forms(rule: &Rule, recording: &Recording, index: u32) -> Vec<ShortForm> {
    let unscrubbed = unscrubbed(rule, recording, index);
    let added_worktrees = &recording.session_facts.project.added_worktrees[..];

    let mut forms = Vec::new();
    for style in [MaskStyle::Blank, MaskStyle::ByClass] {
        for worktrees in [&[], added_worktrees] {
            let mut form = unscrubbed.clone();
            form.scrub(&scrubber(recording, index, worktrees, style));
            forms.push(form);
        }
    }
    forms
}

fn scrubber(
    recording: &Recording,
    index: u32,
    worktrees: &[String],
    style: MaskStyle,
) -> TestScrubber {
    let root = &recording.session_facts.project.root;
    let home = &recording.step(index).event.context.home;
    TestScrubber::new(root, home, worktrees, style)
}

fn unscrubbed(rule: &Rule, recording: &Recording, index: u32) -> ShortForm {
    let writer = StepWriter {
        rule,
        recording,
        needs: TestNeeds::of(rule),
    };
    let own = writer.step_under_test(index);
    let mut after = writer.history(index);

    // The calls of a batch come before it, but the one under test must not happen twice.
    if let Some(own_call) = &own.batch_call {
        after.retain(|step| step.call().is_none_or(|call| call.index != own_call.index));
    }

    let case = recording.session_facts.project.case;
    ShortForm {
        own,
        ignore_case: case == PathCase::Ignored && rule.compares_paths(),
        after,
        files: BTreeMap::new(),
    }
}

/// Writes the steps of one recording for one rule.
struct StepWriter<'a> {
    rule: &'a Rule,
    recording: &'a Recording,
    needs: TestNeeds<'a>,
}

impl StepWriter<'_> {
    fn step_under_test(&self, index: u32) -> TestStep {
        let kind = self.recording.step(index).event.kind;
        let mut step = self.step(index);
        if self.rule.events.len() > 1 {
            step.event = Some(kind.name());
        }
        if kind == EventKind::PostToolBatch {
            step.batch_call = self.call_for_batch(index);
        }
        step
    }

    fn history(&self, index: u32) -> Vec<TestStep> {
        let history = TestHistory::of(self.rule, self.recording, index);
        let mut steps = Vec::new();
        for earlier in history.steps {
            if history.firing == Some(earlier) {
                steps.push(self.earlier_firing(earlier));
            } else {
                steps.push(self.earlier_step(earlier));
            }
        }
        steps
    }

    /// An earlier step with all that it takes for the rule to fire on it again.
    fn earlier_firing(&self, index: u32) -> TestStep {
        let event = &self.recording.step(index).event;
        if matches!(event.body, Body::Batch(_))
            && let Some(call) = self.call_for_batch(index)
        {
            return TestStep::of(TestBody::Call(call));
        }

        let mut step = self.step(index);
        // In `after`, only calls and prompts are always known by their fields.
        if !matches!(event.body, Body::Call(_) | Body::Prompt(_)) {
            step.event = Some(event.kind.name());
        }
        step
    }

    /// An earlier step, reduced to the fact that it happened if the rule does not look into it.
    fn earlier_step(&self, index: u32) -> TestStep {
        let event = &self.recording.step(index).event;
        let body = match &event.body {
            Body::Prompt(_) if !self.needs.prompt.is_read => TestBody::Prompt {
                prompt: "…".into(),
            },
            Body::Source(source) => TestBody::EarlierSource {
                event: event.kind.name(),
                source: source.to_string(),
            },
            Body::Call(call) if !self.looks_into_call(index) => {
                let facts = self.recording.session_facts.call(call);
                TestBody::Call(call::stand_in(facts, self.project()))
            }
            _ => return self.step(index),
        };
        TestStep::of(body)
    }

    fn looks_into_call(&self, index: u32) -> bool {
        self.needs.has_script || history::is_watched(self.rule, self.recording, index)
    }

    /// The step with everything that the rule reads of it.
    fn step(&self, index: u32) -> TestStep {
        let recorded = self.recording.step(index);
        let event = &recorded.event;
        let mut step = TestStep {
            body: self.body(index),
            ..TestStep::default()
        };

        if self.needs.branch {
            step.branch = self.branch_before(index);
        }
        if self.needs.worktree {
            step.worktree = self.is_in_worktree(index);
        }
        if self.needs.mode {
            step.mode = event.context.mode.as_deref().map(String::from);
        }
        // On SubagentStop, the rule's `source` is tested on the agent's type.
        if self.needs.agent || event.kind == EventKind::SubagentStop {
            step.agent = Some(event.agent_name().into());
        }
        step
    }

    /// The branch of the checkout that the rule looked at, before the step's own switches.
    fn branch_before(&self, index: u32) -> Option<String> {
        let facts = self.recording.facts(index);
        let act = self.deciding_act(&facts);
        let location = facts.location_of(&act);
        match facts.repositories.branch(location.top()?, act.call, index) {
            Branch::Named(name) => Some(name.to_string()),
            Branch::None | Branch::Either(..) | Branch::Unknown(_) => None,
        }
    }

    fn is_in_worktree(&self, index: u32) -> bool {
        let facts = self.recording.facts(index);
        let location = facts.location_of(&self.deciding_act(&facts));
        matches!(location, Location::In(checkout) if checkout.is_linked)
    }

    fn deciding_act<'f>(&self, facts: &Facts<'f>) -> Act<'f> {
        let act = self.rule.judge(facts, None, EvalMode::Explain).act;
        // On an earlier step the rule itself is not asked, and only its `seen` looks at the call.
        match facts.calls().last() {
            Some(call) if act.call.is_none() => call.whole(),
            _ => act,
        }
    }

    fn body(&self, index: u32) -> Option<TestBody> {
        let event = &self.recording.step(index).event;
        let needs = &self.needs;
        let body = match &event.body {
            Body::Call(call) => {
                let facts = self.recording.session_facts.call(call);
                TestBody::Call(self.call(facts, index))
            }
            Body::Prompt(text) => TestBody::Prompt {
                prompt: needs.prompt.excerpt(event.person_prompt().unwrap_or(text)),
            },
            Body::Stop { reply, active, .. } => TestBody::Stop {
                reply: needs.reply.is_read.then(|| needs.reply.excerpt(reply)),
                stop_hook_active: *active && needs.has_script,
                waiting: self.rule.skip_waiting && self.recording.waits_at(index),
            },
            Body::Source(source) => TestBody::Source {
                source: source.to_string(),
            },
            Body::Batch(_) => return None,
        };
        Some(body)
    }

    /// A test has one call, so of a batch it gets the one that the rule is about, or the last.
    fn call_for_batch(&self, index: u32) -> Option<TestCall> {
        let facts = self.recording.facts(index);
        let judgment = self.rule.judge(&facts, None, EvalMode::Explain);
        let call = judgment.act.call.or(facts.calls().last())?;
        Some(self.call(call, index))
    }

    fn call(&self, call: &CallFacts, index: u32) -> TestCall {
        let facts = self.recording.facts(index);
        let mut test = call::recorded(call, facts.event.kind, &self.needs, self.project());
        call::add_earlier_state(&mut test, call, &facts, &self.needs);
        test
    }

    fn project(&self) -> &Project {
        &self.recording.session_facts.project
    }
}
