//! Globs on files, as in `.gitignore`.

use crate::base::{glob, path};
use crate::facts::Project;
use crate::shell::{Access, Env, QuickScan, Target, UNKNOWN_FOLDER};

#[derive(Clone, Copy, PartialEq)]
enum Base {
    Project,
    Home,
    Root,
}

struct Glob {
    base: Base,
    /// Ends in `**`, since a folder stands for all that is in it.
    parts: Vec<String>,
    excludes: bool,
    /// It ends in `/` or `/**`, so a file of that name is not meant.
    is_folder: bool,
    /// Text that every file it matches has in its path, from the last part that has any.
    literal: String,
    /// That part has no wildcard, so a wildcard in a command can stand for it.
    is_literal_a_name: bool,
}

/// How sure it must be that a target is one of the files.
#[derive(Clone, Copy, PartialEq)]
pub enum Certainty {
    Possible,
    Sure,
}

/// A list of globs. The last one that matches decides, and one that starts with `!` excludes.
#[derive(Default)]
pub struct Paths(Vec<Glob>);

impl Paths {
    pub fn add(&mut self, source: &str) -> Result<(), String> {
        let excludes = source.starts_with('!');
        if source.trim_start_matches('!').is_empty() {
            return Err("expected a glob, such as \"src/**/*.rs\"".into());
        }
        if ["$HOME", "${", "$CLAUDE", "$PWD", "$TMPDIR"]
            .iter()
            .any(|name| source.contains(name))
            || source.split('/').any(|part| part == "..")
        {
            return Err("a glob has no variables and no `..`; start at the project root, at `~/`, or at `//`".into());
        }
        if excludes && self.0.is_empty() {
            return Err("`!` takes files away from the globs before it; put \"*\" first".into());
        }
        let spellings = glob::expand_braces(&source[usize::from(excludes)..]);
        if spellings.len() >= glob::MAX_SPELLINGS {
            return Err(format!(
                "the braces must make fewer than {} spellings; use a wildcard",
                glob::MAX_SPELLINGS
            ));
        }
        for spelling in spellings {
            let (base, rest) = match (spelling.strip_prefix("//"), spelling.strip_prefix("~/")) {
                (Some(rest), _) => (Base::Root, rest),
                (_, Some(rest)) => (Base::Home, rest),
                _ => (Base::Project, spelling.as_str()),
            };
            let floats =
                base == Base::Project && rest != "." && !rest.trim_end_matches('/').contains('/');
            let own = rest.split('/').filter(|part| !matches!(*part, "" | "."));
            let parts = floats
                .then_some("**")
                .into_iter()
                .chain(own)
                .chain((rest != ".").then_some("**"));
            let is_folder = rest.ends_with('/') || rest.ends_with("/**");
            let parts: Vec<String> = parts.map(String::from).collect();
            let telling = parts
                .iter()
                .rfind(|part| !glob::longest_literal(part).is_empty())
                .map_or("", String::as_str);
            let (literal, is_literal_a_name) = (
                glob::longest_literal(telling).into(),
                !glob::is_wild(telling),
            );
            self.0.push(Glob {
                base,
                parts,
                excludes,
                is_folder,
                literal,
                is_literal_a_name,
            });
        }
        Ok(())
    }

    /// Whether the target is one of the files.
    ///
    /// A wildcard in the command, or a folder that it deletes, may or may not reach them. That is enough to accuse
    /// but not to excuse, so it counts only if `surely` is off.
    pub fn matches(
        &self,
        target: &Target,
        project: &Project,
        home: &str,
        certainty: Certainty,
    ) -> bool {
        let surely = certainty == Certainty::Sure;
        if path::below(&target.path, UNKNOWN_FOLDER).is_some() {
            return false;
        }
        let could_be_more = !surely && (target.is_glob || target.is_tree);
        let matches = |glob: &&Glob| {
            if !could_be_more && !target.path.contains(&glob.literal) {
                return false;
            }
            let rest = match glob.base {
                Base::Project => project.inside(&target.path),
                Base::Home => path::below(&target.path, &path::normal(home)),
                Base::Root => path::below(&target.path, "/"),
            };
            rest.is_some_and(|rest| glob.matches(rest, target, surely || glob.excludes))
        };
        self.0
            .iter()
            .rev()
            .find(matches)
            .is_some_and(|glob| !glob.excludes)
    }

    fn includes(&self) -> impl Iterator<Item = &Glob> {
        self.0.iter().filter(|glob| !glob.excludes)
    }

    /// False only if the command line cannot touch any of the files in this way.
    pub fn may_be_touched(&self, access: Access, scan: &QuickScan, setting: &Env) -> bool {
        let may_be_named = |Glob {
                                literal,
                                is_literal_a_name,
                                ..
                            }: &Glob| {
            literal.len() < 2
                || scan.may_contain(literal)
                || (*is_literal_a_name && scan.may_have_wildcard_for(literal))
                || [setting.cwd, setting.root, setting.home]
                    .iter()
                    .any(|folder| folder.contains(literal))
        };
        match access {
            Access::Read => self.includes().any(may_be_named),
            // Deleting a folder reaches files that the line does not name.
            _ => {
                scan.reach() == Access::Delete
                    || (scan.reach() == access && self.includes().any(may_be_named))
            }
        }
    }

    /// Whether the text names one of the files.
    pub fn is_named_in(&self, text: &str) -> bool {
        let is_name = |c: char| c.is_alphanumeric() || "._-/~@+".contains(c);
        let names = |glob: &Glob, word: &str| {
            let parts: Vec<&str> = word
                .split('/')
                .filter(|part| !matches!(*part, "" | "."))
                .collect();
            let anywhere: Vec<&str> = ["**"]
                .into_iter()
                .chain(glob.parts.iter().map(String::as_str))
                .collect();
            glob::matches_parts(&anywhere, &parts, |_, pattern, part| {
                glob::matches(pattern, part)
            })
        };
        let has_literal = |word: &&str| {
            self.includes()
                .any(|glob| !glob.literal.is_empty() && word.contains(&glob.literal))
        };
        let mut words = text.split(|c| !is_name(c)).filter(has_literal);
        words.any(|word| {
            self.0
                .iter()
                .rev()
                .find(|glob| names(glob, word))
                .is_some_and(|glob| !glob.excludes)
        })
    }
}

impl Glob {
    fn matches(&self, path: &str, target: &Target, surely: bool) -> bool {
        let path: Vec<&str> = path.split('/').filter(|part| !part.is_empty()).collect();
        let floats = self.parts.first().is_some_and(|first| first == "**");
        let same = |depth: usize, pattern: &str, part: &str| {
            // `rm dist/*` is not taken to reach a name that could stand anywhere; `rm dist/.env*` is.
            let reaches = || {
                let hides = pattern.starts_with('.') && !part.starts_with('.');
                let is_pointed = !floats || depth == 0 || !part.starts_with(['*', '?']);
                !glob::is_wild(pattern) && !hides && is_pointed && glob::matches(part, pattern)
            };
            glob::matches(pattern, part) || (!surely && target.is_glob && reaches())
        };
        let holds_them = || {
            let is_start = path
                .iter()
                .zip(&self.parts)
                .enumerate()
                .all(|(depth, (part, pattern))| same(depth, pattern, part));
            is_start
                && path.len() < self.parts.len()
                && self.parts[..path.len()]
                    .iter()
                    .all(|part| !glob::is_wild(part))
        };
        let named = &path[..path
            .len()
            .saturating_sub(usize::from(self.is_folder && !target.is_tree))];
        glob::matches_parts(&self.parts, named, same)
            || (!surely && target.is_tree && target.access == Access::Delete && holds_them())
    }
}
