//! Holds the firings that the client recorded against those of a replay.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::Plan;
use super::recorded::{Occasion, Transcripts, text};
use crate::rig::Rig;

/// Every firing of one plan, live or replayed.
#[derive(Default, Serialize, Deserialize)]
pub struct Comparison(pub Vec<ComparedFiring>);

#[derive(Serialize, Deserialize)]
pub struct ComparedFiring {
    pub occasion: Occasion,
    pub reads_branch: bool,
    pub sides: Sides,
    /// What replay itself says that it cannot tell here.
    pub label: Option<String>,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum Sides {
    Both,
    OnlyLive,
    OnlyReplay,
}

/// Compares what a plan has left in the rig.
pub fn compare(plan: &Plan, rig: &Rig) -> Result<Comparison> {
    let transcripts = Transcripts::read()?;
    let ids: Vec<&str> = plan.rules.iter().map(|rule| rule.id.as_str()).collect();
    let live = transcripts.firings(&ids)?;

    let mut replayed = BTreeSet::new();
    let mut labels = BTreeMap::new();
    for row in rig.rows("replay --all --json")? {
        replayed.insert(transcripts.occasion_of(&row));
    }
    for row in rig.rows("replay --all --json --unknown")? {
        labels.insert(transcripts.occasion_of(&row), text(&row["why"]).to_owned());
    }

    let firings = live.union(&replayed).map(|occasion| ComparedFiring {
        occasion: occasion.clone(),
        reads_branch: reads_branch(plan, &occasion.rule),
        sides: match (live.contains(occasion), replayed.contains(occasion)) {
            (true, true) => Sides::Both,
            (true, false) => Sides::OnlyLive,
            (false, _) => Sides::OnlyReplay,
        },
        label: labels.get(occasion).cloned(),
    });
    Ok(Comparison(firings.collect()))
}

fn reads_branch(plan: &Plan, id: &str) -> bool {
    let mut rules = plan.rules.iter();
    rules.any(|rule| rule.id == id && rule.rest.contains("branch ="))
}

impl Comparison {
    /// The differences that replay gave no warning of.
    pub fn unlabelled(&self) -> impl Iterator<Item = &ComparedFiring> {
        let differences = self.0.iter().filter(|firing| firing.sides != Sides::Both);
        differences.filter(|firing| firing.label.is_none())
    }
}

impl fmt::Display for ComparedFiring {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Occasion { rule, event, place } = &self.occasion;
        let sides = match self.sides {
            Sides::Both => "live and in replay",
            Sides::OnlyLive => "only live",
            Sides::OnlyReplay => "only in replay",
        };
        write!(f, "{rule} fires {sides}, on {event} at {place}")
    }
}
