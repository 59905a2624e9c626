//! Firings that look wrong before anyone has marked them.

use std::sync::Arc;

use foldhash::HashMap;

use super::{Reviewed, phrases};
use crate::base::{negation, words};
use crate::protocol::{Body, CallStatus, EventKind, STOP_BLOCK_CAP, Verdict};
use crate::protocol::{ToolKind, tool};
use crate::replay::{Firing, Recording, Replay};
use crate::rule::ConditionKey;
use crate::rule::{Check, Rule, Runs, Table};
use crate::shell;

/// A reminder that comes this often in one turn is noise from its second time on.
const NOISY: usize = 4;
/// Programs that run their arguments somewhere else, or in another language.
const RELAYS: &str = "ssh wsl pwsh powershell cmd script expect docker podman kubectl tmux parallel make just nix hyperfine osascript";

/// In the order in which they are tried.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum SuspectKind {
    IdleTurn,
    UnfinishedTurn,
    Mention,
    Negated,
    Loop,
    NoEffect,
    Noise,
    Conflict,
}

use SuspectKind::*;

impl SuspectKind {
    pub fn name(self) -> &'static str {
        match self {
            IdleTurn => "idle-turn",
            UnfinishedTurn => "unfinished-turn",
            Mention => "mention",
            Negated => "negated",
            Loop => "loop",
            NoEffect => "no-effect",
            Noise => "noise",
            Conflict => "conflict",
        }
    }
}

#[derive(Clone, Debug)]
pub struct Suspect {
    pub kind: SuspectKind,
    pub reason: String,
}

fn suspect(kind: SuspectKind, reason: impl Into<String>) -> Option<Suspect> {
    Some(Suspect {
        kind,
        reason: reason.into(),
    })
}

/// One entry for each firing of the pass.
pub fn find(rule: &Rule, pass: &Replay, recording: &Recording) -> Vec<Option<Suspect>> {
    if pass.firings.is_empty() {
        return Vec::new();
    }
    let intended = Some(phrases::intended(rule))
        .filter(|all| phrases::are_surely_commands(all))
        .unwrap_or_default();
    let of_firing = |firing: &Firing| {
        gate(rule, firing, recording)
            .or_else(|| mention(rule, &intended, firing, recording))
            .or_else(|| negated(rule, firing, recording))
            .or_else(|| match firing.verdict {
                _ if firing.blocks_in_a_row > STOP_BLOCK_CAP => suspect(
                    Loop,
                    "it would block again and again, until Claude Code overrides it",
                ),
                Verdict::Error => suspect(NoEffect, &firing.message),
                _ => None,
            })
    };
    let mut suspects: Vec<_> = pass.firings.iter().map(of_firing).collect();
    let mut repeats: HashMap<_, Vec<usize>> = HashMap::default();
    for (at, firing) in pass
        .firings
        .iter()
        .enumerate()
        .filter(|(_, firing)| matches!(firing.verdict, Verdict::Remind | Verdict::Warn))
    {
        let event = &recording.step(firing.step).event;
        let turn = if event.context.agent.is_some() {
            event.agent_id()
        } else {
            event.context.prompt_id.as_deref().unwrap_or_default()
        };
        repeats.entry((turn, &firing.message)).or_default().push(at);
    }
    for same in repeats.values().filter(|same| same.len() >= NOISY) {
        for at in &same[1..] {
            suspects[*at] = suspects[*at].take().or_else(|| {
                suspect(
                    Noise,
                    format!("the same reminder comes {} times in this turn", same.len()),
                )
            });
        }
    }
    suspects
}

/// A completion gate on a turn that has nothing to complete.
fn gate(rule: &Rule, firing: &Firing, recording: &Recording) -> Option<Suspect> {
    let event = &recording.step(firing.step).event;
    let Body::Stop { reply, waiting, .. } = &event.body else {
        return None;
    };
    if firing.verdict != Verdict::Block || rule.uses(ConditionKey::Reply) {
        return None;
    }
    let is_main = event.context.agent.is_none();
    let start = if is_main {
        recording.turn_start(firing.step)
    } else {
        0
    };
    let steps = recording.session.steps[start as usize..firing.step as usize].iter();
    let calls: Vec<_> = steps
        .filter(|step| is_main || step.event.agent_id() == event.agent_id())
        .filter_map(|step| step.started_call())
        .collect();
    let changes =
        |call: &&Arc<crate::protocol::Call>| match &recording.session_facts.call(call).command {
            _ if matches!(call.status, CallStatus::Denied | CallStatus::Invalid) => false,
            Some(command) => !shell::is_read_only(command),
            // A subagent whose own calls were not kept may have changed anything.
            None if call.tool_kind() == ToolKind::Subagent => {
                calls.iter().all(|call| call.context.agent.is_none())
            }
            None => !tool::changes_nothing(&call.tool),
        };
    match () {
        _ if calls.is_empty() => suspect(
            IdleTurn,
            "the turn made no tool call, so there is no work to check",
        ),
        _ if *waiting => suspect(UnfinishedTurn, "the agent is waiting for background work"),
        _ if reply
            .trim_end_matches(['*', '_', ' ', '\n', ')'])
            .ends_with('?') =>
        {
            suspect(UnfinishedTurn, "the turn ends in a question to the user")
        }
        _ if !calls.iter().any(changes) => suspect(UnfinishedTurn, "the turn changed nothing"),
        _ => None,
    }
}

fn mention(
    rule: &Rule,
    intended: &[Runs],
    firing: &Firing,
    recording: &Recording,
) -> Option<Suspect> {
    let facts = recording.facts(firing.step);
    let call = facts.session.call(facts.event.call()?);
    if let Some(what) = firing.rests_on {
        return suspect(
            Mention,
            format!("the script stays quiet once {what} is blanked"),
        );
    }
    let command = call.command.as_deref()?;
    let patterns = |table: &'_ Table| {
        table
            .conditions
            .iter()
            .flat_map(|c| phrases::patterns_in(&c.check))
            .filter_map(|p| p.find(command))
            .next()
    };
    let (by_regex, others): (Vec<&Table>, Vec<_>) = rule
        .when
        .iter()
        .partition(|table| patterns(table).is_some());
    let found = patterns(by_regex.first()?)?;
    if others.iter().any(|table| table.holds_for(call, &facts)) {
        return None;
    }
    let line = call.line()?;
    let inert = shell::inert_ranges(line);
    let blanked = shell::blank(command, &inert);
    if let Some((_, what)) = inert
        .iter()
        .find(|(range, _)| range.start < found.end && found.start < range.end)
        && phrases::command_patterns(rule)
            .iter()
            .all(|pattern| pattern.find(&blanked).is_none())
    {
        return suspect(Mention, format!("the match is only in {what}"));
    }
    let may_run = |command: &shell::Command| {
        let is_relayed =
            words::listed(RELAYS, command.program()) && command.span.contains(&found.start);
        is_relayed || intended.iter().any(|runs| runs.matches(command))
    };
    let wanted = intended
        .first()
        .filter(|_| line.unparsed.is_empty() && !line.commands.iter().any(may_run))?;
    suspect(
        Mention,
        format!(
            "the line has the words, but nothing in it runs `{}`",
            wanted.source
        ),
    )
}

fn negated(rule: &Rule, firing: &Firing, recording: &Recording) -> Option<Suspect> {
    const REASON: &str = "the prompt only forbids or quotes it";
    let event = &recording.step(firing.step).event;
    if firing.rests_on.is_some() || rule.prompts.is_empty() {
        return firing.rests_on.and_then(|_| suspect(Negated, REASON));
    }
    let prompt = event.person_prompt().or_else(|| {
        recording
            .step(recording.turn_start(firing.step))
            .event
            .person_prompt()
    })?;
    let asked_for = negation::blank(prompt);
    let is_lost = |condition: &&crate::rule::Condition| {
        let Check::Prompt(own) = &condition.check else {
            return false;
        };
        let finds = |text: &str| {
            own.patterns
                .iter()
                .any(|pattern| pattern.find(text).is_some())
        };
        // A regex that spells out the negation is after just that.
        finds(prompt)
            && !finds(&asked_for)
            && own
                .patterns
                .iter()
                .all(|pattern| negation::blank(&pattern.source) == pattern.source)
    };
    rule.own_conditions()
        .iter()
        .any(is_lost)
        .then(|| suspect(Negated, REASON))?
}

/// Flags the firings that contradict another rule's on the same call.
pub fn add_conflicts(rules: &[Arc<Rule>], results: &mut [Reviewed], recording: &Recording) {
    let passes: Vec<Arc<Replay>> = results.iter().map(|result| result.replay.clone()).collect();
    let lets_through =
        |firing: &&Firing| matches!(firing.verdict, Verdict::Rewrite | Verdict::Allow);
    for (one, pass) in passes.iter().enumerate() {
        for (own, firing) in pass
            .firings
            .iter()
            .enumerate()
            .filter(|(_, firing)| lets_through(firing))
        {
            let others = passes.iter().enumerate().filter(|(other, _)| *other != one);
            for (other, at) in
                others.filter_map(|(other, pass)| Some((other, pass.firing_at(firing.step)?)))
            {
                let Some(about) = contradiction(firing, &passes[other].firings[at], recording)
                else {
                    continue;
                };
                for (rule, at, against) in [(one, own, other), (other, at, one)] {
                    let reason = format!("it contradicts {}: {about}", rules[against].id);
                    Arc::make_mut(&mut results[rule].suspects)[at].get_or_insert(Suspect {
                        kind: Conflict,
                        reason,
                    });
                }
            }
        }
    }
}

fn contradiction(own: &Firing, other: &Firing, recording: &Recording) -> Option<String> {
    let event = &recording.step(own.step).event;
    if event.kind == EventKind::PreToolUse
        && (other.verdict == Verdict::Block
            || (own.verdict, other.verdict) == (Verdict::Allow, Verdict::Ask))
    {
        return Some("one lets the call through, and the other stops it".into());
    }
    let (before, mine, theirs) = (
        event.call()?.input(),
        own.answer.input.as_ref()?,
        other.answer.input.as_ref()?,
    );
    let clashes = |(key, value): &(&String, &serde_json::Value)| {
        before[key] != **value && before[key] != theirs[key] && theirs[key] != **value
    };
    mine.as_object()?
        .iter()
        .find(clashes)
        .map(|(key, _)| format!("they give `{key}` different values"))
}
