//! Rules that run a command: a linter, a formatter, a reminder and a gate.

use anyhow::{Result, ensure};

use crate::rig::Rig;
use crate::turn::{say, write};

pub fn run_rules(rig: &mut Rig) -> Result<()> {
    let lint = "run = '! grep -n TODO {path}'\nwhen.writes = '*.py'";
    rig.rule("lint", "PostToolUse", "block", lint)?;
    let format = "run = 'sed -i s/ugly/neat/ {path}'\nwhen.writes = '*.js'";
    rig.rule("format", "PostToolUse", "warn", format)?;
    rig.rule(
        "start",
        "SessionStart",
        "remind",
        "run = 'git log --format=at-%s'",
    )?;
    rig.rule("gate", "Stop", "block", "run = 'ls passed'")?;
    rig.export()?;

    rig.work([
        write("clean.py", "a = 1\n"),
        write("it's dirty.py", "a = 1\n# TODO later\n"),
        write("a.js", "ugly\n"),
        say("Done."),
        write("passed", "yes\n"),
        say("Done now."),
    ])?;

    rig.model_heard(&["lint", "start", "gate"])?;
    for printed in ["2:# TODO later", "at-Start"] {
        ensure!(rig.model.has_heard(printed), "`{printed}` was not told");
    }
    ensure!(
        rig.shell("cat a.js")?.trim() == "neat",
        "nothing was formatted"
    );
    rig.has_files(&["passed"])?;

    let replayed = rig.rows("replay --all --json --rule format")?;
    ensure!(
        replayed.len() == 1 && replayed[0]["diff"].to_string().contains("+neat"),
        "the formatter replays as {replayed:?}"
    );
    rig.replay_agrees("lint=1 format=0 start=1 gate=1")
}
