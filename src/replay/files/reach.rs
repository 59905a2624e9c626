//! Which files a command or a hook may have changed, as far as its text shows.

use crate::base::words::listed;
use crate::base::{glob, path};
use crate::shell::options::Args;
use crate::shell::{Access, Command, CommandLine, Target, UNKNOWN_FOLDER};

/// Words by which a task, a script or a hook shows that it rewrites files.
const REWRITING_WORDS: &str = "\
    autofix autopep8 biome black codegen codemod dprint fix fmt format formatter generate gofmt \
    gofumpt goimports isort precommit prettier rubocop rustfmt shfmt staged stylua swiftformat \
    tidy yapf";
/// Programs that run what a project has defined under a name.
const TASK_RUNNERS: &str = "\
    bash bun composer deno dotnet go gradle gradlew hatch just make mise mix mvn node npm npx nx \
    pdm pnpm poe poetry python python3 rake sh task tox turbo uv yarn";
/// Programs whose code, given in their arguments or on stdin, can write any file that it names.
const INTERPRETERS: &str = "\
    bun deno ed ex node osascript perl php powershell pwsh python python3 ruby vim";
/// The subcommands of git that can change any file of the checkout.
const REWRITING_GIT: &str = "am apply bisect cherry-pick merge pull rebase revert";
/// Programs that write a file without changing its text.
const KEEPING_TEXT: &str = "chgrp chmod chown mkdir";

/// The files that something may have changed.
pub enum FileReach {
    Target(Target),
    /// The command surely deleted this file or folder.
    Removed(String),
    /// The command surely left this file there.
    Written(String),
    /// Every file below this folder.
    Below(String),
    /// Every file whose name is in this text.
    NamedIn(String),
}

impl FileReach {
    pub fn covers(&self, file: &str) -> bool {
        match self {
            Self::Target(target) => target_covers(target, file),
            Self::Removed(folder) | Self::Below(folder) => {
                path::below(file, folder).is_some() || folder.starts_with(UNKNOWN_FOLDER)
            }
            Self::Written(path) => path == file,
            Self::NamedIn(text) => text.contains(path::name(file)),
        }
    }
}

/// Whether a command line is known to have run to its end.
#[derive(Clone, Copy, PartialEq)]
pub enum LineEnding {
    Succeeded,
    Unsure,
}

/// `root` is the checkout in which the line starts.
pub fn of_line(line: &CommandLine, ending: LineEnding, root: &str) -> Vec<FileReach> {
    let mut reaches: Vec<_> = line
        .unparsed
        .iter()
        .flat_map(|code| of_text(code, root))
        .collect();
    for command in line.commands.iter().filter(|command| !command.is_remote) {
        for target in changed_targets(command) {
            if ending == LineEnding::Succeeded && surely_removes(command, target) {
                reaches.push(FileReach::Removed(target.path.clone()));
            } else if ending == LineEnding::Succeeded && surely_writes(command, target) {
                reaches.push(FileReach::Written(target.path.clone()));
            } else {
                reaches.push(FileReach::Target(target.clone()));
            }
        }

        if rewrites_checkout(command) {
            let is_inside = path::below(&command.cwd, root).is_some();
            let top = if is_inside { root } else { &command.cwd };
            reaches.push(FileReach::Below(top.into()));
        } else if listed(INTERPRETERS, command.program()) {
            let mut code = command.stdin.as_deref().unwrap_or_default().to_owned();
            code.extend(command.args().iter().map(|word| format!(" {}", word.text)));
            reaches.push(FileReach::NamedIn(code));
        }
    }
    reaches
}

/// For code that is not parsed.
fn of_text(code: &str, root: &str) -> Vec<FileReach> {
    let runs_git = words_of(code).any(|word| word == "git");
    let moves_checkout = words_of(code)
        .any(|word| listed(REWRITING_GIT, word) || listed("checkout reset stash switch", word));
    if sounds_like_rewriting(code) || (runs_git && moves_checkout) {
        return vec![FileReach::Below(root.into())];
    }
    vec![FileReach::NamedIn(code.into())]
}

pub fn changed_targets(command: &Command) -> impl Iterator<Item = &Target> {
    let keeps_text = listed(KEEPING_TEXT, command.program());
    let targets = command.targets.iter();
    targets.filter(move |target| target.access != Access::Read && !keeps_text)
}

pub fn sounds_like_rewriting(text: &str) -> bool {
    let text = text.to_lowercase().replace("pre-commit", "precommit");
    words_of(&text).any(|word| listed(REWRITING_WORDS, word))
}

fn words_of(text: &str) -> impl Iterator<Item = &str> {
    let words = text.split(|c: char| !c.is_alphanumeric());
    words.filter(|word| !word.is_empty())
}

fn surely_removes(command: &Command, target: &Target) -> bool {
    let first = command.args().first().map_or("", |word| &word.text);
    let removes = match command.program() {
        "git" => listed("mv rm", first),
        program => listed("mv rm unlink", program),
    };
    removes
        && command.decides_status
        && target.access == Access::Delete
        && !target.is_glob
        && !target.path.contains('$')
}

fn surely_writes(command: &Command, target: &Target) -> bool {
    let creates_nothing = listed("touch truncate", command.program())
        && Args::of(&command.words).has_flag("-c --no-create");
    command.decides_status
        && !creates_nothing
        && target.access == Access::Write
        && !(target.is_glob || target.is_tree || target.path.contains('$'))
}

fn rewrites_checkout(command: &Command) -> bool {
    let args: Vec<&str> = command.args().iter().map(|word| &*word.text).collect();
    let names_files = changed_targets(command).next().is_some();
    match command.program() {
        "git" => git_rewrites(&args, names_files),
        "gh" => args.starts_with(&["pr", "checkout"]) || args.starts_with(&["pr", "merge"]),
        "patch" | "pre-commit" | "lefthook" | "lint-staged" => true,
        program if listed(TASK_RUNNERS, program) => {
            // Code and patterns hold all kinds of words, and the name of a task holds no space.
            let mut names = args
                .iter()
                .take(3)
                .filter(|arg| !arg.contains(char::is_whitespace));
            !names_files && names.any(|name| sounds_like_rewriting(name)) || args.contains(&"--fix")
        }
        // A project's own script is known only by its name. A formatter's files are its targets.
        program => {
            let is_script = command
                .words
                .first()
                .is_some_and(|word| word.text.contains('/'));
            is_script && program.contains('.') && sounds_like_rewriting(program)
        }
    }
}

fn git_rewrites(mut args: &[&str], names_files: bool) -> bool {
    while let [option, rest @ ..] = args
        && option.starts_with('-')
    {
        let values = usize::from(listed("-C -c", option));
        args = rest.get(values..).unwrap_or_default();
    }
    match args {
        ["stash", "list" | "show" | "drop" | "clear", ..] => false,
        // A new branch starts with the files as they are.
        ["checkout" | "switch", "-b" | "-c", _] => false,
        ["checkout" | "switch" | "stash", ..] => !names_files,
        ["reset", rest @ ..] => rest.iter().any(|arg| listed("--hard --merge --keep", arg)),
        [subcommand, ..] => listed(REWRITING_GIT, subcommand),
        [] => false,
    }
}

fn target_covers(target: &Target, file: &str) -> bool {
    let is_placed = !target.path.contains('$');
    if is_placed && !target.is_glob {
        return file == target.path
            || (target.is_tree && path::below(file, &target.path).is_some());
    }

    // What only running the line would tell can be any number of parts.
    let parts = target.path.split('/');
    let mut pattern: Vec<&str> = parts
        .map(|part| if part.contains('$') { "**" } else { part })
        .collect();
    if target.is_tree {
        pattern.push("**");
    }
    let names: Vec<&str> = file.split('/').collect();
    glob::matches_parts(&pattern, &names, |_, part, name| glob::matches(part, name))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::shell::{Env, analyse};

    fn reaches(command: &str) -> Vec<FileReach> {
        let env = Env {
            cwd: "/shop",
            root: "/shop",
            ..Env::default()
        };
        of_line(&analyse(command, &env), LineEnding::Succeeded, "/shop")
    }

    #[track_caller]
    fn check(command: &str, expected: bool) {
        let covers = reaches(command)
            .iter()
            .any(|reach| reach.covers("/shop/src/a.py"));
        assert_eq!(covers, expected, "{command}");
    }

    #[test]
    fn a_command_reaches_the_files_that_it_may_rewrite() {
        for command in [
            "sed -i s/a/b/ src/a.py",
            "echo x >> src/a.py",
            "sed -i s/a/b/ src/*.py",
            "cd \"$DIR\" && cp b.py a.py",
            "ruff format",
            "npm run lint:fix",
            "make fmt",
            "./scripts/format.sh",
            "git -C src stash pop",
            "git checkout main",
            "git reset --hard",
            "python3 - <<E\nopen('src/a.py', 'w')\nE",
            "rm -r src",
        ] {
            check(command, true);
        }
    }

    #[test]
    fn other_commands_leave_a_file_alone() {
        for command in [
            "cat src/a.py > b.py",
            "pytest src/a.py",
            "chmod +x src/a.py",
            "git commit -m 'fix the format'",
            "git checkout -b fix",
            "git checkout -- README.md",
            "git stash list",
            "git reset HEAD~1",
            "ruff format --check",
            "ssh host 'rm /shop/src/a.py'",
        ] {
            check(command, false);
        }
    }

    #[test]
    fn a_file_is_surely_gone_only_if_the_line_says_so() {
        for (command, expected) in [("rm a", true), ("rm a; ls", false), ("git clean -f", false)] {
            let is_sure = matches!(reaches(command)[..], [FileReach::Removed(_)]);
            assert_eq!(is_sure, expected, "{command}");
        }
    }
}
