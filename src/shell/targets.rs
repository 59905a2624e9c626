//! Turns words into targets: the absolute paths that they name, with what is done there.

use std::sync::Arc;

use super::line::{Access, Target, Word};
use super::options::Args;
use crate::base::path;
use crate::base::words::listed;

/// The devices in `/dev` that store nothing, and the folders of such.
const STREAMS: &str =
    "null zero full random urandom stdin stdout stderr console clipboard fd pts tcp udp";

/// What a command does to a file: a [`Target`] without its path.
pub struct Touch {
    pub access: Access,
    pub is_tree: bool,
    pub content: Option<Arc<str>>,
}

impl Touch {
    pub const READ: Self = Self::new(Access::Read);
    pub const WRITE: Self = Self::new(Access::Write);
    pub const DELETE: Self = Self::new(Access::Delete);

    /// The access to a single file, with no known content.
    pub const fn new(access: Access) -> Self {
        Self {
            access,
            is_tree: false,
            content: None,
        }
    }

    /// The access to a path and to everything below it.
    pub const fn tree(access: Access) -> Self {
        Self {
            access,
            is_tree: true,
            content: None,
        }
    }

    /// The target that a word names, unless it is a stream.
    pub fn target(&self, word: &Word, cwd: &str) -> Option<Target> {
        if word.text.is_empty() || word.text == "-" {
            return None;
        }
        let path = word.path_from(cwd);
        if is_stream(&path) {
            return None;
        }

        Some(Target {
            path,
            access: self.access,
            is_glob: word.is_glob,
            is_tree: self.is_tree,
            content: self.content.clone(),
        })
    }

    /// The targets that the words name.
    pub fn targets<'a>(&self, words: impl IntoIterator<Item = &'a Word>, cwd: &str) -> Vec<Target> {
        words
            .into_iter()
            .filter_map(|word| self.target(word, cwd))
            .collect()
    }

    /// The target that an option's value names.
    pub fn target_in_value(&self, value: &str, cwd: &str) -> Option<Target> {
        self.target(&Word::from_expanded(value), cwd)
    }
}

/// Whether the path is a device that stores nothing. A disk, or a file in `/dev/shm`, is a target.
fn is_stream(path: &str) -> bool {
    let Some(device) = path.strip_prefix("/dev/") else {
        return false;
    };
    let name = device.split('/').next().unwrap_or(device);
    listed(STREAMS, name) || name.starts_with("tty")
}

/// The targets of `cp`, `mv` and their kin: first the sources, then what is written.
/// `of_sources` is `None` for a program that leaves its sources alone, as `ln` does.
pub fn of_copy(args: Args, of_sources: Option<Touch>, cwd: &str) -> Vec<Target> {
    let named_folder = args.flag("-t --target-directory").map(Word::from_expanded);
    let mut sources: Vec<&Word> = args.operands().collect();
    let Some(destination) = named_folder.as_ref().or_else(|| sources.pop()) else {
        return Vec::new();
    };
    if sources.is_empty() {
        return Vec::new();
    }

    let mut targets = match &of_sources {
        Some(touch) => touch.targets(sources.iter().copied(), cwd),
        None => Vec::new(),
    };

    if named_folder.is_some() || seems_a_folder(destination, &sources) {
        for source in sources {
            targets.extend(Touch::WRITE.target(&copy_in(destination, source), cwd));
        }
    } else {
        let copies_trees = of_sources.is_some_and(|touch| touch.is_tree);
        let touch = Touch {
            is_tree: copies_trees && !has_extension(destination),
            ..Touch::WRITE
        };
        targets.extend(touch.target(destination, cwd));
    }
    targets
}

/// Whether a copy's destination is a folder. That shows only on disk, so the names have to tell.
fn seems_a_folder(destination: &Word, sources: &[&Word]) -> bool {
    let [source] = sources else {
        return true;
    };
    // Two wildcards come from a loop or from `find`, and stand for one file each in every round.
    if (source.is_glob && !destination.is_glob) || destination.text.ends_with(['/', '.']) {
        return true;
    }
    // A file seldom loses its extension by being copied.
    has_extension(source)
        && !has_extension(destination)
        && !path::is_named_like_a_file(&destination.text)
}

fn has_extension(word: &Word) -> bool {
    path::name(&word.text).trim_end_matches('.').contains('.')
}

/// The name that a source gets when it is copied into the folder.
fn copy_in(folder: &Word, source: &Word) -> Word {
    let name = path::name(source.text.trim_end_matches('/'));
    Word {
        is_glob: source.is_glob,
        is_unknown: folder.is_unknown,
        ..Word::plain(format!("{}/{name}", folder.text))
    }
}
