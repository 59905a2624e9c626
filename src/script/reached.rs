//! The files that a hook's scripts may go on to run, source or import, found without running them.
//!
//! A script can be in any language, and builds its paths from variables. So nothing is parsed: the
//! end of each path in its text is looked up in every folder that it could start from. A file too
//! many only means that the user is asked once more. Logs and other data are left out, since a hook
//! that writes them would be asked about for ever.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use regex::{Captures, Regex};
use serde_json::Value;

use super::named;
use crate::base::words::listed;
use crate::base::{files, glob};
use crate::places::Places;
use crate::protocol::Handler;

/// What the system installs changes with each update, and is no part of a hook.
const SYSTEM_FOLDERS: &str = "/bin /sbin /usr/bin /usr/sbin /usr/lib /usr/local/bin \
    /usr/local/Cellar /opt/homebrew /nix/store /System /dev /proc /sys";
/// Folders of installed packages. A program in one counts, but what that loads is not followed.
const PACKAGE_FOLDERS: &str = "node_modules site-packages .venv venv";
/// A longer file is taken for a compiled program or a bundle, and is not searched.
const MAX_SEARCHED_BYTES: u64 = 1 << 20;
/// What a language adds to the name of a module to find its file.
const MODULE_ENDINGS: &str = ".py /__init__.py /__main__.py .js .mjs .cjs .ts .mts /index.js \
    /index.ts .rb .pm .lua";
/// Programs that run what a file of a fixed name says, and those names.
const TASK_FILES: [(&str, &str); 5] = [
    ("make gmake", "GNUmakefile makefile Makefile"),
    ("just", "justfile Justfile .justfile"),
    ("npm pnpm yarn bun", "package.json"),
    ("mise", "mise.toml .mise.toml"),
    ("rake", "Rakefile"),
];

static WORD: LazyLock<Regex> = LazyLock::new(|| fixed_regex(r"[\w./*][\w./*@+-]*"));
/// The end of a quoted path, which may have spaces in it.
static QUOTED_END: LazyLock<Regex> = LazyLock::new(|| fixed_regex(r#"([\w./][\w./@+ -]*)["']"#));
static VARIABLE: LazyLock<Regex> = LazyLock::new(|| fixed_regex(r"(/?)\$(?:(\w+)|\{(\w+)\})"));
/// A command that runs the file which it is handed, whatever that is called. The group is its
/// arguments.
static HANDS_OVER: LazyLock<Regex> = LazyLock::new(|| {
    fixed_regex(concat!(
        r"(?:(?:^|[;&|({]|\b(?:then|do|else))\s*\.|\b(?:[gm]?awk|sed|jq|make)\b[^;|]* -f",
        r"|\b(?:source|(?:ba|z|da|k)?sh|python[\d.]*|node|ruby|perl|php|lua|go run))",
        r#"["',]*\s((?:\$\([^)]*\)|[^;&|>])*)"#,
    ))
});

fn fixed_regex(source: &str) -> Regex {
    Regex::new(source).expect("the pattern is fixed, and tested")
}

/// The files that the handler may run besides its `scripts`, with links resolved.
pub fn beyond(scripts: &[PathBuf], handler: &Handler, places: &Places) -> BTreeSet<PathBuf> {
    let scripts: BTreeSet<PathBuf> = scripts
        .iter()
        .filter_map(|script| script.canonicalize().ok())
        .collect();
    let mut search = FileSearch {
        folders: vec![places.project.clone()],
        roots: vec!["/".into(), places.home.clone(), places.claude.clone()],
    };
    search.roots.extend(handler.plugin_root.clone());
    // A sourced file sees the variables of the script, and a module is found from the script.
    let script_folders = scripts.iter().filter_map(|script| script.parent());
    search.folders.extend(script_folders.map(Path::to_owned));

    let mut pending = search.files_in(&handler.line(), &places.project);
    pending.extend(scripts.iter().cloned());
    let mut reached = BTreeSet::new();
    while let Some(file) = pending.pop() {
        if let Ok(file) = file.canonicalize()
            && !is_of_system(&file)
            && reached.insert(file.clone())
            && let Some(text) = text_to_search(&file)
            && let Some(folder) = file.parent()
        {
            pending.extend(search.files_in(&text, folder));
        }
    }
    &reached - &scripts
}

/// Where a path in a script may start.
#[derive(Clone)]
struct FileSearch {
    /// For any path.
    folders: Vec<PathBuf>,
    /// Only for a path that starts with a slash, which may have followed a variable or a `~`.
    roots: Vec<PathBuf>,
}

impl FileSearch {
    /// The files that the text of a script in `folder` may run.
    fn files_in(&self, text: &str, folder: &Path) -> Vec<PathBuf> {
        let lines: Vec<&str> = text.lines().filter(|line| !is_comment(line)).collect();
        let search = self.with_folders_of(&lines, folder);

        let mut found = search.programs_named_in(&lines);
        for line in &lines {
            found.extend(search.code_named_in(line));
            found.extend(search.modules_of(line));
            found.extend(search.task_files_of(line));
            for command in HANDS_OVER.captures_iter(line) {
                found.extend(search.first_file_in(&with_values(&command[1], &lines)));
            }
        }
        found
    }

    /// Adds the script's folder and those that it names, as in `cd tools` or `LIB="$HERE/lib"`.
    fn with_folders_of(&self, lines: &[&str], folder: &Path) -> Self {
        let mut search = self.clone();
        search.folders.push(folder.to_owned());

        let words: BTreeSet<String> = lines.iter().flat_map(|line| paths_in(line)).collect();
        let named: BTreeSet<PathBuf> = words
            .iter()
            .flat_map(|word| search.places_of(word))
            .chain(search.folders.iter().cloned())
            .filter(|path| path.is_dir())
            .filter_map(|path| path.canonicalize().ok())
            .collect();
        search.folders = named.into_iter().collect();
        search
    }

    fn places_of(&self, path: &str) -> Vec<PathBuf> {
        let mut starts: Vec<&PathBuf> = self.folders.iter().collect();
        if path.starts_with('/') {
            starts.extend(&self.roots);
        }
        let rest = path.trim_start_matches('/');
        starts.iter().map(|start| start.join(rest)).collect()
    }

    fn files_at(&self, path: &str) -> Vec<PathBuf> {
        let mut places = self.places_of(path);
        places.retain(|place| place.is_file());
        places
    }

    /// The files whose name or mode says that they are code, wherever the line names them.
    fn code_named_in(&self, line: &str) -> Vec<PathBuf> {
        let is_loop = line.trim_start().starts_with("for ");
        let mut found = Vec::new();
        for path in paths_in(line) {
            match path.rsplit_once('/') {
                // Outside a loop, a bare `/*` is mostly a pattern for text, as in `${0%/*}`.
                Some((_, "*")) if !is_loop => {}
                Some((folder, name)) if glob::is_wild(name) => {
                    found.extend(self.files_like(folder, name));
                }
                _ if path.contains(['/', '.']) => found.extend(self.files_at(&path)),
                _ => {}
            }
        }
        found.retain(|file| is_code(file));
        found
    }

    /// The programs that go by a bare name: after a change of `PATH`, or as `HERE / "helper"`.
    fn programs_named_in(&self, lines: &[&str]) -> Vec<PathBuf> {
        let words: BTreeSet<&str> = lines
            .iter()
            .flat_map(|line| WORD.find_iter(line))
            .map(|word| word.as_str())
            .filter(|word| !word.contains(['/', '.']))
            .collect();
        words
            .iter()
            .flat_map(|word| self.files_at(word))
            .filter(|file| is_code(file))
            .collect()
    }

    fn files_like(&self, folder: &str, pattern: &str) -> Vec<PathBuf> {
        self.places_of(folder)
            .iter()
            .flat_map(|place| files::entries(place))
            .filter(|entry| {
                let name = entry.file_name().unwrap_or_default();
                glob::matches(pattern, &name.to_string_lossy()) && entry.is_file()
            })
            .collect()
    }

    /// The file that a command is handed. Those after it are only its arguments.
    fn first_file_in(&self, arguments: &str) -> Vec<PathBuf> {
        paths_in(arguments)
            .iter()
            .map(|path| self.files_at(path))
            .find(|found| !found.is_empty())
            .unwrap_or_default()
    }

    /// The files of the modules that the line imports.
    fn modules_of(&self, line: &str) -> Vec<PathBuf> {
        let words = paths_in(line);
        let imports = words
            .iter()
            .any(|word| listed("import from require require_relative use", word));
        if !imports && !line.contains(" -m ") {
            return Vec::new();
        }

        let mut modules = Vec::new();
        for word in &words {
            modules.push(word.trim_end_matches(".js").to_owned());
            modules.extend(python_packages(word));
        }
        // In `from checks import paths`, the last word may be a module of the package.
        if let [from, package, names @ ..] = words.as_slice()
            && from == "from"
            && let Some(folder) = python_packages(package).pop()
        {
            modules.extend(names.iter().map(|name| format!("{folder}/{name}")));
        }

        let mut found = Vec::new();
        for module in &modules {
            for ending in MODULE_ENDINGS.split(' ') {
                found.extend(self.files_at(&format!("{module}{ending}")));
            }
        }
        found
    }

    fn task_files_of(&self, line: &str) -> Vec<PathBuf> {
        TASK_FILES
            .iter()
            .filter(|(programs, _)| {
                WORD.find_iter(line)
                    .any(|word| listed(programs, word.as_str()))
            })
            .flat_map(|(_, names)| names.split(' '))
            .flat_map(|name| self.files_at(name))
            .collect()
    }
}

/// Whatever in the line may be a path or the end of one. A variable within a path becomes `*`.
fn paths_in(line: &str) -> Vec<String> {
    let line = VARIABLE.replace_all(line, |found: &Captures| match &found[1] {
        "/" => "/*",
        _ => "$",
    });

    let mut paths: Vec<String> = WORD
        .find_iter(&line)
        .map(|word| word.as_str().to_owned())
        .collect();
    for quoted in QUOTED_END.captures_iter(&line) {
        if quoted[1].contains(' ') {
            paths.push(quoted[1].to_owned());
        }
    }
    paths
}

/// The text with each variable replaced by what the script first assigns to it.
fn with_values(text: &str, lines: &[&str]) -> String {
    let replaced = VARIABLE.replace_all(text, |found: &Captures| {
        let name = found[0].trim_matches(['/', '$', '{', '}']);
        let assignment = format!("{name}=");
        let value = lines
            .iter()
            .find_map(|line| line.split_once(&assignment)?.1.split(';').next());
        match value {
            Some(value) => format!("{}{}", &found[1], value.trim_matches(['"', '\''])),
            None => found[0].to_owned(),
        }
    });
    replaced.into_owned()
}

/// The paths that Python loads for a dotted name: `a` and `a/b` for `a.b`, `../a` for `..a`.
fn python_packages(name: &str) -> Vec<String> {
    let absolute = name.trim_start_matches('.');
    let levels_up = (name.len() - absolute.len()).saturating_sub(1);

    let mut path = format!("{}.", "../".repeat(levels_up));
    let mut paths = Vec::new();
    for part in absolute.split('.') {
        path = format!("{path}/{part}");
        paths.push(path.clone());
    }
    paths
}

fn is_comment(line: &str) -> bool {
    let line = line.trim_start();
    // A `#!` line names the program that runs the script.
    (line.starts_with('#') && !line.starts_with("#!")) || line.starts_with("//")
}

fn is_code(file: &Path) -> bool {
    named::has_script_extension(&file.to_string_lossy())
        || files::is_executable(file)
        || has_shebang(file)
}

fn has_shebang(file: &Path) -> bool {
    let mut start = [0; 2];
    let read = File::open(file).and_then(|mut file| file.read_exact(&mut start));
    read.is_ok() && start == *b"#!"
}

fn is_of_system(file: &Path) -> bool {
    SYSTEM_FOLDERS
        .split(' ')
        .any(|folder| file.starts_with(folder))
}

/// The text of a file that may lead to further ones.
fn text_to_search(file: &Path) -> Option<String> {
    let is_of_package = file
        .iter()
        .any(|part| listed(PACKAGE_FOLDERS, &part.to_string_lossy()));
    if is_of_package || file.metadata().ok()?.len() > MAX_SEARCHED_BYTES {
        return None;
    }

    let bytes = fs::read(file).ok()?;
    if bytes.contains(&0) {
        return None;
    }
    if file.ends_with("package.json") {
        return package_scripts(&bytes);
    }
    Some(String::from_utf8_lossy(&bytes).into_owned())
}

/// The commands of a `package.json`, a line each. The rest of it names files that no task runs.
fn package_scripts(manifest: &[u8]) -> Option<String> {
    let manifest: Value = serde_json::from_slice(manifest).ok()?;
    let scripts = manifest.get("scripts")?.as_object()?;
    let commands: Vec<&str> = scripts.values().filter_map(Value::as_str).collect();
    Some(commands.join("\n"))
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    /// Whether the script `hooks/main`, with this text, reaches the file.
    fn reaches(text: &str, file: &str) -> bool {
        let folder = tempfile::tempdir().unwrap();
        let places = Places::scratch(folder.path(), "shop");
        let script = places.project.join("hooks/main");
        let file = places.project.join(file);
        files::write(&script, text).unwrap();
        files::write(&file, "x").unwrap();

        let reached = beyond(&[script], &Handler::shell("sh hooks/main"), &places);
        reached.contains(&file.canonicalize().unwrap())
    }

    #[test]
    fn what_a_script_runs_sources_or_imports_is_reached() {
        for (text, file) in [
            (r#". "$(dirname "$0")/lib.sh""#, "hooks/lib.sh"),
            (r#"source "${0%/*}/common""#, "hooks/common"),
            (r#". "$(cd "$(dirname "$0")" && pwd)/a.sh""#, "hooks/a.sh"),
            (r#". "$HERE/my lib.sh""#, "hooks/my lib.sh"),
            ("[ -f .env ] && . .env", ".env"),
            ("RC=\"$HERE/rc\"\nsource \"$RC\"", "hooks/rc"),
            ("LIB=$HERE/../lib\n. $LIB/a.sh", "lib/a.sh"),
            ("bash \"$CLAUDE_PROJECT_DIR\"/bin/check", "bin/check"),
            (". ~/shared.sh", "../home/shared.sh"),
            ("cd tools && python3 lint.py", "tools/lint.py"),
            ("for f in \"$HERE\"/d/*; do . $f; done", "hooks/d/a.sh"),
            ("sh \"$HERE/on/$event.sh\"", "hooks/on/stop.sh"),
            ("jq -r -f \"$HERE/pick.jq\"", "hooks/pick.jq"),
            ("import json, checks", "hooks/checks.py"),
            ("from lib.paths import inside", "hooks/lib/paths.py"),
            ("from lib.paths import inside", "hooks/lib/__init__.py"),
            ("from lib import paths", "hooks/lib/paths.py"),
            ("from . import paths", "hooks/paths.py"),
            ("python3 -m tools.guard", "tools/guard.py"),
            ("run(['bash', HERE / 'lib' / 'a.sh'])", "hooks/lib/a.sh"),
            ("const a = require('./lib')", "hooks/lib/index.js"),
            ("import { a } from '../a.js'", "a.ts"),
            ("require_relative 'lib/a'", "hooks/lib/a.rb"),
            ("make -s lint", "Makefile"),
            ("npm run lint", "package.json"),
        ] {
            assert!(reaches(text, file), "{text}");
        }
    }

    #[test]
    fn data_and_neighbours_are_not_reached() {
        for (text, file) in [
            ("exit 0", "hooks/other.sh"),
            ("# see other.sh", "hooks/other.sh"),
            (". \"${0%/*}/lib.sh\"", "hooks/other.sh"),
            ("date >> \"$HERE/log\"", "hooks/log"),
            ("python3 a.py >> hook.log", "hook.log"),
            ("jq . state.json", "state.json"),
            ("case $f in *.py) exit 2;; esac", "app.py"),
        ] {
            assert!(!reaches(text, file), "{text}");
        }
    }
}
