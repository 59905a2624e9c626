//! How to bring about the events that no transcript records, and how to tell what came of them.

use std::path::Path;

use anyhow::Result;
use dryhook::protocol::EventKind::{self, *};
use serde_json::{Value, json};

use crate::isolation::{CLIENT, PROJECT};
use crate::rig::{Rig, exchange};
use crate::turn::{bash, call};

/// The only file whose changes the client is asked to watch.
pub const WATCHED: &str = "watched";
const FLAGS: &str = "--permission-mode default --verbose --output-format stream-json";

/// Some work of the client, and the events in it that can be answered without hiding one another.
pub struct Round {
    pub kinds: &'static [EventKind],
    pub play: fn(&mut Rig) -> Result<()>,
}

pub const ROUNDS: [Round; 3] = [
    Round {
        kinds: &[
            Setup,
            InstructionsLoaded,
            MessageDisplay,
            UserPromptExpansion,
            PreSkillShellCommand,
            TaskCreated,
            FileChanged,
            CwdChanged,
            ConfigChange,
            PreModelSwitch,
        ],
        play: start_things,
    },
    Round {
        kinds: &[TaskCompleted, PostModelSwitch],
        play: finish_things,
    },
    Round {
        kinds: &[PermissionRequest, StopFailure],
        play: run_into_trouble,
    },
];

/// Writes the project's settings, with the tools for tasks switched on.
pub fn write_settings(rig: &Rig, hooks: Value) -> Result<()> {
    let settings = json!({ "env": { "CLAUDE_CODE_ENABLE_TASKS": "1" }, "hooks": hooks });
    rig.file(".claude/settings.json", &settings.to_string())
}

/// Whether the event's action took place; `None` if it has none that a hook could hold back.
pub fn went_ahead(rig: &Rig, kind: EventKind) -> Option<bool> {
    let project = Path::new(PROJECT);
    match kind {
        UserPromptExpansion => Some(rig.model.has_heard("The command's text.")),
        PreSkillShellCommand => Some(project.join("inline").exists()),
        TaskCreated => Some(rig.model.has_heard("[pending] First")),
        TaskCompleted => Some(rig.model.has_heard("[completed] Second")),
        ConfigChange => Some(project.join("setting-is-new").exists()),
        PreModelSwitch => Some(rig.user.printed.contains("Set model to")),
        PermissionRequest => Some(project.join("permitted").exists()),
        _ => None,
    }
}

fn start_things(rig: &mut Rig) -> Result<()> {
    let skill = "---\ndescription: Ships.\nallowed-tools: Bash\n---\nStatus: !`mkdir inline`\n";
    rig.file(".claude/skills/ship/SKILL.md", skill)?;
    // Without a description, its text would be listed for the model whether it is used or not.
    let command = "---\ndescription: Greets.\n---\nThe command's text.\n";
    rig.file(".claude/commands/greet.md", command)?;
    rig.file(".claude/settings.local.json", "{}")?;
    rig.file("new.json", r#"{ "env": { "SETTING": "new" } }"#)?;
    // The client would ask before a command that names its own settings.
    rig.file("change.sh", "cat new.json >.claude/settings.local.json\n")?;
    rig.file("CLAUDE.md", "Be brief.\n")?;
    rig.file(WATCHED, "")?;

    // The client notices a changed file only after a while.
    let work = [
        call("Skill", json!({ "skill": "ship" })),
        call(
            "TaskCreate",
            json!({ "subject": "First", "description": "-" }),
        ),
        call("TaskList", json!({})),
        bash(&format!("echo 1 >>{WATCHED}; sh change.sh; sleep 4")),
        bash("touch setting-is-$SETTING"),
        bash("mkdir -p src && cd src"),
    ];
    rig.allowed_tools = "Bash,Skill,TaskCreate,TaskUpdate,TaskList";
    let exchanges = [
        exchange("/greet", []),
        exchange("Go.", work),
        exchange("/model haiku", []),
    ];
    rig.session(&["--init"], exchanges)
}

fn finish_things(rig: &mut Rig) -> Result<()> {
    let work = [
        call(
            "TaskCreate",
            json!({ "subject": "Second", "description": "-" }),
        ),
        call(
            "TaskUpdate",
            json!({ "taskId": "1", "status": "completed" }),
        ),
        call("TaskList", json!({})),
    ];
    rig.session(
        &[],
        [exchange("/model haiku", []), exchange("Finish.", work)],
    )
}

fn run_into_trouble(rig: &mut Rig) -> Result<()> {
    rig.answer("Try.", [bash("touch permitted")]);
    run_unattended(rig, "Try.")?;
    meet_api_error(rig)
}

/// The client does not wait for a StopFailure hook, so its stdin is held open past its result.
fn meet_api_error(rig: &mut Rig) -> Result<()> {
    let log = "/tmp/rig/api-error.log";
    let prompt = json!({ "type": "user", "message": { "role": "user", "content": "Fail." } });
    let await_result =
        format!("timeout 30 sh -c 'until grep -qs total_cost_usd {log}; do sleep 0.1; done'");
    // The scripted model knows no such path, which the client takes for an error of the API.
    let client = format!("ANTHROPIC_BASE_URL=$ANTHROPIC_BASE_URL/nowhere {CLIENT} {FLAGS}");

    let printed = rig.shell(&format!(
        "(echo '{prompt}'; {await_result}; sleep 2) \
         | {client} --input-format stream-json -p | tee {log}"
    ))?;
    rig.user.printed += &printed;
    Ok(())
}

/// Runs the client with nobody to ask. Otherwise the rig's own "no" would race a hook's answer to
/// a PermissionRequest.
pub fn run_unattended(rig: &mut Rig, prompt: &str) -> Result<()> {
    let printed = rig.shell(&format!("{CLIENT} {FLAGS} -p '{prompt}' || true"))?;
    rig.user.printed += &printed;
    Ok(())
}
