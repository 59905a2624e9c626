//! The table of wrappers that have the usual form:
//! `program [options] [subcommand] [operands] command…`.
//!
//! A *wrapper* is a program that starts another command. Lists are strings with spaces between the
//! names.

use super::line::{Word, first_text, program};
use super::options::wrapped_command;
use super::programs::{is_known_program, is_usual_subcommand, is_usual_switch};
use super::table::ProgramTable;
use super::valued::{BUN, NPM, PNPM, UV, YARN};
use crate::base::words::listed;

struct Runner {
    programs: &'static str,
    /// It wraps only under one of these subcommands. Empty if it always wraps.
    subcommands: &'static str,
    /// Its options that take the next word as their value.
    valued: &'static str,
    /// How many operands come before the command, such as the duration of `timeout`.
    own_operands: usize,
}

/// A row whose command follows its options.
const fn always(programs: &'static str, valued: &'static str) -> Runner {
    Runner {
        programs,
        subcommands: "",
        valued,
        own_operands: 0,
    }
}

impl Runner {
    const fn under(self, subcommands: &'static str) -> Self {
        Self {
            subcommands,
            ..self
        }
    }

    const fn after_one_operand(self) -> Self {
        Self {
            own_operands: 1,
            ..self
        }
    }
}

const RUNNERS: &[Runner] = &[
    always("command builtin noglob nocorrect nohup setsid", ""),
    always("unbuffer chronic busybox cross-env shx corepack", ""),
    always("winpty valgrind entr dbus-run-session catchsegv", ""),
    always("gosu su-exec faketime", "").after_one_operand(),
    always(
        "systemd-run",
        "-p -u -E -M --property --unit --setenv --uid --slice",
    ),
    always("perf", "-e -o -r -F -C").under("stat record"),
    always("env", "-u -C --unset --chdir"),
    always(
        "sudo doas pkexec",
        "-u -g -h -p -C -D -R -T -U --user --group --chdir --prompt",
    ),
    always("timeout gtimeout", "-s -k --signal --kill-after").after_one_operand(),
    always("nice ionice", "-n -c --adjustment --class --classdata"),
    always("time gtime", "-f -o --format --output"),
    always("exec", "-a"),
    always("stdbuf", "-i -o -e"),
    always("caffeinate", "-t -w"),
    always("flock", "-w -E --timeout --conflict-exit-code").after_one_operand(),
    always("taskset chrt", "").after_one_operand(),
    always("strace ltrace", "-e -o -p -s -u -a -E -P"),
    always("xvfb-run", "-s -n -e -f --server-args --server-num"),
    always("xcrun", "--sdk --toolchain"),
    always("wsl", "-d -u --distribution --user --cd"),
    always("sshpass proxychains proxychains4", "-p -f"),
    always("dotenv", "-e -v -f"),
    always("nyc c8", "-r -x -n --reporter --exclude --include"),
    always(
        "npx bunx pnpx pnx",
        "-p -w --package --workspace --prefix --registry --loglevel --cache",
    ),
    always("uvx", UV),
    always("uv", UV).under("run"),
    always("npm", NPM).under("exec x"),
    always("pnpm", PNPM).under("exec dlx"),
    always("yarn", "-p --package --cwd").under("exec dlx"),
    always("bun", "-p -F --package --cwd --filter").under("x"),
    always(
        "poetry pipenv pdm hatch rye pipx pixi devbox",
        "-C -P -e --directory --project --env --environment --spec --python",
    )
    .under("run"),
    always("conda mamba micromamba", "-n -p --name --prefix --cwd").under("run"),
    always("bundle asdf rbenv pyenv nodenv composer opam", "").under("exec"),
    always("fnm", "--using").under("exec"),
    always("volta", "--node --npm --yarn --pnpm").under("run"),
    always("go", "-C -modfile").under("tool"),
    always("direnv nvm", "").under("exec").after_one_operand(),
    always("rustup", "").under("run").after_one_operand(),
];

static BY_PROGRAM: ProgramTable<Runner> = ProgramTable::new(RUNNERS, |row| row.programs);

/// Programs that `pnpm`, `yarn` and `bun` are known to start by name, as in `pnpm vitest`. Any
/// other word there may be a script of the package or a subcommand.
const NODE_PROGRAMS: &str = "\
    astro ava biome cypress drizzle-kit esbuild eslint jest knex lerna markdownlint \
    markdownlint-cli2 mocha next nuxt nx oxlint playwright prettier prisma rimraf rollup \
    stylelint ts-node tsc tsup tsx turbo vercel vite vitest vue-tsc webpack wrangler";

/// The command among the program's arguments, if the program is in the table and starts one.
pub fn command<'a>(program: &str, args: &'a [Word]) -> Option<&'a [Word]> {
    let runner = BY_PROGRAM.row(program)?;
    if runner.subcommands.is_empty() {
        return Some(runner.command_in(args));
    }

    let mut after_options = wrapped_command(args, runner.valued, 0);
    // The value of an option that the table lacks may stand before the subcommand.
    if follows_unknown_option(args, after_options)
        && let [value, later @ ..] = after_options
        && !listed(runner.subcommands, &value.text)
        && !is_usual_subcommand(&value.text)
        && listed(runner.subcommands, first_text(later))
    {
        after_options = later;
    }

    let (subcommand, rest) = after_options.split_first()?;
    if listed(runner.subcommands, &subcommand.text) {
        return Some(runner.command_in(rest));
    }
    node_program(program, args)
}

impl Runner {
    fn command_in<'a>(&self, args: &'a [Word]) -> &'a [Word] {
        let command = wrapped_command(args, self.valued, self.own_operands);
        if !follows_unknown_option(args, command) {
            return command;
        }

        // The table may lack the option. Its value then stands where the program should, and a
        // well-known program comes only after it.
        let later = wrapped_command(command.get(1..).unwrap_or_default(), self.valued, 0);
        if is_well_known(later) && !is_well_known(command) {
            return later;
        }
        command
    }
}

/// Whether `rest`, the end of `args`, follows a long option that may take a value.
fn follows_unknown_option(args: &[Word], rest: &[Word]) -> bool {
    let Some(before) = args[..args.len() - rest.len()].last() else {
        return false;
    };
    let option = before.text.as_str();
    option.len() > 2
        && option.starts_with("--")
        && !option.contains('=')
        && !is_usual_switch(option)
}

fn is_well_known(command: &[Word]) -> bool {
    is_known_program(program(command)) || listed(NODE_PROGRAMS, program(command))
}

/// The one of `NODE_PROGRAMS` that a package manager starts by name, with its arguments.
fn node_program<'a>(manager: &str, args: &'a [Word]) -> Option<&'a [Word]> {
    let valued = match manager {
        "pnpm" => PNPM,
        "yarn" => YARN,
        "bun" => BUN,
        _ => return None,
    };
    let mut command = wrapped_command(args, valued, 0);
    // `pnpm run` starts only scripts, while the others fall back on programs.
    if manager != "pnpm" && command.first()?.text == "run" {
        command = wrapped_command(&command[1..], valued, 0);
    }
    listed(NODE_PROGRAMS, &command.first()?.text).then_some(command)
}
