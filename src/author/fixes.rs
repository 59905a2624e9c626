//! Edits that may fix a rule's wrong firings. Each is replayed before it is offered.

use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::sync::Arc;

use super::candidates::{FixCandidate, FixProposer};
use crate::base::parallel;
use crate::places::Places;
use crate::replay::check::{TestResult, run_tests};
use crate::replay::diff::{self, Change};
use crate::replay::{Recording, ScriptPolicy, StepRef};
use crate::review::groups::Group;
use crate::review::{Reviewed, phrases};
use crate::rule::Rule;
use crate::rule::drafts::Draft;

/// Each candidate costs a replay of every recording.
const MAX_CANDIDATES: usize = 24;

/// An edit, and what replaying it showed.
#[derive(Clone, Default)]
pub struct Fix {
    pub title: String,
    /// The whole rule file after the edit.
    pub text: String,
    /// The firings that it ends.
    pub released: Vec<StepRef>,
    /// The firings that it adds.
    pub caught: Vec<StepRef>,
    pub suspects_gone: usize,
    pub suspects_left: usize,
    /// The tests and marks that failed before, and pass with it.
    pub tests_fixed: usize,
    /// Those that passed before, and fail with it.
    pub tests_broken: usize,
    /// All those that fail with it.
    pub tests_failing: usize,
    /// The rule would fire on nothing that is recorded.
    pub silences: bool,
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
    /// The edits that change something and lose no test or right mark, the most promising first.
    pub fn fixes(&self) -> Vec<Fix> {
        let mut known_texts = BTreeSet::from([self.draft.text.clone()]);
        let mut candidates = self.proposer().candidates();
        candidates.retain(|candidate| known_texts.insert(candidate.text.clone()));
        candidates.truncate(MAX_CANDIDATES);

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

    /// Replays and tests the edited rule. `None` if the edit leaves it invalid.
    fn try_out(&self, candidate: FixCandidate) -> Option<Fix> {
        let draft = self.draft.with_text(candidate.text.clone());
        let edited = draft.parse(self.places).ok()?;
        let mut fix = Fix {
            title: self.full_title(candidate.title, &edited),
            text: candidate.text,
            silences: true,
            ..Fix::default()
        };

        let results = parallel::map(self.recordings, |recording| {
            Reviewed::alone(&edited, recording, self.policy)
        });
        for (index, (before, after)) in self.results.iter().zip(&results).enumerate() {
            fix.add_replay(index, &self.recordings[index], before, after);
        }

        let before = run_tests(self.rule, self.wrappers, self.policy);
        let after = run_tests(&edited, self.wrappers, self.policy);
        fix.add_tests(&before, &after);
        Some(fix)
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
    fixes_a_test: bool,
    still_fires: bool,
    tests_fixed: usize,
    suspects_gone: usize,
}

impl Fix {
    /// Counts in what the edit changes in the recording with this index.
    fn add_replay(
        &mut self,
        index: usize,
        recording: &Recording,
        before: &Reviewed,
        after: &Reviewed,
    ) {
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
                Change::Released => self.released.push(at),
                Change::Caught => self.caught.push(at),
                Change::Changed => {}
            }
        }

        let suspects_left = count_suspects(after, recording);
        self.suspects_gone += count_suspects(before, recording).saturating_sub(suspects_left);
        self.suspects_left += suspects_left;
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
        // Only a mark or a suspect can justify an edit after which the rule never fires.
        let settles_a_doubt = self.tests_fixed > 0 || self.suspects_gone > 0;
        let changes_firings = !self.caught.is_empty() || !self.released.is_empty();
        settles_a_doubt || (changes_firings && !self.silences)
    }

    fn promise(&self) -> FixPromise {
        FixPromise {
            fixes_a_test: self.tests_fixed > 0,
            still_fires: !self.silences,
            tests_fixed: self.tests_fixed,
            suspects_gone: self.suspects_gone,
        }
    }
}

fn count_suspects(result: &Reviewed, recording: &Recording) -> usize {
    result
        .firings(recording)
        .filter(|(_, suspect)| suspect.is_some())
        .count()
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
