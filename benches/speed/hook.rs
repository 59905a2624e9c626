//! How long the installed hook takes to answer.

use std::fs;
use std::path::Path;
use std::time::Duration;

use crate::project::{self, bash_payload, command, dryhook};
use crate::scratch::{Scratch, finish};
use crate::timing::{Timed, median, medians};

const ROUNDS: usize = 500;

/// The first of dryhook's twenty rules, for rippy.
const RIPPY_CONFIG: &str = r#"[[rules]]
action = "deny"
command = "go"
subcommand = "build"
message = "Use make build."
"#;

/// A pass, a block by `runs`, and a block by a regex.
const COMMANDS: [&str; 3] = [
    "git status && cargo test 2>&1 | tail -5",
    "cd api && go build -o shop .",
    "chmod -R 777 data",
];

/// Compares the hook with a process that does nothing, and with rippy.
pub fn time_answers(rippy: Option<&Path>) {
    let scratch = project::with_mixed_rules();
    scratch.export();
    scratch.write("../home/.rippy/config.toml", RIPPY_CONFIG);

    for line in COMMANDS {
        time_answer(&scratch, line, rippy);
    }
}

fn time_answer(scratch: &Scratch, line: &str, rippy: Option<&Path>) {
    let payload = bash_payload(scratch, "PreToolUse", 0, line);
    let stdin = scratch.write("payload.json", &payload);
    let reply = finish(scratch.exported("PreToolUse"), &payload).stdout;
    let verdict = if reply.contains("deny") {
        "block"
    } else {
        "pass"
    };

    let idle = Timed::new(command(scratch, "/bin/true", ""));
    let own = Timed::reading(dryhook(scratch, "hook"), &stdin);
    let own_in_sh = Timed::reading(scratch.exported("PreToolUse"), &stdin);
    let figures = match rippy {
        None => beside_idle(medians(ROUNDS, [idle, own, own_in_sh])),
        Some(rippy) => {
            let exec = format!("-c 'exec {} --mode claude'", rippy.display());
            let peer = Timed::reading(command(scratch, rippy, "--mode claude"), &stdin);
            let peer_in_sh = Timed::reading(command(scratch, "/bin/sh", &exec), &stdin);
            beside_rippy(medians(ROUNDS, [idle, own, own_in_sh, peer, peer_in_sh]))
        }
    };
    println!("  {verdict:<5} `{line}`: {figures}");
}

fn beside_idle([idle, own, own_in_sh]: [f64; 3]) -> String {
    format!(
        "{own:.2} ms, {:.2} x /bin/true; through sh {:.2} x",
        own / idle,
        own_in_sh / idle
    )
}

fn beside_rippy([idle, own, own_in_sh, peer, peer_in_sh]: [f64; 5]) -> String {
    format!(
        "{}; {:.2} x rippy ({peer:.2} ms), both through sh {:.2} x",
        beside_idle([idle, own, own_in_sh]),
        own / peer,
        own_in_sh / peer_in_sh
    )
}

/// Compares the hook early and late in a session, with rules that read history.
pub fn time_long_history() {
    let short = session_after(10);
    let long = session_after(10_000);

    for event in ["PreToolUse", "PostToolUse"] {
        let mut early = Vec::new();
        let mut late = Vec::new();
        // Each round is a new call, so that a PostToolUse has something to write.
        for call in 20_000..20_000 + ROUNDS {
            early.push(time_call(&short, event, call));
            late.push(time_call(&long, event, call));
        }

        let early = median(early);
        let late = median(late);
        println!(
            "  {event}: {early:.2} ms at call 10, {late:.2} ms at call 10,000 (1,000 files): \
             {:.2} x",
            late / early
        );
    }
}

/// A project whose hook has seen this many calls, which read up to 1,000 files.
fn session_after(calls: usize) -> Scratch {
    let scratch = project::with_mixed_rules();
    for template in [
        "test-after-edit",
        "search-before-fetch",
        "delegate-before-finishing",
        "two-failed-edits",
    ] {
        project::add_template(&scratch, template);
    }
    // With `same_path`, the memory grows by an entry for each file.
    let read_first = "tool = 'Edit'\nunless.seen = { reads = '*', same_path = true }";
    scratch.rule("read-first", &project::blocking(read_first));
    scratch.run("export --yes --min-client 2.1.300").exits(0);

    for call in 0..calls {
        let read = format!("cat src/file{}.rs", call % 1000);
        let payload = bash_payload(&scratch, "PostToolUse", call, &read);
        finish(dryhook(&scratch, "hook"), &payload).exits(0);
    }
    scratch
}

fn time_call(scratch: &Scratch, event: &str, call: usize) -> Duration {
    let stdin = scratch.project.join("payload.json");
    fs::write(
        &stdin,
        bash_payload(scratch, event, call, "cat src/file1.rs"),
    )
    .unwrap();
    Timed::reading(dryhook(scratch, "hook"), &stdin).once()
}
