//! Programs that start other commands.

use super::options::{self, Arg, Args};
use super::{Command, Word, lists, program};
use crate::base::path;
use crate::base::words::listed;

pub const SHELLS: &str = "bash sh zsh dash ksh ash";
/// Programs that `pnpm`, `yarn` and `bun` start without `exec`. Any other word may be a script or a subcommand.
const NODE_PROGRAMS: &str = "astro biome cypress eslint jest mocha next nx playwright prettier prisma stylelint tsc tsx \
    turbo vite vitest webpack";

/// What a wrapper starts.
pub enum Inner {
    Command {
        words: Vec<Word>,
        shares_shell: bool,
    },
    Code {
        text: String,
        arguments: Vec<Word>,
        shares_shell: bool,
    },
}

/// A wrapper's subcommands (empty if it needs none), its valued options, and the operands before the command.
fn plain_wrapper(program: &str) -> Option<(&'static str, &'static str, usize)> {
    Some(match program {
        "env" => ("", "-u -C --unset --chdir", 0),
        "sudo" | "doas" => ("", "-u -g -h -p -C -D -R -T -U --user --group --chdir", 0),
        "timeout" | "gtimeout" => ("", "-s -k --signal --kill-after", 1),
        "nice" | "ionice" => ("", "-n -c --adjustment", 0),
        "time" => ("", "-f -o --format --output", 0),
        "exec" => ("", "-a", 0),
        "stdbuf" => ("", "-i -o -e", 0),
        "caffeinate" => ("", "-t -w", 0),
        "flock" => ("", "-w -E --timeout", 1),
        "taskset" | "chrt" => ("", "", 1),
        "strace" | "ltrace" => ("", "-e -o -p -s", 0),
        "xvfb-run" => ("", "-s -n -e --server-args", 0),
        "command" | "builtin" | "nohup" | "setsid" | "unbuffer" | "chronic" | "busybox"
        | "cross-env" => ("", "", 0),
        "npx" | "bunx" | "pnpx" | "uvx" => ("", "-p --package --from --with --python", 0),
        "uv" => ("run", options::valued("uv", None)?, 0),
        "bun" => ("x", "-p --package --cwd", 0),
        "poetry" | "pipenv" | "pdm" | "hatch" | "rye" | "pipx" | "pixi" | "devbox" => {
            ("run", "-C -e", 0)
        }
        "conda" | "mamba" | "micromamba" => ("run", "-n -p --name --prefix", 0),
        "bundle" | "asdf" | "rbenv" | "pyenv" => ("exec", "", 0),
        "npm" | "pnpm" | "yarn" => (
            "exec dlx",
            "-C -F -w --prefix --dir --filter --package --workspace",
            0,
        ),
        "direnv" => ("exec", "", 1),
        "rustup" => ("run", "", 1),
        _ => return None,
    })
}

/// Whether the wrapper fails when what it started does.
pub fn passes_status_on(program: &str) -> bool {
    !matches!(program, "find" | "trap" | "watch" | "setsid")
}

/// What the command starts, if it is a wrapper.
pub fn inner(
    words: &[Word],
    stdin: Option<&str>,
    piped_from: Option<&Command>,
    own: &[String],
) -> Vec<Inner> {
    let (program, args) = (program(words), &words[1..]);
    let first = args.first().map_or("", |word| word.text.as_str());
    let code = |text: String, shares_shell| {
        vec![Inner::Code {
            text,
            arguments: Vec::new(),
            shares_shell,
        }]
    };
    let after_dashes = |args: &[Word]| {
        args.iter()
            .position(|word| word.text == "--")
            .map(|at| args[at + 1..].to_vec())
    };
    let mut wrapped: Vec<Word> = match program {
        _ if let Some(rest) = own.iter().find_map(|wrapper| after_own(words, wrapper)) => {
            after_dashes(rest)
                .filter(|_| rest[0].text.starts_with('-'))
                .unwrap_or_else(|| command_in(rest, "", 0).into())
        }
        _ if listed(SHELLS, program) => return shell(args, stdin).into_iter().collect(),
        "eval" => return code(join(args), true),
        "trap" if args.len() > 1 && !first.starts_with('-') => return code(first.into(), false),
        "watch" => return code(join(command_in(args, "-n --interval", 0)), false),
        "su" | "script" | "flock" | "nix-shell"
            if let Some(text) =
                Args::with(args, "-c --command --run").flag("-c --command --run") =>
        {
            return code(text.into(), false);
        }
        "env" if matches!(first, "-S" | "--split-string") => return code(join(&args[1..]), false),
        "find" => return lists::find(args),
        "xargs" => lists::xargs(args, stdin, piped_from),
        "command" if matches!(first, "-v" | "-V") => Vec::new(),
        "sudo" if matches!(first, "-l" | "-v" | "-e") => Vec::new(),
        "rtk" => command_in(
            args,
            "",
            usize::from(matches!(first, "proxy" | "err" | "test" | "summary")),
        )
        .into(),
        "mise" if matches!(first, "exec" | "x") => after_dashes(args).unwrap_or_default(),
        "dotenv" | "dotenvx" | "op" | "doppler" | "aws-vault" => {
            after_dashes(args).unwrap_or_default()
        }
        "uv" if first == "tool" && args.get(1).is_some_and(|word| word.text == "run") => {
            command_in(
                &args[2..],
                options::valued("uv", None).unwrap_or_default(),
                0,
            )
            .into()
        }
        "python" | "python3" if first == "-m" => args[1..].into(),
        _ => match plain_wrapper(program) {
            Some(("", valued, own_operands)) => command_in(args, valued, own_operands).into(),
            Some((subcommands, valued, own_operands)) => match command_in(args, valued, 0) {
                [subcommand, rest @ ..] if listed(subcommands, &subcommand.text) => {
                    command_in(rest, valued, own_operands).into()
                }
                all @ [name, ..]
                    if listed("pnpm yarn bun", program) && listed(NODE_PROGRAMS, &name.text) =>
                {
                    all.into()
                }
                _ => Vec::new(),
            },
            None => Vec::new(),
        },
    };
    // These take a package, which may have a version: `prettier@3`.
    if let Some(package) = wrapped
        .first_mut()
        .filter(|_| listed("npx bunx pnpx uvx uv npm pnpm yarn bun", program))
    {
        package.text.truncate(
            package
                .text
                .rfind('@')
                .filter(|at| *at > 0 && !package.text[*at..].contains('/'))
                .unwrap_or(usize::MAX),
        );
    }
    command(wrapped, matches!(program, "command" | "builtin"))
        .into_iter()
        .collect()
}

pub fn command(words: Vec<Word>, shares_shell: bool) -> Option<Inner> {
    (!words.is_empty()).then_some(Inner::Command {
        words,
        shares_shell,
    })
}

fn join(words: &[Word]) -> String {
    words
        .iter()
        .map(|word| word.text.as_str())
        .collect::<Vec<_>>()
        .join(" ")
}

/// The words after one of the user's own wrappers.
fn after_own<'a>(words: &'a [Word], wrapper: &str) -> Option<&'a [Word]> {
    let mut parts = wrapper.split_whitespace();
    let mut rest = words
        .get(1..)
        .filter(|_| parts.next().map(path::name) == Some(program(words)))?;
    parts
        .all(|part| rest.split_off_first().is_some_and(|word| word.text == part))
        .then_some(rest)
}

/// The wrapped command: what is left after options, `NAME=value` words and the wrapper's own operands.
pub fn command_in<'a>(args: &'a [Word], valued: &'a str, mut own_operands: usize) -> &'a [Word] {
    let mut reader = Args::with(args, valued);
    while let Some(arg) = reader.next() {
        let Arg::Operand(word) = arg else { continue };
        let is_setting = word.text == "-"
            || word
                .text
                .split_once('=')
                .is_some_and(|(name, _)| !name.contains('/'));
        if !is_setting {
            if own_operands == 0 {
                return &args[args.len() - reader.rest.len() - 1..];
            }
            own_operands -= 1;
        }
    }
    &[]
}

fn shell(args: &[Word], stdin: Option<&str>) -> Option<Inner> {
    let (options, operands) = split_shell_args(args);
    let (text, arguments) = match operands {
        // `-n` only checks the syntax.
        _ if options.flag("-n").is_some() => return None,
        [text, rest @ ..] if options.flag("-c").is_some() => {
            (text.text.as_str(), rest.get(1..).unwrap_or_default())
        }
        _ if operands.is_empty() || options.flag("-s").is_some() => (stdin?, operands),
        [script, rest @ ..] if matches!(script.text.as_str(), "-" | "/dev/stdin") => (stdin?, rest),
        _ => return None,
    };
    Some(Inner::Code {
        text: text.into(),
        arguments: arguments.into(),
        shares_shell: false,
    })
}

/// The script file that a shell is handed, with its arguments.
pub fn script_of(words: &[Word]) -> Option<&[Word]> {
    let args = words
        .get(1..)
        .filter(|_| program(words).ends_with("sh") && listed(SHELLS, program(words)))?;
    let (options, operands) = split_shell_args(args);
    (!operands.is_empty() && options.flag("-c -n -s").is_none()).then_some(operands)
}

/// A shell's own options, and the operands after them.
fn split_shell_args(args: &[Word]) -> (Args<'_>, &[Word]) {
    const VALUED: &str = "-o -O --rcfile";
    let mut reader = Args::with(args, VALUED);
    let first = reader.find(|arg| matches!(arg, Arg::Operand(word) if !word.text.starts_with('+')));
    let (options, operands) =
        args.split_at(first.map_or(args.len(), |_| args.len() - reader.rest.len() - 1));
    (Args::with(options, VALUED), operands)
}
