//! Holds dryhook's table of events against the client. What is expected comes from that table.

use std::fs;

use anyhow::{Context, Result, ensure};
use dryhook::protocol::payload::Payload;
use dryhook::protocol::traits::{Basis, Matching, Notice};
use dryhook::protocol::{Answer, Decision, EventKind, Handler, HookOutput, Outcome};
use serde_json::{Map, Value, json};

use super::event_probes::{ROUNDS, WATCHED, went_ahead, write_settings};
use crate::rig::{Rig, tag};
use crate::turn::call;

/// Has the hooks' scripts, and the latest payload of each hook.
const FOLDER: &str = "/tmp/rig/probes";
/// A matcher that nothing fits.
const MISFIT: &str = "misfit";

/// Each event has the field that the table names, and its matcher is tested on that or ignored.
pub fn fields(rig: &mut Rig) -> Result<()> {
    for round in &ROUNDS {
        let mut hooks = Map::new();
        for kind in round.kinds {
            let groups = [
                group(rig, *kind, fitting_matcher(*kind), &HookOutput::default())?,
                group(rig, *kind, MISFIT, &HookOutput::default())?,
            ];
            hooks.insert(kind.to_string(), json!(groups));
        }
        write_settings(rig, hooks.into())?;
        (round.play)(rig)?;

        for kind in round.kinds {
            check_fields(*kind).with_context(|| *kind)?;
        }
    }
    Ok(())
}

fn check_fields(kind: EventKind) -> Result<()> {
    ensure!(kind.traits().basis == Basis::Observed, "it can be observed");
    let payload: Value = serde_json::from_str(&payload_for(kind, fitting_matcher(kind))?)?;
    let has_mode = payload["permission_mode"].is_string();
    ensure!(has_mode == kind.has_mode(), "the mode in {payload}");

    let value = payload[kind.source_field()].as_str().context("no field")?;
    let is_listed = kind.sources().is_empty() || kind.sources().contains(&value);
    ensure!(is_listed, "`{value}` is not listed");
    let fits = kind
        .matched_part(value)
        .contains(fitting_matcher(kind).trim_end_matches(".*"));
    ensure!(fits, "the matcher is not tested on `{value}`");

    let misfit_ran = payload_for(kind, MISFIT).is_ok();
    ensure!(
        misfit_ran == kind.ignores_matcher(),
        "a misfit ran: {misfit_ran}"
    );
    Ok(())
}

/// A matcher that the event fits as the probes bring it about.
fn fitting_matcher(kind: EventKind) -> &'static str {
    match (kind, kind.traits().matching) {
        (_, Matching::Ignored) => "",
        (_, Matching::FileName) => WATCHED,
        (EventKind::UserPromptExpansion, _) => "greet",
        (EventKind::PreModelSwitch | EventKind::PostModelSwitch, _) => "haiku.*",
        (EventKind::ConfigChange, _) => "local_settings",
        (EventKind::StopFailure, _) => "model_not_found",
        (_, Matching::OneOf(values)) => values[0],
        (_, Matching::AnyName) => "Bash",
    }
}

pub fn block(rig: &mut Rig) -> Result<()> {
    check_replies(rig, |kind, text| {
        let answer = Answer {
            decision: Decision::Block,
            reason: text,
            ..Answer::default()
        };
        answer.to_output(kind)
    })
}

pub fn exit_2(rig: &mut Rig) -> Result<()> {
    check_replies(rig, |_, text| HookOutput {
        exit: Some(2),
        stdout: String::new(),
        stderr: text,
    })
}

pub fn context(rig: &mut Rig) -> Result<()> {
    check_replies(rig, |kind, text| {
        let specific = json!({ "hookEventName": kind.name(), "additionalContext": text });
        printing(json!({ "hookSpecificOutput": specific }))
    })
}

pub fn plain_text(rig: &mut Rig) -> Result<()> {
    check_replies(rig, |_, text| printing(text))
}

pub fn message(rig: &mut Rig) -> Result<()> {
    check_replies(rig, |_, text| printing(json!({ "systemMessage": text })))
}

pub fn stop(rig: &mut Rig) -> Result<()> {
    check_replies(rig, |_, text| {
        printing(json!({ "continue": false, "stopReason": text }))
    })
}

fn printing(stdout: impl ToString) -> HookOutput {
    HookOutput {
        exit: Some(0),
        stdout: stdout.to_string(),
        stderr: String::new(),
    }
}

/// Answers every event in one way, each with a text of its own, and requires the `Outcome` that
/// dryhook predicts.
fn check_replies(rig: &mut Rig, reply: fn(EventKind, String) -> HookOutput) -> Result<()> {
    for round in &ROUNDS {
        let mut hooks = Map::new();
        for kind in round.kinds {
            let output = reply(*kind, tag(kind.name()));
            let group = group(rig, *kind, fitting_matcher(*kind), &output)?;
            hooks.insert(kind.to_string(), json!([group]));
        }
        write_settings(rig, hooks.into())?;
        (round.play)(rig)?;

        for kind in round.kinds {
            let output = reply(*kind, tag(kind.name()));
            check_outcome(rig, *kind, &output).with_context(|| *kind)?;
        }
    }
    Ok(())
}

fn check_outcome(rig: &Rig, kind: EventKind, output: &HookOutput) -> Result<()> {
    let payload = payload_for(kind, fitting_matcher(kind))?;
    let event = Payload::parse(&payload)?.into_event("");
    let event = event.ok().flatten().context("no event")?;
    let outcome = Outcome::of(&event, &Answer::read(kind, output, &Handler::default()));

    let went_ahead = went_ahead(rig, kind);
    let proceeds_as_predicted = went_ahead.is_none_or(|did| did == outcome.proceeds);
    ensure!(
        proceeds_as_predicted,
        "went ahead: {went_ahead:?}, but {outcome:?}"
    );

    // Whatever one of the two is told can also show in what the other gets: the user sees the
    // results of calls, and the model the output of a slash command.
    let text = tag(kind.name());
    let model_heard = rig.model.has_heard(&text);
    let user_saw = was_shown(rig, &text);
    let is_as_predicted = if outcome.model.concat().contains(&text) {
        model_heard
    } else if outcome.user.concat().contains(&text) {
        user_saw != (kind.traits().notice == Notice::InTerminal)
    } else {
        !model_heard && !user_saw
    };
    ensure!(
        is_as_predicted,
        "model: {model_heard}, user: {user_saw}, but {outcome:?}"
    );
    Ok(())
}

/// Whether the client printed the text, other than in its raw log of a hook's run.
fn was_shown(rig: &Rig, text: &str) -> bool {
    let printed = serde_json::Deserializer::from_str(&rig.user.printed).into_iter::<Value>();
    printed
        .map_while(Result::ok)
        .any(|line| line["subtype"] != "hook_response" && line.to_string().contains(text))
}

/// A group for the settings, whose hook keeps its payload and gives this output.
fn group(rig: &Rig, kind: EventKind, matcher: &str, output: &HookOutput) -> Result<Value> {
    let path = hook_path(kind, matcher);
    let HookOutput { stdout, stderr, .. } = output;
    let exit = output.exit.unwrap_or(0);
    let replies = format!("printf %s '{stdout}'; printf %s '{stderr}' >&2; exit {exit}");
    rig.file(
        &path,
        &format!("#!/bin/sh\ncat >$0.$$; mv $0.$$ $0.json\n{replies}\n"),
    )?;
    Ok(json!({ "matcher": matcher, "hooks": [{ "type": "command", "command": path }] }))
}

fn hook_path(kind: EventKind, matcher: &str) -> String {
    format!("{FOLDER}/{kind}-{}", matcher.trim_end_matches(".*"))
}

fn payload_for(kind: EventKind, matcher: &str) -> Result<String> {
    fs::read_to_string(hook_path(kind, matcher) + ".json").context("the hook never ran")
}

/// A rule that blocks is accepted wherever the table allows a block, and there it does block.
pub fn blocking_rules(rig: &mut Rig) -> Result<()> {
    for round in &ROUNDS {
        let mut kinds = round.kinds.to_vec();
        kinds.retain(|kind| kind.traits().blocking.is_some());

        rig.shell("rm -rf .claude/dryhook .claude/dryhook.lock")?;
        write_settings(rig, json!({}))?;
        for kind in &kinds {
            rig.rule(&kind.name().to_lowercase(), kind.name(), "block", "")?;
        }
        rig.export()?;
        (round.play)(rig)?;

        for kind in kinds {
            ensure!(went_ahead(rig, kind) == Some(false), "{kind} went ahead");
        }
    }
    // Unattended, the call is refused anyway, so only the message shows that the rule did it.
    rig.model_heard(&["permissionrequest", "taskcreated", "taskcompleted"])
}

/// Even a silent hook keeps the client from making a worktree, so a draft for it is refused.
pub fn takeover(rig: &mut Rig) -> Result<()> {
    let kind = EventKind::WorktreeCreate;
    let silent = group(rig, kind, MISFIT, &HookOutput::default())?;
    write_settings(rig, json!({ kind.name(): [silent] }))?;
    rig.allowed_tools = "EnterWorktree";
    rig.work([call("EnterWorktree", json!({ "name": "side" }))])?;

    let was_made = rig.has_files(&[".claude/worktrees/side"]).is_ok();
    ensure!(
        was_made == kind.traits().hands_over.is_none(),
        "made: {was_made}"
    );
    let misfit_ran = payload_for(kind, MISFIT).is_ok();
    ensure!(
        misfit_ran == kind.ignores_matcher(),
        "a misfit ran: {misfit_ran}"
    );

    rig.rule("notice", kind.name(), "warn", "")?;
    ensure!(rig.export().is_err(), "the rule was installed");
    Ok(())
}
