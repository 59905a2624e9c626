//! One run of a rule's script.

use super::quote::{MAX_LINES, MAX_WIDTH};
use crate::report::{Line, cut, pad};
use crate::script::ScriptRun;
use crate::styled;

const LABEL_WIDTH: usize = 12;

/// How a script ended, and what it printed.
pub fn run(run: &ScriptRun) -> Vec<Line> {
    let ending = match run.output.exit {
        Some(code) => format!("exit {code}"),
        None => "stopped".into(),
    };
    let milliseconds = run.time.as_secs_f64() * 1000.0;
    let heading = styled!(
        Strong => pad("script", LABEL_WIDTH),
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
