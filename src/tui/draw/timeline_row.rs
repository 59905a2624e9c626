//! The text of one row of the timeline: its change, its verdict, its number and its event.

use super::story_row::{self, RowLook};
use super::timeline_columns::TimelineColumns;
use crate::protocol::{Body, CallStatus, Event, EventKind};
use crate::replay::NoVerdict;
use crate::replay::diff::Change;
use crate::report::replay::{actor, glyph, matched_start};
use crate::report::{Line, Role, cut, pad};
use crate::styled;
use crate::tui::view::{Row, RowPart, View};

const VERDICT_WIDTH: usize = 9;
const MAX_ACTOR_WIDTH: usize = 18;

pub fn line(view: &View, row: &Row, columns: TimelineColumns, look: RowLook) -> Line {
    let mut line = Line::default();
    if columns.has_verdicts && row.part == RowPart::Event {
        line = change_sign(row.change)
            .then(verdict(row))
            .then(mark_sign(row));
    } else if columns.has_verdicts {
        line.add(Role::Plain, " ".repeat(2 + VERDICT_WIDTH + 2));
    }
    let number = row.number.map(|number| number.to_string());
    let width = columns.number_width;
    line.add(
        Role::Muted,
        format!("{:>width$} ", number.unwrap_or_default()),
    );

    let recording = view.recording(row.at().recording);
    let event = &recording.step(row.step).event;
    if let Some(parent) = view.request.sessions[row.at().recording].parent_to_show(event) {
        line.add(Role::Muted, format!("#{parent}"));
    }
    if row.part == RowPart::Event {
        return line.then(event_text(view, row, look));
    }
    if event.context.agent.is_some() {
        line.add(Role::Border, "│ ");
    }
    line.then(match row.hook_run(recording) {
        Some(run) => story_row::hook_run(run, &view.request.own_rules, look),
        None => story_row::model_text(&row.text(recording), look),
    })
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

fn event_text(view: &View, row: &Row, look: RowLook) -> Line {
    let recording = view.recording(row.at().recording);
    let event = &recording.step(row.step).event;
    let (actor_role, text_role) = roles(event);
    let actor = cut(actor(recording, row.step), MAX_ACTOR_WIDTH);
    let mut line = styled!(Border => nesting(event), actor_role => format!("{actor:<5} "));
    if let Some(call) = event.call()
        && call.status != CallStatus::Ok
    {
        line.add(Role::Warn, format!("{}: ", call.status.name()));
    }

    // Of a long line, the command that fired is the part worth the room.
    let start = match view.request.subject() {
        Some(subject) if row.own.is_some() => matched_start(&subject.rule, recording, row.step),
        _ => 0,
    };
    line.then(story_row::excerpt(
        &recording.summary(row.step),
        start,
        text_role,
        look,
    ))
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
