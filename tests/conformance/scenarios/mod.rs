//! The conformance tests. Each scenario exports rules, lets the client work, checks what
//! happened, and compares that with replay.

mod conditions;
mod effects;
mod installation;
mod memory;
mod settings;

use crate::rig::Scenario;

pub const ALL: &[Scenario] = &[
    Scenario::new("actions", effects::actions),
    Scenario::new("command-conditions", conditions::command_conditions),
    Scenario::new("file-conditions", conditions::file_conditions),
    Scenario::new("result-conditions", conditions::result_conditions),
    Scenario::new("context-conditions", conditions::context_conditions),
    Scenario::new("history", memory::history),
    Scenario::new("stop-gate", memory::stop_gate),
    Scenario::new("parallel-calls", memory::parallel_calls),
    Scenario::new("background-subagent", memory::background_subagent),
    Scenario::new("resume-and-fork", memory::resume_and_fork),
    Scenario::new("clear-and-compact", memory::clear_and_compact),
    Scenario::new("installed-mid-session", memory::installed_mid_session),
    Scenario::new("two-scopes-rewrite", installation::two_scopes_rewrite),
    Scenario::new("worktree", installation::worktree),
    Scenario::new("subdirectory", installation::subdirectory),
    Scenario::new("subfolder-relay", settings::subfolder_relay),
    Scenario::new("dropped-settings", settings::dropped_settings),
    Scenario::new("disabled-hooks", settings::disabled_hooks),
    Scenario::new("missing-binary", installation::missing_binary),
    Scenario::new("rewrite-still-asks", effects::rewrite_still_asks),
    Scenario::new("old-client", installation::old_client),
    Scenario::new("script-rules", effects::script_rules),
    Scenario::new("shadow", effects::shadow),
];
