//! What a replayed script gets of the user's home: its interpreters and its own files, but no
//! secrets.
//!
//! The script runs with an empty *scratch home*, in which links lead to those parts of the real
//! one. A `Handler` is the command of one hook.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use anyhow::Result;
use regex::Regex;

use super::named::NamedScript;
use super::platform;
use crate::base::files;
use crate::places::Places;
use crate::protocol::Handler;

/// Where interpreters and scripts live in a home. The scratch home links to them.
const TOOLS_IN_HOME: &str = "bin .local/bin .local/lib .local/share/mise .local/share/uv \
    .local/share/pnpm .config/mise .pyenv .nvm .asdf .rbenv .volta .bun .deno .cargo .rustup \
    .tool-versions";
/// The same for the user's Claude folder, which is usually `~/.claude`.
const TOOLS_IN_CLAUDE: &str = "hooks dryhook scripts bin plugins skills";

const SECRETS_IN_HOME: &str =
    ".ssh .aws .gnupg .kube .docker .netrc .git-credentials .config/gh .config/gcloud .claude.json";
/// `projects` holds the real transcripts, which would show a script the future.
const SECRETS_IN_CLAUDE: &str = "projects .credentials.json";

/// A path that starts at the home, however that is spelled. The group is the rest of the path.
static PATH_IN_HOME: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"(?:~|\$HOME|\$\{HOME\})"?/([\w.@+-][\w.@+/-]*)"#)
        .expect("the pattern is fixed, and tested")
});

/// How much of the user's Claude folder a scratch home links to. Secrets are always left out.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ClaudeLinks {
    /// Only the folders that hold programs. A script can then make its logs and state afresh in
    /// the scratch home, where a write through a link would fail or reach the real file.
    Tools,
    /// All of it, for when writes through a link succeed and are thrown away.
    Everything,
}

/// The files and folders that no script may read.
pub fn secrets(places: &Places) -> Vec<PathBuf> {
    under(&places.home, SECRETS_IN_HOME)
        .chain(under(&places.claude, SECRETS_IN_CLAUDE))
        .collect()
}

/// Where a handler may keep logs and state: the project, the Claude folder, and beside its scripts
/// in the home. No folder lies inside another.
pub fn own_folders(scripts: &[NamedScript], places: &Places) -> Vec<PathBuf> {
    let home = places.home.canonicalize().unwrap_or_default();
    let mut folders = Vec::new();
    for script in scripts {
        if let Ok(file) = script.path.canonicalize()
            && let Some(folder) = file.parent()
            && folder.starts_with(&home)
            && folder != home
        {
            folders.push(folder.to_owned());
        }
    }
    for folder in [&places.project, &places.claude] {
        if let Ok(folder) = folder.canonicalize() {
            folders.push(folder);
        }
    }

    // Sorting puts each folder right before those inside it.
    folders.sort();
    folders.dedup_by(|inner, outer| inner.starts_with(outer));
    folders
}

/// Fills `scratch_home` with links to the parts of the real home that the handler needs.
pub fn link_home(
    scratch_home: &Path,
    handler: &Handler,
    scripts: &[NamedScript],
    places: &Places,
    claude_links: ClaudeLinks,
) -> Result<()> {
    fs::create_dir_all(scratch_home.join(".claude"))?;

    let mut targets: Vec<PathBuf> = under(&places.home, TOOLS_IN_HOME).collect();
    targets.extend(under(&places.claude, TOOLS_IN_CLAUDE));
    if claude_links == ClaudeLinks::Everything {
        targets.extend(files::entries(&places.claude));
    }
    for program in programs(handler, scripts, places) {
        targets.extend(with_its_folders(&program));
    }

    let secrets = secrets(places);
    for target in &targets {
        if target.exists()
            && !secrets.contains(target)
            && let Some(link) = place_in(scratch_home, target, places)
        {
            link_if_absent(target, &link)?;
        }
    }
    Ok(())
}

/// The paths of a list of names, which white space separates.
fn under(folder: &Path, names: &'static str) -> impl Iterator<Item = PathBuf> {
    names.split_whitespace().map(move |name| folder.join(name))
}

/// The handler's scripts, and the programs in the home that it or they name.
fn programs(handler: &Handler, scripts: &[NamedScript], places: &Places) -> Vec<PathBuf> {
    let mut programs: Vec<PathBuf> = scripts.iter().map(|script| script.path.clone()).collect();
    let mut texts: Vec<String> = programs
        .iter()
        .filter_map(|script| files::read(script).ok()?)
        .collect();
    texts.push(handler.line());

    for relative in texts.iter().flat_map(|text| paths_in_home(text)) {
        let path = places.home.join(relative);
        // A virtual environment's `activate` is sourced, and so need not be executable.
        if files::is_executable(&path) || path.ends_with("bin/activate") {
            programs.push(path);
        }
    }
    programs
}

/// The paths inside the home that a text names, from the home on.
fn paths_in_home(text: &str) -> impl Iterator<Item = &str> {
    PATH_IN_HOME
        .captures_iter(text)
        .filter_map(|found| Some(found.get(1)?.as_str()))
        .filter(|path| !path.contains(".."))
}

/// The folders around a program that it needs, outermost first, and then the program. In that
/// order, one link serves for all of them.
fn with_its_folders(program: &Path) -> Vec<PathBuf> {
    // A program in `bin` needs what is beside that, as in a virtual environment.
    let is_in_bin = program
        .parent()
        .is_some_and(|folder| folder.ends_with("bin"));
    let levels = if is_in_bin { 3 } else { 2 };

    let mut paths: Vec<PathBuf> = program.ancestors().take(levels).map(Into::into).collect();
    paths.reverse();
    paths
}

/// Where a path of the real home belongs in the scratch home. `None` for a path elsewhere.
fn place_in(scratch_home: &Path, target: &Path, places: &Places) -> Option<PathBuf> {
    // The Claude folder can be anywhere, but in the scratch home it has its usual name.
    if let Ok(rest) = target.strip_prefix(&places.claude) {
        return Some(scratch_home.join(".claude").join(rest));
    }
    let rest = target.strip_prefix(&places.home).ok()?;
    Some(scratch_home.join(rest))
}

/// Makes the link, unless the path is there already, as it is below a linked folder.
fn link_if_absent(target: &Path, link: &Path) -> Result<()> {
    if link.exists() {
        return Ok(());
    }
    if let Some(folder) = link.parent() {
        fs::create_dir_all(folder)?;
    }
    Ok(platform::link(target, link)?)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[track_caller]
    fn check(text: &str, expected: &[&str]) {
        assert_eq!(paths_in_home(text).collect::<Vec<_>>(), expected);
    }

    #[test]
    fn paths_in_the_home_are_found_in_each_spelling() {
        check("~/bin/lint --fix", &["bin/lint"]);
        check("$HOME/a; ${HOME}/b", &["a", "b"]);
        check(r#". "$HOME"/.venv/bin/activate"#, &[".venv/bin/activate"]);
        check("~/../other/tool", &[]);
        check("/usr/bin/env", &[]);
    }

    #[test]
    fn a_program_in_bin_brings_its_environment() {
        assert_eq!(
            with_its_folders(Path::new("/h/venv/bin/ruff")),
            ["/h/venv", "/h/venv/bin", "/h/venv/bin/ruff"].map(PathBuf::from)
        );
        assert_eq!(
            with_its_folders(Path::new("/h/tools/lint")),
            ["/h/tools", "/h/tools/lint"].map(PathBuf::from)
        );
    }
}
