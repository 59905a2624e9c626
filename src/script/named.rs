//! The script files that a hook's command names, found without running it.
//!
//! A `Handler` is that command, in one of two forms: a line for the shell, or the *exec form*,
//! which is a program with `args` that starts without a shell.

use std::path::PathBuf;

use crate::base::files;
use crate::base::words::listed;
use crate::places::Places;
use crate::protocol::Handler;
use crate::shell::{self, Command, Env, Word};

const INTERPRETERS: &str =
    "sh bash zsh dash python python3 node bun deno ruby perl php tsx ts-node pwsh uv source .";
/// Interpreters whose first argument may be a subcommand or a folder.
const WITH_SUBCOMMANDS: &str = "bun deno uv";
const EXTENSIONS: &str = "sh bash zsh py js mjs cjs ts mts rb pl php ps1";
/// How the variables that lead to a script begin.
const FOLDER_VARIABLES: [&str; 4] = ["$CLAUDE_", "${CLAUDE_", "$HOME", "${HOME"];
/// Stands for the session's current folder. No real folder has this name, so a path below it was
/// written as a relative one.
const SESSION_FOLDER: &str = "/\u{1}";

/// A file that a command runs.
#[derive(Clone, Debug, PartialEq)]
pub struct NamedScript {
    /// Where it is when the session is in the project's root.
    pub path: PathBuf,
    /// It is found from the session's current folder, which changes.
    pub is_relative: bool,
    /// The program that is handed the file; `None` if it is started itself.
    pub interpreter: Option<String>,
    /// Its path starts with a variable that quoting, or the exec form, keeps from being filled in.
    pub is_unexpanded: bool,
}

/// The scripts of a handler, each once, in the order in which they start.
pub fn scripts(handler: &Handler, places: &Places) -> Vec<NamedScript> {
    let code = shell_code(handler, places);
    let env = Env {
        cwd: SESSION_FOLDER,
        home: &places.home.to_string_lossy(),
        root: &places.project.to_string_lossy(),
        wrappers: &[],
    };
    let line = shell::analyse(&(assignments(handler, places) + &code), &env);

    let mut scripts: Vec<NamedScript> = Vec::new();
    // PowerShell finds and starts a script by rules of its own.
    let commands = line.commands.iter();
    for command in commands.filter(|command| !command.is_remote && !command.ignores_case) {
        if let Some(script) = script_of(command, places)
            && scripts.iter().all(|other| other.path != script.path)
        {
            scripts.push(script);
        }
    }
    scripts
}

/// The handler as a line of shell, so that `shell::analyse` serves for both of its forms.
fn shell_code(handler: &Handler, places: &Places) -> String {
    let Some(args) = &handler.args else {
        return handler.command.clone();
    };

    let project = places.project.to_string_lossy();
    let plugin = match &handler.plugin_root {
        Some(root) => root.to_string_lossy(),
        // Outside a plugin the path cannot be told, and a word with a `$` names no script.
        None => "$".into(),
    };

    // In the exec form, Claude Code fills in only these two, and only with their braces.
    let mut words = Vec::new();
    for word in std::iter::once(&handler.command).chain(args) {
        let filled = word
            .replace("${CLAUDE_PROJECT_DIR}", &project)
            .replace("${CLAUDE_PLUGIN_ROOT}", &plugin);
        words.push(quoted(&filled));
    }
    words.join(" ")
}

/// Lines of shell that set Claude Code's variables, so that `shell::analyse` knows them.
fn assignments(handler: &Handler, places: &Places) -> String {
    let mut variables = vec![
        ("CLAUDE_PROJECT_DIR", &places.project),
        ("CLAUDE_CONFIG_DIR", &places.claude),
    ];
    if let Some(root) = &handler.plugin_root {
        variables.push(("CLAUDE_PLUGIN_ROOT", root));
    }

    variables
        .iter()
        .map(|(name, folder)| format!("{name}={}\n", quoted(&folder.to_string_lossy())))
        .collect()
}

fn quoted(text: &str) -> String {
    shlex::try_quote(text).map(String::from).unwrap_or_default()
}

/// The script that one command runs, if its path can be told.
fn script_of(command: &Command, places: &Places) -> Option<NamedScript> {
    let program = command.words.first()?;
    let is_interpreter = listed(INTERPRETERS, command.program());
    let word = if is_interpreter {
        script_argument(command)?
    } else if program.text.contains('/') {
        program
    } else {
        // A bare name is a program on PATH, not a file of the hook's.
        return None;
    };

    let is_unexpanded = starts_with_literal_variable(word);
    if word.text.contains('$') && !is_unexpanded {
        return None;
    }

    let written = word.path_from(&command.cwd);
    let relative = written.strip_prefix(SESSION_FOLDER);
    let path = match relative {
        Some(rest) => places.project.join(rest.trim_start_matches('/')),
        None => files::native(&written).into_owned(),
    };
    if path.starts_with(shell::UNKNOWN_FOLDER) {
        return None;
    }

    Some(NamedScript {
        path,
        is_relative: relative.is_some(),
        interpreter: is_interpreter.then(|| command.program().to_owned()),
        is_unexpanded,
    })
}

/// The file that an interpreter is handed.
fn script_argument(command: &Command) -> Option<&Word> {
    // A path right after the interpreter can be no option's value, so it needs no extension.
    if let Some(first) = command.args().first()
        && first.text.contains('/')
        && !first.text.starts_with('-')
        && !first.text.starts_with("/dev/")
        && !listed(WITH_SUBCOMMANDS, command.program())
    {
        return Some(first);
    }

    command
        .args()
        .iter()
        .take_while(|word| !starts_inline_code(&word.text))
        .find(|word| has_script_extension(&word.text))
}

/// Whether code or a module follows this option, as after `-c` or `-lc`. Later files are only its
/// arguments.
fn starts_inline_code(word: &str) -> bool {
    let is_cluster_ending_in_c = word.len() <= 4 && word.starts_with('-') && word.ends_with('c');
    listed("-c -e -m", word) || is_cluster_ending_in_c
}

pub(super) fn has_script_extension(word: &str) -> bool {
    word.rsplit_once('.')
        .is_some_and(|(_, extension)| listed(EXTENSIONS, extension))
}

/// Whether a variable is still at the start of the word after the shell has expanded it.
fn starts_with_literal_variable(word: &Word) -> bool {
    !word.is_unknown
        && FOLDER_VARIABLES
            .iter()
            .any(|variable| word.text.starts_with(variable))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each script is expected as its path, followed by whatever else is true of it.
    #[track_caller]
    fn check(handler: Handler, expected: &[&str]) {
        let places = Places::scratch("/scratch".as_ref(), "shop");
        let found: Vec<String> = scripts(&handler, &places).iter().map(describe).collect();
        assert_eq!(found, expected);
    }

    fn describe(script: &NamedScript) -> String {
        if script.is_unexpanded {
            return "unexpanded".into();
        }
        let mut text = files::with_slashes(&script.path);
        if let Some(interpreter) = &script.interpreter {
            text += &format!(" by {interpreter}");
        }
        if script.is_relative {
            text += " relative";
        }
        text
    }

    fn exec(command: &str, arg: &str) -> Handler {
        Handler {
            args: Some(vec![arg.into()]),
            ..Handler::shell(command)
        }
    }

    #[test]
    fn scripts_of_a_shell_command() {
        let cases: [(&str, &[&str]); 11] = [
            ("bash ~/guard a.sh", &["/scratch/home/guard by bash"]),
            ("source <(direnv export bash)", &[]),
            ("\"$CLAUDE_PROJECT_DIR\"/a.sh", &["/scratch/shop/a.sh"]),
            ("python3 -u ~/a.py b.py", &["/scratch/home/a.py by python3"]),
            ("./a.sh; ./a.sh", &["/scratch/shop/a.sh relative"]),
            ("[ -x ~/a ] && ~/a", &["/scratch/home/a"]),
            ("'$CLAUDE_PROJECT_DIR/a.sh'", &["unexpanded"]),
            ("python3 -m ruff a.py", &[]),
            ("jq -r .cwd", &[]),
            ("$ELSEWHERE/a.sh", &[]),
            ("> log", &[]),
        ];
        for (command, expected) in cases {
            check(Handler::shell(command), expected);
        }
    }

    #[test]
    fn the_exec_form_fills_in_only_variables_with_braces() {
        let filled = exec("sh", "${CLAUDE_PROJECT_DIR}/a.sh");
        check(filled, &["/scratch/shop/a.sh by sh"]);
        check(exec("sh", "$CLAUDE_PROJECT_DIR/a.sh"), &["unexpanded"]);
        check(exec("sh", "${CLAUDE_PLUGIN_ROOT}/a.sh"), &[]);
    }
}
