//! `sessions`, `calls` and `payloads`.

use anyhow::Result;
use serde_json::{Value, json};

use super::args::Listing;
use super::output::{Output, json_line};
use super::{Ending, Run};
use crate::base::words::{self, count};
use crate::base::{json, parallel};
use crate::protocol::{CallStatus, payload};
use crate::replay::Recording;
use crate::report::{self, Role, pad};
use crate::styled;

/// The fields that say where a step is, added to a JSON row.
pub fn located(mut row: Value, recording: &Recording, index: u32) -> Value {
    let step = recording.step(index);
    row["session"] = json!(recording.session.id);
    row["agent"] = json!(step.event.context.agent.as_ref().map(|agent| &agent.id));
    row["agent_type"] = json!(step.event.context.agent.as_ref().map(|agent| &agent.kind));
    row["tokens"] = step.tokens.into();
    row["file"] = recording.session.file_of(step).to_string_lossy().into();
    row["line"] = step.origin.line.into();
    row
}

fn list(
    run: &Run,
    listing: &Listing,
    print: impl Fn(&Recording, &mut Output) -> std::io::Result<()> + Sync,
) -> Result<Ending> {
    let mut out = Output::new();
    let ending = run.each(
        &run.sources(&listing.sessions)?,
        |_| (),
        |recording, ()| Ok(print(&recording, &mut out).and_then(|()| out.flush())?),
    )?;
    Ok(ending)
}

pub fn sessions(run: &Run, listing: &Listing) -> Result<Ending> {
    list(run, listing, |recording, out| {
        let (session, calls) = (&recording.session, recording.own_calls());
        let depth = session
            .steps
            .iter()
            .map(|step| step.tokens)
            .max()
            .unwrap_or(0);
        if !listing.json {
            let figures = format!("{:>12} {:>5}  ", count(calls, "call"), words::tokens(depth));
            return out.line(&styled!(Muted => pad(&session.date(), 16), Plain => figures, Strong => pad(&session.title, 56), Muted => format!("  {}", session.id)));
        }
        let started = jiff::Timestamp::from_millisecond(session.started)
            .ok()
            .filter(|_| session.started != 0);
        out.json(&json!({
            "id": session.id,
            "title": session.title,
            "started": started.map(|time| time.to_string()),
            "cwd": session.root,
            "calls": calls,
            "tokens": depth,
            "file": session.files[0].to_string_lossy(),
        }))
    })
}

pub fn calls(run: &Run, listing: &Listing) -> Result<Ending> {
    list(run, listing, |recording, out| {
        for (index, step, call) in recording
            .own_steps()
            .filter_map(|(index, step)| Some((index, step, step.started_call()?)))
        {
            if listing.json {
                let row = json!({ "id": call.id, "tool": call.tool, "input": json::value(&call.raw_input), "status": call.status.name() });
                out.json(&located(row, recording, index))?;
            } else {
                let role = if call.status == CallStatus::Ok {
                    Role::Muted
                } else {
                    Role::Warn
                };
                let nesting = if step.event.context.agent.is_some() {
                    "└ "
                } else {
                    ""
                };
                let lead = styled!(role => pad(call.status.name(), 8), Muted => format!("{:>5} {nesting}", words::tokens(step.tokens)));
                out.line(
                    &lead
                        .then(report::replay::step(recording, index, 90))
                        .then(styled!(Muted => format!("  {}", call.id))),
                )?;
            }
        }
        Ok(())
    })
}

/// Payloads are JSON with or without `--json`. Their results are read on every core, a few hundred at a time.
pub fn payloads(run: &Run, listing: &Listing) -> Result<Ending> {
    list(run, listing, |recording, out| {
        let events: Vec<_> = recording
            .own_steps()
            .filter(|(_, step)| step.reached_hooks)
            .map(|(_, step)| &step.event)
            .collect();
        let lines = |chunk| parallel::map(chunk, |event: &&_| json_line(&payload::write(event)));
        events
            .chunks(512)
            .flat_map(lines)
            .try_for_each(|line| out.text(&line))
    })
}
