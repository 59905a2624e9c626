//! Reminders that repeat themselves within a turn.

use foldhash::HashMap;

use super::suspect::{Suspect, SuspectKind};
use crate::protocol::{Event, Verdict};
use crate::replay::{Firing, Recording};

/// A reminder that comes this often in one turn is noise from its second time on.
const NOISY: usize = 4;

#[derive(PartialEq, Eq, Hash)]
struct TurnReminder<'a> {
    turn: &'a str,
    message: &'a str,
}

/// Makes suspects of the repeats that are none yet. `suspects` has one entry for each firing.
pub fn flag(firings: &[Firing], suspects: &mut [Option<Suspect>], recording: &Recording) {
    let mut repeats: HashMap<TurnReminder, Vec<usize>> = HashMap::default();
    for (index, firing) in firings.iter().enumerate() {
        if matches!(firing.verdict, Verdict::Remind | Verdict::Warn) {
            let reminder = TurnReminder {
                turn: turn_id(&recording.step(firing.step).event),
                message: &firing.message,
            };
            repeats.entry(reminder).or_default().push(index);
        }
    }

    for indexes in repeats.values().filter(|indexes| indexes.len() >= NOISY) {
        let times = indexes.len();
        let reason = format!("the same reminder comes {times} times in this turn");
        for index in &indexes[1..] {
            suspects[*index].get_or_insert_with(|| Suspect::new(SuspectKind::Noise, &reason));
        }
    }
}

/// A subagent has a context of its own, so its whole run counts as one turn apart from the rest.
fn turn_id(event: &Event) -> &str {
    if event.context.agent.is_some() {
        event.agent_id()
    } else {
        event.context.prompt_id.as_deref().unwrap_or_default()
    }
}
