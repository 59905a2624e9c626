//! A firing on a command line that only mentions what the rule is after, as in
//! `git commit -m 'never go build'`.

use std::ops::Range;

use super::suspect::{Suspect, SuspectKind};
use crate::base::words;
use crate::facts::{CallFacts, Facts};
use crate::replay::{Firing, Recording};
use crate::review::phrases;
use crate::rule::{Rule, Runs, Table};
use crate::shell::{self, Command, CommandLine};

/// Programs that run their arguments somewhere else, or in another language.
const RELAYS: &str = "ssh wsl pwsh powershell cmd script expect docker podman kubectl tmux \
                      parallel make just nix hyperfine osascript";

/// `intended` has the commands that the rule's regexes are surely after.
pub fn suspect(
    rule: &Rule,
    intended: &[Runs],
    firing: &Firing,
    recording: &Recording,
) -> Option<Suspect> {
    let facts = recording.facts(firing.step);
    let call = facts.session.call(facts.event.call()?);
    let reason = match firing.rests_on {
        Some(what) => format!("the script stays quiet once {what} is blanked"),
        None => {
            let found = RegexMatch::behind_firing(rule, call, &facts)?;
            found
                .in_inert_text(rule)
                .or_else(|| found.without_command(intended))?
        }
    };
    Some(Suspect::new(SuspectKind::Mention, reason))
}

/// Where a regex of the rule matches in a command line.
struct RegexMatch<'a> {
    text: &'a str,
    line: &'a CommandLine,
    range: Range<usize>,
    home: &'a str,
}

impl<'a> RegexMatch<'a> {
    /// The first match; `None` if there is none, or if the rule would have fired without it.
    fn behind_firing(rule: &Rule, call: &'a CallFacts, facts: &Facts<'a>) -> Option<Self> {
        let text = call.command.as_deref()?;
        let range = rule.when.iter().find_map(|table| match_of(table, text))?;

        let has_other_cause = rule
            .when
            .iter()
            .any(|table| match_of(table, text).is_none() && table.holds_for(call, facts));
        if has_other_cause {
            return None;
        }
        let line = call.line()?;
        let home = call.env().home;
        Some(Self {
            text,
            line,
            range,
            home,
        })
    }

    /// The match lies in text that is never run, such as a comment, and there is no other.
    fn in_inert_text(&self, rule: &Rule) -> Option<String> {
        let inert = shell::inert_ranges(self.line);
        let found = inert.iter().find(|inert| {
            inert.range.start < self.range.end && self.range.start < inert.range.end
        })?;

        let blanked = shell::blank(self.text, &inert);
        if phrases::is_found(phrases::command_patterns(rule), &blanked) {
            return None;
        }
        Some(format!("the match is only in {}", found.kind.description()))
    }

    /// The line was understood in full, and runs none of the intended commands.
    fn without_command(&self, intended: &[Runs]) -> Option<String> {
        let wanted = intended.first()?;
        let mut commands = self.line.commands.iter();
        if !self.line.unparsed.is_empty() || commands.any(|command| self.may_run(command, intended))
        {
            return None;
        }
        Some(format!(
            "the line has the words, but nothing in it runs `{}`",
            wanted.source
        ))
    }

    fn may_run(&self, command: &Command, intended: &[Runs]) -> bool {
        // What a relay such as `ssh` does with the matched words cannot be seen from here.
        let is_relayed =
            words::listed(RELAYS, command.program()) && command.span.contains(&self.range.start);
        is_relayed || intended.iter().any(|runs| runs.matches(command, self.home))
    }
}

fn match_of(table: &Table, text: &str) -> Option<Range<usize>> {
    table
        .conditions
        .iter()
        .flat_map(|condition| phrases::command_patterns_in(&condition.check))
        .find_map(|pattern| pattern.find(text))
}
