//! How long the other commands take, on small and large input.

use std::path::Path;

use serde_json::json;

use crate::project::{self, dryhook, ripgrep};
use crate::scratch::{SETTINGS, Scratch};
use crate::timing::{Timed, medians};

const ON_SESSIONS: [&str; 7] = [
    "sessions",
    "calls --json",
    "payloads",
    "diff",
    "suggest",
    "drift",
    "fixes rule-00",
];

const INSTRUCTIONS: &str = "\
- Never run `go build`.
- Use `uv`, not `pip`.
- Always run `go test` before committing.
";

pub fn time_all(corpus: &Path) {
    // `suggest` needs instructions to work on, and `diff` needs something installed.
    let scratch = project::with_mixed_rules();
    scratch.write("CLAUDE.md", INSTRUCTIONS);
    scratch.run("export rule-00 --yes").exits(0);

    for command in ON_SESSIONS {
        time_on_sessions(&scratch, command, corpus);
    }
    for hooks in [1, 2000] {
        time_on_settings(&scratch, hooks);
    }
}

fn time_on_sessions(scratch: &Scratch, command: &str, corpus: &Path) {
    let demo = Path::new(env!("CARGO_MANIFEST_DIR")).join("recordings/sessions");
    let contenders = [
        ripgrep(scratch, corpus),
        Timed::new(dryhook(scratch, &format!("{command} {}", demo.display()))),
        Timed::new(dryhook(scratch, &format!("{command} {}", corpus.display()))),
    ];

    let [rg, small, large] = medians(3, contenders);
    println!(
        "  {command:<14} {small:>5.1} ms on the demo, {large:>5.0} ms on the corpus, {:.1} x rg",
        large / rg
    );
}

fn time_on_settings(scratch: &Scratch, hooks: usize) {
    let group = json!({ "matcher": "Bash", "hooks": [{ "type": "command", "command": "true" }] });
    let settings = json!({ "hooks": { "PreToolUse": vec![group; hooks] } });
    scratch.write(SETTINGS, &format!("{settings:#}"));

    let contenders = ["doctor", "export --dry-run"].map(|args| Timed::new(dryhook(scratch, args)));
    let [doctor, export] = medians(5, contenders);
    println!("  {hooks} hooks in the settings: doctor {doctor:.1} ms, export {export:.1} ms");
}
