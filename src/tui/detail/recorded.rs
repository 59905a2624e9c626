//! What is recorded of a row, whatever the rules make of it.

use super::Detail;
use crate::activity::step_after_block;
use crate::replay::Recording;
use crate::report::why::{self, RecordLength};
use crate::report::{Line, Role, story};
use crate::styled;
use crate::transcript::HookRun;
use crate::tui::view::{Row, View};

/// The detail of the model's text or of a hook's run.
pub fn story_row(view: &View, row: Row) -> Detail {
    let recording = view.recording(row.at().recording);
    let (title, outcome) = match row.hook_run(recording) {
        Some(run) => (
            format!("{} hook", run.event),
            run_lines(view, run, recording),
        ),
        None => {
            let most = RecordLength::Full.most_lines();
            let lines = why::quote(Role::Plain, "", &row.text(recording), most);
            ("What Claude wrote".into(), lines)
        }
    };
    Detail {
        title,
        outcome,
        ..Detail::default()
    }
}

fn run_lines(view: &View, run: &HookRun, recording: &Recording) -> Vec<Line> {
    story::run(run, &view.request.own_rules.behind(run), recording)
}

/// Each run of a hook on an event's row, under a heading.
pub fn hook_runs(view: &View, row: Row) -> Vec<Line> {
    let recording = view.recording(row.at().recording);
    let story = &recording.session.story;
    let mut lines = Vec::new();
    for run in &story.hook_runs[story.runs_on(row.step)] {
        lines.extend(section(
            &format!("{} hook", run.event),
            run_lines(view, run, recording),
        ));
    }
    lines
}

/// The lines under a heading, with a blank one after them; nothing if there are none.
pub fn section(heading: &str, mut lines: Vec<Line>) -> Vec<Line> {
    if !lines.is_empty() {
        lines.insert(0, styled!(Accent => heading));
        lines.push(Line::default());
    }
    lines
}

/// The row with which the agent answered a recorded block on the row.
pub fn sequel(recording: &Recording, step: u32) -> Option<u32> {
    let story = &recording.session.story;
    let mut runs = story.hook_runs[story.runs_on(step)].iter();
    runs.find_map(|run| step_after_block(run, recording))
}
