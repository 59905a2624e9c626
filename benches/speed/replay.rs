//! How long it takes to replay rules and scripts.

use std::path::Path;
use std::time::Instant;

use dryhook::base::parallel;
use dryhook::rule::templates;

use crate::project::{self, command, dryhook, ripgrep};
use crate::scratch::{Scratch, finish};
use crate::timing::{Timed, medians, peak_memory_of};

/// By name. Neither ever blocks.
const SCRIPTS: [(&str, &str); 2] = [
    ("sh and grep", "! grep -q 'no such words' || exit 2"),
    (
        "sh and jq",
        "jq -r .tool_input.command | grep -q 'no such words' && exit 2; exit 0",
    ),
];

/// Compares two sets of rules with ripgrep, and with ruleprobe.
pub fn time_rules(sessions: &Path, ruleprobe: Option<&Path>) {
    let mixed = project::with_mixed_rules();
    let library = project::empty();
    // Those with `run` would time the project's tools.
    for template in templates::all()
        .iter()
        .filter(|one| !one.text.contains("\nrun = "))
    {
        project::add_template(&library, template.name);
    }

    let args = format!("replay --json {}", sessions.display());
    let contenders = [
        ripgrep(&mixed, sessions),
        Timed::new(dryhook(&mixed, &args)),
        Timed::new(dryhook(&library, &args)),
    ];
    let [rg, mixed_time, library_time] = medians(7, contenders);

    println!(
        "  {} calls; rg -c {rg:.0} ms",
        count_calls(&mixed, sessions)
    );
    for (name, scratch, time) in [
        ("20 rules", &mixed, mixed_time),
        ("the templates", &library, library_time),
    ] {
        let firings = scratch.run(&args).stdout.lines().count();
        let memory = peak_memory_of(dryhook(scratch, &args));
        println!(
            "  {name}: {time:.0} ms, {:.2} x rg, {memory} MiB, {firings} firings",
            time / rg
        );
    }

    if let Some(ruleprobe) = ruleprobe {
        let args = format!("report --root {}", sessions.display());
        let [time] = medians(1, [Timed::new(command(&mixed, ruleprobe, &args))]);
        println!("  ruleprobe: {time:.0} ms, {:.0} x rg", time / rg);
    }
}

fn count_calls(scratch: &Scratch, sessions: &Path) -> u64 {
    let rows = scratch
        .run(&format!("sessions --json {}", sessions.display()))
        .rows();
    rows.iter().filter_map(|row| row["calls"].as_u64()).sum()
}

/// Compares the replay of a script in the sandbox with starting it bare on the same payloads.
pub fn time_scripts(sessions: &Path) {
    let scratch = project::empty();
    let sessions = sessions.display();
    let all = scratch.run(&format!("payloads {sessions}")).stdout;
    let payloads: Vec<&str> = all
        .lines()
        .filter(|line| line.contains(r#""hook_event_name":"PreToolUse""#))
        .collect();
    let runs = payloads.len();

    for (name, script) in SCRIPTS {
        scratch.write("hook.sh", &format!("#!/bin/sh\n{script}\n"));

        let began = Instant::now();
        parallel::map(&payloads, |payload| {
            finish(command(&scratch, "/bin/sh", "-c ./hook.sh"), payload).exits(0)
        });
        let bare = began.elapsed().as_secs_f64();

        let began = Instant::now();
        scratch
            .run(&format!(
                "replay {sessions} --hook ./hook.sh --on PreToolUse"
            ))
            .exits(0);
        let sandboxed = began.elapsed().as_secs_f64();

        println!(
            "  {name}: {runs} runs, {:.0} a second bare; in the sandbox {:.0}% of that rate",
            runs as f64 / bare,
            100.0 * bare / sandboxed
        );
    }
    time_large_project(&sessions.to_string());
}

/// Each session gets a fresh copy of the project, which a script with few events has to wait for.
fn time_large_project(sessions: &str) {
    for files in [2000, 20_000] {
        let scratch = project::empty();
        for number in 0..files {
            scratch.write(format!("src/{}/{number}.txt", number / 20), "text");
        }
        let args = format!("replay {sessions} --hook true --on Stop");
        let [time] = medians(1, [Timed::new(dryhook(&scratch, &args))]);
        println!("  a script on Stop, in a project of {files} files: {time:.0} ms");
    }
}
