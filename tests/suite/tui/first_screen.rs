//! A project with sessions and no rules.

use super::SIZE;
use super::key::ENTER;
use crate::pty::Pty;
use crate::scratch;
use crate::story::Story;

#[test]
fn a_new_user_sees_what_would_have_fired_and_installs_it_in_four_keys() {
    let scratch = scratch();
    let commands = ["ls", "git push -f", "pwd", "git push --force origin"];
    let story = Story::of_commands(&scratch, &commands);
    scratch.write("recorded/s.jsonl", &story.text());

    let mut pty = Pty::start(&scratch, "recorded", SIZE, &[]);
    pty.sees("Ready rules").sees("2 firings");
    pty.press(ENTER).sees("Why #2 fires");
    pty.press("n").sees("Why #4 fires");
    pty.press("x").sees("dryhook hook");
    pty.press("y").sees("Exported.");
    pty.press("q").ends_restored();

    assert!(scratch.has(".claude/dryhook/no-force-push.toml"));
    scratch.bash("PreToolUse", "1", "git push -f").says("deny");
}
