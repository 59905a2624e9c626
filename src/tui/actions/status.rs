//! The page that shows what is installed, and whether it ran.

use anyhow::{Result, ensure};

use crate::activity::status::{Installed, Status};
use crate::base::parallel;
use crate::report;
use crate::tui::App;
use crate::tui::overlay::{Choice, Overlay};

pub fn open(app: &mut App) -> Result<()> {
    ensure!(
        !app.sessions().is_loading(),
        "The sessions are still being read."
    );
    let mut workspace = app.workspace().clone();
    let mut recordings = app.sessions().recordings();
    recordings.retain(|recording| !recording.session.is_empty());

    app.open_overlay_later("Checking the sessions", move || {
        // A rule may have been switched off in another terminal.
        workspace.reload_config()?;
        let installed = Installed::read(&workspace)?;
        let replayed = parallel::map(&recordings, |recording| installed.replay(recording));
        let mut status = Status::default();
        for (recording, rules) in recordings.iter().zip(&replayed) {
            status.add(&installed, recording, rules);
        }

        let lines = report::status::page(&installed, &status, workspace.places());
        let again = Choice::on_key('r', "check again", open);
        Ok(Overlay::page(
            "Status of the installed rules",
            lines,
            vec![again],
        ))
    });
    Ok(())
}
