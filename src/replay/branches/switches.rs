//! The calls of a recording that change a branch, and what is known of how that ended.

use std::sync::Arc;

use crate::facts::{AddedWorktree, Branch, BranchSwitch, CallFacts, Repositories};
use crate::protocol::{Call, CallStatus, EventKind};
use crate::replay::Recording;
use crate::shell::{Command, Env};
use crate::transcript::{Session, Step};

/// What git prints before the name of the branch that it is on after a switch.
const SWITCHED: [&str; 5] = [
    "Switched to branch '",
    "Switched to a new branch '",
    "Switched to and reset branch '",
    "Reset branch '",
    "Already on '",
];
const DETACHED: &str = "HEAD is now at ";

/// One call's attempt to change one checkout's branch.
pub struct SwitchingCall {
    pub top: String,
    /// The step at which its call ends, or at which it goes into the background.
    pub step: u32,
    /// The times between which it happened.
    pub began: i64,
    pub ended: i64,
    pub result: SwitchResult,
    /// Where the line means to switch to, if it switches this checkout only once.
    pub only_target: Option<Branch>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum SwitchResult {
    Sure(Branch),
    /// It most likely ended on this branch, or changed nothing if there is none. Records can
    /// overrule that.
    Likely(Option<Branch>),
    /// Only records can tell.
    Open,
}

/// In the order of their steps.
pub fn switching_calls(recording: &Recording) -> Vec<SwitchingCall> {
    let mut switches = Vec::new();
    for (index, step) in recording.steps() {
        if let Some(call) = finished_call(step, &["switch", "checkout"]) {
            let call = recording.session_facts.call(call);
            switches.extend(switches_of(call, index, recording));
        }
    }
    switches
}

/// The worktrees that the session's commands add, each with the step at which that call ends.
pub fn added_worktrees(session: &Session, wrappers: &[String]) -> Vec<(u32, AddedWorktree)> {
    let mut added = Vec::new();
    for (index, step) in (0..).zip(&session.steps) {
        let Some(call) = finished_call(step, &["worktree add"]) else {
            continue;
        };
        let env = Env {
            cwd: &call.context.cwd,
            home: &call.context.home,
            root: &session.root,
            wrappers,
        };
        let Some(language) = call.tool_kind().language() else {
            continue;
        };
        let line = language.analyse(call.input()["command"].as_str().unwrap_or_default(), &env);
        let worktrees = line.commands.iter().filter_map(AddedWorktree::by);
        added.extend(worktrees.map(|worktree| (index, worktree)));
    }
    added
}

/// The shell call that ends at the step, if its input has one of the words. Few have, so few are
/// parsed.
fn finished_call<'a>(step: &'a Step, words: &[&str]) -> Option<&'a Arc<Call>> {
    let call = step.event.call()?;
    let input = call.raw_input.main_fields().get();
    let is_wanted = step.event.kind != EventKind::PreToolUse
        && call.tool_kind().has_command()
        && words.iter().any(|word| input.contains(word));
    is_wanted.then_some(call)
}

fn switches_of(call: &CallFacts, step: u32, recording: &Recording) -> Vec<SwitchingCall> {
    let commands = call.line().map_or(&[][..], |line| &line.commands);
    let mut by_checkout: Vec<(String, Vec<usize>)> = Vec::new();
    for (index, command) in commands.iter().enumerate() {
        if BranchSwitch::by(command).is_some()
            && let Some(top) = recording.locate(&command.cwd).top()
        {
            match by_checkout.iter_mut().find(|(other, _)| other == top) {
                Some((_, indexes)) => indexes.push(index),
                None => by_checkout.push((top.into(), vec![index])),
            }
        }
    }
    if by_checkout.is_empty() {
        return Vec::new();
    }

    let output = call.call.response_text(recording.step(step).event.kind);
    let line = FinishedLine {
        text: call.command.as_deref().unwrap_or_default(),
        commands,
        succeeded: call.call.status == CallStatus::Ok,
        // With several checkouts, git's words do not say which they are about.
        output: (by_checkout.len() == 1).then_some(&output),
    };
    let in_background = line.succeeded && call.is_in_background();
    let finished = recording.step(step);
    let switches = by_checkout.into_iter().map(|(top, indexes)| SwitchingCall {
        top,
        step,
        only_target: match indexes[..] {
            [only] => BranchSwitch::after(std::iter::once(&commands[only])).map(Branch::from),
            _ => None,
        },
        began: recording.step(finished.anchor).time,
        ended: if in_background {
            end_of_background(&call.call, step, recording)
        } else {
            finished.time
        },
        result: if in_background {
            SwitchResult::Open
        } else {
            line.result(&indexes)
        },
    });
    switches.collect()
}

/// When the agent was told that the work is over.
fn end_of_background(call: &Call, receipt: u32, recording: &Recording) -> i64 {
    let mut later = recording.steps().skip(receipt as usize);
    let notification = later.find(|(index, step)| {
        step.event.kind == EventKind::UserPromptSubmit
            && recording.summary(*index).contains(&call.id)
    });
    notification.map_or(i64::MAX, |(_, step)| step.time)
}

/// A command line that has run to its end.
struct FinishedLine<'a> {
    text: &'a str,
    commands: &'a [Command],
    succeeded: bool,
    output: Option<&'a str>,
}

impl FinishedLine<'_> {
    /// What came of the switches with these indexes, which are all in one checkout.
    fn result(&self, switches: &[usize]) -> SwitchResult {
        let commands = switches.iter().map(|index| &self.commands[*index]);
        let intended = BranchSwitch::after(commands.clone()).map(Branch::from);
        let is_quiet = commands.clone().any(is_quiet);
        let said = self.output.and_then(last_reported_branch);

        if self.has_said(" from the index") && said.is_none() {
            // `git checkout NAME` restored a file of that name.
            return SwitchResult::Likely(None);
        }
        if let (Some(branch), false) = (said, is_quiet) {
            return SwitchResult::Sure(branch);
        }
        if switches.iter().all(|index| self.has_succeeded(*index)) {
            return match intended {
                Some(Branch::Unknown(_)) => SwitchResult::Open,
                Some(branch) => SwitchResult::Sure(branch),
                None => SwitchResult::Likely(None),
            };
        }

        // git reports a failure even when it is quiet, and a success unless it is.
        let may_hide_output = self.output.is_none() || self.hides_errors();
        let has_failed = self.has_said("fatal: ") || self.has_said("error: ");
        match intended {
            _ if self.commands.len() == 1 => SwitchResult::Likely(None),
            _ if may_hide_output => SwitchResult::Open,
            _ if !is_quiet => SwitchResult::Likely(None),
            Some(Branch::Named(name)) if !has_failed && self.all_started(switches) => {
                SwitchResult::Likely(Some(Branch::Named(name)))
            }
            _ => SwitchResult::Open,
        }
    }

    fn has_succeeded(&self, index: usize) -> bool {
        let mut deciding = self.commands.iter().filter(|other| other.decides_status);
        self.succeeded
            && (self.commands[index].decides_status
                || deciding.any(|other| other.after_success_of.contains(&index)))
    }

    /// Whether nothing before the switches could have kept them from starting.
    fn all_started(&self, switches: &[usize]) -> bool {
        switches.iter().all(|index| {
            let before = self.text.get(..self.commands[*index].span.start);
            let own_list = before.and_then(|text| text.rsplit([';', '\n']).next());
            own_list.is_some_and(|text| text.trim().is_empty()) && !self.text.contains("then")
        })
    }

    fn hides_errors(&self) -> bool {
        ["2>", "&>", "|&"]
            .iter()
            .any(|sign| self.text.contains(sign))
    }

    fn has_said(&self, words: &str) -> bool {
        self.output.is_some_and(|output| output.contains(words))
    }
}

fn is_quiet(command: &Command) -> bool {
    let mut words = command.args().iter();
    words.any(|word| word.text == "--quiet" || word.text.starts_with("-q"))
}

fn last_reported_branch(output: &str) -> Option<Branch> {
    output.lines().rev().find_map(|line| {
        let rest = SWITCHED.iter().find_map(|words| line.strip_prefix(words));
        match rest.and_then(|rest| rest.rsplit_once('\'')) {
            Some((name, _)) => Some(Branch::Named(name.into())),
            // `git reset --hard` says the same, without the note before it.
            None if line.starts_with(DETACHED) && output.contains("detached HEAD") => {
                Some(Branch::None)
            }
            None => None,
        }
    })
}

#[cfg(test)]
mod tests {
    use super::SwitchResult::*;
    use super::*;

    fn result(text: &str, status: CallStatus, output: &str) -> SwitchResult {
        let parsed = crate::shell::analyse(text, &Env::default());
        let commands = &parsed.commands;
        let is_switch = (0..commands.len()).filter(|at| BranchSwitch::by(&commands[*at]).is_some());
        let line = FinishedLine {
            text,
            commands,
            succeeded: status == CallStatus::Ok,
            output: Some(output),
        };
        line.result(&is_switch.collect::<Vec<_>>())
    }

    #[test]
    fn the_status_and_the_output_tell_how_a_switch_ended() {
        use CallStatus::{Failed, Ok};
        let feat = Branch::Named("feat".into());
        let switched = "Switched to branch 'feat'";
        for (text, status, output, expected) in [
            ("git switch -q feat && ls", Ok, "", Sure(feat.clone())),
            (
                "git switch feat && false",
                Failed,
                switched,
                Sure(feat.clone()),
            ),
            ("git switch -", Ok, switched, Sure(feat.clone())),
            ("git switch -q feat; false", Failed, "", Likely(Some(feat))),
            (
                "git switch feat",
                Failed,
                "fatal: invalid reference",
                Likely(None),
            ),
            (
                "git switch feat; ls",
                Ok,
                "fatal: invalid reference",
                Likely(None),
            ),
            ("false && git switch feat", Failed, "", Likely(None)),
            (
                "git checkout src",
                Ok,
                "Updated 1 path from the index",
                Likely(None),
            ),
            ("make && git switch -q feat", Failed, "", Open),
            ("git switch feat 2>/dev/null; ls", Ok, "", Open),
        ] {
            assert_eq!(result(text, status, output), expected, "{text}");
        }
    }
}
