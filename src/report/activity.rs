//! What hooks really did, summed up for each hook.

use crate::activity::{Activity, Concern, HookActivity, HookKey, RunSample};
use crate::base::words::{self, count, duration, number};
use crate::protocol::EventKind;
use crate::report::{Line, Role, cut, pad};
use crate::styled;

const WIDE_TABLE: usize = 100;
const WIDE_COLUMNS: [usize; 8] = [16, 6, 6, 6, 7, 8, 8, 6];
const NARROW_COLUMNS: [usize; 8] = [12, 5, 6, 6, 0, 8, 0, 0];
const MIN_NAME_WIDTH: usize = 12;
const ERROR_LENGTH: usize = 200;
/// How much of a hook's name a sentence takes.
const NAME_WIDTH: usize = 56;

/// Why no count here is the number of times that a hook ran.
pub const SILENT_RUNS: &str = "A run that exits 0 and prints nothing leaves no record, except on Stop. So hooks ran more \
     often, and took longer, than is listed.";

/// What deserves action, and then a row for each hook.
pub fn summary(activity: &Activity, width: usize) -> Vec<Line> {
    if activity.is_empty() {
        let sessions = count(activity.sessions, "session");
        return vec![
            styled!(Plain => format!("No hook run is recorded in {sessions}.")),
            styled!(Muted => "A run that exits 0 and prints nothing leaves no record."),
        ];
    }

    let mut lines = Vec::new();
    for (concern, hook) in activity.concerns() {
        lines.push(concern_heading(concern, hook));
        lines.extend(concern_message(concern, hook));
        lines.extend(concern_place(concern, hook));
    }
    if !lines.is_empty() {
        lines.push(Line::default());
    }

    lines.push(columns(width));
    lines.extend(activity.hooks().iter().map(|hook| row(hook, width)));
    lines.push(Line::default());
    lines.push(totals(activity));
    lines.extend(unknown_results(activity));
    lines.push(styled!(Muted => SILENT_RUNS));
    lines
}

/// The rule, or the command cut to a width.
pub fn name(key: &HookKey, width: usize) -> String {
    match (&key.rule, &key.command) {
        (Some(rule), _) => command_name(&format!("rule {rule}"), width),
        (None, Some(command)) => command_name(command, width),
        (None, None) => "(command not recorded)".into(),
    }
}

/// A long command loses the folders of its files, and then its middle, since commands that start
/// alike differ at their ends.
pub fn command_name(command: &str, width: usize) -> String {
    let mut command = words::brief(command, usize::MAX);
    if command.chars().count() > width {
        command = without_folders(&command);
    }
    let length = command.chars().count();
    if length <= width {
        return command;
    }
    let start = cut(&command, width / 3);
    let end: String = command.chars().skip(length - (width - width / 3)).collect();
    start + &end
}

/// The command with only the names of its files, and from its last `exec` on.
pub fn without_folders(command: &str) -> String {
    let own = command.rsplit("; exec ").next().unwrap_or(command);
    let names = own.split_whitespace().map(|word| {
        let is_path = word.starts_with(['"', '$', '/', '~', '.']) && !word.starts_with("/dev/");
        match word.rsplit_once('/') {
            Some((_, name)) if is_path && !name.is_empty() => name.trim_end_matches('"'),
            _ => word,
        }
    });
    let names = names.collect::<Vec<_>>().join(" ");
    if own.len() < command.len() {
        return format!("…{}", names.trim_end_matches('\''));
    }
    names
}

/// The headings of a table that is this many cells wide.
pub fn columns(width: usize) -> Line {
    let headings = [
        "event", "runs", "block", "error", "cancel", "total", "worst", "chars",
    ];
    let cells = headings.map(|heading| (Role::Muted, heading.into()));
    table_row(cells, width).then(styled!(Muted => "hook"))
}

pub fn row(hook: &HookActivity, width: usize) -> Line {
    let concerns = hook.concerns();
    let time_role = warn_if(concerns.contains(&Concern::Slow));
    let total = hook.worst_ms().map(|_| duration(hook.total_ms));
    let worst = hook.worst_ms().map(|ms| duration(ms.into()));
    let context = (hook.context > 0).then(|| words::tokens(hook.context as u32));

    let cells = [
        (Role::Strong, hook.key.event.to_string()),
        (Role::Plain, number(hook.runs + hook.starts)),
        block_cell(hook),
        (Role::Bad, count_cell(hook.errors, hook)),
        (Role::Warn, count_cell(hook.cancelled, hook)),
        (time_role, total.unwrap_or_default()),
        (time_role, worst.unwrap_or_default()),
        (
            warn_if(concerns.contains(&Concern::MuchText)),
            context.unwrap_or_default(),
        ),
    ];
    let line = table_row(cells, width);
    let room = width.saturating_sub(line.width()).max(MIN_NAME_WIDTH);
    line.then(styled!(Plain => name(&hook.key, room)))
}

/// The cells before a hook's name. In a narrow table, some give their room to that.
fn table_row(cells: [(Role, String); 8], width: usize) -> Line {
    let widths = if width < WIDE_TABLE {
        NARROW_COLUMNS
    } else {
        WIDE_COLUMNS
    };
    let mut line = Line::default();
    for ((role, text), width) in cells.into_iter().zip(widths) {
        if line.0.is_empty() {
            line.add(role, pad(&text, width));
        } else if width > 0 {
            line.add(role, format!("{text:>width$}"));
        }
    }
    line.add(Role::Plain, "  ");
    line
}

fn block_cell(hook: &HookActivity) -> (Role, String) {
    let blocks = count_cell(hook.blocks, hook);
    match hook.got_round {
        0 => (Role::Block, blocks),
        _ => (Role::Wrong, format!("≠ {blocks}")),
    }
}

fn warn_if(is_concern: bool) -> Role {
    if is_concern { Role::Warn } else { Role::Plain }
}

/// Blank for none, so that the counts which matter stand out.
fn count_cell(count: usize, hook: &HookActivity) -> String {
    match count {
        0 if hook.runs == 0 => "?".into(),
        0 => String::new(),
        _ => number(count),
    }
}

/// The sign of a concern, and the concern in a few words.
pub fn concern(concern: Concern, hook: &HookActivity) -> Line {
    match concern {
        Concern::GotRound => {
            let blocks = count(hook.blocks, "block");
            styled!(Wrong => format!("≠ the agent got round {} of {blocks}", hook.got_round))
        }
        Concern::Fails => styled!(Bad => format!("∅ failed {}", how_often(hook.errors, hook))),
        Concern::TimesOut => {
            styled!(Bad => format!("∅ timed out {}", how_often(hook.timed_out, hook)))
        }
        Concern::Slow => {
            let total = duration(hook.total_ms);
            let worst = duration(hook.worst_ms().unwrap_or_default().into());
            let runs = count(hook.timed, "run");
            styled!(Warn => format!("▲ took {total} in {runs}, {worst} at worst"))
        }
        Concern::MuchText => {
            let characters = count(hook.context, "character");
            styled!(Warn => format!("! added {characters} to the context"))
        }
    }
}

/// Only a Stop's hooks are recorded when all goes well, so only there is a share known.
fn how_often(times: usize, hook: &HookActivity) -> String {
    if *hook.key.event == *EventKind::Stop.name() {
        format!("in {} of {}", number(times), count(hook.runs, "run"))
    } else if times == 1 {
        "once".into()
    } else {
        count(times, "time")
    }
}

/// The concern, and whose it is.
fn concern_heading(which: Concern, hook: &HookActivity) -> Line {
    concern(which, hook).then(styled!(
        Muted => format!(": {} ", hook.key.event),
        Strong => name(&hook.key, NAME_WIDTH),
    ))
}

/// What the hook said in the run that shows the concern best.
pub fn concern_message(concern: Concern, hook: &HookActivity) -> Option<Line> {
    let run = &sample(concern, hook)?.run;
    if concern == Concern::Slow {
        return None;
    }
    let exit = run.exit.map(|exit| format!("exit {exit}: "));
    let message = run.message().unwrap_or("it printed nothing");
    Some(styled!(
        Label => "  ",
        Muted => exit.unwrap_or_default(),
        Plain => words::brief(message, ERROR_LENGTH),
    ))
}

fn concern_place(concern: Concern, hook: &HookActivity) -> Option<Line> {
    let which = if concern == Concern::Slow {
        "slowest"
    } else {
        "latest"
    };
    let place = &sample(concern, hook)?.place;
    Some(styled!(Muted => format!("  the {which} is at {place}")))
}

fn sample(concern: Concern, hook: &HookActivity) -> Option<&RunSample> {
    match concern {
        Concern::GotRound => hook.latest_got_round.as_ref(),
        Concern::Fails => hook.latest_error.as_ref(),
        Concern::Slow => hook.slowest.as_ref(),
        Concern::TimesOut | Concern::MuchText => None,
    }
}

/// How many hooks have each concern, or else how many runs there are. Empty if there are none.
pub fn headline(activity: &Activity) -> Line {
    if activity.is_empty() {
        return Line::default();
    }
    let concerns = activity.concerns();
    let mut line = styled!(Plain => "Your hooks: ");
    if concerns.is_empty() {
        line = totals(activity).then(styled!(Plain => "  "));
    }
    for alike in concerns.chunk_by(|one, next| one.0 == next.0) {
        let hooks = alike.len();
        line = line.then(match alike[0].0 {
            Concern::GotRound => styled!(Wrong => format!("≠ {hooks} got round  ")),
            Concern::Fails => styled!(Bad => format!("∅ {hooks} failed  ")),
            Concern::TimesOut => styled!(Bad => format!("∅ {hooks} timed out  ")),
            Concern::Slow => styled!(Warn => format!("▲ {hooks} slow  ")),
            Concern::MuchText => styled!(Warn => format!("! {hooks} wordy  ")),
        });
    }

    let blocks: usize = activity.hooks().iter().map(|hook| hook.blocks).sum();
    if blocks > 0 {
        line.add(Role::Block, format!("✗ {}  ", count(blocks, "block")));
    }
    line
}

/// How often the hook blocked, and what the agent did then.
pub fn blocks(hook: &HookActivity) -> Option<Line> {
    let mut line = styled!(Block => format!("✗ {}", count(hook.blocks, "block")));
    if hook.retried > 0 {
        line.add(
            Role::Plain,
            format!(
                "; after {} the agent tried the same again",
                number(hook.retried)
            ),
        );
    }
    (hook.blocks > 0).then_some(line)
}

/// All hooks in one line.
pub fn totals(activity: &Activity) -> Line {
    let hooks = activity.hooks();
    let runs: usize = hooks.iter().map(|hook| hook.runs + hook.starts).sum();
    let sessions = count(activity.sessions, "session");
    styled!(Plain => format!("{} in {sessions}", count(runs, "recorded hook run")))
}

fn unknown_results(activity: &Activity) -> Option<Line> {
    let starts: usize = activity.hooks().iter().map(|hook| hook.starts).sum();
    (starts > 0).then(|| starts_only(starts))
}

pub fn starts_only(starts: usize) -> Line {
    let runs = count(starts, "run");
    styled!(Muted => format!("Of {runs}, the client recorded the start and not the result (?)."))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_command_keeps_its_end() {
        assert_eq!(command_name("lint  a", 12), "lint a");
        assert_eq!(
            command_name("notify --title Done --sound default", 15),
            "noti…nd default"
        );
        assert_eq!(
            command_name("sh -c 'test x; exec tool stop'", 15),
            "…tool stop"
        );
        assert_eq!(
            command_name("\"$CLAUDE_PROJECT_DIR\"/hooks/a.sh -v", 15),
            "a.sh -v"
        );
    }
}
