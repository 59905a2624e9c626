//! Rebuilds `screenshots/` by driving the real binary through the demo.

mod picture;
#[allow(dead_code)]
#[path = "../support/pty.rs"]
mod pty;
#[allow(dead_code)]
#[path = "../support/scratch.rs"]
mod scratch;

use std::path::{Path, PathBuf};
use std::time::Duration;
use std::{env, fs, thread};

use anyhow::{Context, Result};

use picture::AnimationFrame;
use pty::Pty;
use scratch::Scratch;

/// Opens the editor, goes five rows down and to the end of that line.
const EDIT_SKIP_IDLE: &str = "e\x1b[B\x1b[B\x1b[B\x1b[B\x1b[B\x1b[F";
const ERASE_FALSE: &str = "\x7f\x7f\x7f\x7f\x7f";
const ESCAPE: &str = "\x1b[27u";
/// Colours and details arrive a moment after the text that is waited for.
const SETTLE: Duration = Duration::from_millis(400);

const SHOTS: &[Shot] = &[
    Shot::new("", "blocks 3 stops in a row", 400).kept_as("greeting-before"),
    Shot::new(EDIT_SKIP_IDLE, "Esc leave", 100),
    Shot::new(ERASE_FALSE, "stale", 50),
    Shot::new("tr", "stale", 30),
    Shot::new("ue", "Why this stop passes", 350).kept_as("greeting-after"),
    Shot::new(ESCAPE, "-2 released", 30),
    Shot::new("x", "dryhook hook; exit 0", 350).kept_as("export"),
    Shot::new("y", "Exported.", 150),
    Shot::new("lln", "no-go-build.toml", 300).kept_as("main"),
    Shot::new("F", "use `runs`", 300).kept_as("fixes"),
    Shot::new("\r", "+1 caught", 350),
    Shot::new("hhi", "What your hooks did", 250),
    Shot::new("j", "not found", 300).kept_as("activity"),
    Shot::new("j", "got round 1 of 1", 250),
    Shot::new("b", "hook blocks", 100),
    Shot::new("A", "Separate flags", 50),
    Shot::new("jj", "What led to", 200),
    Shot::new("kk", "J jumps to how", 500).kept_as("story"),
];

/// One frame of the animation, and how to get there from the one before.
struct Shot {
    keys: &'static str,
    /// A text that the keys bring to the screen.
    landmark: &'static str,
    /// How long the animation rests on it.
    centiseconds: u16,
    /// Its name, if it is also kept as a picture of its own.
    still: Option<&'static str>,
}

impl Shot {
    const fn new(keys: &'static str, landmark: &'static str, centiseconds: u16) -> Self {
        Self {
            keys,
            landmark,
            centiseconds,
            still: None,
        }
    }

    const fn kept_as(self, name: &'static str) -> Self {
        Self {
            still: Some(name),
            ..self
        }
    }
}

fn main() -> Result<()> {
    let scratch = Scratch::with_binary(&built_binary()?);
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("screenshots");
    fs::create_dir_all(&folder)?;

    let mut pty = Pty::start(&scratch, "demo --theme dark", (120, 32), &[]);
    let mut frames = Vec::new();
    for shot in SHOTS {
        pty.press(shot.keys).sees(shot.landmark);
        thread::sleep(SETTLE);
        let screen = pty.look(|shown| shown.parser.screen().clone());

        let path = match shot.still {
            Some(name) => folder.join(format!("{name}.png")),
            None => scratch.home.join("frame.png"),
        };
        picture::write_still(&screen, &path)?;
        frames.push(AnimationFrame {
            png: fs::read(path)?,
            centiseconds: shot.centiseconds,
        });
    }

    picture::write_animation(&frames, &folder.join("demo.gif"))
}

/// Cargo tells an example nothing of the binary, but builds it one folder above the examples.
fn built_binary() -> Result<PathBuf> {
    let example = env::current_exe()?;
    let folder = example.ancestors().nth(2).context("no target folder")?;
    Ok(folder.join("dryhook"))
}
