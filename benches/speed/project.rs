//! Scratch projects with the rules that are timed, and the commands to time in them.

use std::ffi::OsStr;
use std::path::Path;
use std::process::Command;

use dryhook::base::files;

use crate::scratch::{Scratch, bash_fields};
use crate::timing::Timed;

/// Twenty rules of the kinds that people write: ten `runs`, five globs and five regexes.
const CONDITIONS: [&str; 20] = [
    "when.runs = 'go build'\nunless.args = './...'",
    "when.runs = 'git push --force|-f'",
    "when.runs = 'git reset --hard'",
    "when.runs = 'rm -r|-R -f'\nunless.deletes = '//tmp/**'",
    "when.runs = 'npm|pnpm publish'",
    "when.runs = 'pip install'\nunless.via = 'uv run'",
    "when.runs = 'docker build'",
    "when.runs = 'git commit --no-verify|-n'",
    "when.runs = 'terraform apply|destroy'",
    "when.runs = 'kubectl delete'",
    "when.writes = '.env.production'",
    "when.writes = ['package-lock.json', 'Cargo.lock']",
    "when.writes = 'locales/en.json'",
    "when.writes = '*.pb.go'",
    "when.reads = '~/.ssh/**'",
    r"when.command = '\bgit\s+stash'",
    r"when.command = 'curl\s.*\|\s*(ba)?sh'",
    r"when.command = '(?i)drop\s+(table|database)'",
    r"when.command = 'chmod\s+(-R\s+)?777'",
    r"when.command = '--password[= ]\S+'",
];

pub fn empty() -> Scratch {
    Scratch::with_binary(env!("CARGO_BIN_EXE_dryhook").as_ref())
}

/// A project with the twenty rules as the drafts `rule-00` to `rule-19`.
pub fn with_mixed_rules() -> Scratch {
    let scratch = empty();
    for (index, conditions) in CONDITIONS.iter().enumerate() {
        scratch.rule(&format!("rule-{index:02}"), &blocking(conditions));
    }
    scratch
}

pub fn blocking(conditions: &str) -> String {
    format!("on = 'PreToolUse'\naction = 'block'\nmessage = 'No.'\n{conditions}\n")
}

pub fn add_template(scratch: &Scratch, name: &str) {
    scratch.run(&format!("new {name} --from {name}")).exits(0);
}

pub fn bash_payload(scratch: &Scratch, event: &str, call: usize, command: &str) -> String {
    scratch.payload(event, bash_fields(&format!("toolu_{call}"), command))
}

/// A program with the environment of a hook, and arguments that are split as a shell would.
pub fn command(scratch: &Scratch, program: impl AsRef<OsStr>, args: &str) -> Command {
    let mut command = scratch.command(program);
    command
        .args(shlex::split(args).unwrap())
        .env("CLAUDE_PROJECT_DIR", &scratch.project);
    command
}

pub fn dryhook(scratch: &Scratch, args: &str) -> Command {
    command(scratch, &scratch.binary, args)
}

/// The yardstick for anything that reads transcripts: one pass of ripgrep over them.
pub fn ripgrep(scratch: &Scratch, transcripts: &Path) -> Timed {
    let program = files::on_path("rg").expect("ripgrep is the yardstick; install it");
    let args = format!("-c tool_use {}", transcripts.display());
    Timed::new(command(scratch, program, &args))
}
