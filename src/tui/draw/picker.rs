//! The list of sessions.
//!
//! A session's *depth* is the number of tokens in the model's context. A *suspect* is a firing that
//! looks wrong.

use std::collections::BTreeSet;

use ratatui::layout::{Constraint, Layout};

use super::paint::{BorderTitles, FrameStyle, Painter, keep_in_view, row};
use super::{EMPTY_PANE_MARGIN, below, picker_preview, selection_sign, wrapped_text};
use crate::base::path;
use crate::base::words::{count, number};
use crate::report::{Line, Role, pad};
use crate::styled;
use crate::transcript::{Search, Session};
use crate::tui::App;
use crate::tui::layout::WIDE;
use crate::tui::state::{DrawnLayout, PickerRow};

const MIN_HEIGHT_FOR_PREVIEW: u16 = 18;
const MIN_WIDTH_FOR_DATE: u16 = 70;

const DATE_WIDTH: usize = 18;
const PROJECT_WIDTH: usize = 15;
/// The selection's sign, the three counts, and a free cell at the right edge.
const ALWAYS_TAKEN: usize = 28;

const SPARK_CELLS: usize = 12;
const SPARK_LEVELS: [char; 8] = ['▁', '▂', '▃', '▄', '▅', '▆', '▇', '█'];
/// The depth that fills a cell of the sparkline.
const FULL_DEPTH: u32 = 160_000;
/// A cell looks at no more steps than this, so that a huge session is drawn as fast as any.
const STEPS_PER_CELL: usize = 64;

pub fn draw(app: &App, painter: &mut Painter, drawn: &mut DrawnLayout) {
    let body = drawn.areas.body;
    let rows = app.picker().rows(app.sessions().loaded());
    let has_preview = !rows.is_empty() && body.height >= MIN_HEIGHT_FOR_PREVIEW;
    let preview_height = if has_preview { body.height / 3 + 1 } else { 0 };
    let [pane, preview] =
        Layout::vertical([Constraint::Fill(1), Constraint::Length(preview_height)]).areas(body);
    if has_preview && let Some(selected) = rows.get(app.picker().cursor().selected) {
        picker_preview::draw(app, *selected, painter, preview);
    }

    let inside = painter.frame(
        pane,
        FrameStyle::Focused,
        titles(app.picker().query(), &rows),
    );
    if rows.is_empty() {
        wrapped_text(
            painter,
            inside.inner(EMPTY_PANE_MARGIN),
            &why_no_sessions(app),
        );
        return;
    }
    painter.line(
        row(inside, 0),
        &PickerCells::headings().line(" ", inside.width),
    );

    let list = below(inside, 1);
    let mut cursor = app.picker().cursor();
    cursor.selected = cursor.selected.min(rows.len() - 1);
    keep_in_view(
        &mut cursor.top,
        cursor.selected,
        rows.len(),
        list.height.into(),
    );
    for (index, listed) in rows
        .iter()
        .enumerate()
        .skip(cursor.top)
        .take(list.height.into())
    {
        let area = row(list, index - cursor.top);
        let sign = selection_sign(index, cursor.selected);
        painter.line(area, &PickerCells::of(app, *listed).line(sign, list.width));
        if index == cursor.selected {
            painter.select(area);
        }
    }
    drawn.picker = Some(cursor);
    drawn.areas.list = list;
}

fn titles(query: &str, rows: &[PickerRow]) -> BorderTitles {
    let sessions = count(
        rows.iter().filter_map(|row| row.session()).count(),
        "session",
    );
    let right = if query.is_empty() {
        styled!(Muted => sessions)
    } else {
        styled!(Match => format!("/{query}"), Muted => format!(" {sessions}"))
    };
    BorderTitles {
        left: styled!(Strong => "Sessions"),
        right,
        ..BorderTitles::default()
    }
}

#[derive(Clone, Copy, Default, PartialEq)]
enum PickerLineKind {
    Headings,
    AllSessions,
    #[default]
    Session,
}

/// The texts of one line of the table.
#[derive(Default)]
struct PickerCells {
    kind: PickerLineKind,
    date: String,
    project: String,
    title: String,
    depth: String,
    calls: String,
    firings: String,
    suspects: String,
}

impl PickerCells {
    fn headings() -> Self {
        Self {
            kind: PickerLineKind::Headings,
            date: "date".into(),
            project: "project".into(),
            title: "title".into(),
            depth: "depth".into(),
            calls: "calls".into(),
            firings: "firings".into(),
            suspects: "suspects".into(),
        }
    }

    fn of(app: &App, row: PickerRow) -> Self {
        let loaded = app.sessions().loaded();
        let range = row.sessions(loaded.len());
        // The view can lag behind the sessions that have been read.
        let counts = app.view().counts.iter().take(range.end).skip(range.start);
        let totals = Self {
            calls: number(loaded[range].iter().map(|session| session.calls).sum()),
            firings: number_unless_zero(counts.clone().map(|counts| counts.firings).sum()),
            suspects: number_unless_zero(counts.map(|counts| counts.suspects).sum()),
            ..Self::default()
        };

        let PickerRow::Session(index) = row else {
            return Self {
                kind: PickerLineKind::AllSessions,
                title: "All sessions".into(),
                ..totals
            };
        };
        let session = &loaded[index].recording.session;
        Self {
            date: session.date(),
            project: path::name(&session.root).into(),
            title: session.title.clone(),
            depth: sparkline(session),
            ..totals
        }
    }

    /// A narrow table does without the project and the depth, and then without the date.
    fn line(&self, sign: &str, width: u16) -> Line {
        let mut title_width = usize::from(width).saturating_sub(ALWAYS_TAKEN);
        let mut line = styled!(Accent => format!("{sign} "));
        if width >= MIN_WIDTH_FOR_DATE {
            line.add(Role::Muted, pad(&self.date, DATE_WIDTH));
            title_width -= DATE_WIDTH;
        }

        let title_role = match self.kind {
            PickerLineKind::Headings => Role::Muted,
            PickerLineKind::AllSessions => Role::Strong,
            PickerLineKind::Session => Role::Plain,
        };
        if width >= WIDE {
            title_width -= (PROJECT_WIDTH + 1) + (2 + SPARK_CELLS);
            line.add(
                self.role(Role::Prompt),
                pad(&self.project, PROJECT_WIDTH) + " ",
            );
            line.add(title_role, pad(&self.title, title_width));
            line.add(
                self.role(Role::Border),
                format!("  {}", pad(&self.depth, SPARK_CELLS)),
            );
        } else {
            line.add(title_role, pad(&self.title, title_width));
        }

        line.add(self.role(Role::Plain), format!("{:>8}", self.calls));
        line.add(self.role(Role::Block), format!("{:>8}", self.firings));
        line.add(self.role(Role::Suspect), format!("{:>9}", self.suspects));
        line
    }

    /// Headings are all muted, whatever their column's own look is.
    fn role(&self, of_column: Role) -> Role {
        if self.kind == PickerLineKind::Headings {
            Role::Muted
        } else {
            of_column
        }
    }
}

fn number_unless_zero(count: usize) -> String {
    if count == 0 {
        String::new()
    } else {
        number(count)
    }
}

/// The session's context depth from start to end.
fn sparkline(session: &Session) -> String {
    let steps = &session.steps;
    let sampled = (steps.len() / SPARK_CELLS).clamp(1, STEPS_PER_CELL);
    (0..SPARK_CELLS.min(steps.len()))
        .map(|cell| {
            let stretch = steps
                .iter()
                .skip(cell * steps.len() / SPARK_CELLS)
                .take(sampled);
            spark_level(stretch.map(|step| step.tokens).max().unwrap_or(0))
        })
        .collect()
}

fn spark_level(depth: u32) -> char {
    let below_full = depth.min(FULL_DEPTH - 1) as usize;
    SPARK_LEVELS[below_full * SPARK_LEVELS.len() / FULL_DEPTH as usize]
}

fn why_no_sessions(app: &App) -> Vec<Line> {
    let sessions = app.sessions();
    if sessions.is_loading() {
        return vec![styled!(Muted => "Looking for sessions…")];
    }
    if !app.picker().query().is_empty() {
        return vec![styled!(Plain => "No session has such a title.")];
    }

    let mut lines = vec![styled!(Strong => "There are no sessions here yet.")];
    let skipped_files = sessions.skipped().filter(|skipped| skipped.line.is_none());
    let reasons: BTreeSet<&String> = skipped_files.map(|skipped| &skipped.why).collect();
    for reason in reasons {
        lines.push(styled!(Warn => format!("Skipped: {reason}")));
    }
    lines.push(Line::default());
    lines.push(styled!(Plain => "dryhook looked in"));
    for root in sessions.roots() {
        lines.push(styled!(Muted => format!("  {}", app.places().show(root))));
    }
    lines.push(Line::default());
    if !matches!(sessions.search(), Search::All) {
        lines.push(styled!(Accent => "  A  ", Plain => "lists the sessions of every project"));
    }
    lines.push(styled!(Accent => "  d  ", Plain => "opens the demo"));
    lines
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_table_fills_every_width_but_for_one_cell() {
        for width in [34, 69, 70, 99, 100, 200] {
            let line = PickerCells::headings().line(" ", width);
            assert_eq!(line.width(), usize::from(width) - 1);
        }
    }

    #[test]
    fn a_spark_rises_with_the_depth_until_it_is_full() {
        for (depth, expected) in [(0, '▁'), (80_000, '▅'), (160_000, '█'), (u32::MAX, '█')]
        {
            assert_eq!(spark_level(depth), expected);
        }
    }
}
