//! One session, told both to the exported hook and to a transcript.
//!
//! The payloads are written here and not rebuilt from the transcript, so that the two sides share
//! nothing. No command is ever run.

use std::mem;
use std::path::PathBuf;

use dryhook::settings::{Scope, hooks};
use jiff::{SignedDuration, Timestamp};
use regex::Regex;
use serde_json::{Value, json};

use super::export_for_new_client;
use crate::event_of;
use crate::scratch::{Ran, Scratch, with_fields};
use crate::story::{CallResult, Story};

/// Far enough apart for no record to lag behind a branch switch.
const RECORD_GAP: SignedDuration = SignedDuration::from_secs(10);

/// Each step returns the ids of the rules that fire live, which it reads from messages like `[id]`.
pub struct Twin<'a> {
    pub cwd: PathBuf,
    /// What the records name.
    pub branch: &'static str,
    pub mode: &'static str,
    /// The id of the subagent that takes the steps.
    pub agent: Option<&'static str>,
    /// The id and command of each background task that a Stop's payload lists.
    pub running: Vec<(&'static str, &'static str)>,
    scratch: &'a Scratch,
    story: Story,
    time: Timestamp,
    turns: usize,
    /// Each as `line event rule`.
    firings: Vec<String>,
}

impl<'a> Twin<'a> {
    /// Exports the drafts, and begins with a prompt.
    pub fn begin(scratch: &'a Scratch) -> Self {
        let mut twin = Self::before_prompt(scratch);
        twin.prompt("Go.");
        twin
    }

    /// Exports the drafts, and starts a session that has no record yet.
    pub fn before_prompt(scratch: &'a Scratch) -> Self {
        export_for_new_client(scratch);
        let mut twin = Self {
            cwd: scratch.project.clone(),
            branch: "main",
            mode: "default",
            agent: None,
            running: Vec::new(),
            scratch,
            story: Story::new("s", &scratch.project),
            time: Timestamp::now(),
            turns: 0,
            firings: Vec::new(),
        };
        twin.hook("SessionStart", json!({ "source": "startup" }));
        twin
    }

    pub fn prompt(&mut self, text: &str) -> Vec<String> {
        self.turns += 1;
        let fields = json!({ "permissionMode": self.mode });
        self.user_record(text, fields);
        self.hook("UserPromptSubmit", json!({ "prompt": text }))
    }

    /// Adds a user's record with these further fields, and tells the hook nothing.
    pub fn user_record(&mut self, text: &str, fields: Value) {
        let mut records = self.draft(|story| story.prompt(text));
        self.add(with_fields(records.remove(0), fields));
    }

    pub fn bash(&mut self, command: &str) -> Vec<String> {
        self.call("Bash", json!({ "command": command }), "ok")
    }

    /// A Write of this file, which is relative to the project.
    pub fn write(&mut self, path: &str) -> Vec<String> {
        let input = json!({ "file_path": self.scratch.project.join(path), "content": "x" });
        self.call("Write", input, "ok")
    }

    pub fn call(&mut self, tool: &str, input: Value, result: &str) -> Vec<String> {
        self.call_that(tool, input, result, |_, _| {})
    }

    /// A call that succeeds. `effect` stands for its run, and is also given its result's record.
    pub fn call_that(
        &mut self,
        tool: &str,
        input: Value,
        result: &str,
        effect: impl FnOnce(&mut Self, &mut Value),
    ) -> Vec<String> {
        let mut records =
            self.draft(|story| story.call_with(tool, input.clone(), CallResult::Ok(result)));
        let id = &records[0]["message"]["content"][0]["id"];
        let call = json!({ "tool_name": tool, "tool_input": input, "tool_use_id": id });

        self.add(records.remove(0));
        let mut fired = self.hook("PreToolUse", call.clone());
        effect(self, &mut records[0]);
        self.add(records.remove(0));
        let finished = with_fields(call, json!({ "tool_response": result }));
        fired.extend(self.hook("PostToolUse", finished));
        fired
    }

    pub fn stop(&mut self, reply: &str) -> Vec<String> {
        let mut records = self.draft(|story| story.say(reply));
        self.add(records.remove(0));
        self.stop_hook(json!({ "last_assistant_message": reply }))
    }

    /// A Stop that adds no record.
    pub fn stop_silently(&mut self) -> Vec<String> {
        self.stop_hook(json!({}))
    }

    fn stop_hook(&mut self, fields: Value) -> Vec<String> {
        let running = self.running.iter();
        let tasks: Vec<_> = running
            .map(|(id, command)| {
 json!({ "id": id, "type": "shell", "status": "running", "command": command }) })
            .collect();
        let common = json!({ "stop_hook_active": false, "background_tasks": tasks });
        let event = self.agent.map_or("Stop", |_| "SubagentStop");
        self.hook(event, with_fields(common, fields))
    }

    /// The client exits, and another one takes up the transcript.
    pub fn resume(&mut self) {
        self.story.records.push(json!({ "type": "cost-state" }));
        self.scratch.write("live.jsonl", &self.story.text());
        self.hook("SessionStart", json!({ "source": "resume" }));
    }

    /// Gives the hook an event of the latest record, if the exported matchers let it through.
    pub fn hook(&mut self, event: &str, fields: Value) -> Vec<String> {
        let mut common = json!({
            "cwd": self.cwd,
            "permission_mode": self.mode,
            "prompt_id": format!("turn-{}", self.turns),
        });
        if let Some(agent) = self.agent {
            let agent = json!({ "agent_id": agent, "agent_type": "general-purpose" });
            common = with_fields(common, agent);
        }
        let fields = with_fields(common, fields);
        let Some(fields) = as_delivered(self.scratch, event, fields) else {
            return Vec::new();
        };

        let reply = self.scratch.hook(event, fields).exits(0).stdout;
        let message = Regex::new(r"\[([a-z-]+)\]").unwrap();
        let found = message.captures_iter(&reply);
        let mut fired: Vec<String> = found.map(|found| found[1].into()).collect();
        fired.sort();
        fired.dedup();

        let line = self.story.records.len();
        for rule in &fired {
            self.firings.push(format!("{line} {event} {rule}"));
        }
        fired
    }

    pub fn transcript(&self) -> String {
        self.story.text()
    }

    /// Replays the transcript, with further options.
    pub fn replay(&self, options: &str) -> Ran {
        self.story.save(self.scratch);
        let args = format!("replay s.jsonl --json {options}");
        self.scratch.run(&args).exits(0)
    }

    /// Replay finds just the firings of the live hook, and leaves nothing unknown.
    #[track_caller]
    pub fn check_replay(mut self) {
        let rows = self.replay("").rows();
        let mut replayed: Vec<_> = rows.iter().map(firing_of).collect();
        replayed.sort();
        self.firings.sort();

        assert_eq!(replayed, self.firings);
        assert_eq!(self.replay("--unknown").stdout, "");
    }

    /// The records that the story would add.
    fn draft(&mut self, tell: impl FnOnce(Story) -> Story) -> Vec<Value> {
        let known = self.story.records.len();
        let story = mem::replace(&mut self.story, Story::begin(self.scratch));
        self.story = tell(story);
        self.story.records.split_off(known)
    }

    /// Adds a record, in the session's present state.
    pub fn add(&mut self, record: Value) {
        self.time += RECORD_GAP;
        let mut head = json!({ "parentUuid": null, "isSidechain": self.agent.is_some() });
        if let Some(agent) = self.agent {
            head["agentId"] = agent.into();
        }
        let state = json!({
            "uuid": format!("s-{}", self.story.records.len()),
            "timestamp": format!("{:.3}", self.time),
            "cwd": self.cwd,
            "sessionId": "s",
            "gitBranch": self.branch,
        });
        let whole = with_fields(with_fields(head, record), state);
        self.story.records.push(whole);
    }
}

fn firing_of(row: &Value) -> String {
    let event = row["event"].as_str().unwrap();
    let rule = row["rule"].as_str().unwrap();
    format!("{} {event} {rule}", row["line"])
}

/// The fields as the hook gets them; `None` if no exported matcher lets the event through.
fn as_delivered(scratch: &Scratch, event: &str, fields: Value) -> Option<Value> {
    if is_registered(scratch, &scratch.payload(event, fields.clone())) {
        return Some(fields);
    }
    // Before the call, the client offers a Monitor as Bash to the matchers that it misses.
    if event == "PreToolUse" && fields["tool_name"] == "Monitor" {
        let disguised = with_fields(fields, json!({ "tool_name": "Bash" }));
        return as_delivered(scratch, event, disguised);
    }
    None
}

fn is_registered(scratch: &Scratch, payload: &str) -> bool {
    let event = event_of(payload);
    let file = Scope::Project.files(&scratch.places()).settings;
    let settings = hooks::Settings::read(&file).unwrap();
    settings.hooks.iter().any(|hook| {
        hook.kind == event.kind
            && event
                .subject()
                .is_none_or(|name| hook.matcher.matches(name))
    })
}
