//! The real binary in a pseudo-terminal. This file has what the tests in its modules share.

mod demo_hooks;
mod editing;
mod export;
mod first_screen;
mod help;
mod journeys;
mod marks;
mod privacy;
mod screens;
mod scripts;
mod sessions;
mod status;
mod story;
mod terminal;
mod wrappers;

use crate::pty::Pty;
use crate::scratch::Scratch;
use crate::story::Story;
use crate::{blocking, scratch};

/// Columns and rows, enough for all three panes.
const SIZE: (u16, u16) = (120, 32);
/// The draft that `with_go_rule` writes.
const GO_DRAFT: &str = ".claude/dryhook/go.toml";

/// What a terminal sends for the keys that are not letters.
mod key {
    pub const ENTER: &str = "\r";
    pub const TAB: &str = "\t";
    pub const BACKSPACE: &str = "\x7f";
    pub const UP: &str = "\x1b[A";
    pub const DOWN: &str = "\x1b[B";
    pub const END: &str = "\x1b[F";
    pub const F6: &str = "\x1b[17~";
    pub const CTRL_S: &str = "\x13";
    pub const CTRL_Z: &str = "\x1a";
}

/// Opens the editor, and goes to the end of a line, counted from 1.
fn edit_end_of_line(pty: &mut Pty, line: usize) -> &mut Pty {
    // The arrows move by wrapped rows, so they wait until the editor has its full width.
    pty.press("e").sees("Esc leave");
    pty.press(&key::DOWN.repeat(line - 1)).press(key::END)
}

/// The demo, with the scratch project pointed at the demo's own.
fn kept_demo(scratch: &mut Scratch) -> Pty {
    let mut pty = Pty::start(scratch, "demo --keep kept", SIZE, &[]);
    scratch.project.push("kept/shop");
    pty.sees("idle-turn");
    pty
}

/// The TUI on the session that `Story::save` has written.
fn open_story(scratch: &Scratch) -> Pty {
    Pty::start(scratch, "s.jsonl", SIZE, &[])
}

/// The TUI on three calls, with a draft that blocks the first. The third tries to set the
/// terminal's title to `evil`.
fn with_go_rule(env: &[(&str, &str)]) -> (Scratch, Pty) {
    let scratch = scratch();
    scratch.rule("go", &blocking("[when]\nruns = 'go build'"));
    let commands = ["go build", "go vet", "echo 日本語 \x1b]0;evil\x07"];
    Story::of_commands(&scratch, &commands).save(&scratch);

    let mut pty = Pty::start(&scratch, "s.jsonl", SIZE, env);
    pty.sees("Why #1 fires");
    (scratch, pty)
}
