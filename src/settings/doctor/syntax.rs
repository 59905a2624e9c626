//! Code that its shell cannot read. A shell then exits 2, which Claude Code takes for a block.

use std::path::Path;
use std::sync::LazyLock;

use regex::Regex;

use super::{fixed_regex, launch};
use crate::base::{files, path, words};
use crate::protocol::{EventKind, Handler};
use crate::script::named::NamedScript;
use crate::settings::finding::{Diagnosis, FindingCode};

/// The shells whose syntax the parser knows.
const PARSED_SHELLS: &str = "sh dash bash";

static CONFLICT_MARKERS: LazyLock<Regex> = LazyLock::new(|| fixed_regex(r"(?ms)^<{7} .*^={7}\r?$"));

/// A line of a script that starts with bash's test.
static BASH_TEST: LazyLock<Regex> =
    LazyLock::new(|| fixed_regex(r"(?m)^\s*(?:(?:if|elif|while) +)?\[\[ "));

pub fn check_command(kind: EventKind, handler: &Handler) -> Option<Diagnosis> {
    if handler.args.is_some() {
        return None;
    }
    if is_unparsable(&handler.command) {
        return Some(unparsable("the command", kind));
    }

    // Inside quotes, as in `bash -c '[[ … ]]'`, these are no words of their own.
    let words = shlex::split(&handler.command).filter(|_| is_sh_dash())?;
    let (syntax, consequence) = if words.iter().any(|word| word.starts_with("<<<")) {
        ("<<<", after_exit_2(kind))
    } else if words.iter().any(|word| word == "[[") {
        ("[[", "the test always fails here")
    } else if calls_source(&handler.command) {
        ("source", "it fails here, and the file is not read")
    } else {
        return None;
    };
    Some(Diagnosis {
        code: FindingCode::BashSyntax,
        what: format!("the command uses `{syntax}`, but hooks run in /bin/sh"),
        consequence: consequence.into(),
        fix: "write it for sh, or wrap it in `bash -c`".into(),
    })
}

pub fn check_script(
    kind: EventKind,
    script: &NamedScript,
    shown: &str,
    text: &str,
) -> Option<Diagnosis> {
    let program = script.interpreter.as_deref();
    let program = path::name(program.or(launch::shebang_program(text)).unwrap_or("sh"));
    // A file without a `#!` line may also be a compiled program.
    let is_shell = words::listed(PARSED_SHELLS, program) && !text.contains('\0');

    if CONFLICT_MARKERS.is_match(text) {
        let consequence = if is_shell {
            after_exit_2(kind)
        } else {
            "the hook fails every time"
        };
        return Some(Diagnosis {
            code: FindingCode::MergeConflict,
            what: format!("`{shown}` has the markers of a merge conflict"),
            consequence: consequence.into(),
            fix: "resolve the conflict".into(),
        });
    }
    if is_shell && is_unparsable(text) {
        return Some(unparsable(&format!("`{shown}`"), kind));
    }

    // A script can start itself again under bash.
    let runs_in_dash = program == "sh" && is_sh_dash() && !text.contains("exec bash");
    (runs_in_dash && BASH_TEST.is_match(text)).then(|| Diagnosis {
        code: FindingCode::BashSyntax,
        what: format!("`{shown}` uses `[[`, but runs in /bin/sh"),
        consequence: "the test always fails here".into(),
        fix: "run it with bash".into(),
    })
}

/// Whether the line itself uses bash's other name for `.`.
fn calls_source(code: &str) -> bool {
    let line = launch::analyse(code);
    let mut own = line.commands.iter().filter(|command| !command.is_from_text);
    own.any(|command| command.program() == "source")
}

fn is_sh_dash() -> bool {
    files::behind_links(Path::new("/bin/sh")).ends_with("dash")
}

/// Whether the code as a whole is refused, and not only some text that it hands to another shell.
fn is_unparsable(code: &str) -> bool {
    let line = launch::analyse(code);
    line.commands.is_empty() && line.unparsed.iter().any(|text| text == code)
}

fn unparsable(subject: &str, kind: EventKind) -> Diagnosis {
    Diagnosis {
        code: FindingCode::ShellSyntax,
        what: format!("{subject} seems to have a syntax error"),
        consequence: after_exit_2(kind).into(),
        fix: "run `bash -n` on it, which names the line".into(),
    }
}

fn after_exit_2(kind: EventKind) -> &'static str {
    if kind.can_block() {
        "the shell exits 2 there, which blocks every time"
    } else {
        "the hook fails every time"
    }
}
