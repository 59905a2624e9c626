//! Further questions to a script that fired: would it block the stop again, and would it fire
//! without the text that nothing executes or asks for?
//!
//! They are put to a second sandbox process, so that the state behind the first answers stays
//! undisturbed. That process gets every event again, so that its own state is the same.

use serde_json::Value;

use super::runner::ScriptRunner;
use super::{Firing, Recording, Replay, ScriptPolicy};
use crate::base::negation;
use crate::protocol::{Answer, Event, STOP_BLOCK_CAP, Verdict};
use crate::rule::{Rule, RunRequest};
use crate::shell;

/// A command or a prompt without its idle text.
struct Blanked {
    text: String,
    /// What kind of text was taken out.
    what: &'static str,
}

/// Fills in each firing's `rests_on` and `blocks_in_a_row`.
pub fn probe(rule: &Rule, recording: &Recording, policy: &ScriptPolicy, replay: &mut Replay) {
    // A `run` is not about its payload, so it would only give the same result again.
    if replay.runs.is_empty() || rule.run.is_some() {
        return;
    }
    let mut firings = replay.firings.iter();
    let Some(last) = firings.rfind(|firing| has_question(firing, recording)) else {
        return;
    };
    let last = last.step;

    let mut runner = ScriptRunner::new(rule, recording, policy);
    for ran in replay.runs.iter().take_while(|ran| ran.step <= last) {
        match replay.firing_at(ran.step).map(|at| &mut replay.firings[at]) {
            Some(firing) if has_question(firing, recording) => {
                ask(firing, &ran.request, recording, &mut runner)
            }
            _ => {
                runner.run(ran.step, &recording.step(ran.step).event, &ran.request);
            }
        }
    }
}

fn has_question(firing: &Firing, recording: &Recording) -> bool {
    let objects = !matches!(
        firing.verdict,
        Verdict::Change | Verdict::Error | Verdict::Allow
    );
    firing.blocks_in_a_row > 0 || (objects && blanked(firing.step, recording).is_some())
}

fn ask(
    firing: &mut Firing,
    request: &RunRequest,
    recording: &Recording,
    runner: &mut ScriptRunner,
) {
    let event = &recording.step(firing.step).event;
    let blanked = blanked(firing.step, recording);
    let ran = runner.run_edited(firing.step, event, request, |payload| {
        if let Some(blanked) = &blanked {
            *text_field(payload, event) = blanked.text.as_str().into();
        }
    });
    if let (Some(blanked), Some((_, answer))) = (blanked, ran)
        && verdict(&answer, event) != Some(firing.verdict)
    {
        firing.rests_on = Some(blanked.what);
    }

    if firing.blocks_in_a_row > 0 {
        firing.blocks_in_a_row = blocks_in_a_row(firing, request, &event.repeated(), runner);
    }
}

/// The firing's own count is what the rule's limits allow. The script may let go sooner.
fn blocks_in_a_row(
    firing: &Firing,
    request: &RunRequest,
    repeated: &Event,
    runner: &mut ScriptRunner,
) -> usize {
    let most = firing.blocks_in_a_row.min(STOP_BLOCK_CAP + 1);
    let mut blocks = 1;
    while blocks < most
        && let Some((_, answer)) = runner.run(firing.step, repeated, request)
        && verdict(&answer, repeated) == Some(Verdict::Block)
    {
        blocks += 1;
    }
    blocks
}

/// `None` if the step has no such text.
fn blanked(step: u32, recording: &Recording) -> Option<Blanked> {
    let facts = recording.facts(step);
    if let Some(prompt) = facts.event.person_prompt() {
        let text = negation::blank(prompt);
        let what = "words that forbid or quote it";
        return (text != prompt).then_some(Blanked { text, what });
    }

    let call = facts.session.call(facts.event.call()?);
    let ranges = shell::inert_ranges(call.line()?);
    let what = ranges.first()?.kind.description();
    let text = shell::blank(call.command.as_ref()?, &ranges);
    Some(Blanked { text, what })
}

fn text_field<'a>(payload: &'a mut Value, event: &Event) -> &'a mut Value {
    match event.call() {
        Some(_) => &mut payload["tool_input"]["command"],
        None => &mut payload["prompt"],
    }
}

fn verdict(answer: &Answer, event: &Event) -> Option<Verdict> {
    answer.verdict(event.kind).map(|(verdict, _)| verdict)
}
