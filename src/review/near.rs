//! Near misses: passes that look like what the rule is after.

use super::phrases;
use crate::facts::CallFacts;
use crate::replay::{Recording, Replay};
use crate::rule::Certainty;
use crate::rule::{Check, Paths, Rule, Runs};
use crate::shell::Access;

pub struct NearMiss {
    pub step: u32,
    pub reason: String,
}

/// What a rule is after.
pub struct NearMissFinder<'a> {
    runs: Vec<&'a Runs>,
    /// What its regexes stand for.
    intended: Vec<Runs>,
    files: Vec<(Access, &'a Paths)>,
    rule: &'a Rule,
}

impl<'a> NearMissFinder<'a> {
    pub fn of(rule: &'a Rule) -> Self {
        let mut quarry = Self {
            runs: Vec::new(),
            intended: phrases::intended(rule),
            files: Vec::new(),
            rule,
        };
        for condition in rule.own_conditions() {
            match &condition.check {
                Check::Runs(list) => quarry.runs.extend(list),
                Check::File(access, paths) => quarry.files.push((*access, paths)),
                _ => {}
            }
        }
        quarry
    }

    pub fn near_misses(&self, pass: &Replay, recording: &Recording) -> Vec<NearMiss> {
        let passed = pass
            .asked_steps()
            .filter(|step| recording.is_own(*step) && pass.firing_at(*step).is_none());
        passed
            .filter_map(|step| {
                Some(NearMiss {
                    step,
                    reason: self.reason(recording, step)?,
                })
            })
            .collect()
    }

    /// Why a step that passed is a near miss, if it is one.
    pub fn reason(&self, recording: &Recording, step: u32) -> Option<String> {
        recording
            .facts(step)
            .calls()
            .find_map(|call| self.reason_for(call, recording))
    }

    fn reason_for(&self, call: &CallFacts, recording: &Recording) -> Option<String> {
        let text = call.command.as_deref()?;
        let may_run = |runs: &Runs| call.scan().is_none_or(|scan| runs.may_match(scan));
        let commands = || call.line().map_or(&[][..], |line| &line.commands);
        let is_run =
            |runs: &Runs| may_run(runs) && commands().iter().any(|command| runs.matches(command));
        if let Some(runs) = self.intended.iter().find(|runs| is_run(runs))
            && phrases::command_patterns(self.rule)
                .iter()
                .all(|pattern| pattern.find(text).is_none())
        {
            return Some(format!(
                "it runs `{}`, in a spelling that the regex misses",
                runs.source
            ));
        }
        if let Some(runs) = self
            .runs
            .iter()
            .find(|runs| may_run(runs) && runs.is_named_in(text) && !is_run(runs))
        {
            let is_program = commands().iter().any(|command| runs.is_program_of(command));
            return Some(format!(
                "it {} `{}`",
                if is_program {
                    "comes close to"
                } else {
                    "names, but does not run,"
                },
                runs.source
            ));
        }
        let (_, paths) = self
            .files
            .iter()
            .find(|(_, paths)| paths.is_named_in(text))?;
        let (project, home) = (&recording.session_facts.project, &call.call.context.home);
        let is_understood = call
            .acts()
            .filter_map(|act| act.target)
            .any(|target| paths.matches(target, project, home, Certainty::Possible));
        (!is_understood)
            .then(|| "it names the file, in a command whose effect on it cannot be seen".into())
    }
}
