//! The text of the timeline's rows that are no event: a heading, the model's text, a hook's run.

use crate::activity::OwnRules;
use crate::base::path;
use crate::base::words::{self, duration};
use crate::replay::Recording;
use crate::report::{self, Line, Role};
use crate::styled;
use crate::transcript::HookRun;
use crate::tui::privacy::Privacy;
use crate::tui::view::find_words;

/// More than any pane has room for, and few enough to be quick.
const MAX_TEXT_LENGTH: usize = 300;
/// How many bytes are shown before the words that were looked for.
const BEFORE_WORDS: usize = 12;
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

pub fn model_text(text: &str, look: RowLook) -> Line {
    styled!(Muted => "» ").then(excerpt(text, 0, Role::Muted, look))
}

/// What all rows of a frame are drawn with.
#[derive(Clone, Copy)]
pub struct RowLook<'a> {
    pub privacy: Option<&'a Privacy>,
    /// The words of the filter, or else of the search.
    pub words: &'a str,
}

/// The text on one line: from shortly before the words that were looked for, or else from `start`.
pub fn excerpt(text: &str, start: usize, role: Role, look: RowLook) -> Line {
    let found = find_words(text, look.words);
    let start = match &found {
        Some(found) if found.start > 2 * BEFORE_WORDS => {
            text.floor_char_boundary(found.start - BEFORE_WORDS)
        }
        Some(_) => 0,
        None => start,
    };
    // What gives a secret away may stand in a part that is not shown.
    let masked = look.privacy.map(|privacy| privacy.mask_around(text, start));
    let text = masked.as_deref().unwrap_or(text);
    let shown = words::brief(text.get(start..).unwrap_or(text), MAX_TEXT_LENGTH);

    let lead = styled!(Muted => if start > 0 { "… " } else { "" });
    let found = find_words(&shown, look.words).unwrap_or_default();
    lead.then(styled!(role => &shown[..found.start], Match => &shown[found.clone()], role => &shown[found.end..]))
}

pub fn hook_run(run: &HookRun, own: &OwnRules, look: RowLook) -> Line {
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
            // Masking comes before cutting, since half of a secret would not be recognised.
            let masked = look.privacy.map(|privacy| privacy.mask_around(command, 0));
            let name = report::activity::without_folders(masked.as_deref().unwrap_or(command));
            report::activity::command_name(&name, width)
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
        line = line.then(excerpt(message, 0, role, look));
    }
    line
}
