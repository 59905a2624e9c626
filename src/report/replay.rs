//! Verdicts, totals and firings.

use std::collections::BTreeMap;

use super::{Line, Role, cut, pad};
use crate::author::marks::Score;
use crate::base::words::{self, count, number};
use crate::protocol::{STOP_BLOCK_CAP, Verdict};
use crate::replay::check::TestResult;
use crate::replay::{NoVerdict, Recording, Totals};
use crate::review::{Reviewed, SuspectKind};
use crate::rule::ConditionKey;
use crate::rule::{Rule, Unknown};
use crate::styled;

/// Fewer events than this say nothing about firing on everything.
const MANY: usize = 5;

/// A rule's totals, with its suspects.
#[derive(Clone, Default)]
pub struct Tally {
    pub totals: Totals,
    pub suspects: BTreeMap<SuspectKind, usize>,
}

impl Tally {
    pub fn add(&mut self, result: &Reviewed, recording: &Recording) {
        self.totals.add(&result.replay, recording);
        for suspect in result.firings(recording).filter_map(|(_, suspect)| suspect) {
            *self.suspects.entry(suspect.kind).or_default() += 1;
        }
    }

    pub fn suspects(&self) -> usize {
        self.suspects.values().sum()
    }

    /// `✗ 3 block  ! 6 remind  ? 1 suspect  · 378 pass`
    pub fn line(&self) -> Line {
        let (mut line, totals) = (Line::default(), &self.totals);
        for (verdict, n) in totals.verdicts.iter().rev() {
            line.add(
                Role::of(*verdict),
                format!("{} {} {}  ", glyph(*verdict), number(*n), verdict.name()),
            );
        }
        if self.suspects() > 0 {
            line.add(
                Role::Suspect,
                format!("? {}  ", count(self.suspects(), "suspect")),
            );
        }
        for (n, word) in [
            (totals.unknown(), "unknown"),
            (totals.not_run(), "would run"),
        ]
        .into_iter()
        .filter(|(n, _)| *n > 0)
        {
            line.add(Role::Warn, format!("{} {word}  ", number(n)));
        }
        let passes = totals.asked() - totals.firings() - totals.unknown() - totals.not_run();
        line.then(styled!(Muted => format!("· {} pass", number(passes))))
    }

    /// What stands out: it never fires, and which condition ends it, or it fires on everything.
    pub fn remark(&self, rule: &Rule) -> Option<String> {
        let totals = &self.totals;
        if totals.firings() > 0 {
            let is_meant =
                rule.script().is_none() && rule.when.is_empty() && rule.unless.is_empty();
            let is_all = totals.firings() == totals.asked() && totals.asked() >= MANY && !is_meant;
            return is_all.then(|| {
                format!(
                    "it fires on every one of {}",
                    count(totals.asked(), "event")
                )
            });
        }
        let events: Vec<&str> = rule.events.iter().map(|kind| kind.name()).collect();
        let empty_stage = (1..rule.stages.len())
            .rev()
            .take_while(|stage| totals.left[*stage] == 0)
            .last();
        Some(match empty_stage {
            _ if totals.not_run() > 0 => return None,
            _ if totals.asked() == 0 => {
                let tools = rule
                    .tools
                    .text()
                    .map(|tools| format!(" for {tools}"))
                    .unwrap_or_default();
                format!(
                    "it never fires: there is no {}{tools} here",
                    events.join(" or ")
                )
            }
            Some(stage) => {
                let before = totals.left[..stage]
                    .iter()
                    .rfind(|left| **left > 0)
                    .copied()
                    .unwrap_or(0);
                format!(
                    "it never fires: `{}` removes the last {}",
                    rule.stages[stage].key,
                    count(before, "event")
                )
            }
            None if rule.script().is_some() => {
                "it never fires: the script lets every event pass".into()
            }
            None if rule.skip_idle => {
                "it never fires: only turns without a tool call meet its conditions".into()
            }
            None => "it never fires: where its conditions hold, it would change nothing".into(),
        })
    }

    /// What replay could not know.
    pub fn caveats(&self, rule: &Rule) -> Vec<String> {
        let gap = |why| {
            self.totals
                .undecided
                .get(&NoVerdict::Unknown(why))
                .map(|n| count(*n, "event"))
        };
        let unparsed = gap(Unknown::Unparsed)
            .map(|events| format!("{events} passed because the command cannot be parsed"));
        unparsed
            .into_iter()
            .chain(caveats(rule).map(String::from))
            .collect()
    }
}

/// Where replay of this rule may differ from the live hook.
pub fn caveats(rule: &Rule) -> impl Iterator<Item = &'static str> {
    let after_call = rule.events.iter().any(|kind| kind.is_after_call());
    let by_session = rule
        .events
        .iter()
        .any(|kind| matches!(kind.name(), "SessionStart" | "SessionEnd"));
    let caveats = [
        (
            rule.uses(ConditionKey::Branch),
            "branches are approximate: transcripts record them late",
        ),
        (
            rule.uses(ConditionKey::Mode),
            "a change of mode inside a turn is recorded late",
        ),
        (
            rule.script().is_some(),
            "the script sees today's files, not the session's",
        ),
        (
            by_session,
            "transcripts do not record why a session ended, and older ones not a resume",
        ),
        (
            after_call && (rule.uses(ConditionKey::Input) || rule.uses(ConditionKey::Has)),
            "after another hook's rewrite, the transcript keeps the original input",
        ),
    ];
    caveats
        .into_iter()
        .filter(|(applies, _)| *applies)
        .map(|(_, caveat)| caveat)
}

pub fn glyph(verdict: Verdict) -> char {
    match verdict {
        Verdict::Block => '✗',
        Verdict::Stop => '■',
        Verdict::Ask => '◆',
        Verdict::Remind => '!',
        Verdict::Rewrite => '~',
        Verdict::Warn => '▲',
        Verdict::Allow => '✓',
        Verdict::Error => '∅',
    }
}

/// `✗ block  `, always as wide.
pub fn verdict(verdict: Verdict) -> Line {
    styled!(Role::of(verdict) => format!("{} {:<8}", glyph(verdict), verdict.name()))
}

/// The tool's name, or else who speaks.
pub fn actor(recording: &Recording, step: u32) -> &str {
    use crate::protocol::EventKind::*;
    let event = &recording.step(step).event;
    match (event.call(), event.kind) {
        (Some(call), _) => call.tool.rsplit("__").next().unwrap_or_default(),
        (_, UserPromptSubmit) if event.person_prompt().is_some() => "you",
        (_, UserPromptSubmit) => "notice",
        (_, Stop | SubagentStop) => "stop",
        (_, SessionStart | SubagentStart) => "start",
        (_, SessionEnd) => "end",
        (_, PostToolBatch) => "batch",
        _ => "compact",
    }
}

/// `Bash    go build ./...`
pub fn step(recording: &Recording, step: u32, width: usize) -> Line {
    styled!(Strong => pad(actor(recording, step), 9) + " ", Plain => cut(&words::brief(&recording.summary(step), width), width))
}

/// `session.jsonl:142`
pub fn place(recording: &Recording, index: u32) -> String {
    let step = recording.step(index);
    format!(
        "{}:{}",
        recording
            .session
            .file_of(step)
            .file_name()
            .unwrap_or_default()
            .display(),
        step.origin.line
    )
}

/// What follows a blocked stop if the agent does nothing about it.
pub fn blocks_in_a_row(blocks: usize) -> Option<String> {
    match blocks {
        0 => None,
        1 => Some("Asked again, it lets the agent stop.".into()),
        2..=STOP_BLOCK_CAP => Some(format!(
            "Ignored, it blocks {blocks} stops in a row, then gives up."
        )),
        _ => Some(format!(
            "It loops: after {STOP_BLOCK_CAP} blocked stops Claude Code overrides it."
        )),
    }
}

/// `tests 4/5 pass  marks 2/3 met, 50% of marked firings right`
pub fn tests(rule: &Rule, results: &[TestResult]) -> Line {
    let of = |wanted| results.iter().filter(|result| **result == wanted).count();
    let mut line = match (
        results.len(),
        of(TestResult::Failed),
        of(TestResult::Skipped),
    ) {
        (0, ..) => return styled!(Muted => "no tests"),
        (all, _, skipped @ 1..) => styled!(Warn => format!("tests {skipped}/{all} not run")),
        (all, 0, _) => styled!(Good => format!("tests {all}/{all} pass")),
        (all, failed, _) => styled!(Bad => format!("tests {}/{all} pass", all - failed)),
    };
    let score = Score::of(rule, results);
    if score.marks > 0 {
        line.add(
            if score.met == score.marks {
                Role::Good
            } else {
                Role::Wrong
            },
            format!("  marks {}/{} met", score.met, score.marks),
        );
    }
    if let Some(share) = (100 * score.right).checked_div(score.fired) {
        line.add(Role::Muted, format!(", {share}% right"));
    }
    line
}

/// One line for each test that fails, and a warning if a direction is untested.
pub fn test_troubles(rule: &Rule, results: &[TestResult], file: &str, text: &str) -> Vec<Line> {
    let failed = rule
        .tests
        .iter()
        .zip(results)
        .filter(|(_, result)| **result == TestResult::Failed);
    let mut lines: Vec<Line> = failed
        .map(|(test, _)| {
            let (line, _) = crate::base::files::position(text, test.span.start);
            let what = if test.expects_firing { "should fire, but passes" } else { "should pass, but fires" };
            styled!(Bad => "  ✗ ", Muted => format!("{file}:{line}: "), Plain => format!("{what}: {}", words::brief(&test.title(), 70)))
        })
        .collect();
    let untested = [(true, "fire"), (false, "pass")]
        .into_iter()
        .filter(|(fires, _)| rule.tests.iter().all(|test| test.expects_firing != *fires));
    lines.extend(untested.map(|(_, word)| styled!(Warn => "  warning: ", Plain => format!("{} has no test that expects it to {word}", rule.id))));
    lines.extend(
        rule.warnings
            .iter()
            .map(|problem| styled!(Warn => "  warning: ", Plain => problem.located(file, text))),
    );
    lines
}
