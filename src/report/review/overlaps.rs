//! What several rules do to one session together.

use crate::base::words::{self, count, number};
use crate::replay::Recording;
use crate::report::{Line, replay};
use crate::review::overlap::{Overlap, Pileup};
use crate::styled;

/// About this many characters make a token of English.
const CHARACTERS_IN_A_TOKEN: usize = 4;

/// How much text the reminders add to a session, and each event on which several rules fire.
/// There are no lines for a session that has neither.
pub fn overlap(overlap: &Overlap, recording: &Recording) -> Vec<Line> {
    if overlap.reminders == 0 && overlap.pileups.is_empty() {
        return Vec::new();
    }

    let reminders = count(overlap.reminders, "reminder");
    let characters = count(overlap.characters, "character");
    let tokens = number(overlap.characters.div_ceil(CHARACTERS_IN_A_TOKEN));
    let heading = styled!(
        Strong => words::brief(&recording.session.title, 50),
        Muted => format!("  {reminders}, {characters} (about {tokens} tokens)"),
    );

    let mut lines = vec![heading];
    for pileup in &overlap.pileups {
        lines.extend(pileup_lines(pileup, recording));
    }
    lines
}

/// The rules and their event, what comes of their joint answer, and all that it says.
fn pileup_lines(pileup: &Pileup, recording: &Recording) -> Vec<Line> {
    let outcome = &pileup.outcome;
    let rules = styled!(Accent => format!("  {}  ", pileup.rules.join(" + ")));
    let mut lines = vec![
        rules.then(replay::step(recording, pileup.step, 70)),
        styled!(Muted => format!("    {}", outcome.summary)),
    ];

    let messages = outcome.model.iter().chain(&outcome.user);
    for text in messages.flat_map(|message| message.lines()) {
        lines.push(styled!(Muted => "    │ ", Plain => text));
    }
    lines
}
