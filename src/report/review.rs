//! Groups, fixes, spellings, drift, overlap and suggestions.

use std::sync::Arc;

use super::{Line, Role, changes, pad, replay};
use crate::author::fixes::Fix;
use crate::author::respell::Spelling;
use crate::author::suggest::Suggestion;
use crate::base::words::{self, count, number};
use crate::replay::Recording;
use crate::review::drift::{BANDS, Drift, ENOUGH};
use crate::review::groups::Group;
use crate::review::overlap::Overlap;
use crate::rule::Rule;
use crate::styled;

const EXAMPLES: usize = 5;
const BAR_CELLS: usize = 20;
/// About as many characters make a token of English.
const CHARACTERS_IN_A_TOKEN: usize = 4;

pub fn group(group: &Group) -> Line {
    let suspects = if group.suspects > 0 {
        format!("  ? {}", count(group.suspects, "suspect"))
    } else {
        String::new()
    };
    styled!(Strong => format!("{:>5} × ", number(group.members.len())), Plain => &group.shape.text, Suspect => suspects)
}

/// The first few of the steps, each after the sign.
pub fn examples(
    sign: (Role, &str),
    members: &[(usize, u32)],
    recordings: &[Arc<Recording>],
    most: usize,
) -> Vec<Line> {
    let line = |(recording, step): &(usize, u32)| {
        styled!(sign.0 => sign.1).then(replay::step(&recordings[*recording], *step, 110))
    };
    let more = members
        .len()
        .checked_sub(most)
        .filter(|more| *more > 0)
        .map(|more| styled!(Muted => format!("  … and {} more", number(more))));
    members.iter().take(most).map(line).chain(more).collect()
}

/// The title, with what its replay showed.
pub fn fix(fix: &Fix) -> Line {
    let mut line = styled!(Strong => &fix.title, Muted => " ");
    for (n, role, sign, word) in [
        (fix.released.len(), Role::Removed, "-", "released"),
        (fix.caught.len(), Role::Added, "+", "caught"),
    ] {
        line.add(
            role,
            if n > 0 {
                format!(" {sign}{} {word}", number(n))
            } else {
                String::new()
            },
        );
    }
    line.then(styled!(Warn => if fix.silences { "  and it never fires" } else { "" }))
}

pub fn fix_detail(fix: &Fix, text: &str, recordings: &[Arc<Recording>]) -> Vec<Line> {
    let mut effects = match fix.tests_broken {
        0 => styled!(Good => "✓ no right mark or test is lost"),
        n => styled!(Bad => format!("✗ it breaks {}", count(n, "mark or test"))),
    };
    if fix.tests_fixed > 0 {
        effects.add(
            Role::Good,
            format!("  ✓ meets {} more", count(fix.tests_fixed, "mark")),
        );
    }
    if fix.tests_failing > 0 {
        effects.add(
            Role::Wrong,
            format!("  ≠ {} unmet", count(fix.tests_failing, "mark")),
        );
    }
    effects.add(
        Role::Suspect,
        format!(
            "  ? {} gone, {} left",
            count(fix.suspects_gone, "suspect"),
            number(fix.suspects_left)
        ),
    );
    let mut lines = vec![effects, Line::default()];
    lines.extend(changes::diff(text, &fix.text, 1));
    lines.push(Line::default());
    lines.extend(examples(
        (Role::Removed, "released "),
        &fix.released,
        recordings,
        EXAMPLES,
    ));
    lines.extend(examples(
        (Role::Added, "caught   "),
        &fix.caught,
        recordings,
        EXAMPLES,
    ));
    lines
}

pub fn spellings(spellings: &[Spelling]) -> Vec<Line> {
    let line = |spelling: &Spelling| {
        let result = match spelling.is_caught {
            Some(true) => styled!(Good => "✓ caught        "),
            Some(false) => styled!(Bad => "○ gets through  "),
            None => styled!(Muted => "  not run       "),
        };
        result.then(
            styled!(Muted => pad(spelling.how, 17), Plain => words::brief(&spelling.command, 160)),
        )
    };
    spellings
        .iter()
        .map(line)
        .chain([
            Line::default(),
            styled!(Muted => "These were judged, not run."),
        ])
        .collect()
}

pub fn drift(rule: &Rule, drift: &Drift) -> Vec<Line> {
    let mut lines = vec![styled!(Strong => &rule.id, Muted => ": firings by context depth")];
    let bands = || {
        drift
            .0
            .iter()
            .enumerate()
            .filter(|(_, band)| band.asked > 0)
    };
    let share = |part: usize, whole: usize| part as f64 / whole.max(1) as f64;
    let row = |index: usize, part: usize, whole: usize, scale: f64, role: Role| {
        let end = BANDS
            .get(index + 1)
            .map_or("+".into(), |end| format!("-{}", words::tokens(*end)));
        let cells = if whole < ENOUGH {
            0
        } else {
            (share(part, whole) / scale * BAR_CELLS as f64).ceil() as usize
        };
        let figure = if whole < ENOUGH {
            "too few".into()
        } else {
            format!("{:.1}%", 100.0 * share(part, whole))
        };
        styled!(
            Muted => format!("  {:>10} ", words::tokens(BANDS[index]) + &end),
            role => "█".repeat(cells),
            Border => "·".repeat(BAR_CELLS.saturating_sub(cells)),
            Strong => format!(" {figure:>7}"),
            Muted => format!("  {} of {}", number(part), number(whole)),
        )
    };
    let highest = bands()
        .filter(|(_, band)| band.asked >= ENOUGH)
        .map(|(_, band)| share(band.firings, band.asked))
        .fold(0.001, f64::max);
    lines.extend(
        bands().map(|(index, band)| row(index, band.firings, band.asked, highest, Role::Block)),
    );
    if !rule.follow_up.is_empty() {
        lines.push(styled!(Muted => "  of those, how often the agent did the follow-up by itself in that turn"));
        let fired = bands().filter(|(_, band)| band.firings > 0);
        lines.extend(
            fired.map(|(index, band)| row(index, band.followed, band.firings, 1.0, Role::Good)),
        );
    }
    let firings: usize = bands().map(|(_, band)| band.firings).sum();
    if firings < 2 * ENOUGH {
        lines.push(
            styled!(Warn => format!("  {}: too few to show a trend", count(firings, "firing"))),
        );
    }
    lines
}

/// Nothing for a session in which no rule reminds or meets another.
pub fn overlap(overlap: &Overlap, recording: &Recording) -> Vec<Line> {
    if overlap.reminders == 0 && overlap.pileups.is_empty() {
        return Vec::new();
    }
    let tokens = number(overlap.characters.div_ceil(CHARACTERS_IN_A_TOKEN));
    let load = format!(
        "  {}, {} (about {tokens} tokens)",
        count(overlap.reminders, "reminder"),
        count(overlap.characters, "character")
    );
    let mut lines =
        vec![styled!(Strong => words::brief(&recording.session.title, 50), Muted => load)];
    for pileup in &overlap.pileups {
        lines.push(
            styled!(Accent => format!("  {}  ", pileup.rules.join(" + "))).then(replay::step(
                recording,
                pileup.step,
                70,
            )),
        );
        lines.push(styled!(Muted => format!("    {}", pileup.outcome.summary)));
        let told = pileup
            .outcome
            .model
            .iter()
            .chain(&pileup.outcome.user)
            .flat_map(|text| text.lines());
        lines.extend(told.map(|text| styled!(Muted => "    │ ", Plain => text)));
    }
    lines
}

pub fn suggestion(suggestion: &Suggestion) -> Line {
    let lead = match &suggestion.draft {
        None => styled!(Muted => pad("keep as prose", 44)),
        Some((rule, _)) => {
            let role = if suggestion.violations > 0 {
                Role::Block
            } else {
                Role::Muted
            };
            styled!(role => pad(&count(suggestion.violations, "violation"), 16), Strong => pad(&rule.id, 27) + " ")
        }
    };
    lead.then(styled!(Plain => words::brief(&suggestion.line, 90), Muted => format!("  {}", suggestion.origin)))
}
