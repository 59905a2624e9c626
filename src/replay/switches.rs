//! Corrects the recorded branch, which transcripts change some calls late.

use std::sync::Arc;

use crate::facts::{BranchSwitch, SessionFacts};
use crate::protocol::{CallStatus, Event, EventKind, ToolKind};
use crate::transcript::Step;

/// Takes the branch from the command that switched to it, for the rest of the turn.
pub fn follow_switches(steps: &mut [Step], session: &SessionFacts) {
    let mut switched_to: Option<Arc<str>> = None;
    for step in steps {
        if step.event.person_prompt().is_some() {
            switched_to = None;
        }
        if let Some(switch) = switch_in(&step.event, session) {
            switched_to = switch.name().map(Arc::from);
        }
        if switched_to.is_some() {
            step.branch.clone_from(&switched_to);
        }
    }
}

/// The switch that the event's finished call made in the project.
fn switch_in<'a>(event: &Event, session: &'a SessionFacts) -> Option<BranchSwitch<'a>> {
    let call = event.call()?;
    if event.kind == EventKind::PreToolUse || call.tool_kind() != ToolKind::Shell {
        return None;
    }

    // Every recording comes through here, so few commands may be parsed.
    let input = call.raw_input.get();
    if !input.contains("switch") && !input.contains("checkout") {
        return None;
    }
    let facts = session.call(call);
    let scan = facts.scan()?;
    if !scan.may_contain("git") && !scan.may_contain("gh") {
        return None;
    }

    // Of a line that failed, the last command is the likeliest cause.
    let ran = match (call.status, &facts.line()?.commands[..]) {
        (CallStatus::Failed, [earlier @ .., _]) => earlier,
        (_, all) => all,
    };
    let here = ran
        .iter()
        .filter(|command| session.project.inside(&command.cwd).is_some());
    let switch = BranchSwitch::after(here)?;

    let said = call.response_text(event.kind);
    let restored_files = said.contains(" from the index") && !said.contains("Switched to");
    (!restored_files).then_some(switch)
}
