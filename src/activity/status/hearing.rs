//! Weighs the evidence on whether the hook ran in a session.

use jiff::Timestamp;

use super::cause::{self, Barriers, Cause};
use super::compare::{Comparison, Disagreement, Side};
use super::rules::SessionRules;
use super::signs::Signs;
use crate::places::Places;
use crate::transcript::Session;

/// An event can be recorded this much later than its hook answered.
const RECORDING_LAG_MS: i64 = 10_000;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Hearing {
    Heard,
    /// The hook ran, but a rule should have fired where it did not run.
    Partly,
    Never,
    /// There is no evidence either way.
    Unknown,
}

/// The evidence that settles a hearing.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Proof {
    Firing,
    Mark,
    Run,
    MissingBinary,
    Failure,
    MissedFiring,
    StopSummary,
    Settings,
}

pub struct Weighed {
    pub hearing: Hearing,
    pub proof: Option<Proof>,
    pub cause: Option<Cause>,
}

impl Hearing {
    pub fn name(self) -> &'static str {
        match self {
            Self::Heard => "heard",
            Self::Partly => "partly",
            Self::Never => "never",
            Self::Unknown => "unknown",
        }
    }
}

impl Proof {
    pub fn name(self) -> &'static str {
        match self {
            Self::Firing => "firing",
            Self::Mark => "mark",
            Self::Run => "run",
            Self::MissingBinary => "missing-binary",
            Self::Failure => "failure",
            Self::MissedFiring => "missed-firing",
            Self::StopSummary => "stop-summary",
            Self::Settings => "settings",
        }
    }
}

pub fn weigh(
    signs: &Signs,
    comparison: &Comparison,
    rules: &SessionRules,
    session: &Session,
    places: &Places,
) -> Weighed {
    let barriers = Barriers::before(session, rules, places);
    let missed: Vec<&Disagreement> = comparison.only_in(Side::Replay).collect();
    let was_open = Some(session.started) < rules.since();
    // A session that was open already would not have been told of a missing binary.
    let doubts_runs = was_open && !missed.is_empty();

    let (hearing, proof) = match proof_of_life(signs, comparison) {
        Some(Proof::Run) if doubts_runs => (Hearing::Never, Some(Proof::MissedFiring)),
        Some(_) if missed.iter().any(|one| was_absent(one, signs, &barriers)) => {
            (Hearing::Partly, Some(Proof::MissedFiring))
        }
        Some(proof) => (Hearing::Heard, Some(proof)),
        None => match proof_of_silence(signs, &missed, &barriers) {
            Some(proof) => (Hearing::Never, Some(proof)),
            None => (Hearing::Unknown, None),
        },
    };

    let cause = match hearing {
        Hearing::Heard | Hearing::Unknown => None,
        Hearing::Partly => Some(cause::evident(signs, barriers).unwrap_or(Cause::Untold)),
        Hearing::Never => cause::evident(signs, barriers)
            .or_else(|| Some(cause::guessed(signs, rules, session, places))),
    };
    Weighed {
        hearing,
        proof,
        cause,
    }
}

fn proof_of_life(signs: &Signs, comparison: &Comparison) -> Option<Proof> {
    if signs.fired.is_some() || comparison.agreed > 0 {
        Some(Proof::Firing)
    } else if signs.marked.is_some() {
        Some(Proof::Mark)
    } else if signs.started.is_some() && !signs.lacked_binary {
        Some(Proof::Run)
    } else {
        None
    }
}

fn proof_of_silence(signs: &Signs, missed: &[&Disagreement], barriers: &Barriers) -> Option<Proof> {
    if signs.lacked_binary {
        Some(Proof::MissingBinary)
    } else if !signs.failures.is_empty() {
        Some(Proof::Failure)
    } else if !missed.is_empty() {
        Some(Proof::MissedFiring)
    } else if signs.was_left_out {
        Some(Proof::StopSummary)
    } else if barriers.shut_out_all {
        Some(Proof::Settings)
    } else {
        None
    }
}

/// Whether the rule was not asked at all about an event on which replay has it fire.
fn was_absent(missed: &Disagreement, signs: &Signs, barriers: &Barriers) -> bool {
    let mut failures = signs.failures.iter();
    if failures.any(|failure| failure.row == Some(missed.row)) || barriers.first.is_some() {
        return true;
    }

    // Each answer renews the mark. A time in the future is by another clock than the mark's.
    let last_heard = signs.marked.max(signs.fired).unwrap_or_default();
    let silence = last_heard + RECORDING_LAG_MS..Timestamp::now().as_millisecond();
    signs.lacked_binary || (signs.marked.is_some() && silence.contains(&missed.time))
}
