//! Adds to a live event's calls what the payload leaves out.

use std::sync::Arc;
use std::time::SystemTime;

use super::state::SessionState;
use crate::facts::Project;
use crate::protocol::{Body, Call, CallStatus, Event, EventContext, EventKind, ToolKind};
use crate::shell;

/// Gives each call an id, its status in a batch, and the folder in which it started.
pub fn complete_calls(event: &mut Event, state: Option<&SessionState>, project: &Project) {
    let calls = match &mut event.body {
        Body::Call(call) => std::slice::from_mut(call),
        Body::Batch(calls) => calls,
        _ => return,
    };

    // The payload has the folder after the last call, so the calls are undone from the back.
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
            && let Some(start) = start_folder(call, &context, project)
        {
            Arc::make_mut(&mut context).cwd = start.into();
        }
        call.context = context.clone();
    }
}

/// The folder before the call's own `cd`; `None` if it had none that lasted.
fn start_folder(call: &Call, after: &EventContext, project: &Project) -> Option<String> {
    // A `cd` lasts only for the main agent, and only if the line succeeded.
    let failed = matches!(call.status, CallStatus::Failed | CallStatus::Invalid);
    if call.tool_kind() != ToolKind::Shell || after.agent.is_some() || failed {
        return None;
    }

    let env = shell::Env {
        cwd: &after.cwd,
        home: &after.home,
        root: &project.start,
        wrappers: &project.wrappers,
    };
    shell::start_of(call.input()["command"].as_str()?, &env)
}
