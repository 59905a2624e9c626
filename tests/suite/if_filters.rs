//! What a handler's `if` was seen to hold on in the real client, beyond `matchers.json`.

use dryhook::protocol::IfFilter;
use serde_json::{Value, json};

use crate::event_of;

const PROJECT: &str = "/tmp/demo/shop";
const FILES: [&str; 5] = [
    "src/a.py",
    "src/deep/b.py",
    "web/src/c.py",
    "top.md",
    "a.py",
];

fn holds(filter: &str, folder: &str, tool: &str, input: &Value) -> bool {
    let payload = json!({
        "hook_event_name": "PreToolUse",
        "cwd": format!("{PROJECT}{folder}"),
        "tool_name": tool,
        "tool_input": input,
    });
    IfFilter(filter.into()).holds(&event_of(&payload.to_string()), PROJECT)
}

/// An `x` for each of the `FILES` on whose Read the filter holds, and a dot for each other.
fn marks(filter: &str, folder: &str) -> String {
    let mut marks = String::new();
    for file in FILES {
        let input = json!({ "file_path": format!("{PROJECT}/{file}") });
        marks.push(if holds(filter, folder, "Read", &input) {
            'x'
        } else {
            '.'
        });
    }
    marks
}

#[test]
fn a_path_starts_at_the_current_folder_and_covers_what_is_below_it() {
    for (pattern, in_project, in_src) in [
        ("src", "xxx..", "....."),
        ("src/", "xxx..", "....."),
        ("./src", "xxx..", "....."),
        ("/src", "xx...", "xx..."),
        ("src/**", "xx...", "....."),
        ("/src/**", "xx...", "xx..."),
        ("./src/**", "xx...", "....."),
        ("src/*", "xx...", "....."),
        ("deep", ".x...", ".x..."),
        ("deep/**", ".....", ".x..."),
        ("src/deep", ".x...", "....."),
        ("a.py", "x...x", "x...."),
        ("./a.py", "x...x", "x...."),
        ("/a.py", "....x", "....x"),
        ("*.py", "xxx.x", "xxx.x"),
        ("**/src/**", "xxx..", "xxx.."),
        ("../top.md", ".....", "....."),
        ("top.md", "...x.", "....."),
        ("a.py/", ".....", "....."),
        ("//tmp/demo/shop/src", "xx...", "xx..."),
        ("~/x", ".....", "....."),
        ("**", "xxxxx", "xxxxx"),
        ("shop", ".....", "....."),
        ("src/*.py", "x....", "....."),
        ("/tmp/demo/shop/src/**", ".....", "....."),
        ("*/a.py", "x...x", "x...x"),
        ("*shop*", "xxxxx", "xxxxx"),
        ("*SHOP*", ".....", "....."),
        ("s*", "xxx..", "....."),
        ("?.py", "xxx.x", "xx..."),
        ("[ab].py", "xx..x", "xx..."),
        ("**/src", "xxx..", "....."),
        ("*rc", "xxx..", "....."),
        ("src/deep/", ".x...", "....."),
        ("SRC", "xxx..", "....."),
        ("**/a.py", "x...x", "x...x"),
        ("*src/a.py", "x....", "x...."),
        (".", ".....", "....."),
        ("./", ".....", "....."),
        ("./**", "xxxxx", "xx..."),
        ("/**", "xxxxx", "xxxxx"),
        ("//**", "xxxxx", "xxxxx"),
        ("//**/a.py", "x...x", "x...x"),
        ("!top.md", ".....", "....."),
    ] {
        let filter = format!("Read({pattern})");
        assert_eq!(marks(&filter, ""), in_project, "{filter}");
        assert_eq!(marks(&filter, "/src"), in_src, "{filter} after a cd");
    }
}

/// On a call of the tool, each of the first filters holds, and none of the second.
#[track_caller]
fn check(tool: &str, input: Value, holding: &[&str], failing: &[&str]) {
    for filter in holding {
        assert!(holds(filter, "", tool, &input), "{filter} fails");
    }
    for filter in failing {
        assert!(!holds(filter, "", tool, &input), "{filter} holds");
    }
}

#[test]
fn a_search_is_matched_by_what_it_looks_for() {
    let grep = json!({ "pattern": "TODO", "path": "src", "glob": "*.py" });
    let holding = ["Grep(TODO)", "Grep(T*O)", "Grep(TODO *)"];
    let failing = [
        "Grep(todo)",
        "Grep(TOD?)",
        "Grep(TODO:*)",
        "Grep(src)",
        "Grep(*.py)",
    ];
    check("Grep", grep, &holding, &failing);

    let glob = json!({ "pattern": "*.py", "path": "src" });
    check(
        "Glob",
        glob,
        &["Glob(*.py)"],
        &["Glob(src/**)", "Glob(**/*.py)"],
    );
    let glob = json!({ "pattern": "src/*.py" });
    check(
        "Glob",
        glob,
        &["Glob(*.py)", "Glob(src/**)"],
        &["Glob(src)"],
    );
}

#[test]
fn a_monitor_passes_for_bash() {
    let holding = ["Monitor", "Monitor(mkdir *)", "Bash", "Bash(mkdir *)"];
    let failing = ["Monitor(git *)", "Bash(git *)"];
    check(
        "Monitor",
        json!({ "command": "mkdir d" }),
        &holding,
        &failing,
    );
    check(
        "Bash",
        json!({ "command": "mkdir d" }),
        &["Bash"],
        &["Monitor"],
    );
}

#[test]
fn a_pattern_that_can_never_hold_is_known_as_such() {
    for (filter, is_dead) in [
        ("Agent(Explore)", true),
        ("Agent(*)", false),
        ("Read(a)", false),
    ] {
        assert_eq!(
            IfFilter(filter.into()).has_dead_pattern(),
            is_dead,
            "{filter}"
        );
    }
}

#[test]
fn on_other_tools_a_pattern_never_holds() {
    let agent = json!({ "subagent_type": "Explore" });
    check(
        "Agent",
        agent,
        &["Agent", "Task", "Agent(*)"],
        &["Agent(Explore)", "Agent(**)"],
    );
    check(
        "Skill",
        json!({ "skill": "hi" }),
        &["Skill(*)"],
        &["Skill(hi)", "Skill(h*)"],
    );

    let fetch = json!({ "url": "http://localhost:1/a" });
    check(
        "WebFetch",
        fetch,
        &["WebFetch"],
        &["WebFetch(domain:localhost)"],
    );

    let holding = ["mcp__stock__look", "mcp__stock__look(*)"];
    let failing = ["mcp__stock", "mcp__stock__*", "mcp__stock__look(x)"];
    check(
        "mcp__stock__look",
        json!({ "command": "x" }),
        &holding,
        &failing,
    );
}
