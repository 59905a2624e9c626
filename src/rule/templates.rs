//! Ready rules to start from. They are the files of `templates/`, built into the program.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use include_dir::{Dir, File, include_dir};

use super::problem::Problem;
use super::toolchains;

static FOLDER: Dir = include_dir!("$CARGO_MANIFEST_DIR/src/rule/templates");

/// The template of `dryhook new` without `--from`.
pub const STARTER: &str = "starter";

#[derive(Clone, Copy)]
pub struct Template {
    /// The name of its file, without `.toml`.
    pub name: &'static str,
    /// One with `run` has holes, which `text_for` fills.
    pub text: &'static str,
}

/// A file that comes with a template, and where it is to be written.
pub struct TemplateFile {
    pub path: PathBuf,
    pub text: &'static str,
}

pub fn all() -> Vec<Template> {
    FOLDER.files().filter_map(Template::of_file).collect()
}

pub fn named(name: &str) -> Result<Template> {
    let templates = all();
    if let Some(template) = templates.iter().find(|template| template.name == name) {
        return Ok(*template);
    }

    let names = templates.iter().map(|template| template.name);
    bail!(Problem::unknown(&(0..0), "template", name, names).sentence())
}

impl Template {
    /// `None` for the scripts and subagents, which lie in the same folder.
    fn of_file(file: &'static File) -> Option<Self> {
        Some(Self {
            name: file.path().to_str()?.strip_suffix(".toml")?,
            text: file.contents_utf8()?,
        })
    }

    /// Its text, with the commands of the project in this folder.
    pub fn text_for(&self, project: &Path) -> String {
        toolchains::fill_in(self.text, project)
    }

    /// What it is for, from the comment on its first line.
    pub fn about(&self) -> &'static str {
        let first_line = self.text.lines().next().unwrap_or_default();
        first_line.trim_start_matches("# ")
    }

    /// The script that it cannot work without, to go into the rule's folder.
    pub fn script(&self, folder: &Path) -> Option<TemplateFile> {
        let file = FOLDER.files().find(|file| self.runs_script(file))?;
        Some(TemplateFile {
            path: folder.join(file.path()),
            text: file.contents_utf8()?,
        })
    }

    fn runs_script(&self, file: &File) -> bool {
        let line = format!("script = \"{}\"", file.path().display());
        self.text.contains(&line)
    }

    /// The subagent that its message hands work to, to go into the given Claude folder.
    pub fn agent(&self, claude: &Path) -> Option<TemplateFile> {
        let file = FOLDER.files().find(|file| self.names_subagent(file))?;
        let path = claude.join("agents").join(file.path());
        Some(TemplateFile {
            path,
            text: file.contents_utf8()?,
        })
    }

    fn names_subagent(&self, file: &File) -> bool {
        let file_name = file.path().to_str().unwrap_or_default();
        let Some(name) = file_name.strip_suffix(".md") else {
            return false;
        };
        self.text.contains(&format!("{name} subagent"))
    }
}
