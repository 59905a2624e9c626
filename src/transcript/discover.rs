//! Finds transcript files, and groups each session's subagent files with it.

use std::cell::OnceCell;
use std::collections::BTreeSet;
use std::ffi::OsStr;
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use anyhow::{Context, Result};
use foldhash::{HashMap, HashSet};
use walkdir::WalkDir;

use crate::base::git::worktrees;
use crate::base::{files, parallel, path};
use crate::places::Places;

/// How much of a file is searched for its session, folder and first time.
const HEAD_BYTES: u64 = 4096;
const LONG_HEAD_BYTES: u64 = 1 << 20;
const MAX_FOLDER_NAME: usize = 200;

/// The files of one session. The first is the main one, unless only subagents were kept.
#[derive(Clone, Debug, PartialEq)]
pub struct SessionFiles {
    pub files: Vec<PathBuf>,
    pub bytes: u64,
}

/// Where to look for sessions.
#[derive(Clone, Debug)]
pub enum Search {
    Paths(Vec<PathBuf>),
    /// The current project and its worktrees.
    Project,
    All,
}

impl Search {
    /// The files and folders that are searched.
    pub fn roots(&self, places: &Places) -> Vec<PathBuf> {
        match self {
            Self::Paths(paths) => paths.clone(),
            Self::All => vec![places.claude.join("projects")],
            Self::Project => Roots::of(places).folders(places),
        }
    }

    /// The sessions, oldest first, so that an original comes before the forks that repeat it.
    pub fn sources(&self, places: &Places) -> Result<Vec<SessionFiles>> {
        let (mut found, mut named) = (HashSet::default(), BTreeSet::new());
        for root in self.roots(places) {
            match root.canonicalize() {
                Ok(root) if root.is_dir() => found.extend(transcripts_in(&root, usize::MAX)),
                Ok(file) => drop(named.insert(file)),
                Err(_) if !matches!(self, Self::Paths(_)) => {}
                Err(error) => {
                    return Err(error).with_context(|| format!("cannot read {}", root.display()));
                }
            }
        }
        let folders: BTreeSet<&Path> = named.iter().filter_map(|file| file.parent()).collect();
        let beside = folders.into_iter().flat_map(|folder| {
            transcripts_in(folder, 1).chain(transcripts_in(&folder.join("subagents"), 1))
        });
        let below = named
            .iter()
            .flat_map(|file| transcripts_in(&file.with_extension(""), usize::MAX));
        let neighbours: HashSet<PathBuf> =
            beside.chain(below).filter(|file| is_agent(file)).collect();
        found.extend(named);
        let mut sources = group(&found, &neighbours);
        if let Self::Project = self {
            let roots = Roots::of(places);
            let mut are_own = parallel::map(&sources, |SessionFiles { files, .. }| {
                let folder = files[0]
                    .ancestors()
                    .find(|folder| folder.parent().is_some_and(|all| all.ends_with("projects")));
                folder
                    .and_then(Path::file_name)
                    .is_none_or(|folder| roots.have_session(&files[0], folder))
            })
            .into_iter();
            sources.retain(|_| are_own.next() == Some(true));
        }
        Ok(sources)
    }
}

impl SessionFiles {
    /// The session whose main file this is.
    pub fn of(file: &Path, places: &Places) -> Result<Self> {
        let sources = Search::Paths(vec![file.to_owned()]).sources(places)?;
        sources
            .into_iter()
            .next()
            .with_context(|| format!("{} is not a transcript", file.display()))
    }
}

/// The name of the folder in which Claude Code keeps the sessions that began in `cwd`, up to its length limit.
pub fn folder_name(cwd: &str) -> String {
    let plain = |unit: u16| {
        char::from_u32(unit.into())
            .filter(char::is_ascii_alphanumeric)
            .unwrap_or('-')
    };
    cwd.encode_utf16()
        .map(plain)
        .take(MAX_FOLDER_NAME)
        .collect()
}

/// The project's root, and those of its worktrees.
struct Roots(Vec<String>);

impl Roots {
    fn of(places: &Places) -> Self {
        let project = places.project.to_string_lossy().into_owned();
        Self(
            [project.clone()]
                .into_iter()
                .chain(worktrees(&project))
                .collect(),
        )
    }

    /// Different paths can get one folder name, as `shop-api` and `shop/api` do, so the session itself has to tell.
    fn have_session(&self, file: &Path, folder: &OsStr) -> bool {
        let is_own_folder = self.0.iter().any(|root| *folder == *folder_name(root));
        let Some(cwd) = first_field(file, "cwd") else {
            return is_own_folder;
        };
        let is_inside = self
            .0
            .iter()
            .any(|root| path::below(&path::normal(&cwd), &path::normal(root)).is_some());
        // A project that was moved with its sessions has a folder that their paths do not explain.
        let explains_folder = Path::new(&cwd)
            .ancestors()
            .any(|began| *folder == *folder_name(&began.to_string_lossy()));
        is_inside || (is_own_folder && !explains_folder)
    }

    fn folders(&self, places: &Places) -> Vec<PathBuf> {
        let names: Vec<String> = self.0.iter().map(|root| folder_name(root)).collect();
        let belongs = |folder: &PathBuf| {
            let name = folder.file_name().unwrap_or_default();
            names
                .iter()
                .any(|own| name.as_encoded_bytes().starts_with(own.as_bytes()))
                && transcripts_in(folder, 1).any(|file| self.have_session(&file, name))
        };
        let all = places.claude.join("projects");
        let mut folders: BTreeSet<PathBuf> =
            files::entries(&all).into_iter().filter(belongs).collect();
        folders.insert(all.join(&names[0]));
        folders.into_iter().collect()
    }
}

fn transcripts_in(folder: &Path, depth: usize) -> impl Iterator<Item = PathBuf> + use<> {
    let entries = WalkDir::new(folder)
        .min_depth(1)
        .max_depth(depth)
        .follow_links(true)
        .into_iter();
    // What cannot be opened is passed on, so that reading it reports the cause.
    let paths = entries.filter_map(|entry| match entry {
        Ok(entry) => Some(entry.into_path())
            .filter(|path| path.extension().is_some_and(|end| end == "jsonl")),
        Err(error) => error
            .path()
            .filter(|_| error.depth() > 0 && error.io_error().is_some())
            .map(Path::to_owned),
    });
    paths.filter(|path| !path.ends_with("journal.jsonl"))
}

pub fn is_agent(file: &Path) -> bool {
    file.file_name()
        .is_some_and(|name| name.as_encoded_bytes().starts_with(b"agent-"))
}

fn head(file: &Path, bytes: u64) -> Vec<u8> {
    let mut head = Vec::with_capacity(HEAD_BYTES as usize);
    // A file that cannot be read is reported when its session is.
    let _ = File::open(file).and_then(|file| file.take(bytes).read_to_end(&mut head));
    head
}

/// The first string under this key. Quotes inside strings are escaped, so the key cannot be mistaken.
fn field(head: &[u8], key: &str) -> Option<String> {
    let key = format!("\"{key}\":");
    let value = &head[memchr::memmem::find(head, key.as_bytes())? + key.len()..];
    serde_json::Deserializer::from_slice(value)
        .into_iter()
        .next()?
        .ok()
}

struct Found<'a> {
    path: &'a Path,
    bytes: u64,
    /// A fork begins with the time at which it was made, or else only the file's age tells.
    order: (Option<String>, Option<SystemTime>),
}

fn inspect(path: &Path) -> Found<'_> {
    let metadata = path.metadata().ok();
    let began = field(&head(path, HEAD_BYTES), "timestamp");
    let order = (
        began,
        metadata
            .as_ref()
            .and_then(|metadata| metadata.created().ok()),
    );
    Found {
        path,
        bytes: metadata.map_or(0, |metadata| metadata.len()),
        order,
    }
}

fn first_field(file: &Path, key: &str) -> Option<String> {
    [HEAD_BYTES, 16 * HEAD_BYTES, LONG_HEAD_BYTES]
        .into_iter()
        .find_map(|bytes| field(&head(file, bytes), key))
}

/// Groups the wanted files. A neighbour is taken only if it belongs to one of them.
fn group(wanted: &HashSet<PathBuf>, neighbours: &HashSet<PathBuf>) -> Vec<SessionFiles> {
    let mut all: Vec<&Path> = wanted.union(neighbours).map(PathBuf::as_path).collect();
    all.sort_unstable_by_key(|file| file.as_os_str());
    let (agents, mains): (Vec<&Path>, Vec<_>) = all.into_iter().partition(|file| is_agent(file));
    let mut sessions: HashMap<PathBuf, Vec<&Path>> = mains
        .iter()
        .map(|main| (main.into(), vec![*main]))
        .collect();
    // By folder, each with its session id once that has been read.
    let mut mains_in: HashMap<_, Vec<(&Path, OnceCell<_>)>> = HashMap::default();
    mains.iter().for_each(|main| {
        mains_in
            .entry(main.parent())
            .or_default()
            .push((main, OnceCell::new()))
    });
    for agent in agents {
        let subagents = agent
            .ancestors()
            .find(|folder| folder.file_name() == Some("subagents".as_ref()));
        let folder = subagents.unwrap_or(agent).parent().unwrap_or(Path::new(""));
        let mut owner = folder.with_added_extension("jsonl");
        if subagents.is_none() || !sessions.contains_key(&owner) {
            let id = first_field(agent, "sessionId");
            owner = id.as_ref().map_or(agent.into(), |id| {
                folder.join(format!("{}.jsonl", path::name(id)))
            });
            // A copied session may have lost its name.
            if id.is_some() && !sessions.contains_key(&owner) {
                let mut beside = mains_in.get(&Some(folder)).into_iter().flatten();
                let renamed = beside
                    .find(|(main, own)| *own.get_or_init(|| first_field(main, "sessionId")) == id);
                owner = renamed.map_or(owner, |(main, _)| main.into());
            }
        }
        if wanted.contains(agent) || (wanted.contains(&owner) && !is_agent(&owner)) {
            sessions.entry(owner).or_default().push(agent);
        }
    }
    let groups: Vec<Vec<&Path>> = sessions.into_values().collect();
    let mut groups = parallel::map(&groups, |files| {
        files.iter().map(|file| inspect(file)).collect::<Vec<_>>()
    });
    groups.sort_by(|a, b| {
        a[0].order
            .cmp(&b[0].order)
            .then_with(|| a[0].path.cmp(b[0].path))
    });
    let source = |files: Vec<Found>| SessionFiles {
        bytes: files.iter().map(|file| file.bytes).sum(),
        files: files.iter().map(|file| file.path.to_owned()).collect(),
    };
    groups.into_iter().map(source).collect()
}
