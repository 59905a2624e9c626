//! The rule's text, highlighted, with the events left after each condition.

use ratatui::layout::{Margin, Position, Rect};
use ratatui::style::{Modifier, Style};
use ratatui::widgets::Widget;
use similar::{DiffTag, TextDiff};

use super::paint::{BorderTitles, FrameStyle, Painter, row};
use crate::base::files;
use crate::base::words::number;
use crate::replay::check::TestResult;
use crate::report::{Line, Role, pad};
use crate::rule::Problem;
use crate::styled;
use crate::tui::App;
use crate::tui::buffer::Buffer;
use crate::tui::entry::Entry;
use crate::tui::layout::Pane;

/// A change sign and the line number.
pub const EDITOR_GUTTER: u16 = 5;

pub fn draw(app: &mut App, painter: &mut Painter, pane: Rect) {
    if pane.is_empty() {
        return;
    }
    let has_focus = app.focus == Pane::Editor && app.overlay.is_none();
    let Some(entry) = app.entry() else {
        let inside = painter.frame(
            pane,
            FrameStyle::Unfocused,
            BorderTitles {
                left: styled!(Accent => "2 ", Strong => "Rule"),
                right: styled!(Muted => "empty"),
                ..BorderTitles::default()
            },
        );
        let ways = [
            ("c", "from the selected row"),
            ("t", "from a template"),
            ("I", "from your CLAUDE.md"),
            ("H", "or replay the hooks that you have"),
        ];
        let mut lines = vec![
            styled!(Plain => "There is no rule yet. Start one:"),
            Line::default(),
        ];
        lines.extend(ways.map(|(key, way)| styled!(Accent => format!("  {key}  "), Plain => way)));
        painter.paragraph(inside.inner(Margin::new(2, 1)), &lines, &mut 0);
        return;
    };
    let shows_toml = entry.toml.is_some() && !entry.shows_script;
    let warning = entry
        .subject
        .as_ref()
        .and_then(|subject| subject.rule.warnings.first());
    let problem = entry
        .problem
        .as_ref()
        .map(|problem| (Role::Bad, problem))
        .or(warning.map(|warning| (Role::Warn, warning)))
        .filter(|_| shows_toml);
    let inside = painter.frame(
        pane,
        FrameStyle::of(Pane::Editor, app.focus),
        titles(app, entry, problem),
    );
    let notes = notes(app, entry, problem);
    let Some(buffer) = entry.buffer() else {
        painter.paragraph(inside.inner(Margin::new(1, 0)), &notes, &mut 0);
        return;
    };
    let note_rows = notes
        .iter()
        .map(|note| (note.width() + 4).div_ceil(inside.width.max(3) as usize - 2))
        .sum::<usize>()
        .min(3)
        .min(inside.height as usize / 2) as u16;
    let margins = if shows_toml {
        margins(app, entry, buffer)
    } else {
        Vec::new()
    };
    let margin_width = margins
        .iter()
        .map(|(_, line)| line.width() as u16 + 1)
        .max()
        .unwrap_or(0)
        .max(if shows_toml { 4 } else { 0 });
    let rows = Rect {
        height: inside.height - note_rows,
        ..inside
    };
    let text = Rect {
        x: rows.x + EDITOR_GUTTER,
        width: rows.width.saturating_sub(EDITOR_GUTTER + margin_width),
        ..rows
    };
    painter.paragraph(
        Rect {
            y: rows.bottom(),
            height: note_rows,
            ..inside
        }
        .inner(Margin::new(1, 0)),
        &notes,
        &mut 0,
    );
    let marked = problem.map(|(role, problem)| {
        (
            role,
            [problem.span.start, problem.span.end].map(|at| files::position(&buffer.text(), at)),
        )
    });
    let (completions, picked) = (app.completions(), app.completion);
    let Some(buffer) = app.entries.get_mut(app.current).and_then(Entry::buffer_mut) else {
        return;
    };
    buffer.area.set_cursor_style(if has_focus {
        Style::new().reversed()
    } else {
        Style::new()
    });
    buffer
        .area
        .set_selection_style(painter.theme.style(Role::Selection));
    buffer.area.render(text, painter.buffer);
    let cursor = paint_rows(buffer, painter, rows, text, &margins, marked);
    if let Some(cursor) = cursor.filter(|_| has_focus && !completions.is_empty()) {
        let screen = painter.buffer.area;
        let width = completions
            .iter()
            .map(|c| c.word.len() + c.about.len() + 4)
            .max()
            .unwrap_or(0)
            .min(64)
            .min(screen.width.into()) as u16;
        let list = Rect {
            x: cursor.x.min(screen.width - width),
            y: cursor.y + 1,
            width,
            height: completions.len() as u16,
        }
        .intersection(screen);
        painter.clear(list);
        for (index, completion) in completions.iter().enumerate() {
            let sign = if picked == Some(index) { ">" } else { " " };
            painter.line(
                row(list, index),
                &styled!(Accent => sign, Strong => format!("{}  ", completion.word), Muted => completion.about),
            );
        }
        painter.select(row(list, picked.unwrap_or(0)));
    }
}

fn titles(app: &App, entry: &Entry, problem: Option<(Role, &Problem)>) -> BorderTitles {
    let name = entry
        .buffer()
        .and_then(|buffer| buffer.path.file_name())
        .map_or(entry.id.as_str().into(), |name| name.to_string_lossy());
    let is_unsaved = entry.buffer().is_some_and(Buffer::is_unsaved);
    let right = match problem {
        Some((Role::Bad, _)) => styled!(Bad => "✗ invalid"),
        _ if app.is_replaying() => styled!(Muted => "checking"),
        Some(_) => styled!(Warn => "▲ warning"),
        None if entry.subject.is_none() => styled!(Warn => "not replayed"),
        None if entry.hook.is_some() || entry.shows_script => styled!(Muted => "replays on save"),
        None => styled!(Good => "✓ valid"),
    };
    let cursor = entry
        .buffer()
        .filter(|_| app.focus == Pane::Editor)
        .map(|buffer| buffer.area.cursor());
    let place = cursor.map_or(
        format!("← {} of {} →", app.current + 1, app.entries.len()),
        |cursor| format!("{}:{}", cursor.0 + 1, cursor.1 + 1),
    );
    BorderTitles {
        left: styled!(Accent => "2 ", Strong => name, Warn => if is_unsaved { " [unsaved]" } else { "" }),
        right,
        bottom_left: styled!(Muted => app.standing(entry)),
        bottom_right: styled!(Muted => place),
    }
}

/// What is said below the text.
fn notes(app: &App, entry: &Entry, problem: Option<(Role, &Problem)>) -> Vec<Line> {
    if let Some((role, problem)) = problem {
        let line = files::position(
            &entry.buffer().map(Buffer::text).unwrap_or_default(),
            problem.span.start,
        )
        .0;
        return vec![styled!(role => format!("line {line}: {}", problem.sentence()))];
    }
    let mut notes = Vec::new();
    if let Some(hook) = entry.hook.as_ref().filter(|_| entry.script.is_none()) {
        notes.push(styled!(Strong => format!("{} ", hook.kind), Plain => hook.handler.line()));
        notes.extend(
            hook.obstacle()
                .map(|obstacle| styled!(Warn => format!("Not replayed: {obstacle}."))),
        );
    }
    let view = &app.view;
    if let Some((index, subject)) = view
        .request
        .current
        .zip(view.request.subject())
        .filter(|_| app.loading.is_none())
    {
        let elsewhere = view.firings_everywhere[index];
        let remark =
            view.tallies[index]
                .remark(&subject.rule)
                .map(|remark| match view.request.session {
                    Some(_) if view.tallies[index].totals.firings() == 0 && elsewhere > 0 => {
                        format!(
                            "no firing here, {} in other sessions (A)",
                            number(elsewhere)
                        )
                    }
                    _ => remark,
                });
        notes.extend(remark.map(|remark| styled!(Warn => remark)));
        if view.tallies[index].totals.not_run() > 0 && app.running.is_none() {
            notes.push(
                styled!(Warn => "The script has not run. ", Accent => "!", Muted => " runs it."),
            );
        }
    }
    notes
}

/// What stands to the right of a line, by its index: the events left, or a test's result.
fn margins(app: &App, entry: &Entry, buffer: &Buffer) -> Vec<(usize, Line)> {
    let view = &app.view;
    let Some((index, subject)) = view
        .request
        .current
        .zip(view.request.subject())
        .filter(|(_, subject)| subject.rule.id == entry.id)
    else {
        return Vec::new();
    };
    // Counts belong to the lines of the text that they were made for.
    if subject.text.split('\n').count() != buffer.area.lines().len() {
        return Vec::new();
    }
    let (totals, line_of) = (&view.tallies[index].totals, |offset| {
        files::position(&subject.text, offset).0 - 1
    });
    let role = |left: usize| {
        if left == 0 && entry.problem.is_none() {
            Role::Warn
        } else {
            Role::Muted
        }
    };
    let stages = subject
        .rule
        .stages
        .iter()
        .zip(totals.left)
        .map(|(stage, left)| {
            (
                line_of(stage.span.start),
                styled!(role(left) => number(left)),
            )
        });
    let tests = subject
        .rule
        .tests
        .iter()
        .zip(&view.tests[index])
        .map(|(test, result)| {
            let sign = match result {
                TestResult::Passed => styled!(Good => "✓"),
                TestResult::Failed => styled!(Bad => "✗"),
                TestResult::Skipped => styled!(Muted => "-"),
            };
            (line_of(test.span.start), sign)
        });
    stages.chain(tests).collect()
}

/// The first and the last place, as line and column from 1, of a stretch to underline.
type Marked = Option<(Role, [(usize, usize); 2])>;

/// Colours what the widget drew, and fills the gutters. Returns the cursor's cell.
fn paint_rows(
    buffer: &Buffer,
    painter: &mut Painter,
    rows: Rect,
    text: Rect,
    margins: &[(usize, Line)],
    marked: Marked,
) -> Option<Position> {
    let (area, own) = (&buffer.area, buffer.text());
    let diff = TextDiff::from_lines(buffer.saved.as_deref().unwrap_or_default(), &own);
    let sign = |line: usize| match diff
        .ops()
        .iter()
        .find(|op| {
            op.new_range().contains(&line)
                || (op.tag() == DiffTag::Delete && op.new_range().start == line)
        })
        .map(|op| op.tag())
    {
        Some(DiffTag::Insert) => styled!(Added => "+"),
        Some(DiffTag::Replace) => styled!(Warn => "~"),
        Some(DiffTag::Delete) => styled!(Removed => "-"),
        _ => styled!(Plain => " "),
    };
    let (top, mut cursor) = (usize::from(area.scroll_offset().0), None);
    for y in 0..usize::from(rows.height) {
        let start = area.screen_to_data(top + y, 0);
        if y > 0 && start == area.screen_to_data(top + y - 1, 0) {
            break;
        }
        if start.1 == 0 {
            let gutter =
                sign(start.0).then(styled!(Border => pad(&format!("{:>3}", start.0 + 1), 4)));
            let margin = margins
                .iter()
                .rfind(|(line, _)| *line == start.0)
                .map(|(_, margin)| margin.clone());
            painter.split(row(rows, y), &gutter, &margin.unwrap_or_default());
        }
        for x in 0..text.width {
            let (at, position) = (
                area.screen_to_data(top + y, x.into()),
                Position::new(text.x + x, text.y + y as u16),
            );
            cursor = cursor.or((at == area.cursor()).then_some(position));
            let Some(cell) = painter
                .buffer
                .cell_mut(position)
                .filter(|cell| cell.symbol() != " ")
            else {
                continue;
            };
            let role = buffer
                .roles
                .get(at.0)
                .and_then(|roles| roles.get(at.1).or(roles.last()))
                .copied();
            cell.set_style(
                match marked.filter(|(_, [from, to])| (*from..*to).contains(&(at.0 + 1, at.1 + 1)))
                {
                    Some((role, _)) => painter.theme.style(role).add_modifier(Modifier::UNDERLINED),
                    None => painter.theme.style(role.unwrap_or(Role::Plain)),
                },
            );
        }
    }
    cursor
}
