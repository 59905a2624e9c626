//! The top line: where the user is, and what is going on behind the screen.

use ratatui::layout::Rect;

use super::paint::Painter;
use crate::base::path;
use crate::base::words::{self, count, number};
use crate::report::{Line, Role};
use crate::styled;
use crate::tui::App;

const MIN_TITLE_WIDTH: usize = 12;

pub fn draw(app: &App, painter: &mut Painter, area: Rect) {
    painter.split(area, &breadcrumbs(app, area.width.into()), &activity(app));
}

fn breadcrumbs(app: &App, width: usize) -> Line {
    let mut line = styled!(Accent => " dryhook");
    let Some(row) = app.row_on_screen() else {
        let project = app.places().project.to_string_lossy();
        add_crumb(&mut line, Role::Strong, path::name(&project));
        return line;
    };

    let session = &app.view().recording(row.at().recording).session;
    let title = words::brief(&session.title, (width / 3).max(MIN_TITLE_WIDTH));
    add_crumb(&mut line, Role::Plain, path::name(&session.root));
    add_crumb(&mut line, Role::Strong, &title);
    if let Some(call) = row.number {
        let place = format!(
            "call {} of {}",
            number(call.get() as usize),
            number(session.calls)
        );
        add_crumb(&mut line, Role::Plain, &place);
    }
    line
}

fn add_crumb(line: &mut Line, role: Role, text: &str) {
    line.add(Role::Muted, " › ").add(role, text);
}

fn activity(app: &App) -> Line {
    let loaded = app.sessions().loaded();
    if let Some(total) = app.sessions().expected() {
        let progress = format!(
            "reading {} of {} ",
            number(loaded.len()),
            count(total, "session")
        );
        return styled!(Warn => progress);
    }
    if let Some(runs) = app.scripts().runs_so_far() {
        let progress = format!("{} so far; ", count(runs, "script run"));
        return styled!(Warn => progress, Accent => "Esc", Warn => " stops ");
    }
    let all = app.sessions().skipped().count();
    let skipped = app.sessions().skipped();
    let files = skipped.filter(|skipped| skipped.line.is_none()).count();
    if all > 0 {
        let amount = match files {
            0 => count(all, "line"),
            _ => count(files, "file"),
        };
        return styled!(Warn => format!("{amount} skipped: "), Accent => "K ");
    }
    styled!(Muted => "replay only: no recorded call runs ")
}
