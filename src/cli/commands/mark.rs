//! `mark`, which keeps the user's word on one event as a test in the rule's file.

use anyhow::{Result, bail};

use super::one_rule::NamedRuleReplay;
use crate::author::marks;
use crate::author::short_form::Expectation;
use crate::base::path;
use crate::cli::args::{MarkArgs, MarkWord};
use crate::cli::ending::Ending;
use crate::cli::output::Output;
use crate::replay::Recording;
use crate::rule::Mark;
use crate::workspace::Workspace;
use crate::{report, styled};

pub fn mark(workspace: &Workspace, args: &MarkArgs) -> Result<Ending> {
    let replay = NamedRuleReplay::run(workspace, &args.common)?;
    let draft = &replay.named.draft;
    let rule = &replay.named.rule;

    let Some(event) = EventToMark::find(&replay, &args.at) else {
        bail!(
            "{} is not asked about any event at {}; \
             --at takes a tool_use_id, or a FILE:LINE from `dryhook replay`",
            rule.id,
            args.at
        );
    };
    let mark = event.fitting_mark(args.mark, &rule.id)?;

    let text = marks::apply(
        &draft.text,
        rule,
        event.recording,
        event.step,
        mark,
        event.behaviour(),
    )?;
    let marked = draft.with_text(text);
    marked.save()?;

    let mut out = Output::new();
    out.line(&styled!(Good => "Saved ", Plain => workspace.places().show(&draft.path)))?;
    out.lines(&report::changes::diff(&draft.text, &marked.text, 0))?;
    Ok(Ending::Fine)
}

/// The event that `--at` names, and what the rule does there now.
struct EventToMark<'a> {
    recording: &'a Recording,
    step: u32,
    fires: bool,
}

impl<'a> EventToMark<'a> {
    /// Looks among the events that the rule was asked about, in the first session that has one.
    fn find(replay: &'a NamedRuleReplay, at: &str) -> Option<Self> {
        let mut sessions = replay.recordings.iter().zip(&replay.results);
        sessions.find_map(|(recording, result)| {
            let events = result
                .replay
                .asked_steps()
                .filter(|&step| recording.is_own(step) && is_at(recording, step, at))
                .map(|step| Self {
                    recording,
                    step,
                    fires: result.replay.firing_at(step).is_some(),
                });
            // One call or line can give several events, and a firing is likelier to be meant.
            events.max_by_key(|event| event.fires)
        })
    }

    fn behaviour(&self) -> Expectation {
        if self.fires {
            Expectation::Fire
        } else {
            Expectation::Pass
        }
    }

    /// The mark for the word, or `None` to take the mark away. The word must fit the verdict.
    fn fitting_mark(&self, word: MarkWord, id: &str) -> Result<Option<Mark>> {
        match word {
            MarkWord::Right => Ok(Some(Mark::Right)),
            MarkWord::Wrong if self.fires => Ok(Some(Mark::Wrong)),
            MarkWord::Wrong => bail!("{id} passes there; a pass can be marked missed"),
            MarkWord::Missed if self.fires => {
                bail!("{id} fires there; a firing can be marked wrong")
            }
            MarkWord::Missed => Ok(Some(Mark::Missed)),
            MarkWord::None => Ok(None),
        }
    }
}

/// Whether `at` is the id of one of the step's calls, or the step's `FILE:LINE`.
fn is_at(recording: &Recording, step: u32, at: &str) -> bool {
    let calls = recording.step(step).event.calls();
    // A place has no folder, but the file of a JSON row has one.
    calls.iter().any(|call| call.id == at)
        || report::replay::place(recording, step) == path::name(at)
}
