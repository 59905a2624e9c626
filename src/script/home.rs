//! What a replayed script gets of the user's home: its interpreters and its own files, but no secrets.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use anyhow::Result;
use regex::Regex;

use super::named::Script;
use super::platform;
use crate::base::files;
use crate::places::Places;
use crate::protocol::Handler;

/// Where interpreters and scripts live in a home. The scratch home links to them.
const TOOLS_IN_HOME: &str = "bin .local/bin .local/lib .local/share/mise .local/share/uv .local/share/pnpm \
    .config/mise .pyenv .nvm .asdf .rbenv .volta .bun .deno .cargo .rustup .tool-versions";
const TOOLS_IN_CLAUDE: &str = "hooks dryhook scripts bin plugins skills";
const SECRETS_IN_HOME: &str =
    ".ssh .aws .gnupg .kube .docker .netrc .git-credentials .config/gh .config/gcloud .claude.json";
/// The real transcripts would show a script the future.
const SECRETS_IN_CLAUDE: &str = "projects .credentials.json";

fn under(folder: &Path, names: &'static str) -> impl Iterator<Item = PathBuf> {
    names.split_whitespace().map(move |name| folder.join(name))
}

pub fn secrets(places: &Places) -> Vec<PathBuf> {
    under(&places.home, SECRETS_IN_HOME)
        .chain(under(&places.claude, SECRETS_IN_CLAUDE))
        .collect()
}

/// Where a handler may keep logs and state: the project, the Claude folder, and beside its scripts in the home.
pub fn own_folders(scripts: &[Script], places: &Places) -> Vec<PathBuf> {
    let home = places.home.canonicalize().unwrap_or_default();
    let scripts = scripts.iter().flat_map(|script| script.path.canonicalize());
    let beside = scripts.filter_map(|script| Some(script.parent()?.to_owned()));
    let mut folders: Vec<PathBuf> = beside
        .filter(|folder| folder.starts_with(&home) && *folder != home)
        .collect();
    folders.extend(
        [&places.project, &places.claude]
            .into_iter()
            .flat_map(|folder| folder.canonicalize()),
    );
    folders.sort();
    folders.dedup_by(|inner, outer| inner.starts_with(outer));
    folders
}

/// Makes a scratch home of links to the real one. `is_overlaid`: a write through a link into `own_folders` succeeds.
pub fn furnish(
    home: &Path,
    handler: &Handler,
    scripts: &[Script],
    places: &Places,
    is_overlaid: bool,
) -> Result<()> {
    fs::create_dir_all(home.join(".claude"))?;
    let mut wanted: Vec<PathBuf> = under(&places.home, TOOLS_IN_HOME).collect();
    wanted.extend(under(&places.claude, TOOLS_IN_CLAUDE));
    wanted.extend(
        files::entries(&places.claude)
            .into_iter()
            .filter(|_| is_overlaid),
    );
    for program in programs(handler, scripts, places) {
        // A program in `bin` needs what is beside that, as in a virtual environment.
        let levels = if program
            .parent()
            .is_some_and(|folder| folder.ends_with("bin"))
        {
            3
        } else {
            2
        };
        let mut with_folders: Vec<PathBuf> =
            program.ancestors().take(levels).map(Into::into).collect();
        with_folders.reverse();
        wanted.append(&mut with_folders);
    }
    let secrets = secrets(places);
    for target in wanted
        .iter()
        .filter(|target| target.exists() && !secrets.contains(target))
    {
        let in_claude = target
            .strip_prefix(&places.claude)
            .map(|rest| home.join(".claude").join(rest));
        let link = in_claude.or_else(|_| {
            target
                .strip_prefix(&places.home)
                .map(|rest| home.join(rest))
        });
        if let Some(link) = link.ok().filter(|link| !link.exists()) {
            link.parent().map(fs::create_dir_all).transpose()?;
            platform::link(target, &link)?;
        }
    }
    Ok(())
}

/// The handler's scripts, and the programs in the home that it or they name.
fn programs(handler: &Handler, scripts: &[Script], places: &Places) -> Vec<PathBuf> {
    static IN_HOME: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#"(?:~|\$HOME|\$\{HOME\})"?/([\w.@+-][\w.@+/-]*)"#)
            .expect("the pattern is fixed, and tested")
    });
    let mut programs: Vec<PathBuf> = scripts.iter().map(|script| script.path.clone()).collect();
    let texts: Vec<String> = programs
        .iter()
        .filter_map(|script| files::read(script).ok()?)
        .chain([handler.line()])
        .collect();
    let paths = texts
        .iter()
        .flat_map(|text| IN_HOME.captures_iter(text))
        .filter(|found| !found[1].contains(".."));
    let is_program = |path: &PathBuf| files::is_executable(path) || path.ends_with("bin/activate");
    programs.extend(
        paths
            .map(|found| places.home.join(&found[1]))
            .filter(is_program),
    );
    programs
}
