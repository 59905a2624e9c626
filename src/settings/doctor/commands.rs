//! What is wrong with a hook's command and its scripts, as far as reading them tells.

use std::sync::LazyLock;

use regex::Regex;

use super::launch::{self, MeantScript};
use super::{contract, fixed_regex, syntax};
use crate::base::{files, words};
use crate::places::Places;
use crate::protocol::{EventKind, Handler};
use crate::script::named::NamedScript;
use crate::settings::finding::{Diagnosis, FindingCode};
use crate::shell;

const ALWAYS_FAILS: &str = "the hook fails every time";

/// A read of a variable that hooks are often believed to get. The group is its name.
static READS_INVENTED_VARIABLE: LazyLock<Regex> = LazyLock::new(|| {
    fixed_regex(concat!(
        // How shell, Python and JavaScript read a variable.
        r#"(?:\$\{?|environ(?:\.get\(|\[)["']|getenv\(["']|process\.env\.)"#,
        r"((?:CLAUDE_)?TOOL_(?:INPUT|NAME|OUTPUT|RESULT|RESPONSE|ARGS)\w*",
        r"|CLAUDE_(?:FILE_PATHS?|USER_PROMPT|PROMPT|COMMAND|BASH_COMMAND))\b",
    ))
});

/// The two ways to block: exit 2, or a `decision` of `block` in the reply.
static BLOCKS: LazyLock<Regex> =
    LazyLock::new(|| fixed_regex(r#"\bexit[ (]+2\b|decision\\?["']?\s*[:=]\s*\\?["']block"#));

/// A message about a refusal, with an exit 1 soon after it.
static REFUSES_THEN_EXITS_1: LazyLock<Regex> = LazyLock::new(|| {
    fixed_regex(
        r"(?is)\b(?:blocked|blocking|denied|forbidden|not allowed)\b.{0,200}?\bexit[ (]+1\b",
    )
});

/// Whether it is known which project a settings file is for. Only then can its scripts be found.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ProjectFolder {
    Known,
    Unknown,
}

/// Runs every check on a command hook. `kinds` are all the events that its scripts serve.
pub fn check(
    kind: EventKind,
    kinds: &[EventKind],
    handler: &Handler,
    project: ProjectFolder,
    places: &Places,
) -> Vec<Diagnosis> {
    if let Some(diagnosis) = line_as_program(handler) {
        return vec![diagnosis];
    }

    let mut found = Vec::from_iter(skill_folder_variable(handler));
    found.extend(syntax::check_command(kind, handler));
    // A file from elsewhere may be meant for another machine.
    if project == ProjectFolder::Known {
        found.extend(launch::missing_in_command(handler));
    }

    // What the hook does is judged from its command and all of its scripts together.
    let mut code = handler.line();
    for MeantScript {
        named: script,
        is_split,
    } in launch::meant_scripts(handler, places)
    {
        let shown = places.show(&script.path);
        if let Some(diagnosis) = literal_variable(&script, &shown) {
            // Such a path leads to no file, so the other checks would only say the same again.
            found.push(diagnosis);
            continue;
        }
        if project == ProjectFolder::Unknown {
            found.extend(relative_script(&script, &shown));
            continue;
        }
        if !script.path.exists() && !launch::is_tested_for(&script, handler) {
            // No other spelling of its path would find the script.
            found.push(missing_script(&script, &shown, kind));
            continue;
        }

        found.extend(relative_script(&script, &shown));
        if is_split {
            found.push(unquoted_path(&shown));
        }
        // Reading a pipe or a device might never end.
        if script.path.is_file() {
            let text = files::read(&script.path).ok().flatten().unwrap_or_default();
            found.extend(check_script(kind, &script, &shown, &text));
            code += &code_of(&script, &text);
        }
    }

    found.extend(invented_variable(&code));
    found.extend(contract::check_fields(kinds, &code));
    found.extend(contract::check_reply(kind, kinds, &code));
    if blocks(&code) {
        // A hook that cannot block cannot loop either.
        found.extend(cannot_block(kind, handler).or_else(|| stop_loop(kind, &code)));
    } else {
        found.extend(exit_one(kind, handler, &code));
    }
    found
}

/// Whether the code has a way to block.
pub fn blocks(code: &str) -> bool {
    BLOCKS.is_match(code)
}

/// Whether a script that exists can start, and be read by its interpreter.
fn check_script(kind: EventKind, script: &NamedScript, shown: &str, text: &str) -> Vec<Diagnosis> {
    let mut found = Vec::from_iter(not_executable(script, shown));
    // Carriage returns spoil the syntax too, which is no second fault.
    let unreadable = crlf_script(script, shown, text)
        .or_else(|| syntax::check_script(kind, script, shown, text));
    found.extend(unreadable);

    if script.interpreter.is_none() {
        found.extend(launch::missing_interpreter(text));
    }
    if is_shell(script, text) {
        found.extend(launch::missing_in_script(text));
    }
    found
}

/// The command is a line for the shell, but its `args` make all of it the name of a program.
fn line_as_program(handler: &Handler) -> Option<Diagnosis> {
    let (first_word, _) = handler.command.trim().split_once(' ')?;
    // A path may have a space in it.
    let fails = handler.args.is_some() && !first_word.contains(['/', '\\', '$']);
    fails.then(|| Diagnosis {
        code: FindingCode::LineAsProgram,
        what: "with `args` there is no shell, and all of `command` names the program".into(),
        consequence: ALWAYS_FAILS.into(),
        fix: "leave only the program in `command`, or remove `args`".into(),
    })
}

/// The command counts on a variable that is filled in only within a skill's text.
fn skill_folder_variable(handler: &Handler) -> Option<Diagnosis> {
    let line = handler.line();
    let is_read = line.contains("$CLAUDE_SKILL_DIR") || line.contains("${CLAUDE_SKILL_DIR}");
    (is_read && handler.args.is_none()).then(|| Diagnosis {
        code: FindingCode::InventedVariable,
        what: "Claude Code sets no `$CLAUDE_SKILL_DIR` for hooks".into(),
        consequence: "a path that starts with it is never found".into(),
        fix: "write `$CLAUDE_PLUGIN_ROOT`, which in a skill's hook is its folder".into(),
    })
}

fn unquoted_path(shown: &str) -> Diagnosis {
    Diagnosis {
        code: FindingCode::UnquotedPath,
        what: format!("the path to `{shown}` has a space, and is not quoted"),
        consequence: "the shell splits it, and the script is never found".into(),
        fix: "put it in double quotes, as in \"$CLAUDE_PROJECT_DIR/hook.sh\"".into(),
    }
}

/// The script's path starts with a variable that nothing fills in.
fn literal_variable(script: &NamedScript, shown: &str) -> Option<Diagnosis> {
    script.is_unexpanded.then(|| Diagnosis {
        code: FindingCode::LiteralVariable,
        what: format!("the variable in `{shown}` is not filled in"),
        consequence: "the script is never found".into(),
        fix: "use double quotes; with `args`, write ${CLAUDE_PROJECT_DIR} with its braces".into(),
    })
}

/// The script is found only while the session is in the project's root.
fn relative_script(script: &NamedScript, shown: &str) -> Option<Diagnosis> {
    script.is_relative.then(|| Diagnosis {
        code: FindingCode::RelativeScript,
        what: format!("`{shown}` is a relative path"),
        consequence: "after a `cd` it is not found, and the hook fails".into(),
        fix: format!("write \"$CLAUDE_PROJECT_DIR\"/{shown}"),
    })
}

/// The script is not there.
fn missing_script(script: &NamedScript, shown: &str, kind: EventKind) -> Diagnosis {
    // These interpreters exit 2 over a missing file, which Claude Code takes for a block.
    let exits_2 = script
        .interpreter
        .as_ref()
        .is_some_and(|name| name == "sh" || name.starts_with("python"));
    let consequence = if exits_2 && kind.can_block() {
        "its interpreter exits 2, which blocks every time"
    } else {
        "the hook fails every time, and enforces nothing"
    };
    Diagnosis {
        code: FindingCode::MissingScript,
        what: format!("there is no `{shown}`"),
        consequence: consequence.into(),
        fix: "restore it, or remove the hook".into(),
    }
}

/// The script is started as a program, which its mode does not allow.
fn not_executable(script: &NamedScript, shown: &str) -> Option<Diagnosis> {
    let fails = script.interpreter.is_none()
        && script.path.is_file()
        && !files::is_executable(&script.path);
    fails.then(|| Diagnosis {
        code: FindingCode::NotExecutable,
        what: format!("`{shown}` is not executable"),
        consequence: ALWAYS_FAILS.into(),
        fix: "run `chmod +x` on it".into(),
    })
}

/// The script has carriage returns where they do harm.
fn crlf_script(script: &NamedScript, shown: &str, text: &str) -> Option<Diagnosis> {
    // Other languages take either line end, but the system's reading of a `#!` line does not.
    let needs_plain_ends = script.interpreter.is_none() || is_shell(script, text);
    let fails = needs_plain_ends && first_line(text).ends_with('\r');
    fails.then(|| Diagnosis {
        code: FindingCode::CrlfScript,
        what: format!("`{shown}` has Windows line ends"),
        consequence: ALWAYS_FAILS.into(),
        fix: "save it with plain line ends".into(),
    })
}

/// The hook looks for its input in a variable that neither Claude Code nor the hook itself sets.
fn invented_variable(code: &str) -> Option<Diagnosis> {
    let name = READS_INVENTED_VARIABLE
        .captures_iter(code)
        .filter_map(|found| Some(found.get(1)?.as_str()))
        .find(|name| !assigns(code, name))?;
    Some(Diagnosis {
        code: FindingCode::InventedVariable,
        what: format!("Claude Code sets no `${name}`"),
        consequence: "the hook sees an empty input".into(),
        fix: "read the JSON on stdin, with `jq` for example".into(),
    })
}

/// A hook that tries to block runs where nothing can be blocked.
fn cannot_block(kind: EventKind, handler: &Handler) -> Option<Diagnosis> {
    let who = if handler.is_async {
        "an async hook"
    } else if ignores_blocks(kind) {
        kind.name()
    } else {
        return None;
    };
    Some(Diagnosis {
        code: FindingCode::CannotBlock,
        what: format!("the hook tries to block, but {who} cannot"),
        consequence: "it stops nothing".into(),
        fix: "run it on Stop or PreToolUse, and not async".into(),
    })
}

/// A hook that blocks a stop does not ask whether it has just done so.
fn stop_loop(kind: EventKind, code: &str) -> Option<Diagnosis> {
    let can_loop = kind.is_stop() && !code.contains("stop_hook_active");
    can_loop.then(|| Diagnosis {
        code: FindingCode::StopLoop,
        what: "the hook blocks a stop, and never looks at `stop_hook_active`".into(),
        consequence: "it can block nine times in a row, even on \"hello\"".into(),
        fix: "exit 0 when `stop_hook_active` is true".into(),
    })
}

/// A hook that never blocks seems to take exit 1 for a block.
fn exit_one(kind: EventKind, handler: &Handler, code: &str) -> Option<Diagnosis> {
    let blocks_otherwise = code.contains("permissionDecision") || handler.blocks_on_failure;
    let is_mistaken = kind.can_block() && !blocks_otherwise && REFUSES_THEN_EXITS_1.is_match(code);
    is_mistaken.then(|| Diagnosis {
        code: FindingCode::ExitOne,
        what: "the hook says that it blocks, then exits 1".into(),
        consequence: "exit 1 blocks nothing; the call goes ahead".into(),
        fix: "exit 2".into(),
    })
}

/// Whether a block is of no use at all on this event. A hook that has taken over work refuses it by
/// failing.
fn ignores_blocks(kind: EventKind) -> bool {
    let traits = kind.traits();
    traits.blocking.is_none() && traits.hands_over.is_none()
}

/// The lines of a script that are no comments, each after a line end.
fn code_of(script: &NamedScript, text: &str) -> String {
    // Only a shell reads a variable by its `$`.
    let text = if is_shell(script, text) {
        text
    } else {
        &text.replace('$', " ")
    };
    text.lines()
        .filter(|line| !is_comment(line))
        .flat_map(|line| ["\n", line])
        .collect()
}

fn is_shell(script: &NamedScript, text: &str) -> bool {
    if let Some(interpreter) = &script.interpreter {
        return shell::is_shell(interpreter) || words::listed("source .", interpreter);
    }
    // A shell runs a file without a `#!` line itself.
    let first = first_line(text);
    !first.starts_with("#!") || first.contains("sh")
}

/// The first line, with its carriage return if it has one.
fn first_line(text: &str) -> &str {
    text.split('\n').next().unwrap_or_default()
}

fn is_comment(line: &str) -> bool {
    let line = line.trim_start();
    line.starts_with('#') || line.starts_with("//")
}

fn assigns(code: &str, variable: &str) -> bool {
    code.contains(&format!("{variable}=")) || code.contains(&format!("read -r {variable}"))
}

#[cfg(test)]
mod tests {
    use super::EventKind::{PostToolUse, PreToolUse, SessionEnd, Stop};
    use super::FindingCode::*;
    use super::*;

    /// The project's files. Those that start with `#!` are executable.
    const SCRIPTS: [(&str, &str); 6] = [
        ("fine.sh", "#!/bin/sh\ntrue\n"),
        ("plain.sh", "true\n"),
        ("gate.sh", "#!/bin/sh\n# stop_hook_active\nexit 2\n"),
        ("crlf.py", "#!/usr/bin/python3\r\npass\r\n"),
        ("note.py", "print('not $TOOL_INPUT')\n"),
        ("env.py", "os.environ['CLAUDE_FILE_PATH']\n"),
    ];

    fn codes(kind: EventKind, handler: &Handler, project: ProjectFolder) -> Vec<FindingCode> {
        let folder = tempfile::tempdir().unwrap();
        let places = Places::scratch(folder.path(), "shop");
        for (name, text) in SCRIPTS {
            files::create(&places.project.join(name), text).unwrap();
        }

        let found = super::check(kind, &[kind], handler, project, &places);
        found.iter().map(|diagnosis| diagnosis.code).collect()
    }

    /// In `command`, `@` stands for the project's variable.
    #[track_caller]
    fn check(kind: EventKind, command: &str, expected: &[FindingCode]) {
        let handler = Handler::shell(command.replace('@', "$CLAUDE_PROJECT_DIR"));
        assert_eq!(codes(kind, &handler, ProjectFolder::Known), expected);
    }

    #[test]
    fn a_script_must_be_found() {
        check(Stop, "@/fine.sh", &[]);
        check(Stop, "./fine.sh", &[RelativeScript]);
        check(Stop, "'@/fine.sh'", &[LiteralVariable]);
        check(Stop, "@/gone.sh", &[MissingScript]);
        check(Stop, "./gone.sh", &[MissingScript]);
        check(Stop, "[ -x ./gone.sh ] && ./gone.sh", &[RelativeScript]);
        check(Stop, "[ -x @/gone.sh ] && @/gone.sh", &[]);
        check(Stop, "if test -d @/bin; then @/bin/gone.sh; fi", &[]);
        check(Stop, "rm -f $TMP; @/gone.sh", &[MissingScript]);
        check(Stop, "@/gone.sh || true", &[MissingScript]);
        check(
            Stop,
            "if [ -f a.txt ]; then @/gone.sh; fi",
            &[MissingScript],
        );
    }

    #[test]
    fn scripts_are_not_looked_for_in_an_unknown_project() {
        let found = codes(Stop, &Handler::shell("./gone.sh"), ProjectFolder::Unknown);
        assert_eq!(found, [RelativeScript]);
    }

    #[test]
    #[cfg(unix)]
    fn a_script_must_be_able_to_start() {
        check(Stop, "@/plain.sh", &[NotExecutable]);
        check(Stop, "sh @/plain.sh", &[]);
        check(Stop, "@/crlf.py", &[CrlfScript]);
        check(Stop, "python3 @/crlf.py", &[]);
        check(Stop, "bash -c '[[ -f a ]]'", &[]);
    }

    #[test]
    fn the_exec_form_takes_no_line_of_shell() {
        let handler = Handler {
            args: Some(vec!["a".into()]),
            ..Handler::shell("npx prettier")
        };
        assert_eq!(codes(Stop, &handler, ProjectFolder::Known), [LineAsProgram]);
    }

    #[test]
    fn a_skills_folder_has_no_variable_of_its_own() {
        check(Stop, "${CLAUDE_SKILL_DIR}/a.sh", &[InventedVariable]);
    }

    #[test]
    fn the_input_is_in_no_variable() {
        check(PreToolUse, "echo ${TOOL_INPUT}", &[InventedVariable]);
        check(PreToolUse, "python3 @/env.py", &[InventedVariable]);
        check(PreToolUse, "python3 @/note.py", &[]);
        check(PreToolUse, "TOOL_NAME=$(cat); echo $TOOL_NAME", &[]);
        check(PreToolUse, "read -r TOOL_NAME; echo $TOOL_NAME", &[]);
    }

    #[test]
    fn a_block_must_fit_its_event() {
        check(PreToolUse, "@/gate.sh", &[]);
        check(PostToolUse, "@/gate.sh", &[]);
        check(SessionEnd, "@/gate.sh", &[CannotBlock]);
        check(EventKind::CwdChanged, "@/gate.sh", &[CannotBlock]);
        check(EventKind::WorktreeCreate, "@/gate.sh", &[]);
        check(Stop, "@/gate.sh", &[StopLoop]);
        check(Stop, r#"echo '{"decision": "block"}'"#, &[StopLoop]);
        check(Stop, "grep -q stop_hook_active || exit 2", &[]);
    }

    #[test]
    fn an_async_hook_cannot_block() {
        let handler = Handler {
            is_async: true,
            ..Handler::shell("exit 2")
        };
        assert_eq!(codes(Stop, &handler, ProjectFolder::Known), [CannotBlock]);
    }

    #[test]
    fn exit_1_is_no_block() {
        check(PreToolUse, "echo Denied; exit 1", &[ExitOne]);
        check(PreToolUse, "echo no jq; exit 1", &[]);
        check(PreToolUse, "false && exit 2; echo Denied; exit 1", &[]);
        check(SessionEnd, "echo Denied; exit 1", &[]);
    }
}
