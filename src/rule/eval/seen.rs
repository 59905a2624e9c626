//! Whether enough calls of some kind came before an act.

use std::sync::Arc;

use super::{Eval, Moment, Truth, Unknown};
use crate::base::words;
use crate::facts::Act;
use crate::rule::condition::Seen;
use crate::shell::Command;

/// What the commands before an act in its own line do to a count.
#[derive(Default)]
struct EarlierInLine {
    /// One of them starts the count again, so what the memory holds is void.
    restarts: bool,
    /// One of them counts, and none after it starts the count again.
    counts: bool,
}

impl<'a> Eval<'a> {
    pub(super) fn any_seen(&mut self, seens: &[Arc<Seen>], act: &Act<'a>) -> Truth {
        let truths = seens.iter().map(|seen| self.seen(seen, act));
        truths.max().unwrap_or(Truth::No)
    }

    fn seen(&mut self, seen: &Seen, act: &Act<'a>) -> Truth {
        let Some(memory) = self.memory else {
            let unknown = Truth::Unknown(Unknown::History);
            return self.remark(unknown, || "history cannot be read".into());
        };
        let Some(scope) = seen.scope(act) else {
            return self.remark(Truth::No, || "this act has no file".into());
        };

        let in_line = self.earlier_in_line(seen, scope, act);
        let mut count = 0;
        if !in_line.restarts {
            count += memory.count(seen.key, scope);
        }
        // A line is one call, however many of its commands count.
        if in_line.counts {
            count += 1;
        }

        let is_enough = count >= seen.at_least;
        self.remark(is_enough.into(), || describe_count(count, seen.at_least))
    }

    /// Goes through the commands before the act's own. The memory has not heard of them while the
    /// call has not run, yet in `cargo test && git push` the tests do come before the push.
    fn earlier_in_line(&mut self, seen: &Seen, scope: u64, act: &Act<'a>) -> EarlierInLine {
        let mut in_line = EarlierInLine::default();
        let Some((call, (own_index, own))) = act.call.zip(act.command) else {
            return in_line;
        };
        // After the call, the memory has the whole line. An act that is itself an earlier one does
        // not look back in turn, which would walk the line once more for each level of `seen`.
        if self.facts.event.kind.is_after_call() || !matches!(self.moment, Moment::Own) {
            return in_line;
        }

        for earlier in call.acts() {
            let Some((index, command)) = earlier.command else {
                break;
            };
            if index >= own_index {
                break;
            }

            let succeeded = own.after_success_of.contains(&index);
            let change = seen.change(self, &earlier, Moment::Earlier { succeeded });
            // A wrapper starts before the act, but is not over by then.
            if change.counts_in == Some(scope) && !wraps(command, act) {
                in_line.counts = true;
            }
            if change.restart.is_some_and(|restart| restart.covers(scope)) {
                in_line.restarts = true;
                in_line.counts = false;
            }
        }
        in_line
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
        let calls = words::count(at_least, "such call");
        format!("at least {calls} before this")
    }
}
