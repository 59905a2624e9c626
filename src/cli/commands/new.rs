//! `new`, which starts a rule from a template.

use std::io::{self, IsTerminal};

use anyhow::{Result, ensure};

use crate::base::files;
use crate::cli::args::NewArgs;
use crate::cli::ending::Ending;
use crate::cli::output::Output;
use crate::places::Places;
use crate::report::pad;
use crate::rule::drafts::{self, Draft};
use crate::rule::templates;
use crate::script::consent;
use crate::styled;
use crate::workspace::Workspace;

pub fn new(workspace: &Workspace, args: &NewArgs) -> Result<Ending> {
    let mut out = Output::new();
    match &args.name {
        Some(name) => create_draft(name, args, workspace.places(), &mut out)?,
        // The name may be left out only with `--list`.
        None => list_templates(&mut out)?,
    }
    Ok(Ending::Fine)
}

fn list_templates(out: &mut Output) -> io::Result<()> {
    for template in templates::all() {
        out.line(&styled!(Strong => pad(template.name, 26), Plain => template.about()))?;
    }
    Ok(())
}

/// Writes the draft, and the script and the subagent that its template comes with.
fn create_draft(name: &str, args: &NewArgs, places: &Places, out: &mut Output) -> Result<()> {
    let template = templates::named(args.from.as_deref().unwrap_or(templates::STARTER))?;
    let (drafts_folder, claude_folder) = if args.user {
        (drafts::user_folder(places), places.claude.clone())
    } else {
        (drafts::project_folder(places), places.project_claude())
    };
    let draft = Draft::new(name, &drafts_folder, template.text_for(&places.project))?;
    ensure!(
        !draft.path.exists(),
        "{} exists already",
        places.show(&draft.path)
    );

    // A script or a subagent that is there already may have been edited, and stays as it is.
    let new_script = template
        .script(&drafts_folder)
        .filter(|file| !file.path.exists());
    let mut new_agent = template
        .agent(&claude_folder)
        .filter(|file| !file.path.exists());
    if let Some(agent) = &new_agent
        && !wants_agent(&places.show(&agent.path), args, out)?
    {
        new_agent = None;
    }

    // The script comes first, since a draft without it would stop every test and export.
    let mut created = Vec::new();
    for file in [&new_script, &new_agent].into_iter().flatten() {
        // The file may have appeared while the question about the subagent was open.
        if !file.path.exists() {
            files::create(&file.path, file.text)?;
            created.push(&file.path);
        }
    }
    files::create(&draft.path, &draft.text)?;
    created.insert(0, &draft.path);
    for path in created {
        out.line(&styled!(Good => "Created ", Plain => places.show(path)))?;
    }

    // The user named the template, and a command or a script that was just written is dryhook's own.
    let rule = draft.rule(places)?;
    if (new_script.is_some() || rule.run.is_some())
        && let Some(handler) = rule.script()
    {
        consent::give(handler, places)?;
    }

    out.line(&styled!(Muted => "Run `dryhook` to see what it would do to your sessions."))?;
    Ok(())
}

/// Whether to write the template's subagent to `file`. If not, it says how to get it.
fn wants_agent(file: &str, args: &NewArgs, out: &mut Output) -> Result<bool> {
    if args.with_agent {
        return Ok(true);
    }
    let question = format!("Also write the subagent {file}?");
    if io::stdin().is_terminal() && out.confirm(&question, "--with-agent")? {
        return Ok(true);
    }

    let hint = format!("The rule hands work to a subagent; --with-agent writes {file}.");
    out.line(&styled!(Muted => hint))?;
    Ok(false)
}
