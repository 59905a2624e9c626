//! Whether enough calls of some kind came before an act.

use std::sync::Arc;

use super::{Eval, Moment, Truth, Unknown};
use crate::base::words;
use crate::facts::Act;
use crate::rule::condition::{RepeatOf, Seen};
use crate::rule::memory::Owner;
use crate::shell::Command;

/// How many calls surely count, and how many more may.
#[derive(Default)]
struct CallCount {
    sure: usize,
    doubtful: usize,
}

impl CallCount {
    fn apply_restart(&mut self, restarts: Truth) {
        match restarts {
            Truth::Yes => *self = Self::default(),
            Truth::Unknown(_) => self.doubtful += std::mem::take(&mut self.sure),
            Truth::No => {}
        }
    }
}

impl<'a> Eval<'a> {
    pub(super) fn any_seen(&mut self, seens: &[Arc<Seen>], act: &Act<'a>) -> Truth {
        let truths = seens.iter().map(|seen| self.seen(seen, act));
        truths.max().unwrap_or(Truth::No)
    }

    fn seen(&mut self, seen: &Seen, act: &Act<'a>) -> Truth {
        let Some(memory) = self.memory else {
            return self.unknown(Unknown::History);
        };
        let Some(owner) = seen.owner(act, self.facts.event) else {
            let lacking = if seen.same_path && act.target.is_none() {
                "file"
            } else {
                "command"
            };
            return self.remark(Truth::No, || format!("this act has no {lacking}"));
        };

        let mut count = CallCount {
            sure: memory.count(seen.key, owner),
            doubtful: memory.count(seen.doubtful_key(), owner),
        };
        self.add_earlier_in_line(&mut count, seen, owner, act);
        if self.is_explaining() {
            self.counted.extend(memory.items(seen.key, owner));
        }

        let is_enough = count.sure >= seen.at_least;
        if !is_enough && count.sure + count.doubtful >= seen.at_least {
            return self.unknown(Unknown::EarlierEvent);
        }
        self.remark(is_enough.into(), || {
            describe_count(count.sure, seen.at_least)
        })
    }

    /// Goes through the commands before the act's own. The memory has not heard of them while the
    /// call has not run, yet in `cargo test && git push` the tests do come before the push.
    fn add_earlier_in_line(
        &mut self,
        count: &mut CallCount,
        seen: &Seen,
        owner: Owner,
        act: &Act<'a>,
    ) {
        let Some((call, (own_index, own))) = act.call.zip(act.command) else {
            return;
        };
        // After the call, the memory has the whole line. An act that is itself an earlier one does
        // not look back in turn, which would walk the line once more for each level of `seen`.
        if self.facts.event.kind.is_after_call() || !matches!(self.moment, Moment::Own) {
            return;
        }

        // A line is one call, however many of its commands count.
        let mut line_counts = Truth::No;
        for earlier in call.acts() {
            let Some((index, command)) = earlier.command.filter(|(index, _)| *index < own_index)
            else {
                break;
            };
            if own.other_readings.contains(&index) {
                continue;
            }
            let succeeded = own.after_success_of.contains(&index);
            let change = seen.change(self, &earlier, Moment::Earlier { succeeded });

            // A wrapper starts before the act, but is not over by then.
            // Nor is a line a repeat of itself.
            let can_count = !wraps(command, act) && seen.same_command != Some(RepeatOf::Line);
            if change.adds_to(owner) && can_count {
                line_counts = line_counts.max(change.counts);
            }
            if change.restarted(owner.agent).include(owner) {
                count.apply_restart(change.restarts);
                line_counts = line_counts.min(!change.restarts);
            }
        }

        match line_counts {
            Truth::Yes => count.sure += 1,
            Truth::Unknown(_) => count.doubtful += 1,
            Truth::No => {}
        }
    }
}

fn wraps(command: &Command, act: &Act) -> bool {
    act.wrappers().any(|wrapper| std::ptr::eq(wrapper, command))
}

fn describe_count(count: usize, at_least: usize) -> String {
    if count == 0 {
        "no such call before this".into()
    } else if count < at_least {
        format!("only {count} of the {at_least} calls it takes")
    } else {
        format!("{} before this", words::count(count, "such call"))
    }
}
