//! The hooks in the front matter of skills, agents and slash commands.
//!
//! They run only once their skill has loaded, or inside their agent.

use std::path::{Path, PathBuf};

use anyhow::Result;
use serde_json::Value;
use walkdir::{DirEntry, WalkDir};

use super::file::Settings;
use super::yaml::{self, UnknownYaml};
use crate::base::files;
use crate::places::Places;
use crate::settings::finding::{Diagnosis, FindingCode};

const SKILL_FILE: &str = "SKILL.md";
/// How deep agents and commands are looked for. Links are followed, so there has to be an end.
const MAX_FOLDER_DEPTH: usize = 4;

/// The user's and the project's files that have hooks in their front matter.
pub fn read_all(places: &Places) -> Result<Vec<Settings>> {
    let mut folders = vec![places.claude.clone(), places.project_claude()];
    folders.dedup();

    let mut all = Vec::new();
    for file in folders.iter().flat_map(|folder| definitions(folder)) {
        if let Ok(Some(text)) = files::read(&file) {
            all.extend(parse(&file, &text)?);
        }
    }
    Ok(all)
}

/// `None` if the text has no front matter, or no `hooks` in it.
pub fn parse(file: &Path, text: &str) -> Result<Option<Settings>> {
    let mut lines: Vec<&str> = files::without_bom(text).lines().collect();
    let Some(entry) = hooks_entry(&lines) else {
        return Ok(None);
    };
    lines.truncate(entry.end);

    let mut settings = match yaml::entry_to_json(&lines, entry.start) {
        Ok(json) => Settings::parse(file, &json)?,
        Err(UnknownYaml(line)) => return Ok(Some(not_understood(file, line))),
    };
    // A template often leaves the key empty.
    if settings.value.get("hooks").is_some_and(Value::is_null) {
        return Ok(None);
    }

    settings.reword_drop("Claude Code drops every hook of this file");
    if file.ends_with(SKILL_FILE) {
        // Claude Code gives a skill's hooks its folder as `CLAUDE_PLUGIN_ROOT`.
        for hook in &mut settings.hooks {
            hook.handler.plugin_root = std::path::absolute(file)?.parent().map(Path::to_owned);
        }
    }
    Ok(Some(settings))
}

fn definitions(claude: &Path) -> Vec<PathBuf> {
    let skills = files::entries(&claude.join("skills"));
    let mut paths: Vec<PathBuf> = skills.iter().map(|skill| skill.join(SKILL_FILE)).collect();
    for name in ["agents", "commands"] {
        let walk = WalkDir::new(claude.join(name)).follow_links(true);
        let entries = walk.max_depth(MAX_FOLDER_DEPTH).into_iter().flatten();
        paths.extend(entries.map(DirEntry::into_path));
    }

    paths.retain(|path| path.extension() == Some("md".as_ref()) && path.is_file());
    paths.sort();
    paths
}

/// The indexes of the lines that `hooks` takes up in the front matter.
fn hooks_entry(lines: &[&str]) -> Option<std::ops::Range<usize>> {
    if lines.first()?.trim_end() != "---" {
        return None;
    }
    let close = (1..lines.len()).find(|&at| lines[at].trim_end() == "---")?;
    let start = (1..close).find(|&at| lines[at].starts_with("hooks:"))?;
    let next_key = (start + 1..close).find(|&at| lines[at].starts_with(char::is_alphabetic));
    Some(start..next_key.unwrap_or(close))
}

fn not_understood(file: &Path, line: usize) -> Settings {
    let diagnosis = Diagnosis {
        code: FindingCode::UnknownYaml,
        what: "this line is not valid YAML, or is a kind that dryhook does not read".into(),
        consequence: "the hooks of this file are not checked, and may not load".into(),
        fix: "check its indentation, and put the whole value in single quotes".into(),
    };
    let mut settings = Settings::empty(file);
    settings.report(line, diagnosis);
    settings
}
