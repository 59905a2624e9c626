//! What a replayed script gets to see: the system, toolchains, the project and the hook's own
//! files. Whatever is not listed here cannot be read.

use std::collections::HashSet;
use std::env;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use regex::Regex;
use serde::{Deserialize, Serialize};

use super::mirror::{self, MirrorPlan, MirroredPath};
use super::survey::Surveys;
use super::{named, reached};
use crate::base::{files, git};
use crate::places::Places;
use crate::protocol::Handler;

const SYSTEM: &str = "/usr /bin /sbin /lib /lib32 /lib64 /etc /opt /snap /nix/store /gnu/store \
    /run/current-system /home/linuxbrew/.linuxbrew /sys/devices/system/cpu /sys/fs/cgroup \
    /sys/kernel/mm /proc/cpuinfo /proc/meminfo /proc/stat /proc/loadavg /proc/uptime \
    /proc/version /proc/filesystems /proc/sys/vm /proc/sys/kernel/osrelease \
    /proc/sys/kernel/random /System/Library /System/Cryptexes /System/Volumes/Preboot \
    /Library/Apple /Library/Developer /Library/Frameworks /Library/Java /Applications/Xcode.app \
    /private/var/db/dyld /private/var/db/timezone /private/var/select";
/// Only root can read these.
const SECRETS_IN_SYSTEM: &str = "/etc/shadow /etc/shadow- /etc/gshadow /etc/gshadow- /etc/ssh \
    /etc/ssl/private /etc/krb5.keytab /etc/apt/auth.conf /etc/apt/auth.conf.d";
/// Folders that many users and programs share, and that are never shown whole.
const SHARED: &str = "/tmp /var/tmp /dev/shm /run /home /Users";

const TOOLS_IN_HOME: &str = "bin .local/bin .local/lib .local/pipx .local/share/pipx \
    .local/share/mise .local/share/uv .local/share/pnpm .local/share/fnm .config/mise .pyenv .nvm \
    .asdf .rbenv .volta .bun .deno .cargo .rustup .tool-versions go/bin go/pkg/mod .npm/_npx \
    .cache/node/corepack";
const SECRETS_IN_HOME: &str = ".ssh .aws .azure .gnupg .kube .docker .netrc .npmrc .pypirc \
    .git-credentials .config/gh .config/gcloud .claude.json";
const SECRETS_IN_TOOLCHAIN: &str = "credentials credentials.toml";
/// A folder with one of these beside its `bin` is a toolchain, whose programs need all of it.
const PARTS_OF_TOOLCHAIN: &str = "lib libexec pkg versions installs pyvenv.cfg";

/// The folders of the user's Claude folder that are copied, and those that are only linked.
const SCRIPTS_IN_CLAUDE: &str = "hooks dryhook scripts";
const TOOLS_IN_CLAUDE: &str = "bin plugins skills agents commands";
/// Credentials, and records that would show a script the future or other sessions.
const SECRETS_IN_CLAUDE: &str = "projects .credentials.json .claude.json backups history.jsonl \
    settings.json settings.local.json file-history shell-snapshots session-env sessions \
    paste-cache debug ide";

/// A path that starts at the home, however that is spelled. The group is the rest of the path.
static PATH_IN_HOME: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"(?:~|\$HOME|\$\{HOME\})"?/([\w.@+-][\w.@+/-]*)"#)
        .expect("the pattern is fixed, and tested")
});

/// What a confined process may open: each of these files, and all below each of these folders.
#[derive(Serialize, Deserialize)]
pub struct FileAccess {
    pub readable: Vec<PathBuf>,
    pub writable: Vec<PathBuf>,
}

/// What one hook sees.
pub struct HookView<'a> {
    places: &'a Places,
    /// The home, without links in its path.
    home: PathBuf,
    /// The scripts that the hook starts, and the files that those load.
    pub own_files: Vec<PathBuf>,
    /// Their texts, or the hook's command if it has none.
    pub code: String,
    /// What is copied into the mirror, spelled as the hook finds it.
    pub copied: Vec<PathBuf>,
    /// Toolchains, which are read where they are.
    tools: Vec<PathBuf>,
    secrets: Vec<PathBuf>,
}

impl<'a> HookView<'a> {
    pub fn new(handler: &Handler, places: &'a Places) -> Self {
        let scripts = named::scripts(handler, places).into_iter();
        let scripts: Vec<PathBuf> = scripts.map(|script| script.path).collect();
        let mut view = Self {
            places,
            home: real(&places.home),
            own_files: scripts.iter().map(|script| real(script)).collect(),
            code: String::new(),
            copied: Vec::new(),
            tools: under(&places.home, TOOLS_IN_HOME).collect(),
            secrets: Vec::new(),
        };
        view.add_loaded_files(&scripts, handler);
        view.add_toolchains(handler);
        view.add_project();
        view.add_claude_folder(handler);
        view.add_own_folders(&scripts, handler);
        view.leave_out_secrets();
        view
    }

    /// Where a real path lies in the mirror. The Claude folder has its usual name there.
    pub fn place(&self, mirror: &Path, path: &Path) -> PathBuf {
        let usual = if let Ok(rest) = path.strip_prefix(&self.places.claude) {
            self.home.join(".claude").join(rest)
        } else if let Ok(rest) = path.strip_prefix(&self.places.home) {
            self.home.join(rest)
        } else {
            path.to_owned()
        };
        mirror::place_in(mirror, &usual)
    }

    pub fn plan(&self, mirror: &Path, surveys: &Surveys) -> MirrorPlan {
        let withheld = self.withheld();
        let mut plan = MirrorPlan {
            root: mirror.into(),
            ..MirrorPlan::default()
        };
        let mut copies = self.mirrored(mirror, &self.copied);
        copies.sort_by(|a, b| a.place.cmp(&b.place));
        for copy in copies {
            let mut outer = plan.copies.iter();
            if !outer.any(|outer| outer.path.shows(&copy, &withheld)) {
                let survey = surveys.of(&copy.real, &withheld);
                plan.add_copy(copy, &survey);
            }
        }

        let home = self.place(mirror, &self.places.home);
        for link in self.mirrored(mirror, &self.tools) {
            let copies = plan.copies.iter().map(|copy| &copy.path);
            let mut outer = copies.chain(&plan.links);
            if link.place.starts_with(&home) && !outer.any(|outer| outer.shows(&link, &withheld)) {
                plan.links.push(link);
            }
        }
        plan.folders = vec![
            home.join(".claude"),
            self.place(mirror, &self.places.project),
        ];
        plan
    }

    /// The real files and folders that may be read.
    pub fn readable(&self) -> Vec<PathBuf> {
        let system = SYSTEM.split_whitespace().map(PathBuf::from);
        let own = self.tools.iter().chain(&self.copied).cloned();
        let withheld = self.withheld();

        let mut readable = Vec::new();
        for path in system.chain(own) {
            if let Ok(path) = path.canonicalize() {
                add_around(path, &withheld, &mut readable);
            }
        }
        readable.sort();
        readable.dedup_by(|inner, outer| inner.starts_with(outer));
        readable
    }

    fn add_loaded_files(&mut self, scripts: &[PathBuf], handler: &Handler) {
        for file in reached::beyond(scripts, handler, self.places) {
            // A sourced `~/.bashrc` or `~/.env` is the user's, and is where keys are exported.
            if !(file.parent() == Some(&self.home) && is_hidden(&file)) {
                self.own_files.push(file);
            }
        }
        for file in &self.own_files {
            if let Some(text) = text_of_script(file) {
                self.code += &text;
            }
        }
        if self.code.is_empty() || handler.line().contains(['|', ';', '&']) {
            self.code += &handler.line();
        }
    }

    fn add_toolchains(&mut self, handler: &Handler) {
        let path = env::var_os("PATH").unwrap_or_default();
        let mut folders: Vec<PathBuf> = env::split_paths(&path).collect();
        folders.retain(|folder| folder.is_absolute());

        let code = format!("{}\n{}", self.code, handler.line());
        folders.extend(homes_of_linked_programs(&folders, &code));
        for program in paths_in_home(&code).map(|rest| self.places.home.join(rest)) {
            // A virtual environment's `activate` is sourced, and so need not be executable.
            if files::is_executable(&program) || program.ends_with("bin/activate") {
                self.own_files.push(real(&program));
                folders.extend(bin_of(&program).map(Path::to_owned));
            }
        }
        let own_bins = self.own_files.iter().filter_map(|file| bin_of(file));
        folders.extend(own_bins.map(Path::to_owned));
        // A project's virtual environment links to an interpreter that can be anywhere.
        for environment in under(&self.places.project, ".venv venv") {
            if let Ok(python) = environment.join("bin/python").canonicalize() {
                folders.extend(bin_of(&python).map(Path::to_owned));
            }
        }

        for folder in folders {
            let toolchain = self.toolchain_of(&folder);
            if !self.is_shared(&toolchain) {
                self.tools.push(toolchain);
            }
        }
        self.tools.extend(env::current_exe());
    }

    /// All that the programs in a folder need.
    fn toolchain_of(&self, programs: &Path) -> PathBuf {
        let has_usual_name = programs.ends_with("bin") || programs.ends_with("shims");
        // `~/.local` looks like a toolchain, but holds every program's data.
        if let Some(top) = real(programs).parent()
            && has_usual_name
            && !top.ends_with(".local")
            && !self.is_shared(top)
            && under(top, PARTS_OF_TOOLCHAIN).any(|part| part.exists())
        {
            return top.into();
        }
        programs.into()
    }

    /// The project's whole checkout, since tools look upwards for their settings and for `.git`.
    fn add_project(&mut self) {
        let project = &self.places.project;
        if real(project) == self.home || !self.is_shared(project) {
            self.copied.push(project.clone());
        }
        if let Some(checkout) = git::checkout(project)
            && !self.is_shared(checkout.top.as_ref())
        {
            self.copied.push(checkout.top.into());
            self.copied
                .extend(git::main_checkout(project).map(|main| main.join(".git")));
        }
    }

    /// Its scripts, its loose files, and the folders that the hook names.
    fn add_claude_folder(&mut self, handler: &Handler) {
        let claude = &self.places.claude;
        self.copied.extend(under(claude, SCRIPTS_IN_CLAUDE));
        self.tools.extend(under(claude, TOOLS_IN_CLAUDE));

        let code = format!("{}\n{}", self.code, handler.line());
        for entry in files::entries(claude) {
            let name = entry.file_name().unwrap_or_default().to_string_lossy();
            let is_named = code.contains(&format!(".claude/{name}"));
            let is_loose = entry.is_file() && !name.starts_with("settings");
            if (is_named || is_loose) && !is_hidden(&entry) && !self.tools.contains(&entry) {
                self.copied.push(entry);
            }
        }
    }

    /// A script may load the files beside it, and keep its logs there.
    fn add_own_folders(&mut self, scripts: &[PathBuf], handler: &Handler) {
        self.copied.extend(handler.plugin_root.clone());
        for script in scripts.iter().filter(|script| script.is_file()) {
            for file in [script.clone(), real(script)] {
                match file.parent() {
                    Some(folder) if self.is_installed(folder) => {}
                    Some(folder) if !self.is_shared(folder) => self.copied.push(folder.into()),
                    _ => self.copied.push(file),
                }
            }
        }
        for file in &self.own_files {
            if file.is_file() && !self.is_installed(file) {
                self.copied.push(file.clone());
            }
        }
    }

    fn leave_out_secrets(&mut self) {
        let mut secrets: Vec<PathBuf> = under(Path::new("/"), SECRETS_IN_SYSTEM).collect();
        secrets.retain(|secret| File::open(secret).is_ok());
        secrets.extend(under(&self.home, SECRETS_IN_HOME));
        secrets.extend(under(&self.places.claude, SECRETS_IN_CLAUDE));
        for toolchain in &self.tools {
            secrets.extend(under(toolchain, SECRETS_IN_TOOLCHAIN));
        }
        // Cargo keeps its token beside its `bin`, wherever that is.
        let bins = self.tools.iter().filter(|tool| tool.ends_with("cargo/bin"));
        secrets.extend(bins.map(|bin| bin.with_file_name("credentials.toml")));
        let existing = secrets.iter().filter_map(|path| path.canonicalize().ok());
        self.secrets = existing.collect();

        for paths in [&mut self.tools, &mut self.copied] {
            paths.retain(|path| {
                let is_secret = path
                    .canonicalize()
                    .map(|path| self.secrets.iter().any(|secret| path.starts_with(secret)));
                matches!(is_secret, Ok(false))
            });
        }
    }

    /// What does not come with a folder that holds it. Parts of it may be listed by themselves.
    fn withheld(&self) -> Vec<PathBuf> {
        let places = self.places;
        let mut withheld = self.secrets.clone();
        withheld.extend([&self.home, &places.claude, &places.state].map(|path| real(path)));
        withheld.push(real(&env::temp_dir()));
        if real(&places.project) == self.home {
            withheld.extend(under(&self.home, "Library snap"));
            let entries = files::entries(&self.home).into_iter();
            withheld.extend(entries.filter(|entry| is_hidden(entry)));
        }
        withheld
    }

    /// Whether the folder holds much that is not the hook's: the home, or what others keep.
    fn is_shared(&self, folder: &Path) -> bool {
        let folder = real(folder);
        let is_around_project = folder == real(&self.places.project) && folder != self.home;
        let mut shared: Vec<PathBuf> = under(Path::new("/"), SHARED).collect();
        shared.push(env::temp_dir());
        if !is_around_project {
            shared.extend([self.home.clone(), self.places.claude.clone()]);
        }
        shared.iter().any(|path| real(path).starts_with(&folder))
    }

    /// Whether the path is part of the system or of a toolchain.
    fn is_installed(&self, path: &Path) -> bool {
        let is_for_scripts =
            path.starts_with(&self.places.claude) || path.starts_with(self.places.home.join("bin"));
        let mut system = SYSTEM.split_whitespace();
        let is_listed = system.any(|folder| path.starts_with(folder))
            || self.tools.iter().any(|tool| path.starts_with(tool));
        let is_package = path.iter().any(|name| name == "node_modules");
        (is_listed && !is_for_scripts) || (is_package && path.starts_with(&self.places.project))
    }

    fn mirrored(&self, mirror: &Path, paths: &[PathBuf]) -> Vec<MirroredPath> {
        paths
            .iter()
            .map(|path| MirroredPath {
                real: real(path),
                place: self.place(mirror, path),
            })
            .collect()
    }
}

/// Adds the path, or if it holds something withheld, all of its other parts.
fn add_around(path: PathBuf, withheld: &[PathBuf], readable: &mut Vec<PathBuf>) {
    let mut inner = withheld.iter().filter(|inner| **inner != path);
    if !inner.any(|inner| inner.starts_with(&path)) {
        readable.push(path);
        return;
    }
    for entry in fs::read_dir(path).into_iter().flatten().flatten() {
        // A link would grant whatever it leads to.
        let is_plain = entry
            .file_type()
            .is_ok_and(|kind| kind.is_dir() || kind.is_file());
        if is_plain && !withheld.contains(&entry.path()) {
            add_around(entry.path(), withheld, readable);
        }
    }
}

/// Where those programs really are that the code names, and that the folders only link to.
fn homes_of_linked_programs(folders: &[PathBuf], code: &str) -> Vec<PathBuf> {
    let words = code.split(|c: char| !c.is_alphanumeric() && !"_.+-".contains(c));
    // Other programs start these without the hook naming them.
    let names: HashSet<&str> = words.chain(["node", "python3", "go"]).collect();

    let mut homes = Vec::new();
    for entry in folders.iter().flat_map(fs::read_dir).flatten().flatten() {
        if entry.file_type().is_ok_and(|kind| kind.is_symlink())
            && names.contains(&*entry.file_name().to_string_lossy())
            && let Ok(program) = entry.path().canonicalize()
            && files::is_executable(&program)
        {
            homes.extend(program.parent().map(Path::to_owned));
            homes.push(program);
        }
    }
    homes
}

/// `None` for a program, or for what is too long to be a hook's script.
pub fn text_of_script(file: &Path) -> Option<String> {
    const MOST_BYTES: u64 = 1 << 20;
    let metadata = file.metadata().ok()?;
    if !metadata.is_file() || metadata.len() > MOST_BYTES {
        return None;
    }
    fs::read_to_string(file).ok()
}

fn real(path: &Path) -> PathBuf {
    path.canonicalize().unwrap_or_else(|_| path.into())
}

fn is_hidden(path: &Path) -> bool {
    path.file_name()
        .is_some_and(|name| name.as_encoded_bytes().starts_with(b"."))
}

fn bin_of(program: &Path) -> Option<&Path> {
    program.parent().filter(|folder| folder.ends_with("bin"))
}

/// The paths of a list of names, which white space separates.
fn under(folder: &Path, names: &'static str) -> impl Iterator<Item = PathBuf> {
    names.split_whitespace().map(move |name| folder.join(name))
}

/// The paths inside the home that a text names, from the home on.
fn paths_in_home(text: &str) -> impl Iterator<Item = &str> {
    PATH_IN_HOME
        .captures_iter(text)
        .filter_map(|found| Some(found.get(1)?.as_str()))
        .filter(|path| !path.contains(".."))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[track_caller]
    fn check(text: &str, expected: &[&str]) {
        assert_eq!(paths_in_home(text).collect::<Vec<_>>(), expected);
    }

    #[test]
    fn paths_in_the_home_are_found_in_each_spelling() {
        check("~/bin/lint --fix", &["bin/lint"]);
        check("$HOME/a; ${HOME}/b", &["a", "b"]);
        check(r#". "$HOME"/.venv/bin/activate"#, &[".venv/bin/activate"]);
        check("~/../other/tool", &[]);
        check("/usr/bin/env", &[]);
    }
}
