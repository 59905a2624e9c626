//! Keeps the reasons for rules in CLAUDE.md, and one-line reminders in SKILL.md files.
//!
//! In each file they stand in a block between two markers. The rest of the file is the user's.

use std::collections::BTreeMap;
use std::ops::Range;
use std::path::{Component, Path, PathBuf};

use anyhow::{Result, bail, ensure};

use super::lock::Lock;
use super::plan::Plan;
use super::scope::Scope;
use super::splice::newline_of;
use crate::base::{files, words};
use crate::places::Places;
use crate::rule::Rule;

const SKILL_FILE: &str = "SKILL.md";
/// How both markers of a block begin.
const MARKER_START: &str = "<!-- dryhook:";
/// The longest reminder, since a skill's whole text goes into the model's context.
const REMINDER_LENGTH: usize = 400;

/// The paragraphs of the block in each file.
type ParagraphsByFile = BTreeMap<PathBuf, Vec<String>>;

/// Plans the blocks that `new` needs, and the removal of those that only `old` did.
pub fn plan(plan: &mut Plan, old: &Lock, new: &Lock, scope: Scope, places: &Places) -> Result<()> {
    let mut blocks = paragraphs_by_file(new, scope, places)?;
    // An old rule that cannot be read any more must not stand in the way of replacing it.
    let old_blocks = paragraphs_by_file(old, scope, places).unwrap_or_default();
    for path in old_blocks.into_keys() {
        blocks.entry(path).or_default();
    }

    for (path, paragraphs) in blocks {
        // A CLAUDE.md can be created, but a reminder alone would make no skill.
        if path.ends_with(SKILL_FILE) && !paragraphs.is_empty() {
            ensure!(path.exists(), "there is no {}", places.show(&path));
        }
        let content = paragraphs.join("\n\n");
        plan.edit(path, |text| with_block(text, scope, &content))?;
    }
    Ok(())
}

/// Plans the removal of the scope's blocks that no lock knows of any more.
pub fn plan_sweep(plan: &mut Plan, scope: Scope, places: &Places) -> Result<()> {
    let skills = files::entries(&scope.claude_folder(places).join("skills"));
    let mut paths: Vec<PathBuf> = skills.iter().map(|skill| skill.join(SKILL_FILE)).collect();
    paths.push(claude_md(scope, places));

    let markers = BlockMarkers::of(scope);
    for path in paths {
        let mut planned = plan.changes.iter();
        // A file that cannot be read, or that has no clear block, is no export's work.
        if !planned.any(|change| files::is_same(&change.path, &path))
            && let Ok(Some(text)) = files::read(&path)
            && let Ok(Some(_)) = markers.find_in(&text)
        {
            plan.edit(path, |text| with_block(text, scope, ""))?;
        }
    }
    Ok(())
}

fn paragraphs_by_file(lock: &Lock, scope: Scope, places: &Places) -> Result<ParagraphsByFile> {
    let mut blocks = ParagraphsByFile::new();
    for locked in lock.rules.iter().filter(|locked| locked.docs) {
        let rule = locked.to_rule()?;
        if let Some(why) = &rule.why {
            let paragraph = format!("**{}**: {}", rule.id, why.trim());
            let path = claude_md(scope, places);
            blocks.entry(path).or_default().push(paragraph);
        }
        if let Some(skill) = &rule.skill {
            ensure!(
                stays_inside(skill),
                "the `skill` of {} must be a skill's name, or a path inside the project",
                rule.id
            );
            let path = skill_md(skill, scope, places);
            blocks.entry(path).or_default().push(reminder(&rule));
        }
    }
    Ok(blocks)
}

/// The folder of the scope's CLAUDE.md, from which the path of a skill starts too.
fn base_folder(scope: Scope, places: &Places) -> &Path {
    match scope {
        Scope::User => &places.claude,
        Scope::Project | Scope::Local => &places.project,
    }
}

fn claude_md(scope: Scope, places: &Places) -> PathBuf {
    let name = match scope {
        Scope::User | Scope::Project => "CLAUDE.md",
        Scope::Local => "CLAUDE.local.md",
    };
    base_folder(scope, places).join(name)
}

/// The file of a skill that is given by its path, or by its name.
fn skill_md(skill: &str, scope: Scope, places: &Places) -> PathBuf {
    if skill.ends_with(SKILL_FILE) {
        return base_folder(scope, places).join(skill);
    }
    let skills = scope.claude_folder(places).join("skills");
    skills.join(skill).join(SKILL_FILE)
}

/// Whether a path cannot lead out of the folder that it is joined to. A draft may come from
/// anybody's commit.
fn stays_inside(path: &str) -> bool {
    Path::new(path)
        .components()
        .all(|part| matches!(part, Component::Normal(_) | Component::CurDir))
}

fn reminder(rule: &Rule) -> String {
    let mut text = rule.message.to_string();
    if !rule.instead.is_empty() {
        text += &format!(" Instead: {}", rule.instead);
    }

    // A skill is read before any call is made, so the placeholders have no values yet.
    let text = text
        .replace("{path}", "the file")
        .replace("{command}", "the command");
    let brief = words::brief(&text, REMINDER_LENGTH);
    format!("Reminder ({}): {brief}", rule.id)
}

/// The text with `content` in the scope's block; `None` stands for no file. Empty content takes the
/// block out.
fn with_block(text: Option<&str>, scope: Scope, content: &str) -> Result<Option<String>> {
    let markers = BlockMarkers::of(scope);
    if content.is_empty() {
        return match text {
            Some(text) => without_block(text, &markers),
            None => Ok(None),
        };
    }

    let block = markers.enclose(content);
    let Some(text) = text else {
        return Ok(Some(format!("{block}\n")));
    };
    let newline = newline_of(text);
    let block = block.replace('\n', newline);
    Ok(Some(match markers.find_in(text)? {
        Some(AroundBlock { before, after }) => format!("{before}{block}{after}"),
        None => format!("{text}{newline}{block}{newline}"),
    }))
}

/// The text without the block and the line ends that came with it. `None` if the file held nothing
/// else, and so was created for the block.
fn without_block(text: &str, markers: &BlockMarkers) -> Result<Option<String>> {
    let Some(AroundBlock { before, after }) = markers.find_in(text)? else {
        return Ok(Some(text.into()));
    };
    let newline = newline_of(text);
    let after = after.strip_prefix(newline).unwrap_or(after);
    if before.is_empty() && after.is_empty() {
        return Ok(None);
    }

    // The line end before the block stays if two of the user's lines would be joined without it.
    let before = match before.strip_suffix(newline) {
        Some(shorter) if after.is_empty() || shorter.ends_with('\n') => shorter,
        _ => before,
    };
    Ok(Some(format!("{before}{after}")))
}

/// The comments that begin and end the block of one scope.
struct BlockMarkers {
    begin: String,
    end: String,
}

/// The user's text on both sides of a block.
struct AroundBlock<'a> {
    before: &'a str,
    after: &'a str,
}

impl BlockMarkers {
    fn of(scope: Scope) -> Self {
        Self {
            begin: format!("{MARKER_START}{}:begin -->", scope.name()),
            end: format!("{MARKER_START}{}:end -->", scope.name()),
        }
    }

    fn enclose(&self, content: &str) -> String {
        // A marker inside a rule's own words would end the block early.
        let content = content.replace(MARKER_START, "");
        format!("{}\n{content}\n{}", self.begin, self.end)
    }

    /// `None` if the text has no block. A marker counts only on a line of its own, and outside a
    /// fenced example.
    fn find_in<'a>(&self, text: &'a str) -> Result<Option<AroundBlock<'a>>> {
        let lines = lines_of(text);
        let mut blocks: Vec<Range<usize>> = Vec::new();
        let mut start = None;
        let mut index = 0;
        while let Some(line) = lines.get(index) {
            if line.text == self.begin {
                // Of several, the last is the real one, and the user's text stands above it.
                start = Some(line.start);
            } else if line.text == self.end {
                let end = line.start + self.end.len();
                blocks.extend(start.take().map(|start| start..end));
            } else if start.is_none() {
                index += fenced_length(&lines[index..]);
            }
            index += 1;
        }

        ensure!(
            start.is_none(),
            "it has {} without {}",
            self.begin,
            self.end
        );
        match blocks.as_slice() {
            [] => Ok(None),
            [block] => Ok(Some(AroundBlock {
                before: &text[..block.start],
                after: &text[block.end..],
            })),
            _ => bail!("it has several blocks from {}; keep one", self.begin),
        }
    }
}

/// A line without the white space at its end.
struct MarkdownLine<'a> {
    /// Its offset in the whole text.
    start: usize,
    text: &'a str,
}

fn lines_of(text: &str) -> Vec<MarkdownLine<'_>> {
    let body = files::without_bom(text);
    let mut start = text.len() - body.len();
    let mut lines = Vec::new();
    for line in body.split_inclusive('\n') {
        let text = line.trim_end();
        lines.push(MarkdownLine { start, text });
        start += line.len();
    }
    lines
}

/// How many more lines belong to the code fence that the first one opens. None do if it opens no
/// fence, or one that is never closed: a block at the end of such a file must still be found.
fn fenced_length(lines: &[MarkdownLine]) -> usize {
    let first = lines[0].text.trim_start();
    let Some(sign) = first
        .chars()
        .next()
        .filter(|sign| ['`', '~'].contains(sign))
    else {
        return 0;
    };
    let info = first.trim_start_matches(sign);
    let fence = &first[..first.len() - info.len()];
    if fence.len() < 3 || info.contains('`') {
        return 0;
    }

    let closing = lines[1..].iter().position(|line| {
        let text = line.text.trim_start();
        text.starts_with(fence) && text.chars().all(|other| other == sign)
    });
    closing.map_or(0, |index| index + 1)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// In the texts, `[` and `]` stand for the markers.
    #[track_caller]
    fn check(text: Option<&str>, content: &str, expected: Option<&str>) {
        let text = text.map(with_markers);
        let edited = with_block(text.as_deref(), Scope::Project, content).unwrap();
        assert_eq!(edited, expected.map(with_markers));
    }

    fn with_markers(text: &str) -> String {
        text.replace('[', "<!-- dryhook:project:begin -->")
            .replace(']', "<!-- dryhook:project:end -->")
    }

    #[test]
    fn adding_a_block_and_taking_it_out_restores_the_file() {
        for (original, edited) in [
            (None, "[\nwhy\n]\n"),
            (Some(""), "\n[\nwhy\n]\n"),
            (Some("a"), "a\n[\nwhy\n]\n"),
            (Some("a\n"), "a\n\n[\nwhy\n]\n"),
            (Some("a\r\n"), "a\r\n\r\n[\r\nwhy\r\n]\r\n"),
        ] {
            check(original, "why", Some(edited));
            check(Some(edited), "", original);
            check(original, "", original);
        }
    }

    #[test]
    fn the_users_lines_around_a_block_stay() {
        check(Some("a\n[\nold\n]\nb"), "new", Some("a\n[\nnew\n]\nb"));
        check(Some("a\n[\nold\n]\nb"), "", Some("a\nb"));
    }

    #[test]
    fn a_quoted_marker_is_the_users_text() {
        for quote in [
            "Stay above `[`.\nmine\n",
            "Between [ and ] is dryhook's.\n",
            "```md\n[\nmine\n]\n```\n",
            "    [\n    mine\n    ]\n",
            "```\nnever closed\n",
        ] {
            let exported = format!("{quote}\n[\nold\n]\n");
            check(Some(quote), "old", Some(&exported));
            check(
                Some(&exported),
                "new",
                Some(&exported.replace("old", "new")),
            );
            check(Some(&exported), "", Some(quote));
        }
        check(
            Some("[\nmine\n[\nold\n]"),
            "new",
            Some("[\nmine\n[\nnew\n]"),
        );
    }

    #[test]
    fn two_blocks_are_refused() {
        let text = with_markers("[\na\n]\n[\nb\n]\n");
        assert!(with_block(Some(&text), Scope::Project, "new").is_err());
    }

    #[test]
    fn a_block_without_its_end_is_refused() {
        let text = with_markers("[\nold");
        assert!(with_block(Some(&text), Scope::Project, "new").is_err());
    }
}
