//! A match on a command line that only mentions what the rule is after, as in
//! `git commit -m 'never go build'`.

use super::look_alike::KINDRED_PROGRAMS;
use super::suspect::{Suspect, SuspectKind};
use super::text_match::TextMatch;
use crate::base::words;
use crate::replay::Firing;
use crate::shell::options::is_known_program;
use crate::shell::{self, Command, CommandLine, InertRange};

/// Programs that run their arguments somewhere else, or in another language.
const RELAYS: &str = "ssh wsl pwsh powershell cmd script expect docker podman kubectl tmux \
                      parallel make just nix hyperfine osascript";
/// A longer match is not taken for a command, since each word costs a search of the line.
const MAX_WORDS: usize = 40;

/// A script has no regex to look at, so replay has asked it again without the unexecuted text.
pub fn of_script(firing: &Firing) -> Option<Suspect> {
    let what = firing.rests_on?;
    let reason = format!("the script stays quiet once {what} is blanked");
    Some(Suspect::new(SuspectKind::Mention, reason))
}

/// The match depends on text that is never run, such as a comment.
pub fn in_inert_text(found: &TextMatch, inert: &[InertRange]) -> Option<Suspect> {
    let mut touched = inert
        .iter()
        .filter(|inert| inert.range.start < found.range.end && found.range.start < inert.range.end);
    let needed = touched.find(|inert| {
        let holds_match =
            inert.range.start <= found.range.start && found.range.end <= inert.range.end;
        holds_match || !survives_blanking(found, inert)
    })?;

    let reason = format!("the match is only in {}", needed.kind.description());
    Some(Suspect::new(SuspectKind::Mention, reason))
}

fn survives_blanking(found: &TextMatch, inert: &InertRange) -> bool {
    found.text.get(inert.range.clone()).is_none() || found.survives(inert.range.clone(), "''")
}

/// The match spells a command, and the line, which was understood in full, does not run it.
pub fn without_command(found: &TextMatch, line: &CommandLine) -> Option<Suspect> {
    if !line.unparsed.is_empty() {
        return None;
    }
    let phrase = phrase(found)?;
    let mut commands = line.commands.iter();
    if commands.any(|command| relays(command, found) || may_run(command, &phrase)) {
        return None;
    }

    let phrase = phrase.join(" ");
    let reason = format!("the line has the words, but nothing in it runs `{phrase}`");
    Some(Suspect::new(SuspectKind::Mention, reason))
}

/// The one command that the match spells, if it starts with a program that everybody knows.
fn phrase<'a>(found: &TextMatch<'a>) -> Option<Vec<&'a str>> {
    if found.as_str().split_whitespace().count() > MAX_WORDS {
        return None;
    }
    // Regexes often spell out the separator before or after the command.
    let phrase: Vec<&str> = found
        .needed_words()
        .map(|word| word.trim_matches([';', '&', '|', '(']))
        .filter(|word| !word.is_empty())
        .collect();

    let (program, rest) = phrase.split_first()?;
    // A second program, as in `curl … | sh`, means that the regex is after several commands.
    let is_one_command = rest
        .iter()
        .all(|word| is_plain(word) && !is_known_program(word) && !shell::is_shell(word));
    (is_known_program(program) && is_one_command).then_some(phrase)
}

fn is_plain(word: &str) -> bool {
    word.chars()
        .all(|c| c.is_alphanumeric() || "-_./:=@+".contains(c))
}

/// What a relay such as `ssh` does with the matched words cannot be seen from here.
fn relays(command: &Command, found: &TextMatch) -> bool {
    words::listed(RELAYS, command.program()) && command.span.contains(&found.range.start)
}

fn may_run(command: &Command, phrase: &[&str]) -> bool {
    let program = command.program();
    let is_kindred = words::listed(KINDRED_PROGRAMS, program) && program.contains(phrase[0]);
    (program.starts_with(phrase[0]) || is_kindred)
        && phrase[1..]
            .iter()
            .all(|word| command.words.iter().any(|own| own.text.contains(word)))
}
