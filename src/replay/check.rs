//! Runs a rule's tests. Each is a small recording, and is replayed just as a real one is.

use std::io::Write;
use std::sync::Arc;

use tempfile::NamedTempFile;

use super::{Firing, Recording, ScriptPolicy, replay_one};
use crate::protocol::Verdict;
use crate::rule::{Rule, Test, TestEvent};
use crate::transcript::{self, Origin, Provenance, Session, Step};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum TestResult {
    Passed,
    Failed,
    /// Its script may not run.
    Skipped,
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
    // A script looks at real files, so its tests happen in the real project, with a transcript.
    let sandbox = rule.script().and(policy.sandbox.as_ref());
    let mut session = match sandbox {
        Some(sandbox) => session_of(test, rule, &sandbox.project().to_string_lossy()),
        None => session_of(test, rule, Test::ROOT),
    };
    let _transcript = sandbox.and_then(|_| write_transcript(&mut session));

    let last = session.steps.len() as u32 - 1;
    let replay = replay_one(rule, &Recording::new(session, wrappers.clone()), policy);
    let firing = replay.firing_at(last).map(|at| &replay.firings[at]);
    let is_met = match (test.expected_verdict, firing) {
        (Some(expected), _) => firing.is_some_and(|firing| firing.verdict == expected),
        // An approval is neither: it lets through more than a pass does.
        (None, Some(firing)) if firing.verdict == Verdict::Allow => false,
        (None, _) => {
            firing.is_some_and(|firing| counts_as_firing(firing, rule)) == test.expects_firing
        }
    };

    if replay.was_not_run(last) {
        TestResult::Skipped
    } else if is_met {
        TestResult::Passed
    } else {
        TestResult::Failed
    }
}

fn session_of(test: &Test, rule: &Rule, root: &str) -> Session {
    let mut session = Session {
        id: "test".into(),
        root: root.into(),
        provenance: Provenance::MadeUp,
        ..Session::default()
    };
    let events = test.events(&rule.events, root, Test::HOME);
    for (index, TestEvent { event, branch }) in (0..).zip(events) {
        for call in event.calls() {
            session.calls = session.calls.max(call.index + 1);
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

fn counts_as_firing(firing: &Firing, rule: &Rule) -> bool {
    match firing.verdict {
        Verdict::Error | Verdict::Allow => false,
        // A gate that gives up only tells the user, and lets the agent stop.
        Verdict::Warn => rule.max_blocks.is_none() || rule.script().is_some(),
        Verdict::Remind | Verdict::Rewrite | Verdict::Ask | Verdict::Stop | Verdict::Block => true,
    }
}
