//! One rule's ruling on one event.

use super::eval::Eval;
use super::history::{WORKED, agent_scope};
use super::{Effect, Evidence, EvidenceKey, Memory, Rule, Table, Truth, Unknown};
use crate::base::words;
use crate::facts::{Act, CallFacts, Facts};
use crate::protocol::{Answer, Decision, EventKind};

#[derive(Clone, Copy, PartialEq)]
pub enum EvalMode {
    /// Takes shortcuts.
    Quick,
    /// Takes none, and keeps its findings.
    Explain,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Judgment {
    Pass,
    /// Passes, because it cannot be told.
    Unknown(Unknown),
    Fire(Box<Answer>),
    /// The conditions of a script rule hold, so its script decides.
    Run,
}

pub struct Evaluation<'a> {
    pub judgment: Judgment,
    /// The act that fired. Of a pass that is explained, the one that came closest.
    pub act: Act<'a>,
    /// A bit for each of the rule's stages that some act got past.
    pub reached: u32,
    pub evidence: Vec<Evidence>,
}

impl Rule {
    /// Judges an event that the rule applies to, and that has been folded into the memory.
    /// Without a memory, whatever depends on history passes.
    pub fn judge<'a>(
        &self,
        facts: &Facts<'a>,
        memory: Option<&'a Memory>,
        mode: EvalMode,
    ) -> Evaluation<'a> {
        let mut eval = Eval::new(*facts, memory, mode == EvalMode::Explain);
        let mut best = Best {
            truth: Truth::No,
            act: Act::default(),
            findings: Vec::new(),
        };
        if facts.event.calls().is_empty() {
            self.weigh(Act::default(), &mut eval, &mut best);
        }
        for call in facts
            .event
            .calls()
            .iter()
            .filter(|call| self.tools.matches(&call.tool))
        {
            self.weigh_call(facts.session.call(call), &mut eval, &mut best);
        }
        let Best {
            truth,
            act,
            mut findings,
        } = best;
        let ruling = match truth {
            Truth::No => Judgment::Pass,
            Truth::Unknown(Unknown::Unparsed) if self.guards(facts.event.kind) => {
                let reason = format!(
                    "This command cannot be parsed, and may break a rule: {}",
                    self.words(&act, facts)
                );
                Judgment::Fire(Box::new(Answer {
                    decision: Decision::Ask,
                    reason,
                    ..Answer::default()
                }))
            }
            Truth::Unknown(why) => Judgment::Unknown(why),
            Truth::Yes => match self.restraint(facts, memory) {
                Some((ruling, key, subject)) => {
                    let finding = Evidence {
                        key,
                        span: 0..0,
                        truth: Truth::Yes,
                        excuses: true,
                        subject: subject.into(),
                        matched: None,
                    };
                    findings.extend((mode == EvalMode::Explain).then_some(finding));
                    ruling
                }
                None if self.script().is_some() => Judgment::Run,
                None => self
                    .answer(&act, facts)
                    .map_or(Judgment::Pass, |answer| Judgment::Fire(Box::new(answer))),
            },
        };
        Evaluation {
            judgment: ruling,
            act,
            reached: eval.reached | 1,
            evidence: findings,
        }
    }

    fn guards(&self, kind: EventKind) -> bool {
        kind == EventKind::PreToolUse && matches!(self.effect, Effect::Block | Effect::Ask)
    }

    fn weigh_call<'a>(&self, call: &'a CallFacts, eval: &mut Eval<'a>, best: &mut Best<'a>) {
        if !eval.tracing
            && !self.when.is_empty()
            && self.when.iter().all(|table| eval.rules_out(table, call))
        {
            return;
        }
        if self.splits {
            call.acts().for_each(|act| self.weigh(act, eval, best));
        } else {
            self.weigh(call.whole(), eval, best);
        }
    }

    fn weigh<'a>(&self, act: Act<'a>, eval: &mut Eval<'a>, best: &mut Best<'a>) {
        let mut truth = if self.when.is_empty() {
            Truth::Yes
        } else {
            eval.any(&self.when, &act)
        };
        eval.excuses = true;
        for table in &self.unless {
            if truth != Truth::No {
                truth = truth.min(!eval.table(table, &act));
                eval.reached |= table
                    .conditions
                    .last()
                    .filter(|_| truth != Truth::No)
                    .map_or(0, |last| last.stage);
            }
        }
        eval.excuses = false;
        let closeness = |findings: &[Evidence], act: &Act| {
            let held = findings
                .iter()
                .filter(|finding| finding.truth != Truth::No)
                .count();
            (
                held,
                act.command
                    .is_some_and(|(_, command)| command.program() != "cd"),
                act.target.is_some(),
            )
        };
        let is_closer = || {
            best.findings.is_empty()
                || closeness(&eval.findings, &act) > closeness(&best.findings, &best.act)
        };
        if truth > best.truth || (eval.tracing && best.truth == Truth::No && is_closer()) {
            *best = Best {
                truth,
                act,
                findings: std::mem::take(&mut eval.findings),
            };
        }
        eval.findings.clear();
    }

    /// What keeps the rule from firing although its conditions hold: the ruling, the key, and the reason.
    fn restraint(
        &self,
        facts: &Facts,
        memory: Option<&Memory>,
    ) -> Option<(Judgment, EvidenceKey, &'static str)> {
        let is_stop = facts.event.kind.is_stop();
        if self.once.is_none() && !(is_stop && (self.skip_idle || self.remembers_firings())) {
            return None;
        }
        let Some(memory) = memory else {
            return Some((
                Judgment::Unknown(Unknown::History),
                EvidenceKey::Once,
                "history cannot be read",
            ));
        };
        let (agent, [fired, blocks]) = (agent_scope(facts.event.agent_id()), self.firing_watches());
        if is_stop && self.skip_idle && memory.count(WORKED, agent) == 0 {
            return Some((
                Judgment::Pass,
                EvidenceKey::SkipIdle,
                "the turn made no tool call",
            ));
        }
        if self.once.is_some() && memory.count(fired, agent) > 0 {
            return Some((
                Judgment::Pass,
                EvidenceKey::Once,
                "the rule has already fired",
            ));
        }
        let max_blocks = self.max_blocks?;
        (is_stop && memory.count(blocks, agent) >= max_blocks).then(|| {
            let after = words::count(max_blocks, "block");
            let notice = format!(
                "dryhook: {} gave up after {after}. {}",
                self.id,
                self.message.trim()
            );
            let answer = Answer {
                notices: vec![notice.trim_end().into()],
                ..Answer::default()
            };
            (
                Judgment::Fire(Box::new(answer)),
                EvidenceKey::MaxBlocks,
                "the rule has blocked often enough, and gives up",
            )
        })
    }

    /// Whether one of the event's calls is the follow-up that the rule asks for.
    pub fn is_followed_up_by(&self, facts: &Facts) -> bool {
        facts.calls().any(|call| {
            self.follow_up
                .iter()
                .any(|table| table.holds_for(call, facts))
        })
    }
}

impl Table {
    /// Whether some act of the call meets the table, with no history to go by.
    pub fn holds_for<'a>(&self, call: &'a CallFacts, facts: &Facts<'a>) -> bool {
        let mut eval = Eval::new(*facts, None, false);
        !eval.rules_out(self, call) && call.acts().any(|act| eval.table(self, &act) == Truth::Yes)
    }
}

/// The act that makes the strongest case so far.
struct Best<'a> {
    truth: Truth,
    act: Act<'a>,
    findings: Vec<Evidence>,
}
