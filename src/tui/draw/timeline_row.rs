//! The text of one row of the timeline: its change, its verdict, its number and its event.

use crate::base::words;
use crate::protocol::{Body, CallStatus, Event, EventKind};
use crate::replay::NoVerdict;
use crate::replay::Recording;
use crate::replay::diff::Change;
use crate::report::replay::{actor, glyph};
use crate::report::{Line, Role, cut, pad};
use crate::review::acts;
use crate::styled;
use crate::tui::privacy::Privacy;
use crate::tui::view::{Row, View};

const VERDICT_WIDTH: usize = 9;
const MAX_ACTOR_WIDTH: usize = 18;
/// More than any pane has room for, and few enough to be quick.
const MAX_TEXT_LENGTH: usize = 300;
/// A firing command that starts later than this in its line is shown from its own start.
const MAX_LEAD: usize = 10;

pub fn line(view: &View, row: &Row, number_width: usize, privacy: Option<&Privacy>) -> Line {
    let number = row
        .number
        .map(|number| number.to_string())
        .unwrap_or_default();
    change_sign(row.change)
        .then(verdict(row))
        .then(mark_sign(row))
        .then(styled!(Muted => format!("{number:>number_width$} ")))
        .then(event_text(view, row, privacy))
}

/// How the edit has changed the row: the rule now fires, no longer does, or does something else.
fn change_sign(change: Option<Change>) -> Line {
    match change {
        Some(Change::Caught) => styled!(Added => "+ "),
        Some(Change::Released) => styled!(Removed => "- "),
        Some(Change::Changed) => styled!(Warn => "~ "),
        None => styled!(Plain => "  "),
    }
}

/// The verdict of the rule in the editor (`own`), unless it contradicts the user's mark
/// (`should_fire`). With neither, another rule's verdict is shown in brackets.
fn verdict(row: &Row) -> Line {
    if let (None, Some(why)) = (row.own, row.undecided) {
        let word = match why {
            NoVerdict::Unknown(_) => "unknown",
            NoVerdict::NotRun => "not run",
            NoVerdict::NotEnforced => "skipped",
        };
        return verdict_cell(Role::Warn, '·', word);
    }

    match (row.own, row.should_fire, row.other) {
        (_, Some(false), _) if row.conduct.acts() => verdict_cell(Role::Wrong, '≠', "wrong"),
        (_, Some(true), _) if !row.conduct.acts() => verdict_cell(Role::Wrong, '○', "missed"),
        (Some(verdict), _, _) => verdict_cell(Role::of(verdict), glyph(verdict), verdict.name()),
        (None, None, Some(other)) => {
            styled!(Muted => pad(&format!("({})", other.verdict.name()), VERDICT_WIDTH))
        }
        (None, _, _) if row.change.is_some() => verdict_cell(Role::Muted, '·', "pass"),
        (None, _, _) => verdict_cell(Role::Muted, '·', ""),
    }
}

fn verdict_cell(role: Role, glyph: char, word: &str) -> Line {
    styled!(role => pad(&format!("{glyph} {word}"), VERDICT_WIDTH))
}

/// A tick if the rule does what the user has marked as right, and a question mark for a firing that
/// looks wrong and has no mark yet.
fn mark_sign(row: &Row) -> Line {
    match row.should_fire {
        _ if row.own.is_none() && row.undecided.is_some() => styled!(Plain => "  "),
        Some(should_fire) if should_fire == row.conduct.acts() => styled!(Good => "✓ "),
        None if row.is_suspect => styled!(Wrong => "? "),
        Some(_) | None => styled!(Plain => "  "),
    }
}

fn event_text(view: &View, row: &Row, privacy: Option<&Privacy>) -> Line {
    let recording = view.recording(row.at().recording);
    let event = &recording.step(row.step).event;
    // Among all sessions, each one's start is its heading.
    if event.kind == EventKind::SessionStart && row.step == 0 && view.request.session.is_none() {
        let session = &recording.session;
        let date = format!(" {}", session.date());
        return styled!(Border => "── ", Strong => &session.title, Muted => date);
    }

    let (actor_role, text_role) = roles(event);
    let actor = cut(actor(recording, row.step), MAX_ACTOR_WIDTH);
    let mut line = styled!(Border => nesting(event), actor_role => format!("{actor:<5} "));
    if let Some(call) = event.call()
        && call.status != CallStatus::Ok
    {
        line.add(Role::Warn, format!("{}: ", call.status.name()));
    }

    // Of a long line, the command that fired is the part worth the room.
    let mut summary = recording.summary(row.step);
    let start = start_of_firing_command(view, row, recording);
    if let Some(privacy) = privacy {
        // What gives a secret away may stand in a part that is not shown.
        summary = privacy.mask_around(&summary, start.unwrap_or(0));
    }
    let mut text = summary.as_str();
    if let Some(start) = start
        && start > MAX_LEAD
        && let Some(from_command) = summary.get(start..)
    {
        line.add(Role::Muted, "… ");
        text = from_command;
    }
    line.add(text_role, words::brief(text, MAX_TEXT_LENGTH));
    line
}

/// The line that ties a subagent's rows together.
fn nesting(event: &Event) -> &'static str {
    if event.context.agent.is_none() {
        ""
    } else if event.kind == EventKind::SubagentStop {
        "└ "
    } else {
        "├ "
    }
}

/// The looks of who acts, and of what they do.
fn roles(event: &Event) -> (Role, Role) {
    match &event.body {
        Body::Call(_) => (Role::Strong, Role::Plain),
        Body::Prompt(_) if event.person_prompt().is_some() => (Role::Accent, Role::Prompt),
        Body::Source(_) => (Role::Rewrite, Role::Rewrite),
        _ => (Role::Muted, Role::Muted),
    }
}

/// Where in its command line the command starts that the rule in the editor fires on.
fn start_of_firing_command(view: &View, row: &Row, recording: &Recording) -> Option<usize> {
    if row.own.is_none() || recording.step(row.step).event.call().is_none() {
        return None;
    }
    let rule = &view.request.subject()?.rule;
    let (_, command) = acts::act(rule, &recording.facts(row.step)).command?;
    Some(command.span.start)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::protocol::Verdict;
    use crate::replay::check::Conduct;

    fn check(own: Option<Verdict>, should_fire: Option<bool>, expected: &str) {
        let mut row = Row::default();
        row.own = own;
        if own == Some(Verdict::Block) {
            row.conduct = Conduct::Fires;
        }
        row.should_fire = should_fire;
        assert_eq!(
            verdict(&row).then(mark_sign(&row)).plain().trim_end(),
            expected
        );
    }

    #[test]
    fn a_row_without_a_verdict_does_not_look_like_a_pass() {
        let mut row = Row::default();
        row.undecided = Some(NoVerdict::Unknown(crate::rule::Unknown::Branch));
        row.should_fire = Some(false);
        let shown = verdict(&row).then(mark_sign(&row));
        assert_eq!(shown.plain().trim_end(), "· unknown");
    }

    #[test]
    fn a_verdict_is_shown_against_its_mark() {
        check(None, None, "·");
        check(None, Some(false), "·        ✓");
        check(None, Some(true), "○ missed");
        check(Some(Verdict::Block), Some(false), "≠ wrong");
        check(Some(Verdict::Error), Some(true), "○ missed");
    }
}
