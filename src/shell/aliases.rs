//! Other spellings of one command: `npm i` for `npm install`, and `pip3.12` for `pip`.
//!
//! A *group* is one string with commas between the spellings. The full spelling comes first.
//!
//! A group stays within one program and leaves out its plugins, since rules often steer from one
//! to another: from `docker build` to `docker buildx build`, or from `uv tool run` to `uvx`.

use std::iter;

use super::line::{Word, program};
use super::options::Args;
use crate::base::words::listed;

/// Programs, and the groups of their subcommands.
const SUBCOMMANDS: &[(&str, &[&str])] = &[
    (
        "npm",
        &[
            "install, i, add, in, ins, inst, insta, instal, isnt, isnta, isntal, isntall",
            "uninstall, remove, rm, r, un, unlink",
            "ci, clean-install, install-clean, ic",
            "update, up, u, upgrade, udpate",
            "run, run-script, rum, urn",
            "test, t, tst, run test, run-script test",
            "run test, test, t, tst",
            "start, run start, run-script start",
            "run start, start",
            "exec, x",
            "init, create, innit",
            "install-test, it",
            "install-ci-test, cit, clean-install-test, sit",
            "view, info, show, v",
            "ls, list",
            "link, ln",
            "config, c",
            "search, find, s, se",
            "explain, why",
            "rebuild, rb",
            "dedupe, ddp",
            "dist-tag, dist-tags",
            "owner, author",
            "adduser, add-user",
        ],
    ),
    (
        "pnpm",
        &[
            "install, i",
            "remove, uninstall, rm, un, uni",
            "update, up, upgrade",
            "ci, clean-install, install-clean, ic",
            "run, run-script",
            "test, t, tst",
            "run test, t, tst",
            "install-test, it",
            "list, ls",
            "view, info, show, v",
            "link, ln",
            "unlink, dislink",
            "config, c",
        ],
    ),
    ("bun", &["install, i", "add, a", "remove, rm", "create, c"]),
    (
        "cargo",
        &[
            "build, b",
            "check, c",
            "doc, d",
            "run, r",
            "test, t",
            "remove, rm",
        ],
    ),
    (
        "docker podman",
        &[
            "container attach, attach",
            "container commit, commit",
            "container cp, cp",
            "container create, create",
            "container diff, diff",
            "container exec, exec",
            "container export, export",
            "container kill, kill",
            "container logs, logs",
            "container pause, pause",
            "container port, port",
            "container rename, rename",
            "container restart, restart",
            "container run, run",
            "container start, start",
            "container stats, stats",
            "container stop, stop",
            "container top, top",
            "container unpause, unpause",
            "container update, update",
            "container wait, wait",
            "container rm, rm, container remove",
            "container ls, ps, container ps, container list",
            "image build, build, builder build",
            "buildx build, buildx b",
            "image ls, images, image list",
            "image rm, rmi, image remove",
            "image history, history",
            "image import, import",
            "image load, load",
            "image pull, pull",
            "image push, push",
            "image save, save",
            "image tag, tag",
            "volume rm, volume remove",
            "volume ls, volume list",
            "network rm, network remove",
            "network ls, network list",
            "system info, info",
        ],
    ),
    (
        "gh",
        &[
            "pr create, pr new",
            "issue create, issue new",
            "repo create, repo new",
            "release create, release new",
            "gist create, gist new",
            "pr list, pr ls",
            "issue list, issue ls",
            "repo list, repo ls",
            "release list, release ls",
            "gist list, gist ls",
            "run list, run ls",
            "workflow list, workflow ls",
            "secret list, secret ls",
            "variable list, variable ls",
            "label list, label ls",
            "cache list, cache ls",
            "pr checkout, pr co, co",
            "secret delete, secret remove",
            "variable delete, variable remove",
            "extension, extensions, ext",
            "codespace, cs",
        ],
    ),
    ("git", &["add, stage"]),
    ("helm", &["uninstall, delete, del, un", "list, ls"]),
    ("brew", &["uninstall, remove, rm", "list, ls"]),
    ("conda mamba", &["remove, uninstall"]),
    (
        "composer",
        &[
            "install, i",
            "update, u, upgrade",
            "require, r",
            "remove, rm, uninstall",
            "run-script, run",
        ],
    ),
    ("mise", &["run, r", "exec, x", "install, i", "use, u"]),
    (
        "rails",
        &[
            "generate, g",
            "destroy, d",
            "server, s",
            "console, c",
            "test, t",
        ],
    ),
];

/// Programs whose subcommand `compose` was once a program of its own, and that program.
pub const OLD_COMPOSE_PROGRAMS: [(&str, &str); 2] =
    [("docker", "docker-compose"), ("podman", "podman-compose")];

/// Programs that take any word but these subcommands for a script, so that `run` may be left out.
const SCRIPT_RUNNERS: &[(&str, &str)] = &[
    (
        "pnpm",
        "add approve-builds audit bin c cache ci clean config create dedupe deploy dlx doctor \
         env exec fetch i import info init install licenses link list ln login logout ls \
         outdated pack patch prune publish rebuild remove rm root run run-script self-update \
         setup store un uninstall unlink up update upgrade version view why",
    ),
    (
        "yarn",
        "add audit bin cache check config create dedupe dlx exec global import info init install \
         licenses link list login logout node npm outdated owner pack patch plugin publish \
         rebuild remove run set tag unlink up upgrade version why workspace workspaces",
    ),
    (
        "bun",
        "a add audit build c check compile create dedupe exec fmt i info init install link lint \
         outdated patch pm prune publish remove repl rm run test unlink update upgrade why x",
    ),
];

/// Programs that are also installed with a version in their name, such as `gcc-13`.
const VERSIONED: &str =
    "python pypy pip ruby gem php perl lua node go gcc g++ clang clang++ clang-format";

/// The spellings of one command.
#[derive(Clone, Copy)]
pub struct AliasGroup {
    program: &'static str,
    spellings: &'static str,
}

impl AliasGroup {
    /// The words of each spelling, from the program on. The full spelling comes first.
    pub fn spellings(self) -> impl Iterator<Item = impl Iterator<Item = &'static str> + Clone> {
        let spellings = self.spellings.split(',');
        spellings.map(move |words| iter::once(self.program).chain(words.split_ascii_whitespace()))
    }
}

/// The groups of the wanted programs.
pub fn groups(is_wanted: impl Fn(&str) -> bool) -> Vec<AliasGroup> {
    let mut groups = Vec::new();
    for (programs, subcommands) in SUBCOMMANDS {
        for program in programs.split(' ').filter(|program| is_wanted(program)) {
            groups.extend(
                subcommands
                    .iter()
                    .map(|spellings| AliasGroup { program, spellings }),
            );
        }
    }
    groups
}

/// Each program that runs a script with or without `run`, and the subcommands that are its own.
pub fn script_runners() -> impl Iterator<Item = (&'static str, &'static str)> {
    SCRIPT_RUNNERS.iter().copied()
}

/// The subcommand that a command without operands stands for.
pub fn implied_subcommand(words: &[Word]) -> Option<&'static str> {
    if program(words) != "yarn" {
        return None;
    }
    let args = Args::of(words);
    let installs = !args.has_flag("-v -h --version") && args.operands().next().is_none();
    installs.then_some("install")
}

/// The name without its version: `pip` for `pip3.12`. Any other name stays as it is.
pub fn unversioned(name: &str) -> &str {
    if !name.ends_with(|c: char| c.is_ascii_digit()) {
        return name;
    }
    let stem = name.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.' || c == '-');
    if listed(VERSIONED, stem) { stem } else { name }
}

/// The name with less and less of its version: `pip3.12`, `pip3` and `pip`.
pub fn less_versioned(name: &str) -> impl Iterator<Item = &str> {
    let stem = unversioned(name);
    iter::successors(Some(name), move |longer| {
        let shorter = longer.rsplit_once('.').map_or(stem, |(start, _)| start);
        (*longer != stem).then_some(shorter)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_known_programs_lose_their_version() {
        for (name, expected) in [
            ("pip3.12", "pip3.12 pip3 pip"),
            ("gcc-13", "gcc-13 gcc"),
            ("base64", "base64"),
            ("deploy.v2", "deploy.v2"),
        ] {
            assert_eq!(less_versioned(name).collect::<Vec<_>>().join(" "), expected);
        }
    }
}
