//! `sessions`, `calls` and `payloads`, which list what is recorded.

use std::io;

use anyhow::Result;

use crate::base::parallel;
use crate::base::words::{self, count};
use crate::cli::args::ListingArgs;
use crate::cli::ending::Ending;
use crate::cli::output::{JsonLine, Output, OutputFormat};
use crate::cli::rows::{CallRow, SessionRow};
use crate::protocol::{Call, CallStatus, Event, payload};
use crate::replay::Recording;
use crate::report::{self, Line, Role, pad};
use crate::styled;
use crate::workspace::Workspace;

/// How many payloads are in memory at once. Each may hold a large result.
const PAYLOADS_AT_ONCE: usize = 512;

pub fn sessions(workspace: &Workspace, args: &ListingArgs) -> Result<Ending> {
    print_each(workspace, args, print_session)
}

pub fn calls(workspace: &Workspace, args: &ListingArgs) -> Result<Ending> {
    print_each(workspace, args, print_calls)
}

pub fn payloads(workspace: &Workspace, args: &ListingArgs) -> Result<Ending> {
    // Payloads are JSON with or without `--json`.
    print_each(workspace, args, |recording, _format, out| {
        print_payloads(recording, out)
    })
}

/// Prints each chosen session as soon as it has been read.
fn print_each(
    workspace: &Workspace,
    args: &ListingArgs,
    print: impl Fn(&Recording, OutputFormat, &mut Output) -> io::Result<()> + Sync,
) -> Result<Ending> {
    let mut out = Output::new();
    crate::cli::sessions::read(
        workspace,
        &args.sessions,
        |_| (),
        |recording, ()| {
            print(&recording, args.format(), &mut out)?;
            Ok(out.flush()?)
        },
    )
}

fn print_session(recording: &Recording, format: OutputFormat, out: &mut Output) -> io::Result<()> {
    let depths = recording.session.steps.iter().map(|step| step.tokens);
    let greatest_depth = depths.max().unwrap_or(0);
    match format {
        OutputFormat::Text => out.line(&session_line(recording, greatest_depth)),
        OutputFormat::Json => out.json(&SessionRow::new(recording, greatest_depth)),
    }
}

fn session_line(recording: &Recording, greatest_depth: u32) -> Line {
    let session = &recording.session;
    let calls = count(recording.own_calls(), "call");
    styled!(
        Muted => pad(&session.date(), 16),
        Plain => format!("{calls:>12} {:>5}  ", words::tokens(greatest_depth)),
        Strong => pad(&session.title, 56),
        Muted => format!("  {}", session.id),
    )
}

fn print_calls(recording: &Recording, format: OutputFormat, out: &mut Output) -> io::Result<()> {
    for (index, step) in recording.own_steps() {
        let Some(call) = step.started_call() else {
            continue;
        };
        match format {
            OutputFormat::Text => out.line(&call_line(recording, index, call))?,
            OutputFormat::Json => out.json(&CallRow::new(recording, index, call))?,
        }
    }
    Ok(())
}

fn call_line(recording: &Recording, index: u32, call: &Call) -> Line {
    let step = recording.step(index);
    let role = if call.status == CallStatus::Ok {
        Role::Muted
    } else {
        Role::Warn
    };
    let is_in_subagent = step.event.context.agent.is_some();
    let nesting = if is_in_subagent { "└ " } else { "" };

    let lead = styled!(
        role => pad(call.status.name(), 8),
        Muted => format!("{:>5} {nesting}", words::tokens(step.tokens)),
    );
    lead.then(report::replay::step(recording, index, 90))
        .then(styled!(Muted => format!("  {}", call.id)))
}

fn print_payloads(recording: &Recording, out: &mut Output) -> io::Result<()> {
    let events: Vec<&Event> = recording
        .own_steps()
        .filter(|(_, step)| step.reached_hooks)
        .map(|(_, step)| &step.event)
        .collect();

    // A payload fetches its call's result from the transcript, which is worth every core.
    for chunk in events.chunks(PAYLOADS_AT_ONCE) {
        for line in parallel::map(chunk, |event| JsonLine::of(&payload::write(event))) {
            out.json_line(&line)?;
        }
    }
    Ok(())
}
