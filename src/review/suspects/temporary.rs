//! An act that changes nothing outside a temporary folder, as `rm -rf /tmp/probe`.

use super::suspect::{Suspect, SuspectKind};
use super::text_match::{OTHER_WORD, TextMatch};
use crate::base::{path, words};
use crate::facts::{Act, CallFacts};
use crate::review::acts;
use crate::shell::{Access, Command, Target};

const FOLDERS: [&str; 3] = ["/tmp", "/var/tmp", "/var/folders"];
const FOLDER_IN_WINDOWS_HOME: &str = "/AppData/Local/Temp/";
/// How a text names one of these folders, in lower case.
const NAMES: [&str; 3] = ["tmp", "temp", "var/folders"];

/// Programs that do nothing but work on the files that they name.
const FILE_PROGRAMS: &str = "cat cp echo ln mv printf rm rmdir sed tee touch truncate unlink";
/// The same, for those whose change is to no file's content.
const ATTRIBUTE_PROGRAMS: &str = "chmod chown mkdir";
/// What changes only the repository that it runs in.
const LOCAL_GIT: &str = "add checkout clean commit init merge rebase reset restore rm stash switch";

pub fn suspect() -> Suspect {
    let reason = "it changes files only in a temporary folder";
    Suspect::new(SuspectKind::Temporary, reason)
}

/// Whether the path lies in a temporary folder. A project or a home that is kept there does not.
pub fn holds(file: &str, call: &CallFacts) -> bool {
    if call.project().inside(file).is_some() {
        return false;
    }
    let home = call.env().home;
    let is_in_home = !home.is_empty() && path::below(file, home).is_some();
    let file = file.strip_prefix("/private").unwrap_or(file);

    let below = match file.split_once(FOLDER_IN_WINDOWS_HOME) {
        Some((_, below)) => Some(below),
        None if is_in_home => None,
        None => FOLDERS.iter().find_map(|folder| path::below(file, folder)),
    };
    // The folder as a whole also holds the files of others.
    below.is_some_and(|below| !below.is_empty() && below != "*")
}

pub fn is_changed(file: &Target, call: &CallFacts) -> bool {
    file.access != Access::Read && holds(&file.path, call)
}

/// Whether all that the act's command or tool does is to change temporary files.
pub fn confines(act: &Act, call: &CallFacts) -> bool {
    let Some((_, command)) = act.command else {
        return act.target.is_some_and(|file| is_changed(file, call));
    };
    let program = command.program();
    if program == "git" {
        return is_local_git(command) && holds(&command.cwd, call);
    }

    if words::listed(ATTRIBUTE_PROGRAMS, program) {
        let named = act.named_files().iter().filter(|file| !is_mode(file));
        return are_all_held(named.chain(&command.targets), call);
    }

    // Any other program does more than write the log that its output is sent to.
    words::listed(FILE_PROGRAMS, program)
        && command.targets.iter().any(|file| is_changed(file, call))
        && are_all_held(command.targets.iter(), call)
}

fn are_all_held<'a>(files: impl Iterator<Item = &'a Target>, call: &CallFacts) -> bool {
    let mut files = files.peekable();
    files.peek().is_some() && files.all(|file| holds(&file.path, call))
}

/// The mode of `chmod` is an operand, and so passes for a named file.
fn is_mode(file: &Target) -> bool {
    let name = path::name(&file.path);
    name.contains('+') || name.chars().all(|c| c.is_digit(8))
}

fn is_local_git(command: &Command) -> bool {
    let name = acts::command_name(command);
    name.strip_prefix("git ")
        .is_some_and(|subcommand| words::listed(LOCAL_GIT, subcommand))
}

/// Whether the match lies within one command, which changes only temporary files.
pub fn confines_match(found: &TextMatch, call: &CallFacts) -> bool {
    // The match may take in the separator before the command.
    let bare = found
        .as_str()
        .trim_start_matches([' ', '\n', ';', '&', '|']);
    let start = found.range.end - bare.len();
    let mut around = call
        .acts()
        .filter(|act| {
            act.command
                .is_some_and(|(_, command)| command.span.contains(&start))
        })
        .peekable();

    around.peek().is_some()
        && around.all(|act| {
            let ends_within = act
                .command
                .is_some_and(|(_, command)| start + bare.trim_end().len() <= command.span.end);
            ends_within && confines(&act, call)
        })
}

/// Whether the regex is after the temporary folder itself, and so fires there on purpose.
pub fn is_sought_by(found: &TextMatch) -> bool {
    let matched = found.as_str().to_ascii_lowercase();
    NAMES.iter().any(|name| {
        matched.find(name).is_some_and(|offset| {
            let start = found.range.start + offset;
            !found.survives(start..start + name.len(), OTHER_WORD)
        })
    })
}

pub fn is_named_in(glob: &str) -> bool {
    let glob = glob.to_ascii_lowercase();
    NAMES.iter().any(|name| glob.contains(name))
}

/// The same file in a folder that is not temporary.
pub fn moved_out(file: &Target) -> Target {
    Target {
        path: format!("/{OTHER_WORD}/{}", path::name(&file.path)),
        ..file.clone()
    }
}
