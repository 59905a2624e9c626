//! Choosing the sessions that a command works on, and reading them, with progress and warnings.

use std::ops::ControlFlow;
use std::path::Path;

use anyhow::{Result, bail, ensure};

use super::args::SessionArgs;
use super::ending::Ending;
use super::output::tell;
use super::progress;
use crate::base::alike::AlikeNotes;
use crate::base::words::count;
use crate::places::Places;
use crate::replay::{Loader, Recording};
use crate::rule::drafts;
use crate::transcript::{Search, SessionFiles, Skipped};
use crate::workspace::Workspace;

/// How many of the files or lines that were skipped for one reason are named.
const SKIPPED_FILES_NAMED: usize = 3;
const SKIPPED_LINES_NAMED: usize = 1;

/// Goes once through the sessions that the arguments choose, as `read_changed` does.
pub fn read<T: Send>(
    workspace: &Workspace,
    args: &SessionArgs,
    work: impl Fn(&Recording) -> T + Sync,
    sink: impl FnMut(Recording, T) -> Result<()> + Send,
) -> Result<Ending> {
    let sources = choose(args, workspace.places())?;
    read_changed(&mut workspace.loader(), &sources, work, sink)
}

/// The files of the chosen sessions. If there are none, a note says where they were looked for.
pub fn choose(args: &SessionArgs, places: &Places) -> Result<Vec<SessionFiles>> {
    // Other commands take a rule as their first argument, so this is an easy slip.
    if let Some(id) = args.paths.iter().find(|path| is_rule_id(path, places)) {
        let id = id.display();
        bail!("there is no transcript {id}; for the rule, write --rule {id}");
    }

    let search = args.search();
    let sources = search.sources(places)?;
    if sources.is_empty() {
        tell_none_found(&search, places);
    }
    Ok(sources)
}

fn is_rule_id(argument: &Path, places: &Places) -> bool {
    !argument.exists()
        && drafts::files(&[], places)
            .iter()
            .any(|file| file.file_stem() == Some(argument.as_os_str()))
}

fn tell_none_found(search: &Search, places: &Places) {
    let roots = search.roots(places);
    let roots: Vec<String> = roots.iter().map(|root| places.show(root)).collect();
    let hint = match search {
        Search::Project => "; --all takes every project's",
        Search::Paths(_) | Search::All => "",
    };
    let roots = roots.join(", ");
    tell(&format!("note: there are no sessions in {roots}{hint}"));
}

/// Goes through the sessions that are new to the loader or have grown.
///
/// `work` runs on every core. `sink` then gets each recording with the result of its work, in
/// order, and its first error ends the reading. A file that cannot be read is a finding.
pub fn read_changed<T: Send>(
    loader: &mut Loader,
    sources: &[SessionFiles],
    work: impl Fn(&Recording) -> T + Sync,
    mut sink: impl FnMut(Recording, T) -> Result<()> + Send,
) -> Result<Ending> {
    let mut log = ReadingLog::default();
    let mut sink_result = Ok(());

    let bytes = sources.iter().map(|source| source.bytes).sum();
    progress::while_reading(bytes, |bar| {
        loader.each(sources, work, |loaded, result| {
            let mut recording = loaded.recording;
            bar.inc(loaded.bytes);
            log.skipped.append(&mut recording.session.skipped);

            if !recording.session.is_empty() {
                log.has_read_session = true;
                // The sink may print, which would tear the bar.
                sink_result = bar.suspend(|| sink(recording, result));
            }
            match sink_result {
                Ok(()) => ControlFlow::Continue(()),
                Err(_) => ControlFlow::Break(()),
            }
        });
    });

    sink_result?;
    log.conclude()
}

/// What could and could not be read.
#[derive(Default)]
struct ReadingLog {
    skipped: Vec<Skipped>,
    has_read_session: bool,
}

impl ReadingLog {
    /// Warns of what was skipped. It is an error if files were skipped and no session was read.
    fn conclude(&self) -> Result<Ending> {
        let (files, lines): (Vec<&Skipped>, Vec<&Skipped>) = self
            .skipped
            .iter()
            .partition(|skipped| skipped.line.is_none());

        // With one file, its own trouble is the clearest error.
        if !self.has_read_session
            && let [only] = files[..]
        {
            bail!("{only}");
        }

        warn_of_skipped(&files, "file", SKIPPED_FILES_NAMED);
        warn_of_skipped(&lines, "line", SKIPPED_LINES_NAMED);

        ensure!(
            self.has_read_session || files.is_empty(),
            "none of the files could be read"
        );
        // A skipped line is no finding, since a running session often ends in half a line.
        Ok(Ending::findings_if(!files.is_empty()))
    }
}

/// One line for each reason, with the first places.
fn warn_of_skipped(all: &[&Skipped], noun: &str, most_named: usize) {
    let mut notes = AlikeNotes::default();
    for skipped in all {
        let file = skipped.file.display();
        match skipped.line {
            Some(line) => notes.add(format!("{file}:{line}"), &skipped.why),
            None => notes.add(file.to_string(), &skipped.why),
        }
    }

    for group in notes.groups() {
        let amount = count(group.subjects.len(), noun);
        let places = group.first(most_named);
        tell(&format!(
            "warning: skipped {amount}: {places}: {}",
            group.sentence
        ));
    }
}
