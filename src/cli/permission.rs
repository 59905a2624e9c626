//! Which scripts a command may run. A draft can come with a cloned project, so its script does not
//! run merely because it is there.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;

use super::args::ScriptArgs;
use super::output::tell;
use crate::places::Places;
use crate::replay::ScriptPolicy;
use crate::rule::Rule;
use crate::script::{self, Sandbox, consent};

/// The scripts that a command's choice of rules permits.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ScriptPermission {
    /// The user asked for these very rules.
    All,
    /// The rules are there by default, so a script runs only if the user once agreed to it.
    AgreedOnly,
}

impl ScriptPermission {
    /// For rules that were chosen with these files and ids, either of which may be empty.
    pub fn of_choice(paths: &[PathBuf], ids: &[String]) -> Self {
        if paths.is_empty() && ids.is_empty() {
            Self::AgreedOnly
        } else {
            Self::All
        }
    }
}

/// The policy for replaying the rules. The scripts that may not run get a note on stderr.
pub fn script_policy(
    rules: &[Arc<Rule>],
    permission: ScriptPermission,
    args: &ScriptArgs,
    places: &Places,
) -> Result<ScriptPolicy> {
    let mut policy = ScriptPolicy {
        timeout: args.timeout.map(Duration::from_secs),
        ..ScriptPolicy::default()
    };

    // Where no script can be replayed, the rules that need none are still worth a replay.
    let replayable = script::ensure_scripts_replay();
    let spares_plain = replayable.is_err() && rules.iter().any(|rule| rule.script().is_none());
    let allows_all = (permission == ScriptPermission::All && !spares_plain) || args.run_scripts;
    let mut withheld = Vec::new();
    for rule in rules {
        let Some(handler) = rule.script() else {
            continue;
        };
        if allows_all || (replayable.is_ok() && consent::is_given(handler, places)) {
            policy.allowed.push(handler.line());
        } else {
            withheld.push(rule.id.as_str());
        }
    }
    match replayable {
        Err(why) if !withheld.is_empty() => {
            tell(&format!("note: not run: {}; {why}", withheld.join(", ")));
        }
        _ => tell_of_withheld(&withheld),
    }

    // A system that has no sandbox can still replay plain rules.
    if !policy.allowed.is_empty() {
        script::clean_up_on_signals()?;
        policy.sandbox = Some(sandbox(args, places)?);
    }
    Ok(policy)
}

fn tell_of_withheld(ids: &[&str]) {
    let what = match ids {
        [] => return,
        [id] => format!("the script of {id} was not run; name the rule"),
        _ => format!(
            "the scripts of {} were not run; name the rules",
            ids.join(", ")
        ),
    };
    tell(&format!("note: {what}, or pass --run-scripts"));
}

fn sandbox(args: &ScriptArgs, places: &Places) -> Result<Sandbox> {
    if args.no_sandbox {
        return Sandbox::none(places);
    }
    Sandbox::new(places)
}
