//! Tables of how common programs read their arguments.
//!
//! A list of options is one string with spaces between them. What programs do to files is in
//! `files`, and which of them start others is in `wrappers`.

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
    go gofmt find java javac terraform tofu packer gcc g++ cc clang clang++ ffmpeg xcodebuild \
    openssl swiftc dotnet msbuild convert magick sqlite3 pwsh powershell";

/// Programs whose operands are tasks, of which any may come first.
const TASK_RUNNERS: &[&str] = &["make", "gmake", "gradle", "gradlew", "mvn", "mvnw", "rake"];

/// Programs that print their usage on `-h` too. For others it may mean "host" or "human-readable".
const WITH_SHORT_HELP: &[&str] = &["git", "go", "cargo"];

/// The part of a command in which some options hold.
enum OptionPosition {
    Anywhere,
    BeforeSubcommand,
    After(&'static [&'static str]),
}

use OptionPosition::{After, Anywhere, BeforeSubcommand};

/// Options that take the next word as their value.
struct ValuedOptions {
    programs: &'static [&'static str],
    position: OptionPosition,
    options: &'static str,
}

/// The options of `uv` that take a value. `wrappers` needs them too, to find the command after `uv
/// run`.
pub const UV_VALUED: &str = "\
    -p -w --python --with --with-editable --with-requirements --project --directory --extra \
    --group --package --env-file --from --color --cache-dir --config-file";

const COMPOSE_VALUED: &str = "-f -p --file --project-name --profile --env-file --project-directory";

/// The first row that fits counts.
const VALUED_OPTIONS: &[ValuedOptions] = &[
    ValuedOptions {
        programs: &["git"],
        position: BeforeSubcommand,
        options: "-C -c --git-dir --work-tree --namespace --config-env",
    },
    ValuedOptions {
        programs: &["git"],
        position: After(&["commit"]),
        options: "-m -F -C -c -t --message --file --author --date --fixup --squash --trailer",
    },
    ValuedOptions {
        programs: &["git"],
        position: After(&["push"]),
        options: "-o --push-option --repo",
    },
    ValuedOptions {
        programs: &["git"],
        position: After(&["checkout", "worktree"]),
        options: "-b -B --orphan",
    },
    ValuedOptions {
        programs: &["git"],
        position: After(&["switch"]),
        options: "-c -C --create --force-create --orphan",
    },
    ValuedOptions {
        programs: &["git"],
        position: After(&["restore"]),
        options: "-s --source",
    },
    ValuedOptions {
        programs: &["git"],
        position: After(&["tag", "merge", "stash", "notes"]),
        options: "-m --message -F",
    },
    ValuedOptions {
        programs: &["git"],
        position: After(&["log", "grep", "diff", "show"]),
        options: "-e -S -G --grep --author --since --until",
    },
    ValuedOptions {
        programs: &["git"],
        position: After(&["clean"]),
        options: "-e --exclude",
    },
    ValuedOptions {
        programs: &["go"],
        position: Anywhere,
        options: "-C -o -p -run -tags -ldflags -gcflags -count -timeout -bench -mod \
                  -coverprofile",
    },
    ValuedOptions {
        programs: &["cargo"],
        position: Anywhere,
        options: "-C -Z -p -j -F --color --config --package --manifest-path --features --target \
                  --test --bin --example",
    },
    ValuedOptions {
        programs: &["npm"],
        position: Anywhere,
        options: "-C -w --prefix --workspace --registry --loglevel --userconfig --cache --tag \
                  --omit",
    },
    ValuedOptions {
        programs: &["pnpm"],
        position: Anywhere,
        options: "-C -F --dir --filter --reporter --loglevel",
    },
    ValuedOptions {
        programs: &["yarn", "bun"],
        position: Anywhere,
        options: "--cwd --filter --registry",
    },
    ValuedOptions {
        programs: &["docker", "podman"],
        position: BeforeSubcommand,
        options: "-c -H -l --context --config --host --log-level",
    },
    ValuedOptions {
        programs: &["docker", "podman"],
        position: After(&["compose"]),
        options: COMPOSE_VALUED,
    },
    ValuedOptions {
        programs: &["docker-compose"],
        position: BeforeSubcommand,
        options: COMPOSE_VALUED,
    },
    ValuedOptions {
        programs: &["kubectl", "helm"],
        position: Anywhere,
        options: "-n -s -l -o --namespace --context --kube-context --kubeconfig --cluster \
                  --server",
    },
    ValuedOptions {
        programs: &["gh", "glab"],
        position: Anywhere,
        options: "-R --repo -t --title -b --body -q --jq --json",
    },
    ValuedOptions {
        programs: &["make", "just"],
        position: Anywhere,
        options: "-C -f -I -o -W --directory --file --justfile",
    },
    ValuedOptions {
        programs: &["uv"],
        position: Anywhere,
        options: UV_VALUED,
    },
    ValuedOptions {
        programs: &["curl"],
        position: Anywhere,
        options: "-X -H -d -o -u -w -A -b -c -e -F -T -m --request --header --data --data-raw \
                  --data-binary --output --user --max-time --retry",
    },
    ValuedOptions {
        programs: &["pip", "pip3"],
        position: Anywhere,
        options: "--proxy --cache-dir --log --python -i --index-url -r",
    },
    ValuedOptions {
        programs: &["aws"],
        position: Anywhere,
        options: "--profile --region --output --endpoint-url --query",
    },
    ValuedOptions {
        programs: &["apt", "apt-get"],
        position: Anywhere,
        options: "-o -c -t",
    },
    // Any other flag of these programs is taken to stand alone.
    ValuedOptions {
        programs: &[
            "git",
            "docker",
            "podman",
            "docker-compose",
            "rm",
            "terraform",
            "brew",
        ],
        position: Anywhere,
        options: "",
    },
];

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
];

impl OptionPosition {
    fn includes(&self, subcommand: Option<&str>) -> bool {
        match self {
            Anywhere => true,
            BeforeSubcommand => subcommand.is_none(),
            After(subcommands) => subcommand.is_some_and(|name| subcommands.contains(&name)),
        }
    }
}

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
}

pub fn flag_style(program: &str) -> FlagStyle {
    if listed(WITHOUT_CLUSTERS, program) {
        FlagStyle::WholeWords
    } else {
        FlagStyle::Clusters
    }
}

/// Whether the program's operands are tasks, of which any may come first.
pub fn takes_tasks(program: &str) -> bool {
    TASK_RUNNERS.contains(&program)
}

/// The options that take the next word as their value, after `subcommand` or before there is one.
/// `None` for a program that is not in `VALUED_OPTIONS`.
pub fn valued(program: &str, subcommand: Option<&str>) -> Option<&'static str> {
    VALUED_OPTIONS
        .iter()
        .find(|row| row.programs.contains(&program) && row.position.includes(subcommand))
        .map(|row| row.options)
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
