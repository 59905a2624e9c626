//! The demo: bundled sessions and drafts in a scratch project, with a line that says what to try next.

use std::path::Path;

use anyhow::{Result, ensure};
use include_dir::{Dir, include_dir};

use super::layout::Pane;
use super::{App, TuiOptions};
use crate::base::files;
use crate::places::Places;
use crate::report::Line;
use crate::rule::ConditionKey;
use crate::styled;
use crate::transcript::Search;

static SESSIONS: Dir = include_dir!("$CARGO_MANIFEST_DIR/recordings/sessions");
static SHOP: Dir = include_dir!("$CARGO_MANIFEST_DIR/recordings/shop");

/// The title of the session that the demo opens on.
pub const OPENS_ON: &str = "hello";

/// Opens the demo. Its project is deleted afterwards, unless a folder to keep it in is given.
pub fn demo(theme: Option<&str>, ascii: bool, keep: Option<&Path>) -> Result<()> {
    let scratch = tempfile::Builder::new().prefix("dryhook-demo-").tempdir()?;
    let folder = std::path::absolute(keep.unwrap_or(scratch.path()))?;
    ensure!(
        files::entries(&folder).is_empty(),
        "{} is not empty",
        folder.display()
    );
    let mut places = Places::scratch(&folder, "shop");
    places.config = Places::here().map_or(places.config, |own| own.config);
    let sessions = places.project.join("sessions");
    unpack(&SESSIONS, &|path| sessions.join(path))?;
    unpack(&SHOP, &|path| match path.strip_prefix("drafts") {
        Ok(name) => places.project_claude().join("dryhook").join(name),
        Err(_) if path.ends_with("instructions.md") => places.project.join("CLAUDE.md"),
        Err(_) => places.project_claude().join(path),
    })?;
    let (search, theme) = (Search::Paths(vec![sessions]), theme.map(String::from));
    super::open(TuiOptions {
        places,
        search,
        rules: Vec::new(),
        theme,
        ascii,
        no_sandbox: false,
        is_demo: true,
        is_throwaway: keep.is_none(),
    })
}

fn unpack(folder: &Dir, target: &dyn Fn(&Path) -> std::path::PathBuf) -> Result<()> {
    folder.files().try_for_each(|file| {
        files::create(
            &target(file.path()),
            file.contents_utf8().unwrap_or_default(),
        )
    })?;
    folder.dirs().try_for_each(|inner| unpack(inner, target))
}

/// What is worth trying with the rule that is open. Keys stand between backticks.
pub fn tour(app: &App) -> Line {
    let (id, subject) = app
        .entry()
        .map_or(("", None), |entry| (&entry.id, entry.subject.as_ref()));
    let is_installed = app.installed.iter().any(|(_, locked)| locked.id == id);
    let (is_editing, skips_idle) = (
        app.focus == Pane::Editor,
        subject.is_some_and(|subject| subject.rule.skip_idle),
    );
    let text = match id {
        _ if app.overlay.is_some() => {
            "The keys of this window are on the bottom line. `Esc` closes it."
        }
        _ if app.picker.is_open => {
            "These sessions were recorded with the real client and a scripted model. `Enter` opens one."
        }
        "delegate-first" if is_editing && skips_idle => {
            "The greeting passes now, and real work is still held. `Esc` leaves the editor."
        }
        "delegate-first" if is_editing => "Change skip_idle to true, and watch the timeline.",
        _ if is_editing => "The verdicts follow your typing. `Esc` leaves the editor.",
        _ if is_installed => {
            "It is installed in the demo's scratch project. `→` shows the next rule, and `H` the hooks that were there already."
        }
        "delegate-first" if skips_idle => {
            "The greeting passes now, and real work is still held: `n` shows it. `x` exports the rule; `→` shows the next one."
        }
        "delegate-first" => {
            "This gate blocks a plain \"hello\". Press `F` for a fix, or `e` to edit it: the fault is skip_idle = false."
        }
        "install-timeout" => {
            "A rewrite: the outcome shows the input before and after. `→` shows the next rule."
        }
        "no-go-build" | "use-uv"
            if subject.is_some_and(|subject| subject.rule.uses(ConditionKey::Command)) =>
        {
            "A regex also fires on mentions: `s` finds them, `f` lists near misses, `R` tries other spellings, `F` fixes it."
        }
        "no-go-build" | "use-uv" => {
            "`n` steps through the firings. Mark a wrong one with `w`, and `F` finds the exception. `b` groups them."
        }
        "search-first" => {
            "This rule needs history: it blocks a fetch until there has been a search. `→` shows the next rule."
        }
        "sync-locales" => {
            "Five edits, from 8k to 90k tokens deep. `T` charts when the agent stopped updating the other locales."
        }
        _ if subject.is_some_and(|subject| subject.may_run) => {
            "`n` finds its firings, and `A` takes in all sessions. Fix it with `e`: it replays on save. `D` is the doctor."
        }
        _ if app.entry().is_some_and(|entry| entry.hook.is_some()) => {
            "An existing hook. `!` replays it in the sandbox, and `D` says what is wrong with it."
        }
        _ => "`c` starts a rule from any row, `t` from a template, and `I` from CLAUDE.md.",
    };
    let pieces = text.split('`').enumerate().map(|(index, piece)| {
        if index % 2 == 1 {
            styled!(Match => piece)
        } else {
            styled!(Plain => piece)
        }
    });
    pieces.fold(styled!(Accent => " Demo  "), Line::then)
}
