//! The rows that `--json` prints.
//!
//! Other programs read these, so each struct is a promise: its fields are the keys, in this order,
//! and `None` is printed as `null`. They are apart from the internal types, so that those can
//! change freely. Only `payloads` has no row here, since its format is Claude Code's.

use std::borrow::Cow;

use serde::Serialize;
use serde_json::Value;

use crate::activity::status::{Cause, Disagreement, Proof, RuleStatus, SessionStatus};
use crate::activity::{OwnRules, Sequel};
use crate::author::fixes::Fix;
use crate::author::respell::Spelling;
use crate::author::suggest::Suggestion;
use crate::base::{files, json, words};
use crate::live::shadow::ShadowEntry;
use crate::places::Places;
use crate::protocol::Call;
use crate::replay::Undecided;
use crate::replay::check::TestResult;
use crate::replay::diff::Difference;
use crate::replay::{Firing, Recording};
use crate::review::Suspect;
use crate::review::drift::{BANDS, Drift};
use crate::review::groups::Group;
use crate::review::near::NearMiss;
use crate::review::overlap::{Overlap, Pileup};
use crate::rule::drafts::Draft;
use crate::rule::{Rule, Test};
use crate::settings::Finding;
use crate::transcript::HookRun;

/// The most characters in an `about`.
const ABOUT_LENGTH: usize = 300;

/// A step's command, file, prompt or reply, on one line.
fn about(recording: &Recording, step: u32) -> String {
    words::brief(&recording.summary(step), ABOUT_LENGTH)
}

/// The keys that say where a step is, which every row about a step has.
#[derive(Serialize)]
struct LocationKeys<'a> {
    session: &'a str,
    /// The id and the type of the subagent, if the step is one's.
    agent: Option<&'a str>,
    agent_type: Option<&'a str>,
    /// The context depth.
    tokens: u32,
    file: Cow<'a, str>,
    line: u32,
}

impl<'a> LocationKeys<'a> {
    fn new(recording: &'a Recording, index: u32) -> Self {
        let step = recording.step(index);
        let agent = step.event.context.agent.as_deref();
        Self {
            session: &recording.session.id,
            agent: agent.map(|agent| agent.id.as_str()),
            agent_type: agent.map(|agent| agent.kind.as_str()),
            tokens: step.tokens,
            file: recording.session.file_of(step).to_string_lossy(),
            line: step.origin.line,
        }
    }
}

/// A row of `activity`.
#[derive(Serialize)]
pub struct HookRunRow<'a> {
    event: &'a str,
    tool_use_id: Option<&'a str>,
    command: Option<&'a str>,
    /// The first of `rules`.
    rule: Option<&'a str>,
    rules: Vec<&'a str>,
    ms: Option<u32>,
    result: &'static str,
    message: Option<&'a str>,
    then: Option<&'static str>,
    about: Option<String>,
    session: &'a str,
    file: Cow<'a, str>,
    line: u32,
}

impl<'a> HookRunRow<'a> {
    /// `None` for a run of which only the start is recorded.
    pub fn new(recording: &'a Recording, run: &'a HookRun, own: &'a OwnRules) -> Option<Self> {
        let rules = own.behind(run);
        Some(Self {
            event: &run.event,
            tool_use_id: run.call_id.as_deref(),
            command: run.command.as_deref(),
            rule: rules.first().copied(),
            rules,
            ms: run.ms,
            result: run.result?.name(),
            message: run.message(),
            then: Sequel::of(run, recording).map(|sequel| sequel.kind.name()),
            about: run.step.map(|step| about(recording, step)),
            session: &recording.session.id,
            file: recording.session.file_at(run.origin).to_string_lossy(),
            line: run.origin.line,
        })
    }
}

/// A row of `status`.
#[derive(Serialize)]
#[serde(tag = "type", rename_all = "lowercase")]
pub enum StatusRow<'a> {
    Rule {
        rule: &'a str,
        scope: &'static str,
        state: &'static str,
        draft: &'static str,
        since: String,
    },
    Obstacle {
        message: String,
    },
    Session {
        session: &'a str,
        file: Cow<'a, str>,
        hook: &'static str,
        evidence: Option<&'static str>,
        cause: Option<&'static str>,
        message: Option<String>,
        errors: usize,
        agreed: usize,
        disagreed: usize,
        unchecked: usize,
    },
    Disagreement {
        only: &'static str,
        rule: &'a str,
        verdict: &'static str,
        event: &'static str,
        tool_use_id: Option<&'a str>,
        about: &'a str,
        session: &'a str,
        file: &'a str,
        line: u32,
    },
}

impl<'a> StatusRow<'a> {
    pub fn rule(status: &'a RuleStatus) -> Self {
        let since = jiff::Timestamp::from_millisecond(status.since).unwrap_or_default();
        Self::Rule {
            rule: &status.rule.id,
            scope: status.scope.name(),
            state: status.mode.name(),
            draft: status.draft.name(),
            since: since.to_string(),
        }
    }

    pub fn session(status: &'a SessionStatus, places: &Places) -> Self {
        let cause = status.cause.as_ref();
        Self::Session {
            session: &status.id,
            file: status.file.to_string_lossy(),
            hook: status.hearing.name(),
            evidence: status.proof.map(Proof::name),
            cause: cause.map(Cause::name),
            message: cause.map(|cause| crate::report::status::cause_text(cause, places)),
            errors: status.failures.len(),
            agreed: status.comparison.agreed,
            disagreed: status.comparison.disagreements.len(),
            unchecked: status.comparison.unchecked,
        }
    }

    pub fn disagreement(session: &'a SessionStatus, one: &'a Disagreement) -> Self {
        Self::Disagreement {
            only: one.side.name(),
            rule: &one.rule,
            verdict: one.verdict.name(),
            event: one.event.name(),
            tool_use_id: one.call_id.as_deref(),
            about: &one.about,
            session: &session.id,
            file: &one.file,
            line: one.line,
        }
    }
}

/// A row of `sessions`.
#[derive(Serialize)]
pub struct SessionRow<'a> {
    id: &'a str,
    title: &'a str,
    started: Option<String>,
    cwd: &'a str,
    calls: usize,
    /// The greatest context depth.
    tokens: u32,
    file: Cow<'a, str>,
}

impl<'a> SessionRow<'a> {
    pub fn new(recording: &'a Recording, greatest_depth: u32) -> Self {
        let session = &recording.session;
        let started = match session.started {
            // The transcript does not say when it began.
            0 => None,
            milliseconds => jiff::Timestamp::from_millisecond(milliseconds).ok(),
        };
        Self {
            id: &session.id,
            title: &session.title,
            started: started.map(|time| time.to_string()),
            cwd: &session.root,
            calls: recording.own_calls(),
            tokens: greatest_depth,
            file: session.files[0].to_string_lossy(),
        }
    }
}

/// A row of `calls`.
#[derive(Serialize)]
pub struct CallRow<'a> {
    id: &'a str,
    tool: &'a str,
    input: Value,
    status: &'static str,
    #[serde(flatten)]
    location: LocationKeys<'a>,
}

impl<'a> CallRow<'a> {
    pub fn new(recording: &'a Recording, step: u32, call: &'a Call) -> Self {
        Self {
            id: &call.id,
            tool: &call.tool,
            input: json::value(&call.raw_input.whole()),
            status: call.status.name(),
            location: LocationKeys::new(recording, step),
        }
    }
}

/// A row of `replay`.
#[derive(Serialize)]
pub struct FiringRow<'a> {
    rule: &'a str,
    event: &'static str,
    tool_use_id: Option<&'a str>,
    verdict: &'static str,
    proceeds: bool,
    message: &'a str,
    /// `None` leaves these keys out altogether, as `diff` does.
    #[serde(flatten)]
    review: Option<SuspectKeys<'a>>,
    about: String,
    updated_input: Option<&'a Value>,
    /// How many stops in a row it would block.
    blocks: Option<usize>,
    /// What the script changed, as a unified diff.
    #[serde(skip_serializing_if = "str::is_empty")]
    diff: &'a str,
    /// On a stop, the files that the script did not get as they were.
    #[serde(skip_serializing_if = "<[String]>::is_empty")]
    not_rebuilt: &'a [String],
    #[serde(flatten)]
    location: LocationKeys<'a>,
}

/// A row of `replay --unknown`.
#[derive(Serialize)]
pub struct UndecidedRow<'a> {
    rule: &'a str,
    event: &'static str,
    tool_use_id: Option<&'a str>,
    why: &'static str,
    reason: &'static str,
    about: String,
    #[serde(flatten)]
    location: LocationKeys<'a>,
}

impl<'a> UndecidedRow<'a> {
    pub fn new(rule: &'a Rule, recording: &'a Recording, undecided: Undecided) -> Self {
        let step = recording.step(undecided.step);
        let call = recording.step(step.anchor).event.call();
        Self {
            rule: &rule.id,
            event: step.event.kind.name(),
            tool_use_id: call.map(|call| call.id.as_str()),
            why: undecided.why.name(),
            reason: undecided.why.reason(),
            about: about(recording, step.anchor),
            location: LocationKeys::new(recording, undecided.step),
        }
    }
}

/// The keys that say whether a firing looks wrong, and why.
#[derive(Serialize)]
struct SuspectKeys<'a> {
    suspect: Option<&'static str>,
    reason: Option<&'a str>,
}

impl<'a> FiringRow<'a> {
    pub fn new(
        rule: &'a Rule,
        recording: &'a Recording,
        firing: &'a Firing,
        suspect: Option<&'a Suspect>,
    ) -> Self {
        let review = SuspectKeys {
            suspect: suspect.map(|suspect| suspect.kind.name()),
            reason: suspect.map(|suspect| suspect.reason.as_str()),
        };
        Self {
            review: Some(review),
            ..Self::unreviewed(rule, recording, firing)
        }
    }

    fn unreviewed(rule: &'a Rule, recording: &'a Recording, firing: &'a Firing) -> Self {
        let event = &recording.step(firing.step).event;
        let call = recording.step(firing.anchor).event.call();
        let findings = firing.findings.as_deref();
        Self {
            rule: &rule.id,
            event: event.kind.name(),
            tool_use_id: call.map(|call| call.id.as_str()),
            verdict: firing.verdict.name(),
            proceeds: firing.outcome(event).proceeds,
            message: &firing.message,
            review: None,
            about: about(recording, firing.anchor),
            updated_input: firing.answer.input.as_ref(),
            blocks: (firing.blocks_in_a_row > 0).then_some(firing.blocks_in_a_row),
            diff: findings.map_or("", |found| &found.diff),
            not_rebuilt: findings.map_or(&[], |found| &found.not_rebuilt),
            location: LocationKeys::new(recording, firing.step),
        }
    }
}

/// A row of `diff`.
#[derive(Serialize)]
pub struct DifferenceRow<'a> {
    #[serde(flatten)]
    firing: FiringRow<'a>,
    change: &'static str,
    /// The verdict on each side; `None` for a pass.
    before: Option<&'static str>,
    after: Option<&'static str>,
}

impl<'a> DifferenceRow<'a> {
    pub fn new(rule: &'a Rule, recording: &'a Recording, difference: &Difference<'a>) -> Self {
        Self {
            firing: FiringRow::unreviewed(rule, recording, difference.firing),
            change: difference.change.name(),
            before: difference.before.map(|fired| fired.firing.verdict.name()),
            after: difference.after.map(|fired| fired.firing.verdict.name()),
        }
    }
}

/// A row of `test`.
#[derive(Serialize)]
pub struct TestRow<'a> {
    rule: &'a str,
    test: String,
    expect: &'static str,
    /// `None` if the rule's script may not run, or its program is missing.
    passed: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    skipped: Option<&'static str>,
    file: Cow<'a, str>,
    line: usize,
}

impl<'a> TestRow<'a> {
    pub fn new(draft: &'a Draft, rule: &'a Rule, test: &Test, result: TestResult) -> Self {
        let line = files::position(&draft.text, test.span.start).line;
        Self {
            rule: &rule.id,
            test: test.title(),
            expect: test.expectation(),
            passed: result.has_passed(),
            skipped: (result == TestResult::ProgramMissing).then_some("program-missing"),
            file: draft.path.to_string_lossy(),
            line,
        }
    }
}

/// A row of `shadow`.
#[derive(Serialize)]
pub struct ShadowRow<'a> {
    time: &'a str,
    rule: &'a str,
    event: &'a str,
    verdict: &'a str,
    session: &'a str,
    tool_use_id: Option<&'a str>,
    about: &'a str,
    message: &'a str,
}

impl<'a> ShadowRow<'a> {
    pub fn new(entry: &'a ShadowEntry) -> Self {
        Self {
            time: &entry.time,
            rule: &entry.rule,
            event: &entry.event,
            verdict: &entry.verdict,
            session: &entry.session,
            tool_use_id: entry.tool_use_id.as_deref(),
            about: &entry.about,
            message: &entry.message,
        }
    }
}

/// A row of `doctor`.
#[derive(Serialize)]
pub struct FindingRow<'a> {
    code: &'static str,
    severity: &'static str,
    file: Cow<'a, str>,
    line: usize,
    message: String,
}

impl<'a> FindingRow<'a> {
    pub fn new(finding: &'a Finding) -> Self {
        Self {
            code: finding.code.name(),
            severity: finding.severity.name(),
            file: finding.file.to_string_lossy(),
            line: finding.line,
            message: finding.message(),
        }
    }
}

/// A row of `groups`.
#[derive(Serialize)]
pub struct GroupRow<'a> {
    /// What `--exempt` takes.
    number: usize,
    shape: &'a str,
    firings: usize,
    suspects: usize,
}

impl<'a> GroupRow<'a> {
    pub fn new(number: usize, group: &'a Group) -> Self {
        Self {
            number,
            shape: &group.shape.text,
            firings: group.members.len(),
            suspects: group.suspects,
        }
    }
}

/// A row of `fixes`.
#[derive(Serialize)]
pub struct FixRow<'a> {
    /// What `--apply` takes.
    number: usize,
    title: &'a str,
    released: usize,
    /// Those of `released` that were neither a suspect nor marked wrong.
    released_undoubted: usize,
    caught: usize,
    suspects_gone: usize,
    suspects_left: usize,
    marks_met: usize,
    /// The rule's whole file after the edit.
    text: &'a str,
}

impl<'a> FixRow<'a> {
    pub fn new(number: usize, fix: &'a Fix) -> Self {
        Self {
            number,
            title: &fix.title,
            released: fix.released.len(),
            released_undoubted: fix.undoubted.len(),
            caught: fix.caught.len(),
            suspects_gone: fix.suspects_gone,
            suspects_left: fix.suspects_left,
            marks_met: fix.tests_fixed,
            text: &fix.text,
        }
    }
}

/// A row of `near`.
#[derive(Serialize)]
pub struct NearMissRow<'a> {
    rule: &'a str,
    tool_use_id: Option<&'a str>,
    reason: &'a str,
    about: String,
    #[serde(flatten)]
    location: LocationKeys<'a>,
}

impl<'a> NearMissRow<'a> {
    pub fn new(rule: &'a Rule, recording: &'a Recording, miss: &'a NearMiss) -> Self {
        let call = recording.step(miss.step).event.calls().first();
        Self {
            rule: &rule.id,
            tool_use_id: call.map(|call| call.id.as_str()),
            reason: &miss.reason,
            about: about(recording, miss.step),
            location: LocationKeys::new(recording, miss.step),
        }
    }
}

/// A row of `respell`.
#[derive(Serialize)]
pub struct SpellingRow<'a> {
    how: &'static str,
    command: &'a str,
    /// `None` if the rule's script may not run.
    caught: Option<bool>,
}

impl<'a> SpellingRow<'a> {
    pub fn new(spelling: &'a Spelling) -> Self {
        Self {
            how: spelling.how,
            command: &spelling.command,
            caught: spelling.is_caught,
        }
    }
}

/// A row of `overlap`: one session.
#[derive(Serialize)]
pub struct OverlapRow<'a> {
    session: &'a str,
    reminders: usize,
    characters: usize,
    events: Vec<PileupKeys<'a>>,
}

impl<'a> OverlapRow<'a> {
    pub fn new(recording: &'a Recording, overlap: &'a Overlap) -> Self {
        let pileups = overlap.pileups.iter();
        Self {
            session: &recording.session.id,
            reminders: overlap.reminders,
            characters: overlap.characters,
            events: pileups
                .map(|pileup| PileupKeys::new(recording, pileup))
                .collect(),
        }
    }
}

/// An event on which several rules fire.
#[derive(Serialize)]
struct PileupKeys<'a> {
    rules: &'a [String],
    /// What the model is told.
    model: &'a [String],
    proceeds: bool,
    #[serde(flatten)]
    location: LocationKeys<'a>,
}

impl<'a> PileupKeys<'a> {
    fn new(recording: &'a Recording, pileup: &'a Pileup) -> Self {
        Self {
            rules: &pileup.rules,
            model: &pileup.outcome.model,
            proceeds: pileup.outcome.proceeds,
            location: LocationKeys::new(recording, pileup.step),
        }
    }
}

/// A row of `drift`: one rule in one band of context depth.
#[derive(Serialize)]
pub struct DriftRow<'a> {
    rule: &'a str,
    from: u32,
    /// `None` for the deepest band.
    to: Option<u32>,
    events: usize,
    firings: usize,
    /// `None` if the rule has no follow-up.
    followed: Option<usize>,
}

impl<'a> DriftRow<'a> {
    /// A row for each band in which the rule was asked about an event.
    pub fn all(rule: &'a Rule, drift: &Drift) -> Vec<Self> {
        let has_follow_up = !rule.follow_up.is_empty();
        let bands = drift.0.iter().enumerate();
        bands
            .filter(|(_, band)| band.asked > 0)
            .map(|(index, band)| Self {
                rule: &rule.id,
                from: BANDS[index],
                to: BANDS.get(index + 1).copied(),
                events: band.asked,
                firings: band.firings,
                followed: has_follow_up.then_some(band.followed),
            })
            .collect()
    }
}

/// A row of `suggest`.
#[derive(Serialize)]
pub struct SuggestionRow<'a> {
    /// `None`, as is `draft`, for a hookify rule that cannot be converted.
    rule: Option<&'a str>,
    origin: &'a str,
    text: &'a str,
    violations: usize,
    suspects: usize,
    sessions: usize,
    examples: &'a [String],
    draft: Option<&'a str>,
    /// Why there is no draft.
    reason: Option<&'a str>,
}

impl<'a> SuggestionRow<'a> {
    pub fn new(suggestion: &'a Suggestion) -> Self {
        let draft = suggestion.draft.as_ref().ok();
        Self {
            rule: draft.map(|draft| draft.rule.id.as_str()),
            origin: &suggestion.origin,
            text: &suggestion.line,
            violations: suggestion.violations,
            suspects: suggestion.suspects,
            sessions: suggestion.sessions,
            examples: &suggestion.examples,
            reason: suggestion.draft.as_ref().err().map(String::as_str),
            draft: draft.map(|draft| draft.text.as_str()),
        }
    }
}
