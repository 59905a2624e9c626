//! A marker is a file that only commands write, and that the hook's code names. A gate may look for
//! one that the agent is to `touch`.

use foldhash::HashSet;

use super::log::{IncidentKind, LoggedFile};
use super::today::TodaysFiles;
use crate::base::path;
use crate::replay::Recording;

pub fn of<'a>(recording: &'a Recording, today: &TodaysFiles) -> Vec<&'a LoggedFile> {
    let code = today.hook_code();
    let words = code.split(|c: char| !c.is_alphanumeric() && !"._-/".contains(c));
    // A plain word such as `out` is mostly something else, so it names a file only at the root.
    let (plain_words, paths): (HashSet<&str>, HashSet<&str>) =
        words.partition(|word| word.chars().all(char::is_lowercase));
    let names: HashSet<&str> = paths.into_iter().map(path::name).collect();

    let is_named = |path: &str| {
        // A hook puts the session's id into a name by a variable.
        let mut parts = path::name(path).split(&*recording.session.id);
        let inside = recording.session_facts.project.inside(path);
        names.contains(path::name(path))
            || parts.all(|part| part.is_empty() || names.contains(part))
            || inside.is_some_and(|inside| plain_words.contains(inside))
    };
    let files = recording.file_log().files.iter();
    files
        .filter(|file| is_named(&file.path) && is_made_by_commands(file, recording))
        .filter(|file| !today.is_folder(&file.path))
        .collect()
}

fn is_made_by_commands(file: &LoggedFile, recording: &Recording) -> bool {
    let mut calls = file.incidents.iter().filter_map(|one| match one.kind {
        IncidentKind::Call(start) => recording.step(start).event.call(),
        IncidentKind::Becomes(_) | IncidentKind::FoundChanged => None,
    });
    file.first_change.is_some() && !calls.any(|call| call.tool_kind().writes_file())
}
