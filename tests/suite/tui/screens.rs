//! Whole screens, compared with the text files in `tests/data/screens`.
//!
//! `DRYHOOK_UPDATE=1 cargo test screens` rewrites the files. They hold the characters of a screen,
//! and not its colours.

use std::time::Duration;
use std::{env, fs, thread};

use super::key;
use crate::pty::{Pty, Shown};
use crate::scratch::Scratch;
use crate::{in_repository, scratch};

/// Columns and rows: one size that shows every pane, and one where the panes take turns.
const SIZES: [(u16, u16); 2] = [(120, 32), (80, 24)];
/// When a file is rewritten, a screen counts as finished once it has not changed for this long.
const QUIET: Duration = Duration::from_secs(1);

/// A running TUI whose screens are compared with the files.
struct ScreenTest {
    pty: Pty,
    size: (u16, u16),
    /// The name of the project's folder of transcripts, which differs from run to run.
    transcript_folder: String,
}

impl ScreenTest {
    fn start(scratch: &Scratch, args: &str, size: (u16, u16)) -> Self {
        let project = scratch.project.to_string_lossy();
        Self {
            pty: Pty::start(scratch, args, size, &[]),
            size,
            transcript_folder: project.replace(|c: char| !c.is_ascii_alphanumeric(), "-"),
        }
    }

    /// The demo, once its first screen is complete. Keys sent earlier would go to the picker.
    fn demo(scratch: &Scratch, size: (u16, u16)) -> Self {
        let mut test = Self::start(scratch, "demo", size);
        test.shows("main", "Why this stop fires");
        test
    }

    fn press(&mut self, keys: &str) -> &mut Self {
        self.pty.press(keys);
        self
    }

    /// Waits until the screen equals its file. `landmark` is a text that tells it from the screen
    /// before, which is all there is to wait for while the file is being rewritten.
    #[track_caller]
    fn shows(&mut self, name: &str, landmark: &str) {
        let (columns, rows) = self.size;
        let file = format!("tests/data/screens/{name}-{columns}x{rows}.txt");
        self.pty.sees(landmark);

        if env::var_os("DRYHOOK_UPDATE").is_some() {
            let text = self.settled_text();
            fs::write(in_repository(&file), text).unwrap();
            return;
        }

        let expected = fs::read_to_string(in_repository(&file)).unwrap_or_default();
        let what = format!("{file} (DRYHOOK_UPDATE=1 rewrites it):\n{expected}\nThe screen is");
        self.pty.wait(&what, |shown| {
            text_of(shown, &self.transcript_folder) == expected
        });
    }

    fn settled_text(&self) -> String {
        let mut earlier = String::new();
        loop {
            let text = self
                .pty
                .look(|shown| text_of(shown, &self.transcript_folder));
            if text == earlier {
                return text;
            }
            earlier = text;
            thread::sleep(QUIET);
        }
    }
}

/// The screen's rows, with a fixed word in place of the folder's name.
fn text_of(shown: &Shown, transcript_folder: &str) -> String {
    // The padding keeps the border to the right of the name in its column.
    let placeholder = format!("{:1$}", "PROJECT", transcript_folder.len());
    let mut text = String::new();
    for row in shown.parser.screen().rows(0, u16::MAX) {
        text += row.replace(transcript_folder, &placeholder).trim_end();
        text += "\n";
    }
    text
}

/// Compares the screen that `keys` lead to from the demo's first one, in both sizes.
#[track_caller]
fn check(name: &str, keys: &str, landmark: &str) {
    for size in SIZES {
        let scratch = scratch();
        ScreenTest::demo(&scratch, size)
            .press(keys)
            .shows(name, landmark);
    }
}

#[test]
fn the_main_screen() {
    for size in SIZES {
        ScreenTest::demo(&scratch(), size);
    }
}

#[test]
fn an_invalid_rule_keeps_its_stale_verdicts() {
    // `skip_idle = false` loses its last letter.
    let keys = format!("e{}{}{}", key::DOWN.repeat(5), key::END, key::BACKSPACE);
    check("invalid", &keys, "stale");
}

#[test]
fn the_rule_list() {
    check("rules", "r", "search-first");
}

#[test]
fn fixes() {
    check("fixes", "F", "Fixes for");
}

#[test]
fn export() {
    check("export", "x", "Export to");
}

#[test]
fn help() {
    check("help", "?", "Keys");
}

#[test]
fn what_the_hooks_did() {
    check("activity", "i", "What your hooks did");
}

#[test]
fn the_picker() {
    check("picker", "p", "Sessions");
}

#[test]
fn an_empty_project() {
    // The screen has the project's path, which would wrap if it began with a long `TMPDIR`.
    let short = tempfile::tempdir_in("/tmp").unwrap();
    let mut scratch = scratch();
    scratch.project = short.path().canonicalize().unwrap().join("shop");
    fs::create_dir_all(scratch.project.join(".claude")).unwrap();

    for size in SIZES {
        ScreenTest::start(&scratch, "", size).shows("empty", "no sessions here yet");
    }
}

#[test]
fn a_tiny_terminal() {
    let scratch = scratch();
    ScreenTest::start(&scratch, "demo", (36, 9)).shows("smallest", "Timeline");
    ScreenTest::start(&scratch, "demo", (20, 5)).shows("too-small", "dryhook needs");
}
