//! What most commands need: the places, the rules, permission for scripts, and the sessions.

use std::ops::ControlFlow;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use anyhow::{Result, bail, ensure};
use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};

use super::Ending;
use super::args::{ScriptOptions, Sessions};
use super::output::tell;
use crate::base::words::count;
use crate::places::Places;
use crate::replay::{LoadedSession, Loader, Recording, ScriptPolicy};
use crate::rule::Rule;
use crate::rule::config::Config;
use crate::rule::drafts::{self, Draft};
use crate::script::{self, Sandbox, consent};
use crate::transcript::{Search, SessionFiles, Skipped};

/// Quicker work shows no progress.
const PROGRESS_AFTER: Duration = Duration::from_millis(400);
const SKIPPED_SHOWN: usize = 5;

pub struct Run {
    pub places: Places,
    pub wrappers: Arc<[String]>,
    loader: Mutex<Loader>,
}

pub fn search(sessions: &Sessions) -> Search {
    match &sessions.paths[..] {
        _ if sessions.all => Search::All,
        [] => Search::Project,
        paths => Search::Paths(paths.into()),
    }
}

impl Run {
    pub fn new() -> Result<Self> {
        let places = Places::here()?;
        let wrappers = Config::load(&places)?.wrappers.into();
        Ok(Self {
            loader: Loader::new(&places, &wrappers).into(),
            wrappers,
            places,
        })
    }

    /// The named rule files, or else the drafts, narrowed to the ids. There is at least one.
    pub fn drafts(&self, paths: &[PathBuf], ids: &[String]) -> Result<Vec<Draft>> {
        let found = drafts::pick(drafts::load(paths, &self.places)?, ids)?;
        let folder = paths
            .first()
            .cloned()
            .unwrap_or_else(|| drafts::project_folder(&self.places));
        ensure!(
            !found.is_empty(),
            "there are no rules in {}; start one with `dryhook new NAME`",
            self.places.show(&folder)
        );
        Ok(found)
    }

    pub fn rules(&self, drafts: &[Draft]) -> Result<Vec<Arc<Rule>>> {
        drafts
            .iter()
            .map(|draft| draft.rule(&self.places).map(Arc::new))
            .collect()
    }

    /// A script runs if the user named its rule on the command line, or agreed to it in the TUI.
    pub fn scripts(
        &self,
        rules: &[Arc<Rule>],
        are_named: bool,
        options: &ScriptOptions,
    ) -> Result<ScriptPolicy> {
        let mut scripts = ScriptPolicy {
            timeout: options.timeout.map(Duration::from_secs),
            ..ScriptPolicy::default()
        };
        for (rule, handler) in rules.iter().filter_map(|rule| Some((rule, rule.script()?))) {
            if are_named || options.run_scripts || consent::is_given(handler, &self.places) {
                scripts.allowed.push(handler.line());
            } else {
                tell(&format!(
                    "note: the script of {} was not run; name the rule, or pass --run-scripts",
                    rule.id
                ));
            }
        }
        if !scripts.allowed.is_empty() {
            script::clean_up_on_signals()?;
            scripts.sandbox = Some(if options.no_sandbox {
                Sandbox::none(&self.places)
            } else {
                Sandbox::new(&self.places)?
            });
        }
        Ok(scripts)
    }

    pub fn sources(&self, sessions: &Sessions) -> Result<Vec<SessionFiles>> {
        let is_rule = |path: &&PathBuf| {
            !path.exists()
                && drafts::files(&[], &self.places)
                    .iter()
                    .any(|file| file.file_stem() == Some(path.as_os_str()))
        };
        if let Some(id) = sessions.paths.iter().find(is_rule) {
            bail!(
                "there is no transcript {0}; for the rule, write --rule {0}",
                id.display()
            );
        }
        let search = search(sessions);
        let sources = search.sources(&self.places)?;
        if sources.is_empty() {
            let roots: Vec<String> = search
                .roots(&self.places)
                .iter()
                .map(|root| self.places.show(root))
                .collect();
            let hint = if matches!(search, Search::Project) {
                "; --all takes every project's"
            } else {
                ""
            };
            tell(&format!(
                "note: there are no sessions in {}{hint}",
                roots.join(", ")
            ));
        }
        Ok(sources)
    }

    /// Goes through the sessions that are new or have grown: `work` in parallel, then `sink` in order. A file that cannot be read is a finding.
    pub fn each<T: Send>(
        &self,
        sources: &[SessionFiles],
        work: impl Fn(&Recording) -> T + Sync,
        mut sink: impl FnMut(Recording, T) -> Result<()> + Send,
    ) -> Result<Ending> {
        let (began, progress) = (Instant::now(), ProgressBar::hidden());
        progress.set_length(sources.iter().map(|source| source.bytes).sum());
        progress.set_style(ProgressStyle::with_template(
            "{bar:30} {bytes} of {total_bytes}, {eta} left",
        )?);
        let (mut skipped, mut failure, mut has_read, mut is_shown) =
            (Vec::<Skipped>::new(), Ok(()), false, false);
        self.loader
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .each(
                sources,
                work,
                |LoadedSession {
                     bytes,
                     mut recording,
                     ..
                 },
                 result| {
                    if !is_shown && began.elapsed() > PROGRESS_AFTER {
                        is_shown = true;
                        progress.set_draw_target(ProgressDrawTarget::stderr());
                    }
                    progress.inc(bytes);
                    skipped.append(&mut recording.session.skipped);
                    if !recording.session.steps.is_empty() {
                        has_read = true;
                        failure = progress.suspend(|| sink(recording, result));
                    }
                    if failure.is_ok() {
                        ControlFlow::Continue(())
                    } else {
                        ControlFlow::Break(())
                    }
                },
            );
        progress.finish_and_clear();
        failure?;
        let (files, lines): (Vec<_>, Vec<_>) =
            skipped.iter().partition(|skipped| skipped.line.is_none());
        if let ([only], false) = (&files[..], has_read) {
            bail!("{only}");
        }
        files
            .iter()
            .for_each(|file| tell(&format!("warning: {file}")));
        if !lines.is_empty() {
            tell(&format!(
                "warning: skipped {} that could not be read",
                count(lines.len(), "line")
            ));
            lines
                .iter()
                .take(SKIPPED_SHOWN)
                .for_each(|line| tell(&format!("  {line}")));
        }
        ensure!(
            has_read || files.is_empty(),
            "none of the files could be read"
        );
        Ending::findings_if(!files.is_empty())
    }
}
