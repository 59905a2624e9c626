//! Lists of globs on files, as in `.gitignore`. `path_glob` matches one glob of such a list.

mod path_glob;

use std::sync::OnceLock;

pub use path_glob::Certainty;

use self::path_glob::{GlobSign, PathGlob};
use crate::base::pairs::LetterPairs;
use crate::base::path::PathCase;
use crate::base::{glob, path};
use crate::facts::{CallFacts, Project};
use crate::shell::{Access, QuickScan, Target};

/// Variables that people expect a glob to expand. Any other `$` may be part of a file's name.
const VARIABLES: [&str; 5] = ["$HOME", "${", "$CLAUDE", "$PWD", "$TMPDIR"];

/// A list of globs. The last one that matches decides, and one that starts with `!` excludes.
#[derive(Default)]
pub struct Paths {
    globs: Vec<PathGlob>,
    /// The same in lower case, once a system that ignores case asks for them.
    folded: OnceLock<Vec<PathGlob>>,
}

impl Paths {
    /// Every file of the project.
    pub(super) fn whole_project() -> Self {
        Self {
            globs: vec![PathGlob::new("*", GlobSign::Includes)],
            folded: OnceLock::new(),
        }
    }

    /// Adds a glob as a rule writes it, or says what is wrong with it.
    pub fn add(&mut self, source: &str) -> Result<(), String> {
        check_syntax(source)?;
        let excluded = source.strip_prefix('!');
        let sign = match excluded {
            Some(_) => GlobSign::Excludes,
            None => GlobSign::Includes,
        };
        if sign == GlobSign::Excludes && self.globs.is_empty() {
            return Err("`!` takes files away from the globs before it; put \"*\" first".into());
        }

        for spelling in glob::spellings(excluded.unwrap_or(source))? {
            self.globs.push(PathGlob::new(&spelling, sign));
        }
        Ok(())
    }

    /// Whether the target is one of the files.
    pub fn matches(
        &self,
        target: &Target,
        project: &Project,
        home: &str,
        certainty: Certainty,
    ) -> bool {
        let target = &*target.folded(project.case);
        let alias = path::macos_alias(&target.path).map(|path| Target {
            path,
            ..target.clone()
        });
        let mut pairs = LetterPairs::of(&target.path);
        if let Some(alias) = &alias {
            pairs.add(&alias.path);
        }
        self.last_match_includes(project.case, |glob| {
            glob.matches(target, &pairs, project, home, certainty)
                || alias
                    .as_ref()
                    .is_some_and(|alias| glob.matches(alias, &pairs, project, home, certainty))
        })
    }

    /// False only if the call's command line cannot touch any of the files in this way.
    pub fn may_be_touched(&self, access: Access, scan: &QuickScan, call: &CallFacts) -> bool {
        match access {
            // Where the project is on disk, any name may be a link to one of the files.
            Access::Read => call.project().is_on_disk() || self.may_be_named(scan, call),
            // A link, or a folder that is deleted, reaches files that the line does not name.
            Access::Write | Access::Delete => scan.reach() >= access,
        }
    }

    /// False only if the words of the call's command line cannot name one of the files.
    fn may_be_named(&self, scan: &QuickScan, call: &CallFacts) -> bool {
        if scan.may_have_wildcard() {
            return true;
        }
        // A relative path gets its first folders from these, and not from the line.
        let env = call.env();
        let folders = [env.cwd, env.root, env.home];
        let case = call.project().case;
        // Beyond ASCII, the pairs differ with the case.
        let mut texts = folders.into_iter().chain(call.command.as_deref());
        if case == PathCase::Ignored && !texts.all(str::is_ascii) {
            return true;
        }

        let mut pairs = scan.words();
        for folder in folders {
            pairs.add(folder);
        }
        // On macOS, a path below `/tmp` also counts as one below this.
        pairs.add("private");
        self.including(case)
            .any(|glob| glob.may_be_spelled_from(&pairs))
    }

    /// Whether a word of the text names one of the files. This is for code that cannot be parsed,
    /// so the word may be relative to any folder.
    pub fn is_named_in(&self, text: &str, case: PathCase) -> bool {
        case.fold(text)
            .split(|c| !is_path_character(c))
            // Without a literal in common, a glob such as `*` would be named by every word.
            .filter(|word| self.including(case).any(|glob| glob.has_literal_in(word)))
            .any(|word| self.last_match_includes(case, |glob| glob.matches_in_any_folder(word)))
    }

    /// Whether code that cannot be parsed may touch one of the files. Unlike in `is_named_in`, any
    /// word will do for a glob such as `*`.
    pub fn may_be_touched_by_code(&self, code: &str, case: PathCase) -> bool {
        case.fold(code)
            .split(|c| !is_path_character(c))
            .filter(|word| self.including(case).any(|glob| glob.is_hinted_at_by(word)))
            .any(|word| self.last_match_includes(case, |glob| glob.matches_in_any_folder(word)))
    }

    fn last_match_includes(&self, case: PathCase, matches: impl Fn(&PathGlob) -> bool) -> bool {
        let last = self.globs_for(case).iter().rfind(|glob| matches(glob));
        last.is_some_and(PathGlob::includes)
    }

    fn including(&self, case: PathCase) -> impl Iterator<Item = &PathGlob> {
        self.globs_for(case).iter().filter(|glob| glob.includes())
    }

    fn globs_for(&self, case: PathCase) -> &[PathGlob] {
        match case {
            PathCase::Matters => &self.globs,
            PathCase::Ignored => self
                .folded
                .get_or_init(|| self.globs.iter().map(PathGlob::folded).collect()),
        }
    }
}

fn check_syntax(source: &str) -> Result<(), String> {
    if source.trim_start_matches('!').is_empty() {
        return Err("expected a glob, such as \"src/**/*.rs\"".into());
    }

    let has_variable = VARIABLES.iter().any(|name| source.contains(name));
    if has_variable || source.split('/').any(|part| part == "..") {
        let message = "a glob has no variables and no `..`; \
            start at the project root, at `~/`, or at `//`";
        return Err(message.into());
    }
    Ok(())
}

fn is_path_character(c: char) -> bool {
    c.is_alphanumeric() || "._-/~@+".contains(c)
}

#[cfg(test)]
mod tests {
    use super::*;

    const ROOT: &str = "/project";
    const HOME: &str = "/home/user";

    const SURE: Option<Certainty> = Some(Certainty::Sure);
    const POSSIBLE: Option<Certainty> = Some(Certainty::Possible);

    /// Globs with spaces between them.
    fn paths(globs: &str) -> Result<Paths, String> {
        let mut paths = Paths::default();
        for source in globs.split(' ') {
            paths.add(source)?;
        }
        Ok(paths)
    }

    /// Checks how sure it is that deleting the path hits the globs. A final slash marks a tree.
    #[track_caller]
    fn check(globs: &str, deleted: &str, expected: Option<Certainty>) {
        let paths = paths(globs).unwrap();
        let project = Project::new(ROOT, [].into());
        let target = Target {
            path: path::resolve(ROOT, deleted),
            access: Access::Delete,
            is_glob: glob::is_wild(deleted),
            is_tree: deleted.ends_with('/'),
            content: None,
        };

        let found = [Certainty::Sure, Certainty::Possible]
            .into_iter()
            .find(|certainty| paths.matches(&target, &project, HOME, *certainty));
        assert_eq!(found, expected);
    }

    #[test]
    fn a_glob_starts_at_the_project_the_home_or_the_root() {
        check("*.rs", "src/deep/a.rs", SURE);
        check("*.rs", "/elsewhere/a.rs", None);
        check("src/*.rs", "src/a.rs", SURE);
        check("src/*.rs", "web/src/a.rs", None);
        check("/a.rs", "src/a.rs", None);
        check("~/.ssh", "/home/user/.ssh/config", SURE);
        check("//etc/hosts", "/etc/hosts", SURE);
        check("*.{js,ts}", "a.ts", SURE);
    }

    #[test]
    fn only_a_glob_that_says_so_matches_in_an_unknown_folder() {
        check("$/", "/$/$DIR/", SURE);
        check("$/**/.env", "/$/$DIR/.env", SURE);
        check("$/**/.env", "/$/$DIR/a", None);
        check("$/", "build/", None);
        check("$/", "/", None);
        check("// * ~/", "/$/$DIR/a", None);
    }

    #[test]
    fn a_folder_stands_for_what_is_in_it() {
        check("dist", "web/dist/a.js", SURE);
        check("dist/", "dist/a.js", SURE);
        check("dist/", "dist/", SURE);
        check("dist/", "dist", None);
    }

    #[test]
    fn the_last_glob_that_matches_decides() {
        check("* !*.md", "a.rs", SURE);
        check("* !*.md", "a.md", None);
        check("* !*.md README.md", "README.md", SURE);
    }

    #[test]
    fn a_wildcard_or_a_deleted_folder_may_reach_a_file() {
        check("config/prod.toml", "config/*", POSSIBLE);
        check("config/prod.toml", "config/", POSSIBLE);
        check("config/prod.toml", "dist/", None);
        check(".env", "dist/.env*", POSSIBLE);
        check(".env", "*", None);
        check("secrets.json", "dist/*", None);
    }

    #[test]
    fn unparsed_code_names_a_file_by_a_word() {
        for (globs, code, is_named) in [
            (".env", "cat <(x) > web/.env; (", true),
            (".env", "cat .environment", false),
            ("*.md !README.md", "cat README.md", false),
            ("*", "cat notes", false),
        ] {
            assert_eq!(
                paths(globs).unwrap().is_named_in(code, PathCase::Matters),
                is_named,
                "{code}"
            );
        }
    }

    #[test]
    fn a_glob_that_cannot_work_is_refused() {
        for (globs, message) in [
            ("!", "expected a glob"),
            ("$HOME/x", "no variables"),
            ("../x", "no `..`"),
            ("!*.md", "put \"*\" first"),
        ] {
            let error = paths(globs).err().unwrap_or_default();
            assert!(error.contains(message), "{globs}: {error}");
        }
    }
}
