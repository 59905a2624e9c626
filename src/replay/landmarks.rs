//! Where turns, subagents and background tasks begin. To search back for that from each step would
//! take quadratic time in a long session.

use foldhash::HashMap;

use super::Recording;

#[derive(Default)]
pub struct Landmarks {
    /// In the order of their steps.
    prompts: Vec<PromptInTurn>,
    /// By a subagent's id, its first step.
    agents: HashMap<String, u32>,
    /// By a task's id, the first Stop at which it is running.
    tasks: HashMap<String, u32>,
}

struct PromptInTurn {
    step: u32,
    /// The step of the prompt that began the turn.
    turn_start: u32,
}

impl Landmarks {
    fn of(recording: &Recording) -> Self {
        let mut landmarks = Self::default();
        for (index, step) in recording.steps() {
            let event = &step.event;
            if event.person_prompt().is_some() {
                landmarks.add_prompt(index, recording);
            }
            note_first(&mut landmarks.agents, event.agent_id(), index);
            for task in event.awaited_tasks() {
                note_first(&mut landmarks.tasks, task, index);
            }
        }
        landmarks
    }

    fn add_prompt(&mut self, step: u32, recording: &Recording) {
        let id = &recording.step(step).event.context.prompt_id;
        let turn_start = match self.prompts.last() {
            // A prompt that is typed in the middle of a turn has that turn's id.
            Some(last) if recording.step(last.step).event.context.prompt_id == *id => {
                last.turn_start
            }
            _ => step,
        };
        self.prompts.push(PromptInTurn { step, turn_start });
    }
}

fn note_first(firsts: &mut HashMap<String, u32>, id: &str, step: u32) {
    if !firsts.contains_key(id) {
        firsts.insert(id.into(), step);
    }
}

impl Recording {
    fn landmarks(&self) -> &Landmarks {
        self.landmarks.get_or_init(|| Landmarks::of(self))
    }

    /// The index of the prompt that began the step's turn; 0 if none did.
    pub fn turn_start(&self, index: u32) -> u32 {
        let prompts = &self.landmarks().prompts;
        let so_far = &prompts[..prompts.partition_point(|prompt| prompt.step <= index)];
        so_far.last().map_or(0, |prompt| prompt.turn_start)
    }

    /// The first step of the step's agent.
    pub fn agent_start(&self, index: u32) -> u32 {
        self.landmarks().agents[self.step(index).event.agent_id()]
    }

    /// Whether work that the step's turn started is still running at it.
    pub fn waits_at(&self, index: u32) -> bool {
        let mut tasks = self.step(index).event.awaited_tasks();
        tasks.any(|task| self.landmarks().tasks[task] >= self.turn_start(index))
    }
}
