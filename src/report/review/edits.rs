//! Groups of firings, and the edits that are proposed for a rule.

use std::sync::Arc;

use crate::author::fixes::Fix;
use crate::base::words::{count, number};
use crate::replay::{Recording, StepRef};
use crate::report::{Line, Role, changes, replay};
use crate::review::groups::Group;
use crate::rule::Rule;
use crate::styled;

/// How many of the events that a fix releases, and of those that it catches, are listed.
const EXAMPLES_OF_A_FIX: usize = 5;
const EXAMPLE_WIDTH: usize = 110;

/// `   12 × go build ./...  ? 3 suspects`
pub fn group(group: &Group) -> Line {
    let suspects = match group.suspects {
        0 => String::new(),
        suspects => format!("  ? {}", count(suspects, "suspect")),
    };
    styled!(
        Strong => format!("{:>5} × ", number(group.members.len())),
        Plain => &group.shape.text,
        Suspect => suspects,
    )
}

/// The first `most` members, each after the sign.
pub fn examples(
    rule: &Rule,
    role: Role,
    sign: &str,
    members: &[StepRef],
    recordings: &[Arc<Recording>],
    most: usize,
) -> Vec<Line> {
    let mut lines = Vec::new();
    for &StepRef { recording, step } in members.iter().take(most) {
        let example = replay::matched_step(rule, &recordings[recording], step, EXAMPLE_WIDTH);
        lines.push(styled!(role => sign).then(example));
    }

    let more = members.len().saturating_sub(most);
    if more > 0 {
        lines.push(styled!(Muted => format!("  … and {} more", number(more))));
    }
    lines
}

/// The fix's title, with what its replay showed: `Match the command  -3 released +1 caught`.
pub fn fix(fix: &Fix) -> Line {
    styled!(
        Strong => &fix.title,
        Muted => " ",
        Removed => signed_count('-', fix.released.len(), "released"),
        Added => signed_count('+', fix.caught.len(), "caught"),
        Warn => match fix.undoubted.len() {
            0 => String::new(),
            undoubted => format!("  ! {} undoubted", number(undoubted)),
        },
        Warn => if fix.silences { "  and no firing is left" } else { "" },
    )
}

/// ` -3 released`, or nothing for no events.
fn signed_count(sign: char, events: usize, word: &str) -> String {
    if events == 0 {
        return String::new();
    }
    format!(" {sign}{} {word}", number(events))
}

/// What the fix does to marks and suspects, to the rule's `text`, and to some recorded events.
pub fn fix_detail(fix: &Fix, rule: &Rule, text: &str, recordings: &[Arc<Recording>]) -> Vec<Line> {
    let mut lines = vec![effect_on_marks_and_suspects(fix), Line::default()];

    lines.extend(changes::diff(text, &fix.text, 1));
    lines.push(Line::default());

    if !fix.undoubted.is_empty() {
        let firings = count(fix.undoubted.len(), "firing");
        lines.push(styled!(Warn => format!("! It releases {firings} that nobody doubted:")));
        let undoubted = &fix.undoubted;
        lines.extend(examples(
            rule,
            Role::Warn,
            "released ",
            undoubted,
            recordings,
            EXAMPLES_OF_A_FIX,
        ));
        lines.push(Line::default());
    }

    let mut doubted = fix.released.clone();
    doubted.retain(|at| !fix.undoubted.contains(at));
    for (role, sign, members) in [
        (Role::Removed, "released ", &doubted),
        (Role::Added, "caught   ", &fix.caught),
    ] {
        lines.extend(examples(
            rule,
            role,
            sign,
            members,
            recordings,
            EXAMPLES_OF_A_FIX,
        ));
    }
    lines
}

fn effect_on_marks_and_suspects(fix: &Fix) -> Line {
    let mut line = match fix.tests_broken {
        0 => styled!(Good => "✓ no right mark or test is lost"),
        broken => styled!(Bad => format!("✗ it breaks {}", count(broken, "mark or test"))),
    };
    if fix.tests_fixed > 0 {
        let marks = count(fix.tests_fixed, "mark");
        line.add(Role::Good, format!("  ✓ meets {marks} more"));
    }
    if fix.tests_failing > 0 {
        let marks = count(fix.tests_failing, "mark");
        line.add(Role::Wrong, format!("  ≠ {marks} unmet"));
    }
    if fix.loops_ended > 0 {
        let loops = count(fix.loops_ended, "loop");
        line.add(Role::Good, format!("  ✓ ends {loops}"));
    }

    let gone = count(fix.suspects_gone, "suspect");
    let left = number(fix.suspects_left);
    line.add(Role::Suspect, format!("  ? {gone} gone, {left} left"));
    line
}
