//! How the client treats a script: its `if`, its running in the background, and its whole reply.

use std::collections::BTreeSet;
use std::fs;

use anyhow::{Context, Result, ensure};
use dryhook::protocol::payload::Payload;
use dryhook::protocol::{Answer, Event, Handler, HookOutput, IfFilter, Outcome};
use serde_json::{Value, json};

use super::event_probes::{run_unattended, write_settings};
use crate::isolation::{HOME, PROJECT};
use crate::rig::{Rig, tag};
use crate::turn::{Turn, bash, call, read};

/// The empty one holds always, and so sees every call.
const FILTERS: &[&str] = &[
    "",
    "Agent(*)",
    "Agent(Explore)",
    "Skill",
    "Skill(greet)",
    "Grep(TO*)",
    "Grep(src)",
    "Glob(*.py)",
    "Glob(src/**)",
    "WebFetch",
    "WebFetch(domain:localhost)",
    "Monitor(mkdir *)",
    "Bash(mkdir *)",
    "Bash(git *)",
    "Read(src)",
    "Read(src/**)",
    "Read(/src/**)",
    "Read(deep/**)",
    "Read(./a.py)",
    "Read(*.py)",
];
const FILES: [&str; 4] = ["a.py", "src/a.py", "src/deep/b.py", "web/src/c.py"];

/// Each `if` starts its hook on just the calls on which dryhook says that it holds.
pub fn if_filters(rig: &mut Rig) -> Result<()> {
    for file in FILES {
        rig.file(file, "TODO\n")?;
    }
    rig.file(".claude/commands/greet.md", "Hello.\n")?;
    let mut hooks = Vec::new();
    for (number, filter) in FILTERS.iter().enumerate() {
        let command = format!("cat >>{}", log_path(number));
        hooks.push(json!({ "type": "command", "command": command, "if": filter }));
    }
    // Only the `cd` has to run.
    hooks.push(json!({ "type": "command", "command": "grep -q 'cd src' || exit 2" }));
    write_settings(rig, json!({ "PreToolUse": [{ "hooks": hooks }] }))?;

    let turns = filtered_calls();
    let call_count = turns.len();
    rig.allowed_tools = "Bash,Grep,Glob,Monitor,WebFetch";
    rig.work(turns)?;

    let all = logged_events(0)?;
    ensure!(all.len() == call_count, "{} calls came", all.len());
    for (number, filter) in FILTERS.iter().enumerate() {
        let filter = IfFilter((*filter).into());
        let predicted = call_ids(all.iter().filter(|event| filter.holds(event, PROJECT)));
        let ran = call_ids(logged_events(number)?.iter());
        ensure!(
            ran == predicted,
            "{filter:?} ran on {ran:?}, not {predicted:?}"
        );
    }
    Ok(())
}

fn filtered_calls() -> Vec<Turn> {
    let agent = json!({ "subagent_type": "Explore", "description": "-", "prompt": "-" });
    let monitor = json!({ "command": "mkdir d", "description": "-", "timeout_ms": 1000 });
    let mut turns = vec![
        call("Agent", agent),
        call("Skill", json!({ "skill": "greet" })),
        call("Grep", json!({ "pattern": "TODO", "path": "src" })),
        call("Glob", json!({ "pattern": "*.py", "path": "src" })),
        call("Glob", json!({ "pattern": "src/*.py" })),
        call(
            "WebFetch",
            json!({ "url": "http://localhost/", "prompt": "-" }),
        ),
        call("Monitor", monitor),
    ];
    turns.extend(FILES.map(read));
    turns.push(bash("cd src"));
    turns.extend(FILES.map(read));
    turns
}

fn log_path(number: usize) -> String {
    format!("/tmp/rig/log-{number}")
}

/// The events that the hook with this number got.
fn logged_events(number: usize) -> Result<Vec<Event>> {
    let log = fs::read_to_string(log_path(number)).unwrap_or_default();
    let mut events = Vec::new();
    for payload in serde_json::Deserializer::from_str(&log).into_iter::<Value>() {
        let text = payload?.to_string();
        let event = Payload::parse(&text)?.into_event(HOME);
        events.push(event.ok().flatten().context("no event")?);
    }
    Ok(events)
}

fn call_ids<'a>(events: impl Iterator<Item = &'a Event>) -> BTreeSet<String> {
    events
        .flat_map(Event::calls)
        .map(|call| call.id.clone())
        .collect()
}

/// A hook that the client does not wait for, and what it leaves.
struct BackgroundHook {
    /// The key of its settings that makes it so.
    key: &'static str,
    /// It stands in every text of the output.
    tag: String,
    output: HookOutput,
}

impl BackgroundHook {
    /// One for each way of answering.
    fn all_with(key: &'static str) -> Vec<Self> {
        let context = r#"{"hookEventName":"PreToolUse","additionalContext":"TAG"}"#;
        let context = format!(r#"{{"hookSpecificOutput":{context}}}"#);
        let replies = [
            (0, context.as_str(), ""),
            (0, r#"{"systemMessage":"TAG"}"#, ""),
            (0, r#"{"decision":"block","reason":"TAG"}"#, ""),
            (0, "TAG", ""),
            (1, "", "TAG"),
            (2, "", "TAG"),
            (2, "TAG", ""),
        ];

        let mut hooks = Vec::new();
        for (number, (exit, stdout, stderr)) in replies.into_iter().enumerate() {
            let tag = tag(&format!("{key}-{number}"));
            let output = HookOutput {
                exit: Some(exit),
                stdout: stdout.replace("TAG", &tag),
                stderr: stderr.replace("TAG", &tag),
            };
            hooks.push(Self { key, tag, output });
        }
        hooks
    }

    fn settings(&self) -> Value {
        let HookOutput { stdout, stderr, .. } = &self.output;
        let exit = self.output.exit.unwrap_or(0);
        let reply = format!("printf %s '{stdout}'; printf %s '{stderr}' >&2; exit {exit}");
        let command = format!("cat >/dev/null; {reply}");
        json!({ "type": "command", "command": command, self.key: true })
    }

    fn predicted_outcome(&self, event: &Event) -> Outcome {
        let handler = Handler {
            is_async: self.key == "async",
            wakes_model: self.key == "asyncRewake",
            ..Handler::default()
        };
        Outcome::of(event, &Answer::read(event.kind, &self.output, &handler))
    }
}

/// No such hook holds a call back, and the model hears of just those that dryhook says.
pub fn background_hooks(rig: &mut Rig) -> Result<()> {
    let mut hooks = BackgroundHook::all_with("async");
    hooks.extend(BackgroundHook::all_with("asyncRewake"));
    let mut entries: Vec<Value> = hooks.iter().map(BackgroundHook::settings).collect();
    entries.push(json!({ "type": "command", "command": format!("cat >{}", log_path(0)) }));
    write_settings(
        rig,
        json!({ "PreToolUse": [{ "matcher": "Bash", "hooks": entries }] }),
    )?;

    rig.work([bash("touch ran; sleep 2"), read("README.md")])?;

    rig.has_files(&["ran"])?;
    let event = logged_events(0)?.pop().context("no call came")?;
    for hook in hooks {
        let outcome = hook.predicted_outcome(&event);
        let heard = rig.model.has_heard(&hook.tag);
        let is_predicted = outcome.proceeds && heard == outcome.model.concat().contains(&hook.tag);
        ensure!(is_predicted, "{} heard: {heard}, but {outcome:?}", hook.tag);
    }
    Ok(())
}

/// A script behind conditions permits a call as another command, and only that one runs.
pub fn permission_script(rig: &mut Rig) -> Result<()> {
    let decision = json!({ "behavior": "allow", "updatedInput": { "command": "touch dry-run" } });
    let specific = json!({ "hookEventName": "PermissionRequest", "decision": decision });
    let reply = json!({ "hookSpecificOutput": specific });
    rig.file(
        ".claude/dryhook/dry.sh",
        &format!("#!/bin/sh\necho '{reply}'\n"),
    )?;
    let draft = "on = 'PermissionRequest'\nscript = 'dry.sh'\nwhen.runs = 'rm'\n";
    rig.file(".claude/dryhook/dry.toml", draft)?;
    rig.export()?;

    rig.answer("Clean up.", [bash("rm README.md")]);
    run_unattended(rig, "Clean up.")?;

    rig.has_files(&["README.md", "dry-run"])
}
