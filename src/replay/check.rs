//! Runs a rule's tests. Each is a small recording, and is replayed just as a real one is.

use std::io::Write;
use std::sync::Arc;

use tempfile::NamedTempFile;

use super::files::FileLog;
use super::{Firing, Recording, Replay, ScriptPolicy, replay_one};
use crate::base::parallel;
use crate::protocol::{EventKind, Verdict};
use crate::rule::{Rule, Test, TestEvent, is_not_started};
use crate::transcript::{self, Origin, Provenance, Session, Step};

/// Fewer tests than this are not worth another thread.
const TESTS_PER_BATCH: usize = 256;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum TestResult {
    Passed,
    Failed,
    /// Its script may not run.
    Skipped,
    /// The program of its `run` is not installed, so it is skipped too.
    ProgramMissing,
}

impl TestResult {
    /// Whether it passed; `None` if it was skipped.
    pub fn has_passed(self) -> Option<bool> {
        match self {
            Self::Passed => Some(true),
            Self::Failed => Some(false),
            Self::Skipped | Self::ProgramMissing => None,
        }
    }
}

/// What a verdict means to a test or a mark.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Conduct {
    #[default]
    Passes,
    /// Neither of the others: an approval lets through more than a pass does.
    Approves,
    Fires,
}

impl Conduct {
    pub fn of(verdict: Option<Verdict>, rule: &Rule) -> Self {
        use Verdict::*;
        match verdict {
            None | Some(Error) => Self::Passes,
            Some(Allow) => Self::Approves,
            // A gate that gives up only tells the user, and lets the agent stop.
            Some(Warn) if rule.max_blocks.is_some() && rule.script().is_none() => Self::Passes,
            Some(Change | Warn | Remind | Rewrite | Ask | Stop | Block) => Self::Fires,
        }
    }

    pub fn at(step: u32, replay: &Replay, rule: &Rule) -> Self {
        Self::of(verdict_at(step, replay), rule)
    }

    /// Whether the rule does anything there that a person could call wrong.
    pub fn acts(self) -> bool {
        self != Self::Passes
    }
}

/// `None` for a pass.
pub fn verdict_at(step: u32, replay: &Replay) -> Option<Verdict> {
    Some(replay.firings[replay.firing_at(step)?].verdict)
}

/// What a rule does on the event of a test.
pub enum TestVerdict {
    /// `None` for a pass.
    Given(Option<Firing>),
    /// The command of a rule with no action ran, and neither failed nor changed a file.
    RanQuietly,
    ScriptNotRun,
    ProgramMissing,
}

/// The result of each of the rule's tests.
pub fn run_tests(rule: &Rule, wrappers: &Arc<[String]>, policy: &ScriptPolicy) -> Vec<TestResult> {
    let tests = rule.tests.iter();
    tests
        .map(|test| run_test(rule, test, wrappers, policy))
        .collect()
}

pub fn run_test(
    rule: &Rule,
    test: &Test,
    wrappers: &Arc<[String]>,
    policy: &ScriptPolicy,
) -> TestResult {
    result_of(rule, test, test_verdict(rule, test, wrappers, policy))
}

/// The recordings of a rule's tests. Most of a test's time goes into making its recording and
/// parsing its commands, so an editor keeps them from one version of the rule to the next.
#[derive(Default)]
pub struct TestRecordings {
    /// Those of the rule, which decide the kinds of a test's events.
    events: Vec<EventKind>,
    wrappers: Arc<[String]>,
    recorded: Vec<RecordedTest>,
}

struct RecordedTest {
    test: Test,
    recording: Recording,
}

impl TestRecordings {
    /// What `run_tests` gives where no script may run.
    pub fn run(&mut self, rule: &Rule, wrappers: &Arc<[String]>) -> Vec<TestResult> {
        self.update(rule, wrappers);
        let policy = ScriptPolicy::default();
        let tests: Vec<_> = rule.tests.iter().zip(&self.recorded).collect();
        parallel::map_in_batches(&tests, TESTS_PER_BATCH, |(test, recorded)| {
            result_of(rule, test, verdict_on(&recorded.recording, rule, &policy))
        })
    }

    /// Records anew the tests between those that are the same at the start and at the end.
    fn update(&mut self, rule: &Rule, wrappers: &Arc<[String]>) {
        if self.events != rule.events || self.wrappers != *wrappers {
            self.events.clone_from(&rule.events);
            self.wrappers = wrappers.clone();
            self.recorded.clear();
        }

        let start = count_same(rule.tests.iter(), self.recorded.iter());
        let later = &rule.tests[start..];
        let at_end = count_same(later.iter().rev(), self.recorded[start..].iter().rev());

        let changed = &later[..later.len() - at_end];
        let fresh = parallel::map_in_batches(changed, TESTS_PER_BATCH, |test| RecordedTest {
            test: test.clone(),
            recording: Recording::new(session_of(test, rule, Test::ROOT), wrappers.clone()),
        });
        let stale = start..self.recorded.len() - at_end;
        self.recorded.splice(stale, fresh);
    }
}

/// How many of the first tests have their recordings.
fn count_same<'a>(
    tests: impl Iterator<Item = &'a Test>,
    recorded: impl Iterator<Item = &'a RecordedTest>,
) -> usize {
    let pairs = tests.zip(recorded);
    let same = pairs.take_while(|(test, recorded)| test.has_events_of(&recorded.test));
    same.count()
}

fn result_of(rule: &Rule, test: &Test, verdict: TestVerdict) -> TestResult {
    let verdict = match verdict {
        TestVerdict::Given(firing) => firing.map(|firing| firing.verdict),
        // That is a pass for a formatter, and all the firing there is for a notification.
        TestVerdict::RanQuietly if test.expects_firing && test.expected_verdict.is_none() => {
            return TestResult::Passed;
        }
        TestVerdict::RanQuietly => None,
        TestVerdict::ScriptNotRun => return TestResult::Skipped,
        TestVerdict::ProgramMissing => return TestResult::ProgramMissing,
    };
    let is_met = match test.expected_verdict {
        Some(expected) => verdict == Some(expected),
        None if test.expects_firing => Conduct::of(verdict, rule) == Conduct::Fires,
        None => Conduct::of(verdict, rule) == Conduct::Passes,
    };

    if is_met {
        TestResult::Passed
    } else {
        TestResult::Failed
    }
}

pub fn test_verdict(
    rule: &Rule,
    test: &Test,
    wrappers: &Arc<[String]>,
    policy: &ScriptPolicy,
) -> TestVerdict {
    // A script looks at real files, so its tests happen in the real project, with a transcript.
    let sandbox = rule.script().and(policy.sandbox.as_ref());
    let mut session = match sandbox {
        Some(sandbox) => session_of(test, rule, &sandbox.project().to_string_lossy()),
        None => session_of(test, rule, Test::ROOT),
    };
    let _transcript = sandbox.and_then(|_| write_transcript(&mut session));

    let mut recording = Recording::new(session, wrappers.clone());
    if sandbox.is_some() {
        recording.file_log = FileLog::of_test(&recording, &test.files).into();
    }
    verdict_on(&recording, rule, policy)
}

/// The verdict on the last step of a test's recording.
fn verdict_on(recording: &Recording, rule: &Rule, policy: &ScriptPolicy) -> TestVerdict {
    let last = recording.session.steps.len() as u32 - 1;
    let replay = replay_one(rule, recording, policy);
    if replay.was_not_run(last) {
        return TestVerdict::ScriptNotRun;
    }
    let mut runs = replay.runs.iter().flat_map(|ran| &ran.runs);
    if rule.run.is_some() && runs.any(is_not_started) {
        return TestVerdict::ProgramMissing;
    }

    let firing = replay.firing_at(last).map(|at| replay.firings[at].clone());
    let stands_alone = rule.run.as_ref().is_some_and(|run| run.stands_alone);
    if firing.is_none() && stands_alone && replay.runs.iter().any(|ran| ran.step == last) {
        return TestVerdict::RanQuietly;
    }
    TestVerdict::Given(firing)
}

fn session_of(test: &Test, rule: &Rule, root: &str) -> Session {
    let mut session = Session {
        id: "test".into(),
        root: root.into(),
        provenance: Provenance::MadeUp,
        stated_case: Some(test.case),
        ..Session::default()
    };
    let events = test.events(&rule.events, root, Test::HOME);
    for (
        index,
        TestEvent {
            event,
            branch,
            existing,
        },
    ) in (0..).zip(events)
    {
        for call in event.calls() {
            session.calls = session.calls.max(call.index + 1);
            session
                .stated_files
                .insert(call.index, existing.iter().cloned().collect());
        }
        session.steps.push(Step {
            event,
            reached_hooks: true,
            key: 0,
            anchor: index,
            tokens: 0,
            time: 0,
            branch,
            origin: Origin::default(),
        });
    }
    session
}

/// The file is deleted when the result is dropped. Without one, the script gets no transcript.
fn write_transcript(session: &mut Session) -> Option<NamedTempFile> {
    let mut file = NamedTempFile::with_suffix(".jsonl").ok()?;
    let text = transcript::write(&mut session.steps);
    file.write_all(text.as_bytes()).ok()?;
    session.files.push(file.path().into());
    Some(file)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn rule(on: &str, runs: &str, commands: &[&str]) -> Rule {
        let mut text = format!("on = '{on}'\naction = 'warn'\nmessage = 'm'\nwhen.runs = '{runs}'");
        for command in commands {
            text += &format!("\n[[test]]\ncommand = '{command}'\nexpect = 'fire'");
        }
        Rule::parse("rule", &text).unwrap()
    }

    #[test]
    fn kept_recordings_give_the_results_of_fresh_ones() {
        let mut kept = TestRecordings::default();
        for (rule, wrappers) in [
            (rule("PreToolUse", "a", &["a", "b", "w a"]), vec![]),
            (rule("PreToolUse", "b", &["a", "b", "w a"]), vec![]),
            (rule("PreToolUse", "a", &["a", "a", "b", "w a"]), vec![]),
            (rule("PreToolUse", "a", &["b", "a", "w a"]), vec![]),
            (rule("PostToolUse", "a", &["b", "a", "w a"]), vec![]),
            (
                rule("PostToolUse", "a", &["b", "a", "w a"]),
                vec!["w".into()],
            ),
            (rule("PostToolUse", "a", &[]), vec!["w".into()]),
        ] {
            let wrappers = wrappers.into();
            let fresh = run_tests(&rule, &wrappers, &ScriptPolicy::default());
            assert_eq!(kept.run(&rule, &wrappers), fresh);
        }
    }
}
