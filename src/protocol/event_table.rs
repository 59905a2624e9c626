//! What each event of Claude Code 2.1.358 carries and allows.
//!
//! The conformance scenarios `event-*` hold these rows against the real client, and the recorded
//! replies in `tests/data/verdicts.json` those of the events that replay rebuilds. What needs a
//! terminal or an MCP server was seen once, and is not checked again.

use std::time::Duration;

use super::EventKind::{self, *};
use super::Version;
use super::traits::BlockEffect::{Cancels, Confronts, EndsTurn, KeepsWorking};
use super::traits::Hearer::{Model, Nobody, User};
use super::traits::Matching::{AnyName, FileName, Ignored, OneOf};
use super::traits::{
    Basis, BlockEffect, Blocking, DecisionForm, EventTraits, Halt, Hearer, Notice, PlainText, Topic,
};

const SINCE_2_0: Option<Version> = Some(Version([2, 0, 76]));
const FEEDBACK: Hearer = Model("{hook} hook feedback:\n{reason}");

/// An event of recent clients, on which a hook can only watch. The others differ from it.
const BARE: EventTraits = EventTraits {
    basis: Basis::Observed,
    since: Some(Version([2, 1, 300])),
    topic: Topic::Other,
    field: "source",
    matching: Ignored,
    has_mode: false,
    timeout: Duration::from_secs(600),
    blocking: None,
    decision_form: DecisionForm::Block,
    takes_context: false,
    plain_text: PlainText::Ignored,
    notice: Notice::Nowhere,
    halt: Halt::Ignored,
    output_keys: &[],
    hands_over: None,
    passing: "the session goes on",
};

const PROMPT: EventTraits = EventTraits {
    field: "prompt",
    has_mode: true,
    blocking: blocking(Cancels, User, "the prompt is dropped"),
    takes_context: true,
    plain_text: PlainText::Context,
    notice: Notice::Everywhere,
    halt: Halt::DropsPrompt,
    passing: "the prompt goes to the model",
    ..BARE
};

const CALL: EventTraits = EventTraits {
    topic: Topic::Call,
    field: "tool_name",
    matching: AnyName,
    has_mode: true,
    ..BARE
};

const FINISHED_CALL: EventTraits = EventTraits {
    topic: Topic::FinishedCall,
    blocking: blocking(
        Confronts,
        Model("{hook} hook blocking error: {reason}"),
        "the call has already run; the model is confronted",
    ),
    takes_context: true,
    notice: Notice::Everywhere,
    output_keys: &["additionalContext"],
    passing: "the call has already run",
    ..CALL
};

const TURN_END: EventTraits = EventTraits {
    since: None,
    topic: Topic::TurnEnd,
    field: "last_assistant_message",
    has_mode: true,
    blocking: blocking(
        KeepsWorking,
        Model("Stop hook feedback:\n{reason}"),
        "the agent may not stop, and keeps working",
    ),
    takes_context: true,
    notice: Notice::Everywhere,
    halt: Halt::EndsTurn,
    output_keys: &["additionalContext"],
    passing: "the agent stops",
    ..BARE
};

const COMPACTION: EventTraits = EventTraits {
    field: "trigger",
    matching: OneOf(&["manual", "auto"]),
    plain_text: PlainText::Verbatim,
    notice: Notice::InCommandOutput,
    ..BARE
};

const ELICITATION: EventTraits = EventTraits {
    field: "mcp_server_name",
    matching: AnyName,
    blocking: blocking(Cancels, Nobody, "the server's question is declined"),
    decision_form: DecisionForm::Action,
    notice: Notice::Unknown,
    output_keys: &["action", "content"],
    ..BARE
};

const fn blocking(effect: BlockEffect, hearer: Hearer, summary: &'static str) -> Option<Blocking> {
    Some(Blocking {
        effect,
        hearer,
        summary,
    })
}

/// The rows, by the number of their event.
static TABLE: [EventTraits; EventKind::ALL.len()] = {
    let mut table = [BARE; EventKind::ALL.len()];
    let mut number = 0;
    while number < table.len() {
        table[number] = row(EventKind::ALL[number]);
        number += 1;
    }
    table
};

impl EventKind {
    pub fn traits(self) -> &'static EventTraits {
        &TABLE[self as usize]
    }
}

const fn row(kind: EventKind) -> EventTraits {
    match kind {
        SessionStart => EventTraits {
            since: None,
            field: "source",
            matching: OneOf(&["startup", "resume", "fork", "clear", "compact"]),
            takes_context: true,
            plain_text: PlainText::Context,
            notice: Notice::Everywhere,
            output_keys: &[
                "additionalContext",
                "initialUserMessage",
                "sessionTitle",
                "watchPaths",
                "reloadSkills",
            ],
            ..BARE
        },
        UserPromptSubmit => EventTraits {
            since: None,
            timeout: Duration::from_secs(30),
            output_keys: &[
                "additionalContext",
                "sessionTitle",
                "suppressOriginalPrompt",
            ],
            ..PROMPT
        },
        PreToolUse => EventTraits {
            since: None,
            blocking: blocking(
                Cancels,
                Model("{hook} hook error: {reason}"),
                "the call is blocked before it runs",
            ),
            decision_form: DecisionForm::Permission,
            takes_context: true,
            notice: Notice::Everywhere,
            halt: Halt::EndsTurn,
            output_keys: &[
                "permissionDecision",
                "permissionDecisionReason",
                "updatedInput",
                "additionalContext",
            ],
            passing: "the call goes ahead",
            ..CALL
        },
        PostToolUse => EventTraits {
            since: None,
            halt: Halt::EndsTurn,
            output_keys: &[
                "additionalContext",
                "classifierContext",
                "updatedToolOutput",
                "updatedMCPToolOutput",
            ],
            ..FINISHED_CALL
        },
        PostToolUseFailure => EventTraits {
            since: SINCE_2_0,
            ..FINISHED_CALL
        },
        PostToolBatch => EventTraits {
            topic: Topic::Batch,
            field: "tool_calls",
            matching: Ignored,
            blocking: blocking(EndsTurn, Nobody, "the calls have run, and the turn ends"),
            halt: Halt::EndsTurn,
            ..FINISHED_CALL
        },
        SubagentStart => EventTraits {
            since: SINCE_2_0,
            field: "agent_type",
            matching: AnyName,
            takes_context: true,
            notice: Notice::InSubagent,
            output_keys: &["additionalContext"],
            ..BARE
        },
        SubagentStop => EventTraits {
            field: "agent_type",
            matching: AnyName,
            notice: Notice::InSubagent,
            ..TURN_END
        },
        Stop => TURN_END,
        PreCompact => EventTraits {
            since: None,
            blocking: blocking(Cancels, User, "the compaction is cancelled"),
            ..COMPACTION
        },
        PostCompact => COMPACTION,
        SessionEnd => EventTraits {
            since: None,
            field: "reason",
            matching: OneOf(&[
                "other",
                "clear",
                "prompt_input_exit",
                "logout",
                "resume",
                "bypass_permissions_disabled",
            ]),
            timeout: Duration::from_millis(1500),
            ..BARE
        },

        PermissionRequest => EventTraits {
            since: SINCE_2_0,
            blocking: blocking(Cancels, Model("{reason}"), "permission is refused"),
            decision_form: DecisionForm::Behavior,
            output_keys: &["decision"],
            passing: "the permission prompt is shown as usual",
            ..CALL
        },
        PermissionDenied => EventTraits {
            basis: Basis::Declared,
            notice: Notice::Unknown,
            output_keys: &["retry"],
            ..CALL
        },
        UserPromptExpansion => EventTraits {
            field: "command_name",
            matching: AnyName,
            output_keys: &["additionalContext", "suppressOriginalPrompt"],
            ..PROMPT
        },
        PreSkillShellCommand => EventTraits {
            blocking: blocking(
                Cancels,
                Model("[not run: blocked by hook: {reason}]"),
                "the skill loads without running the command",
            ),
            decision_form: DecisionForm::Veto,
            notice: Notice::Everywhere,
            halt: Halt::FailsCall,
            output_keys: &[
                "permissionDecision",
                "permissionDecisionReason",
                "updatedInput",
            ],
            passing: "the command runs",
            ..CALL
        },
        StopFailure => EventTraits {
            field: "error",
            matching: OneOf(&[
                "unknown",
                "rate_limit",
                "overloaded",
                "server_error",
                "invalid_request",
                "model_not_found",
                "max_output_tokens",
                "authentication_failed",
                "oauth_org_not_allowed",
                "account_on_hold",
                "verification_required",
                "billing_error",
                "cloud_credential_error",
            ]),
            ..BARE
        },
        Interrupt => EventTraits {
            field: "source",
            matching: OneOf(&["user", "session", "system"]),
            has_mode: true,
            ..BARE
        },
        CwdChanged => EventTraits {
            field: "new_cwd",
            notice: Notice::InTerminal,
            output_keys: &["watchPaths"],
            ..BARE
        },
        InstructionsLoaded => EventTraits {
            field: "load_reason",
            matching: OneOf(&[
                "session_start",
                "nested_traversal",
                "path_glob_match",
                "include",
                "compact",
            ]),
            ..BARE
        },
        ConfigChange => EventTraits {
            field: "source",
            matching: OneOf(&[
                "project_settings",
                "local_settings",
                "user_settings",
                "policy_settings",
                "skills",
            ]),
            blocking: blocking(Cancels, Nobody, "the session keeps its old settings"),
            ..BARE
        },
        // The context that this event and Setup declare never reached the model.
        Notification => EventTraits {
            since: None,
            field: "notification_type",
            matching: AnyName,
            output_keys: &["additionalContext"],
            ..BARE
        },
        MessageDisplay => EventTraits {
            field: "delta",
            output_keys: &["displayContent"],
            ..BARE
        },
        Setup => EventTraits {
            field: "trigger",
            matching: OneOf(&["init", "maintenance"]),
            output_keys: &["additionalContext"],
            ..BARE
        },
        PreModelSwitch => EventTraits {
            field: "to_model",
            matching: AnyName,
            blocking: blocking(Cancels, User, "the model stays as it is"),
            decision_form: DecisionForm::Permission,
            notice: Notice::Everywhere,
            output_keys: &["permissionDecision", "permissionDecisionReason"],
            passing: "the model is switched",
            ..BARE
        },
        PostModelSwitch => EventTraits {
            field: "to_model",
            matching: AnyName,
            takes_context: true,
            plain_text: PlainText::Context,
            notice: Notice::Everywhere,
            output_keys: &["additionalContext"],
            ..BARE
        },
        TeammateIdle => EventTraits {
            basis: Basis::Declared,
            field: "teammate_name",
            has_mode: true,
            blocking: blocking(KeepsWorking, FEEDBACK, "the teammate keeps working"),
            notice: Notice::Unknown,
            halt: Halt::EndsTurn,
            ..BARE
        },
        TaskCreated => EventTraits {
            field: "task_subject",
            blocking: blocking(Cancels, FEEDBACK, "the task is not created"),
            ..BARE
        },
        TaskCompleted => EventTraits {
            field: "task_subject",
            blocking: blocking(KeepsWorking, FEEDBACK, "the task stays open"),
            ..BARE
        },
        Elicitation | ElicitationResult => ELICITATION,
        WorktreeCreate => EventTraits {
            field: "name",
            plain_text: PlainText::Verbatim,
            output_keys: &["worktreePath"],
            hands_over: Some("create the worktree and print its path"),
            ..BARE
        },
        // It did not fire for a worktree that the client had made itself.
        WorktreeRemove => EventTraits {
            basis: Basis::Declared,
            field: "worktree_path",
            hands_over: Some("remove the worktree"),
            ..BARE
        },
        FileChanged => EventTraits {
            field: "file_path",
            matching: FileName,
            notice: Notice::InTerminal,
            output_keys: &["watchPaths"],
            ..BARE
        },
        DirectoryAdded => EventTraits {
            basis: Basis::Declared,
            field: "source",
            matching: OneOf(&["slash_command", "register_repo_root"]),
            notice: Notice::Unknown,
            ..BARE
        },
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_an_event_takes_has_a_key_in_its_output() {
        for kind in EventKind::ALL {
            let traits = kind.traits();
            let has_context_key = traits.output_keys.contains(&"additionalContext");
            assert!(has_context_key || !traits.takes_context, "{kind}");

            let decision_key = match traits.decision_form {
                DecisionForm::Block => continue,
                DecisionForm::Permission | DecisionForm::Veto => "permissionDecision",
                DecisionForm::Action => "action",
                DecisionForm::Behavior => "decision",
            };
            assert!(traits.output_keys.contains(&decision_key), "{kind}");
            assert!(traits.blocking.is_some(), "{kind}");
        }
    }
}
