//! The files that a command names, whether or not it is known what the program does with them.
//!
//! Any argument may be a path, so this lists what is not: messages, patterns, URLs and code.

use std::collections::BTreeSet;

use super::aliases::unversioned;
use super::line::{Access, Command, CommandLine, Target, Word};
use super::literals::InlineCode;
use super::options::{Arg, Args, has_subcommands};
use super::targets::Touch;
use crate::base::path;
use crate::base::words::listed;

/// Programs that take text and patterns. Whatever files they take are among their targets.
const TAKE_TEXT: &str = "\
    echo printf print which type man whereis command say logger notify-send tr pgrep pkill grep \
    egrep fgrep zgrep ggrep rg ag ack sed gsed sd awk gawk mawk jq yq Write-Output Write-Host Write-Error \
    Write-Warning Select-String Set-Content Add-Content";
/// Options whose value is a message or a pattern, in whichever program has them.
const TEXT_OPTIONS: &str = "\
    --message --title --body --description --notes --subject --comment --grep --regexp --pattern \
    --search --query --jq --exclude --exclude-dir --ignore --ignore-pattern -name -iname -path \
    -ipath -wholename -regex -iregex";
/// The one-letter options of that kind, by program.
const TEXT_LETTERS: &[(&str, &str)] = &[
    ("git", "mSGe"),
    ("hg svn jj", "m"),
    ("gh glab", "tbdmqS"),
    ("pytest", "km"),
    ("zip diff", "x"),
    ("tree ls", "IP"),
    ("fd fdfind", "E"),
];

/// The files that the command at `index` names, each once. `home` is the folder that `~` stands for
/// in inline code.
pub fn named_files(line: &CommandLine, index: usize, home: &str) -> Vec<Target> {
    let command = &line.commands[index];
    let mut files: Vec<Target> = command.targets.iter().map(as_named).collect();
    if !command.is_remote {
        for word in possible_paths(line, index, home) {
            let touch = Touch {
                is_tree: !path::is_named_like_a_file(&word.text),
                ..Touch::READ
            };
            files.extend(touch.target(&word, &command.cwd));
        }
    }

    let mut known = BTreeSet::new();
    files.retain(|file| known.insert((file.path.clone(), file.is_tree)));
    files
}

/// A folder that is deleted takes files with it, but does not name them.
fn as_named(target: &Target) -> Target {
    Target {
        access: Access::Read,
        content: None,
        ..target.clone()
    }
}

fn possible_paths(line: &CommandLine, index: usize, home: &str) -> Vec<Word> {
    let command = &line.commands[index];
    let code = InlineCode::of(command);
    let mut words = arguments(&command.words);
    words.retain(|word| !code.pieces.contains(&word.text.as_str()));

    // What a wrapper starts is a command of its own, which knows better what its words are.
    let later = &line.commands[index + 1..];
    if let Some(inner) = later.iter().find(|each| each.via == Some(index)) {
        let inner_texts: BTreeSet<&str> = inner.words.iter().map(|word| &*word.text).collect();
        words.retain(|word| {
            !word.text.contains(char::is_whitespace) && !inner_texts.contains(&*word.text)
        });
        words.truncate(own_argument_count(command, inner));
    }

    let program = command.words.first();
    words.extend(program.filter(|word| word.text.contains('/')).cloned());
    for text in code.possible_paths() {
        words.push(Word::from_expanded(&path::expand_home(text, home)));
    }
    words
        .iter()
        .filter_map(|word| path_in(word, command.program()))
        .collect()
}

/// How many of a wrapper's arguments come before the command that it starts.
fn own_argument_count(wrapper: &Command, inner: &Command) -> usize {
    let mut args = wrapper.args().iter();
    let start = args.position(|word| path::name(&word.text) == inner.program());
    match start {
        Some(start) => arguments(&wrapper.words[..=start]).len(),
        None => usize::MAX,
    }
}

/// The operands and the values of options, without messages, patterns and subcommands.
fn arguments(words: &[Word]) -> Vec<Word> {
    let program = unversioned(super::program(words));
    if listed(TAKE_TEXT, program) {
        return Vec::new();
    }

    let mut found = Vec::new();
    let mut operands = Vec::new();
    let mut awaits_text = false;
    let mut args = Args::of(words);
    while let Some(arg) = args.next() {
        let is_text = std::mem::take(&mut awaits_text);
        match arg {
            // Where git's `-S` takes no pattern, it asks for a signature.
            Arg::Flag {
                name: "-S",
                value: None,
            } if program == "git" => {}
            Arg::Flag { name, value } if takes_text(program, name) => awaits_text = value.is_none(),
            Arg::Flag { value, .. } => {
                let word = &words[words.len() - args.rest.len() - 1];
                found.extend(value.map(|value| word.end(value.len())));
            }
            Arg::Operand(word) => {
                if !is_text && !is_no_path(program, &operands, words) {
                    found.push(word.clone());
                }
                operands.push(word.text.as_str());
            }
        }
    }
    found
}

fn takes_text(program: &str, flag: &str) -> bool {
    if listed(TEXT_OPTIONS, flag) {
        return true;
    }
    let row = TEXT_LETTERS
        .iter()
        .find(|(names, _)| listed(names, program));
    !flag.starts_with("--")
        && row.is_some_and(|(_, letters)| flag.ends_with(|c| letters.contains(c)))
}

/// Whether the operand that follows these is a subcommand, a script's name or a pattern.
fn is_no_path(program: &str, before: &[&str], words: &[Word]) -> bool {
    match (program, before) {
        ("fd" | "fdfind" | "locate", []) => true,
        ("bun", []) => false,
        (_, []) => has_subcommands(program),
        ("git", ["grep"]) => !Args::of(words).has_flag("-e"),
        ("npm" | "pnpm" | "yarn", ["run"]) | ("gh" | "glab", [_] | ["search", ..]) => true,
        _ => false,
    }
}

/// The path in a word such as `a`, `@a`, `file=@a;type=text`, `a:12` or git's `HEAD:a`.
fn path_in(word: &Word, program: &str) -> Option<Word> {
    if let Some(file) = word.text.strip_prefix("file://") {
        return Some(word.end(file.len()));
    }
    if word.text.contains("://") || word.text.contains('\n') {
        return None;
    }

    let mut text = word.text.split(";type=").next().unwrap_or_default();
    while let Some((key, value)) = text.split_once('=')
        && !key.contains('/')
    {
        text = value;
    }
    text = text.trim_start_matches(['@', '<']);
    if text.len() == word.text.len() && (path::has_drive(text) || !text.contains(':')) {
        return Some(word.clone());
    }

    // After a colon comes a line number, a test's name, or a path on another machine.
    let file = match text.split_once(':') {
        Some((_, file)) if program == "git" => file,
        Some((file, _)) if !path::has_drive(text) => file,
        _ => text,
    };
    Some(Word {
        is_glob: word.is_glob,
        ..Word::from_expanded(file)
    })
}
