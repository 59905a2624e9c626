//! Groups each session's subagent files with its main file.

use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::time::SystemTime;

use foldhash::{HashMap, HashSet};

use super::head::{early_field, first_field};
use crate::base::{files, parallel, path};

const AGENT_PREFIX: &str = "agent-";

/// The files of one session. The first is the main one, unless only subagents were kept.
#[derive(Clone, Debug, PartialEq)]
pub struct SessionFiles {
    pub files: Vec<PathBuf>,
    pub bytes: u64,
}

pub fn is_agent_file(file: &Path) -> bool {
    let name = file.file_name().unwrap_or_default();
    name.as_encoded_bytes().starts_with(AGENT_PREFIX.as_bytes())
}

/// The id of the subagent whose own file this is.
pub fn agent_of(file: &Path) -> Option<String> {
    let stem = files::stem(file);
    stem.strip_prefix(AGENT_PREFIX).map(String::from)
}

/// The name of a subagent's own file.
pub fn agent_file_name(id: &str) -> String {
    format!("{AGENT_PREFIX}{id}.jsonl")
}

/// Groups the wanted files, oldest session first. A neighbour is taken only if it belongs to one
/// of them.
pub fn group(wanted: &HashSet<PathBuf>, neighbours: &HashSet<PathBuf>) -> Vec<SessionFiles> {
    let mut all: Vec<&Path> = wanted.union(neighbours).map(PathBuf::as_path).collect();
    all.sort_unstable_by_key(|file| file.as_os_str());
    let (agents, mains): (Vec<&Path>, Vec<&Path>) =
        all.into_iter().partition(|file| is_agent_file(file));

    let mut grouping = Grouping::of(&mains);
    let owners = parallel::map(&agents, |agent| grouping.owner_of(agent));
    for (agent, owner) in agents.into_iter().zip(owners) {
        if wanted.contains(agent) || (wanted.contains(&owner) && !is_agent_file(&owner)) {
            grouping.sessions.entry(owner).or_default().push(agent);
        }
    }

    let groups: Vec<Vec<&Path>> = grouping.sessions.into_values().collect();
    let mut dated = parallel::map(&groups, |files| DatedSession::of(files));
    dated.sort_by(|a, b| a.order().cmp(&b.order()));
    dated.into_iter().map(|dated| dated.session).collect()
}

struct Grouping<'a> {
    /// By main file, which need not exist: the subagents of a lost session still belong together.
    sessions: HashMap<PathBuf, Vec<&'a Path>>,
    mains_by_folder: HashMap<Option<&'a Path>, Vec<MainFile<'a>>>,
}

struct MainFile<'a> {
    path: &'a Path,
    /// Read only if a subagent finds no main file by name.
    session_id: OnceLock<Option<String>>,
}

impl<'a> Grouping<'a> {
    fn of(mains: &[&'a Path]) -> Self {
        let mut sessions = HashMap::default();
        let mut mains_by_folder: HashMap<_, Vec<_>> = HashMap::default();
        for &path in mains {
            sessions.insert(path.to_owned(), vec![path]);
            let beside = mains_by_folder.entry(path.parent()).or_default();
            beside.push(MainFile {
                path,
                session_id: OnceLock::new(),
            });
        }
        Self {
            sessions,
            mains_by_folder,
        }
    }

    /// The main file of a subagent's session.
    fn owner_of(&self, agent: &'a Path) -> PathBuf {
        // Today's layout is `SESSION/subagents/…`, which tells without reading the file.
        let mut above = agent.ancestors();
        let subagents = above.find(|folder| folder.file_name() == Some("subagents".as_ref()));
        let folder = subagents.unwrap_or(agent).parent().unwrap_or(Path::new(""));
        let by_layout = folder.with_added_extension("jsonl");
        if subagents.is_some() && self.sessions.contains_key(&by_layout) {
            return by_layout;
        }

        let Some(id) = first_field(agent, "sessionId") else {
            return agent.into();
        };
        let by_id = folder.join(format!("{}.jsonl", path::name(&id)));
        if self.sessions.contains_key(&by_id) {
            return by_id;
        }

        // A copied session may have lost its name.
        let mut beside = self
            .mains_by_folder
            .get(&Some(folder))
            .into_iter()
            .flatten();
        match beside.find(|main| main.has_session_id(&id)) {
            Some(renamed) => renamed.path.into(),
            None => by_id,
        }
    }
}

impl MainFile<'_> {
    fn has_session_id(&self, id: &str) -> bool {
        let own = self
            .session_id
            .get_or_init(|| first_field(self.path, "sessionId"));
        own.as_deref() == Some(id)
    }
}

struct DatedSession {
    session: SessionFiles,
    /// A fork begins with the time at which it was made.
    first_timestamp: Option<String>,
    /// An older client's fork does not, and then only the file's age tells.
    created: Option<SystemTime>,
}

impl DatedSession {
    fn of(files: &[&Path]) -> Self {
        let metadata: Vec<_> = files.iter().map(|file| file.metadata().ok()).collect();
        Self {
            first_timestamp: early_field(files[0], "timestamp"),
            created: metadata[0].as_ref().and_then(|main| main.created().ok()),
            session: SessionFiles {
                files: files.iter().map(PathBuf::from).collect(),
                bytes: metadata.iter().flatten().map(|file| file.len()).sum(),
            },
        }
    }

    fn order(&self) -> impl Ord {
        (&self.first_timestamp, self.created, &self.session.files[0])
    }
}
