//! How soon the TUI shows its first frame, its first verdicts, and new verdicts after a keystroke.

use std::path::Path;
use std::time::Instant;

use anyhow::Result;

use crate::corpus::{Corpus, MB};
use crate::project::{self, ripgrep};
use crate::pty::Pty;
use crate::scratch::Scratch;
use crate::timing::{median, medians, peak_memory};

const ROUNDS: usize = 15;
const TEST_COUNTS: [usize; 2] = [50, 5000];

/// Opens the editor, and puts the cursor before the closing quote on the rule's fourth line.
const INTO_THE_CONDITION: &str = "e\x1b[B\x1b[B\x1b[B\x1b[F\x1b[D";
const BACKSPACE: &str = "\x7f";

/// A rule to type in.
struct TypingSpot {
    name: &'static str,
    /// The keys that select the rule, from the spot before it.
    keys: &'static str,
    condition: &'static str,
}

const TYPING_SPOTS: [TypingSpot; 2] = [
    TypingSpot {
        name: "runs",
        keys: "",
        condition: "when.runs = 'go build'",
    },
    TypingSpot {
        name: "a regex",
        // Esc, and fifteen rules to the right.
        keys: "\x1b[27ulllllllllllllll",
        condition: r"when.command = '\bgit\s+stash'",
    },
];

/// Rules that need more of a call than the twenty do. The text of a write is read from disk.
const FILE_SPOTS: [TypingSpot; 2] = [
    TypingSpot {
        name: "a glob",
        keys: "",
        condition: "when.writes = '*.go'",
    },
    TypingSpot {
        name: "content",
        keys: "\x1b[27ul",
        condition: "when.content = 'TODO'",
    },
];

pub fn time_all(corpus: &Corpus) -> Result<()> {
    for tests in TEST_COUNTS {
        time_rule_with_tests(tests);
    }

    let many = corpus.many_sessions(1050 * MB)?;
    let one = corpus.one_session(1000 * MB)?;
    let scratch = project::with_mixed_rules();
    let on_files = project::empty();
    for (number, spot) in FILE_SPOTS.iter().enumerate() {
        on_files.rule(
            &format!("rule-{number}"),
            &project::blocking(spot.condition),
        );
    }
    let demo_frame = time_first_frame(&scratch, "demo");

    for (name, path) in [("one session", &one), ("many sessions", &many)] {
        let began = Instant::now();
        let pty = open(&scratch, path);
        let loaded = began.elapsed().as_secs_f64();
        let memory = pty.child.process_id().and_then(peak_memory).unwrap_or(0);

        time_typing(pty, &TYPING_SPOTS, &scratch, name, path);
        time_typing(open(&on_files, path), &FILE_SPOTS, &scratch, name, path);

        let frame = time_first_frame(&scratch, &path.display().to_string());
        println!(
            "  {name}: first frame {frame:.1} ms, {:.2} x the demo's; \
             verdicts after {loaded:.1} s; {memory} MiB",
            frame / demo_frame
        );
    }
    Ok(())
}

/// It ends the TUI, which must not share the machine with what is timed next.
fn time_typing(mut pty: Pty, spots: &[TypingSpot], scratch: &Scratch, name: &str, path: &Path) {
    for spot in spots {
        let time = time_keystroke(&mut pty, spot);
        let [rg] = medians(3, [ripgrep(scratch, path)]);
        println!(
            "  {name}, typing in {}: {time:.1} ms to new verdicts, {:.2} x rg ({rg:.0} ms)",
            spot.name,
            time / rg
        );
    }
}

/// Types in a rule with that many tests, beside a session that takes no time to replay.
fn time_rule_with_tests(tests: usize) {
    let mut rule = "on = 'PreToolUse'\naction = 'block'\nmessage = 'No.'\n".to_owned();
    rule += TYPING_SPOTS[0].condition;
    for number in 0..tests {
        rule += &format!("\n\n[[test]]\ncommand = 'go build ./cmd/{number}'\nexpect = 'fire'");
    }
    let scratch = project::empty();
    scratch.rule("rule", &rule);
    let prompt =
        r#"{"type":"user","uuid":"1","sessionId":"1","cwd":"/shop","message":{"content":"Hi"}}"#;
    let session = scratch.write("session.jsonl", prompt);

    let all_pass = format!("tests {tests}/{tests} pass");
    let all_fail = format!("tests 0/{tests} pass");
    let mut pty = start(&scratch, &session.display().to_string());
    pty.sees(&all_pass)
        .press(INTO_THE_CONDITION)
        .sees("Esc leave");

    let mut echoes = Vec::new();
    let mut verdicts = Vec::new();
    for _ in 0..ROUNDS {
        let began = Instant::now();
        pty.press("x").sees("buildx");
        echoes.push(began.elapsed());
        pty.sees(&all_fail);
        verdicts.push(began.elapsed());
        pty.press(BACKSPACE).sees(&all_pass);
    }
    println!(
        "  a rule with {tests} tests: {:.1} ms to the key's echo, {:.1} ms to new verdicts",
        median(echoes),
        median(verdicts)
    );
}

fn start(scratch: &Scratch, args: &str) -> Pty {
    Pty::start(scratch, args, (120, 32), &[])
}

/// Starts the TUI, and waits until it shows verdicts for everything at the path.
pub fn open(scratch: &Scratch, path: &Path) -> Pty {
    let mut pty = start(scratch, &path.display().to_string());
    // A folder opens in the picker, whose first row is all of its sessions.
    if path.is_dir() {
        pty.sees("All sessions").loses("reading").press("\r");
    }
    pty.sees("✓ valid").sees(" block ");
    pty
}

fn time_first_frame(scratch: &Scratch, args: &str) -> f64 {
    let mut times = Vec::new();
    for _ in 0..ROUNDS {
        let began = Instant::now();
        let mut pty = start(scratch, args);
        pty.sees("dryhook ›");
        times.push(began.elapsed());
    }
    median(times)
}

fn time_keystroke(pty: &mut Pty, spot: &TypingSpot) -> f64 {
    pty.press(&format!("{}{INTO_THE_CONDITION}", spot.keys));
    pty.sees(spot.condition).sees("Esc leave").sees("✓ valid");

    let mut times = Vec::new();
    for _ in 0..ROUNDS {
        let began = Instant::now();
        pty.press("x").sees("released");
        times.push(began.elapsed());

        // Taking the letter back is not timed: the verdicts of the saved rule are known.
        pty.press(BACKSPACE).loses("released");
    }
    median(times)
}
