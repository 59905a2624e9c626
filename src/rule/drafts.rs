//! Rule files on disk.

use std::path::{Component, Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail, ensure};

use super::{Effect, Problem, Rule, config};
use crate::base::{files, words};
use crate::places::Places;

/// How a hook's shell finds the project and the user's Claude folder.
const PROJECT_VARIABLE: &str = "\"$CLAUDE_PROJECT_DIR\"";
const CLAUDE_VARIABLE: &str = "\"${CLAUDE_CONFIG_DIR:-$HOME/.claude}\"";

/// A rule file as it was read.
#[derive(Clone, Debug)]
pub struct Draft {
    pub id: String,
    pub path: PathBuf,
    /// With plain line ends and no byte order mark.
    pub text: String,
}

/// The project's folder of drafts.
pub fn project_folder(places: &Places) -> PathBuf {
    places.project_claude().join("dryhook")
}

pub fn user_folder(places: &Places) -> PathBuf {
    places.claude.join("dryhook")
}

/// The rule files among the named files and folders; with none named, the project's drafts and then the user's.
pub fn files(named: &[PathBuf], places: &Places) -> Vec<PathBuf> {
    let defaults = [project_folder(places), user_folder(places)];
    let is_rule = |path: &PathBuf| {
        let hidden = path
            .file_name()
            .is_some_and(|name| name.as_encoded_bytes().starts_with(b"."));
        path.extension()
            .is_some_and(|end| end.eq_ignore_ascii_case("toml"))
            && !path.ends_with(config::FILE)
            && !hidden
    };
    let mut found: Vec<PathBuf> = Vec::new();
    for root in if named.is_empty() {
        &defaults[..]
    } else {
        named
    } {
        let root = std::path::absolute(root).unwrap_or(root.clone());
        let is_folder = named.is_empty() || root.is_dir();
        let paths = if is_folder {
            files::entries(&root).into_iter().filter(is_rule).collect()
        } else {
            vec![root]
        };
        found.extend(
            paths
                .into_iter()
                .filter(|path| !found.contains(path))
                .collect::<Vec<_>>(),
        );
    }
    found
}

pub fn load(named: &[PathBuf], places: &Places) -> Result<Vec<Draft>> {
    files(named, places).into_iter().map(Draft::read).collect()
}

/// The drafts with these ids, or all of them if none is given.
pub fn pick(drafts: Vec<Draft>, ids: &[String]) -> Result<Vec<Draft>> {
    let is_named = |draft: &Draft, id: &String| draft.id == *id || draft.path.ends_with(id);
    if let Some(id) = ids
        .iter()
        .find(|id| !drafts.iter().any(|draft| is_named(draft, id)))
    {
        let hint = words::closest(id, drafts.iter().map(|draft| draft.id.as_str()));
        bail!(
            "there is no rule `{id}`{}",
            hint.map(|id| format!("; did you mean `{id}`?"))
                .unwrap_or_default()
        );
    }
    Ok(drafts
        .into_iter()
        .filter(|draft| ids.is_empty() || ids.iter().any(|id| is_named(draft, id)))
        .collect())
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
        let is_plain = id.chars().all(|c| c.is_alphanumeric() || "-_.".contains(c));
        ensure!(
            is_plain && id.starts_with(char::is_alphanumeric) && id != "dryhook",
            "`{id}` cannot name a rule; use letters, digits and dashes"
        );
        Ok(Self {
            id: id.into(),
            path: folder.join(format!("{id}.toml")),
            text,
        })
    }

    pub fn with_text(&self, text: String) -> Self {
        Self {
            id: self.id.clone(),
            path: self.path.clone(),
            text,
        }
    }

    /// Writes the text, in the line ends that the file has.
    pub fn save(&self) -> Result<()> {
        files::write(
            &self.path,
            &files::styled_like(&self.text, &files::read(&self.path)?.unwrap_or_default()),
        )
    }

    /// The rule, with its script's path turned into the command that settings would hold.
    pub fn parse(&self, places: &Places) -> Result<Rule, Problem> {
        let mut rule = Rule::parse(&self.id, &self.text)?;
        if let (Some(script), Effect::Script(handler)) = (self.script(&rule), &mut rule.effect) {
            let at = self.text.find(&handler.command).unwrap_or(0);
            handler.command = command_for(&script, places).map_err(|error| {
                Problem::new(&(at..at + handler.command.len()), format!("{error:#}"))
            })?;
        }
        Ok(rule)
    }

    /// The rule, or an error that shows the line.
    pub fn rule(&self, places: &Places) -> Result<Rule> {
        self.parse(places)
            .map_err(|problem| anyhow!(problem.render(&places.show(&self.path), &self.text)))
    }

    /// The file of the rule's script.
    pub fn script(&self, rule: &Rule) -> Option<PathBuf> {
        let mut path = self.path.parent()?.to_owned();
        for part in Path::new(rule.definition["script"].as_str()?).components() {
            if part != Component::ParentDir || !path.pop() {
                path.push(part);
            }
        }
        Some(path.components().collect())
    }
}

/// A command that starts the script from any folder, and on a teammate's machine if it is in the project.
fn command_for(script: &Path, places: &Places) -> Result<String> {
    ensure!(
        script.is_file(),
        "there is no script {}",
        places.show(script)
    );
    let quoted = |path: &Path| {
        shlex::try_quote(&path.to_string_lossy())
            .map(String::from)
            .context("bad file name")
    };
    let path = match (
        script.strip_prefix(&places.claude),
        script.strip_prefix(&places.project),
    ) {
        (Ok(rest), _) => format!("{CLAUDE_VARIABLE}/{}", quoted(rest)?),
        (_, Ok(rest)) => format!("{PROJECT_VARIABLE}/{}", quoted(rest)?),
        _ => quoted(script)?,
    };
    if files::is_executable(script) {
        return Ok(path);
    }
    match script.extension().and_then(|end| end.to_str()) {
        Some("sh" | "bash") => Ok(format!("bash {path}")),
        Some("py") => Ok(format!("python3 {path}")),
        Some("js" | "mjs" | "cjs") => Ok(format!("node {path}")),
        _ => bail!(
            "{} is not executable; run `chmod +x` on it",
            places.show(script)
        ),
    }
}

/// Whether a script's command works only on this machine, or only for this user.
pub fn is_personal(command: &str) -> bool {
    !command.contains(PROJECT_VARIABLE)
}
