//! The text of the timeline's rows that are no event: a heading, the model's text, a hook's run.

use crate::activity::OwnRules;
use crate::base::path;
use crate::base::words::{self, duration};
use crate::replay::Recording;
use crate::report::{self, Line, Role};
use crate::styled;
use crate::transcript::HookRun;
use crate::tui::privacy::Privacy;

/// More than any pane has room for, and few enough to be quick.
pub const MAX_TEXT_LENGTH: usize = 300;
/// How much of a hook's command is shown before what it said.
const COMMAND_WIDTH: usize = 28;
/// A wait that is shown as a warning.
const LONG_WAIT_MS: u32 = 2000;

/// A rule across the pane, with the session's title in it.
pub fn heading(recording: &Recording, width: usize) -> Line {
    let session = &recording.session;
    let place = format!("  {} {} ", path::name(&session.root), session.date());
    let title = report::cut(
        &session.title,
        width.saturating_sub(place.len() + 6).max(width / 2),
    );
    let mut line = styled!(Border => "── ", Strong => title, Muted => place);
    line.add(Role::Border, "─".repeat(width.saturating_sub(line.width())));
    line
}

pub fn model_text(text: &str, privacy: Option<&Privacy>) -> Line {
    styled!(Muted => "» ", Muted => shown(text, MAX_TEXT_LENGTH, privacy))
}

pub fn hook_run(run: &HookRun, own: &OwnRules, privacy: Option<&Privacy>) -> Line {
    let mut line = styled!(Border => "↳ ", Muted => "hook ").then(report::story::run_result(run));
    if let Some(ms) = run.ms {
        let role = if ms < LONG_WAIT_MS {
            Role::Muted
        } else {
            Role::Warn
        };
        line.add(role, format!(" {}", duration(ms.into())));
    }

    let message = run.message().unwrap_or_default();
    let width = if message.is_empty() {
        2 * COMMAND_WIDTH
    } else {
        COMMAND_WIDTH
    };
    let name = match (own.behind(run).first(), &run.command) {
        (Some(rule), _) => (*rule).into(),
        (None, Some(command)) => {
            report::activity::command_name(&shown(command, usize::MAX, privacy), width)
        }
        (None, None) => run.event.to_string(),
    };
    line.add(Role::Muted, format!("  {name}"));

    if !message.is_empty() {
        let role = if run.unheard.is_some() {
            Role::Muted
        } else {
            Role::Plain
        };
        line.add(Role::Muted, ": ");
        line.add(role, shown(message, MAX_TEXT_LENGTH, privacy));
    }
    line
}

/// Masking comes before cutting, since half of a secret would not be recognised.
fn shown(text: &str, most: usize, privacy: Option<&Privacy>) -> String {
    match privacy {
        Some(privacy) => words::brief(&privacy.mask_around(text, 0), most),
        None => words::brief(text, most),
    }
}
