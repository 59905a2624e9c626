//! The script files that a hook's command names, found without running it.

use std::path::{Path, PathBuf};

use crate::base::words::listed;
use crate::places::Places;
use crate::protocol::Handler;
use crate::shell::{self, Env, Word};

const INTERPRETERS: &str =
    "sh bash zsh dash python python3 node bun deno ruby perl php tsx ts-node pwsh uv source .";
const EXTENSIONS: &str = "sh bash zsh py js mjs cjs ts mts rb pl php ps1";

/// A file that a command runs.
#[derive(Clone, Debug, PartialEq)]
pub struct Script {
    pub path: PathBuf,
    /// It is found from the session's current folder, which changes.
    pub is_relative: bool,
    /// The program that is handed the file; `None` if it is started itself.
    pub interpreter: Option<String>,
    /// The command does more than start it, and may check first that it is there.
    pub is_guarded: bool,
    /// Its path starts with a variable that quoting, or the exec form, keeps from being filled in.
    pub is_unexpanded: bool,
}

pub fn scripts(handler: &Handler, places: &Places) -> Vec<Script> {
    // No real folder has this name, so a path below it was written as a relative one.
    const SOMEWHERE: &str = "/\u{1}";
    let text = |path: &Path| path.to_string_lossy().into_owned();
    let quoted = |text: &str| shlex::try_quote(text).map(String::from).unwrap_or_default();
    let (root, plugin) = (
        text(&places.project),
        handler.plugin_root.as_deref().map(text),
    );
    let command = match &handler.args {
        None => handler.command.clone(),
        Some(args) => {
            let filled = |word: &String| {
                quoted(
                    &word
                        .replace("${CLAUDE_PROJECT_DIR}", &root)
                        .replace("${CLAUDE_PLUGIN_ROOT}", plugin.as_deref().unwrap_or("$")),
                )
            };
            [&handler.command]
                .into_iter()
                .chain(args)
                .map(filled)
                .collect::<Vec<_>>()
                .join(" ")
        }
    };
    let variables = [
        ("CLAUDE_PROJECT_DIR", Some(root.clone())),
        ("CLAUDE_CONFIG_DIR", Some(text(&places.claude))),
        ("CLAUDE_PLUGIN_ROOT", plugin),
    ];
    let known: String = variables
        .iter()
        .filter_map(|(name, value)| Some(format!("{name}={}\n", quoted(value.as_ref()?))))
        .collect();
    let line = shell::analyse(
        &(known + &command),
        &Env {
            cwd: SOMEWHERE,
            home: &text(&places.home),
            root: &root,
            wrappers: &[],
        },
    );
    let is_guarded = ["[ ", "test ", "||", "if "]
        .iter()
        .any(|check| command.contains(check));
    let is_script = |word: &&Word| {
        word.text
            .rsplit_once('.')
            .is_some_and(|(_, end)| listed(EXTENSIONS, end))
    };
    let starts_code = |word: &str| {
        listed("-c -e -m", word)
            || (word.len() <= 4 && word.starts_with('-') && word.ends_with('c'))
    };
    let is_unexpanded = |word: &Word| {
        !word.is_unknown
            && ["$CLAUDE_", "${CLAUDE_", "$HOME", "${HOME"]
                .iter()
                .any(|name| word.text.starts_with(name))
    };
    let mut found = Vec::new();
    for command in line
        .commands
        .iter()
        .filter(|command| !command.words.is_empty())
    {
        let is_interpreter = listed(INTERPRETERS, command.program());
        let word = match is_interpreter {
            true => command
                .args()
                .iter()
                .take_while(|word| !starts_code(&word.text))
                .find(is_script),
            false => command.words.first().filter(|word| word.text.contains('/')),
        };
        let Some(word) = word.filter(|word| !word.text.contains('$') || is_unexpanded(word)) else {
            continue;
        };
        let (path, is_unexpanded) = (word.path_from(&command.cwd), is_unexpanded(word));
        let relative = path
            .strip_prefix(SOMEWHERE)
            .map(|rest| places.project.join(rest.trim_start_matches('/')));
        let interpreter = is_interpreter.then(|| command.program().to_owned());
        let script = Script {
            is_relative: relative.is_some(),
            path: relative.unwrap_or(path.into()),
            interpreter,
            is_guarded,
            is_unexpanded,
        };
        if !script.path.starts_with(shell::UNKNOWN_FOLDER)
            && found.iter().all(|other: &Script| other.path != script.path)
        {
            found.push(script);
        }
    }
    found
}
