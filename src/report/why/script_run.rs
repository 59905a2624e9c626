//! One run of a rule's script.

use super::quote::{MAX_LINES, MAX_WIDTH};
use crate::replay::{Recording, StepRun};
use crate::report::{Line, cut, pad};
use crate::rule::Rule;
use crate::script::ScriptRun;
use crate::styled;

const LABEL_WIDTH: usize = 12;

/// Each run at a step: what it was about, how it ended, and what it printed.
pub fn runs(rule: &Rule, recording: &Recording, ran: &StepRun) -> Vec<Line> {
    let home = &recording.step(ran.step).event.context.home;
    let project = &recording.session_facts.project;
    let label = if rule.run.is_some() { "run" } else { "script" };

    let mut lines = Vec::new();
    for (one, input) in ran.runs.iter().zip(&ran.request.inputs) {
        let file = input.path.as_ref().map(|path| project.name(path, home));
        lines.extend(run(one, label, file));
    }
    lines
}

fn run(run: &ScriptRun, label: &str, file: Option<String>) -> Vec<Line> {
    let ending = match run.output.exit {
        Some(code) => format!("exit {code}"),
        None => "stopped".into(),
    };
    let milliseconds = run.time.as_secs_f64() * 1000.0;
    let heading = styled!(
        Strong => pad(label, LABEL_WIDTH),
        Quoted => file.map(|file| format!("on {file}: ")).unwrap_or_default(),
        Plain => ending,
        Muted => format!(" after {milliseconds:.1} ms"),
    );

    let mut lines = vec![heading];
    lines.extend(stream("stdout", &run.output.stdout));
    lines.extend(stream("stderr", &run.output.stderr));
    lines
}

/// What was printed on one stream, with the stream's name beside the first line.
fn stream(name: &str, text: &str) -> Vec<Line> {
    if text.is_empty() {
        return vec![styled!(Strong => pad(name, LABEL_WIDTH), Muted => "empty")];
    }

    let mut lines = Vec::new();
    for line in text.lines().take(MAX_LINES) {
        let label = if lines.is_empty() { name } else { "" };
        lines.push(styled!(Strong => pad(label, LABEL_WIDTH), Plain => cut(line, MAX_WIDTH)));
    }
    lines
}
