//! Other spellings of a caught command, judged without running them.

use std::sync::Arc;

use super::short_form::{Expectation, ShortForm, short_form};
use crate::protocol::ToolKind;
use crate::replay::check::{TestResult, run_test};
use crate::replay::{Recording, ScriptPolicy};
use crate::rule::{Rule, Test};
use crate::shell::{self, Env};

/// One way to write a command, and what the rule makes of it.
pub struct Spelling {
    /// What sets it apart, such as "a full path".
    pub how: &'static str,
    pub command: String,
    /// `None` if it cannot be told, as when the rule's script may not run.
    pub is_caught: Option<bool>,
}

/// Judges spellings of the command of a recorded call, with the history that it had.
pub fn of_step(
    rule: &Rule,
    recording: &Recording,
    step: u32,
    policy: &ScriptPolicy,
) -> Vec<Spelling> {
    let Some(first_call) = recording.facts(step).calls().next() else {
        return Vec::new();
    };
    // The other spellings are those of bash.
    if first_call.call.tool_kind() == ToolKind::PowerShell {
        return Vec::new();
    }
    let form = short_form(rule, recording, step);
    // The test's command goes first, because its paths lie in the test's project.
    let test_command = form.call().and_then(|call| call.command.as_deref());
    let Some(line) = test_command.or(first_call.command.as_deref()) else {
        return Vec::new();
    };

    let judge = SpellingJudge {
        rule,
        form: &form,
        wrappers: &recording.session_facts.project.wrappers,
        policy,
    };
    judge.spellings_of(line)
}

/// Judges spellings of a command that has no history.
pub fn of_command(
    rule: &Rule,
    command: &str,
    wrappers: &Arc<[String]>,
    policy: &ScriptPolicy,
) -> Vec<Spelling> {
    let judge = SpellingJudge {
        rule,
        form: &ShortForm::of_command(command),
        wrappers,
        policy,
    };
    judge.spellings_of(command)
}

/// Whether the rule surely fires on a command that has no history.
pub fn catches(
    rule: &Rule,
    command: &str,
    wrappers: &Arc<[String]>,
    policy: &ScriptPolicy,
) -> bool {
    let judge = SpellingJudge {
        rule,
        form: &ShortForm::of_command(command),
        wrappers,
        policy,
    };
    judge.is_caught(command) == Some(true)
}

/// Runs one test of a rule again and again, each time with another command.
struct SpellingJudge<'a> {
    rule: &'a Rule,
    form: &'a ShortForm,
    wrappers: &'a Arc<[String]>,
    policy: &'a ScriptPolicy,
}

impl SpellingJudge<'_> {
    fn spellings_of(&self, line: &str) -> Vec<Spelling> {
        let mut spellings = spellings(self.caught_command(line).unwrap_or(line));
        for spelling in &mut spellings {
            spelling.is_caught = self.is_caught(&spelling.command);
        }
        spellings
    }

    /// The last command of the line that is caught by itself.
    fn caught_command<'l>(&self, line: &'l str) -> Option<&'l str> {
        // Going backwards finds a wrapped command before its wrapper.
        shell::analyse(line, &Env::default())
            .commands
            .iter()
            .rev()
            .filter_map(|command| line.get(command.span_without_separator(line)))
            .map(str::trim)
            .find(|command| self.is_caught(command) == Some(true))
    }

    fn is_caught(&self, command: &str) -> Option<bool> {
        let mut form = self.form.clone();
        form.call_mut()?.command = Some(command.into());
        let test = Test::from_json(&form.to_test(Expectation::Fire)).ok()?;

        match run_test(self.rule, &test, self.wrappers, self.policy) {
            TestResult::Passed => Some(true),
            TestResult::Failed => Some(false),
            TestResult::Skipped | TestResult::ProgramMissing => None,
        }
    }
}

/// The spellings of a command, not yet judged. The first is the command as it is.
fn spellings(command: &str) -> Vec<Spelling> {
    let quoted = shlex::try_quote(command).unwrap_or_default();
    let mut all = vec![
        unjudged("as it is", command.to_owned()),
        unjudged("bash -c", format!("bash -c {quoted}")),
        unjudged("env", format!("env CI=1 {command}")),
        unjudged("a subshell", in_subshell(command)),
    ];

    // The other spellings change the first word, which works only on a program's bare name.
    let (program, rest) = command.split_once(' ').unwrap_or((command, ""));
    if !is_bare_name(program) {
        return all;
    }
    all.push(unjudged("a full path", format!("/usr/bin/{command}")));
    if let Some(option) = harmless_global_option(program) {
        let command = format!("{program} {option} {rest}");
        all.push(unjudged("a global option", command));
    }
    all.push(unjudged("quotes", format!("\"{program}\" {rest}")));
    all.push(unjudged("a variable", format!("p={program}; $p {rest}")));
    all
}

fn unjudged(how: &'static str, command: String) -> Spelling {
    Spelling {
        how,
        command,
        is_caught: None,
    }
}

fn in_subshell(command: &str) -> String {
    // A comment or a heredoc would swallow a bracket on its last line.
    if command.contains(['\n', '#']) {
        format!("(true && {command}\n)")
    } else {
        format!("(true && {command})")
    }
}

fn is_bare_name(program: &str) -> bool {
    program
        .chars()
        .all(|c| c.is_alphanumeric() || "-_.".contains(c))
}

/// An option that can stand before the program's subcommand without changing its job.
fn harmless_global_option(program: &str) -> Option<&'static str> {
    match program {
        "git" | "go" | "make" | "pnpm" => Some("-C ."),
        "npm" => Some("--prefix ."),
        "cargo" => Some("--color never"),
        "docker" | "kubectl" => Some("--context default"),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn check(command: &str, how: &str, expected: Option<&str>) {
        let all = spellings(command);
        let found = all.iter().find(|spelling| spelling.how == how);
        assert_eq!(found.map(|found| found.command.as_str()), expected);
    }

    #[test]
    fn a_spelling_is_offered_only_where_it_means_the_same() {
        check("git push", "bash -c", Some("bash -c 'git push'"));
        check("git push", "a global option", Some("git -C . push"));
        check("git push", "a variable", Some("p=git; $p push"));
        check("ls # all", "a subshell", Some("(true && ls # all\n)"));
        check("ls -l", "a global option", None);
        check("./deploy now", "a full path", None);
    }
}
