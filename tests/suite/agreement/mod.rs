//! Sessions on which the live hook and replay must agree, each with the right verdicts.

mod approvals;
mod branch_records;
mod checkouts;
mod folders;
mod history;
mod modes;
mod powershell;
mod prompts;
mod races;
mod shells;
mod stops;
mod twin;
mod unknowns;

use crate::scratch;
use crate::scratch::{Scratch, finish};

/// No rule fires.
const NONE: [&str; 0] = [];

/// A scratch project that is a repository, with one commit on `main`.
fn repository() -> Scratch {
    let scratch = scratch();
    git(&scratch, "init -b main");
    git(&scratch, "commit --allow-empty -m start");
    scratch
}

#[track_caller]
fn git(scratch: &Scratch, args: &str) {
    let mut git = scratch.command("git");
    git.args(["-c", "user.name=Ann", "-c", "user.email=ann@example.com"])
        .args(args.split_whitespace());
    finish(git, "").exits(0);
}

/// Exports the drafts, also those on events that older clients do not know.
#[track_caller]
fn export_for_new_client(scratch: &Scratch) {
    scratch.run("export --yes --min-client 2.1.300").exits(0);
}

/// Saves a rule that warns, with its own id as the message.
fn warn(scratch: &Scratch, id: &str, event: &str, conditions: &str) {
    let head = format!("on = '{event}'\naction = 'warn'\nmessage = '[{id}]'");
    scratch.rule(id, &format!("{head}\n{conditions}\n"));
}

/// Saves the rule `gate`, which blocks each of these stops within its default limits.
fn gate(scratch: &Scratch, event: &str, conditions: &str) {
    let head = format!("on = '{event}'\naction = 'block'\nmessage = '[gate]'");
    scratch.rule("gate", &format!("{head}\n{conditions}\n"));
}
