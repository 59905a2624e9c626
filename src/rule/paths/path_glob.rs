//! One glob of a rule, and whether the target of a command is one of its files.

use crate::base::pairs::LetterPairs;
use crate::base::path::PathCase;
use crate::base::{glob, path};
use crate::facts::Project;
use crate::shell::{Access, Target, UNKNOWN_FOLDER};

/// The part of a glob that stands for any number of folders.
const ANY_DEPTH: &str = "**";

/// How sure it must be that a target is one of the files.
///
/// A wildcard in a command, or a folder that it deletes, may or may not reach them. That is enough
/// to accuse an act, but not to excuse it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Certainty {
    Possible,
    Sure,
}

/// Whether a glob adds files to its list, or takes them away.
#[derive(Clone, Copy, PartialEq)]
pub enum GlobSign {
    Includes,
    Excludes,
}

/// The folder that a glob starts at.
#[derive(Clone, Copy, PartialEq)]
enum GlobBase {
    Project,
    /// It starts with `~/`.
    Home,
    /// It starts with `//`.
    Root,
    /// It starts with `$/`, for any folder that the line does not tell.
    Unknown,
}

impl GlobBase {
    /// The base that a glob names, and the rest of the glob.
    fn split_off(source: &str) -> (Self, &str) {
        if let Some(rest) = source.strip_prefix("//") {
            (Self::Root, rest)
        } else if let Some(rest) = source.strip_prefix("~/") {
            (Self::Home, rest)
        } else if let Some(rest) = source.strip_prefix("$/") {
            (Self::Unknown, rest)
        } else {
            (Self::Project, source)
        }
    }
}

pub struct PathGlob {
    sign: GlobSign,
    base: GlobBase,
    /// What stands between its slashes.
    parts: Vec<String>,
    /// It ends in `/` or `/**`, so a file of that name is not meant.
    is_folder: bool,
    /// Text that every file it matches has in its path, from the last part that has any.
    literal: String,
    literal_pairs: LetterPairs,
}

impl PathGlob {
    /// Reads a glob that has no braces and no leading `!`.
    pub fn new(source: &str, sign: GlobSign) -> Self {
        let (base, rest) = GlobBase::split_off(source);
        let parts = glob_parts(rest, base);
        let last_with_literal = parts
            .iter()
            .rfind(|part| !glob::longest_literal(part).is_empty())
            .map_or("", String::as_str);
        let literal = glob::longest_literal(last_with_literal);
        Self {
            sign,
            base,
            is_folder: rest.ends_with('/') || rest.ends_with("/**"),
            literal: literal.into(),
            literal_pairs: LetterPairs::of(literal),
            parts,
        }
    }

    /// The glob for paths that have been folded to lower case.
    pub fn folded(&self) -> Self {
        let parts = self.parts.iter();
        let literal = PathCase::Ignored.fold(&self.literal);
        Self {
            parts: parts
                .map(|part| PathCase::Ignored.fold(part).into())
                .collect(),
            literal_pairs: LetterPairs::of(&literal),
            literal: literal.into(),
            ..*self
        }
    }

    pub fn includes(&self) -> bool {
        self.sign == GlobSign::Includes
    }

    /// Whether the target is one of the glob's files. `pairs` are those of its path.
    pub fn matches(
        &self,
        target: &Target,
        pairs: &LetterPairs,
        project: &Project,
        home: &str,
        certainty: Certainty,
    ) -> bool {
        // Most targets end here, before their path is taken apart.
        let has_literal =
            pairs.may_contain(&self.literal_pairs) && target.path.contains(&self.literal);
        if !has_literal && (certainty == Certainty::Sure || !self.may_be_reached_by(target)) {
            return false;
        }

        let below_unknown = path::below(&target.path, UNKNOWN_FOLDER);
        let below_base = match self.base {
            GlobBase::Unknown => below_unknown,
            _ if below_unknown.is_some() => None,
            GlobBase::Project => project.inside(&target.path),
            GlobBase::Home => project.case.below(&target.path, &path::normal(home)),
            GlobBase::Root => path::below(&target.path, "/"),
        };
        let Some(below_base) = below_base else {
            return false;
        };

        // Taking a file off the list excuses the act, so that has to be sure.
        let certainty = match self.sign {
            GlobSign::Includes => certainty,
            GlobSign::Excludes => Certainty::Sure,
        };
        let names = below_base.split('/').filter(|name| !name.is_empty());
        let comparison = GlobComparison {
            glob: self,
            target,
            names: names.collect(),
            certainty,
        };
        comparison.is_match() || comparison.deletes_folder_above()
    }

    /// Whether a target that does not spell one of the glob's files could still stand for one.
    fn may_be_reached_by(&self, target: &Target) -> bool {
        if target.is_tree && target.access == Access::Delete {
            return true;
        }
        // A wildcard of the command reaches only a part that has none itself.
        target.is_glob
            && self
                .parts
                .iter()
                .any(|part| !glob::is_wild(part) && part.contains(&self.literal))
    }

    /// Whether the path matches, if it may be relative to any folder.
    pub fn matches_in_any_folder(&self, path: &str) -> bool {
        let mut parts = vec![ANY_DEPTH];
        parts.extend(self.parts.iter().map(String::as_str));
        let names: Vec<&str> = path_parts(path).collect();
        glob::matches_parts(&parts, &names, |_, part, name| glob::matches(part, name))
    }

    pub fn has_literal_in(&self, word: &str) -> bool {
        !self.literal.is_empty() && word.contains(&self.literal)
    }

    /// Whether the path has the text that all the glob's files have, which may be none.
    pub fn is_hinted_at_by(&self, path: &str) -> bool {
        path.contains(&self.literal)
    }

    /// False only if a path that is put together from texts with these pairs is none of its files.
    pub fn may_be_spelled_from(&self, pairs: &LetterPairs) -> bool {
        pairs.may_contain(&self.literal_pairs)
    }
}

/// The parts of a glob after its base, with the `**` that it implies at either end.
fn glob_parts(rest: &str, base: GlobBase) -> Vec<String> {
    // `.` is the base itself, and nothing in it.
    if rest == "." {
        return Vec::new();
    }

    let mut parts = Vec::new();
    // As in `.gitignore`, a bare name may stand in any folder.
    if base == GlobBase::Project && !rest.trim_end_matches('/').contains('/') {
        parts.push(ANY_DEPTH.into());
    }
    parts.extend(path_parts(rest).map(String::from));
    // A folder stands for all that is in it.
    parts.push(ANY_DEPTH.into());
    parts
}

fn path_parts(path: &str) -> impl Iterator<Item = &str> {
    path.split('/').filter(|part| !matches!(*part, "" | "."))
}

/// A glob beside a target that lies below the glob's base.
struct GlobComparison<'a> {
    glob: &'a PathGlob,
    target: &'a Target,
    /// The parts of the target's path, from the base on.
    names: Vec<&'a str>,
    certainty: Certainty,
}

impl GlobComparison<'_> {
    fn is_match(&self) -> bool {
        let mut names = &self.names[..];
        // A glob for a folder has to be met by the folders of a file, without the file's own name.
        if self.glob.is_folder
            && !self.target.is_tree
            && let [folders @ .., _] = names
        {
            names = folders;
        }
        glob::matches_parts(&self.glob.parts, names, |depth, part, name| {
            self.part_matches(depth, part, name)
        })
    }

    /// Whether the target is a folder that is deleted with the glob's files somewhere inside it.
    fn deletes_folder_above(&self) -> bool {
        let deletes_folder = self.target.is_tree && self.target.access == Access::Delete;
        let is_above = self.names.len() < self.glob.parts.len();
        if self.certainty == Certainty::Sure || !deletes_folder || !is_above {
            return false;
        }

        // Only a folder that the glob spells out counts, or `*.pem` would be inside every one.
        let mut pairs = self.glob.parts.iter().zip(&self.names).enumerate();
        pairs.all(|(depth, (part, name))| {
            !glob::is_wild(part) && self.part_matches(depth, part, name)
        })
    }

    /// Whether a part of the glob matches the name at this depth of the target's path.
    fn part_matches(&self, depth: usize, part: &str, name: &str) -> bool {
        if glob::matches(part, name) {
            return true;
        }
        let may_expand = self.certainty == Certainty::Possible && self.target.is_glob;
        may_expand && self.wildcard_reaches(depth, part, name)
    }

    /// Whether the shell could expand a wildcard of the command to the name that the glob has.
    fn wildcard_reaches(&self, depth: usize, part: &str, wildcard: &str) -> bool {
        // The shell's wildcards skip a name that starts with a dot.
        let is_hidden = part.starts_with('.') && !wildcard.starts_with('.');
        // `rm dist/*` is not taken to reach a name that could stand anywhere; `rm dist/.env*` is.
        let stands_anywhere = self.glob.parts.first().is_some_and(|top| top == ANY_DEPTH);
        let is_vague = stands_anywhere && depth > 0 && wildcard.starts_with(['*', '?']);

        !glob::is_wild(part) && !is_hidden && !is_vague && glob::matches(wildcard, part)
    }
}
