//! Whether conditions hold for an act. The same evaluation can also explain itself.
//!
//! This file combines conditions into tables. `checks` evaluates one condition, and `seen` the one
//! that counts earlier calls.
//!
//! `Truth` is ordered No, Unknown, Yes, so `min` is "and" and `max` is "or". A **stage** is a line
//! of the rule at which the editor shows how many events are left.

mod changes;
mod checks;
mod evidence;
mod matched;
mod seen;
mod truth;
mod words;

use std::ops::Range;

pub use evidence::{Evidence, EvidenceKey};
pub use matched::matched_text;
pub use truth::{Truth, Unknown};

use super::Memory;
use super::condition::{Condition, Table};
use crate::facts::{Act, CallFacts, Facts};

#[derive(Clone, Copy, PartialEq)]
pub enum EvalMode {
    /// Takes shortcuts.
    Quick,
    /// Takes none, and keeps its evidence.
    Explain,
}

/// When the act under test happens.
#[derive(Clone, Copy)]
pub(super) enum Moment {
    /// It is the event's own.
    Own,
    /// It comes earlier in a line that has not run yet, and may be known to have succeeded by then.
    Earlier { succeeded: bool },
}

/// What it means for the act if a condition holds.
#[derive(Clone, Copy, PartialEq)]
enum Polarity {
    /// The rule is nearer to firing, as under `[when]`.
    Accuses,
    /// The rule does not fire, as under `[unless]`. A mere possibility is not enough for that.
    Excuses,
}

impl Polarity {
    fn opposite(self) -> Self {
        match self {
            Self::Accuses => Self::Excuses,
            Self::Excuses => Self::Accuses,
        }
    }
}

/// What one check looked at, and the part that matched.
#[derive(Default)]
struct Observation {
    subject: String,
    matched: Option<Range<usize>>,
}

/// Evaluates conditions on the acts of one event.
pub(super) struct Eval<'a> {
    facts: Facts<'a>,
    /// `None` if history cannot be read.
    memory: Option<&'a Memory>,
    mode: EvalMode,
    polarity: Polarity,
    moment: Moment,
    /// A bit for each of the rule's stages that some act got past.
    reached: u32,
    /// Left by the running check when explaining, and then made into evidence.
    observation: Observation,
    counted: Vec<u64>,
    evidence: Vec<Evidence>,
}

impl<'a> Eval<'a> {
    pub fn new(facts: Facts<'a>, memory: Option<&'a Memory>, mode: EvalMode) -> Self {
        Self {
            facts,
            memory,
            mode,
            polarity: Polarity::Accuses,
            moment: Moment::Own,
            reached: 0,
            observation: Observation::default(),
            counted: Vec::new(),
            evidence: Vec::new(),
        }
    }

    pub fn is_explaining(&self) -> bool {
        self.mode == EvalMode::Explain
    }

    /// A bit for each of the rule's stages that some act got past.
    pub fn reached(&self) -> u32 {
        self.reached
    }

    /// The evidence since it was last taken.
    pub fn take_evidence(&mut self) -> Vec<Evidence> {
        std::mem::take(&mut self.evidence)
    }

    /// Whether the act meets one table of `when`, if there are any, and none of `unless`.
    pub fn when_unless(&mut self, when: &[&Table], unless: &[Table], act: &Act<'a>) -> Truth {
        // No table is skipped after one that holds, since each has stages and evidence of its own.
        let mut truth = Truth::from(when.is_empty());
        for table in when {
            truth = truth.max(self.table(table, act));
        }

        for table in unless {
            if truth == Truth::No {
                break;
            }
            truth = truth.min(!self.excuse(table, act));
        }
        truth
    }

    /// Whether the act surely meets the conditions, as it must for a script's approval to count.
    pub fn surely_meets(&self, when: &[Table], unless: &[Table], act: &Act<'a>) -> bool {
        // A mere possibility does not meet `when` here, and is enough for `unless`.
        let mut strict = self.inner(Polarity::Excuses, Moment::Own);
        let mut lenient = self.inner(Polarity::Accuses, Moment::Own);
        (when.is_empty()
            || when
                .iter()
                .any(|table| strict.table(table, act) == Truth::Yes))
            && unless
                .iter()
                .all(|table| lenient.table(table, act) == Truth::No)
    }

    /// Whether a table of `unless` holds.
    fn excuse(&mut self, table: &Table, act: &Act<'a>) -> Truth {
        self.polarity = Polarity::Excuses;
        let truth = self.table(table, act);
        self.polarity = Polarity::Accuses;

        // The whole table is one stage, kept at its last condition. An act gets past it by not
        // being excused.
        if truth != Truth::Yes
            && let Some(last) = table.conditions.last()
        {
            self.reached |= last.stage_mask;
        }
        truth
    }

    /// Whether all the conditions of the table hold.
    pub fn table(&mut self, table: &Table, act: &Act<'a>) -> Truth {
        let mut truth = Truth::Yes;
        for condition in &table.conditions {
            truth = truth.min(self.condition(condition, act));
            if truth == Truth::No {
                break;
            }
            if self.polarity == Polarity::Accuses {
                self.reached |= condition.stage_mask;
            }
        }
        truth
    }

    /// Whether a table about history holds. It leaves no evidence of its own. Whether a call counts
    /// is the same under `when` and `unless`, since both read one count.
    pub fn quietly(&mut self, table: &Table, act: &Act<'a>, moment: Moment) -> Truth {
        self.inner(Polarity::Accuses, moment).table(table, act)
    }

    /// An evaluation for a table inside a condition, whose stages and evidence are not the rule's.
    fn inner(&self, polarity: Polarity, moment: Moment) -> Self {
        Self {
            polarity,
            moment,
            ..Self::new(self.facts, self.memory, EvalMode::Quick)
        }
    }

    /// Whether the table fails for every act of the call, as far as can be told without going
    /// through them.
    pub fn rules_out(&mut self, table: &Table, call: &'a CallFacts) -> bool {
        for condition in &table.conditions {
            let check = &condition.check;
            // The search ends at the first condition that needs an act. To rule the call out by a
            // later one would leave unknown whether it got past this stage.
            if !check.is_same_for_every_act() {
                let scan = call.scan();
                return scan.is_some_and(|scan| check.is_ruled_out_by(scan, call))
                    || self.misses_all_targets(check, call);
            }
            if self.check(check, &call.whole()) == Truth::No {
                return true;
            }
            self.reached |= condition.stage_mask;
        }
        false
    }

    fn condition(&mut self, condition: &Condition, act: &Act<'a>) -> Truth {
        let truth = self.check(&condition.check, act);
        if self.is_explaining() {
            let Observation { subject, matched } = std::mem::take(&mut self.observation);
            self.evidence.push(Evidence {
                key: EvidenceKey::Condition(condition.key),
                span: condition.span.clone(),
                truth,
                excuses: self.polarity == Polarity::Excuses,
                subject,
                matched,
                counted: std::mem::take(&mut self.counted),
            });
        }
        truth
    }

    /// A result about a subject that matches as a whole or not at all. The subject is worked out
    /// only when explaining.
    fn about(&mut self, truth: Truth, subject: impl FnOnce() -> String) -> Truth {
        if self.is_explaining() {
            let subject = subject();
            let matched = (truth == Truth::Yes).then_some(0..subject.len());
            self.observation = Observation { subject, matched };
        }
        truth
    }

    fn unknown(&mut self, why: Unknown) -> Truth {
        self.remark(Truth::Unknown(why), || why.reason().into())
    }

    /// A result with a remark in words in place of a subject.
    fn remark(&mut self, truth: Truth, remark: impl FnOnce() -> String) -> Truth {
        if self.is_explaining() {
            self.observation = Observation {
                subject: remark(),
                matched: None,
            };
        }
        truth
    }
}
