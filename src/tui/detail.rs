//! The selected row in words: why, the outcome, and the payload.

mod reasons;
mod recorded;

use serde_json::Value;

use super::highlight;
use super::privacy::EventSecrets;
use super::view::{Row, RowPart, View};
use crate::base::json;
use crate::protocol::{Event, EventKind, Verdict, WrittenInput, payload};
use crate::replay::check::Conduct;
use crate::replay::{self, Firing, Recording, StepRef};
use crate::report::why::{self, OutcomeLook, RecordLength};
use crate::report::{self, Line, Role, story};
use crate::rule::Rule;
use crate::styled;

/// A payload can hold a whole file, and is wrapped again for every frame.
const MAX_PAYLOAD_LINES: usize = 2000;
const MAX_PAYLOAD_COLUMNS: usize = 4000;

/// The contents of the detail pane.
#[derive(Default)]
pub struct Detail {
    pub title: String,
    /// Why the rule fires or passes, or else what led to the call. Without it, the outcome has the
    /// whole pane.
    pub why: Vec<Line>,
    /// Why the rule is not asked about the row, which is worth no more than a place on the border.
    pub aside: Line,
    pub outcome: Vec<Line>,
    /// For a pane in which the whole record would push a rule's answer out of sight.
    pub brief_outcome: Vec<Line>,
    /// The outcome shows something that a rule would change.
    pub is_changed: bool,
    /// It names another call, to which the user can jump.
    pub has_related_step: bool,
    /// Empty unless it was asked for.
    pub payload: Vec<Line>,
}

/// What is shown beside the reason why a row fires or passes.
#[derive(Clone, Copy, PartialEq)]
pub enum SidePanel {
    Outcome,
    /// Written out only when it is shown, since it can be very large.
    Payload,
}

pub fn of(view: &View, row: Row, side: SidePanel) -> Detail {
    let selected = SelectedRow::new(view, row);
    let mut detail = match row.part {
        RowPart::Event => selected.detail(),
        _ => recorded::story_row(view, row),
    };
    detail.has_related_step = related_step(view, row).is_some();
    if side == SidePanel::Payload {
        detail.payload = selected.payload();
    }
    detail
}

/// All that is known of the row, as the `outcome` of a page.
pub fn in_full(view: &View, row: Row) -> Detail {
    if row.part != RowPart::Event {
        return recorded::story_row(view, row);
    }
    let selected = SelectedRow::new(view, row);
    let mut lines = Vec::new();
    if row.number.is_some() {
        let lead_up = story::lead_up(selected.recording, row.step, RecordLength::Full);
        lines.extend(recorded::section("What led to it", lead_up));
    }
    lines.extend(recorded::section(
        "What happened",
        selected.outcome(RecordLength::Full),
    ));
    lines.extend(recorded::hook_runs(view, row));
    if selected.asked_step.is_some() {
        lines.extend(recorded::section(
            &selected.verdict_title(),
            selected.why(RecordLength::Full),
        ));
    }
    lines.push(styled!(Muted => report::replay::place(selected.recording, row.step)));

    Detail {
        title: selected.name(),
        outcome: lines,
        ..Detail::default()
    }
}

/// The latest call that the rule in the editor counted on the row, or else the one with which the
/// agent answered a recorded block.
pub fn related_step(view: &View, row: Row) -> Option<u32> {
    let selected = SelectedRow::new(view, row);
    let cause = match (view.request.current, selected.asked_step, row.part) {
        (Some(current), Some(step), RowPart::Event) => {
            let explanation = reasons::explain(view, current, row, step);
            let causes = explanation.causes.into_iter().flatten();
            causes.filter(|cause| *cause != row.step).max()
        }
        _ => None,
    };
    cause.or_else(|| recorded::sequel(selected.recording, row.step))
}

/// What the rule in the editor gets on stdin for the row, or else what the rule that fired gets.
pub fn payload_of(view: &View, row: Row) -> Value {
    SelectedRow::new(view, row).payload_json()
}

impl Detail {
    /// Masks the row's secrets also where they are quoted without what gives them away.
    pub fn mask_secrets(&mut self, view: &View, row: Row) {
        let recording = view.recording(row.at().recording);
        let event = &recording.step(row.step).event;
        let mut secrets = EventSecrets::default();
        secrets.add_json("", &payload_of(view, row));
        if let Some(call) = event.call() {
            secrets.add(&call.response_text(EventKind::PostToolUse));
        }

        if let Some(run) = row.hook_run(recording) {
            secrets.add(run.message().unwrap_or_default());
        }

        for lines in [
            &mut self.why,
            &mut self.outcome,
            &mut self.brief_outcome,
            &mut self.payload,
        ] {
            for line in lines {
                secrets.mask(line);
            }
        }
    }
}

/// A row, with what every rule did on it.
struct SelectedRow<'a> {
    view: &'a View,
    row: Row,
    recording: &'a Recording,
    /// The step at which the rule in the editor was asked about the row.
    asked_step: Option<u32>,
    /// At most one for each subject.
    firings: Vec<SubjectFiring<'a>>,
}

struct SubjectFiring<'a> {
    rule: &'a Rule,
    firing: &'a Firing,
    /// The rule is the one in the editor.
    is_own: bool,
}

impl<'a> SubjectFiring<'a> {
    fn find(view: &'a View, subject: usize, row: StepRef) -> Option<Self> {
        let replay = &view.results[row.recording][subject].replay;
        let index = replay.firing_at(view.asked_step(subject, row)?)?;
        Some(Self {
            rule: &view.request.subjects[subject].rule,
            firing: &replay.firings[index],
            is_own: view.request.current == Some(subject),
        })
    }

    /// The line that points to a rule which is not in the editor.
    fn pointer(&self) -> Line {
        let verdict = self.firing.verdict;
        styled!(
            Role::of(verdict) => format!("{} ", report::replay::glyph(verdict)),
            Strong => &self.rule.id,
            Muted => format!(" fires here ({}); ", verdict.name()),
            Accent => "Enter",
            Muted => " opens it",
        )
    }
}

impl<'a> SelectedRow<'a> {
    fn new(view: &'a View, row: Row) -> Self {
        let at = row.at();
        let request = &view.request;
        Self {
            view,
            row,
            recording: view.recording(at.recording),
            asked_step: request
                .current
                .and_then(|current| view.asked_step(current, at)),
            firings: (0..request.subjects.len())
                .filter_map(|subject| SubjectFiring::find(view, subject, at))
                .collect(),
        }
    }

    fn own_firing(&self) -> Option<&SubjectFiring<'a>> {
        self.firings.iter().find(|fired| fired.is_own)
    }

    /// The step whose outcome is shown. A call's row has several, so one with a firing is taken,
    /// and the rule in the editor has the first claim.
    fn shown_step(&self) -> u32 {
        match self.own_firing().or(self.firings.first()) {
            Some(fired) => fired.firing.step,
            None => self.asked_step.unwrap_or(self.row.step),
        }
    }

    fn shown_firings(&self) -> impl Iterator<Item = &SubjectFiring<'a>> {
        let step = self.shown_step();
        self.firings
            .iter()
            .filter(move |fired| fired.firing.step == step)
    }

    fn event(&self, step: u32) -> &'a Event {
        &self.recording.step(step).event
    }

    fn detail(&self) -> Detail {
        let is_changed = self.shown_firings().next().is_some();
        let mut detail = Detail {
            title: self.verdict_title(),
            why: self.why(RecordLength::Brief),
            outcome: self.outcome(RecordLength::Full),
            is_changed,
            ..Detail::default()
        };
        if is_changed {
            detail.brief_outcome = self.outcome(RecordLength::Brief);
        }
        if self.asked_step.is_some() {
            return detail;
        }

        detail.title = self.name();
        if let Some(current) = self.view.request.current {
            detail.aside = reasons::not_asked(self.view, current, self.row);
        }
        if let Some(number) = self.row.number {
            detail.title = format!("What led to #{number}");
            let lead_up = story::lead_up(self.recording, self.row.step, RecordLength::Brief);
            detail.why.extend(lead_up);
        }
        detail
    }

    fn name(&self) -> String {
        let event = self.event(self.row.step);
        match (self.row.number, event.call()) {
            (Some(number), Some(call)) => format!("#{number} {}", call.tool),
            _ if event.kind == EventKind::UserPromptSubmit => "Prompt".into(),
            _ => event.kind.to_string(),
        }
    }

    fn verdict_title(&self) -> String {
        let verb = match self.row.conduct {
            Conduct::Fires => "fires",
            Conduct::Approves => "is approved",
            Conduct::Passes if self.row.own.is_none() && self.row.undecided.is_some() => {
                "has no verdict"
            }
            Conduct::Passes if self.row.own == Some(Verdict::Error) => "gets an error",
            Conduct::Passes => "passes",
        };
        match self.row.number {
            Some(number) => format!("Why #{number} {verb}"),
            None => format!("Why this {} {verb}", noun(self.event(self.row.step).kind)),
        }
    }

    fn why(&self, length: RecordLength) -> Vec<Line> {
        let mut lines = match (self.view.request.current, self.asked_step) {
            (Some(current), Some(step)) => {
                reasons::asked(self.view, current, self.row, step, length)
            }
            _ => Vec::new(),
        };

        let others = self.firings.iter().filter(|fired| !fired.is_own);
        lines.extend(others.map(SubjectFiring::pointer));
        if !self.recording.is_own(self.row.step) {
            let note = "An earlier session has this event too, and it is counted there.";
            lines.push(styled!(Muted => note));
        }
        lines
    }

    fn outcome(&self, length: RecordLength) -> Vec<Line> {
        let mut lines = self.outcome_as_read(length);
        // That shows only once an input has been asked for.
        if self.recording.session.has_lost_input() {
            let note = format!("Long inputs are missing: {}.", WrittenInput::LOST);
            lines.insert(0, styled!(Warn => note));
        }
        lines
    }

    fn outcome_as_read(&self, length: RecordLength) -> Vec<Line> {
        let look = OutcomeLook {
            length,
            highlight: highlight::command,
        };
        let step = self.shown_step();
        let blocks_in_a_row = self
            .shown_firings()
            .map(|fired| fired.firing.blocks_in_a_row)
            .max();
        let Some(blocks_in_a_row) = blocks_in_a_row else {
            return why::outcome(self.recording, step, None, look);
        };

        let firings = self.shown_firings().map(|fired| (fired.rule, fired.firing));
        let answer = replay::combined(self.event(step), firings);
        let findings = self
            .shown_firings()
            .filter_map(|fired| fired.firing.findings.as_deref());
        let findings: Vec<_> = findings.collect();
        let answer = why::StepAnswer {
            findings: &findings,
            answer: &answer,
            blocks_in_a_row,
        };
        why::outcome(self.recording, step, Some(answer), look)
    }

    fn payload_json(&self) -> Value {
        let step = self.asked_step.unwrap_or(self.shown_step());
        payload::write(self.event(step))
    }

    fn payload(&self) -> Vec<Line> {
        let text = json::pretty(&self.payload_json());
        text.lines()
            .take(MAX_PAYLOAD_LINES)
            .map(payload_line)
            .collect()
    }
}

fn noun(kind: EventKind) -> &'static str {
    match kind {
        EventKind::UserPromptSubmit => "prompt",
        EventKind::Stop | EventKind::SubagentStop => "stop",
        _ => "event",
    }
}

/// Colours one line of pretty JSON.
fn payload_line(line: &str) -> Line {
    match line.split_once("\": ") {
        Some((key, value)) => styled!(
            Keyword => format!("{key}\""),
            Muted => ": ",
            Quoted => report::cut(value, MAX_PAYLOAD_COLUMNS),
        ),
        None => styled!(Muted => report::cut(line, MAX_PAYLOAD_COLUMNS)),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[track_caller]
    fn check(json: &str, roles: &[Role]) {
        let line = payload_line(json);
        let found: Vec<Role> = line.0.iter().map(|(role, _)| *role).collect();
        assert_eq!(found, roles);
        assert_eq!(line.plain(), json);
    }

    #[test]
    fn a_payload_keeps_its_text_and_has_its_keys_coloured() {
        let key_and_value = [Role::Keyword, Role::Muted, Role::Quoted];
        check(r#"  "cwd": "/shop","#, &key_and_value);
        check(r#"  "command": "echo \"a\": b""#, &key_and_value);
        check("  },", &[Role::Muted]);
    }
}
