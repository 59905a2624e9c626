//! `status`, which shows what is installed, and whether it ran.

use std::io;

use anyhow::Result;

use crate::activity::status::{Installed, Status};
use crate::cli::args::ListingArgs;
use crate::cli::ending::Ending;
use crate::cli::output::{Output, OutputFormat};
use crate::cli::rows::StatusRow;
use crate::cli::sessions;
use crate::places::Places;
use crate::report;
use crate::transcript::ReadingDepth;
use crate::workspace::Workspace;

pub fn status(workspace: &Workspace, args: &ListingArgs) -> Result<Ending> {
    let places = workspace.places();
    let installed = Installed::read(workspace)?;
    let sources = sessions::choose(&args.sessions, places)?;

    let mut status = Status::default();
    let mut reading = Ending::Fine;
    if !installed.rules.is_empty() {
        reading = sessions::read_changed(
            &mut workspace.loader().to_depth(ReadingDepth::HookRuns),
            &sources,
            |recording| installed.replay(recording),
            |recording, rules| {
                status.add(&installed, &recording, &rules);
                Ok(())
            },
        )?;
    }

    let mut out = Output::new();
    match args.format() {
        OutputFormat::Text => out.lines(&report::status::page(&installed, &status, places))?,
        OutputFormat::Json => print_rows(&installed, &status, places, &mut out)?,
    }
    let is_unread = reading == Ending::Findings;
    Ok(Ending::findings_if(status.has_silence() || is_unread))
}

fn print_rows(
    installed: &Installed,
    status: &Status,
    places: &Places,
    out: &mut Output,
) -> io::Result<()> {
    for rule in &installed.rules {
        out.json(&StatusRow::rule(rule))?;
    }
    for obstacle in &installed.obstacles {
        let message = obstacle.located(places);
        out.json(&StatusRow::Obstacle { message })?;
    }
    for session in &status.sessions {
        out.json(&StatusRow::session(session, places))?;
        for disagreement in &session.comparison.disagreements {
            out.json(&StatusRow::disagreement(session, disagreement))?;
        }
    }
    Ok(())
}
