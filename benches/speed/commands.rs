//! How long the other commands take, on small and large input.

use std::fs::File;
use std::path::Path;
use std::time::SystemTime;

use serde_json::json;

use crate::project::{self, dryhook, ripgrep};
use crate::scratch::{SETTINGS, Scratch};
use crate::timing::{Timed, medians};

const ON_SESSIONS: [&str; 12] = [
    "sessions",
    "calls --json",
    "payloads",
    "activity",
    "status",
    "suggest",
    "diff",
    "drift",
    "overlap",
    "groups rule-00",
    "near rule-00",
    "fixes rule-00",
];
const ON_RULES: [&str; 5] = [
    "test",
    "export --dry-run",
    "export --check",
    "doctor",
    "status",
];

const INSTRUCTIONS: &str = "\
- Never run `go build`.
- Use `uv`, not `pip`.
- Always run `go test` before committing.
";

pub fn time_on_sessions(usual: &Path, large: &Path) {
    // `suggest` needs instructions to work on, and `diff` and `status` need something installed.
    let scratch = project::with_mixed_rules();
    scratch.write("CLAUDE.md", INSTRUCTIONS);
    scratch.run("export rule-00 --yes").exits(0);
    // Otherwise `status` would skip the sessions as older than the export.
    let lock = File::open(scratch.project.join(".claude/dryhook.lock")).unwrap();
    lock.set_modified(SystemTime::UNIX_EPOCH).unwrap();

    let demo = Path::new(env!("CARGO_MANIFEST_DIR")).join("recordings/sessions");
    for command in ON_SESSIONS {
        let [demo, usual, on_large] = [&demo, usual, large]
            .map(|path| Timed::new(dryhook(&scratch, &format!("{command} {}", path.display()))));
        let [rg, demo, usual, large] =
            medians(5, [ripgrep(&scratch, large), demo, usual, on_large]);
        println!(
            "  {command:<14} {demo:>5.1} ms on the demo, {usual:>4.0} ms on one copy, \
             {large:>5.0} ms on the corpus, {:.1} x rg",
            large / rg
        );
    }
}

/// With that many rules, each with ten tests, and as many other hooks in the settings.
pub fn time_on_rules() {
    for count in [20, 200] {
        let scratch = with_rules_and_hooks(count);
        let contenders = ON_RULES.map(|args| Timed::new(dryhook(&scratch, args)));
        let times = ON_RULES.iter().zip(medians(5, contenders));
        let figures = Vec::from_iter(times.map(|(args, time)| format!("{args} {time:.1}")));
        println!("  {count} rules and hooks, in ms: {}", figures.join(", "));
    }
}

fn with_rules_and_hooks(count: usize) -> Scratch {
    let scratch = project::empty();
    let group = json!({ "matcher": "Bash", "hooks": [{ "type": "command", "command": "true" }] });
    let settings = json!({ "hooks": { "PreToolUse": vec![group; count] } });
    scratch.write(SETTINGS, &format!("{settings:#}"));

    for number in 0..count {
        let mut rule = project::blocking(&format!("when.runs = 'make job{number}'"));
        for jobs in 1..=10 {
            rule += &format!("[[test]]\nexpect = 'fire'\ncommand = 'make -j{jobs} job{number}'\n");
        }
        scratch.rule(&format!("rule-{number}"), &rule);
    }
    scratch.export();
    scratch
}
