//! What is installed, and whether it ran.

use jiff::Timestamp;
use jiff::tz::TimeZone;

use crate::activity::status::{
    Cause, Disagreement, DraftState, Hearing, Installed, Proof, RuleMode, RuleStatus,
    SessionStatus, Side, Status,
};
use crate::base::words::{brief, count, number};
use crate::places::Places;
use crate::report::{Line, Role, cut, pad};
use crate::styled;

const TITLE_WIDTH: usize = 50;
const ABOUT_WIDTH: usize = 60;
const ERROR_LENGTH: usize = 200;

pub fn page(installed: &Installed, status: &Status, places: &Places) -> Vec<Line> {
    if installed.rules.is_empty() {
        return vec![
            styled!(Plain => "No rule is installed. `dryhook export` installs the drafts."),
        ];
    }

    let mut lines = rule_table(&installed.rules);
    for obstacle in &installed.obstacles {
        lines.push(styled!(Bad => "Not running now: ", Plain => obstacle.located(places)));
    }

    lines.push(Line::default());
    lines.extend(hearings(status));
    lines.extend(agreement(status));
    lines.extend(left_out(status));
    for session in &status.sessions {
        lines.extend(session_lines(session, places));
    }
    lines
}

fn rule_table(rules: &[RuleStatus]) -> Vec<Line> {
    let ids = rules.iter().map(|status| status.rule.id.len());
    let width = ids.max().unwrap_or(0).max("rule".len());

    let head = format!("{}  scope    state     since", pad("rule", width));
    let mut lines = vec![styled!(Muted => head)];
    for status in rules {
        let role = match status.mode {
            RuleMode::Enforced => Role::Good,
            RuleMode::Shadow | RuleMode::Off => Role::Warn,
        };
        let mut line = styled!(
            Strong => pad(&status.rule.id, width),
            Plain => format!("  {:9}", status.scope.name()),
            role => pad(status.mode.name(), 10),
            Muted => local_time(status.since),
        );
        match status.draft {
            DraftState::Same => line.add(Role::Muted, "  as drafted"),
            DraftState::Differs => line.add(Role::Warn, "  its draft differs"),
            DraftState::Missing => line.add(Role::Muted, "  no draft here"),
        };
        if status.rule.script().is_some() {
            line.add(Role::Muted, "; a script, so not compared");
        }
        lines.push(line);
    }
    lines
}

fn local_time(ms: i64) -> String {
    let time = Timestamp::from_millisecond(ms).unwrap_or_default();
    let local = time.to_zoned_datetime(TimeZone::system());
    local.strftime("%F %R").to_string()
}

fn hearings(status: &Status) -> Vec<Line> {
    if status.sessions.is_empty() {
        let text = "No session since the export, so nothing shows yet whether the hook runs.";
        return vec![styled!(Plain => text)];
    }

    let sessions = count(status.sessions.len(), "session");
    let mut lines = vec![styled!(Strong => format!("{sessions} since the export:"))];
    for (hearing, role, lead) in [
        (Hearing::Never, Role::Bad, "the hook was never heard in"),
        (Hearing::Partly, Role::Bad, "the hook ran in only a part of"),
        (Hearing::Heard, Role::Good, "the hook was heard in"),
        (Hearing::Unknown, Role::Warn, "no evidence either way in"),
    ] {
        let found = status.with(hearing).count();
        if found > 0 {
            lines.push(styled!(role => format!("  {lead} {}", count(found, "session"))));
        }
    }
    if status.with(Hearing::Unknown).next().is_some() {
        let why = "    Unknown: the hook left no trace, and no rule had to fire.";
        lines.push(styled!(Muted => why));
    }
    lines
}

fn agreement(status: &Status) -> Vec<Line> {
    let mut agreed = 0;
    let mut live_only = 0;
    let mut missed = 0;
    let mut unchecked = 0;
    for comparison in status.sessions.iter().map(|session| &session.comparison) {
        agreed += comparison.agreed;
        live_only += comparison.only_in(Side::Live).count();
        missed += comparison.only_in(Side::Replay).count();
        unchecked += comparison.unchecked;
    }

    let mut lines = Vec::new();
    if agreed + live_only > 0 {
        let role = if live_only == 0 {
            Role::Good
        } else {
            Role::Bad
        };
        let live = count(agreed + live_only, "live firing");
        lines.push(styled!(role => format!("Replay agrees with {} of {live}.", number(agreed))));
    } else if !status.sessions.is_empty() {
        lines.push(styled!(Plain => "There is no live firing to compare with replay."));
    }
    if missed > 0 {
        let firings = count(missed, "firing");
        lines.push(styled!(Bad => format!("Replay has {firings} that did not happen live.")));
    }
    if unchecked > 0 {
        let firings = count(unchecked, "firing");
        let text = format!("Too little is recorded to check {firings}.");
        lines.push(styled!(Muted => text));
    }
    lines
}

fn left_out(status: &Status) -> Option<Line> {
    let mut parts = Vec::new();
    if status.earlier > 0 {
        let sessions = count(status.earlier, "session");
        parts.push(format!("{sessions} with nothing dated after the export"));
    }
    if status.elsewhere > 0 {
        let sessions = count(status.elsewhere, "session");
        parts.push(format!("{sessions} of other projects or machines"));
    }
    (!parts.is_empty()).then(|| styled!(Muted => format!("Not checked: {}.", parts.join(", "))))
}

/// Nothing, for a session in which nothing went wrong.
fn session_lines(session: &SessionStatus, places: &Places) -> Vec<Line> {
    let disagreements = &session.comparison.disagreements;
    let label = match session.hearing {
        Hearing::Never => "Never heard",
        Hearing::Partly => "Ran in part",
        _ if !disagreements.is_empty() => "Disagreement",
        _ if !session.failures.is_empty() => "Errors",
        Hearing::Heard | Hearing::Unknown => return Vec::new(),
    };
    let heading = styled!(
        Bad => format!("{label}: "),
        Strong => cut(&session.title, TITLE_WIDTH),
        Muted => format!("  {}  {}", session.date, session.id),
    );
    let mut lines = vec![Line::default(), heading];

    if let Some(cause) = &session.cause {
        let label = if cause.is_recorded() {
            "  cause: "
        } else {
            "  likely cause: "
        };
        lines.push(styled!(Label => label, Plain => cause_text(cause, places)));
    } else if let Some(latest) = session.failures.last() {
        let text = cause_text(&Cause::Failed(latest.clone()), places);
        let runs = count(session.failures.len(), "run");
        lines.push(styled!(Label => format!("  in {runs}: "), Plain => text));
    }
    if let Some(text) = session.proof.and_then(unlisted_proof) {
        lines.push(styled!(Label => "  evidence: ", Plain => text));
    }
    lines.extend(disagreements.iter().map(disagreement));
    lines
}

/// The evidence of a silence, where neither its cause nor a disagreement shows it.
fn unlisted_proof(proof: Proof) -> Option<&'static str> {
    match proof {
        Proof::StopSummary => Some("the hooks of a Stop are listed, and dryhook is not among them"),
        Proof::Settings => Some("the hook left no trace, and the settings keep it from starting"),
        _ => None,
    }
}

fn disagreement(one: &Disagreement) -> Line {
    let side = match one.side {
        Side::Replay => "  only in replay: ",
        Side::Live => "  only live:      ",
    };
    styled!(
        Label => side,
        Role::of(one.verdict) => one.verdict.name(),
        Strong => format!(" {}", one.rule),
        Plain => format!("  {} {}", one.event, cut(&one.about, ABOUT_WIDTH)),
        Muted => format!("  {}", one.place),
    )
}

/// The cause, and what to do about it.
pub fn cause_text(cause: &Cause, places: &Places) -> String {
    match cause {
        Cause::MissingBinary | Cause::NotOnPath => {
            "`dryhook` was not on the PATH that Claude Code started with, or could not start; \
             add its folder to the PATH"
                .into()
        }
        Cause::Failed(failure) => {
            let message = brief(&failure.message, ERROR_LENGTH);
            format!("the hook ended in an error at {}: {message}", failure.place)
        }
        Cause::Obstacle(finding) => finding.located(places),
        Cause::Subfolder(folder) => format!(
            "the session began in the subfolder {}, where Claude Code skips the project's \
             settings; start at the top, or run `dryhook export` to reach subfolders",
            places.show(folder.as_ref())
        ),
        Cause::Worktree(folder) => format!(
            "the session began in the worktree {}, which lacks the exported settings; commit \
             them with the lock, or export with --scope local",
            places.show(folder.as_ref())
        ),
        Cause::Unregistered(file) => format!(
            "{} does not start `dryhook hook`; run `dryhook export`",
            places.show(file)
        ),
        Cause::Untrusted => {
            "the folder is not trusted; start Claude Code there, and accept its question".into()
        }
        Cause::AlreadyOpen => {
            "the session was already open at the export, and kept its old hooks; restart it".into()
        }
        Cause::Untold => "none shows in today's settings. Claude Code may have been started with \
             --bare, --setting-sources or --settings, in an untrusted folder, or with another \
             PATH, or the settings were different then; `dryhook doctor` checks them"
            .into(),
    }
}
