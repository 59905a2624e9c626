//! A session that is ready for rules.

use std::sync::Arc;

use crate::facts::{BranchSource, BranchSwitch, Facts, Project, SessionFacts};
use crate::protocol::{Body, CallStatus, EventKind};
use crate::transcript::{Session, Step};

pub struct Recording {
    pub session: Session,
    pub session_facts: SessionFacts,
    /// The kind of each step that fired. A pass goes through this, and leaves the steps that it skips untouched.
    pub(super) kinds: Vec<Option<EventKind>>,
    /// For each step, whether an earlier session has it too. Such a step is history, but is not reported again.
    pub(super) repeated: Vec<bool>,
}

impl Recording {
    pub fn new(mut session: Session, wrappers: Arc<[String]>) -> Self {
        let scene = SessionFacts::new(Project::new(&session.root, wrappers), session.calls);
        follow_switches(&mut session.steps, &scene);
        let kinds = session
            .steps
            .iter()
            .map(|step| step.reached_hooks.then_some(step.event.kind))
            .collect();
        Self {
            session,
            session_facts: scene,
            kinds,
            repeated: Vec::new(),
        }
    }

    pub fn step(&self, index: u32) -> &Step {
        &self.session.steps[index as usize]
    }

    pub fn facts(&self, index: u32) -> Facts<'_> {
        let step = self.step(index);
        Facts {
            event: &step.event,
            session: &self.session_facts,
            branch: BranchSource::Recorded(step.branch.as_deref()),
        }
    }

    pub fn is_own(&self, index: u32) -> bool {
        self.repeated.get(index as usize) != Some(&true)
    }

    /// Every step with its index.
    pub fn steps(&self) -> impl DoubleEndedIterator<Item = (u32, &Step)> {
        self.session
            .steps
            .iter()
            .enumerate()
            .map(|(index, step)| (index as u32, step))
    }

    /// The steps that no earlier session has.
    pub fn own_steps(&self) -> impl Iterator<Item = (u32, &Step)> {
        self.steps().filter(|(index, _)| self.is_own(*index))
    }

    pub fn own_calls(&self) -> usize {
        self.own_steps()
            .filter(|(_, step)| step.started_call().is_some())
            .count()
    }

    /// The index of the prompt that began the step's turn; 0 if none did.
    pub fn turn_start(&self, index: u32) -> u32 {
        let steps = &self.session.steps[..=index as usize];
        let mut prompts = steps
            .iter()
            .enumerate()
            .rev()
            .filter(|(_, step)| step.event.person_prompt().is_some());
        let Some((latest, step)) = prompts.next() else {
            return 0;
        };
        let same_turn = prompts.take_while(|(_, earlier)| {
            earlier.event.context.prompt_id == step.event.context.prompt_id
        });
        same_turn.last().map_or(latest, |(first, _)| first) as u32
    }

    /// A few words for the step: its command, file, prompt or reply.
    pub fn summary(&self, index: u32) -> String {
        match &self.step(index).event.body {
            Body::Call(call) => self.session_facts.call(call).summary(),
            Body::Batch(calls) => calls
                .iter()
                .map(|call| self.session_facts.call(call).summary())
                .collect::<Vec<_>>()
                .join(", "),
            Body::Prompt(text) | Body::Stop { reply: text, .. } | Body::Source(text) => {
                text.to_string()
            }
        }
    }
}

/// Transcripts record a new branch some calls late, so it is taken from the command for the rest of the turn.
fn follow_switches(steps: &mut [Step], scene: &SessionFacts) {
    let mut ahead: Option<Arc<str>> = None;
    for step in steps {
        if step.event.person_prompt().is_some() {
            ahead = None;
        }
        if let Some(call) = step
            .event
            .call()
            .filter(|call| call.tool == "Bash" && step.event.kind != EventKind::PreToolUse)
            && ["switch", "checkout"]
                .iter()
                .any(|word| call.raw_input.get().contains(word))
            && scene
                .call(call)
                .scan()
                .is_some_and(|scan| scan.may_contain("git") || scan.may_contain("gh"))
            && let Some(line) = scene.call(call).line()
        {
            // Of a line that failed, the last command is the likeliest cause.
            let ran = &line.commands[..line
                .commands
                .len()
                .saturating_sub(usize::from(call.status == CallStatus::Failed))];
            let here = ran
                .iter()
                .filter(|command| scene.project.inside(&command.cwd).is_some());
            let restored_files = || {
                let said = call.response_text(step.event.kind);
                said.contains(" from the index") && !said.contains("Switched to")
            };
            if let Some(BranchSwitch(name)) =
                BranchSwitch::after(here).filter(|_| !restored_files())
            {
                ahead = name.map(Arc::from);
            }
        }
        if ahead.is_some() {
            step.branch.clone_from(&ahead);
        }
    }
}
