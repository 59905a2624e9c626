//! Which arguments of a program are flags, values and operands.

use super::{Word, program};
use crate::base::words::listed;

/// Programs whose flags are whole words after one dash, as in `go build -ldflags`.
const NO_CLUSTERS: &str = "go gofmt find java javac terraform tofu packer gcc g++ cc clang clang++ ffmpeg xcodebuild \
    openssl swiftc dotnet msbuild convert magick sqlite3 pwsh powershell";

/// Programs that are common enough to recognise by name alone.
const PROGRAMS: &str = "apt apt-get awk aws az bash brew bun bundle cargo cat chmod chown cmake composer conda cp curl \
    dd deno docker docker-compose dotnet eslint find flutter gcc gcloud gem gh git glab go gofmt golangci-lint gradle \
    grep helm java jest just kill killall kubectl ln ls make mise mix mv mvn mypy mysql node npm npx perl php pip pip3 \
    pipx pkill playwright pnpm podman poetry prettier prisma psql pytest python python3 rails rake rg rm rsync ruby \
    ruff rustc rustup scp sed sh sleep ssh sudo swift systemctl tar terraform tox tsc turbo uv uvx vercel vitest wget \
    xcodebuild yarn";

pub fn is_known_program(name: &str) -> bool {
    listed(PROGRAMS, name)
}

pub fn has_clusters(program: &str) -> bool {
    !listed(NO_CLUSTERS, program)
}

/// Whether the program's operands are tasks, of which any may come first.
pub fn takes_tasks(program: &str) -> bool {
    matches!(
        program,
        "make" | "gmake" | "gradle" | "gradlew" | "mvn" | "mvnw" | "rake"
    )
}

/// The options that take the next word as their value. `None` for a program that is not known.
pub fn valued(program: &str, subcommand: Option<&str>) -> Option<&'static str> {
    Some(match (program, subcommand) {
        ("git", None) => "-C -c --git-dir --work-tree --namespace --config-env",
        ("git", Some("commit")) => {
            "-m -F -C -c -t --message --file --author --date --fixup --squash --trailer"
        }
        ("git", Some("push")) => "-o --push-option --repo",
        ("git", Some("checkout" | "worktree")) => "-b -B --orphan",
        ("git", Some("switch")) => "-c -C --create --force-create --orphan",
        ("git", Some("restore")) => "-s --source",
        ("git", Some("tag" | "merge" | "stash" | "notes")) => "-m --message -F",
        ("git", Some("log" | "grep" | "diff" | "show")) => {
            "-e -S -G --grep --author --since --until"
        }
        ("git", Some("clean")) => "-e --exclude",
        ("go", _) => {
            "-C -o -p -run -tags -ldflags -gcflags -count -timeout -bench -mod -coverprofile"
        }
        ("cargo", _) => {
            "-C -Z -p -j -F --color --config --package --manifest-path --features --target --test --bin --example"
        }
        ("npm", _) => {
            "-C -w --prefix --workspace --registry --loglevel --userconfig --cache --tag --omit"
        }
        ("pnpm", _) => "-C -F --dir --filter --reporter --loglevel",
        ("yarn" | "bun", _) => "--cwd --filter --registry",
        ("docker" | "podman", None) => "-c -H -l --context --config --host --log-level",
        ("docker" | "podman", Some("compose")) | ("docker-compose", None) => {
            "-f -p --file --project-name --profile --env-file --project-directory"
        }
        ("kubectl" | "helm", _) => {
            "-n -s -l -o --namespace --context --kube-context --kubeconfig --cluster --server"
        }
        ("gh" | "glab", _) => "-R --repo -t --title -b --body -q --jq --json",
        ("make" | "just", _) => "-C -f -I -o -W --directory --file --justfile",
        ("uv", _) => {
            "-p -w --python --with --with-editable --with-requirements --project --directory --extra --group --package \
             --env-file --from --color --cache-dir --config-file"
        }
        ("curl", _) => {
            "-X -H -d -o -u -w -A -b -c -e -F -T -m --request --header --data --data-raw --data-binary --output --user \
             --max-time --retry"
        }
        ("pip" | "pip3", _) => "--proxy --cache-dir --log --python -i --index-url -r",
        ("aws", _) => "--profile --region --output --endpoint-url --query",
        ("apt" | "apt-get", _) => "-o -c -t",
        ("git" | "docker" | "podman" | "docker-compose" | "rm" | "terraform" | "brew", _) => "",
        _ => return None,
    })
}

/// One argument, understood.
#[derive(Clone, Copy, Debug)]
pub enum Arg<'a> {
    /// `name` keeps its dashes, and may be a cluster such as `-rf`.
    Flag {
        name: &'a str,
        value: Option<&'a str>,
    },
    Operand(&'a Word),
}

impl<'a> Arg<'a> {
    pub fn operand(self) -> Option<&'a Word> {
        if let Self::Operand(word) = self {
            Some(word)
        } else {
            None
        }
    }
}

/// Reads arguments one at a time.
#[derive(Clone)]
pub struct Args<'a> {
    /// The words not read yet.
    pub rest: &'a [Word],
    /// A fixed table of valued options, or else the program whose tables apply.
    table: Result<&'a str, &'a str>,
    subcommand: Option<&'a str>,
    clusters: bool,
    options_ended: bool,
}

impl<'a> Args<'a> {
    /// The arguments of a command, by what is known of its program.
    pub fn of(words: &'a [Word]) -> Self {
        let program = program(words);
        Self {
            table: Err(program),
            clusters: has_clusters(program),
            ..Self::with(words.get(1..).unwrap_or(&[]), "")
        }
    }

    /// Arguments with the given valued options.
    pub fn with(args: &'a [Word], valued: &'a str) -> Self {
        Self {
            rest: args,
            table: Ok(valued),
            subcommand: None,
            clusters: true,
            options_ended: false,
        }
    }

    pub fn operands(self) -> impl Iterator<Item = &'a Word> {
        self.filter_map(Arg::operand)
    }

    /// The value of the first of these flags that is there; empty if it has none.
    pub fn flag(&self, wanted: &str) -> Option<&'a str> {
        self.values(wanted).next()
    }

    /// The value of each of these flags that is there.
    pub fn values(&self, wanted: &str) -> impl Iterator<Item = &'a str> {
        let is_in = |name: &str| {
            wanted
                .split(' ')
                .any(|wanted| is_flag(name, wanted, self.clusters))
        };
        self.clone().filter_map(move |arg| match arg {
            Arg::Flag { name, value } if is_in(name) => Some(value.unwrap_or_default()),
            _ => None,
        })
    }

    fn take(&mut self) -> Option<&'a Word> {
        self.rest.split_off_first()
    }
}

impl<'a> Iterator for Args<'a> {
    type Item = Arg<'a>;

    fn next(&mut self) -> Option<Arg<'a>> {
        let word = self.take()?;
        let text = word.text.as_str();
        if text == "--" && !self.options_ended {
            self.options_ended = true;
            return self.next();
        }
        let is_toolchain =
            self.table == Err("cargo") && self.subcommand.is_none() && text.starts_with('+');
        if self.options_ended || text.len() < 2 || !(text.starts_with('-') || is_toolchain) {
            self.subcommand.get_or_insert(text);
            return Some(Arg::Operand(word));
        }
        let table = self
            .table
            .unwrap_or_else(|program| valued(program, self.subcommand).unwrap_or_default());
        let (name, value) = if self.clusters && !text.starts_with("--") {
            // In a cluster, whatever follows a valued letter is its value.
            let is_valued = |c: char| {
                c.is_ascii() && listed(table, str::from_utf8(&[b'-', c as u8]).unwrap_or(""))
            };
            match text[1..]
                .find(|c: char| is_valued(c) || !c.is_ascii_alphanumeric())
                .map(|at| at + 1)
            {
                Some(at) if !text[at..].starts_with(is_valued) => {
                    (&text[..at], Some(text[at..].trim_start_matches('=')))
                }
                Some(at) if at + 1 < text.len() => (&text[..=at], Some(&text[at + 1..])),
                Some(_) => (text, self.take().map(|value| value.text.as_str())),
                None => (text, None),
            }
        } else if let Some((name, value)) = text.split_once('=') {
            (name, Some(value))
        } else {
            (
                text,
                if listed(table, text) {
                    self.take().map(|value| value.text.as_str())
                } else {
                    None
                },
            )
        };
        Some(Arg::Flag { name, value })
    }
}

/// Whether the flag as written is, or holds, the wanted one.
pub fn is_flag(written: &str, wanted: &str, clusters: bool) -> bool {
    if !clusters {
        return written.trim_start_matches('-') == wanted.trim_start_matches('-');
    }
    written == wanted
        || (wanted.len() == 2 && !written.starts_with("--") && written[1..].contains(&wanted[1..]))
}

/// A command that only prints its usage does nothing else.
pub fn asks_for_help(words: &[Word]) -> bool {
    let names = if matches!(program(words), "git" | "go" | "cargo") {
        "--help -h -help"
    } else {
        "--help"
    };
    words.iter().any(|word| listed(names, &word.text))
        && Args::of(words).any(|arg| matches!(arg, Arg::Flag { name, .. } if listed(names, name)))
}

/// The folder that an option such as `git -C dir` moves the command to.
pub fn folder(words: &[Word]) -> Option<Word> {
    let names = match program(words) {
        "git" | "go" | "make" | "cargo" | "env" => "-C --chdir --directory",
        "npm" | "pnpm" | "yarn" | "bun" => "-C --prefix --dir --cwd",
        "uv" => "--directory",
        _ => return None,
    };
    let args = if program(words) == "env" {
        Args::with(&words[1..], "-C --chdir -u")
    } else {
        Args::of(words)
    };
    let value = args
        .take_while(|arg| matches!(arg, Arg::Flag { .. }))
        .find_map(|arg| match arg {
            Arg::Flag { name, value } if listed(names, name) => value,
            _ => None,
        })?;
    Some(
        words
            .iter()
            .find(|word| word.text == value)
            .cloned()
            .unwrap_or_else(|| Word::plain(value)),
    )
}
