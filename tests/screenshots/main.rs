//! Rebuilds `screenshots/` by driving the real binary through the demo.

mod picture;
#[allow(dead_code)]
#[path = "../support/pty.rs"]
mod pty;
#[allow(dead_code)]
#[path = "../support/scratch.rs"]
mod scratch;

use std::path::Path;
use std::time::Duration;
use std::{env, fs, thread};

use anyhow::{Context, Result};

use pty::Pty;
use scratch::Scratch;

const DOWN_TO_SKIP_IDLE: &str = "e\x1b[B\x1b[B\x1b[B\x1b[B\x1b[B\x1b[F";
const ESCAPE: &str = "\x1b[27u";
/// Colours and details arrive a moment after the text that is waited for.
const SETTLE: Duration = Duration::from_millis(400);

/// Keys, the text that they lead to, the hundredths of a second that the animation rests there, and a still's name.
const STEPS: &[(&str, &str, u16, Option<&str>)] = &[
    ("", "blocks 3 stops in a row", 400, Some("greeting-before")),
    (DOWN_TO_SKIP_IDLE, "Esc leave", 100, None),
    ("\x7f\x7f\x7f\x7f\x7f", "stale", 50, None),
    ("tr", "stale", 30, None),
    ("ue", "Why this stop passes", 350, Some("greeting-after")),
    (ESCAPE, "-2 released", 30, None),
    ("x", "exec dryhook hook", 350, Some("export")),
    ("y", "Exported.", 150, None),
    ("lln", "no-go-build.toml", 300, Some("main")),
    ("F", "use `runs`", 300, Some("fixes")),
    ("\r", "+1 caught", 350, None),
];

fn main() -> Result<()> {
    // Examples are built one folder below the binary.
    let binary = env::current_exe()?
        .ancestors()
        .nth(2)
        .context("no target folder")?
        .join("dryhook");
    let (scratch, folder) = (
        Scratch::with_binary(&binary),
        Path::new(env!("CARGO_MANIFEST_DIR")).join("screenshots"),
    );
    fs::create_dir_all(&folder)?;
    let mut pty = Pty::start(&scratch, "demo --theme dark", (120, 32), &[]);
    let mut frames = Vec::new();
    for (keys, text, rest, name) in STEPS {
        pty.press(keys).sees(text);
        thread::sleep(SETTLE);
        let path = name.map_or(scratch.home.join("frame.png"), |name| {
            folder.join(format!("{name}.png"))
        });
        picture::still(&pty.look(|shown| shown.parser.screen().clone()), &path)?;
        frames.push((fs::read(path)?, *rest));
    }
    picture::animation(&frames, &folder.join("demo.gif"))
}
