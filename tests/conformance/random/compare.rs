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
    let place = |occasion| by_message_if_once(occasion, plan, &transcripts);
    let live: BTreeSet<Occasion> = transcripts.firings(&ids)?.into_iter().map(place).collect();

    let mut replayed = BTreeSet::new();
    let mut labels = BTreeMap::new();
    for row in rig.rows("replay --all --json")? {
        replayed.insert(place(transcripts.occasion_of(&row)));
    }
    for row in rig.rows("replay --all --json --unknown")? {
        let why = text(&row["why"]).to_owned();
        labels.insert(place(transcripts.occasion_of(&row)), why);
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

/// Among calls that run side by side, chance picks the one on which a `once` rule fires.
fn by_message_if_once(occasion: Occasion, plan: &Plan, transcripts: &Transcripts) -> Occasion {
    let mut rules = plan.rules.iter();
    let is_once = rules.any(|rule| rule.id == occasion.rule && rule.rest.contains("once ="));
    match transcripts.message_of_call(&occasion.place) {
        Some(message) if is_once => Occasion {
            place: message.into(),
            ..occasion
        },
        _ => occasion,
    }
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
