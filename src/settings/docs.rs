//! Keeps the reasons for rules in a marked block of CLAUDE.md, and one-line reminders in SKILL.md files.

use std::collections::BTreeMap;
use std::path::{Component, Path, PathBuf};

use anyhow::{Result, bail, ensure};

use super::{Lock, Plan, Scope};
use crate::base::words;
use crate::places::Places;

/// Plans the blocks that `new` needs, and the removal of those that only `old` did.
pub fn plan(plan: &mut Plan, old: &Lock, new: &Lock, scope: Scope, places: &Places) -> Result<()> {
    let mut blocks = paragraphs(new, scope, places)?;
    for path in paragraphs(old, scope, places)
        .unwrap_or_default()
        .into_keys()
    {
        blocks.entry(path).or_default();
    }
    for (path, paragraphs) in blocks {
        let is_missing_skill =
            path.ends_with("SKILL.md") && !paragraphs.is_empty() && !path.exists();
        ensure!(!is_missing_skill, "there is no {}", places.show(&path));
        plan.edit(path, |text| {
            with_block(text, scope, &paragraphs.join("\n\n"))
        })?;
    }
    Ok(())
}

fn paragraphs(
    lock: &Lock,
    scope: Scope,
    places: &Places,
) -> Result<BTreeMap<PathBuf, Vec<String>>> {
    let (claude_md, base, claude) = match scope {
        Scope::User => ("CLAUDE.md", &places.claude, places.claude.clone()),
        Scope::Project => ("CLAUDE.md", &places.project, places.project_claude()),
        Scope::Local => ("CLAUDE.local.md", &places.project, places.project_claude()),
    };
    let mut paragraphs: BTreeMap<PathBuf, Vec<String>> = BTreeMap::new();
    for locked in lock.rules.iter().filter(|locked| locked.docs) {
        let rule = locked.to_rule()?;
        if let Some(why) = &rule.why {
            paragraphs
                .entry(base.join(claude_md))
                .or_default()
                .push(format!("**{}**: {}", rule.id, why.trim()));
        }
        if let Some(skill) = &rule.skill {
            let stays_inside = Path::new(skill)
                .components()
                .all(|part| matches!(part, Component::Normal(_) | Component::CurDir));
            ensure!(
                stays_inside,
                "the `skill` of {} must be a skill's name, or a path inside the project",
                rule.id
            );
            let path = if skill.ends_with("SKILL.md") {
                base.join(skill)
            } else {
                claude.join("skills").join(skill).join("SKILL.md")
            };
            let instead = if rule.instead.is_empty() {
                String::new()
            } else {
                format!(" Instead: {}", rule.instead)
            };
            let reminder = format!("{}{instead}", rule.message)
                .replace("{path}", "the file")
                .replace("{command}", "the command");
            paragraphs.entry(path).or_default().push(format!(
                "Reminder ({}): {}",
                rule.id,
                words::brief(&reminder, 400)
            ));
        }
    }
    Ok(paragraphs)
}

/// The text with the block's content replaced. Empty content takes out the block and the line ends around it.
fn with_block(text: Option<&str>, scope: Scope, content: &str) -> Result<Option<String>> {
    let (begin, end) = (
        format!("<!-- dryhook:{}:begin -->", scope.name()),
        format!("<!-- dryhook:{}:end -->", scope.name()),
    );
    let newline = if text.is_some_and(|text| text.contains("\r\n")) {
        "\r\n"
    } else {
        "\n"
    };
    let block =
        format!("{begin}\n{}\n{end}", content.replace("<!-- dryhook:", "")).replace('\n', newline);
    let Some(text) = text else {
        return Ok((!content.is_empty()).then(|| format!("{block}\n")));
    };
    let Some((before, rest)) = text.split_once(&begin) else {
        return Ok(Some(if content.is_empty() {
            text.into()
        } else {
            format!("{text}{newline}{block}{newline}")
        }));
    };
    let Some((_, after)) = rest.split_once(&end) else {
        bail!("it has {begin} without {end}")
    };
    if !content.is_empty() {
        return Ok(Some(format!("{before}{block}{after}")));
    }
    let after = after.strip_prefix(newline).unwrap_or(after);
    let was_created = before.is_empty() && after.is_empty();
    let joined = before
        .strip_suffix(newline)
        .filter(|kept| after.is_empty() || kept.ends_with('\n'))
        .unwrap_or(before);
    Ok((!was_created).then(|| format!("{joined}{after}")))
}
