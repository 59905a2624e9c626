//! How far replay and the live hook agree, over many plans.

use std::collections::BTreeMap;
use std::fmt;

use super::compare::{Comparison, Sides};

/// The least agreement that passes, in percent. Transcripts record the branch only in part.
const TARGET: f64 = 99.5;
const BRANCH_TARGET: f64 = 97.0;
/// In fewer plans than this, one race would decide the percentage.
const PLANS_FOR_TARGETS: usize = 200;

#[derive(Default)]
pub struct Score {
    plans: usize,
    plans_in_full_agreement: usize,
    plain: Agreement,
    reading_branch: Agreement,
    /// The differences, by what replay said that it could not tell.
    labelled: BTreeMap<String, usize>,
    unlabelled: usize,
}

/// A firing that happens on only one side counts against it, labelled or not.
#[derive(Default)]
struct Agreement {
    agreeing: usize,
    firings: usize,
}

impl Score {
    pub fn add(&mut self, comparison: &Comparison) {
        self.plans += 1;
        if comparison.0.iter().all(|one| one.sides == Sides::Both) {
            self.plans_in_full_agreement += 1;
        }

        for firing in &comparison.0 {
            let agreement = if firing.reads_branch {
                &mut self.reading_branch
            } else {
                &mut self.plain
            };
            agreement.firings += 1;
            match (firing.sides, &firing.label) {
                (Sides::Both, _) => agreement.agreeing += 1,
                (_, Some(label)) => *self.labelled.entry(label.clone()).or_default() += 1,
                (_, None) => self.unlabelled += 1,
            }
        }
    }

    pub fn meets_targets(&self) -> bool {
        let agrees =
            self.plain.percent() >= TARGET && self.reading_branch.percent() >= BRANCH_TARGET;
        self.unlabelled == 0 && (agrees || self.plans < PLANS_FOR_TARGETS)
    }
}

impl Agreement {
    fn percent(&self) -> f64 {
        match self.firings {
            0 => 100.0,
            firings => 100.0 * self.agreeing as f64 / firings as f64,
        }
    }
}

impl fmt::Display for Agreement {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Self { agreeing, firings } = self;
        write!(f, "{agreeing} of {firings} ({:.2}%)", self.percent())
    }
}

impl fmt::Display for Score {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let whole = self.plans_in_full_agreement;
        writeln!(f, "plans that agree in full: {whole} of {}", self.plans)?;
        writeln!(f, "firings that agree: {}", self.plain)?;
        writeln!(f, "of rules that read the branch: {}", self.reading_branch)?;
        for (label, count) in &self.labelled {
            writeln!(f, "differences labelled `{label}`: {count}")?;
        }
        write!(f, "differences with no label: {}", self.unlabelled)
    }
}
