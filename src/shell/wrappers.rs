//! Programs that start other commands, such as `sudo`, `uv run` and `bash -c`.

use super::line::{Command, Word, after_dashes, first_text, join, program};
use super::lists;
use super::options::{Args, wrapped_command};
use super::programs::UV_VALUED;
use super::shells::{self, RunsIn, ShellCode};
use crate::base::path;
use crate::base::words::listed;

/// A wrapper of the usual form: `program [options] [subcommand] [operands] command…`.
struct Wrapper {
    programs: &'static [&'static str],
    /// It wraps only under one of these subcommands. Empty if it always wraps.
    subcommands: &'static [&'static str],
    /// Its options that take the next word as their value.
    valued: &'static str,
    /// How many operands come before the command, such as the duration of `timeout`.
    own_operands: usize,
}

/// The defaults of a row: the command follows at once.
const BARE: Wrapper = Wrapper {
    programs: &[],
    subcommands: &[],
    valued: "",
    own_operands: 0,
};

const WRAPPERS: &[Wrapper] = &[
    Wrapper {
        programs: &["command", "builtin", "nohup", "setsid"],
        ..BARE
    },
    Wrapper {
        programs: &["unbuffer", "chronic", "busybox", "cross-env"],
        ..BARE
    },
    Wrapper {
        programs: &["env"],
        valued: "-u -C --unset --chdir",
        ..BARE
    },
    Wrapper {
        programs: &["sudo", "doas"],
        valued: "-u -g -h -p -C -D -R -T -U --user --group --chdir",
        ..BARE
    },
    Wrapper {
        programs: &["timeout", "gtimeout"],
        valued: "-s -k --signal --kill-after",
        own_operands: 1,
        ..BARE
    },
    Wrapper {
        programs: &["nice", "ionice"],
        valued: "-n -c --adjustment",
        ..BARE
    },
    Wrapper {
        programs: &["time"],
        valued: "-f -o --format --output",
        ..BARE
    },
    Wrapper {
        programs: &["exec"],
        valued: "-a",
        ..BARE
    },
    Wrapper {
        programs: &["stdbuf"],
        valued: "-i -o -e",
        ..BARE
    },
    Wrapper {
        programs: &["caffeinate"],
        valued: "-t -w",
        ..BARE
    },
    Wrapper {
        programs: &["flock"],
        valued: "-w -E --timeout",
        own_operands: 1,
        ..BARE
    },
    Wrapper {
        programs: &["taskset", "chrt"],
        own_operands: 1,
        ..BARE
    },
    Wrapper {
        programs: &["strace", "ltrace"],
        valued: "-e -o -p -s",
        ..BARE
    },
    Wrapper {
        programs: &["xvfb-run"],
        valued: "-s -n -e --server-args",
        ..BARE
    },
    Wrapper {
        programs: &["npx", "bunx", "pnpx", "uvx"],
        valued: "-p --package --from --with --python",
        ..BARE
    },
    Wrapper {
        programs: &["uv"],
        subcommands: &["run"],
        valued: UV_VALUED,
        ..BARE
    },
    Wrapper {
        programs: &["bun"],
        subcommands: &["x"],
        valued: "-p --package --cwd",
        ..BARE
    },
    Wrapper {
        programs: &[
            "poetry", "pipenv", "pdm", "hatch", "rye", "pipx", "pixi", "devbox",
        ],
        subcommands: &["run"],
        valued: "-C -e",
        ..BARE
    },
    Wrapper {
        programs: &["conda", "mamba", "micromamba"],
        subcommands: &["run"],
        valued: "-n -p --name --prefix",
        ..BARE
    },
    Wrapper {
        programs: &["bundle", "asdf", "rbenv", "pyenv"],
        subcommands: &["exec"],
        ..BARE
    },
    Wrapper {
        programs: &["npm", "pnpm", "yarn"],
        subcommands: &["exec", "dlx"],
        valued: "-C -F -w --prefix --dir --filter --package --workspace",
        ..BARE
    },
    Wrapper {
        programs: &["direnv"],
        subcommands: &["exec"],
        own_operands: 1,
        ..BARE
    },
    Wrapper {
        programs: &["rustup"],
        subcommands: &["run"],
        own_operands: 1,
        ..BARE
    },
];

/// Wrappers whose command follows a `--`.
const WRAP_AFTER_DASHES: &[&str] = &["dotenv", "dotenvx", "op", "doppler", "aws-vault"];
/// Programs that take shell code as the value of one of `CODE_OPTIONS`.
const TAKE_CODE_OPTION: &[&str] = &["su", "script", "flock", "nix-shell"];
const CODE_OPTIONS: &str = "-c --command --run";
/// Wrappers that are given a package, which may have a version: `prettier@3`.
const TAKE_PACKAGE: &str = "npx bunx pnpx uvx uv npm pnpm yarn bun";
/// Wrappers that may succeed although their command failed.
const HIDE_STATUS: &[&str] = &["find", "trap", "watch", "setsid"];
/// Package managers that start `NODE_PROGRAMS` without a subcommand.
const NODE_RUNNERS: &[&str] = &["pnpm", "yarn", "bun"];
/// Programs that `NODE_RUNNERS` are known to start by name, as in `pnpm vitest`. Any other word
/// there may be a script of the package or a subcommand.
const NODE_PROGRAMS: &str = "\
    astro biome cypress eslint jest mocha next nx playwright prettier prisma stylelint tsc tsx \
    turbo vite vitest webpack";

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
    if let Some(code) = code_of(program, args, stdin) {
        return vec![Wrapped::Code(code)];
    }
    match program {
        "find" => lists::find_commands(args)
            .into_iter()
            .flat_map(|command| as_wrapped(program, command))
            .collect(),
        "xargs" => as_wrapped(program, lists::xargs_command(args, stdin, piped_from)),
        _ => match command_of(program, args) {
            Some(command) => as_wrapped(program, command.to_vec()),
            None => Vec::new(),
        },
    }
}

/// The words as a command that the wrapper starts; nothing if there are none.
fn as_wrapped(wrapper: &str, mut words: Vec<Word>) -> Vec<Wrapped> {
    let Some(name) = words.first_mut() else {
        return Vec::new();
    };
    if listed(TAKE_PACKAGE, wrapper) {
        remove_version(&mut name.text);
    }

    let runs_in = match wrapper {
        "command" | "builtin" => RunsIn::SameShell,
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

/// The command among the program's arguments. The forms that fit no row of `WRAPPERS` are here.
fn command_of<'a>(program: &str, args: &'a [Word]) -> Option<&'a [Word]> {
    match (program, first_text(args)) {
        // With these options the operand is looked up or edited, and not run.
        ("command", "-v" | "-V") | ("sudo", "-l" | "-v" | "-e") => None,
        ("rtk", "proxy" | "err" | "test" | "summary") => Some(wrapped_command(args, "", 1)),
        ("rtk", _) => Some(wrapped_command(args, "", 0)),
        ("mise", "exec" | "x") => after_dashes(args),
        ("uv", "tool") if first_text(&args[1..]) == "run" => {
            Some(wrapped_command(&args[2..], UV_VALUED, 0))
        }
        ("python" | "python3", "-m") => Some(&args[1..]),
        _ if WRAP_AFTER_DASHES.contains(&program) => after_dashes(args),
        _ => command_by_table(program, args),
    }
}

fn command_by_table<'a>(program: &str, args: &'a [Word]) -> Option<&'a [Word]> {
    let wrapper = WRAPPERS
        .iter()
        .find(|wrapper| wrapper.programs.contains(&program))?;
    if wrapper.subcommands.is_empty() {
        return Some(wrapped_command(args, wrapper.valued, wrapper.own_operands));
    }

    let after_options = wrapped_command(args, wrapper.valued, 0);
    let (subcommand, rest) = after_options.split_first()?;
    if wrapper.subcommands.contains(&subcommand.text.as_str()) {
        Some(wrapped_command(rest, wrapper.valued, wrapper.own_operands))
    } else if NODE_RUNNERS.contains(&program) && listed(NODE_PROGRAMS, &subcommand.text) {
        Some(after_options)
    } else {
        None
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
