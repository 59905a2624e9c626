//! Editing a draft, and never losing an edit.

use rustix::process::{Pid, Signal, kill_process};

use super::key::{CTRL_S, CTRL_Z, ENTER, F6, TAB, UP};
use super::{GO_DRAFT, kept_demo, open_story, with_go_rule};
use crate::pty::Pty;
use crate::{blocking, scratch};

/// A press of the left button in column 30 of row 7, where the third call is.
const CLICK_ON_THIRD_CALL: &str = "\x1b[<0;30;6M";

/// What a terminal sends when the text is pasted.
fn pasted(text: &str) -> String {
    format!("\x1b[200~{text}\x1b[201~")
}

fn terminate(pty: &Pty) {
    let pid = Pid::from_raw(pty.child.process_id().unwrap() as i32).unwrap();
    kill_process(pid, Signal::TERM).unwrap();
}

#[test]
fn a_kept_demo_asks_before_it_leaves_an_edit_unsaved() {
    let mut scratch = scratch();
    let mut pty = kept_demo(&mut scratch);

    pty.press("F").sees("skip_idle");
    pty.press(ENTER).sees("[unsaved]");
    pty.press("q").sees("unsaved edits");
    pty.press("s").ends_restored();

    let saved = scratch.read(".claude/dryhook/delegate-first.toml");
    assert!(!saved.contains("skip_idle = false"));
}

#[test]
fn a_change_on_disk_reloads_but_never_overwrites_an_unsaved_draft() {
    let (scratch, mut pty) = with_go_rule(&[]);
    scratch.write(GO_DRAFT, &blocking("[when]\nruns = 'go'"));
    pty.sees("✗ 2 block");

    pty.press("e# mine").press(ENTER).sees("[unsaved]");
    scratch.write(GO_DRAFT, &blocking("# theirs"));
    pty.press(CTRL_S).sees("changed on disk").sees("- # theirs");
    pty.escape().sees("# mine");
    assert!(scratch.read(GO_DRAFT).contains("theirs"));

    // The next run has both the unsaved text and its conflict with the file.
    terminate(&pty);
    pty.ends_restored();
    let mut pty = open_story(&scratch);
    pty.sees("# mine").sees("[unsaved]");
    pty.press(CTRL_S).sees("- # theirs");
    pty.press("o").loses("[unsaved]");
    assert!(scratch.read(GO_DRAFT).starts_with("# mine"));
}

#[test]
fn a_renamed_draft_keeps_its_undo_history() {
    let (scratch, mut pty) = with_go_rule(&[]);

    pty.press("e# mine").press(ENTER).escape();
    pty.press(F6)
        .press("2")
        .press(ENTER)
        .sees("go2.toml [unsaved]");
    pty.press("uu").loses("# mine");

    assert!(
        scratch
            .read(".claude/dryhook/go2.toml")
            .contains("go build")
    );
    assert!(!scratch.project.join(GO_DRAFT).exists());
}

#[test]
fn the_outer_editor_paste_completion_and_the_mouse_work() {
    let (scratch, mut pty) = with_go_rule(&[("EDITOR", "sed -i.old s/build/vet/")]);
    pty.press("E").sees("runs = 'go vet'");
    pty.press(CLICK_ON_THIRD_CALL).sees("Why #3 passes");

    pty.press("e").press(ENTER).press(UP);
    pty.press("onc").sees("Fire at most once");
    pty.press(TAB).press(&pasted("'turn'"));
    pty.sees("once = 'turn'").sees("✓ valid");
    pty.press(&CTRL_Z.repeat(4)).loses("[unsaved]");
    assert!(scratch.read(GO_DRAFT).contains("go vet"));

    // The third call's escape sequence reaches the terminal neither when shown nor when copied.
    pty.escape().press("y").sees("Copied");
    let written = pty.look(|shown| String::from_utf8_lossy(&shown.bytes).into_owned());
    assert!(!written.contains("\x1b]0;evil"));
}
