//! Globs on files, as in `.gitignore`.

use crate::base::{glob, path};
use crate::facts::Project;
use crate::shell::{Access, Target, UNKNOWN_FOLDER};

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
        if excludes && self.0.is_empty() {
            return Err("`!` takes files away from the globs before it; put \"*\" first".into());
        }
        let spellings = glob::expand_braces(&source[usize::from(excludes)..]);
        if spellings.len() >= glob::MAX_SPELLINGS {
            return Err(format!("the braces must make fewer than {} spellings; use a wildcard", glob::MAX_SPELLINGS));
        }
        for spelling in spellings {
            let (base, rest) = match (spelling.strip_prefix("//"), spelling.strip_prefix("~/")) {
                (Some(rest), _) => (Base::Root, rest),
                (_, Some(rest)) => (Base::Home, rest),
                _ => (Base::Project, spelling.as_str()),
            };
            let floats = base == Base::Project && rest != "." && !rest.trim_end_matches('/').contains('/');
            let own = rest.split('/').filter(|part| !matches!(*part, "" | "."));
            let parts = floats.then_some("**").into_iter().chain(own).chain((rest != ".").then_some("**"));
            let is_folder = rest.ends_with('/') || rest.ends_with("/**");
            self.0.push(Glob { base, parts: parts.map(String::from).collect(), excludes, is_folder });
        }
        Ok(())
    }

    /// Whether the target is one of the files.
    ///
    /// A wildcard in the command, or a folder that it deletes, may or may not reach them. That is enough to accuse
    /// but not to excuse, so it counts only if `surely` is off.
    pub fn matches(&self, target: &Target, project: &Project, home: &str, surely: bool) -> bool {
        if path::below(&target.path, UNKNOWN_FOLDER).is_some() {
            return false;
        }
        let inside = project.inside(&target.path);
        let matches = |glob: &&Glob| {
            let rest = match glob.base {
                Base::Project => inside,
                Base::Home => path::below(&target.path, &path::normal(home)),
                Base::Root => path::below(&target.path, "/"),
            };
            rest.is_some_and(|rest| glob.matches(rest, target, surely || glob.excludes))
        };
        self.0.iter().rev().find(matches).is_some_and(|glob| !glob.excludes)
    }

    /// For each glob, the longest text that every file it matches has in its path.
    pub fn literals(&self) -> impl Iterator<Item = &str> {
        self.0.iter().filter(|glob| !glob.excludes).map(|glob| {
            glob.parts.iter().map(|part| glob::longest_literal(part)).rfind(|text| !text.is_empty()).unwrap_or_default()
        })
    }

    /// Whether the text names one of the files.
    pub fn is_named_in(&self, text: &str) -> bool {
        let is_name = |c: char| c.is_alphanumeric() || "._-/~@+".contains(c);
        let names = |glob: &Glob, word: &str| {
            let parts: Vec<&str> = word.split('/').filter(|part| !matches!(*part, "" | ".")).collect();
            let anywhere: Vec<&str> = ["**"].into_iter().chain(glob.parts.iter().map(String::as_str)).collect();
            glob::matches_parts(&anywhere, &parts, |_, pattern, part| glob::matches(pattern, part))
        };
        let mut words =
            text.split(|c| !is_name(c)).filter(|word| self.literals().any(|l| !l.is_empty() && word.contains(l)));
        words.any(|word| self.0.iter().rev().find(|glob| names(glob, word)).is_some_and(|glob| !glob.excludes))
    }
}

impl Glob {
    fn matches(&self, path: &str, target: &Target, surely: bool) -> bool {
        let could_be_more = !surely && (target.is_glob || target.is_tree);
        if !could_be_more && !self.parts.iter().all(|part| path.contains(glob::longest_literal(part))) {
            return false;
        }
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
            let is_start =
                path.iter().zip(&self.parts).enumerate().all(|(depth, (part, pattern))| same(depth, pattern, part));
            is_start
                && path.len() < self.parts.len()
                && self.parts[..path.len()].iter().all(|part| !glob::is_wild(part))
        };
        let named = &path[..path.len().saturating_sub(usize::from(self.is_folder && !target.is_tree))];
        glob::matches_parts(&self.parts, named, same)
            || (!surely && target.is_tree && target.access == Access::Delete && holds_them())
    }
}
