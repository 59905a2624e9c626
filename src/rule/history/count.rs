//! How a call changes the count of a `seen`.

use crate::base::hash;
use crate::facts::{Act, CallFacts, Facts};
use crate::protocol::CallStatus;
use crate::rule::eval::{Eval, EvalMode, Moment, Truth};
use crate::rule::{ConditionKey, Memory, Seen, Table};

/// The conditions that are about an act's file.
const FILE_KEYS: [ConditionKey; 3] = [
    ConditionKey::Writes,
    ConditionKey::Deletes,
    ConditionKey::Reads,
];

/// What one act does to a count.
pub struct CountChange {
    /// The scope whose count it adds to.
    pub counts_in: Option<u64>,
    pub restart: Option<Restart>,
}

/// Which counts start again.
#[derive(Clone, Copy)]
pub enum Restart {
    Scope(u64),
    AllScopes,
}

impl Restart {
    pub fn covers(self, scope: u64) -> bool {
        match self {
            Self::Scope(own) => own == scope,
            Self::AllScopes => true,
        }
    }
}

impl Seen {
    /// Whose count the act belongs to; `None` if counts are by file, and the act has none.
    pub(in crate::rule) fn scope(&self, act: &Act) -> Option<u64> {
        if self.same_path {
            act.target.map(|target| hash::of(&[&target.path]))
        } else {
            Some(0)
        }
    }

    pub(in crate::rule) fn change<'a>(
        &self,
        eval: &mut Eval<'a>,
        act: &Act<'a>,
        moment: Moment,
    ) -> CountChange {
        let counts = meets(&self.table, eval, act, moment);
        let mut since = self.since.iter();
        let restarted_by = since.find(|table| meets(table, eval, act, moment));
        CountChange {
            counts_in: if counts { self.scope(act) } else { None },
            restart: restarted_by.map(|table| self.restart_by(table, act)),
        }
    }

    /// Reading a file restarts that file's count. Running the tests restarts every file's, even if
    /// the command also writes a log.
    fn restart_by(&self, table: &Table, act: &Act) -> Restart {
        let is_about_its_file = act.target.is_some()
            && (act.command.is_none() || FILE_KEYS.iter().any(|key| table.uses(*key)));
        match self.scope(act) {
            Some(scope) if is_about_its_file => Restart::Scope(scope),
            _ => Restart::AllScopes,
        }
    }

    /// Brings the count up to date with a finished call.
    pub(super) fn fold(&self, call: &CallFacts, facts: &Facts, memory: &mut Memory) {
        // An inner `seen` reads the memory, so all acts are judged before any changes it.
        for change in self.changes(call, facts, memory) {
            if let Some(scope) = change.counts_in {
                memory.add(self.key, scope, hash::of(&[&call.call.id]), self.at_least);
            }
            match change.restart {
                Some(Restart::Scope(scope)) => memory.clear(self.key, Some(scope)),
                Some(Restart::AllScopes) => memory.clear(self.key, None),
                None => {}
            }
        }
    }

    fn changes(&self, call: &CallFacts, facts: &Facts, memory: &Memory) -> Vec<CountChange> {
        let mut eval = Eval::new(*facts, Some(memory), EvalMode::Quick);
        if self.tables().all(|table| eval.rules_out(table, call)) {
            Vec::new()
        } else if self.same_path || self.tables().any(Table::splits) {
            let acts = call.acts();
            acts.map(|act| self.change(&mut eval, &act, Moment::Own))
                .collect()
        } else {
            vec![self.change(&mut eval, &call.whole(), Moment::Own)]
        }
    }
}

/// An invalid call did nothing, so it meets only a table that asks for failures.
fn meets<'a>(table: &Table, eval: &mut Eval<'a>, act: &Act<'a>, moment: Moment) -> bool {
    let status = act.call.map(|call| call.call.status);
    let is_invalid = matches!(moment, Moment::Own) && status == Some(CallStatus::Invalid);
    (!is_invalid || table.wants_failure()) && eval.quietly(table, act, moment) == Truth::Yes
}
