//! What is wrong with a hook's command and its scripts, as far as reading them tells.

use std::sync::LazyLock;

use regex::Regex;

use super::doctor::Severity::*;
use super::hooks::{InstalledHook, Settings};
use crate::base::{files, words};
use crate::places::Places;
use crate::protocol::EventKind;
use crate::script::named;

/// `knows_project`: the file is where it belongs, so its scripts can be looked for.
pub fn check(hook: &InstalledHook, knows_project: bool, places: &Places, settings: &mut Settings) {
    static PATTERNS: LazyLock<Vec<Regex>> = LazyLock::new(|| {
        let invented = r"(?:CLAUDE_)?TOOL_(?:INPUT|NAME|OUTPUT|RESULT|RESPONSE|ARGS)\w*|CLAUDE_(?:FILE_PATHS?|USER_PROMPT|PROMPT|COMMAND|BASH_COMMAND)";
        let sources = [
            &format!(
                r#"(?:\$\{{?|environ(?:\.get\(|\[)["']|getenv\(["']|process\.env\.)({invented})\b"#
            ),
            r#"\bexit[ (]+2\b|decision\\?["']?\s*[:=]\s*\\?["']block"#,
            r#"(?is)\b(?:blocked|blocking|denied|forbidden|not allowed)\b.{0,200}?\bexit[ (]+1\b"#,
        ];
        sources.into_iter().flat_map(Regex::new).collect()
    });
    let [invented, blocks, exits_1] = &PATTERNS[..] else {
        return;
    };
    let mut code = hook.handler.line();
    let mut add = |code, severity, words: [&str; 3]| settings.add(code, severity, hook.line, words);
    let has_word = |word: &str| {
        shlex::split(&hook.handler.command).is_some_and(|all| all.iter().any(|own| own == word))
    };
    if hook.handler.args.is_none()
        && has_word("[[")
        && files::behind_links("/bin/sh".as_ref()).ends_with("dash")
    {
        let words = [
            "the command uses `[[`, but hooks run in /bin/sh",
            "the test always fails here",
            "use `[`, or `bash -c`",
        ];
        add("bash-syntax", Error, words);
    }
    for script in named::scripts(&hook.handler, places) {
        let shown = places.show(&script.path);
        if script.is_unexpanded {
            let what = format!("the variable in `{shown}` is not filled in");
            let fix = "use double quotes; with `args`, write ${CLAUDE_PROJECT_DIR} with its braces";
            add(
                "literal-variable",
                Error,
                [&what, "the script is never found", fix],
            );
            continue;
        }
        if script.is_relative {
            let consequence = "after a `cd` it is not found, and the hook fails";
            let fix = format!("write \"$CLAUDE_PROJECT_DIR\"/{shown}");
            add(
                "relative-script",
                Warning,
                [&format!("`{shown}` is a relative path"), consequence, &fix],
            );
        }
        if !knows_project {
            continue;
        }
        if !script.path.exists() && !script.is_guarded {
            let exits_2 = script
                .interpreter
                .as_ref()
                .is_some_and(|name| name == "sh" || name.starts_with("python"));
            let consequence = match exits_2 && hook.kind.can_block() {
                true => "its interpreter exits 2, which blocks every time",
                false => "the hook fails every time, and enforces nothing",
            };
            add(
                "missing-script",
                Error,
                [
                    &format!("there is no `{shown}`"),
                    consequence,
                    "restore it, or remove the hook",
                ],
            );
        } else if script.path.is_file()
            && script.interpreter.is_none()
            && !files::is_executable(&script.path)
        {
            let words = [
                &format!("`{shown}` is not executable"),
                "the hook fails every time",
                "run `chmod +x` on it",
            ];
            add("not-executable", Error, words);
        }
        let mut text = files::read(&script.path).ok().flatten().unwrap_or_default();
        let first_line = text.split('\n').next().unwrap_or_default();
        let is_shell = match &script.interpreter {
            Some(name) => words::listed("sh bash zsh dash source .", name),
            None => !first_line.starts_with("#!") || first_line.contains("sh"),
        };
        if first_line.ends_with('\r') && (is_shell || script.interpreter.is_none()) {
            let what = format!("`{shown}` has Windows line ends");
            add(
                "crlf-script",
                Error,
                [
                    &what,
                    "the hook fails every time",
                    "save it with plain line ends",
                ],
            );
        }
        if !is_shell {
            // Only a shell reads a variable by its `$`.
            text = text.replace('$', " ");
        }
        let is_comment =
            |line: &&str| line.trim_start().starts_with('#') || line.trim_start().starts_with("//");
        code.extend(
            text.lines()
                .filter(|line| !is_comment(line))
                .flat_map(|line| ["\n", line]),
        );
    }
    let is_assigned = |name: &&str| {
        code.contains(&format!("{name}=")) || code.contains(&format!("read -r {name}"))
    };
    if let Some(name) = invented
        .captures_iter(&code)
        .filter_map(|found| Some(found.get(1)?.as_str()))
        .find(|name| !is_assigned(name))
    {
        let words = [
            &format!("Claude Code sets no `${name}`"),
            "the hook sees an empty input",
            "read the JSON on stdin, with `jq` for example",
        ];
        add("invented-variable", Error, words);
    }
    let (kind, is_gate) = (hook.kind, blocks.is_match(&code));
    let is_harmless = |kind| {
        matches!(
            kind,
            EventKind::SessionStart
                | EventKind::SessionEnd
                | EventKind::Notification
                | EventKind::PostCompact
                | EventKind::SubagentStart
        )
    };
    if is_gate && (is_harmless(kind) || hook.handler.is_async) {
        let who = if hook.handler.is_async {
            "an async hook"
        } else {
            kind.name()
        };
        let words = [
            &format!("the hook tries to block, but {who} cannot"),
            "it stops nothing",
            "run it on Stop or PreToolUse, and not async",
        ];
        add("cannot-block", Warning, words);
    } else if is_gate && kind.is_stop() && !code.contains("stop_hook_active") {
        let words = [
            "the hook blocks a stop, and never looks at `stop_hook_active`",
            "it can block nine times in a row, even on \"hello\"",
            "exit 0 when `stop_hook_active` is true",
        ];
        add("stop-loop", Warning, words);
    } else if !is_gate
        && kind.can_block()
        && exits_1.is_match(&code)
        && !code.contains("permissionDecision")
        && !hook.handler.blocks_on_failure
    {
        add(
            "exit-1",
            Warning,
            [
                "the hook says that it blocks, then exits 1",
                "exit 1 blocks nothing; the call goes ahead",
                "exit 2",
            ],
        );
    }
}
