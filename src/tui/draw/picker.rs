//! The list of sessions.

use std::collections::BTreeMap;

use ratatui::layout::{Constraint, Layout, Margin, Rect};

use super::paint::{BorderTitles, FrameStyle, Painter, keep_in_view, row};
use crate::base::path;
use crate::base::words::{brief, count, number};
use crate::replay::Recording;
use crate::report::replay::glyph;
use crate::report::{Line, Role, pad};
use crate::styled;
use crate::transcript::Search;
use crate::tui::App;
use crate::tui::entry::Subject;
use crate::tui::layout::WIDE;

const SPARK_CELLS: usize = 12;
const LEVELS: [char; 8] = ['▁', '▂', '▃', '▄', '▅', '▆', '▇', '█'];
/// The depth that fills a cell of the sparkline.
const FULL_DEPTH: u32 = 160_000;

pub fn draw(app: &mut App, painter: &mut Painter, pane: Rect) {
    let rows = app.picker_rows();
    let sessions = rows.iter().flatten().count();
    let right = match app.picker.query.as_str() {
        "" => styled!(Muted => count(sessions, "session")),
        query => {
            styled!(Match => format!("/{query}"), Muted => format!(" {}", count(sessions, "session")))
        }
    };
    let preview_rows = if rows.is_empty() || pane.height < 18 {
        0
    } else {
        pane.height / 3 + 1
    };
    let [pane, below] =
        Layout::vertical([Constraint::Fill(1), Constraint::Length(preview_rows)]).areas(pane);
    if let Some(listed) = rows.get(app.picker.selected).filter(|_| preview_rows > 0) {
        preview(app, *listed, painter, below);
    }
    let inside = painter.frame(
        pane,
        FrameStyle::Focused,
        BorderTitles {
            left: styled!(Strong => "Sessions"),
            right,
            ..BorderTitles::default()
        },
    );
    if rows.is_empty() {
        painter.paragraph(inside.inner(Margin::new(2, 1)), &nothing_found(app), &mut 0);
        return;
    }
    let (is_wide, list) = (
        inside.width >= WIDE,
        Rect {
            y: inside.y + 1,
            height: inside.height.saturating_sub(1),
            ..inside
        },
    );
    let has_date = inside.width >= 70;
    let title_width = usize::from(inside.width).saturating_sub(if is_wide {
        76
    } else if has_date {
        46
    } else {
        28
    });
    let line = |role, [sign, date, project, title, spark, calls, firings, suspects]: [&str; 8]| {
        let or = |own| if role == Role::Muted { role } else { own };
        styled!(
            Accent => format!("{sign} "),
            Muted => if has_date { pad(date, 18) } else { String::new() },
            or(Role::Prompt) => if is_wide { pad(project, 15) + " " } else { String::new() },
            role => pad(title, title_width),
            or(Role::Border) => if is_wide { format!("  {}", pad(spark, SPARK_CELLS)) } else { String::new() },
            or(Role::Plain) => format!("{calls:>8}"),
            or(Role::Block) => format!("{firings:>8}"),
            or(Role::Suspect) => format!("{suspects:>9}"),
        )
    };
    painter.line(
        row(inside, 0),
        &line(
            Role::Muted,
            [
                " ", "date", "project", "title", "depth", "calls", "firings", "suspects",
            ],
        ),
    );
    app.picker.selected = app.picker.selected.min(rows.len() - 1);
    keep_in_view(
        &mut app.picker.top,
        app.picker.selected,
        rows.len(),
        list.height.into(),
    );
    app.areas.list = list;
    for (index, listed) in rows
        .iter()
        .enumerate()
        .skip(app.picker.top)
        .take(list.height.into())
    {
        let range = listed.map_or(0..app.loaded.len(), |one| one..one + 1);
        let counts = app.view.counts.iter().take(range.end).skip(range.start);
        let (firings, suspects) = counts.fold((0, 0), |sum, count| {
            (sum.0 + count.firings, sum.1 + count.suspects)
        });
        let calls = number(app.loaded[range].iter().map(|loaded| loaded.calls).sum());
        let [firings, suspects] =
            [firings, suspects].map(|n| if n == 0 { String::new() } else { number(n) });
        let (sign, area) = (
            if index == app.picker.selected {
                ">"
            } else {
                " "
            },
            row(list, index - app.picker.top),
        );
        painter.line(
            area,
            &match listed.map(|one| &*app.loaded[one].recording) {
                None => line(
                    Role::Strong,
                    [
                        sign,
                        "",
                        "",
                        "All sessions",
                        "",
                        &calls,
                        &firings,
                        &suspects,
                    ],
                ),
                Some(recording @ Recording { session, .. }) => line(
                    Role::Plain,
                    [
                        sign,
                        &session.date(),
                        path::name(&session.root),
                        &session.title,
                        &spark(recording),
                        &calls,
                        &firings,
                        &suspects,
                    ],
                ),
            },
        );
        if index == app.picker.selected {
            painter.select(area);
        }
    }
}

/// What was asked in the selected session, and what each rule does to it.
fn preview(app: &App, session: Option<usize>, painter: &mut Painter, area: Rect) {
    let [left, right] = Layout::horizontal([Constraint::Fill(1); 2]).areas(area);
    let range = session.map_or(0..app.loaded.len(), |one| one..one + 1);
    let steps = app.loaded[range.clone()]
        .iter()
        .rev()
        .flat_map(|loaded| &loaded.recording.session.steps);
    let prompts = steps
        .filter_map(|step| step.event.person_prompt())
        .map(|text| styled!(Muted => "› ", Prompt => brief(text, 200)));
    let view = &app.view;
    let of_rule = |(index, subject): (usize, &Subject)| {
        let results = view
            .results
            .iter()
            .enumerate()
            .take(range.end)
            .skip(range.start);
        let mut verdicts = BTreeMap::new();
        for (firing, _) in results
            .flat_map(|(recording, results)| results[index].firings(view.recording(recording)))
        {
            *verdicts.entry(firing.verdict).or_insert(0) += 1;
        }
        let mut line = styled!(if verdicts.is_empty() { Role::Muted } else { Role::Strong } => pad(&subject.rule.id, 24) + " ");
        for (verdict, n) in verdicts.into_iter().rev() {
            line.add(
                Role::of(verdict),
                format!("{} {} {}  ", glyph(verdict), number(n), verdict.name()),
            );
        }
        line
    };
    let mut rules: Vec<Line> = view
        .request
        .subjects
        .iter()
        .enumerate()
        .map(of_rule)
        .collect();
    rules.sort_by_key(|line| line.0.len() == 1);
    rules.extend(
        rules
            .is_empty()
            .then(|| styled!(Muted => "None yet. Open a session to start one.")),
    );
    for (title, area, lines) in [
        ("Prompts", left, prompts.take(area.height.into()).collect()),
        ("Rules", right, rules),
    ] {
        let inside = painter.frame(
            area,
            FrameStyle::Unfocused,
            BorderTitles {
                left: styled!(Strong => title),
                ..BorderTitles::default()
            },
        );
        lines.iter().enumerate().for_each(|(index, line)| {
            painter.line(row(inside.inner(Margin::new(1, 0)), index), line)
        });
    }
}

/// The session's context depth from start to end.
fn spark(recording: &Recording) -> String {
    let steps = &recording.session.steps;
    let level = |cell: usize| {
        let stretch = steps
            .iter()
            .skip(cell * steps.len() / SPARK_CELLS)
            .take((steps.len() / SPARK_CELLS).clamp(1, 64));
        let depth = stretch.map(|step| step.tokens).max().unwrap_or(0);
        LEVELS[(depth.min(FULL_DEPTH - 1) as usize * LEVELS.len()) / FULL_DEPTH as usize]
    };
    (0..SPARK_CELLS.min(steps.len())).map(level).collect()
}

fn nothing_found(app: &App) -> Vec<Line> {
    if app.loading.is_some() {
        return vec![styled!(Muted => "Looking for sessions…")];
    }
    if !app.picker.query.is_empty() {
        return vec![styled!(Plain => "No session has such a title.")];
    }
    let (search, places) = (&app.options.search, &app.options.places);
    let mut lines = vec![
        styled!(Strong => "There are no sessions here yet."),
        Line::default(),
        styled!(Plain => "dryhook looked in"),
    ];
    lines.extend(
        app.roots
            .iter()
            .map(|root| styled!(Muted => format!("  {}", places.show(root)))),
    );
    lines.push(Line::default());
    lines.extend(
        (!matches!(search, Search::All))
            .then(|| styled!(Accent => "  A  ", Plain => "lists the sessions of every project")),
    );
    lines.push(styled!(Accent => "  d  ", Plain => "opens the demo"));
    lines
}
