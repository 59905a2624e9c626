//! `skill`, which installs the text that teaches a model to write rules.

use std::io::{self, Write};

use anyhow::{Result, ensure};

use crate::base::files;
use crate::cli::args::SkillArgs;
use crate::cli::ending::Ending;
use crate::cli::output::Output;
use crate::places::Places;
use crate::styled;

const SKILL: &str = include_str!("../../author/skill.md");

pub fn skill(places: &Places, args: &SkillArgs) -> Result<Ending> {
    if args.print {
        io::stdout().write_all(SKILL.as_bytes())?;
        return Ok(Ending::Fine);
    }

    let claude_folder = if args.user {
        places.claude.clone()
    } else {
        places.project_claude()
    };
    let path = claude_folder.join("skills/dryhook/SKILL.md");
    let shown = places.show(&path);
    match files::read(&path)? {
        None => files::create(&path, SKILL)?,
        Some(text) if files::plain(&text) == files::plain(SKILL) => {}
        Some(_) => {
            ensure!(
                args.force,
                "{shown} was edited, or is of another version; --force replaces it"
            );
            files::write(&path, SKILL)?;
        }
    }

    let mut out = Output::new();
    out.line(&styled!(Good => "Installed ", Plain => shown))?;
    out.line(&styled!(Muted => "In Claude Code, say: turn CLAUDE.md into dryhook rules."))?;
    Ok(Ending::Fine)
}
