//! How a call changes the count of a `seen`.
//!
//! Where a transcript does not tell whether a call counts, replay keeps it in a second count, of
//! doubtful calls. A verdict that hangs on those is unknown too.

use super::agent_hash;
use crate::base::hash;
use crate::facts::{Act, CallFacts, Facts};
use crate::protocol::{CallStatus, Event, EventKind};
use crate::rule::condition::{RepeatOf, WhoseCalls};
use crate::rule::eval::{Eval, EvalMode, Moment, Truth};
use crate::rule::memory::{Owner, Owners};
use crate::rule::{ConditionKey, Memory, Seen, Table};

/// The conditions that are about an act's file.
const FILE_KEYS: [ConditionKey; 5] = [
    ConditionKey::Creates,
    ConditionKey::Names,
    ConditionKey::Writes,
    ConditionKey::Deletes,
    ConditionKey::Reads,
];
/// The agent of the count that all agents share.
const ALL_AGENTS: u64 = 0;

/// What one act does to a count.
pub struct CountChange {
    /// The act's part of its count's owner; `None` if counts are by file, and it has none.
    file: Option<u64>,
    pub counts: Truth,
    pub restarts: Truth,
    /// A restart is only for that file.
    restarts_own_file: bool,
}

impl CountChange {
    pub fn adds_to(&self, owner: Owner) -> bool {
        self.file == Some(owner.file)
    }

    /// The counts of an agent that a restart is for.
    pub fn restarted(&self, agent: u64) -> Owners {
        match self.file {
            Some(file) if self.restarts_own_file => Owners::One(Owner { agent, file }),
            _ => Owners::OfAgent(agent),
        }
    }
}

impl Seen {
    /// The watch on the calls that may or may not count.
    pub(in crate::rule) fn doubtful_key(&self) -> u64 {
        !self.key
    }

    /// The count that an act is judged by; `None` if that needs a file, and it has none.
    pub(in crate::rule) fn owner(&self, act: &Act, event: &Event) -> Option<Owner> {
        Some(Owner {
            agent: self.asking_agent(event),
            file: self.subject_of(act)?,
        })
    }

    fn asking_agent(&self, event: &Event) -> u64 {
        match self.whose {
            WhoseCalls::Own => agent_hash(event),
            WhoseCalls::OwnOnSubagentStop if event.kind == EventKind::SubagentStop => {
                agent_hash(event)
            }
            WhoseCalls::OwnOnSubagentStop | WhoseCalls::Anyones => ALL_AGENTS,
        }
    }

    /// The agents whose counts a call of the event's agent changes.
    fn affected_agents(&self, event: &Event) -> Vec<u64> {
        match self.whose {
            WhoseCalls::Anyones => vec![ALL_AGENTS],
            WhoseCalls::Own => vec![agent_hash(event)],
            WhoseCalls::OwnOnSubagentStop => vec![ALL_AGENTS, agent_hash(event)],
        }
    }

    /// Names the file and the command whose count the act has, where counts go by those. `None` if
    /// they do, and it has none.
    pub fn subject_of(&self, act: &Act) -> Option<u64> {
        let path;
        let mut parts: Vec<&str> = Vec::new();
        if self.same_path {
            path = act.call?.project().case.fold(&act.target?.path);
            parts.push(&path);
        }
        match self.same_command {
            Some(RepeatOf::Line) => parts.extend(act.call?.command.as_ref()?.split_whitespace()),
            Some(RepeatOf::Command) => {
                let (_, command) = act.command?;
                parts.extend(command.words.iter().map(|word| word.text.as_str()));
                parts.extend(command.stdin.as_deref());
            }
            None if !self.same_path => return Some(0),
            None => {}
        }
        Some(hash::of(&parts))
    }

    pub(in crate::rule) fn change<'a>(
        &self,
        eval: &mut Eval<'a>,
        act: &Act<'a>,
        moment: Moment,
    ) -> CountChange {
        let mut change = CountChange {
            file: self.subject_of(act),
            counts: meets(&self.table, eval, act, moment),
            restarts: Truth::No,
            restarts_own_file: false,
        };
        for table in &self.since {
            let truth = meets(table, eval, act, moment);
            if truth > change.restarts {
                change.restarts = truth;
                change.restarts_own_file =
                    self.same_command.is_none() && is_about_its_file(table, act);
            }
        }
        change
    }

    /// Brings the count up to date with a finished call.
    pub(super) fn fold(&self, call: &CallFacts, facts: &Facts, memory: &mut Memory) {
        // An inner `seen` reads the memory, so all acts are judged before any changes it.
        for change in self.changes(call, facts, memory) {
            if change.counts == Truth::No && change.restarts == Truth::No {
                continue;
            }
            for agent in self.affected_agents(facts.event) {
                self.apply(&change, agent, hash::of(&[&call.call.id]), memory);
            }
        }
    }

    fn apply(&self, change: &CountChange, agent: u64, call: u64, memory: &mut Memory) {
        if let Some(file) = change.file {
            let owner = Owner { agent, file };
            let most = memory.room_for(self.at_least);
            match change.counts {
                Truth::Yes => memory.add(self.key, owner, call, most),
                Truth::Unknown(_) => memory.add(self.doubtful_key(), owner, call, most),
                Truth::No => {}
            }
        }
        match change.restarts {
            Truth::Yes => self.restart(change.restarted(agent), memory),
            Truth::Unknown(_) => self.doubt(change.restarted(agent), memory),
            Truth::No => {}
        }
    }

    pub(super) fn restart(&self, owners: Owners, memory: &mut Memory) {
        memory.clear(self.key, owners);
        memory.clear(self.doubtful_key(), owners);
    }

    /// The counts may or may not have started again.
    pub(super) fn doubt(&self, owners: Owners, memory: &mut Memory) {
        memory.transfer(self.key, owners, self.doubtful_key());
    }

    /// The counts that a firing on the event starts again.
    pub(super) fn restarted_by_firing(&self, event: &Event) -> Owners {
        Owners::OfAgent(self.asking_agent(event))
    }

    fn changes(&self, call: &CallFacts, facts: &Facts, memory: &Memory) -> Vec<CountChange> {
        let mut eval = Eval::new(*facts, Some(memory), EvalMode::Quick);
        if self.tables().all(|table| eval.rules_out(table, call)) {
            Vec::new()
        } else if self.tells_acts_apart() || self.tables().any(Table::splits) {
            let acts = call.acts();
            acts.map(|act| self.change(&mut eval, &act, Moment::Own))
                .collect()
        } else {
            vec![self.change(&mut eval, &call.whole(), Moment::Own)]
        }
    }
}

/// Reading a file restarts that file's count. Running the tests restarts every file's, even if the
/// command also writes a log.
fn is_about_its_file(table: &Table, act: &Act) -> bool {
    act.target.is_some() && (act.command.is_none() || FILE_KEYS.iter().any(|key| table.uses(*key)))
}

fn meets<'a>(table: &Table, eval: &mut Eval<'a>, act: &Act<'a>, moment: Moment) -> Truth {
    // An invalid call did nothing, so it meets only a table that asks for failures.
    let status = act.call.map(|call| call.call.status);
    let is_invalid = matches!(moment, Moment::Own) && status == Some(CallStatus::Invalid);
    if is_invalid && !table.wants_failure() {
        return Truth::No;
    }

    match eval.quietly(table, act, moment) {
        // What the live hook cannot tell either, it does not count, and replay does as it does.
        Truth::Unknown(why) if !why.is_known_live() => Truth::No,
        truth => truth,
    }
}
