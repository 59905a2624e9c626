//! Runs a rule's tests. Each is a small recording, and goes through the same pass as a real one.

use std::io::Write;
use std::sync::Arc;

use super::{Recording, ScriptPolicy, replay_one};
use crate::protocol::Verdict;
use crate::rule::{Rule, Test};
use crate::transcript::{self, Origin, Session, Step};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum TestResult {
    Passed,
    Failed,
    /// Its script may not run.
    Skipped,
}

/// The result of each of the rule's tests.
pub fn run_tests(rule: &Rule, wrappers: &Arc<[String]>, scripts: &ScriptPolicy) -> Vec<TestResult> {
    rule.tests
        .iter()
        .map(|test| run_test(rule, test, wrappers, scripts))
        .collect()
}

pub fn run_test(
    rule: &Rule,
    test: &Test,
    wrappers: &Arc<[String]>,
    scripts: &ScriptPolicy,
) -> TestResult {
    // A script looks at real files, so its tests happen in the real project.
    let sandbox = scripts.sandbox.as_ref().filter(|_| rule.script().is_some());
    let root = sandbox.map_or(Test::ROOT.into(), |sandbox| {
        sandbox.project().to_string_lossy()
    });
    let mut session = Session {
        id: "test".into(),
        root: root.to_string(),
        ..Session::default()
    };
    for (index, (event, branch)) in (0..).zip(test.events(&rule.events, &root, Test::HOME)) {
        session.calls = event
            .calls()
            .iter()
            .map(|call| call.index + 1)
            .fold(session.calls, usize::max);
        let step = Step {
            event,
            reached_hooks: true,
            key: 0,
            anchor: index,
            tokens: 0,
            branch,
            origin: Origin::default(),
        };
        session.steps.push(step);
    }
    let mut file = sandbox.and_then(|_| tempfile::Builder::new().suffix(".jsonl").tempfile().ok());
    if let Some(file) = &mut file
        && file
            .write_all(transcript::write(&mut session.steps).as_bytes())
            .is_ok()
    {
        session.files.push(file.path().into());
    }
    let last = session.steps.len() as u32 - 1;
    let pass = replay_one(rule, &Recording::new(session, wrappers.clone()), scripts);
    let fires = pass
        .firing_at(last)
        .is_some_and(|at| match pass.firings[at].verdict {
            Verdict::Error | Verdict::Allow => false,
            // A gate that gives up lets the agent stop.
            Verdict::Warn => rule.max_blocks.is_none() || rule.script().is_some(),
            _ => true,
        });
    match () {
        _ if pass.was_not_run(last) => TestResult::Skipped,
        _ if fires == test.expects_firing => TestResult::Passed,
        _ => TestResult::Failed,
    }
}
