//! `activity`, which shows what the installed hooks really did.

use std::io::{self, IsTerminal};

use anyhow::Result;

use crate::activity::{Activity, OwnRules};
use crate::cli::args::ListingArgs;
use crate::cli::ending::Ending;
use crate::cli::output::{Output, OutputFormat};
use crate::cli::rows::HookRunRow;
use crate::cli::sessions;
use crate::replay::Recording;
use crate::report;
use crate::transcript::ReadingDepth;
use crate::workspace::Workspace;

pub fn activity(workspace: &Workspace, args: &ListingArgs) -> Result<Ending> {
    let own = OwnRules::installed(workspace);
    let sources = sessions::choose(&args.sessions, workspace.places())?;
    let mut loader = workspace.loader().to_depth(ReadingDepth::HookRuns);
    let mut activity = Activity::default();
    let mut out = Output::new();

    let ending = sessions::read_changed(
        &mut loader,
        &sources,
        |_| (),
        |recording, ()| {
            match args.format() {
                OutputFormat::Text => activity.add(activity.sessions, &recording, &own),
                OutputFormat::Json => print_runs(&recording, &own, &mut out)?,
            }
            Ok(())
        },
    )?;

    if activity.sessions > 0 {
        out.lines(&report::activity::summary(&activity, table_width()))?;
    }
    Ok(ending)
}

fn print_runs(recording: &Recording, own: &OwnRules, out: &mut Output) -> io::Result<()> {
    let runs = recording.session.story.hook_runs.iter();
    for run in runs.filter(|run| !run.is_repeat) {
        if let Some(row) = HookRunRow::new(recording, run, own) {
            out.json(&row)?;
        }
    }
    out.flush()
}

/// That of the terminal. Into a pipe or a file, no command is cut.
fn table_width() -> usize {
    match crossterm::terminal::size() {
        Ok((columns, _)) if io::stdout().is_terminal() => columns.into(),
        _ => usize::MAX,
    }
}
