//! A firing on a prompt that has the words only to forbid or quote them, as in "do not deploy".

use super::suspect::{Suspect, SuspectKind};
use super::text_match::TextMatch;
use crate::base::negation;
use crate::replay::{Firing, Recording};
use crate::review::phrases;
use crate::rule::{Check, Pattern, Rule};

pub fn suspect(rule: &Rule, firing: &Firing, recording: &Recording) -> Option<Suspect> {
    // On a call, a script that rests on blanked text is a mention, which is tried first. What is
    // left here is a script that went quiet once the prompt's negations were blanked.
    let is_negated = firing.rests_on.is_some() || rests_on_negation(rule, firing.step, recording);
    is_negated.then(|| Suspect::new(SuspectKind::Negated, "the prompt only forbids or quotes it"))
}

fn rests_on_negation(rule: &Rule, step: u32, recording: &Recording) -> bool {
    if rule.prompts.is_empty() {
        return false;
    }
    let Some(prompt) = prompt_of(recording, step) else {
        return false;
    };

    let asked_for = negation::blank(prompt);
    rule.own_conditions().iter().any(|condition| {
        matches!(&condition.check, Check::Prompt(watch)
            if match_only_negated(&watch.patterns, prompt, &asked_for))
    })
}

/// The step's own prompt, or else the one that began its turn.
fn prompt_of(recording: &Recording, step: u32) -> Option<&str> {
    if let Some(own) = recording.step(step).event.person_prompt() {
        return Some(own);
    }
    let turn_start = recording.step(recording.turn_start(step));
    turn_start.event.person_prompt()
}

/// `asked_for` is the prompt without the parts that it forbids or quotes.
fn match_only_negated(patterns: &[Pattern], prompt: &str, asked_for: &str) -> bool {
    if !phrases::is_found(patterns, prompt) || phrases::is_found(patterns, asked_for) {
        return false;
    }
    // A match that takes in the negation is after just that.
    TextMatch::all(patterns, prompt).iter().all(|found| {
        let needed: Vec<&str> = found.needed_words().collect();
        let needed = needed.join(" ");
        negation::blank(&needed) == needed
    })
}
