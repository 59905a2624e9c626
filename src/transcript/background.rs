//! Follows a session's background work from its start to its end, to tell what each Stop lists.

use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::Arc;

use foldhash::HashMap;
use serde_json::Value;

use super::pending::{PendingCall, Stamp};
use super::record::{Content, Record};
use crate::base::json;
use crate::protocol::prompt::tag_value;
use crate::protocol::{Background, BackgroundTask, Cron, ToolKind};

/// The words before a task's id in the receipt of the call that started it.
const BEFORE_ID: [&str; 3] = ["ID: ", "agentId: ", "(task "];
/// A task's end that is queued this many milliseconds after a Stop can lie on either side of it.
const NEAR_STOP: Range<i64> = -100..500;

#[derive(Default)]
pub struct BackgroundLog {
    tasks: Vec<Lifetime<BackgroundTask>>,
    crons: Vec<Lifetime<Cron>>,
    /// The ends of tasks, which can be recorded before their starts.
    ends: EndsById,
    /// The times of those that have nothing but a time.
    clock_ends: BTreeSet<i64>,
    /// Where a new process of Claude Code takes over, and the old one's work is gone.
    restarts: Vec<Stamp>,
}

struct Lifetime<T> {
    item: Arc<T>,
    /// The id of the call that started it.
    call: String,
    start: Stamp,
    /// It is over after any of these.
    ends: Vec<EndTime>,
}

/// By the id of the task or cron, or of the call that started it.
type EndsById = HashMap<String, Vec<EndTime>>;

#[derive(Clone, Copy)]
enum EndTime {
    Record(Stamp),
    /// A queue's records are not written in order with the others, so only their time counts.
    Clock(i64),
}

impl BackgroundLog {
    pub fn is_empty(&self) -> bool {
        self.tasks.is_empty() && self.crons.is_empty()
    }

    /// A call whose result, as JSON, is the receipt for a task.
    pub fn note_receipt(&mut self, call: &PendingCall, receipt: &str, stamp: Stamp) {
        let receipt: Content = serde_json::from_str(receipt).unwrap_or_default();
        let id = task_id(&receipt.text()).unwrap_or(&call.id).to_owned();
        self.tasks
            .push(Lifetime::new(task_of(call, id), call, stamp));
    }

    /// Any other call that succeeded.
    pub fn note_success(&mut self, call: &PendingCall, record: &Record, stamp: Stamp) {
        match ToolKind::of(&call.tool) {
            ToolKind::StopTask => {
                let input = json::value(&call.input);
                if let Some(id) = ["task_id", "shell_id", "id"]
                    .iter()
                    .find_map(|key| input[key].as_str())
                {
                    self.end(id, EndTime::Record(stamp));
                }
            }
            ToolKind::Schedule => {
                let result = record.tool_use_result.map(json::value).unwrap_or_default();
                self.note_cron(call, &result, stamp);
            }
            _ => {}
        }
    }

    fn note_cron(&mut self, call: &PendingCall, result: &Value, stamp: Stamp) {
        let input = json::value(&call.input);
        let cron = Cron {
            id: text(&result["id"]).unwrap_or_default(),
            schedule: text(&input["cron"]).unwrap_or_default(),
            recurring: result["recurring"] != false,
            prompt: text(&input["prompt"]).unwrap_or_default(),
            next_fire_at: result["nextFireAt"].as_i64(),
        };
        if let (false, Some(time)) = (cron.recurring, cron.next_fire_at) {
            self.end(&cron.id, EndTime::Clock(time));
        }
        self.crons.push(Lifetime::new(cron, call, stamp));
    }

    /// A notification as the model gets it.
    pub fn note_delivered(&mut self, prompt: &str, stamp: Stamp) {
        for id in ended_tasks(prompt) {
            self.end(id, EndTime::Record(stamp));
        }
    }

    /// A notification as it is queued, which is when its task really ended.
    pub fn note_queued(&mut self, prompt: &str, time: i64) {
        for id in ended_tasks(prompt) {
            self.end(id, EndTime::Clock(time));
        }
    }

    pub fn note_restart(&mut self, stamp: Stamp) {
        self.restarts.push(stamp);
    }

    fn end(&mut self, id: &str, when: EndTime) {
        if let EndTime::Clock(time) = when {
            self.clock_ends.insert(time);
        }
        self.ends.entry(id.into()).or_default().push(when);
    }

    /// What a Stop at this record lists.
    pub fn at(&self, stop: Stamp) -> Background {
        let tasks = self.tasks.iter();
        let crons = self.crons.iter();
        let near = stop.time + NEAR_STOP.start..stop.time + NEAR_STOP.end;
        Background {
            tasks: tasks
                .filter(|task| task.is_alive(stop))
                .map(|task| task.item.clone())
                .collect(),
            crons: crons
                .filter(|cron| cron.is_alive(stop))
                .map(|cron| cron.item.clone())
                .collect(),
            is_in_flux: self.clock_ends.range(near).any(|time| *time != stop.time),
        }
    }

    /// Gives each piece of work its ends, which `at` needs. It comes after the last record.
    pub fn settle(&mut self) {
        for task in &mut self.tasks {
            task.ends = task.find_ends(&task.item.id, &self.ends, &self.restarts);
        }
        for cron in &mut self.crons {
            cron.ends = cron.find_ends(&cron.item.id, &self.ends, &self.restarts);
        }
    }
}

impl<T> Lifetime<T> {
    fn new(item: T, call: &PendingCall, start: Stamp) -> Self {
        Self {
            item: Arc::new(item),
            call: call.id.clone(),
            start,
            ends: Vec::new(),
        }
    }

    fn find_ends(&self, id: &str, ends: &EndsById, restarts: &[Stamp]) -> Vec<EndTime> {
        let own = [id, &self.call].into_iter().filter_map(|id| ends.get(id));
        let later = restarts
            .iter()
            .filter(|restart| self.start.is_before(**restart));
        let by_restart = later.copied().map(EndTime::Record);
        own.flatten().copied().chain(by_restart).collect()
    }

    fn is_alive(&self, now: Stamp) -> bool {
        self.start.is_before(now)
            && !self.ends.iter().any(|end| match *end {
                EndTime::Record(stamp) => stamp.is_before(now),
                EndTime::Clock(time) => time < now.time,
            })
    }
}

fn task_of(call: &PendingCall, id: String) -> BackgroundTask {
    let input = json::value(&call.input);
    let command = text(&input["command"]);
    let mut task = BackgroundTask {
        id,
        status: BackgroundTask::RUNNING.into(),
        description: text(&input["description"])
            .or(command.clone())
            .unwrap_or_default(),
        command,
        ..BackgroundTask::default()
    };

    task.kind = match ToolKind::of(&call.tool) {
        ToolKind::Shell | ToolKind::PowerShell => "shell".into(),
        ToolKind::Subagent => {
            let kind = text(&input["subagent_type"]);
            task.agent_type = kind.or(Some(super::DEFAULT_AGENT_TYPE.into()));
            "subagent".into()
        }
        _ => call.tool.to_lowercase(),
    };
    task
}

fn task_id(receipt: &str) -> Option<&str> {
    let (_, rest) = BEFORE_ID
        .iter()
        .find_map(|words| receipt.split_once(words))?;
    rest.split(|c: char| !c.is_alphanumeric() && c != '_' && c != '-')
        .next()
}

/// The ids of the tasks that the notifications in a prompt end, and of their calls. A monitor's
/// news has no status, and ends nothing.
fn ended_tasks(prompt: &str) -> impl Iterator<Item = &str> {
    let notifications = prompt.split("<task-notification>").skip(1);
    notifications
        .filter(|one| {
            tag_value(one, "status").is_some_and(|status| status != BackgroundTask::RUNNING)
        })
        .flat_map(|one| [tag_value(one, "task-id"), tag_value(one, "tool-use-id")])
        .flatten()
}

fn text(value: &Value) -> Option<String> {
    value.as_str().map(String::from)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_kind_of_receipt_names_its_task() {
        for (receipt, id) in [
            (
                "Command running in background with ID: b04g. Output is",
                "b04g",
            ),
            ("Command running in background with ID: bash_1", "bash_1"),
            (
                "Async agent launched.\nagentId: a77 (internal ID - hide it)",
                "a77",
            ),
            ("Monitor started (task b76u, expires in 10s)", "b76u"),
            ("Workflow launched in background. Task ID: wftf\n", "wftf"),
        ] {
            assert_eq!(task_id(receipt), Some(id));
        }
    }

    #[test]
    fn only_a_final_status_ends_a_task() {
        let news = "<task-notification><task-id>a</task-id><event>hi</event>";
        let end = "<task-notification><task-id>b</task-id><status>failed</status>";
        let prompt = format!("{news}{end}");
        assert_eq!(ended_tasks(&prompt).collect::<Vec<_>>(), ["b"]);
    }
}
