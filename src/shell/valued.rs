//! Which options of common programs take a value.
//!
//! Lists are strings with spaces between the names. A listed option takes the rest of its word as
//! its value, or else the next word. One that ends in `?` never takes the next word: `-u?` reads
//! `-uno` as `-u` with the value `no`, and `-u no` as a flag and an operand.

use super::table::ProgramTable;
use crate::base::words::listed;

/// The options that take a value at one place of a command.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct ValuedOptions<'a> {
    of_program: &'a str,
    of_position: &'a str,
    of_action: &'a str,
}

impl<'a> ValuedOptions<'a> {
    pub fn from_list(options: &'a str) -> Self {
        Self {
            of_program: options,
            ..Self::default()
        }
    }

    /// Those of the program after `subcommand`, or before there is one. `None` for a program of
    /// which nothing is known.
    pub fn of(program: &str, subcommand: Option<&str>) -> Option<Self> {
        Self::of_action(program, subcommand, None)
    }

    /// The same after an `action`, which is the operand after the subcommand.
    pub fn of_action(
        program: &str,
        subcommand: Option<&str>,
        action: Option<&str>,
    ) -> Option<Self> {
        let row = BY_PROGRAM.row(program)?;
        let of_position = match subcommand {
            None => row.before_subcommand,
            Some(name) => row.options_after(name),
        };
        Some(Self {
            of_program: row.anywhere,
            of_position,
            of_action: subcommand
                .zip(action)
                .map_or("", |pair| row.options_of_action(pair)),
        })
    }

    pub fn contains(&self, entry: &str) -> bool {
        listed(self.of_program, entry)
            || listed(self.of_position, entry)
            || listed(self.of_action, entry)
    }
}

/// Whether the subcommand only names a group, whose members have options of their own.
pub fn is_group(program: &str, subcommand: &str) -> bool {
    matches!(program, "docker" | "podman") && listed("compose container image buildx", subcommand)
}

struct ProgramOptions {
    programs: &'static str,
    anywhere: &'static str,
    before_subcommand: &'static str,
    /// Subcommands, and the options that hold after any of them.
    after: &'static [(&'static str, &'static str)],
    /// The same for pairs of a subcommand and its action, written as `pr:create`.
    actions: &'static [(&'static str, &'static str)],
}

impl ProgramOptions {
    fn options_after(&self, subcommand: &str) -> &'static str {
        let mut rows = self.after.iter();
        rows.find(|(subcommands, _)| listed(subcommands, subcommand))
            .map_or("", |(_, options)| options)
    }

    fn options_of_action(&self, wanted: (&str, &str)) -> &'static str {
        let mut rows = self.actions.iter();
        rows.find(|(pairs, _)| {
            pairs
                .split(' ')
                .any(|pair| pair.split_once(':') == Some(wanted))
        })
        .map_or("", |(_, options)| options)
    }
}

/// A row whose options mean the same in the whole command.
const fn row(programs: &'static str, anywhere: &'static str) -> ProgramOptions {
    ProgramOptions {
        programs,
        anywhere,
        before_subcommand: "",
        after: &[],
        actions: &[],
    }
}

// `wrappers` needs these too, to find the command that such a program starts.
pub const UV: &str = "\
    -p -w -i -f -P -C -c -b --python --with --with-editable --with-requirements --project \
    --directory --extra --no-extra --group --no-group --only-group --package --env-file --from \
    --color --cache-dir --config-file --index --default-index --index-url --extra-index-url \
    --find-links --index-strategy --resolution --prerelease --exclude-newer --link-mode \
    --upgrade-package --reinstall-package --refresh-package --python-platform --python-preference \
    --config-setting --constraints --overrides --allow-insecure-host --build-constraints \
    --torch-backend --keyring-provider --upgrade-group --fork-strategy --exclude-newer-package \
    --no-editable-package --no-sources-package --config-settings-package \
    --no-build-isolation-package --no-build-package --no-binary-package --no-install-package \
    --prerelease-package";
pub const NPM: &str = "\
    -C -w --prefix --workspace --registry --loglevel --userconfig --cache --tag --omit --include \
    --package --otp --access --scope --location --script-shell";
pub const PNPM: &str = "\
    -C -F --dir --filter --filter-prod --reporter --loglevel --package --registry --store-dir \
    --workspace-concurrency --resume-from --env-file --state-dir --userconfig --https-proxy \
    --http-proxy --no-proxy --test-pattern --changed-files-ignore-pattern --allow-build --cpu \
    --os --libc --lockfile-dir --network-concurrency --node-linker --save-prefix \
    --save-catalog-name";
pub const YARN: &str = "\
    --cwd --registry --package --mutex --cache-folder --global-folder --https-proxy --link-folder \
    --modules-folder --network-concurrency --network-timeout --otp --preferred-cache-folder \
    --proxy --use-yarnrc";
pub const BUN: &str = "\
    -F --cwd --filter --registry --package --env-file --elide-lines --shell --preload --require \
    --import --eval --print --port --conditions --tsconfig-override --define --loader --ca \
    --cafile --cache-dir --backend --omit --linker --cpu --os --minimum-release-age";

/// The short options of `bun` where it runs code. `bun add -d` and `bun install -p` take no value.
const BUN_RUNTIME: &str = "-r -e -p -d -l";
const COMPOSE: &str = "\
    --file --project-name --profile --env-file --project-directory --progress --ansi --parallel";
const GIT_HISTORY: &str = "\
    -S -G -n -L -O -I -U? -M? -C? -B? -X? --grep --author --committer --since --until --after \
    --before --max-count --skip --date --output --diff-filter";

const GIT_SUBCOMMANDS: &[(&str, &str)] = &[
    (
        "commit",
        "-m -F -C -c -t -u? -S? --message --file --author --date --fixup --squash --trailer \
         --template --cleanup --reuse-message --reedit-message --pathspec-from-file",
    ),
    ("status", "-u? -M?"),
    ("push", "-o --push-option --repo --receive-pack --exec"),
    ("checkout", "-b -B --orphan --conflict --pathspec-from-file"),
    ("worktree", "-b -B --reason"),
    ("switch", "-c -C --create --force-create --orphan"),
    ("restore", "-s --source --conflict --pathspec-from-file"),
    ("stash notes", "-m -F --message"),
    ("tag", "-m -F -u -n? --message --file --sort --format"),
    (
        "merge pull",
        "-m -F -s -X -S? --message --file --strategy --strategy-option --depth",
    ),
    (
        "rebase",
        "-x -s -X -C -S? --exec --onto --strategy --strategy-option",
    ),
    (
        "cherry-pick revert am",
        "-m -X -S? --mainline --strategy --strategy-option",
    ),
    ("log diff show", GIT_HISTORY),
    ("grep", "-e -f -A -B -C -m -O? --max-depth --max-count"),
    ("blame", "-L -S -M? -C? --ignore-rev --ignore-revs-file"),
    ("branch", "-u --set-upstream-to --sort --format"),
    (
        "clone",
        "-b -o -c -j -u --branch --origin --config --depth --filter --reference --jobs",
    ),
    ("fetch", "-j -o --depth --deepen --filter --jobs"),
    ("config", "-f --file --type --default"),
    ("clean", "-e --exclude"),
];

const DOCKER_SUBCOMMANDS: &[(&str, &str)] = &[
    ("compose", "-f -p"),
    (
        "run create exec",
        "-a -c -e -v -p -w -u -l -m -h --add-host --annotation --attach --blkio-weight \
         --blkio-weight-device --cap-add --cap-drop --cgroup-parent --cgroupns --cidfile \
         --cpu-count --cpu-percent --cpu-period --cpu-quota --cpu-rt-period --cpu-rt-runtime \
         --cpu-shares --cpus --cpuset-cpus --cpuset-mems --detach-keys --device \
         --device-cgroup-rule --device-read-bps --device-read-iops --device-write-bps \
         --device-write-iops --dns --dns-option --dns-search --domainname --entrypoint --env \
         --env-file --env-from-file --expose --gpus --group-add --health-cmd --health-interval \
         --health-retries --health-start-interval --health-start-period --health-timeout \
         --hostname --index --ip --ip6 --ipc --isolation --kernel-memory --label --label-file \
         --link --link-local-ip --log-driver --log-opt --mac-address --memory \
         --memory-reservation --memory-swap --memory-swappiness --mount --name --net --network \
         --network-alias --oom-score-adj --pid --pids-limit --platform --pod --publish --pull \
         --restart --runtime --secret --security-opt --shm-size --stop-signal --stop-timeout \
         --storage-opt --sysctl --tmpfs --ulimit --user --userns --uts --volume --volume-driver \
         --volumes-from --workdir",
    ),
    (
        "build",
        "-t -f -o -m -c --tag --file --output --build-arg --target --platform --progress \
         --secret --add-host --cache-from --iidfile --label --memory --network --shm-size \
         --ulimit",
    ),
];

/// The short options of `gh` differ from one action to the next: `pr merge -m` takes no value.
const GH_ACTIONS: &[(&str, &str)] = &[
    (
        "pr:create pr:new issue:create issue:new",
        "-a -l -m -p -r -T",
    ),
    ("pr:list pr:ls issue:list issue:ls", "-a -A -l -m -s"),
    ("pr:edit issue:edit", "-m"),
    ("pr:merge", "-A"),
    ("pr:close issue:close", "-c -r --comment"),
    ("pr:checks run:watch", "-i"),
    ("run:list run:ls", "-c -e -L -s -u -w"),
    ("run:view", "-a -j"),
    ("release:create release:new", "-n -F"),
    ("repo:create repo:new", "-d -g -h -l -r -s -p"),
    ("workflow:run", "-F -f -r"),
    ("secret:set", "-a -e -f -o -r -v"),
];

static BY_PROGRAM: ProgramTable<ProgramOptions> = ProgramTable::new(PROGRAMS, |row| row.programs);

const PROGRAMS: &[ProgramOptions] = &[
    ProgramOptions {
        before_subcommand: "-C -c --git-dir --work-tree --namespace --config-env --attr-source",
        after: GIT_SUBCOMMANDS,
        ..row("git", "")
    },
    // Readers.
    row("cat bat less more wc rev zcat", ""),
    row("head tail ghead gtail", "-n -c -s --lines --bytes --pid"),
    row(
        "grep egrep fgrep zgrep ggrep",
        "-e -f -m -A -B -C -d -D --regexp --file --max-count --after-context --before-context \
         --context --include --exclude --exclude-dir --exclude-from --binary-files --label \
         --directories --devices",
    ),
    row(
        "rg",
        "-e -f -m -A -B -C -d -g -t -T -r -j -M -E --regexp --file --max-count --after-context \
         --before-context --context --max-depth --glob --iglob --type --type-not --type-add \
         --replace --threads --max-columns --max-filesize --encoding --color --colors --sort \
         --sortr --ignore-file --engine --pre --pre-glob --context-separator",
    ),
    row("ag ack", "-A -B -C -G -m --ignore --ignore-dir --depth"),
    row("cut", "-d -f -c -b --delimiter --fields --characters"),
    row("sort", "-o -k -t -S -T --output --key --field-separator"),
    row("uniq", "-f -s -w --skip-fields --skip-chars --check-chars"),
    row("column", "-s -o -c -N --separator --output-separator"),
    row("diff", "-U -C -W -F -x -X -I --label --exclude --width"),
    row("nl", "-b -d -f -h -i -l -n -s -v -w"),
    row("paste", "-d --delimiters"),
    row("join", "-a -e -j -o -t -v -1 -2"),
    row("fold fmt", "-w --width"),
    row("od", "-A -j -N -S -t"),
    row("xxd", "-c -g -l -o -s"),
    row("hexdump", "-e -f -n -s"),
    row("strings", "-n -t -e"),
    row("shasum", "-a --algorithm"),
    row("base64", "-w -o --wrap --output"),
    row("iconv", "-f -t -o --from-code --to-code --output"),
    row("jq", "-f -L --indent --from-file"),
    row(
        "yq",
        "-o -p -I -f -s --output-format --input-format --from-file --expression --indent \
         --front-matter --split-exp --csv-separator --properties-separator",
    ),
    row("shuf", "-i -n -o --input-range --head-count --output"),
    row("tree", "-o -L -I -P"),
    row(
        "xargs",
        "-a -d -E -I -J -L -n -P -s -e? -i? -l? --arg-file --delimiter --max-args --max-procs \
         --max-chars",
    ),
    // Writers and deleters.
    row(
        "vi vim nvim ex view",
        "-c -S -T -u -U -w -W -i -t -q --cmd --startuptime --log",
    ),
    row("ed", "-p --prompt"),
    row("nano pico", "-C -J -Q -T -X -Y -f -o -r -s"),
    row("sed gsed", "-e -f -l -i? --expression --file"),
    row("awk gawk mawk", "-F -v -f -i"),
    row("perl", "-e -E -M -I -i? -F?"),
    row("ruby", "-e -E -I -r -i? -F?"),
    row("sd", "-f -n --flags --max-replacements"),
    row("rm grm rmdir", ""),
    row("shred", "-n -s --iterations --size --random-source"),
    row("touch truncate", "-d -r -t -s --date --reference --size"),
    row("cp gcp mv gmv ln gln", "-t -S --target-directory --suffix"),
    row(
        "install",
        "-m -o -g -t -S --mode --owner --group --target-directory",
    ),
    row(
        "patch",
        "-p -i -d -o -r -F -B -z --strip --input --directory --output",
    ),
    row(
        "rsync",
        "-e -f -B -T -M --info --debug --stderr --backup-dir --suffix --chmod --checksum-choice \
         --block-size --rsh --rsync-path --max-delete --max-size --min-size --max-alloc \
         --partial-dir --usermap --groupmap --chown --timeout --contimeout --modify-window \
         --temp-dir --compare-dest --copy-dest --link-dest --compress-choice --compress-level \
         --compress-threads --skip-compress --filter --exclude --exclude-from --include \
         --include-from --files-from --copy-as --address --port --sockopts --outbuf \
         --remote-option --out-format --log-file --log-file-format --password-file --early-input \
         --bwlimit --stop-after --stop-at --write-batch --only-write-batch --read-batch \
         --protocol --iconv --checksum-seed",
    ),
    row("scp", "-c -F -i -J -l -o -P -S"),
    row(
        "ssh",
        "-B -b -c -D -E -e -F -I -i -J -L -l -m -O -o -P -p -Q -R -S -W -w",
    ),
    row(
        "tar gtar bsdtar",
        "-f -C -T -X -I --file --directory --files-from --exclude --exclude-from \
         --strip-components --transform --owner --group",
    ),
    row("unzip", "-d -P"),
    row("zip", "-b -n -P -t"),
    row("gzip gunzip bzip2 bunzip2 xz unxz", "-S -T --suffix"),
    row(
        "curl",
        "-X -H -d -o -u -w -A -b -c -e -F -T -m -D -K -E -C -r -x -U -z --request --header --data \
         --data-raw --data-binary --data-ascii --data-urlencode --json --form --upload-file \
         --output --output-dir --dump-header --config --user --user-agent --write-out --cookie \
         --cookie-jar --referer --max-time --connect-timeout --retry --retry-delay --max-redirs \
         --proxy --proto --resolve --range --cacert --cert --key --unix-socket --limit-rate",
    ),
    row(
        "wget",
        "-O -o -a -P -i -t -T -U -e -B -w -Q -l -A -R -D -I -X -n? --output-document \
         --output-file --append-output --directory-prefix --input-file --tries --timeout \
         --user-agent --header --post-data --post-file --execute --base --wait --waitretry \
         --quota --level --accept --reject --domains --config --progress --dns-timeout \
         --connect-timeout --read-timeout --limit-rate --user --password --http-user \
         --http-password --cut-dirs --referer --load-cookies --save-cookies --method --body-data \
         --body-file --secure-protocol --certificate --private-key --ca-certificate \
         --retry-on-http-error",
    ),
    // Build tools and package managers.
    row(
        "gcc g++ cc c++ clang clang++ rustc swiftc pandoc",
        "-o --output",
    ),
    row(
        "go",
        "-C -o -p -run -skip -tags -ldflags -gcflags -count -timeout -bench -mod -modfile \
         -coverprofile -coverpkg -covermode -parallel -asmflags -buildmode -compiler -gccgoflags \
         -installsuffix -overlay -pgo -pkgdir -toolexec -exec -benchtime -cpu -fuzz -fuzztime \
         -fuzzminimizetime -list -outputdir -shuffle -vet -blockprofile -cpuprofile -memprofile \
         -mutexprofile -trace",
    ),
    ProgramOptions {
        after: &[(
            "add install",
            "--version --index --git --branch --tag --rev --path --root --rename --base",
        )],
        ..row(
            "cargo",
            "-C -Z -p -j -F --color --config --package --manifest-path --features --target \
             --test --bin --example --bench --profile --target-dir --exclude --jobs \
             --message-format --explain --artifact-dir --registry",
        )
    },
    row("npm", NPM),
    row("pnpm", PNPM),
    row("yarn", YARN),
    ProgramOptions {
        before_subcommand: BUN_RUNTIME,
        after: &[
            ("run", BUN_RUNTIME),
            ("x", "-p"),
            (
                "test",
                "-t --test-name-pattern --timeout --retry --reporter",
            ),
        ],
        ..row("bun", BUN)
    },
    ProgramOptions {
        after: &[
            (
                "add remove sync",
                "-r -m --requirements --marker --optional --bounds --rev --tag --branch --script",
            ),
            (
                "pip",
                "-r -e -t --requirements --editable --excludes --target --prefix --no-binary \
                 --only-binary --python-version",
            ),
        ],
        ..row("uv", UV)
    },
    row(
        "pip pip3",
        "-i -r -c -e -t -f --proxy --cache-dir --log --python --index-url --extra-index-url \
         --requirement --constraint --editable --target --timeout --retries --cert --trusted-host",
    ),
    row("poetry", "-C -P --directory --project"),
    row("make gmake", "-C -f -I -o -W --directory --file"),
    row("just", "-f -d --justfile --working-directory"),
    row(
        "gradle gradlew",
        "-x -p -b --exclude-task --project-dir --tests",
    ),
    row("mvn mvnw", "-f -pl -P -s -T -rf --file --projects"),
    row("apt apt-get", "-o -c -t"),
    row(
        "pytest",
        "-k -m -p -c -o -n -r -W --maxfail --tb --ignore --deselect --rootdir --durations",
    ),
    // Services.
    ProgramOptions {
        before_subcommand: "-c -H -l --context --config --host --log-level --tlscacert --tlscert \
                            --tlskey",
        after: DOCKER_SUBCOMMANDS,
        ..row("docker podman", COMPOSE)
    },
    ProgramOptions {
        before_subcommand: "-f -p",
        after: DOCKER_SUBCOMMANDS,
        ..row("docker-compose podman-compose", COMPOSE)
    },
    ProgramOptions {
        after: &[
            ("apply create delete replace get diff", "-f -k --filename"),
            ("exec logs cp", "-c --container --pod-running-timeout"),
        ],
        ..row(
            "kubectl oc",
            "-n -s -l -o -v --namespace --context --kubeconfig --cluster --server --selector \
             --output --as --as-group --as-uid --user --token --request-timeout --cache-dir \
             --certificate-authority --client-certificate --client-key",
        )
    },
    row(
        "helm",
        "-n -l -o -f --namespace --kube-context --kubeconfig --values --set --version",
    ),
    ProgramOptions {
        after: &[
            (
                "pr issue",
                "-B -H -F -L -S --base --head --label --limit --search --state",
            ),
            (
                "api",
                "-X -H -f -F -p --method --header --field --raw-field --input --cache --hostname",
            ),
            ("gist", "-d -f --desc --filename"),
        ],
        actions: GH_ACTIONS,
        ..row(
            "gh glab",
            "-R -t -b -q --repo --title --body --body-file --jq --json --template --assignee \
             --author --milestone --project --reviewer --subject --reason --add-label \
             --remove-label --add-assignee --add-reviewer --match-head-commit --interval \
             --branch --commit --event --status --user --workflow --limit --job --attempt \
             --notes --notes-file --target --description --ref --field --raw-field --env \
             --env-file --org",
        )
    },
    row("aws", "--profile --region --output --endpoint-url --query"),
    row(
        "systemctl",
        "-H -M -t -p -s -n -o --host --machine --type --state --property --signal",
    ),
    row(
        "psql",
        "-c -d -f -h -p -U -v -o -F -P --command --dbname --file --host --port --username",
    ),
    row("mysql mariadb", "-e -u -h -P -D -S -p? --execute"),
];
