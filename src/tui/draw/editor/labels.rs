//! What the editor says around its text: on the border, in the margin, and below.
//!
//! An *entry* is the draft or hook in the editor. Its *subject* is the rule that is replayed for
//! it, from its last valid text.

use crate::base::files;
use crate::base::words::number;
use crate::replay::check::TestResult;
use crate::report::{self, Line, Role};
use crate::rule::Problem;
use crate::styled;
use crate::tui::App;
use crate::tui::buffer::Buffer;
use crate::tui::draw::paint::BorderTitles;
use crate::tui::entry::RuleEntry;
use crate::tui::layout::Pane;
use crate::tui::results::RuleResults;
use crate::tui::view::View;

/// The one thing that the editor points out in a rule file.
#[derive(Clone, Copy)]
pub enum Diagnostic<'a> {
    Error(&'a Problem),
    Warning(&'a Problem),
}

impl<'a> Diagnostic<'a> {
    /// The entry's error, or else its first warning, while its rule file is shown.
    pub fn of(entry: &'a RuleEntry) -> Option<Self> {
        if !entry.shows_toml() {
            return None;
        }
        if let Some(problem) = entry.problem() {
            return Some(Self::Error(problem));
        }
        entry.subject()?.rule.warnings.first().map(Self::Warning)
    }

    pub fn problem(self) -> &'a Problem {
        match self {
            Self::Error(problem) | Self::Warning(problem) => problem,
        }
    }

    pub fn role(self) -> Role {
        match self {
            Self::Error(_) => Role::Bad,
            Self::Warning(_) => Role::Warn,
        }
    }
}

pub fn titles(app: &App, entry: &RuleEntry, diagnostic: Option<Diagnostic>) -> BorderTitles {
    BorderTitles {
        left: file_title(entry),
        right: validity(app, entry, diagnostic),
        bottom_left: styled!(Muted => app.installation_status(entry)),
        bottom_right: styled!(Muted => position(app, entry)),
    }
}

fn file_title(entry: &RuleEntry) -> Line {
    let file_name = entry.buffer().and_then(|buffer| buffer.path().file_name());
    let name = file_name.map_or(entry.id().into(), |name| name.to_string_lossy());
    let mut title = styled!(Accent => "2 ", Strong => name);
    if entry.buffer().is_some_and(Buffer::is_unsaved) {
        title.add(Role::Warn, " [unsaved]");
    }
    title
}

fn validity(app: &App, entry: &RuleEntry, diagnostic: Option<Diagnostic>) -> Line {
    if let Some(Diagnostic::Error(_)) = diagnostic {
        styled!(Bad => "✗ invalid")
    } else if app.is_replaying() {
        styled!(Muted => "checking")
    } else if diagnostic.is_some() {
        styled!(Warn => "▲ warning")
    } else if entry.subject().is_none() {
        styled!(Warn => "not replayed")
    } else if !entry.shows_toml() {
        styled!(Muted => "replays on save")
    } else {
        styled!(Good => "✓ valid")
    }
}

/// The cursor's place in the text while the editor has the focus, or else the rule's in the list.
fn position(app: &App, entry: &RuleEntry) -> String {
    if app.screen().focus() == Pane::Editor
        && let Some(buffer) = entry.buffer()
    {
        let cursor = buffer.area().cursor();
        return format!("{}:{}", cursor.0 + 1, cursor.1 + 1);
    }
    let rules = app.rules();
    format!(
        "← {} of {} →",
        rules.current_index() + 1,
        rules.entries().len()
    )
}

/// What is said below the text.
pub fn notes(app: &App, entry: &RuleEntry, diagnostic: Option<Diagnostic>) -> Vec<Line> {
    if let Some(diagnostic) = diagnostic {
        let problem = diagnostic.problem();
        let text = entry.buffer().map(Buffer::text).unwrap_or_default();
        let line = files::position(&text, problem.span.start).line;
        return vec![styled!(diagnostic.role() => format!("line {line}: {}", problem.sentence()))];
    }

    let mut notes = Vec::new();
    // A hook without a script has no text to show but its command.
    if let Some(hook) = entry.hook()
        && entry.script().is_none()
    {
        notes.push(styled!(Strong => format!("{} ", hook.kind), Plain => hook.handler.line()));
        if let Some(obstacle) = hook.obstacle() {
            notes.push(styled!(Warn => format!("Not replayed: {obstacle}.")));
        }
    }
    // Totals that are still growing are nothing to remark on.
    if !app.sessions().is_loading()
        && let Some(results) = RuleResults::of_current(app.view())
    {
        notes.extend(notes_on_results(app, &results));
    }
    notes
}

fn notes_on_results(app: &App, results: &RuleResults) -> Vec<Line> {
    let mut notes = Vec::new();
    if let Some(mut remark) = results.remark() {
        if app.view().request.session.is_some() && results.fires_only_elsewhere() {
            let elsewhere = number(results.firings_everywhere);
            remark = styled!(Muted => format!("no firing here, {elsewhere} in other sessions (A)"));
        }
        notes.push(remark);
    }
    if results.tally.totals.not_run() > 0 && !app.scripts().is_running() {
        notes.push(styled!(
            Warn => "The script has not run. ",
            Accent => "!",
            Muted => " runs it.",
        ));
    }
    notes
}

/// What stands to the right of a line of a rule file.
pub struct MarginNote {
    /// Counted from 0.
    pub line: usize,
    pub text: Line,
}

impl MarginNote {
    fn at_offset(offset: usize, rule_text: &str, text: Line) -> Self {
        let line = files::position(rule_text, offset).line;
        Self {
            line: line - 1,
            text,
        }
    }
}

/// How many events are left after each condition, and the result of each test.
pub fn margin_notes(view: &View, entry: &RuleEntry, buffer: &Buffer) -> Vec<MarginNote> {
    let Some(results) = RuleResults::of_current(view) else {
        return Vec::new();
    };
    let rule = &results.subject.rule;
    let text = &results.subject.text;
    let area_lines = buffer.area().lines().len();
    let lines = area_lines + files::line_breaks(buffer.text_beyond_area());
    // The view lags behind the editor, and its counts belong to the lines that they were made for.
    if rule.id != entry.id() || files::line_breaks(text) + 1 != lines {
        return Vec::new();
    }

    // A condition that leaves nothing is no fault in a rule that its tests show firing.
    let is_unproven = entry.problem().is_none() && !report::replay::can_fire(rule, results.tests);
    let mut notes = Vec::new();
    for (stage, left) in rule.stages.iter().zip(results.tally.totals.left) {
        let role = if left == 0 && is_unproven {
            Role::Warn
        } else {
            Role::Muted
        };
        notes.push(MarginNote::at_offset(
            stage.span.start,
            text,
            styled!(role => number(left)),
        ));
    }
    notes.extend(test_notes(&results).take_while(|note| note.line < area_lines));
    notes
}

/// The result of each test, from the top of the file down.
fn test_notes(results: &RuleResults) -> impl Iterator<Item = MarginNote> {
    let subject = results.subject;
    let mut line = 0;
    let mut counted = 0;
    let tests = subject.rule.tests.iter().zip(results.tests);
    tests.map(move |(test, result)| {
        line += files::line_breaks(&subject.text[counted..test.span.start]);
        counted = test.span.start;
        let text = test_sign(result);
        MarginNote { line, text }
    })
}

fn test_sign(result: &TestResult) -> Line {
    match result {
        TestResult::Passed => styled!(Good => "✓"),
        TestResult::Failed => styled!(Bad => "✗"),
        TestResult::Skipped | TestResult::ProgramMissing => styled!(Muted => "-"),
    }
}
