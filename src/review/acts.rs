//! Picks the one act that stands for a call, and names its command.

use super::phrases;
use crate::base::glob;
use crate::facts::{Act, CallFacts, Facts};
use crate::rule::{EvalMode, Rule};
use crate::shell::Command;
use crate::shell::options::{self, Args};

/// Programs that only prepare for the real work of a line, or comment on it.
const INCIDENTAL_PROGRAMS: &[&str] = &["cd", "echo", "export", "set", "sleep"];

/// The act that the rule is about in this event.
pub fn act<'a>(rule: &Rule, facts: &Facts<'a>) -> Act<'a> {
    let judged = rule.judge(facts, None, EvalMode::Explain).act;
    match judged.call {
        // The rule looked at the call as a whole, so the judgment singles out no command.
        Some(call) if judged.command.is_none() => {
            act_at_regex_match(rule, call).unwrap_or_else(|| main_act(call))
        }
        _ => judged,
    }
}

/// The act of the command in which one of the rule's regexes begins to match.
fn act_at_regex_match<'a>(rule: &Rule, call: &'a CallFacts) -> Option<Act<'a>> {
    let line = call.command.as_deref().unwrap_or_default();
    let found = phrases::command_patterns(rule)
        .iter()
        .find_map(|pattern| pattern.find(line))?;

    // A wrapper's span takes in what it wraps, and the innermost command comes last.
    call.acts()
        .filter(|act| {
            act.command
                .is_some_and(|(_, command)| command.span.contains(&found.start))
        })
        .last()
}

/// The act that says most about a call: its first command that does more than look around.
pub fn main_act(call: &CallFacts) -> Act<'_> {
    call.acts().min_by_key(purpose).unwrap_or(call.whole())
}

/// What an act is for within its call, the most telling first.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub enum ActPurpose {
    Work,
    LookingAround,
    Incidental,
}

pub fn purpose(act: &Act) -> ActPurpose {
    let Some((index, command)) = act.command else {
        return ActPurpose::Work;
    };
    let program = command.program();
    let is_wrapper = act.commands().iter().any(|inner| inner.via == Some(index));

    if is_wrapper || program.is_empty() || INCIDENTAL_PROGRAMS.contains(&program) {
        ActPurpose::Incidental
    } else if command.only_looks() {
        ActPurpose::LookingAround
    } else {
        ActPurpose::Work
    }
}

/// The program with its subcommands, such as `go build` or `npm run test`, in the syntax of `runs`.
pub fn command_name(command: &Command) -> String {
    let mut name = glob::escape(command.program());
    for subcommand in subcommands(command) {
        name.push(' ');
        name.push_str(subcommand);
    }
    name
}

/// How many operands a name from `command_name` takes in.
pub fn subcommand_count(name: &str) -> usize {
    name.matches(' ').count()
}

fn subcommands(command: &Command) -> Vec<&str> {
    let program = command.program();
    let mut words = Args::of(&command.words)
        .operands()
        .map(|word| word.text.as_str())
        .take_while(|text| looks_like_subcommand(text));
    let Some(first) = words.next() else {
        return Vec::new();
    };

    if !options::has_subcommands(program) && !matches!(first, "run" | "exec") {
        return Vec::new();
    }

    let mut subcommands = vec![first];
    if takes_second_subcommand(program, first) {
        subcommands.extend(words.next());
    }
    subcommands
}

fn looks_like_subcommand(word: &str) -> bool {
    word.starts_with(char::is_lowercase)
        && word
            .chars()
            .all(|c| c.is_alphanumeric() || "-:".contains(c))
}

fn takes_second_subcommand(program: &str, first: &str) -> bool {
    matches!(
        (program, first),
        ("npm" | "pnpm" | "yarn" | "bun", "run") | ("gh" | "aws", _) | (_, "compose")
    )
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::shell;

    fn check(line: &str, expected: &str) {
        let parsed = shell::analyse(line, &shell::Env::default());
        assert_eq!(command_name(&parsed.commands[0]), expected, "{line}");
    }

    #[test]
    fn a_name_has_the_subcommands_and_no_other_operand() {
        check("go build ./...", "go build");
        check("git -C api push origin main", "git push");
        check("npm run test:unit -- --watch", "npm run test:unit");
        check("gh pr create --fill", "gh pr create");
        check("docker compose up web", "docker compose up");
        check("rm -rf build", "rm");
        check("/bin/cat notes", "cat");
    }
}
