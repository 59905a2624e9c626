//! The conformance tests. Each scenario exports rules, lets the client work, checks what
//! happened, and compares that with replay.

mod conditions;
mod effects;
mod event_probes;
mod event_traits;
mod handlers;
mod installation;
mod memory;
mod running;
mod settings;
mod status;
mod values;

use crate::rig::Scenario;

pub const ALL: &[Scenario] = &[
    Scenario::new("actions", effects::actions),
    Scenario::new("event-fields", event_traits::fields),
    Scenario::new("event-block", event_traits::block),
    Scenario::new("event-exit-2", event_traits::exit_2),
    Scenario::new("event-context", event_traits::context),
    Scenario::new("event-plain-text", event_traits::plain_text),
    Scenario::new("event-message", event_traits::message),
    Scenario::new("event-stop", event_traits::stop),
    Scenario::new("event-blocking-rules", event_traits::blocking_rules),
    Scenario::new("event-takeover", event_traits::takeover),
    Scenario::new("permission-script", handlers::permission_script),
    Scenario::new("if-filters", handlers::if_filters),
    Scenario::new("background-hooks", handlers::background_hooks),
    Scenario::new("command-conditions", conditions::command_conditions),
    Scenario::new("file-conditions", conditions::file_conditions),
    Scenario::new("result-conditions", conditions::result_conditions),
    Scenario::new("context-conditions", conditions::context_conditions),
    Scenario::new("value-conditions", values::value_conditions),
    Scenario::new("change-conditions", values::change_conditions),
    Scenario::new("run-rules", running::run_rules),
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
    Scenario::new("status-healthy", status::healthy),
    Scenario::new("status-settings", status::silenced_by_settings),
    Scenario::new("status-launch", status::silenced_at_launch),
    Scenario::new("shadow", effects::shadow),
];
