//! `suggest`, which drafts rules from the project's instructions and from refused calls.

use std::io;

use anyhow::{Context, Result};

use crate::author::suggest::{SuggestedRule, Suggestion, Suggestions};
use crate::base::files;
use crate::cli::args::SuggestArgs;
use crate::cli::ending::Ending;
use crate::cli::output::{Output, OutputFormat};
use crate::cli::rows::SuggestionRow;
use crate::cli::sessions;
use crate::places::Places;
use crate::rule::drafts::{self, Draft};
use crate::workspace::Workspace;
use crate::{report, styled};

pub fn suggest(workspace: &Workspace, args: &SuggestArgs) -> Result<Ending> {
    let mut suggestions = Suggestions::new(workspace.places())?;
    let rules = suggestions.rules();
    let ending = sessions::read(
        workspace,
        &args.listing.sessions,
        |recording| Suggestions::replay(&rules, recording),
        |recording, results| {
            suggestions.add(&recording, &results);
            Ok(())
        },
    )?;
    let ranked = suggestions.ranked();

    let mut out = Output::new();
    if args.save.is_empty() {
        match args.listing.format() {
            OutputFormat::Text => print_lines(&ranked, &mut out)?,
            OutputFormat::Json => {
                for suggestion in &ranked {
                    out.json(&SuggestionRow::new(suggestion))?;
                }
            }
        }
    } else {
        for id in &args.save {
            save(id, &ranked, workspace.places(), &mut out)?;
        }
    }
    Ok(ending)
}

fn print_lines(suggestions: &[Suggestion], out: &mut Output) -> io::Result<()> {
    for suggestion in suggestions {
        out.line(&report::review::suggestion(suggestion))?;
    }

    let note = if suggestions.is_empty() {
        "CLAUDE.md and AGENTS.md have no hard line, and you refused no call twice."
    } else {
        "--save RULE writes a suggestion as a draft."
    };
    out.line(&styled!(Muted => note))
}

/// Writes the suggested rule with this id among the project's drafts.
fn save(id: &str, suggestions: &[Suggestion], places: &Places, out: &mut Output) -> Result<()> {
    let SuggestedRule { text, .. } = suggestions
        .iter()
        .filter_map(|suggestion| suggestion.draft.as_ref())
        .find(|draft| draft.rule.id == id)
        .with_context(|| format!("no rule `{id}` is suggested"))?;

    let draft = Draft::new(id, &drafts::project_folder(places), text.clone())?;
    files::create(&draft.path, text)?;
    out.line(&styled!(Good => "Created ", Plain => places.show(&draft.path)))?;
    Ok(())
}
