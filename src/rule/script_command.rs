//! The shell command under which a rule's script is installed.

use std::path::Path;

use anyhow::{Context, Result, bail, ensure};

use crate::base::{files, git};
use crate::places::Places;

/// How a hook's shell finds the project.
const PROJECT_VARIABLE: &str = "\"$CLAUDE_PROJECT_DIR\"";
/// How a hook's shell finds the user's Claude folder.
const CLAUDE_VARIABLE: &str = "\"${CLAUDE_CONFIG_DIR:-$HOME/.claude}\"";

/// A command that starts the script from any folder, and on a teammate's machine if the script is
/// in the project.
pub fn for_script(script: &Path, places: &Places) -> Result<String> {
    ensure!(
        script.is_file(),
        "there is no script {}",
        places.show(script)
    );

    let word = shell_word(script, places)?;
    if starts_by_itself(script) {
        return Ok(word);
    }
    let Some(interpreter) = interpreter(script) else {
        let shown = places.show(script);
        bail!("{shown} is not executable; run `chmod +x` on it");
    };
    Ok(format!("{interpreter} {word}"))
}

/// Windows has no mode to tell this. The command is committed, so what counts there is the mode
/// that a teammate's checkout gives the script.
fn starts_by_itself(script: &Path) -> bool {
    if cfg!(windows) {
        return interpreter(script).is_none() || git::is_tracked_as_executable(script);
    }
    files::is_executable(script)
}

/// Whether a script's command works only on this machine, or only for this user.
pub fn is_personal(command: &str) -> bool {
    !command.contains(PROJECT_VARIABLE)
}

/// The script's path for a shell, starting at a variable where there is one for its folder.
fn shell_word(script: &Path, places: &Places) -> Result<String> {
    // The user's folder comes first, since it lies inside a project that is the home folder.
    if let Ok(rest) = script.strip_prefix(&places.claude) {
        Ok(format!("{CLAUDE_VARIABLE}/{}", quoted(rest)?))
    } else if let Ok(rest) = script.strip_prefix(&places.project) {
        Ok(format!("{PROJECT_VARIABLE}/{}", quoted(rest)?))
    } else {
        quoted(script)
    }
}

fn quoted(path: &Path) -> Result<String> {
    let text = files::with_slashes(path);
    let word = shlex::try_quote(&text).context("bad file name")?;
    Ok(word.into_owned())
}

/// The program that runs a script which is not executable, going by its extension.
fn interpreter(script: &Path) -> Option<&'static str> {
    match script.extension()?.to_str()? {
        "sh" | "bash" => Some("bash"),
        "py" => Some("python3"),
        "js" | "mjs" | "cjs" => Some("node"),
        _ => None,
    }
}
