//! Rules that run a command: a linter, a formatter, a reminder and a gate.

use anyhow::{Result, ensure};

use crate::rig::{Rig, tag};
use crate::spy;
use crate::turn::{bash, say, write};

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
        bash("touch passed"),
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

    let runs = spy::runs()?;
    for (id, expected) in [("lint", 1), ("format", 0), ("start", 1), ("gate", 1)] {
        let count = runs
            .iter()
            .filter(|run| run.stdout.contains(&tag(id)))
            .count();
        ensure!(count == expected, "{id} fired {count} times");
    }
    Ok(())
}
