//! One rule's judgment of one event: which act makes the strongest case, and what follows from it.

use super::eval::{Eval, EvalMode, Evidence, EvidenceKey, Truth, Unknown};
use super::history::{WORKED, agent_hash, is_waiting};
use super::memory::Owner;
use super::run::{RunInput, RunRequest};
use super::{Effect, Memory, Rule, Table};
use crate::base::words;
use crate::facts::{Act, CallFacts, Facts};
use crate::protocol::{Answer, Decision, EventKind};

/// The bit of a rule's first stage, its event and tool. An event that is judged is past it.
const FIRST_STAGE: u32 = 1;

/// What a rule makes of an event.
#[derive(Clone, Debug, PartialEq)]
pub enum Judgment {
    Pass,
    /// Passes, because it cannot be told.
    Unknown(Unknown),
    Fire(Box<Answer>),
    /// The conditions hold, so the rule's script or its `run` decides.
    Run(Box<RunRequest>),
}

impl Judgment {
    /// Nobody can be asked about a skill's inline command, so there the safe side wins.
    fn fitted_to(mut self, kind: EventKind) -> Self {
        if let Self::Fire(answer) = &mut self
            && kind == EventKind::PreSkillShellCommand
            && answer.decision == Decision::Ask
        {
            answer.decision = Decision::Block;
        }
        self
    }
}

/// A judgment, and how it came about.
pub struct Evaluation<'a> {
    pub judgment: Judgment,
    /// The act that fired. Of a pass that is explained, the one that came closest.
    pub act: Act<'a>,
    /// A bit for each of the rule's stages that some act got past.
    pub reached: u32,
    /// About that act. Empty unless the mode was `Explain`.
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
        let mut search = CaseSearch::new(self, Eval::new(*facts, memory, mode));
        search.weigh_event(facts);
        let mut case = search.strongest;

        let judgment = match case.truth {
            Truth::No => Judgment::Pass,
            Truth::Unknown(Unknown::Unparsed) if self.can_refuse(facts.event.kind) => {
                self.ask_about_unparsed(&case.act, facts)
            }
            // A rule that may not fire anyway leaves nothing unknown.
            Truth::Unknown(why) => {
                match self.restraint(facts, memory).map(|one| one.judgment(self)) {
                    Some(Judgment::Pass) => Judgment::Pass,
                    _ => Judgment::Unknown(why),
                }
            }
            Truth::Yes => match self.restraint(facts, memory) {
                // A gate that has blocked often enough still runs, to see whether all is well now.
                restraint @ (None | Some(Restraint::GaveUp { .. })) if self.script().is_some() => {
                    let inputs = self.inputs_of_run(&case.act, &search.meeting, facts);
                    self.request_run(inputs, restraint, &search.eval, facts)
                }
                None => self.fire(&case.act, facts),
                Some(restraint) => {
                    if mode == EvalMode::Explain {
                        case.evidence.push(restraint.evidence());
                    }
                    restraint.judgment(self)
                }
            },
        };

        Evaluation {
            judgment: judgment.fitted_to(facts.event.kind),
            act: case.act,
            reached: search.eval.reached() | FIRST_STAGE,
            evidence: case.evidence,
        }
    }

    /// Whether a firing on this event keeps a call from running unasked.
    fn can_refuse(&self, kind: EventKind) -> bool {
        matches!(
            kind,
            EventKind::PreToolUse | EventKind::PreSkillShellCommand
        ) && matches!(self.effect, Effect::Block | Effect::Ask)
            && self.run.is_none()
    }

    /// Leaves a command that cannot be parsed to the user, since a block and a pass would both be
    /// guesses.
    fn ask_about_unparsed(&self, act: &Act, facts: &Facts) -> Judgment {
        let message = self.full_message(act, facts);
        Judgment::Fire(Box::new(Answer {
            decision: Decision::Ask,
            reason: format!("This command cannot be parsed, and may break a rule: {message}"),
            ..Answer::default()
        }))
    }

    /// The judgment once the conditions hold and nothing restrains the rule.
    fn fire(&self, act: &Act, facts: &Facts) -> Judgment {
        match self.answer(act, facts) {
            Some(answer) => Judgment::Fire(Box::new(answer)),
            None => Judgment::Pass,
        }
    }

    fn request_run<'a>(
        &self,
        inputs: Vec<RunInput>,
        restraint: Option<Restraint>,
        eval: &Eval<'a>,
        facts: &Facts<'a>,
    ) -> Judgment {
        if inputs.is_empty() {
            return Judgment::Pass;
        }
        Judgment::Run(Box::new(RunRequest {
            may_approve: self.covers_every_act(eval, facts),
            notice_of_giving_up: restraint.and_then(|restraint| restraint.notice(self)),
            inputs,
        }))
    }

    /// A script that is meant for `git status` must not approve `git status && rm -r src`.
    fn covers_every_act<'a>(&self, eval: &Eval<'a>, facts: &Facts<'a>) -> bool {
        if !self.splits {
            return true;
        }
        let mut acts = facts.calls().flat_map(CallFacts::acts);
        acts.all(|act| eval.surely_meets(&self.when, &self.unless, &act))
    }

    fn restraint(&self, facts: &Facts, memory: Option<&Memory>) -> Option<Restraint> {
        let is_stop = facts.event.kind.is_stop();
        let has_stop_limit = is_stop && self.has_stop_limit();
        if self.once.is_none() && !has_stop_limit {
            return None;
        }
        let Some(memory) = memory else {
            return Some(Restraint::NoHistory);
        };

        let agent = Owner::agent(agent_hash(facts.event));
        let watches = self.firing_watches();
        if is_stop && self.skip_idle && memory.count(WORKED, agent) == 0 {
            return Some(Restraint::IdleTurn);
        }
        if self.skip_waiting && is_waiting(facts.event, memory) {
            return Some(Restraint::Waiting);
        }
        if self.once.is_some() && memory.count(watches.once, agent) > 0 {
            return Some(Restraint::AlreadyFired);
        }
        if self.once.is_some() && memory.count(watches.maybe_once, agent) > 0 {
            return Some(Restraint::MayHaveFired);
        }
        if let Some(max_blocks) = self.max_blocks
            && is_stop
            && memory.count(watches.blocks, agent) >= max_blocks
        {
            return Some(Restraint::GaveUp { max_blocks });
        }
        None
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
        let mut eval = Eval::new(*facts, None, EvalMode::Quick);
        if eval.rules_out(self, call) {
            return false;
        }
        call.acts().any(|act| eval.table(self, &act) == Truth::Yes)
    }
}

/// What keeps a rule from having its effect although its conditions hold.
#[derive(Clone, Copy)]
enum Restraint {
    /// The rule has a limit, and without a memory it cannot be told whether that is reached.
    NoHistory,
    IdleTurn,
    Waiting,
    AlreadyFired,
    MayHaveFired,
    GaveUp {
        max_blocks: usize,
    },
}

impl Restraint {
    fn judgment(self, rule: &Rule) -> Judgment {
        match self {
            Self::NoHistory => Judgment::Unknown(Unknown::History),
            Self::MayHaveFired => Judgment::Unknown(Unknown::EarlierEvent),
            Self::IdleTurn | Self::Waiting | Self::AlreadyFired => Judgment::Pass,
            Self::GaveUp { .. } => Judgment::Fire(Box::new(Answer {
                notices: Vec::from_iter(self.notice(rule)),
                ..Answer::default()
            })),
        }
    }

    /// The agent may stop, but the user has to learn that the rule is still not met.
    fn notice(self, rule: &Rule) -> Option<String> {
        let Self::GaveUp { max_blocks } = self else {
            return None;
        };
        let blocks = words::count(max_blocks, "block");
        let message = rule.message.trim();
        let notice = format!("dryhook: {} gave up after {blocks}. {message}", rule.id);
        Some(notice.trim_end().into())
    }

    fn evidence(self) -> Evidence {
        let key = match self {
            Self::NoHistory | Self::AlreadyFired | Self::MayHaveFired => EvidenceKey::Once,
            Self::Waiting => EvidenceKey::SkipWaiting,
            Self::IdleTurn => EvidenceKey::SkipIdle,
            Self::GaveUp { .. } => EvidenceKey::MaxBlocks,
        };
        let reason = match self {
            Self::NoHistory => "history cannot be read",
            Self::IdleTurn => "the turn made no tool call",
            Self::Waiting => "the turn is waiting for background work",
            Self::MayHaveFired => "the rule may have fired on an event that is unknown",
            Self::AlreadyFired => "the rule has already fired",
            Self::GaveUp { .. } => "the rule has blocked often enough, and gives up",
        };
        Evidence {
            key,
            span: 0..0,
            truth: Truth::Yes,
            excuses: true,
            subject: reason.into(),
            matched: None,
            counted: Vec::new(),
        }
    }
}

/// How far one act meets a rule's conditions.
struct ActCase<'a> {
    act: Act<'a>,
    truth: Truth,
    evidence: Vec<Evidence>,
}

/// Ranks acts that pass by how well they explain the pass. Earlier fields weigh more.
#[derive(PartialEq, PartialOrd)]
struct ActCloseness {
    conditions_held: usize,
    /// Many lines start with a `cd`, which is seldom what a rule is about.
    is_command_other_than_cd: bool,
    has_target: bool,
}

impl ActCase<'_> {
    fn closeness(&self) -> ActCloseness {
        let held = self.evidence.iter().filter(|item| item.truth != Truth::No);
        let program = self.act.command.map(|(_, command)| command.program());
        ActCloseness {
            conditions_held: held.count(),
            is_command_other_than_cd: program.is_some_and(|program| program != "cd"),
            has_target: self.act.target.is_some(),
        }
    }
}

/// Looks among the acts of an event for the one that best meets a rule. Of equals, the first wins.
struct CaseSearch<'r, 'a> {
    rule: &'r Rule,
    eval: Eval<'a>,
    strongest: ActCase<'a>,
    /// Every act that meets a rule with a `run`.
    meeting: Vec<Act<'a>>,
}

impl<'r, 'a> CaseSearch<'r, 'a> {
    fn new(rule: &'r Rule, eval: Eval<'a>) -> Self {
        let strongest = ActCase {
            act: Act::default(),
            truth: Truth::No,
            evidence: Vec::new(),
        };
        Self {
            rule,
            eval,
            strongest,
            meeting: Vec::new(),
        }
    }

    fn weigh_event(&mut self, facts: &Facts<'a>) {
        let calls = facts.event.calls();
        if calls.is_empty() {
            self.weigh_act(&Vec::from_iter(&self.rule.when), Act::default());
        }
        for call in calls {
            // A batch also brings the calls of tools that the rule is not about.
            if self.rule.tools.covers(&call.tool) {
                self.weigh_call(facts.session.call(call));
            }
        }
    }

    fn weigh_call(&mut self, call: &'a CallFacts) {
        let rule = self.rule;
        let when = self.tables_in_question(call);
        if when.is_empty() && !rule.when.is_empty() {
            return;
        }
        if !rule.splits {
            return self.weigh_act(&when, call.whole());
        }

        for act in call.acts().filter(|act| rule.is_about_place_of(act)) {
            let by_file = self.eval.by_named_file(&when, &act);
            if by_file.is_empty() {
                self.weigh_act(&when, act);
            }
            for act in by_file {
                self.weigh_act(&when, act);
            }
        }
    }

    /// The tables of `when` that the call may meet. For an explanation, that is all of them.
    fn tables_in_question(&mut self, call: &'a CallFacts) -> Vec<&'r Table> {
        let tables = self.rule.when.iter();
        tables
            .filter(|table| self.eval.is_explaining() || !self.eval.rules_out(table, call))
            .collect()
    }

    fn weigh_act(&mut self, when: &[&Table], act: Act<'a>) {
        let rule = self.rule;
        let case = ActCase {
            act,
            truth: self.eval.when_unless(when, &rule.unless, &act),
            evidence: self.eval.take_evidence(),
        };
        if case.truth == Truth::Yes && rule.run.is_some() {
            self.meeting.push(act);
        }
        if case.truth > self.strongest.truth || self.explains_pass_better(&case) {
            self.strongest = case;
        }
    }

    fn explains_pass_better(&self, case: &ActCase) -> bool {
        if !self.eval.is_explaining() || self.strongest.truth != Truth::No {
            return false;
        }
        self.strongest.evidence.is_empty() || case.closeness() > self.strongest.closeness()
    }
}
