//! Near misses: passes that look like what the rule is after.

use super::phrases;
use crate::facts::{CallFacts, Project};
use crate::replay::{Recording, Replay};
use crate::rule::{Certainty, Check, Paths, Pattern, Rule, Runs};
use crate::shell::Command;

pub struct NearMiss {
    pub step: u32,
    pub reason: String,
}

/// What a rule is after, gathered once so that many passes can be held against it.
pub struct NearMissFinder<'a> {
    /// The commands that its `runs` name.
    runs: Vec<&'a Runs>,
    /// Its regexes on the command line.
    patterns: Vec<&'a Pattern>,
    /// The commands that those regexes stand for.
    intended: Vec<Runs>,
    /// The files that its `writes`, `deletes` and `reads` name.
    files: Vec<&'a Paths>,
}

impl<'a> NearMissFinder<'a> {
    pub fn of(rule: &'a Rule) -> Self {
        let mut finder = Self {
            runs: Vec::new(),
            patterns: phrases::command_patterns(rule),
            intended: phrases::intended(rule),
            files: Vec::new(),
        };
        for condition in rule.own_conditions() {
            finder.add(&condition.check);
        }
        finder
    }

    /// Notes what a condition names, if a step can come close to that.
    ///
    /// For a new condition: could a command line mention what it names and still pass, in a way
    /// that the author would want to see? If so, collect it here and give it a sentence in
    /// `reason`. If it only narrows when or where the rule applies, it belongs in the last arm.
    /// That costs at most a hint, and never changes a verdict.
    fn add(&mut self, check: &'a Check) {
        use Check::*;
        match check {
            Runs(list) => self.runs.extend(list),
            File(_, paths) | Names(paths) => self.files.push(paths),
            // These are in `patterns` already, and the conditions of `all` come one by one.
            Command(_) | Input(_) | All(_) => {}
            // Missing one of these is no sign that the rule was meant to fire.
            PipedFrom(_) | Via(_) | Args(_) | Text(_) | Flag(_) | Creates(_) | Removed(_)
            | Env(_) | Content(_) | Has(_) | Tool(_) | Failed(_) | Output(_) | Prompt(_)
            | Reply(_) | Cwd(_) | Branch(_) | Worktree(_) | Agent(_) | Mode(_) | Seen(_)
            | Not(_) => {}
        }
    }

    /// The near misses among the steps that no earlier session has.
    pub fn near_misses(&self, replay: &Replay, recording: &Recording) -> Vec<NearMiss> {
        replay
            .asked_steps()
            .filter(|step| recording.is_own(*step) && replay.firing_at(*step).is_none())
            .filter_map(|step| {
                let reason = self.reason(recording, step)?;
                Some(NearMiss { step, reason })
            })
            .collect()
    }

    /// Why a step that passed is a near miss, if it is one.
    pub fn reason(&self, recording: &Recording, step: u32) -> Option<String> {
        let project = &recording.session_facts.project;
        recording.facts(step).calls().find_map(|call| {
            let line = call.command.as_deref()?;
            self.missed_spelling(call, line)
                .or_else(|| self.named_command(call, line))
                .or_else(|| self.named_file(call, line, project))
        })
    }

    /// The line runs what a regex is after, but no regex finds it.
    fn missed_spelling(&self, call: &CallFacts, line: &str) -> Option<String> {
        let runs = self.intended.iter().find(|runs| is_run(runs, call))?;
        if phrases::is_found(self.patterns.iter().copied(), line) {
            return None;
        }
        Some(format!(
            "it runs `{}`, in a spelling that the regex misses",
            runs.source
        ))
    }

    /// The line has the words of a `runs`, but does not run that command.
    fn named_command(&self, call: &CallFacts, line: &str) -> Option<String> {
        let runs = self
            .runs
            .iter()
            .find(|runs| may_be_run(runs, call) && runs.is_named_in(line) && !is_run(runs, call))?;

        let runs_the_program = commands(call)
            .iter()
            .any(|command| runs.is_program_of(command));
        let relation = if runs_the_program {
            "comes close to"
        } else {
            "names, but does not run,"
        };
        Some(format!("it {relation} `{}`", runs.source))
    }

    /// The line names a file of the rule's, but no command is known to touch it.
    fn named_file(&self, call: &CallFacts, line: &str, project: &Project) -> Option<String> {
        let paths = self
            .files
            .iter()
            .find(|paths| paths.is_named_in(line, project.case))?;

        // Any access counts: a line that only reads a guarded file passed for a good reason.
        let home = &call.call.context.home;
        let is_understood = call
            .acts()
            .filter_map(|act| act.target)
            .any(|target| paths.matches(target, project, home, Certainty::Possible));
        if is_understood {
            return None;
        }
        Some("it names the file, in a command whose effect on it cannot be seen".into())
    }
}

/// Asks only the quick scan, which spares most lines from being parsed.
fn may_be_run(runs: &Runs, call: &CallFacts) -> bool {
    call.scan().is_none_or(|scan| runs.may_match(scan))
}

fn is_run(runs: &Runs, call: &CallFacts) -> bool {
    let home = call.env().home;
    may_be_run(runs, call)
        && commands(call)
            .iter()
            .any(|command| runs.matches(command, home))
}

fn commands(call: &CallFacts) -> &[Command] {
    call.line().map_or(&[], |line| &line.commands)
}
