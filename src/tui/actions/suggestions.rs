//! The menu of rules that are ready to try, which is also the first screen of a project that has
//! none.

use anyhow::Result;

use super::{drafts, preview};
use crate::author::suggest::{SuggestedRule, Suggestion, SuggestionSource, Suggestions};
use crate::base::parallel;
use crate::report::{self, Line};
use crate::rule::templates;
use crate::styled;
use crate::transcript::Search;
use crate::tui::App;
use crate::tui::overlay::{Choice, MenuItem, MenuSection, Overlay};
use crate::tui::view::TimelineSession;
use crate::workspace::Workspace;

const WORKING: &str = "Replaying the ready rules";

pub fn open(app: &mut App) -> Result<()> {
    let workspace = app.workspace().clone();
    let sessions = app.sessions().loaded().to_vec();
    app.open_overlay_later(WORKING, move || Ok(menu(&find(&workspace, &sessions)?)));
    Ok(())
}

/// Opens the menu unasked, for a user who has sessions and no rule.
pub fn greet(app: &mut App) -> Result<()> {
    // Who names a transcript has come to read it.
    let names_file = matches!(app.sessions().search(), Search::Paths(paths) if paths.iter().any(|path| path.is_file()));
    if names_file || has_rules(app) || app.sessions().loaded().is_empty() {
        return Ok(());
    }
    let workspace = app.workspace().clone();
    let sessions = app.sessions().loaded().to_vec();
    app.run_unasked(
        move || find(&workspace, &sessions),
        |app, found| app.attempt(|app| found.map(|found| offer(app, &found))),
    )
}

fn offer(app: &mut App, found: &[Suggestion]) {
    if found.is_empty() || has_rules(app) {
        return;
    }
    // A menu that came up now would take keys that are meant for something else.
    if app.has_had_input() {
        app.say("I lists ready rules, and what they would have done in these sessions.");
    } else {
        app.open_overlay(menu(found));
    }
}

fn has_rules(app: &App) -> bool {
    !app.rules().entries().is_empty() || !app.rules().installed().is_empty()
}

fn find(workspace: &Workspace, sessions: &[TimelineSession]) -> Result<Vec<Suggestion>> {
    let mut suggestions = Suggestions::new(workspace)?;
    let rules = suggestions.rules();
    let results = parallel::map(sessions, |session| {
        Suggestions::replay(&rules, &session.recording)
    });
    for (session, results) in sessions.iter().zip(&results) {
        suggestions.add(&session.recording, results, report::review::firing_example);
    }
    Ok(suggestions.ranked())
}

fn menu(found: &[Suggestion]) -> Overlay {
    let sections = found
        .chunk_by(|a, b| a.source == b.source)
        .map(|section| MenuSection {
            heading: report::review::suggestion_heading(section[0].source).into(),
            items: section.iter().map(item).collect(),
        });
    let intro =
        styled!(Muted => "Try one on your sessions. Nothing is installed until you say so.");
    let items = found.iter().map(item).collect();

    let menu = Overlay::menu("Ready rules", report::review::NO_SUGGESTION, items);
    if found.is_empty() {
        return menu;
    }
    menu.with_sections(vec![intro], sections.collect())
}

fn item(suggestion: &Suggestion) -> MenuItem {
    let (preview, choice) = match suggestion.draft.clone() {
        Ok(draft) => {
            let mut lines = report::review::suggestion_examples(suggestion);
            if !lines.is_empty() {
                lines.push(Line::default());
            }
            lines.extend(preview::rule(&draft.text));
            let source = suggestion.source;
            let choice = Choice::on_enter("try it", move |app| try_out(app, source, &draft));
            (lines, choice)
        }
        Err(reason) => {
            let why_not = format!("{} is not converted: {reason}.", suggestion.origin);
            let choice = Choice::on_enter("start from a template", drafts::from_template);
            (vec![styled!(Plain => why_not)], choice)
        }
    };
    MenuItem {
        label: report::review::suggestion(suggestion),
        preview,
        choices: vec![choice],
    }
}

/// Makes an unsaved draft, and shows where it fires.
fn try_out(app: &mut App, source: SuggestionSource, draft: &SuggestedRule) -> Result<()> {
    let id = &draft.rule.id;
    if source == SuggestionSource::Template {
        drafts::start_from(app, templates::named(id)?)?;
    } else {
        app.add_draft(id, &draft.text)?;
    }
    // The firings that the menu counted are those of all sessions.
    app.open_session(None);
    app.say("n steps through the firings, x installs the rule, and I lists the others.");
    Ok(())
}
