//! The commands that are known to hold no surprise. Any other command may do anything, so what
//! these tables lack costs time or a hint, and never a verdict.

use super::line::{Access, Command, CommandLine};
use super::powershell::{cmdlet_only_looks, is_cmdlet};
use crate::base::words::listed;

/// Programs that change nothing, whatever their arguments.
const LOOKING_PROGRAMS: &str = "\
    basename cat cd cmp cut date df diff dirname du echo egrep false fgrep file grep head jq ls nl \
    pgrep ps pwd readlink realpath sleep stat tail tr true uname wc which whoami";
const LOOKING_GIT_SUBCOMMANDS: &str = "\
    blame cat-file describe diff grep log ls-files ls-tree merge-base rev-list rev-parse shortlog \
    show status";
/// With no other argument, `git branch`, `git remote` and `git tag` print a list.
const GIT_LISTING_OPTIONS: &str = "-a -r -v -vv -l --all --list --show-current";
const LOOKING_GH_ACTIONS: &str = "checks diff list status view";
const LOOKING_FIND_OPTIONS: &str = "\
    -a -and -empty -iname -ipath -maxdepth -mindepth -mmin -mtime -name -newer -not -o -or -path \
    -print -print0 -prune -regex -size -type";
/// The letters of the options with which `sort` only prints.
const LOOKING_SORT_LETTERS: &str = "bdfghknrstuMV";

/// Programs that may change files, but start no command that their arguments spell. `wget` is
/// not among them, since it makes up the name `index.html`.
const SELF_CONTAINED_PROGRAMS: &str = "\
    awk biome black chmod cp eslint gofmt golangci-lint jest kill ln lsof make \
    markdownlint-cli2 mkdir mv mypy pkill playwright prettier pyright pytest rm ruff sed sort \
    touch tsc vitest";
/// The same, for programs of which only these subcommands are known.
const SELF_CONTAINED_SUBCOMMANDS: &[(&str, &str)] = &[
    ("cargo", "build check clippy fmt test"),
    ("gh", "api issue pr repo run"),
    (
        "git",
        "add branch checkout commit fetch merge pull push remote reset restore stash switch tag",
    ),
    ("go", "build doc env fmt list mod test version vet"),
    ("mise", "run"),
    ("npm", "ci install ls run test"),
    ("pnpm", "build install lint run test"),
    ("uv", "add lock pip sync"),
];

/// Programs that change nothing but the shell's own state and the targets that parsing finds.
const FOLLOWED_PROGRAMS: &str = "\
    : [ declare export local popd printf pushd read sed set sort tee test type unset yq";

/// What a known command does. It makes up no word, and starts no command but a known one.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum KnownUse {
    Looks,
    MayChangeFiles,
}

/// What a command with these arguments does; `None` if it may do anything.
pub fn known_use(program: &str, args: &[&str]) -> Option<KnownUse> {
    // A runner may install something first.
    if let Some([inner, rest @ ..]) = command_of_runner(program, args) {
        return known_use(inner, rest).and(Some(KnownUse::MayChangeFiles));
    }
    let args = match program {
        "git" => without_leading_git_options(args),
        _ => args,
    };
    if looks(program, args) {
        Some(KnownUse::Looks)
    } else if is_self_contained(program, args) {
        Some(KnownUse::MayChangeFiles)
    } else {
        None
    }
}

/// The innermost command of one that `known_use` knows.
pub fn without_runners<'a>(mut words: &'a [&'a str]) -> &'a [&'a str] {
    while let [program, args @ ..] = words
        && let Some(inner) = command_of_runner(program, args)
    {
        words = inner;
    }
    words
}

/// What a runner starts, if it is one that hands its words on as they are.
fn command_of_runner<'a>(program: &str, args: &'a [&'a str]) -> Option<&'a [&'a str]> {
    match (program, args) {
        ("uv", ["run", command @ ..]) | ("npx", command) if !command.is_empty() => Some(command),
        _ => None,
    }
}

fn without_leading_git_options<'a>(mut args: &'a [&'a str]) -> &'a [&'a str] {
    while let ["-C", _, rest @ ..] | ["--no-pager", rest @ ..] = args {
        args = rest;
    }
    args
}

fn looks(program: &str, args: &[&str]) -> bool {
    let mut options = args.iter().filter(|arg| arg.starts_with('-'));
    match (program, args) {
        ("git", [subcommand, rest @ ..]) => git_looks(subcommand, rest),
        ("gh", ["issue" | "pr" | "run", action, ..]) => listed(LOOKING_GH_ACTIONS, action),
        ("find", _) => options.all(|option| listed(LOOKING_FIND_OPTIONS, option)),
        ("sort", _) => options.all(|option| is_looking_sort_option(option)),
        ("sed", ["-n", script, ..]) => prints_numbered_lines(script) && options.count() == 1,
        ("tree", _) => options.all(|option| matches!(*option, "-a" | "-d" | "-I" | "-L")),
        // A second operand is the file to write.
        ("uniq", _) => args.iter().all(|arg| matches!(*arg, "-c" | "-d" | "-u")),
        // `--pre` names a program to run on each file.
        ("rg", _) => !options.any(|option| option.starts_with("--pre")),
        _ => listed(LOOKING_PROGRAMS, program),
    }
}

fn git_looks(subcommand: &str, args: &[&str]) -> bool {
    match subcommand {
        "branch" | "remote" | "tag" => args.iter().all(|arg| listed(GIT_LISTING_OPTIONS, arg)),
        "stash" | "worktree" => args == ["list"],
        _ => {
            listed(LOOKING_GIT_SUBCOMMANDS, subcommand)
                && !args.iter().any(|arg| redirects_git_output(arg))
        }
    }
}

/// Whether it is `--output` or `--open-files-in-pager`, which git also takes in short.
fn redirects_git_output(arg: &str) -> bool {
    arg.starts_with("--ou") || arg.starts_with("--op") || arg.starts_with("-O")
}

fn is_looking_sort_option(option: &str) -> bool {
    option[1..]
        .chars()
        .all(|c| c.is_ascii_digit() || ",.:".contains(c) || LOOKING_SORT_LETTERS.contains(c))
}

/// Whether a `sed` script is like `10,20p`.
fn prints_numbered_lines(script: &str) -> bool {
    script
        .chars()
        .all(|c| c.is_ascii_digit() || ",;$p".contains(c))
}

fn is_self_contained(program: &str, args: &[&str]) -> bool {
    let subcommand = args.first().copied().unwrap_or_default();
    listed(SELF_CONTAINED_PROGRAMS, program)
        || SELF_CONTAINED_SUBCOMMANDS
            .iter()
            .any(|(name, subcommands)| *name == program && listed(subcommands, subcommand))
}

impl Command {
    /// Whether it is known to change nothing.
    pub fn only_looks(&self) -> bool {
        if self.changes_a_target() {
            return false;
        }
        let args: Vec<&str> = self.args().iter().map(|arg| arg.text.as_str()).collect();
        match self.program() {
            // A redirection of a group belongs to a command without words.
            _ if self.words.is_empty() => true,
            // Its script can write files and start commands, which parsing does not follow.
            "awk" | "gawk" => !args.iter().any(|arg| may_act_in_awk(arg)),
            program if is_cmdlet(program) => cmdlet_only_looks(program),
            program => {
                listed(FOLLOWED_PROGRAMS, program)
                    || known_use(program, &args) == Some(KnownUse::Looks)
            }
        }
    }

    fn changes_a_target(&self) -> bool {
        self.targets
            .iter()
            .any(|target| target.access != Access::Read)
    }
}

fn may_act_in_awk(arg: &str) -> bool {
    arg.starts_with("-f") || arg.contains(['>', '|']) || arg.contains("system")
}

impl CommandLine {
    /// Whether all of it is known to change nothing.
    pub fn changes_nothing(&self) -> bool {
        self.unparsed.is_empty() && (0..self.commands.len()).all(|index| self.is_idle(index))
    }

    fn is_idle(&self, index: usize) -> bool {
        let command = &self.commands[index];
        // What a wrapper starts is among the commands, and is judged there.
        let is_wrapper = self.commands[index..]
            .iter()
            .any(|inner| inner.via == Some(index));
        command.only_looks() || (is_wrapper && !command.changes_a_target())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::shell::testing::{ENV, words};
    use crate::shell::{analyse, line};

    #[track_caller]
    fn check(expected: bool, lines: &[&str]) {
        for line in lines {
            assert_eq!(analyse(line, &ENV).changes_nothing(), expected, "{line}");
        }
    }

    #[test]
    fn looking_around_changes_nothing() {
        let lines = [
            "cd api && git status; ls | wc -l",
            "git -C api --no-pager log -3 && git branch -a",
            "find . -name a 2>/dev/null",
            "find . -name '*.rs' | xargs grep -n 'a > b; c'",
            "for f in a b; do sed -n '/x/p' $f; done",
            "echo \"$(git rev-parse HEAD)\"",
            "timeout 5 cat a | sort -rn | uniq -c",
            "gh pr view 3 | awk '{print $1}'",
        ];
        check(true, &lines);
    }

    #[test]
    fn whatever_may_write_is_a_change() {
        let lines = [
            "sort -o f f",
            "uniq a b",
            "tree -o list",
            "git diff --output=patch",
            "git branch new",
            "find . -delete",
            "find . -fprint list",
            r"find . -ok rm {} \;",
            "ls & make",
            "ls && git push",
            "{ ls; } > list",
            "echo `make`",
            "cat <(make)",
            "sed -i s/a/b/ f",
            "awk '{print > \"out\"}' f",
            "bash build.sh",
            "ls; (",
        ];
        check(false, &lines);
    }

    /// The start of each command that the tables list.
    fn listed_commands() -> Vec<String> {
        let programs = format!("{LOOKING_PROGRAMS} {SELF_CONTAINED_PROGRAMS} find rg sort tree");
        let mut commands: Vec<String> = programs.split(' ').map(String::from).collect();

        let mut rows = SELF_CONTAINED_SUBCOMMANDS.to_vec();
        rows.push(("git", LOOKING_GIT_SUBCOMMANDS));
        for (program, subcommands) in rows {
            for subcommand in subcommands.split(' ') {
                commands.push(format!("{program} {subcommand}"));
            }
        }
        commands
    }

    #[test]
    fn a_runner_is_known_if_what_it_starts_is() {
        let changes = Some(KnownUse::MayChangeFiles);
        assert_eq!(known_use("uv", &["run", "pytest", "-x"]), changes);
        assert_eq!(known_use("npx", &["ls"]), changes);
        assert_eq!(known_use("uv", &["run", "xargs", "rm"]), None);
        assert_eq!(known_use("npx", &["-c", "ls"]), None);
    }

    #[test]
    fn parsing_finds_no_more_than_the_tables_promise() {
        let endings = ["", "rm a", "-- rm a", "-c a", "-o a b", "-i a b", "-x rm a"];
        for start in listed_commands() {
            for ending in endings {
                let text = format!("{start} {ending}");
                let written: Vec<&str> = text.split_whitespace().collect();
                let Some(known) = known_use(written[0], &written[1..]) else {
                    continue;
                };

                let commands = analyse(&text, &ENV).commands;
                assert_eq!(commands.len(), 1, "{text}");
                assert_eq!(line::join(&commands[0].words), line::join(&words(&text)));
                let only_reads = !commands[0].changes_a_target();
                assert!(only_reads || known == KnownUse::MayChangeFiles, "{text}");
            }
        }
    }
}
