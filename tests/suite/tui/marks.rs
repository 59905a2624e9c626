//! Marking the events of a rule that is a script.

use super::open_story;
use crate::scratch_with_session;

#[test]
fn the_screen_stays_alive_while_a_script_runs_for_a_mark() {
    let scratch = scratch_with_session(&["ls", "pwd"]);
    scratch.write(".claude/dryhook/no.sh", "#!/bin/sh\nsleep 1\nexit 2\n");
    scratch.rule("no", "on = 'PreToolUse'\nscript = 'no.sh'");

    let mut pty = open_story(&scratch);
    pty.sees("would run").press("!").sees("sandbox");
    pty.press("y").sees("✗ 2 block").sees("Why #1 fires");

    // The second key is typed ahead, and is meant for the next row.
    pty.press("mm").sees("Running the script on the mark");
    pty.sees("Why #2 fires").sees("marks 2/2");
    assert_eq!(scratch.read_rule("no").matches("\nmark").count(), 2);
}
