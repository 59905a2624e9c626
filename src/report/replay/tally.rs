//! A rule's totals over many recordings, and what a reader should know about them.

use super::verdicts::glyph;
use crate::base::words::{count, number};
use crate::protocol::EventKind;
use crate::replay::NoVerdict;
use crate::replay::check::TestResult;
use crate::report::{Line, Role};
use crate::review::Tally;
use crate::rule::{ConditionKey, Rule};
use crate::styled;

/// Fewer events than this say nothing about whether a rule fires on everything.
const MANY_EVENTS: usize = 5;

/// `✗ 3 block  ! 6 remind  ? 1 suspect  · 378 pass`
pub fn tally_line(tally: &Tally) -> Line {
    let totals = &tally.totals;
    let mut line = Line::default();

    // The weightiest verdict sorts last, and is shown first.
    for (&verdict, &firings) in totals.verdicts.iter().rev() {
        let text = format!(
            "{} {} {}  ",
            glyph(verdict),
            number(firings),
            verdict.name()
        );
        line.add(Role::of(verdict), text);
    }
    if tally.suspects() > 0 {
        let suspects = count(tally.suspects(), "suspect");
        line.add(Role::Suspect, format!("? {suspects}  "));
    }

    let unknown = totals.unknown();
    if unknown > 0 {
        line.add(Role::Warn, format!("{} unknown  ", number(unknown)));
    }
    let not_run = totals.not_run();
    if not_run > 0 {
        line.add(Role::Warn, format!("{} would run  ", number(not_run)));
    }

    let not_enforced = totals.not_enforced();
    if not_enforced > 0 {
        line.add(
            Role::Warn,
            format!("{} not enforced  ", number(not_enforced)),
        );
    }

    let passes = totals.asked() - totals.firings() - unknown - not_run - not_enforced;
    line.add(Role::Muted, format!("· {} pass", number(passes)));
    line
}

/// Something that a reader should know about a rule's totals.
pub struct TallyNote {
    /// `Warn` if the rule may be at fault, or its totals incomplete.
    pub role: Role,
    pub text: String,
    /// The same without this rule's particulars, to be said once of all the rules that share it.
    pub in_general: String,
}

impl TallyNote {
    fn new(role: Role, text: impl Into<String>) -> Self {
        let text = text.into();
        Self {
            role,
            in_general: text.clone(),
            text,
        }
    }

    fn in_general(mut self, text: impl Into<String>) -> Self {
        self.in_general = text.into();
        self
    }

    fn because(mut self, cause: &str) -> Self {
        self.text += &format!(" ({cause})");
        self
    }

    pub fn line(&self) -> Line {
        styled!(self.role => &self.text)
    }
}

/// What stands out, if anything: the rule fires on everything, or on nothing. `tests` has the
/// result of each of its tests.
pub fn remark(tally: &Tally, rule: &Rule, tests: &[TestResult]) -> Option<TallyNote> {
    if fires_on_everything(tally, rule) {
        let events = count(tally.totals.asked(), "event");
        let note = TallyNote::new(Role::Warn, format!("it fires on every one of {events}"));
        return Some(note.in_general("fires on every event"));
    }
    // On an event with no verdict, it might have fired.
    if tally.totals.firings() > 0 || !tally.totals.undecided.is_empty() {
        return None;
    }
    Some(remark_on_silence(tally, rule, tests))
}

/// Whether one of the rule's tests shows it firing.
pub fn can_fire(rule: &Rule, tests: &[TestResult]) -> bool {
    has_firing_test(rule, tests, TestResult::Passed)
}

fn has_firing_test(rule: &Rule, tests: &[TestResult], wanted: TestResult) -> bool {
    let mut results = rule.tests.iter().zip(tests);
    results.any(|(test, result)| test.expects_firing && *result == wanted)
}

/// A rule that nobody broke is as silent as a broken one, and only its tests tell them apart. One
/// whose conditions provably never hold is refused when it is read, and does not come here.
fn remark_on_silence(tally: &Tally, rule: &Rule, tests: &[TestResult]) -> TallyNote {
    let is_proven = can_fire(rule, tests);
    if !is_proven && has_firing_test(rule, tests, TestResult::Failed) {
        let note = TallyNote::new(
            Role::Warn,
            "it fires neither here nor where its tests expect it to",
        );
        return note.because(&why_silent(tally, rule));
    }
    if !rule.events.iter().any(|kind| kind.is_replayed()) {
        let text = format!(
            "nothing to replay: transcripts do not record {}",
            events_of(rule)
        );
        return TallyNote::new(Role::Muted, text);
    }
    if !is_proven && let Some(warning) = rule.warnings.first() {
        let text = format!(
            "no firing here, and it has a warning: {}",
            warning.sentence()
        );
        return TallyNote::new(Role::Warn, text);
    }
    if tally.totals.asked() == 0 {
        let note = TallyNote::new(
            Role::Muted,
            "nothing to judge: no event of its kind was recorded",
        );
        return note.because(&events_of(rule));
    }

    let text = if is_proven {
        "nothing here sets it off; a test shows that it can fire"
    } else if rule.script().is_some() && rule.tests.is_empty() {
        "nothing here sets it off"
    } else {
        "nothing here sets it off; add a test to see that it can fire"
    };
    TallyNote::new(Role::Muted, text).because(&why_silent(tally, rule))
}

/// Whether a rule that is meant to pick among its events picks them all.
fn fires_on_everything(tally: &Tally, rule: &Rule) -> bool {
    let is_selective = rule.script().is_some() || !rule.when.is_empty() || !rule.unless.is_empty();
    let asked = tally.totals.asked();
    is_selective && asked >= MANY_EVENTS && tally.totals.firings() == asked
}

fn why_silent(tally: &Tally, rule: &Rule) -> String {
    if tally.totals.asked() == 0 {
        return format!("there is no {} here", events_of(rule));
    }
    if let Some(emptying) = EmptyingStage::find(&tally.totals.left, rule.stages.len()) {
        let key = &rule.stages[emptying.index].key;
        let events = count(emptying.removed, "event");
        return format!("`{key}` rules out the {events} left");
    }

    // Some events meet every condition, so the cause lies after the conditions.
    let cause = if rule.script().is_some() {
        "the script lets every event pass"
    } else if rule.skip_waiting {
        "only turns that made no tool call, or wait for background work, meet its conditions"
    } else if rule.skip_idle {
        "only turns without a tool call meet its conditions"
    } else {
        "where its conditions hold, it would change nothing"
    };
    cause.into()
}

/// What replay could not know: about these recordings, and about the rule in general.
pub fn tally_caveats(tally: &Tally, rule: &Rule) -> Vec<TallyNote> {
    let mut notes = Vec::new();
    for (&why, &events) in &tally.totals.undecided {
        let reason = why.reason();
        let (noun, fate) = match why {
            NoVerdict::Unknown(unknown) if unknown.is_known_live() => {
                ("event", format!("unknown: {reason}"))
            }
            NoVerdict::Unknown(_) => ("event", format!("passed because {reason}")),
            NoVerdict::NotEnforced => (
                "firing",
                format!("not enforced: {reason}; export offers a way to reach such sessions"),
            ),
            NoVerdict::NotRun => continue,
        };
        let note = TallyNote::new(Role::Warn, format!("{} {fate}", count(events, noun)));
        notes.push(note.in_general(format!("{noun}s {fate}")));
    }
    if tally.totals.stops_lacking_files > 0 {
        let fate = "ran without some files that could not be rebuilt";
        let stops = count(tally.totals.stops_lacking_files, "stop");
        let note = TallyNote::new(Role::Warn, format!("{stops} {fate}"));
        notes.push(note.in_general(format!("stops {fate}")));
    }
    notes.extend(caveats(rule).map(|caveat| TallyNote::new(Role::Muted, caveat)));
    notes
}

/// The stage of a rule from which on no event is left.
#[derive(Debug, PartialEq)]
struct EmptyingStage {
    index: usize,
    /// The events that were still left before it.
    removed: usize,
}

impl EmptyingStage {
    /// `left` has the number of events left after each of the rule's `stages`.
    fn find(left: &[usize], stages: usize) -> Option<Self> {
        // The search goes backwards, because an empty stage of one alternative may be followed by
        // another alternative that keeps events. Stage 0 is no condition: it counts all events.
        let index = (1..stages)
            .rev()
            .take_while(|&stage| left[stage] == 0)
            .last()?;
        let removed = left[index - 1];
        Some(Self { index, removed })
    }
}

/// What the rule listens to: `PreToolUse or PostToolUse for Bash`.
fn events_of(rule: &Rule) -> String {
    let names: Vec<&str> = rule.events.iter().map(|kind| kind.name()).collect();
    let events = names.join(" or ");
    match rule.tools.text() {
        Some(tools) => format!("{events} for {tools}"),
        None => events,
    }
}

/// Where replay of this rule may differ from the live hook.
pub fn caveats(rule: &Rule) -> impl Iterator<Item = &'static str> {
    let is_on_session = rule.events.contains(&EventKind::SessionStart)
        || rule.events.contains(&EventKind::SessionEnd);

    let mut caveats = Vec::new();
    if rule.uses(ConditionKey::Mode) {
        caveats.push("a mode that the user changes inside a turn is recorded late");
    }
    if rule.script().is_some() {
        caveats.push("files that the session did not write are today's");
    }
    if is_on_session {
        caveats.push("transcripts do not record why a session ended, and older ones not a resume");
    }
    caveats.into_iter()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::protocol::Verdict;

    #[track_caller]
    fn check(left: &[usize], expected: Option<(usize, usize)>) {
        let expected = expected.map(|(index, removed)| EmptyingStage { index, removed });
        assert_eq!(EmptyingStage::find(left, left.len()), expected);
    }

    #[test]
    fn the_emptying_stage_is_the_one_after_which_nothing_is_left() {
        check(&[9], None);
        check(&[9, 4, 1], None);
        check(&[9, 0, 2], None);
        check(&[9, 0, 0], Some((1, 9)));
        check(&[9, 4, 0], Some((2, 4)));
        check(&[9, 0, 2, 0], Some((3, 2)));
    }

    #[test]
    fn the_passes_are_the_events_that_nothing_else_counts() {
        let mut tally = Tally::default();
        tally.totals.left[0] = 1200;
        tally.totals.verdicts.insert(Verdict::Remind, 6);
        tally.totals.verdicts.insert(Verdict::Block, 3);
        tally.totals.undecided.insert(NoVerdict::NotRun, 2);

        let expected = "✗ 3 block  ! 6 remind  2 would run  · 1,189 pass";
        assert_eq!(tally_line(&tally).plain(), expected);
    }
}
