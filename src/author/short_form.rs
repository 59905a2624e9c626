//! Writes a recorded step as a test.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use crate::base::{path, secrets, words};
use crate::facts::CallFacts;
use crate::protocol::{Body, CallStatus, EventKind};
use crate::replay::{Recording, ScriptPolicy, replay_one};
use crate::rule::ConditionKey;
use crate::rule::{Check, EvalMode, Pattern, Rule, Table, Test};
use crate::shell::Access;

/// Longer results, replies and file contents are cut down to the part that the rule finds in them.
const MAX_TEXT: usize = 400;

/// The step as a test would give it: only what the rule reads, with the history it needs, and nothing private.
pub fn short_form(rule: &Rule, recording: &Recording, index: u32) -> Value {
    let writer = Writer { rule, recording };
    let event = &recording.step(index).event;
    let mut form = writer.step(index);
    if rule.events.len() > 1 {
        form["event"] = event.kind.name().into();
    }
    let (mut history, firing) = (writer.history(index), writer.remembered_firing(index));
    if let Some(firing) = firing {
        history.extend(writer.history(firing));
        history.retain(|step| recording.step(*step).anchor != recording.step(firing).anchor);
        history.insert(firing);
    }
    let earlier = |step| {
        if Some(step) == firing {
            writer.firing(step)
        } else {
            writer.earlier_step(step)
        }
    };
    let mut after: Vec<Value> = history.into_iter().map(earlier).collect();
    if let Some(own) = writer
        .own_call(index)
        .filter(|_| event.kind == EventKind::PostToolBatch)
    {
        after.retain(|step| step["#"] != own["#"]);
        form.as_object_mut()
            .into_iter()
            .zip(own.as_object())
            .for_each(|(form, own)| form.extend(own.clone()));
    }
    form["after"] = if after.is_empty() {
        Value::Null
    } else {
        after.into()
    };
    writer.clean(&mut form, &event.context.home);
    form
}

struct Writer<'a> {
    rule: &'a Rule,
    recording: &'a Recording,
}

impl Writer<'_> {
    fn reads(&self, key: ConditionKey) -> bool {
        self.rule.uses(key) || self.rule.script().is_some()
    }

    fn step(&self, index: u32) -> Value {
        let (step, facts) = (self.recording.step(index), self.recording.facts(index));
        let mut form = match &step.event.body {
            Body::Call(call) => self.call(facts.session.call(call), step.event.kind),
            Body::Prompt(text) => json!({ "prompt": self.excerpt(ConditionKey::Prompt, text) }),
            Body::Stop { reply, active, .. } => json!({
                "reply": self.reads(ConditionKey::Reply).then(|| self.excerpt(ConditionKey::Reply, reply)),
                "stop_hook_active": (*active && self.rule.script().is_some()).then_some(true),
            }),
            Body::Source(source) => json!({ "source": source }),
            Body::Batch(_) => json!({}),
        };
        form["branch"] = json!(
            step.branch
                .as_ref()
                .filter(|_| self.rule.uses(ConditionKey::Branch))
        );
        form["mode"] = json!(
            step.event
                .context
                .mode
                .as_ref()
                .filter(|_| self.rule.uses(ConditionKey::Mode))
        );
        let names_agent =
            self.rule.uses(ConditionKey::Agent) || step.event.kind == EventKind::SubagentStop;
        form["agent"] = json!(names_agent.then(|| step.event.agent_name()));
        form
    }

    /// The rule's last firing before the step, if that can be why it does or does not fire there.
    fn remembered_firing(&self, index: u32) -> Option<u32> {
        let (rule, recording) = (self.rule, self.recording);
        let pass = (rule.once.is_some() || rule.seens.iter().any(|seen| seen.since_fired))
            .then(|| replay_one(rule, recording, &ScriptPolicy::default()))?;
        let agent = |step: u32| recording.step(step).event.agent_id();
        let is_remembered =
            |step: &u32| *step < index && (rule.once.is_none() || agent(*step) == agent(index));
        let last = pass
            .firings
            .iter()
            .map(|firing| firing.step)
            .rfind(is_remembered);
        last.filter(|_| pass.firing_at(index).is_none())
    }

    fn firing(&self, index: u32) -> Value {
        let (mut form, event) = (self.step(index), &self.recording.step(index).event);
        match (&event.body, self.own_call(index)) {
            (Body::Batch(_), Some(call)) => form = call,
            (Body::Call(_) | Body::Prompt(_), _) => {}
            _ => form["event"] = event.kind.name().into(),
        }
        form
    }

    /// A test has one call, so of a batch it gets the one that matters.
    fn own_call(&self, index: u32) -> Option<Value> {
        let facts = self.recording.facts(index);
        let call = self
            .rule
            .judge(&facts, None, EvalMode::Explain)
            .act
            .call
            .or(facts.calls().last())?;
        Some(self.call(call, facts.event.kind))
    }

    fn earlier_step(&self, index: u32) -> Value {
        let step = self.recording.step(index);
        match &step.event.body {
            Body::Prompt(_) if !self.reads(ConditionKey::Prompt) => json!({ "prompt": "…" }),
            Body::Source(source) => json!({ "event": step.event.kind.name(), "source": source }),
            Body::Call(call) if !self.is_watched(index) && self.rule.script().is_none() => {
                let mut acts = self
                    .recording
                    .session_facts
                    .call(call)
                    .acts()
                    .filter_map(|act| act.target);
                let written = acts.find(|target| {
                    target.access != Access::Read
                        && self
                            .recording
                            .session_facts
                            .project
                            .inside(&target.path)
                            .is_some()
                });
                match written
                    .map(|target| self.recording.session_facts.project.name(&target.path, ""))
                {
                    Some(file) if call.tool == "Bash" => {
                        json!({ "command": format!("touch {}", shlex::try_quote(&file).unwrap_or_default()) })
                    }
                    file => {
                        json!({ "tool": call.tool, "input": file.map(|file| json!({ "file_path": file })) })
                    }
                }
            }
            _ => self.step(index),
        }
    }

    fn call(&self, call: &CallFacts, kind: EventKind) -> Value {
        let (tool, is_over) = (
            &call.call.tool,
            kind != EventKind::PreToolUse || call.call.status == CallStatus::Invalid,
        );
        let mut input = call.input().as_object().cloned().unwrap_or_default();
        let rewrites =
            self.rule.definition["set"].is_object() || !self.rule.definition["replace"].is_null();
        let is_named = |key: &str| {
            let is_in = |check: &Check| match check {
                Check::Input(fields) => fields
                    .iter()
                    .any(|(name, _)| name.split('.').next() == Some(key)),
                Check::Has(names) => names.iter().any(|name| name.split('.').next() == Some(key)),
                _ => false,
            };
            self.tables()
                .any(|table| table.any(&|condition| is_in(&condition.check)))
                || (rewrites
                    && self
                        .rule
                        .definition
                        .to_string()
                        .contains(&format!("\"{key}\"")))
        };
        let is_bulk = |key: &str| {
            words::listed(
                "content new_string old_string new_source edits prompt plan",
                key,
            )
        };
        input.retain(|key, _| {
            words::listed("file_path notebook_path path run_in_background", key)
                || is_named(key)
                || (self.rule.script().is_some() && !is_bulk(key) && key != "description")
        });
        if is_over && self.rule.uses(ConditionKey::Failed) && call.is_in_background() {
            input.insert("run_in_background".into(), true.into());
        }
        let command = call
            .command
            .as_ref()
            .inspect(|_| drop(input.shift_remove("command")));
        if let Some(added) = call
            .whole()
            .added_lines()
            .filter(|_| self.reads(ConditionKey::Content))
        {
            input
                .entry(if tool == "Write" {
                    "content"
                } else {
                    "new_string"
                })
                .or_insert(self.excerpt(ConditionKey::Content, &added).into());
        }
        let cwd = self.recording.session_facts.project.name(
            &path::normal(&call.call.context.cwd),
            &call.call.context.home,
        );
        let needs_cwd = [
            ConditionKey::Writes,
            ConditionKey::Deletes,
            ConditionKey::Reads,
            ConditionKey::Cwd,
        ]
        .into_iter()
        .any(|key| self.rule.uses(key))
            && (command.is_some() || self.rule.uses(ConditionKey::Cwd));
        if let Some(file) = &call.file {
            let key = ["file_path", "notebook_path", "path"]
                .into_iter()
                .find(|key| input.contains_key(*key))
                .unwrap_or("file_path");
            let name = self
                .recording
                .session_facts
                .project
                .name(&file.path, &call.call.context.home);
            input.insert(
                key.into(),
                if needs_cwd && cwd != "." {
                    file.path.clone()
                } else {
                    name
                }
                .into(),
            );
        }
        json!({
            "#": call.call.index,
            "tool": (tool != "Bash" || command.is_none()).then_some(tool),
            "command": command,
            "input": (!input.is_empty()).then_some(input),
            "cwd": (needs_cwd && cwd != ".").then_some(cwd),
            "failed": (is_over && call.call.status == CallStatus::Failed).then_some(true),
            "invalid": (call.call.status == CallStatus::Invalid).then_some(true),
            "output": (is_over && self.reads(ConditionKey::Output)).then(|| self.excerpt(ConditionKey::Output, &call.call.response_text(kind))),
        })
    }

    fn tables(&self) -> impl Iterator<Item = &Table> {
        self.rule.when.iter().chain(&self.rule.unless)
    }

    /// The text, or if it is long, its start and the lines in which the rule's regexes of this key match.
    fn excerpt(&self, key: ConditionKey, text: &str) -> String {
        if text.len() <= MAX_TEXT {
            return text.into();
        }
        let kept = std::cell::RefCell::new(BTreeSet::from([(
            0,
            text.floor_char_boundary(MAX_TEXT / 4),
        )]));
        let keep = |patterns: &[Pattern]| {
            for found in patterns.iter().filter_map(|pattern| pattern.find(text)) {
                let from = text[..found.start]
                    .rfind('\n')
                    .map_or(0, |at| at + 1)
                    .max(text.floor_char_boundary(found.start.saturating_sub(MAX_TEXT)));
                let to = text[found.end..]
                    .find('\n')
                    .map_or(text.len(), |at| found.end + at)
                    .min(text.floor_char_boundary(found.end + MAX_TEXT));
                kept.borrow_mut().insert((from, to));
            }
        };
        for table in self.tables() {
            table.any(&|condition| {
                match &condition.check {
                    Check::Content(own) | Check::Output(own) | Check::Reply(own)
                        if condition.key == key =>
                    {
                        keep(own)
                    }
                    Check::Prompt(own) if condition.key == key => keep(&own.patterns),
                    _ => {}
                }
                false
            });
        }
        let mut pieces: Vec<(usize, usize)> = kept.into_inner().into_iter().collect();
        pieces.dedup_by(|later, earlier| {
            let overlaps = later.0 <= earlier.1;
            earlier.1 = if overlaps {
                earlier.1.max(later.1)
            } else {
                earlier.1
            };
            overlaps
        });
        pieces
            .iter()
            .map(|(from, to)| &text[*from..*to])
            .collect::<Vec<_>>()
            .join("\n")
    }

    fn meets(&self, table: &Table, index: u32) -> bool {
        let (step, facts) = (self.recording.step(index), self.recording.facts(index));
        let Some(call) = step
            .event
            .call()
            .filter(|_| step.event.kind.is_after_call() || !step.reached_hooks)
        else {
            return false;
        };
        // An invalid call shows only in its batch, so it is judged as if in one.
        let batch = crate::protocol::Event {
            kind: EventKind::PostToolBatch,
            ..step.event.clone()
        };
        let facts = crate::facts::Facts {
            event: if step.reached_hooks {
                &step.event
            } else {
                &batch
            },
            ..facts
        };
        (step.reached_hooks || table.wants_failure())
            && table.holds_for(facts.session.call(call), &facts)
    }

    fn is_watched(&self, index: u32) -> bool {
        self.rule
            .seens
            .iter()
            .flat_map(|seen| seen.tables())
            .any(|table| self.meets(table, index))
    }

    /// The few earlier steps that decide what the rule remembers at this one.
    fn history(&self, index: u32) -> BTreeSet<u32> {
        let (recording, mut kept) = (self.recording, BTreeSet::new());
        let own = recording.step(index);
        let earlier = || {
            (0..index).rev().filter(|earlier| {
                recording.step(*earlier).anchor != own.anchor || own.event.call().is_none()
            })
        };
        let files = |index: u32| -> BTreeSet<&str> {
            recording
                .facts(index)
                .calls()
                .flat_map(CallFacts::acts)
                .filter_map(|act| Some(act.target?.path.as_str()))
                .collect()
        };
        for seen in &self.rule.seens {
            let is_about =
                |earlier: &u32| !seen.same_path || !files(*earlier).is_disjoint(&files(index));
            kept.extend(
                earlier()
                    .filter(|step| self.meets(&seen.table, *step))
                    .filter(is_about)
                    .take(seen.at_least + 1),
            );
            for table in &seen.since {
                kept.extend(
                    earlier()
                        .filter(|step| self.meets(table, *step))
                        .find(is_about),
                );
            }
            kept.extend(
                earlier()
                    .filter(|_| seen.since_compaction)
                    .find(|step| recording.step(*step).event.subject() == Some("compact")),
            );
        }
        let start = recording.turn_start(index);
        let in_turn = || {
            (start..index)
                .rev()
                .map(|step| (step, recording.step(step)))
        };
        if own.event.kind.is_stop() {
            // Whether the turn worked, and whether it changed a file, is what most fixes of a gate turn on.
            let finished = || {
                in_turn().filter(|(_, step)| {
                    step.event.call().is_some() && step.event.kind.is_after_call()
                })
            };
            let writes = Table::of_writes();
            kept.extend(
                finished()
                    .map(|(step, _)| step)
                    .take(if self.rule.script().is_some() { 20 } else { 1 }),
            );
            kept.extend(
                finished()
                    .map(|(step, _)| step)
                    .find(|step| self.meets(&writes, *step)),
            );
        }
        if self.rule.has_memory() || own.event.kind.is_stop() {
            kept.extend(
                in_turn()
                    .filter(|(_, step)| step.event.person_prompt().is_some())
                    .map(|(step, _)| step),
            );
        }
        kept
    }

    /// Takes out secrets and the paths of this machine, since rule files get committed.
    fn clean(&self, value: &mut Value, home: &str) {
        match value {
            Value::String(text) => {
                let spellings = |folder: &str| {
                    let windows = folder
                        .get(1..2)
                        .zip(folder.get(2..))
                        .filter(|(_, rest)| rest.starts_with('/'));
                    let windows =
                        windows.map(|(drive, rest)| format!("{}:{rest}", drive.to_uppercase()));
                    [
                        Some(folder.to_owned()),
                        windows.clone(),
                        windows.map(|path| path.replace('/', "\\")),
                    ]
                    .into_iter()
                    .flatten()
                    .collect::<Vec<_>>()
                };
                let (root, home) = (
                    &self.recording.session_facts.project.start,
                    path::normal(home),
                );
                for (folder, stand_in) in [(root, Test::ROOT), (&home, Test::HOME)]
                    .into_iter()
                    .filter(|(folder, _)| folder.len() > 1)
                {
                    spellings(folder)
                        .iter()
                        .for_each(|spelling| *text = replace_folder(text, spelling, stand_in));
                    // Claude Code's own folders spell the path with dashes.
                    *text = text.replace(
                        &crate::transcript::folder_name(folder),
                        &crate::transcript::folder_name(stand_in),
                    );
                }
                *text = secrets::mask(text);
            }
            Value::Array(items) => items.iter_mut().for_each(|item| self.clean(item, home)),
            Value::Object(fields) => {
                fields.retain(|key, field| key != "#" && !field.is_null());
                for (key, field) in fields {
                    if let Some(text) = field.as_str().filter(|_| key != "command") {
                        // A field's name can be what gives its value away as a secret.
                        *field = secrets::mask(&format!("{key}={text}"))
                            .split_once('=')
                            .map_or("", |(_, text)| text)
                            .into();
                    }
                    self.clean(field, home);
                }
            }
            _ => {}
        }
    }
}

/// Replaces the folder wherever its last name ends with it, so that `/shop` leaves `/shop-api` alone.
fn replace_folder(text: &str, folder: &str, stand_in: &str) -> String {
    let mut pieces = text.split(folder);
    let first = pieces.next().unwrap_or_default().to_owned();
    pieces.fold(first, |done, rest| {
        done + if rest.starts_with(|c: char| c.is_alphanumeric() || c == '-' || c == '_') {
            folder
        } else {
            stand_in
        } + rest
    })
}
