//! Adds to a live event's calls what the payload leaves out.

use std::sync::Arc;
use std::time::SystemTime;

use super::state::SessionState;
use crate::base::path;
use crate::facts::Project;
use crate::protocol::{Body, Call, CallStatus, Event, EventContext, EventKind};
use crate::shell::{self, UNKNOWN_FOLDER};

/// Gives each call an id, its status in a batch, and the folder in which it started.
pub fn complete_calls(event: &mut Event, state: Option<&SessionState>, project: &Project) {
    let calls = match &mut event.body {
        Body::Call(call) => std::slice::from_mut(call),
        Body::Batch(calls) => calls,
        _ => return,
    };

    // Each call of a batch ends where the next one starts, so they are taken from the back.
    let mut context = event.context.clone();
    for call in calls.iter_mut().rev().filter_map(Arc::get_mut) {
        if call.id.is_empty() {
            // Version 1.0 sends no id, and every call has to count.
            call.id = format!("{}-{:?}", std::process::id(), SystemTime::now());
        }
        if event.kind == EventKind::PostToolBatch
            && let Some(status) = state.and_then(|state| state.finished.status_of(&call.id))
        {
            call.status = status;
        }
        if event.kind.is_after_call()
            && !context.cwd_is_start
            && let Some(start) = start_folder(call, &context, state, project)
        {
            Arc::make_mut(&mut context).cwd = start.into();
        }
        call.context = context.clone();
    }
}

/// `None` if the call started where it ended.
fn start_folder(
    call: &Call,
    after: &EventContext,
    state: Option<&SessionState>,
    project: &Project,
) -> Option<String> {
    let starts = state.map(|state| &state.starts);
    if let Some(start) = starts.and_then(|starts| starts.of(&call.id)) {
        return Some(start.folder.clone());
    }

    // The hook did not hear of the start. A `cd` lasts only for the main agent, and only if the
    // line succeeded.
    let failed = matches!(call.status, CallStatus::Failed | CallStatus::Invalid);
    if !call.tool_kind().keeps_folder() || after.agent.is_some() || failed {
        return None;
    }
    let input = call.input();
    let command = input["command"].as_str()?;
    let language = call.tool_kind().language()?;
    if !language.may_change_folder(command) {
        return None;
    }

    // A folder that the shell was known to be in will do, if the line leads from there to here.
    let last_heard = starts.and_then(|starts| starts.main_folder.as_deref());
    let mut candidates = last_heard.into_iter().chain([&*after.cwd, &project.start]);
    let start = candidates.find(|folder| ends_here(language, command, folder, after, project));
    Some(start.unwrap_or(UNKNOWN_FOLDER).into())
}

fn ends_here(
    language: shell::ShellLanguage,
    command: &str,
    from: &str,
    here: &EventContext,
    project: &Project,
) -> bool {
    let env = shell::Env {
        cwd: from,
        home: &here.home,
        root: &project.start,
        wrappers: &project.wrappers,
    };
    let end = language.analyse(command, &env).end;
    // Claude Code takes a shell that has left the project back to where the session started.
    let was_taken_back = project.inside(&end).is_none() && *here.cwd == project.start;
    *end == path::normal(&here.cwd) || was_taken_back
}
