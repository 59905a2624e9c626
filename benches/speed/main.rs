//! Every figure of docs/performance.md, as ratios in one run.

mod corpus;
#[allow(dead_code)]
#[path = "../../tests/support/pty.rs"]
mod pty;
#[allow(dead_code)]
#[path = "../../tests/support/scratch.rs"]
mod scratch;
mod timing;

use std::path::{Path, PathBuf};
use std::time::Instant;

use anyhow::Result;
use clap::Parser;
use dryhook::base::{files, parallel};
use serde_json::json;

use corpus::{Corpus, add_mixed_rules};
use pty::Pty;
use scratch::{Scratch, finish};
use timing::{Timed, median, medians};

const MB: u64 = 1_000_000;

#[derive(Parser)]
struct Args {
    /// A folder of transcripts to make the corpus from
    transcripts: PathBuf,
    /// The parts to run
    #[arg(
        long,
        value_delimiter = ',',
        default_value = "hook,history,replay,scripts,commands,tui,huge"
    )]
    only: Vec<String>,
    /// The binary of rippy 0.2.6
    #[arg(long)]
    rippy: Option<PathBuf>,
    /// The binary of ruleprobe 0.2.0
    #[arg(long)]
    ruleprobe: Option<PathBuf>,
    /// Cargo passes this
    #[arg(long, hide = true)]
    bench: bool,
}

fn scratch() -> Scratch {
    Scratch::with_binary(env!("CARGO_BIN_EXE_dryhook").as_ref())
}

fn timed(scratch: &Scratch, program: impl AsRef<Path>, args: &str, stdin: Option<&Path>) -> Timed {
    let mut command = scratch.command(program.as_ref());
    command
        .args(shlex::split(args).unwrap())
        .env("CLAUDE_PROJECT_DIR", &scratch.project);
    Timed {
        command,
        stdin: stdin.map(Into::into),
    }
}

fn rg(scratch: &Scratch, folder: &Path) -> Timed {
    timed(
        scratch,
        files::on_path("rg").expect("ripgrep is the yardstick; install it"),
        &format!("-c tool_use {}", folder.display()),
        None,
    )
}

fn main() -> Result<()> {
    let args = Args::parse();
    let (corpus, folder) = (
        Corpus::new(&args.transcripts.canonicalize()?)?,
        tempfile::tempdir()?,
    );
    let copies = &folder.path().join("copies");
    for part in &args.only {
        println!("\n{part}");
        match part.as_str() {
            "hook" => hook(args.rippy.as_deref()),
            "history" => history(),
            "replay" => corpus
                .grow(copies, 400 * MB)
                .map(|()| replay(copies, args.ruleprobe.as_deref()))?,
            "scripts" => scripts(&args.transcripts.canonicalize()?),
            "commands" => corpus.grow(copies, 400 * MB).map(|()| commands(copies))?,
            "tui" => tui(&corpus, folder.path())?,
            "huge" => corpus
                .grow(copies, 4000 * MB)
                .map(|()| replay(copies, None))?,
            other => anyhow::bail!("there is no part `{other}`"),
        }
    }
    Ok(())
}

fn bash_payload(scratch: &Scratch, event: &str, id: usize, command: &str) -> String {
    scratch.payload(
        event,
        json!({ "tool_name": "Bash", "tool_use_id": format!("toolu_{id}"), "tool_input": { "command": command } }),
    )
}

fn hook(rippy: Option<&Path>) {
    let scratch = &scratch();
    add_mixed_rules(scratch);
    scratch.run("export --yes").exits(0);
    let rule = "[[rules]]\naction = \"deny\"\ncommand = \"go\"\nsubcommand = \"build\"\nmessage = \"Use make build.\"\n";
    scratch.write("../home/.rippy/config.toml", rule);
    for command in [
        "git status && cargo test 2>&1 | tail -5",
        "cd api && go build -o shop .",
        "chmod -R 777 data",
    ] {
        let payload = bash_payload(scratch, "PreToolUse", 0, command);
        let stdin = Some(scratch.write("payload.json", &payload));
        let exported = Timed {
            command: scratch.exported("PreToolUse"),
            stdin: stdin.clone(),
        };
        let mut all = vec![
            timed(scratch, "/bin/true", "", None),
            timed(scratch, &scratch.binary, "hook", stdin.as_deref()),
            exported,
        ];
        all.extend(rippy.map(|rippy| timed(scratch, rippy, "--mode claude", stdin.as_deref())));
        all.extend(rippy.map(|rippy| {
            timed(
                scratch,
                "/bin/sh",
                &format!("-c 'exec {} --mode claude'", rippy.display()),
                stdin.as_deref(),
            )
        }));
        let times = medians(500, all);
        let verdict = if finish(scratch.exported("PreToolUse"), &payload)
            .stdout
            .contains("deny")
        {
            "block"
        } else {
            "pass"
        };
        print!(
            "  {verdict:<5} `{command}`: {:.2} ms, {:.2} x /bin/true; through sh {:.2} x",
            times[1],
            times[1] / times[0],
            times[2] / times[0]
        );
        match times[..] {
            [_, own, own_in_sh, peer, peer_in_sh] => {
                println!(
                    "; {:.2} x rippy ({peer:.2} ms), both through sh {:.2} x",
                    own / peer,
                    own_in_sh / peer_in_sh
                )
            }
            _ => println!(),
        }
    }
}

fn history() {
    let sessions = [10, 10_000].map(|calls| {
        let scratch = scratch();
        add_mixed_rules(&scratch);
        for template in ["test-after-edit", "search-before-fetch", "delegate-before-finishing", "two-failed-edits"] {
            scratch.run(&format!("new {template} --from {template}")).exits(0);
        }
        scratch.rule("read-first", "on = 'PreToolUse'\ntool = 'Edit'\naction = 'block'\nmessage = 'No.'\nunless.seen = { reads = '*', same_path = true }");
        scratch.run("export --yes --min-client 2.1.300").exits(0);
        for id in 0..calls {
            let hook = timed(&scratch, &scratch.binary, "hook", None).command;
            finish(hook, &bash_payload(&scratch, "PostToolUse", id, &format!("cat src/file{}.rs", id % 1000))).exits(0);
        }
        scratch
    });
    for event in ["PreToolUse", "PostToolUse"] {
        // Each round is a new call, so that a PostToolUse has something to write.
        let rounds = (0..500).map(|round| {
            sessions.each_ref().map(|scratch| {
                let stdin = scratch.project.join("payload.json");
                std::fs::write(
                    &stdin,
                    bash_payload(scratch, event, 20_000 + round, "cat src/file1.rs"),
                )
                .unwrap();
                timed(scratch, &scratch.binary, "hook", Some(&stdin)).once()
            })
        });
        let (early, late): (Vec<_>, Vec<_>) = rounds.map(|[early, late]| (early, late)).unzip();
        let (early, late) = (median(early), median(late));
        println!(
            "  {event}: {early:.2} ms at call 10, {late:.2} ms at call 10,000 (1,000 files): {:.2} x",
            late / early
        );
    }
}

fn replay(folder: &Path, ruleprobe: Option<&Path>) {
    let (mixed, library) = (&scratch(), &scratch());
    add_mixed_rules(mixed);
    dryhook::rule::templates::all().iter().for_each(|template| {
        drop(
            library
                .run(&format!("new {0} --from {0}", template.name))
                .exits(0),
        )
    });
    let args = format!("replay --json {}", folder.display());
    let own = |scratch: &Scratch| timed(scratch, &scratch.binary, &args, None);
    let times = medians(7, vec![rg(mixed, folder), own(mixed), own(library)]);
    let calls = mixed
        .run(&format!("sessions --json {}", folder.display()))
        .rows()
        .iter()
        .filter_map(|row| row["calls"].as_u64())
        .sum::<u64>();
    println!("  {calls} calls; rg -c {:.0} ms", times[0]);
    for (name, scratch, time) in [
        ("20 rules", mixed, times[1]),
        ("the templates", library, times[2]),
    ] {
        let (firings, memory) = (
            scratch.run(&args).stdout.lines().count(),
            timing::peak_memory_of(own(scratch).command),
        );
        println!(
            "  {name}: {time:.0} ms, {:.2} x rg, {memory} MiB, {firings} firings",
            time / times[0]
        );
    }
    if let Some(ruleprobe) = ruleprobe {
        let time = medians(
            1,
            vec![timed(
                mixed,
                ruleprobe,
                &format!("report --root {}", folder.display()),
                None,
            )],
        )[0];
        println!("  ruleprobe: {time:.0} ms, {:.0} x rg", time / times[0]);
    }
}

fn scripts(folder: &Path) {
    let scratch = &scratch();
    let payloads = scratch
        .run(&format!("payloads {}", folder.display()))
        .stdout;
    let payloads: Vec<&str> = payloads
        .lines()
        .filter(|line| line.contains("\"hook_event_name\":\"PreToolUse\""))
        .collect();
    for (name, script) in [
        ("sh and grep", "! grep -q 'no such words' || exit 2"),
        (
            "sh and jq",
            "jq -r .tool_input.command | grep -q 'no such words' && exit 2; exit 0",
        ),
    ] {
        scratch.write("hook.sh", &format!("#!/bin/sh\n{script}\n"));
        let began = Instant::now();
        parallel::map(&payloads, |payload| {
            finish(
                timed(scratch, "/bin/sh", "-c ./hook.sh", None).command,
                payload,
            )
            .exits(0)
        });
        let bare = began.elapsed().as_secs_f64();
        let began = Instant::now();
        scratch
            .run(&format!(
                "replay {} --hook ./hook.sh --on PreToolUse",
                folder.display()
            ))
            .exits(0);
        let runs = payloads.len();
        println!(
            "  {name}: {runs} runs, {:.0} a second bare; in the sandbox {:.0}% of that rate",
            runs as f64 / bare,
            100.0 * bare / began.elapsed().as_secs_f64()
        );
    }
}

fn commands(large: &Path) {
    let scratch = &scratch();
    add_mixed_rules(scratch);
    scratch.write(
        "CLAUDE.md",
        "- Never run `go build`.\n- Use `uv`, not `pip`.\n- Always run `go test` before committing.\n",
    );
    scratch.run("export rule-00 --yes").exits(0);
    let small = Path::new(env!("CARGO_MANIFEST_DIR")).join("recordings/sessions");
    for command in [
        "sessions",
        "calls --json",
        "payloads",
        "diff",
        "suggest",
        "drift",
        "fixes rule-00",
    ] {
        let own = |folder: &Path| {
            timed(
                scratch,
                &scratch.binary,
                &format!("{command} {}", folder.display()),
                None,
            )
        };
        let times = medians(3, vec![rg(scratch, large), own(&small), own(large)]);
        println!(
            "  {command:<14} {:>5.1} ms on the demo, {:>5.0} ms on the corpus, {:.1} x rg",
            times[1],
            times[2],
            times[2] / times[0]
        );
    }
    let group = json!({ "matcher": "Bash", "hooks": [{ "type": "command", "command": "true" }] });
    for hooks in [1, 2000] {
        scratch.write(
            ".claude/settings.json",
            &format!(
                "{:#}",
                json!({ "hooks": { "PreToolUse": vec![&group; hooks] } })
            ),
        );
        let times = medians(
            5,
            ["doctor", "export --dry-run"]
                .map(|command| timed(scratch, &scratch.binary, command, None))
                .into(),
        );
        println!(
            "  {hooks} hooks in the settings: doctor {:.1} ms, export {:.1} ms",
            times[0], times[1]
        );
    }
}

fn tui(corpus: &Corpus, folder: &Path) -> Result<()> {
    let (scratch, many, one) = (&scratch(), folder.join("copies"), folder.join("one.jsonl"));
    corpus.grow(&many, 1050 * MB)?;
    corpus.one_session(&one, 1000 * MB)?;
    add_mixed_rules(scratch);
    let start = |args: &str| Pty::start(scratch, args, (120, 32), &[]);
    let first_frame = |args: &str| {
        let once = |_| {
            let began = Instant::now();
            let mut pty = start(args);
            pty.sees("dryhook ›");
            began.elapsed()
        };
        median((0..15).map(once).collect())
    };
    let demo = first_frame("demo");
    for (name, path) in [("one session", &one), ("many sessions", &many)] {
        let (args, began) = (path.display().to_string(), Instant::now());
        let mut pty = start(&args);
        if path == &many {
            pty.sees("All sessions").loses("reading").press("\r");
        }
        pty.sees("✓ valid").sees(" block ");
        let (loaded, memory) = (
            began.elapsed().as_secs_f64(),
            pty.child
                .process_id()
                .and_then(timing::peak_memory)
                .unwrap_or(0),
        );
        for (rule, line, keys) in [
            (
                "runs",
                "when.runs = 'go build'",
                "e\x1b[B\x1b[B\x1b[B\x1b[F\x1b[D",
            ),
            (
                "a regex",
                "when.command = '\\bgit\\s+stash'",
                "\x1b[27ullllllllllllllle\x1b[B\x1b[B\x1b[B\x1b[F\x1b[D",
            ),
        ] {
            pty.press(keys).sees(line).sees("Esc leave").sees("✓ valid");
            // Taking the letter back returns to the saved rule, whose verdicts are known, so only typing it is timed.
            let keystroke = |_| {
                let began = Instant::now();
                pty.press("x").sees("released");
                let time = began.elapsed();
                pty.press("\x7f").loses("released");
                time
            };
            let time = median((0..15).map(keystroke).collect());
            let pass = medians(3, vec![rg(scratch, path)])[0];
            println!(
                "  {name}, typing in {rule}: {time:.1} ms to new verdicts, {:.2} x rg ({pass:.0} ms)",
                time / pass
            );
        }
        drop(pty);
        let frame = first_frame(&args);
        println!(
            "  {name}: first frame {frame:.1} ms, {:.2} x the demo's; verdicts after {loaded:.1} s; {memory} MiB",
            frame / demo
        );
    }
    Ok(())
}
