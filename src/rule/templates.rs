//! Ready rules to start from.

use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow};
use include_dir::{Dir, include_dir};

use super::Problem;

static FOLDER: Dir = include_dir!("$CARGO_MANIFEST_DIR/src/rule/templates");

/// The template of `dryhook new` without `--from`.
pub const STARTER: &str = "starter";

#[derive(Clone, Copy)]
pub struct Template {
    pub name: &'static str,
    pub text: &'static str,
}

pub fn all() -> Vec<Template> {
    let template = |file: &'static include_dir::File| {
        Some(Template {
            name: file.path().to_str()?.strip_suffix(".toml")?,
            text: file.contents_utf8()?,
        })
    };
    FOLDER.files().filter_map(template).collect()
}

pub fn named(name: &str) -> Result<Template> {
    let unknown = || {
        anyhow!(
            Problem::unknown(&(0..0), "template", name, all().iter().map(|t| t.name)).sentence()
        )
    };
    all()
        .into_iter()
        .find(|template| template.name == name)
        .ok_or_else(unknown)
}

impl Template {
    /// Its first comment.
    pub fn about(&self) -> &'static str {
        self.text
            .lines()
            .next()
            .unwrap_or_default()
            .trim_start_matches("# ")
    }

    /// The script that it cannot work without, to go beside the rule.
    pub fn script(&self, folder: &Path) -> Option<(PathBuf, &'static str)> {
        let file = FOLDER.files().find(|file| {
            self.text
                .contains(&format!("script = \"{}\"", file.path().display()))
        })?;
        Some((folder.join(file.path()), file.contents_utf8()?))
    }

    /// The subagent that its message hands work to, to go into the given Claude folder.
    pub fn agent(&self, claude: &Path) -> Option<(PathBuf, &'static str)> {
        let is_named = |file: &&include_dir::File| {
            let name = file
                .path()
                .to_str()
                .and_then(|name| name.strip_suffix(".md"));
            name.is_some_and(|name| self.text.contains(&format!("{name} subagent")))
        };
        let file = FOLDER.files().find(is_named)?;
        Some((
            claude.join("agents").join(file.path()),
            file.contents_utf8()?,
        ))
    }
}
