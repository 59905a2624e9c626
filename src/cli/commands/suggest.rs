//! `suggest`, which lists the rules that are ready to try, and saves them as drafts.

use std::io;

use anyhow::{Context, Result};

use crate::author::suggest::{SuggestedRule, Suggestion, SuggestionSource, Suggestions};
use crate::base::files;
use crate::cli::args::SuggestArgs;
use crate::cli::ending::Ending;
use crate::cli::output::{Output, OutputFormat};
use crate::cli::rows::SuggestionRow;
use crate::cli::sessions;
use crate::places::Places;
use crate::report::Line;
use crate::rule::drafts::{self, Draft};
use crate::workspace::Workspace;
use crate::{report, styled};

pub fn suggest(workspace: &Workspace, args: &SuggestArgs) -> Result<Ending> {
    let mut suggestions = Suggestions::new(workspace)?;
    let rules = suggestions.rules();
    let ending = sessions::read(
        workspace,
        &args.listing.sessions,
        |recording| Suggestions::replay(&rules, recording),
        |recording, results| {
            suggestions.add(&recording, &results, report::review::firing_example);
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
    for section in suggestions.chunk_by(|a, b| a.source == b.source) {
        out.line(&styled!(Strong => report::review::suggestion_heading(section[0].source)))?;
        for suggestion in section {
            out.line(&report::review::suggestion(suggestion))?;
            let examples = report::review::suggestion_examples(suggestion);
            for line in draft_lines(suggestion).into_iter().chain(examples) {
                out.line(&styled!(Plain => "    ").then(line))?;
            }
        }
        out.line(&Line::default())?;
    }

    let note = if suggestions.is_empty() {
        report::review::NO_SUGGESTION
    } else {
        "--save RULE writes one as a draft, and `dryhook replay` then lists all its firings."
    };
    out.line(&styled!(Muted => note))?;
    out.line(&styled!(Muted => "`dryhook skill` teaches Claude to write rules for your other instructions."))
}

/// The draft without its tests. A template is too long for a list, and its line says what it does.
fn draft_lines(suggestion: &Suggestion) -> Vec<Line> {
    match &suggestion.draft {
        Ok(draft) if suggestion.source != SuggestionSource::Template => draft
            .text
            .lines()
            .take_while(|line| *line != "[[test]]")
            .filter(|line| !line.is_empty())
            .map(|line| styled!(Muted => "│ ", Plain => line))
            .collect(),
        _ => Vec::new(),
    }
}

/// Writes the suggested rule with this id among the project's drafts.
fn save(id: &str, suggestions: &[Suggestion], places: &Places, out: &mut Output) -> Result<()> {
    let SuggestedRule { text, .. } = suggestions
        .iter()
        .filter_map(|suggestion| suggestion.draft.as_ref().ok())
        .find(|draft| draft.rule.id == id)
        .with_context(|| format!("no rule `{id}` is suggested"))?;

    let draft = Draft::new(id, &drafts::project_folder(places), text.clone())?;
    files::create(&draft.path, text)?;
    out.line(&styled!(Good => "Created ", Plain => places.show(&draft.path)))?;
    Ok(())
}
