//! Programs that start other commands, such as `sudo`, `uv run` and `bash -c`.

use super::line::{Command, Word, after_dashes, first_text, join, program};
use super::lists;
use super::options::FlagStyle::Clusters;
use super::options::{self, Arg, Args, wrapped_command};
use super::runners;
use super::shells::{self, RunsIn, ShellCode};
use crate::base::path;
use crate::base::words::listed;

/// Wrappers whose command follows a `--`.
const WRAP_AFTER_DASHES: &[&str] = &[
    "dotenv",
    "dotenvx",
    "op",
    "doppler",
    "aws-vault",
    "infisical",
    "watchexec",
];
/// Programs that take shell code as the value of one of `CODE_OPTIONS`.
const TAKE_CODE_OPTION: &[&str] = &["su", "script", "flock", "nix-shell"];
const CODE_OPTIONS: &str = "-c --command --run";
/// Programs each of whose operands is shell code, with their options that take a value.
const TAKE_SCRIPTS: &[(&str, &str)] = &[
    (
        "concurrently",
        "-n -c -p -s --names --prefix --prefix-colors --success",
    ),
    (
        "hyperfine",
        "-w -r -m -M -n -p -s -c --warmup --runs --prepare --setup --export-json",
    ),
];
/// Wrappers that are given a package, which may have a version: `prettier@3`.
const TAKE_PACKAGE: &str = "npx bunx pnpx pnx uvx uv npm pnpm yarn bun";
const FD_VALUED: &str = "-e -t -d -E -j -S --extension --type --max-depth --exclude --threads";
/// Wrappers that may succeed although their command failed.
const HIDE_STATUS: &[&str] = &[
    "find",
    "trap",
    "watch",
    "setsid",
    "watchexec",
    "entr",
    "nodemon",
];

/// What a wrapper starts.
pub enum Wrapped {
    /// A command whose words are already expanded. There is at least one word.
    Command {
        words: Vec<Word>,
        runs_in: RunsIn,
    },
    Code(ShellCode),
}

/// Whether the wrapper fails when what it started does.
pub fn passes_status_on(program: &str) -> bool {
    !HIDE_STATUS.contains(&program)
}

/// What the command starts; nothing if it is no wrapper.
pub fn started_by(
    words: &[Word],
    stdin: Option<&str>,
    piped_from: Option<&Command>,
    user_wrappers: &[String],
) -> Vec<Wrapped> {
    let program = program(words);
    let args = &words[1..];

    // The user's wrappers come first, so that they can overrule what is built in.
    if let Some(command) = command_of_user_wrapper(words, user_wrappers) {
        return as_wrapped(program, command.to_vec());
    }
    if program == "git" {
        return started_by_git(words);
    }
    if let Some((_, valued)) = TAKE_SCRIPTS.iter().find(|(name, _)| *name == program) {
        let scripts = Args::with(args, valued).operands();
        return scripts.map(|script| in_child_shell(&script.text)).collect();
    }
    if let Some(code) = code_of(program, args, stdin) {
        return vec![Wrapped::Code(code)];
    }
    match program {
        "find" => lists::find_commands(args)
            .into_iter()
            .flat_map(|command| as_wrapped(program, command))
            .collect(),
        // `yarn workspace web add a` is `yarn add a` in that workspace.
        "yarn" if first_text(args) == "workspace" && args.len() > 2 => {
            as_wrapped(program, [&words[..1], &args[2..]].concat())
        }
        "fd" | "fdfind" => as_wrapped(program, fd_command(args)),
        "parallel" => as_wrapped(program, parallel_command(args)),
        _ if is_python(program)
            && let Some(module) = first_text(args).strip_prefix("-m")
            && !module.is_empty() =>
        {
            as_wrapped(program, [&[Word::plain(module)], &args[1..]].concat())
        }
        "xargs" => lists::xargs_commands(args, stdin, piped_from)
            .into_iter()
            .flat_map(|command| as_wrapped(program, command))
            .collect(),
        _ => match command_of(program, args) {
            Some(command) => as_wrapped(program, command.to_vec()),
            None => Vec::new(),
        },
    }
}

fn started_by_git(words: &[Word]) -> Vec<Wrapped> {
    let mut args = Args::of(words);
    let Some(subcommand) = args.find_map(Arg::operand) else {
        return Vec::new();
    };
    if subcommand.text == "rebase" {
        return args.values("-x --exec").map(in_child_shell).collect();
    }
    if !matches!(subcommand.text.as_str(), "submodule" | "bisect") {
        return Vec::new();
    }

    let action = args.find_map(Arg::operand).map(|word| word.text.as_str());
    match (action, wrapped_command(args.rest, "", 0)) {
        (Some("foreach"), [code]) => vec![in_child_shell(&code.text)],
        (Some("foreach" | "run"), command) => as_wrapped("git", command.to_vec()),
        _ => Vec::new(),
    }
}

/// The command that `fd` starts, with a wildcard for what it finds in each folder.
fn fd_command(args: &[Word]) -> Vec<Word> {
    let Some(command) = after_option(args, "-x -X --exec --exec-batch") else {
        return Vec::new();
    };
    let search = Args::with(&args[..args.len() - command.len() - 1], FD_VALUED);
    // The first operand is the pattern.
    let folders: Vec<Word> = search.operands().skip(1).cloned().collect();
    with_items(command, lists::found_files(&folders))
}

/// The command that `parallel` starts. Its items follow `:::`, or else come from stdin.
fn parallel_command(args: &[Word]) -> Vec<Word> {
    let words = wrapped_command(args, "-j -n -N -a -P --jobs --halt --colsep", 0);
    match words.iter().position(|word| word.text == ":::") {
        Some(at) => with_items(&words[..at], words[at + 1..].to_vec()),
        None => with_items(words, vec![unknown_file()]),
    }
}

/// The command with the items in place of its `{}`, or at its end if it has no placeholder.
fn with_items(command: &[Word], items: Vec<Word>) -> Vec<Word> {
    let mut words = Vec::new();
    for word in command.iter().take_while(|word| word.text != ";") {
        match word.text.as_str() {
            "{}" => words.extend_from_slice(&items),
            // Where a part of each item goes, as in `{.}.bak`, nothing tells the path.
            text if text.starts_with('{') => words.push(unknown_file()),
            _ => words.push(word.clone()),
        }
    }
    if !words.is_empty() && !command.iter().any(|word| word.text.contains('{')) {
        words.extend(items);
    }
    words
}

fn unknown_file() -> Word {
    Word {
        is_unknown: true,
        ..Word::plain("{}")
    }
}

fn in_child_shell(text: &str) -> Wrapped {
    Wrapped::Code(ShellCode {
        text: text.into(),
        arguments: Vec::new(),
        runs_in: RunsIn::ChildProcess,
    })
}

/// The words as a command that the wrapper starts; nothing if there are none.
fn as_wrapped(wrapper: &str, mut words: Vec<Word>) -> Vec<Wrapped> {
    let Some(name) = words.first_mut() else {
        return Vec::new();
    };
    if listed(TAKE_PACKAGE, wrapper) {
        remove_version(&mut name.text);
    }
    // `hatch run test:pytest` names an environment first.
    if wrapper == "hatch"
        && let Some((_, command)) = name.text.split_once(':')
    {
        name.text = command.into();
    }

    let runs_in = match wrapper {
        "command" | "builtin" | "noglob" | "nocorrect" => RunsIn::SameShell,
        _ => RunsIn::ChildProcess,
    };
    vec![Wrapped::Command { words, runs_in }]
}

fn remove_version(package: &mut String) {
    // An `@` also starts a scope, as in `@biomejs/biome`.
    if let Some(at) = package.rfind('@')
        && at > 0
        && !package[at..].contains('/')
    {
        package.truncate(at);
    }
}

/// The shell code that the program is handed as text.
fn code_of(program: &str, args: &[Word], stdin: Option<&str>) -> Option<ShellCode> {
    if shells::is_shell(program) {
        return shells::code(args, stdin);
    }

    let first = first_text(args);
    let text = match program {
        "eval" => join(args),
        "trap" if args.len() > 1 && !first.starts_with('-') => first.into(),
        "watch" => join(wrapped_command(args, "-n --interval", 0)),
        "env" if matches!(first, "-S" | "--split-string") => join(&args[1..]),
        "npx" if matches!(first, "-c" | "--call") => args.get(1)?.text.clone(),
        "npm" | "pnpm" if first == "exec" && listed("-c --call", first_text(&args[1..])) => {
            join(&args[2..])
        }
        "bun" if first == "exec" => join(&args[1..]),
        "mise" if matches!(first, "exec" | "x") && after_dashes(args).is_none() => {
            Args::with(args, CODE_OPTIONS).flag(CODE_OPTIONS)?.into()
        }
        "nodemon" => Args::with(args, "-x --exec").flag("-x --exec")?.into(),
        _ if TAKE_CODE_OPTION.contains(&program) => {
            Args::with(args, CODE_OPTIONS).flag(CODE_OPTIONS)?.into()
        }
        _ => return None,
    };
    let runs_in = match program {
        "eval" => RunsIn::SameShell,
        _ => RunsIn::ChildProcess,
    };
    Some(ShellCode {
        text,
        arguments: Vec::new(),
        runs_in,
    })
}

/// The command among the program's arguments. The forms that fit no row in `runners` are here.
fn command_of<'a>(program: &str, args: &'a [Word]) -> Option<&'a [Word]> {
    match (program, first_text(args)) {
        // With these options the operand is looked up or edited, and not run.
        ("command", "-v" | "-V") | ("sudo", "-l" | "-v" | "-e") => None,
        ("rtk", "proxy" | "err" | "test" | "summary") => Some(wrapped_command(args, "", 1)),
        ("rtk", _) => Some(wrapped_command(args, "", 0)),
        ("mise", "exec" | "x") => after_dashes(args),
        ("uv", "tool") if first_text(&args[1..]) == "run" => runners::command("uvx", &args[2..]),
        ("node", _) => installed_program(args),
        ("nix", "develop" | "shell") => after_option(args, "-c --command"),
        ("gdb", _) => after_option(args, "--args"),
        ("coverage", "run") => python_module(&args[1..]),
        _ if is_python(program) => python_module(args),
        _ if WRAP_AFTER_DASHES.contains(&program) => {
            after_dashes(args).or_else(|| runners::command(program, args))
        }
        _ => runners::command(program, args),
    }
}

/// The words after the first of these options.
fn after_option<'a>(args: &'a [Word], options: &str) -> Option<&'a [Word]> {
    let at = args.iter().position(|word| listed(options, &word.text))?;
    Some(&args[at + 1..])
}

/// The program in `node node_modules/.bin/jest`, with its arguments.
fn installed_program(args: &[Word]) -> Option<&[Word]> {
    let script = wrapped_command(args, "-r -e -p --require --import --loader", 0);
    first_text(script)
        .contains("node_modules/.bin/")
        .then_some(script)
}

/// Whether this is `python` under one of its names, such as `python3.12`.
fn is_python(program: &str) -> bool {
    let name = program.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.');
    matches!(name, "python" | "pypy" | "py")
}

/// The module that `-m` names, with its arguments. After a script, `-m` is that script's own.
fn python_module(args: &[Word]) -> Option<&[Word]> {
    let mut reader = Args::with(args, "-W -X -c --source --rcfile --include --omit");
    loop {
        match reader.next()? {
            Arg::Flag { name, value: None } if options::is_flag(name, "-m", Clusters) => {
                return Some(reader.rest);
            }
            Arg::Flag { name: "-c", .. } | Arg::Operand(_) => return None,
            Arg::Flag { .. } => {}
        }
    }
}

/// The wrapped command, if the words start with one of the user's own wrappers.
fn command_of_user_wrapper<'a>(words: &'a [Word], wrappers: &[String]) -> Option<&'a [Word]> {
    let rest = wrappers
        .iter()
        .find_map(|wrapper| after_prefix(words, wrapper))?;

    // Nothing tells which of its options are valued, so a `--` is the surer sign of their end.
    if first_text(rest).starts_with('-')
        && let Some(command) = after_dashes(rest)
    {
        return Some(command);
    }
    Some(wrapped_command(rest, "", 0))
}

/// The words after a prefix such as `bin/run --`, whose program counts by its base name.
fn after_prefix<'a>(words: &'a [Word], prefix: &str) -> Option<&'a [Word]> {
    let mut parts = prefix.split_whitespace();
    if path::name(parts.next()?) != program(words) {
        return None;
    }

    let mut rest = words.get(1..)?;
    for part in parts {
        if rest.split_off_first()?.text != part {
            return None;
        }
    }
    Some(rest)
}

#[cfg(test)]
mod tests {
    use crate::shell::testing::{ENV, commands};
    use crate::shell::{Env, analyse};

    /// Compares the commands that the line's first command starts, directly or not.
    #[track_caller]
    fn check(text: &str, expected: &[&str]) {
        let wrappers = &["with-env".to_owned(), "bin/run in".to_owned()];
        let line = analyse(text, &Env { wrappers, ..ENV });
        assert_eq!(commands(&line)[1..], *expected);
    }

    #[test]
    fn the_command_follows_what_belongs_to_the_wrapper() {
        check("sudo -u www rm -rf x", &["rm -rf x"]);
        check("env - A=1 make", &["make"]);
        check("timeout -s KILL 5 go test", &["go test"]);
        check("nohup nice -n 5 make", &["nice -n 5 make", "make"]);
        check("uv run --with rich pytest -x", &["pytest -x"]);
        check("uv tool run ruff", &["ruff"]);
        check("rustup run nightly cargo fmt", &["cargo fmt"]);
        check("mise exec node@22 -- npm test", &["npm test"]);
        check("python3 -m pytest", &["pytest"]);
        check("pnpm -F web vitest run", &["vitest run"]);
    }

    #[test]
    fn some_uses_of_a_wrapper_start_nothing() {
        check("command -v git", &[]);
        check("sudo -l rm", &[]);
        check("uv add pytest", &[]);
        check("pnpm build", &[]);
        check("env", &[]);
        check("bash -n -c 'rm x'", &[]);
    }

    #[test]
    fn a_package_loses_its_version() {
        check("npx prettier@3 .", &["prettier ."]);
        check("npx @biomejs/biome@2", &["@biomejs/biome"]);
        check("npx @biomejs/biome", &["@biomejs/biome"]);
    }

    #[test]
    fn text_is_followed_as_code() {
        check("bash -lc 'ls; rm $1' name x", &["ls", "rm x"]);
        check("sh <<< 'rm x'", &["rm x"]);
        check("eval 'rm' x", &["rm x"]);
        check("trap 'rm x' EXIT", &["rm x"]);
        check("watch -n 1 'ls | wc'", &["ls", "wc"]);
        check("flock lock -c 'rm x'", &["rm x"]);
        check("flock lock rm x", &["rm x"]);
    }

    #[test]
    fn users_have_wrappers_of_their_own() {
        check("with-env A=1 make", &["make"]);
        check("with-env --stage prod -- make", &["make"]);
        check("./bin/run in make", &["make"]);
        check("./bin/run out make", &[]);
    }
}
