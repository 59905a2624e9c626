//! Edits that may fix a rule's wrong firings. Each is replayed before it is offered.

use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::sync::Arc;

use super::candidates::{FixBasis, FixCandidate, FixProposer};
use super::{marks, respell, samples};
use crate::base::parallel;
use crate::places::Places;
use crate::protocol::STOP_BLOCK_CAP;
use crate::replay::check::{TestResult, run_tests};
use crate::replay::diff::{self, Change};
use crate::replay::{Firing, Recording, ScriptPolicy, StepRef};
use crate::review::groups::Group;
use crate::review::{Reviewed, phrases};
use crate::rule::Rule;
use crate::rule::drafts::Draft;

/// An edit, and what replaying it showed.
#[derive(Clone, Default)]
pub struct Fix {
    pub title: String,
    /// The whole rule file after the edit.
    pub text: String,
    /// The firings that it ends.
    pub released: Vec<StepRef>,
    /// Those of them that were neither a suspect nor marked wrong.
    pub undoubted: Vec<StepRef>,
    /// The firings that it adds.
    pub caught: Vec<StepRef>,
    /// The suspects that it releases.
    pub suspects_gone: usize,
    /// The firings that stay, and are suspects with the edit or were without it.
    pub suspects_left: usize,
    /// The blocks that stay, but no longer repeat until Claude Code overrides them.
    pub loops_ended: usize,
    /// The tests and marks that failed before, and pass with it.
    pub tests_fixed: usize,
    /// Those that passed before, and fail with it.
    pub tests_broken: usize,
    /// All those that fail with it.
    pub tests_failing: usize,
    /// The rule would fire on nothing that is recorded.
    pub silences: bool,
    basis: FixBasis,
}

/// A rule with its replay, and all that it takes to replay an edited one.
pub struct FixFinder<'a> {
    pub draft: &'a Draft,
    pub rule: &'a Rule,
    pub recordings: &'a [Arc<Recording>],
    /// One entry for each recording.
    pub results: &'a [Reviewed],
    pub places: &'a Places,
    pub wrappers: &'a Arc<[String]>,
    pub policy: &'a ScriptPolicy,
}

impl FixFinder<'_> {
    /// The edits that gain something and lose no test or right mark, the most promising first.
    pub fn fixes(&self) -> Vec<Fix> {
        let mut known_texts = BTreeSet::from([self.draft.text.clone()]);
        let mut candidates = self.proposer().candidates();
        candidates.retain(|candidate| known_texts.insert(candidate.text.clone()));

        let mut fixes: Vec<Fix> = candidates
            .into_iter()
            .filter_map(|candidate| self.try_out(candidate))
            .filter(Fix::is_worth_offering)
            .collect();
        // Among equals the order of the candidates stands, which has the general ones first.
        fixes.sort_by_key(|fix| Reverse(fix.promise()));
        fixes
    }

    /// The edit that lets a whole group pass, and as few other firings as it can.
    pub fn exemption(&self, group: &Group) -> Option<Fix> {
        let proposer = self.proposer();
        let by_shape = proposer
            .exempt_shape(&group.shape)
            .and_then(|candidate| self.try_out(candidate));
        if let Some(fix) = &by_shape
            && fix.released.len() <= group.members.len()
        {
            return by_shape;
        }

        // The shape's conditions hold for other groups too, so naming the operands may do better.
        proposer
            .allow_operands(&group.members)
            .and_then(|candidate| self.try_out(candidate))
            .or(by_shape)
    }

    fn proposer(&self) -> FixProposer<'_> {
        FixProposer {
            text: &self.draft.text,
            rule: self.rule,
            recordings: self.recordings,
            results: self.results,
        }
    }

    /// Replays and tests the edited rule. `None` if the edit leaves it invalid or dead.
    fn try_out(&self, candidate: FixCandidate) -> Option<Fix> {
        let draft = self.draft.with_text(candidate.text.clone());
        let edited = draft.parse(self.places).ok()?;
        let mut fix = Fix {
            title: self.full_title(candidate.title, &edited),
            text: candidate.text,
            silences: true,
            basis: candidate.basis,
            ..Fix::default()
        };

        let results = parallel::map(self.recordings, |recording| {
            Reviewed::alone(&edited, recording, self.policy)
        });
        for (index, (before, after)) in self.results.iter().zip(&results).enumerate() {
            fix.add_replay(self.rule, index, &self.recordings[index], before, after);
        }

        let before = run_tests(self.rule, self.wrappers, self.policy);
        let after = run_tests(&edited, self.wrappers, self.policy);
        fix.add_tests(&before, &after);

        let mut tests = edited.tests.iter().zip(&after);
        let fires_in_a_test =
            tests.any(|(test, result)| test.expects_firing && *result == TestResult::Passed);
        let is_alive = !fix.silences || fires_in_a_test || self.can_still_fire(&fix, &edited);
        is_alive.then_some(fix)
    }

    /// Whether a rule that fires on nothing recorded would still fire on what it is written for.
    fn can_still_fire(&self, fix: &Fix, edited: &Rule) -> bool {
        let samples = samples::commands(&fix.text);
        if self.catches_any(edited, &samples) {
            return true;
        }
        // Samples that the rule never caught prove nothing. A shape may well be all that it had.
        !self.catches_any(self.rule, &samples) && fix.basis != FixBasis::Shape
    }

    fn catches_any(&self, rule: &Rule, commands: &[String]) -> bool {
        let mut commands = commands.iter();
        commands.any(|command| respell::catches(rule, command, self.wrappers, self.policy))
    }

    /// An exemption may also turn a regex into `runs`, and then its title must say so.
    fn full_title(&self, title: String, edited: &Rule) -> String {
        let drops_regex =
            phrases::command_patterns(edited).len() < phrases::command_patterns(self.rule).len();
        if drops_regex && !title.contains("`runs`") {
            format!("{title}, with `runs` in place of the regex")
        } else {
            title
        }
    }
}

/// How promising a fix is. Fixes are compared field by field, and the greater one is better.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct FixPromise {
    tests_fixed: usize,
    /// A mark stands for its like, so an edit that names what they share may release those too.
    explains_marks: bool,
    /// The doubts that it settles, less the firings that it releases although nobody doubted them.
    balance: isize,
    suspects_gone: usize,
    still_fires: bool,
}

impl Fix {
    /// Counts in what the edit changes in the recording with this index.
    fn add_replay(
        &mut self,
        rule: &Rule,
        index: usize,
        recording: &Recording,
        before: &Reviewed,
        after: &Reviewed,
    ) {
        let mut released = BTreeSet::new();
        for difference in diff::between([&*before.replay], [&*after.replay]) {
            let step = difference.firing.step;
            if !recording.is_own(step) {
                continue;
            }
            let at = StepRef {
                recording: index,
                step,
            };
            match difference.change {
                Change::Released => {
                    released.insert(step);
                    self.released.push(at);
                }
                Change::Caught => self.caught.push(at),
                Change::Changed => {}
            }
        }

        let mut suspects_left = suspect_steps(after, recording);
        for (firing, suspect) in before.firings(recording) {
            let step = firing.step;
            if !released.contains(&step) {
                if ends_loop(firing, after) {
                    self.loops_ended += 1;
                } else if suspect.is_some() {
                    suspects_left.insert(step);
                }
            } else if suspect.is_some() {
                self.suspects_gone += 1;
            } else if marks::test_of(rule, recording.step(step).key)
                .is_none_or(|test| test.expects_firing)
            {
                self.undoubted.push(StepRef {
                    recording: index,
                    step,
                });
            }
        }
        self.suspects_left += suspects_left.len();
        self.silences &= after.firings(recording).next().is_none();
    }

    /// No edit touches the tests, so the two lists pair up.
    fn add_tests(&mut self, before: &[TestResult], after: &[TestResult]) {
        for pair in before.iter().zip(after) {
            match pair {
                (TestResult::Failed, TestResult::Passed) => self.tests_fixed += 1,
                (TestResult::Passed, TestResult::Failed) => self.tests_broken += 1,
                _ => {}
            }
        }
        self.tests_failing = after
            .iter()
            .filter(|result| **result == TestResult::Failed)
            .count();
    }

    fn is_worth_offering(&self) -> bool {
        if self.tests_broken > 0 {
            return false;
        }
        // An edit that only releases what nobody doubted fixes nothing. `groups` has those.
        let settles_a_doubt = self.tests_fixed + self.suspects_gone + self.loops_ended > 0;
        settles_a_doubt || !self.caught.is_empty()
    }

    fn promise(&self) -> FixPromise {
        let settled = self.suspects_gone + self.loops_ended;
        FixPromise {
            tests_fixed: self.tests_fixed,
            explains_marks: self.tests_fixed > 0 && self.basis == FixBasis::Cause,
            balance: settled as isize - self.undoubted.len() as isize,
            suspects_gone: self.suspects_gone,
            still_fires: !self.silences,
        }
    }
}

fn suspect_steps(result: &Reviewed, recording: &Recording) -> BTreeSet<u32> {
    result
        .firings(recording)
        .filter(|(_, suspect)| suspect.is_some())
        .map(|(firing, _)| firing.step)
        .collect()
}

fn ends_loop(firing: &Firing, after: &Reviewed) -> bool {
    let edited = after.replay.firing_at(firing.step);
    firing.blocks_in_a_row > STOP_BLOCK_CAP
        && edited.is_some_and(|index| after.replay.firings[index].blocks_in_a_row <= STOP_BLOCK_CAP)
}

#[cfg(test)]
mod tests {
    use super::TestResult::{Failed, Passed, Skipped};
    use super::*;

    fn check(before: &[TestResult], after: &[TestResult], is_offered: bool) {
        let mut fix = Fix::default();
        fix.add_tests(before, after);
        assert_eq!(fix.is_worth_offering(), is_offered, "{before:?} {after:?}");
    }

    #[test]
    fn a_fix_must_gain_something_and_break_no_test() {
        check(&[Failed, Passed], &[Passed, Passed], true);
        check(&[Failed, Failed], &[Passed, Failed], true);
        check(&[Failed, Passed], &[Passed, Failed], false);
        check(&[Passed, Skipped], &[Passed, Passed], false);
    }
}
