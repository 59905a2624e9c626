//! Rules that start a process: a `script`, which answers as any hook does, or a `run`, whose exit
//! code and output fill in the rule's own action.
//!
//! The live hook and replay both come here. They differ only in how they start a [`Launch`].

mod placeholders;

use std::path::Path;
use std::time::Duration;

pub(super) use placeholders::bind;

use super::effect::{COMMAND_PLACEHOLDER, PATH_PLACEHOLDER};
use super::{Effect, Rule};
use crate::base::words;
use crate::facts::{Act, Facts};
use crate::protocol::{Answer, Decision, Event, EventKind, Handler};
use crate::script::{Launch, ScriptRun};
use crate::shell::UNKNOWN_FOLDER;

const PATH_VARIABLE: &str = "DRYHOOK_PATH";
const COMMAND_VARIABLE: &str = "DRYHOOK_COMMAND";
/// The exit codes by which a shell says that it could not start a program.
const NOT_STARTED: [i32; 2] = [126, 127];
/// How much of a failure's output goes into a message, and how much of a reminder's. Claude Code
/// takes 10,000 characters from all rules together.
const FAILURE_LINES: usize = 40;
const FAILURE_BYTES: usize = 3000;
const REMINDER_BYTES: usize = 8000;

/// The `run` of a rule.
pub struct RunCommand {
    /// With the command as it is written, which is what a user agrees to.
    pub written: Handler,
    /// The same, reading variables in place of its placeholders.
    pub(super) bound: Handler,
    /// The rule has no `action`, so running the command is all that it is for.
    pub stands_alone: bool,
}

/// What there is to run on an event whose conditions hold.
#[derive(Clone, Debug, PartialEq)]
pub struct RunRequest {
    /// Every act of the event meets the conditions, so an approval by a script counts.
    pub may_approve: bool,
    /// What the user is told in place of a further block, if the gate has blocked often enough.
    pub notice_of_giving_up: Option<String>,
    /// One for each time that the command runs.
    pub inputs: Vec<RunInput>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct RunInput {
    /// What `{path}` and `{command}` stand for, where the command has them.
    pub path: Option<String>,
    pub command: Option<String>,
    /// The rule's message, filled in for that file.
    pub message: String,
}

impl RunCommand {
    pub fn takes_path(&self) -> bool {
        placeholders::has(&self.written.command, PATH_PLACEHOLDER)
    }

    fn takes_command(&self) -> bool {
        placeholders::has(&self.written.command, COMMAND_PLACEHOLDER)
    }
}

impl Rule {
    /// One input for each file of the acts that meet the rule, or else one for the act that fired.
    pub(super) fn inputs_of_run(
        &self,
        fired: &Act,
        meeting: &[Act],
        facts: &Facts,
    ) -> Vec<RunInput> {
        if !self.runs_for_each_file() {
            return vec![self.input_for(fired, None, facts)];
        }

        let mut inputs: Vec<RunInput> = Vec::new();
        for act in meeting {
            if let Some(target) = act.target
                && !target.is_glob
                && !target.path.starts_with(UNKNOWN_FOLDER)
                && inputs
                    .iter()
                    .all(|known| known.path.as_ref() != Some(&target.path))
            {
                inputs.push(self.input_for(act, Some(target.path.clone()), facts));
            }
        }
        inputs
    }

    fn input_for(&self, act: &Act, path: Option<String>, facts: &Facts) -> RunInput {
        let takes_command = self.run.as_ref().is_some_and(RunCommand::takes_command);
        let command = act.call.and_then(|call| call.command.as_deref());
        RunInput {
            path,
            command: takes_command.then(|| command.unwrap_or_default().into()),
            message: self.full_message(act, facts),
        }
    }

    /// How to start its process for one input. A `run` starts in the project's root, and a script
    /// in `folder`.
    pub fn launch(&self, input: &RunInput, setting: LaunchSetting) -> Option<Launch> {
        let handler = self.run.as_ref().map(|run| &run.bound).or(self.script())?;
        let LaunchSetting {
            project,
            folder,
            session_id,
            stdin,
            timeout,
        } = setting;
        let mut launch = Launch::new(handler, project, session_id, stdin, timeout);

        if self.run.is_none() {
            launch.cwd = folder.into();
        }
        for (name, value) in [
            (PATH_VARIABLE, &input.path),
            (COMMAND_VARIABLE, &input.command),
        ] {
            if let Some(value) = value {
                launch.set_variable(name, value);
            }
        }
        Some(launch)
    }

    /// How long its process may take on one event. A `run` ends before Claude Code would cancel
    /// the live hook, so that the user is told and the other rules' answers are not lost.
    pub fn time_limit(&self, kind: EventKind) -> Duration {
        let of_client = kind.traits().timeout;
        match (&self.run, self.script()) {
            (Some(run), _) => run.written.timeout_on(kind).min(of_client * 9 / 10),
            (None, Some(script)) => script.timeout_on(kind),
            (None, None) => of_client,
        }
    }

    /// Has `start` run the process for each input, and reads what came of it. `None` as soon as
    /// `start` does not run one.
    pub fn answer_by_running(
        &self,
        request: &RunRequest,
        event: &Event,
        mut start: impl FnMut(&RunInput) -> Option<ScriptRun>,
    ) -> Option<(Vec<ScriptRun>, Answer)> {
        let mut runs = Vec::new();
        let mut answer = Answer::default();
        for input in &request.inputs {
            let run = start(input)?;
            answer.merge(self.read_run(&run, input, event.kind)?);
            let was_stopped = run.stopped.is_some();
            runs.push(run);
            if was_stopped {
                break;
            }
        }

        if !request.may_approve {
            answer.withhold_approval();
        }
        if let Some(notice) = &request.notice_of_giving_up
            && answer.decision == Decision::Block
        {
            answer = Answer::default();
            answer.notices.push(notice.clone());
        }
        Some((runs, answer))
    }

    fn read_run(&self, run: &ScriptRun, input: &RunInput, kind: EventKind) -> Option<Answer> {
        let Some(command) = &self.run else {
            let mut answer = Answer::read(kind, &run.output, self.script()?);
            if let Some(why) = &run.stopped {
                answer.error = Some(format!("the script was stopped: {why}"));
            }
            return Some(answer);
        };

        let name = format!("`{}`", words::brief(&command.written.command, 60));
        let printed = [run.output.stdout.trim_end(), run.output.stderr.trim_end()].join("\n");
        let printed = printed.trim_matches('\n');
        let mut answer = Answer::default();
        if let Some(why) = &run.stopped {
            answer.error = Some(format!("{name} was stopped: {why}"));
        } else if is_not_started(run) {
            let why = printed.lines().next_back().unwrap_or_default();
            answer.error = Some(format!("{name} could not be run: {why}"));
        } else if matches!(self.effect, Effect::Remind) {
            if !printed.trim().is_empty() {
                let output = end_of(printed, usize::MAX, REMINDER_BYTES);
                answer.context.push(joined(&input.message, &output));
            }
        } else if let Some(exit) = run.output.exit.filter(|exit| *exit != 0) {
            let lead = match input.message.as_str() {
                "" => &format!("{name} failed with exit code {exit}."),
                message => message,
            };
            answer = self
                .effect
                .saying(joined(lead, &end_of(printed, FAILURE_LINES, FAILURE_BYTES)));
        }
        Some(answer)
    }
}

/// What a launch takes from the place in which the rule runs.
pub struct LaunchSetting<'a> {
    pub project: &'a Path,
    /// The session's current folder.
    pub folder: &'a Path,
    pub session_id: &'a str,
    pub stdin: String,
    pub timeout: Duration,
}

/// Whether the run's program is missing, or cannot be executed.
pub fn is_not_started(run: &ScriptRun) -> bool {
    run.output
        .exit
        .is_some_and(|exit| NOT_STARTED.contains(&exit))
}

fn joined(message: &str, output: &str) -> String {
    format!("{message}\n{output}").trim_matches('\n').into()
}

/// The last lines of a text, after a line that says so if there were more.
fn end_of(text: &str, most_lines: usize, most_bytes: usize) -> String {
    let by_lines = text
        .rmatch_indices('\n')
        .nth(most_lines - 1)
        .map_or(0, |(at, _)| at + 1);
    let mut start = text.ceil_char_boundary(text.len().saturating_sub(most_bytes));
    if start > 0
        && let Some(at) = text[start..].find('\n')
    {
        start += at + 1;
    }
    match start.max(by_lines) {
        0 => text.into(),
        start => format!("…\n{}", &text[start..]),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_output_keeps_its_last_whole_lines() {
        for (text, expected) in [
            ("a\nb", "a\nb"),
            ("a\nb\nc", "…\nb\nc"),
            ("a long line\nend", "…\nend"),
            ("ééééééé", "…\néééé"),
        ] {
            assert_eq!(end_of(text, 2, 9), expected);
        }
    }
}
