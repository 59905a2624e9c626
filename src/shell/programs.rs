//! Tables of how common programs read their arguments.
//!
//! A list of options is one string with spaces between them. Which options take a value is in
//! `valued`, what programs do to files is in `files`, and which start others is in `wrappers`.

use super::powershell::is_cmdlet;
use super::valued::ValuedOptions;
use crate::base::words::listed;

/// Programs that are common enough to recognise by name alone.
const COMMON: &str = "\
    apt apt-get awk aws az bash brew bun bundle cargo cat chmod chown cmake composer conda cp curl \
    dd deno docker docker-compose dotnet eslint find flutter gcc gcloud gem gh git glab go gofmt \
    golangci-lint gradle grep helm java jest just kill killall kubectl ln ls make mise mix mv mvn \
    mypy mysql node npm npx perl php pip pip3 pipx pkill playwright pnpm podman poetry prettier \
    prisma psql pytest python python3 rails rake rg rm rsync ruby ruff rustc rustup scp sed sh \
    sleep ssh sudo swift systemctl tar terraform tox tsc turbo uv uvx vercel vitest wget \
    xcodebuild yarn";

/// Programs whose flags are whole words after one dash, as in `go build -ldflags`.
const WITHOUT_CLUSTERS: &str = "\
    go gofmt find java javac terraform tofu packer gcc g++ cc c++ clang clang++ ffmpeg \
    openssl swiftc dotnet msbuild convert magick sqlite3 pwsh powershell mvn mvnw gradle gradlew \
    xcodebuild goimports gofumpt clang-format shfmt fieldalignment modernize";

/// Programs whose operands are tasks, of which any may come first.
const TASK_RUNNERS: &[&str] = &["make", "gmake", "gradle", "gradlew", "mvn", "mvnw", "rake"];

/// Programs that print their usage on `-h` too. For others it may mean "host" or "human-readable".
const WITH_SHORT_HELP: &[&str] = &["git", "go", "cargo"];

/// Programs whose first operand says what they are to do.
const WITH_SUBCOMMANDS: &str = "\
    git go cargo npm pnpm yarn bun docker podman docker-compose podman-compose kubectl oc helm gh \
    glab make just uv pip pip3 poetry aws apt apt-get terraform brew systemctl";

/// Programs most of whose subcommands have subcommands of their own.
const WITH_TWO_LEVELS: &str = "gh glab aws kubectl oc helm";

/// Subcommands of other programs that have subcommands of their own, or a script's name.
const COMMAND_GROUPS: &str = "\
    compose container image volume network system buildx pip tool mod state workspace run";

/// Words that are far more often a subcommand than an option's value.
const USUAL_SUBCOMMANDS: &str = "\
    add apply audit branch build checkout ci commit config create delete describe diff down exec \
    get grep help info inspect install list log logs ls plan ps pull push remove rm run search \
    show stash status uninstall up update view why";

/// Long options that take no value, in whichever common program has them.
const USUAL_SWITCHES: &str = "\
    --all --all-extras --all-groups --all-packages --active --bun --debug --dev --dry-run --force \
    --frozen --global --if-present --isolated --locked --offline --preserve-env --quiet \
    --recursive --silent --stream --verbose --workspaces --yes";

/// The same among the short options that come before a subcommand.
const USUAL_SHORT_SWITCHES: &str = "-g -q -r -s -v -w -y";

/// Options that make a program work in another folder.
struct FolderOptions {
    programs: &'static [&'static str],
    options: &'static str,
}

const FOLDER_OPTIONS: &[FolderOptions] = &[
    FolderOptions {
        programs: &["git", "go", "make", "cargo", "env"],
        options: "-C --chdir --directory",
    },
    FolderOptions {
        programs: &["npm", "pnpm", "yarn", "bun"],
        options: "-C --prefix --dir --cwd",
    },
    FolderOptions {
        programs: &["uv"],
        options: "--directory",
    },
    FolderOptions {
        programs: &["terraform", "tofu"],
        options: "-chdir",
    },
];

/// Whether the name is that of a common program.
pub fn is_known_program(name: &str) -> bool {
    listed(COMMON, name)
}

/// How a program reads a word such as `-rf`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum FlagStyle {
    /// As `-r -f`.
    Clusters,
    /// As one flag.
    WholeWords,
    /// As one parameter of a cmdlet, in any case.
    Parameters,
}

pub fn flag_style(program: &str) -> FlagStyle {
    if listed(WITHOUT_CLUSTERS, program) {
        FlagStyle::WholeWords
    } else if is_cmdlet(program) {
        FlagStyle::Parameters
    } else {
        FlagStyle::Clusters
    }
}

/// Whether the program's operands are tasks, of which any may come first.
pub fn takes_tasks(program: &str) -> bool {
    TASK_RUNNERS.contains(&program)
}

pub fn has_subcommands(program: &str) -> bool {
    listed(WITH_SUBCOMMANDS, program)
}

pub fn is_usual_subcommand(word: &str) -> bool {
    listed(USUAL_SUBCOMMANDS, word)
}

/// Whether a long option is one that takes no value, whatever the program.
pub fn is_usual_switch(flag: &str) -> bool {
    flag.starts_with("--no-") || listed(USUAL_SWITCHES, flag)
}

/// Whether `word` may be the value of the flag before it, although no table says so. Programs gain
/// options faster than tables do, and a value that passed for the subcommand would hide the real
/// one. `operands` are those that came before.
pub fn may_be_value(program: &str, operands: &[&str], flag: &str, word: &str) -> bool {
    if is_usual_switch(flag) {
        return false;
    }
    if !has_subcommands(program) {
        // The tables have the short options of their programs, but only the common long ones.
        return flag.starts_with("--") || ValuedOptions::of(program, None).is_none();
    }

    let expects_subcommand = match operands {
        [] => true,
        [first] => listed(WITH_TWO_LEVELS, program) || listed(COMMAND_GROUPS, first),
        _ => false,
    };
    expects_subcommand && !listed(USUAL_SHORT_SWITCHES, flag) && !is_usual_subcommand(word)
}

/// The options on which the program only prints its usage.
pub fn help_options(program: &str) -> &'static str {
    if WITH_SHORT_HELP.contains(&program) {
        "--help -h -help"
    } else {
        "--help"
    }
}

/// The options that make the program work in another folder, if it has any.
pub fn folder_options(program: &str) -> Option<&'static str> {
    FOLDER_OPTIONS
        .iter()
        .find(|row| row.programs.contains(&program))
        .map(|row| row.options)
}
