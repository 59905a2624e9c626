//! Rule files on disk: finding, reading and saving them.

use std::path::{Component, Path, PathBuf};

use anyhow::{Result, anyhow, bail, ensure};

use super::{EarlierReading, Effect, Problem, Rule, config, script_command};
use crate::base::{files, words};
use crate::places::Places;

/// The folder of drafts inside a Claude folder.
const FOLDER: &str = "dryhook";

/// A rule file as it was read.
#[derive(Clone, Debug)]
pub struct Draft {
    /// The file's name without its extension.
    pub id: String,
    pub path: PathBuf,
    /// With plain line ends and no byte order mark.
    pub text: String,
}

/// The project's folder of drafts.
pub fn project_folder(places: &Places) -> PathBuf {
    places.project_claude().join(FOLDER)
}

/// The folder of the drafts that a user has in every project.
pub fn user_folder(places: &Places) -> PathBuf {
    places.claude.join(FOLDER)
}

/// The rule files among the named files and folders, each once. With none named, the project's
/// drafts and then the user's.
pub fn files(named: &[PathBuf], places: &Places) -> Vec<PathBuf> {
    let mut candidates = Vec::new();
    if named.is_empty() {
        for folder in [project_folder(places), user_folder(places)] {
            candidates.extend(rule_files_in(&absolute(&folder)));
        }
    }
    for path in named {
        let path = absolute(path);
        if path.is_dir() {
            candidates.extend(rule_files_in(&path));
        } else {
            // A named file counts whatever it is called, and if it is missing, reading says so.
            candidates.push(path);
        }
    }

    let mut found = Vec::new();
    for path in candidates {
        if !found.contains(&path) {
            found.push(path);
        }
    }
    found
}

fn absolute(path: &Path) -> PathBuf {
    std::path::absolute(path).unwrap_or_else(|_| path.to_owned())
}

fn rule_files_in(folder: &Path) -> Vec<PathBuf> {
    let entries = files::entries(folder).into_iter();
    entries.filter(|path| is_rule_file(path)).collect()
}

fn is_rule_file(path: &Path) -> bool {
    let extension = path.extension().unwrap_or_default();
    let name = path.file_name().unwrap_or_default();
    // Editors keep lock files and backups under hidden names with the same extension.
    let is_hidden = name.as_encoded_bytes().starts_with(b".");
    extension.eq_ignore_ascii_case("toml") && name != config::FILE && !is_hidden
}

/// Reads the files that [`files()`] finds.
pub fn load(named: &[PathBuf], places: &Places) -> Result<Vec<Draft>> {
    files(named, places).into_iter().map(Draft::read).collect()
}

/// The drafts with these ids or file names, or all of them if none is given.
pub fn pick(mut drafts: Vec<Draft>, ids: &[String]) -> Result<Vec<Draft>> {
    if ids.is_empty() {
        return Ok(drafts);
    }

    for id in ids {
        if drafts.iter().any(|draft| draft.is_called(id)) {
            continue;
        }
        match words::closest(id, drafts.iter().map(|draft| draft.id.as_str())) {
            Some(closest) => bail!("there is no rule `{id}`; did you mean `{closest}`?"),
            None => bail!("there is no rule `{id}`"),
        }
    }

    drafts.retain(|draft| ids.iter().any(|id| draft.is_called(id)));
    Ok(drafts)
}

impl Draft {
    pub fn read(path: PathBuf) -> Result<Self> {
        Ok(Self {
            id: files::stem(&path),
            text: files::plain(&files::read_existing(&path)?),
            path,
        })
    }

    /// A draft that is not on disk yet.
    pub fn new(id: &str, folder: &Path, text: String) -> Result<Self> {
        let id = id.strip_suffix(".toml").unwrap_or(id);
        ensure!(
            can_name_rule(id),
            "`{id}` cannot name a rule; use letters, digits and dashes"
        );
        Ok(Self {
            id: id.into(),
            path: folder.join(format!("{id}.toml")),
            text,
        })
    }

    /// The same file with another text, which is not saved yet.
    pub fn with_text(&self, text: String) -> Self {
        Self {
            id: self.id.clone(),
            path: self.path.clone(),
            text,
        }
    }

    /// Whether the name is its id, or the end of its path.
    fn is_called(&self, name: &str) -> bool {
        self.id == name || self.path.ends_with(name)
    }

    /// Writes the text, in the line ends that the file has.
    pub fn save(&self) -> Result<()> {
        let before = files::read(&self.path)?.unwrap_or_default();
        files::write(&self.path, &files::styled_like(&self.text, &before))
    }

    /// Saves another text, unless the file has changed since this one was read from it.
    pub fn save_edited(&self, text: &str) -> Result<()> {
        ensure!(
            Self::read(self.path.clone())?.text == self.text,
            "{} has changed meanwhile; nothing was written",
            self.path.display()
        );
        self.with_text(text.into()).save()
    }

    /// The rule, with its script's path turned into the command that settings would hold.
    pub fn parse(&self, places: &Places) -> Result<Rule, Problem> {
        self.located(Rule::parse(&self.id, &self.text)?, places)
    }

    /// Like `parse`, and quicker if the draft has many tests.
    pub fn parse_edited(&self, earlier: EarlierReading, places: &Places) -> Result<Rule, Problem> {
        self.located(Rule::parse_edited(&self.id, &self.text, earlier)?, places)
    }

    /// The rule, with what follows from the place of its file.
    fn located(&self, mut rule: Rule, places: &Places) -> Result<Rule, Problem> {
        rule.is_projects_draft = self.path.parent() == Some(&project_folder(places));
        if let Some(script) = self.script(&rule)
            && let Effect::Script(handler) = &mut rule.effect
        {
            handler.command = script_command::for_script(&script, places)
                .map_err(|error| self.problem_at(&handler.command, &error))?;
        }
        Ok(rule)
    }

    /// The error as a problem at the first place where the draft has this text.
    fn problem_at(&self, written: &str, error: &anyhow::Error) -> Problem {
        let start = self.text.find(written).unwrap_or(0);
        Problem::new(&(start..start + written.len()), format!("{error:#}"))
    }

    /// The rule, or an error that shows the line.
    pub fn rule(&self, places: &Places) -> Result<Rule> {
        self.parse(places)
            .map_err(|problem| anyhow!(problem.render(&places.show(&self.path), &self.text)))
    }

    /// The file of the rule's script.
    pub fn script(&self, rule: &Rule) -> Option<PathBuf> {
        let written = rule.definition["script"].as_str()?;
        Some(join_plainly(self.path.parent()?, Path::new(written)))
    }
}

fn can_name_rule(id: &str) -> bool {
    let is_plain = id.chars().all(|c| c.is_alphanumeric() || "-_.".contains(c));
    // `dryhook.toml` is the name of the config file.
    is_plain && id.starts_with(char::is_alphanumeric) && id != "dryhook"
}

/// Joins paths and takes out `.` and `..`, so that a prefix tells which folder the result is in.
fn join_plainly(folder: &Path, relative: &Path) -> PathBuf {
    let mut path = folder.to_owned();
    for part in relative.components() {
        if part == Component::ParentDir && path.parent().is_some() {
            path.pop();
        } else {
            path.push(part);
        }
    }
    path.components().collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_rule_file_is_toml_but_not_hidden_and_not_the_config() {
        for (name, expected) in [
            ("a.toml", true),
            ("a.TOML", true),
            ("a.py", false),
            (".#a.toml", false),
            ("dryhook.toml", false),
        ] {
            assert_eq!(
                is_rule_file(&Path::new("/d").join(name)),
                expected,
                "{name}"
            );
        }
    }

    #[test]
    fn an_id_is_a_plain_file_name() {
        for (id, expected) in [
            ("no-push_2.b", true),
            ("", false),
            ("-a", false),
            ("a/b", false),
            ("dryhook", false),
        ] {
            assert_eq!(can_name_rule(id), expected, "{id}");
        }
    }

    #[test]
    fn a_script_is_found_from_the_folder_of_its_rule() {
        for (written, expected) in [
            ("./a.sh", "/p/rules/a.sh"),
            ("../hooks/a.sh", "/p/hooks/a.sh"),
            ("/bin/a.sh", "/bin/a.sh"),
        ] {
            let path = join_plainly(Path::new("/p/rules"), Path::new(written));
            assert_eq!(files::with_slashes(&path), expected);
        }
    }
}
