//! The project that a command or the TUI works in: its folders, its configuration and its rules.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Result, ensure};

use crate::base::{files, parallel, words};
use crate::places::Places;
use crate::protocol::Version;
use crate::replay::{Enforcement, Loader};
use crate::rule::Rule;
use crate::rule::config::Config;
use crate::rule::drafts::{self, Draft};
use crate::settings::{Reach, Scope, ScopedRule, export};
use crate::transcript::{Search, first_field};

/// How many of the user's latest sessions tell which Claude Code they run. One would miss that an
/// editor's extension is older than the terminal's.
const RECENT_SESSIONS: usize = 5;

/// The project's sessions that began in a subfolder, where its settings are not read.
#[derive(Clone, Copy, Default)]
pub struct SubfolderSessions {
    /// Those that a registration in the local settings would reach, or does.
    pub reachable: usize,
    /// Those that no export from here reaches.
    pub unreachable: usize,
}

impl SubfolderSessions {
    /// Why export offers to reach them.
    pub fn offer(self) -> String {
        format!(
            "{} of this project began in a subfolder, where Claude Code skips \
             .claude/settings.json. It does read .claude/settings.local.json, which can start \
             the hook for the project's rules too.",
            words::count(self.reachable, "session")
        )
    }

    pub fn warning(self) -> Option<String> {
        (self.unreachable > 0).then(|| {
            format!(
                "{} began in a subfolder that these rules do not reach; only user scope does, \
                 or an export at the top of that repository's main checkout",
                words::count(self.unreachable, "session")
            )
        })
    }
}

#[derive(Clone)]
pub struct Workspace {
    places: Places,
    config: Config,
    /// Those of `config`, in the form that recordings share.
    wrappers: Arc<[String]>,
}

impl Workspace {
    /// The workspace of a command typed in the current folder.
    pub fn here() -> Result<Self> {
        Self::open(Places::here()?)
    }

    pub fn open(places: Places) -> Result<Self> {
        let config = Config::load(&places)?;
        Ok(Self {
            wrappers: config.wrappers.clone().into(),
            places,
            config,
        })
    }

    pub fn places(&self) -> &Places {
        &self.places
    }

    pub fn config(&self) -> &Config {
        &self.config
    }

    pub fn wrappers(&self) -> &Arc<[String]> {
        &self.wrappers
    }

    /// Reads both `dryhook.toml` files again. A session keeps the wrappers that it was read with.
    pub fn reload_config(&mut self) -> Result<()> {
        self.config = Config::load(&self.places)?;
        self.wrappers = self.config.wrappers.clone().into();
        Ok(())
    }

    /// A reader of sessions that has read none yet.
    pub fn loader(&self) -> Loader {
        let workspace = self.clone();
        let enforcement = Box::new(move |folder: &Path| workspace.enforcement_in(folder));
        Loader::new(&self.places, &self.wrappers, enforcement)
    }

    /// Which drafts would run in a session that begins in this folder.
    fn enforcement_in(&self, folder: &Path) -> Enforcement {
        let scopes_read: &[Scope] = match Reach::of(folder, &self.places) {
            // Of a session from elsewhere, the question is what the rules would make of it here.
            Reach::Direct | Reach::Relayed | Reach::Elsewhere => return Enforcement::All,
            Reach::Missed => &[Scope::User, Scope::Local],
            Reach::Unreachable => &[Scope::User],
        };
        // A damaged lock is reported by the commands that need it.
        let installed = self.installed().unwrap_or_default().into_iter();
        let reaching = installed.filter(|rule| scopes_read.contains(&rule.scope));
        Enforcement::Only(reaching.map(|rule| rule.locked.id).collect())
    }

    /// The named rule files, or else the drafts, narrowed to the ids. There is at least one.
    pub fn drafts(&self, paths: &[PathBuf], ids: &[String]) -> Result<Vec<Draft>> {
        let found = drafts::pick(drafts::load(paths, &self.places)?, ids)?;
        let default_folder = drafts::project_folder(&self.places);
        ensure!(
            !found.is_empty(),
            "there are no rules in {}; start one with `dryhook new NAME`",
            self.places.show(paths.first().unwrap_or(&default_folder))
        );
        Ok(found)
    }

    /// The rule of each draft, or the first draft's error.
    pub fn rules(&self, drafts: &[Draft]) -> Result<Vec<Arc<Rule>>> {
        drafts
            .iter()
            .map(|draft| draft.rule(&self.places).map(Arc::new))
            .collect()
    }

    /// The rules in every lock that is in force here.
    pub fn installed(&self) -> Result<Vec<ScopedRule>> {
        export::installed(&self.places)
    }

    /// It reads just the start of each of the project's transcripts.
    pub fn subfolder_sessions(&self) -> SubfolderSessions {
        let sessions = Search::Project.sources(&self.places).unwrap_or_default();
        let folders = parallel::map(&sessions, |session| first_field(&session.files[0], "cwd"));
        let mut counts: BTreeMap<String, usize> = BTreeMap::new();
        for folder in folders.into_iter().flatten() {
            *counts.entry(folder).or_default() += 1;
        }

        let can_reach = export::can_reach_subfolders(&self.places);
        let mut found = SubfolderSessions::default();
        for (folder, count) in counts {
            match Reach::of(Path::new(&folder), &self.places) {
                Reach::Missed | Reach::Relayed if can_reach => found.reachable += count,
                Reach::Missed | Reach::Unreachable => found.unreachable += count,
                Reach::Direct | Reach::Relayed | Reach::Elsewhere => {}
            }
        }
        found
    }

    /// The oldest Claude Code among the user's latest sessions, in any project.
    pub fn recent_client(&self) -> Option<Version> {
        let projects = files::entries(&self.places.claude.join("projects"));
        let mut transcripts: Vec<PathBuf> = projects
            .iter()
            .flat_map(|folder| files::entries(folder))
            .filter(|file| file.extension() == Some("jsonl".as_ref()))
            .collect();
        transcripts.sort_by_cached_key(|file| {
            Reverse(file.metadata().and_then(|about| about.modified()).ok())
        });

        transcripts
            .iter()
            .take(RECENT_SESSIONS)
            .filter_map(|file| first_field(file, "version")?.parse().ok())
            .min()
    }
}
