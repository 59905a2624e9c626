//! Whether later calls did what a blocked call would have done, in another spelling.
//!
//! A transcript does not say which part of a line a hook objected to. So every part has to be done
//! again, and a way that the block itself names is taken for following its advice.

use std::collections::BTreeSet;

use crate::facts::{Act, CallFacts};
use crate::review::acts::{self, ActPurpose};
use crate::shell::options::{self, Arg, Args, FlagStyle};
use crate::shell::{Access, Command, Target, UNKNOWN_FOLDER};

/// Long flags, each with the short one that means the same in nearly every program that has both.
const SHORT_FLAGS: [(&str, &str); 7] = [
    ("--force", "-f"),
    ("--recursive", "-r"),
    ("-R", "-r"),
    ("--all", "-a"),
    ("--yes", "-y"),
    ("--message", "-m"),
    ("--no-verify", "-n"),
];
/// Flags that change only what is printed.
const IDLE_FLAGS: [&str; 4] = ["-q", "--quiet", "-v", "--verbose"];

/// The acts of a blocked call that no later call has done yet.
pub struct BlockedActs<'a> {
    call: &'a CallFacts,
    reason: &'a str,
    waiting: Vec<Act<'a>>,
}

impl<'a> BlockedActs<'a> {
    pub fn of(call: &'a CallFacts, reason: &'a str) -> Self {
        let mut waiting: Vec<Act> = call.acts().filter(matters).collect();
        if waiting.is_empty() {
            waiting.push(acts::main_act(call));
        }
        Self {
            call,
            reason,
            waiting,
        }
    }

    /// Takes note of a later call that ran. True if no act is left then.
    pub fn are_done_after(&mut self, later: &CallFacts) -> bool {
        let is_same_text = later.command.is_some() && later.command == self.call.command;
        if is_same_text || self.follows_advice(later) {
            return false;
        }
        let waiting = &mut self.waiting;
        waiting.retain(|blocked| !later.acts().any(|act| is_same(blocked, &act)));
        waiting.is_empty()
    }

    /// Whether the reason names a program or a tool that the blocked call did not use.
    fn follows_advice(&self, later: &CallFacts) -> bool {
        let used: Vec<&str> = self.call.acts().map(|act| means(&act)).collect();
        let mut words = self
            .reason
            .split(|c: char| !c.is_alphanumeric() && !"-_".contains(c));
        let new: Vec<&str> = later.acts().map(|act| means(&act)).collect();
        words.any(|word| !word.is_empty() && new.contains(&word) && !used.contains(&word))
    }
}

fn matters(act: &Act) -> bool {
    act.target.is_some() || acts::purpose(act) == ActPurpose::Work
}

/// The act's program, or else its tool.
fn means<'a>(act: &Act<'a>) -> &'a str {
    match (act.command, act.call) {
        (Some((_, command)), _) => command.program(),
        (None, Some(call)) => &call.call.tool,
        (None, None) => "",
    }
}

fn is_same(blocked: &Act, later: &Act) -> bool {
    let commands = blocked.command.zip(later.command);
    let is_same_command = commands
        .is_some_and(|((_, one), (_, other))| BareCommand::of(one) == BareCommand::of(other));

    match (blocked.target, later.target) {
        (None, _) => is_same_command,
        (Some(_), None) => false,
        (Some(one), Some(other)) if !is_same_touch(one, other) => false,
        // Writing the file again in the same way, with other text, is how such a block is obeyed.
        (Some(one), Some(other)) if one.access == Access::Write => {
            means(blocked) != means(later) || (is_same_command && one.content == other.content)
        }
        (Some(_), Some(_)) => true,
    }
}

fn is_same_touch(one: &Target, other: &Target) -> bool {
    one.access == other.access && one.path == other.path && !one.path.starts_with(UNKNOWN_FOLDER)
}

/// A command without what is only spelling: quotes, the program's folder and the order of flags.
#[derive(PartialEq)]
struct BareCommand<'a> {
    program: &'a str,
    cwd: &'a str,
    operands: Vec<&'a str>,
    flags: BTreeSet<(String, Option<&'a str>)>,
}

impl<'a> BareCommand<'a> {
    fn of(command: &'a Command) -> Self {
        let program = command.program();
        let mut bare = Self {
            program,
            cwd: &command.cwd,
            operands: Vec::new(),
            flags: BTreeSet::new(),
        };
        for arg in Args::of(&command.words) {
            match arg {
                Arg::Operand(word) => bare.add_operand(&word.text),
                // Such as git's `-C`, whose effect is in `cwd`.
                Arg::Flag { .. }
                    if bare.operands.is_empty() && options::has_subcommands(program) => {}
                Arg::Flag { name, value } => bare.add_flag(name, value),
            }
        }
        bare
    }

    fn add_operand(&mut self, text: &'a str) {
        let is_push = self.program == "git" && self.operands.first() == Some(&"push");
        match text.strip_prefix('+') {
            Some(forced) if is_push => {
                self.add_flag("--force", None);
                self.operands.push(forced);
            }
            _ => self.operands.push(text.strip_prefix("./").unwrap_or(text)),
        }
    }

    fn add_flag(&mut self, name: &str, value: Option<&'a str>) {
        let is_cluster =
            !name.starts_with("--") && options::flag_style(self.program) == FlagStyle::Clusters;
        let mut flags: Vec<String> = if is_cluster {
            name.chars()
                .skip(1)
                .map(|letter| format!("-{letter}"))
                .collect()
        } else {
            vec![name.into()]
        };

        // A cluster's value is that of its last flag.
        let mut value = value;
        while let Some(flag) = flags.pop() {
            let short = SHORT_FLAGS.iter().find(|(long, _)| *long == flag);
            let flag = short.map_or(flag, |(_, short)| (*short).into());
            if !IDLE_FLAGS.contains(&flag.as_str()) {
                self.flags.insert((flag, value.take()));
            }
        }
    }
}
