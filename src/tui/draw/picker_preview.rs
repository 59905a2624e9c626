//! Below the list of sessions: what was asked in the selected one, and what each rule does to it.

use std::collections::BTreeMap;
use std::ops::Range;

use ratatui::layout::{Constraint, Layout, Rect};

use super::TEXT_MARGIN;
use super::paint::{BorderTitles, FrameStyle, Painter, row};
use crate::base::words::{brief, number};
use crate::protocol::Verdict;
use crate::report::replay::glyph;
use crate::report::{Line, Role, pad};
use crate::styled;
use crate::tui::App;
use crate::tui::state::PickerRow;
use crate::tui::view::{TimelineSession, View};

const RULE_ID_WIDTH: usize = 24;
const MAX_PROMPT_LENGTH: usize = 200;

pub fn draw(app: &App, selected: PickerRow, painter: &mut Painter, area: Rect) {
    let loaded = app.sessions().loaded();
    let sessions = selected.sessions(loaded.len());
    let prompts = prompt_lines(&loaded[sessions.clone()], area.height.into());

    let [left, right] = Layout::horizontal([Constraint::Fill(1); 2]).areas(area);
    draw_list("Prompts", &prompts, painter, left);
    draw_list("Rules", &rule_lines(app.view(), &sessions), painter, right);
}

fn draw_list(title: &str, lines: &[Line], painter: &mut Painter, area: Rect) {
    let titles = BorderTitles {
        left: styled!(Strong => title),
        ..BorderTitles::default()
    };
    let inside = painter
        .frame(area, FrameStyle::Unfocused, titles)
        .inner(TEXT_MARGIN);
    for (index, line) in lines.iter().enumerate() {
        painter.line(row(inside, index), line);
    }
}

fn prompt_lines(sessions: &[TimelineSession], most: usize) -> Vec<Line> {
    sessions
        .iter()
        .rev()
        .flat_map(|loaded| &loaded.recording.session.steps)
        .filter_map(|step| step.event.person_prompt())
        .take(most)
        .map(|text| styled!(Muted => "› ", Prompt => brief(text, MAX_PROMPT_LENGTH)))
        .collect()
}

/// The rules that fire come first.
fn rule_lines(view: &View, sessions: &Range<usize>) -> Vec<Line> {
    let subjects = &view.request.subjects;
    if subjects.is_empty() {
        return vec![styled!(Muted => "None yet. Open a session to start one.")];
    }

    let mut firing = Vec::new();
    let mut silent = Vec::new();
    for (index, subject) in subjects.iter().enumerate() {
        let id = pad(&subject.rule.id, RULE_ID_WIDTH) + " ";
        let verdicts = count_verdicts(view, index, sessions);
        if verdicts.is_empty() {
            silent.push(styled!(Muted => id));
        } else {
            firing.push(styled!(Strong => id).then(verdicts_line(&verdicts)));
        }
    }
    firing.append(&mut silent);
    firing
}

/// How often the rule at index `subject` of the view gives each verdict in these sessions.
fn count_verdicts(
    view: &View,
    subject: usize,
    sessions: &Range<usize>,
) -> BTreeMap<Verdict, usize> {
    let mut verdicts = BTreeMap::new();
    // The view can lag behind the sessions that have been read.
    let replayed = view
        .results
        .iter()
        .enumerate()
        .take(sessions.end)
        .skip(sessions.start);
    for (session, results) in replayed {
        for (firing, _) in results[subject].firings(view.recording(session)) {
            *verdicts.entry(firing.verdict).or_default() += 1;
        }
    }
    verdicts
}

/// The weightiest verdict first.
fn verdicts_line(verdicts: &BTreeMap<Verdict, usize>) -> Line {
    let mut line = Line::default();
    for (&verdict, &count) in verdicts.iter().rev() {
        let text = format!("{} {} {}  ", glyph(verdict), number(count), verdict.name());
        line.add(Role::of(verdict), text);
    }
    line
}
