//! Random sessions and rules, from so few words that they often meet.

use fastrand::Rng;
use serde_json::json;

use crate::scratch::Scratch;
use crate::story::{CallResult, Story};

const FILES: &[&str] = &["a.rs", "b.rs", "c.md"];
const COMMANDS: &[&str] = &[
    "make",
    "ls",
    "make | cat",
    "touch a.rs && make",
    "make && ls",
    "ls; rm b.rs",
];
const RESULTS: &[CallResult] = &[
    CallResult::Ok("ok"),
    CallResult::Ok("bad"),
    CallResult::Error("Exit code 1 bad"),
    CallResult::Error("<tool_use_error>no"),
    CallResult::Error("The user doesn't want to"),
];
/// The last two come from no person, and so start no turn.
const PROMPTS: &[&str] = &[
    "fix it",
    "hello",
    "<task-notification>fix</task-notification>",
    "Stop hook feedback:\nx",
];

const EVENTS: &[&str] = &[
    "PreToolUse",
    "PostToolUse",
    "PostToolBatch",
    "Stop",
    "UserPromptSubmit",
];
const SEEN: &[&str] = &[
    "runs = 'make'",
    "writes = '*.rs'",
    "tool = 'Read'",
    "writes = '*', failed = true",
    "runs = 'make', failed = false",
    "output = 'bad'",
];
const SINCE: &[&str] = &[
    "'session'",
    "'turn'",
    "'fired'",
    "'compaction'",
    "{ runs = 'ls' }",
    "['turn', { writes = '*' }]",
];
const WHEN_WITH_TOOL: &[&str] = &[
    "",
    "when.writes = '*'",
    "when.runs = 'ls'",
    "when.prompt = 'fix'",
];
const WHEN_WITHOUT_TOOL: &[&str] = &["", "when.prompt = 'fix'"];
const ONCE: &[&str] = &[
    "",
    "",
    "once = 'turn'",
    "once = 'compaction'",
    "once = 'session'",
];

pub fn pick<T: Copy>(rng: &mut Rng, from: &[T]) -> T {
    from[rng.usize(..from.len())]
}

/// A valid rule that depends on history.
pub fn rule(rng: &mut Rng, id: usize) -> String {
    let on = pick(rng, EVENTS);
    let has_tool = on.contains("Tool");
    // A reminder is not allowed on Stop.
    let action = if on == "Stop" { "block" } else { "remind" };

    let same_path = has_tool && rng.u8(..4) == 0;
    let calls = pick(rng, SEEN);
    let at_least = rng.u8(1..4);
    let since = pick(rng, SINCE);
    let seen = format!("{calls}, at_least = {at_least}, same_path = {same_path}, since = {since}");

    let when = pick(
        rng,
        if has_tool {
            WHEN_WITH_TOOL
        } else {
            WHEN_WITHOUT_TOOL
        },
    );
    let once = pick(rng, ONCE);
    let table = pick(rng, &["when", "unless"]);
    format!(
        "on = '{on}'\naction = '{action}'\nmessage = 'rule {id}'\n\
         {once}\n{when}\n{table}.seen = {{ {seen} }}\n"
    )
}

pub fn story(rng: &mut Rng, scratch: &Scratch) -> Story {
    let mut story = Story::begin(scratch).prompt("Go.");
    for _ in 0..40 {
        story = continued(rng, story);
    }
    story.say("Done.")
}

/// The story with a new turn, an idle turn, a compaction or, most often, a call.
fn continued(rng: &mut Rng, mut story: Story) -> Story {
    let file = json!({ "file_path": pick(rng, FILES) });
    let result = pick(rng, RESULTS);
    match rng.u8(..12) {
        0 => story.say("Done.").prompt(pick(rng, PROMPTS)),
        1 => story.say("Done.").prompt("fix").say("Done.").prompt("more"),
        2 => {
            let uuid = rng.u64(..).to_string();
            let boundary = json!({ "type": "system", "subtype": "compact_boundary", "uuid": uuid });
            story.records.push(boundary);
            story
        }
        3..6 => story.call_with(pick(rng, &["Edit", "Read"]), file, result),
        _ => story.call_with("Bash", json!({ "command": pick(rng, COMMANDS) }), result),
    }
}
